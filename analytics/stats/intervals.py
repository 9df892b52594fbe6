"""95% intervals from sums over independent units. docs/studies.md explains the methods."""

import math
from typing import NamedTuple

import numpy as np

from simulator.intervals import clopper_pearson, t_quantile

FEWEST_UNITS_TO_TRUST_NO_SPREAD = 30
"""A few values that happen to agree do not show that all values do."""


class Interval(NamedTuple):
    """An estimate with its bounds. What is undefined is NaN."""

    estimate: float
    low: float = math.nan
    high: float = math.nan

    def within(self, least: float, most: float) -> "Interval":
        """Cut back to what is possible, which can only lose values that are not the truth."""
        return Interval(*(min(max(value, least), most) for value in self))


class Sums(NamedTuple):
    """Sums over independent units, each of which has `n` observations that add up to `y`."""

    units: float
    y: float
    n: float
    yy: float
    yn: float
    nn: float

    @classmethod
    def of_independent(cls, values: np.ndarray) -> "Sums":
        """The sums of values, or of truth values, of which each is a unit of its own."""
        numbers = values.astype(float)
        count = len(numbers)
        total = float(numbers.sum())
        return cls(units=count, y=total, n=count, yy=float((numbers * numbers).sum()), yn=total, nn=count)

    @property
    def mean(self) -> float:
        return self.y / self.n if self.n else math.nan

    @property
    def effective_units(self) -> float:
        """How many units of equal size would weigh as evenly as these do (Kish)."""
        return self.n**2 / self.nn

    @property
    def variance(self) -> float:
        """The cluster-robust variance of the mean."""
        squares = self.yy - 2 * self.mean * self.yn + self.mean**2 * self.nn
        if squares <= 1e-13 * self.yy:
            return 0.0  # All that is left is rounding.
        return squares / self.n**2 * self.units / (self.units - 1)


def mean_interval(n: float, total: float, total_of_squares: float) -> Interval:
    """The t interval for the mean of `n` independent values."""
    if n < 2:
        return Interval(total / n if n else math.nan)
    mean = total / n
    reach = t_quantile(n) * math.sqrt(max(total_of_squares - total * mean, 0) / (n - 1) / n)
    return Interval(mean, mean - reach, mean + reach)


def t_interval(estimate: float, variance: float, units: float) -> Interval:
    """The t interval of an estimate whose `variance` was measured on so many independent `units`."""
    if variance == 0 and units < FEWEST_UNITS_TO_TRUST_NO_SPREAD:
        return Interval(estimate)
    reach = t_quantile(units) * math.sqrt(variance)
    return Interval(estimate, estimate - reach, estimate + reach)


def ratio_interval(sums: Sums) -> Interval:
    """The mean of observations that may depend on each other within a unit."""
    if sums.units < 2 or not sums.n:
        return Interval(sums.mean)
    return t_interval(sums.mean, sums.variance, sums.effective_units)


def proportion_interval(sums: Sums) -> Interval:
    """The same for a share: Clopper and Pearson's interval at the effective sample size (Korn and Graubard).

    It stays within 0 and 1, and does not shrink to a point when an event is never seen.
    """
    if not sums.n:
        return Interval(math.nan)
    share = sums.mean
    if sums.units < 2 or sums.variance == 0:
        # Nothing shows how alike a unit's observations are, so take each unit as one observation.
        size = sums.effective_units
    else:
        allowance_for_few_units = (t_quantile(sums.n) / t_quantile(sums.effective_units)) ** 2
        size = min(share * (1 - share) / sums.variance * allowance_for_few_units, sums.n)
        size = max(size, sums.effective_units)
    return Interval(share, *clopper_pearson(share * size, (1 - share) * size))


def fieller_interval(sums: Sums) -> Interval:
    """The ratio of two totals, where the one below is itself uncertain: the r for which y - r n may be 0.

    The bounds are NaN where `n` is too near 0 for the ratio to be bounded.
    """
    if sums.units < 2 or not sums.n or not sums.y:
        return Interval(sums.mean)
    # The bounds are the roots of a r² - 2 b r + c.
    scale = t_quantile(sums.units) ** 2 * sums.units / (sums.units - 1)
    a = sums.n**2 - scale * (sums.nn - sums.n**2 / sums.units)
    b = sums.y * sums.n - scale * (sums.yn - sums.y * sums.n / sums.units)
    c = sums.y**2 - scale * (sums.yy - sums.y**2 / sums.units)
    if a <= 0:
        return Interval(sums.mean)
    reach = math.sqrt(max(b * b - a * c, 0))
    return Interval(sums.mean, (b - reach) / a, (b + reach) / a)
