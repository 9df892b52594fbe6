"""The DuckDB database behind an open dataset: its limits, its connections and its temporary files."""

import shutil
import signal
import socket
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import duckdb
from duckdb.func import FunctionNullHandling, PythonUDFType
from fsspec import AbstractFileSystem

from simulator.cores import worker_count

MEMORY_LIMIT = "1.6GB"
"""Beyond this DuckDB works on disk, which keeps the whole process under 2 GB."""

_MAIN_CONNECTIONS: weakref.WeakSet[duckdb.DuckDBPyConnection] = weakref.WeakSet()
"""Those of the main thread, which is the one that Ctrl-C stops."""


class Database:
    """An empty database that can also read from `filesystems`, and runs a query on `workers` threads."""

    def __init__(self, filesystems: Sequence[AbstractFileSystem], workers: int | None) -> None:
        scratch = tempfile.mkdtemp(prefix="paipu-")
        config: dict[str, str | bool | int | float | list[str]] = {
            "temp_directory": scratch,
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": MEMORY_LIMIT,
            "threads": worker_count(workers),
        }
        if not filesystems:
            config["async_threads"] = 0  # They are there to wait for a network.
        self._root = duckdb.connect(config=config)
        for fs in {type(fs): fs for fs in filesystems}.values():
            self._root.register_filesystem(fs)
        self._own = threading.local()
        self._connections: weakref.WeakSet[duckdb.DuckDBPyConnection] = weakref.WeakSet()
        self._clean_ups: list[Callable[[], object]] = []
        self.adopt(scratch)

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """The calling thread's own, since a connection runs one query at a time."""
        if not hasattr(self._own, "connection"):
            connection = self._own.connection = self._root.cursor()
            connection.execute("set enable_progress_bar = false")
            # A query's result keeps its connection alive, and through this the temporary folders.
            weakref.finalize(connection, id, self._root)
            self._connections.add(connection)
            if threading.current_thread() is threading.main_thread():
                _MAIN_CONNECTIONS.add(connection)
        return self._own.connection

    def add_function(self, name: str, function: Callable[..., Any], takes: list[str], gives: str) -> None:
        """Let every connection call `function`, on whole Arrow columns of the SQL types `takes`, nulls too."""
        self._root.create_function(
            name,
            function,
            [*takes],
            gives,
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
        )

    def remove_function(self, name: str) -> None:
        self._root.remove_function(name)

    def adopt(self, temporary_folder: str) -> None:
        """Remove the folder when the database is closed or no longer used."""
        self._clean_ups.append(
            weakref.finalize(self._root, shutil.rmtree, temporary_folder, ignore_errors=True)
        )

    def close(self) -> None:
        while self._connections:
            self._connections.pop().interrupt()  # Closing would wait for a query that is still running.
        self._root.close()
        for clean_up in self._clean_ups:
            clean_up()


@contextmanager
def passing_on_ctrl_c() -> Iterator[None]:
    """Interrupt queries from another thread: by itself, DuckDB may wait for a long task to end."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard, told = socket.socketpair()

    def listen() -> None:
        with heard:
            while signals := heard.recv(64):
                for connection in list(_MAIN_CONNECTIONS) if signal.SIGINT in signals else ():
                    with suppress(duckdb.ConnectionException):  # It is closed.
                        connection.interrupt()

    with told:
        told.setblocking(False)
        threading.Thread(target=listen, daemon=True).start()
        before = signal.set_wakeup_fd(told.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(before)


def is_ctrl_c(error: BaseException | None) -> bool:
    """DuckDB swallows a KeyboardInterrupt, and raises one of these in its place."""
    is_plain = type(error) is RuntimeError and error.args == ("Query interrupted",)
    return is_plain or isinstance(error, duckdb.InterruptException)
