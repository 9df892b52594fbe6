"""Contrasts: weighted sums of the means of several arms, paired in the units that the arms share.

A unit's *influence* on a mean is what it adds to that mean's error. Its influence on a contrast is the weighted
sum of those, and the contrast's variance is the sum of the squares over all units.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from analytics.stats import intervals
from analytics.stats.intervals import Interval

Weights = Mapping[int, float]
"""The weight of each arm that a contrast has, by the arm's number."""


class UnitSums:
    """What some units add up to: `n` observations with the total `y`, both indexed by arm, row and measure.

    A row is one unit in one `group`. The rows are in order, so that the same units give the same digits.
    """

    def __init__(
        self, arms: int, arm: np.ndarray, group: np.ndarray, unit: np.ndarray, y: np.ndarray, n: np.ndarray
    ) -> None:
        """Lay out entries that come in any order. Each has an `arm`, a `group`, a `unit`, and a `y` and `n`."""
        units, unit_place = np.unique(unit, return_inverse=True)
        rows, row = np.unique(group.astype(np.int64) * len(units) + unit_place, return_inverse=True)
        self.group = rows // len(units)
        self.y = np.zeros((arms, len(rows), y.shape[1]))
        self.n = np.zeros_like(self.y)
        self.y[arm, row] = y
        self.n[arm, row] = n
        self._groups, self._first_rows = np.unique(self.group, return_index=True)

    def add_by_group(self, values: np.ndarray, totals: np.ndarray) -> None:
        """Add `values`, whose last two axes are row and measure, to `totals`, where they are group and measure."""
        totals[..., self._groups, :] += np.add.reduceat(values, self._first_rows, axis=-2)


class Contrast(NamedTuple):
    """One contrast of one measure in one group, all three given by their numbers."""

    number: int
    group: int
    measure: int
    interval: Interval
    n: int
    """The observations of the smallest arm."""
    p: float
    """Of the two-sided t test that the contrast is 0. It is NaN where there is no interval."""


def contrasts(
    parts: Callable[[], Iterable[UnitSums]], shape: tuple[int, int, int], all_weights: Sequence[Weights]
) -> Iterator[Contrast]:
    """Each contrast of each measure, in each group where all its arms have observations.

    `parts` gives the units a part at a time, and is called twice. `shape` counts the arms, groups and measures.
    """
    totals, sizes, squared_sizes = np.zeros((3, *shape))
    squares = np.zeros((len(all_weights), *shape[1:]))
    with np.errstate(all="ignore"):  # An arm without observations has no mean, and is left out below.
        for part in parts():
            part.add_by_group(part.y, totals)
            part.add_by_group(part.n, sizes)
            part.add_by_group(part.n**2, squared_sizes)
        means = totals / sizes
        effective_units = sizes**2 / squared_sizes
        for part in parts():
            influence = (part.y - means[:, part.group] * part.n) / sizes[:, part.group]
            for number, weights in enumerate(all_weights):
                part.add_by_group(_weighted_sum(influence, weights) ** 2, squares[number])
        estimates = [_without_rounding(means, weights) for weights in all_weights]

    for number, weights in enumerate(all_weights):
        least_size = sizes[list(weights)].min(axis=0)
        least_units = effective_units[list(weights)].min(axis=0)
        for group, measure in np.argwhere(least_size > 0).tolist():
            at = (group, measure)
            interval, p = _t_test(estimates[number].item(at), squares[number].item(at), least_units.item(at))
            yield Contrast(number, group, measure, interval, int(least_size[at]), p)


def _weighted_sum(by_arm: np.ndarray, weights: Weights) -> np.ndarray:
    return np.sum([weight * by_arm[arm] for arm, weight in weights.items()], axis=0)


def _without_rounding(means: np.ndarray, weights: Weights) -> np.ndarray:
    """The weighted sum of the means. It is 0 where they cancel, though weights such as 1/3 leave a trace."""
    estimate = _weighted_sum(means, weights)
    scale = np.abs(means[list(weights)]).max(axis=0)
    return np.where(np.abs(estimate) < 1e-13 * scale, 0.0, estimate)


def _t_test(estimate: float, squares: float, units: float) -> tuple[Interval, float]:
    """A contrast's interval and p-value, from the sum of the squared influences and the effective number of units."""
    from scipy.special import stdtr

    if units < 1.5:
        return Interval(estimate), math.nan
    if math.sqrt(squares) < 1e-14:
        squares = 0.0  # All that is left is rounding.
    variance = squares * units / (units - 1)
    interval = intervals.t_interval(estimate, variance, units)
    if math.isnan(interval.low):
        return interval, math.nan
    if not variance:
        return interval, 0.0 if estimate else 1.0
    return interval, 2 * float(stdtr(max(units - 1, 1), -abs(estimate) / math.sqrt(variance)))
