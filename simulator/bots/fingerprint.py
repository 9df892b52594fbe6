"""Telling one version of a user's bot from another, so that a run never goes on with a changed bot.

Manifests store these digests, so the way that they are made must stay as it is.
"""

import functools
import hashlib
import pickle
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from simulator.files.sources import imported_files

_LIBRARIES = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])


def file_fingerprint(path: str, source: str) -> str:
    """A digest of a bot's source, and of the files beside it that it imports."""
    imported = own_imports(Path(path), Path(path).parent, source)
    return fingerprint([source, *(file.read_bytes() for file in imported)])


def fingerprint(thing: Any) -> str:
    """A digest of any value. For a function or a class it covers the code, and the values that the code refers to."""
    home = getattr(getattr(thing, "func", thing), "__module__", None)
    return hashlib.sha256(repr(list(_parts(thing, home, {}))).encode()).hexdigest()[:16]


def _parts(thing: Any, home: str | None, seen: dict[int, Any]) -> Iterator[Any]:
    """The numbers and text that `thing` is made of, depth first. `home` is the module whose code is looked into."""
    thing = getattr(thing, "py_func", thing)
    if thing is None or isinstance(thing, int | float | str | bytes):
        yield thing
    elif id(thing) not in seen:
        seen[id(thing)] = thing
        for member in _members(thing, home):
            yield from _parts(member, home, seen)


def _members(thing: Any, home: str | None) -> list[Any]:
    """What `thing` holds or refers to directly."""
    if isinstance(thing, ModuleType):
        return [thing.__name__, *_own_sources(thing)]
    if isinstance(thing, FunctionType | type) and thing.__module__ != home:
        return [thing.__name__, *_own_sources(sys.modules.get(thing.__module__))]
    if isinstance(thing, FunctionType):
        used = [thing.__globals__.get(name) for name in _global_names(thing.__code__)]
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, *cells, *used]
    if isinstance(thing, CodeType):
        return [thing.co_code, *thing.co_names, *thing.co_consts]
    if isinstance(thing, MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, type):
        own = {name: value for name, value in vars(thing).items() if callable(value) or name[:2] != "__"}
        return [own, *thing.__bases__]
    if isinstance(thing, Mapping):
        return [member for item in thing.items() for member in item]
    if isinstance(thing, list | tuple):
        return list(thing)
    if isinstance(thing, set | frozenset):
        return sorted(thing, key=repr)
    if type(thing).__module__ == home and hasattr(thing, "__dict__"):
        return [type(thing), vars(thing)]
    try:
        return [hashlib.sha256(pickle.dumps(thing)).digest()]
    except Exception:  # Pickling runs other people's code, which may raise anything.
        return [type(thing).__name__]


def _global_names(code: CodeType) -> list[str]:
    """The names that some code uses, its inner functions included."""
    inner = [name for const in code.co_consts if isinstance(const, CodeType) for name in _global_names(const)]
    return [*code.co_names, *inner]


def _own_sources(module: ModuleType | None) -> list[bytes]:
    """The source of a user's own module and of what it imports. A library is known by its name alone."""
    path = Path(getattr(module, "__file__", None) or "")
    if module is None or not _is_own(path):
        return []
    packages_around = module.__name__.count(".") + (path.name == "__init__.py")
    return [file.read_bytes() for file in (path, *own_imports(path, path.parents[packages_around]))]


def own_imports(path: Path, top: Path, source: str | None = None) -> list[Path]:
    """The user's files under `top` that a file imports, directly or not."""
    return imported_files(path, top, _is_own, source)


def _is_own(path: Path) -> bool:
    return path.suffix == ".py" and not is_installed(path) and path.is_file()


def is_installed(path: Path) -> bool:
    """Whether a file or folder belongs to Python, an installed package or paipu itself."""
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_packages or any(map(path.is_relative_to, _LIBRARIES))
