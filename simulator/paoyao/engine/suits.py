"""Picking the cards for a move. Suits never matter (P1)."""

from simulator.kernels import moves as m
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.moves import PASS
from simulator.kernels.records import ViewRecord


@inlined
def cards_for(view: ViewRecord, move: int, keep: int) -> tuple[int, int]:
    """The masks of the cards that make `move`."""
    if move == PASS:
        return 0, 0
    return m.pick_suits(view.once, view.twice, m.naturals(move), keep)


@kernel
def sparing_cards(view: ViewRecord, move: int) -> tuple[int, int]:
    """The same, since no choice of suits leaves a better hand."""
    return cards_for(view, move, 0)
