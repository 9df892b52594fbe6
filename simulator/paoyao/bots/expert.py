"""Paoyao's `expert` bot."""

from simulator.expert.entry_points import Expert
from simulator.paoyao.bots import inputs
from simulator.paoyao.bots.heuristic import HEURISTIC
from simulator.paoyao.engine.entries import ENGINE

EXPERT = Expert(__name__, ENGINE, HEURISTIC, inputs)
