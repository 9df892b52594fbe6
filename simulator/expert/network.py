"""A network of two hidden layers, in integers, so that every processor finds the same numbers.

The first layer is a sum of rows, one for each input that is not 0. A position's rows are summed once, and each move's
are added to that.
"""

from typing import Any

import numpy as np

from simulator.kernels.compiler import kernel
from simulator.kernels.layouts import MOST_WEIGHTS, layout
from simulator.kernels.numba_internals import record_at, row_adder, row_multiplier
from simulator.kernels.records import Array

MOST_INPUTS = 2048
WIDTH = 128
SECOND_WIDTH = 32
"""The units of the two hidden layers."""
N_OUTPUTS = 3
PREFERENCE, WIN, SCORE = range(N_OUTPUTS)
"""The outputs: a move's logit, the log odds that the mover's team wins, and its expected signed score."""

# The bits after the point of the fixed-point numbers.
SUM_BITS = 10  # in the first layer's rows and their sums
HIDDEN_BITS = 7  # in the activations of both hidden layers
WEIGHT_BITS = 10  # in the later layers' weights
OUTPUT_ONE = 1 << (HIDDEN_BITS + WEIGHT_BITS)

_CACHE_LINE = 64
_ROWS_AT_ONCE = 16

add_rows = row_adder(WIDTH)
_dot_rows = row_multiplier(WIDTH, _ROWS_AT_ONCE)

NETWORK = layout(
    first=(np.int16, (MOST_INPUTS, WIDTH)),
    first_bias=(np.int16, WIDTH),
    second=(np.int16, (SECOND_WIDTH, WIDTH)),
    second_bias=(np.int32, SECOND_WIDTH),
    last=(np.int16, (N_OUTPUTS, SECOND_WIDTH)),
    last_bias=(np.int32, N_OUTPUTS),
)
"""The weights and biases of the three layers."""

MODEL = layout(
    player=NETWORK,  # sees one seat's view, and a move
    gap=(np.uint8, -NETWORK.itemsize % _CACHE_LINE),  # so that the critic starts a cache line too
    critic=NETWORK,  # sees all four hands
    weights=(float, MOST_WEIGHTS),  # of the heuristic whose best moves the player ranks
    snow_stakes=int,  # what a failed snow scored in training
)
model_at = record_at(MODEL)


def empty_model() -> Array:
    """One MODEL of zeros. It starts a cache line, or every vector that is read from it would span two."""
    room = np.zeros(MODEL.itemsize + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    return room[start : start + MODEL.itemsize].view(MODEL)


@kernel
def run_later_layers(network: Any, sums: Array, hidden: Array, outputs: Array) -> None:
    """Work out the outputs from the first layer's sums, which become its activations. `hidden` is working space."""
    for unit in range(WIDTH):
        sums[unit] = max(sums[unit], 0) >> (SUM_BITS - HIDDEN_BITS)
    for first in range(0, SECOND_WIDTH, _ROWS_AT_ONCE):
        _dot_rows(hidden[first:], sums, network.second[first])
    preference = network.last_bias[PREFERENCE]
    win = network.last_bias[WIN]
    score = network.last_bias[SCORE]
    # One loop for all three, since the compiler would unroll a shorter one and use no vectors.
    for unit in range(len(hidden)):
        activation = max(hidden[unit] + network.second_bias[unit], 0) >> WEIGHT_BITS
        preference += activation * network.last[PREFERENCE, unit]
        win += activation * network.last[WIN, unit]
        score += activation * network.last[SCORE, unit]
    outputs[PREFERENCE] = preference
    outputs[WIN] = win
    outputs[SCORE] = score
