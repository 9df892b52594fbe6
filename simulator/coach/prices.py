"""What each sensible move is worth, from what its seat knows. docs/coach.md explains the method."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from simulator.bots.view import EngineMove, View
from simulator.coach.arrangement import Arranger
from simulator.coach.stakes import Stake, stake_of
from simulator.expert.appraisal import appraise
from simulator.expert.model import Model
from simulator.expert.network import OUTPUT_ONE, PREFERENCE
from simulator.intervals import t_quantile
from simulator.kernels import moves as m
from simulator.kernels.layouts import MOST_TURNS
from simulator.kernels.records import Array, Words
from simulator.positions.belief_sampling import Sampling, likely_hands
from simulator.positions.model_play_outs import ModelPlayOuts
from simulator.positions.play_outs import hands_to_play
from simulator.positions.value import unknown_options, value_by
from simulator.state import State

LEAST_MISTAKE = 0.1
"""A smaller loss is no mistake, however sure it is."""
_WORTH_OF_BELIEFS = 500
"""Drawn hands only resemble the real ones, so no number of them counts for more than this many."""
_CRITIC_TURNS = 13
"""The critic judges a play-out this many turns on."""
_PLAY_OUTS_OF_A_DEAL = 100


class Method(NamedTuple):
    """How hard a `Pricer` works."""

    samples: int
    most_moves: int = 4
    """How many of the model's favourites are tried. With 1, the model is never overruled."""
    reach: float = 6.0
    """Moves that the model prefers this much less, in log odds, are not tried where it knows the stake."""
    sampling: Sampling = Sampling(candidates=6, turns=8, matches_value=True)


def advice_method(samples: int) -> Method:
    """The method of `advise` and of `coach`. People want the alternatives even where the model has no doubt."""
    return Method(samples, most_moves=6, reach=math.inf)


class Price(NamedTuple):
    """What one move is worth to the mover's team."""

    move: EngineMove
    was_played: bool
    win_chance: float
    """Of winning the deal."""
    stake_chance: float | None
    """Of winning what is at stake, where that is more than the deal."""
    loss: float
    """Against the advised move, in the unit of `Stake.worth`."""
    error: float
    """The standard error of the loss. `low` and `high` are its interval."""
    low: float
    high: float

    @property
    def is_mistake(self) -> bool:
        return self.low > 0 and self.loss >= LEAST_MISTAKE


class Pricer:
    """Prices moves by playing them out with sampled hands. It is for one thread at a time."""

    def __init__(self, model: Model, method: Method, seed: int, threads: int = 1) -> None:
        self._model = model
        self._play_outs = ModelPlayOuts(model, threads)
        self._method = method
        self._seed = seed
        self.hands: Words
        """The samples behind the latest prices."""

    def advised_move(self, view: View, among: list[int] | None = None) -> EngineMove:
        """The first move of `prices`. Where only one would be tried, nothing is played out."""
        if prices := self.prices(view, if_in_doubt=True, among=among):
            return prices[0].move
        return next(_favourites(view, appraise(self._model, view._record, among), reach=0))

    def prices(
        self,
        view: View,
        played: EngineMove | None = None,
        *,
        if_in_doubt: bool = False,
        among: list[int] | None = None,
    ) -> list[Price]:
        """The advised move first, and the others by their loss. With `if_in_doubt`, none if one move is tried.

        The model's own move is advised unless another clearly beats it. Samples that pick a move flatter it, so new
        ones are drawn after each change of advice, and the prices come from the first that change nothing.

        `among` has the words of the only moves that may be advised.
        """
        stake = stake_of(view)
        decision = appraise(self._model, view._record, among)
        model_knows_stake = stake.is_linear and not unknown_options(self._model, view._rules)
        moves, place_played = _moves_to_try(view, decision, played, self._method, model_knows_stake, among)
        if if_in_doubt and len(moves) == 1:
            return []

        seed = self._seed * MOST_TURNS + view.turn
        advised = 0
        while True:
            self.hands = likely_hands(
                self._play_outs, view, decision, self._method.samples, seed, self._method.sampling
            )
            wins, worths = self._play_out(view, moves, stake, uses_critic=model_knows_stake)
            best = _best_move(worths, advised) if self._method.most_moves > 1 else advised
            if best == advised:
                break
            advised = best
            seed = int(np.random.default_rng(seed).integers(2**63))

        win_chances = wins.mean(axis=0)
        losses, errors = _mean_and_error(worths[:, [advised]] - worths)
        margins = t_quantile(len(worths)) * errors
        least, most = stake.limits
        found = [
            Price(
                move=move,
                was_played=place == place_played,
                win_chance=float(win_chances[place]),
                stake_chance=stake.chance_of(worths[:, place].mean()),
                loss=float(losses[place]),
                error=float(errors[place]),
                low=float(max(losses[place] - margins[place], least - most)),
                high=float(min(losses[place] + margins[place], most - least)),
            )
            for place, move in enumerate(moves)
        ]
        return [found.pop(advised), *sorted(found, key=lambda price: price.loss)]

    def _play_out(
        self, view: View, moves: Sequence[EngineMove], stake: Stake, *, uses_critic: bool
    ) -> tuple[Array, Array]:
        """For each of the latest samples and each move: the chance of winning the deal, and the worth."""
        if not uses_critic:
            results = self._play_outs.results(view, self.hands, moves)
            return results.wins, stake.worth(results.scores)
        estimates, results = self._play_outs.estimates_and_results(view, self.hands, moves, _CRITIC_TURNS)
        wins = (estimates.wins + results.wins) / 2
        worths = (stake.estimated_worth(*estimates) + stake.worth(results.scores)) / 2
        return wins, worths.clip(*stake.limits)


def expected_score(model: Model, position: View | State) -> float:
    """The score that the mover's team can expect: by the model's figure if it knows the rules, or by play-outs."""
    view = position.view if isinstance(position, State) else position
    if not unknown_options(model, view._rules):
        return value_by(model, position).score
    hands = hands_to_play(position, _PLAY_OUTS_OF_A_DEAL, seed=0)
    return float(ModelPlayOuts(model, explores=True).results(view, hands).scores.mean())


def _moves_to_try(
    view: View,
    decision: Any,
    played: EngineMove | None,
    method: Method,
    model_knows_stake: bool,
    among: list[int] | None,
) -> tuple[list[EngineMove], int | None]:
    """The moves to play out, the model's own first, and the place among them of the one that was played."""
    candidates = list(_favourites(view, decision, method.reach if model_knows_stake else math.inf))
    if not model_knows_stake:
        # The model's shortlist may lack the very move that this stake calls for.
        candidates += [move for move in view._choices.values() if not among or move[0] in among]
    moves: list[EngineMove] = []
    for move in candidates:
        if len(moves) < method.most_moves and not any(_are_alike(view, move, other) for other in moves):
            moves.append(move)
    if played is None:
        return moves, None
    for place, move in enumerate(moves):
        if _are_alike(view, move, played):
            moves[place] = played
            return moves, place
    return [*moves, played], len(moves)


def _favourites(view: View, decision: Any, reach: float) -> Iterator[EngineMove]:
    """The model's moves in its order of preference, as far as `reach` below the first."""
    preferences = decision["outputs"][: decision["n_moves"], PREFERENCE] / OUTPUT_ONE
    for place in np.argsort(-preferences, kind="stable"):
        if preferences[place] >= preferences.max() - reach:
            word = int(decision["moves"][place])
            once, twice = view._game.engine.cards_for(view._record, word, decision["keeps"][place])
            yield word, once, twice


def _are_alike(view: View, one: EngineMove, other: EngineMove) -> bool:
    """Whether two moves differ only in suits that make no difference to the hand."""
    if _without_suits(one[0]) != _without_suits(other[0]):
        return False
    if one[1:] == other[1:] or not view._game.suits_matter:
        return True
    arranger = Arranger(view)
    return arranger.after(one) == arranger.after(other)


def _without_suits(move: int) -> tuple[int, ...]:
    return m.kind(move), m.rank(move), m.naturals(move), m.wilds(move)


def _mean_and_error(differences: Array) -> tuple[Array, Array]:
    """Each column's mean, and a standard error that allows for the doubt about the sampled hands."""
    variance_of_mean = 1 / len(differences) + 1 / _WORTH_OF_BELIEFS
    return differences.mean(axis=0), differences.std(axis=0, ddof=1) * math.sqrt(variance_of_mean)


def _best_move(worths: Array, advised: int) -> int:
    """The place of the best move that beats the advised one with an interval clear of 0, or else of the advised."""
    gains, errors = _mean_and_error(worths - worths[:, [advised]])
    is_clear = gains > t_quantile(len(worths)) * errors + 1e-9
    return int(np.where(is_clear, gains, 0).argmax()) if is_clear.any() else advised
