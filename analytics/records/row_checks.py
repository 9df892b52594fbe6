"""Checking stored deals for `verify`: the referee replays each, and its rows are compared with the stored ones."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from analytics.records.stored import DealReader, StoredDeal
from simulator.language import Message
from simulator.records.formats.remarks import SEATS_TAG
from simulator.records.formats.sides import without_seats
from simulator.referee.match import MatchFollower, deal_referee, view_rows
from simulator.referee.written import Breach, Fault, Match, Row, Rows
from simulator.schema.columns import DEAL_IDS_PER_MATCH

_KEYS = {"hands": "seat", "seats": "seat", "plays": "turn", "tributes": "payer", "matches": "match_id"}
"""The column that tells a deal's rows apart, in each view but `deals`."""


class RowChecker:
    """Checks the deals of one match in order, or else any deals `singly`, and counts what it has checked."""

    def __init__(self, stored: DealReader, *, singly: bool = False) -> None:
        self.deals = self.turns = self.matches = 0
        self._stored = stored
        self._follows_matches = not singly and stored.recipe.kind != "replayed"
        self._follower = MatchFollower(stored.game, stored.rules)
        self._clauses = stored.game.deal_referee.clauses
        self._is_simulated = stored.recipe.kind != "imported"

    def faults(self, deals: Iterable[StoredDeal]) -> Iterator[Fault]:
        """The faults of each deal and then, if they have none, those of their match."""
        all_passed = True
        match = None
        for deal in deals:
            self.deals += 1
            self.turns += len(deal.rows["plays"])
            match = self._stored.match_of(deal)
            for fault in self._deal_faults(deal, match):
                all_passed = False
                yield replace(fault, deal=deal.deal_id)
        if match and all_passed and self._follows_matches:
            yield from (replace(fault, deal=deal.deal_id) for fault in self._match_faults(deal, match))

    def _deal_faults(self, deal: StoredDeal, match: Match | None) -> Iterator[Fault]:
        """The rule that a deal breaks, or else the first wrong row in each view."""
        deal_no = deal.deal_id % DEAL_IDS_PER_MATCH if match else 0
        match_id = deal.deal_id // DEAL_IDS_PER_MATCH if match else None
        try:
            self._check_recipe(deal)
            record = self._stored.record(deal, match)
            if match and self._follows_matches:
                referee = self._follower.take(record, deal_no)
            else:
                referee = deal_referee(record, self._stored.rules)
                referee.run()
        except Breach as breach:
            self._follower.lose_track()
            yield Fault(breach.reason, breach.clause, turn=breach.turn)
            return
        expected = view_rows(referee, deal.deal_id, match_id, deal_no)
        if deal.lacks(SEATS_TAG) and not (record.hands or record.moves):
            expected = without_seats(expected)
        for view in self._stored.dataset.tables:
            if view != "matches":
                yield from self._differences(view, deal.rows, expected)

    def _check_recipe(self, deal: StoredDeal) -> None:
        """Raise a `Breach` if a simulated deal is not as its run asked for.

        The referee makes do with whatever a record holds, so it would not notice.
        """
        recipe = self._stored.recipe
        if not self._is_simulated:
            return
        for view in ("hands", "deals", "plays"):
            if view in recipe.tables and not deal.rows[view]:
                raise Breach(
                    "C1" if view == "hands" else "C2", Message("the deal has no rows in {view}", view=view)
                )
        if recipe.kind != "replayed" and (deal.match_id is not None) != (recipe.kind == "matches"):
            raise Breach(
                self._clauses["matches"],
                Message(
                    "match_id is {match_id} in a run of {kind}", match_id=deal.match_id, kind=recipe.kind
                ),
            )
        if recipe.level not in (None, deal.rows["hands"][0].get("level")) and recipe.kind != "matches":
            raise Breach(
                self._clauses["level"],
                Message("the deal is not at level {level}, as the run was", level=recipe.level),
            )
        if recipe.kind == "deals" and recipe.leader not in (None, deal.deal["leader"]):
            raise Breach(
                self._clauses["leader"],
                Message("the deal is not led by seat {seat}, as the run was", seat=recipe.leader),
            )
        names = [bot["name"] for bot in recipe.bots]
        for row, name in zip(deal.rows["seats"], names, strict=False):
            if row["player"] not in (names if recipe.duplicate else [name]):
                raise Breach(
                    "C1",
                    Message(
                        "the manifest does not seat {player} at seat {seat}",
                        player=row["player"],
                        seat=row["seat"],
                    ),
                )
        for seat, cards in recipe.hold.items():
            hands = [row["cards"].split() for row in deal.rows["hands"] if str(row["seat"]) == seat]
            if not hands or Counter(cards.split()) - Counter(hands[0]):
                raise Breach("C1", Message("seat {seat} lacks cards that the run held for it", seat=seat))

    def _match_faults(self, last: StoredDeal, match: Match) -> Iterator[Fault]:
        """Compare the stored row of a match, whose deals have all been replayed, with the referee's."""
        row = self._follower.row(match.ended_by)
        if not (self._is_simulated or last.rows["matches"]):
            return
        if row is None:
            reason = Message("match {match_id} lacks a deal, or stops before its end", match_id=last.match_id)
            yield Fault(reason, self._clauses["matches"])
        else:
            self.matches += 1
            yield from self._differences(
                "matches", last.rows, {"matches": [{"match_id": last.match_id} | row]}
            )

    def _differences(self, view: str, stored: Rows, expected: Rows) -> Iterator[Fault]:
        """The first row of a view that is not as the referee would have written it."""
        key = _KEYS.get(view, "deal_id")
        rows = stored[view]
        wanted = sorted(expected.get(view, []), key=lambda row: row[key])
        usual_clause = self._clauses.get(view, "C1" if view == "hands" else "C2")
        if len(rows) != len(wanted):
            yield Fault(
                Message(
                    "rows of this deal in {view}: {count}, not {due}",
                    view=view,
                    count=len(rows),
                    due=len(wanted),
                ),
                usual_clause,
            )
            return
        for row, right in zip(rows, wanted, strict=True):
            for name in _differing_columns(row, right):
                column = f"{view}.{name}"
                if key in ("seat", "payer", "match_id"):
                    column = Message("{column} of {key} {value}", column=column, key=key, value=row[key])
                reason = Message(
                    "{column} is {found}, but by the rules it is {due}",
                    column=column,
                    found=_shown(row[name]),
                    due=_shown(right[name]),
                )
                own_clause = None if view in ("hands", "matches") else self._clauses.get(name)
                yield Fault(reason, own_clause or usual_clause, turn=row.get("turn"))
                return


def _differing_columns(row: Row, right: Row) -> list[str]:
    """The columns in which two rows differ, by more than rounding."""

    def same(a: object, b: object) -> bool:
        return a == b or (isinstance(a, float) and isinstance(b, float) and math.isclose(a, b))

    return [] if row == right else [name for name in row if not same(row[name], right[name])]


def _shown(value: object) -> str:
    return Message("null") if value is None else str(value)
