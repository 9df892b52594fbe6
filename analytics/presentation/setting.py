"""What a study's words must know of its dataset to be true of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from simulator.language import say


@dataclass(frozen=True)
class Setting:
    """The game, the rules and the players behind a result's tables."""

    game: str
    rules: Mapping[str, Any] = field(default_factory=dict)
    """Every rule option, by name."""
    forced_snow: str | None = None
    """`always` or `never`, if the players had no say in taking snow."""
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    """For each table that rests on play by other bots than the dataset's players, the names of those bots."""

    def caveat(self, table: str) -> str:
        """The remark that a table's figures are not the players' own. It is empty where they are."""
        if table not in self.stand_ins:
            return ""
        return say("(Played by bots: {bots}. Not the dataset's players.)", bots=self.stand_ins[table])
