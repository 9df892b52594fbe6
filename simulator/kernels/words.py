"""Cards in 64-bit words. Every word gives each rank one nibble:

    bit  56  52  48  44  40  36  32  28  24  20  16  12   8   4   0
          R   B   A   K   Q   J   T   9   8   7   6   5   4   3   2

In `counts` the nibble is the number of cards of the rank.
In `ranks` it is 1 for a rank that is in the set.
In a mask its bits are the suits S, H, C, D. Cards take two masks: those held `once` or more, and `twice`.
"""

from simulator.kernels.compiler import kernel
from simulator.kernels.intrinsics import lowest_bit, popcount

TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, ACE, SMALL, BIG = range(15)
HEARTS = 1

ALL_RANKS = 0x111_1111_1111_1111
PLAIN_RANKS = 0x1_1111_1111_1111
JOKER_RANKS = ALL_RANKS - PLAIN_RANKS
PLAIN = 15 * PLAIN_RANKS
FOUR_JOKERS = 2 * JOKER_RANKS
WHOLE_PACK = 8 * PLAIN_RANKS + FOUR_JOKERS
_LOW_NIBBLES = 0x0F0F_0F0F_0F0F_0F0F


@kernel
def one(rank: int) -> int:
    return 1 << 4 * rank


@kernel
def count(counts: int, rank: int) -> int:
    return counts >> 4 * rank & 15


@kernel
def lowest(word: int) -> int:
    """The lowest rank that has anything in its nibble."""
    return lowest_bit(word) >> 2


@kernel
def above(rank: int) -> int:
    """The ranks higher than `rank`, which may be -1."""
    return ALL_RANKS & -(1 << 4 * rank + 4)


@kernel
def row_of(length: int) -> int:
    """The lowest `length` ranks."""
    return ALL_RANKS >> 4 * (15 - length)


@kernel
def at_least(counts: int, copies: int) -> int:
    """The ranks with `copies` (1 to 8) or more cards: just those carry into their nibble's top bit."""
    return (counts + (8 - copies) * ALL_RANKS) >> 3 & ALL_RANKS


@kernel
def exactly(counts: int, copies: int) -> int:
    return at_least(counts, copies) ^ at_least(counts, copies + 1)


@kernel
def contains(counts: int, part: int) -> bool:
    """Whether `part` can be taken from `counts`, which is when no nibble borrows from the next."""
    return (counts ^ part ^ (counts - part)) & (ALL_RANKS << 4) == 0


@kernel
def total(counts: int) -> int:
    """The sum of the nibbles."""
    sums = (counts & _LOW_NIBBLES) + (counts >> 4 & _LOW_NIBBLES)
    sums += sums >> 32
    return (sums & 0xFFFF_FFFF) * 0x0101_0101 >> 24 & 255


@kernel
def counts_of(once: int, twice: int) -> int:
    return _suits_per_rank(once) + _suits_per_rank(twice)


@kernel
def _suits_per_rank(mask: int) -> int:
    halves = mask - (mask >> 1 & 5 * ALL_RANKS)
    return (halves & 3 * ALL_RANKS) + (halves >> 2 & 3 * ALL_RANKS)


@kernel
def longest(counts: int) -> int:
    """The most cards of one rank."""
    most = 0
    for copies in range(1, 9):
        most += at_least(counts, copies) != 0
    return most


@kernel
def copies_of(once: int, twice: int, card: int) -> int:
    """How many copies there are of the card with the mask `card`."""
    return popcount(once & card) + popcount(twice & card)


@kernel
def without(once: int, twice: int, taken_once: int, taken_twice: int) -> tuple[int, int]:
    return (once & ~taken_once) | (twice & ~taken_twice), twice & ~taken_once
