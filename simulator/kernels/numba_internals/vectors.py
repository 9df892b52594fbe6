"""Intrinsics for vector instructions. `intrinsics.py` says how to read one."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from simulator.kernels.numba_internals.intrinsics import data_of

_INT16 = llvm.IntType(16)
_INT32 = llvm.IntType(32)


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
        return data_of(context, builder, words, values[0], context.get_value_type(lanes))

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
lanes_in: Callable[[np.ndarray, Any], Any] = intrinsic(_lanes_in)
set_lane: Callable[[Any, int, Any], None] = intrinsic(_set_lane)
in_lane: Callable[[Any, int], Any] = intrinsic(_in_lane)
n_lanes: Callable[[], int] = intrinsic(_n_lanes)
never_inline: Callable[[], None] = intrinsic(_never_inline)


# A network's inner loops as whole-vector operations, which LLVM maps to whatever the processor has


def row_adder(width: int) -> Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int], None]:
    """Make the kernel `add_rows(total, start, rows, entries, n)` for rows of `width` 16-bit integers.

    It sets `total` to `start` plus a multiple of one row for each of `entries[:n]`. An entry has the row's index in
    its high 16 bits and the factor in its low ones. The sum stays in registers, and wraps round.
    """
    row_type = llvm.VectorType(_INT16, width)
    all_from_lane_0 = llvm.VectorType(_INT32, width)(None)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total, start, rows, entries = (
            data_of(context, builder, signature.args[index], values[index], element.as_pointer())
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


def row_multiplier(width: int, n_rows: int) -> Callable[[np.ndarray, np.ndarray, np.ndarray], None]:
    """Make the kernel `dot_rows(totals, vector, rows)` for rows of `width` 16-bit integers.

    It sets `totals` to the dot products of `vector` with `n_rows` rows, in 32 bits. Adding up one product's lanes
    takes longer than multiplying, so the rows share that work.
    """
    row_pointer = llvm.VectorType(_INT16, width).as_pointer()
    wide_row_type = llvm.VectorType(_INT32, width)
    totals_pointer = llvm.VectorType(_INT32, n_rows).as_pointer()

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        totals, vector, rows = (
            data_of(context, builder, signature.args[index], values[index], pointer_type)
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


def _picked_lanes(builder: Any, first: Any, second: Any, picked: range) -> Any:
    """The picked lanes of two vectors laid end to end."""
    return builder.shuffle_vector(first, second, llvm.VectorType(_INT32, len(picked))(list(picked)))


def _sums_of_neighbours(builder: Any, first: Any, second: Any) -> Any:
    """Lanes 0 + 1, 2 + 3, … of two vectors laid end to end."""
    size = 2 * first.type.count
    even = _picked_lanes(builder, first, second, range(0, size, 2))
    odd = _picked_lanes(builder, first, second, range(1, size, 2))
    return builder.add(even, odd)


def _halves(builder: Any, vector: Any) -> tuple[Any, Any]:
    size = vector.type.count
    low = _picked_lanes(builder, vector, vector, range(size // 2))
    high = _picked_lanes(builder, vector, vector, range(size // 2, size))
    return low, high
