"""Translating kernels into LLVM's language.

Left to itself, numba optimises each function and makes machine code of it, and does both again in every caller.
Here a kernel is only translated, once for each list of argument types. `machine_code.py` does the rest.
"""

import inspect
from typing import Any, get_type_hints

import numba
from numba import types
from numba.core import imputils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags, compile_extra
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.extending import models, register_model

# Kernels allocate nothing. The liberties with floats are those that give the same result on every processor.
_KERNEL_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"nnan", "nsz"}, "forceinline": False}

_PASSES_THAT_NO_KERNEL_NEEDS = {
    "with_lifting",
    "inline_closure_likes",
    "make_function_op_code_to_jit_function",
    "nopython_rewrites",  # fuses array expressions
    "nopython_supported_feature_validation",
    "ir_legalization",  # marks where references end, to count them
    "annotate_types",
}


def numba_type(hint: Any) -> Any:
    """numba's type for `int`, `float`, or a named tuple of such."""
    if hint is int:
        return types.int64
    if hint is float:
        return types.float64
    members = [numba_type(member) for member in get_type_hints(hint).values()]
    return types.BaseTuple.from_types(members, hint)


def mark_as_kernel(function: Any, *, is_inlined: bool) -> None:
    """Let compiled code call a plain function."""
    function._numba_type_ = _KernelType(function, is_inlined)


def is_kernel(thing: Any) -> bool:
    return inspect.isfunction(thing) and isinstance(vars(thing).get("_numba_type_"), _KernelType)


def is_translated(function: Any) -> bool:
    """Whether a function is a kernel that this process has translated already."""
    return is_kernel(function) and bool(function._numba_type_.translations)


class _KernelType(types.Callable, types.Dummy):
    """What a kernel's name means to numba. Finding the type of a call translates the kernel."""

    def __init__(self, function: Any, is_inlined: bool) -> None:
        self.function = function
        self.is_inlined = is_inlined
        self.translations: dict[tuple[Any, ...], Any] = {}
        super().__init__(function.__name__)

    def __reduce__(self) -> Any:
        return _KernelType, (self.function, self.is_inlined)

    @property
    def key(self) -> Any:
        return self.function, self.is_inlined

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        parameters = inspect.signature(self.function)
        try:
            call = parameters.bind(*arguments, **keywords)
        except TypeError as error:
            raise TypingError(f"{self.name}(): {error}") from None
        # A constant gets no translation of its own. LLVM folds it in where that pays.
        kinds = tuple(
            types.unliteral(call.arguments[name])
            if name in call.arguments
            else numba.typeof(parameter.default)
            for name, parameter in parameters.parameters.items()
        )
        if kinds not in self.translations:
            self.translations[kinds] = self._translation(kinds)
        return self.translations[kinds].signature.replace(pysig=parameters)

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return self.translations[signature.args].fndesc

    def _translation(self, kinds: tuple[Any, ...]) -> Any:
        translation = translate(self.function, kinds)
        description = translation.fndesc
        if self.is_inlined:
            translation.library.get_function(description.mangled_name).add_function_attribute("alwaysinline")
        cpu_target.target_context.insert_user_function(description, description, [translation.library])
        return translation


register_model(_KernelType)(models.OpaqueModel)


@imputils.lower_constant(_KernelType)
def _kernel_as_a_value(context: Any, builder: Any, kind: Any, function: Any) -> Any:
    return context.get_dummy_value()


def translate(function: Any, arguments: Any, return_type: Any = None, *, allocates: bool = False) -> Any:
    """numba's result for a function, whose library is `Unlinked`."""
    flags = Flags()
    options = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    cpu_target.options.parse_as_flags(flags, options | ({} if allocates else _KERNEL_OPTIONS))
    flags.no_compile = True
    context = cpu_target.target_context
    library = Unlinked(context.codegen(), function.__name__)
    passes = Compiler if allocates else _KernelCompiler
    return compile_extra(
        context.typing_context, context, function, arguments, return_type, flags, {}, library, passes
    )


class _KernelCompiler(Compiler):
    def define_pipelines(self) -> Any:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [
            step for step in pipeline.passes if step[0].name() not in _PASSES_THAT_NO_KERNEL_NEEDS
        ]
        pipeline.finalize()
        return [pipeline]


class Unlinked(JITCodeLibrary):
    """A function in LLVM's language, not yet optimised, and a list of the libraries that it calls."""

    def add_linking_library(self, library: Any) -> None:
        self._linking_libraries.append(library)
        self._reload_init.update(library._reload_init)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        """Get ready to be linked into one of numba's own libraries, as when a user's function calls a kernel."""
        self._shared_module = self.linked()
        for function in self._shared_module.functions:
            if not function.is_declaration:
                function.linkage = "linkonce_odr"
        self._finalized = True

    def linked(self) -> Any:
        """A new module with the function and all that it calls."""
        callees_first: list[Any] = []

        def visit(library: Any) -> None:
            if library not in callees_first:
                for callee in library._linking_libraries if isinstance(library, Unlinked) else ():
                    visit(callee)
                callees_first.append(library)

        visit(self)
        module = callees_first.pop()._final_module.clone()
        # The linker takes from numba's own libraries only what is called already, so callers go first.
        for library in reversed(callees_first):
            part = (
                library._final_module if isinstance(library, Unlinked) else library._get_module_for_linking()
            )
            module.link_in(part, preserve=True)
        return module
