"""Paoyao's compiled replay of recorded deals."""

from simulator.kernels.replay import Replay
from simulator.paoyao.engine import deal, hand_rows, match
from simulator.paoyao.engine.entries import ENGINE

REPLAY = Replay(__name__, ENGINE, hand_rows, deal, match)
