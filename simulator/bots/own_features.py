"""Users' features for the heuristic: finding them in a file, compiling them, and keeping them in a dataset."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from numbers import Number
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import is_jitted, register_jitable

from simulator.bots.fingerprint import fingerprint
from simulator.bots.own import compile_failure
from simulator.bots.own_code import OwnCode
from simulator.bots.programs import Program
from simulator.errors import BotError, InputError
from simulator.files.atomic import replacing
from simulator.files.cache import cache_home
from simulator.games import Game
from simulator.heuristic.scoring import Feature, Features
from simulator.kernels.layouts import MOST_WEIGHTS
from simulator.kernels.numba_internals import ReadOnlyCompiler, make_read_only
from simulator.language import Message
from simulator.schema.options import plain_name

TRUST_SWITCH = "PAIPU_TRUST_FEATURES"

# The other keys of a weights file, and the other columns of `explain`.
_RESERVED = {"format", "game", "base", "features", "weights", "bot", "parameters"}
_RESERVED |= {"kind", "rank", "cards", "chosen", "considered", "move", "score"}


class CompiledFeatures:
    """A user's features as two functions, either of which can be a scratch space's `own_features`.

    Each takes the view, a choice, and an array with a number for each feature, and is compiled on first use.
    """

    def __init__(self, game: Game, program: Program) -> None:
        self._game = game
        self._features = own_features(game, program)
        self._what = Message("the features in {file}", file=program.name)
        self._code = OwnCode(
            [(feature.name, feature.occasion, feature.function) for feature in self._features]
        )

    @cached_property
    def score(self) -> Any:
        """Returns the sum of the features, by those weights."""
        return self._code.compiled("score", self._what, self._game.heuristic.own_signature, self._scorer)

    @cached_property
    def measure(self) -> Any:
        """Writes their values there."""
        return self._code.compiled("measure", self._what, self._game.heuristic.own_signature, self._measurer)

    @cached_property
    def _guarded(self) -> Features:
        return Features(
            feature._replace(function=_guarded(self._game, feature)) for feature in self._features
        )

    def _scorer(self) -> Callable[..., float]:
        weighted_sum = self._guarded.score_kernel()

        def score(view: Any, choice: Any, weights: Any) -> float:
            return weighted_sum(view, choice, weights)

        return score

    def _measurer(self) -> Callable[..., float]:
        write_values = self._guarded.measure_kernel()

        def measure(view: Any, choice: Any, values: Any) -> float:
            write_values(view, choice, values)
            return 0.0

        return measure


@cache
def own_features(game: Game, program: Program) -> Features:
    """Find the functions of the main file that `simulator.compiled.when` has marked."""
    features = Features()
    built_in = game.heuristic.features.names
    for typed, member in vars(program.modules()[0]).items():
        function = member.py_func if is_jitted(member) else member
        name = plain_name(typed)
        if isinstance(function, FunctionType) and hasattr(function, "occasion"):
            if name in _RESERVED or name in built_in or name in features.names:
                raise InputError(
                    Message(
                        "the name {name} is taken; give that feature in {file} another",
                        name=name,
                        file=program.name,
                    )
                )
            features.append(Feature(name, function.occasion, "", function))
    if not features:
        raise InputError(
            Message("{file} has no feature; mark each with @when from simulator.compiled", file=program.name)
        )
    if len(built_in) + len(features) > MOST_WEIGHTS:
        raise InputError(
            Message(
                "{file} has {n} features; the limit is {most}",
                file=program.name,
                n=len(features),
                most=MOST_WEIGHTS - len(built_in),
            )
        )
    return features


@cache
def compiled_features(game: Game, program: Program) -> CompiledFeatures:
    """Compile a user's features and the functions of theirs that they call, with checks."""
    for module in program.modules():
        for member in vars(module).values():
            is_function = isinstance(member, FunctionType) or is_jitted(member)
            if is_function and member.__module__ == module.__name__:
                make_read_only(member)
    return CompiledFeatures(game, program)


def features_digest(program: Program) -> str:
    """A digest of the sources, and of the numbers that they hold once run, which may come from other files."""
    members = [member for module in program.modules() for member in vars(module).values()]
    numbers = [member for member in members if isinstance(member, np.ndarray | np.generic | Number | tuple)]
    return fingerprint([program.sources, list(map(_plain, numbers))])


def trust(program: Program) -> None:
    """Note that the user chose to run these features here, so that a dataset which keeps them may too."""
    note = _note_of(program.sources)
    folder = os.fsencode(program.folder)
    with suppress(OSError):
        if not (note.is_file() and note.read_bytes() == folder):
            with replacing(note) as draft:
                draft.write_bytes(folder)


def kept_features(described: Mapping[str, Any]) -> Program:
    """Load the features that a manifest keeps. A dataset may be a stranger's, so only trusted code is run."""
    sources = tuple(described["features"].items())
    if (note := _note_of(sources)).is_file():
        program = Program(os.fsdecode(note.read_bytes()), sources)
    elif os.environ.get(TRUST_SWITCH) == "1":
        program = Program(os.getcwd(), sources)
    else:
        raise InputError(
            Message(
                "the bot {bot} has features in Python that were never run on this machine; read them"
                " in the dataset's manifest.json and set {switch}=1, or name the bots to play",
                bot=described["name"],
                switch=TRUST_SWITCH,
            )
        )
    if features_digest(program) != described.get("digest"):
        raise InputError(
            Message(
                "the features of the bot {bot} read data that has changed since it played",
                bot=described["name"],
            )
        )
    return program


def _note_of(sources: tuple[tuple[str, str], ...]) -> Path:
    """The file that marks these sources as trusted. It holds the folder that they were run from."""
    return cache_home() / "trusted-features" / fingerprint(ascii(sources))


def _plain(value: Any) -> Any:
    """Turn NumPy's values into Python's own, which no version of a library changes."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value if isinstance(value, Number | str) else None


def _guarded(game: Game, feature: Feature) -> Callable[..., float]:
    """Compile a feature, and wrap it so that a failure or a value that is no number raises a `BotError`."""
    what = Message("the feature {name}", name=feature.name)
    view, choice, _ = game.heuristic.own_signature.args
    # Inlined, since passing a choice costs more than most features do.
    checked = numba.njit((view, choice), boundscheck=True, forceinline=True, pipeline_class=ReadOnlyCompiler)
    try:
        own = checked(feature.function)
    except Exception as error:  # numba's errors have no one base.
        raise compile_failure(what, error, game.engine.layouts.VIEW) from error
    if not isinstance(own.nopython_signatures[0].return_type, types.Integer | types.Float | types.Boolean):
        raise InputError(Message("{what} must always return a number, True or False", what=what))
    failed = Message("{what} read out of bounds, divided by zero or raised an exception", what=what)
    not_finite = Message("{what} returned NaN or an endless value", what=what)

    @register_jitable(fastmath=False, forceinline=True, no_cfunc_wrapper=True)
    def guarded(view: Any, choice: Any) -> float:
        value = 0.0
        has_failed = False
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
