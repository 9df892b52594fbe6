"""Writing tables as an Excel workbook, so that users' text stays text."""

import errno
import math
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from itertools import chain
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.writer.excel import ExcelWriter

from simulator.errors import InputError
from simulator.files.atomic import draft_of
from simulator.files.safe_text import printable
from simulator.language import Message

MOST_ROWS = 1_048_576
LONGEST_CELL = 32_767
"""Excel's own limits: rows in a sheet, and characters in a cell."""

_EXACT_BELOW = 10**15

NamedRows = tuple[Sequence[str], Iterable[Sequence[object]]]
"""The names of the columns, and the rows."""


def write_workbook(
    out: str | os.PathLike[str], tables: Mapping[str, NamedRows], kind: str = "", most_bytes: float = math.inf
) -> None:
    """Write a sheet for each of `tables`. `kind` says what may be replaced, as in `draft_of`.

    A workbook that would unpack to more than `most_bytes` is refused.
    """
    with draft_of(out, kind, ending=".xlsx") as draft, _failed_writes_as_os_errors():
        book = openpyxl.Workbook(write_only=True)
        for name, (columns, rows) in tables.items():
            with closing(book.create_sheet(name[:31])) as sheet:
                sheet.freeze_panes = "A2"
                for count, row in enumerate(chain([columns], rows)):
                    if count == MOST_ROWS:
                        raise InputError(
                            Message(
                                "a workbook's sheet holds only {limit:,} rows; write CSV instead",
                                limit=MOST_ROWS,
                            )
                        )
                    sheet.append([_cell(sheet, value) for value in row])
        # `book.save` would leave its archive open if the disk is full, and a traceback would follow.
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).write_data()
            if sum(part.file_size for part in archive.infolist()) > most_bytes:
                raise InputError(
                    Message(
                        "the workbook would unpack to more than the limit of {limit:,} bytes; write CSV instead",
                        limit=most_bytes,
                    )
                )


@contextmanager
def _failed_writes_as_os_errors() -> Iterator[None]:
    """openpyxl writes through lxml where that is installed, which reports a full disk as "IO_ENOSPC"."""
    try:
        yield
    except Exception as error:
        if type(error).__name__ != "SerialisationError":
            raise
        code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(code, os.strerror(code)) from None


def _cell(sheet: Any, value: Any) -> object:
    """A value as openpyxl writes it: a number where Excel keeps it exactly, and otherwise text."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float | Decimal):
        return value if math.isfinite(value) else None
    # Excel keeps 15 digits, so a longer id is safe only as text.
    if value is None or (isinstance(value, int) and abs(value) < _EXACT_BELOW):
        return value
    if value == "":
        return None
    text = "\n".join(map(printable, str(value).split("\n")))
    if len(text) > LONGEST_CELL:
        raise InputError(
            Message(
                "a workbook's cell holds only {limit:,} characters; write CSV instead", limit=LONGEST_CELL
            )
        )
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # Or `=1+1` would be a formula, and `#N/A` an error.
    return cell
