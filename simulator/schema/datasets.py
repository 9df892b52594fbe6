"""The view `datasets`: how each open dataset was made."""

from dataclasses import Field, fields
from typing import Any

from simulator.schema.columns import Column, Table, Twin
from simulator.schema.options import Rules
from simulator.schema.ranks import LEVEL_ORDER


def datasets_table(rules: type[Rules]) -> Table:
    """The view's description, for a game with these rule options."""
    columns = (
        Column(
            "dataset", "VARCHAR", "The folder's name. Where several are open, every view has this column."
        ),
        Column("seed", "BIGINT", "The seed; null for imported deals."),
        Column("bots", "VARCHAR", "Who played, as `--bots` names them; null if no bot did."),
        *map(_option_column, fields(rules)),
    )
    return Table("datasets", "An open dataset, with a column for each rule option.", columns)


def bots_text(names: list[str]) -> str | None:
    """Four seats' bots as `--bots` takes them: one name for all, two for the teams, or four."""
    if not names:
        return None
    south, east, north, west = names
    if (south, east) != (north, west):
        return ",".join(names)
    return south if south == east else f"{south},{east}"


def _option_column(option: Field[Any]) -> Column:
    """The column for a rule option, whose type follows from how the option is declared."""
    doc = "A rule option."
    if "range" in option.metadata:
        return Column(option.name, "INTEGER" if option.metadata["whole"] else "DOUBLE", doc)
    if "level" in option.metadata:
        twin = Twin(f"{option.name}_no", f"`{option.name}` as 2 to 14.", LEVEL_ORDER)
        return Column(option.name, "VARCHAR", doc, twin=twin)
    return Column(option.name, "VARCHAR" if "choices" in option.metadata else "BOOLEAN", doc)
