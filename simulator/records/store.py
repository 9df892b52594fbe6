"""Writing imported deals to a dataset, a bounded batch at a time."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import pyarrow as pa

from simulator.dataset.folder import Folder
from simulator.dataset.health import find_damage, present_files
from simulator.dataset.lock import locked
from simulator.dataset.manifest import MANIFEST, SHARD_FILE_NAME, Manifest, Recipe
from simulator.dataset.shards import ShardWriter, read_shard_file, write_shard_file
from simulator.dataset.views_file import VIEWS_FILE, ViewsFile
from simulator.dataset.writer import (
    DatasetWriter,
    existing_manifest,
    manifest_unless_empty,
    remove_leftovers,
    writing,
)
from simulator.errors import InputError
from simulator.language import Message, say

log = logging.getLogger("paipu")

DEALS_PER_SHARD = 10_000

Batches = Iterator[tuple[int, dict[str, pa.Table]]]
"""The number of deals in each, and their rows."""


def store(folder: Folder, recipe: Recipe, batches: Batches) -> None:
    """Write an import to a new folder, or mend the same import in a folder where it was killed or damaged."""
    if not _holds_broken_import(folder, recipe):
        _write_new(folder, recipe, batches)
        return
    with tempfile.TemporaryDirectory(prefix="paipu-import-") as temporary:
        whole = Folder(temporary)
        if _write_new(whole, recipe, batches):
            _mend(folder, whole)


def _holds_broken_import(folder: Folder, recipe: Recipe) -> bool:
    manifest = manifest_unless_empty(folder)
    if manifest is None or manifest.recipe != recipe:
        return False
    return not manifest.complete or bool(find_damage(folder, manifest, thorough=True))


def _write_new(folder: Folder, recipe: Recipe, batches: Batches) -> bool:
    """Write a new dataset, and return whether there were any deals to make one of.

    An import cannot be resumed, so one that fails takes its files away again.
    """
    existing_manifest(folder, recipe, None)
    with_deals = ((deals, tables) for deals, tables in batches if deals)
    if (first := next(with_deals, None)) is None:
        return False
    writer = None
    was_there = not folder.is_local or os.path.isdir(folder.root)
    try:
        with writing(folder, recipe, None) as writer:
            writer.manifest.count = _write_shards(writer, chain([first], with_deals))
    except BaseException:
        if writer is not None:
            _remove(writer, keep_folder=was_there)
        raise
    return True


def _write_shards(writer: DatasetWriter, batches: Batches) -> int:
    """Write and record the batches as shards, and return the number of deals."""
    count = start = 0
    shard = ShardWriter(writer.folder, writer.manifest.recipe, start)
    for deals, tables in batches:
        if count - start >= DEALS_PER_SHARD:
            writer.record(shard.finish(count))
            log.warning("%s", say("{n:,} deals so far", n=count))
            start = count
            shard = ShardWriter(writer.folder, writer.manifest.recipe, start)
        shard.add(tables)
        count += deals
    writer.record(shard.finish(count))
    return count


def _remove(writer: DatasetWriter, *, keep_folder: bool) -> None:
    """Remove what a failed import has written, as far as that can be done."""
    folder = writer.folder
    shard_files = filter(SHARD_FILE_NAME.fullmatch, present_files(folder, writer.manifest))
    for name in [*shard_files, VIEWS_FILE, MANIFEST]:
        with suppress(OSError):
            folder.remove(name)
    if folder.is_local:
        for name in [*writer.manifest.recipe.tables, *([] if keep_folder else [""])]:
            with suppress(OSError):
                os.rmdir(folder.path(name))


def _mend(broken: Folder, whole: Folder) -> None:
    """Copy a whole import over a broken one, if that loses nothing."""
    manifest = Manifest.load(whole)
    with locked(broken) as claim:
        if name := _file_that_would_be_lost(broken, whole, manifest):
            raise InputError(
                Message(
                    "{folder} already holds a dataset, unfinished or damaged, whose {file} has other rows than"
                    " these records give; name a new folder",
                    folder=broken.shown,
                    file=name,
                )
            )
        for shard in manifest.shards:
            for table, file in shard.files.items():
                name = shard.file_name(table)
                shard.files[table] = write_shard_file(broken, name, whole.read(name), file.rows)
        claim.confirm()
        manifest.save(broken)
        ViewsFile(broken, manifest).write(manifest)
        remove_leftovers(broken, manifest)


def _file_that_would_be_lost(broken: Folder, whole: Folder, manifest: Manifest) -> str | None:
    """The first file of the broken import that the whole one, which has this `manifest`, does not repeat.

    A file that can be read must have the same rows, so one that somebody has edited is safe too. Of one that
    cannot be read, only the number of rows is known.
    """
    row_counts = _row_counts(manifest)
    for name, count in _row_counts(Manifest.load(broken)).items():
        if row_counts.get(name) != count:
            return name
    for name in sorted(filter(SHARD_FILE_NAME.fullmatch, present_files(broken, manifest))):
        rows = read_shard_file(broken, name)
        if rows is not None and not (name in row_counts and rows.equals(read_shard_file(whole, name))):
            return name
    return None


def _row_counts(manifest: Manifest) -> dict[str, int]:
    """The number of rows in each file, by its name."""
    return {
        shard.file_name(table): file.rows for shard in manifest.shards for table, file in shard.files.items()
    }
