"""Finding where an option of a sweep raises a measure in some cells, and lowers it in others."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from analytics.presentation.figures import FEWEST_TO_QUOTE, Row


class Change(NamedTuple):
    """The results of two cells that differ in one option."""

    before: Row
    after: Row


def reversals(
    results: pd.DataFrame, option: str, options: Sequence[str], subject: Sequence[str]
) -> list[tuple[Change, Change]]:
    """A rise and a fall from the option's first value to another, for each measure and value that has both.

    `subject` are the columns that name a measure. A change counts only if the two cells' intervals lie apart. That
    asks more than a paired test would, so chance all but never gives both.
    """
    first_value = results[option].iloc[0]
    all_but_option = [*subject, *(other for other in options if other != option)]
    rows = results[results["n"] >= FEWEST_TO_QUOTE].to_dict("records")
    baselines = {_key(row, all_but_option): row for row in rows if row[option] == first_value}
    rises: dict[tuple[Any, ...], Change] = {}
    falls: dict[tuple[Any, ...], Change] = {}
    for row in rows:
        before = baselines.get(_key(row, all_but_option))
        if before and row["low"] > before["high"]:
            rises.setdefault(_key(row, [*subject, option]), Change(before, row))
        elif before and row["high"] < before["low"]:
            falls.setdefault(_key(row, [*subject, option]), Change(before, row))
    return [(rise, falls[key]) for key, rise in rises.items() if key in falls]


def _key(row: Row, columns: Sequence[str]) -> tuple[Any, ...]:
    return tuple(row[column] for column in columns)
