"""The losses of an actor-critic on the decisions of self-play, and their gradients."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from analytics.training import samples as kernels
from analytics.training.networks import Layers, outputs
from simulator.expert import beliefs
from simulator.expert.entry_points import Expert
from simulator.expert.network import OUTPUT_ONE, PREFERENCE, SCORE, WIDTH, WIN
from simulator.kernels.hidden_cards import SHARING
from simulator.kernels.records import Records, new_record

# The λ of the returns: a lower one trusts the critic more, and the deal's result less.
_ADVANTAGE_DECAY = 0.85
_VALUE_DECAY = 0.9
_WIN_BONUS = 2.0
"""What winning is worth beside the score."""
_VALUE_SHARE = 0.1
"""How much the player's values count beside its choices, with which they share its layers."""
_BELIEF_SPACING = 31
"""The beliefs learn from one decision in so many."""
_DRAWS_PER_BELIEF = 6
_NO_MOVE = -1e4
"""The logit of an empty place on the shortlist."""


class Gradients(NamedTuple):
    """The gradient of each layer, and two measures. All are sums over the decisions."""

    by_layer: Layers
    decisions: int
    entropy: float
    critic_loss: float


def gradients_of(
    expert: Expert, layers: Layers, samples: Records, score_unit: float, entropy_bonus: float
) -> Gradients:
    """Work out the losses of all three networks on `samples`, and their gradients.

    The first layers' activations are the engine's own, so the networks learn around its rounding.
    """
    # The player has a row for each move on a decision's shortlist, and the critic one for each decision.
    is_listed = kernels.listed_places(samples)
    player_activations = torch.empty(int(is_listed.sum()), WIDTH)
    critic_activations = torch.empty(len(samples), WIDTH)
    kernels.activations(samples, player_activations.numpy(), critic_activations.numpy())
    targets = _returns(samples, _VALUE_DECAY, score_unit)
    critic_outputs = outputs(layers, "critic", critic_activations.requires_grad_())
    player_outputs = outputs(layers, "player", player_activations.requires_grad_())

    chosen = torch.tensor(samples["decision"]["chosen"])
    preferences = torch.full(is_listed.shape, _NO_MOVE)
    preferences = preferences.masked_scatter(torch.tensor(is_listed), player_outputs[:, PREFERENCE])
    priors = torch.tensor(samples["decision"]["priors"] * is_listed) / OUTPUT_ONE
    log_chances = (preferences + priors).log_softmax(1)
    entropy = -(log_chances.exp() * log_chances).sum()
    advantages = _advantages(samples, critic_outputs.detach(), score_unit)
    log_chances_of_chosen = log_chances.gather(1, chosen[:, None])[:, 0]
    policy_loss = -(advantages * log_chances_of_chosen).sum() - entropy_bonus * entropy

    move_counts = torch.tensor(samples["decision"]["n_moves"])
    rows_of_chosen = move_counts.cumsum(0) - move_counts + chosen
    critic_loss = _value_loss(critic_outputs, targets)
    player_loss = policy_loss + _VALUE_SHARE * _value_loss(player_outputs[rows_of_chosen], targets)
    loss = player_loss + critic_loss + _belief_loss(expert, layers, samples)

    # PyTorch goes back as far as the activations, and a kernel from there to the sparse first layers.
    dense = [name for name in layers if name.startswith("beliefs") or "first" not in name]
    of_player, of_critic, *of_dense = torch.autograd.grad(
        loss, [player_activations, critic_activations, *(layers[name] for name in dense)]
    )
    by_layer = dict(zip(dense, of_dense, strict=True))
    by_layer |= _first_layer_gradients(expert, samples, of_player, of_critic)
    return Gradients(by_layer, len(samples), entropy.item(), critic_loss.item())


def _returns(samples: Records, decay: float, score_unit: float) -> torch.Tensor:
    """Each decision's λ-returns, of the win and of the score."""
    returns = torch.empty(len(samples), 2)
    kernels.returns(samples, decay, score_unit, returns.numpy())
    return returns


def _advantages(samples: Records, critic_outputs: torch.Tensor, score_unit: float) -> torch.Tensor:
    """How much better each decision turned out than the critic expected."""
    win, score = _returns(samples, _ADVANTAGE_DECAY, score_unit).T
    return score - critic_outputs[:, SCORE] + _WIN_BONUS * (win - critic_outputs[:, WIN].sigmoid())


def _value_loss(values: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """The cross-entropy of the chance of winning, and the squared error of the score."""
    win_loss = binary_cross_entropy_with_logits(values[:, WIN], targets[:, 0], reduction="sum")
    return 2 * win_loss + ((values[:, SCORE] - targets[:, 1]) ** 2).sum() / 2


def _belief_loss(expert: Expert, layers: Layers, samples: Records) -> torch.Tensor:
    """A stand-in for the negative log likelihood of the real hidden hands, with the same gradient.

    That gradient is the counts of hands drawn by the beliefs, less the counts of the real ones.
    """
    positions = math.ceil(len(samples) / _BELIEF_SPACING)
    inputs = expert.position_inputs
    steps = np.zeros((positions, inputs.size), np.int32)
    kernels.position_steps(samples, _BELIEF_SPACING, steps)
    position = torch.from_numpy(steps.astype(np.float32) * inputs.units())
    log_odds = beliefs.log_odds(layers, position, torch.from_numpy(beliefs.local_inputs(inputs, steps)))

    odds = (log_odds - log_odds.amax(-1, keepdim=True)).detach().exp().clamp(1e-6).numpy()
    generator = np.random.default_rng(samples[0]["judgement"]["counts"])
    uniform = generator.random((positions, _DRAWS_PER_BELIEF, beliefs.HEIGHTS))
    sharing = new_record(SHARING)
    sharing["allowed"] = 1
    drawn_less_real = torch.zeros_like(log_odds)
    kernels.surprises(samples, _BELIEF_SPACING, odds, uniform, sharing, drawn_less_real.numpy())
    return (log_odds * drawn_less_real).sum()


def _first_layer_gradients(
    expert: Expert, samples: Records, of_player: torch.Tensor, of_critic: torch.Tensor
) -> Layers:
    """The gradients of the player's and the critic's first layers, from those of their activations."""
    player_rows = torch.zeros(expert.player_inputs.size, WIDTH)
    critic_rows = torch.zeros(expert.critic_inputs.size, WIDTH)
    # This also turns the gradients of the activations into those of the sums, which the biases need.
    kernels.first_gradients(
        samples, of_player.numpy(), of_critic.numpy(), player_rows.numpy(), critic_rows.numpy()
    )
    return {
        "player_first": player_rows * torch.tensor(expert.player_inputs.units())[:, None],
        "critic_first": critic_rows * torch.tensor(expert.critic_inputs.units())[:, None],
        "player_first_bias": of_player.sum(0),
        "critic_first_bias": of_critic.sum(0),
    }
