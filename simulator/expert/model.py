"""A model, and the file that holds it. docs/expert.md describes the format."""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from simulator.errors import InputError, cause_of
from simulator.expert import beliefs
from simulator.expert.entry_points import Expert
from simulator.expert.network import MOST_INPUTS, NETWORK, empty_model
from simulator.expert.sparse import Block, Inputs
from simulator.files.arrays import json_header, read_arrays
from simulator.files.atomic import draft_of
from simulator.files.names import checked_path
from simulator.kernels.records import Array, Scratch
from simulator.language import Message

MODEL_FORMAT = 1
MOST_BYTES = 8_000_000
_ZIP_COMMENT = b"paipu model"
"""Part of a model's bytes, and so of the digest by which a resumed run knows the model that it wrote."""


class _StoredRules(BaseModel, defer_build=True):
    failed_snow_score: int = Field(0, ge=-(10**9), le=10**9)


class _Header(BaseModel, defer_build=True):
    """What playing needs from a model's header."""

    game: str = Field(pattern="^[A-Za-z]{1,20}$")
    inputs: dict[str, list[tuple[str, Annotated[int, Field(ge=0, le=MOST_INPUTS)], bool]]]
    weights: dict[str, Annotated[float, Field(ge=-1e9, le=1e9)]]
    rules: _StoredRules
    score_unit: float = Field(gt=0, le=1e9)
    deals: int = Field(0, le=10**14)


def inputs_of(expert: Expert) -> dict[str, Inputs]:
    """The inputs of each of a model's three networks."""
    return {"player": expert.player_inputs, "critic": expert.critic_inputs, "beliefs": expert.position_inputs}


class Model:
    """The three networks in the `content` of a model file, checked and laid out for the kernels.

    `arrays` are named `NETWORK_LAYER`. Their first layers have a row for each of this paipu's inputs.
    `deals` counts those that it has learnt from.
    """

    def __init__(self, expert: Expert, content: bytes, name: str) -> None:
        self.expert = expert
        self.content = content
        self.name = name
        self.digest = hashlib.sha256(content).hexdigest()[:16]
        try:
            stored = read_arrays(io.BytesIO(content), MOST_BYTES)
            self.header = json_header(stored)
        except InputError as error:
            raise self._damaged(cause_of(error)) from None

        header = self._checked_header()
        self.weights = {feature: header.weights.get(feature, 0.0) for feature in expert.feature_names}
        self.score_unit = header.score_unit
        self.deals = max(header.deals, 0)
        self.arrays = self._checked_layers(stored, header)
        self.beliefs = {
            layer: self.arrays[layer].astype(np.float32) for layer in beliefs.shapes(expert.position_inputs)
        }
        self._record = empty_model()
        write_layers(self._record, self.arrays)
        self._record["weights"][0, : len(self.weights)] = list(self.weights.values())
        self._record["snow_stakes"] = header.rules.failed_snow_score

    def seat(self, scratch: Scratch) -> None:
        """Let `expert`'s kernels play with this model, which must outlive their use of the scratch space."""
        scratch["model"] = self._record.ctypes.data

    def save(self, path: str | os.PathLike[str]) -> None:
        with draft_of(path, Message("a model"), ending=".npz") as draft:
            draft.write_bytes(self.content)

    def _checked_header(self) -> _Header:
        version = self.header.get("format")
        if not isinstance(version, int):
            raise self._damaged(Message("its header has a wrong or no {key}", key=repr("format")))
        if version != MODEL_FORMAT:
            raise InputError(
                Message(
                    "{name} has format {version}, and this paipu reads format {known}",
                    name=self.name,
                    version=version,
                    known=MODEL_FORMAT,
                )
            )
        try:
            header = _Header.model_validate(self.header)
        except ValidationError as error:
            key = error.errors()[0]["loc"][0]
            raise self._damaged(Message("its header has a wrong or no {key}", key=repr(key))) from None
        if header.game != self.expert.game:
            raise InputError(
                Message(
                    "{name} is a model for {other}, not {game}",
                    name=self.name,
                    other=Message(header.game),
                    game=Message(self.expert.game),
                )
            )
        return header

    def _checked_layers(self, stored: Mapping[str, Array], header: _Header) -> dict[str, Array]:
        """Check the type, shape and values of every layer, and fit the first ones to this paipu's inputs."""
        layers = {}
        for name, (dtype, shape) in _layer_types(self.expert).items():
            network, layer = name.split("_", 1)
            stored_inputs = Inputs(Block(*block) for block in header.inputs.get(network, []))
            if layer == "first":
                shape = (stored_inputs.size, *shape[1:])
            array = stored.get(name)
            if array is None or (array.dtype, array.shape) != (dtype, shape) or not np.isfinite(array).all():
                raise self._damaged(
                    Message(
                        "{name} should be {shape} numbers of type {type}", name=name, shape=shape, type=dtype
                    )
                )
            if layer == "first":
                array = self._rows_for(inputs_of(self.expert)[network], stored_inputs, array)
            layers[name] = array
        return layers

    def _rows_for(self, inputs: Inputs, stored_inputs: Inputs, stored_rows: Array) -> Array:
        """Put a first layer's rows in the order of `inputs`. An input that is newer than the model gets zeros."""
        rows = np.zeros((inputs.size, *stored_rows.shape[1:]), stored_rows.dtype)
        starts = inputs.starts()
        for block, stored_start in stored_inputs.starts().items():
            if block not in starts:
                raise InputError(
                    Message(
                        "{name} needs the input {input}, which this paipu does not have",
                        name=self.name,
                        input=block.name[:40],
                    )
                )
            start = starts[block]
            rows[start : start + block.size] = stored_rows[stored_start : stored_start + block.size]
        return rows

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            Message(
                "{name} is no model that `paipu train` wrote, or is damaged ({cause})",
                name=self.name,
                cause=cause,
            )
        )


def write_layers(record: Array, layers: Mapping[str, Array]) -> None:
    """Copy the player's and the critic's layers into the record that the kernels read."""
    for network in ("player", "critic"):
        for layer in NETWORK.names or ():
            values = layers[f"{network}_{layer}"]
            record[0][network][layer][: len(values)] = values


def _layer_types(expert: Expert) -> dict[str, tuple[np.dtype[Any], tuple[int, ...]]]:
    """The type and shape of each layer. A first layer has as many of these rows as it has inputs."""
    layers = {}
    for network in ("player", "critic"):
        for layer in NETWORK.names or ():
            layers[f"{network}_{layer}"] = NETWORK[layer].base, NETWORK[layer].shape
    for name, shape in beliefs.shapes(expert.position_inputs).items():
        layers[name] = np.dtype(np.float16), shape
    return layers


def new_model(expert: Expert, arrays: Mapping[str, Array], facts: Mapping[str, Any]) -> Model:
    """Make a model from its layers.

    `facts` has the heuristic's `weights`, the `rules`, the `score_unit` and whatever else is worth keeping.
    """
    header = {"format": MODEL_FORMAT, "game": expert.game, **facts, "inputs": inputs_of(expert)}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, header=np.array(json.dumps(header)), **arrays)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = _ZIP_COMMENT
    return Model(expert, buffer.getvalue(), Message("the new model"))


def read_model(expert: Expert, path: str | os.PathLike[str]) -> Model:
    name = checked_path(Message("a model"), path)
    try:
        with Path(name).expanduser().open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(Message("cannot read {path}: {cause}", path=name, cause=cause_of(error))) from None
    if len(content) > MOST_BYTES:
        raise InputError(Message("{name} is no model: it has more than {n:,} bytes", name=name, n=MOST_BYTES))
    return model_of(expert, content, name)


@cache
def model_of(expert: Expert, content: bytes, name: str) -> Model:
    """The model in a file's `content`. It is kept while the process lives, since kernels reach it by its address."""
    return Model(expert, content, name)
