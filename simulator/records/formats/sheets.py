"""Reading a sheet: a score sheet with a row for each deal, or one with a row for each turn."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from simulator.cards import SEATS
from simulator.cards.notation import excerpt, plain_text
from simulator.errors import InputError
from simulator.files.safe_text import from_csv_cell
from simulator.files.worksheets import UNSAVED_FORMULA
from simulator.games import Game
from simulator.language import Message
from simulator.records.formats import csv_rows
from simulator.records.formats.csv_rows import CsvLayout, SheetRow
from simulator.records.formats.deal_builder import RESULTS, DealBuilder
from simulator.records.formats.digits import check_no_zero_dropped, check_not_places
from simulator.records.formats.facts import ORDER_FACTS, fact_names
from simulator.records.formats.headings import (
    FACT_COLUMNS,
    PLACE_COLUMNS,
    PLAYER_COLUMNS,
    Header,
    is_header,
    with_row_above,
)
from simulator.records.formats.items import HAND, TypedDeal
from simulator.records.formats.notes import Note
from simulator.records.formats.seats import read_mover
from simulator.records.formats.sheet_matches import MatchFinder, label_in
from simulator.records.formats.turn_rows import DITTO_MARKS, TurnRowShortcut
from simulator.records.formats.values import as_integer, is_blank, plain_number, plain_word
from simulator.referee.contract import RefereedGame
from simulator.referee.written import TRANSFERS, Fault
from simulator.schema.options import plain_name

_TOTAL = re.compile(
    r"([小合总總共累][计計]|总分|汇总|平均)(\W.*|[值分])?$|(?<![a-z])(sub\W?)?totals?(\W.*)?$|^(sum|average|mean)\W?$"
)
_FORMULA_ERRORS = frozenset((UNSAVED_FORMULA, "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"))
_FAILED_LOOKUP = "#N/A"
"""An error where a name is wanted. Elsewhere it is as good as an empty cell."""
_COMMENT_STARTS = ("#", "```")
_PLAY_COLUMNS = ("cards", "finish_order", "first")
_NAME_COLUMNS = (*PLAYER_COLUMNS, "player")
_RESULT_COLUMNS = (*RESULTS, *PLACE_COLUMNS, "gain", "outcome", "win_by", "snow", "score")


def read_csv(
    lines: Iterable[tuple[int, str]], layout: CsvLayout, game: Game | None, note: Note
) -> Iterator[TypedDeal | Fault]:
    """The deals of a CSV file, with their hands and moves still unparsed."""
    reader = _SheetReader(game, note, layout.delimiter)
    return reader.deals(csv_rows.split_rows(lines, layout, note, reader.shortcut.takes))


def read_rows(rows: Iterable[SheetRow], game: Game | None, note: Note) -> Iterator[TypedDeal | Fault]:
    """The same for the rows of a worksheet."""
    return _SheetReader(game, note).deals(rows)


class _SheetReader:
    """Turns rows into statements for a `DealBuilder`. An empty match, deal or name repeats the one above."""

    def __init__(self, game: Game | None, note: Note, delimiter: str = ",") -> None:
        self._builder = DealBuilder(game)
        self._note = note
        self.shortcut = TurnRowShortcut(self._builder, delimiter)
        self._matches = MatchFinder(self._builder, note)
        self._totals = _UnlabelledTotals()
        self._title = ""
        """What stands above the header, or heads the section."""
        self._deal_label: str | None = None
        self._file_tags: dict[str, str] = {}
        """The last format, game and rules that were passed on."""
        self._last_filled: dict[int, str] = {}
        """The last cell of each column that was not empty, which a ditto mark repeats."""

    def deals(self, rows: Iterable[SheetRow]) -> Iterator[TypedDeal | Fault]:
        """Read each row under the header above it. Where sheets were joined, a new header may follow."""
        header: Header | None = None
        above: list[str] = []  # The row above, if that was a title or a header.
        for raw in rows:
            self._last_filled |= self.shortcut.stop()
            row = raw._replace(cells=[cell and from_csv_cell(cell.strip()) for cell in raw.cells])
            if all(map(is_blank, row.cells)):
                continue
            if header is None and not is_header(row.cells):
                self._note(Message("a title above the header is not read"), row.line)
                self._title += " ".join(row.cells)
                above = row.cells
            elif header is None or header.gives_way_to(row.cells):
                if header and not above:
                    self._note(Message("this is a header again, not a deal"), row.line)
                above = with_row_above(row.cells, above)
                header = Header(above, row.line)
            else:
                if above:
                    header.explain(self._note)
                above = []
                self._take_row(header, row)
                yield from self._builder.take_finished()
        self._builder.close_deal()
        yield from self._builder.take_finished()

    def _take_row(self, header: Header, row: SheetRow) -> None:
        cells = [
            self._last_filled.get(at, cell) if cell in DITTO_MARKS else cell
            for at, cell in enumerate(row.cells)
        ]
        named = header.by_name(cells)
        if self._is_total(header, cells, named):
            self._note(Message("a row of totals is not a deal"), row.line)
            self._totals = _UnlabelledTotals()
            return
        with self._builder.at(row.line):
            if _is_remark(header, cells) and not row.problem:
                self._note(Message("a remark on a row of its own is not a deal"), row.line)
                if not cells[0].startswith(_COMMENT_STARTS):
                    self._title = cells[0]
                    self._find_match(header, cells, row.line)
                return
            self._last_filled |= {at: cell for at, cell in enumerate(cells) if cell}
            self._pass_on_file_tags(named, "paipu", "game")
            self._find_match(header, cells, row.line)
            self._find_deal(header, named)
            self._builder.is_export = header.is_export
            self._pass_on_file_tags(named, "rules")
            # Names hold for later deals, so they are taken even from a row that is at fault.
            for name in PLAYER_COLUMNS:
                if named.get(name):
                    self._builder.take_tag(name, named[name])
            self._take_remarks(header)
            self._check_row(header, row._replace(cells=cells))
            self._take_facts(header, named)
            if header.has_turns:
                self._take_move(named, row.line)
                self.shortcut.follow(header, cells)

    def _is_total(self, header: Header, cells: list[str], named: dict[str, str]) -> bool:
        """Whether a row is labelled as a total, or is the sum of those above."""
        filled = [(name, cell) for name, cell in zip(header.names, cells, strict=False) if cell]
        has_play = any(map(named.get, _PLAY_COLUMNS))
        # In a row with cards or an order, a later cell that speaks of totals is somebody's remark.
        for name, cell in filled[:1] if has_play else filled:
            is_player = name in _NAME_COLUMNS and (has_play or cell.lower() == "sum")
            if not is_player and _TOTAL.search(plain_text(cell).lower()):
                return True
        return not header.has_turns and self._totals.is_total(cells)

    def _pass_on_file_tags(self, named: dict[str, str], *names: str) -> None:
        """Give the builder the format, game or rules, if they differ from those of the rows above."""
        for name in names:
            if named.get(name) and named[name] != self._file_tags.get(name):
                self._builder.take_tag(name, named[name])
                self._file_tags[name] = named[name]

    def _find_match(self, header: Header, cells: list[str], line: int) -> None:
        if self._matches.take_row(header, cells, line):
            self._deal_label = None

    def _find_deal(self, header: Header, named: dict[str, str]) -> None:
        """Start a deal if this row begins one."""
        label = label_in(named.get("deal_id", ""))
        is_own_deal = not header.has_turns or plain_name(named.get("kind")) == "deal"
        if is_own_deal or self._deal_label is None or label not in ("", self._deal_label):
            self._deal_label = label
            self._builder.start_deal(label)

    def _take_remarks(self, header: Header) -> None:
        remarks = {name: self._last_filled.get(at, "") for at, name in header.remark_columns.items()}
        self._builder.remarks = remarks | {"title": self._title}

    def _check_row(self, header: Header, row: SheetRow) -> None:
        """Refuse a row whose cells cannot be trusted."""
        if row.problem:
            raise InputError(row.problem)
        if any(cell not in ("", UNSAVED_FORMULA) for cell in row.cells[len(header.names) :]):
            raise InputError(
                Message("the row has more cells than the header; quote a cell that holds a delimiter")
            )
        if not header.is_export:
            self._check_formulas(header, row.cells)
        if self._matches.doubt:
            raise InputError(self._matches.doubt)
        if row.merged and not header.has_turns:
            _check_is_own_deal(header, row)
        for at in header.unnamed_columns:
            if at < len(row.cells) and row.cells[at]:
                self._note(Message("column {number} has no heading, so it is not read", number=at + 1))

    def _check_formulas(self, header: Header, cells: list[str]) -> None:
        """Refuse a row that takes anything from a formula without a value, in itself or in the rows above."""
        tells_matches_apart = header.occasion_columns if header.match_columns else ()
        for at in (*header.read_columns, *tells_matches_apart):
            is_name = header.names[at] in PLAYER_COLUMNS
            if is_name or at in header.match_columns or at in tells_matches_apart:
                cell = self._last_filled.get(at, "")
            else:
                cell = cells[at] if at < len(cells) else ""
            if cell == UNSAVED_FORMULA:
                raise InputError(
                    Message(
                        "{heading} is a formula that was saved without its value; open the workbook in Excel or"
                        " WPS, and save it again",
                        heading=header.headings[at],
                    )
                )
            if cell in _FORMULA_ERRORS or (is_name and cell == _FAILED_LOOKUP):
                raise InputError(
                    Message(
                        "{heading} is {error}, the error of a formula; mend the formula, or type the value",
                        heading=header.headings[at],
                        error=cell,
                    )
                )

    def _take_facts(self, header: Header, named: dict[str, str]) -> None:
        game = self._builder.current_deal().game
        stated = {
            name: named[name]
            for name in (*FACT_COLUMNS, "ended_by", "outcome")
            if named.get(name) and not is_blank(named[name])
        }
        if not header.is_export:
            _check_orders(header, stated)
        for name, cell in stated.items():
            if name == "outcome":
                self._builder.take_tag(_fact_of_outcome(game, cell), cell)
            elif name in header.aliases and name not in fact_names(game):
                self._note(
                    Message(
                        "the column {heading} is not read, since {name} has no {other}",
                        heading=header.aliases[name],
                        name=game.name,
                        other=name,
                    )
                )
            else:
                self._builder.take_tag(name, cell)
        if "first" in named:
            self._take_places([named.get(name, "") for name in PLACE_COLUMNS])

    def _take_places(self, cells: list[str]) -> None:
        """Take the finish order from a cell for each place. One that is empty may follow from the rest."""
        seats = [self._seat_in_place(cell) for cell in cells]
        missing = set(range(SEATS)).difference(seats)
        if seats.count(None) == len(missing) == 1 and seats[-1] is not None:
            seats[seats.index(None)] = missing.pop()
        order = [seat for seat in seats if seat is not None]
        if seats[: len(order)] != order:
            raise InputError(Message("a place is empty although a later one is given"))
        if len(set(order)) < len(order):
            raise InputError(Message("a player is given two places"))
        if len(order) == 1 and "gain" in self._builder.current_deal().facts:
            self._builder.set_fact("winner", order[0] % 2)
        elif order:
            self._builder.set_fact("finish_order", order)

    def _seat_in_place(self, cell: str) -> int | None:
        # The last two of a 双下 have no order, so a sheet may say just that.
        if is_blank(cell) or plain_word(cell) == "双下":
            return None
        seats = self._builder.read_fact("finish_order", plain_number(cell))
        if len(seats) != 1:
            raise InputError(Message("a place takes one seat or player, not {cell}", cell=excerpt(cell)))
        return seats[0]

    def _take_move(self, named: dict[str, str], line: int) -> None:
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


class _UnlabelledTotals:
    """Spots a row of totals that has no label: it sums the rows above, and lacks a cell that they all fill."""

    def __init__(self) -> None:
        self._sums: Counter[int] = Counter()
        self._times_filled: Counter[int] = Counter()
        self._rows = 0

    def is_total(self, cells: list[str]) -> bool:
        """Whether the row is such a total. If it is not, it is added to the sums."""
        numbers = {at: as_integer(cell) for at, cell in enumerate(cells) if cell}
        lacks_one = any(times == self._rows and at not in numbers for at, times in self._times_filled.items())
        if self._rows > 1 and lacks_one and all(number == self._sums[at] for at, number in numbers.items()):
            return True
        self._rows += 1
        self._times_filled.update(numbers.keys())
        self._sums.update({at: number or 0 for at, number in numbers.items()})
        return False


def _is_remark(header: Header, cells: list[str]) -> bool:
    """Whether a row has words alone in its first cell: a comment, the heading of a section, or a footer."""
    first, name = cells[0], header.names[0]
    if any(cells[1:]):
        return False
    if first.startswith(_COMMENT_STARTS):
        return first not in _FORMULA_ERRORS
    if name in (*_NAME_COLUMNS, *_PLAY_COLUMNS, *RESULTS, "kind"):
        return False
    if name == "deal_id" and as_integer(label_in(first)) is not None:
        return False
    return name == "match_id" or any(map(str.isalpha, first))


def _check_orders(header: Header, stated: dict[str, str]) -> None:
    """Refuse a finish order in digits that may not be the seats that they seem to be."""
    for name in ORDER_FACTS:
        if name in stated:
            check_no_zero_dropped(stated[name])
    # Beside a winner, what is still to be said is by how much.
    if "finish_order" in stated and "winner" in stated and "gain" not in stated:
        check_not_places(stated["finish_order"], places_are_likely=header.order_may_be_places)


def _check_is_own_deal(header: Header, row: SheetRow) -> None:
    """Refuse a row whose number and result are all in cells that it shares with the row above."""
    own = [
        name for at, name in enumerate(header.names) if at not in row.merged and any(row.cells[at : at + 1])
    ]
    shares_result = any(header.names[at] in _RESULT_COLUMNS for at in row.merged if at < len(header.names))
    if shares_result and not {"deal_id", *_RESULT_COLUMNS}.intersection(own):
        raise InputError(
            Message(
                "the result is merged with the row above, so this may be the same deal or another with the same"
                " result; give each deal one row, and number them in a column deal (副)"
            )
        )


def _fact_of_outcome(game: RefereedGame, outcome: str) -> str:
    """The fact that a column headed 结果 states: it says 双下 in Guandan, and 扛旗 or 大雪 in Paoyao."""
    if "gain" in fact_names(game):
        return "gain"
    return "snow" if outcome.endswith("雪") else "win_by"
