"""Telling a file's format from its content, and reading its deals one at a time."""

import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import IO, NamedTuple

from simulator.cards import SEATS
from simulator.cards.names import in_turn, listed
from simulator.errors import InputError, cause_of
from simulator.files.text import FilePath, line_too_long, opened, read_lines
from simulator.files.worksheets import Worksheet, is_workbook, read_worksheets
from simulator.games import Game
from simulator.language import Message
from simulator.records.formats import csv_rows, json_logs, sheets, text_record
from simulator.records.formats.csv_rows import SheetRow
from simulator.records.formats.dates import with_plain_dates
from simulator.records.formats.deal_builder import FileError
from simulator.records.formats.digits import unless_counted_from_one
from simulator.records.formats.headings import GivenColumns
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.limits import LARGEST_ZIP, LONGEST_JSON, LONGEST_TYPED_LINE, MOST_ZIPPED_FILES
from simulator.records.formats.listed_hands import with_hands_as_dealt
from simulator.records.formats.notes import Note, Notes
from simulator.records.formats.sheets import Given, NotUnderstood
from simulator.referee.written import Fault

DealsAndFaults = Iterator[TypedDeal | Fault]

_LINES_TO_RECOGNISE = 100
_OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)
"""What zipfile raises for damage, a password or an unknown method."""
_THE_FILE = Message("the file")
_LOCK_FILE_NOTE = Message(
    "this is the lock file of a workbook that is open in Excel or WPS, so it is not read"
)


class Document(NamedTuple):
    """A plain file, a file in a zip, or a sheet of a workbook. It must be read before the next is asked for."""

    name: str
    records: DealsAndFaults


class _NoRecords(InputError):
    """A file is empty, or about something else. `table` says why, if it has a table."""

    def __init__(self, reason: str, table: NotUnderstood | None = None) -> None:
        super().__init__(reason)
        self.table = table


def read_records(path: FilePath, game: Game | None = None, columns: str | None = None) -> DealsAndFaults:
    """The deals of a file, with their hands and moves.

    A file that fails before its first deal is bad input. Later, what remains of it is one fault.
    """
    for document in read_documents(path, Given(game, GivenColumns(columns)), Notes()):
        for record in document.records:
            if isinstance(record, TypedDeal):
                record.parse()
            yield record


def read_documents(path: FilePath, given: Given, notes: Notes) -> Iterator[Document]:
    """The documents in a file. Their deals' hands and moves are still unparsed."""
    name = str(path)
    if is_lock_file(name):
        notes.add(name, _LOCK_FILE_NOTE)
        return
    with opened(path) as file:
        start = file.peek(4)
        if start.startswith(_OLD_OFFICE_START):
            raise InputError(
                Message("{name} is an old or encrypted Office document; save it as .xlsx or CSV", name=name)
            )
        if start.startswith(_ZIP_STARTS):
            yield from _read_zip(file, name, given, notes)
        else:
            yield Document(
                name, _checked(name, _read_text(file, name, given, partial(notes.add, name)), notes)
            )


def is_lock_file(path: str) -> bool:
    """Whether this is the `~$` file that Excel keeps beside an open workbook, and that `*.xlsx` matches."""
    return os.path.basename(path).startswith("~$")


def game_of_files(paths: list[str], columns: str | None = None) -> str | None:
    """The game of the first deal that can be read."""
    for path in paths:
        for record in read_records(path, columns=columns):
            if isinstance(record, TypedDeal):
                return record.game.name
    return None


def _checked(name: str, records: DealsAndFaults, notes: Notes) -> DealsAndFaults:
    """A document's records, after the checks that are the same for every format."""
    note = partial(notes.add, name)
    dated = with_plain_dates(unless_counted_from_one(_with_errors_as_faults(name, records)), note)
    return with_hands_as_dealt(dated, name, note)


def _with_errors_as_faults(name: str, records: DealsAndFaults) -> DealsAndFaults:
    """Give faults the document's name. An error after the first record becomes one last fault."""
    has_begun = False
    try:
        for record in records:
            has_begun = True
            yield replace(record, file=name) if isinstance(record, Fault) else record
    except _NoRecords:
        raise
    except NotUnderstood as error:
        unknown = Message("{name} is in no known format: {why}", name=name, why=cause_of(error))
        raise _NoRecords(unknown, error) from None
    except InputError as error:
        reason = cause_of(error)
        if not has_begun:
            raise InputError(in_turn([name, reason]) if isinstance(error, FileError) else reason) from None
        lost = Message(
            "{reason}; the deal under way and the rest of the file are not read",
            reason=_without_name(reason, name),
        )
        yield Fault(lost, file=name)
    if not has_begun:
        raise _NoRecords(Message("{name} holds no deals", name=name))


def _without_name(reason: str, name: str) -> str:
    """The reason with "the file" for the file's name, which a fault gives separately."""
    if not isinstance(reason, Message):
        return reason
    values = {key: _THE_FILE if value == name else value for key, value in reason.values.items()}
    return Message(reason.template, **values)


# Text.


def _read_text(file: IO[bytes], name: str, given: Given, note: Note) -> DealsAndFaults:
    """Read a file of text. If it is taken for GBK, a note shows its first names, for the user to check."""
    detected: list[str] = []
    lines = enumerate(read_lines(file, name, LONGEST_JSON, detected.append), start=1)
    names: dict[str, None] = {}
    try:
        for record in _read_by_format(lines, name, given, note):
            if "gb18030" in detected and len(names) < SEATS and isinstance(record, TypedDeal):
                names |= dict.fromkeys(player for player in record.players if player and not player.isascii())
            yield record
    finally:
        if names:
            note(
                Message(
                    "the text is taken to be GB18030 (GBK), so its first names read {names}; if they are wrong,"
                    " give --encoding",
                    names=listed(islice(names, SEATS)),
                )
            )
        elif "gb18030" in detected:
            note(Message("the text is taken to be GB18030 (GBK)"))


def _read_by_format(lines: Iterator[tuple[int, str]], name: str, given: Given, note: Note) -> DealsAndFaults:
    """Read lines as JSON, a text record or CSV, whichever the first of them show."""
    seen: list[tuple[int, str]] = []
    is_empty = True
    for number, line in islice(lines, _LINES_TO_RECOGNISE):
        seen.append((number, line))
        if is_empty and json_logs.starts_json(line):
            return json_logs.read(chain(seen, lines), note)
        is_empty = is_empty and not line.strip()
        if len(line) > LONGEST_TYPED_LINE:
            raise line_too_long(name, number, LONGEST_TYPED_LINE)
        if text_record.is_tag(line):
            return text_record.read_unparsed(_typed_lines(chain(seen, lines), name), given.game, note)
        if csv_format := csv_rows.format_of_header(line, given.columns):
            return sheets.read_csv(_typed_lines(chain(seen, lines), name), csv_format, given, note)
    if is_empty:
        raise _NoRecords(Message("{name} is empty", name=name))
    if csv_format := csv_rows.likeliest_format([line for _, line in seen]):
        return sheets.read_csv(_typed_lines(chain(seen, lines), name), csv_format, given, note)
    raise _NoRecords(
        Message(
            "{name} is in no known format: paipu reads its text records, which start like [game"
            " guandan]; CSV or .xlsx under headings such as finish_order (名次), winner (胜方) or, for a list"
            " of hands, hand (手牌); and the logs of Botzone and KSCB. Text in a rare encoding needs --encoding",
            name=name,
        )
    )


def _typed_lines(lines: Iterator[tuple[int, str]], name: str) -> Iterator[tuple[int, str]]:
    """The lines, as far as the first that is longer than anybody types."""
    for numbered in lines:
        if len(numbered[1]) > LONGEST_TYPED_LINE:
            raise line_too_long(name, numbered[0], LONGEST_TYPED_LINE)
        yield numbered


# Zips, of which workbooks are one kind.


def _read_zip(file: IO[bytes], name: str, given: Given, notes: Notes) -> Iterator[Document]:
    """The files of a zip or the sheets of a workbook. One that cannot be read is a fault, unless none can."""
    try:
        archive = zipfile.ZipFile(file)
    except _ZIP_ERRORS as error:
        raise InputError(
            Message("{name} is a damaged workbook or zip file: {error}", name=name, error=str(error))
        ) from None
    first_error = None
    unread: list[tuple[str, NotUnderstood]] = []
    has_records = False
    with archive:
        if is_workbook(archive):
            documents = _sheets_of(read_worksheets(file, archive, name), name, given, notes)
        else:
            documents = _members_of(archive, name, given, notes)
        for document in documents:
            records = _checked(document.name, document.records, notes)
            try:
                first = next(records)
                has_records = True
            except _NoRecords as error:
                notes.add(document.name, _why_not_read(error.table))
                unread += [(document.name, error.table)] if error.table else []
                continue
            except InputError as error:
                first_error = first_error or error
                first = Fault(_without_name(cause_of(error), document.name), file=document.name)
            yield Document(document.name, chain([first], records))
    if unread and not has_records and not first_error:
        where, table = max(unread, key=lambda found: found[1].is_near)
        raise InputError(
            Message("{name} holds no deals that can be read: {why}", name=where, why=cause_of(table))
        )
    if not has_records:
        raise first_error or InputError(
            Message(
                "{name} holds no deals: no record, no log, and no sheet with a cards, finish_order (头游) or"
                " winner (胜方) column",
                name=name,
            )
        )


def _why_not_read(table: NotUnderstood | None) -> str:
    if table and table.is_near:
        return Message("this is not read: {why}", why=cause_of(table))
    return Message("this holds no records, so it is not read")


def _sheets_of(worksheets: Iterator[Worksheet], name: str, given: Given, notes: Notes) -> Iterator[Document]:
    for sheet in worksheets:
        title = Message("{name}, sheet {sheet}", name=name, sheet=sheet.name)
        if sheet.is_hidden:
            notes.add(title, Message("this sheet is hidden, so it is not read"))
        else:
            yield Document(title, _read_worksheet(sheet, title, given, partial(notes.add, title)))


def _read_worksheet(sheet: Worksheet, name: str, given: Given, note: Note) -> DealsAndFaults:
    def sheet_rows() -> Iterator[SheetRow]:
        for row in sheet.rows:
            if sum(map(len, row.cells)) > LONGEST_TYPED_LINE:
                raise line_too_long(name, row.number, LONGEST_TYPED_LINE)
            yield SheetRow(row.number, row.cells, merged=row.merged)

    return sheets.read_rows(sheet_rows(), sheet.name, given, note)


def _members_of(archive: zipfile.ZipFile, name: str, given: Given, notes: Notes) -> Iterator[Document]:
    if {"mimetype", "[Content_Types].xml"} & {*archive.namelist()}:
        raise InputError(
            Message("{name} is an office document, but no .xlsx workbook; save it as .xlsx or CSV", name=name)
        )
    members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > MOST_ZIPPED_FILES or sum(member.file_size for member in members) > LARGEST_ZIP:
        raise InputError(
            Message(
                "{name} unpacks past the limit of {files:,} files and {limit:,} bytes",
                name=name,
                files=MOST_ZIPPED_FILES,
                limit=LARGEST_ZIP,
            )
        )
    for member in members:
        path = f"{name}/{member.filename}"
        if os.path.basename(path).startswith("."):
            notes.add(name, Message("hidden files are not read"))
        elif is_lock_file(path):
            notes.add(path, _LOCK_FILE_NOTE)
        else:
            yield Document(path, _read_member(archive, member, path, given, partial(notes.add, path)))


def _read_member(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, given: Given, note: Note
) -> DealsAndFaults:
    try:
        with archive.open(member) as file:
            yield from _read_text(file, name, given, note)
    except InputError:
        raise
    except _ZIP_ERRORS as error:
        raise InputError(Message("{name} cannot be unpacked: {error}", name=name, error=str(error))) from None
