"""Making machine code of an entry point, and loading it. It is linked with all that it calls, and optimised once."""

import sys
import uuid
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import binding
from numba import _dynfunc
from numba.core.compiler import compile_result
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import lookup_environment
from numba.core.registry import cpu_target

from simulator.kernels.numba_internals.translation import Unlinked, translate

_ADDRESSES = ("numba.dynamic.globals", ".numba.unresolved")
"""How numba's names begin for variables that hold an address in this process."""


_loaded_environments: list[Any] = []
"""Machine code is never unloaded, and it points to these."""


class MachineCode(NamedTuple):
    """An entry point with all that it calls. Loading it needs none of numba's compiler."""

    name: str
    """The entry point's symbol, which is like no other. Those of its wrapper and its environments begin with it."""
    object_file: bytes
    environments: list[list[Any]]
    """The Python objects that its functions use, for each function that may."""
    imports: list[str]
    """The symbols that it takes from Python and from numba's runtime."""
    is_portable: bool
    """Whether another process can load it. It cannot if the code holds an address, as of a very large array."""


def machine() -> str:
    """All besides the source that machine code depends on."""
    settings = numba.__version__, numba.config.BOUNDSCHECK, sys.implementation.cache_tag, np.__version__
    return repr((*settings, cpu_target.target_context.codegen().magic_tuple()))


@global_compiler_lock
def build(function: Any, signature: Any, *, allocates: bool = False) -> MachineCode:
    """Compile an entry point. It is a kernel, unless it `allocates`."""
    entry = translate(function, signature.args, signature.return_type, allocates=allocates)
    module = _with_wrapper(entry).linked()
    name = f"paipu_{uuid.uuid4().hex}"
    _hide_all_but(entry.fndesc, name, module)

    codegen = entry.target_context.codegen()
    passes, builder = codegen._module_pass_manager()
    passes.run(module, builder)
    module.verify()

    holds_addresses = any(variable.name.startswith(_ADDRESSES) for variable in module.global_variables)
    is_portable = not holds_addresses and not entry.library._reload_init
    environments: list[list[Any]] = []
    for variable in module.global_variables:
        if environment := lookup_environment(variable.name):
            _export(variable, f"{name}_{len(environments)}")
            environments.append(environment.consts)
    declared = [symbol.name for symbol in _symbols_of(module) if symbol.is_declaration]
    imports = [symbol for symbol in declared if not symbol.startswith("llvm.")]
    return MachineCode(name, codegen._tm.emit_object(module), environments, imports, is_portable)


def _with_wrapper(entry: Any) -> Unlinked:
    """The library of the function through which Python calls an entry point."""
    context = entry.target_context
    wrapper = Unlinked(context.codegen(), "wrapper")
    wrapper.add_linking_library(entry.library)
    with context.push_code_library(wrapper):
        context.create_cpython_wrapper(
            wrapper, entry.fndesc, entry.environment, entry.call_helper, release_gil=True
        )
    return wrapper


def _hide_all_but(entry: Any, name: str, module: Any) -> None:
    """Export only an entry point and its wrapper, under `name`. numba's names are unique only within one process."""
    for symbol in _symbols_of(module):
        if not symbol.is_declaration:
            # LLVM may drop these variables if they are unused, but must not take them for constants.
            is_watched = lookup_environment(symbol.name) or symbol.name.startswith(_ADDRESSES)
            symbol.linkage = "linkonce_odr" if is_watched else "internal"
    _export(module.get_function(entry.llvm_cpython_wrapper_name), f"{name}_wrapper")
    _export(module.get_function(entry.llvm_func_name), name)
    module.get_function(name).add_function_attribute("noinline")


def _symbols_of(module: Any) -> list[Any]:
    return [*module.functions, *module.global_variables]


def _export(symbol: Any, name: str) -> None:
    symbol.name = name
    symbol.linkage = "external"


@global_compiler_lock
def load(code: MachineCode, signature: Any) -> Any:
    """Make a jitted function, which checks its arguments and releases the GIL, from the code that `build` gave."""
    context = cpu_target.target_context
    if not all(map(binding.address_of_symbol, code.imports)):
        context.refresh()  # This sets up all of numba's runtime, which takes half a second.
    engine = context.codegen()._engine._ee
    engine.add_object_file(binding.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()

    environments = [_dynfunc.Environment({}) for _ in code.environments]
    for index, environment in enumerate(environments):
        environment.consts[:] = code.environments[index]
        context.codegen().set_env(f"{code.name}_{index}", environment)
    _loaded_environments.extend(environments)

    wrapper = engine.get_function_address(f"{code.name}_wrapper")
    entry_point = _dynfunc.make_function(sys.modules[__name__], code.name, "", wrapper, environments[0], None)
    metadata = {"address": engine.get_function_address(code.name)}
    # numba reads the number of arguments from a Python function, which it never calls.
    parameters = ", ".join(f"argument_{index}" for index in range(len(signature.args)))
    jitted = numba.njit(eval(f"lambda {parameters}: None"))
    jitted.add_overload(
        compile_result(signature=signature, entry_point=entry_point, objectmode=False, metadata=metadata)
    )
    jitted.disable_compile()
    return jitted


def address_of(dispatcher: Any) -> int:
    """The address of the machine code of a function that `load` has made.

    numba's own function values cost milliseconds each time that they are passed.
    """
    [compiled] = dispatcher.overloads.values()
    return compiled.metadata["address"]
