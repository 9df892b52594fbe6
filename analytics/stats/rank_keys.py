"""Putting the rows of a table in order where it is grouped by ranks."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from simulator.schema.columns import Twin
from simulator.schema.ranks import RankOrder


def with_ranks_in_order(table: pd.DataFrame, keys: Sequence[str], twins: Mapping[str, Twin]) -> pd.DataFrame:
    """Take a table that is sorted by `keys`, and sort those that have `twins` by face value instead of as text.

    Such a key becomes an ordered categorical, so that pandas and charts keep its order.
    """
    for place, key in enumerate(keys):
        if key in twins:
            values = pd.Categorical(table[key], _in_order(table[key], twins[key].order), ordered=True)
            nulls_last = np.where(values.isna(), len(values.categories), values.codes)
            earlier_keys = list(keys[:place]) or np.zeros(len(table))
            groups = table.groupby(earlier_keys, sort=False, dropna=False, observed=True).ngroup()
            table = (
                table.assign(**{key: values}).iloc[np.lexsort((nulls_last, groups))].reset_index(drop=True)
            )
    return table


def _in_order(values: pd.Series, order: RankOrder) -> list[str]:
    """The distinct values from low to high, and then any that are no ranks."""

    def place(value: str) -> tuple[float, str]:
        return order.numbers.get(value[-1:] if order.of_cards else value, np.inf), value

    return sorted(values.dropna().unique(), key=place)
