"""Telling the rows of a sheet that are no deals, and refusing those whose cells cannot be trusted."""

import re
from collections import Counter

from simulator.errors import InputError
from simulator.files.worksheets import UNSAVED_FORMULA
from simulator.language import Message
from simulator.records.formats.csv_rows import SheetRow
from simulator.records.formats.layout import (
    CARD_COLUMNS,
    NAME_COLUMNS,
    ORDER_COLUMNS,
    RESULT_COLUMNS,
    SEAT_PLACES,
    Layout,
)
from simulator.records.formats.values import FORMULA_ERRORS, as_integer, label_in, plain_word

COMMENT_STARTS = ("#", "```")

_TOTAL = re.compile(
    r"([小合总總共累][计計]|总分|汇总|平均|最终(级[数别]|比分|结果|成绩))(\W.*|[值分])?$|(?<![a-z])(sub\W?)?totals?(\W.*)?$|^(sum|average|mean)\W?$"
)
_SIGNATURE = re.compile(r"\w{0,6}(签[字名]|signature)", re.IGNORECASE)
_FAILED_LOOKUP = "#N/A"
"""An error where a name is wanted. Elsewhere it is as good as an empty cell."""
_COLUMNS_TAKEN_FOR_DATES = ("finish_order", "gain", "outcome", "final")
_DATE_OR_TIME = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?( [\d:]+)?|\d\d?月\d\d?日|\d\d?:\d\d:\d\d")
_PLAY_COLUMNS = frozenset((*CARD_COLUMNS, *ORDER_COLUMNS))


class Totals:
    """Spots a row of totals: by its label, or because it sums the rows above and lacks a cell that they all fill."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._start_sums()

    def _start_sums(self) -> None:
        self._sums: Counter[int] = Counter()
        self._always_filled: set[int] | None = None
        self._rows = 0

    def is_total(self, cells: list[str]) -> bool:
        """Whether the row is a total. If it is not, it is added to the sums."""
        has_sums = self._layout.unit not in ("turn", "hand") and not self._layout.has_running_levels
        is_total = is_labelled_total(self._layout, cells) or (has_sums and self._is_sum(cells))
        if is_total:
            self._start_sums()
        return is_total

    def _is_sum(self, cells: list[str]) -> bool:
        filled = {at for at, cell in enumerate(cells) if cell}
        numbers = {at: as_integer(cells[at]) for at in filled}
        lacks_one = self._rows > 1 and not filled.issuperset(self._always_filled or ())
        if lacks_one and all(number == self._sums[at] for at, number in numbers.items()):
            return True
        self._rows += 1
        self._always_filled = filled if self._always_filled is None else filled & self._always_filled
        for at, number in numbers.items():
            self._sums[at] += number or 0
        return False


def is_labelled_total(layout: Layout, cells: list[str]) -> bool:
    filled = [(name, cell) for name, cell in zip(layout.names, cells, strict=False) if cell]
    # Under the seats, numbers may be places or their sums.
    has_play = any(
        name in _PLAY_COLUMNS and not (name in SEAT_PLACES and cell.isdigit()) for name, cell in filled
    )
    # In a row with cards or an order, a later cell that speaks of totals is somebody's remark.
    for name, cell in filled[:1] if has_play else filled:
        is_player = name in NAME_COLUMNS and (has_play or cell.lower() == "sum")
        if not is_player and _TOTAL.search(plain_word(cell).replace("_", "-")):
            return True
    return False


def is_remark(layout: Layout, cells: list[str]) -> bool:
    """Whether a row has words alone in its first cell: a comment, the heading of a section, or a footer."""
    first, name = cells[0], layout.names[0]
    if _SIGNATURE.match(next(filter(None, cells))):
        return True
    if any(cells[1:]):
        return False
    if first.startswith(COMMENT_STARTS):
        return first not in FORMULA_ERRORS
    if name in (*NAME_COLUMNS, *_PLAY_COLUMNS, "winner", "quitter", "kind"):
        return False
    if name == "deal_id" and as_integer(label_in(first)) is not None:
        return False
    return name == "match_id" or any(map(str.isalpha, first))


def is_bye(layout: Layout, row: dict[str, str]) -> bool:
    """Whether a team of the row had no opponents."""
    return layout.unit in ("match", "unknown") and any(
        (name in NAME_COLUMNS or name in RESULT_COLUMNS) and plain_word(cell) in ("轮空", "bye")
        for name, cell in row.items()
    )


def is_unused(layout: Layout, cells: list[str]) -> bool:
    """Whether a row has nothing that is read but its deal's number, as on a printed form."""
    filled = [name for name, cell in zip(layout.names, cells, strict=False) if name and cell]
    return layout.unit == "deal" and filled == ["deal_id"] and not any(cells[len(layout.names) :])


def check_row(layout: Layout, row: SheetRow, repeated: dict[int, str]) -> None:
    """Refuse a row whose cells cannot be trusted. `repeated` has what it takes from the rows above, by column."""
    if row.problem:
        raise InputError(row.problem)
    if any(cell not in ("", UNSAVED_FORMULA) for cell in row.cells[len(layout.names) :]):
        raise InputError(
            Message("the row has more cells than the header; quote a cell that holds a delimiter")
        )
    if not layout.is_export:
        _check_formulas(layout, dict(enumerate(row.cells)) | repeated)
        _check_not_made_dates(layout, row.cells)
    if row.merged and layout.unit != "turn":
        _check_is_own_deal(layout, row)


def _check_formulas(layout: Layout, cells: dict[int, str]) -> None:
    """Refuse a row that takes anything that it needs from a formula without a value."""
    tells_matches_apart = layout.occasion_columns if layout.match_columns else ()
    for at in (*layout.read_columns, *tells_matches_apart):
        cell = cells.get(at, "")
        if cell == UNSAVED_FORMULA:
            raise InputError(
                Message(
                    "{heading} is a formula that was saved without its value; open the workbook in Excel or"
                    " WPS, and save it again",
                    heading=layout.headings[at],
                )
            )
        if cell in FORMULA_ERRORS or (cell == _FAILED_LOOKUP and layout.names[at] in NAME_COLUMNS):
            raise InputError(
                Message(
                    "{heading} is {error}, the error of a formula; mend the formula, or type the value",
                    heading=layout.headings[at],
                    error=cell,
                )
            )


def _check_not_made_dates(layout: Layout, cells: list[str]) -> None:
    """Refuse a result such as 1-3 or 9:5 that a spreadsheet has turned into a date or a time."""
    for name, heading, cell in zip(layout.names, layout.headings, cells, strict=False):
        if name in _COLUMNS_TAKEN_FOR_DATES and _DATE_OR_TIME.fullmatch(cell):
            raise InputError(
                Message(
                    "{heading} is {cell}, since the spreadsheet took it for a date or a time; format the column as"
                    " text, and type it again",
                    heading=heading,
                    cell=cell,
                )
            )


def _check_is_own_deal(layout: Layout, row: SheetRow) -> None:
    """Refuse a row whose number and result are all in cells that it shares with the row above."""
    own = {
        name for at, name in enumerate(layout.names) if at not in row.merged and any(row.cells[at : at + 1])
    }
    shares_result = any(layout.names[at] in RESULT_COLUMNS for at in row.merged if at < len(layout.names))
    if shares_result and own.isdisjoint(("deal_id", "hand", *RESULT_COLUMNS)):
        raise InputError(
            Message(
                "the result is merged with the row above, so this may be the same deal or another with the same"
                " result; give each deal one row, and number them in a column deal (副)"
            )
        )
