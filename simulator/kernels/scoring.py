"""A bot that scores each move as a weighted sum of features."""

import inspect
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types

from simulator.kernels.compiler import Entry, Function, Record, inlined, kernel
from simulator.kernels.engine import bot_signature
from simulator.kernels.layouts import MIND, MOST_WEIGHTS


class Features:
    """A game's features, in the order of their weights."""

    def __init__(self) -> None:
        self._occasions: dict[Callable[..., float], str] = {}

    @property
    def names(self) -> list[str]:
        return [function.__name__ for function in self._occasions]

    def described(self) -> list[tuple[str, str, str]]:
        """Each feature's name, occasion and meaning."""
        return [
            (f.__name__, when, " ".join((inspect.getdoc(f) or "").split()))
            for f, when in self._occasions.items()
        ]

    def when(self, occasion: str) -> Callable[[Function], Function]:
        """Add a function of a view and a `Choice` as a feature. It counts where the choice's flag `occasion` is set."""

        def add(function: Function) -> Function:
            if function.__name__ in self.names or len(self._occasions) == MOST_WEIGHTS:
                raise ValueError(f"{function.__name__} is a feature already, or one too many")
            self._occasions[inlined(function)] = occasion
            return function

        return add

    def kernels(self) -> tuple[Callable[..., float], Callable[..., None]]:
        """`score(view, choice, weights)` and `measure(view, choice, values)`.

        numba cannot loop over functions and still inline them, so the loop is written out as source.
        """
        score, measure = (
            ["def score(view, choice, weights):", " sum = 0.0"],
            ["def measure(view, choice, values):"],
        )
        for occasion in dict.fromkeys(self._occasions.values()):
            indices = [index for index, own in enumerate(self._occasions.values()) if own == occasion]
            score += [
                f" if choice.{occasion}: sum += {' + '.join(f'weights[{i}] * f{i}(view, choice)' for i in indices)}"
            ]
            measure += [f" if choice.{occasion}:", *(f"  values[{i}] = f{i}(view, choice)" for i in indices)]
        scope: dict[str, Any] = {f"f{index}": function for index, function in enumerate(self._occasions)}
        scope["__name__"] = __name__
        exec("\n".join([*score, " return sum", *measure]), scope)
        return inlined(scope["score"]), kernel(scope["measure"])


def heuristic(
    module: str, view_layout: np.dtype[Any], features: Features, position: Any
) -> tuple[Entry, Entry]:
    """The bot, and the kernel that measures every feature of the moves listed in a mind."""
    score, measure = features.kernels()

    def choose(view: Record, mind: Record) -> int:
        n = position.candidates(view, mind.moves)
        best, best_score = mind.moves[0], -np.inf
        mind.keep = 0
        if n > 1 or position.suits_matter(view, best):
            situation = position.situation(view, mind)
            for index in range(n):
                choice = position.choice(view, mind, situation, mind.moves[index])
                value = score(view, choice, mind.weights)
                if value > best_score:
                    best, best_score, mind.keep = choice.move, value, choice.keep
        return best

    def measure_all(view: Record, mind: Record, values: Record, keeps: Record) -> int:
        """Returns how many of the moves, from the first, the bot chooses among."""
        situation = position.situation(view, mind)
        for index in range(mind.n_moves):
            choice = position.choice(view, mind, situation, mind.moves[index])
            measure(view, choice, values[index])
            keeps[index] = choice.keep
        return position.candidates(view, mind.moves)

    game, records = module.split(".")[1].title(), map(numba.from_dtype, (view_layout, MIND))
    signature = types.int64(*records, types.float64[:, ::1], types.int64[::1])
    return (
        Entry(choose, bot_signature(view_layout), module, f"{game}'s heuristic bot"),
        Entry(measure_all, signature, module, f"{game}'s features"),
    )
