"""What the opponents are likely to hold, judged from the cards that a seat has not seen.

A word of `chances` has a nibble for each height, which counts fifteenths.
"""

from math import comb

import numpy as np

from simulator.kernels.compiler import kernel
from simulator.kernels.records import ViewRecord
from simulator.kernels.seats import partner_of, seat_after
from simulator.kernels.words import ALL_RANKS, BIG, NIBBLE, count, total

_SHARES = 24
"""A player's share of the unseen cards is rounded up to so many parts."""
_CERTAIN = 15
_EACH_HEIGHT = 0xEDC_BA98_7654_3210
"""The word in which every nibble holds its own height."""


def _chances_to_lack() -> np.ndarray:
    """The binomial chance that a player holds fewer than `size` of a rank: by size, share and unseen cards."""
    chances = np.zeros((10, _SHARES + 1, 9), np.float32)
    for size, parts, unseen in np.ndindex(chances.shape):
        share = parts / _SHARES
        chances[size, parts, unseen] = sum(
            comb(unseen, held) * share**held * (1 - share) ** (unseen - held)
            for held in range(min(size, unseen + 1))
        )
    return chances


_LACKS = _chances_to_lack()
_NEARNESS = np.array([0.0, *(1 / (1 + ((cards - 1) / 6) ** 2) for cards in range(1, 32))])


@kernel
def _share(view: ViewRecord, opponent: int, size: int) -> int:
    """An opponent's share of the unseen cards, or 0 if they are too few for a set of `size`."""
    unseen = view.left[opponent] + view.left[partner_of(opponent)] + view.left[partner_of(view.seat)]
    return (_SHARES * view.left[opponent] + unseen - 1) // unseen if view.left[opponent] >= size else 0


@kernel
def chances_unbeaten(view: ViewRecord, unseen: int, size: int) -> int:
    """The chances that neither opponent has a higher set of `size`, given the unseen counts by height."""
    next_lacks = _LACKS[size, _share(view, seat_after(view.seat, 1), size)]
    previous_lacks = _LACKS[size, _share(view, seat_after(view.seat, 3), size)]
    chances = 0
    chance = float(_CERTAIN)
    for height in range(BIG, -1, -1):
        chances = (chances << 4) | int(chance + 0.5)
        cards = count(unseen, height)
        chance *= next_lacks[cards] * previous_lacks[cards]
    return chances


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
