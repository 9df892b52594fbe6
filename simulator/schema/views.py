"""Every view and macro that a dataset offers to SQL.

SQL from a file may use these and no others, and their columns tell which values are ranks.
"""

from collections.abc import Mapping

from simulator.schema.columns import Table
from simulator.schema.positions import positions_table
from simulator.schema.ranks import DEAL_LEVEL

OWN_FUNCTIONS = (DEAL_LEVEL,)
"""The names of the functions and macros that paipu adds to DuckDB's."""


def views_of(tables: Mapping[str, Table]) -> dict[str, Table]:
    """A game's stored `tables`, and the views that are worked out from them, by name."""
    return {**tables, "positions": positions_table(tables["plays"])}
