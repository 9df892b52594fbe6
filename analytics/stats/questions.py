"""Users' own questions, answered with intervals."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from analytics.dataset import Dataset, opened
from analytics.stats.observations import ARM, ESTIMATE_COLUMNS, Observations, observe, observe_arms
from simulator.dataset.folder import Location
from simulator.errors import InputError, unknown

_WHICH_DEALS = "select count(*), sum(hash(deal_id)) from deals"
_NOT_NUMBERS = {"varchar", "enum", "list", "struct", "map", "array"}


def estimate(run: Dataset | Location, query: str, by: str | Sequence[str] = ()) -> pd.DataFrame:
    """The mean of each column of `query` on `run`, with its 95% interval, in each group of the columns `by`.

    The query gives a row for each observation, and selects `deal_id` or `match_id` so that the intervals
    can allow for rows that belong together.

    >>> run = simulator.deal("paoyao", 50, "dealt", progress=False)
    >>> analytics.estimate(run, "select deal_id, points from hands")
      measure  estimate   low  high    n
    0  points      50.0  50.0  50.0  200
    """
    keys = keys_of(by)
    with opened(run) as dataset, observe(dataset, query) as seen:
        return seen.means(measures_of(seen, keys), keys)


def compare(
    run: Dataset | Location, baseline: Dataset | Location, query: str, by: str | Sequence[str] = ()
) -> pd.DataFrame:
    """What `estimate` gives for `run` less what it gives for `baseline`, pairing deals that have the same id.

    Pairing makes the interval narrow where one dataset is a replay of the other, or they share a seed.
    `query` and `by` are as in `estimate`.

    >>> run = analytics.open(simulator.simulate("paoyao", deals=50, bots="greedy", out="played", progress=False))
    >>> analytics.compare(analytics.replay(run), run, "select deal_id, turns from deals")
      measure  estimate  low  high   n
    0   turns       0.0  0.0   0.0  50
    """
    keys = keys_of(by)
    with opened(run) as one, opened(baseline) as other:
        check_comparable(one, other)
        with observe_arms({"run": one, "baseline": other}, query) as seen:
            return seen.contrast({"run": 1, "baseline": -1}, measures_of(seen, [*keys, ARM]), keys)


def check_comparable(one: Dataset, other: Dataset) -> None:
    if one.game != other.game:
        raise InputError(f"compare two datasets of one game, not of {one.game} and {other.game}")
    replayed = any(source.recipe.kind == "replayed" for source in (*one.sources, *other.sources))
    if replayed and one.sql(_WHICH_DEALS).fetchall() != other.sql(_WHICH_DEALS).fetchall():
        raise InputError("the two hold different deals; replay both with the same sample, seed and where")


def keys_of(by: object) -> list[str]:
    keys: list[Any] = list(by) if isinstance(by, Iterable) and not isinstance(by, str) else [by]
    if not all(isinstance(key, str) for key in keys) or len(set(keys)) < len(keys):
        raise InputError(f"by takes a column's name or a list of different names, not {by!r}")
    return keys


def measures_of(seen: Observations, keys: Sequence[str]) -> list[str]:
    for key in keys:
        if key not in seen.types:
            raise unknown("column", key, seen.types)
        if key in ("measure", *ESTIMATE_COLUMNS):
            raise InputError(f"the result has a column {key} of its own; give yours another name")
    measures = [name for name in seen.types if name not in keys]
    for name in measures:
        if seen.types[name].id in _NOT_NUMBERS:
            raise InputError(f"{name} is not a number; group by it or leave it out")
    if not measures:
        raise InputError("the query must select a number or a condition to take the mean of")
    return measures
