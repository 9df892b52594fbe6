"""Opening a folder for writing: a new dataset, or one to resume, extend or repair."""

import itertools
import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import pyarrow as pa

from simulator.dataset.folder import Folder
from simulator.dataset.health import find_damage, present_files
from simulator.dataset.lock import LOCK, Claim, locked
from simulator.dataset.manifest import MANIFEST, Manifest, Recipe, Shard, differences
from simulator.dataset.shards import ShardWriter
from simulator.errors import InputError
from simulator.files.atomic import is_draft

log = logging.getLogger("paipu")

_SHARD_FILE = re.compile(r"\w+/\d{12,}-\d{12,}\.parquet")
_DESKTOP_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep"}
_SAVING_SHARE = 0.02


class DatasetWriter:
    """Records shards in the manifest, which is what makes them count."""

    def __init__(self, folder: Folder, manifest: Manifest, claim: Claim) -> None:
        self.folder, self.manifest, self.claim = folder, manifest, claim
        self.saved = manifest.done
        self._next_save = 0.0

    def record(self, shard: Shard) -> None:
        self.manifest.shards.append(shard)
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        began = time.monotonic()
        self.claim.confirm()
        self.manifest.save(self.folder)
        self.saved = self.manifest.done
        # A manifest of many thousand shards is saved less often, so that time stays linear in size.
        if len(self.manifest.shards) > 500:
            self._next_save = began + (time.monotonic() - began) / _SAVING_SHARE


def existing_manifest(folder: Folder, recipe: Recipe, count: int | None) -> Manifest | None:
    """The manifest of the dataset to carry on with, or None for a new one. Anything else is refused."""
    for path in (Path(folder.root), *Path(folder.root).parents) if folder.is_local else ():
        if path.is_file():
            raise InputError(f"{path} is a file; name a new or empty folder")
    names = [n for n in folder.listing() if n not in {LOCK, *_DESKTOP_LITTER} and not is_draft(n)]
    if not names:
        return None
    if MANIFEST not in names:
        raise InputError(f"{folder} holds something else ({min(names)}); name a new or empty folder")
    manifest = Manifest.load(folder)
    is_same_import = recipe.kind == "imported" and manifest.recipe == recipe
    if is_same_import and (not manifest.complete or find_damage(folder, manifest, thorough=True)):
        return None  # An import cannot be resumed, so one that was killed or damaged starts afresh.
    if recipe.kind in ("imported", "replayed"):
        raise InputError(f"{folder} already holds a dataset; name a new or empty folder")
    if named := differences(asdict(manifest.recipe), asdict(recipe)):
        raise InputError(
            f"{folder} holds another run, whose {named}; repeat its settings or name a new folder"
        )
    if count is not None and any(shard.stop > count for shard in manifest.shards):
        raise InputError(
            f"{folder} already holds more than was asked for, and nothing is ever deleted;"
            f" its count is {manifest.count:,}"
        )
    return manifest


@contextmanager
def writing(folder: Folder, recipe: Recipe, count: int | None) -> Iterator[DatasetWriter]:
    """Lock the folder and yield its writer. Whatever was recorded is saved, however the block ends."""
    # Asked before the lock as well, so that a refused folder is not even given a lock file.
    existing_manifest(folder, recipe, count)
    with locked(folder) as claim:
        found = existing_manifest(folder, recipe, count)
        writer = DatasetWriter(folder, found or Manifest(recipe, count), claim)
        if found is None or _forget_damaged(folder, found) or found.count != count:
            writer.manifest.count = count
            writer.save()
        _remove_leftovers(folder, writer.manifest)
        try:
            yield writer
        finally:
            if writer.saved != writer.manifest.done or writer.manifest.count != count:
                writer.save()
        claim.confirm()
        _remove_leftovers(folder, writer.manifest)


def save_apart(folder: Folder, recipe: Recipe, deals: dict[str, pa.Table]) -> Folder:
    """Write single deals as a new dataset in a subfolder, which the dataset around it ignores."""
    taken = folder.listing()
    name = next(name for number in itertools.count(1) if (name := f"broken-match-{number}") not in taken)
    apart, count = folder.subfolder(name), deals["deals"].num_rows
    with writing(apart, replace(recipe, kind="replayed"), count) as writer:
        shard = ShardWriter(apart, recipe, 0)
        shard.add(deals)
        writer.record(shard.finish(count))
    return apart


def _forget_damaged(folder: Folder, manifest: Manifest) -> bool:
    # Reading everything back is cheap on a disk, and an object store guards its own bytes.
    damaged = find_damage(folder, manifest, thorough=folder.is_local)
    for damage in damaged:
        log.warning("%s; making that shard again", damage)
    starts = {damage.shard.start for damage in damaged}
    manifest.shards = [shard for shard in manifest.shards if shard.start not in starts]
    return bool(damaged)


def _remove_leftovers(folder: Folder, manifest: Manifest) -> None:
    """Files of a run that was killed would show as extra rows to anyone who reads a table's folder."""
    recorded = {shard.file_name(table) for shard in manifest.shards for table in shard.files}
    for name in (folder.listing() | present_files(folder, manifest)).keys() - recorded:
        if is_draft(name.rpartition("/")[2]) or _SHARD_FILE.fullmatch(name):
            folder.remove(name)
