"""Paoyao's order of the ranks (P1) and their points (P5), as kernels.

The two orders of the nibbles in a word:

    nibble      14  13  12  11  10   9   8   7   6   5   4   3   2   1   0
    by rank      R   B   A   K   Q   J   T   9   8   7   6   5   4   3   2
    by height    R   B   3   2   A   K   Q   J   T   9   8   7   6   5   4
"""

from simulator.kernels.compiler import kernel
from simulator.kernels.words import ACE, FIVE, FOUR, KING, PLAIN, PLAIN_RANKS, TEN, count

FOUR_HEIGHT = 0
ACE_HEIGHT = ACE - FOUR
RUN_HEIGHTS = PLAIN_RANKS >> (4 * FOUR)
"""The heights that runs are made of: 4 to A."""

_TWOS_AND_THREES = 0xFF


@kernel
def by_height(word: int) -> int:
    """A word by rank, in order of height: the 2 and the 3 move up to stand above the ace."""
    jokers = word & ~PLAIN
    moved_down = (word & PLAIN) >> (4 * FOUR)
    moved_up = (word & _TWOS_AND_THREES) << (4 * (ACE_HEIGHT + 1))
    return jokers | moved_down | moved_up


@kernel
def rank_at(height: int) -> int:
    """The rank that has this height."""
    if height <= ACE_HEIGHT:
        return height + FOUR
    return height - (ACE_HEIGHT + 1) if height <= ACE else height


@kernel
def points_in(counts: int) -> int:
    """The points among cards, from their counts by rank."""
    return 5 * count(counts, FIVE) + 10 * (count(counts, TEN) + count(counts, KING))
