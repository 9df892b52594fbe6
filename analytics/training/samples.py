"""From the records of self-play to arrays, and from gradients back to the first layers' rows."""

import math
from typing import Any

import numba
import numpy as np
from numba import types

from simulator.cards import RANKS, SEATS
from simulator.expert.beliefs import COUNT_OF
from simulator.expert.entry_points import SAMPLE
from simulator.expert.layouts import SHORTLIST
from simulator.expert.network import HIDDEN_BITS, OUTPUT_ONE, SCORE, WIDTH, WIN
from simulator.kernels import words as w
from simulator.kernels.compiler import Entry, inlined
from simulator.kernels.hidden_cards import COPIES, SHARING, count_ways, draw_counts
from simulator.kernels.records import Array, Records
from simulator.language import Message

_HEIGHTS = len(RANKS)
_ACTIVATION = np.float32(1 / (1 << HIDDEN_BITS))


def _returns(samples: Records, decay: float, score_unit: float, out: Array) -> None:
    """Each decision's λ-return, of the win and of the score, for the mover's team."""
    win, score = 0.0, 0.0  # for team 0
    for index in range(len(samples) - 1, -1, -1):
        sample = samples[index]
        if sample.is_last:
            win, score = 1.0 - sample.winner, (1 - 2 * sample.winner) * sample.score / score_unit
        sign = 1 - 2 * (sample.decision.seat & 1)
        out[index, 0], out[index, 1] = 0.5 + sign * (win - 0.5), sign * score
        outputs = sample.judgement.outputs
        win += (1 - decay) * (1 / (1 + math.exp(-sign * outputs[WIN] / OUTPUT_ONE)) - win)
        score += (1 - decay) * (sign * outputs[SCORE] / OUTPUT_ONE - score)


def _activations(samples: Records, player: Array, critic: Array) -> None:
    """The first layers as the engine worked them out: a row for each listed move, and for each position."""
    row = 0
    for index in range(len(samples)):
        decision, judgement = samples[index].decision, samples[index].judgement
        for unit in range(WIDTH):
            critic[index, unit] = judgement.first_layer[unit] * _ACTIVATION
        for place in range(decision.n_moves):
            for unit in range(WIDTH):
                player[row, unit] = decision.first_layer[place, unit] * _ACTIVATION
            row += 1


@inlined
def _spread(gradient: Array, entries: Array, n: int, rows: Array) -> None:
    for index in range(n):
        row, value = rows[entries[index] >> 16], np.float32(np.int16(entries[index]))
        for unit in range(WIDTH):
            row[unit] += value * gradient[unit]


@inlined
def _where_active(gradient: Array, activations: Array) -> None:
    for unit in range(WIDTH):
        gradient[unit] *= np.float32(activations[unit] > 0)


def _first_gradients(
    samples: Records, player: Array, critic: Array, player_rows: Array, critic_rows: Array
) -> None:
    """From the gradients of the activations, which become those of the sums, to those of each input's step."""
    row = 0
    for index in range(len(samples)):
        decision = samples[index].decision
        for place in range(decision.n_moves):
            _where_active(player[row + place], decision.first_layer[place])
            _spread(player[row + place], decision.move[place], decision.n_move[place], player_rows)
        # The position is part of every move's sum, so the first move's row takes the total.
        total = player[row]
        for place in range(1, decision.n_moves):
            later = player[row + place]
            for unit in range(WIDTH):
                total[unit] += later[unit]
                later[unit] = 0
        _spread(total, decision.position, decision.n_position, player_rows)
        row += decision.n_moves
    for index in range(len(samples)):
        judgement = samples[index].judgement
        _where_active(critic[index], judgement.first_layer)
        _spread(critic[index], judgement.entries, judgement.n_entries, critic_rows)


def _position_steps(samples: Records, every: int, steps: Array) -> None:
    """Of every so many samples."""
    for row in range(len(steps)):
        decision = samples[row * every].decision
        for index in range(decision.n_position):
            steps[row, decision.position[index] >> 16] += np.int16(decision.position[index])


def _surprises(samples: Records, every: int, odds: Array, uniform: Array, task: Any, out: Array) -> None:
    """How much more often hands drawn by the `odds` have each count than the real ones have."""
    for row in range(len(odds)):
        real = samples[row * every].judgement.counts
        task.room[0], task.room[1] = w.total(real[1]), w.total(real[2])
        for height in range(_HEIGHTS):
            task.unseen[height] = w.count(real[1] + real[2] + real[3], height)
            for other in range(SEATS - 1):
                out[row, other, height, COUNT_OF[w.count(real[other + 1], height)]] -= 1
                for count in range(COPIES + 1):
                    task.odds[height, other, count] = odds[row, other, height, COUNT_OF[count]]
        count_ways(task)
        for draw in range(uniform.shape[1]):
            a, b = task.room[0], task.room[1]
            for height in range(_HEIGHTS):
                first, second = draw_counts(task, height, a, b, uniform[row, draw, height])
                a, b = a - first, b - second
                for other, count in enumerate((first, second, task.unseen[height] - first - second)):
                    out[row, other, height, COUNT_OF[count]] += 1 / uniform.shape[1]


def _entry(function: Any, *arguments: Any) -> Entry:
    return Entry(
        function, types.void(numba.from_dtype(SAMPLE)[::1], *arguments), __name__, Message("the trainer")
    )


_ROWS = types.float32[:, ::1]
returns = _entry(_returns, types.float64, types.float64, _ROWS)
activations = _entry(_activations, _ROWS, _ROWS)
first_gradients = _entry(_first_gradients, _ROWS, _ROWS, _ROWS, _ROWS)
position_steps = _entry(_position_steps, types.int64, types.int32[:, ::1])
_ODDS = types.float32[:, :, :, ::1]
surprises = _entry(_surprises, types.int64, _ODDS, types.float64[:, :, ::1], numba.from_dtype(SHARING), _ODDS)


def listed_places(samples: Records) -> Array:
    """For each sample and place on the shortlist, whether a move stands there."""
    return np.arange(SHORTLIST) < samples["decision"]["n_moves"][:, None]
