"""Keeping machine code on disk, under a name that changes with all that it was made from."""

import hashlib
import pickle
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from simulator.files.atomic import replacing
from simulator.files.cache import cache_home
from simulator.files.sources import imported_files
from simulator.kernels.numba_internals import MachineCode, machine

_PACKAGE = Path(__file__).parents[1]
_FILE_NAME = re.compile(rb"""["'/](\w[\w.-]*\.\w+)["']""")


def code_file(name: str, *made_from: str) -> Path:
    """The file for the code that this machine makes from these things."""
    return _folder() / f"{name}-{_digest(map(str.encode, (machine(), *made_from)))}.code"


def read_code(file: Path) -> MachineCode | None:
    """The code in a file, or None if that is missing or damaged."""
    return _read(file)


def write_code(file: Path, code: MachineCode) -> None:
    """Keep code in a file, if another process could use it."""
    if code.is_portable:
        _write(file, code)


def can_keep_code() -> bool:
    """Whether the cache can be written to."""
    try:
        # Where Windows denies writing, `tempfile` would try other names almost for ever.
        with replacing(_folder() / "writable") as draft:
            draft.touch()
    except OSError:
        return False
    return True


@cache
def source_digest(module: str) -> str:
    """A digest of all that a module's kernels can be built from: its source, what it imports, and their data.

    Parsing the files to find their imports is slow. So the list is kept, and it holds while none of them changes.
    """
    path = _PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
    listing = _folder() / f"{module}-{_digest([bytes(path)])}.sources"
    with suppress(OSError):
        files, digest = _read(listing) or ([], None)
        if _digest_of_files(files) == digest:
            return digest
    sources = {path, *imported_files(path, _PACKAGE.parent, _is_ours)}
    files = [str(file) for file in sorted(sources | _data_files(sources))]
    digest = _digest_of_files(files)
    _write(listing, (files, digest))
    return digest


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


def _digest_of_files(files: list[str]) -> str:
    return _digest(map(_digest_of_file, files))


@cache
def _digest_of_file(file: str) -> bytes:
    """The digest of a file as this process first read it. An upgrade meanwhile does not change what it imported."""
    return hashlib.sha256(Path(file).read_bytes()).digest()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:20]


def _folder() -> Path:
    return cache_home() / "compiled"


def _read(file: Path) -> Any:
    try:
        return pickle.loads(zlib.decompress(file.read_bytes()))  # zlib has a checksum.
    except (OSError, zlib.error):
        return None


def _write(file: Path, value: Any) -> None:
    # A full disk costs only another compile, and so does a user's local class, which `pickle` cannot name.
    with suppress(OSError, pickle.PicklingError, AttributeError), replacing(file) as draft:
        draft.write_bytes(zlib.compress(pickle.dumps(value)))
