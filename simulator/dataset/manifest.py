"""The manifest: how a dataset was made, and which of its shards are complete."""

import json
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from simulator.cards import PLAIN_RANKS, SEATS
from simulator.cards.names import with_semicolons
from simulator.cards.notation import parse_hold
from simulator.dataset.folder import Folder
from simulator.errors import InputError, cause_of, checked_seed
from simulator.games import game_named
from simulator.language import Message
from simulator.schema.columns import Table
from simulator.schema.imported import IMPORTED_TABLES

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHARD_FILE_NAME = re.compile(r"\w+/\d{12,}-\d{12,}\.parquet")
_DIFFERENCES_NAMED = 3
_MOST_ENTRIES_SEARCHED = 20

Kind = Literal["hands", "deals", "matches", "replayed", "imported"]
ForcedSnow = Literal["always", "never"] | None


@dataclass(frozen=True)
class Recipe:
    """All that decides a dataset's rows, but for their number.

    A new field needs a default that means what older runs did: their manifests lack it.
    """

    game: str
    kind: Kind
    rules: dict[str, Any]
    engine_version: int | None = None
    seed: int | None = None
    level: str | None = None
    """The level of every deal; None where it is drawn, follows from a match, or does not apply."""
    bots: list[dict[str, Any]] = field(default_factory=list)
    """For each seat its bot's `name` and `type`, and its `weights` or the `digest` of its source."""
    hold: dict[str, str] = field(default_factory=dict)
    plays: bool = True
    duplicate: bool = False
    """Units 2n and 2n + 1 are a pair: the same cards, with the teams' bots swapped in the second."""
    drawn_tribute: bool = False
    """Independent deals open with the tribute that follows from a drawn result."""
    forced_snow: ForcedSnow = None
    """Set in a replay that overrides the bots' choice."""
    where: dict[str, str] = field(default_factory=dict)
    """For some seats, the SQL condition that each of their hands meets."""
    leader: int | None = None
    """The seat that leads every deal, where it is not drawn."""
    hands_from: str | None = None
    """In a replay by `simulate`, the name of the dataset whose hands it plays. The deals keep their ids."""
    hands_digest: str | None = None
    """A digest of those deals, by which a resumed run knows them again."""

    @property
    def unit(self) -> str:
        """What a run counts and a shard never splits: `matches` or `deals`."""
        return "matches" if self.kind == "matches" else "deals"

    @property
    def can_resume(self) -> bool:
        """Whether the recipe tells which deals are to come, so that the same command can go on or repair."""
        return self.kind not in ("imported", "replayed") or self.hands_digest is not None

    @property
    def is_shuffled_by_hand(self) -> bool:
        """Whether the option `riffles` is set, so that a deal's cards depend on the play of the deal before."""
        return self.rules.get("riffles") is not None

    @property
    def is_perfectly_shuffled(self) -> bool:
        """Whether paipu dealt every deal uniformly and independently, so that exact odds are sure to apply."""
        is_dealt_here = self.kind in ("hands", "deals", "matches")
        return is_dealt_here and not (self.is_shuffled_by_hand or self.hold or self.where)

    @property
    def tables(self) -> dict[str, Table]:
        """The tables that the dataset stores, by name."""
        tables = game_named(self.game).tables
        if self.kind == "hands":
            return {"hands": tables["hands"]}
        if self.kind == "imported":
            tables = tables | IMPORTED_TABLES
        return {name: table for name, table in tables.items() if self.plays or name != "plays"}


@dataclass(frozen=True)
class ShardFile:
    """What the manifest records of one file, to notice damage. `stamp` is as in `FileInfo`."""

    rows: int
    size: int
    crc32: int
    stamp: str


@dataclass(frozen=True)
class Shard:
    """The units (deals or matches) from `start` up to `stop`: one file in each table that has rows."""

    start: int
    stop: int
    files: dict[str, ShardFile]

    def file_name(self, table: str) -> str:
        return f"{table}/{self.start:012d}-{self.stop:012d}.parquet"


@dataclass
class Manifest:
    """The contents of `manifest.json`."""

    recipe: Recipe
    count: int | None
    """The units asked for; None while an import is still reading."""
    shards: list[Shard] = field(default_factory=list)

    @property
    def done(self) -> int:
        """The units in the complete shards."""
        return sum(shard.stop - shard.start for shard in self.shards)

    @property
    def complete(self) -> bool:
        return self.done == self.count

    def rows(self, table: str) -> int:
        return sum(shard.files[table].rows for shard in self.shards if table in shard.files)

    def file_names(self) -> set[str]:
        """The files of the complete shards, relative to the dataset's folder."""
        return {shard.file_name(table) for shard in self.shards for table in shard.files}

    def save(self, folder: Folder) -> None:
        """Write the manifest with one line for each shard, which stays readable when there are thousands."""
        self.shards.sort(key=lambda shard: shard.start)
        settings = {"paipu_format": FORMAT_VERSION, **asdict(self.recipe), "count": self.count}
        unclosed = json.dumps(settings, indent=1, ensure_ascii=False).removesuffix("\n}")
        shards = ",\n  ".join(json.dumps(shard, default=vars) for shard in self.shards)
        folder.write(MANIFEST, f'{unclosed},\n "shards": [\n  {shards}\n ]\n}}\n'.encode())

    @classmethod
    def load(cls, folder: Folder) -> "Manifest":
        """Read and check a folder's manifest."""
        try:
            document = json.loads(folder.read(MANIFEST))
            version = document["paipu_format"]
            if version == FORMAT_VERSION:
                return cls._parsed(document)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            raise InputError(_why_no_dataset(folder)) from None
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(
                Message(
                    "{folder} is no dataset: its manifest.json is damaged or foreign ({cause})",
                    folder=folder.shown,
                    cause=_cause(error),
                )
            ) from None
        raise unknown_format(folder, version, FORMAT_VERSION)

    @classmethod
    def _parsed(cls, document: dict[str, Any]) -> "Manifest":
        manifest = typed(cls, {"recipe": document, "count": document["count"], "shards": document["shards"]})
        manifest.recipe = _checked_recipe(manifest.recipe)
        manifest.shards.sort(key=lambda shard: shard.start)
        _check_shards(manifest)
        return manifest


@dataclass
class _StoredBot:
    """The fields of a bot's description that are checked for their types."""

    name: str
    type: str
    weights: dict[str, float] | None = None
    parameters: dict[str, float] | None = None
    features: dict[str, str] | None = None


@cache
def _type_adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def unknown_format(folder: Folder, version: object, known: int) -> InputError:
    """The error for a folder in a format that this paipu cannot read."""
    return InputError(
        Message(
            "{folder} has format {version}, and this paipu reads format {known}; upgrade it",
            folder=folder.shown,
            version=version,
            known=known,
        )
    )


def typed(kind: Any, document: object) -> Any:
    """The document as a `kind`, with every field's type checked and the missing ones at their defaults."""
    return _type_adapter(kind).validate_json(json.dumps(document), strict=True)


def _checked_recipe(recipe: Recipe) -> Recipe:
    """Check a stored recipe's values, and return it with its names and cards in their usual form."""
    game = game_named(recipe.game)
    typed(list[_StoredBot], recipe.bots)
    if len(recipe.bots) != (0 if recipe.kind in ("hands", "imported") else SEATS):
        raise ValueError(
            Message("bots: {count} do not fit the kind {kind}", count=len(recipe.bots), kind=recipe.kind)
        )
    if recipe.seed is not None or recipe.kind not in ("imported", "replayed"):
        checked_seed(recipe.seed)
    if recipe.level is not None and not (game.first_level and recipe.level in list(PLAIN_RANKS)):
        raise ValueError(Message("level: {given} is none", given=repr(recipe.level)))
    held = parse_hold(recipe.hold, suits_matter=game.suits_matter)
    seats_by_field = {"hold": recipe.hold, "where": recipe.where, "leader": [str(recipe.leader or 0)]}
    for name, seats in seats_by_field.items():
        if not set(seats) <= {str(seat) for seat in range(SEATS)}:
            raise ValueError(Message("{field}: the seats are 0 to 3", field=name))
    hold = {seat: " ".join(held[int(seat)]) for seat in recipe.hold}
    # An option that is newer than the dataset had its default there.
    return replace(recipe, game=game.name, hold=hold, rules=game.rules.of(recipe.rules).as_dict())


def _check_shards(manifest: Manifest) -> None:
    """Check that the shards do not overlap, lie within the count, and list the recipe's tables."""
    recipe = manifest.recipe
    tables = set(recipe.tables)
    if manifest.count is None and recipe.kind != "imported":
        raise ValueError(Message("count: it is missing"))
    bounds = [0]
    for shard in manifest.shards:
        bounds += [shard.start, shard.stop]
    if manifest.count is not None:
        bounds.append(manifest.count)
    if bounds != sorted(bounds):
        raise ValueError(Message("shards overlap, or lie outside the count"))
    # A shard that lost a file's entry would otherwise open with rows missing.
    needed = set() if recipe.kind == "imported" else tables & {"hands", "seats", "deals", "plays"}
    for shard in manifest.shards:
        if not needed <= shard.files.keys() <= tables or any(f.rows < 0 for f in shard.files.values()):
            raise ValueError(
                Message("shards: the one from {start} does not list the right files", start=shard.start)
            )


def _cause(error: Exception) -> str:
    """What is wrong with a manifest, from the error that reading it raised."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"])).removeprefix("recipe.")
        return Message("{key}: {expected}", key=key, expected=first["msg"])
    if isinstance(error, KeyError):
        return Message("it lacks {key}", key=str(error))
    return cause_of(error)


def differences(stored: dict[str, Any], wanted: dict[str, Any]) -> str:
    """A message that names the first few settings that differ. Empty if there are none."""
    old, new = _flattened(stored), _flattened(wanted)
    names = [name for name in old | new if old.get(name) != new.get(name)]
    clauses = [
        Message("{name} is {old}, not {new}", name=name, old=_brief(old.get(name)), new=_brief(new.get(name)))
        for name in names[:_DIFFERENCES_NAMED]
    ]
    if len(names) > _DIFFERENCES_NAMED:
        clauses.append(Message("and more"))
    return with_semicolons(clauses)


def _brief(value: Any, most: int = 90) -> str:
    """A value as JSON, cut to `most` characters."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= most else f"{text[:most]}..."


def _flattened(value: Any, name: str = "") -> dict[str, Any]:
    """The leaves of nested dicts and lists, by dotted names such as `bots.1.name`."""
    if not isinstance(value, dict | list):
        return {name: value}
    leaves: dict[str, Any] = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        leaves |= _flattened(item, f"{name}.{key}" if name else str(key))
    return leaves


def _why_no_dataset(folder: Folder) -> Message:
    """What to say of a folder without a manifest. That of a sweep, for one, has datasets inside it."""
    with suppress(OSError):
        for name in sorted(folder.listing())[:_MOST_ENTRIES_SEARCHED]:
            if f"{name}/{MANIFEST}" in folder.listing(name):
                return Message(
                    "{folder} is no dataset, but holds some; name one, such as {inner}",
                    folder=folder.shown,
                    inner=folder.subfolder(name).shown,
                )
    return Message(
        "{folder} is no dataset: it has no manifest.json; make one with paipu deal, simulate or import",
        folder=folder.shown,
    )
