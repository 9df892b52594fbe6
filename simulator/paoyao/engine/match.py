"""What leads up to a deal of Paoyao and what follows from it (P10)."""

from simulator.cards import SEATS
from simulator.kernels.compiler import kernel
from simulator.kernels.records import Buffers, StateRecord
from simulator.kernels.rng import SETUP, below, draw
from simulator.kernels.rows import add_match
from simulator.kernels.shuffle import key_of
from simulator.paoyao.engine.deal import score


@kernel
def set_up(state: StateRecord) -> None:
    """Fix the leader of the deal that has just been dealt: the last deal's first player out, or else its leader."""
    if state.run.deal_no == 0:
        state.setup.leader = below(draw(key_of(state, SETUP), 0), SEATS)
        state.match.score = 0
    elif state.public.n_out:
        state.setup.leader = state.public.order[0]


@kernel
def settle(state: StateRecord, matches: Buffers) -> bool:
    """Add up the score after a deal. If that ends the match, add its row and return True."""
    match = state.match
    match.score += score(state) if state.winner == 0 else -score(state)
    if state.run.deal_no + 1 < state.public.rules.deals_per_match:
        return False
    row = add_match(matches, state.run, match.score)
    matches.score_0[row] = match.score
    matches.score_1[row] = -match.score
    return True
