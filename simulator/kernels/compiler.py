"""How kernels are compiled and cached."""

import hashlib
import logging
import os
import pickle
import re
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import register_jitable

from simulator.files.sources import imported_files
from simulator.language import say

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger("paipu")

# Kernels allocate nothing, so they can do without numba's reference counting.
# The liberties with floats are those that give the same result on every processor.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"nnan", "nsz"}}
_PACKAGE = Path(__file__).parents[1]
_FILE_NAME = re.compile(rb"""["'/](\w[\w.-]*\.\w+)["']""")
_compiling = threading.RLock()


def kernel(function: Function) -> Function:
    """Let compiled code call `function`."""
    return register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """A kernel that is always inlined, since passing its large arguments would cost more than its work."""
    return register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function)


class Entry:
    """A kernel that Python calls. It is compiled on first use, and releases the GIL.

    numba's own cache misses an edit to a callee in another file. So each entry is cached in a folder
    that is named for the sources of `module`, all that it imports, and the data files that they name.
    """

    def __init__(self, function: Callable[..., Any], signature: Any, module: str, what: str) -> None:
        self._function, self._signature, self._what = function, signature, what
        self._folder = f"{module}-{source_digest(module)}"
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._dispatcher or self.compiled())(*arguments)

    def compiled(self) -> Any:
        with _compiling:
            if self._dispatcher is None:
                self._dispatcher = self._compile()
        return self._dispatcher

    def _compile(self) -> Any:
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(self._function)
        if folder := _cache_folder(self._folder):
            dispatcher._cache = _FolderCache(self._function, folder, self._what)
        else:
            log.warning(say("Compiling {what} (no folder can be written to keep it)…", what=self._what))
        dispatcher.compile(self._signature)
        dispatcher.disable_compile()
        return dispatcher


class _FolderCache(FunctionCache):
    def __init__(self, function: Callable[..., Any], folder: Path, what: str) -> None:
        # The setting is process-wide, so it is lent only while the cache takes note of it.
        users_own, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = users_own
        # The folder's name vouches for the source, so neither a file's place nor its time need match.
        self._cache_file = IndexDataCacheFile(str(folder), self._impl.filename_base, None)
        self._what = what

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba would add a pickle of the closure, which differs from process to process.
        return signature, codegen.magic_tuple()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            found = super().load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError):
            self.flush()
            found = None
        if found is None:
            log.warning(say("Compiling {what} (once only)…", what=self._what))
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs only another compile.
            super().save_overload(signature, compiled)


@cache
def source_digest(module: str) -> str:
    """A digest of all that a module's kernels can be built from: its source, what it imports, and their data."""
    path = _PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
    sources = {path, *imported_files(path, _PACKAGE.parent, _is_ours)}
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for file in sorted(sources | _data_files(sources)):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:16]


def _is_ours(path: Path) -> bool:
    """Whether a file is paipu's. Once installed, our packages lie among all the libraries."""
    return path.relative_to(_PACKAGE.parent).parts[0] in ("simulator", "analytics")


def _data_files(sources: set[Path]) -> set[Path]:
    """The package's files that the sources name in a string, as in `"tables/worth.txt"`.

    No source names what a file manager or an editor leaves lying around, so that costs no compile.
    """
    names = {name.decode() for source in sources for name in _FILE_NAME.findall(source.read_bytes())}
    return {
        path for path in _package_files(_PACKAGE) if path.name in names and path.suffix not in (".py", ".pyi")
    }


@cache
def _package_files(package: Path) -> list[Path]:
    return [path for path in package.rglob("*") if path.is_file()]


def cache_home() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return Path(os.environ.get("PAIPU_CACHE_DIR") or home / "paipu")


def _cache_folder(name: str) -> Path | None:
    folder = cache_home() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
