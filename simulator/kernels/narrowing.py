"""Making a bot choose among some of its legal moves: those that its scratch space lists as `allowed`."""

from simulator.kernels.compiler import kernel
from simulator.kernels.records import Scratch, Words


@kernel
def is_among(move: int, moves: Words, n: int) -> bool:
    """Whether `move` is in `moves[:n]`."""
    found = False
    for index in range(n):
        found |= moves[index] == move
    return found


@kernel
def narrow(scratch: Scratch, n: int) -> int:
    """Keep only the allowed ones of `scratch.moves[:n]`, and return their number.

    If none is allowed, as when a bot lists only its sensible moves, all the allowed moves are listed instead.
    """
    if not scratch.n_allowed:
        return n
    kept = 0
    for index in range(n):
        scratch.moves[kept] = scratch.moves[index]
        kept += is_among(scratch.moves[index], scratch.allowed, scratch.n_allowed)
    if kept:
        return kept
    for index in range(scratch.n_allowed):
        scratch.moves[index] = scratch.allowed[index]
    return scratch.n_allowed
