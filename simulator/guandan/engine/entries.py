"""Guandan's compiled engine. This file and its imports key the engine's cache."""

from simulator.guandan.engine import deal, hand_rows, layouts, match, moves, suits
from simulator.kernels.loop import Engine
from simulator.language import Message

ENGINE = Engine(__name__, Message("Guandan"), layouts, moves, suits, hand_rows, deal, match)
