"""What Paoyao's features are told: the situation at the table, and what each move would leave.

The kernels are those of `PositionKernels`, which describes them.
"""

from typing import NamedTuple

import numpy as np

from simulator.heuristic.occasions import is_play
from simulator.heuristic.plans import Need, Rest, need_of
from simulator.heuristic.threats import chance_at, chances_unbeaten, nearness
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.layouts import NOBODY
from simulator.kernels.numba_internals import popcount
from simulator.kernels.records import Scratch, ViewRecord
from simulator.kernels.seats import partner_of, seat_after, team_of
from simulator.paoyao.bots import hand_value
from simulator.paoyao.engine import moves as p
from simulator.paoyao.engine.deal import FLAG_POINTS, WINNING_POINTS
from simulator.paoyao.engine.ranks import ACE_HEIGHT, FOUR_HEIGHT, by_height, points_in

candidates = p.legal_moves
best_plan = hand_value.best_plan

# For each rung, the size of bomb that it stands on or just above.
_SIZE_AT_RUNG = np.array([2, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6, 7, 8, 8, 8, 8, 8, 8, 8])


class Situation(NamedTuple):
    """What is the same for every move. Chances have a nibble for each height, as from `chances_unbeaten`."""

    single_chances: int
    pair_chances: int
    three_chances: int
    four_chances: int
    five_chances: int
    partner_left: int
    next_left: int
    """The cards of the opponent who moves next."""
    previous_left: int
    danger: float
    """How near the nearer opponent is to going out."""
    we_need: int
    """The points that would win the deal, as things stand."""
    they_need: int


class Outlook(NamedTuple):
    """The hand that a move leaves, as its best plan splits it. Sets of ranks are by height."""

    worth: float
    singles: int
    pairs: int
    runs: int
    bombs: int
    big_bombs: int
    """Those of four or more cards, and yaos."""
    plays: int
    """The plays that are no bombs."""


class Choice(NamedTuple):
    """A move as features see it."""

    at: Situation
    move: int
    after: Outlook
    keep: int
    holds: float
    """The chance that no opponent can beat a bomb, or can beat another play without one."""
    points: int
    """Among the move's cards."""


@kernel
def suits_matter(view: ViewRecord, move: int) -> bool:
    return False


@kernel
def situation(view: ViewRecord, scratch: Scratch) -> Situation:
    hand_value.make_plans(view, scratch)
    unseen = by_height(w.WHOLE_PACK - view.played - view.counts)
    next_left = view.left[seat_after(view.seat, 1)]
    previous_left = view.left[seat_after(view.seat, 3)]
    singles, pairs, threes, fours, fives = chances_unbeaten(view, unseen, jokers_pair=False)
    return Situation(
        singles,
        pairs,
        threes,
        fours,
        fives,
        view.left[partner_of(view.seat)],
        next_left,
        previous_left,
        max(nearness(next_left), nearness(previous_left)),
        points_needed(view, team_of(view.seat)),
        points_needed(view, 1 - team_of(view.seat)),
    )


@kernel
def points_needed(view: ViewRecord, team: int) -> int:
    """The points that a team lacks to win, which are fewer once its player is the first out."""
    has_flag = view.order[0] != NOBODY and team_of(view.order[0]) == team
    return (FLAG_POINTS if has_flag else WINNING_POINTS) - view.points[team]


@inlined
def chance_to_hold(at: Situation, move: int) -> float:
    """The `holds` of a play. For runs and large bombs it is a rule of thumb."""
    kind = m.kind(move)
    height = m.height(move)
    if kind <= m.PAIR:
        return chance_at(at.single_chances if kind == m.SINGLE else at.pair_chances, height)
    if kind <= p.DOUBLE_RUN:
        reaches_ace = height + m.length(move) > ACE_HEIGHT
        return 1.0 if reaches_ace or kind == p.DOUBLE_RUN else min(0.08 * m.length(move) + 0.05 * height, 1.0)
    # A yao or jokers count as the highest bomb of the size below them. A bomb also loses to any that is one larger.
    size = _SIZE_AT_RUNG[m.rung(move)]
    height = height if kind == p.BOMB else w.BIG
    if size == 3:
        return chance_at(at.three_chances, height) * chance_at(at.four_chances, 0)
    if size == 4:
        return chance_at(at.four_chances, height) * chance_at(at.five_chances, 0)
    return 0.85 * chance_at(at.five_chances, height) if size == 5 else 0.95


@inlined
def _outlook(rest: Rest) -> Outlook:
    """Count the plays and bombs of what a plan has left."""
    has_yao = hand_value.yao_gain(rest.counts) > 0
    has_joker_bomb = w.total(rest.counts & ~w.PLAIN) >= 2
    without_yao = (rest.counts & ~(w.NIBBLE * w.one(FOUR_HEIGHT))) - w.one(ACE_HEIGHT)
    counts = without_yao if has_yao else rest.counts
    counts = (counts & w.PLAIN) if has_joker_bomb else counts
    singles = w.exactly(counts, 1)
    pairs = w.exactly(counts, 2)
    bombs = popcount(w.at_least(counts, 3)) + has_yao + has_joker_bomb
    big_bombs = popcount(w.at_least(counts, 4)) + has_yao
    plays = rest.n_sequences + popcount(singles | pairs)
    return Outlook(rest.worth / 100, singles, pairs, rest.n_sequences, bombs, big_bombs, plays)


@inlined
def need(view: ViewRecord, scratch: Scratch, move: int) -> Need:
    spent = by_height(m.naturals(move))
    return need_of(scratch, spent, wilds=0, cards=0, is_sequence=m.length(move) > 1)


@inlined
def choice_from(view: ViewRecord, at: Situation, move: int, rest: Rest) -> Choice:
    holds = chance_to_hold(at, move) if is_play(view, move) else 0.0
    return Choice(at, move, _outlook(rest), keep=0, holds=holds, points=points_in(m.naturals(move)))


@inlined
def choice(view: ViewRecord, scratch: Scratch, at: Situation, move: int) -> Choice:
    return choice_from(view, at, move, best_plan(scratch, need(view, scratch, move)))
