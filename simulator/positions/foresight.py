"""A model's search from one seat's view: likely hidden hands, and what each move leads to with them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from simulator.bots.view import EngineMove, View
from simulator.cards import HAND_SIZE, RANKS, SEATS
from simulator.expert.appraisal import hidden_odds, values, work_of
from simulator.expert.model import Model
from simulator.kernels.layouts import MOST_TURNS, SCRATCH
from simulator.kernels.loop import NO_MOVE
from simulator.kernels.numba_internals import address_of
from simulator.kernels.records import Array, Records, StateRecord, Words, copied, new_record
from simulator.kernels.words import counts_of
from simulator.positions.hidden import drawn_hands
from simulator.runs.cores import check_stopped, thread_pool

_SAMPLES_A_CALL = 100
_LEAST_ODDS = 1e-4
"""People may hold what the model never would."""
_LEAST_PRIORITY = 0.01
"""A sample is given up below this, since it would hardly be kept."""
_CARDS_FOR_FULL_TILT = 25
"""Before the others have played so many, drawn hands are much like real ones."""
_DOUBT_OF_VALUE = 0.3
"""A variance, which keeps the tilt mild where all hands have much the same value."""


class Reading(NamedTuple):
    """How the others' play is read."""

    uses_beliefs: bool = True
    turns: int = 0
    """Hands count as far as the model would have played so many of the last turns alike with them."""
    heeds_value: bool = False
    """They also count as far as the critic, which sees them, agrees with the player's value of the view."""
    tries: int = 1
    """The hands that are drawn for each that is kept."""


class Foresight:
    """For one thread at a time. Nothing but the view and the seed goes in, so hidden cards change nothing.

    It shares its play-outs among `threads` of its own, whose number changes no value.
    """

    def __init__(self, model: Model, threads: int = 1) -> None:
        self.model, self._scratches_by_thread = model, np.zeros((threads, SEATS), SCRATCH)
        for scratch in self._scratches_by_thread.reshape(-1):
            model.seat(scratch)
        self._scratches = self._scratches_by_thread[0]
        self._bots = np.full(SEATS, address_of(model.expert.bot.compiled()), np.int64)
        self._critic = address_of(model.expert.critic.compiled())

    def likely_hands(self, view: View, decision: Any, samples: int, seed: int, reading: Reading) -> Words:
        """So many independent samples of the four hands' masks. `decision` is the model's own in the view."""
        if not view.turn:
            return drawn_hands(view, samples, seed)  # Nobody has played, so there is nothing to read.
        odds = self._odds(view, decision) if reading.uses_beliefs else None
        hands = drawn_hands(view, samples * reading.tries, seed, odds)
        if reading.tries == 1:
            return hands
        # A sample's priority is its weight over a uniform number, and the highest are kept. That draws nearly by
        # the weights, but no sample twice, so that intervals may take them as independent.
        uniform, weights = 1 - np.random.default_rng([seed, SEATS]).random(len(hands)), np.ones(len(hands))
        if reading.turns:
            for batch in _batches(len(hands)):
                dealt, least = _with_cards_played(view, hands[batch]), uniform[batch] * _LEAST_PRIORITY
                arguments = dealt, view.turn - reading.turns, least, self._scratches, self._bots[0]
                view._game.look_ahead.fit(_state_of(view), *arguments, weights[batch])
        if reading.heeds_value and weights.any():
            fitting = weights > 0
            weights[fitting] *= self._agreement(view, decision, hands[fitting], weights[fitting])
        return hands[np.sort(np.argsort(-weights / uniform, kind="stable")[:samples])]

    def values(self, view: View, hands: Words, moves: Sequence[EngineMove], horizons: Sequence[int]) -> Array:
        """For each sample, move and horizon: the chance of winning and the score, by the critic or by the result."""
        found = np.empty((len(hands), len(moves), len(horizons), 2))
        tried = np.array(moves, np.int64), np.array(horizons, np.int64)
        judges = self._bots, self._critic, self.model.score_unit

        def play(samples: Words, scratches: Records, to: Array) -> None:
            for batch in _batches(len(samples)):
                states = _state_of(view), _state_of(view)
                view._game.look_ahead.play(*states, samples[batch], *tried, scratches, *judges, to[batch])

        threads = len(self._scratches_by_thread)
        if threads == 1:
            play(hands, self._scratches, found)
            return found
        with thread_pool(threads) as pool:
            shares = np.array_split(hands, threads), self._scratches_by_thread, np.array_split(found, threads)
            list(pool.map(play, *shares))
        return found

    def varied_scores(self, view: View, hands: Words) -> Array:
        """Each sample's final score when the model draws its moves by its preferences, as it does in training."""
        found = np.empty((len(hands), 1, 1, 2))
        tried = np.array([(NO_MOVE, 0, 0)], np.int64), np.array([MOST_TURNS], np.int64)
        scratches = self._scratches.copy()
        for scratch in scratches:
            work_of(scratch)["explores"] = True
        judges = self._bots, self._critic, self.model.score_unit
        for sample in range(len(hands)):
            state, one = _state_of(view), slice(sample, sample + 1)
            state["bot_key"] = sample
            view._game.look_ahead.play(
                state, copied(state), hands[one], *tried, scratches, *judges, found[one]
            )
        return found[:, 0, 0, 1]

    def win_chances(self, view: View, hands: Words) -> Array:
        """The model's own estimate in the view, with each of these hands in the place of its seat's."""
        record, scratch, outputs = copied(view._record), self._scratches[view.seat], []
        work = work_of(scratch)
        decision, work["appraises"] = work["decision"], True
        for once, twice in hands.tolist():
            record["once"], record["twice"], record["counts"] = once, twice, counts_of(once, twice)
            self.model.expert.bot(record, scratch)
            outputs.append(decision["outputs"][decision["chosen"]].tolist())
        work["appraises"] = False
        return values(self.model, np.array(outputs))[0]

    def _agreement(self, view: View, decision: Any, hands: Words, weights: Array) -> Array:
        """Drawn hands are weaker than those that good players keep. This tilts their mean value towards the view's."""
        unit = self.model.score_unit
        scores = self.values(view, hands, [(NO_MOVE, 0, 0)], [0])[:, 0, 0, 1] / unit
        own = values(self.model, decision["outputs"][decision["chosen"]])[1] / unit
        mean = np.average(scores, weights=weights)
        variance = np.average((scores - mean) ** 2, weights=weights)
        shown = min((HAND_SIZE * (SEATS - 1) - len(view.unseen)) / _CARDS_FOR_FULL_TILT, 1)
        return np.exp(shown * (own - mean) / (variance + _DOUBT_OF_VALUE) * (scores - mean))

    def _odds(self, view: View, decision: Any) -> Array:
        ranks = sorted(RANKS, key=lambda rank: view._game.combinations.rank_value(rank, view.level))
        return hidden_odds(self.model, decision)[list(map(ranks.index, RANKS))].clip(_LEAST_ODDS)


def _state_of(view: View) -> StateRecord:
    state = new_record(view._game.engine.layouts.STATE)
    start, record = state.dtype.fields["public"][1], view._record.tobytes()
    state.base.view(np.uint8)[start : start + len(record)] = np.frombuffer(record, np.uint8)
    return state


def _batches(samples: int) -> Iterator[slice]:
    """Few enough samples at a time that Ctrl-C need not wait for a kernel."""
    for first in range(0, samples, _SAMPLES_A_CALL):
        check_stopped()
        yield slice(first, first + _SAMPLES_A_CALL)


def _with_cards_played(view: View, hands: Words) -> Words:
    """The hands as they were at the first turn."""
    once, twice = [0] * SEATS, [0] * SEATS
    for seat, cards, doubles in view._record["history"][: view.turn][["seat", "once", "twice"]].tolist():
        twice[seat] |= doubles | once[seat] & cards
        once[seat] |= cards
    return np.stack([hands[..., 0] | once, hands[..., 1] | twice | hands[..., 0] & once], axis=-1)
