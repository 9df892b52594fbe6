"""A hand as the heuristic would split it into plays."""

from typing import NamedTuple

import numpy as np

from simulator.bots.view import EngineMove, View, as_play
from simulator.cards import Play
from simulator.kernels import moves as m
from simulator.kernels.layouts import PLAYING, SCRATCH
from simulator.kernels.records import copied, new_record
from simulator.kernels.words import without

Masks = tuple[int, int]


class Outlook(NamedTuple):
    worth: int
    bombs: int
    plays: int
    """Those that are no bombs."""
    singles: int
    """A set of ranks, by height."""


class Arranger:
    """Sizes up any cards under the level and rules of a view."""

    def __init__(self, view: View) -> None:
        self._game, self._record, self._scratch = view._game, copied(view._record), new_record(SCRATCH)
        self._record["stage"], self._record["to_beat"] = PLAYING, m.PASS
        self.hand: Masks = int(self._record["once"]), int(self._record["twice"])

    def outlook(self, cards: Masks) -> Outlook:
        return Outlook(*self._game.outlook(self._record, self._scratch, *cards))

    def after(self, move: EngineMove) -> Outlook:
        return self.outlook(without(*self.hand, *move[1:]))

    def arrange(self, cards: Masks) -> list[Play]:
        """Bombs first, from the strongest, and then the other plays from the longest."""
        found = []
        while cards[0]:
            found.append(self._safest_part(cards))
            cards = without(*cards, *found[-1][1:])
        found.sort(key=lambda move: (m.rung(move[0]), m.size(move[0]), m.height(move[0])), reverse=True)
        return [as_play(self._game, *move) for move in found]

    def _safest_part(self, cards: Masks) -> EngineMove:
        """The play whose removal loses the least worth. Of equals the shortest, so that no good pair is carried."""
        self.outlook(cards)
        listed = np.empty((m.MOST_MOVES, 2), np.int64)
        count = self._game.engine.list_moves(self._record, self._scratch, listed)
        words = self._scratch["moves"][:count].tolist()
        moves = [
            (move, once, twice) for move, (once, twice) in zip(words, listed[:count].tolist(), strict=True)
        ]

        def merit(move: EngineMove) -> tuple[int, int, int]:
            worth = self.outlook(move[1:]).worth + self.outlook(without(*cards, *move[1:])).worth
            return worth, -m.size(move[0]), m.strength(move[0])

        return max(moves, key=merit)
