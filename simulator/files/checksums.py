"""Telling a file that is as paipu wrote it from one that somebody has made or changed.

The checksum of each file written is kept in the cache, as the name of an empty file: CSV and pictures have no
place for one. Where the cache is lost, files are merely not replaced.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from simulator.files.cache import cache_home


def remember_written(kind: str, content: Path | bytes) -> None:
    """Note that paipu wrote this file, or these bytes, as a `kind` of file such as "a report"."""
    note = _note_of(kind, content)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()


def is_as_written(kind: str, file: Path) -> bool:
    """Whether paipu wrote exactly what the file holds, as this `kind` of file."""
    return _note_of(kind, file).exists()


def _note_of(kind: str, content: Path | bytes) -> Path:
    if isinstance(content, bytes):
        checksum = hashlib.sha256(content)
    else:
        with content.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256")
    checksum.update(kind.encode())
    return cache_home() / "written" / checksum.hexdigest()
