"""What a chart shows. `drawing` draws it, and is apart because matplotlib is slow to load."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Chart:
    """Which rows and columns of a table to draw, and on what scales."""

    title: str
    key: str
    """The column whose values run down the side, or along the bottom of a `curve`."""
    value_label: str
    series: str | None = None
    """The column whose values get a colour each."""
    only: Mapping[str, Any] = field(default_factory=dict)
    """The rows to draw: for each column a value, or a tuple of them in order."""
    key_prefix: str | None = None
    """A column that says what each key is a value of."""
    percent: bool = True
    points: bool = False
    """The values are differences between chances, shown in percentage points."""
    curve: bool = False
    log: bool = False
    long_tail: bool = False
    """The scale is even near 0 and logarithmic further out."""
    log_keys: bool = False
    reference: float | None = None
    """Where to draw the line of no effect."""
    most_rows: int | None = None

    def chosen(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows that `only` picks, with the keys in its order."""
        for column, wanted in self.only.items():
            table = table[table[column].isin(wanted if isinstance(wanted, tuple) else [wanted])]
        order = self.only.get(self.key)
        if isinstance(order, tuple):
            table = table.sort_values(self.key, key=lambda keys: keys.map(order.index), kind="stable")
        return table[: self.most_rows]
