"""Keyed randomness: a number depends on what it is for, never on what was drawn before."""

from typing import Any

import numpy as np

from simulator.kernels.compiler import kernel

CARDS, SETUP, BOTS = range(3)
"""A deal's random streams: for the shuffle, for its leader and level, and for the bots' choices."""

# Unsigned throughout, since only unsigned overflow is defined in compiled code.
_u64: Any = np.uint64
_GOLDEN_STEP = _u64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = _u64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = _u64(0x94D049BB133111EB)

_FRACTION_BITS = 50
_FRACTION = (1 << _FRACTION_BITS) - 1


@kernel
def draw(key: int, index: int) -> int:
    """Number `index` of the SplitMix64 sequence that starts at `key`."""
    word = _u64(key) + (_u64(index) + _u64(1)) * _GOLDEN_STEP
    word = (word ^ (word >> _u64(30))) * _FIRST_FACTOR
    word = (word ^ (word >> _u64(27))) * _SECOND_FACTOR
    return np.int64(word ^ (word >> _u64(31)))  # type: ignore[return-value]


@kernel
def stream_key(seed: int, unit: int, deal_no: int, stream: int) -> int:
    """The key of one random stream of one deal. `unit` is the number of its match, or of the deal itself."""
    run_key = draw(seed, 0)
    deal_key = draw(draw(run_key, unit), deal_no)
    return draw(deal_key, stream)


@kernel
def below(luck: int, bound: int) -> int:
    """A number from 0 up to `bound` (at most 4,096), uniform to within one part in 10^11.

    `luck` is a random word, such as `view.luck`.
    """
    return ((luck & _FRACTION) * bound) >> _FRACTION_BITS
