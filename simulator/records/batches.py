"""Checking a batch of an import's deals, in any process, and making the rows of those that pass."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pyarrow as pa

from simulator.cards import SEATS
from simulator.cards.notation import is_bare, without_suits
from simulator.dataset import arrow
from simulator.errors import InputError, cause_of
from simulator.games import Game
from simulator.language import Message
from simulator.records.formats import sides
from simulator.records.formats.deal_builder import GOES_ON, deal_numbers
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.remarks import PENALTY, SUITS_TAG, UNKNOWN
from simulator.records.repeats import card_fingerprints
from simulator.referee.match import MatchFollower, deal_referee, view_rows
from simulator.referee.tricks import TrickReferee
from simulator.referee.written import Breach, Fault, Match, Row, Rows
from simulator.schema.columns import DEAL_IDS_PER_MATCH
from simulator.schema.imported import IMPORTED_TABLES
from simulator.schema.options import Rules


class DealGroup(NamedTuple):
    """A match, or a deal on its own."""

    file: str
    document: int
    """The place of its document among those of the import."""
    deals: list[TypedDeal]
    faults_before: list[Fault]
    """What the reader set aside since the last group."""


class ImportBatch(NamedTuple):
    game: Game
    rules: Rules
    groups: list[DealGroup]
    uses_engine: bool
    """Only an import of several batches is worth loading the engine for."""


class PassedDeal(NamedTuple):
    """What the importer needs to know of a legal deal, beside its rows."""

    deal_id: int
    label: str | None
    is_repeat: bool
    undeclared: int = 0
    is_unfinished: bool = False
    is_partly_known: bool = False
    unit: str = "deal"
    """As in `sides`."""


class PassedGroup(NamedTuple):
    """The legal deals of a group."""

    file: str
    document: int
    label: str | None
    is_match: bool
    starts_late: bool
    deals: list[PassedDeal]


@dataclass
class CheckedBatch:
    """Until the importer numbers them, a group has the ids of a match whose number is the group's index."""

    tables: dict[str, pa.Table] = field(default_factory=dict)
    groups: dict[int, PassedGroup] = field(default_factory=dict)
    """Those that have any rows, by index."""
    fingerprints: dict[int, bytes] = field(default_factory=dict)
    """Of the deals that have cards, by `deal_id`."""
    faults: list[Fault] = field(default_factory=list)
    notes: list[tuple[str, str, int | None]] = field(default_factory=list)
    """What had to be assumed, each with its file before it and its line after it."""


def check_batch(batch: ImportBatch) -> CheckedBatch:
    """Let the engine take the groups that it can vouch for, and the referee the rest."""
    checked = CheckedBatch()
    vouched_for, engine_tables = _check_by_engine(batch)
    referee_rows: Rows = defaultdict(list)
    for index, group in enumerate(batch.groups):
        checked.faults += group.faults_before
        if index in vouched_for:
            first_id = index * DEAL_IDS_PER_MATCH
            passed = [PassedDeal(first_id + no, deal.label, False) for no, deal in enumerate(group.deals)]
            for no, deal in enumerate(group.deals):
                referee_rows["tags"] += sides.tag_rows(deal, first_id + no)
        else:
            referee = _GroupReferee(batch, group, index)
            for rows in referee.rows():
                for name, own in rows.items():
                    referee_rows[name] += own
            passed = referee.passed
            checked.faults += referee.faults
            checked.notes += [(group.file, text, line) for text, line in referee.notes]
        if passed:
            checked.groups[index] = _passed_group(group, passed)
    for name, table in (batch.game.tables | IMPORTED_TABLES).items():
        checked.tables[name] = _merged(engine_tables.get(name), arrow.from_rows(table, referee_rows[name]))
    checked.fingerprints = card_fingerprints(batch.game, checked.tables)
    return checked


def _check_by_engine(batch: ImportBatch) -> tuple[set[int], dict[str, pa.Table]]:
    """The indexes of the groups that need no referee, and their rows."""
    # The engine cannot follow a match across a gap.
    groups = [group.deals if _has_no_gap(group.deals) else [] for group in batch.groups]
    if not batch.uses_engine or not any(deal.unparsed or deal.hands for deals in groups for deal in deals):
        return set(), {}
    from simulator.records.by_engine import vouch_for

    return vouch_for(batch.game, batch.rules, groups)


def _has_no_gap(deals: list[TypedDeal]) -> bool:
    return deal_numbers(deals) == list(range(len(deals)))


def _passed_group(group: DealGroup, passed: list[PassedDeal]) -> PassedGroup:
    first = group.deals[0]
    if first.match is None:
        return PassedGroup(
            group.file, group.document, first.label, is_match=False, starts_late=False, deals=passed
        )
    starts_late = first.match.starts_late and "deal_no" not in first.facts
    return PassedGroup(
        group.file, group.document, first.match.label, is_match=True, starts_late=starts_late, deals=passed
    )


def _merged(by_engine: pa.Table | None, by_referee: pa.Table) -> pa.Table:
    """The rows of both, in order of their ids."""
    if by_engine is None or not by_engine.num_rows:
        return by_referee
    if not by_referee.num_rows:
        return by_engine
    return pa.concat_tables([by_engine, by_referee]).sort_by(by_engine.column_names[0])


class _GroupReferee:
    """Puts a group's deals before the referee, and collects those that pass and the faults of the others."""

    def __init__(self, batch: ImportBatch, group: DealGroup, index: int) -> None:
        self.passed: list[PassedDeal] = []
        self.faults: list[Fault] = []
        self.notes: list[tuple[str, int | None]] = []
        self._batch = batch
        self._group = group
        self._index = index
        self._tagged: dict[int, TypedDeal] = {}
        """The deals that have passed, by `deal_id`."""

    def rows(self) -> Iterator[Rows]:
        """The rows of each deal that passes, of the match if it is complete, and last their tags."""
        deals = self._group.deals
        for deal in deals:
            _parse(deal)
        if len(deals) == 1 and sides.unit_of(deals[0]) != "deal":
            yield self._result_rows(deals[0])
        elif deals and deals[0].match:
            yield from self._match_rows(deals[0].match, self._with_opening(deals))
        elif deals:
            yield self._deal_rows(deals[0], None, 0)
        yield {"tags": [row for id_, deal in self._tagged.items() for row in sides.tag_rows(deal, id_)]}

    def _result_rows(self, deal: TypedDeal) -> Rows:
        """The rows of a result that is not known to be one deal, which leaves the referee nothing to replay."""
        unit = sides.unit_of(deal)
        deal_id = self._index * DEAL_IDS_PER_MATCH
        if deal.unreadable:
            return self._set_aside(deal, deal.unreadable)
        try:
            match_id = self._index if unit == "match" and deal.match else None
            rows = sides.rows_of_result(self._batch.game, deal, deal_id, match_id)
        except InputError as error:
            return self._set_aside(deal, Fault(cause_of(error)))
        self.passed.append(PassedDeal(deal_id, deal.label, deal.is_repeat, unit=unit))
        self._tagged[deal_id] = deal
        return rows

    def _with_opening(self, deals: list[TypedDeal]) -> list[TypedDeal]:
        """A match's deals. If it starts late, the first states the levels with which most of them are legal."""
        first, *rest = deals
        openings = self._batch.game.match_referee(self._batch.rules, from_start=True).openings(first)
        if not openings or first.unreadable:
            return deals
        reason = Message(
            "the match starts at level {level}, which is taken to mean that a team was late; if its first deals"
            " are missing instead, give the deal_no",
            level=first.facts["level"],
        )
        self.notes.append((reason, first.line))
        choices = [[replace(first, facts=first.facts | opening), *rest] for opening in openings]
        counts = list(map(self._count_legal, choices))
        return choices[counts.index(max(counts))] if counts.count(max(counts)) == 1 else deals

    def _count_legal(self, deals: list[TypedDeal]) -> int:
        trial = _GroupReferee(self._batch, self._group, self._index)
        list(trial._match_rows(Match(), deals))
        return len(trial.passed)

    def _match_rows(self, match: Match, deals: list[TypedDeal]) -> Iterator[Rows]:
        follower = MatchFollower(self._batch.game, self._batch.rules)
        for deal, deal_no in zip(deals, deal_numbers(deals), strict=True):
            # The follower adds `deal_no` to the facts, which must still show what the record stated.
            yield self._deal_rows(replace(deal, facts=dict(deal.facts)), follower, deal_no)
        row = follower.row(match.ended_by)
        if row and not (match.ended_by == GOES_ON and row["ended_by"] == "passed_a"):
            yield {"matches": [{"match_id": self._index, **row}]}

    def _deal_rows(self, deal: TypedDeal, follower: MatchFollower | None, deal_no: int) -> Rows:
        """The rows of one deal; none if it is at fault."""
        deal_id = self._index * DEAL_IDS_PER_MATCH + deal_no
        if deal.unreadable:
            return self._set_aside(deal, deal.unreadable, follower)
        try:
            referee = self._referee(deal, follower, deal_no)
            rows = view_rows(referee, deal_id, self._index if follower else None, deal_no)
            if sides.has_no_seats(deal):
                rows = sides.rows_of_deal(self._batch.game, deal, rows)
        except Breach as breach:
            fault = Fault(breach.reason, breach.clause, line=breach.line, turn=breach.turn)
            return self._set_aside(deal, fault, follower)
        except InputError as error:
            return self._set_aside(deal, Fault(cause_of(error)), follower)
        is_partly_known = 0 < len(referee.known_hands) < SEATS
        self.passed.append(
            PassedDeal(
                deal_id, deal.label, deal.is_repeat, referee.undeclared, referee.unfinished, is_partly_known
            )
        )
        self._tagged[deal_id] = deal
        self._mark_penalty(referee.deal or {}, deal_id, deal.line)
        return rows

    def _referee(self, deal: TypedDeal, follower: MatchFollower | None, deal_no: int) -> TrickReferee:
        """The deal's referee once it has run."""
        if follower:
            return follower.take(deal, deal_no)
        deal.facts.pop("deal_no", None)  # It has no meaning outside a match.
        referee = deal_referee(deal, self._batch.rules)
        referee.run()
        return referee

    def _mark_penalty(self, row: Row, deal_id: int, line: int | None) -> None:
        """Where no tribute was owed within a match, tag the deal before as a penalty."""
        before = self._tagged.get(deal_id - 1)
        if before and row.get("tribute") == "none" and PENALTY not in before.remarks:
            self._tagged[deal_id - 1] = replace(before, remarks=before.remarks | {PENALTY: "yes"})
            reason = Message(
                "this deal has no tribute, so the one before is taken as a penalty and tagged as one; if the tribute"
                " was resisted, say so (抗贡)"
            )
            self.notes.append((reason, line))

    def _set_aside(self, deal: TypedDeal, fault: Fault, follower: MatchFollower | None = None) -> Rows:
        if follower:
            follower.lose_track()
        self.faults.append(
            replace(fault, file=self._group.file, line=fault.line or deal.line, deal=deal.label)
        )
        return {}


def _parse(deal: TypedDeal) -> None:
    """Parse a deal, and tag it if its hands lack suits. One that is only dealt then keeps none of them."""
    deal.parse()
    if any(is_bare(card) for hand in deal.hands.values() for card in hand):
        deal.remarks[SUITS_TAG] = UNKNOWN
    if deal.remarks.get(SUITS_TAG) == UNKNOWN and not deal.moves:
        deal.hands = {seat: without_suits(hand) for seat, hand in deal.hands.items()}
