"""Keeping what users' code prints out of the results."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout

_lock = threading.Lock()
_redirection = ExitStack()
_open_blocks = 0


@contextmanager
def printing_to_stderr() -> Iterator[None]:
    """Send standard output to standard error, numba's `print` included.

    Unlike with `redirect_stdout`, several threads may enter and leave in any order.
    """
    global _open_blocks
    with _lock:
        if not _open_blocks:
            _redirection.enter_context(redirect_stdout(sys.stderr))
        _open_blocks += 1
    try:
        yield
    finally:
        with _lock:
            _open_blocks -= 1
            if not _open_blocks:
                _redirection.close()
