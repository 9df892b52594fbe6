"""Importing records: each deal is checked against the rules, and those that pass become a dataset."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from simulator.dataset.folder import Folder, Location
from simulator.dataset.manifest import Recipe
from simulator.errors import InputError
from simulator.files.atomic import checked_path
from simulator.files.text import Path, reading_as
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.records.batches import Batch, Checked, Group, checked
from simulator.records.formats.facts import whole
from simulator.records.formats.items import Draft
from simulator.records.formats.notes import Notes, at_line
from simulator.records.reader import read_parts
from simulator.records.store import store
from simulator.referee.written import FAULTS_KEPT, Fault, Findings
from simulator.rules.settings import options_of
from simulator.runs.cores import map_in_processes, worker_count
from simulator.schema.columns import DEAL_IDS_PER_MATCH
from simulator.schema.options import Rules, RulesLike

DEALS_PER_BATCH = 400

_LARGEST_ID = 10**18


@dataclass
class ImportReport(Findings):
    """What `import_records` did. Each fault is something set aside. No dataset is made if `deals` is 0."""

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


def import_records(
    files: Path | Iterable[Path],
    out: Location,
    *,
    game: str | None = None,
    rules: RulesLike = None,
    encoding: str | None = None,
    workers: int | None = None,
) -> ImportReport:
    """Make a dataset in `out` from text records, CSV, workbooks and the logs of Botzone and KSCB.

    `files` is one path or several. `game` is for files that do not name theirs, `rules` go on top of those
    that the records state, and `encoding` is for text that is not in UTF-8, UTF-16 or GB18030. Large
    files are shared among up to `workers` processes, by default one a core.

    >>> import pathlib
    >>> _ = pathlib.Path("sheet.csv").write_text("match,finish_order\\n1,South North\\n1,East West\\n")
    >>> simulator.import_records("sheet.csv", "club", game="guandan").deals
    2
    """
    given = files if isinstance(files, Iterable) and not isinstance(files, str | bytes) else [files]
    paths = [checked_path("each file to import", path) for path in given]
    if not paths:
        raise InputError(Message("name at least one file to import"))
    report, notes, folder = ImportReport(), Notes(), Folder(out)
    known = None if game is None else game_named(game)
    processes = worker_count(workers)
    with reading_as(encoding):
        groups = _groups((found for path in paths for found in read_parts(path, known, notes)), report)
        first = next(groups)
        if first.deals:
            importer = _Importer(first.deals[0], rules, report)
            recipe = Recipe(importer.game.name, "imported", importer.rules.as_dict())
            with closing(
                map_in_processes(checked, importer.batches(chain([first], groups)), processes)
            ) as results:
                store(folder, recipe, (importer.numbered(result) for result in results))
        else:
            report.add(chain.from_iterable(group.faults_before for group in chain([first], groups)))
    report.notes = notes.texts()
    return report


def _groups(records: Iterable[tuple[str, Draft | Fault]], report: ImportReport) -> Iterator[Group]:
    """The last one has no deals, and holds the faults that follow them all."""
    group, faults = None, list[Fault]()

    def set_aside(fault: Fault) -> None:
        if len(faults) < FAULTS_KEPT:
            faults.append(fault)
        else:
            report.fault_count += 1

    for file, found in records:
        if isinstance(found, Fault):
            set_aside(found)
        elif group and found.match and found.match is group.deals[0].match:
            if len(group.deals) < DEAL_IDS_PER_MATCH:
                group.deals.append(found)
            else:
                reason = Message("a match has at most {limit:,} deals", limit=DEAL_IDS_PER_MATCH)
                set_aside(Fault(reason, file=file, line=found.line, deal=found.label))
        else:
            if group:
                yield group
            group, faults = Group(file, [found], faults), []
    if group:
        yield group
    yield Group("", [], faults)


class _Importer:
    """Ids only ever rise, so that none is used twice and none need be remembered."""

    def __init__(self, first: Draft, rules: RulesLike, report: ImportReport) -> None:
        self.game: Game = game_named(first.game)
        self._report, self._overrides, self._options = report, options_of(self.game, rules), first.options
        self.rules = self._rules_of(first.options)
        self._free_id = 0

    def batches(self, groups: Iterable[Group]) -> Iterator[Batch]:
        waiting, deals, is_of_many = list[Group](), 0, False
        for group in groups:
            for deal in group.deals:
                self._check_belongs(group.file, deal)
            waiting.append(group)
            deals += len(group.deals)
            if deals >= DEALS_PER_BATCH:
                yield Batch(self.game, self.rules, waiting, is_of_many=True)
                waiting, deals, is_of_many = [], 0, True
        yield Batch(self.game, self.rules, waiting, is_of_many)

    def numbered(self, result: Checked) -> tuple[int, dict[str, pa.Table]]:
        """Report on a batch. Gives its number of deals, and their rows with the ids that they keep."""
        self._report.add(result.faults)
        for name, count in result.counts.items():
            setattr(self._report, name, getattr(self._report, name) + count)
        first_ids = np.zeros(max(result.kept, default=0) + 1, np.int64)
        for index, (label, is_match) in result.kept.items():
            block = DEAL_IDS_PER_MATCH if is_match else 1
            first_ids[index] = block * self._take_ids(label, block)
        return result.counts["deals"], {name: _renumbered(t, first_ids) for name, t in result.tables.items()}

    def _rules_of(self, options: dict[str, Any]) -> Rules:
        return self.game.rules.of(options | self._overrides)

    def _check_belongs(self, file: str, deal: Draft) -> None:
        if deal.game is not self.game:
            reason = Message(
                "{game} after {first}; a dataset holds one game", game=deal.game.name, first=self.game.name
            )
            raise InputError(at_line(reason, deal.line, file))
        if deal.options != self._options:
            mine, theirs = self.rules.as_dict(), self._rules_of(deal.options).as_dict()
            for name in (name for name in mine if mine[name] != theirs[name]):
                reason = Message(
                    "{name} is {here} here and {before} before, and a dataset has one set of rules;"
                    " import them apart, or --set {name} for all",
                    name=name,
                    here=theirs[name],
                    before=mine[name],
                )
                raise InputError(at_line(reason, deal.line, file))
            self._options = deal.options

    def _take_ids(self, label: str | None, block: int) -> int:
        """The number of a free block of ids: the one that the label asks for, if it is still to come."""
        wanted, number = whole(label), -(-self._free_id // block)
        if wanted is not None and number <= wanted <= _LARGEST_ID // block:
            number = wanted
        self._report.renumbered += wanted not in (None, number)
        self._free_id = (number + 1) * block
        return number


def _renumbered(table: pa.Table, first_ids: np.ndarray) -> pa.Table:
    for at, column in enumerate(table.schema):
        if column.name == "deal_id":
            groups, deal_nos = np.divmod(table[at].to_numpy(), DEAL_IDS_PER_MATCH)
            table = table.set_column(at, column, pa.array(first_ids[groups] + deal_nos))
        elif column.name == "match_id":
            table = table.set_column(at, column, pa.array(first_ids // DEAL_IDS_PER_MATCH).take(table[at]))
    return table
