"""The learner: it plays deals against itself, and changes its networks after each batch of them.

Moves are drawn by preference, and each batch gives one actor-critic step, with the critic as the baseline. The reward
is the signed score and a bonus for winning. The optimiser is SOAP, and the model is an average of the last steps.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from analytics.training.losses import Gradients, gradients_of
from analytics.training.networks import Layers, fresh_layers, layers_from, stored_arrays
from analytics.training.soap import Soap
from simulator.bots.kinds import Bot
from simulator.cards import SEATS
from simulator.expert.entry_points import MOST_SAMPLES_A_DEAL, SAMPLE
from simulator.expert.model import Model, new_model, write_layers
from simulator.expert.network import empty_model
from simulator.games import Game
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.numba_internals import address_of
from simulator.kernels.records import Array, Records
from simulator.schema.options import Rules

_PARTS = 4
"""A step is cut into so many parts whatever the number of threads, so that it gives the same model."""
_DEALS_PER_PART = 32
DEALS_PER_STEP = _PARTS * _DEALS_PER_PART

_LEARNING_RATE = 0.011
_WARM_UP_STEPS = 20
_SLOWING_STEPS = 400
"""The learning rate falls with the square root of the model's age, counted in so many steps."""
_COOLING_SHARE = 0.5
"""Over this last share of a run, learning and exploring die down."""
_ENTROPY_BONUS = 0.07
_LAST_ENTROPY_BONUS = 0.02
_AVERAGED_STEPS = 100
_TRAINING_SEED_BIT = 1 << 61
"""Flipped in the seed, so that no arena with an everyday seed meets the deals that were trained on."""


class Measures(NamedTuple):
    """Means over a step's decisions."""

    entropy: float
    critic_loss: float


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Hold PyTorch to one thread. A step's parts run side by side, and its own threads would be in their way."""
    users_own = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(users_own)


class Learner:
    """The networks in training, with their optimiser. They start from the model of `start`, or else at random."""

    def __init__(self, game: Game, rules: Rules, seed: int, start: Bot) -> None:
        self._game = game
        self._rules = rules
        self.seed = seed
        self.steps = 0
        if start.model:
            model = start.loaded_model(game)
            self._weights = model.weights
            self._earlier_deals = model.deals
            layers = layers_from(game.expert, model.arrays)
        else:
            self._weights = start.weights or {}
            self._earlier_deals = 0
            layers = fresh_layers(game.expert, seed)
        self._layers = {name: values.requires_grad_() for name, values in layers.items()}
        self._averages = {name: values.detach().clone() for name, values in layers.items()}
        self._optimiser = Soap(self._layers)
        # Scores of 4 or less suit the networks' integers; house rules may give far more.
        self._score_unit = max(rules.largest_score() / 4, 1)
        self._record = empty_model()
        self._record["weights"][0, : len(self._weights)] = list(self._weights.values())
        self._record["snow_stakes"] = rules.as_dict().get("failed_snow_score", 0)
        self._buffers = np.zeros((_PARTS, _DEALS_PER_PART * MOST_SAMPLES_A_DEAL), SAMPLE)

    @property
    def deals(self) -> int:
        return self.steps * DEALS_PER_STEP

    def step(self, last_step: int, pool: Executor) -> Measures:
        """Play a batch of deals, and learn from it. Learning and exploring die down towards `last_step`."""
        heat = min((last_step - self.steps) / (_COOLING_SHARE * last_step), 1)
        entropy_bonus = _LAST_ENTROPY_BONUS + heat * (_ENTROPY_BONUS - _LAST_ENTROPY_BONUS)
        write_layers(self._record, stored_arrays(self._game.expert, self._layers))
        parts = list(pool.map(partial(self._gradients_of_part, entropy_bonus), range(_PARTS)))
        self.steps += 1

        decisions = sum(part.decisions for part in parts)
        gradients = {name: sum(part.by_layer[name] for part in parts) / decisions for name in self._layers}
        # A model goes on at the rate that it had reached: a beginner's would wipe out what it knows.
        age = self.steps + self._earlier_deals // DEALS_PER_STEP
        rate = _LEARNING_RATE * min(heat, self.steps / _WARM_UP_STEPS) / (1 + age / _SLOWING_STEPS) ** 0.5
        self._optimiser.step(gradients, self.steps, rate)

        share_of_this_step = max(1 / _AVERAGED_STEPS, min(10 / self.steps, 1))
        for name, average in self._averages.items():
            average.lerp_(self._layers[name].detach(), share_of_this_step)
        return Measures(
            entropy=sum(part.entropy for part in parts) / decisions,
            critic_loss=sum(part.critic_loss for part in parts) / decisions,
        )

    def model(self) -> Model:
        """The model whose layers are the average of the latest steps'. It plays better than the last alone."""
        facts = {
            "weights": self._weights,
            "rules": self._rules.as_dict(),
            "score_unit": self._score_unit,
            "seed": self.seed,
            "deals": self._earlier_deals + self.deals,
        }
        return new_model(self._game.expert, stored_arrays(self._game.expert, self._averages), facts)

    def state(self) -> dict[str, Array]:
        """All that `restore` needs to go on exactly as this would."""
        return {name: values.detach().numpy() for name, values in self._tensors().items()}

    def restore(self, state: Mapping[str, Array], steps: int) -> None:
        for name, values in self._tensors().items():
            values.detach().copy_(torch.tensor(state[name]))
        self.steps = steps

    def _tensors(self) -> Layers:
        averages = {f"{name}.average": values for name, values in self._averages.items()}
        return self._layers | averages | self._optimiser.state

    def _gradients_of_part(self, entropy_bonus: float, part: int) -> Gradients:
        samples = self._play(part)
        return gradients_of(self._game.expert, self._layers, samples, self._score_unit, entropy_bonus)

    def _play(self, part: int) -> Records:
        """Play one part of this step's deals, and return a sample for each decision."""
        expert, engine = self._game.expert, self._game.engine
        first_deal = self._earlier_deals + self.deals + part * _DEALS_PER_PART
        deals = range(first_deal, first_deal + _DEALS_PER_PART)
        state = engine.new_state(self._rules, self.seed ^ _TRAINING_SEED_BIT, None, {}, deals)
        # One part in eight has no tribute, like the first deal of a match.
        state["run"]["drawn_tribute"] = self._game.has_tribute and (part > 0 or self.steps % 2 > 0)
        scratches = np.zeros(SEATS, SCRATCH)
        scratches["model"] = self._record.ctypes.data
        player = address_of(expert.bot.compiled())
        critic = address_of(expert.critic.compiled())
        samples = self._buffers[part]
        count = expert.self_play(state, np.zeros(0, engine.layouts.SETUP), scratches, player, critic, samples)
        return samples[:count]
