"""What a bot or a feature written for numba may import. The names in `__all__` are the public ones.

A move is an integer, which these read:

kind(move), rank(move): the index of its `kind` and `play_rank` in the lists of the view `plays`. `kind_named` and
    `rank_named` give those indices outside compiled code, and `SINGLE` and `PAIR` are ready.
size(move), wilds(move): how many cards it has, and how many of them are wild.
naturals(move): the counts of its other cards.
height(move): a number that orders the moves of one kind.
is_bomb(move), strength(move): whether it is on the ladder of bombs, and a number that orders all bombs.
PASS, SNOW, DECLINE: those moves.

The view has these members, and its others may change between releases:

stage: `PLAYING`, `PAYING`, `RETURNING` or `SNOWING`.
seat, turn: where the bot is.
counts, played: the counts of its hand, and of all cards played. `count(counts, rank)` reads one, with 0 to 12 for
    2 to A, and 13 and 14 for the jokers.
to_beat, holder: the play to beat and its seat, or `PASS` and -1 on the lead.
left[seat]: how many cards a seat has.
history[turn]: the `seat` and `move` of an earlier turn.
luck: `below(view.luck, n)` is a random number under n, fixed by the seed, deal and turn.
level: in Guandan.
points[team], pot: in Paoyao, the points taken, and those in the open trick.
"""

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
    """Mark a function of a view and a choice as a feature of the heuristic.

    occasion: the moves that it counts for. For all others it is 0. It is `always`; `plays` (all that put cards down
        in play); `leads`; `passes_opponent`, `answers_opponent` (with no bomb) or `bombs_opponent`;
        `overtakes_partner`; `returns` (of tribute); or `snows`.

    The choice `c` has these members, and its others may change between releases:

    c.move: the move.
    c.holds: the estimated chance that no opponent can beat it without a bomb; for a bomb in Paoyao, at all.
    c.at.partner_left, .next_left, .previous_left: the cards of the partner, and of the opponents after and before.
    c.at.danger: how near the nearer opponent is to going out, from 0 to 1.
    c.after.worth, .plays, .bombs: the best plan for the hand that remains: its worth, its plays that are no bombs,
        and its bombs.
    c.after.singles: that plan's lone cards, as counts by `height`. It is 0 if there is none.
    c.after.sequences, .losers: in Guandan, that plan's sequences, and its plays that are expected to lose the lead.
    c.after.runs, .big_bombs: in Paoyao, its runs, and its yaos and bombs of four or more.
    c.points, c.at.we_need, .they_need: in Paoyao, the points in the move, and those that each team lacks to win.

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
