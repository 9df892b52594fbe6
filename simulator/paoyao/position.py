"""What Paoyao's features are told: the situation at the table, and what each move would leave."""

from typing import NamedTuple

import numpy as np

from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import Record, inlined, kernel
from simulator.kernels.intrinsics import popcount
from simulator.kernels.layouts import NOBODY, PLAYING
from simulator.kernels.threats import chance_at, holding_chances, nearness
from simulator.paoyao import moves as p
from simulator.paoyao import worth
from simulator.paoyao.deal import FLAG_POINTS, WINNING_POINTS
from simulator.paoyao.ranks import ACE_HEIGHT, by_height, points_in

candidates = p.legal_moves

# For each rung, the size of bomb that it stands on or just above.
_SIZE_AT_RUNG = np.array([2, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6, 7, 8, 8, 8, 8, 8, 8, 8])


class Situation(NamedTuple):
    """Chances have a nibble for each height, as from `holding_chances`."""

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
    at: Situation
    move: int
    after: Outlook
    keep: int
    holds: float
    """The chance that no opponent can beat a bomb, or can beat another play without one."""
    points: int
    """Among the move's cards."""
    always: bool
    plays: bool
    leads: bool
    passes_opponent: bool
    answers_opponent: bool
    bombs_opponent: bool
    overtakes_partner: bool
    snows: bool


@kernel
def suits_matter(view: Record, move: int) -> bool:
    return False


@kernel
def situation(view: Record, mind: Record) -> Situation:
    worth.make_plans(view, mind)
    unseen = by_height(w.WHOLE_PACK - view.played - view.counts)
    following, previous = view.left[(view.seat + 1) & 3], view.left[(view.seat + 3) & 3]
    return Situation(
        holding_chances(view, unseen, 1),
        holding_chances(view, unseen & w.PLAIN, 2),
        holding_chances(view, unseen, 3),
        holding_chances(view, unseen, 4),
        holding_chances(view, unseen, 5),
        view.left[view.seat ^ 2],
        following,
        previous,
        max(nearness(following), nearness(previous)),
        _points_needed(view, view.seat & 1),
        _points_needed(view, 1 - (view.seat & 1)),
    )


@kernel
def _points_needed(view: Record, team: int) -> int:
    has_flag = view.order[0] != NOBODY and view.order[0] & 1 == team
    return (FLAG_POINTS if has_flag else WINNING_POINTS) - view.points[team]


@inlined
def chance_to_hold(at: Situation, move: int) -> float:
    kind, height = m.kind(move), m.height(move)
    if kind <= m.PAIR:
        return chance_at(at.single_chances if kind == m.SINGLE else at.pair_chances, height)
    if kind <= p.DOUBLE_RUN:
        reaches_ace = height + m.length(move) > ACE_HEIGHT
        return 1.0 if reaches_ace or kind == p.DOUBLE_RUN else min(0.08 * m.length(move) + 0.05 * height, 1.0)
    size, height = _SIZE_AT_RUNG[m.rung(move)], height if kind == p.BOMB else w.BIG
    if size == 3:
        return chance_at(at.three_chances, height) * chance_at(at.four_chances, 0)
    if size == 4:
        return chance_at(at.four_chances, height) * chance_at(at.five_chances, 0)
    return 0.85 * chance_at(at.five_chances, height) if size == 5 else 0.95


@inlined
def _outlook(plan: Record, total_worth: int, spent: int) -> Outlook:
    counts = plan.counts - spent
    has_yao, has_jokers = worth.yao_gain(counts) > 0, w.total(counts & ~w.PLAIN) >= 2
    counts = (counts & ~15) - w.one(ACE_HEIGHT) if has_yao else counts
    counts = counts & w.PLAIN if has_jokers else counts
    singles, pairs = w.exactly(counts, 1), w.exactly(counts, 2)
    bombs = popcount(w.at_least(counts, 3)) + has_yao + has_jokers
    big_bombs = popcount(w.at_least(counts, 4)) + has_yao
    plays = plan.tally + popcount(singles | pairs)
    return Outlook(total_worth / 100, singles, pairs, plan.tally, bombs, big_bombs, plays)


@inlined
def choice(view: Record, mind: Record, at: Situation, move: int) -> Choice:
    spent = by_height(m.naturals(move))
    index, total_worth = worth.best_plan(mind, spent, 0, 0, m.length(move) > 1)
    playing = view.stage == PLAYING
    plays = playing & (move != m.PASS)
    leads, on_partner = view.to_beat == m.PASS, view.holder == view.seat ^ 2
    on_opponent = playing & (not (leads | on_partner))
    return Choice(
        at,
        move,
        _outlook(mind.plans[index], total_worth, spent),
        0,
        chance_to_hold(at, move) if plays else 0.0,
        points_in(m.naturals(move)),
        True,
        plays,
        plays & leads,
        on_opponent & (not plays),
        on_opponent & plays & (not m.is_bomb(move)),
        on_opponent & m.is_bomb(move),
        on_partner & plays,
        move == m.SNOW,
    )
