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

OTHERS = SEATS - 1
HEIGHTS = len(RANKS)
WIDTH = 48
"""Of the hidden layer."""
COUNTS = 6
"""Five or more cards of a height share the last count."""
COUNT_OF = np.minimum(np.arange(COPIES + 1), COUNTS - 1)

_SHORTEST_KINDS = (1, 2, 3)
"""The single, the pair, and a game's next kind of play."""
_FLAGS_OF_EACH_FACT = (HEIGHTS, COPIES + 1, COUNTS, COUNTS, HAND_SIZE + 2, 2, 2, 2)
"""The number of values of each fact in `local_inputs`."""
_FIRST_FLAGS = np.cumsum([0, *_FLAGS_OF_EACH_FACT[:-1]])
LOCAL_INPUTS = sum(_FLAGS_OF_EACH_FACT)


def local_inputs(inputs: Inputs, steps: Array) -> Array:
    """The network's inputs for each position, other seat and height: one flag for the value of each of eight facts.

    `steps` has the player's inputs at each position, from which the facts are read back.
    """
    blocks = {block.name: steps[:, start : start + block.size] for block, start in inputs.starts().items()}
    heights = np.arange(HEIGHTS)
    # These undo the scales and the offset of `inputs.table` and `inputs.memory`.
    unseen = blocks["unseen"][:, None] // 2
    played = blocks["played_by_others"].reshape(-1, OTHERS, HEIGHTS) // 3
    cards_left = blocks["cards_left_amount"][:, 1:, None] + 12
    lowest_refused = HEIGHTS - blocks["refused_kind"].reshape(len(steps), OTHERS, -1, 1)

    played_by_other_two = played.sum(axis=1, keepdims=True) - played
    passed_on_lower = [lowest_refused[:, :, kind] < heights for kind in _SHORTEST_KINDS]
    facts = [heights, unseen, COUNT_OF[played], COUNT_OF[played_by_other_two], cards_left, *passed_on_lower]
    places = np.stack(np.broadcast_arrays(*facts), axis=-1) + _FIRST_FLAGS
    flags = np.zeros((*played.shape, LOCAL_INPUTS), np.float32)
    np.put_along_axis(flags, places, 1, axis=-1)
    return flags


def log_odds(layers: Mapping[str, Any], position: Any, local: Any) -> Any:
    """Run the network, for log odds by position, other seat, height and count. It takes NumPy's arrays or PyTorch's."""
    of_position = position @ layers["beliefs_first"] + layers["beliefs_first_bias"]
    hidden = local @ layers["beliefs_local"] + of_position.reshape(-1, OTHERS, 1, WIDTH)
    return hidden.clip(0) @ layers["beliefs_last"].T


def shapes(inputs: Inputs) -> dict[str, tuple[int, ...]]:
    """The shape of each of the network's layers, by its name in a model file."""
    return {
        "beliefs_first": (inputs.size, OTHERS * WIDTH),
        "beliefs_first_bias": (OTHERS * WIDTH,),
        "beliefs_local": (LOCAL_INPUTS, WIDTH),
        "beliefs_last": (COUNTS, WIDTH),
    }
