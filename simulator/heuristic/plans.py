"""Valuing the hand that a move leaves.

A plan sets some sequences aside (its parts) and plays the rest rank by rank. A bot lists its hand's plans once.
The hand after any move is then worth the best plan that can spare the move's cards.
Counts are in order of height here, and worth is in hundredths of a play.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.layouts import MOST_PARTS, MOST_PLANS
from simulator.kernels.numba_internals import copy_record, lowest_bit
from simulator.kernels.records import Array, Plan, Scratch, ViewRecord
from simulator.kernels.words import N_RANKS, SMALL, contains

_SLACK = 60
"""A plan that is this much worse than the one it grew from is dropped."""
_SHORTLIST = 4
"""How many plans are tried for a move that is no sequence."""
_SHORTLISTED = (1 << _SHORTLIST) - 1

# To find the best plan with `max` alone, a key holds its worth above a byte that is highest for the first plan.
_INDEX_BITS = 8
_LAST_INDEX = (1 << _INDEX_BITS) - 1
_WORST_KEY = -(1 << 40)

_RANKS_AT_ONCE = 3
"""A row of a `rank_table` has an entry for all counts of so many ranks."""
_THREE_COUNTS = (1 << (4 * _RANKS_AT_ONCE)) - 1
_MOST_OF_A_RANK = 8


class Need(NamedTuple):
    """What a move takes from a plan, and the plans that may spare it. A set of plans has a bit for each."""

    counts: int
    wilds: int
    cards: int
    """The mask of the cards that must be in none of the plan's flushes."""
    fitting: int
    """The plans on the shortlist that can spare it."""
    untried: int
    """The other plans that are to be tried."""


class Rest(NamedTuple):
    """What the best plan has left after a move. The members are as in `layouts.PLAN`, but `worth` is the total."""

    counts: int
    wilds: int
    n_sequences: int
    n_flushes: int
    flush: int
    worth: int


class Planner(NamedTuple):
    """A game's kernels that depend on what its sets are worth."""

    list_plans: Callable[..., None]
    best_plan: Callable[..., Rest]


def rank_table(of_set: Callable[[int, int], int], of_jokers: Callable[[int, int], int]) -> Array:
    """Tabulate the sum of `of_set(height, size)` for all counts of each three heights, for `sum_over_ranks`.

    The jokers are among the last three, and count together as `of_jokers(small, big)`.
    """
    sets = np.zeros((N_RANKS, 16), np.int32)
    for height in range(SMALL):
        for size in range(1, _MOST_OF_A_RANK + 1):
            sets[height, size] = of_set(height, size)
    high = sets[2::3, : _MOST_OF_A_RANK + 1, None, None]
    middle = sets[1::3, None, :, None]
    low = sets[0::3, None, None, :]
    sums = high + middle + low
    for small, big in np.ndindex(3, 3):
        sums[-1, big, small] += of_jokers(small, big)
    return sums.reshape(len(sums), -1)


@inlined
def sum_over_ranks(table: Array, counts: int) -> int:
    """The sum for playing each rank as one set, by a table from `rank_table`."""
    found = 0
    for row in range(N_RANKS // _RANKS_AT_ONCE):
        found += table[row, (counts >> (4 * _RANKS_AT_ONCE * row)) & _THREE_COUNTS]
    return found


@kernel
def start_planning(scratch: Scratch, view: ViewRecord, level: int, counts: int, wilds: int) -> bool:
    """Start on the plans for the view's hand, with the one that has no parts. False if they are listed already."""
    known = scratch.planned_for
    if known[0] == view.once and known[1] == view.twice and known[2] == level:
        return False
    known[0] = view.once
    known[1] = view.twice
    known[2] = level
    scratch.n_parts = 0
    scratch.n_plans = 1
    plain = scratch.plans[0]
    plain.counts = counts
    plain.wilds = wilds
    plain.flush = plain.worth = plain.n_sequences = plain.n_flushes = 0
    return True


@kernel
def add_part(scratch: Scratch, counts: int, wilds: int, flush: int, worth: int) -> None:
    """Note a sequence that plans may set aside. `flush` is the mask of its cards if it is a straight flush."""
    if scratch.n_parts < MOST_PARTS:
        part = scratch.parts[scratch.n_parts]
        part.counts = counts
        part.wilds = wilds
        part.flush = flush
        part.worth = worth
        part.n_sequences = flush == 0
        part.n_flushes = flush != 0
        scratch.n_parts += 1


@kernel
def _can_spare(plan: Plan, counts: int, wilds: int, cards: int) -> bool:
    """Whether the plan has these counts and wilds outside its parts, and no card of the mask in its flushes."""
    return contains(plan.counts, counts) & (wilds <= plan.wilds) & ((plan.flush & cards) == 0)


@inlined
def need_of(scratch: Scratch, counts: int, wilds: int, cards: int, is_sequence: bool) -> Need:
    """The need of a move with these counts and wilds, and this mask of cards. It has no branch, for vectors' sake.

    A sequence is best taken from a plan that lacks it, which need not be a good plan for the whole hand. So for
    a sequence every plan is tried, and for other moves only the shortlist.
    """
    all_plans = (1 << scratch.n_plans) - 1
    fitting = 0
    for index in range(_SHORTLIST):
        fitting |= _can_spare(scratch.plans[index], counts, wilds, cards) << index
    untried = (all_plans & ~_SHORTLISTED) if is_sequence else 0
    return Need(counts, wilds, cards, fitting & all_plans, untried)


@inlined
def _fitting_parts(scratch: Scratch, plan: Plan) -> int:
    """Those of the plan's addable parts that it can spare. That is hard to predict, so there is no branch on it."""
    fitting = 0
    untried = plan.addable
    while untried:
        part = scratch.parts[lowest_bit(untried)]
        fitting |= (untried & -untried) * _can_spare(plan, part.counts, part.wilds, part.flush)
        untried &= untried - 1
    return fitting


@kernel
def _bring_best_forward(scratch: Scratch) -> None:
    """Move the best plans onto the shortlist. The one without parts stays first, since it can spare any move."""
    if scratch.n_plans <= _SHORTLIST:
        return
    plans = scratch.plans
    spare = plans[MOST_PLANS]
    for place in range(1, _SHORTLIST):
        best_key = _WORST_KEY
        for index in range(place, scratch.n_plans):
            best_key = max(best_key, (plans[index].total << _INDEX_BITS) | (_LAST_INDEX - index))
        best = plans[_LAST_INDEX - (best_key & _LAST_INDEX)]
        copy_record(spare, best)
        copy_record(best, plans[place])
        copy_record(plans[place], spare)


def planner(worth_in_sets: Callable[[int, int], int]) -> Planner:
    """Make a game's planner from its kernel for the worth of counts and wilds without sequences."""

    @kernel
    def list_plans(scratch: Scratch) -> None:
        """List the plans by adding one part at a time.

        It goes breadth first, so that a hand with too many plans loses only those with the most parts.
        """
        plans = scratch.plans
        plans[0].total = worth_in_sets(plans[0].counts, plans[0].wilds)
        plans[0].addable = (1 << scratch.n_parts) - 1
        n_plans = 1
        visited = 0
        while visited < n_plans < MOST_PLANS:
            plan = plans[visited]
            visited += 1
            first_child = n_plans
            good_parts = 0
            fitting = _fitting_parts(scratch, plan)
            while fitting and n_plans < MOST_PLANS:
                part = scratch.parts[lowest_bit(fitting)]
                child = plans[n_plans]
                child.counts = plan.counts - part.counts
                child.wilds = plan.wilds - part.wilds
                child.flush = plan.flush | part.flush
                child.worth = plan.worth + part.worth
                child.n_sequences = plan.n_sequences + part.n_sequences
                child.n_flushes = plan.n_flushes + part.n_flushes
                child.total = child.worth + worth_in_sets(child.counts, child.wilds)
                child.addable = fitting
                is_good = child.total >= plan.total - _SLACK
                n_plans += is_good
                good_parts |= (fitting & -fitting) * is_good
                fitting &= fitting - 1
            for index in range(first_child, n_plans):
                plans[index].addable &= good_parts
        scratch.n_plans = n_plans
        _bring_best_forward(scratch)

    @inlined
    def best_plan(scratch: Scratch, need: Need) -> Rest:
        """What the best plan has left once it has met the need."""
        counts, wilds, cards, fitting, untried = need
        while untried:
            fits = _can_spare(scratch.plans[lowest_bit(untried)], counts, wilds, cards)
            fitting |= (untried & -untried) * fits
            untried &= untried - 1

        best_key = _WORST_KEY
        while fitting:
            index = lowest_bit(fitting)
            fitting &= fitting - 1
            plan = scratch.plans[index]
            worth = plan.worth + worth_in_sets(plan.counts - counts, plan.wilds - wilds)
            best_key = max(best_key, (worth << _INDEX_BITS) | (_LAST_INDEX - index))
        best = scratch.plans[_LAST_INDEX - (best_key & _LAST_INDEX)]
        worth = best_key >> _INDEX_BITS
        return Rest(
            best.counts - counts, best.wilds - wilds, best.n_sequences, best.n_flushes, best.flush, worth
        )

    return Planner(list_plans, best_plan)
