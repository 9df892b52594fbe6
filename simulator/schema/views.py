"""Every view and macro that a dataset offers to SQL.

SQL from a file may use these and no others, and their columns tell which values are ranks.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from simulator.schema.bombs import bomb_rows_sql, bombs_table, dealt_bomb_rows_sql, dealt_bombs_table
from simulator.schema.card_words import WORD_MACROS
from simulator.schema.columns import Table
from simulator.schema.contract import Contents, GameSql
from simulator.schema.datasets import datasets_table
from simulator.schema.imported import IMPORTED_TABLES, SEAT_ROWS_SQL, SIDES, no_rows_sql
from simulator.schema.macros import Macro, counting_macros
from simulator.schema.matches import match_rows_sql, matches_table
from simulator.schema.opening_hands import OPENING_HANDS, opening_words_sql
from simulator.schema.options import Rules
from simulator.schema.players import PLAYERS, player_rows_sql
from simulator.schema.positions import position_rows_sql, positions_table
from simulator.schema.prices import prices_table
from simulator.schema.tricks import trick_rows_sql, tricks_table


class QueriedGame(Protocol):
    """The part of a game that its views are made from."""

    rules: type[Rules]
    tables: dict[str, Table]
    sql: GameSql


def views_of(game: QueriedGame) -> dict[str, Table]:
    """The description of each view, by name: first those that are stored, then those worked out from them."""
    hands = game.tables["hands"]
    plays = game.tables["plays"]
    views = [
        *game.tables.values(),
        *IMPORTED_TABLES.values(),
        replace(hands, columns=(*hands.columns, *game.sql.HAND_COLUMNS)),
        matches_table(game.tables["matches"], game.sql),
        PLAYERS,
        OPENING_HANDS,
        positions_table(plays),
        tricks_table(plays),
        bombs_table(plays, game.sql),
        dealt_bombs_table(plays),
        prices_table(plays),
        datasets_table(game.rules),
    ]
    return {view.name: view for view in views}


def macros_of(game: QueriedGame, rules: Sequence[Rules]) -> list[Macro]:
    """The macros for open datasets that have these rules. Each comes after those that it calls."""
    return [*counting_macros(game.sql.BOMB_SIZE), *WORD_MACROS, *game.sql.macros(rules)]


def rows_of_views(contents: Contents) -> Mapping[str, str]:
    """For each view of deals that a dataset has, the SQL that it selects from. A view may read earlier ones."""
    rows = {name: f"stored_{name}" for name in contents.tables}
    if SIDES.name in rows:
        rows["seats"] = SEAT_ROWS_SQL
    else:
        rows |= {name: no_rows_sql(table) for name, table in IMPORTED_TABLES.items()}
    if "matches" in rows:
        rows["matches"] = match_rows_sql(contents)
    if "seats" in rows:
        rows["players"] = player_rows_sql(contents)
    rows["opening_hands"] = opening_words_sql(contents)
    if "plays" in rows:
        rows["positions"] = position_rows_sql(contents)
        rows["tricks"] = trick_rows_sql(contents)
        rows["bombs"] = bomb_rows_sql(contents)
    rows["dealt_bombs"] = dealt_bomb_rows_sql(contents)
    return rows
