"""All that paipu takes from numba's internals and from llvmlite. Look here first when a new numba breaks something.

An intrinsic is a function that kernels can call. numba calls it with the types of the arguments, and it returns
the signature and an `emit` function, which writes the LLVM instructions.
"""

import inspect
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import numba
import numpy as np
from llvmlite import binding
from llvmlite import ir as llvm
from numba import _dynfunc, types
from numba.core import cgutils, imputils, ir
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags, compile_extra, compile_result
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import lookup_environment
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import intrinsic, is_jitted, models, register_jitable, register_model

from simulator.kernels.records import Array
from simulator.language import say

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

_ADDRESSES = ("numba.dynamic.globals", ".numba.unresolved")
"""How numba's names begin for variables that hold an address in this process."""

_INT16 = llvm.IntType(16)
_INT32 = llvm.IntType(32)
_WORD_TO_WORD = types.int64(types.int64)


def numba_type(hint: Any) -> Any:
    """numba's type for `int`, `float`, or a named tuple of such."""
    if hint is int:
        return types.int64
    if hint is float:
        return types.float64
    members = [numba_type(member) for member in get_type_hints(hint).values()]
    return types.BaseTuple.from_types(members, hint)


# Translating kernels
#
# Left to itself, numba optimises each function and makes machine code of it, and does both again in every caller.
# Here a kernel is only translated into LLVM's language, once for each list of argument types. An entry point is
# linked with all that it calls, and that whole is optimised once.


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
        translation = _translate(self.function, kinds)
        description = translation.fndesc
        if self.is_inlined:
            translation.library.get_function(description.mangled_name).add_function_attribute("alwaysinline")
        cpu_target.target_context.insert_user_function(description, description, [translation.library])
        return translation


register_model(_KernelType)(models.OpaqueModel)


@imputils.lower_constant(_KernelType)
def _kernel_as_a_value(context: Any, builder: Any, kind: Any, function: Any) -> Any:
    return context.get_dummy_value()


def _translate(function: Any, arguments: Any, return_type: Any = None, *, allocates: bool = False) -> Any:
    """numba's result for a function, whose library is `_Unlinked`."""
    flags = Flags()
    options = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    cpu_target.options.parse_as_flags(flags, options | ({} if allocates else _KERNEL_OPTIONS))
    flags.no_compile = True
    context = cpu_target.target_context
    library = _Unlinked(context.codegen(), function.__name__)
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


class _Unlinked(JITCodeLibrary):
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
                for callee in library._linking_libraries if isinstance(library, _Unlinked) else ():
                    visit(callee)
                callees_first.append(library)

        visit(self)
        module = callees_first.pop()._final_module.clone()
        # The linker takes from numba's own libraries only what is called already, so callers go first.
        for library in reversed(callees_first):
            part = (
                library._final_module if isinstance(library, _Unlinked) else library._get_module_for_linking()
            )
            module.link_in(part, preserve=True)
        return module


# Machine code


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
    entry = _translate(function, signature.args, signature.return_type, allocates=allocates)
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


def _with_wrapper(entry: Any) -> _Unlinked:
    """The library of the function through which Python calls an entry point."""
    context = entry.target_context
    wrapper = _Unlinked(context.codegen(), "wrapper")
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


_loaded_environments: list[Any] = []
"""Machine code is never unloaded, and it points to these."""


# Users' functions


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
    """Whether code from outside numba and paipu has taught numba something, as by `overload`."""
    registry = templates.builtin_registry
    teachers = [
        getattr(template, "_overload_func", None) for template in (*registry.functions, *registry.attributes)
    ]
    teachers += [implementation for implementation, *_ in imputils.builtin_registry.functions]
    homes = Path(numba.__file__).parent, Path(__file__).parent
    files = {teacher.__code__.co_filename for teacher in teachers if inspect.isfunction(teacher)}
    return not all(any(map(Path(file).is_relative_to, homes)) for file in files)


# Checks on users' features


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


# Counting bits


def _popcount(context: Any, word: Any) -> Any:
    """The number of set bits."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return _WORD_TO_WORD, emit


def _lowest_bit(context: Any, word: Any) -> Any:
    """The position of the lowest set bit, or 64 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return _WORD_TO_WORD, emit


def _bit_length(context: Any, word: Any) -> Any:
    """One more than the position of the highest set bit, or 0 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        leading_zeros = builder.ctlz(values[0], cgutils.false_bit)
        return builder.sub(values[0].type(64), leading_zeros)

    return _WORD_TO_WORD, emit


popcount: Callable[[int], int] = intrinsic(_popcount)
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
bit_length: Callable[[int], int] = intrinsic(_bit_length)


# Memory


def _emit_copy(n_bytes: int) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target, source = values
        cgutils.raw_memmove(builder, target, source, cgutils.intp_t(n_bytes), 1)
        return context.get_dummy_value()

    return emit


def _copy_record(context: Any, target: Any, source: Any) -> Any:
    """Overwrite one record with another of its type."""
    return types.void(target, target), _emit_copy(target.size)


def _copy_position(context: Any, target: Any, source: Any) -> Any:
    """Overwrite one state with another, but for the history. That is most of its size, and play only adds to it."""
    history_start = target.offset("public") + target.typeof("public").offset("history")
    return types.void(target, target), _emit_copy(history_start)


def _data_of(context: Any, builder: Any, array_type: Any, array: Any, pointer_type: Any) -> Any:
    """The address of an array's first element, as a pointer of the given type."""
    return builder.bitcast(context.make_array(array_type)(context, builder, array).data, pointer_type)


def record_at(layout: np.dtype[Any]) -> Callable[[int | Array], Any]:
    """Make a kernel that reads an address, or the memory of an array, as a record of `layout`."""
    record = numba.from_dtype(layout)

    def as_record(context: Any, place: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pointer_type = context.get_value_type(record)
            if isinstance(place, types.Integer):
                return builder.inttoptr(values[0], pointer_type)
            return _data_of(context, builder, place, values[0], pointer_type)

        return record(place), emit

    return intrinsic(as_record)


copy_record: Callable[[Any, Any], None] = intrinsic(_copy_record)
copy_position: Callable[[Any, Any], None] = intrinsic(_copy_position)


# Lanes: values side by side, for loops that LLVM turns into vector instructions

LANES = 8
"""So many words fill the widest vector."""


def _new_lanes(context: Any, kind: Any) -> Any:
    """Reserve room on the stack for a value in each lane. `kind` is numba's type for a number or a tuple of numbers.

    LLVM knows that nothing else lies there. Each member of a tuple has a row of its own, which is one vector.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        room = cgutils.alloca_once(builder, context.get_data_type(kind.instance_type), LANES)
        room.align = 8 * LANES
        return room

    return types.CPointer(kind.instance_type)(kind), emit


def _lanes_in(context: Any, words: Any, kind: Any) -> Any:
    """Read the memory of an array as lanes like those of `new_lanes`."""
    lanes = types.CPointer(kind.instance_type)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _data_of(context, builder, words, values[0], context.get_value_type(lanes))

    return lanes(words, kind), emit


def _set_lane(context: Any, lanes: Any, lane: Any, value: Any) -> Any:
    """Put a tuple of 64-bit numbers, which may be nested, in a lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, lane, value = values
        for path, place in _places_in_lane(builder, lanes, lane, value.type):
            builder.store(builder.extract_value(value, path), place)
        return context.get_dummy_value()

    return types.void(lanes, types.int64, lanes.dtype), emit


def _in_lane(context: Any, lanes: Any, lane: Any) -> Any:
    """The tuple that `set_lane` put in a lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, lane = values
        value = context.get_constant_null(signature.return_type)
        for path, place in _places_in_lane(builder, lanes, lane, value.type):
            value = builder.insert_value(value, builder.load(place), path)
        return value

    return lanes.dtype(lanes, types.int64), emit


def _places_in_lane(builder: Any, lanes: Any, lane: Any, kind: Any) -> Iterator[tuple[list[int], Any]]:
    """For each number in an LLVM tuple type, the indices that lead to it, and its address in a lane."""
    for row, (path, number) in enumerate(_numbers_in(kind, [])):
        first = builder.bitcast(lanes, number.as_pointer())
        yield path, builder.gep(first, [builder.add(lane, lane.type(row * LANES))], inbounds=True)


def _numbers_in(kind: Any, path: list[int]) -> Iterator[tuple[list[int], Any]]:
    if isinstance(kind, llvm.Aggregate):
        for index, member in enumerate(kind.elements):
            yield from _numbers_in(member, [*path, index])
    else:
        yield path, kind


def _n_lanes(context: Any) -> Any:
    """`LANES`, for the length of a loop. LLVM would unroll a short loop of known length, and then use no vectors.

    So the number depends on whether an argument is a constant, which LLVM denies only just before it vectorises.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        argument = builder.ptrtoint(builder.function.args[0], cgutils.intp_t)
        test_type = llvm.FunctionType(cgutils.bool_t, [argument.type])
        is_constant = builder.module.declare_intrinsic("llvm.is.constant", [argument.type], test_type)
        never = builder.call(is_constant, [argument])
        return builder.select(never, argument, argument.type(LANES))

    return types.intp(), emit


def _never_inline(context: Any) -> Any:
    """Keep the kernel that calls this out of its callers.

    Inlined in a loop, its vectors of constants would be made ahead of that, and then saved and loaded all the time.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return types.void(), emit


new_lanes: Callable[[Any], Any] = intrinsic(_new_lanes)
lanes_in: Callable[[Array, Any], Any] = intrinsic(_lanes_in)
set_lane: Callable[[Any, int, Any], None] = intrinsic(_set_lane)
in_lane: Callable[[Any, int], Any] = intrinsic(_in_lane)
n_lanes: Callable[[], int] = intrinsic(_n_lanes)
never_inline: Callable[[], None] = intrinsic(_never_inline)


# Calls by address


def address_of(dispatcher: Any) -> int:
    """The address of the machine code of a function that `load` has made.

    numba's own function values cost milliseconds each time that they are passed.
    """
    [compiled] = dispatcher.overloads.values()
    return compiled.metadata["address"]


def _call_by_address(callee: Any) -> Any:
    """The intrinsic that calls a function of the signature `callee`, and raises what that raises."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, *arguments = values
        convention = context.call_conv
        function_type = convention.get_function_type(callee.return_type, callee.args)
        function = builder.inttoptr(address, function_type.as_pointer())
        status, result = convention.call_function(
            builder, function, callee.return_type, callee.args, arguments
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return callee.return_type(types.int64, *callee.args), emit


def _call_bot(context: Any, address: Any, view: Any, scratch: Any) -> Any:
    """Call the compiled bot at `address`, or another function of two arguments that returns an integer."""
    return _call_by_address(types.int64(view, scratch))


call_bot: Callable[[int, Any, Any], int] = intrinsic(_call_bot)


def features_caller(signature: Any) -> Callable[[int, Any, Any, Array], float]:
    """Make a kernel that calls the compiled features at an address, which have this signature."""

    def call_features(context: Any, address: Any, view: Any, choice: Any, numbers: Any) -> Any:
        return _call_by_address(signature)

    return intrinsic(call_features)


# A network's inner loops as whole-vector operations, which LLVM maps to whatever the processor has


def row_adder(width: int) -> Callable[[Array, Array, Array, Array, int], None]:
    """Make the kernel `add_rows(total, start, rows, entries, n)` for rows of `width` 16-bit integers.

    It sets `total` to `start` plus a multiple of one row for each of `entries[:n]`. An entry has the row's index in
    its high 16 bits and the factor in its low ones. The sum stays in registers, and wraps round.
    """
    row_type = llvm.VectorType(_INT16, width)
    all_from_lane_0 = llvm.VectorType(_INT32, width)(None)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total, start, rows, entries = (
            _data_of(context, builder, signature.args[index], values[index], element.as_pointer())
            for index, element in enumerate((row_type, row_type, row_type, _INT32))
        )
        running = cgutils.alloca_once_value(builder, builder.load(start, align=2))
        with cgutils.for_range(builder, values[4]) as loop:
            entry = builder.load(builder.gep(entries, [loop.index]))
            row = builder.load(builder.gep(rows, [builder.lshr(entry, _INT32(16))]), align=2)
            factor = builder.insert_element(row_type(None), builder.trunc(entry, _INT16), _INT32(0))
            factors = builder.shuffle_vector(factor, row_type(None), all_from_lane_0)
            builder.store(builder.add(builder.load(running), builder.mul(row, factors)), running)
        builder.store(builder.load(running), total, align=2)
        return context.get_dummy_value()

    def add_rows(context: Any, total: Any, start: Any, rows: Any, entries: Any, n: Any) -> Any:
        return types.void(total, start, rows, entries, types.int64), emit

    return intrinsic(add_rows)


def row_multiplier(width: int, n_rows: int) -> Callable[[Array, Array, Array], None]:
    """Make the kernel `dot_rows(totals, vector, rows)` for rows of `width` 16-bit integers.

    It sets `totals` to the dot products of `vector` with `n_rows` rows, in 32 bits. Adding up one product's lanes
    takes longer than multiplying, so the rows share that work.
    """
    row_pointer = llvm.VectorType(_INT16, width).as_pointer()
    wide_row_type = llvm.VectorType(_INT32, width)
    totals_pointer = llvm.VectorType(_INT32, n_rows).as_pointer()

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        totals, vector, rows = (
            _data_of(context, builder, signature.args[index], values[index], pointer_type)
            for index, pointer_type in enumerate((totals_pointer, row_pointer, row_pointer))
        )
        wide_vector = builder.sext(builder.load(vector, align=2), wide_row_type)
        sums = []
        for index in range(n_rows):
            row = builder.sext(builder.load(builder.gep(rows, [_INT32(index)]), align=2), wide_row_type)
            lanes = _sums_of_neighbours(builder, *_halves(builder, builder.mul(wide_vector, row)))
            while lanes.type.count > n_rows:
                lanes = builder.add(*_halves(builder, lanes))
            sums.append(lanes)
        while len(sums) > 1:
            sums = [_sums_of_neighbours(builder, *sums[at : at + 2]) for at in range(0, len(sums), 2)]
        builder.store(sums[0], totals, align=4)
        return context.get_dummy_value()

    def dot_rows(context: Any, totals: Any, vector: Any, rows: Any) -> Any:
        return types.void(totals, vector, rows), emit

    return intrinsic(dot_rows)


def _lanes(builder: Any, first: Any, second: Any, picked: range) -> Any:
    """The picked lanes of two vectors laid end to end."""
    return builder.shuffle_vector(first, second, llvm.VectorType(_INT32, len(picked))(list(picked)))


def _sums_of_neighbours(builder: Any, first: Any, second: Any) -> Any:
    """Lanes 0 + 1, 2 + 3, … of two vectors laid end to end."""
    size = 2 * first.type.count
    even = _lanes(builder, first, second, range(0, size, 2))
    odd = _lanes(builder, first, second, range(1, size, 2))
    return builder.add(even, odd)


def _halves(builder: Any, vector: Any) -> tuple[Any, Any]:
    size = vector.type.count
    low = _lanes(builder, vector, vector, range(size // 2))
    high = _lanes(builder, vector, vector, range(size // 2, size))
    return low, high
