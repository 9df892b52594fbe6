"""DuckDB's errors in one line. The commonest become messages, which can be said in Chinese."""

import re
from string import Formatter

from simulator.cards.names import either
from simulator.language import Message

_BLANKS = {"name": "", "other": "", "cause": ""}

# Each is DuckDB's own English, word for word. Of two that fit, the first counts.
_KNOWN = (
    Message("{cause} Candidate bindings: {other}", **_BLANKS),
    Message("{cause} Candidate tables: {other}", **_BLANKS),
    Message("{cause} Candidate functions: {other}", **_BLANKS),
    Message("{cause} Did you mean {other}?", **_BLANKS),
    Message("Binder Error: Referenced column {name} not found in FROM clause!", **_BLANKS),
    Message(
        "Binder Error: Referenced column {name} was not found because the FROM clause is missing", **_BLANKS
    ),
    Message("Binder Error: Referenced table {name} not found!", **_BLANKS),
    Message("Binder Error: Table {name} does not have a column named {other}", **_BLANKS),
    Message("Binder Error: Ambiguous reference to column name {name} (use: {other})", **_BLANKS),
    Message(
        "Binder Error: column {name} must appear in the GROUP BY clause or must be part of an aggregate function."
        " Either add it to the GROUP BY list, or use {other} if the exact value of {name} is not important.",
        **_BLANKS,
    ),
    Message(
        "Binder Error: No function matches the given name and argument types {name}."
        " You might need to add explicit type casts.",
        **_BLANKS,
    ),
    Message("Catalog Error: Table with name {name} does not exist!", **_BLANKS),
    Message("Catalog Error: Scalar Function with name {name} does not exist!", **_BLANKS),
    Message("{cause} when casting from source column {name}", **_BLANKS),
    Message("Conversion Error: Could not convert string {name} to {other}", **_BLANKS),
    Message("Parser Error: syntax error at or near {name}", **_BLANKS),
    Message("Parser Error: unterminated string literal", **_BLANKS),
)

_LONGEST_KNOWN = 4000
"""A longer text quotes some huge value, and would take long to match."""


def sql_cause(error: Exception, *, with_candidates: bool = True) -> str:
    """DuckDB's message in one line, without its quotation of the query.

    Without `with_candidates`, its guesses at a column that it cannot find are left out too.
    """
    text = " ".join(str(error).split("\n\nLINE")[0].split())
    return as_message(text if with_candidates else text.split(" Candidate bindings")[0])


def as_message(text: str) -> str:
    """The text of an error of DuckDB's as a `Message`, if it fits a known template."""
    if len(text) > _LONGEST_KNOWN:
        return text
    for known in _KNOWN:
        if match := re.fullmatch(_pattern(known.template), text):
            values = match.groupdict()
            if "cause" in values:
                values["cause"] = as_message(values["cause"])
            if "(use: {other})" in known.template:
                values["other"] = either(values["other"].split(" or "))
            return Message(known.template, **values)
    return text


def _pattern(template: str) -> str:
    """The regular expression for a template, with a named group for each blank."""
    pattern = ""
    for literal, blank, _, _ in Formatter().parse(template):
        pattern += re.escape(literal)
        if blank:
            pattern += f"(?P={blank})" if f"(?P<{blank}>" in pattern else f"(?P<{blank}>.+?)"
    return pattern
