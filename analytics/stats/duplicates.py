"""What the same cards, played from both sides, say about luck and skill. The intervals are the bootstrap's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.stats.intervals import FEWEST_UNITS_TO_TRUST_NO_SPREAD, Interval
from simulator.intervals import TAIL

RESAMPLES = 600


@dataclass(frozen=True)
class Duplicates:
    """The joint distribution of one team's two results with the same cards, one from each side."""

    first: np.ndarray
    second: np.ndarray
    chances: np.ndarray
    """A column for each pair of results. Row 0 is as observed, and the others are of resampled units."""

    @classmethod
    def resampled(cls, results: np.ndarray, patterns: pd.DataFrame, seed: int) -> "Duplicates":
        """The distribution as observed, and in resamples of the units, if they are enough for a bootstrap.

        results: a row for each pair of results that occurs.
        patterns: the `Observations.unit_counts` of row numbers in `results`.
        """
        counts = patterns.to_numpy(float)
        units = patterns.index.to_numpy()
        resamples = RESAMPLES if units.sum() >= FEWEST_UNITS_TO_TRUST_NO_SPREAD else 0
        rng = np.random.default_rng(seed)
        draws = (rng.multinomial(units.sum(), units / units.sum()) for _ in range(resamples))
        totals = np.array([units @ counts, *(draw @ counts for draw in draws)])
        first, second = results[patterns.columns.to_numpy(int)].T
        return cls(first, second, totals / totals.sum(axis=1, keepdims=True))

    @classmethod
    def of_wins(cls, win_rate: float, correlation: np.ndarray) -> "Duplicates":
        """The distribution of wins and losses at a win rate, if the cards explain `correlation` of their variance."""
        win = win_rate
        loss = 1 - win_rate
        shift = np.minimum(correlation * win * loss, loss**2)
        chances = np.column_stack([win**2 - shift, win * loss + shift, win * loss + shift, loss**2 - shift])
        return cls(np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1]), chances)

    @property
    def mean(self) -> np.ndarray:
        """The team's mean result in a deal, for each row of `chances`."""
        return self.chances @ (self.first + self.second) / 2

    def shares(self) -> dict[str, np.ndarray]:
        """The mean square of a result, split three ways.

        A result is the gap in skill, plus what the cards give to whoever holds them, plus the rest. The cards
        cancel in the sum of the two results, so that the sum's variance is twice that of the rest.
        """
        total = np.maximum(self.chances @ (self.first**2 + self.second**2) / 2, 1e-12)
        skill = self.mean**2 / total
        rest = (self.chances @ (self.first + self.second) ** 2 - 4 * self.mean**2) / 2 / total
        rest = np.clip(rest, 0, 1 - skill)
        # A resample in which the other team is the better one counts as no gap, so that 0 can be a bound.
        return {
            "cards": 1 - skill - rest,
            "skill": np.where(self.mean * self.mean[0] > 0, skill, 0),
            "rest": rest,
        }

    def races(self) -> dict[str, tuple[np.ndarray, np.ndarray, int]]:
        """For ordinary and for duplicate play: the values of a step, their chances, and the deals in a step."""
        either_side = np.concatenate([self.first, self.second])
        return {
            "ordinary": (either_side, np.hstack([self.chances, self.chances]) / 2, 1),
            "duplicate": (self.first + self.second, self.chances, 2),
        }


def percentile_interval(values: np.ndarray) -> Interval:
    """The bootstrap's percentile interval, from a statistic's value for each row of `Duplicates.chances`."""
    estimate = float(values[0])
    if len(values) == 1:
        return Interval(estimate)
    low, high = np.quantile(values[1:], [TAIL, 1 - TAIL], method="inverted_cdf")
    return Interval(estimate, min(float(low), estimate), max(float(high), estimate))
