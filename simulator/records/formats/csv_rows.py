"""Cutting the lines of a CSV file into rows, so that a stray quotation mark swallows none of them."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from simulator.language import Message
from simulator.records.formats.headings import is_header
from simulator.records.formats.limits import LONGEST_TYPED_LINE
from simulator.records.formats.notes import Note

_DELIMITERS = ",;\t|，"
_MOST_LINES_IN_A_ROW = 100


class SheetRow(NamedTuple):
    """A row of a CSV file or a worksheet."""

    line: int
    cells: list[str]
    problem: str = ""
    """Why the cells cannot be trusted."""
    merged: frozenset[int] = frozenset()
    """The columns whose cell is merged with the one above."""


class CsvLayout(NamedTuple):
    delimiter: str
    width: int
    """The number of headings."""


def layout_of(line: str) -> CsvLayout | None:
    """The layout that a header shows; None if the line is no header."""
    for delimiter in _DELIMITERS:
        cells = [cell.strip(' "') for cell in line.split(delimiter)]
        if is_header(cells):
            return CsvLayout(delimiter, sum(map(bool, cells)))
    return None


def split_rows(
    lines: Iterable[tuple[int, str]], layout: CsvLayout, note: Note, shortcut: Callable[[int, str], bool]
) -> Iterator[SheetRow]:
    """The rows of numbered lines. Each line without quotes is offered to `shortcut`, and skipped if taken."""
    rest = iter(lines)
    read_ahead: deque[tuple[int, str]] = deque()
    while numbered := read_ahead.popleft() if read_ahead else next(rest, None):
        number, line = numbered
        if '"' not in line:
            if not shortcut(number, line):
                yield SheetRow(number, line.split(layout.delimiter))
            continue
        cells = _cells_of_line(line, layout)
        if cells is None:
            cells, more_lines = _cells_of_several_lines(line, _peek(read_ahead, rest), layout)
            for _ in range(more_lines):
                note(
                    Message("this line goes on with a quoted cell of the row above"), read_ahead.popleft()[0]
                )
        if cells is None:
            unquoted = line.replace('"', "").split(layout.delimiter)
            yield SheetRow(number, unquoted, Message("a quotation mark is left open"))
        else:
            yield SheetRow(number, cells)


def _cells_of_line(line: str, layout: CsvLayout) -> list[str] | None:
    """The cells of a line with quotation marks; None if one is still open at its end."""
    plain = line.split(layout.delimiter)
    with_marks = {cell.strip() for cell in plain if '"' in cell}
    # Quotation marks that stand alone are ditto marks, unless they quote a delimiter.
    if with_marks == {'"'} and not any(plain[layout.width :]):
        return plain
    return _parsed([line], layout)


def _cells_of_several_lines(
    first: str, following: Iterator[str], layout: CsvLayout
) -> tuple[list[str] | None, int]:
    """The cells of a row with a line break in a quoted cell, and how many of the following lines it takes."""
    lines = [first]
    for line in following:
        lines.append(line)
        if sum(map(len, lines)) > LONGEST_TYPED_LINE:
            break
        if '"' in line and (cells := _parsed(lines, layout)) is not None:
            # A cell with a row's worth of delimiters has swallowed one.
            if any("\n" in cell and cell.count(layout.delimiter) >= layout.width - 1 for cell in cells):
                break
            return cells, len(lines) - 1
    return None, 0


def _parsed(lines: list[str], layout: CsvLayout) -> list[str] | None:
    """The cells of one row; None if a quotation mark is still open, which swallows the line put after it."""
    text = [*(line + "\n" for line in lines), "end"]
    rows = list(csv.reader(text, delimiter=layout.delimiter, skipinitialspace=True))
    return rows[0] if len(rows) > 1 else None


def _peek(read_ahead: deque[tuple[int, str]], rest: Iterator[tuple[int, str]]) -> Iterator[str]:
    """The coming lines, which stay in `read_ahead` to be read again."""
    for at in range(_MOST_LINES_IN_A_ROW):
        if at == len(read_ahead):
            if (numbered := next(rest, None)) is None:
                return
            read_ahead.append(numbered)
        yield read_ahead[at][1]
