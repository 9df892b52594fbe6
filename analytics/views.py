"""Making the views and macros of open datasets in their database."""

import os
from collections.abc import Sequence

import duckdb

from analytics.source import Source
from simulator.dataset.prices import NoPrices, whole_prices
from simulator.dataset.views import prices_query, view_queries
from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.literals import literal
from simulator.schema.prices import PRICES
from simulator.schema.ranks import DEAL_LEVEL
from simulator.schema.views import macros_of


def create_views(connection: duckdb.DuckDBPyConnection, sources: Sequence[Source]) -> list[str]:
    """Make the macros, and every view that any of the sources has. Returns the names of the views."""
    macros = macros_of(sources[0].game, [source.rules for source in sources])
    connection.execute("\n".join(macro.statement() for macro in macros))
    if len(sources) == 1:
        return create_source_views(connection, sources[0], "main", label_of(sources[0], sources))

    # Each dataset has its own views in a schema of its own, so that no join or window mixes two.
    selects: dict[str, list[str]] = {}
    for number, source in enumerate(sources):
        schema = f"dataset_{number}"
        label = label_of(source, sources)
        level = f"{DEAL_LEVEL}(deal_id, {literal(label)})"
        for view in create_source_views(connection, source, schema, label, level):
            columns = "*" if view == "datasets" else f"{literal(label)} as dataset, *"
            selects.setdefault(view, []).append(f"select {columns} from {schema}.{view}")
    if why_no_prices(sources):
        selects.pop(PRICES, None)
    for view, parts in selects.items():
        _create_unbound(connection, view, " union all ".join(parts))
    return list(selects)


def create_source_views(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    schema: str,
    label: str,
    deal_level: str = f"{DEAL_LEVEL}(deal_id)",
) -> list[str]:
    """Make one dataset's views in a schema, and return their names."""
    connection.execute(f"create schema if not exists {schema}")
    read_files(connection, source, schema)
    queries = dict(view_queries(source.recipe, label, deal_level))
    if source.prices:
        queries[PRICES] = prices_query(source.recipe, source.prices_sql(), deal_level)
    for view, query in queries.items():
        _create_unbound(connection, f"{schema}.{view}", query)
    return list(queries)


def switch_views(connection: duckdb.DuckDBPyConnection, old: Source, new: Source) -> None:
    """Turn the macros and views of the one open dataset to another of the same game and tables, but for prices.

    Only what differs is made again.
    """
    old_macros = macros_of(old.game, [old.rules])
    for macro in macros_of(new.game, [new.rules]):
        if macro not in old_macros:
            connection.execute(macro.statement())
    read_files(connection, new)
    old_queries = view_queries(old.recipe, label_of(old, [old]))
    for view, query in view_queries(new.recipe, label_of(new, [new])).items():
        if query != old_queries[view]:
            _create_unbound(connection, view, query)


def replace_prices(connection: duckdb.DuckDBPyConnection, source: Source) -> None:
    """Make the view `prices` of the one open dataset afresh, or drop it if the source has none."""
    connection.execute(f"drop view if exists {PRICES}")
    if source.prices:
        _create_unbound(connection, PRICES, prices_query(source.recipe, source.prices_sql()))


def why_no_prices(sources: Sequence[Source]) -> Message | None:
    """Why open datasets have no view `prices`: it must hold all their deals, by one model."""
    for source in sources:
        if source.prices is None:
            try:
                whole_prices(source.folder, source.manifest)
            except NoPrices as error:
                return error.args[0]
            return Message(
                "{folder} has changed since it was opened; open it again", folder=str(source.folder)
            )
    if len({source.prices.listed.digest for source in sources if source.prices}) > 1:
        return Message(
            "these datasets have the prices of different models; run paipu annotate on each with one"
        )
    return None


def read_files(connection: duckdb.DuckDBPyConnection, source: Source, schema: str = "main") -> None:
    """Point a schema's views `stored_TABLE`, on which all the others rest, at the rows of `source`."""
    for table, description in source.recipe.tables.items():
        columns = ", ".join(column.name for column in description.stored)
        query = f"select {columns} from {source.stored_sql(table)}"
        try:
            connection.execute(f"create or replace view {schema}.stored_{table} as {query}")
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise InputError(
                Message("the files of {view} are not as paipu writes them: {cause}", view=table, cause=cause)
            ) from None


def label_of(source: Source, sources: Sequence[Source]) -> str:
    """The folder's own name if that tells the datasets apart, else its path as given."""
    names = {os.path.basename(other.folder.root) for other in sources}
    return os.path.basename(source.folder.root) if len(names) == len(sources) else source.folder.shown


def _create_unbound(connection: duckdb.DuckDBPyConnection, view: str, query: str) -> None:
    """Make a view that DuckDB looks into only when it is used. Most go unused, and opening should be quick."""
    connection.execute(f"create or replace view {view} with (defer_binding = true) as {query}")
