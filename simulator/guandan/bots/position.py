"""What Guandan's features are told: the situation at the table, and what each move would leave.

The kernels are those of `PositionKernels`, which describes them.
"""

from typing import NamedTuple

from simulator.guandan.bots import hand_value
from simulator.guandan.engine import moves as g
from simulator.guandan.engine.ranks import by_height
from simulator.heuristic.occasions import is_play
from simulator.heuristic.plans import Need, Rest, need_of
from simulator.heuristic.threats import chance_at, chances_unbeaten, nearness, sum_of_chances
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.numba_internals import popcount
from simulator.kernels.records import Scratch, ViewRecord
from simulator.kernels.seats import partner_of, seat_after

candidates = g.frugal_moves
best_plan = hand_value.best_plan

_TOP_STRAIGHT = 9
"""The height of the straight from ten to ace."""


class Situation(NamedTuple):
    """What is the same for every move. Chances have a nibble for each height, as from `chances_unbeaten`."""

    single_chances: int
    pair_chances: int
    triple_chances: int
    partner_left: int
    next_left: int
    """The cards of the opponent who moves next."""
    previous_left: int
    danger: float
    """How near the nearer opponent is to going out."""


class Outlook(NamedTuple):
    """The hand that a move leaves, as its best plan splits it. Sets of ranks are by height."""

    worth: float
    singles: int
    pairs: int
    triples: int
    sequences: int
    bombs: int
    plays: int
    """The plays that are no bombs."""
    losers: float
    """Those of them that can be expected to lose the lead."""


class Choice(NamedTuple):
    """A move as features see it."""

    at: Situation
    move: int
    after: Outlook
    keep: int
    holds: float
    """The chance that no opponent can beat the move without a bomb."""


@kernel
def suits_matter(view: ViewRecord, move: int) -> bool:
    return move != m.PASS


@kernel
def situation(view: ViewRecord, scratch: Scratch) -> Situation:
    hand_value.make_plans(view, scratch, g.hand_of(view))
    unseen = by_height(w.WHOLE_PACK - view.played - view.counts, view.level)
    next_left = view.left[seat_after(view.seat, 1)]
    previous_left = view.left[seat_after(view.seat, 3)]
    singles, pairs, triples, _, _ = chances_unbeaten(view, unseen, jokers_pair=True)
    return Situation(
        singles,
        pairs,
        triples,
        view.left[partner_of(view.seat)],
        next_left,
        previous_left,
        max(nearness(next_left), nearness(previous_left)),
    )


@inlined
def chances_of(at: Situation, kind: int) -> int:
    """The chances of a single, a pair, or a triple with or without its pair."""
    if kind == m.SINGLE:
        return at.single_chances
    return at.pair_chances if kind == m.PAIR else at.triple_chances


@inlined
def chance_to_hold(at: Situation, move: int) -> float:
    """The chance that no opponent can beat a play without a bomb. For sequences it is a rule of thumb."""
    if m.is_bomb(move) or m.size(move) > max(at.next_left, at.previous_left):
        return 1.0
    if m.kind(move) <= g.FULL_HOUSE:
        return chance_at(chances_of(at, m.kind(move)), m.height(move))
    if m.kind(move) == g.STRAIGHT:
        return 1.0 if m.height(move) == _TOP_STRAIGHT else 0.2 + 0.06 * m.height(move)
    return 0.6 + 0.035 * m.height(move)


@inlined
def _outlook(at: Situation, rest: Rest) -> Outlook:
    """Count the plays and bombs of what a plan has left."""
    counts, free_wilds = hand_value.place_wilds(rest.counts, rest.wilds)
    singles = w.exactly(counts, 1)
    pairs = w.exactly(counts, 2)
    triples = w.exactly(counts, 3)
    sequences = rest.n_sequences
    bombs = rest.n_flushes + popcount(w.at_least(counts, 4))
    plays = sequences + popcount(singles | pairs | triples) - hand_value.full_houses(counts)
    # A wild that is left over goes along with some other card, if there is one.
    plays += (free_wilds > 0) & ((counts & w.PLAIN) == 0)
    winners = (
        sum_of_chances(at.single_chances, singles)
        + sum_of_chances(at.pair_chances, pairs)
        + sum_of_chances(at.triple_chances, triples)
    )
    losers = max(plays - winners - 0.35 * sequences, 0.0)
    return Outlook(rest.worth / 100, singles, pairs, triples, sequences, bombs, plays, losers)


@inlined
def need(view: ViewRecord, scratch: Scratch, move: int) -> Need:
    naturals = m.naturals(move)
    wilds = m.wilds(move)
    cards = m.allowed_cards(move) & (w.NIBBLE * naturals)
    # A returned wild is listed as a natural card, but plans count it as a wild.
    if (m.kind(move) == m.RETURN) & (cards == view.wild):
        naturals = 0
        wilds = 1
    # A move in a fixed suit breaks a planned flush if it takes a card's only copy.
    only_copies = (cards if m.is_suited(move) else 0) & ~view.twice
    is_sequence = m.length(move) > 1
    return need_of(scratch, by_height(naturals, view.level), wilds, only_copies, is_sequence)


@inlined
def choice_from(view: ViewRecord, at: Situation, move: int, rest: Rest) -> Choice:
    holds = chance_to_hold(at, move) if is_play(view, move) else 0.0
    return Choice(at, move, _outlook(at, rest), rest.flush, holds)


@inlined
def choice(view: ViewRecord, scratch: Scratch, at: Situation, move: int) -> Choice:
    return choice_from(view, at, move, best_plan(scratch, need(view, scratch, move)))
