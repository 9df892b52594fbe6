"""From a query's rows to estimates with intervals. DuckDB does the sums, unit by independent unit.

Threads add up in any order. That changes no sum of whole numbers, and every other sum here is given an order,
so that the same rows give the same digits.
"""

import math
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pandas as pd

from analytics.dataset import Dataset
from analytics.source import Source
from analytics.stats import intervals
from analytics.stats.contrasts import UnitSums, contrasts
from analytics.stats.intervals import Sums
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

CONTRAST = "_contrast"
P_VALUE = "_p"
ESTIMATE_COLUMNS = ["estimate", "low", "high", "n"]

_TERMS_AT_ONCE = 4
"""Each term takes memory for every unit."""
_SUMS_AT_ONCE = 1_000_000
"""About how many totals of units a contrast holds in memory."""
_NO_LIMITS = (-math.inf, math.inf)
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

    def __init__(self, run: Dataset, table: str, limits: Limits, twins: Mapping[str, Twin]) -> None:
        self._run = run
        self._connection = run.connection
        self._table = table
        self._twins = twins
        self.limits = limits
        """Those of a measure count only if all its values keep to them: a user may reuse a name."""
        self._checked_limits: dict[str, tuple[float, float]] = {}
        rows = self._connection.table(table)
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
        self, weights: Mapping[str, float], measures: Sequence[str], by: Sequence[str] = (), arm: str = ARM
    ) -> pd.DataFrame:
        """A weighted sum of arms' means. Units that arms share are paired; `n` is of the smallest arm."""
        return self.contrasts([weights], measures, by, arm).drop(columns=[CONTRAST, P_VALUE])

    def contrasts(
        self,
        all_weights: Sequence[Mapping[str, float]],
        measures: Sequence[str],
        by: Sequence[str] = (),
        arm: str = ARM,
    ) -> pd.DataFrame:
        """Several contrasts at once. The column `CONTRAST` numbers them, and `P_VALUE` tests that each is 0."""
        arms = list(dict.fromkeys(name for weights in all_weights for name in weights))
        numbered = [{arms.index(name): weight for name, weight in one.items()} for one in all_weights]
        limits = [self._limits_of(measure) for measure in measures]
        unit_sums = self._connection.sql(self._unit_sums_sql(arms, measures, by, arm))
        rows = []
        with _temporary_table(self._run, unit_sums) as table:
            groups = self._rows(
                f"select {_keys(by)} count(*) from {table} group by {_keys(by)} _group order by _group"
            )
            entries = sum(count for *_, count in groups)
            parts = partial(self._parts, table, entries, len(arms), len(measures))
            for found in contrasts(parts, (len(arms), len(groups), len(measures)), numbered):
                weights = all_weights[found.number].values()
                least = sum(min(weight * limit for limit in limits[found.measure]) for weight in weights)
                most = sum(max(weight * limit for limit in limits[found.measure]) for weight in weights)
                labels = (*groups[found.group][:-1], measures[found.measure], found.number, found.p)
                rows.append((*labels, *found.interval.within(least, most), found.n))
        return self._estimates(rows, by, "measure", CONTRAST, P_VALUE)

    def shares_among(self, measures: Sequence[str]) -> list[str]:
        """The measures that are conditions, so that their means are shares."""
        return [name for name in measures if self.types[name].id == "boolean"]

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
        if measure in self.limits and measure not in self._checked_limits:
            least, most = map(float, self.limits[measure])
            query = f"from {self._table} where {_name(measure)} not between ? and ? limit 1"
            is_broken = self._connection.sql(query, params=[least, most]).fetchall()
            self._checked_limits[measure] = _NO_LIMITS if is_broken else (least, most)
        return self._checked_limits.get(measure, _NO_LIMITS)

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

    def _unit_sums_sql(
        self, arms: Sequence[str], measures: Sequence[str], by: Sequence[str], arm: str
    ) -> str:
        """A row for each unit of each arm in each group, with each measure's total and count. All are numbered."""
        sums = []
        for index, measure in enumerate(measures):
            sums.append(f"coalesce({_sum(_name(measure), self._is_whole(measure))}, 0) as _y{index}")
            sums.append(f"count({_name(measure)}) as _n{index}")
        group = f"dense_rank() over (order by {', '.join(map(_name, by))}) - 1" if by else "0"
        return f"""
            select *, {group} as _group, list_position({literal(arms)}, _label::varchar) - 1 as _arm
            from (
                select {_keys(by)} {UNIT}, {_name(arm)} as _label, {", ".join(sums)}
                from {self._table} where {_known(by)} group by all
            ) where _arm is not null"""

    def _parts(self, table: str, entries: int, arms: int, measures: int) -> Iterator[UnitSums]:
        """Read a table of `_unit_sums_sql` that has so many `entries`, some whole units at a time."""
        count = math.ceil(entries * measures / _SUMS_AT_ONCE)
        sums = ", ".join(f"_y{index}, _n{index}" for index in range(measures))
        for part in range(count):
            query = f"select _arm, _group, {UNIT}, {sums} from {table} where hash({UNIT}) % {count} = {part}"
            arm, group, unit, *columns = self._connection.sql(query).fetchnumpy().values()
            if len(unit):
                yield UnitSums(
                    arms, arm, group, unit, np.column_stack(columns[0::2]), np.column_stack(columns[1::2])
                )


@contextmanager
def observe(run: Dataset, rows: str | pd.DataFrame, *more_rows: str) -> Iterator[Observations]:
    """The rows of queries or of a frame, which have `match_id`, `deal_id` or both."""
    first = run.connection.from_df(rows) if isinstance(rows, pd.DataFrame) else run.sql(rows)
    twins = {} if isinstance(rows, pd.DataFrame) else run.rank_aware.result_twins(rows)
    with _temporary_table(run, with_units(run, first, is_duplicate_play(run))) as table:
        for query in more_rows:
            _rows_with_units(run, query).insert_into(table)
        yield Observations(run, table, _limits(run.sources), twins)


@contextmanager
def observe_arms(arms: Mapping[str, Dataset], query: str) -> Iterator[Observations]:
    """The rows of one query on several datasets, whose deals are paired by their ids."""
    sources = [source for run in arms.values() for source in run.sources]
    with observe_in_turn(list(arms), sources, arms.values(), [query]) as [seen]:
        yield seen


@contextmanager
def observe_in_turn(
    labels: Sequence[str], sources: Sequence[Source], runs: Iterable[Dataset], queries: Sequence[str]
) -> Iterator[list[Observations]]:
    """What `observe_arms` gives for each of several queries. `sources` are those of all the `runs`.

    The first run holds the rows. Each is read before the next is asked for, so they may all be one `Dataset`
    that switches from source to source.
    """
    is_duplicate = any(source.recipe.duplicate for source in sources)
    arm_type = f"enum({', '.join(map(literal, labels))})"

    columns: dict[str, list[str]] = {}

    def rows_of(label: str, run: Dataset, query: str) -> duckdb.DuckDBPyRelation:
        asked = run.sql(query)
        rows = with_units(run, asked, is_duplicate)
        check_not_taken(map(str.lower, asked.columns), [ARM])
        _check_same_columns(asked.columns, columns.setdefault(query, asked.columns))
        return rows.select(f"*, {literal(label)}::{arm_type} as {ARM}")

    arms = zip(labels, runs, strict=True)
    first, host = next(arms)
    with ExitStack() as exits:
        tables = [
            exits.enter_context(_temporary_table(host, rows_of(first, host, query))) for query in queries
        ]
        for label, run in arms:
            for query, table in zip(queries, tables, strict=True):
                with run.querying():
                    rows = rows_of(label, run, query)
                    if run is not host:
                        rows = host.connection.from_arrow(rows.to_arrow_table())
                    rows.insert_into(table)
        limits = _limits(sources)
        yield [
            Observations(host, table, limits, host.rank_aware.result_twins(query))
            for query, table in zip(queries, tables, strict=True)
        ]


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
            _check_same_columns(theirs.columns, ours.columns)
            one.connection.from_arrow(theirs.to_arrow_table()).insert_into(table)
        yield Observations(
            one, table, _limits([*one.sources, *other.sources]), one.rank_aware.result_twins(query)
        )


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


def check_not_taken(columns: Iterable[str], own_columns: Iterable[str]) -> None:
    """Refuse a user's column that has the name of one of the result's own."""
    if taken := set(columns).intersection(own_columns):
        raise InputError(
            Message("the result has a column {name} of its own; give yours another name", name=min(taken))
        )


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


def _check_same_columns(one: list[str], other: list[str]) -> None:
    if one != other:
        raise InputError(Message("the query gives other columns for each of the two datasets"))


def _limits(sources: Iterable[Source]) -> Limits:
    """The limits of measures under whichever of the datasets' rules allow the largest score."""
    widest = max(sources, key=lambda source: source.rules.largest_score())
    return limits_of(widest.game, widest.rules)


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
