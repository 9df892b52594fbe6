"""What the opponents are likely to hold, judged from the cards that a seat has not seen.

A word of `chances` has a nibble for each height, which counts fifteenths.
"""

from math import comb

import numpy as np
from numba import types

from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.numba_internals import LANES, n_lanes, new_lanes
from simulator.kernels.records import ViewRecord
from simulator.kernels.seats import partner_of, seat_after
from simulator.kernels.words import ALL_RANKS, BIG, NIBBLE, SMALL, count, total

_SHARES = 24
"""A player's share of the unseen cards is rounded up to so many parts."""
_CERTAIN = 15
_EACH_HEIGHT = 0xEDC_BA98_7654_3210
"""The word in which every nibble holds its own height."""


def _chances_to_lack() -> np.ndarray:
    """The binomial chance that a player holds fewer than `size` of a rank: by share, unseen cards and size."""
    chances = np.zeros((_SHARES + 1, 9, LANES), np.float32)
    for parts, unseen, size in np.ndindex(chances.shape):
        share = parts / _SHARES
        chances[parts, unseen, size] = sum(
            comb(unseen, held) * share**held * (1 - share) ** (unseen - held)
            for held in range(min(size, unseen + 1))
        )
    return chances


_LACKS = _chances_to_lack()
_NEARNESS = np.array([0.0, *(1 / (1 + ((cards - 1) / 6) ** 2) for cards in range(1, 32))])


@kernel
def _share(view: ViewRecord, opponent: int) -> int:
    """An opponent's share of the unseen cards."""
    unseen = view.left[opponent] + view.left[partner_of(opponent)] + view.left[partner_of(view.seat)]
    return (_SHARES * view.left[opponent] + unseen - 1) // max(unseen, 1)


@inlined
def chances_unbeaten(view: ViewRecord, unseen: int, jokers_pair: bool) -> tuple[int, int, int, int, int]:
    """The chances that neither opponent has a higher set, for the sizes 1 to 5, given the unseen counts by height.

    `jokers_pair` says whether two jokers are a pair.
    """
    next_seat = seat_after(view.seat, 1)
    previous_seat = seat_after(view.seat, 3)
    next_left = view.left[next_seat]
    previous_left = view.left[previous_seat]
    next_lacks = _LACKS[_share(view, next_seat)]
    previous_lacks = _LACKS[_share(view, previous_seat)]
    # Each size has a lane, so that vectors do all at once.
    running = new_lanes(types.float64)
    found = new_lanes(types.int64)
    for size in range(n_lanes()):
        running[size] = _CERTAIN
        found[size] = 0
    for height in range(BIG, -1, -1):
        cards = count(unseen, height)
        # The size that is no set at this height, if there is one.
        barred = 2 if height >= SMALL and not jokers_pair else 0
        for size in range(n_lanes()):
            found[size] = (found[size] << 4) | np.int32(running[size] + 0.5)
            # `max` makes a chance 1 where the condition holds, and needs no branch.
            by_next = max(next_lacks[cards, size], np.float32(size > next_left))
            by_previous = max(previous_lacks[cards, size], np.float32(size > previous_left))
            running[size] *= max(by_next * by_previous, np.float32(size == barred))
    return found[1], found[2], found[3], found[4], found[5]


@kernel
def chance_at(chances: int, height: int) -> float:
    """The chance at one height, from 0 to 1."""
    return count(chances, height) * (1 / _CERTAIN)


@kernel
def sum_of_chances(chances: int, heights: int) -> float:
    """The sum of the chances at a set of heights."""
    return total(chances & (NIBBLE * heights)) * (1 / _CERTAIN)


@kernel
def sum_of_heights(heights: int) -> int:
    """The sum of the heights in a set."""
    return total(_EACH_HEIGHT & (NIBBLE * (heights & ALL_RANKS)))


@kernel
def nearness(cards_left: int) -> float:
    """How near a player is to going out: 1 with a last card, fading to 0. It is 0 for one who is out."""
    return _NEARNESS[cards_left]
