"""Guandan's `expert` bot."""

from simulator.expert.entry_points import Expert
from simulator.guandan.bots import inputs
from simulator.guandan.bots.heuristic import HEURISTIC
from simulator.guandan.engine.entries import ENGINE

EXPERT = Expert(__name__, ENGINE, HEURISTIC, inputs)
