"""Writing files so that none is left half written, and no work of a user's is lost.

A file is first written as a hidden *draft* in its folder, and then renamed.
"""

import gzip
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO, TypeVar

from simulator.errors import InputError
from simulator.files.checksums import is_as_written, remember_written
from simulator.files.names import check_ending, checked_path, named_format, without_gz
from simulator.language import Message

Result = TypeVar("Result")

SECONDS_OF_PATIENCE = 3.0
"""How long to wait for another program to close a file."""

_DRAFT_OR_ITS_LOCK = re.compile(r"\.(?P<id>[0-9a-f]{32})(\.lock)?\.unfinished")


def patiently(action: Callable[[], Result]) -> Result:
    """Do something to a file, and try again for a while if that is denied.

    Windows denies it while another program has the file open, as antivirus programs and indexers briefly do.
    """
    deadline = time.monotonic() + SECONDS_OF_PATIENCE
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` once the block has ended well."""
    import filelock

    path.parent.mkdir(parents=True, exist_ok=True)
    draft, lock = _draft_and_lock(path.parent, uuid.uuid4().hex)
    with ExitStack() as exits:
        exits.callback(_discard, draft, lock)
        # The lock only tells `remove_dead_drafts` that this process lives, so a disk without locks will do.
        with suppress(OSError, NotImplementedError):
            exits.enter_context(filelock.FileLock(lock, timeout=SECONDS_OF_PATIENCE))
        yield draft
        with patiently(lambda: draft.open("rb+")) as written:
            os.fsync(written.fileno())
        _move(draft, path)


def is_draft(name: str) -> bool:
    """Whether a file's name is that of a draft, or of a draft's lock."""
    return name.startswith(".") and name.endswith(".unfinished")


def remove_dead_drafts(folder: Path) -> None:
    """Remove the drafts that killed processes have left in a folder."""
    import filelock

    found = (_DRAFT_OR_ITS_LOCK.fullmatch(path.name) for path in folder.glob(".*.unfinished"))
    for draft_id in {match["id"] for match in found if match}:
        draft, lock = _draft_and_lock(folder, draft_id)
        with suppress(OSError, NotImplementedError):  # `filelock.Timeout` is an OSError: the writer lives.
            with filelock.FileLock(lock, blocking=False):
                _discard(draft)
            _discard(lock)


def _draft_and_lock(folder: Path, draft_id: str) -> tuple[Path, Path]:
    return folder / f".{draft_id}.unfinished", folder / f".{draft_id}.lock.unfinished"


def _discard(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _move(draft: Path, path: Path) -> None:
    try:
        patiently(lambda: os.replace(draft, path))
    except PermissionError:
        if not path.exists():
            raise
        # Windows lets nobody rename over a file that is kept open, but most readers do let it be written.
        with draft.open("rb") as new, path.open("rb+") as old:
            shutil.copyfileobj(new, old)
            old.truncate()
            os.fsync(old.fileno())


def is_replaceable(path: Path, kind: str = "") -> bool:
    """Whether nothing is lost by writing to `path`: it is new, empty, or a `kind` of file as paipu wrote it."""
    if not path.is_file() or not path.stat().st_size:
        return True
    return bool(kind) and is_as_written(kind, path)


def check_replaceable(out: str | os.PathLike[str], kind: str = "") -> Path:
    """Refuse an output that is a folder or is not replaceable. Return its absolute path."""
    path = Path(checked_path(Message("the output"), out)).expanduser().absolute()
    if path.is_dir():
        raise InputError(Message("{out} is a folder; name a file", out=out))
    if is_replaceable(path, kind):
        return path
    if not kind:
        raise InputError(Message("{out} exists already; remove it, or name a new file", out=out))
    raise InputError(
        Message(
            "{out} holds something other than {kind} exactly as paipu wrote it here;"
            " remove it, or name a new file",
            out=out,
            kind=kind,
        )
    )


@contextmanager
def draft_of(out: str | os.PathLike[str], kind: str = "", *, ending: str = "") -> Iterator[Path]:
    """Like `replacing`, for a file that a user names, to be written in the format of `ending`.

    `kind` is a message such as "a report". An existing file is replaced only if paipu wrote it as that kind and
    nobody has changed it. Without a kind, no file is replaced.
    """
    if ending:
        check_ending(out, ending)
    path = check_replaceable(out, kind)
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device holds nothing to lose.
        return
    path = path.resolve()  # A link stays, and what it points to is replaced.
    remove_dead_drafts(path.parent)
    with replacing(path) as draft:
        yield draft
        check_replaceable(out, kind)  # Somebody may have saved it meanwhile.
        if kind:
            patiently(lambda: remember_written(kind, draft))


@contextmanager
def text_draft_of(
    out: str | os.PathLike[str], kind: str = "", encoding: str = "utf-8", *, ending: str = ""
) -> Iterator[TextIO]:
    """Like `draft_of`, but yield an open text file, which is compressed if its name ends in `.gz`."""
    name = checked_path(Message("the output"), out)
    if ending:
        check_ending(without_gz(name), ending)
    opener = gzip.open if named_format(name) == ".gz" else open
    with draft_of(out, kind) as draft, opener(draft, "wt", encoding=encoding, newline="") as file:
        yield file
