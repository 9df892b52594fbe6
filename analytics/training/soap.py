"""SOAP (Vyas and others, 2024): Adam, along the axes on which a layer's gradients are uncorrelated.

The inputs overlap a great deal, and plain Adam is slow to tell them apart.
"""

import torch

from analytics.training.networks import Layers

_MOMENTUM = 0.9
_MEMORY = 0.99
"""The share of the running squares and products of gradients that each step keeps."""
_WEIGHT_DECAY = 0.05
_EARLY_ROTATIONS = (1, 3, 10, 30)
_STEPS_BETWEEN_ROTATIONS = 60


class Soap:
    """The optimiser of `layers`. `state` holds all that it remembers, apart from the number of steps.

    Each layer has Adam's `mean` and `square` of its gradients. A matrix keeps them along its `axes0` and `axes1`,
    the eigenvectors of the running `products0` of its gradient's rows and `products1` of its columns.
    """

    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self.state = {}
        for name, values in layers.items():
            self.state[f"{name}.mean"], self.state[f"{name}.square"] = torch.zeros(2, *values.shape)
            if values.ndim == 2:
                for side, size in enumerate(values.shape):
                    self.state[f"{name}.products{side}"] = torch.zeros(size, size)
                    self.state[f"{name}.axes{side}"] = torch.eye(size)

    @torch.no_grad()
    def step(self, gradients: Layers, number: int, rate: float) -> None:
        """Move the layers against their gradients. `number` counts the steps from 1."""
        for name, gradient in gradients.items():
            values = self._layers[name]
            if gradient.ndim == 2:
                self._update_axes(name, gradient, number)
                left, right = self.state[f"{name}.axes0"], self.state[f"{name}.axes1"]
                change = self._adam(name, left.T @ gradient @ right, number)
                values -= rate * (left @ change @ right.T + _WEIGHT_DECAY * values)
            else:
                values -= rate * self._adam(name, gradient, number)

    def _adam(self, name: str, gradient: torch.Tensor, number: int) -> torch.Tensor:
        """Update a layer's running mean and square, and return Adam's change."""
        mean = self.state[f"{name}.mean"].lerp_(gradient, 1 - _MOMENTUM)
        square = self.state[f"{name}.square"].lerp_(gradient**2, 1 - _MEMORY)
        return mean / (1 - _MOMENTUM**number) / ((square / (1 - _MEMORY**number)).sqrt() + 1e-8)

    def _update_axes(self, name: str, gradient: torch.Tensor, number: int) -> None:
        """Add the gradient to a matrix's running products, and now and then rotate its axes to suit them."""
        is_rotating = number in _EARLY_ROTATIONS or number % _STEPS_BETWEEN_ROTATIONS == 0
        for side, rows in enumerate((gradient, gradient.T)):
            products = self.state[f"{name}.products{side}"]
            # The products are costly, so after the first steps only every third one adds to them.
            if is_rotating or number < _STEPS_BETWEEN_ROTATIONS or number % 3 == 0:
                products.addmm_(rows, rows.T, beta=_MEMORY)
            if is_rotating:
                _, axes = torch.linalg.eigh(products + products.trace() * 1e-9 * torch.eye(len(rows)))
                rotation = axes.T @ self.state[f"{name}.axes{side}"]
                # Laid out as a checkpoint restores them, since the layout decides how products round.
                self.state[f"{name}.axes{side}"] = axes.contiguous()
                for moment, matrix in (("mean", rotation), ("square", rotation**2)):
                    old = self.state[f"{name}.{moment}"]
                    self.state[f"{name}.{moment}"] = matrix @ old if side == 0 else old @ matrix.T
