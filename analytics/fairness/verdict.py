"""From tallies to tests, and from all the tests to one verdict, by the weighted Bonferroni method.

Each test has a share of the allowance for false alarms, which is set without looking at the cards. The shares add
up to less than 1, so on fair deals the verdict keeps within `FALSE_ALARM_RATE`, however the tests are related.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.fairness.groups import ALL, ALL_HANDS, OF_A_PLAYER, OF_A_TEAM
from analytics.fairness.repeats import Repeats
from analytics.fairness.tallies import Tally
from analytics.stats.exact_test import SMALLEST_P, ExactTest, exact_test
from analytics.stats.holm import FALSE_ALARM_RATE
from analytics.stats.intervals import Interval, Sums, ratio_interval
from simulator.cards.names import SEAT, TEAM
from simulator.language import Message

POWER = 0.9
"""The chance of showing a bias that counts as `detectable`."""

_SHARED_OUT = 0.7
"""The rest is kept back, since the tests take the number of hands as fixed, and earlier cards may bear on it."""
_SHARE_OF_REUSE = 0.01
"""The share of the allowance for false alarms that goes to the test for reused deals."""
_NO_SPREAD = 1e-9


class Test(NamedTuple):
    """One measure in one group of hands, or in one player's."""

    tally: Tally
    group: str
    sums: Sums
    """Over the deals, of their hands `n` and the total of the measure `y`."""
    exact: ExactTest
    share: float

    @property
    def p(self) -> float:
        return self.exact.p(round(self.sums.y))

    @property
    def p_adjusted(self) -> float:
        """The p that allows for all the tests."""
        return min(self.p / self.share, 1.0)


class Verdict(NamedTuple):
    """`fair` is false only on evidence."""

    fair: bool
    p: float
    tests: int
    hands: int
    unexplained_repeats: int = 0
    """Deals with an earlier one's cards, where the data cannot tell whether the dealer repeated them."""


def tests_of(tallies: Sequence[Tally], names: Sequence[str]) -> list[Test]:
    """The tests that can tell something. `names` are the named players'."""
    tests = [test for tally in tallies for test in _tests_in(tally, names)]
    hands = {(test.tally.measure, test.tally.group, test.sums.n) for test in tests}
    tests = [test for test in tests if not _repeats_another(test, hands)]
    weights = sum(test.share for test in tests)
    return [test._replace(share=_SHARED_OUT * test.share / weights) for test in tests]


def _tests_in(tally: Tally, names: Sequence[str]) -> Iterator[Test]:
    """A test for each member of the group, with its weight as its share. Players share theirs by their hands."""
    # Case 0 is that of the deals in which the group has no hand.
    deals = tally.deals[:, 1:]
    hands = tally.hands_by_case[1:]
    totals = np.arange(deals.shape[2])
    by_case = deals.sum(axis=2)
    total_by_case = deals @ totals
    sums = Sums(
        units=by_case.sum(axis=1),
        y=total_by_case.sum(axis=1),
        n=by_case @ hands,
        yy=(deals @ totals**2).sum(axis=1),
        yn=total_by_case @ hands,
        nn=by_case @ hands**2,
    )
    all_hands = int(np.sum(sums.n))
    for member, own in enumerate(map(Sums._make, np.transpose(sums).tolist())):
        if not own.n:
            continue
        cases = enumerate(by_case[member].tolist(), 1)
        exact = exact_test(tuple((tally.chances(case), times) for case, times in cases if times))
        # Four hands always hold all the jokers, which tells nothing.
        if exact.spread > _NO_SPREAD:
            group = Message("player {name}", name=names[member]) if tally.kind is OF_A_PLAYER else tally.group
            yield Test(tally, group, own, exact, tally.weight * own.n / all_hands)


def _repeats_another(test: Test, hands: set[tuple[Any, ...]]) -> bool:
    """Whether a group is all the known hands, or a team is one seat. `hands` has each test's measure, group and n."""
    same_as = [] if test.tally.kind is ALL else [ALL_HANDS]
    if test.tally.kind is OF_A_TEAM:
        same_as += SEAT[TEAM.index(test.group) :: len(TEAM)]
    return any((test.tally.measure, other, test.sums.n) in hands for other in same_as)


def tests_table(tests: Sequence[Test], repeats: Repeats | None) -> pd.DataFrame:
    """A row for each test, the most doubtful first. Reused deals come before all, and unexplained ones last."""
    rows = [_row(test) for test in sorted(tests, key=_doubt)]
    if repeats and _are_reused(repeats):
        measure = Message("dealt again to the same player")
        rows.insert(
            0, _repeats_row(measure, repeats.reused, repeats.deals, repeats.p_reused, _p_of_reuse(repeats))
        )
    elif repeats and _unexplained(repeats):
        rows.append(_repeats_row(Message("dealt again"), repeats.repeated, repeats.deals, repeats.p, np.nan))
    # As objects the names stay messages, which can be said in another language.
    table = pd.DataFrame(rows, dtype=object)
    words = ("test", "measure", "group")
    return table.astype({name: type(value) for name, value in rows[0].items() if name not in words})


def _doubt(test: Test) -> tuple[float, float]:
    """A key that sorts the most doubtful first. Where p cannot tell, the distance from the mean does."""
    distance = abs(test.sums.y - test.exact.mean) / test.exact.spread
    return (test.p_adjusted if test.p > SMALLEST_P else 0), -distance


def _row(test: Test) -> dict[str, Any]:
    return {
        "test": Message("{item}: {fact}", item=test.group, fact=test.tally.measure),
        "kind": test.tally.kind.name,
        "group": test.group,
        "measure": test.tally.measure,
        **ratio_interval(test.sums).within(0.0, np.inf)._asdict(),
        "n": int(test.sums.n),
        "expected": test.exact.mean / test.sums.n,
        "p": test.p,
        "p_adjusted": test.p_adjusted,
        "detectable": test.exact.detectable(FALSE_ALARM_RATE * test.share, POWER),
    }


def _repeats_row(measure: Message, count: int, deals: int, p: float, p_adjusted: float) -> dict[str, Any]:
    """The row for `count` repeats among `deals`. They are no sample, so they have no interval."""
    group = Message("all deals")
    return {
        "test": Message("{item}: {fact}", item=group, fact=measure),
        "kind": "repeats",
        "group": group,
        "measure": measure,
        **Interval(count / deals)._asdict(),
        "n": deals,
        "expected": 0.0,
        "p": p,
        "p_adjusted": p_adjusted,
        "detectable": np.nan,
    }


def _p_of_reuse(repeats: Repeats) -> float:
    """The p, allowing for all the tests, of the repeats that went to the same player."""
    return min(repeats.p_reused / _SHARE_OF_REUSE, 1.0)


def _are_reused(repeats: Repeats) -> bool:
    return _p_of_reuse(repeats) <= FALSE_ALARM_RATE


def _unexplained(repeats: Repeats) -> int:
    """The number of repeats, if they are too many for chance and yet no evidence against the dealer."""
    is_chance = repeats.p / _SHARE_OF_REUSE > FALSE_ALARM_RATE
    return 0 if is_chance or _are_reused(repeats) else repeats.repeated


def verdict_on(tests: Sequence[Test], repeats: Repeats | None = None) -> Verdict:
    """The one verdict that allows for all the tests, and for any repeats."""
    p = min(test.p_adjusted for test in tests)
    hands = round(max(test.sums.n for test in tests))
    if repeats is None:
        return Verdict(p > FALSE_ALARM_RATE, p, len(tests), hands)
    if _are_reused(repeats):
        return Verdict(False, min(p, _p_of_reuse(repeats)), len(tests) + 1, hands)
    return Verdict(p > FALSE_ALARM_RATE, p, len(tests), hands, _unexplained(repeats))
