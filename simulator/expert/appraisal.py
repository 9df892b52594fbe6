"""Asking a model about one position."""

from typing import Any

import numpy as np

from simulator.cards import SEATS
from simulator.expert import beliefs
from simulator.expert.layouts import WORK
from simulator.expert.model import Model
from simulator.expert.network import OUTPUT_ONE, SCORE, WIN
from simulator.expert.sparse import VALUE_BITS
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.records import Array, Scratch, StateRecord, ViewRecord, copied, new_record


def work_of(scratch: Scratch) -> Any:
    """A scratch space's workspace as the WORK record that `expert` keeps there."""
    return scratch["workspace"].view(np.uint8)[: WORK.itemsize].view(WORK)[0]


def appraise(model: Model, view: ViewRecord, among: list[int] | None = None) -> Any:
    """Run the player network, even on a move that is forced, and return its DECISION. `among` narrows the moves."""
    scratch = new_record(SCRATCH)
    model.seat(scratch)
    if among:
        scratch["allowed"][: len(among)] = among
        scratch["n_allowed"] = len(among)
    work = work_of(scratch)
    work["appraises"] = True
    model.expert.bot(view, scratch)
    return work["decision"]


def judge(model: Model, state: StateRecord) -> Array:
    """Run the critic, and return its outputs."""
    scratches = np.zeros(SEATS, SCRATCH)
    model.seat(scratches[0])
    model.expert.critic(copied(state), scratches)
    return scratches[0]["estimate"]


def values(model: Model, outputs: Array) -> tuple[Array, Array]:
    """The chance of winning and the expected score that a network's outputs stand for."""
    win_chance = 1 / (1 + np.exp(-outputs[..., WIN] / OUTPUT_ONE))
    score = outputs[..., SCORE] / OUTPUT_ONE * model.score_unit
    return win_chance, score


def hidden_odds(model: Model, decision: Any) -> Array:
    """The model's odds on what the others hold at a decision: by height, other seat and count."""
    inputs = model.expert.position_inputs
    entries = decision["position"][: decision["n_position"]]
    dense = np.bincount(entries >> VALUE_BITS, weights=entries.astype(np.int16), minlength=inputs.size)
    steps = dense.astype(np.int32)[None]
    position = steps.astype(np.float32) * inputs.units()
    [log_odds] = beliefs.log_odds(model.beliefs, position, beliefs.local_inputs(inputs, steps))
    odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
    return odds.transpose(1, 0, 2)[..., beliefs.COUNT_OF]
