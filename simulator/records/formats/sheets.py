"""Reading a sheet: its titles, its tables, and each table's rows as the `Layout` describes them."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from simulator.cards import SEATS
from simulator.cards.notation import seat_named
from simulator.errors import InputError
from simulator.files.safe_text import from_csv_cell
from simulator.games import Game
from simulator.language import Message
from simulator.records.formats import cells as read
from simulator.records.formats import csv_rows
from simulator.records.formats.column_hints import not_understood
from simulator.records.formats.csv_rows import CsvFormat, SheetRow
from simulator.records.formats.dates import in_order, read_moment
from simulator.records.formats.deal_builder import DealBuilder
from simulator.records.formats.header_rows import (
    has_headings,
    is_same_row,
    may_start_table,
    two_row_headings,
    with_owners,
    with_spans,
)
from simulator.records.formats.headings import PLAYER_COLUMNS, GivenColumns
from simulator.records.formats.items import HAND, TypedDeal
from simulator.records.formats.layout import CARD_COLUMNS, RESULT_COLUMNS, SEAT_HANDS, SEAT_PLACES, Layout
from simulator.records.formats.notes import Note
from simulator.records.formats.remarks import SEATS_TAG, TITLE, UNKNOWN
from simulator.records.formats.seats import read_mover
from simulator.records.formats.sheet_checks import (
    COMMENT_STARTS,
    Totals,
    check_row,
    is_bye,
    is_labelled_total,
    is_remark,
)
from simulator.records.formats.sheet_matches import MatchFinder
from simulator.records.formats.sheet_results import ResultReader, Row
from simulator.records.formats.titles import read_title
from simulator.records.formats.turn_rows import DITTO_MARKS, TurnRowShortcut
from simulator.records.formats.values import FORMULA_ERRORS, as_integer, is_blank, label_in
from simulator.referee.written import TRANSFERS, Fault
from simulator.schema.options import plain_name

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


def read_rows(rows: Iterable[SheetRow], given: Given, note: Note) -> Iterator[TypedDeal | Fault]:
    """The same for the rows of a worksheet."""
    reader = _SheetReader(given, note, read.NEXT_CELL)
    takes = reader.shortcut.takes
    return reader.deals(
        row for row in rows if row.merged or not takes(row.line, read.NEXT_CELL.join(row.cells))
    )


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

    def __init__(self, given: Given, note: Note, delimiter: str) -> None:
        self._given = given
        self._note = note
        self._builder = DealBuilder(given.game)
        self.shortcut = TurnRowShortcut(self._builder, delimiter)
        self._matches = MatchFinder(self._builder, note)
        self._table: _TableReader | None = None
        self._header: list[str] = []
        """The first row of the table's header."""
        self._titles: list[SheetRow] = []
        """Those since the last deal."""
        self._nearest: Layout | None = None
        """The likeliest header among the rows that were not understood as one."""

    def deals(self, sheet_rows: Iterable[SheetRow]) -> Iterator[TypedDeal | Fault]:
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
        columns = self._given.columns
        below = rows.peek(_ROWS_IN_A_SAMPLE)
        both = two_row_headings(cells, below[0], columns) if below else None
        for headings, rest in ((both, below[1:]), (cells, below)):
            if not headings:
                continue
            sample = list(takewhile(lambda row: not is_same_row(row, cells), rest))
            sample = [row for row in sample if len(headings) == 1 or sum(map(bool, row)) > 1] or sample
            layout = Layout(
                with_spans(with_owners(headings, columns), sample, columns),
                sample,
                columns,
                self._builder.game,
            )
            if has_headings(headings, columns) and layout.lacks() is None:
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
        self._table = _TableReader(layout, self._builder, self._matches, self.shortcut, self._note)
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
        if is_above_header:
            self._matches.take_header(title)
        elif rows:
            self._matches.take_remark(layout, title, rows[-1].cells)


class _TableReader:
    """Turns the rows of one table into statements for a `DealBuilder`."""

    def __init__(
        self,
        layout: Layout,
        builder: DealBuilder,
        matches: MatchFinder,
        shortcut: TurnRowShortcut,
        note: Note,
    ) -> None:
        self.layout = layout
        self.has_rows = False
        self.last_filled: dict[int, str] = {}
        """The last cell of each column that was not empty, which a ditto mark repeats."""
        self._builder = builder
        self._matches = matches
        self._shortcut = shortcut
        self._note = note
        self._results = ResultReader(builder, layout)
        self._totals = Totals(layout)
        self._deal_label: str | None = None
        self._file_tags: dict[str, str] = {}
        """The last format, game and rules that were passed on."""
        self._seats_dealt: list[int] = []
        """In a sheet of hands, those that the open deal has."""
        self._earlier_players = builder.players
        seats = [seat_named(cell) for cell in layout.sample_of("seat")[:SEATS]]
        self._lists_every_seat = len(set(seats)) == SEATS
        self._has_dates = layout.has("date") or any(
            read_moment(cell).dates for cell in layout.sample_of("time")
        )

    def go_on_from(self, before: "_TableReader") -> None:
        """Go on with a table that has the same columns, as on a new page."""
        self.last_filled = before.last_filled
        self._deal_label = before._deal_label
        self._file_tags = before._file_tags
        self._seats_dealt = before._seats_dealt

    def take_row(self, row: SheetRow) -> None:
        layout = self.layout
        if not self.has_rows:
            layout.explain(self._note)
            self._seat_players(layout.players_in_headings)
            self.has_rows = True
        cells = [
            self.last_filled.get(at, cell) if cell in DITTO_MARKS else cell
            for at, cell in enumerate(row.cells)
        ]
        if not layout.is_export and self._totals.is_total(cells):
            self._note(Message("a row of totals is not a deal"), row.line)
            return
        self.last_filled |= {at: cell for at, cell in enumerate(cells) if cell}
        cells += [""] * (len(layout.names) - len(cells))
        repeated = {at: self.last_filled[at] for at in layout.repeating_columns if at in self.last_filled}
        named = layout.by_name([repeated.get(at, cell) for at, cell in enumerate(cells)])
        if is_bye(layout, named):
            self._note(Message("a bye is not a result"), row.line)
            return
        with self._builder.at(row.line):
            if not self._takes_names_alone(named):
                self._take_statements(row._replace(cells=cells), named, repeated)

    def _take_statements(self, row: SheetRow, named: Row, repeated: dict[int, str]) -> None:
        layout = self.layout
        self._pass_on_file_tags(named, "paipu", "game")
        self._builder.is_export = layout.is_export
        if self._matches.take_row(layout, row.cells, named, row.line):
            self._deal_label = None
        self._find_deal(named)
        self._pass_on_file_tags(named, "rules")
        # Names hold for later deals, so they are taken even from a row that is at fault.
        self._results.take_players(named)
        self._take_tags(row, repeated)
        check_row(layout, row, repeated)
        if self._matches.doubt:
            raise InputError(self._matches.doubt)
        self._results.take_facts(named)
        for seat, name in enumerate(SEAT_HANDS):
            if not is_blank(named.get(name, "")):
                self._builder.add_items(row.line, (seat, HAND, named[name], ""))
        if "hand" in named:
            self._take_hand(named, row.line)
        elif layout.unit == "turn":
            self._take_move(named, row.line)
            self._shortcut.follow(layout, row.cells)

    def _takes_names_alone(self, named: Row) -> bool:
        """Where places or hands stand under the seats, take a row that has the players' names there instead."""
        for columns in (SEAT_PLACES, SEAT_HANDS):
            if columns[0] in named and not self.layout.has(*PLAYER_COLUMNS):
                names = [named.get(column, "") for column in columns]
                if all(map(read.is_name, names)) and as_integer(named.get("deal_id")) is None:
                    self._seat_players(dict(enumerate(names)))
                    return True
        return False

    def _seat_players(self, names: dict[int, str]) -> None:
        for seat, name in names.items():
            self._builder.close_deal()
            self._builder.name_player(seat, name)

    def _pass_on_file_tags(self, named: Row, *names: str) -> None:
        """Give the builder the format, game or rules, if they differ from those of the rows above."""
        for name in names:
            if named.get(name) and named[name] != self._file_tags.get(name):
                self._builder.take_tag(name, named[name])
                self._file_tags[name] = named[name]

    def _find_deal(self, named: Row) -> None:
        """Start a deal if this row begins one."""
        label = label_in(named.get("deal_id", ""))
        if self.layout.unit == "turn":
            is_own_deal = plain_name(named.get("kind")) == "deal"
        elif "hand" in named:
            is_next_seat = self._lists_every_seat and seat_named(named["seat"]) not in self._seats_dealt
            is_own_deal = "deal_id" not in named and not is_next_seat
        else:
            is_own_deal = True
        if is_own_deal or self._deal_label is None or label not in ("", self._deal_label):
            self._deal_label = label
            self._seats_dealt = []
            self._builder.start_deal(label)

    def _take_tags(self, row: SheetRow, repeated: dict[int, str]) -> None:
        for at, name in self.layout.tag_columns.items():
            cell = repeated.get(at, row.cells[at])
            if name in ("table", "round") and not self.layout.is_export:
                cell = label_in(cell)
            elif name == "date" and self.layout.date_order:
                cell = in_order(cell, self.layout.date_order)
            is_kept = self.layout.is_export or not (
                is_blank(cell) or cell in FORMULA_ERRORS or cell in DITTO_MARKS
            )
            if is_kept and not self._builder.remark(name, cell):
                self._note(Message("a deal keeps only its first {name} as a tag", name=name[:40]), row.line)
        for name, value in self._matches.section.items():
            if name != "match" and not (name == "date" and self._has_dates):
                self._builder.remark(name, value)
        self._builder.remark(TITLE, self._matches.title)
        self._builder.remark("match_name", self._matches.name)

    def _take_hand(self, named: Row, line: int) -> None:
        """Take a row of a sheet of hands. Where it has no seats, the hands of a deal get them in turn."""
        builder = self._builder
        player = named.get("player", "")
        if named.get("seat"):
            builder.watch_seat_number(named["seat"])
            seat = read_mover(named["seat"], builder.players)
        elif "seat" in named:
            raise InputError(Message("a {kind} needs its seat", kind=HAND))
        else:
            seat = min(len(self._seats_dealt), SEATS - 1)
            builder.remark(SEATS_TAG, UNKNOWN)
        if "player" in named:
            if not self._seats_dealt:
                self._earlier_players, builder.players = builder.players, [None] * SEATS
            builder.name_player(seat, player or self._earlier_players[seat] or "")
        self._seats_dealt.append(seat)
        if not is_blank(named["hand"]):
            builder.add_items(line, (seat, HAND, named["hand"], ""))

    def _take_move(self, named: Row, line: int) -> None:
        """Take the player's name, and the hand or move, from a row of a sheet of turns."""
        kind = plain_name(named.get("kind", ""))
        cards = named["cards"]
        seat = read_mover(named["seat"], self._builder.players) if named.get("seat") else None
        if seat is not None and (named.get("player") or (kind == HAND and "player" in named)):
            self._builder.name_player(seat, named["player"])
        is_empty = not (kind or cards or named.get("seat") or named.get("turn"))
        is_unknown_hand = kind == HAND and seat is not None and not cards
        if is_empty or is_unknown_hand or kind == "deal":
            return
        turn = as_integer(named["turn"]) if named.get("turn") and kind not in (HAND, *TRANSFERS) else None
        self._builder.add_items(line, (seat, kind, cards, named.get("play_rank", "")), turn)
