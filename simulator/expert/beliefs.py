"""A model's beliefs: the odds that each other seat holds so many cards of each height.

Real hands are lumpier than drawn ones, since players keep their bombs and shed whole ranks. So the odds are on counts,
and not on single cards. One small network serves every seat and height. It runs in floats: play does not use it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from simulator.cards import HAND_SIZE, RANKS, SEATS
from simulator.expert.sparse import Inputs
from simulator.kernels.hidden_cards import COPIES
from simulator.kernels.records import Array

OTHERS, HEIGHTS, WIDTH, COUNTS = SEATS - 1, len(RANKS), 48, 6
"""Five or more cards of a height share the last count."""
COUNT_OF = np.minimum(np.arange(COPIES + 1), COUNTS - 1)

_SIZES = (HEIGHTS, COPIES + 1, COUNTS, COUNTS, HAND_SIZE + 2, 2, 2, 2)
_STARTS = np.cumsum([0, *_SIZES[:-1]])
LOCAL_INPUTS = sum(_SIZES)


def local_inputs(inputs: Inputs, steps: Array) -> Array:
    """For each position, other seat and height: flags for the height, its unseen cards, those that the seat and the
    other two have played, the seat's cards left, and whether it passed on a lower single, pair and triple.
    """
    blocks = {block.name: steps[:, start : start + block.size] for block, start in inputs.starts().items()}
    played, heights = blocks["played_by_others"].reshape(-1, OTHERS, HEIGHTS) // 3, np.arange(HEIGHTS)
    refused = blocks["refused_kind"].reshape(len(steps), OTHERS, -1, 1)
    parts = [
        heights,
        blocks["unseen"][:, None] // 2,
        COUNT_OF[played],
        COUNT_OF[played.sum(axis=1, keepdims=True) - played],
        blocks["cards_left_amount"][:, 1:, None] + 12,
        *(HEIGHTS - refused[:, :, kind] < heights for kind in (1, 2, 3)),
    ]
    flags = np.zeros((*played.shape, LOCAL_INPUTS), np.float32)
    np.put_along_axis(flags, np.stack(np.broadcast_arrays(*parts), axis=-1) + _STARTS, 1, axis=-1)
    return flags


def log_odds(layers: Mapping[str, Any], position: Any, local: Any) -> Any:
    """By position, other seat, height and count. It takes NumPy's arrays or PyTorch's."""
    context = (position @ layers["beliefs_first"] + layers["beliefs_first_bias"]).reshape(
        -1, OTHERS, 1, WIDTH
    )
    return (local @ layers["beliefs_local"] + context).clip(0) @ layers["beliefs_last"].T


def shapes(inputs: Inputs) -> dict[str, tuple[int, ...]]:
    return {
        "beliefs_first": (inputs.size, OTHERS * WIDTH),
        "beliefs_first_bias": (OTHERS * WIDTH,),
        "beliefs_local": (LOCAL_INPUTS, WIDTH),
        "beliefs_last": (COUNTS, WIDTH),
    }
