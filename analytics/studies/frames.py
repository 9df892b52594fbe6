"""Putting a study's tables together from smaller ones."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

TablesByName = dict[str, pd.DataFrame]

ALL = "all"
"""The key of the row that takes all groups together."""


def concatenated(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The tables one above the other. If all are empty, the first gives the columns."""
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def stacked(key: str, frames: Mapping[Any, pd.DataFrame]) -> pd.DataFrame:
    """The frames one above the other, with a first column `key` that tells them apart."""
    filled = {label: frame for label, frame in frames.items() if len(frame)}
    if not filled:
        return pd.DataFrame()
    return pd.concat(filled, names=[key]).reset_index(key).reset_index(drop=True)


def with_all(key: str, table: Callable[[list[str]], pd.DataFrame], *, apart: bool = True) -> pd.DataFrame:
    """What `table` gives for all rows together and then, if `apart`, for each value of `key`.

    `table` takes the list of columns to group by.
    """
    together = stacked(key, {ALL: table([])})
    each = table([key]) if apart else pd.DataFrame()
    return pd.concat([together, each.astype({key: str})], ignore_index=True) if len(each) else together
