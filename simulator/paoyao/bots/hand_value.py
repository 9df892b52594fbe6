"""What a Paoyao hand is worth, in hundredths of a play.

A play that must be shed costs about one. A bomb earns more the higher it stands on the ladder.
The figures only choose how to split a hand; the tuned weights say how much the result matters.
"""

import numpy as np

from simulator.heuristic.plans import add_part, planner, rank_table, start_planning, sum_over_ranks
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.records import Scratch, ViewRecord
from simulator.paoyao.engine import moves as p
from simulator.paoyao.engine.ranks import ACE_HEIGHT, FOUR_HEIGHT, by_height

# By height: 4 to A, then 2, 3 and the jokers.
_SINGLES = (-110, -108, -106, -103, -100, -96, -92, -87, -81, -74, -66, -56, -44, -25, -5)
_PAIRS = (-105, -103, -101, -98, -95, -91, -86, -80, -73, -65, -55, -43, -28, 0, 0)
# By rung on the ladder.
_BOMBS = (0, 20, 75, 85, 135, 145, 155, 200, 220, 215, 260, 270, 270, 310, 340, 340, 360, 380, 400, 420)


def _worth_of_bomb(move: int) -> int:
    return _BOMBS[m.rung(move)] + 3 * m.height(move)


def _worth_of_set(height: int, size: int) -> int:
    """The worth of all the cards of one plain rank."""
    if size < 3:
        return (_SINGLES, _PAIRS)[size - 1][height]
    return _worth_of_bomb(p.set_move(height, size))


def _worth_of_jokers(small: int, big: int) -> int:
    if small + big < 2:
        return small * _SINGLES[w.SMALL] + big * _SINGLES[w.BIG]
    return _worth_of_bomb(p.joker_move(small, big))


def _gain_of_yao(fours: int, aces: int) -> int:
    """What a yao of all the fours gains over playing the fours and the aces apart, or 0."""
    if fours < 2 or aces < 1:
        return 0
    other_aces = _worth_of_set(ACE_HEIGHT, aces - 1) if aces > 1 else 0
    apart = _worth_of_set(FOUR_HEIGHT, fours) + _worth_of_set(ACE_HEIGHT, aces)
    return max(_worth_of_bomb(p.yao_move(fours)) + other_aces - apart, 0)


_WORTHS = rank_table(_worth_of_set, _worth_of_jokers)
_YAO_GAINS = np.array([[_gain_of_yao(fours, aces) for aces in range(9)] for fours in range(9)])


@kernel
def yao_gain(counts: int) -> int:
    """What a hand gains by playing its fours in a yao, or 0 if it has none or is better off without."""
    return _YAO_GAINS[w.count(counts, FOUR_HEIGHT), w.count(counts, ACE_HEIGHT)]


@inlined
def _worth_in_sets(counts: int, wilds: int) -> int:
    """The worth of cards that are played rank by rank, or as a yao."""
    return sum_over_ranks(_WORTHS, counts) + yao_gain(counts)


_list_plans, best_plan = planner(_worth_in_sets)


@kernel
def make_plans(view: ViewRecord, scratch: Scratch) -> None:
    """List the hand's plans in the scratch space, unless they are there."""
    counts = by_height(view.counts)
    if not start_planning(scratch, view, level=0, counts=counts, wilds=0):
        return
    runs = scratch.sequences
    n = 0
    for width in range(1, 3):
        n = p.add_runs(runs, n, counts, width, p.SHORTEST_RUN, p.LONGEST_RUN, p.NO_FLOOR)
    for index in range(n):
        run = runs[index]
        stop = m.height(run) + m.length(run)
        ends = w.one(m.height(run)) | w.one(stop - 1)
        # A run that could be shorter gains nothing by breaking a bomb at its end.
        if m.length(run) == p.SHORTEST_RUN or not (ends & w.at_least(counts, 3)):
            cost = -80 if m.kind(run) == p.RUN else -35
            add_part(scratch, by_height(m.naturals(run)), wilds=0, flush=0, worth=cost + 3 * stop)
    _list_plans(scratch)
