"""Users' own questions, answered with intervals."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from analytics.dataset import Dataset, opened
from analytics.stats.observations import (
    ARM,
    ESTIMATE_COLUMNS,
    Observations,
    check_not_taken,
    observe,
    observe_arms,
)
from simulator.dataset.folder import Location
from simulator.errors import InputError, unknown
from simulator.language import Message

_WHICH_DEALS = "select count(*), sum(hash(deal_id)) from deals"
NESTED_TYPES = ("list", "array", "struct", "tuple", "map", "variant")
"""The SQL types that hold several values, and so name no group."""


def estimate(run: Dataset | Location, query: str, by: str | Sequence[str] = ()) -> pd.DataFrame:
    """The mean of each column of `query` on `run`, with its 95% interval, in each group of the columns `by`.

    The query gives a row for each observation, and selects `deal_id` or `match_id` so that the intervals
    can allow for rows that belong together. Groups of ranks or levels come in their order. A null is
    left out of its mean, and a row whose group is null is left out.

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
    """Refuse two datasets of different games, or a replay beside other deals than it played."""
    if one.game != other.game:
        raise InputError(
            Message(
                "compare two datasets of one game, not of {one} and {other}", one=one.game, other=other.game
            )
        )
    # A run on another dataset's hands picks none by how they went, and is meant to stand beside other deals.
    recipes = [source.recipe for source in (*one.sources, *other.sources)]
    replayed = any(recipe.kind == "replayed" and recipe.hands_digest is None for recipe in recipes)
    if replayed and one.sql(_WHICH_DEALS).fetchall() != other.sql(_WHICH_DEALS).fetchall():
        raise InputError(
            Message("the two hold different deals; replay both with the same sample, seed and where")
        )


def keys_of(by: object) -> list[str]:
    """The names of the columns to group by, from one name or several."""
    keys: list[Any] = list(by) if isinstance(by, Iterable) and not isinstance(by, str) else [by]
    if not all(isinstance(key, str) for key in keys) or len(set(keys)) < len(keys):
        raise InputError(
            Message("by takes a column's name or a list of different names, not {value}", value=repr(by))
        )
    return keys


def check_keys(keys: Sequence[str], query: str | None, own_columns: Iterable[str]) -> None:
    """Refuse columns to group by that have no query, or whose names the result needs for its `own_columns`."""
    if keys and query is None:
        raise InputError(Message("groups come from a query's columns, so give a query too"))
    check_not_taken(keys, own_columns)


def measures_of(seen: Observations, keys: Sequence[str]) -> list[str]:
    """The columns to take means of: all but the `keys`. Both are checked."""
    for key in keys:
        if key not in seen.types:
            raise unknown(Message("column"), key, seen.types)
        check_not_taken([key], ("measure", *ESTIMATE_COLUMNS))
        if seen.types[key].id in NESTED_TYPES:
            raise InputError(Message("split by single values, and not by lists such as {name}", name=key))
    measures = [name for name in seen.types if name not in keys]
    for name in measures:
        if seen.types[name].id in ("varchar", "enum", *NESTED_TYPES):
            raise InputError(Message("{name} is not a number; group by it or leave it out", name=name))
    if not measures:
        raise InputError(Message("the query must select a number or a condition to take the mean of"))
    return measures
