"""Guandan's exact odds."""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import comb
from typing import Any

from analytics.exact.counting import (
    COPIES_OF_A_RANK,
    Ways,
    both_big_jokers,
    chance,
    jokers_held,
    some_rank_held,
    taking,
)
from simulator.cards import PLAIN_RANKS

SMALLEST_BOMB = 4
WILDS = 2

_ACE_LOW_TO_HIGH = "A" + PLAIN_RANKS
_STRAIGHTS = [
    sum(1 << PLAIN_RANKS.index(rank) for rank in _ACE_LOW_TO_HIGH[lowest : lowest + 5])
    for lowest in range(10)
]
"""The ranks of each straight, as a mask with a bit for each of `PLAIN_RANKS`."""


def ladder(level: str | None) -> dict[str, Fraction]:
    """The chance that a hand can play each rung, from low to high. With no level there are no wilds."""
    bomb = some_rank_held if level is None else _bomb_with_wilds
    return {
        **{f"bomb of {size}": bomb(size) for size in (4, 5)},
        "straight flush": straight_flush(level),
        **{f"bomb of {size}": bomb(size) for size in range(6, 9 if level is None else 11)},
        "four jokers": jokers_held(2, 2),
    }


@cache
def straight_flush(level: str | None) -> Fraction:
    """The chance of a straight flush, with the wilds of `level` or with every card at face value."""
    if level is None:
        return 1 - chance(*[_suit_without_straight(0, None)] * 4)
    return Fraction(1) - sum(
        chance(
            taking(WILDS, wilds, wilds),
            _suit_without_straight(wilds, level),
            *[_suit_without_straight(wilds, None)] * 3,
        )
        for wilds in range(WILDS + 1)
    )


def resistance() -> dict[str, Fraction]:
    """The chance that those who owe each kind of tribute hold both big jokers."""
    return {"single": both_big_jokers(1), "double": both_big_jokers(2)}


def own_tables() -> dict[str, list[dict[str, Any]]]:
    """The tables of `analytics.odds` that only this game has."""
    return {
        "straight_flush": [
            {"level": level, "face_value": straight_flush(None), "with_wilds": straight_flush(level)}
            for level in PLAIN_RANKS
        ],
        "resistance": [{"tribute": owed, "probability": odds} for owed, odds in resistance().items()],
    }


@cache
def _bomb_with_wilds(size: int) -> Fraction:
    """The chance of a bomb of `size` or more, wilds allowed.

    It is the same at every level, whose rank is one like the others but for having six natural cards.
    """
    return Fraction(1) - sum(
        chance(
            taking(WILDS, wilds, wilds),
            taking(COPIES_OF_A_RANK - WILDS, most=size - wilds - 1),
            *[taking(COPIES_OF_A_RANK, most=size - wilds - 1)] * (len(PLAIN_RANKS) - 1),
        )
        for wilds in range(WILDS + 1)
    )


@cache
def _gaps() -> list[int]:
    """For each set of ranks as a mask, the fewest that are missing from a straight."""
    masks = range(1 << len(PLAIN_RANKS))
    return [min((straight & ~held).bit_count() for straight in _STRAIGHTS) for held in masks]


@cache
def _suit_without_straight(wilds: int, absent: str | None) -> Ways:
    """The ways to hold cards of one suit that `wilds` cannot complete. It lacks the rank `absent`."""
    banned = 0 if absent is None else 1 << PLAIN_RANKS.index(absent)
    sets_by_size = Counter(
        held.bit_count() for held, gaps in enumerate(_gaps()) if gaps > wilds and (held & banned) == 0
    )
    cards_in_suit = 2 * (len(PLAIN_RANKS) - bool(banned))
    ways = [0] * (cards_in_suit + 1)
    for ranks, count in sets_by_size.items():
        for doubled in range(ranks + 1):
            # A rank held once may be either of its two copies.
            ways[ranks + doubled] += count * comb(ranks, doubled) * 2 ** (ranks - doubled)
    return ways
