"""Finding users' bots, and compiling those that are written for numba."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable

from simulator.bots.fingerprint import is_installed
from simulator.bots.own_code import OwnCode
from simulator.bots.parameters import arguments_of, parameters_of
from simulator.bots.programs import Program, at_line
from simulator.errors import InputError, unknown
from simulator.games import Game
from simulator.kernels.layouts import MOST_WEIGHTS, bot_signature
from simulator.kernels.narrowing import is_among
from simulator.kernels.numba_internals import call_bot
from simulator.kernels.records import Scratch, ViewRecord
from simulator.language import Message

MOST_PARAMETERS = 32
FIRST_PARAMETER = MOST_WEIGHTS - MOST_PARAMETERS
"""A numba bot's parameters lie among its scratch space's weights, so that tuning them compiles nothing."""

_SUITS_ARE_PICKED = 1 << 62
"""A bit of `keep` that stands for no card. While `keep` is 0, the engine picks the suits for a user's bot."""
_MOVES = types.Array(types.int64, 1, "C", readonly=True)
_PLACE = re.compile(r'File "([^"]+)", line (\d+):')
_NOISE = (
    "Failed in nopython mode",
    "No implementation of function",
    ">>>",
    "There are ",
    "- Of which",
    "With arg",
)
"""The starts of those lines of numba's errors that tell a user nothing."""
_VIEW_TYPE = re.compile(r"Record\(stage\[.*?;\d+;True\)(?!\[|;|,\w+\[)")
"""numba's name for the view, which lists all its members."""
_COLOUR_CODE = re.compile(r"\x1b\[\d+m")


def load_object(program: Program, name: str) -> Any:
    """Run a user's file, and return its function or class of that name."""
    members = vars(program.modules()[0])
    if not callable(members.get(name)):
        choices = [key for key, value in members.items() if callable(value) and not key.startswith("_")]
        raise unknown(Message("bot in {file}:", file=program.name), name, choices)
    return members[name]


def takes_ranking(function: Any) -> bool:
    """Whether a numba bot is `bot(view, moves, ranked)`."""
    return sum(argument.default is argument.empty for argument in arguments_of(function)) == 3


def compile_failure(what: str, error: Exception, layout: np.dtype[Any]) -> InputError:
    """Boil numba's pages about a function that it cannot compile down to an error of one line."""
    if isinstance(error, KeyError):
        return unknown(Message("member of the view in {what}:", what=what), error.args[0], layout.names or ())
    text = _COLOUR_CODE.sub("", str(error))
    summary = re.split(r"During: |File \"", text)[0]
    lines = [line for line in map(str.strip, summary.splitlines()) if not line.startswith(_NOISE)]
    cause = _VIEW_TYPE.sub("the view", " ".join(lines)).strip() or text
    for file, line in _PLACE.findall(text):
        if not is_installed(Path(file).resolve()):
            what = at_line(what, Path(file).name, line)
            break
    return InputError(
        Message("numba cannot compile {what}: {cause}", what=what, cause=" ".join(cause.split())[:400])
    )


def compile_own_bot(game: Game, function: Any) -> Any:
    """Give a user's `bot(view, moves)` the signature of a built-in bot."""
    # In a notebook, a constant or a helper may change while the function stays the same.
    return _compiled_version(game, function, OwnCode(function.py_func).description)


@lru_cache(maxsize=64)
def _compiled_version(game: Game, function: Any, version: str) -> Any:
    layout = game.engine.layouts.VIEW
    parameters = parameters_of(function).values()
    if len(parameters) > MOST_PARAMETERS:
        raise InputError(
            Message(
                "a numba bot has at most {most} parameters, not {n}", most=MOST_PARAMETERS, n=len(parameters)
            )
        )
    numbers = [types.int64 if parameter.is_whole else types.float64 for parameter in parameters]
    what = Message("the bot {name}", name=function.__name__)
    make = partial(_as_built_in, function, layout, numbers)
    return OwnCode(function.py_func, numbers).compiled(
        "bot", what, bot_signature(layout), make, allocates=True
    )


def _as_built_in(
    function: Any, layout: np.dtype[Any], numbers: list[Any]
) -> Callable[[ViewRecord, Scratch], int]:
    """A function of a view and a scratch space that calls a user's bot, whose parameters have the types `numbers`.

    The bot is compiled anew with bounds checks, so that a slip raises an error where it would read stray memory.
    """
    lists = ["moves", "ranked"] if takes_ranking(function) else ["moves"]
    signature = types.int64(numba.from_dtype(layout), *(_MOVES for _ in lists), *numbers)
    try:
        own = numba.njit(signature, boundscheck=True)(function.py_func)
    except Exception as error:  # numba's errors have no one base.
        raise compile_failure(f"{function.__name__}({', '.join(['view', *lists])})", error, layout) from error

    # numba cannot spread an array over arguments, so the call is written out as source.
    values = [f"{number}(scratch.weights[{at}])" for at, number in enumerate(numbers, FIRST_PARAMETER)]
    scope = {"own": own, "int64": np.int64, "float64": np.float64}
    source = f"lambda view, scratch, moves, ranked: own(view, {', '.join(lists + values)})"
    call = register_jitable(eval(source, scope))

    def plain(view: ViewRecord, scratch: Scratch) -> int:
        return call(view, scratch, scratch.moves[: scratch.n_moves], None)

    return _with_ranking(call) if takes_ranking(function) else plain


def _with_ranking(call: Callable[..., int]) -> Callable[[ViewRecord, Scratch], int]:
    """A bot that has the heuristic score the legal moves, and gives them to `call` in that order too."""

    def bot(view: ViewRecord, scratch: Scratch) -> int:
        n = scratch.n_moves
        moves = np.empty(n, np.int64)
        scores = scratch.workspace.view(np.float64)  # The heuristic leaves them here.
        for index in range(n):
            moves[index] = scratch.moves[index]
            scores[index] = -np.inf
        n_allowed = scratch.n_allowed
        best = call_bot(scratch.heuristic, view, scratch)

        # An insertion sort: the lists are short, ties keep their order, and it compiles in no time.
        ranked = np.empty(n, np.int64)
        for index in range(n):
            score = scores[index]
            at = index
            while at > 0 and scores[at - 1] < score:
                ranked[at], scores[at] = ranked[at - 1], scores[at - 1]
                at -= 1
            ranked[at], scores[at] = moves[index], score

        move = call(view, scratch, moves, ranked)
        if move != best:
            # Allowed only that move, the heuristic picks the suits for it.
            first_allowed = scratch.allowed[0]
            scratch.allowed[0] = move
            scratch.n_allowed = 1
            if is_among(move, moves, n):
                call_bot(scratch.heuristic, view, scratch)
            scratch.allowed[0] = first_allowed
            scratch.n_allowed = n_allowed

        # The engine checks the move against the list, which the heuristic has changed.
        scratch.n_moves = n
        for index in range(n):
            scratch.moves[index] = moves[index]
        scratch.keep |= _SUITS_ARE_PICKED
        return move

    return bot
