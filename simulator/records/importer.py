"""Importing records: each deal is checked against the rules, and those that pass become a dataset."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from simulator.cores import map_in_processes, worker_count
from simulator.dataset.folder import Folder, Location
from simulator.dataset.manifest import Recipe
from simulator.errors import InputError
from simulator.files.names import checked_path
from simulator.files.text import FilePath, reading_as
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.records.batches import (
    CheckedBatch,
    DealGroup,
    ImportBatch,
    PassedDeal,
    PassedGroup,
    check_batch,
)
from simulator.records.formats.headings import GivenColumns
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.notes import Notes, at_line
from simulator.records.formats.sheets import Given
from simulator.records.formats.values import as_integer
from simulator.records.reader import Document, is_lock_file, read_documents
from simulator.records.repeats import SeenCards, SeenResults
from simulator.records.store import store
from simulator.referee.written import FAULTS_KEPT, Fault, Findings
from simulator.rules.settings import options_of
from simulator.schema.columns import DEAL_IDS_PER_MATCH
from simulator.schema.options import Rules, RulesLike

DEALS_PER_BATCH = 400

_LARGEST_ID = 10**18


@dataclass
class ImportReport(Findings):
    """What `import_records` did. Each fault is something set aside. Without deals or results, no dataset is made."""

    deals: int = 0
    matches: int = 0
    """Matches that are complete, and so have a row in `matches`."""
    open_matches: int = 0
    """Matches that lack a deal or have not ended. Their deals are imported all the same."""
    late_starts: int = 0
    """Matches whose first deal has a number above 1 and no `deal_no`, and was taken to open the match."""
    renumbered: int = 0
    """Deals and matches that could not keep the number that their record gave them."""
    undeclared: int = 0
    """Plays with wilds that allowed several readings, of which the highest was taken."""
    unfinished: int = 0
    """Deals that stop before their end, and so have no result."""
    partly_known: int = 0
    """Deals that give only some of the hands."""
    notes: list[str] = field(default_factory=list)
    """The lines, columns, sheets and files that were not read, and what was assumed."""
    repeats: int = 0
    """Deals that were left out, as they had come before."""
    results: int = 0
    """Rows that give a whole match, or only who won. They are in `sides`, and are not counted as `deals`."""


def import_records(
    files: FilePath | Iterable[FilePath],
    out: Location,
    *,
    game: str | None = None,
    rules: RulesLike = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | str | None = None,
    workers: int | None = None,
) -> ImportReport:
    """Make a dataset in `out` from text records, CSV, workbooks and the logs of Botzone and KSCB.

    `files` is one path or several. `game` is for files that do not name theirs, `rules` go on top of those
    that the records state, and `encoding` is for text that is not in UTF-8, UTF-16 or GB18030. `columns`
    says what a sheet's own headings mean, as in `{"本局级": "level"}`. Large files are shared among up to
    `workers` processes, by default one a core.

    >>> import pathlib
    >>> _ = pathlib.Path("sheet.csv").write_text("match,finish_order\\n1,South North\\n1,East West\\n")
    >>> simulator.import_records("sheet.csv", "club", game="guandan").deals
    2
    """
    paths = _checked_paths(files)
    folder = Folder(out)
    given = Given(None if game is None else game_named(game), GivenColumns(columns))
    processes = worker_count(workers)
    report = ImportReport()
    notes = Notes()
    with reading_as(encoding):
        groups = _groups(_documents(paths, given, notes), report, notes)
        first = next(groups)
        if first.deals:
            batcher = _Batcher(first.deals[0], rules)
            collector = _Collector(report, notes)
            recipe = Recipe(batcher.game.name, "imported", batcher.rules.as_dict())
            batches = batcher.batches(chain([first], groups))
            with closing(map_in_processes(check_batch, batches, processes)) as checked:
                store(folder, recipe, map(collector.final_rows, checked))
        else:
            report.add(first.faults_before)
    report.notes = notes.texts()
    return report


def _checked_paths(files: FilePath | Iterable[FilePath]) -> list[str]:
    given = files if isinstance(files, Iterable) and not isinstance(files, str | bytes) else [files]
    paths = [checked_path(Message("each file to import"), path) for path in given]
    if not paths:
        raise InputError(Message("name at least one file to import"))
    if all(map(is_lock_file, paths)):
        raise InputError(
            Message(
                "{name} is only the lock file of an open workbook; name the workbook itself", name=paths[0]
            )
        )
    return paths


def _documents(paths: list[str], given: Given, notes: Notes) -> Iterator[Document]:
    for path in paths:
        yield from read_documents(path, given, notes)
    given.columns.check_all_met()


def _groups(documents: Iterable[Document], report: ImportReport, notes: Notes) -> Iterator[DealGroup]:
    """Each match, and each deal on its own. The last group has no deals, only the faults that follow them all."""
    seen = SeenResults(notes)
    group = None
    faults: list[Fault] = []

    def set_aside(fault: Fault) -> None:
        if len(faults) < FAULTS_KEPT:
            faults.append(fault)
        else:
            report.fault_count += 1

    for index, (file, records) in enumerate(documents):
        for record in seen.marked(file, records):
            if isinstance(record, Fault):
                set_aside(record)
            elif group is None or record.match is None or record.match is not group.deals[0].match:
                if group:
                    yield group
                group = DealGroup(file, index, [record], faults)
                faults = []
            elif len(group.deals) < DEAL_IDS_PER_MATCH:
                group.deals.append(record)
            else:
                reason = Message("a match has at most {limit:,} deals", limit=DEAL_IDS_PER_MATCH)
                set_aside(Fault(reason, file=file, line=record.line, deal=record.label))
    if group:
        yield group
    yield DealGroup("", -1, [], faults)


class _Batcher:
    """Gathers groups into batches. The first deal sets the game and rules, which all the others must share."""

    def __init__(self, first: TypedDeal, rules: RulesLike) -> None:
        self.game: Game = game_named(first.game)
        self._overrides = options_of(self.game, rules)
        self._accepted_options = first.options
        self.rules = self._rules_of(first.options)

    def batches(self, groups: Iterable[DealGroup]) -> Iterator[ImportBatch]:
        waiting: list[DealGroup] = []
        waiting_deals = 0
        is_large = False
        for group in groups:
            for deal in group.deals:
                self._check_belongs(group.file, deal)
            waiting.append(group)
            waiting_deals += len(group.deals)
            if waiting_deals >= DEALS_PER_BATCH:
                is_large = True
                yield ImportBatch(self.game, self.rules, waiting, uses_engine=True)
                waiting = []
                waiting_deals = 0
        yield ImportBatch(self.game, self.rules, waiting, uses_engine=is_large)

    def _rules_of(self, options: dict[str, Any]) -> Rules:
        return self.game.rules.of(options | self._overrides)

    def _check_belongs(self, file: str, deal: TypedDeal) -> None:
        if deal.game is not self.game:
            reason = Message(
                "{game} after {first}; a dataset holds one game", game=deal.game.name, first=self.game.name
            )
            raise InputError(at_line(reason, deal.line, file))
        if deal.options == self._accepted_options:
            return
        here = self._rules_of(deal.options).as_dict()
        for name, before in self.rules.as_dict().items():
            if here[name] != before:
                reason = Message(
                    "{name} is {here} here and {before} before, and a dataset has one set of rules;"
                    " import them apart, or --set {name} for all",
                    name=name,
                    here=here[name],
                    before=before,
                )
                raise InputError(at_line(reason, deal.line, file))
        self._accepted_options = deal.options


class _Collector:
    """Takes the checked batches in order: leaves out repeats, gives the rest their ids, and fills in the report."""

    def __init__(self, report: ImportReport, notes: Notes) -> None:
        self._report = report
        self._notes = notes
        self._seen = SeenCards()
        self._free_id = 0
        """Ids only ever rise, so that none is used twice and none need be remembered."""

    def final_rows(self, batch: CheckedBatch) -> tuple[int, dict[str, pa.Table]]:
        """The number of a batch's deals and results that are stored, and their rows."""
        self._report.add(batch.faults)
        for file, text, line in batch.notes:
            self._notes.add(file, text, line)
        ended = set(batch.tables["matches"]["match_id"].to_pylist())
        played = set(batch.tables["deals"]["deal_id"].to_pylist())
        first_ids = np.zeros(max(batch.groups, default=0) + 1, np.int64)
        repeats: list[int] = []
        count = 0
        for index, group in batch.groups.items():
            new: list[PassedDeal] = []
            for deal in group.deals:
                if self._is_repeat(deal, batch.fingerprints.get(deal.deal_id), group.document, played):
                    repeats.append(deal.deal_id)
                else:
                    new.append(deal)
            if new:
                self._count(group, new, is_complete=index in ended and len(new) == len(group.deals))
                first_ids[index] = self._take_ids(group.label, DEAL_IDS_PER_MATCH if group.is_match else 1)
                count += len(new)
            if 0 < len(new) < len(group.deals):
                self._notes.add(
                    group.file,
                    Message(
                        "some deals of a match have come before, so the rest stand as a match of their own;"
                        " to keep it whole, name the fuller file first"
                    ),
                )
        self._report.repeats += len(repeats)
        return count, {
            name: _renumbered(_without(table, repeats), first_ids) for name, table in batch.tables.items()
        }

    def _is_repeat(
        self, deal: PassedDeal, fingerprint: bytes | None, document: int, played: set[int]
    ) -> bool:
        if fingerprint is None:
            return deal.is_repeat
        return self._seen.is_repeat(fingerprint, document, deal.label, is_played=deal.deal_id in played)

    def _count(self, group: PassedGroup, deals: list[PassedDeal], *, is_complete: bool) -> None:
        report = self._report
        if deals[0].unit != "deal":
            report.results += 1
            report.matches += deals[0].unit == "match"
            return
        report.deals += len(deals)
        report.matches += is_complete
        report.open_matches += group.is_match and not is_complete
        report.late_starts += group.starts_late
        for deal in deals:
            report.undeclared += deal.undeclared
            report.unfinished += deal.is_unfinished
            report.partly_known += deal.is_partly_known

    def _take_ids(self, label: str | None, block_size: int) -> int:
        """The first id of a free block: the block that the label numbers, if that is still to come."""
        block = (self._free_id + block_size - 1) // block_size
        wanted = as_integer(label)
        if wanted is not None and block <= wanted <= _LARGEST_ID // block_size:
            block = wanted
        elif wanted is not None:
            self._report.renumbered += 1
        self._free_id = (block + 1) * block_size
        return block * block_size


def _without(table: pa.Table, deal_ids: list[int]) -> pa.Table:
    """The table without these deals. A match that loses a deal loses its own row too."""
    if not deal_ids:
        return table
    if "deal_id" in table.column_names:
        return table.filter(~np.isin(table["deal_id"].to_numpy(), deal_ids))
    return table.filter(~np.isin(table["match_id"].to_numpy(), np.array(deal_ids) // DEAL_IDS_PER_MATCH))


def _renumbered(table: pa.Table, first_ids: np.ndarray) -> pa.Table:
    """The table with its final ids. `first_ids` has that of each group's deal 0."""
    for at, column in enumerate(table.schema):
        if column.name == "deal_id":
            groups, deal_nos = np.divmod(table[at].to_numpy(), DEAL_IDS_PER_MATCH)
            table = table.set_column(at, column, pa.array(first_ids[groups] + deal_nos))
        elif column.name == "match_id":
            table = table.set_column(at, column, pa.array(first_ids // DEAL_IDS_PER_MATCH).take(table[at]))
    return table
