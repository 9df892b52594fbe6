"""Opening a folder for writing: a new dataset, or one to resume, extend or repair."""

import itertools
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

import pyarrow as pa

from simulator.dataset.folder import Folder
from simulator.dataset.health import find_damage, present_files
from simulator.dataset.lock import LOCK, Claim, locked
from simulator.dataset.manifest import MANIFEST, SHARD_FILE_NAME, Manifest, Recipe, Shard, differences
from simulator.dataset.shards import ShardWriter, read_shard_file
from simulator.dataset.views_file import ViewsFile
from simulator.errors import InputError
from simulator.files.atomic import SECONDS_OF_PATIENCE, is_draft, remove_dead_drafts
from simulator.language import Message, say

log = logging.getLogger("paipu")

_DESKTOP_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep"}
_SAVING_SHARE = 0.02
"""The share of a run's time that saving its manifest may take, where saving is slow."""
_MANY_SHARDS = 500


class DatasetWriter:
    """Records shards in the manifest, which is what makes them count. `saved` is the units saved so far."""

    def __init__(self, folder: Folder, manifest: Manifest, claim: Claim) -> None:
        self.folder = folder
        self.manifest = manifest
        self.claim = claim
        self.saved = manifest.done
        self._views_file = ViewsFile(folder, manifest)
        self._next_save = 0.0

    def record(self, shard: Shard) -> None:
        """Add a shard to the manifest, and save that unless it was saved too recently."""
        self.manifest.shards.append(shard)
        began = time.monotonic()
        if began < self._next_save:
            return
        with suppress(
            PermissionError
        ):  # Another program has the file open. A later save will make up for it.
            self.save()
        seconds = time.monotonic() - began
        # Saving a long manifest after every shard would take time quadratic in the dataset's size.
        if len(self.manifest.shards) > _MANY_SHARDS or seconds >= SECONDS_OF_PATIENCE:
            self._next_save = began + seconds / _SAVING_SHARE

    def save(self) -> None:
        self.claim.confirm()
        self.manifest.save(self.folder)
        self._views_file.write(self.manifest)
        self.saved = self.manifest.done


def manifest_unless_empty(folder: Folder) -> Manifest | None:
    """The manifest of a folder to write to, or None if it is new or empty. Other contents are refused."""
    if folder.is_local:
        for path in (Path(folder.root), *Path(folder.root).parents):
            if path.is_file():
                raise InputError(Message("{path} is a file; name a new or empty folder", path=str(path)))
    names = [name for name in folder.listing().keys() - {LOCK, *_DESKTOP_LITTER} if not is_draft(name)]
    if not names:
        return None
    if MANIFEST not in names:
        raise InputError(
            Message(
                "{folder} holds something else ({name}); name a new or empty folder",
                folder=folder.shown,
                name=min(names),
            )
        )
    return Manifest.load(folder)


def existing_manifest(folder: Folder, recipe: Recipe, count: int | None) -> Manifest | None:
    """The manifest of the dataset to carry on with, or None for a new one. Anything else is refused."""
    manifest = manifest_unless_empty(folder)
    if manifest is None:
        return None
    if not recipe.can_resume:
        raise InputError(
            Message("{folder} already holds a dataset; name a new or empty folder", folder=folder.shown)
        )
    digests = {manifest.recipe.hands_digest, recipe.hands_digest}
    if manifest.recipe.hands_from == recipe.hands_from and len(digests - {None}) > 1:
        raise InputError(
            Message(
                "{source} has changed since {folder} began to play its hands; name a new folder",
                source=recipe.hands_from,
                folder=folder.shown,
            )
        )
    if named := differences(asdict(manifest.recipe), asdict(recipe)):
        raise InputError(
            Message(
                "{folder} holds another run, whose {differences}; repeat its settings or name a new folder",
                folder=folder.shown,
                differences=named,
            )
        )
    if count is not None and any(shard.stop > count for shard in manifest.shards):
        raise InputError(
            Message(
                "{folder} already holds more than was asked for, and nothing is ever deleted;"
                " its count is {count:,}",
                folder=folder.shown,
                count=manifest.count,
            )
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
        remove_leftovers(folder, writer.manifest)
        try:
            yield writer
        finally:
            if writer.saved != writer.manifest.done or writer.manifest.count != count:
                writer.save()
        claim.confirm()
        remove_leftovers(folder, writer.manifest)


def save_apart(folder: Folder, recipe: Recipe, deals: dict[str, pa.Table]) -> Folder:
    """Write single deals as a new dataset in a subfolder, which the dataset around it ignores."""
    taken = folder.listing()
    name = next(name for number in itertools.count(1) if (name := f"broken-match-{number}") not in taken)
    apart = folder.subfolder(name)
    count = deals["deals"].num_rows
    with writing(apart, replace(recipe, kind="replayed"), count) as writer:
        shard = ShardWriter(apart, recipe, 0)
        shard.add(deals)
        writer.record(shard.finish(count))
    return apart


def _forget_damaged(folder: Folder, manifest: Manifest) -> bool:
    """Drop the shards with damaged files from the manifest, to be played again. Return whether there were any."""
    # Reading everything back is cheap on a disk, and an object store guards its own bytes.
    damaged = find_damage(folder, manifest, thorough=folder.is_local)
    for damage in damaged:
        log.warning("%s", say("{damage}; making that shard again", damage=damage.message()))
    starts = {damage.shard.start for damage in damaged}
    irreplaceable = {damage.file for damage in damaged}  # Somebody may have edited them.
    if any(bot["type"] == "remote" for bot in manifest.recipe.bots):  # Their play cannot be repeated.
        irreplaceable |= {damage.shard.file_name(table) for damage in damaged for table in damage.shard.files}
    for name in sorted(irreplaceable):
        if read_shard_file(folder, name) is not None:
            _keep_copy(folder, name)
    manifest.shards = [shard for shard in manifest.shards if shard.start not in starts]
    return bool(damaged)


def _keep_copy(folder: Folder, name: str) -> None:
    """Copy a shard's file to the top of the dataset, where no reader takes it for part of a table."""
    taken = folder.listing()
    copies = (f"{name.replace('/', '-')}.kept-{number}" for number in itertools.count(1))
    copy = next(copy for copy in copies if copy not in taken)
    folder.write(copy, folder.read(name))
    log.warning(
        say("{file} is written afresh; the one that was there is kept as {name}", file=name, name=copy)
    )


def remove_leftovers(folder: Folder, manifest: Manifest) -> None:
    """Remove the drafts and unrecorded shards of a run that was killed.

    They would show as extra rows to anyone who reads a table's folder.
    """
    for name in present_files(folder, manifest).keys() - manifest.file_names():
        if is_draft(name.rpartition("/")[2]) or SHARD_FILE_NAME.fullmatch(name):
            folder.remove(name)
    if folder.is_local:
        remove_dead_drafts(Path(folder.root))
