"""Numbering and dealing the next deal of a run.

A run is a row of units, each a match or an independent deal. In duplicate play, units 0 and 1 are a pair, and so on.
"""

from simulator.cards import HAND_SIZE, SEATS
from simulator.kernels.compiler import kernel
from simulator.kernels.layouts import PACK_SIZE
from simulator.kernels.numba_internals import popcount
from simulator.kernels.records import StateRecord
from simulator.kernels.rng import CARDS, below, draw, stream_key
from simulator.kernels.seats import seat_after
from simulator.schema.columns import DEAL_IDS_PER_MATCH, NULL


@kernel
def key_of(state: StateRecord, stream: int) -> int:
    """The key of one of the deal's random streams. The two halves of a duplicate pair share it."""
    unit = state.setup.unit
    unit_or_pair = (unit >> 1) if state.run.duplicate else unit
    return stream_key(state.run.seed, unit_or_pair, state.setup.deal_no, stream)


@kernel
def player_at(state: StateRecord, seat: int) -> int:
    """Which of the run's four bots sits there. In a pair's second half they all move one seat on."""
    moved = (state.setup.unit & 1) if state.run.duplicate else 0
    return seat_after(seat, -moved)


@kernel
def deal_cards(state: StateRecord) -> None:
    """Give the setup the run's next ids and its hands: each seat's held cards, and the rest by Fisher-Yates."""
    run = state.run
    setup = state.setup
    setup.unit = run.unit
    setup.deal_no = run.deal_no
    setup.match_id = run.unit if run.in_matches else NULL
    setup.deal_id = (run.unit * DEAL_IDS_PER_MATCH + run.deal_no) if run.in_matches else run.unit

    key = key_of(state, CARDS)
    pack = state.pack
    for index in range(PACK_SIZE):
        pack[index] = run.free_cards[index]
    left = run.n_free
    for seat in range(SEATS):
        once = run.held_once[seat]
        twice = run.held_twice[seat]
        for _ in range(HAND_SIZE - popcount(once) - popcount(twice)):
            index = below(draw(key, left), left)
            left -= 1
            card = 1 << pack[index]
            pack[index] = pack[left]
            twice |= once & card
            once |= card
        setup.once[seat] = once
        setup.twice[seat] = twice
