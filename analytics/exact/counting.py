"""Counting the hands that have some property.

A group of cards is described by its `Ways`: entry k is the number of ways to take k of them that the
property allows. Groups combine by multiplying these as polynomials, in whole numbers throughout.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from math import comb

from simulator.cards import DECK, HAND_SIZE, PLAIN_RANKS

PACK = 2 * len(DECK)
COPIES_OF_A_RANK = 8

Ways = list[int]


def taking(cards: int, least: int = 0, most: int = PACK) -> Ways:
    """The ways to take from `least` to `most` of so many cards."""
    return [comb(cards, taken) if least <= taken <= most else 0 for taken in range(cards + 1)]


def together(groups: Iterable[Ways]) -> Ways:
    """The ways to take cards from all of these groups, up to a hand's worth."""
    product = [1] + [0] * HAND_SIZE
    for ways in groups:
        product = [
            sum(way * product[size - taken] for taken, way in enumerate(ways[: size + 1]))
            for size in range(HAND_SIZE + 1)
        ]
    return product


def chance(*groups: Ways) -> Fraction:
    """The chance that a hand fits all of these separate groups, whatever else it holds."""
    others = PACK - sum(len(ways) - 1 for ways in groups)
    return Fraction(together([*groups, taking(others)])[HAND_SIZE], comb(PACK, HAND_SIZE))


@cache
def some_rank_held(times: int) -> Fraction:
    """The chance that some rank is held this many times or more, at face value and jokers aside."""
    return 1 - chance(*[taking(COPIES_OF_A_RANK, most=times - 1)] * len(PLAIN_RANKS))


def mean_ranks_held(least: int, most: int = COPIES_OF_A_RANK) -> Fraction:
    """The mean number of ranks that a hand holds from `least` to `most` times."""
    return len(PLAIN_RANKS) * chance(taking(COPIES_OF_A_RANK, least, most))


@cache
def number_of_bombs(smallest: int) -> dict[int, Fraction]:
    """The chance of each number of ranks held `smallest` times or more."""
    bomb = taking(COPIES_OF_A_RANK, least=smallest)
    no_bomb = taking(COPIES_OF_A_RANK, most=smallest - 1)
    ranks = len(PLAIN_RANKS)
    return {
        count: comb(ranks, count) * chance(*[bomb] * count, *[no_bomb] * (ranks - count))
        for count in range(HAND_SIZE // smallest + 1)
    }


def jokers_held(small: int, big: int) -> Fraction:
    """The chance of at least so many jokers of each size."""
    return chance(taking(2, least=small), taking(2, least=big))


def both_big_jokers(hands: int) -> Fraction:
    """The chance that so many given hands hold both big jokers between them."""
    return Fraction(comb(hands * HAND_SIZE, 2), comb(PACK, 2))


def same_ranks() -> Fraction:
    """The chance that two hands from separate shuffles are the same but for their suits."""
    groups = [taking(COPIES_OF_A_RANK)] * len(PLAIN_RANKS) + [taking(2)] * 2
    pairs = together([way**2 for way in ways] for ways in groups)
    return Fraction(pairs[HAND_SIZE], comb(PACK, HAND_SIZE) ** 2)
