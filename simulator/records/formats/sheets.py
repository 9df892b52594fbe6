"""Reading a sheet: finding its tables, and the titles above them."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from simulator.cards import SEATS
from simulator.errors import InputError
from simulator.files.safe_text import from_csv_cell
from simulator.games import Game
from simulator.language import Message
from simulator.records.formats import cells as read
from simulator.records.formats import csv_rows
from simulator.records.formats.column_hints import not_understood
from simulator.records.formats.csv_rows import CsvFormat, SheetRow
from simulator.records.formats.deal_builder import DealBuilder
from simulator.records.formats.header_rows import (
    has_headings,
    is_same_row,
    may_start_table,
    two_row_headings,
    with_owners,
    with_spans,
)
from simulator.records.formats.headings import GivenColumns
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.layout import CARD_COLUMNS, RESULT_COLUMNS, Layout
from simulator.records.formats.notes import Note
from simulator.records.formats.running_results import with_results
from simulator.records.formats.sheet_checks import (
    COMMENT_STARTS,
    is_labelled_total,
    is_remark,
)
from simulator.records.formats.sheet_matches import MatchFinder
from simulator.records.formats.sheet_rows import TableReader
from simulator.records.formats.standings import is_level
from simulator.records.formats.titles import date_in_sheet_name, read_title, teams_in_title
from simulator.records.formats.turn_rows import TurnRowShortcut
from simulator.records.formats.values import as_integer, is_blank
from simulator.referee.written import Fault

_MOST_ROWS_ABOVE_A_HEADER = 100
_ROWS_IN_A_SAMPLE = 20


class Given(NamedTuple):
    """What the user says of the files."""

    game: Game | None
    columns: GivenColumns


class NotUnderstood(InputError):
    """A sheet has no table that can be read. `is_near` is whether paipu knows some of its headings."""

    def __init__(self, reason: str, *, is_near: bool = False) -> None:
        super().__init__(reason)
        self.is_near = is_near


def read_csv(
    lines: Iterable[tuple[int, str]], csv_format: CsvFormat, given: Given, note: Note
) -> Iterator[TypedDeal | Fault]:
    """The deals of a CSV file, with their hands and moves still unparsed."""
    reader = _SheetReader(given, note, csv_format.delimiter)
    return reader.deals(csv_rows.split_rows(lines, csv_format, note, reader.shortcut.takes))


def read_rows(
    rows: Iterable[SheetRow], sheet_name: str, given: Given, note: Note
) -> Iterator[TypedDeal | Fault]:
    """The same for the rows of a worksheet, whose name may give their date."""
    reader = _SheetReader(given, note, read.NEXT_CELL, date_in_sheet_name(sheet_name))
    takes = reader.shortcut.takes
    return reader.deals(
        row for row in rows if row.merged or not takes(row.line, read.NEXT_CELL.join(row.cells))
    )


def _may_be_title(cells: list[str]) -> bool:
    """Whether a row has one cell, and that is not just a level or two."""
    filled = list(filter(None, cells))
    return len(filled) == 1 and not all(map(is_level, re.split("[:：比]", filled[0])))


def _is_deal_of_places(cells: list[str]) -> bool:
    """Whether a row is a number and four places, whose words are headings too."""
    return as_integer(cells[0]) is not None and sum(map(read.is_place, cells[1:])) >= SEATS


class _Rows:
    """The rows of a sheet that hold anything, with their cells trimmed. One can look ahead."""

    def __init__(self, rows: Iterable[SheetRow]) -> None:
        trimmed = (
            row._replace(cells=[cell and from_csv_cell(cell.strip()) for cell in row.cells]) for row in rows
        )
        self._rest = (row for row in trimmed if not all(map(is_blank, row.cells)))
        self._ahead: deque[SheetRow] = deque()

    def take(self) -> SheetRow | None:
        return self._ahead.popleft() if self._ahead else next(self._rest, None)

    def peek(self, count: int) -> list[list[str]]:
        """The cells of the next rows."""
        self._ahead.extend(islice(self._rest, max(count - len(self._ahead), 0)))
        return [row.cells for row in islice(self._ahead, count)]


class _SheetReader:
    """Finds the tables of a sheet, which may stand one below another, and the titles above them."""

    def __init__(self, given: Given, note: Note, delimiter: str, sheet_date: str = "") -> None:
        self._given = given
        self._note = note
        self._builder = DealBuilder(given.game)
        self.shortcut = TurnRowShortcut(self._builder, delimiter)
        self._matches = MatchFinder(self._builder, note, sheet_date)
        self._table: TableReader | None = None
        self._header: list[str] = []
        """The first row of the table's header."""
        self._titles: list[SheetRow] = []
        """Those since the last deal."""
        self._nearest: Layout | None = None
        """The likeliest header among the rows that were not understood as one."""

    def deals(self, sheet_rows: Iterable[SheetRow]) -> Iterator[TypedDeal | Fault]:
        return with_results(self._records(sheet_rows), self._note)

    def _records(self, sheet_rows: Iterable[SheetRow]) -> Iterator[TypedDeal | Fault]:
        rows = _Rows(sheet_rows)
        while (row := rows.take()) and (self._table or len(self._titles) < _MOST_ROWS_ABOVE_A_HEADER):
            taken = self.shortcut.stop()
            if self._table:
                self._table.last_filled |= taken
            if self._may_be_header(row.cells) and (layout := self._layout_from(row.cells, rows)):
                self._start_table(layout, row)
            elif self._table is None or self._is_title(self._table.layout, row, rows):
                self._titles.append(row)
            else:
                self._take_titles(self._table.layout, is_above_header=False)
                self._table.take_row(row)
                yield from self._builder.take_finished()
        if self._table is None:
            self._refuse()
            return
        self._take_titles(self._table.layout, is_above_header=False)
        self._builder.close_deal()
        yield from self._builder.take_finished()

    def _may_be_header(self, cells: list[str]) -> bool:
        if self._table is None:
            return True
        return is_same_row(cells, self._header) or may_start_table(cells, self._given.columns)

    def _layout_from(self, cells: list[str], rows: _Rows) -> Layout | None:
        """The layout of the table whose header begins in this row, if one does. A second row of it is taken."""
        if _is_deal_of_places(cells):
            return None
        columns = self._given.columns
        below = rows.peek(_ROWS_IN_A_SAMPLE)
        both = two_row_headings(cells, below[0], columns) if below else None
        for headings, rest in ((both, below[1:]), (cells, below)):
            if not headings:
                continue
            sample = list(takewhile(lambda row: not is_same_row(row, cells), rest))
            sample = [row for row in sample if len(headings) == 1 or not _may_be_title(row)] or sample
            layout = Layout(
                with_spans(with_owners(headings, columns), sample, columns),
                sample,
                columns,
                self._builder.game,
            )
            is_header = has_headings(headings, columns) or layout.teams_in_headings or layout.has("hand")
            if is_header and layout.lacks() is None:
                if headings is both:
                    rows.take()
                return layout
            if sample and self._likelihood(layout) > self._likelihood(self._nearest):
                self._nearest = layout
        return None

    def _likelihood(self, layout: Layout | None) -> tuple[bool, int]:
        """How like a header a row is. The first of the widest rows without numbers is the likeliest."""
        headings = list(filter(None, layout.headings)) if layout else []
        is_words = len(headings) > 1 and not any(heading[0].isdigit() for heading in headings)
        return is_words, len(headings)

    def _refuse(self) -> None:
        """Say why a sheet with something like a table was not understood."""
        if self._nearest and len(list(filter(None, self._nearest.headings))) > 1:
            is_near = has_headings(self._nearest.headings, self._given.columns)
            raise NotUnderstood(not_understood(self._nearest), is_near=is_near)

    def _start_table(self, layout: Layout, row: SheetRow) -> None:
        layout.check_headings(row.line)
        self._given.columns.meet(layout.headings)
        before = self._table
        if before and before.has_rows and not self._titles:
            self._note(Message("this is a header again, not a deal"), row.line)
        self._take_titles(layout, is_above_header=True)
        self._header = row.cells
        self._table = TableReader(layout, self._builder, self._matches, self.shortcut, self._note)
        if before and before.layout.names == layout.names:
            self._table.go_on_from(before)
        elif before:
            self._builder.close_deal()
            self._builder.players = [None] * SEATS
            self._matches.change_columns(layout)

    def _is_title(self, layout: Layout, row: SheetRow, rows: _Rows) -> bool:
        """Whether a row is a remark, or else has no result and stands above a further header."""
        if row.problem:
            return False
        filled = [name for name, cell in zip(layout.names, row.cells, strict=False) if cell]
        if len(filled) >= SEATS or is_labelled_total(layout, row.cells):
            return False
        if is_remark(layout, row.cells):
            return True
        read_cells = {
            layout.names[at]: row.cells[at] for at in layout.read_columns if any(row.cells[at : at + 1])
        }
        is_alone = len(read_cells) <= 1 < len(layout.names) and "deal_id" not in read_cells
        if is_alone and read_title(" ".join(read_cells.values() or row.cells)):
            return True
        if any(name in RESULT_COLUMNS or name in CARD_COLUMNS or name == "kind" for name in filled):
            return False
        below = rows.peek(2 if len(filled) == 1 else 1)
        return any(is_same_row(cells, self._header) for cells in below)

    def _take_titles(self, layout: Layout, *, is_above_header: bool) -> None:
        """Let the titles since the last deal hold for those that follow."""
        if not self._titles and not is_above_header:
            return
        rows, self._titles = self._titles, []
        for row in rows:
            if is_above_header and not row.cells[0].startswith(COMMENT_STARTS):
                self._note(Message("a title is kept as the tag title of the deals below it"), row.line)
            else:
                self._note(Message("a remark on a row of its own is not a deal"), row.line)
        rows = [row for row in rows if not row.cells[0].startswith(COMMENT_STARTS)]
        title = " ".join(cell for row in rows for cell in row.cells if cell)
        teams = teams_in_title([cell for row in rows for cell in row.cells])
        if layout.lineup is None and (teams or (title and is_above_header and self._matches.teams)):
            self._builder.close_deal()
            self._builder.players = [None] * SEATS
            self._matches.teams = teams
        if is_above_header:
            self._matches.take_header(title)
        elif rows:
            self._matches.take_remark(layout, title, rows[-1].cells)
