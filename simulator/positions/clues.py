"""What the tribute has shown of the hidden hands (G9 to G13)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from simulator.bots.view import Tribute, View
from simulator.cards import BIG_JOKER, DECK, SEATS
from simulator.guandan.tables import TRIBUTES
from simulator.kernels.records import Array

_LOW_RANKS = "23456789T"
_NO_CARD = -1
"""A tribute value below that of every card."""


class Clues:
    """What one seat can deduce about each hand. In a deal without tribute, that is nothing."""

    def __init__(self, view: View) -> None:
        self.known = [Counter[str]() for _ in range(SEATS)]
        """By seat, the cards that it is known to hold: those handed to it, until it gives up a copy."""
        self.possible = [set(DECK) for _ in range(SEATS)]
        """By seat, what its other cards may be."""
        self._view = view
        self._dealt = [Counter[str]() for _ in range(SEATS)]
        """By seat, the cards that it is seen to have been dealt."""
        self._payers: list[int] = []
        self._payers_lack_a_big_joker = False
        """Whether they would have resisted with both."""
        self._leader_has_higher_card = False
        """Whether the first payer led for having the higher card, although no cards changed hands."""
        if view._game.has_tribute and view._record["n_payers"]:
            self._follow_the_cards()
            self._read_the_tribute()

    def agree_with(self, cards: Sequence[str], holders: Array) -> Array:
        """Check the clues that bind two hands together, for each row of `holders`, which gives each card a seat."""
        agrees = np.ones(len(holders), bool)
        if self._payers_lack_a_big_joker:
            holders_of_jokers = holders[:, [card == BIG_JOKER for card in cards]]
            hidden = np.isin(holders_of_jokers, self._payers).sum(axis=1)
            seen = sum(self._dealt[seat][BIG_JOKER] for seat in self._payers)
            agrees &= hidden + seen < 2
        if self._leader_has_higher_card:
            values = np.array([self._tribute_value(card) for card in cards])
            first, second = (
                np.where(holders == seat, values, _NO_CARD).max(axis=1, initial=self._highest_seen(seat))
                for seat in self._payers
            )
            agrees &= first - second >= self._least_margin()
        return agrees

    def _follow_the_cards(self) -> None:
        """Fill in `known` and `_dealt` from every card that has been seen to leave a hand, and the view's own."""
        view = self._view
        for payer, receiver, paid, _ in view.tributes:
            if paid:
                self._note_card(payer, paid)
                self.known[receiver][paid] += 1
        for payer, receiver, _, returned in view.tributes:
            if returned:
                self._note_card(receiver, returned)
                self.known[payer][returned] += 1
        for turn in view.history:
            for card in turn.play.cards:
                self._note_card(turn.seat, card)
        for card in view._hand:
            self._note_card(view.seat, card)

    def _note_card(self, seat: int, card: str) -> None:
        """Count a card that a seat has shown as one that was handed to it if it can be, and otherwise as dealt."""
        if self.known[seat][card]:
            self.known[seat] -= Counter([card])
        else:
            self._dealt[seat][card] += 1

    def _read_the_tribute(self) -> None:
        """Narrow `possible` by who resisted or did not, and by the cards that were paid and returned."""
        view = self._view
        rules = view.rules
        self._payers = view._record["payers"][: view._record["n_payers"]].tolist()
        tribute = TRIBUTES[view._record["tribute"]]
        if tribute == "resisted":
            for seat in set(range(SEATS)) - set(self._payers):
                self.possible[seat].remove(BIG_JOKER)
            return

        is_double = tribute == "double"
        self._payers_lack_a_big_joker = rules["resist"] == "always" or (
            rules["resist"] == "double_only" and is_double
        )
        self._leader_has_higher_card = (
            is_double and not rules["tribute"] and rules["tribute_lead"] != "winner"
        )
        if self._leader_has_higher_card and self._payers[0] == view.seat:
            self._rule_out_above(self._payers[1], self._highest_seen(view.seat) - self._least_margin())
        for exchange in view.tributes:
            if exchange.paid:
                self._rule_out_above(exchange.payer, self._tribute_value(exchange.paid))
            self._read_the_return(exchange, rules["return_limit"])

    def _read_the_return(self, exchange: Tribute, limit: str) -> None:
        """G11: where a low card is due, a high one shows that its giver had no low card, and no lower one."""
        is_to_partner = exchange.payer == exchange.receiver ^ 2
        low_card_is_due = limit == "ten" or (limit == "partner_only" and is_to_partner)
        if exchange.returned and low_card_is_due and not self._is_low(exchange.returned):
            least = self._value(exchange.returned)
            high_cards = {card for card in DECK if not self._is_low(card) and self._value(card) >= least}
            self.possible[exchange.receiver] &= high_cards

    def _rule_out_above(self, seat: int, tribute_value: int) -> None:
        self.possible[seat] &= {card for card in DECK if self._tribute_value(card) <= tribute_value}

    def _least_margin(self) -> int:
        """By how much the first payer's card must top the second's. G10: with equal ranks, a seat's place decides."""
        seat_after_first_player = (self._view._record["receivers"][0] + 1) % SEATS
        return 0 if self._payers[0] == seat_after_first_player else 1

    def _highest_seen(self, seat: int) -> int:
        """The highest tribute value among the cards that a seat is seen to have been dealt."""
        return max(map(self._tribute_value, self._dealt[seat]), default=_NO_CARD)

    def _value(self, card: str) -> int:
        return self._view._game.combinations.rank_value(card[1], self._view.level)

    def _tribute_value(self, card: str) -> int:
        """A card's value as a tribute, which a wild never is."""
        return _NO_CARD if card == self._view.wild else self._value(card)

    def _is_low(self, card: str) -> bool:
        return card[1] in _LOW_RANKS and card[1] != self._view.level
