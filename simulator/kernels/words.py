"""Cards in 64-bit words. Every word gives each rank one nibble:

    bit  56  52  48  44  40  36  32  28  24  20  16  12   8   4   0
          R   B   A   K   Q   J   T   9   8   7   6   5   4   3   2

In `counts` the nibble is the number of cards of the rank.
In `ranks` it is 1 for a rank that is in the set.
In a mask its bits are the suits S, H, C, D. Cards take two masks: those held `once` or more, and `twice`.

Three idioms recur in all kernels:

    word & (NIBBLE * ranks)    the counts or the cards of just those ranks
    word & -word               the lowest set bit alone
    word &= word - 1           drop the lowest set bit, to loop over a set
"""

from simulator.kernels.compiler import kernel
from simulator.kernels.numba_internals import lowest_bit, popcount

TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, ACE, SMALL, BIG = range(15)
N_RANKS = 15
HEARTS = 1

NIBBLE = 0b1111
ALL_RANKS = 0x111_1111_1111_1111
PLAIN_RANKS = 0x1_1111_1111_1111
JOKER_RANKS = ALL_RANKS - PLAIN_RANKS
PLAIN = NIBBLE * PLAIN_RANKS
"""Selects all but the jokers from counts or from a mask."""
FOUR_JOKERS = 2 * JOKER_RANKS
WHOLE_PACK = 8 * PLAIN_RANKS + FOUR_JOKERS

_LOW_NIBBLES = 0x0F0F_0F0F_0F0F_0F0F
_EVEN_BITS = 0b0101 * ALL_RANKS
_LOW_BIT_PAIRS = 0b0011 * ALL_RANKS


@kernel
def one(rank: int) -> int:
    """The counts of one card of `rank`, which is also the set of that rank alone."""
    return 1 << (4 * rank)


@kernel
def count(counts: int, rank: int) -> int:
    """The number of cards of `rank`."""
    return (counts >> (4 * rank)) & NIBBLE


@kernel
def lowest(word: int) -> int:
    """The lowest rank that has anything in its nibble."""
    return lowest_bit(word) >> 2


@kernel
def above(rank: int) -> int:
    """The ranks higher than `rank`, which may be -1."""
    next_rank = 1 << (4 * rank + 4)
    return ALL_RANKS & -next_rank


@kernel
def row_of(length: int) -> int:
    """The lowest `length` ranks."""
    return ALL_RANKS >> (4 * (N_RANKS - length))


@kernel
def at_least(counts: int, copies: int) -> int:
    """The ranks with `copies` (1 to 8) or more cards."""
    # Just those carry into their nibble's top bit.
    topped_up = counts + (8 - copies) * ALL_RANKS
    return (topped_up >> 3) & ALL_RANKS


@kernel
def exactly(counts: int, copies: int) -> int:
    """The ranks with just `copies` (1 to 7) cards."""
    return at_least(counts, copies) ^ at_least(counts, copies + 1)


@kernel
def contains(counts: int, part: int) -> bool:
    """Whether `part` can be taken from `counts`, which is when no nibble borrows from the next."""
    borrows = counts ^ part ^ (counts - part)
    return (borrows & (ALL_RANKS << 4)) == 0


@kernel
def total(counts: int) -> int:
    """The sum of the nibbles."""
    byte_sums = (counts & _LOW_NIBBLES) + ((counts >> 4) & _LOW_NIBBLES)
    four_sums = (byte_sums + (byte_sums >> 32)) & 0xFFFF_FFFF
    # The product adds all four bytes into the fourth.
    return ((four_sums * 0x0101_0101) >> 24) & 0xFF


@kernel
def counts_of(once: int, twice: int) -> int:
    """The counts of the cards in two masks."""
    return _suits_per_rank(once) + _suits_per_rank(twice)


@kernel
def _suits_per_rank(mask: int) -> int:
    """The number of set bits in each nibble."""
    pair_sums = mask - ((mask >> 1) & _EVEN_BITS)
    return (pair_sums & _LOW_BIT_PAIRS) + ((pair_sums >> 2) & _LOW_BIT_PAIRS)


@kernel
def longest(counts: int) -> int:
    """The most cards of one rank."""
    most = 0
    for copies in range(1, 9):
        most += at_least(counts, copies) != 0
    return most


@kernel
def copies_of(once: int, twice: int, cards: int) -> int:
    """How many copies two masks hold of the cards in the mask `cards`."""
    return popcount(once & cards) + popcount(twice & cards)


@kernel
def without(once: int, twice: int, taken_once: int, taken_twice: int) -> tuple[int, int]:
    """The two masks of a hand, less those of some cards that it holds."""
    return (once & ~taken_once) | (twice & ~taken_twice), twice & ~taken_once
