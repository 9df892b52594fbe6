"""Compiling a user's numba code, and caching it by all that the compiler could take from it.

A manifest's `fingerprint` will not do for that: it may never change, and it misses such things as the options of
`njit` and the values that another module has worked out.
"""

import dis
import hashlib
import sys
from collections.abc import Callable
from enum import Enum
from functools import lru_cache
from pathlib import Path
from types import CodeType, EllipsisType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np
from numba import types
from numba.extending import is_jitted

from simulator.bots.fingerprint import is_installed
from simulator.kernels.code_cache import can_keep_code, code_file, read_code, source_digest, write_code
from simulator.kernels.compiler import compiling
from simulator.kernels.numba_internals import build, forget_compiled, is_extended, load, settings_of
from simulator.language import Message

_SECONDS = 2.0
"""About how long a small bot or a few features take to compile."""

_MOST_BYTES_OF_AN_ARRAY = 10**6
"""numba copies a global array into the code. Of a larger or a strided one it takes the address."""

_VERSIONED = {"numba", "numpy", "simulator", *sys.stdlib_module_names}
"""The packages whose members are known by name, since the cache's key holds their versions."""

_PLAIN = (NoneType, EllipsisType, bool, int, float, complex, str, bytes, slice, np.dtype, types.Type)
"""The types of the values that `repr` tells apart."""


class OwnCode:
    """Some functions of a user's, with the globals, helpers and modules that they use, as all those are now.

    `roots` holds the functions, and whatever else decides what is compiled from them.
    """

    def __init__(self, *roots: Any) -> None:
        self._functions: list[Any] = []
        """Callees before their callers."""
        self._modules: list[ModuleType] = []
        self._names: set[str] = set()
        """Every name that might stand for a member of a module."""
        self._seen: dict[Any, int] = {}
        self._is_known = True
        """Whether the description has all that the code depends on. Only then is the code cached."""
        self.description = repr([self._describe(roots), self._describe_modules()])

    def compiled(
        self, name: str, what: Message, signature: Any, make: Callable[[], Any], *, allocates: bool = False
    ) -> Any:
        """The entry point that `make` returns, as a jitted function. `make` is called only if it is not cached.

        `name` tells it from the others that are made of this code, and `what` names it for the user who waits.
        """
        paipu = map(source_digest, ("simulator.compiled", "simulator.bots.own_features"))
        file = code_file(name, *paipu, self.description, str(signature))
        is_known = self._is_known and not is_extended()
        code = read_code(file) if is_known else None
        if code is None:
            with compiling([what], is_known and can_keep_code(), _SECONDS, lambda: _SECONDS):
                while self._functions:
                    forget_compiled(self._functions.pop(0))
                code = build(make(), signature, allocates=allocates)
            if is_known:
                write_code(file, code)
        return load(code, signature)

    def _describe(self, thing: Any) -> Any:
        """Nested lists of plain values, which differ for any two things that could be compiled differently."""
        if isinstance(thing, Enum):
            return [self._describe(type(thing)), thing.name]
        if isinstance(thing, np.ndarray | np.generic) and not thing.dtype.hasobject:
            if thing.nbytes > _MOST_BYTES_OF_AN_ARRAY or not thing.flags.forc:
                return self._unknown(thing)
            layout = thing.dtype, thing.shape, thing.strides
            return [type(thing).__name__, layout, hashlib.sha256(thing.tobytes()).hexdigest()]
        if isinstance(thing, _PLAIN):
            return thing
        if isinstance(thing, tuple | list):
            return [self._describe(type(thing)), *map(self._describe, thing)]
        if isinstance(thing, set | frozenset):
            return ["set", *sorted(repr(self._describe(member)) for member in thing)]
        if isinstance(thing, dict):
            return ["dict", *map(self._describe, thing.items())]
        if isinstance(thing, CodeType):
            return self._describe_code(thing)
        if name := _versioned_name(thing):
            return ["library", name]
        if isinstance(thing, ModuleType | FunctionType | type) or is_jitted(thing):
            if thing in self._seen:
                return ["again", self._seen[thing]]
            self._seen[thing] = len(self._seen)
            return self._describe_definition(thing)
        return self._unknown(thing)

    def _unknown(self, thing: Any) -> Any:
        """Describe a thing by its identity, which holds only within this process."""
        self._is_known = False
        return ["unknown", id(thing)]

    def _describe_definition(self, thing: Any) -> Any:
        """Describe a module, a class or a function, when it is first met."""
        if isinstance(thing, ModuleType):
            self._modules.append(thing)
            self._is_known &= "__getattr__" not in vars(thing)
            return "module"
        if isinstance(thing, type):
            self._is_known &= issubclass(thing, Enum | tuple | BaseException)
            members = [(member.name, member.value) for member in thing] if issubclass(thing, Enum) else []
            fields = getattr(thing, "_fields", ()), getattr(thing, "_field_defaults", {})
            return [thing.__module__, thing.__qualname__, self._describe([thing.__bases__, members, fields])]
        function = getattr(thing, "py_func", thing)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        scope = function.__globals__
        used = {name: scope[name] for name in _globals_read_by(function.__code__) if name in scope}
        parts = [
            function.__code__,
            function.__defaults__,
            function.__kwdefaults__,
            cells,
            used,
            settings_of(thing),
        ]
        description = self._describe(parts)
        self._functions.append(thing)
        return description

    def _describe_code(self, code: CodeType) -> Any:
        self._names.update(code.co_names, (text for text in code.co_consts if isinstance(text, str)))
        arguments = (
            code.co_argcount,
            code.co_kwonlyargcount,
            code.co_flags,
            code.co_varnames,
            code.co_freevars,
        )
        return [
            code.co_code,
            code.co_exceptiontable,
            code.co_names,
            arguments,
            self._describe(code.co_consts),
        ]

    def _describe_modules(self) -> Any:
        """Describe the modules' members that any of the code names. They may lead to more modules and names."""
        described: dict[tuple[int, str], Any] = {}
        while new := [
            (index, name)
            for index, module in enumerate(self._modules)
            for name in sorted(self._names & vars(module).keys())
            if (index, name) not in described
        ]:
            for index, name in new:
                described[index, name] = self._describe(vars(self._modules[index])[name])
        return described


@lru_cache(maxsize=1024)  # A bot is described whenever it is seated, which the tuner does thousands of times.
def _globals_read_by(code: CodeType) -> list[str]:
    """The names of the globals that some code reads, its inner functions included."""
    inner = [
        name for const in code.co_consts if isinstance(const, CodeType) for name in _globals_read_by(const)
    ]
    return [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"] + inner


def _versioned_name(thing: Any) -> str | None:
    """The full name of a module of Python, NumPy, numba or paipu, or of one of its members."""
    is_module = isinstance(thing, ModuleType)
    module = thing if is_module else sys.modules.get(getattr(thing, "__module__", None) or "")
    if module is None or module.__name__.partition(".")[0] not in _VERSIONED:
        return None
    if (file := getattr(module, "__file__", None)) and not is_installed(Path(file)):
        return None
    if is_module:
        return module.__name__
    name = getattr(thing, "__name__", "")
    return f"{module.__name__}.{name}" if getattr(module, name, None) is thing else None
