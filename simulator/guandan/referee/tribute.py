"""G9 to G13: who owes what, what may be returned, who leads, and what all this shows of hidden hands."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from simulator.cards import BIG_JOKER, DECK, SEATS, Play
from simulator.cards.names import SEAT, both, rank_name, spelt
from simulator.cards.notation import is_bare
from simulator.guandan.options import GuandanRules
from simulator.guandan.referee.combinations import rank_value, wild_card
from simulator.language import Message
from simulator.referee.known_hands import KnownHands
from simulator.referee.tricks import partner, team_is_out
from simulator.referee.written import Breach, Move, Row, Step
from simulator.schema import tables

FINISH_ORDERS = [
    order for order in tables.FINISH_ORDERS if team_is_out(order) and not team_is_out(order[:-1])
]
"""G7: the ways in which a deal can end."""

_LOW_RANKS = "23456789T"
_ACTIONS = {"tribute": Message("tribute"), "return": Message("return")}


class Tribute:
    """A record's payments and returns, checked against one result of the deal before."""

    def __init__(self, order: list[int], hands: KnownHands, level: str, rules: GuandanRules) -> None:
        self.order = order
        """The finish order of the deal before."""
        self.first = order[0]
        self.level = level
        self.rules = rules
        self.hands = hands.copy()
        self.payers = [seat for seat in range(SEATS) if seat not in order]  # G9: whoever did not go out.
        self.owed = "double" if len(self.payers) == 2 else "single"
        self.kind: str | None = None
        """None if the record does not show whether it was resisted."""
        self.first_payers = self.payers
        """Those who may be the one that pays the first player."""
        self.is_unwritten = False
        """Whether cards may have changed hands that the record leaves out."""
        self.due: list[int] = []
        """Who has to pay or return next, if the record stops here."""
        self.steps: list[Step] = []
        self.rows: list[Row] = []
        """Those of `tributes`, without their ids."""

    def settle(
        self, moves: list[Move], stated: str | None, leader: int | None, *, has_turns: bool, may_stop: bool
    ) -> None:
        """Check the payments and returns, and work out whether the tribute was resisted.

        `stated` is the record's word for the tribute, and `leader` the seat that it has lead. A record that
        `may_stop` may do so within the tribute.
        """
        if moves and not self.rules.tribute:
            raise Breach("G9", Message("cards change hands although the option tribute is false"), moves[0])
        resisted = self._resisted(moves, stated, leader)
        if resisted:
            if moves:
                raise Breach(
                    "G13", Message("tribute is paid although the payers hold both big jokers"), moves[0]
                )
            self.kind = "resisted"
            reason = Message("tribute was resisted, so the payers held both big jokers")
            self.hands.limit(self.order, [BIG_JOKER], 0, "G13", reason)
            return
        self.is_unwritten = self.rules.tribute and has_turns and not moves
        if resisted is not None:
            self.kind = self.owed
        # A record that stops before any payment asks what to pay.
        is_paid = self.kind is not None or (may_stop and self.rules.tribute)
        if is_paid and self._may_resist() and not self.is_unwritten:
            reason = Message("tribute was not resisted, so the payers did not hold both big jokers")
            self.hands.limit(self.payers, [BIG_JOKER], 1, "G13", reason)
        parties = [*self.payers, *self.order[: len(self.payers)]]
        changes_a_known_hand = self.is_unwritten and any(seat in self.hands.known for seat in parties)
        self._exchange(moves, leader, complete=changes_a_known_hand or (bool(moves) and not may_stop))

    @property
    def leaders(self) -> set[int]:
        """The seats that may be the one to lead (G12, G13)."""
        if self.kind == "resisted":
            return {self.first}
        after_payment = set(map(self._leader, self.first_payers))
        return after_payment if self.kind else after_payment | {self.first}

    def in_order_of_payers(self, hands: KnownHands) -> KnownHands:
        """A copy of `hands` with a card placed so that one of `first_payers` owes more than the other payer (G10).

        Where the record leaves nothing open about that, it is `hands` itself.
        """
        is_paid = self.kind == "double" or (self.owed == "double" and bool(self.due))
        if not is_paid or self.is_unwritten or len(self.rows) == 2:
            return hands
        for payer in sorted(self.first_payers, key=lambda seat: seat not in hands.known):
            for card in reversed(self._payable(lambda rank: True)):
                with suppress(Breach):
                    return self._with_first_payer(hands.copy(), payer, card)
        raise Breach("G10", Message("{seat} cannot be the one who owes the first player", seat=SEAT[payer]))

    def _with_first_payer(self, hands: KnownHands, payer: int, card: str) -> KnownHands:
        """Give `payer` the card, and bar the other payer from any that would go to the first player instead."""
        other = partner(payer)
        if not hands.dealt[payer][card]:
            hands.reveal(payer, card)
        higher = self._payable(lambda rank: self._precedence(other, rank) > self._precedence(payer, card[1]))
        hands.limit([other], higher, 0, "G10", Message("{seat} owes the first player", seat=SEAT[payer]))
        hands.check()
        return hands

    def _may_resist(self) -> bool:
        return self.rules.resist == "always" or (self.rules.resist == "double_only" and self.owed == "double")

    def _resisted(self, moves: list[Move], stated: str | None, leader: int | None) -> bool | None:
        """Whether the tribute was resisted (G13), by the known hands or else the record; None if neither shows."""
        known = self.hands.known.keys()
        dealt = self.hands.dealt
        if not self._may_resist() or any(dealt[seat][BIG_JOKER] for seat in self.order):
            return False
        has_both = sum(dealt[payer][BIG_JOKER] for payer in self.payers) == 2
        if has_both or known >= set(self.order):
            return True
        if moves or known >= set(self.payers):
            return False
        if stated is not None:
            return stated == "resisted"
        if known and leader is not None and self.first not in map(self._leader, self.payers):
            return leader == self.first
        return None

    def _leader(self, first_payer: int) -> int:
        """The seat that leads after a payment, given who paid the first player (G12)."""
        if self.rules.tribute_lead == "winner":
            return self.first
        if self.rules.tribute_lead == "payers_partner" and self.owed == "single":
            return partner(first_payer)
        return first_payer

    def _value(self, rank: str) -> int:
        return rank_value(rank, self.level)

    def _payable(self, wanted: Callable[[str], bool]) -> list[str]:
        """The cards, of the ranks that are `wanted`, that can be paid."""
        wild = wild_card(self.level, self.rules)
        return [card for card in DECK if card != wild and wanted(card[1])]

    def _owed_rank(self, payer: int) -> str:
        """The rank that a payer with a known hand owes: the highest, wilds aside (G9)."""
        ranks = (card[1] for card in self.hands.known[payer] if card != wild_card(self.level, self.rules))
        return max(ranks, key=self._value)

    def _precedence(self, payer: int, rank: str) -> tuple[int, bool]:
        """A key by which the greater payment goes to the first player: by rank, then that of the next seat (G10)."""
        return self._value(rank), payer == (self.first + 1) % SEATS

    def _pairs(self, payments: dict[int, Move], leader: int | None) -> Sequence[tuple[int, int | None]]:
        """Each payer and receiver, with the first player's pair first. This narrows `first_payers` down.

        The receivers are None if the record leaves them open.
        """
        ranks = {payer: self._owed_rank(payer) for payer in self.payers if payer in self.hands.known}
        ranks |= {payer: move.cards[0][1] for payer, move in payments.items()}
        by_receiver = [
            payer if move.to == self.first else partner(payer)
            for payer, move in payments.items()
            if move.to is not None
        ]
        if len(ranks) == len(self.payers):
            self.first_payers = [max(ranks, key=lambda payer: self._precedence(payer, ranks[payer]))]
        elif self.kind == "double":
            by_leader = [payer for payer in self.payers if self._leader(payer) == leader]
            self.first_payers = by_receiver or by_leader or self.payers
        if len(self.first_payers) > 1:
            return [(payer, None) for payer in self.payers]
        (payer,) = self.first_payers
        return [(payer, self.first), (partner(payer), partner(self.first))][: len(self.payers)]

    def _exchange(self, moves: list[Move], leader: int | None, *, complete: bool) -> None:
        """Make the payments and then the returns, and note who is `due` next. If `complete`, all must be there."""
        has_returns = any(move.action == "return" for move in moves)
        payments = _moves_by_seat(moves, "tribute", self.payers, "G9", complete=complete or has_returns)
        for payer, move in payments.items():
            self._check_payment(payer, move)
        pairs = self._pairs(payments, leader)
        for payer, receiver in pairs:
            if payer not in payments:
                continue
            if receiver is None:
                raise Breach(
                    "G10", Message("give both payments, or say who receives this one"), payments[payer]
                )
            card = self._hand_over(payer, receiver, payments[payer], "G10" if len(pairs) > 1 else "G9")
            self.rows.append({"payer": payer, "receiver": receiver, "paid": card, "returned": None})
        receivers = self.order[: len(self.payers)]
        returns = _moves_by_seat(moves, "return", receivers, "G11", complete=complete)
        for row in self.rows:
            if back := returns.get(row["receiver"]):
                self._check_return(row["receiver"], row["payer"], back)
                row["returned"] = self._hand_over(row["receiver"], row["payer"], back, "G11")
        if self.rules.tribute and not self.is_unwritten:
            unpaid = [payer for payer, _ in pairs if payer not in payments]
            # Where the order of the payers is open, either may be the next.
            next_payers = unpaid[: len(self.first_payers)]
            not_returned = [seat for seat in receivers if seat not in returns]
            self.due = next_payers or not_returned[:1]

    def _check_payment(self, payer: int, move: Move) -> None:
        """Check that a payment is of the payer's highest rank (G9). For a hidden hand, that becomes a limit."""
        card = move.cards[0]
        named = {"seat": SEAT[payer], "card": spelt(move.cards)}
        if card == wild_card(self.level, self.rules):
            raise Breach("G9", Message("{seat} pays {card}, and a wild is never paid", **named), move)
        if payer not in self.hands.known:
            higher = self._payable(lambda rank: self._value(rank) > self._value(card[1]))
            self.hands.limit(
                [payer], higher, 0, "G9", Message("{seat} paid {card}, and so held nothing higher", **named)
            )
        elif card[1] != (highest := self._owed_rank(payer)):
            raise Breach(
                "G9",
                Message(
                    "{seat} pays {card}, but owes the highest rank held, {highest}",
                    highest=rank_name(highest),
                    **named,
                ),
                move,
            )

    def _check_return(self, receiver: int, payer: int, move: Move) -> None:
        """Check that a return is low enough (G11). A high one limits what else the receiver can have held."""
        card = move.cards[0]
        named = {"seat": SEAT[receiver], "card": spelt(move.cards)}
        limit = self.rules.return_limit
        low = set(_LOW_RANKS) - {self.level}
        if card[1] in low or limit == "none" or (limit == "partner_only" and payer != partner(receiver)):
            return
        # Every low rank stands below every other.
        lower = [other for other in DECK if self._value(other[1]) < self._value(card[1])]
        held = {own[1] for own in lower if self.hands.held[receiver][own]}
        if held & low:
            reason = Message(
                "{seat} returns {card}, but must return a 2 to 10 that is not of the level rank", **named
            )
            raise Breach("G11", reason, move)
        if held:
            raise Breach(
                "G11", Message("{seat} returns {card}, but must return the lowest rank held", **named), move
            )
        self.hands.limit(
            [receiver], lower, 0, "G11", Message("{seat} returned {card}, and so held nothing lower", **named)
        )

    def _hand_over(self, giver: int, taker: int, move: Move, clause: str) -> str:
        """Move the card of a payment or return from one hand to the other, and return it."""
        card = move.cards[0]
        named = {"seat": SEAT[giver], "card": spelt(move.cards)}
        if move.to is not None and move.to != taker:
            reason = Message(
                "{seat}'s {card} is due to {due}, not {taker}", due=SEAT[taker], taker=SEAT[move.to], **named
            )
            raise Breach(clause, reason, move)
        if giver in self.hands.known and not self.hands.held[giver][card]:
            raise Breach(clause, Message("{seat} gives {card} without holding it", **named), move)
        try:
            self.hands.give_up(giver, move.cards)
        except Breach as breach:
            raise Breach(breach.clause, breach.reason, move) from None
        self.hands.held[taker][card] += 1
        self.steps.append(Step(giver, Play(move.action, card[1], (card,)), to=taker))
        return card


def _moves_by_seat(
    moves: list[Move], action: str, seats: list[int], clause: str, *, complete: bool
) -> dict[int, Move]:
    """The one move of this `action` from each of `seats`. Unless `complete`, some may be missing."""
    found: dict[int, Move] = {}
    name = _ACTIONS[action]
    for move in (move for move in moves if move.action == action):
        if move.seat is None or move.seat not in seats or move.seat in found:
            due = both(SEAT[seat] for seat in seats)
            raise Breach(
                clause, Message("one {action} is due from {due}, and no other", action=name, due=due), move
            )
        if len(move.cards) != 1 or is_bare(move.cards[0]):
            raise Breach(clause, Message("a {action} is one card, given with its suit", action=name), move)
        found[move.seat] = move
    for seat in seats:
        if complete and seat not in found:
            raise Breach(clause, Message("{seat}'s {action} is missing", seat=SEAT[seat], action=name))
    return found
