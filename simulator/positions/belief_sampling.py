"""Sampling the hidden hands by a model's beliefs, and by what the other seats' moves have shown."""

from typing import Any, NamedTuple

import numpy as np

from simulator.bots.view import View
from simulator.cards import HAND_SIZE, RANKS, SEATS
from simulator.expert.appraisal import hidden_odds, values
from simulator.expert.model import Model
from simulator.kernels.records import Array, Words
from simulator.positions.hidden import drawn_hands
from simulator.positions.model_play_outs import ModelPlayOuts
from simulator.positions.play_outs import batches, state_of

_LEAST_ODDS = 1e-4
"""People may hold what the model never would."""
_LEAST_PRIORITY = 0.01
"""A candidate is given up below this, since it would hardly be kept."""
_CARDS_FOR_FULL_TILT = 25
"""Before the others have played so many, drawn hands are much like real ones."""
_DOUBT_OF_VALUE = 0.3
"""A variance, which keeps the tilt mild where all hands have much the same value."""
_CANDIDATES_A_CALL = 1000


class Sampling(NamedTuple):
    """Which steps `likely_hands` takes."""

    uses_beliefs: bool = True
    """Draw hands by the model's odds on each seat's ranks, and not uniformly."""
    candidates: int = 1
    """How many hands are drawn for each that is kept. The two steps below choose among them."""
    turns: int = 0
    """Weight each candidate by how likely the model is to have made the last `turns` moves with it."""
    matches_value: bool = False
    """Weight the candidates so that the critic's mean score with them nears the model's score for the view."""


def likely_hands(
    play_outs: ModelPlayOuts, view: View, decision: Any, samples: int, seed: int, sampling: Sampling
) -> Words:
    """Draw so many independent samples of the four hands' masks, from nothing but the view and the seed.

    `decision` is what `appraise` gives for the view and the model of `play_outs`.
    """
    if not view.turn:
        return drawn_hands(view, samples, seed)  # Nobody has played, so there is nothing to read.
    odds = _odds_by_rank(play_outs.model, view, decision) if sampling.uses_beliefs else None
    candidates = drawn_hands(view, samples * sampling.candidates, seed, odds)
    if sampling.candidates == 1:
        return candidates

    # Priority sampling: a candidate's priority is its weight over a uniform number, and the highest are kept.
    # That draws nearly by the weights, but no candidate twice, so intervals may take the samples as independent.
    uniform = 1 - np.random.default_rng([seed, SEATS]).random(len(candidates))
    weights = np.ones(len(candidates))
    if sampling.turns:
        weights = _likelihoods(play_outs, view, candidates, sampling.turns, uniform * _LEAST_PRIORITY)
    if sampling.matches_value and weights.any():
        alive = weights > 0
        weights[alive] *= _tilt_towards_value(play_outs, view, decision, candidates[alive], weights[alive])
    kept = np.argsort(-weights / uniform, kind="stable")[:samples]
    return candidates[np.sort(kept)]


def _odds_by_rank(model: Model, view: View, decision: Any) -> Array:
    """The model's odds on the others' counts, with its heights put in the order of RANKS."""
    by_height = sorted(RANKS, key=lambda rank: view._game.combinations.rank_value(rank, view.level))
    heights = [by_height.index(rank) for rank in RANKS]
    return hidden_odds(model, decision)[heights].clip(_LEAST_ODDS)


def _likelihoods(play_outs: ModelPlayOuts, view: View, hands: Words, turns: int, cutoffs: Array) -> Array:
    """How likely the model is to have made the others' last moves with each sample, or 0 below its cutoff."""
    seating = play_outs.seatings[0]
    opening_hands = _with_played_cards(view, hands)
    likelihoods = np.empty(len(hands))
    for batch in batches(0, len(hands), _CANDIDATES_A_CALL):
        view._game.likelihoods(
            state_of(view),
            opening_hands[batch],
            view.turn - turns,
            cutoffs[batch],
            seating.scratches,
            seating.addresses[0],
            likelihoods[batch],
        )
    return likelihoods


def _with_played_cards(view: View, hands: Words) -> Words:
    """The hands as they were at the first turn."""
    played_once = [0] * SEATS
    played_twice = [0] * SEATS
    for seat, once, twice in view._record["history"][: view.turn][["seat", "once", "twice"]].tolist():
        played_twice[seat] |= twice | (played_once[seat] & once)
        played_once[seat] |= once
    held_once, held_twice = hands[..., 0], hands[..., 1]
    held_and_played = held_once & played_once
    return np.stack([held_once | played_once, held_twice | played_twice | held_and_played], axis=-1)


def _tilt_towards_value(
    play_outs: ModelPlayOuts, view: View, decision: Any, hands: Words, weights: Array
) -> Array:
    """Exponential factors for the weights, which move the critic's mean score towards the model's for the view.

    Drawn hands are weaker than those that good players keep, and the model's own score knows that.
    """
    model = play_outs.model
    scores = play_outs.estimates(view, hands).scores[:, 0] / model.score_unit
    _, own_score = values(model, decision["outputs"][decision["chosen"]])
    mean = np.average(scores, weights=weights)
    variance = np.average((scores - mean) ** 2, weights=weights)
    cards_shown = HAND_SIZE * (SEATS - 1) - len(view.unseen)
    strength = min(cards_shown / _CARDS_FOR_FULL_TILT, 1)
    slope = strength * (own_score / model.score_unit - mean) / (variance + _DOUBT_OF_VALUE)
    return np.exp(slope * (scores - mean))
