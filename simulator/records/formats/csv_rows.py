"""Cutting the lines of a CSV file into rows, so that a stray quotation mark swallows none of them."""

import csv
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from simulator.language import Message
from simulator.records.formats.header_rows import has_headings
from simulator.records.formats.headings import GivenColumns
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


class CsvFormat(NamedTuple):
    delimiter: str
    width: int
    """The number of headings."""


def format_of_header(line: str, given: GivenColumns) -> CsvFormat | None:
    """The format that a line shows if it has known headings."""
    for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
        if has_headings([cell.strip(' "') for cell in line.split(delimiter)], given):
            return _format_of(line, delimiter)
    return None


def likeliest_format(lines: list[str]) -> CsvFormat | None:
    """The format of lines without known headings; None unless several are cut into as many cells."""
    cuts = Counter((mark, line.count(mark)) for line in lines for mark in _DELIMITERS if mark in line)
    for (delimiter, count), times in cuts.most_common(1):
        if times > 1:
            return CsvFormat(delimiter, count + 1)
    return None


def _format_of(header: str, delimiter: str) -> CsvFormat:
    return CsvFormat(delimiter, len(header.rstrip(f'{delimiter} "\r\n').split(delimiter)))


def split_rows(
    lines: Iterable[tuple[int, str]], csv_format: CsvFormat, note: Note, shortcut: Callable[[int, str], bool]
) -> Iterator[SheetRow]:
    """The rows of numbered lines. Each line without quotes is offered to `shortcut`, and skipped if taken."""
    rest = iter(lines)
    read_ahead: deque[tuple[int, str]] = deque()
    while numbered := read_ahead.popleft() if read_ahead else next(rest, None):
        number, line = numbered
        if '"' not in line:
            if not shortcut(number, line):
                yield SheetRow(number, line.split(csv_format.delimiter))
            continue
        cells = _cells_of_line(line, csv_format)
        if cells is None:
            cells, more_lines = _cells_of_several_lines(line, _peek(read_ahead, rest), csv_format)
            for _ in range(more_lines):
                note(
                    Message("this line goes on with a quoted cell of the row above"), read_ahead.popleft()[0]
                )
        if cells is None:
            unquoted = line.replace('"', "").split(csv_format.delimiter)
            yield SheetRow(number, unquoted, Message("a quotation mark is left open"))
        else:
            yield SheetRow(number, cells)


def _cells_of_line(line: str, csv_format: CsvFormat) -> list[str] | None:
    """The cells of a line with quotation marks; None if one is still open at its end."""
    plain = line.split(csv_format.delimiter)
    with_marks = {cell.strip() for cell in plain if '"' in cell}
    # Quotation marks that stand alone are ditto marks, unless they quote a delimiter.
    if with_marks == {'"'} and not any(plain[csv_format.width :]):
        return plain
    return _parsed([line], csv_format)


def _cells_of_several_lines(
    first: str, following: Iterator[str], csv_format: CsvFormat
) -> tuple[list[str] | None, int]:
    """The cells of a row with a line break in a quoted cell, and how many of the following lines it takes."""
    lines = [first]
    for line in following:
        lines.append(line)
        if sum(map(len, lines)) > LONGEST_TYPED_LINE:
            break
        if '"' in line and (cells := _parsed(lines, csv_format)) is not None:
            # A cell with a row's worth of delimiters has swallowed one.
            if any(
                "\n" in cell and cell.count(csv_format.delimiter) >= csv_format.width - 1 for cell in cells
            ):
                break
            return cells, len(lines) - 1
    return None, 0


def _parsed(lines: list[str], csv_format: CsvFormat) -> list[str] | None:
    """The cells of one row; None if a quotation mark is still open, which swallows the line put after it."""
    text = [*(line + "\n" for line in lines), "end"]
    rows = list(csv.reader(text, delimiter=csv_format.delimiter, skipinitialspace=True))
    return rows[0] if len(rows) > 1 else None


def _peek(read_ahead: deque[tuple[int, str]], rest: Iterator[tuple[int, str]]) -> Iterator[str]:
    """The coming lines, which stay in `read_ahead` to be read again."""
    for at in range(_MOST_LINES_IN_A_ROW):
        if at == len(read_ahead):
            if (numbered := next(rest, None)) is None:
                return
            read_ahead.append(numbered)
        yield read_ahead[at][1]
