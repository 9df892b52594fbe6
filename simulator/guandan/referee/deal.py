"""The referee of one deal of Guandan: its opening, G7 and G8."""

from functools import lru_cache
from itertools import takewhile
from typing import Any, ClassVar

from simulator.cards import PLAIN_RANKS, SEATS
from simulator.cards.names import SEAT, either
from simulator.guandan.referee.combinations import wild_card
from simulator.guandan.referee.tribute import FINISH_ORDERS, Tribute
from simulator.language import Message
from simulator.referee.known_hands import KnownHands
from simulator.referee.tricks import TrickReferee, partner, team_is_out
from simulator.referee.written import TRANSFERS, TURN, Breach, Move, Row, Rows, Step, WrittenDeal

_ORDER_OF_CHECKS = ("G13", "G9", "C1", "G10", "G11", "G12")
"""The clauses in the order in which a tribute is checked."""

_REPORT_AT = 10
"""G8: the number of cards left at or below which a player reports."""


def gain_of(order: list[int]) -> int:
    """The winners' gain: 3, 2 or 1, as the first player's partner is second, third or last (G7)."""
    if partner(order[0]) not in order:
        return 1
    return 4 - order.index(partner(order[0]))


def finish_order(name: str, stated: list[int]) -> list[int]:
    """A stated order, cut where the deal ended because a team was out (G7). A sheet may list all four."""
    for order in FINISH_ORDERS:
        if stated[: len(order)] == order:
            return order
    raise Breach(
        "G7", Message("{name} must list the players who went out, until both of a team have", name=name)
    )


class DealReferee(TrickReferee):
    """Adds the level, the tribute and the gain to the shared referee."""

    clauses: ClassVar = {
        **dict.fromkeys(("finish_order", "winner", "gain", "level", "level_no", "level_team"), "G7"),
        **dict.fromkeys(("level_before_0", "level_before_1", "place", "won"), "G7"),
        **dict.fromkeys(("tribute", "previous_order", "payer", "receiver", "paid", "tributes"), "G9"),
        **dict.fromkeys(("matches", "ended_by", "level_0", "level_1", "minutes"), "G15"),
        "leader": "G12",
        "returned": "G11",
        "wilds": "G2",
        "reports": "G8",
    }
    headline = ("level", "level_team", "previous_order", "tribute", "finish_order", "gain")
    match_state = ("level_before_0", "level_before_1")
    outcome = ("winner", "finish_order", "gain")

    def __init__(self, record: WrittenDeal, rules: Any, facts: Row) -> None:
        super().__init__(record, rules, facts)
        self._has_cards = bool(record.hands or record.moves)
        self.level = facts.get("level", "2" if self._has_cards else None)
        self._tributes: list[Tribute] = []
        """One for each result of the deal before that fits the record. Their transfers are the same."""
        self._tribute_kind: str | None = None
        self._previous: list[int] | None = None
        self._level_team: int | None = facts.get("level_team")

    def open(self, moves: list[Move]) -> list[Move]:
        """Check the tribute, or that none is due, and return the moves that follow it."""
        transfers = list(takewhile(lambda move: move.action in TRANSFERS, moves))
        for name in ("previous_order", "finish_order"):
            if self.facts.get(name):
                self.facts[name] = finish_order(name, self.facts[name])
        follows_a_deal = self._follows_a_deal(transfers)
        follows_a_penalty = self._follows_a_penalty(transfers)
        if (follows_a_deal or follows_a_penalty) and self._has_cards and "level" not in self.facts:
            raise Breach(
                "G7", Message("the deal before is missing or set aside, so this one must give its level")
            )
        if follows_a_deal:
            self._settle_tribute(transfers)
        elif follows_a_penalty:
            self._tribute_kind, self._previous = "none", []
        elif transfers or self.facts.get("deal_no") or self._level_team is not None:
            raise Breach("G9", Message("a first deal has no tribute, and is at nobody's level"))
        elif self._has_cards or "tribute" in self.facts or "previous_order" in self.facts:
            self._tribute_kind, self._previous = "none", []
        return moves[len(transfers) :]

    def _follows_a_deal(self, transfers: list[Move]) -> bool:
        """Whether anything in the record shows that a deal came before this one."""
        if "previous_order" in self.facts:
            return bool(self.facts["previous_order"])
        if "tribute" in self.facts:
            return self.facts["tribute"] != "none"
        return bool(transfers or self.facts.get("deal_no") or self._level_team is not None)

    def _follows_a_penalty(self, transfers: list[Move]) -> bool:
        """Whether people's record says that a later deal of their match had no tribute."""
        is_later = self.record.may_be_partial and bool(self.facts.get("deal_no"))
        return is_later and not transfers and self.facts.get("tribute") == "none"

    def _settle_tribute(self, transfers: list[Move]) -> None:
        """Check the tribute, and take from it what it shows of the deal before, the leader and the hands.

        Where the record does not give the result of the deal before, every result is tried.
        """
        orders = [self.facts["previous_order"]] if "previous_order" in self.facts else FINISH_ORDERS
        orders = [order for order in orders if self._level_team in (None, order[0] % 2)] or orders
        fitting = self._tributes
        breaches = []
        paying = {move.seat for move in transfers if move.action == "tribute"}
        for order in orders:
            try:
                fitting.append(self._tribute_after(order, transfers))
            except Breach as breach:
                has_right_payers = paying == set(range(SEATS)) - set(order)
                breaches.append((has_right_payers, _ORDER_OF_CHECKS.index(breach.clause), breach))
        if not fitting:
            # The result that came nearest to fitting gives the most telling fault.
            raise max(breaches, key=lambda found: found[:2])[2]
        if transfers and fitting[0].due and not self._payers_are_sure():
            raise Breach("G9", Message("the record stops within the tribute, so it must give previous_order"))
        self._tribute_kind = _agreed([tribute.kind for tribute in fitting])
        self._previous = _agreed([tribute.order for tribute in fitting])
        self._level_team = _agreed([tribute.first % 2 for tribute in fitting])
        if self.leader is None:
            self.leader = _agreed([seat for tribute in fitting for seat in tribute.leaders])
        self.hands = fitting[0].hands.copy()
        self.hands.limits = [
            limit for limit in self.hands.limits if all(limit in tribute.hands.limits for tribute in fitting)
        ]
        self.steps += fitting[0].steps

    def _payers_are_sure(self) -> bool:
        """Whether it is sure who owes whom."""
        return _agreed([(tribute.first, tribute.payers) for tribute in self._tributes]) is not None

    def _tribute_after(self, order: list[int], transfers: list[Move]) -> Tribute:
        """The tribute that follows from `order`. Raises `Breach` if the record does not fit it."""
        stated = self.facts.get("tribute")
        lead = next((move for move in self.record.moves if move.action == TURN), None)
        named_leaders = [seat for seat in (self.leader, lead.seat if lead else None) if seat is not None]
        named_leader = named_leaders[0] if named_leaders else None
        may_stop = self.may_stop and not self.has_turns
        if self._has_cards:
            tribute = Tribute(order, self.hands, self.level, self.rules)
            tribute.settle(transfers, stated, named_leader, has_turns=self.has_turns, may_stop=may_stop)
        else:
            tribute = _tribute_without_cards(
                tuple(order), self.level, self.rules, stated, named_leader, may_stop
            )
        if stated not in (None, tribute.kind):
            clause = "G13" if "resisted" in (stated, tribute.kind) else "G9"
            raise Breach(
                clause,
                Message(
                    "{name} is given as {stated}, but by the rules it is {value}",
                    name="tribute",
                    stated=stated,
                    value=tribute.kind,
                ),
            )
        leaders = tribute.leaders
        for leader in named_leaders:
            # Without any hand, a choice of leaders tells nothing about the deal before.
            if leader not in leaders and (len(leaders) == 1 or self.known_hands):
                clause = "G13" if tribute.kind == "resisted" else "G12"
                due = either(SEAT[seat] for seat in sorted(leaders))
                raise Breach(
                    clause,
                    Message("{due} is to lead, not {named}", due=due, named=SEAT[leader]),
                    lead,
                    0 if lead else None,
                )
        return tribute

    def settled_opening(self) -> Row:
        if not self._tributes:
            return {}
        tribute = self._tributes[0]
        if not self._payers_are_sure():
            raise Breach("G9", Message("give previous_order: without it, who owed tribute to whom is open"))
        if tribute.kind is None and not tribute.due:
            raise Breach("G13", Message("give the tribute as {owed} or resisted", owed=tribute.owed))
        if tribute.is_unwritten:
            raise Breach("G9", Message("give the cards that were paid and returned, which every player saw"))
        return {"previous_order": tribute.order, "tribute": tribute.kind or tribute.owed}

    def movers(self) -> list[int]:
        due = [seat for tribute in self._tributes for seat in tribute.due]
        leaders = [seat for tribute in self._tributes if self.leader is None for seat in tribute.leaders]
        return list(dict.fromkeys(due or leaders)) or super().movers()

    def checked_hands(self) -> KnownHands:
        hands = super().checked_hands()
        if len(self._tributes) == 1 and len(hands.known) < SEATS and (hands.known or self.has_turns):
            return self._tributes[0].in_order_of_payers(hands)
        return hands

    def cuts_trick_short(self, seat: int, top: int) -> bool:
        return self.rules.after_out == "partner" and seat == partner(top) and not self.left[top]

    def after_turn(self) -> None:
        step = self.turns[-1]
        cards_before = step.cards_left + step.play.size
        step.reports = 0 < step.cards_left <= _REPORT_AT < cards_before
        self.over = team_is_out(self.out)

    def result(self) -> Row:
        if self.has_turns:
            self.require_over("G7")
        order = self.out or self.facts.get("finish_order")
        if order:
            winner, gain = order[0] % 2, gain_of(order)
        elif "winner" in self.facts and self.facts.get("gain") in (1, 2, 3):
            winner, gain = self.facts["winner"], self.facts["gain"]
        else:
            raise Breach(
                "G7", Message("give the turns, or finish_order, or the winner and a gain of 1, 2 or 3")
            )
        return {"winner": winner, "finish_order": order, "gain": gain}

    def opening(self) -> Row:
        return {
            "level": self.level,
            "level_no": self.level and PLAIN_RANKS.index(self.level) + 2,
            "level_team": self._level_team,
            "tribute": self._tribute_kind,
            "previous_order": self._previous,
            **{f"level_before_{team}": self._level_before(team) for team in (0, 1)},
        }

    def _level_before(self, team: int) -> str | None:
        """A team's level before the deal, where it is known."""
        if self.record.match is None or team == self._level_team:
            return self.level
        return self.facts.get(f"level_before_{team}")

    def play_columns(self, step: Step) -> Row:
        return {"wilds": step.play.cards.count(wild_card(self.level, self.rules)), "reports": step.reports}

    def own_rows(self) -> Rows:
        return {"tributes": self._tributes[0].rows if self._tributes else []}


@lru_cache(maxsize=1 << 10)
def _tribute_without_cards(
    order: tuple[int, ...], level: str, rules: Any, stated: str | None, leader: int | None, may_stop: bool
) -> Tribute:
    """The settled tribute of a record that has only a result. A score sheet asks for the same few again and again."""
    tribute = Tribute(list(order), KnownHands({}), level, rules)
    tribute.settle([], stated, leader, has_turns=False, may_stop=may_stop)
    return tribute


def _agreed(values: list[Any]) -> Any:
    """The value that all have; None if they differ."""
    return values[0] if all(value == values[0] for value in values) else None
