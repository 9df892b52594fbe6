"""What a bot written for numba may import. The names in `__all__` are the public ones."""

from simulator.kernels.layouts import PAYING, PLAYING, RETURNING, SNOWING
from simulator.kernels.moves import (
    DECLINE,
    PASS,
    SNOW,
    height,
    is_bomb,
    kind,
    naturals,
    size,
    strength,
    wilds,
)
from simulator.kernels.rng import below
from simulator.kernels.words import count

__all__ = [
    "DECLINE",
    "PASS",
    "PAYING",
    "PLAYING",
    "RETURNING",
    "SNOW",
    "SNOWING",
    "below",
    "count",
    "height",
    "is_bomb",
    "kind",
    "naturals",
    "size",
    "strength",
    "wilds",
]
