"""Moves side by side, field by field, so that the processor can score several with each instruction.

The buffer has a row of `LANES` words for the moves, and then one for each field of `Rest`. A lane is one column.
"""

from typing import Any

from simulator.heuristic.plans import Rest
from simulator.kernels.compiler import inlined
from simulator.kernels.moves import PASS
from simulator.kernels.numba_internals import has_instructions

LANES_PAY = has_instructions("avx512vpopcntdq")
"""Whether lanes are faster here. They need vector instructions to count bits and to make floats of whole words."""
MOST_AT_ONCE = 64
VECTOR = 8
"""Lanes are scored in whole multiples of this, which spares a slower loop for the remainder."""
LANES = MOST_AT_ONCE + VECTOR
LANE_WORDS = LANES * (1 + len(Rest._fields))


@inlined
def fill_lane(lanes: Any, lane: int, move: int, rest: Rest) -> None:
    """Put a move, and what it leaves of the hand, in a lane."""
    lanes[lane] = move
    for field in range(len(rest)):
        lanes[(field + 1) * LANES + lane] = rest[field]


@inlined
def pad_lanes(lanes: Any, count: int) -> int:
    """Fill up the last vector with passes. Returns `count`, rounded up to whole vectors."""
    for lane in range(VECTOR):
        fill_lane(lanes, count + lane, PASS, Rest(0, 0, 0, 0, 0, 0))
    return (count + VECTOR - 1) & ~(VECTOR - 1)


@inlined
def rest_in(lanes: Any, lane: int) -> Rest:
    """What the move in a lane leaves of the hand."""
    return Rest(
        lanes[LANES + lane],
        lanes[2 * LANES + lane],
        lanes[3 * LANES + lane],
        lanes[4 * LANES + lane],
        lanes[5 * LANES + lane],
        lanes[6 * LANES + lane],
    )
