"""Numbering and dealing the next deal of a run."""

from simulator.cards import HAND_SIZE, SEATS
from simulator.dataset.schema import DEAL_IDS_PER_MATCH, NULL
from simulator.kernels.compiler import Record, kernel
from simulator.kernels.intrinsics import popcount
from simulator.kernels.layouts import PACK_SIZE
from simulator.kernels.rng import CARDS, below, draw, stream_key


@kernel
def key_of(table: Record, stream: int) -> int:
    """The key of one of the deal's random streams. The two halves of a duplicate pair share it."""
    unit = table.setup.unit
    return stream_key(table.run.seed, unit >> 1 if table.run.duplicate else unit, table.setup.deal_no, stream)


@kernel
def player_at(table: Record, seat: int) -> int:
    """Which of the run's four bots sits there. In a pair's second half they all move one seat on."""
    return (seat - (table.setup.unit & 1 if table.run.duplicate else 0)) & 3


@kernel
def deal_cards(table: Record) -> None:
    """Each seat gets its held cards, and the rest by a Fisher-Yates shuffle."""
    run, setup, pack = table.run, table.setup, table.pack
    setup.unit, setup.deal_no = run.unit, run.deal_no
    setup.match_id = run.unit if run.in_matches else NULL
    setup.deal_id = run.unit * DEAL_IDS_PER_MATCH + run.deal_no if run.in_matches else run.unit
    key = key_of(table, CARDS)
    for index in range(PACK_SIZE):
        pack[index] = run.free_cards[index]
    left = run.n_free
    for seat in range(SEATS):
        once, twice = run.held_once[seat], run.held_twice[seat]
        for _ in range(HAND_SIZE - popcount(once) - popcount(twice)):
            index = below(draw(key, left), left)
            left -= 1
            card = 1 << pack[index]
            pack[index] = pack[left]
            twice |= once & card
            once |= card
        setup.once[seat], setup.twice[seat] = once, twice
