"""Writing a deal's rows into the output buffers: the columns that both games have.

Each `add_` function returns the first row that it added, where the game then fills in its own columns.
A column of text takes the index of its label.
"""

import numpy as np

from simulator import cards
from simulator.kernels import moves
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.layouts import (
    BATCH_DEALS,
    BATCH_TURNS,
    MOST_TEXTS,
    MOST_TURNS,
    NOBODY,
    PACK_SIZE,
    TEXT_SLOTS,
)
from simulator.kernels.numba_internals import lowest_bit, popcount
from simulator.kernels.records import Array, Buffers, Output, Run, Setup, StateRecord, Words
from simulator.kernels.seats import team_of
from simulator.kernels.shuffle import player_at
from simulator.kernels.words import PLAIN, at_least, longest
from simulator.schema.columns import NULL
from simulator.schema.tables import FINISH_ORDERS

_SUIT_LETTERS = np.frombuffer(cards.SUITS.encode(), np.uint8).copy()
_RANK_LETTERS = np.frombuffer(cards.RANKS.encode(), np.uint8).copy()
_SPACE = ord(" ")

# Fibonacci hashing: the top bits of the product are the slot.
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_HASH_SHIFT = np.uint64(64 - (TEXT_SLOTS - 1).bit_length())

_FIRST_ORDER_OF_TWO = FINISH_ORDERS.index([0, 1])
_FIRST_ORDER_OF_THREE = FINISH_ORDERS.index([0, 1, 2])

_TALLY_BITS = 16
_TALLY = (1 << _TALLY_BITS) - 1


@kernel
def has_room(out: Output) -> bool:
    """Whether the buffers can take one more deal. Python calls this too, so fields go by key."""
    return (
        out["hands"]["rows"] < cards.SEATS * BATCH_DEALS
        and out["plays"]["rows"] + MOST_TURNS <= BATCH_TURNS
        and out["plays"]["cards_texts"]["count"] + PACK_SIZE <= MOST_TEXTS
    )


@kernel
def order_label(order: Words) -> int:
    """The index in FINISH_ORDERS of up to three seats, followed by NOBODY."""
    first = order[0]
    second = order[1]
    third = order[2]
    if second == NOBODY:
        return 1 + first
    # Each seat is numbered among those that are not out yet.
    first_two = 3 * first + second - (second > first)
    if third == NOBODY:
        return _FIRST_ORDER_OF_TWO + first_two
    return _FIRST_ORDER_OF_THREE + 2 * first_two + third - (third > first) - (third > second)


@kernel
def add_hand(hands: Buffers, setup: Setup, seat: int, counts: int, bomb_size: int) -> int:
    """Add a seat's row of `hands`. `bomb_size` cards of a rank are the smallest bomb."""
    row = hands.rows
    hands.rows += 1
    hands.deal_id[row] = setup.deal_id
    hands.seat[row] = seat
    hands.held_once[row] = setup.once[seat]
    hands.held_twice[row] = setup.twice[seat]
    hands.natural_bombs[row] = popcount(at_least(counts & PLAIN, bomb_size))
    hands.longest[row] = longest(counts & PLAIN)
    return row


@kernel
def add_deal(deals: Buffers, state: StateRecord) -> int:
    """Add a finished deal's row of `deals`."""
    setup = state.setup
    view = state.public
    row = deals.rows
    deals.rows += 1
    deals.deal_id[row] = setup.deal_id
    deals.match_id[row] = setup.match_id
    deals.deal_no[row] = setup.deal_no
    deals.leader[row] = view.history[0].seat
    deals.winner[row] = state.winner
    deals.turns[row] = view.turn
    deals.finish_order[row] = order_label(view.order)
    return row


@kernel
def add_seats(seats: Buffers, state: StateRecord) -> int:
    """Add a finished deal's four rows of `seats`."""
    view = state.public
    first = seats.rows
    seats.rows += cards.SEATS

    # Each of these words holds four tallies, one for each seat.
    turns = passes = bombs = 0
    for index in range(view.turn):
        turn = view.history[index]
        one_more = 1 << (_TALLY_BITS * turn.seat)
        turns += one_more
        passes += one_more * (turn.move == moves.PASS)
        bombs += one_more * moves.is_bomb(turn.move)

    for seat in range(cards.SEATS):
        row = first + seat
        shift = _TALLY_BITS * seat
        seats.deal_id[row] = state.setup.deal_id
        seats.seat[row] = seat
        seats.player[row] = state.run.players[player_at(state, seat)]
        seats.place[row] = NULL
        seats.won[row] = team_of(seat) == state.winner
        seats.turns_taken[row] = (turns >> shift) & _TALLY
        seats.passes[row] = (passes >> shift) & _TALLY
        seats.bombs_played[row] = (bombs >> shift) & _TALLY
    for place in range(view.n_out):
        seats.place[first + view.order[place]] = place + 1
    return first


@kernel
def add_plays(plays: Buffers, state: StateRecord, n_ranks: int) -> int:
    """Add a row of `plays` for each turn. The game has `n_ranks` labels of `play_rank`."""
    view = state.public
    deal_id = state.setup.deal_id
    first = plays.rows
    plays.rows += view.turn
    for index in range(view.turn):
        turn = view.history[index]
        row = first + index
        plays.deal_id[row] = deal_id
        plays.turn[row] = index
        plays.trick[row] = turn.trick
        plays.seat[row] = turn.seat
        plays.cards_left[row] = turn.left
        plays.reading[row] = n_ranks * moves.kind(turn.move) + moves.rank(turn.move)
        plays.cards[row] = _text_of(plays.cards_texts, turn.once, turn.twice)
    return first


@inlined
def _text_of(texts: Buffers, once: int, twice: int) -> int:
    """The index of the cards' text, which is spelt out and added if it is new."""
    slot = np.int64((np.uint64(once + (twice << 3)) * _HASH_FACTOR) >> _HASH_SHIFT)
    while True:
        text = texts.slots[slot]
        if (texts.masks[2 * text] == once) & (texts.masks[2 * text + 1] == twice):
            return text
        if not text and slot:  # The slot is free. Slot 0 only looks so, since it holds the pass's text 0.
            break
        slot = (slot + 1) & (TEXT_SLOTS - 1)
    text = texts.slots[slot] = texts.count
    texts.count += 1
    texts.masks[2 * text] = once
    texts.masks[2 * text + 1] = twice
    texts.offsets[text + 1] = _spell(texts.letters, texts.offsets[text], once, twice)
    return text


@kernel
def _spell(letters: Array, at: int, once: int, twice: int) -> int:
    """Write the cards into `letters` from `at` on, with spaces between them. Returns where they end."""
    while once:
        bit = lowest_bit(once)
        letters[at] = _SUIT_LETTERS[bit & 3]
        letters[at + 1] = _RANK_LETTERS[bit >> 2]
        letters[at + 2] = _SPACE
        at += 3
        card = 1 << bit
        once ^= card & ~twice
        twice &= ~card
    return at - 1


@kernel
def add_match(matches: Buffers, run: Run, lead: int) -> int:
    """Add a finished match's row of `matches`. `lead` is by how much team 0 is ahead."""
    row = matches.rows
    matches.rows += 1
    matches.match_id[row] = run.unit
    matches.deals[row] = run.deal_no + 1
    matches.winner[row] = NULL if lead == 0 else int(lead < 0)
    return row
