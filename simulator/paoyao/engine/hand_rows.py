"""Writing Paoyao's rows of `hands`, which describe each hand as it was dealt."""

from simulator.cards import SEATS
from simulator.kernels import words as w
from simulator.kernels.compiler import kernel
from simulator.kernels.records import Buffers, StateRecord
from simulator.kernels.rows import add_hand
from simulator.paoyao.engine.ranks import points_in

_BOMB_SIZE = 3


@kernel
def add_rows(state: StateRecord, hands: Buffers) -> None:
    """Add the four rows for the state's setup."""
    setup = state.setup
    for seat in range(SEATS):
        counts = w.counts_of(setup.once[seat], setup.twice[seat])
        fours = w.count(counts, w.FOUR)
        has_yao = (fours >= 2) & (w.count(counts, w.ACE) > 0)
        row = add_hand(hands, setup, seat, counts, _BOMB_SIZE)
        hands.points[row] = points_in(counts)
        hands.yao[row] = fours * has_yao
