"""Printing results to standard output, and notes to standard error."""

import codecs
import csv
import errno
import io
import json
import math
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, count, islice
from typing import TYPE_CHECKING, Annotated, Any, TextIO

from typer import Option

from analytics.cli.arguments import Format
from analytics.presentation.passages import Passage, TextColumn, TextTable, Verbatim, aligned_lines
from simulator.files.safe_text import csv_cell, printable
from simulator.language import language, said, say

if TYPE_CHECKING:
    import pandas as pd

Rows = Iterable[Sequence[Any]]

ShowAll = Annotated[bool, Option("--all", help="Print every table, and not just the answer.")]

MOST_TABLE_ROWS = 100_000
"""A table is held in memory to find its widths."""


_STAND_INS = str.maketrans("♠♥♣♦─−", "SHCD--") | {ord("±"): "+/-", ord("≤"): "<=", ord("≥"): ">="}


def tolerate_encoding(stream: TextIO) -> None:
    """Make a stream write a plain stand-in for what its encoding lacks, or else an escape such as \\u63bc."""

    def stand_in(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        text = error.object[error.start : error.end].translate(_STAND_INS)
        return text.encode("ascii", "backslashreplace").decode(), error.end

    codecs.register_error("paipu", stand_in)
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="paipu")


class PipeAwareStream:
    """A stream that raises BrokenPipeError when its reader has gone, where Windows says "Invalid argument"."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            return self._stream.write(text)
        except OSError as error:
            raise self._recognised(error) from None

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            raise self._recognised(error) from None

    @staticmethod
    def _recognised(error: OSError) -> OSError:
        return BrokenPipeError(errno.EPIPE, error.strerror) if error.errno == errno.EINVAL else error


def note(text: str) -> None:
    """Print one line to standard error, in the current language."""
    print(printable(" ".join(said(text).splitlines())), file=sys.stderr)


def print_answer(passages: Iterable[Passage], *, has_more: bool = False) -> None:
    """Print an answer in words, wrapped to the terminal. `has_more` adds the hint that `--all` prints the rest."""
    # Chinese has no spaces to break at, so the terminal breaks it.
    width = sys.maxsize if language() == "zh" else _line_width()
    for index, (title, sentences, table) in enumerate(passage for passage in passages if any(passage)):
        if index:
            print()
        for text in filter(None, (title, *sentences)):
            if isinstance(text, Verbatim):
                print(printable(text))
            else:
                print(textwrap.fill(printable(text), width, subsequent_indent="  ", break_on_hyphens=False))
        if table:
            if sentences:
                print()
            _print_table(table)
    if has_more:
        print(f"\n{say('Add --all to see every table.')}")


def _line_width() -> int:
    terminal = shutil.get_terminal_size((100, 24)).columns
    return max(min(terminal, 100) - 1, 40)


def print_rows(columns: Sequence[str], rows: Rows, form: Format) -> None:
    """Print one table. In JSON it is a list of row objects."""
    if form is Format.json:
        _write_json(columns, rows)
        print()
    elif form is Format.csv:
        write_csv(sys.stdout, columns, rows)
    else:
        _print_aligned(columns, rows)


def print_tables(tables: "Mapping[str, pd.DataFrame]", form: Format) -> None:
    """Print named tables. JSON gives an object of them; CSV gives one table, whose first column is the name."""
    if form is Format.json:
        print("{")
        for index, (name, frame) in enumerate(tables.items()):
            if index:
                print(",")
            print(json.dumps(name), end=": ")
            _write_json(list(frame.columns), frame_rows(frame))
        print("\n}")
    elif form is Format.csv:
        write_csv(sys.stdout, *as_one_table(tables))
    else:
        for index, (name, frame) in enumerate(tables.items()):
            if index:
                print()
            print(printable(name))
            _print_aligned(list(frame.columns), frame_rows(frame))


def as_one_table(tables: "Mapping[str, pd.DataFrame]") -> tuple[list[str], Rows]:
    """Stack named tables under the columns of them all, with a first column for each row's table."""
    columns = list(dict.fromkeys(column for frame in tables.values() for column in frame.columns))
    rows = (
        (name, *row) for name, frame in tables.items() for row in frame_rows(frame.reindex(columns=columns))
    )
    return ["table", *columns], rows


def write_csv(file: TextIO, columns: Sequence[str], rows: Rows) -> None:
    """Write rows as CSV, in which no text can pass for a formula."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(csv_cell, columns))
    writer.writerows([csv_cell(_plain(value)) for value in row] for row in rows)


def frame_rows(frame: "pd.DataFrame") -> Iterator[Sequence[Any]]:
    """A DataFrame's rows, with None for what is missing."""
    return frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)


def _plain(value: Any) -> Any:
    """Turn a value of DuckDB or NumPy into one that JSON knows. What is undefined becomes None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Decimal):
        value = float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return value if value is None or isinstance(value, int | str) else str(value)


def _write_json(columns: Sequence[str], rows: Rows) -> None:
    """Print a list of row objects, one a line, as the rows come."""
    names = _unique_names(columns)
    # Escapes read back the same in any encoding, and JSON's readers expect UTF-8.
    escaped = codecs.lookup(getattr(sys.stdout, "encoding", None) or "utf-8").name != "utf-8"
    print("[", end="")
    for index, row in enumerate(rows):
        entry = dict(zip(names, map(_plain, row), strict=True))
        print("," if index else "", json.dumps(entry, ensure_ascii=escaped), sep="\n ", end="")
    print("\n]", end="")


def _unique_names(columns: Sequence[str]) -> list[str]:
    """Number the names that a join repeats, since a JSON object would keep only the last of their values."""
    names: list[str] = []
    for column in columns:
        spellings = chain([column], (f"{column}_{number}" for number in count(1)))
        names.append(next(name for name in spellings if name not in names))
    return names


def _print_aligned(columns: Sequence[str], rows: Rows) -> None:
    """Print the first rows as a table of aligned columns."""
    rows = iter(rows)
    values = [[_plain(value) for value in row] for row in islice(rows, MOST_TABLE_ROWS)]
    table = []
    for place, heading in enumerate(columns):
        own = [row[place] for row in values]
        is_number = any(type(value) in (int, float) for value in own)
        table.append(TextColumn(heading, [_cell(value) for value in own], is_number))
    _print_table(table)
    if next(rows, None) is not None:
        note(
            say(
                "These are only the first {n:,} rows; --format csv or json prints them all.",
                n=MOST_TABLE_ROWS,
            )
        )


def _print_table(table: TextTable) -> None:
    safe = [
        TextColumn(printable(one.heading), list(map(printable, one.cells)), one.is_number) for one in table
    ]
    for line in aligned_lines(safe):
        print(line)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.5g}" if abs(value) < 10_000 else f"{value:.0f}"
    return "" if value is None else printable(str(value))
