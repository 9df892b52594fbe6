"""Numbering and dealing the next deal of a run.

A run is a row of units, each a match or an independent deal. In duplicate play, units 0 and 1 are a pair, and so on.
"""

from simulator.cards import HAND_SIZE, SEATS
from simulator.kernels.compiler import kernel
from simulator.kernels.layouts import PACK_SIZE
from simulator.kernels.numba_internals import lowest_bit, popcount
from simulator.kernels.records import Array, StateRecord
from simulator.kernels.rng import CARDS, below, draw, stream_key
from simulator.kernels.seats import seat_after
from simulator.schema.columns import DEAL_IDS_PER_MATCH, NULL

_COINS_IN_A_WORD = PACK_SIZE // 2
_COINS = (1 << _COINS_IN_A_WORD) - 1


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


@kernel
def deal_by_hand(state: StateRecord) -> None:
    """Replace the setup's hands by those that people would get: gather the last deal's cards, riffle, cut and draw.

    The state must still hold that deal, played to its end.
    """
    view = state.public
    setup = state.setup
    pack = state.pack
    gathered = 0
    for index in range(view.turn):
        turn = view.history[index]
        gathered = _gather(pack, gathered, turn.once, turn.twice)
    for seat in range(SEATS):
        gathered = _gather(pack, gathered, state.once[seat], state.twice[seat])
        setup.once[seat] = 0
        setup.twice[seat] = 0

    key = key_of(state, CARDS)
    for riffle in range(view.rules.riffles):
        _riffle(pack, state.unriffled, draw(key, 2 * riffle + 1), draw(key, 2 * riffle + 2))
    cut = below(draw(key, 0), PACK_SIZE)
    for place in range(PACK_SIZE):
        seat = (place // view.rules.deal_packet) % SEATS
        card = 1 << pack[(cut + place) % PACK_SIZE]
        setup.twice[seat] |= setup.once[seat] & card
        setup.once[seat] |= card


@kernel
def _gather(pack: Array, at: int, once: int, twice: int) -> int:
    """Put the cards of two masks into the pack from `at` on, by rank and then suit. Returns where they end."""
    while once:
        bit = lowest_bit(once)
        pack[at] = bit
        at += 1
        card = 1 << bit
        once ^= card & ~twice
        twice &= ~card
    return at


@kernel
def _riffle(pack: Array, unriffled: Array, first_coins: int, last_coins: int) -> None:
    """One Gilbert-Shannon-Reeds riffle, from two random words. `unriffled` is working space.

    A coin is tossed for each place. Those that show 1 get the top of the pack, in its order, and the others the rest.
    """
    for place in range(PACK_SIZE):
        unriffled[place] = pack[place]
    top = 0
    bottom = popcount(first_coins & _COINS) + popcount(last_coins & _COINS)
    for place in range(PACK_SIZE):
        coins = first_coins if place < _COINS_IN_A_WORD else last_coins
        is_from_top = (coins >> (place % _COINS_IN_A_WORD)) & 1
        pack[place] = unriffled[top if is_from_top else bottom]
        top += is_from_top
        bottom += 1 - is_from_top
