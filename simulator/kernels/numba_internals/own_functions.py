"""Reading and changing how numba compiles a user's own functions."""

import inspect
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba import types
from numba.core import imputils, ir
from numba.core.caching import NullCache
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import TypingError
from numba.core.typing import templates
from numba.extending import is_jitted, register_jitable

from simulator.language import say


def never_cache(dispatcher: Any) -> None:
    """Switch off a jitted function's cache, even if it was declared with `cache=True`."""
    dispatcher._cache = NullCache()


def settings_of(function: Any) -> list[Any]:
    """What numba was told about how to compile a function, by `njit` or by `register_jitable`."""
    if not is_jitted(function):
        return [[template._jit_options, template._inline.value] for template in _templates_of(function)]
    signatures = [] if function._can_compile else function.nopython_signatures
    return [
        function.targetoptions,
        function.locals,
        function._compiler.pipeline_class,
        list(map(str, signatures)),
    ]


@global_compiler_lock
def forget_compiled(function: Any) -> None:
    """Have numba compile a function afresh, since compiled code holds the values that its globals once had."""
    if not is_jitted(function):
        for template in _templates_of(function):
            template._impl_cache.clear()
        return
    never_cache(function)
    if function._can_compile:
        function._make_finalizer()()
        function._reset_overloads()
    else:
        with suppress(TypingError):  # Compiling its caller will say so.
            function.recompile()


def _templates_of(function: Any) -> list[Any]:
    """What `register_jitable` or `overload` has registered for a plain function."""
    return [
        template
        for registered, kind in templates.builtin_registry.globals
        if registered is function
        for template in getattr(kind, "templates", ())
        if hasattr(template, "_jit_options")
    ]


def is_extended() -> bool:
    """Whether code from outside numba and paipu has extended numba, as by `overload`."""
    registry = templates.builtin_registry
    extensions = [
        getattr(template, "_overload_func", None) for template in (*registry.functions, *registry.attributes)
    ]
    extensions += [implementation for implementation, *_ in imputils.builtin_registry.functions]
    known_folders = Path(numba.__file__).parent, Path(__file__).parent
    files = {extension.__code__.co_filename for extension in extensions if inspect.isfunction(extension)}
    return not all(any(map(Path(file).is_relative_to, known_folders)) for file in files)


class ReadOnlyCompiler(Compiler):
    """A `pipeline_class` that refuses a function which writes to a record.

    Features are shown the game's own record, since a copy for each move would cost more than the heuristic.
    """

    def compile_extra(self, function: Any) -> Any:
        compiled = super().compile_extra(function)
        typed = compiled.type_annotation
        for block in typed.blocks.values():
            for statement in block.body:
                if not isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
                    continue
                if isinstance(typed.typemap[statement.target.name], types.Record | types.NestedArray):
                    raise TypingError(say("a feature may only read the view"), statement.loc)
        return compiled


def make_read_only(function: Any) -> None:
    """Let compiled code call a user's function, jitted or plain, with bounds checks and no writes to records."""
    if is_jitted(function):
        function.targetoptions["boundscheck"] = True
        function._compiler.pipeline_class = ReadOnlyCompiler
    else:
        register_jitable(boundscheck=True, pipeline_class=ReadOnlyCompiler)(function)
