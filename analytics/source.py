"""One dataset as it is stored: its folder, its manifest, and the SQL that reads its files."""

import glob
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field

from simulator.dataset.folder import Folder, Location
from simulator.dataset.health import find_damage
from simulator.dataset.manifest import Manifest, Recipe
from simulator.dataset.prices import Prices, prices_if_whole
from simulator.dataset.views import files_sql, parquet_sql
from simulator.errors import InputError
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.schema.options import Rules

_RERUN = Message("to repair it, run the command that made it again")
_REPAIRS = {
    "imported": Message("to repair it, import its records again"),
    "replayed": Message("make the replay again in a new folder"),
}


class PartialDatasetWarning(UserWarning):
    """The dataset's run has not finished."""


@dataclass(frozen=True)
class Source:
    """A folder with its manifest. An open `Dataset` reads one or several."""

    folder: Folder
    manifest: Manifest
    conditions: Mapping[str, str] = field(default_factory=dict)
    """For some tables, an SQL condition. Rows that do not meet it are not read."""
    prices: Prices | None = None
    """Set if all its deals have been priced."""

    @property
    def recipe(self) -> Recipe:
        return self.manifest.recipe

    @property
    def game(self) -> Game:
        return game_named(self.recipe.game)

    @property
    def rules(self) -> Rules:
        return self.game.rules.of(self.recipe.rules)

    @property
    def location(self) -> str:
        """Where the dataset is, whatever the working folder has become."""
        return self.folder.root if self.folder.is_local else self.folder.shown

    @property
    def has_same_engine(self) -> bool:
        """Whether today's engine would play the deals out as they are stored."""
        return self.recipe.engine_version in (None, self.game.engine_version)

    @property
    def needs_fsspec(self) -> bool:
        """Whether DuckDB must read through fsspec: by itself, it takes any backslash for a separator."""
        return not self.folder.is_local or "\\" in self.folder.root.replace(os.sep, "/")

    def is_same_folder(self, other: "Source") -> bool:
        """Whether the two are one folder, though a link or letter case may give it two names."""
        if self.folder.is_local and other.folder.is_local:
            return os.path.samefile(self.folder.root, other.folder.root)
        return self.folder.root == other.folder.root

    def stored_sql(self, table: str) -> str:
        """The SQL for a table's rows as they are in the files, to stand after `from`."""
        rows = files_sql(self.manifest, table, lambda name: self._pattern(self.folder, name))
        return f"(from {rows} where {self.conditions[table]})" if table in self.conditions else rows

    def prices_sql(self) -> str:
        """The same for its prices, which it must have."""
        assert self.prices
        folder, index = self.prices
        return parquet_sql(self._pattern(folder, name) for name in sorted(index.files))

    def _pattern(self, folder: Folder, name: str) -> str:
        """What DuckDB finds a file by. It takes each path as a pattern."""
        path = folder.path(name)
        if self.needs_fsspec and folder.root == self.folder.root:
            path = f"local://{path}" if folder.is_local else folder.fs.unstrip_protocol(path)
        return glob.escape(path)


def checked_source(location: Location) -> Source:
    """The dataset in a folder. It is refused if a file is damaged, and warned of if its run is unfinished."""
    folder = Folder(location)
    manifest = Manifest.load(folder)
    if damaged := find_damage(folder, manifest, thorough=False):
        raise InputError(
            Message(
                "in {folder}, {damage} (damaged files: {count:,}); {cure}",
                folder=str(folder),
                damage=damaged[0].message(),
                count=len(damaged),
                cure=_RERUN if manifest.recipe.can_resume else _REPAIRS[manifest.recipe.kind],
            )
        )
    if not manifest.complete:
        warnings.warn(PartialDatasetWarning(_how_partial(folder, manifest)), stacklevel=5)
    return Source(folder, manifest, prices=prices_if_whole(folder, manifest))


def _how_partial(folder: Folder, manifest: Manifest) -> Message:
    facts = {"folder": str(folder), "done": manifest.done, "count": manifest.count}
    if manifest.count is None:
        return Message("{folder} is partial: deals so far: {done:,}", **facts)
    if manifest.recipe.kind == "matches":
        return Message("{folder} is partial: it holds {done:,} of {count:,} matches", **facts)
    return Message("{folder} is partial: it holds {done:,} of {count:,} deals", **facts)
