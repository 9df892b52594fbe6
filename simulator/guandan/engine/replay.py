"""Guandan's compiled replay of recorded deals."""

from simulator.guandan.engine import deal, hand_rows, match
from simulator.guandan.engine.entries import ENGINE
from simulator.kernels.replay import Replay

REPLAY = Replay(__name__, ENGINE, hand_rows, deal, match)
