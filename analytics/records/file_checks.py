"""Checking a dataset's files against its manifest, for `verify`."""

from dataclasses import replace

from simulator.dataset.folder import Folder
from simulator.dataset.health import Damage, find_damage, present_files
from simulator.dataset.manifest import MANIFEST, Manifest
from simulator.dataset.shards import read_shard_file
from simulator.language import Message
from simulator.referee.written import Fault


def check_files(folder: Folder, manifest: Manifest) -> tuple[list[Fault], Manifest]:
    """Return the faults, and a manifest of the shards that can still be read, altered or not."""
    damaged = find_damage(folder, manifest, thorough=True)
    faults = [
        Fault(Message("the file {problem}", problem=damage.problem), file=damage.file) for damage in damaged
    ]
    if manifest.complete:
        # While a run is under way, a file may well be there before the manifest lists it.
        unlisted = present_files(folder, manifest).keys() - manifest.file_names()
        strays = sorted(name for name in unlisted if name.endswith(".parquet"))
        faults += [Fault(Message("the manifest does not list this file"), file=name) for name in strays]
        starts = [shard.start for shard in manifest.shards]
        stops = [shard.stop for shard in manifest.shards]
        if starts != [0, *stops][:-1]:
            faults.append(Fault(Message("the shards do not follow on from one another"), file=MANIFEST))
    lost = {damage.shard.start for damage in damaged if not _is_readable(folder, manifest, damage)}
    return faults, replace(manifest, shards=[shard for shard in manifest.shards if shard.start not in lost])


def _is_readable(folder: Folder, manifest: Manifest, damage: Damage) -> bool:
    """Whether a damaged file is still Parquet with all its columns, so that its rows can be checked."""
    table = manifest.recipe.tables[damage.file.partition("/")[0]]
    rows = read_shard_file(folder, damage.file)
    return rows is not None and all(column.name in rows.column_names for column in table.stored)
