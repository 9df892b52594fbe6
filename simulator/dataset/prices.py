"""A dataset's stored prices: Parquet files in `prices/`, and `prices.json`, which lists them and their model.

A file's name has a digest of its model, and of the rules and the shard that it prices. So a shard that is made
again with other rows, or another model, finds no file under its name.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from simulator.dataset.folder import Folder
from simulator.dataset.health import file_problem
from simulator.dataset.manifest import Manifest, Shard, ShardFile, typed
from simulator.errors import InputError
from simulator.games import game_named
from simulator.language import Message
from simulator.schema.prices import PRICES

PRICES_FORMAT = 1
PRICES_INDEX = "prices.json"
PRICE_FILE_NAME = re.compile(rf"{PRICES}/\d{{12,}}-\d{{4,}}-[0-9a-f]{{16}}\.parquet")
DEALS_IN_A_PIECE = 2048
"""It is part of the format."""


class NoPrices(InputError):
    """A dataset has no prices, or not for all its deals."""


class Piece(NamedTuple):
    """The deals of one file of prices: in order of id, `deals` of a shard's from the place `first` on."""

    shard: Shard
    first: int
    deals: int
    file_name: str


@dataclass(frozen=True)
class PriceFile(ShardFile):
    """What the index records of one file. `deals` counts those of its piece that could be priced."""

    deals: int


@dataclass
class PriceIndex:
    """The contents of `prices.json`."""

    model: str
    """The model's name."""
    digest: str
    files: dict[str, PriceFile] = field(default_factory=dict)

    def pieces(self, manifest: Manifest) -> Iterator[Piece]:
        """The pieces that make up a dataset, with the names that their files have under this model."""
        # Options at their defaults are left out, so that a new option changes no name.
        rules = game_named(manifest.recipe.game).rules.of(manifest.recipe.rules).changes()
        for shard in manifest.shards:
            if "plays" not in shard.files:
                continue
            checksums = {table: [file.size, file.crc32] for table, file in shard.files.items()}
            source = json.dumps([self.digest, rules, checksums], sort_keys=True)
            key = hashlib.sha256(source.encode()).hexdigest()[:16]
            deals = shard.files["deals"].rows
            for number, first in enumerate(range(0, deals, DEALS_IN_A_PIECE)):
                name = f"{PRICES}/{shard.start:012d}-{number:04d}-{key}.parquet"
                yield Piece(shard, first, min(DEALS_IN_A_PIECE, deals - first), name)

    def forget_stale(self, folder: Folder, manifest: Manifest, *, thorough: bool) -> None:
        """Drop the files that belong to no piece of the dataset, or are damaged. `thorough` is as in `find_damage`."""
        wanted = {piece.file_name for piece in self.pieces(manifest)}
        present = folder.listing(PRICES)
        self.files = {
            name: file
            for name, file in sorted(self.files.items())
            if name in wanted and not file_problem(folder, name, file, present.get(name), thorough=thorough)
        }

    def missing(self, manifest: Manifest) -> list[Piece]:
        """The pieces that have no file."""
        return [piece for piece in self.pieces(manifest) if piece.file_name not in self.files]

    def is_whole(self, manifest: Manifest) -> bool:
        """Whether its files are just those of the dataset's pieces."""
        return bool(self.files) and self.files.keys() == {piece.file_name for piece in self.pieces(manifest)}

    def save(self, folder: Folder) -> None:
        document = {"paipu_prices_format": PRICES_FORMAT, **vars(self)}
        folder.write(PRICES_INDEX, json.dumps(document, default=vars, indent=1, ensure_ascii=False).encode())

    @classmethod
    def load(cls, folder: Folder) -> "PriceIndex | None":
        """Read a folder's index, if it has one."""
        try:
            document = json.loads(folder.read(PRICES_INDEX))
            version = document["paipu_prices_format"]
            if version == PRICES_FORMAT:
                return typed(cls, document)
        except FileNotFoundError:
            return None
        except (ValueError, LookupError, TypeError, RecursionError, IsADirectoryError):
            raise NoPrices(
                Message(
                    "the prices.json of {folder} is damaged or foreign; move it away, and run paipu annotate",
                    folder=folder.shown,
                )
            ) from None
        raise NoPrices(
            Message(
                "the prices of {folder} have format {version}, and this paipu reads format {known}; upgrade it",
                folder=folder.shown,
                version=version,
                known=PRICES_FORMAT,
            )
        )


class Prices(NamedTuple):
    """The prices of all a dataset's deals, and the folder that holds them."""

    folder: Folder
    listed: PriceIndex


def whole_prices(folder: Folder, manifest: Manifest) -> Prices:
    """A dataset's prices. Unless all its deals have them, `NoPrices` says why not."""
    index = PriceIndex.load(folder)
    if index is None:
        raise NoPrices(Message("{folder} has no prices; run paipu annotate on it", folder=folder.shown))
    index.forget_stale(folder, manifest, thorough=False)
    if not index.is_whole(manifest):
        raise NoPrices(
            Message(
                "{folder} lacks the prices of {missing:,} of its {deals:,} deals; run paipu annotate on it again,"
                " with the model {model}",
                folder=folder.shown,
                missing=sum(piece.deals for piece in index.missing(manifest)),
                deals=manifest.rows("deals"),
                model=index.model,
            )
        )
    return Prices(folder, index)


def prices_if_whole(folder: Folder, manifest: Manifest) -> Prices | None:
    """A dataset's prices, if all its deals have them."""
    try:
        return whole_prices(folder, manifest)
    except NoPrices:
        return None
