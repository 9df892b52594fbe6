"""Checking a batch of an import's deals, in any process, and making the rows of those that pass."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pyarrow as pa

from simulator.cards import SEATS
from simulator.dataset import arrow
from simulator.games import Game
from simulator.records.formats.deal_builder import GOES_ON, deal_numbers
from simulator.records.formats.items import TypedDeal
from simulator.records.repeats import card_fingerprints
from simulator.referee.match import MatchFollower, deal_referee, view_rows
from simulator.referee.tricks import TrickReferee
from simulator.referee.written import Breach, Fault, Match, Rows
from simulator.schema.columns import DEAL_IDS_PER_MATCH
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
        else:
            referee = _GroupReferee(batch, group, index)
            for rows in referee.rows():
                for name, own in rows.items():
                    referee_rows[name] += own
            passed = referee.passed
            checked.faults += referee.faults
        if passed:
            checked.groups[index] = _passed_group(group, passed)
    for name, table in batch.game.tables.items():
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
        self._batch = batch
        self._group = group
        self._index = index

    def rows(self) -> Iterator[Rows]:
        """The rows of each deal that passes, and of the match if it is complete."""
        deals = self._group.deals
        if deals and deals[0].match:
            yield from self._match_rows(deals[0].match)
        elif deals:
            yield self._deal_rows(deals[0], None, 0)

    def _match_rows(self, match: Match) -> Iterator[Rows]:
        follower = MatchFollower(self._batch.game, self._batch.rules)
        for deal, deal_no in zip(self._group.deals, deal_numbers(self._group.deals), strict=True):
            # The follower adds `deal_no` to the facts, which must still show what the record stated.
            yield self._deal_rows(replace(deal, facts=dict(deal.facts)), follower, deal_no)
        row = follower.row(match.ended_by)
        if row and not (match.ended_by == GOES_ON and row["ended_by"] == "passed_a"):
            yield {"matches": [{"match_id": self._index, **row}]}

    def _deal_rows(self, deal: TypedDeal, follower: MatchFollower | None, deal_no: int) -> Rows:
        """The rows of one deal; none if it is at fault."""
        verdict = self._referee(deal, follower, deal_no)
        if isinstance(verdict, Fault):
            if follower:
                follower.lose_track()
            line = verdict.line or deal.line
            self.faults.append(replace(verdict, file=self._group.file, line=line, deal=deal.label))
            return {}
        deal_id = self._index * DEAL_IDS_PER_MATCH + deal_no
        is_partly_known = 0 < len(verdict.known_hands) < SEATS
        self.passed.append(
            PassedDeal(
                deal_id, deal.label, deal.is_repeat, verdict.undeclared, verdict.unfinished, is_partly_known
            )
        )
        return view_rows(verdict, deal_id, self._index if follower else None, deal_no)

    def _referee(self, deal: TypedDeal, follower: MatchFollower | None, deal_no: int) -> TrickReferee | Fault:
        """The deal's referee once it has run, or else the first thing that is wrong."""
        deal.parse()
        if deal.unreadable:
            return deal.unreadable
        try:
            if follower:
                return follower.take(deal, deal_no)
            deal.facts.pop("deal_no", None)  # It has no meaning outside a match.
            referee = deal_referee(deal, self._batch.rules)
            referee.run()
        except Breach as breach:
            return Fault(breach.reason, breach.clause, line=breach.line, turn=breach.turn)
        return referee
