"""Guandan's compiled engine."""

from simulator.guandan import deal, hands, match, moves, state
from simulator.kernels.engine import Engine

ENGINE = Engine(__name__, state, moves, hands, deal, match)
