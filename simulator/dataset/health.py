"""Checking a dataset's files against its manifest."""

import zlib
from dataclasses import dataclass

from simulator.dataset.folder import FileInfo, Folder
from simulator.dataset.manifest import Manifest, Shard


@dataclass(frozen=True)
class Damage:
    shard: Shard
    file: str
    problem: str

    def __str__(self) -> str:
        return f"{self.file} {self.problem}"


def present_files(folder: Folder, manifest: Manifest) -> dict[str, FileInfo]:
    return {name: info for table in manifest.recipe.tables for name, info in folder.listing(table).items()}


def find_damage(folder: Folder, manifest: Manifest, *, thorough: bool) -> list[Damage]:
    """Missing, cut and altered files. Unless `thorough`, a file untouched since it was written is not read."""
    present = present_files(folder, manifest)
    found = []
    for shard in manifest.shards:
        for table, recorded in shard.files.items():
            name = shard.file_name(table)
            info = present.get(name)
            if info is None:
                found.append(Damage(shard, name, "is missing"))
            elif info.size != recorded.size:
                found.append(Damage(shard, name, f"has {info.size:,} bytes, not {recorded.size:,}"))
            elif (thorough or info.stamp != recorded.stamp) and zlib.crc32(
                folder.read(name)
            ) != recorded.crc32:
                found.append(Damage(shard, name, "is damaged: its checksum is wrong"))
    return found
