"""Sums over independent units, gathered from arrays a batch at a time. `observations` does the same in SQL."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analytics.stats.intervals import Interval, Sums, proportion_interval, ratio_interval
from analytics.stats.observations import ESTIMATE_COLUMNS

Group = tuple[Any, ...]
"""The values of the keys. A missing one is None."""


class GroupSums:
    """The sums that give the means of some measures with their intervals, in each group of the columns `keys`."""

    def __init__(self, keys: Sequence[str] = ()) -> None:
        self._keys = list(keys)
        self._measures: list[str] = []
        self._totals: dict[Group, np.ndarray] = {}
        """For each group, an array indexed by measure and by the fields of `Sums`."""

    @property
    def groups(self) -> list[Group]:
        """Those that have rows, in order, with missing values last."""
        return sorted(self._totals, key=lambda group: [(value is None, value) for value in group])

    def add(self, rows: pd.DataFrame, measures: Sequence[str]) -> None:
        """Count rows that have a `unit`, the keys and the measures. A unit's rows must all come in one call.

        A measure that is NaN is left out of its sums.
        """
        self._measures = list(measures)
        group_of_row, groups = self._groups_of(rows)
        unit_of_row, units = pd.factorize(rows["unit"])
        # A cell is the rows of one unit in one group.
        cells, cell_of_row = np.unique(group_of_row * len(units) + unit_of_row, return_inverse=True)
        group_of_cell = cells // max(len(units), 1)
        totals = np.zeros((len(groups), len(measures), len(Sums._fields)))
        for index, measure in enumerate(measures):
            values = rows[measure].to_numpy(float)
            n = np.bincount(cell_of_row, ~np.isnan(values))
            y = np.bincount(cell_of_row, np.nan_to_num(values))
            for field, term in enumerate((n > 0, y, n, y * y, y * n, n * n)):
                totals[:, index, field] = np.bincount(group_of_cell, term, len(groups))
        for group, total in zip(groups, totals, strict=True):
            self._totals[group] = self._totals.get(group, 0) + total

    def sums(self, measure: str, group: Group = ()) -> Sums:
        if group not in self._totals:
            return Sums(0, 0, 0, 0, 0, 0)
        return Sums(*self._totals[group][self._measures.index(measure)].tolist())

    def table(self, limits: Mapping[str, tuple[float, float]]) -> pd.DataFrame:
        """An estimate for each group and each measure that `limits` gives the least and the most of."""
        groups = []
        estimates = []
        for group in self.groups:
            for measure, (least, most) in limits.items():
                sums = self.sums(measure, group)
                groups.append(group)
                estimates.append((measure, *_interval(sums, least, most), int(sums.n)))
        # By way of objects, whole numbers stay whole beside a null.
        keys = pd.DataFrame(groups, columns=self._keys, dtype=object).convert_dtypes()
        return pd.concat([keys, pd.DataFrame(estimates, columns=["measure", *ESTIMATE_COLUMNS])], axis=1)

    def _groups_of(self, rows: pd.DataFrame) -> tuple[np.ndarray, list[Group]]:
        """The number of each row's group, and the groups by number."""
        if not self._keys:
            return np.zeros(len(rows), np.intp), [()] if len(rows) else []
        group_of_row = rows.groupby(self._keys, dropna=False, observed=True).ngroup().to_numpy()
        first_rows = rows[self._keys].iloc[np.unique(group_of_row, return_index=True)[1]]
        values = first_rows.astype(object).where(first_rows.notna(), None)
        return group_of_row, [tuple(group) for group in values.to_numpy().tolist()]


def _interval(sums: Sums, least: float, most: float) -> Interval:
    """The mean of observations that lie from `least` to `most`. From 0 to 1, it is taken for a share."""
    if (least, most) == (0, 1):
        return proportion_interval(sums)
    return ratio_interval(sums).within(least, most)
