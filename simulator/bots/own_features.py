"""Users' features for the heuristic: finding them in a file, compiling them, and keeping them in a dataset."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from numbers import Number
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler import Compiler
from numba.core.errors import TypingError
from numba.extending import is_jitted, register_jitable

from simulator.bots.fingerprint import fingerprint
from simulator.bots.own import compile_failure
from simulator.bots.programs import Program
from simulator.errors import BotError, InputError
from simulator.files.atomic import replacing
from simulator.files.cache import cache_home
from simulator.games import Game
from simulator.heuristic.scoring import Feature, Features
from simulator.kernels.layouts import MOST_WEIGHTS
from simulator.schema.options import plain_name

TRUST_SWITCH = "PAIPU_TRUST_FEATURES"

# The other keys of a weights file, and the other columns of `explain`.
_RESERVED = {"format", "game", "base", "features", "weights", "bot", "parameters"}
_RESERVED |= {"kind", "rank", "cards", "chosen", "considered", "move", "score"}


class CompiledFeatures(NamedTuple):
    """Either can be a scratch space's `own_features`. Each takes the view, a choice and a number for each feature."""

    score: Any
    """Returns the sum of the features, by those weights."""
    measure: Any
    """Writes their values there."""


@cache
def own_features(game: Game, program: Program) -> Features:
    """The functions of the main file that `simulator.compiled.when` has marked."""
    features, ours = Features(), game.heuristic.features.names
    for typed, member in vars(program.modules()[0]).items():
        function, name = (
            getattr(member, "py_func", member) if is_jitted(member) else member,
            plain_name(typed),
        )
        if isinstance(function, FunctionType) and hasattr(function, "occasion"):
            if name in _RESERVED or name in ours or name in features.names:
                raise InputError(f"the name {name} is taken; give that feature in {program.name} another")
            features.append(Feature(name, function.occasion, "", function))
    if not features:
        raise InputError(f"{program.name} has no feature; mark each with @when from simulator.compiled")
    if len(ours) + len(features) > MOST_WEIGHTS:
        raise InputError(
            f"{program.name} has {len(features)} features; the limit is {MOST_WEIGHTS - len(ours)}"
        )
    return features


@cache
def compiled_features(game: Game, program: Program) -> CompiledFeatures:
    features = own_features(game, program)
    for module in program.modules():
        for member in vars(module).values():
            if (
                isinstance(member, FunctionType) or is_jitted(member)
            ) and member.__module__ == module.__name__:
                _make_checked(member)
    guarded = Features(feature._replace(function=_guarded(game, feature)) for feature in features)
    weighted_sum, write_values = guarded.kernels()

    def score(view: Any, choice: Any, weights: Any) -> float:
        return weighted_sum(view, choice, weights)

    def measure(view: Any, choice: Any, values: Any) -> float:
        write_values(view, choice, values)
        return 0.0

    return CompiledFeatures(*(numba.njit(game.heuristic.own_signature)(f) for f in (score, measure)))


def features_digest(program: Program) -> str:
    """Of the sources, and of the numbers that they hold once run, which may come from other files."""
    members = [member for module in program.modules() for member in vars(module).values()]
    numbers = [member for member in members if isinstance(member, np.ndarray | np.generic | Number | tuple)]
    return fingerprint([program.sources, list(map(_plain, numbers))])


def remember(program: Program) -> None:
    """Note that the user chose to run these features here, so that a dataset which keeps them may too."""
    note, folder = _note_of(program.sources), os.fsencode(program.folder)
    with suppress(OSError):
        if not (note.is_file() and note.read_bytes() == folder):
            with replacing(note) as draft:
                draft.write_bytes(folder)


def kept_features(described: Mapping[str, Any]) -> Program:
    """The features that a manifest keeps. A dataset may be a stranger's, so unknown code is not run."""
    sources = tuple(described["features"].items())
    if (note := _note_of(sources)).is_file():
        program = Program(os.fsdecode(note.read_bytes()), sources)
    elif os.environ.get(TRUST_SWITCH) == "1":
        program = Program(os.getcwd(), sources)
    else:
        raise InputError(
            f"the bot {described['name']} has features in Python that were never run on this machine; read them"
            f" in the dataset's manifest.json and set {TRUST_SWITCH}=1, or name the bots to play"
        )
    if features_digest(program) != described.get("digest"):
        raise InputError(
            f"the features of the bot {described['name']} read data that has changed since it played"
        )
    return program


def _note_of(sources: tuple[tuple[str, str], ...]) -> Path:
    return cache_home() / "trusted-features" / fingerprint(ascii(sources))


def _plain(value: Any) -> Any:
    """As Python's own values, which no version of a library changes."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value if isinstance(value, Number | str) else None


class _ReadOnlyCompiler(Compiler):
    """Features are shown the game's own record, since a copy for each move would cost more than the heuristic."""

    def compile_extra(self, function: Any) -> Any:
        compiled = super().compile_extra(function)
        typed = compiled.type_annotation
        for statement in (statement for block in typed.blocks.values() for statement in block.body):
            writes = isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem)
            if writes and isinstance(typed.typemap[statement.target.name], types.Record | types.NestedArray):
                raise TypingError("a feature may only read the view", statement.loc)
        return compiled


def _make_checked(function: Any) -> None:
    """Let features call a function of the user's, under the same checks."""
    if is_jitted(function):
        function.targetoptions["boundscheck"], function._compiler.pipeline_class = True, _ReadOnlyCompiler
    else:
        register_jitable(boundscheck=True, pipeline_class=_ReadOnlyCompiler)(function)


def _guarded(game: Game, feature: Feature) -> Callable[..., float]:
    view, choice, _ = game.heuristic.own_signature.args
    try:
        own = numba.njit((view, choice), boundscheck=True, pipeline_class=_ReadOnlyCompiler)(feature.function)
    except Exception as error:  # numba's errors have no one base.
        raise compile_failure(f"the feature {feature.name}", error, game.engine.layouts.VIEW) from error
    if not isinstance(own.nopython_signatures[0].return_type, types.Integer | types.Float | types.Boolean):
        raise InputError(f"the feature {feature.name} must always return a number, True or False")
    failed = f"the feature {feature.name} read out of bounds, divided by zero or raised an exception"
    not_finite = f"the feature {feature.name} returned NaN or an endless value"

    @register_jitable(fastmath=False)
    def guarded(view: Any, choice: Any) -> float:
        value, has_failed = 0.0, False
        try:
            value = 1.0 * own(view, choice)
        except Exception:
            has_failed = True  # numba cannot raise in here.
        if has_failed:
            raise BotError(failed)
        if not abs(value) < 1e100:
            raise BotError(not_finite)
        return value

    return guarded
