"""Telling one version of a notebook's bot from another, so that a run never goes on with a changed bot."""

import functools
import hashlib
import pickle
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any


def fingerprint(thing: Any) -> str:
    """A digest of its code and of the values that the code refers to."""
    home = getattr(getattr(thing, "func", thing), "__module__", None)
    return hashlib.sha256(repr(list(_parts(thing, home, {}))).encode()).hexdigest()[:16]


def _parts(thing: Any, home: str | None, seen: dict[int, Any]) -> Iterator[Any]:
    thing = getattr(thing, "py_func", thing)
    if thing is None or isinstance(thing, int | float | str | bytes):
        yield thing
    elif id(thing) not in seen:
        seen[id(thing)] = thing
        for member in _members(thing, home):
            yield from _parts(member, home, seen)


def _members(thing: Any, home: str | None) -> list[Any]:
    if isinstance(thing, ModuleType) or (isinstance(thing, FunctionType | type) and thing.__module__ != home):
        return [thing.__name__]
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
    if isinstance(thing, list | tuple | set | frozenset):
        return list(thing) if isinstance(thing, list | tuple) else sorted(thing, key=repr)
    if type(thing).__module__ == home and hasattr(thing, "__dict__"):
        return [type(thing), vars(thing)]
    try:
        return [hashlib.sha256(pickle.dumps(thing)).digest()]
    except Exception:  # Pickling runs other people's code, which may raise anything.
        return [type(thing).__name__]


def _global_names(code: CodeType) -> list[str]:
    inner = [name for const in code.co_consts if isinstance(const, CodeType) for name in _global_names(const)]
    return [*code.co_names, *inner]
