"""Sharing unseen cards at random among three hands of known sizes, each way as often as its weight says.

Dynamic programming first adds up the weights of all the ways, and those sums then steer each draw: first of how
many cards of a rank each hand gets, and then of which ones. Throughout, `a` and `b` count the cards of the first
two hands, and the third takes the rest.
"""

from typing import Any

import numba
import numpy as np
from numba import types

from simulator.cards import HAND_SIZE
from simulator.kernels.compiler import Entry, kernel
from simulator.kernels.layouts import layout
from simulator.kernels.records import Array, Words
from simulator.kernels.words import N_RANKS
from simulator.language import Message

COPIES = 8
"""The most cards of one rank."""

SHARING = layout(
    # The task. A way's weight is the product of its odds.
    room=(int, 2),  # the sizes of the first two hands
    unseen=(int, N_RANKS),  # the number of cards of each rank
    allowed=(np.float64, (N_RANKS, COPIES, 3)),  # by rank, card and hand: 1 if the hand may hold that card
    odds=(np.float64, (N_RANKS, 3, COPIES + 1)),  # by rank, hand and count: the odds on its getting so many
    # What `count_ways` works out, each by `a` and `b`.
    card_ways=(np.float64, (N_RANKS, COPIES + 1, COPIES + 1, COPIES + 1)),  # for a rank's cards from one on
    rank_weights=(np.float64, (N_RANKS, COPIES + 1, COPIES + 1)),  # for a whole rank, times its odds
    rank_ways=(np.float64, (N_RANKS + 1, HAND_SIZE + 2, HAND_SIZE + 2)),  # for the ranks from one on
)


@kernel
def _weigh_rank(task: Any, rank: int) -> None:
    """Fill in one rank's `card_ways` and `rank_weights`."""
    n = task.unseen[rank]
    ways = task.card_ways[rank]
    odds = task.odds[rank]
    for card in range(n, -1, -1):
        for a in range(n + 1):
            for b in range(n + 1 - a):
                if card == n:
                    ways[card, a, b] = a + b == 0
                    continue
                allowed = task.allowed[rank, card]
                later = ways[card + 1]
                to_first = allowed[0] * later[a - 1, b] if a else 0.0
                to_second = allowed[1] * later[a, b - 1] if b else 0.0
                ways[card, a, b] = to_first + to_second + allowed[2] * later[a, b]
    for a in range(n + 1):
        for b in range(n + 1 - a):
            task.rank_weights[rank, a, b] = ways[0, a, b] * odds[0, a] * odds[1, b] * odds[2, n - a - b]


@kernel
def count_ways(task: Any) -> float:
    """Fill in the rest of the task, and return the weight of all ways."""
    ways = task.rank_ways
    room_a = task.room[0]
    room_b = task.room[1]
    for rank in range(N_RANKS + 1):
        for a in range(room_a + 1):
            for b in range(room_b + 1):
                ways[rank, a, b] = rank == N_RANKS and a + b == 0
    for rank in range(N_RANKS - 1, -1, -1):
        _weigh_rank(task, rank)
        for to_first in range(task.unseen[rank] + 1):
            for to_second in range(task.unseen[rank] + 1 - to_first):
                weight = task.rank_weights[rank, to_first, to_second]
                for a in range(to_first, room_a + 1):
                    from_here = ways[rank, a, to_second:]
                    later = ways[rank + 1, a - to_first]
                    for b in range(room_b + 1 - to_second):
                        from_here[b] += weight * later[b]
    return ways[0, room_a, room_b]


@kernel
def draw_counts(task: Any, rank: int, a: int, b: int, uniform: float) -> tuple[int, int]:
    """Draw how many of a rank go to the first two hands, which have room for `a` and `b` of the ranks from it on."""
    point = uniform * task.rank_ways[rank, a, b]
    found = (0, 0)
    for to_first in range(min(task.unseen[rank], a) + 1):
        for to_second in range(min(task.unseen[rank] - to_first, b) + 1):
            later_ways = task.rank_ways[rank + 1, a - to_first, b - to_second]
            weight = task.rank_weights[rank, to_first, to_second] * later_ways
            if weight > 0:
                point -= weight
                found = (to_first, to_second)
                if point < 0:
                    return found
    return found


def _draw_holders(task: Any, uniform: Array, holders: Array) -> None:
    """Fill each row of `holders` with the hand (0 to 2) that gets each card.

    A row of `uniform` has a random number for each card, and then one for each rank.
    """
    n_cards = holders.shape[1]
    for row in range(len(uniform)):
        room_a = task.room[0]
        room_b = task.room[1]
        index = 0
        for rank in range(N_RANKS):
            a, b = draw_counts(task, rank, room_a, room_b, uniform[row, n_cards + rank])
            room_a -= a
            room_b -= b
            for card in range(task.unseen[rank]):
                allowed = task.allowed[rank, card]
                later = task.card_ways[rank, card + 1]
                point = uniform[row, index] * task.card_ways[rank, card, a, b]
                to_first = allowed[0] * later[a - 1, b] if a else 0.0
                to_second = allowed[1] * later[a, b - 1] if b else 0.0
                holder = (point >= to_first) + (point >= to_first + to_second)
                holders[row, index] = holder
                index += 1
                a -= holder == 0
                b -= holder == 1


def _hand_out(bits: Words, seats: Array, hands: Words) -> None:
    """In each row, add the card at each of `bits` to the two masks of the seat that `seats` names for it."""
    for row in range(len(seats)):
        for index in range(len(bits)):
            card = 1 << bits[index]
            hand = hands[row, seats[row, index]]
            hand[1] |= hand[0] & card
            hand[0] |= card


_TASK = numba.from_dtype(SHARING)
_HOLDERS = types.int8[:, ::1]
_WHAT = Message("the drawing of hidden hands")
prepare = Entry(count_ways, types.float64(_TASK), __name__, _WHAT)
draw_holders = Entry(_draw_holders, types.void(_TASK, types.float64[:, ::1], _HOLDERS), __name__, _WHAT)
hand_out = Entry(_hand_out, types.void(types.int64[::1], _HOLDERS, types.int64[:, :, ::1]), __name__, _WHAT)
