"""A bot that scores each move as a weighted sum of features, and plays the best."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, get_type_hints

import numba
import numpy as np
from numba import types

from simulator.heuristic.contract import Choice, PositionKernels
from simulator.heuristic.lanes import SCORED, scorer
from simulator.heuristic.occasions import SAMPLE_MOVES, Occasions, occasions_of
from simulator.kernels.compiler import Entry, inlined, kernel, part_of
from simulator.kernels.layouts import MOST_WEIGHTS, SCRATCH, bot_signature
from simulator.kernels.narrowing import narrow
from simulator.kernels.numba_internals import features_caller, n_lanes, numba_type, record_at
from simulator.kernels.records import Array, Scratch, ViewRecord, Words
from simulator.language import Message

FeatureFunction = Callable[[ViewRecord, Any], float]

assert SCORED.itemsize <= SCRATCH["workspace"].itemsize
_scored_in = record_at(SCORED)


class Feature(NamedTuple):
    """A number that describes a move. It counts on one of the `Occasions`, and is 0 on all others."""

    name: str
    occasion: str
    meaning: str
    function: FeatureFunction


def when(occasion: str) -> Callable[[FeatureFunction], Feature]:
    """Make a feature of a function of a view and a `Choice`. Its docstring becomes the feature's meaning."""
    if occasion not in Occasions._fields:
        raise ValueError(f"{occasion} is none of the occasions {', '.join(Occasions._fields)}")

    def as_feature(function: FeatureFunction) -> Feature:
        meaning = " ".join((inspect.getdoc(function) or "").split())
        return Feature(function.__name__, occasion, meaning, inlined(function))

    return as_feature


class Features(list[Feature]):
    """A game's features, in the order of their weights.

    numba cannot loop over functions and still inline them, so the kernels that call them all are written out as
    source, in which feature `i` is called `f{i}`.
    """

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self]

    def add(self, *features: Feature) -> None:
        """Append features, which must have new names."""
        for feature in features:
            if feature.name in self.names or len(self) == MOST_WEIGHTS:
                raise ValueError(f"{feature.name} is a feature already, or one too many")
            self.append(feature)

    def when(self, occasion: str) -> Callable[[FeatureFunction], None]:
        """A decorator that makes a feature of a function, and appends it."""
        return lambda function: self.add(when(occasion)(function))

    def score_kernel(self) -> Callable[..., float]:
        """Make `score(view, choice, weights)`, which returns the weighted sum of the features."""
        lines = [
            "def score(view, choice, weights):",
            "    on = occasions_of(view, choice.move)",
            "    total = 0.0",
        ]
        for occasion, indices in self._by_occasion().items():
            lines.append(f"    if on.{occasion}: total += {_weighted_sum(indices)}")
        lines.append("    return total")
        return inlined(self._define("score", lines))

    def measure_kernel(self) -> Callable[..., None]:
        """Make `measure(view, choice, values)`, which writes the value of each feature that counts for the move."""
        lines = [
            "def measure(view, choice, values):",
            "    on = occasions_of(view, choice.move)",
        ]
        for occasion, indices in self._by_occasion().items():
            lines.append(f"    if on.{occasion}:")
            lines += [f"        values[{index}] = f{index}(view, choice)" for index in indices]
        return kernel(self._define("measure", lines))

    def lanes_kernel(self, choice_in: Callable[..., Choice]) -> Callable[..., None]:
        """Make `sum_features(view, at, choices, weights, sums)`, which gives each lane exactly its `score`.

        Each occasion has a loop without branches, which the compiler turns into vector instructions.
        """
        lines = ["def sum_features(view, at, choices, weights, sums):"]
        for number, (occasion, indices) in enumerate(self._by_occasion().items()):
            if number == 0:  # The first loop always runs, and starts the sums.
                may_count = "True"
                so_far = "0.0"
            else:
                may_count = " | ".join(f"occasions_of(view, {move}).{occasion}" for move in SAMPLE_MOVES)
                so_far = "sums[lane]"
            lines += [
                f"    if {may_count}:",
                "        for lane in range(n_lanes()):",
                "            choice = choice_in(choices, lane, at)",
                f"            terms = {_weighted_sum(indices)}",
                f"            sums[lane] = {so_far} + terms * occasions_of(view, choice.move).{occasion}",
            ]
        return inlined(self._define("sum_features", lines, choice_in=choice_in, n_lanes=n_lanes))

    def _by_occasion(self) -> dict[str, list[int]]:
        """The indices of each occasion's features."""
        indices: dict[str, list[int]] = {}
        for index, feature in enumerate(self):
            indices.setdefault(feature.occasion, []).append(index)
        return indices

    def _define(self, name: str, lines: list[str], **others: Any) -> Any:
        """The function that the lines define. They may call the features, `occasions_of` and the `others`."""
        scope: dict[str, Any] = {"__name__": __name__, "occasions_of": occasions_of, **others}
        scope |= {f"f{index}": feature.function for index, feature in enumerate(self)}
        exec("\n".join(lines), scope)
        return scope[name]


def _weighted_sum(indices: list[int]) -> str:
    return " + ".join(f"weights[{index}] * f{index}(view, choice)" for index in indices)


@kernel
def first_best(scores: Array, n: int) -> int:
    """The index of the highest of `scores[:n]`, and the first if there are several."""
    best = 0
    best_score = scores[0]
    for index in range(1, n):
        best = index if scores[index] > best_score else best
        best_score = max(best_score, scores[index])
    return best


class Heuristic:
    """A game's two entry points for `heuristic`: the `bot`, and `measure`, which explains it.

    Both also call a user's features, by the address in the scratch space's `own_features`, so that a new idea
    compiles only itself. That is a function of `own_signature`.
    """

    def __init__(
        self,
        module: str,
        game: str,
        view_layout: np.dtype[Any],
        features: Features,
        position: PositionKernels,
    ) -> None:
        self.features = features
        self.position = position

        view_type = numba.from_dtype(view_layout)
        choice_type = numba_type(get_type_hints(position.choice)["return"])
        self.own_signature = types.float64(view_type, choice_type, types.float64[::1])
        call_own = features_caller(self.own_signature)
        first_own = len(features)
        measure = features.measure_kernel()
        self.scorer = scorer(position, features.lanes_kernel)
        score_moves, choice_at = self.scorer

        def choose(view: ViewRecord, scratch: Scratch) -> int:
            """The bot, which leaves SCORED in the workspace. A forced move is scored only to pick its suits."""
            n = narrow(scratch, position.candidates(view, scratch.moves))
            scratch.keep = 0
            if n == 1 and not position.suits_matter(view, scratch.moves[0]):
                return scratch.moves[0]
            at = position.situation(view, scratch)
            scored = _scored_in(scratch.workspace)
            score_moves(view, scratch, at, scratch.weights, n, scored)
            if scratch.own_features:
                own_weights = scratch.weights[first_own:]
                for index in range(n):
                    choice = choice_at(scored, at, index)
                    scored.scores[index] += call_own(scratch.own_features, view, choice, own_weights)
            best = choice_at(scored, at, first_best(scored.scores, n))
            scratch.keep = best.keep
            return best.move

        def measure_all(view: ViewRecord, scratch: Scratch, values: Array, keeps: Words) -> int:
            """Write every feature, and the cards to keep, for each move that the scratch space lists.

            Returns how many of the moves, from the first, the bot chooses among.
            """
            situation = position.situation(view, scratch)
            for index in range(scratch.n_moves):
                choice = position.choice(view, scratch, situation, scratch.moves[index])
                measure(view, choice, values[index])
                if scratch.own_features:
                    call_own(scratch.own_features, view, choice, values[index, first_own:])
                keeps[index] = choice.keep
            return position.candidates(view, scratch.moves)

        self.bot = Entry(choose, bot_signature(view_layout), module, part_of(game, Message("heuristic bot")))
        signature = types.int64(view_type, numba.from_dtype(SCRATCH), types.float64[:, ::1], types.int64[::1])
        self.measure = Entry(measure_all, signature, module, part_of(game, Message("features")))
