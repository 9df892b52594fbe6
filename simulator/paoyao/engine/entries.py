"""Paoyao's compiled engine. This file and its imports key the engine's cache."""

from simulator.kernels.loop import Engine
from simulator.language import Message
from simulator.paoyao.engine import deal, hand_rows, layouts, match, moves, suits

ENGINE = Engine(__name__, Message("Paoyao"), layouts, moves, suits, hand_rows, deal, match)
