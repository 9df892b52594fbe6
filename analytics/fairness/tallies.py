"""Counting every measure in every group, in memory that does not grow with the number of deals."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from analytics.fairness.groups import OF_A_PLAYER, Group, Kind, groups_of
from analytics.fairness.hands import DealtHands
from analytics.fairness.history import History
from analytics.fairness.measures import Measure, Scope, measures_of
from analytics.stats.exact_test import Chances
from simulator.cards import HAND_SIZE, SEATS
from simulator.games import Game

_TOTALS = 55
"""No measure comes to more than 54 in a deal."""


@dataclass(frozen=True)
class Tally:
    """One measure in one group."""

    measure: str
    group: str
    kind: Kind
    weight: float
    chances: Callable[[int], Chances]
    """As in `Measure`."""
    hands_by_case: np.ndarray
    deals: np.ndarray
    """The number of deals, by the group's member, the sum of its hands' cases and the total of their counts."""


def tallies_of(batches: Iterable[DealtHands], game: Game, has_wilds: bool, named_players: int) -> list[Tally]:
    """The tally of each measure in each group that it is tested on."""
    tallies: dict[tuple[str, str], Tally] = {}
    history = History(named_players)
    for hands in batches:
        history.move_on_to(hands)
        measures = {measure.name: measure for measure in measures_of(hands, history, game, has_wilds)}
        for group in groups_of(hands, history, measures):
            if not group.has.any():
                continue
            for measure in measures.values():
                if measure.scope in group.kind.scopes:
                    key = (measure.name, group.name)
                    if key not in tallies:
                        tallies[key] = _new_tally(measure, group, named_players)
                    _add(tallies[key], measure, group)
    return list(tallies.values())


def _new_tally(measure: Measure, group: Group, named_players: int) -> Tally:
    hands_by_case = np.ones(HAND_SIZE + 1, int) if measure.scope is Scope.ONE_HAND else np.arange(SEATS + 1)
    members = named_players if group.kind is OF_A_PLAYER else 1
    deals = np.zeros((members, len(hands_by_case), _TOTALS), int)
    weight = measure.weight * group.kind.weight
    return Tally(measure.name, group.name, group.kind, weight, measure.chances, hands_by_case, deals)


def _add(tally: Tally, measure: Measure, group: Group) -> None:
    is_counted = (group.has & (measure.cases > 0)).view(np.uint8)
    cases = (measure.cases * is_counted).sum(axis=0, dtype=np.uint8)
    totals = (measure.counts * is_counted).sum(axis=0, dtype=np.uint8)
    cells = group.member * tally.deals[0].size + cases.astype(np.int32) * _TOTALS + totals
    np.add.at(tally.deals.reshape(-1), cells, 1)
