"""What a move does to the mover's hand, by the referee's rules and whatever way the hand is arranged."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from simulator.bots.view import View
from simulator.cards import BIG_JOKER, Play
from simulator.rules.fewest import fewest_plays

Cards = tuple[str, ...]

LOW_RANKS = 7
"""So many ranks, from the bottom of a deal's order, are low."""
FIRST_HIGH_RANK = 10
"""The place in that order from which ranks are high: the jokers and three more."""
_TOP_SINGLE = Play("single", "R", (BIG_JOKER,))
"""In both games every bomb beats it, and nothing else does."""


class OwnHand:
    """The hand of a view's seat."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._combinations = view._game.combinations
        # Several moves are compared with the same advised one.
        self._plays = cache(self._list_plays)

    def bombs_broken_by(self, move: Play) -> set[str]:
        """The kinds of the natural bombs that the move takes apart.

        A bomb is not broken if one of its kind, with some of its cards, is played or stays in the hand, as when
        one card is played from five of a rank.
        """
        survivors = [*self._natural_bombs(self._rest(move)), *self._natural_bombs(move.cards), move]
        return {
            bomb.kind
            for bomb in self._natural_bombs(self._view.hand)
            if not any(other.kind == bomb.kind and set(other.cards) & set(bomb.cards) for other in survivors)
        }

    def has_wild_bomb_after(self, move: Play) -> bool:
        """Whether the rest of the hand can make a bomb with a wild."""
        return any(self._view.wild in bomb.cards for bomb in self._plays(self._rest(move), _TOP_SINGLE))

    def low_singles_after(self, move: Play) -> int:
        """Count the low cards that are left alone of their rank, and fit into no sequence."""
        naturals = self.naturals(self._rest(move))
        held = Counter(card[1] for card in naturals)
        # With one card of each rank, the only longer plays are sequences.
        one_of_each = tuple({card[1]: card for card in naturals}.values())
        sequences = [play for play in self._plays(one_of_each, None) if play.size > 1]
        in_sequences = {card for play in sequences for card in play.cards}
        singles = [card for card in naturals if held[card[1]] == 1 and card not in in_sequences]
        return sum(self.rank_value(card) < LOW_RANKS for card in singles)

    def fewest_plays_after(self, move: Play) -> int:
        return fewest_plays(self._view.game, self._rest(move), self._view.level, self._view.rules)

    def naturals(self, cards: Cards) -> Cards:
        return tuple(card for card in cards if card != self._view.wild)

    def has_high_card(self, cards: Iterable[str]) -> bool:
        return any(self.rank_value(card) >= FIRST_HIGH_RANK for card in cards)

    def rank_value(self, card: str) -> int:
        """The place of a card's rank in this deal's order, from 0."""
        return self._combinations.rank_value(card[1], self._view.level)

    def _rest(self, move: Play) -> Cards:
        return tuple((Counter(self._view.hand) - Counter(move.cards)).elements())

    def _natural_bombs(self, cards: Cards) -> list[Play]:
        return self._plays(self.naturals(cards), _TOP_SINGLE)

    def _list_plays(self, cards: Cards, to_beat: Play | None) -> list[Play]:
        return self._combinations.legal_plays(cards, to_beat, self._view.level, self._view._rules)
