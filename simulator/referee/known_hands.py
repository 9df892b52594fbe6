"""C1: what is known of the four hands. A hidden hand is known only by what its player shows."""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy as shallow_copy
from itertools import combinations
from typing import NamedTuple

from simulator.cards import DECK, HAND_SIZE, SEATS, in_order
from simulator.cards.names import SEAT, spelt, with_semicolons
from simulator.language import Message
from simulator.referee.suits import Cards
from simulator.referee.written import Breach

Seats = frozenset[int]

COPIES = 2
_SEAT_GROUPS = [frozenset(group) for size in range(SEATS + 1) for group in combinations(range(SEATS), size)]


class HandLimit(NamedTuple):
    """Between them, some seats were dealt at most `copies` of each of some cards."""

    seats: Seats
    cards: frozenset[str]
    copies: int
    clause: str
    reason: str


class KnownHands:
    """The cards that each seat surely has, and the limits on what the hidden seats may have."""

    def __init__(self, known: Mapping[int, Cards]) -> None:
        self.known = known
        """The hands that the record gives, by seat. The others are hidden."""
        self.dealt = [Counter(known.get(seat, ())) for seat in range(SEATS)]
        """Each seat's cards at the start: for a hidden seat, those that are sure."""
        self.held = [cards.copy() for cards in self.dealt]
        """The same after the moves so far."""
        self.limits: list[HandLimit] = []

    def copy(self) -> "KnownHands":
        twin = shallow_copy(self)
        twin.dealt = [cards.copy() for cards in self.dealt]
        twin.held = [cards.copy() for cards in self.held]
        twin.limits = list(self.limits)
        return twin

    def unplaced(self) -> Counter[str]:
        """The cards that no seat is known to have been dealt."""
        return Counter(DECK * COPIES) - sum(self.dealt, Counter[str]())

    def give_up(self, seat: int, cards: Cards) -> None:
        """Take from a seat the cards that it plays or hands over. A hidden seat thereby shows that it had them."""
        wanted = Counter(cards)
        for card in (wanted - self.held[seat]).elements():
            self.reveal(seat, card)
        self.held[seat] -= wanted

    def reveal(self, seat: int, card: str) -> None:
        """Record that a seat was dealt one more of this card than was known, or raise `Breach` if it cannot be."""
        if seat in self.known:
            raise Breach("C1", Message("{seat} does not hold {card}", seat=SEAT[seat], card=spelt([card])))
        if objection := self._objection(seat, card):
            clause, why = objection
            raise Breach(
                clause,
                Message("{seat} cannot hold {card}: {why}", seat=SEAT[seat], card=spelt([card]), why=why),
            )
        self.dealt[seat][card] += 1
        self.held[seat][card] += 1

    def _objection(self, seat: int, card: str) -> tuple[str, str] | None:
        """The clause by which a hidden seat cannot have one more of this card, and why; None if it can."""
        if sum(cards[card] for cards in self.dealt) == COPIES:
            return "C1", Message("both copies are played or in other hands")
        if self.dealt[seat].total() == HAND_SIZE:
            return "C1", Message("all {size} cards dealt are accounted for", size=HAND_SIZE)
        for limit in self.limits:
            if seat in limit.seats and card in limit.cards and self._copies_allowed(limit, card) == 0:
                return limit.clause, limit.reason
        return None

    def limit(
        self, seats: Iterable[int], cards: Iterable[str], copies: int, clause: str, reason: str
    ) -> None:
        """Add a `HandLimit`, or raise `Breach` if the known cards contradict it."""
        limit = HandLimit(frozenset(seats), frozenset(cards), copies, clause, reason)
        if any(self._copies_allowed(limit, card) < 0 for card in limit.cards):
            raise Breach(clause, Message("the known cards contradict this: {why}", why=reason))
        self.limits.append(limit)

    def check(self) -> None:
        """Raise `Breach` unless the unplaced cards can be dealt within the limits."""
        if not self.limits:
            return
        waiting = Counter(seats for _, seats in self._possible_holders())
        if not _cards_fit(waiting, self._room()):
            reasons = with_semicolons(limit.reason for limit in self.limits)
            raise Breach(
                self.limits[-1].clause, Message("no hidden hands agree with all of this: {why}", why=reasons)
            )

    def completed(self) -> list[Cards]:
        """Four hands as they may have been dealt. It is one way of many, and no fair sample."""
        self.check()
        hands = [list(cards.elements()) for cards in self.dealt]
        room = self._room()
        holders = self._possible_holders()
        waiting = Counter(seats for _, seats in holders)
        for card, seats in holders:
            waiting[seats] -= 1
            seat = next(seat for seat in sorted(seats) if _cards_fit(waiting, room, taken=seat))
            room[seat] -= 1
            hands[seat].append(card)
        return [in_order(hand) for hand in hands]

    def _copies_allowed(self, limit: HandLimit, card: str) -> int:
        """How many more copies of the card the seats of a limit may have."""
        return limit.copies - sum(self.dealt[seat][card] for seat in limit.seats)

    def _room(self) -> list[int]:
        """How many of each seat's cards are not yet known."""
        return [HAND_SIZE - cards.total() for cards in self.dealt]

    def _possible_holders(self) -> list[tuple[str, Seats]]:
        """Each unplaced card, with the seats that may have it."""
        found = []
        for card, copies in self.unplaced().items():
            limits = [limit for limit in self.limits if card in limit.cards]
            # Copies are alike, so a limit is taken to bar the last ones.
            for copy in range(copies):
                barred = (limit.seats for limit in limits if copy >= self._copies_allowed(limit, card))
                found.append((card, frozenset(range(SEATS)).difference(*barred)))
        return found


def _cards_fit(waiting: Counter[Seats], room: list[int], taken: int | None = None) -> bool:
    """Whether cards, counted by the seats that may have them, can all be placed. The seat `taken` has one more.

    By Hall's theorem they can if each group of seats has room for the cards that can go nowhere else.
    """
    for group in _SEAT_GROUPS:
        confined = sum(count for seats, count in waiting.items() if seats <= group)
        if confined + (taken in group) > sum(room[seat] for seat in group):
            return False
    return True
