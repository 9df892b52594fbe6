"""Paoyao's compiled engine."""

from simulator.kernels.engine import Engine
from simulator.paoyao import deal, hands, match, moves, state

ENGINE = Engine(__name__, state, moves, hands, deal, match)
