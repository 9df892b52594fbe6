"""Cutting lines into JSON documents, within the limits, and handing each to its platform's reader."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from simulator.errors import InputError, cause_of
from simulator.language import Message
from simulator.records.formats import botzone, kscb
from simulator.records.formats.deal_builder import FileError
from simulator.records.formats.items import TypedDeal, check_length
from simulator.records.formats.limits import DEEPEST_JSON, LONGEST_JSON
from simulator.records.formats.notes import Note, at_line
from simulator.referee.written import Fault

_START = re.compile(r'\s*(\[\s*(\{|$)|\{\s*("|$))')
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BRACKETS = re.compile(r"[\[\]{}]")


def starts_json(line: str) -> bool:
    """Whether a file's first line opens a JSON object, or a list of objects or lists."""
    return bool(_START.match(line)) or line.lstrip().startswith("[[")


def read(lines: Iterable[tuple[int, str]], note: Note) -> Iterator[TypedDeal | Fault]:
    """The deals in numbered lines of JSON. A document that cannot be read is one fault."""
    for index, (line, text) in enumerate(_documents(lines)):
        try:
            document = json.loads(text.rstrip())
        except ValueError as error:
            yield _syntax_fault(error, line)
            continue
        platform = next((platform for platform in (botzone, kscb) if platform.recognises(document)), None)
        if platform is None:
            reason = Message("this JSON is neither a Botzone match nor a KSCB record of Guandan")
            if not index:
                raise FileError(at_line(reason, line))
            yield Fault(reason, line=line)
            continue
        for record, log in platform.deals(document, partial(note, line=line)):
            record.line = line
            yield _filled(record, log, platform.fill)


def _syntax_fault(error: ValueError, first_line: int) -> Fault:
    if isinstance(error, json.JSONDecodeError):
        cause, line = error.msg, first_line + error.lineno - 1
    else:
        cause, line = Message("a number is too long"), first_line
    return Fault(Message("this is not valid JSON: {cause}", cause=cause), line=line)


def _filled(record: TypedDeal, log: Any, fill: Callable[[TypedDeal, Any], None]) -> TypedDeal:
    """The record, filled in from its log by the platform's `fill`. A log of the wrong shape spoils only this deal."""
    try:
        fill(record, log)
        check_length(record)
    except InputError as error:
        record.unreadable = Fault(cause_of(error))
    except KeyError as error:
        record.unreadable = Fault(Message("the log lacks {cause}", cause=str(error)[:40]))
    except (TypeError, ValueError, IndexError, AttributeError, RecursionError) as error:
        record.unreadable = Fault(
            Message("the log is not laid out as its platform's are ({cause})", cause=str(error)[:80])
        )
    return record


def _documents(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Each document, on one line or several, with the number of its first line."""
    held: list[str] = []
    start = depth = size = 0
    for number, line in lines:
        # In JSON Lines, one line that was cut short must not swallow the next.
        if held and line[:1] == held[0][:1] == "{":
            yield start, "\n".join(held)
            held = []
        if not held:
            if not line.strip():
                continue
            start = number
            depth = size = 0
        size += len(line) + 1
        if size > LONGEST_JSON:
            raise FileError(
                at_line(
                    Message("JSON longer than the limit of {limit:,} characters", limit=LONGEST_JSON), start
                )
            )
        for bracket in _BRACKETS.finditer(_STRING.sub("", line)):
            depth += 1 if bracket.group() in "[{" else -1
            if depth > DEEPEST_JSON:
                raise FileError(
                    at_line(
                        Message("JSON nested deeper than the limit of {limit} levels", limit=DEEPEST_JSON),
                        number,
                    )
                )
        held.append(line)
        if depth <= 0:
            yield start, "\n".join(held)
            held = []
    if held:
        yield start, "\n".join(held)
