"""The exact fewest plays that empty a hand: a search over the sequences that it can set aside."""

from collections.abc import Callable

from numba import int64

from simulator.kernels.compiler import kernel
from simulator.kernels.records import Words
from simulator.kernels.words import contains

MOST_SEQUENCES = 128
DEEPEST = 16
"""The search's stack has room for the sequences that a hand holds, and for so many that are set aside at once."""
SIGNATURE = int64(int64, int64, int64[::1])
"""That of a game's solver, which takes counts, wilds and a stack."""


def fewest_search(fewest_without_sequences: Callable[[int, int], int]) -> Callable[..., int]:
    """Make the search for a game, from its kernel for the fewest plays that are no sequences.

    That takes counts and a bound, and need not be exact where the answer is the bound or more.
    """

    @kernel
    def search(counts: int, sequences: Words, best: int, stack: Words) -> int:
        """The fewest plays for `counts`, or `best` if that is no more. It goes depth first."""
        possible = stack[:MOST_SEQUENCES]
        chosen = stack[MOST_SEQUENCES:]
        n_possible = 0
        for sequence in sequences:
            possible[n_possible] = sequence
            n_possible += contains(counts, sequence)
        best = min(best, fewest_without_sequences(counts, best))
        depth = index = 0
        while index < n_possible or depth:
            if index == n_possible or depth + 1 >= best:
                if depth == 0:
                    break
                # Take the last sequence back, and try the one after it.
                depth -= 1
                index = chosen[depth] + 1
                counts += possible[index - 1]
            elif contains(counts, possible[index]):
                # The index stays, since a hand may hold the same sequence twice.
                counts -= possible[index]
                chosen[depth] = index
                depth += 1
                best = min(best, depth + fewest_without_sequences(counts, best - depth))
            else:
                index += 1
        return best

    return search
