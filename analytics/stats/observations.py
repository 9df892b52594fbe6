"""From a query's rows to estimates with intervals. DuckDB does the sums, unit by independent unit."""

import math
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb
import pandas as pd

from analytics.dataset import Dataset
from analytics.source import quoted
from analytics.stats import intervals
from analytics.stats.intervals import Interval, Sums
from analytics.stats.limits import Limits, limits_of
from simulator.errors import InputError
from simulator.games import game_named
from simulator.schema.columns import DEAL_IDS_PER_MATCH

ARM = "arm"
"""The column that tells apart the datasets of `observe_arms`."""

ESTIMATE_COLUMNS = ["estimate", "low", "high", "n"]

_IDS = ("deal_id", "match_id")
_MEASURES_AT_ONCE = 4
"""Each measure takes memory for every unit."""


class Observations:
    """The rows of a query, each marked with the independent unit that it belongs to.

    A null measure is left out of its estimate, and a row with a null key is left out altogether.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, table: str, limits: Limits) -> None:
        self._connection, self._table = connection, table
        self.limits = limits
        """Those of a measure count only if all its values keep to them: a user may reuse a name."""
        rows = connection.table(table)
        self.types = {
            name: kind for name, kind in zip(rows.columns, rows.types, strict=True) if name != "_unit"
        }
        if self.unknown("_unit"):
            raise InputError("some rows belong to no match, so the query must give each its deal_id")

    def means(self, measures: Sequence[str], by: Sequence[str] = (), where: str = "true") -> pd.DataFrame:
        """The mean of each measure in each group. That of a boolean is a proportion."""
        found = self._sums({name: (_name(name), None) for name in measures}, by, where)
        limits = {name: self._limits_of(name) for name in measures}
        rows = (((*keys, m), self._mean(m, sums).within(*limits[m]), n) for keys, m, sums, n in found)
        return _table([*by, "measure"], rows)

    def shares(self, column: str, by: Sequence[str] = (), where: str = "true") -> pd.DataFrame:
        """How often `column` takes each value: all those of an ENUM, or all whole numbers in its range."""
        code = f"enum_code({_name(column)})" if self.types[column].id == "enum" else _name(column)
        terms = {value: (f"{code} = {number}", None) for number, value in self._values(column, where)}
        found = self._sums(terms, by, where)
        rows = (((*keys, value), intervals.proportion_interval(sums), n) for keys, value, sums, n in found)
        return _table([*by, column], rows)

    def ratio(
        self, above: str, below: str, limits: tuple[float, float], by: Sequence[str] = (), where: str = "true"
    ) -> pd.DataFrame:
        """The total of one column over that of another, which is known to lie within `limits`."""
        found = self._sums({above: (_name(above), _name(below))}, by, where)
        return _table(
            by, ((keys, intervals.fieller_interval(s).within(*limits), n) for keys, _, s, n in found)
        )

    def contrast(
        self, weights: Mapping[str, int], measures: Sequence[str], by: Sequence[str] = (), arm: str = ARM
    ) -> pd.DataFrame:
        """A weighted sum of arms' means. Units that arms share are paired; `n` is of the smallest arm."""
        keys = "".join(f"{_name(key)}, " for key in by)
        weight = " ".join(f"when {quoted(name)} then {w}" for name, w in weights.items())
        rows = []
        for order, measure in enumerate(measures):
            query = f"""
                with cells as (
                    select {keys} _unit, {_name(arm)} as _arm, case {_name(arm)} {weight} end as _weight,
                        sum({_name(measure)}::double) as _y, count(*) as _n
                    from {self._table} where {_known([*by, measure])} and _weight is not null group by all
                ), arms as (
                    select {keys} _arm, _weight, sum(_y) / sum(_n) as _mean, sum(_n) as _size,
                        sum(_n) ** 2 / sum(_n * _n) as _units
                    from cells group by all
                ), influences as (
                    select {keys} _unit, sum(_weight * (_y - _mean * _n) / _size) as _influence
                    from cells natural join arms group by all
                ), spread as (
                    select {keys} true as _all, sum(_influence ** 2) as _squares from influences group by all
                ), totals as (
                    select {keys} true as _all, sum(_weight * _mean order by _arm) as _estimate,
                        min(_units) as _units, min(_size) as _size
                    from arms group by all having count(*) = {len(weights)}
                )
                select dense_rank() over (order by {keys} _all), {keys} _estimate, _squares, _units, _size
                from totals natural join spread"""
            ends = [sorted(w * limit for limit in self._limits_of(measure)) for w in weights.values()]
            least, most = map(sum, zip(*ends, strict=True))
            for place, *group, estimate, squares, units, n in self._connection.sql(query).fetchall():
                difference = _difference(estimate, squares, units).within(least, most)
                rows.append(((place, order), ((*group, measure), difference, n)))
        return _table([*by, "measure"], (row for _, row in sorted(rows, key=lambda entry: entry[0])))

    def unknown(self, column: str) -> int:
        """In how many rows the column is null."""
        query = f"select count(*) from {self._table} where {_name(column)} is null"
        return self._connection.sql(query).fetchall()[0][0]

    def unit_counts(self, column: str) -> pd.DataFrame:
        """Each pattern of a unit's counts of the values of `column`, indexed by how many units have it."""
        query = f"select distinct {_name(column)} from {self._table} where {_known([column])} order by all"
        values = [value for (value,) in self._connection.sql(query).fetchall()]
        counts = ", ".join(f"count(*) filter ({_name(column)} = {quoted(str(v))})" for v in values)
        per_unit = f"select {counts} from {self._table} where {_known([column])} group by _unit"
        rows = self._connection.sql(
            f"select count(*), * from ({per_unit}) group by all order by all"
        ).fetchall()
        return pd.DataFrame([row[1:] for row in rows], [row[0] for row in rows], values)

    def _mean(self, measure: str, sums: Sums) -> Interval:
        is_share = self.types[measure].id == "boolean"
        return intervals.proportion_interval(sums) if is_share else intervals.ratio_interval(sums)

    def _limits_of(self, measure: str) -> tuple[float, float]:
        if self.types[measure].id == "boolean":
            return 0.0, 1.0
        if measure in self.limits:
            least, most = map(float, self.limits[measure])
            query = f"from {self._table} where {_name(measure)} not between ? and ? limit 1"
            if not self._connection.sql(query, params=[least, most]).fetchall():
                return least, most
        return -math.inf, math.inf

    def _values(self, column: str, where: str) -> list[tuple[int, Any]]:
        """Each value after the number that it is stored as, which is quicker to compare."""
        if self.types[column].id == "enum":
            labels: Any = dict(self.types[column].children)["values"]
            return list(enumerate(labels))
        query = f"select min({_name(column)}), max({_name(column)}) from {self._table} where {where}"
        [(least, most)] = self._connection.sql(query).fetchall()
        return [] if least is None else [(number, number) for number in range(least, most + 1)]

    def _sums(
        self, terms: Mapping[Any, tuple[str, str | None]], by: Sequence[str], where: str
    ) -> Iterator[tuple[tuple[Any, ...], Any, Sums, int]]:
        """For each group and term, the sums of one expression over another, or over its own count."""
        keys = "".join(f"{_name(key)}, " for key in by)
        names = list(terms)
        groups: dict[tuple[Any, ...], list[Any]] = {}
        for first in range(0, len(names), _MEASURES_AT_ONCE):
            per_unit, totals = [], []
            for i, name in enumerate(names[first : first + _MEASURES_AT_ONCE]):
                above, below = terms[name]
                y, n, seen = f"_y{i}", f"_n{i}", f"_seen{i}"
                per_unit.append(f"sum(({above})::double) as {y}, count({above}) as {seen}")
                per_unit.append(f"sum({below}::double) as {n}" if below else f"count({above}) as {n}")
                products = ", ".join(
                    f"sum({term})" for term in (y, n, f"{y}*{y}", f"{y}*{n}", f"{n}*{n}", seen)
                )
                totals.append(f"[count({y}), {products}]::double[]")
            query = f"""
                select {keys} {", ".join(totals)}
                from (
                    select {keys} _unit, {", ".join(per_unit)}
                    from {self._table} where ({where}) and {_known(by)} group by all
                ) group by all order by all"""
            for row in self._connection.sql(query).fetchall():
                groups.setdefault(row[: len(by)], []).extend(row[len(by) :])
        for group, found in groups.items():
            for name, (*sums, seen) in zip(names, found, strict=True):
                if seen:
                    yield group, name, Sums(*sums), int(seen)


@contextmanager
def observe(run: Dataset, rows: str | pd.DataFrame, *more_rows: str) -> Iterator[Observations]:
    """The rows of queries or of a frame, which have `match_id`, `deal_id` or both."""
    with _stored(run, _with_units(run, rows)) as table:
        for query in more_rows:
            _with_units(run, query).insert_into(table)
        yield Observations(run.connection, table, _limits([run]))


@contextmanager
def observe_arms(arms: Mapping[str, Dataset], query: str) -> Iterator[Observations]:
    """The rows of one query on several datasets, whose deals are paired by their ids."""
    first, *others = arms
    pairs = any(source.recipe.duplicate for run in arms.values() for source in run.sources)
    labels = f"enum({', '.join(map(quoted, arms))})"

    def rows_of(arm: str) -> duckdb.DuckDBPyRelation:
        return _with_units(arms[arm], query, pairs).select(f"*, {quoted(arm)}::{labels} as {ARM}")

    connection = arms[first].connection
    with _stored(arms[first], rows_of(first)) as table:
        for arm in others:
            with arms[arm].querying():
                connection.from_arrow(rows_of(arm).to_arrow_table()).insert_into(table)
        yield Observations(connection, table, _limits(arms.values()))


@contextmanager
def observe_pair(arms: Mapping[str, Dataset], query: str, units: pd.DataFrame) -> Iterator[Observations]:
    """The rows of one query on two datasets, which share only the `units` that `shared_cards` gives."""
    (first, one), (second, other) = arms.items()
    own = _with_units(one, query).select(f"* replace (2 * _unit as _unit), {quoted(first)} as {ARM}")
    with _stored(one, own) as table:
        with other.querying():
            rows = _with_units(other, query).join(other.connection.from_df(units), "_unit", how="left")
            unit = "coalesce(2 * _twin, 2 * _unit + 1)"
            rows = rows.select(f"* exclude (_twin) replace ({unit} as _unit), {quoted(second)} as {ARM}")
            if rows.columns != own.columns:
                raise InputError("the query gives other columns for each of the two datasets")
            one.connection.from_arrow(rows.to_arrow_table()).insert_into(table)
        yield Observations(one.connection, table, _limits(arms.values()))


def shared_cards(one: Dataset, other: Dataset) -> tuple[pd.DataFrame, int]:
    """Each `_unit` of `other` that shares a deal's cards with a `_twin` in `one`, and how many deals do.

    Cards that come up in several units, as when all are held, pair only deals that have the same id.
    """

    def deals_of(run: Dataset) -> duckdb.DuckDBPyRelation:
        hands = run.source.stored_sql("hands")
        cards = "sum(hash(seat::bigint, held_once::bigint, held_twice::bigint))::varchar"
        query = (
            f"select deal_id, deal_id as id, {cards} as cards from {hands} group by all having count(*) = 4"
        )
        unique = "min(_unit) over (partition by cards) = max(_unit) over (partition by cards)"
        return _with_units(run, query).select(f"*, {unique} as is_unique")

    theirs = one.connection.from_arrow(deals_of(other).to_arrow_table()).set_alias("theirs")
    ours = deals_of(one).set_alias("ours")
    found = "theirs.id as id, theirs._unit as _unit, ours._unit as _twin"
    by_id = theirs.join(ours, "id, cards").select(found)
    by_cards = theirs.join(ours, "theirs.cards = ours.cards and theirs.is_unique and ours.is_unique").select(
        found
    )
    units = by_id.union(by_cards).aggregate("_unit, min(_twin) as _twin, count(distinct id) as deals").df()
    return units[["_unit", "_twin"]], int(units["deals"].sum())


@contextmanager
def _stored(run: Dataset, rows: duckdb.DuckDBPyRelation) -> Iterator[str]:
    table = f"_observed_{uuid.uuid4().hex}"
    try:
        with run.querying():
            rows.create(table)
            yield table
    finally:
        run.connection.execute(f"drop table if exists {table}")


def _limits(runs: Iterable[Dataset]) -> Limits:
    """Under the rules that allow the largest score."""
    recipes = [source.recipe for run in runs for source in run.sources]
    game = game_named(recipes[0].game)
    return limits_of(game, max((game.rules.of(r.rules) for r in recipes), key=lambda r: r.largest_score()))


def _with_units(run: Dataset, source: str | pd.DataFrame, pairs: bool = False) -> duckdb.DuckDBPyRelation:
    """The unit is the match, or else the deal; in duplicate play it is the pair of them."""
    rows = run.connection.from_df(source) if isinstance(source, pd.DataFrame) else run.sql(source)
    ids = [name for name in _IDS if rows is not None and name in rows.columns]
    if not ids:
        raise InputError("the query must select deal_id or match_id, which tell what rows are independent")
    size = 2 if pairs or any(source.recipe.duplicate for source in run.sources) else 1
    kinds = {source.recipe.kind for source in run.sources}
    units = {"match_id": f"match_id // {size}", "deal_id": f"-1 - deal_id // {size}"}
    if kinds == {"matches"}:
        units["deal_id"] = f"deal_id // {DEAL_IDS_PER_MATCH * size}"
    elif ids == ["deal_id"] and kinds - {"hands", "deals"}:
        matches = run.sql("select deal_id, min(match_id) as match_id from deals group by deal_id")
        rows, ids = rows.set_alias("asked").join(matches, "deal_id", how="left"), list(_IDS)
    unit = ", ".join(units[name] for name in reversed(ids))
    return rows.select(f"* exclude ({', '.join(ids)}), coalesce({unit}) as _unit")


def _difference(estimate: float, squares: float, units: float) -> Interval:
    if units < 1.5:
        return Interval(estimate)
    if math.sqrt(squares) < 1e-14:
        squares = 0.0  # All that is left is rounding.
    return intervals.t_interval(estimate, squares * units / (units - 1), units)


def _table(keys: Sequence[str], rows: Iterable[tuple[Sequence[Any], Interval, int]]) -> pd.DataFrame:
    records = [(*group, *interval, int(n)) for group, interval, n in rows]
    return pd.DataFrame(records, columns=[*keys, *ESTIMATE_COLUMNS])


def _name(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def _known(columns: Sequence[str]) -> str:
    return " and ".join(f"{_name(column)} is not null" for column in columns) or "true"
