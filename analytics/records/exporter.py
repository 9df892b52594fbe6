"""Writing a dataset's deals out as a text record, as CSV or as a workbook."""

import csv
import io
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from analytics.records.stored import DatasetLike, DealReader, StoredDeal, opened
from analytics.records.verifier import doubtful_ids
from simulator.cards import SEATS
from simulator.cores import map_in_processes, worker_count
from simulator.dataset.manifest import Recipe
from simulator.errors import InputError
from simulator.files.atomic import check_replaceable, text_draft_of
from simulator.files.names import checked_path, named_format, without_gz
from simulator.files.safe_text import csv_cell
from simulator.games import game_named
from simulator.language import Message, say
from simulator.records.formats import writing
from simulator.records.formats.remarks import REMARKS_OF_SIDES
from simulator.records.formats.transcripts import Before, Transcript, transcripts
from simulator.referee.match import deal_referee
from simulator.referee.written import Breach, Fault
from simulator.runs.progress import Progress

log = logging.getLogger("paipu")

DEALS_PER_PART = 1000

_KIND = Message("an export")
_CREDIT = "# Written by paipu export.\n"
_TEXT_COLUMNS = ("player", "play_rank", "level", "level_before_0", "level_before_1", "finish_order")


class _Part(NamedTuple):
    """The rows of some consecutive deals, for one worker to format. `before` is about the deal before them."""

    recipe: Recipe
    views: dict[str, pa.Table]
    before: Before

    def deals(self) -> Iterator[tuple[Transcript, Before]]:
        """Each deal, with what its record must know of the one before it."""
        game = game_named(self.recipe.game)
        before = self.before
        for deal in transcripts(game, game.rules.of(self.recipe.rules), self.recipe.kind, self.views):
            yield deal, before
            before = Before(deal.match_id, any(deal.players))


def export(
    dataset: DatasetLike, out: str | os.PathLike[str], *, deal: int | None = None, workers: int | None = None
) -> int:
    """Write every deal of `dataset`, or the one with the id `deal`, and return how many were written.

    A name that ends in `.csv` gives CSV, `.xlsx` a workbook, and one that names no other format the text
    record. A further `.gz` compresses text. An unchanged export at `out` is replaced, and no other file.
    A large dataset is shared among up to `workers` processes, by default one a core.

    >>> analytics.export(simulator.deal("paoyao", deals=3, out="three"), "three.paipu")
    3
    """
    name = checked_path(Message("the output"), out)
    workers = worker_count(workers)
    ending = named_format(without_gz(name)) or ".paipu"
    if ending not in _WRITERS:
        raise InputError(
            Message(
                "{out} is named like a {ending} file; export writes .paipu, .csv and .xlsx",
                out=name,
                ending=ending,
            )
        )
    check_replaceable(name, _KIND)
    with opened(dataset, workers) as stored:
        if deal is None:
            count = stored.count() + stored.count_results()
            conditions = stored.ranges(DEALS_PER_PART)
            doubted = doubtful_ids(stored, workers)
            _refuse_faults(stored, stored.all_deals() if doubted is None else stored.some_deals(doubted))
        else:
            one = stored.one_deal(deal)
            count = 1
            conditions = [f"deal_id = {one.deal_id}"]
            _refuse_faults(stored, [one])
        for loss in _losses(stored, is_whole=deal is None):
            log.warning("%s", loss)
        with closing(Progress(count, "deals")) as progress:
            parts = _parts(stored, conditions, progress)
            _WRITERS[ending](name, stored, parts, workers)
        return count


def _losses(stored: DealReader, *, is_whole: bool) -> Iterator[str]:
    """Notes on what the dataset knows and its export will not."""
    recipe = stored.recipe
    if recipe.kind == "replayed":
        yield say("replayed deals do not follow from one another, so they go out as independent deals")
    elif "plays" not in stored.dataset.tables:
        yield say("{name} has no turns, so its records have none", name=stored.name)
    if is_whole and recipe.duplicate:
        yield say("a record does not mark the arena's pairs: studies of its import will take them apart")
    if is_whole and (recipe.hold or recipe.where or recipe.kind == "replayed"):
        yield say(
            "a record does not mark held or chosen cards: studies of its import will take them as fairly dealt"
        )


def _refuse_faults(stored: DealReader, deals: Iterable[StoredDeal]) -> None:
    """Refuse deals that break the rules, since their records could not be imported."""
    for deal in deals:
        try:
            deal_referee(stored.record(deal, stored.match_of(deal)), stored.rules).run()
        except Breach as breach:
            fault = Fault(breach.reason, breach.clause, stored.name, deal=deal.deal_id, turn=breach.turn)
            raise InputError(
                Message("{fault}; paipu verify lists every such fault", fault=fault.message())
            ) from None


def _parts(stored: DealReader, conditions: Iterable[str], progress: Progress) -> Iterator[_Part]:
    """Read a part for each SQL condition, and count it as done when the next is asked for."""
    before = Before()
    for condition in conditions:
        views = stored.views(condition)
        yield _Part(stored.recipe, views, before)
        before = _after(stored.recipe, views) or before
        progress.advance(max(len(views.get("deals", ())), len(views["hands"]) // SEATS))
        progress.refresh()


def _after(recipe: Recipe, views: dict[str, pa.Table]) -> Before | None:
    """What still holds after the last deal of a part; None if it has none."""
    ids = [rows["deal_id"][-1].as_py() for view, rows in views.items() if view != "matches" and rows.num_rows]
    if not ids:
        return None
    last = {
        view: rows.filter(pc.equal(rows["deal_id"], max(ids))).to_pylist()
        for view, rows in views.items()
        if view in ("deals", "seats", "sides")
    }
    rows = list(chain.from_iterable(last.values()))
    match_ids = [row["match_id"] for row in rows if "match_id" in row and recipe.kind != "replayed"]
    return Before(next(iter(match_ids), None), any(row.get("player") for row in rows))


def _remark_names(stored: DealReader) -> list[str]:
    """The name of every remark that the dataset's records have, the date first."""
    names = {row["name"] for row in stored.select("select distinct name from tags")}
    if stored.select("from sides limit 1"):
        names.update(REMARKS_OF_SIDES)
    return sorted(names, key=lambda name: (name != "date", name))


def _write_text(out: str, stored: DealReader, parts: Iterable[_Part], processes: int) -> None:
    with (
        text_draft_of(out, _KIND) as file,
        closing(map_in_processes(_as_text, parts, processes)) as texts,
    ):
        file.write(writing.heading(stored.game, stored.rules) + _CREDIT)
        file.writelines(texts)


def _write_csv(out: str, stored: DealReader, parts: Iterable[_Part], processes: int) -> None:
    remarks = _remark_names(stored)
    # Without a byte order mark, Excel misreads Chinese names.
    draft = text_draft_of(out, _KIND, encoding="utf-8-sig")
    with draft as file, closing(map_in_processes(partial(_as_csv, remarks), parts, processes)) as texts:
        csv.writer(file, lineterminator="\n").writerow(writing.columns(stored.game, remarks))
        file.writelines(texts)


def _write_workbook(out: str, stored: DealReader, parts: Iterable[_Part], processes: int) -> None:
    from simulator.files.workbook import write_workbook
    from simulator.files.worksheets import LARGEST_WORKBOOK

    def rows() -> Iterator[list[object]]:
        for part in parts:
            for deal, before in part.deals():
                for row in sheet.rows(deal, before):
                    yield [*map(_cell, columns, row), *row[len(columns) :]]

    remarks = _remark_names(stored)
    columns = writing.columns(stored.game)
    sheet = writing.SheetWriter(stored.game, stored.rules, remarks)
    table = writing.columns(stored.game, remarks), rows()
    write_workbook(out, {"deals": table}, _KIND, most_bytes=LARGEST_WORKBOOK)


def _as_text(part: _Part) -> str:
    return "".join(writing.text(deal, before) for deal, before in part.deals())


def _as_csv(remarks: list[str], part: _Part) -> str:
    game = game_named(part.recipe.game)
    sheet = writing.SheetWriter(game, game.rules.of(part.recipe.rules), remarks)
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    for deal, before in part.deals():
        inert_names: list[Any] = [*map(csv_cell, deal.players)]
        inert_remarks = {name: str(csv_cell(value)) for name, value in deal.remarks.items()}
        writer.writerows(sheet.rows(deal._replace(players=inert_names, remarks=inert_remarks), before))
    return file.getvalue()


def _cell(column: str, value: object) -> object:
    """Turn a record's number from text, which a spreadsheet would not add up, into an int."""
    is_number = isinstance(value, str) and column not in _TEXT_COLUMNS and value.removeprefix("-").isdecimal()
    return int(str(value)) if is_number else value


_WRITERS = {".paipu": _write_text, ".csv": _write_csv, ".xlsx": _write_workbook}
