"""All that paipu takes from numba's internals and from llvmlite. Look here first when a new numba breaks something."""

from simulator.kernels.numba_internals.intrinsics import (
    bit_length,
    call_bot,
    copy_position,
    copy_record,
    features_caller,
    lowest_bit,
    popcount,
    record_at,
)
from simulator.kernels.numba_internals.machine_code import MachineCode, address_of, build, load, machine
from simulator.kernels.numba_internals.own_functions import (
    ReadOnlyCompiler,
    forget_compiled,
    is_extended,
    make_read_only,
    never_cache,
    settings_of,
)
from simulator.kernels.numba_internals.translation import is_kernel, is_translated, mark_as_kernel, numba_type
from simulator.kernels.numba_internals.vectors import (
    LANES,
    in_lane,
    lanes_in,
    n_lanes,
    never_inline,
    new_lanes,
    row_adder,
    row_multiplier,
    set_lane,
)

__all__ = [
    "LANES",
    "MachineCode",
    "ReadOnlyCompiler",
    "address_of",
    "bit_length",
    "build",
    "call_bot",
    "copy_position",
    "copy_record",
    "features_caller",
    "forget_compiled",
    "in_lane",
    "is_extended",
    "is_kernel",
    "is_translated",
    "lanes_in",
    "load",
    "lowest_bit",
    "machine",
    "make_read_only",
    "mark_as_kernel",
    "n_lanes",
    "never_cache",
    "never_inline",
    "new_lanes",
    "numba_type",
    "popcount",
    "record_at",
    "row_adder",
    "row_multiplier",
    "set_lane",
    "settings_of",
]
