"""Guandan's `heuristic` bot."""

from simulator.guandan.bots import position
from simulator.guandan.bots.features import FEATURES
from simulator.guandan.engine.layouts import VIEW
from simulator.heuristic.scoring import Heuristic
from simulator.language import Message

HEURISTIC = Heuristic(__name__, Message("Guandan"), VIEW, FEATURES, position)
