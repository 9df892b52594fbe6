"""A dataset's folder, on disk or at an fsspec URL."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import fsspec
from fsspec.implementations.local import LocalFileSystem

from simulator.errors import InputError
from simulator.files.atomic import patiently, replacing
from simulator.language import Message

Location = str | os.PathLike[str]
Result = TypeVar("Result")


@dataclass(frozen=True)
class FileInfo:
    """What a folder's listing says of a file."""

    size: int
    stamp: str
    """Changes whenever the file is written: its time on a disk, its ETag in an object store."""


class Folder:
    """Reads and writes the files of one folder, by names relative to it. No character in a name is a pattern.

    `shown` is the location as the user gave it, and `root` its absolute path in the file system `fs`.
    """

    def __init__(self, location: Location) -> None:
        shown = os.fspath(location) if isinstance(location, os.PathLike) else location
        if not isinstance(shown, str) or "\0" in shown:
            raise InputError(
                Message("a dataset's folder is a path or a URL, not {given}", given=repr(location))
            )
        self.shown = shown
        if not self.shown:
            raise InputError(Message("the folder's name is empty"))
        if "://" in self.shown:
            try:
                self.fs, root = fsspec.core.url_to_fs(self.shown, use_listings_cache=False)
            except (ImportError, ValueError) as error:
                raise InputError(
                    Message("cannot reach {folder}: {cause}", folder=self.shown, cause=str(error))
                ) from None
        else:
            self.fs = LocalFileSystem()
            root = os.path.abspath(os.path.expanduser(self.shown))
        self.root: str = root.rstrip("/")
        self.is_local = isinstance(self.fs, LocalFileSystem)

    def __str__(self) -> str:
        return self.shown

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker has its own working directory and its own credentials.
        return Folder, (self.root if self.is_local else self.shown,)

    def subfolder(self, name: str) -> "Folder":
        return Folder(f"{self.shown.rstrip('/')}/{name}")

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def read(self, name: str) -> bytes:
        return self._request(lambda: self.fs.cat_file(self.path(name)))

    def write(self, name: str, content: bytes | memoryview) -> None:
        """Write or replace a file, so that readers see the whole of it or none."""
        if self.is_local:
            with replacing(Path(self.path(name))) as draft:
                draft.write_bytes(content)
        else:
            self.put(name, bytes(content), replace=True)

    def put(self, name: str, content: bytes, *, replace: bool) -> None:
        """Store an object in one request. Without `replace`, it is a conditional write.

        A store that has conditional writes then raises FileExistsError if the object is there.
        """
        mode = "overwrite" if replace else "create"
        self._request(lambda: self.fs.pipe_file(self.path(name), content, mode=mode))

    def remove(self, name: str) -> None:
        self._request(lambda: self.fs.rm_file(self.path(name)))

    def info(self, name: str) -> FileInfo:
        return _file_info(self._request(lambda: self.fs.info(self.path(name))))

    def listing(self, subfolder: str = "") -> dict[str, FileInfo]:
        """The entries of the folder, or of one inside it, by their names relative to the folder."""
        path = self.path(subfolder).rstrip("/") or "/"
        try:
            entries = self._request(lambda: self.fs.ls(path, detail=True))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        prefix = f"{subfolder}/" if subfolder else ""
        return {prefix + entry["name"].rstrip("/").rsplit("/", 1)[-1]: _file_info(entry) for entry in entries}

    def _request(self, action: Callable[[], Result]) -> Result:
        """Call the file system, and raise any failure as an OSError.

        Each store's library has errors of its own, for missing credentials or a dead endpoint.
        """
        try:
            return patiently(action) if self.is_local else action()
        except OSError:
            raise
        except Exception as error:
            raise ConnectionError(
                Message("cannot reach {folder}: {cause}", folder=self.shown, cause=str(error))
            ) from error


def _file_info(entry: dict[str, Any]) -> FileInfo:
    stamp = next((entry[key] for key in ("ETag", "etag", "mtime", "created") if key in entry), "")
    return FileInfo(entry.get("size") or 0, str(stamp).strip('"'))
