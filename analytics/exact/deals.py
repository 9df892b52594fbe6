"""The odds for several hands of one deal together. They depend on each other, since they share the pack."""

from functools import cache
from math import comb

import numpy as np
from scipy.fft import irfft, rfftn
from scipy.special import factorial

from analytics.exact.counting import PACK
from analytics.stats.exact_test import Chances
from simulator.cards import HAND_SIZE, SEATS


@cache
def chances_of_cards(cards: int, hands: int) -> Chances:
    """The chance that `hands` hands hold 0, 1, 2... of so many given `cards` between them."""
    drawn = hands * HAND_SIZE
    ways = [comb(drawn, held) * comb(PACK - drawn, cards - held) for held in range(cards + 1)]
    return tuple(way / comb(PACK, cards) for way in ways)


@cache
def chances_of_holdings(sets: int, size: int, least: int, most: int, hands: int) -> Chances:
    """The chance of 0, 1, 2... holdings in `hands` hands, to within about 1e-13.

    The pack has `sets` separate sets of `size` cards, such as its 13 ranks of 8. A holding is `least` to `most`
    cards of one set in one hand, such as a bomb.

    Let each card go to any seat alike. The sets are then independent, so their joint distribution is a
    convolution, which is a product of Fourier transforms. The true odds are those given 27 cards in each seat.
    """
    most_holdings = hands * min(sets, HAND_SIZE // max(least, 1))
    # The axes count the first three seats' cards, and the holdings. Cards count modulo 28, which confuses
    # nothing with 27 each: 55, 27 and 27 are more than the pack.
    shape = (*[HAND_SIZE + 1] * (SEATS - 1), most_holdings + 1)
    of_a_set = rfftn(_shared_out(size, range(least, most + 1), hands), shape)
    of_another_card = rfftn(_shared_out(1, range(0), hands), shape)
    transform = of_a_set**sets * of_another_card ** (PACK - sets * size)
    at_full_hand = np.exp(2j * np.pi * np.arange(HAND_SIZE + 1) * HAND_SIZE / (HAND_SIZE + 1))
    for _ in range(SEATS - 1):
        transform = np.tensordot(at_full_hand, transform, axes=1)
    chances = irfft(transform, most_holdings + 1).clip(min=0)
    return tuple((chances / chances.sum()).tolist())


def _shared_out(size: int, holding: range, hands: int) -> np.ndarray:
    """The chance of each way that a set's cards fall, by the first three seats' shares and the number of holdings."""
    shares = np.indices([size + 1] * (SEATS - 1)).reshape(SEATS - 1, -1)
    shares = np.vstack([shares, size - shares.sum(axis=0)])
    shares = shares[:, shares[-1] >= 0]
    holdings = np.isin(shares[:hands], holding).sum(axis=0)
    table = np.zeros([*[size + 1] * (SEATS - 1), hands + 1])
    table[*shares[:-1], holdings] = factorial(size) / factorial(shares).prod(axis=0) / SEATS**size
    return table
