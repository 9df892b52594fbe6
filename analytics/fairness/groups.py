"""The groups of hands that a dealer might favour.

Which hands are in a group depends only on what was so before they were dealt. So under a perfect shuffle they are
as any others.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from analytics.fairness.hands import DealtHands
from analytics.fairness.history import History
from analytics.fairness.measures import BOMBS, JOKERS, Measure, Scope
from simulator.cards import SEATS
from simulator.cards.names import SEAT, TEAM
from simulator.language import Message
from simulator.schema.columns import NULL

ALL_HANDS = Message("all hands")

_SEAT_OF_ROW = np.arange(SEATS)[:, None]


class Kind(NamedTuple):
    """A kind of group."""

    name: str
    weight: float
    """Each such group's share of the allowance for false alarms. The named players have one between them."""
    scopes: tuple[Scope, ...] = (Scope.EVERY_GROUP,)


ALL = Kind("all", 4, (Scope.EVERY_GROUP, Scope.ALL_AND_SEATS, Scope.ALL))
OF_A_SEAT = Kind("seat", 1.5, (Scope.EVERY_GROUP, Scope.ALL_AND_SEATS, Scope.ONE_HAND))
WITHOUT_SEATS = Kind("first", 1.5, (Scope.ONE_HAND,))
OF_A_TEAM = Kind("team", 1)
OF_A_PLAYER = Kind("player", 3)
BY_RESULTS = Kind("results", 0.6)
BY_LAST_HAND = Kind("last hand", 0.4)


class Group(NamedTuple):
    """Some hands of a batch."""

    kind: Kind
    name: str
    """Empty for the named players."""
    has: np.ndarray
    """Whether it has the hand of each seat in each deal."""
    member: np.ndarray | int = 0
    """For the named players, whose hands they are in each deal."""


def groups_of(hands: DealtHands, history: History, measures: Mapping[str, Measure]) -> Iterator[Group]:
    """Every group of a batch of deals."""
    yield Group(ALL, ALL_HANDS, np.ones(hands.once.shape, bool))
    for seat, name in enumerate(SEAT):
        yield Group(OF_A_SEAT, name, (seat == _SEAT_OF_ROW) & hands.has_seats)
    yield Group(WITHOUT_SEATS, Message("each deal's first hand"), (_SEAT_OF_ROW == 0) & ~hands.has_seats)
    for team, name in enumerate(TEAM):
        yield Group(OF_A_TEAM, name, (team == _SEAT_OF_ROW % 2) & hands.has_seats)
    yield from _players(hands)
    yield from _by_results(hands, history)
    yield from _by_last_hand(history, measures[BOMBS], measures[JOKERS])


def _players(hands: DealtHands) -> Iterator[Group]:
    """For each seat, the hands of its player. One who has several seats is taken at the first of them."""
    for seat, player in enumerate(hands.player):
        is_same = hands.player == player
        is_first = (player != NULL) & ~is_same[:seat].any(axis=0)
        yield Group(OF_A_PLAYER, "", is_same & is_first, player.clip(min=0).astype(int))


def _by_results(hands: DealtHands, history: History) -> Iterator[Group]:
    """The hands of those who have been losing, and winning."""
    has_known_team = hands.has_seats | (_SEAT_OF_ROW == 0)
    for_own_team = np.where(_SEAT_OF_ROW % 2, -1, 1).astype(np.int8) * has_known_team
    last = history.before("result", for_own_team * np.sign(hands.score).astype(np.int8))
    last_but_one = history.before("last result", last)
    yield Group(BY_RESULTS, Message("after a loss"), last < 0)
    yield Group(BY_RESULTS, Message("after two losses"), (last < 0) & (last_but_one < 0))
    yield Group(BY_RESULTS, Message("after a win"), last > 0)
    yield Group(BY_RESULTS, Message("after two wins"), (last > 0) & (last_but_one > 0))
    lead = for_own_team * np.sign(_leads(hands)).astype(np.int8)
    yield Group(BY_RESULTS, Message("behind in the match"), lead < 0)
    yield Group(BY_RESULTS, Message("ahead in the match"), lead > 0)


def _leads(hands: DealtHands) -> np.ndarray:
    """Team 0's lead in its match before each deal; 0 outside a match. A batch holds whole matches."""
    so_far = np.cumsum(hands.score) - hands.score
    starts_match = (np.diff(hands.match_id, prepend=NULL) != 0) | (hands.match_id == NULL)
    first_of_match = np.maximum.accumulate(np.arange(len(so_far)) * starts_match)
    return so_far - so_far[first_of_match]


def _by_last_hand(history: History, bombs: Measure, jokers: Measure) -> Iterator[Group]:
    """The hands of those whose last hand had more bombs or jokers than usual, and fewer."""
    names: dict[str, tuple[str, str]] = {
        BOMBS: (Message("after many bombs"), Message("after few bombs")),
        JOKERS: (Message("after several jokers"), Message("after no joker")),
    }
    for measure in (bombs, jokers):
        commonest = int(np.argmax(measure.chances(1)))
        side = np.sign(measure.counts.view(np.int8) - commonest) * measure.cases.view(np.int8)
        last = history.before(measure.name, side)
        after_more, after_fewer = names[measure.name]
        yield Group(BY_LAST_HAND, after_more, last > 0)
        yield Group(BY_LAST_HAND, after_fewer, last < 0)
