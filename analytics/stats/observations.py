"""From a query's rows to estimates with intervals. DuckDB does the sums, unit by independent unit.

Threads add up in any order. That changes no sum of whole numbers, and every other sum here is given an order,
so that the same rows give the same digits.
"""

import math
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import duckdb
import pandas as pd

from analytics.dataset import Dataset
from analytics.stats import intervals
from analytics.stats.intervals import Interval, Sums
from analytics.stats.limits import Limits, limits_of
from analytics.stats.rank_keys import with_ranks_in_order
from analytics.stats.units import UNIT, is_duplicate_play, with_units
from simulator.cards import SEATS
from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.columns import Twin
from simulator.schema.literals import literal

ARM = "arm"
"""The column that tells apart the datasets of `observe_arms`."""

ESTIMATE_COLUMNS = ["estimate", "low", "high", "n"]

_TERMS_AT_ONCE = 4
"""Each term takes memory for every unit."""
_FRACTIONAL_TYPES = ("double", "float", "decimal")

_Group = tuple[Any, ...]


class _Term(NamedTuple):
    """What is summed for one estimate: an expression, over another or else over its own count."""

    above: str
    below: str | None = None
    is_whole: bool = True
    """Both are whole numbers or truth values."""


class Observations:
    """The rows of a query, each marked with the independent unit that it belongs to.

    A null measure is left out of its estimate, and a row with a null key is left out altogether.
    `twins` are those of the columns that hold ranks.
    """

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, table: str, limits: Limits, twins: Mapping[str, Twin]
    ) -> None:
        self._connection = connection
        self._table = table
        self._twins = twins
        self.limits = limits
        """Those of a measure count only if all its values keep to them: a user may reuse a name."""
        rows = connection.table(table)
        self.types = {name: kind for name, kind in zip(rows.columns, rows.types, strict=True) if name != UNIT}
        if self.unknown(UNIT):
            raise InputError(Message("some rows belong to no match, so the query must give each its deal_id"))

    def means(self, measures: Sequence[str], by: Sequence[str] = (), where: str = "true") -> pd.DataFrame:
        """The mean of each measure in each group. That of a boolean is a proportion."""
        terms = {name: _Term(_name(name), is_whole=self._is_whole(name)) for name in measures}
        limits = {name: self._limits_of(name) for name in measures}
        rows = []
        for group, measure, sums, count in self._sums(terms, by, where):
            is_share = self.types[measure].id == "boolean"
            mean = intervals.proportion_interval(sums) if is_share else intervals.ratio_interval(sums)
            rows.append((*group, measure, *mean.within(*limits[measure]), count))
        return self._estimates(rows, by, "measure")

    def shares(self, column: str, by: Sequence[str] = (), where: str = "true") -> pd.DataFrame:
        """How often `column` takes each value: all those of an ENUM, or all whole numbers in its range."""
        code = f"enum_code({_name(column)})" if self.types[column].id == "enum" else _name(column)
        terms = {value: _Term(f"{code} = {number}") for number, value in self._values(column, where)}
        rows = [
            (*group, value, *intervals.proportion_interval(sums), count)
            for group, value, sums, count in self._sums(terms, by, where)
        ]
        return self._estimates(rows, by, column)

    def ratio(
        self, above: str, below: str, limits: tuple[float, float], by: Sequence[str] = (), where: str = "true"
    ) -> pd.DataFrame:
        """The total of one column over that of another, which is known to lie within `limits`."""
        term = _Term(_name(above), _name(below), self._is_whole(above) and self._is_whole(below))
        rows = [
            (*group, *intervals.fieller_interval(sums).within(*limits), count)
            for group, _, sums, count in self._sums({above: term}, by, where)
        ]
        return self._estimates(rows, by)

    def contrast(
        self, weights: Mapping[str, int], measures: Sequence[str], by: Sequence[str] = (), arm: str = ARM
    ) -> pd.DataFrame:
        """A weighted sum of arms' means. Units that arms share are paired; `n` is of the smallest arm."""
        rows = {}
        for measure_place, measure in enumerate(measures):
            limits = self._limits_of(measure)
            least = sum(min(weight * limit for limit in limits) for weight in weights.values())
            most = sum(max(weight * limit for limit in limits) for weight in weights.values())
            query = self._contrast_sql(weights, measure, by, arm)
            for group_place, *group, estimate, squares, units, count in self._rows(query):
                difference = _difference(estimate, squares, units).within(least, most)
                rows[group_place, measure_place] = (*group, measure, *difference, int(count))
        return self._estimates([rows[place] for place in sorted(rows)], by, "measure")

    def unknown(self, column: str) -> int:
        """In how many rows the column is null."""
        [(count,)] = self._rows(f"select count(*) from {self._table} where {_name(column)} is null")
        return count

    def unit_counts(self, column: str) -> pd.DataFrame:
        """Count each value of `column` in each unit. A row is one pattern of counts; its index, how many have it."""
        known_rows = f"from {self._table} where {_known([column])}"
        values = [
            value for (value,) in self._rows(f"select distinct {_name(column)} {known_rows} order by all")
        ]
        counts = ", ".join(f"count(*) filter ({_name(column)} = {literal(str(value))})" for value in values)
        per_unit = f"select {counts} {known_rows} group by {UNIT}"
        rows = self._rows(f"select count(*), * from ({per_unit}) group by all order by all")
        return pd.DataFrame([row[1:] for row in rows], index=[row[0] for row in rows], columns=values)

    def _rows(self, query: str) -> list[Any]:
        return self._connection.sql(query).fetchall()

    def _estimates(self, rows: Sequence[Sequence[Any]], keys: Sequence[str], *labels: str) -> pd.DataFrame:
        """The table of rows that have the `keys`, some `labels` and an estimate."""
        table = pd.DataFrame(rows, columns=[*keys, *labels, *ESTIMATE_COLUMNS])
        return with_ranks_in_order(table, keys, self._twins)

    def _is_whole(self, column: str) -> bool:
        return self.types[column].id not in _FRACTIONAL_TYPES

    def _limits_of(self, measure: str) -> tuple[float, float]:
        """The least and the most that a measure can be, as far as is known."""
        if self.types[measure].id == "boolean":
            return 0.0, 1.0
        if measure in self.limits:
            least, most = map(float, self.limits[measure])
            query = f"from {self._table} where {_name(measure)} not between ? and ? limit 1"
            if not self._connection.sql(query, params=[least, most]).fetchall():
                return least, most
        return -math.inf, math.inf

    def _values(self, column: str, where: str) -> list[tuple[int, Any]]:
        """The values that `shares` counts, each after the number that it is stored as."""
        if self.types[column].id == "enum":
            labels: Any = dict(self.types[column].children)["values"]
            return list(enumerate(labels))
        query = f"select min({_name(column)}), max({_name(column)}) from {self._table} where {where}"
        [(least, most)] = self._rows(query)
        return [] if least is None else [(number, number) for number in range(least, most + 1)]

    def _sums(
        self, terms: Mapping[Any, _Term], by: Sequence[str], where: str
    ) -> Iterator[tuple[_Group, Any, Sums, int]]:
        """For each group in order and each term that it has rows for: the group, the label, the sums, the rows."""
        listed = list(terms.values())
        totals_by_group: dict[_Group, list[list[float]]] = {}
        for first in range(0, len(listed), _TERMS_AT_ONCE):
            for row in self._rows(self._sums_sql(listed[first : first + _TERMS_AT_ONCE], by, where)):
                totals_by_group.setdefault(row[: len(by)], []).extend(row[len(by) :])
        for group, totals in totals_by_group.items():
            for label, (*sums, count) in zip(terms, totals, strict=True):
                if count:
                    yield group, label, Sums(*sums), int(count)

    def _sums_sql(self, terms: Sequence[_Term], by: Sequence[str], where: str) -> str:
        """A row for each group: its keys, and for each term a list of the fields of `Sums` and the count of rows."""
        per_unit = []
        totals = []
        for index, term in enumerate(terms):
            y, n, count = f"_y{index}", f"_n{index}", f"_count{index}"
            size = _sum(term.below, term.is_whole) if term.below else f"count({term.above})"
            per_unit.append(
                f"{_sum(term.above, term.is_whole)} as {y}, {size} as {n}, count({term.above}) as {count}"
            )
            sums = ", ".join(_sum(part, term.is_whole) for part in (y, n, f"{y}*{y}", f"{y}*{n}", f"{n}*{n}"))
            totals.append(f"[count({y}), {sums}, sum({count})]::double[]")
        return f"""
            select {_keys(by)} {", ".join(totals)}
            from (
                select {_keys(by)} {UNIT}, {", ".join(per_unit)}
                from {self._table} where ({where}) and {_known(by)} group by all
            ) group by all order by all"""

    def _contrast_sql(self, weights: Mapping[str, int], measure: str, by: Sequence[str], arm: str) -> str:
        """A row for each group that has every arm: its place, its keys, and what `_difference` and `n` take.

        A unit's influence is what it adds to the estimate's error, over all arms. The variance is the sum of
        their squares.
        """
        keys = _keys(by)
        weight = " ".join(f"when {literal(name)} then {number}" for name, number in weights.items())
        # A unit has at most one cell in an arm, so these add up in the order of the arms.
        influence = " + ".join(
            f"sum(if(_arm = {literal(name)}, _weight * (_y - _mean * _n) / _size, 0))" for name in weights
        )
        is_whole = self._is_whole(measure)
        return f"""
            with cells as (
                select {keys} {UNIT}, {_name(arm)} as _arm, case {_name(arm)} {weight} end as _weight,
                    {_sum(_name(measure), is_whole)} as _y, count(*) as _n
                from {self._table} where {_known([*by, measure])} and _weight is not null group by all
            ), arms as (
                select {keys} _arm, _weight, {_sum("_y", is_whole)} / sum(_n) as _mean, sum(_n) as _size,
                    sum(_n) ** 2 / sum(_n * _n) as _units
                from cells group by all
            ), influences as (
                select {keys} {UNIT}, {influence} as _influence from cells natural join arms group by all
            ), spread as (
                select {keys} true as _all, {_sum("_influence ** 2", is_whole=False)} as _squares
                from influences group by all
            ), totals as (
                select {keys} true as _all, sum(_weight * _mean order by _arm) as _estimate,
                    min(_units) as _units, min(_size) as _size
                from arms group by all having count(*) = {len(weights)}
            )
            select dense_rank() over (order by {keys} _all), {keys} _estimate, _squares, _units, _size
            from totals natural join spread"""


@contextmanager
def observe(run: Dataset, rows: str | pd.DataFrame, *more_rows: str) -> Iterator[Observations]:
    """The rows of queries or of a frame, which have `match_id`, `deal_id` or both."""
    first = run.connection.from_df(rows) if isinstance(rows, pd.DataFrame) else run.sql(rows)
    twins = {} if isinstance(rows, pd.DataFrame) else run.rank_aware.result_twins(rows)
    with _temporary_table(run, with_units(run, first, is_duplicate_play(run))) as table:
        for query in more_rows:
            _rows_with_units(run, query).insert_into(table)
        yield Observations(run.connection, table, _limits([run]), twins)


@contextmanager
def observe_arms(arms: Mapping[str, Dataset], query: str) -> Iterator[Observations]:
    """The rows of one query on several datasets, whose deals are paired by their ids."""
    first, *others = arms
    is_duplicate = any(map(is_duplicate_play, arms.values()))
    labels = f"enum({', '.join(map(literal, arms))})"

    def rows_of(arm: str) -> duckdb.DuckDBPyRelation:
        rows = with_units(arms[arm], arms[arm].sql(query), is_duplicate)
        return rows.select(f"*, {literal(arm)}::{labels} as {ARM}")

    host = arms[first]
    with _temporary_table(host, rows_of(first)) as table:
        for arm in others:
            with arms[arm].querying():
                host.connection.from_arrow(rows_of(arm).to_arrow_table()).insert_into(table)
        yield Observations(
            host.connection, table, _limits(arms.values()), host.rank_aware.result_twins(query)
        )


@contextmanager
def observe_pair(arms: Mapping[str, Dataset], query: str, units: pd.DataFrame) -> Iterator[Observations]:
    """The rows of one query on two datasets, which share only the `units` that `shared_cards` gives."""
    (first, one), (second, other) = arms.items()
    # The first dataset's units get even numbers. One of the second gets its partner's number, or an odd one.
    ours = _rows_with_units(one, query).select(f"* replace (2 * {UNIT} as {UNIT}), {literal(first)} as {ARM}")
    their_unit = f"coalesce(2 * _partner, 2 * {UNIT} + 1)"
    with _temporary_table(one, ours) as table:
        with other.querying():
            theirs = _rows_with_units(other, query).join(other.connection.from_df(units), UNIT, how="left")
            theirs = theirs.select(
                f"* exclude (_partner) replace ({their_unit} as {UNIT}), {literal(second)} as {ARM}"
            )
            if theirs.columns != ours.columns:
                raise InputError(Message("the query gives other columns for each of the two datasets"))
            one.connection.from_arrow(theirs.to_arrow_table()).insert_into(table)
        yield Observations(one.connection, table, _limits(arms.values()), one.rank_aware.result_twins(query))


def shared_cards(one: Dataset, other: Dataset) -> tuple[pd.DataFrame, int]:
    """Each unit of `other` that shares a deal's cards with a `_partner` unit in `one`, and how many deals do.

    Cards that come up in several units, as when all are held, pair only deals that have the same id.
    """

    def deals_of(run: Dataset) -> duckdb.DuckDBPyRelation:
        digest = "sum(hash(seat::bigint, held_once::bigint, held_twice::bigint))::varchar"
        query = f"""
            select deal_id, deal_id as id, {digest} as cards
            from {run.source.stored_sql("hands")} group by all having count(*) = {SEATS}"""
        is_unique = f"min({UNIT}) over (partition by cards) = max({UNIT}) over (partition by cards)"
        return _rows_with_units(run, query).select(f"*, {is_unique} as is_unique")

    theirs = one.connection.from_arrow(deals_of(other).to_arrow_table()).set_alias("theirs")
    ours = deals_of(one).set_alias("ours")
    pair = f"theirs.id as id, theirs.{UNIT} as {UNIT}, ours.{UNIT} as _partner"
    by_id = theirs.join(ours, "id, cards").select(pair)
    by_cards = theirs.join(ours, "theirs.cards = ours.cards and theirs.is_unique and ours.is_unique").select(
        pair
    )
    units = (
        by_id.union(by_cards)
        .aggregate(f"{UNIT}, min(_partner) as _partner, count(distinct id) as deals")
        .df()
    )
    return units[[UNIT, "_partner"]], int(units["deals"].sum())


def _rows_with_units(run: Dataset, query: str) -> duckdb.DuckDBPyRelation:
    return with_units(run, run.sql(query), is_duplicate_play(run))


@contextmanager
def _temporary_table(run: Dataset, rows: duckdb.DuckDBPyRelation) -> Iterator[str]:
    """The name of a table that holds `rows` until the block ends."""
    table = f"_observed_{uuid.uuid4().hex}"
    try:
        with run.querying():
            rows.create(table)
            yield table
    finally:
        run.connection.execute(f"drop table if exists {table}")


def _limits(runs: Iterable[Dataset]) -> Limits:
    """The limits of measures under whichever of the datasets' rules allow the largest score."""
    sources = [source for run in runs for source in run.sources]
    widest = max(sources, key=lambda source: source.rules.largest_score())
    return limits_of(widest.game, widest.rules)


def _difference(estimate: float, squares: float, units: float) -> Interval:
    """A contrast's interval, from the sum of the squared influences and the effective number of units."""
    if units < 1.5:
        return Interval(estimate)
    if math.sqrt(squares) < 1e-14:
        squares = 0.0  # All that is left is rounding.
    return intervals.t_interval(estimate, squares * units / (units - 1), units)


def _sum(expression: str, is_whole: bool) -> str:
    """The SQL for a sum that comes out the same however the rows are shared among threads."""
    value = f"({expression})::double"
    return f"sum({value})" if is_whole else f"sum({value} order by {value})"


def _name(column: str) -> str:
    """A column's name as SQL."""
    return '"' + column.replace('"', '""') + '"'


def _keys(columns: Sequence[str]) -> str:
    """The start of a select list: each column with a comma after it."""
    return "".join(f"{_name(column)}, " for column in columns)


def _known(columns: Sequence[str]) -> str:
    """The condition that none of the columns is null."""
    return " and ".join(f"{_name(column)} is not null" for column in columns) or "true"
