"""Picking turns by SQL on their position, and on what else the mover knew."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import duckdb
import pandas as pd

from analytics.batches import DealBatch
from analytics.stats.questions import NESTED_TYPES
from simulator.errors import InputError
from simulator.games import Game
from simulator.kernels.records import Array
from simulator.language import Message
from simulator.schema.columns import Table
from simulator.schema.views import views_of
from simulator.sql.causes import sql_cause

_KNOWN_BEFORE_PLAY = {
    "deals": (
        *("match_id", "deal_no", "leader", "tribute"),
        *("level", "level_no", "level_team", "level_before_0", "level_before_1"),
    ),
    "seats": ("team", "player"),
    "hands": (
        *("natural_bombs", "longest", "small_jokers", "big_jokers"),
        *("wilds", "natural_straight_flush", "straight_flush", "max_bombs", "yao"),
    ),
}
"""Columns of other views, of which a game may have only some. None tells the mover's future or another's cards."""

_PLAIN_TYPES = re.compile(r"boolean|\w*int|u?integer|float|double|decimal|varchar|enum")
"""The SQL types that keys keep. Others become text, since pandas could not group by all, nor a table show them."""


def turn_table(game: Game, *, of_returns: bool) -> Table:
    """The row that a condition sees: that of a turn, or of the return of a card for tribute."""
    views = views_of(game)
    columns = views["positions"].shown
    if of_returns:
        columns = [column for column in columns if column.name in ("deal_id", "turn", "seat")]
        columns += [column for column in views["tributes"].shown if column.name in ("payer", "paid")]
    for table in _known_tables(game).values():
        columns += table.columns
    return Table("positions", "A turn that a what-if may pick.", tuple(columns))


def _known_tables(game: Game) -> dict[str, Table]:
    """The views of `_KNOWN_BEFORE_PLAY`, with only those of its columns that the game has."""
    tables = {}
    for view, names in _KNOWN_BEFORE_PLAY.items():
        table = game.tables[view]
        tables[view] = replace(table, columns=tuple(column for column in table.shown if column.name in names))
    return tables


def pick_turns(
    batch: DealBatch, conditions: Sequence[str], keys: Mapping[str, str], *, of_returns: bool
) -> tuple[pd.DataFrame, list[Array]]:
    """The turns of a batch that meet any of the conditions, and for each condition which of them meet it.

    The turns come in order, with their `deal_id`, their `turn` and a column for each of `keys`, which are SQL by name.
    """
    game = batch.source.game
    columns = [f"coalesce((\n{sql}\n)::boolean, false) as _met_{n}" for n, sql in enumerate(conditions)]
    columns += [f"(\n{sql}\n) as {name}" for name, sql in keys.items()]
    met = [f"_met_{n}" for n in range(len(conditions))]
    turns = _turns_sql(batch, " ".join([*conditions, *keys.values()]), of_returns=of_returns)
    query = f"""
        from (select deal_id, turn, {", ".join(columns)} from {turns})
        where {" or ".join(met)} order by deal_id, turn"""
    try:
        rows = _with_plain_keys(batch.run.connection.sql(query), keys).df()
    except (duckdb.BinderException, duckdb.ConversionException) as error:
        table = turn_table(game, of_returns=of_returns)
        names = ", ".join(column.name for column in (*table.shown, *table.twins()))
        cause = sql_cause(error, with_candidates=False)
        raise InputError(Message("{cause} (the columns are {columns})", cause=cause, columns=names)) from None
    return rows.drop(columns=met), [rows[name].to_numpy() for name in met]


def _turns_sql(batch: DealBatch, sql: str, *, of_returns: bool) -> str:
    """The `from` clause of a batch's turns. It joins only those other views of which `sql` may name a column."""
    turns = f"{batch.view('positions')} as positions"
    if of_returns:
        # The engine knows a seat's return as the turn `-1 - seat`.
        columns = "deal_id, -1 - receiver as turn, receiver as seat, payer, paid, paid_no"
        turns = f"(select {columns} from {batch.view('tributes')}) as positions"
    words = set(re.findall(r"\w+", sql.lower()))
    for view, table in _known_tables(batch.source.game).items():
        if named := [column.name for column in (*table.shown, *table.twins()) if column.name in words]:
            on = "deal_id" if view == "deals" else "deal_id, seat"
            turns += f" left join (select {on}, {', '.join(named)} from {batch.view(view)}) using ({on})"
    return turns


def _with_plain_keys(rows: duckdb.DuckDBPyRelation, keys: Collection[str]) -> duckdb.DuckDBPyRelation:
    """Refuse keys that are lists, and turn those that are not of `_PLAIN_TYPES` into text."""
    for name, sql_type in zip(rows.columns, rows.types, strict=True):
        if name in keys and sql_type.id in NESTED_TYPES:
            raise InputError(
                Message("split by single values, and not by lists such as {name}", name=str(sql_type))
            )
        if name in keys and not _PLAIN_TYPES.fullmatch(sql_type.id):
            rows = rows.select(f"* replace ({name}::varchar as {name})")
    return rows
