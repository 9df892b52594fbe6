"""One writer to a folder at a time. A writer that died holds nothing."""

import json
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import filelock

from simulator.dataset.folder import Folder
from simulator.errors import InputError

LOCK = ".lock"
LEASE_SECONDS = 60


def locked(folder: Folder) -> AbstractContextManager[None]:
    return _file_lock(folder) if folder.is_local else _lease(folder)


def _busy(folder: Folder, detail: str = "") -> InputError:
    return InputError(f"another run is writing {folder}{detail}; wait for it, or choose another folder")


@contextmanager
def _file_lock(folder: Folder) -> Iterator[None]:
    """The operating system lets go of this lock when its process ends."""
    os.makedirs(folder.root, exist_ok=True)
    lock = filelock.FileLock(folder.path(LOCK), blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise _busy(folder) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _lease(folder: Folder) -> Iterator[None]:
    """An object store has no locks, so the writer keeps renewing a file that names it."""
    me = {"host": socket.gethostname(), "pid": os.getpid(), "id": uuid.uuid4().hex}

    def sign(mode: str) -> None:
        folder.fs.pipe_file(folder.path(LOCK), json.dumps({**me, "time": time.time()}).encode(), mode=mode)

    holder = _holder(folder)
    if holder is not None:
        if _is_alive(holder):
            raise _busy(folder, f" from {holder['host']} (a dead run's claim lapses in {LEASE_SECONDS} s)")
        folder.remove(LOCK)
    try:
        sign("create")
    except FileExistsError:
        raise _busy(folder) from None

    released = threading.Event()

    def renew() -> None:
        while not released.wait(LEASE_SECONDS / 6):
            with suppress(OSError):
                sign("overwrite")

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        released.set()
        renewer.join()
        with suppress(OSError):
            folder.remove(LOCK)


def _holder(folder: Folder) -> dict[str, Any] | None:
    try:
        return json.loads(folder.read(LOCK))
    except FileNotFoundError:
        return None
    except ValueError:
        # The empty lock file of a dataset that was copied from a disk.
        return {"host": "", "time": 0}


def _is_alive(holder: dict[str, Any]) -> bool:
    if time.time() - holder["time"] > LEASE_SECONDS:
        return False
    if holder["host"] == socket.gethostname() and os.name == "posix":
        try:
            os.kill(holder["pid"], 0)
        except ProcessLookupError:
            return False
        except PermissionError:
            pass
    return True
