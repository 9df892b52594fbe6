"""The search for weights or parameters: CMA-ES."""

from collections.abc import Mapping, Sequence

import numpy as np
from cmaes import CMA

from simulator.bots.parameters import Parameter
from simulator.bots.weights import Weights

POPULATION = 32


class Evolution:
    """A search that proposes a generation of candidates, and moves towards those that scored best.

    It moves a point, which is the `free` values in their `units`. Given the same scores it proposes the same
    values, which is how a run resumes from its log.
    """

    def __init__(
        self, start: Weights, free: Sequence[str], units: np.ndarray, step: float, seed: int
    ) -> None:
        self._start = start
        self._free = list(free)
        self._units = units
        # CMA-ES needs two dimensions, so a lone value gets an idle companion.
        mean = np.zeros(max(len(free), 2))
        mean[: len(free)] = self._point(start)
        self._cma = CMA(mean, step, seed=seed % 2**32, population_size=POPULATION)
        self._asked: list[np.ndarray] = []
        self._centres: list[Weights] = []

    @property
    def centre(self) -> Weights:
        """The values around which the candidates are drawn."""
        return self._values(self._cma.mean)

    def propose(self) -> list[Weights]:
        """The next generation's candidates."""
        self._asked = [self._cma.ask() for _ in range(POPULATION)]
        return [self._values(point) for point in self._asked]

    def learn(self, scores: Sequence[float]) -> None:
        """Take the score of each candidate that was last proposed."""
        self._cma.tell([(point, -score) for point, score in zip(self._asked, scores, strict=True)])
        self._centres.append(self.centre)

    def best(self) -> Weights:
        """The mean centre of the last quarter of the generations, since each one alone follows the noise."""
        recent = self._centres[len(self._centres) * 3 // 4 :]
        mean = np.mean([[centre[name] for name in self._free] for centre in recent], axis=0)
        tuned = self._values(mean / self._units)
        return tuned | {name: self._rounded(name, tuned[name]) for name in self._free}

    def _point(self, values: Weights) -> np.ndarray:
        return np.array([values[name] for name in self._free]) / self._units

    def _values(self, point: np.ndarray) -> Weights:
        """All the values, with the free ones at this point."""
        free_values = point[: len(self._free)] * self._units
        return self._start | dict(zip(self._free, free_values.tolist(), strict=True))

    def _rounded(self, name: str, value: float) -> float:
        return float(f"{value:.4g}")


class WeightSearch(Evolution):
    """The search for the heuristic's weights, whose overall scale is pinned."""

    def __init__(self, start: Weights, free: Sequence[str], step: float | None, seed: int) -> None:
        values = np.array(list(start.values()))
        scale = float(np.sqrt(np.mean(values**2))) or 1.0
        # Only ratios of weights change a bot's play. A frozen weight fixes their scale; otherwise we do.
        self._pins_scale = not any(weight for name, weight in start.items() if name not in free)
        default_step = 0.15 if values.any() else 1.0
        super().__init__(start, free, np.full(len(free), scale), step or default_step, seed)

    def _values(self, point: np.ndarray) -> Weights:
        values = point[: len(self._free)]
        if self._pins_scale and values.any():
            values = values / np.sqrt(np.sum(values**2) / len(self._start))
        return super()._values(values)


class ParameterSearch(Evolution):
    """The search for the parameters of a user's bot, each in its own unit and within its range."""

    def __init__(
        self,
        start: Weights,
        free: Sequence[str],
        step: float | None,
        seed: int,
        declared: Mapping[str, Parameter],
    ) -> None:
        self._declared = declared
        units = np.array([_unit(declared[name], start[name]) for name in free])
        super().__init__(start, free, units, step or 0.5, seed)

    def learn(self, scores: Sequence[float]) -> None:
        """Take the scores. Of two that tie the nearer candidate wins, so that the search does not drift."""
        centre = self._point(self.centre)
        distances = [np.linalg.norm(point[: len(centre)] - centre) for point in self._asked]
        nearness_rank = np.argsort(np.argsort(distances))
        super().learn((np.array(scores) - 1e-9 * nearness_rank).tolist())

    def _values(self, point: np.ndarray) -> Weights:
        return {name: self._declared[name].nearest(value) for name, value in super()._values(point).items()}

    def _rounded(self, name: str, value: float) -> float:
        parameter = self._declared[name]
        return value if parameter.is_whole else parameter.nearest(float(f"{value:.6g}"))


def _unit(parameter: Parameter, start: float) -> float:
    """The unit in which a parameter is searched: half of its range, or else its size."""
    unit = (parameter.most - parameter.least) / 2 if parameter.has_range else abs(start) or 1.0
    # The first steps must be large enough to change a whole number.
    return max(unit, 2.0) if parameter.is_whole else unit
