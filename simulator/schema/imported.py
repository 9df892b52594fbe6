"""The tables that only an import stores: remarks on its deals, and results that name no seats."""

from simulator.cards import PLAIN_RANKS
from simulator.schema.columns import Column, Table, Twin
from simulator.schema.ranks import LEVEL_ORDER

TAGS = Table(
    "tags",
    "A remark on an imported deal, such as its date or table. A simulated dataset has none.",
    (
        Column("deal_id", "BIGINT", "The deal, or the result in `sides`."),
        Column(
            "name",
            "VARCHAR",
            "`date`, `time`, `table`, `round`, `event` and so on, or a column's own heading.",
        ),
        Column(
            "value",
            "VARCHAR",
            "The text. A `date` is always like `2024-03-01`, and a `time` like `20:30:00`.",
        ),
    ),
)

SIDES = Table(
    "sides",
    "A player in an imported result that has no seats, or a whole side if only its name is known."
    " The players also stand in `seats`, with a null `seat`, and a whole match in `matches`, with null `deals`.",
    (
        Column("deal_id", "BIGINT", "The result. It has a row in `deals` only where `unit` is `deal`."),
        Column("match_id", "BIGINT", "The match; null outside one."),
        Column("unit", "VARCHAR", "What was played: a `deal`, a whole `match`, or `unknown`."),
        Column("side", "INTEGER", "0 or 1, as the team in `deals` and `matches`. It says nothing of seats."),
        Column("side_name", "VARCHAR", "The team's own name, if it has one."),
        Column("player", "VARCHAR", "The person; null if only the team is named."),
        Column("won", "BOOLEAN", "Whether the side won; null for a draw."),
        Column("place", "INTEGER", "1 for the first player out; null if not known, or never out."),
        Column(
            "score",
            "INTEGER",
            "In a deal the gain or score, negative for the losers. Otherwise the side's score as written.",
        ),
        Column(
            "final_level",
            "VARCHAR",
            "The side's level at the end of a Guandan match.",
            labels=tuple(PLAIN_RANKS),
            twin=Twin("final_level_no", "`final_level` as 2 to 14.", LEVEL_ORDER),
        ),
    ),
)

IMPORTED_TABLES = {table.name: table for table in (TAGS, SIDES)}

SEAT_ROWS_SQL = """(
    from stored_seats union all by name
    select deal_id, player, place, won from stored_sides where unit <> 'match' and player is not null)"""
"""The rows of an import's view `seats`, in which a player whose seat is not known has a null one."""


def no_rows_sql(table: Table) -> str:
    """The SQL for a table's stored columns without any rows, to stand after `from`."""
    nulls = ", ".join(f'null::{column.type} as "{column.name}"' for column in table.stored)
    return f"(select {nulls} where false)"


def with_match_results_sql(matches: Table) -> str:
    """The rows of an import's table `matches`, with those of which only the result is known."""
    has_levels = any(column.name == "level_0" for column in matches.columns)
    name, source = ("level", "final_level") if has_levels else ("score", "score")
    columns = ", ".join(f"any_value({source}) filter (side = {side}) as {name}_{side}" for side in (0, 1))
    return f"""(
        from stored_matches union all by name
        select match_id, any_value(side) filter (won) as winner, {columns}
        from stored_sides where unit = 'match' group by match_id)"""
