"""What a bot or a feature written for numba may import. The names in `__all__` are the public ones."""

from collections.abc import Callable
from typing import TypeVar

from simulator.errors import InputError, unknown
from simulator.games import game_named
from simulator.heuristic.occasions import Occasions
from simulator.kernels.layouts import PAYING, PLAYING, RETURNING, SNOWING
from simulator.kernels.moves import (
    DECLINE,
    PAIR,
    PASS,
    SINGLE,
    SNOW,
    height,
    is_bomb,
    kind,
    naturals,
    rank,
    size,
    strength,
    wilds,
)
from simulator.kernels.rng import below
from simulator.kernels.words import count
from simulator.language import Message

__all__ = [
    "DECLINE",
    "PAIR",
    "PASS",
    "PAYING",
    "PLAYING",
    "RETURNING",
    "SINGLE",
    "SNOW",
    "SNOWING",
    "below",
    "count",
    "height",
    "is_bomb",
    "kind",
    "kind_named",
    "naturals",
    "rank",
    "rank_named",
    "size",
    "strength",
    "when",
    "wilds",
]

_Function = TypeVar("_Function", bound=Callable[..., float])


def when(occasion: str) -> Callable[[_Function], _Function]:
    """Mark a function of a view and a choice as a feature of the heuristic. docs/own-ideas.md has the rest.

    occasion: the moves that it counts for, such as `leads`. For all others it is 0.

    >>> from simulator.compiled import size, when
    >>> @when("leads")
    ... def lead_size(view, c):
    ...     return size(c.move)
    """
    if callable(occasion):
        raise InputError(Message('@when needs an occasion, as in @when("always")'))
    if occasion not in Occasions._fields:
        raise unknown(Message("occasion"), occasion, Occasions._fields)

    def marked(function: _Function) -> _Function:
        vars(getattr(function, "py_func", function))["occasion"] = occasion
        return function

    return marked


def kind_named(game: str, name: str) -> int:
    """The number that `kind` gives for a kind of play. Call it outside compiled code.

    game: `guandan` or `paoyao`.
    name: as in the `plays` table.

    >>> from simulator.compiled import PAIR, kind_named
    >>> kind_named("guandan", "pair") == PAIR
    True
    """
    return _index_of(Message("kind of play"), name, list(game_named(game).kinds))


def rank_named(game: str, name: str) -> int:
    """The number that `rank` gives, and `count` takes, for a rank. Call it outside compiled code.

    game: `guandan` or `paoyao`.
    name: as `play_rank` in the `plays` table.

    >>> from simulator.compiled import rank_named
    >>> rank_named("guandan", "A")
    12
    """
    return _index_of(Message("rank"), str(name), list(game_named(game).play_ranks))


def _index_of(what: Message, name: str, names: list[str]) -> int:
    """The place of `name` among `names`, or an error that lists them."""
    if name not in names:
        raise unknown(what, name, names)
    return names.index(name)
