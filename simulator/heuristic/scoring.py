"""A bot that scores each move as a weighted sum of features, and plays the best."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, get_type_hints

import numba
import numpy as np
from numba import types

from simulator.heuristic.lanes import (
    LANE_WORDS,
    LANES,
    LANES_PAY,
    MOST_AT_ONCE,
    fill_lane,
    pad_lanes,
    rest_in,
)
from simulator.heuristic.occasions import SAMPLE_MOVES, Occasions, occasions_of
from simulator.heuristic.plans import Rest
from simulator.kernels.compiler import Entry, inlined, kernel, part_of
from simulator.kernels.layouts import MOST_WEIGHTS, SCRATCH, bot_signature
from simulator.kernels.narrowing import narrow
from simulator.kernels.numba_internals import features_caller, numba_type, on_stack
from simulator.kernels.records import Array, Scratch, ViewRecord, Words
from simulator.language import Message

FeatureFunction = Callable[[ViewRecord, Any], float]


class Choice(Protocol):
    """A move as features see it. Each game's `position.py` has the members of `at` and `after`."""

    @property
    def at(self) -> Any:
        """The situation at the table, which is the same for all moves."""

    @property
    def move(self) -> int: ...

    @property
    def after(self) -> Any:
        """The hand that the move leaves, as its best plan splits it."""

    @property
    def keep(self) -> int:
        """The mask of the cards that this plan needs in their suits."""


class PositionKernels(Protocol):
    """How a game sizes up a position, once, and then each move in it."""

    def candidates(self, view: ViewRecord, moves: Words) -> int:
        """List the legal moves that are worth scoring, which come first among all. Returns their number."""

    def suits_matter(self, view: ViewRecord, move: int) -> bool:
        """Whether a move needs a plan to pick its suits, even when it is the only one."""

    def situation(self, view: ViewRecord, scratch: Scratch) -> Any:
        """List the hand's plans in the scratch space, and return the `at` of every choice."""

    def rest_after(self, view: ViewRecord, scratch: Scratch, move: int) -> Rest:
        """What the best of those plans has left after a move."""

    def choice_from(self, view: ViewRecord, at: Any, move: int, rest: Rest) -> Choice:
        """Describe a move for the features, given that rest."""

    def choice(self, view: ViewRecord, scratch: Scratch, at: Any, move: int) -> Choice:
        """`rest_after` and `choice_from` in one."""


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

    def lanes_kernel(self, position: PositionKernels) -> Callable[..., None]:
        """Make `score_lanes(view, at, weights, lanes, sums, count)`, which gives each lane exactly its `score`.

        Each occasion has a loop without branches, which the compiler turns into vector instructions.
        """
        lines = ["def score_lanes(view, at, weights, lanes, sums, count):"]
        for number, (occasion, indices) in enumerate(self._by_occasion().items()):
            if number == 0:  # The first loop always runs, and starts the sums.
                may_count = "True"
                so_far = "0.0"
            else:
                may_count = " | ".join(f"occasions_of(view, {move}).{occasion}" for move in SAMPLE_MOVES)
                so_far = "sums[lane]"
            lines += [
                f"    if {may_count}:",
                "        for lane in range(count):",
                "            choice = choice_from(view, at, lanes[lane], rest_in(lanes, lane))",
                f"            terms = {_weighted_sum(indices)}",
                f"            counts = occasions_of(view, choice.move).{occasion}",
                f"            sums[lane] = {so_far} + (terms if counts else 0.0)",
            ]
        return inlined(self._define("score_lanes", lines, choice_from=position.choice_from, rest_in=rest_in))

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


class Heuristic:
    """A game's two entry points for `heuristic`: the `bot`, and `measure`, which explains it.

    Both also call a user's features, by the address in the scratch space's `own_features`, so that a new idea
    compiles only itself. That is a function of `own_signature`. `in_lanes` changes only the speed.
    """

    def __init__(
        self,
        module: str,
        game: str,
        view_layout: np.dtype[Any],
        features: Features,
        position: PositionKernels,
        in_lanes: bool = LANES_PAY,
    ) -> None:
        self.features = features
        self.position = position

        view_type = numba.from_dtype(view_layout)
        choice_type = numba_type(get_type_hints(position.choice)["return"])
        self.own_signature = types.float64(view_type, choice_type, types.float64[::1])
        call_own = features_caller(self.own_signature)
        first_own = len(features)
        score = features.score_kernel()
        score_lanes = features.lanes_kernel(position)
        measure = features.measure_kernel()

        def best_one_by_one(view: ViewRecord, scratch: Scratch, situation: Any, n: int) -> int:
            """The first best of `scratch.moves[:n]`. It leaves their scores in the workspace, and sets `keep`."""
            scores = scratch.workspace.view(np.float64)
            best = scratch.moves[0]
            best_score = -np.inf
            for index in range(n):
                choice = position.choice(view, scratch, situation, scratch.moves[index])
                value = score(view, choice, scratch.weights)
                if scratch.own_features:
                    value += call_own(scratch.own_features, view, choice, scratch.weights[first_own:])
                scores[index] = value
                if value > best_score:
                    best = choice.move
                    best_score = value
                    scratch.keep = choice.keep
            return best

        def best_in_lanes(view: ViewRecord, scratch: Scratch, situation: Any, n: int) -> int:
            """As `best_one_by_one`, but it scores many moves at once."""
            scores = scratch.workspace.view(np.float64)
            best = scratch.moves[0]
            best_score = -np.inf
            lanes = on_stack(np.int64, LANE_WORDS)
            sums = on_stack(np.float64, LANES)
            for first in range(0, n, MOST_AT_ONCE):
                count = min(n - first, MOST_AT_ONCE)
                for lane in range(count):
                    move = scratch.moves[first + lane]
                    fill_lane(lanes, lane, move, position.rest_after(view, scratch, move))
                score_lanes(view, situation, scratch.weights, lanes, sums, pad_lanes(lanes, count))
                if scratch.own_features:
                    for lane in range(count):
                        choice = position.choice_from(view, situation, lanes[lane], rest_in(lanes, lane))
                        sums[lane] += call_own(
                            scratch.own_features, view, choice, scratch.weights[first_own:]
                        )
                best_lane = -1
                for lane in range(count):
                    value = scores[first + lane] = sums[lane]
                    best_lane = lane if value > best_score else best_lane
                    best_score = value if value > best_score else best_score
                if best_lane >= 0:
                    best = lanes[best_lane]
                    scratch.keep = position.choice_from(view, situation, best, rest_in(lanes, best_lane)).keep
            return best

        best_move = inlined(best_in_lanes if in_lanes else best_one_by_one)

        def choose(view: ViewRecord, scratch: Scratch) -> int:
            """The bot. A forced move is scored only if that picks its suits."""
            n = narrow(scratch, position.candidates(view, scratch.moves))
            scratch.keep = 0
            if n > 1 or position.suits_matter(view, scratch.moves[0]):
                return best_move(view, scratch, position.situation(view, scratch), n)
            return scratch.moves[0]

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
