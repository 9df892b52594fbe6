"""Guandan's `heuristic` bot."""

from simulator.guandan import position
from simulator.guandan.features import FEATURES
from simulator.guandan.state import VIEW
from simulator.kernels.scoring import heuristic

BOT, MEASURE = heuristic(__name__, VIEW, FEATURES, position)
