"""Valuing the hand that a move leaves.

A plan sets some sequences aside (its parts) and plays the rest rank by rank. A bot lists its hand's plans once.
The hand after any move is then worth the best plan that can spare the move's cards.
Counts are in order of height here, and worth is in hundredths of a play.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from simulator.kernels.compiler import Record, kernel
from simulator.kernels.layouts import MOST_PARTS, MOST_PLANS
from simulator.kernels.words import contains

_SLACK = 60
"""A plan that is this much worse than the one it grew from is dropped."""


class Planner(NamedTuple):
    add_part: Callable[..., None]
    list_plans: Callable[..., None]
    best_plan: Callable[..., tuple[int, int]]


def worth_table(worth_of_set: Callable[[int, int], int]) -> np.ndarray[Any, Any]:
    """The worth of every byte of a word of counts, from that of `size` cards at a `height`."""
    sizes: Sequence[int] = range(16)
    worths = np.array(
        [[worth_of_set(h, n) if h < 15 and 0 < n <= 8 else 0 for n in sizes] for h in range(16)]
    )
    return (worths[1::2, :, None] + worths[0::2, None, :]).reshape(8, 256).astype(np.int16)


@kernel
def sum_over_ranks(table: Record, counts: int) -> int:
    worth = 0
    for byte in range(8):
        worth += table[byte, counts >> 8 * byte & 255]
    return worth


@kernel
def start_planning(mind: Record, view: Record, level: int, counts: int, wilds: int) -> bool:
    """False if the mind already has the plans for this hand. Otherwise it starts on them."""
    known = mind.planned_for
    if known[0] == view.once and known[1] == view.twice and known[2] == level:
        return False
    known[0], known[1], known[2] = view.once, view.twice, level
    mind.n_parts, mind.n_plans = 0, 1
    plain = mind.plans[0]
    plain.counts, plain.wilds = counts, wilds
    plain.flush = plain.worth = plain.tally = plain.last_part = 0
    return True


def planner(worth_in_sets: Callable[[int, int], int]) -> Planner:
    """Make a game's planner from its kernel for the worth of counts and wilds without sequences."""

    @kernel
    def add_part(mind: Record, counts: int, wilds: int, flush: int, worth: int, tally: int) -> None:
        if mind.n_parts < MOST_PARTS:
            part = mind.parts[mind.n_parts]
            part.counts, part.wilds, part.flush, part.worth, part.tally = counts, wilds, flush, worth, tally
            mind.n_parts += 1

    @kernel
    def list_plans(mind: Record) -> None:
        """Breadth first, so that a hand with too many plans loses only those with the most parts."""
        visited, n_plans = 0, 1
        while visited < n_plans:
            plan = mind.plans[visited]
            visited += 1
            least = worth_in_sets(plan.counts, plan.wilds) - _SLACK
            for index in range(plan.last_part, mind.n_parts):
                part = mind.parts[index]
                fits = (
                    contains(plan.counts, part.counts)
                    & (part.wilds <= plan.wilds)
                    & (plan.flush & part.flush == 0)
                )
                if fits and n_plans < MOST_PLANS:
                    grown = mind.plans[n_plans]
                    grown.counts, grown.wilds = plan.counts - part.counts, plan.wilds - part.wilds
                    grown.flush, grown.last_part = plan.flush | part.flush, index
                    grown.worth, grown.tally = plan.worth + part.worth, plan.tally + part.tally
                    n_plans += part.worth + worth_in_sets(grown.counts, grown.wilds) >= least
        mind.n_plans = n_plans

    @kernel
    def best_plan(mind: Record, counts: int, wilds: int, cards: int) -> tuple[int, int]:
        """The index and worth of the best plan without these counts and wilds, and this mask of cards."""
        best = -1 << 40
        for index in range(mind.n_plans):
            plan = mind.plans[index]
            if contains(plan.counts, counts) & (wilds <= plan.wilds) & (plan.flush & cards == 0):
                worth = plan.worth + worth_in_sets(plan.counts - counts, plan.wilds - wilds)
                best = max(best, worth << 8 | 255 - index)
        return 255 - (best & 255), best >> 8

    return Planner(add_part, list_plans, best_plan)
