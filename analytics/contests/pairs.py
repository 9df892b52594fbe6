"""The arena's statistics. The sample is the pair: one set of cards, played from both sides."""

import math

import numpy as np

from analytics.stats.intervals import Interval, Sums
from simulator.intervals import t_quantile
from simulator.runs.outcomes import TEAM_COUNTS

FIRST, SECOND = 0, 1

# A pair is summed up in a vector: a 1, then the first bot's TEAM_COUNTS over both its games, then the second's.
_VECTOR_SIZE = 1 + 2 * len(TEAM_COUNTS)

_TIGHTEST_AT = 5000
"""The number of pairs at which a sequential interval is narrowest, compared with an ordinary one."""
_FIRST_LOOK = 200


def count_of(bot: int, name: str) -> np.ndarray:
    """The coefficients that pick one count out of a pair's vector. They can be added and scaled."""
    return np.eye(_VECTOR_SIZE)[1 + bot * len(TEAM_COUNTS) + TEAM_COUNTS.index(name)]


PAIR = np.eye(_VECTOR_SIZE)[0]
"""The coefficients that count 1 for each pair."""
DEALS = count_of(FIRST, "deals_won") + count_of(SECOND, "deals_won")


class PairSums:
    """Sums of the products of pairs' vectors. They are exact, so the order of the results changes nothing."""

    def __init__(self, keeps_scores: bool = False) -> None:
        self._products = np.zeros((_VECTOR_SIZE, _VECTOR_SIZE), np.int64)
        self._halves: dict[int, np.ndarray] = {}
        """The outcome of each unit whose twin has not come yet."""
        self._scores: dict[int, np.ndarray] | None = {} if keeps_scores else None

    @property
    def pairs(self) -> int:
        return int(self._products[0, 0])

    def scores(self) -> np.ndarray:
        """The first bot's score and the number of deals in each pair, in order, if they were kept."""
        return np.concatenate([rows for _, rows in sorted((self._scores or {}).items())])

    def add(self, start: int, outcomes: np.ndarray) -> None:
        """Take the outcomes of the units from `start` on. A pair is an even unit and the next."""
        if start % 2 and len(outcomes):
            self._add_half(start, outcomes[0])
            start += 1
            outcomes = outcomes[1:]
        if len(outcomes) % 2:
            self._add_half(start + len(outcomes) - 1, outcomes[-1])
            outcomes = outcomes[:-1]
        self._add_pairs(start, outcomes[0::2], outcomes[1::2])

    def ratio(
        self, above: np.ndarray, below: np.ndarray, bounds: tuple[float, float], *, sequential: bool = False
    ) -> Interval:
        """The ratio of the totals that two sets of coefficients pick, which is known to lie within `bounds`."""

        def sum_of_products(one: np.ndarray, other: np.ndarray) -> float:
            return float(one @ self._products @ other)

        sums = Sums(
            units=self.pairs,
            y=sum_of_products(above, PAIR),
            n=sum_of_products(below, PAIR),
            yy=sum_of_products(above, above),
            yn=sum_of_products(above, below),
            nn=sum_of_products(below, below),
        )
        if self.pairs < 2:
            return Interval(sums.y / sums.n if self.pairs else math.nan)
        return bounded_interval(
            sums.y / sums.n, sums.variance, self.pairs, reach(self.pairs, sequential), bounds
        )

    def _add_half(self, unit: int, outcome: np.ndarray) -> None:
        """Keep half a pair until its other half comes."""
        self._halves[unit] = outcome
        even = unit - unit % 2
        if even in self._halves and even + 1 in self._halves:
            self._add_pairs(even, self._halves.pop(even)[None], self._halves.pop(even + 1)[None])

    def _add_pairs(self, first_unit: int, as_dealt: np.ndarray, swapped: np.ndarray) -> None:
        """Add pairs from their two halves, in the second of which the first bot is team 1."""
        by_bot = (as_dealt.astype(np.int64) + swapped[:, ::-1]).reshape(len(as_dealt), _VECTOR_SIZE - 1)
        vectors = np.column_stack([np.ones(len(by_bot), np.int64), by_bot])
        self._products += vectors.T @ vectors
        if self._scores is not None and len(vectors):
            score_and_deals = np.column_stack([count_of(FIRST, "score"), DEALS])
            self._scores[first_unit] = (vectors @ score_and_deals).astype(np.int32)


def bounded_interval(
    estimate: float, variance: float, pairs: int, errors: float, bounds: tuple[float, float]
) -> Interval:
    """The interval of so many standard `errors` to each side, within what is possible."""
    least, most = bounds
    if pairs < 2:
        return Interval(estimate)
    if variance == 0:
        # All pairs agree, but this share of others could still lie anywhere (Wilson's bound).
        unseen = errors**2 / (pairs + errors**2)
        return Interval(
            estimate, estimate - unseen * (estimate - least), estimate + unseen * (most - estimate)
        )
    spread = errors * math.sqrt(variance)
    return Interval(estimate, max(estimate - spread, least), min(estimate + spread, most))


def reach(pairs: int, sequential: bool) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    return max(sequential_reach(pairs), t_quantile(pairs)) if sequential else t_quantile(pairs)


def sequential_reach(pairs: int) -> float:
    """Standard errors to each side, such that 95% of runs never miss the truth however often they look.

    This is Robbins's normal mixture boundary.
    """
    information = 1 + 8.2 * pairs / _TIGHTEST_AT
    return math.sqrt(information / (information - 1) * math.log(information / 0.05**2))


def looks(pairs: int) -> list[int]:
    """When a sequential test looks: after 200 pairs, then after each quarter more, and at the end."""
    counts = [_FIRST_LOOK]
    while counts[-1] < pairs:
        counts.append(counts[-1] + max(counts[-1] // 4, _FIRST_LOOK))
    return [*counts[:-1], pairs]


def decision(score: Interval, margin: float) -> str:
    """What the interval of the first bot's score says of it: `better`, `worse`, `equal` or `undecided`."""
    if score.low > 0:
        return "better"
    if score.high < 0:
        return "worse"
    return "equal" if -margin < score.low and score.high < margin else "undecided"
