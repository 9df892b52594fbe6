"""What leads up to a deal of Paoyao and what follows from it (P10)."""

from simulator.cards import SEATS
from simulator.kernels.compiler import Record, kernel
from simulator.kernels.dealing import key_of
from simulator.kernels.rng import SETUP, below, draw
from simulator.kernels.rows import add_match
from simulator.paoyao.deal import score


@kernel
def set_up(table: Record) -> None:
    """Fix the leader of the deal that has just been dealt."""
    if table.run.deal_no == 0:
        table.setup.leader = below(draw(key_of(table, SETUP), 0), SEATS)
        table.match.score = 0
    elif table.public.n_out:
        table.setup.leader = table.public.order[0]


@kernel
def settle(table: Record, matches: Record) -> bool:
    """Add up the score after a deal. If that ends the match, record it and return True."""
    match = table.match
    match.score += score(table) if table.winner == 0 else -score(table)
    if table.run.deal_no + 1 < table.public.rules.deals_per_match:
        return False
    row = add_match(matches, table.run, match.score)
    matches.score_0[row], matches.score_1[row] = match.score, -match.score
    return True
