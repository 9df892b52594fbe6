"""Paoyao's `heuristic` bot."""

from simulator.heuristic.scoring import Heuristic
from simulator.language import Message
from simulator.paoyao.bots import position
from simulator.paoyao.bots.features import FEATURES
from simulator.paoyao.engine.layouts import VIEW

HEURISTIC = Heuristic(__name__, Message("Paoyao"), VIEW, FEATURES, position)
