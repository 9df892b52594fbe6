"""Intrinsics that count bits, reach memory, and call a function by its address.

An intrinsic is a function that kernels can call. numba calls it with the types of the arguments, and it returns
the signature and an `emit` function, which writes the LLVM instructions.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_WORD_TO_WORD = types.int64(types.int64)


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


def data_of(context: Any, builder: Any, array_type: Any, array: Any, pointer_type: Any) -> Any:
    """The address of an array's first element, as a pointer of the given type."""
    return builder.bitcast(context.make_array(array_type)(context, builder, array).data, pointer_type)


def record_at(layout: np.dtype[Any]) -> Callable[[int | np.ndarray], Any]:
    """Make a kernel that reads an address, or the memory of an array, as a record of `layout`."""
    record = numba.from_dtype(layout)

    def as_record(context: Any, place: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pointer_type = context.get_value_type(record)
            if isinstance(place, types.Integer):
                return builder.inttoptr(values[0], pointer_type)
            return data_of(context, builder, place, values[0], pointer_type)

        return record(place), emit

    return intrinsic(as_record)


copy_record: Callable[[Any, Any], None] = intrinsic(_copy_record)
copy_position: Callable[[Any, Any], None] = intrinsic(_copy_position)


# Calls by address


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


def features_caller(signature: Any) -> Callable[[int, Any, Any, np.ndarray], float]:
    """Make a kernel that calls the compiled features at an address, which have this signature."""

    def call_features(context: Any, address: Any, view: Any, choice: Any, numbers: Any) -> Any:
        return _call_by_address(signature)

    return intrinsic(call_features)
