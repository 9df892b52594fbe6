"""The one description of a game that runs, datasets, records and the arena see."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from simulator.errors import unknown
from simulator.options import Rules, plain_name

if TYPE_CHECKING:
    from simulator.dataset.schema import Table


@dataclass(frozen=True)
class Game:
    """A game's parts are modules with the same names in each game's folder.

    They load on first use, so that reading a dataset never imports the compiler.
    """

    name: str
    chinese_name: str
    has_levels: bool
    score_column: str
    """The column of `deals` that holds what the winners get."""
    engine_version: int
    """Raised whenever the same seed would give other rows."""
    protocol: str | None = None
    """The module that speaks to remote clients."""

    def part(self, module: str) -> Any:
        return import_module(f"simulator.{self.name}.{module}")

    @cached_property
    def rules(self) -> type[Rules]:
        return self.part("options").RULES

    @cached_property
    def tables(self) -> "dict[str, Table]":
        return {table.name: table for table in self.part("tables").TABLES}

    def __reduce__(self) -> tuple[Any, ...]:
        return game_named, (self.name,)


GUANDAN = Game("guandan", "掼蛋", has_levels=True, score_column="gain", engine_version=1, protocol="njupt")
PAOYAO = Game("paoyao", "刨幺", has_levels=False, score_column="score", engine_version=1)
GAMES = (GUANDAN, PAOYAO)


def game_named(name: object) -> Game:
    for game in GAMES:
        if name is game or plain_name(name) in (game.name, game.chinese_name):
            return game
    raise unknown("game", name, [game.name for game in GAMES])
