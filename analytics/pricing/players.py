"""Naming and picking the players of the view `players`."""

from analytics.dataset import Dataset
from simulator.cards.notation import SEAT_NAMES
from simulator.schema.literals import literal
from simulator.schema.players import name_key_sql

NAME_OR_SEAT_SQL = f"coalesce(nullif(player, ''), {literal(list(SEAT_NAMES))}[seat + 1])"
"""The name of a row of `players`. A player without one goes by the seat's."""

_MOST_NAMES_SHOWN = 20


def names_meant(run: Dataset, typed: object, name: str = "player", where: str = "true") -> list[str]:
    """The players whom a user means, among the rows that meet `where`. `name` is the SQL for their names.

    An alias without its match means each player who has it.
    """
    key = name_key_sql(literal(str(typed)))
    query = f"""select distinct name from (select distinct {name} as name, is_alias from players where {where})
        where {key} in ({name_key_sql("name")}, if(is_alias, lower(split_part(name, '@', 1)), null))
        order by name"""
    return [found for (found,) in run.sql(query).fetchall()]


def some_names(run: Dataset, name: str = "player", where: str = "true") -> list[str]:
    """The first of those names, for an error to list."""
    query = f"""select distinct {name} as name from players where {where} and name is not null
        order by name limit {_MOST_NAMES_SHOWN}"""
    return [found for (found,) in run.sql(query).fetchall()]
