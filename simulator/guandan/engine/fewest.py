"""The fewest plays that empty a Guandan hand."""

import numpy as np

from simulator.cards import HAND_SIZE
from simulator.guandan.engine.ranks import LINE_LENGTH, from_line
from simulator.kernels import words as w
from simulator.kernels.compiler import Entry, kernel, part_of
from simulator.kernels.numba_internals import popcount
from simulator.kernels.partitions import SIGNATURE, fewest_search
from simulator.kernels.records import Words
from simulator.language import Message

_SEQUENCES = np.array(
    [
        from_line((width * w.row_of(length)) << (4 * start))
        for width, length in ((1, 5), (2, 3), (3, 2))
        for start in range(LINE_LENGTH + 1 - length)
    ]
)
"""The counts of every straight, tube and plate."""

_KEPT_WHOLE, _FEWEST_TRIPLES, _MOST_TRIPLES = range(3)
"""What can be done with a bomb: it is one play, or is wholly broken into triples and pairs."""


@kernel
def _fewest_in_sets(counts: int, bound: int) -> int:
    """The fewest plays without sequences, in which each triple carries a pair."""
    if (counts & ~w.PLAIN) == w.FOUR_JOKERS:
        counts += 2 * w.one(w.SMALL) - 2 * w.one(w.BIG)  # They count as four of one rank.
    # Wilds can make 9 or 10 of a rank, which is more than `at_least` can take.
    bombs = ((counts >> 2) | (counts >> 3)) & w.ALL_RANKS
    others = counts & ~(w.NIBBLE * bombs)
    singles = popcount(w.exactly(others, 1))
    pairs = popcount(w.exactly(others, 2))
    triples = popcount(w.exactly(others, 3))
    best = singles + popcount(bombs) + max(pairs, triples)
    if singles + max(pairs, triples) >= bound:
        return best

    # Each way to treat the bombs is a number with a digit in base 3 for each.
    for way in range(1, 3 ** popcount(bombs)):
        whole_bombs = 0
        all_pairs = pairs
        all_triples = triples
        untreated = bombs
        digits = way
        while untreated:
            size = w.count(counts, w.lowest(untreated))
            treatment = digits % 3
            if treatment == _KEPT_WHOLE:
                whole_bombs += 1
            else:
                new_triples = size % 2
                if treatment == _MOST_TRIPLES and size >= 3 * (new_triples + 2):
                    new_triples += 2
                all_triples += new_triples
                all_pairs += (size - 3 * new_triples) // 2
            untreated &= untreated - 1
            digits //= 3
        best = min(best, singles + whole_bombs + max(all_pairs, all_triples))
    return best


_search = fewest_search(_fewest_in_sets)


def fewest(counts: int, wilds: int, stack: Words) -> int:
    """The fewest plays for these natural cards and wilds, which are tried as every rank.

    Suits do not matter: a straight flush is one play, like a straight.
    """
    best = HAND_SIZE
    for first in range(w.ACE + 1 if wilds else 1):
        for second in range(first + 1 if wilds == 2 else 1):
            stand_ins = (w.one(first) if wilds else 0) + (w.one(second) if wilds == 2 else 0)
            best = _search(counts + stand_ins, _SEQUENCES, best, stack)
    return best


FEWEST = Entry(fewest, SIGNATURE, __name__, part_of(Message("Guandan"), Message("hand solver")))
