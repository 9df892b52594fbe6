"""Guandan's two orders of the ranks, as kernels. Each moves the nibbles of counts or of a mask.

Sets go by height (G1): the level rank moves up to stand above the ace.
Sequences go along the line (G4): every rank moves up one nibble, and the ace stands at both ends.

    nibble               14  13  12  11  10   9   8   7   6   5   4   3   2   1   0
    by rank               R   B   A   K   Q   J   T   9   8   7   6   5   4   3   2
    by height, at 5       R   B   5   A   K   Q   J   T   9   8   7   6   4   3   2
    on the line               A   K   Q   J   T   9   8   7   6   5   4   3   2   A
"""

from simulator.kernels.compiler import kernel
from simulator.kernels.words import ACE, ALL_RANKS, HEARTS, NIBBLE, PLAIN, count, one, row_of

LINE_LENGTH = 14
LEVEL_HEIGHT = ACE
STRAIGHT_LENGTH = 5


@kernel
def wild_card(level: int, wilds_allowed: int) -> int:
    """The mask of the level's heart, or 0 if `wilds_allowed` is 0."""
    return wilds_allowed << (4 * level + HEARTS)


@kernel
def by_height(word: int, level: int) -> int:
    """A word by rank, in order of height."""
    below_level = one(level) - 1
    below_ace = one(ACE) - 1
    staying = word & (below_level | ~PLAIN)
    moved_down = (word >> 4) & below_ace & ~below_level
    moved_up = count(word, level) << (4 * LEVEL_HEIGHT)
    return staying | moved_down | moved_up


@kernel
def rank_at(height: int, level: int) -> int:
    """The rank that has this height."""
    has_moved_down = level <= height < LEVEL_HEIGHT
    return level if height == LEVEL_HEIGHT else height + has_moved_down


@kernel
def to_line(word: int) -> int:
    """A word by rank, along the line. The jokers drop out."""
    return ((word & PLAIN) << 4) | count(word, ACE)


@kernel
def from_line(line: int) -> int:
    """A sequence along the line, by rank."""
    low_ace = line & NIBBLE
    return (line >> 4) | (low_ace << (4 * ACE))


@kernel
def rank_on_line(place: int) -> int:
    return ACE if place == 0 else place - 1


@kernel
def starts_on_line(length: int) -> int:
    """The places where a sequence of `length` ranks can start."""
    return row_of(LINE_LENGTH + 1 - length)


@kernel
def flush_starts(cards: int, wilds: int) -> int:
    """A bit at each place and suit of the line where the mask `cards` and the wilds make a straight flush."""
    line = to_line(cards)
    # The starts from which at most so many cards are missing, of those seen so far.
    no_gap = one_gap = two_gaps = NIBBLE * ALL_RANKS
    for step in range(STRAIGHT_LENGTH):
        held = line >> (4 * step)
        two_gaps = (two_gaps & held) | one_gap
        one_gap = (one_gap & held) | no_gap
        no_gap &= held
    with_wilds = one_gap if wilds == 1 else two_gaps
    starts = with_wilds if wilds else no_gap
    return starts & (NIBBLE * starts_on_line(STRAIGHT_LENGTH))


@kernel
def flush_cards(start_bit: int) -> int:
    """The mask of the straight flush that starts at one of the bits of `flush_starts`."""
    return from_line(row_of(STRAIGHT_LENGTH) << start_bit)
