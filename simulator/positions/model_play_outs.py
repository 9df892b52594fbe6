"""Play-outs in which a model takes all four seats, and its critic may judge the position on the way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simulator.bots.kinds import Bot
from simulator.bots.view import EngineMove, View
from simulator.cards import SEATS
from simulator.expert.appraisal import values, work_of
from simulator.expert.model import Model
from simulator.games import game_named
from simulator.kernels.layouts import MOST_TURNS
from simulator.kernels.loop import NO_MOVE
from simulator.kernels.numba_internals import address_of
from simulator.kernels.records import Array, Records, Words
from simulator.positions.play_outs import run_play_outs
from simulator.positions.seating import Seating

MODELS_OWN_MOVE: Sequence[EngineMove] = [(NO_MOVE, 0, 0)]
"""As the moves to play out, it leaves the first move to the model too."""


class Values(NamedTuple):
    """By sample and move: the chance that the mover's team wins, and its score. A result's chance is 0 or 1."""

    wins: Array
    scores: Array


class ModelPlayOuts:
    """Runs a model's play-outs on `threads` threads of its own. It is for one caller at a time.

    With `explores`, the model draws its moves by its preferences, so that play-outs of the same hands differ.
    """

    def __init__(self, model: Model, threads: int = 1, *, explores: bool = False) -> None:
        self.model = model
        bots = [Bot(model.name, "expert", model=model.content)] * SEATS
        self.seatings = [Seating(game_named(model.expert.game), bots) for _ in range(threads)]
        for seating in self.seatings:
            for scratch in seating.scratches:
                work_of(scratch)["explores"] = explores

    def results(self, view: View, hands: Words, moves: Sequence[EngineMove] = MODELS_OWN_MOVE) -> Values:
        """How each play-out ends."""
        return _results(run_play_outs(view, hands, np.arange(len(hands)), moves, self.seatings))

    def estimates(self, view: View, hands: Words) -> Values:
        """What the critic makes of the position with each sample of hands."""
        return self._estimates(self._run_with_critic(view, hands, MODELS_OWN_MOVE, 0, last_turn=view.turn))

    def estimates_and_results(
        self, view: View, hands: Words, moves: Sequence[EngineMove], turns: int
    ) -> tuple[Values, Values]:
        """What the critic makes of each play-out after so many turns, unless it has ended, and how it ends."""
        outcomes = self._run_with_critic(view, hands, moves, turns, last_turn=MOST_TURNS)
        return self._estimates(outcomes), _results(outcomes)

    def _run_with_critic(
        self, view: View, hands: Words, moves: Sequence[EngineMove], turns: int, last_turn: int
    ) -> Records:
        return run_play_outs(
            view,
            hands,
            np.arange(len(hands)),
            moves,
            self.seatings,
            critic=address_of(self.model.expert.critic.compiled()),
            critic_turn=view.turn + turns,
            last_turn=last_turn,
        )

    def _estimates(self, outcomes: Records) -> Values:
        signs = outcomes["estimate_sign"]
        win_chances, scores = values(self.model, outcomes["estimate"] * signs[..., None])
        results = _results(outcomes)
        return Values(np.where(signs, win_chances, results.wins), np.where(signs, scores, results.scores))


def _results(outcomes: Records) -> Values:
    return Values(outcomes["won"].astype(float), outcomes["score"].astype(float))
