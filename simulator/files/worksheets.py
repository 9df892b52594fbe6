"""Reading the sheets of an Excel workbook as rows of text."""

import datetime
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from simulator.errors import InputError
from simulator.language import Message

LARGEST_WORKBOOK = 500_000_000
"""Bytes in a workbook, once it is unpacked. An export that fills a sheet's million rows takes about 350 million."""

UNSAVED_FORMULA = "#UNSAVED!"
"""Stands for a formula that was saved without its value, in the manner of Excel's own errors."""

_INDEX = "xl/workbook.xml"
_RELATIONS = "xl/_rels/workbook.xml.rels"
_FORMULA_TAG = re.compile(rb"[<:]f[\s/>]")


class WorksheetRow(NamedTuple):
    number: int
    """From 1, as Excel shows it."""
    cells: list[str]
    merged: frozenset[int]
    """The columns whose cell is merged with the one above, and so repeats it."""


class Worksheet(NamedTuple):
    name: str
    is_hidden: bool
    rows: Iterator[WorksheetRow]
    """The rows that have a value of their own."""


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return _INDEX in archive.namelist()


def read_worksheets(file: IO[bytes], archive: zipfile.ZipFile, name: str) -> Iterator[Worksheet]:
    """Each sheet of the workbook in `file`, which `archive` has open. A formula counts as its saved value."""
    if sum(part.file_size for part in archive.infolist()) > LARGEST_WORKBOOK:
        raise InputError(
            Message(
                "{name} unpacks to more than the limit of {limit:,} bytes; save it as CSV",
                name=name,
                limit=LARGEST_WORKBOOK,
            )
        )
    with _reporting_damage(name):
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)

    def rows(title: str) -> Iterator[WorksheetRow]:
        with _reporting_damage(name):
            sheet = book.get_sheet_by_name(title, load_merged_cells=True)
            yield from _rows(sheet, _unsaved_formulas(archive, title))

    with book:
        for sheet in book.sheets_metadata:
            yield Worksheet(sheet.name, sheet.visible != SheetVisibleEnum.Visible, rows(sheet.name))


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    """Turn an error of any kind into bad input, since damage can show in the zip, the XML or the cells."""
    try:
        yield
    except Exception as error:
        raise InputError(
            Message(
                "{name} cannot be read as a workbook ({error}); if Excel opens it, save it again as .xlsx or CSV",
                name=name,
                error=str(error)[:80],
            )
        ) from None


def _rows(sheet: CalamineSheet, unsaved: dict[int, list[int]]) -> Iterator[WorksheetRow]:
    """The rows as text, with the value of a merged cell in each of its rows."""
    if sheet.start is None or sheet.end is None:
        return
    # The library's rows begin at the top, but at the first column that holds anything.
    margin = [""] * sheet.start[1]
    last_rows: dict[int, dict[int, int]] = {}  # Of the merged cells, by their first row and column.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if bottom > top:
            last_rows.setdefault(top, {})[left] = bottom
    merged_above: dict[int, tuple[str, int]] = {}  # The text and last row of the latest, by column.
    rows: Iterable[tuple[int, list[Any]]] = enumerate(sheet.iter_rows(preserve_errors=True))
    # The library stops before any last rows that hold only unsaved formulas.
    rows = chain(rows, [(index, []) for index in unsaved if index > sheet.end[0]])
    for index, values in rows:
        if values.count("") == len(values) and index not in unsaved:
            continue
        cells = margin + [_cell_text(value) for value in values]
        own = dict.fromkeys(unsaved.get(index, ()), UNSAVED_FORMULA)
        repeated = {column: text for column, (text, last) in merged_above.items() if index <= last}
        for column, text in (own | repeated).items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        for column, last in last_rows.get(index, {}).items():
            if column < len(cells) and cells[column]:
                merged_above[column] = cells[column], last
        yield WorksheetRow(index + 1, cells, frozenset(repeated))


def _cell_text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def _unsaved_formulas(archive: zipfile.ZipFile, title: str) -> dict[int, list[int]]:
    """The columns of each row, both from 0, whose formula has no saved value. The library shows no formulas."""
    index = ElementTree.fromstring(archive.read(_INDEX))
    part = _part_of_sheet(archive, index, title)
    if not _has_formulas(archive, part):
        return {}
    # A program that cannot calculate asks Excel to do so on loading, and may save 0 in the meantime.
    is_uncalculated = any(
        settings.get("fullCalcOnLoad") in ("1", "true") for settings in index.iterfind("{*}calcPr")
    )
    found: dict[int, list[int]] = {}
    row_number = 0
    with archive.open(part) as xml:
        for _, row in ElementTree.iterparse(xml):
            if row.tag.rpartition("}")[2] != "row":
                continue
            row_number = int(row.get("r", row_number + 1))
            column = -1
            for cell in row.iterfind("{*}c"):
                column = _column_index(cell.attrib["r"]) if "r" in cell.attrib else column + 1
                saved = cell.findtext("{*}v")
                is_empty_text = saved == "" and cell.get("t") == "str"
                lacks_value = (not saved and not is_empty_text) or (is_uncalculated and saved == "0")
                if lacks_value and cell.find("{*}f") is not None:
                    found.setdefault(row_number - 1, []).append(column)
            row.clear()
    return found


def _has_formulas(archive: zipfile.ZipFile, part: str) -> bool:
    with archive.open(part) as xml:
        piece = b""
        while more := xml.read(1 << 20):
            piece = piece[-len("<f") :] + more  # A tag may lie across two pieces.
            if _FORMULA_TAG.search(piece):
                return True
    return False


def _part_of_sheet(archive: zipfile.ZipFile, index: ElementTree.Element, title: str) -> str:
    """The name in the zip of a sheet's XML. Namespaces are ignored, since Strict Open XML has its own."""
    sheet = next(sheet for sheet in index.iterfind(".//{*}sheet") if sheet.get("name") == title)
    relation_id = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
    relations = ElementTree.fromstring(archive.read(_RELATIONS))
    target = next(relation.attrib["Target"] for relation in relations if relation.get("Id") == relation_id)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _column_index(reference: str) -> int:
    """0 for `A7`, and 26 for `AA7`."""
    number = 0
    for letter in reference.rstrip("0123456789").upper()[:3]:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
