"""Checking a dataset's files against its manifest."""

import zlib
from dataclasses import dataclass

from simulator.dataset.folder import FileInfo, Folder
from simulator.dataset.manifest import Manifest, Shard, ShardFile
from simulator.language import Message


@dataclass(frozen=True)
class Damage:
    """A file that is not as the manifest records it. `problem` is a message that follows the file's name."""

    shard: Shard
    file: str
    problem: str

    def message(self) -> Message:
        return Message("{file} {problem}", file=self.file, problem=self.problem)


def present_files(folder: Folder, manifest: Manifest) -> dict[str, FileInfo]:
    """Whatever the tables' folders hold, whether the manifest lists it or not."""
    return {name: info for table in manifest.recipe.tables for name, info in folder.listing(table).items()}


def find_damage(folder: Folder, manifest: Manifest, *, thorough: bool) -> list[Damage]:
    """Find missing, cut and altered files. Unless `thorough`, one whose stamp is unchanged is not read."""
    present = present_files(folder, manifest)
    found = []
    for shard in manifest.shards:
        for table, recorded in shard.files.items():
            name = shard.file_name(table)
            if problem := file_problem(folder, name, recorded, present.get(name), thorough=thorough):
                found.append(Damage(shard, name, problem))
    return found


def file_problem(
    folder: Folder, name: str, recorded: ShardFile, info: FileInfo | None, *, thorough: bool
) -> str | None:
    """How a file differs from its record, if it does. `info` is its entry in the folder's listing."""
    if info is None:
        return Message("is missing")
    if info.size != recorded.size:
        return Message("has {size:,} bytes, not {due:,}", size=info.size, due=recorded.size)
    if (thorough or info.stamp != recorded.stamp) and zlib.crc32(folder.read(name)) != recorded.crc32:
        return Message("is damaged: its checksum is wrong")
    return None
