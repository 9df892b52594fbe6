"""How kernels are compiled and cached. A kernel is a Python function that numba compiles."""

import hashlib
import logging
import re
import tempfile
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

from simulator.files.cache import cache_home
from simulator.files.sources import imported_files
from simulator.kernels.numba_internals import NO_REFERENCE_COUNTING, cache_in
from simulator.language import Message, say

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger("paipu")

# Kernels allocate nothing. The liberties with floats are those that give the same result on every processor.
_OPTIONS = {**NO_REFERENCE_COUNTING, "error_model": "numpy", "fastmath": {"nnan", "nsz"}}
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
    """An entry point: a kernel that Python calls. It is compiled on first use, and releases the GIL.

    numba's own cache misses an edit to a callee in another file. So each entry is cached in a folder that is named
    for the source of `module`, all that it imports, and the data files that they name.

    what: its name in the note that tells the user why they wait.
    """

    def __init__(self, function: Callable[..., Any], signature: Any, module: str, what: Message) -> None:
        self._function = function
        self._signature = signature
        self._what = what
        self._folder = f"{module}-{source_digest(module)}"
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._dispatcher or self.compiled())(*arguments)

    def compiled(self) -> Any:
        """The jitted function, compiled or loaded from the cache if that is still to do."""
        with _compiling:
            if self._dispatcher is None:
                self._dispatcher = self._compile()
        return self._dispatcher

    def _compile(self) -> Any:
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(self._function)
        if folder := _cache_folder(self._folder):
            cache_in(dispatcher, folder, self._announce)
        else:
            log.warning(say("Compiling {what} (no folder can be written to keep it)…", what=self._what))
        dispatcher.compile(self._signature)
        dispatcher.disable_compile()
        return dispatcher

    def _announce(self) -> None:
        log.warning(say("Compiling {what} (once only)…", what=self._what))


def part_of(game: str, part: Message) -> Message:
    """The name of one of a game's entries, such as "Guandan's engine"."""
    return Message("{game}'s {part}", game=game, part=part)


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


def _cache_folder(name: str) -> Path | None:
    """A folder of the cache that can be written to, if there can be one."""
    folder = cache_home() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
