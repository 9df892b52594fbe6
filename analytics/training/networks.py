"""A model's three networks as PyTorch's floats, and their conversion to the engine's integers and back."""

from collections.abc import Mapping

import numpy as np
import torch

from simulator.expert import beliefs
from simulator.expert.entry_points import Expert
from simulator.expert.model import inputs_of
from simulator.expert.network import NETWORK, OUTPUT_ONE, SUM_BITS, WEIGHT_BITS, WIDTH
from simulator.kernels.records import Array

Layers = dict[str, torch.Tensor]
"""By the names of a model's arrays."""

_STORED_ONES = {
    "first": 1 << SUM_BITS,
    "first_bias": 1 << SUM_BITS,
    "second": 1 << WEIGHT_BITS,
    "second_bias": OUTPUT_ONE,
    "last": 1 << WEIGHT_BITS,
    "last_bias": OUTPUT_ONE,
}
"""The integer that stands for 1.0 in each layer of the player and the critic."""
_FIRST_SPREAD = 0.06
_BELIEF_SPREADS = {"beliefs_first": 0.02, "beliefs_local": 0.3}


def fresh_layers(expert: Expert, seed: int) -> Layers:
    """Draw the layers of a new model. The last ones are 0, so that it starts by playing as the heuristic does."""
    random = np.random.default_rng(seed)
    arrays = {}
    for network in ("player", "critic"):
        arrays[f"{network}_first"] = random.normal(0, _FIRST_SPREAD, (inputs_of(expert)[network].size, WIDTH))
        arrays[f"{network}_second"] = random.normal(0, (2 / WIDTH) ** 0.5, NETWORK["second"].shape)
        for layer in ("first_bias", "second_bias", "last", "last_bias"):
            arrays[f"{network}_{layer}"] = np.zeros(NETWORK[layer].shape)
    for name, shape in beliefs.shapes(expert.position_inputs).items():
        arrays[name] = random.normal(0, _BELIEF_SPREADS.get(name, 0), shape)
    return {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}


def stored_arrays(expert: Expert, layers: Layers) -> dict[str, Array]:
    """Scale and round the layers to the arrays of a model file."""
    arrays = {}
    for name, values in layers.items():
        network, layer = name.split("_", 1)
        scaled = values.detach().numpy() * _scale(expert, name)
        if network == "beliefs":
            arrays[name] = scaled.astype(np.float16)
        else:
            most = np.iinfo(NETWORK[layer].base).max // 2
            arrays[name] = np.rint(scaled).clip(-most, most).astype(NETWORK[layer].base)
    return arrays


def layers_from(expert: Expert, arrays: Mapping[str, Array]) -> Layers:
    """The inverse of `stored_arrays`."""
    names = fresh_layers(expert, 0)
    return {name: torch.tensor(arrays[name].astype(np.float32) / _scale(expert, name)) for name in names}


def _scale(expert: Expert, name: str) -> Array:
    """What is stored for a weight of 1. A first layer's rows are stored for one step of their input."""
    network, layer = name.split("_", 1)
    one = np.array(1 if network == "beliefs" else _STORED_ONES[layer], np.float32)
    return one * inputs_of(expert)[network].units()[:, None] if layer == "first" else one


def outputs(layers: Layers, network: str, activations: torch.Tensor) -> torch.Tensor:
    """Run the second and the last layer of a network on the first one's activations."""
    linear = torch.nn.functional.linear
    hidden = linear(activations, layers[f"{network}_second"], layers[f"{network}_second_bias"]).relu()
    return linear(hidden, layers[f"{network}_last"], layers[f"{network}_last_bias"])
