"""Paoyao's exact odds."""

from fractions import Fraction
from functools import cache
from typing import Any

from analytics.exact.counting import COPIES_OF_A_RANK, chance, jokers_held, some_rank_held, taking
from simulator.paoyao.referee.combinations import LADDER

SMALLEST_BOMB = 3


def ladder(level: None = None) -> dict[str, Fraction]:
    """The chance that a hand can play each rung, from low to high."""
    return {rung: _holds(rung) for rung in LADDER}


def own_tables() -> dict[str, list[dict[str, Any]]]:
    """The tables of `analytics.odds` that only this game has."""
    return {}


@cache
def _holds(rung: str) -> Fraction:
    """The chance that a hand can play a rung, such as `bomb of 4`, `44A` or `BBR`."""
    if rung.startswith("bomb"):
        return some_rank_held(int(rung[-1]))
    if rung.endswith("A"):
        return chance(taking(COPIES_OF_A_RANK, least=rung.count("4")), taking(COPIES_OF_A_RANK, least=1))
    return jokers_held(rung.count("B"), rung.count("R"))
