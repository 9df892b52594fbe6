"""The heuristic's weights, and the files that hold them."""

import math
import os
from collections.abc import Mapping
from functools import cache
from typing import Any

import tomli_w

from simulator.bots.own_features import own_features, trust
from simulator.bots.programs import Program
from simulator.errors import InputError, unknown
from simulator.games import Game
from simulator.language import Message
from simulator.rules.settings import SETTINGS_FORMAT, read_settings
from simulator.schema.options import plain_name

Weights = dict[str, float]
WeightsLike = Mapping[str, Any] | str | os.PathLike[str]

BASES = ("heuristic", "zero")
_LARGEST = 1e9


def feature_names(game: Game, features: Program | None = None) -> list[str]:
    """The names of the game's own features, and then of a user's."""
    return game.heuristic.features.names + (own_features(game, features).names if features else [])


def settings_of(game: Game, given: WeightsLike) -> dict[str, Any]:
    """Read the settings of a base's name, a file or a mapping.

    The Python files that a file names are found from its folder.
    """
    if isinstance(given, Mapping):
        return {plain_name(name): value for name, value in given.items()}
    if not isinstance(given, str | os.PathLike):
        raise InputError(
            Message("weights are `heuristic`, `zero`, a file or a mapping, not {given}", given=repr(given))
        )
    if plain_name(given) in BASES:
        return {"base": given}
    values = read_settings(given, game, "weights")
    for key in ("features", "bot"):
        if isinstance(values.get(key), str) and plain_name(values[key]) != "coach":
            named = os.path.expanduser(values[key].strip().replace("\\", "/"))
            values[key] = os.path.join(os.path.dirname(given), named)
    return values


def weights_of(game: Game, given: WeightsLike) -> Weights:
    return weights_and_features(game, given)[0]


def weights_and_features(game: Game, given: WeightsLike) -> tuple[Weights, Program | None]:
    """Return a weight for every feature, and the user's file of further features, if any is named.

    What is left out comes from the `base`, which is the shipped weights unless it says `zero`.
    """
    values = settings_of(game, given)
    base = plain_name(values.pop("base", "heuristic"))
    features = _features(values.pop("features", None))
    if base not in BASES:
        raise unknown(Message("base"), base, BASES)
    weights = dict.fromkeys(feature_names(game, features), 0.0)
    if base == "heuristic":
        weights |= _shipped(game)
    for name, value in values.items():
        if name not in weights:
            raise unknown(Message("weight"), name, weights)
        weights[name] = _checked(name, value)
    return weights, features


def settings_text(game: Game, settings: Mapping[str, Any], comment: str) -> str:
    """The text of a weights file with these settings."""
    document = {"format": SETTINGS_FORMAT, "game": game.name, **settings}
    return f"# {' '.join(comment.split())}\n{tomli_w.dumps(document)}"


def _features(given: Any) -> Program | None:
    """Load the file that a `features` setting names."""
    if given is None or isinstance(given, Program):
        return given
    if not isinstance(given, str | os.PathLike) or not os.fspath(given).lower().endswith(".py"):
        raise InputError(
            Message(
                '`features` must name one Python file, as features = "ideas.py", not {given}',
                given=repr(given),
            )
        )
    if not os.path.isfile(os.path.expanduser(given)):
        raise InputError(Message("the file of features {file} does not exist", file=given))
    program = Program.read(given)
    trust(program)
    return program


@cache
def _shipped(game: Game) -> Weights:
    return weights_of(game, game.weights_file)


def _checked(name: str, value: Any) -> float:
    try:
        weight = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        weight = math.nan
    if not abs(weight) <= _LARGEST:
        raise InputError(
            Message(
                "the weight {name} must be a number within ±{most:.0e}, not {value}",
                name=name,
                most=_LARGEST,
                value=repr(value),
            )
        )
    return weight
