"""The fewest plays that empty a Paoyao hand."""

import numpy as np

from simulator.cards import HAND_SIZE
from simulator.kernels import words as w
from simulator.kernels.compiler import Entry, kernel, part_of
from simulator.kernels.numba_internals import popcount
from simulator.kernels.partitions import SIGNATURE, fewest_search
from simulator.kernels.records import Words
from simulator.language import Message

# Long runs come first, since they prune the search soonest.
_RUNS = [
    (width * w.row_of(length)) << (4 * start)
    for length in range(11, 2, -1)
    for width in (2, 1)
    for start in range(w.FOUR, w.ACE + 2 - length)
]
_YAOS = [fours * w.one(w.FOUR) + w.one(w.ACE) for fours in range(2, 9)]
_SEQUENCES = np.array(_RUNS + _YAOS)
"""The counts of every play that takes cards of several plain ranks."""


@kernel
def _fewest_in_sets(counts: int, bound: int) -> int:
    """The fewest plays without sequences: all the cards of a rank are one, and so are all the jokers."""
    has_jokers = (counts & ~w.PLAIN) != 0
    return popcount(w.at_least(counts & w.PLAIN, 1)) + has_jokers


_search = fewest_search(_fewest_in_sets)


def fewest(counts: int, wilds: int, stack: Words) -> int:
    """The fewest plays for these cards. Paoyao has no wilds."""
    return _search(counts, _SEQUENCES, HAND_SIZE, stack)


FEWEST = Entry(fewest, SIGNATURE, __name__, part_of(Message("Paoyao"), Message("hand solver")))
