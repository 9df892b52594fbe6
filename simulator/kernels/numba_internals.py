"""All that paipu takes from numba's internals and from llvmlite. Look here first when a new numba breaks something.

An intrinsic is a function that kernels can call. numba calls it with the types of the arguments, and it returns
the signature and an `emit` function, which writes the LLVM instructions.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_type_hints

import numba
import numpy as np
from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.codegen import get_host_cpu_features
from numba.core.compiler import Compiler
from numba.core.errors import TypingError
from numba.extending import intrinsic, is_jitted, register_jitable

from simulator.kernels.records import Array
from simulator.language import say

NO_REFERENCE_COUNTING = {"_nrt": False}
"""The compiler's option for code that allocates nothing."""

_INT16 = llvm.IntType(16)
_INT32 = llvm.IntType(32)
_WORD_TO_WORD = types.int64(types.int64)


def has_instructions(name: str) -> bool:
    """Whether numba compiles for a processor with this extension, such as `avx2`."""
    chosen = numba.config.CPU_FEATURES
    features = get_host_cpu_features() if chosen is None else chosen
    return f"+{name}" in features.split(",")


def numba_type(hint: Any) -> Any:
    """numba's type for `int`, `float`, or a named tuple of such."""
    if hint is int:
        return types.int64
    if hint is float:
        return types.float64
    members = [numba_type(member) for member in get_type_hints(hint).values()]
    return types.BaseTuple.from_types(members, hint)


# The cache of compiled code


def cache_in(dispatcher: Any, folder: Path, on_miss: Callable[[], None]) -> None:
    """Keep a jitted function's code in `folder`, and call `on_miss` before it has to be compiled."""
    dispatcher._cache = _FolderCache(dispatcher.py_func, folder, on_miss)


def never_cache(dispatcher: Any) -> None:
    """Switch off a jitted function's cache, even if it was declared with `cache=True`."""
    dispatcher._cache = NullCache()


class _FolderCache(FunctionCache):
    """numba's cache, but it trusts whatever is in its folder, whose name must identify the source."""

    def __init__(self, function: Callable[..., Any], folder: Path, on_miss: Callable[[], None]) -> None:
        # The setting is process-wide, so it is changed only while the cache reads it.
        users_folder = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = users_folder
        # With no stamp of the source file, neither its place nor its time need match.
        self._cache_file = IndexDataCacheFile(str(folder), self._impl.filename_base, None)
        self._on_miss = on_miss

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
            self._on_miss()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs only another compile.
            super().save_overload(signature, compiled)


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


def _on_stack(context: Any, kind: Any, length: Any) -> Any:
    """Reserve room for a constant number of values. LLVM knows that nothing else lies there, so it can vectorise."""
    if not isinstance(length, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(kind.dtype), length.literal_value)

    return types.CPointer(kind.dtype)(kind, length), emit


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
on_stack: Callable[[Any, int], Any] = intrinsic(prefer_literal=True)(_on_stack)


# Calls by address


def address_of(dispatcher: Any) -> int:
    """The address of a jitted function's machine code, which is valid while the function lives.

    numba's own function values cost milliseconds each time that they are passed.
    """
    [compiled] = dispatcher.overloads.values()
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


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
