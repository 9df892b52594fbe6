"""What the views need of a game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from simulator.schema.columns import Column, Table
from simulator.schema.macros import Macro


class GameSql(Protocol):
    """What a game's `views/sql.py` provides."""

    BOMB_SIZE: int
    """The cards of one rank that make the smallest bomb."""
    BOMBS: Sequence[str]
    """The kinds of play that are on the ladder."""
    RUNGS: Sequence[str]
    """The ladder, from low to high."""
    HAND_COLUMNS: Sequence[Column]
    """Columns that the view `hands` adds to those of the stored table."""
    RUNG_SQL: str
    """The rung of a play from the ladder, from its `kind`, `play_rank` and `n_cards`."""
    SPENT_RANK_SQL: str
    """The rank whose natural bomb a play uses, or null, from its `kind` and `play_rank`."""
    LEADS_SQL: str
    """A query for `match_id` and `team_0_lead`, with a row for each standing in a match."""
    DEFICIT_DOC: str
    """What `matches.largest_deficit` means."""

    def macros(self, rules: Sequence[Any]) -> list[Macro]: ...


@dataclass(frozen=True)
class Contents:
    """What a dataset holds, as far as the SQL of its views depends on it."""

    tables: Mapping[str, Table]
    """The tables that it stores. Each can be read as the view `stored_NAME`."""
    game: GameSql
    pays_tribute: bool
    """Whether cards may change hands before play."""
    may_be_partial: bool
    """Whether a deal may stop short or leave something out, as an imported one may."""
