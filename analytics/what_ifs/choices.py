"""A choice: some of a turn's legal moves, named in a few words such as `lowest:whole:single`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from analytics.presentation.choice_words import CHINESE_CHOICE_WORDS
from simulator.cards.kinds import kind_named
from simulator.errors import InputError, unknown
from simulator.games import Game
from simulator.kernels import moves, words
from simulator.kernels.records import Array, Words
from simulator.language import Message
from simulator.positions.stored import Options
from simulator.schema.options import plain_name

ChoiceLike = str | Sequence[str]

_CHINESE = {word: name for name, own in CHINESE_CHOICE_WORDS.items() for word in own}

_POINT_RANKS = 0b1111 * (words.one(words.FIVE) | words.one(words.TEN) | words.one(words.KING))
"""The bits of a word of counts that belong to 5, 10 and K."""

_natural_cards = lru_cache(maxsize=1 << 16)(moves.naturals)


@dataclass(frozen=True)
class Choice:
    """The moves that any of `names` means, narrowed by each of `prefixes` from right to left."""

    game: Game
    prefixes: tuple[str, ...]
    names: tuple[str, ...]

    @classmethod
    def of(cls, game: Game, typed: ChoiceLike) -> "Choice":
        """Read a choice as it is typed, in English or Chinese. A list of words means the same as one with commas."""
        if isinstance(typed, list | tuple) and all(isinstance(word, str) for word in typed):
            typed = ",".join(typed)
        if not isinstance(typed, str):
            raise InputError(
                Message(
                    "a choice is text, such as pair,triple or not:ladder; it is not {value}",
                    value=repr(typed),
                )
            )
        *prefixes, listed = plain_name(typed).split(":")
        return cls(
            game,
            tuple(_prefix(game, word.strip()) for word in prefixes),
            tuple(_name(game, word.strip()) for word in re.split("[,、]", listed)),
        )

    def __str__(self) -> str:
        return ":".join([*self.prefixes, ",".join(self.names)])

    @property
    def names_returns(self) -> bool:
        """Whether it is about the card that is returned for tribute, and not about a turn."""
        return "return" in self.names

    def marks(self, options: Options) -> Array:
        """For each listed move, whether it belongs to the choice."""
        marked = np.any([self._marks_of(name, options) for name in self.names], axis=0)
        for prefix in reversed(self.prefixes):
            marked = _PREFIXES[prefix](self.game, options, marked)
        return marked

    def _marks_of(self, name: str, options: Options) -> Array:
        if name == "any":
            return np.ones(len(options.moves), bool)
        if name == "played":
            return options.moves == options.picks["played"][options.pick_of_move]
        if name == "ladder":
            return _each(moves.is_bomb, options.moves)
        kind = moves.RETURN if name == "return" else self.game.kinds.index(name)
        return _each(moves.kind, options.moves) == kind


def _prefix(game: Game, typed: str) -> str:
    prefix = _CHINESE.get(typed, typed)
    known = [name for name in _PREFIXES if name != "points" or game.has_snow]
    if prefix not in known:
        raise unknown(Message("prefix"), typed, known)
    return prefix


def _name(game: Game, typed: str) -> str:
    name = kind_named(typed, game.kinds) or _CHINESE.get(typed, typed)
    known = [*game.kinds, "ladder", "any", "played", *(["return"] if game.has_tribute else [])]
    if name not in known:
        raise unknown(Message("choice"), typed, known)
    return name


def _each(kernel: Callable[..., object], *arguments: Words | int) -> Array:
    """Call a kernel of plain arithmetic on whole arrays."""
    return np.asarray(kernel(*arguments))


class _Plays(NamedTuple):
    """Some moves. `cards` count each one's natural cards by rank, and `hands` the hand that it comes from."""

    moves: Words
    cards: Words
    hands: Words

    @property
    def use_no_wild(self) -> Array:
        return _each(moves.wilds, self.moves) == 0

    def split_a_set(self, size: int) -> Array:
        """Whether each takes some, but not all, of a rank that is held `size` or more times."""
        held = _each(words.at_least, self.hands, size)
        taken = _each(words.at_least, self.cards, 1)
        left = _each(words.at_least, self.hands - self.cards, 1)
        return (held & taken & left) != 0


def _is_whole(game: Game, plays: _Plays) -> Array:
    return plays.use_no_wild & ~plays.split_a_set(1)


def _is_plain(game: Game, plays: _Plays) -> Array:
    return plays.use_no_wild & ~plays.split_a_set(game.sql.BOMB_SIZE)


def _has_points(game: Game, plays: _Plays) -> Array:
    return (plays.cards & _POINT_RANKS) != 0


def _keep_if(test: Callable[[Game, _Plays], Array], game: Game, options: Options, marked: Array) -> Array:
    """Keep the marked moves whose cards pass `test`."""
    distinct, places = np.unique(options.moves[marked], return_inverse=True)
    cards = np.array([_natural_cards(move) for move in distinct.tolist()], np.int64)[places]
    hands = options.picks["counts"][options.pick_of_move[marked]]
    kept = marked.copy()
    kept[marked] = test(game, _Plays(options.moves[marked], cards, hands))
    return kept


def _keep_lowest(game: Game, options: Options, marked: Array) -> Array:
    """Keep the weakest of each turn's marked moves."""
    # The rank is the lowest byte, for a returned card has no strength.
    heights = (_each(moves.strength, options.moves) << 8) | _each(moves.rank, options.moves)
    heights[~marked] = np.iinfo(np.int64).max
    lowest = np.minimum.reduceat(heights, options.picks["first_move"])
    return marked & (heights == lowest[options.pick_of_move])


_PREFIXES: dict[str, Callable[[Game, Options, Array], Array]] = {
    "not": lambda game, options, marked: ~marked,
    "whole": partial(_keep_if, _is_whole),
    "plain": partial(_keep_if, _is_plain),
    "lowest": _keep_lowest,
    "points": partial(_keep_if, _has_points),
}
"""For each prefix, what makes new marks on the listed moves from the old ones."""
