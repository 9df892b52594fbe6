"""Paoyao's `heuristic` bot."""

from simulator.kernels.scoring import heuristic
from simulator.paoyao import position
from simulator.paoyao.features import FEATURES
from simulator.paoyao.state import VIEW

BOT, MEASURE = heuristic(__name__, VIEW, FEATURES, position)
