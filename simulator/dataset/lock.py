"""Letting only one process write a dataset at a time: a file lock on a disk, and a lease in an object store."""

import json
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, NamedTuple

import filelock

from simulator.dataset.folder import Folder
from simulator.errors import InputError, cause_of
from simulator.language import Message

LOCK = ".lock"
LEASE_SECONDS = 60
"""A lease that has not been renewed for this long has lapsed."""
_RENEWALS_PER_LEASE = 6
SECONDS_FOR_RIVALS = 2.0
"""The time that a run which started at the same moment may take to write its own lease."""


class LeaseLost(InputError):
    """Another writer has taken the folder over, so this one may write nothing more."""


class Claim:
    """A writer's hold on its folder. That of a disk cannot be lost, so its methods do nothing."""

    def check(self) -> None:
        """Raise `LeaseLost` if the claim is known to be lost. This costs nothing."""

    def confirm(self) -> None:
        """Ask the store, and raise `LeaseLost` if the claim is lost."""


def locked(folder: Folder) -> AbstractContextManager[Claim]:
    """Hold the folder for writing within a block, or refuse it if another run does. A dead run holds nothing."""
    return _file_lock(folder) if folder.is_local else _Lease(folder)


def _busy(folder: Folder) -> InputError:
    return InputError(
        Message("another run is writing {folder}; wait for it, or choose another folder", folder=folder.shown)
    )


@contextmanager
def _file_lock(folder: Folder) -> Iterator[Claim]:
    """Take a lock that the operating system releases when its process ends."""
    os.makedirs(folder.root, exist_ok=True)
    lock = filelock.FileLock(folder.path(LOCK), blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise _busy(folder) from None
    try:
        yield Claim()
    finally:
        lock.release()


class _Holder(NamedTuple):
    """What a lease's file says: who holds it, and when that run last renewed it."""

    host: Any
    pid: int
    id: Any
    time: float

    def is_alive(self) -> bool:
        if time.time() - self.time > LEASE_SECONDS:
            return False
        # On Windows, `os.kill` would stop the process.
        if self.host == socket.gethostname() and os.name == "posix":
            try:
                os.kill(self.pid, 0)
            except ProcessLookupError:
                return False
            except PermissionError:
                pass  # It is another user's.
        return True


class _Lease(Claim):
    """A small file that names the writer, and that a thread keeps renewing. An object store has no locks."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._id = uuid.uuid4().hex
        self._is_lost = False
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> Claim:
        try:
            self._acquire()
        except (FileExistsError, LeaseLost):
            raise _busy(self._folder) from None
        except OSError as error:
            raise InputError(
                Message("cannot write to {folder}: {cause}", folder=self._folder.shown, cause=cause_of(error))
            ) from None
        self._renewer.start()
        return self

    def __exit__(self, *details: object) -> None:
        self._released.set()
        self._renewer.join()
        with suppress(OSError, LeaseLost):
            self.confirm()
            self._folder.remove(LOCK)

    def check(self) -> None:
        if self._is_lost:
            raise LeaseLost(
                Message(
                    "this run lost its lease on {folder} to another writer, and has stopped",
                    folder=self._folder.shown,
                )
            )

    def confirm(self) -> None:
        holder = self._holder()
        if holder is None or holder.id != self._id:
            self._is_lost = True
        self.check()

    def _acquire(self) -> None:
        """Write the lease, such that of several runs that start together only one goes on."""
        if self._check_no_rival():
            self._folder.remove(LOCK)
        if self._write_exclusively():
            return
        # Without conditional writes, the lease that is written last wins.
        self._check_no_rival()
        self._write(replace=True)
        time.sleep(SECONDS_FOR_RIVALS)
        self.confirm()

    def _check_no_rival(self) -> bool:
        """Refuse the folder if another live run holds it. Return whether there is a lease at all."""
        holder = self._holder()
        if holder and holder.id != self._id and holder.is_alive():
            raise InputError(
                Message(
                    "another run is writing {folder} from {host} (a dead run's claim lapses in {seconds} s);"
                    " wait for it, or choose another folder",
                    folder=self._folder.shown,
                    host=holder.host,
                    seconds=LEASE_SECONDS,
                )
            )
        return holder is not None

    def _write_exclusively(self) -> bool:
        """Try a conditional write. Return False if the store refuses such writes, or ignores their condition."""
        try:
            self._write(replace=False)
        except FileExistsError:
            raise
        except OSError:
            return False
        try:
            self._write(replace=False)
        except FileExistsError:
            return True
        return False

    def _write(self, *, replace: bool) -> None:
        holder = _Holder(socket.gethostname(), os.getpid(), self._id, time.time())
        self._folder.put(LOCK, json.dumps(holder._asdict()).encode(), replace=replace)

    def _holder(self) -> _Holder | None:
        try:
            lease = json.loads(self._folder.read(LOCK))
            return _Holder(lease["host"], int(lease["pid"]), lease.get("id"), float(lease["time"]))
        except FileNotFoundError:
            return None
        except (ValueError, LookupError, TypeError):
            # Such as the empty lock file of a dataset that was copied from a disk. It counts as long lapsed.
            return _Holder(host="", pid=0, id=None, time=0)

    def _keep_renewing(self) -> None:
        while not self._is_lost and not self._released.wait(LEASE_SECONDS / _RENEWALS_PER_LEASE):
            # `Folder` turns whatever a store raises into an OSError. The next try may get through.
            with suppress(OSError, LeaseLost):
                self.confirm()
                self._write(replace=True)
