"""The studies' SQL: the questions in the folder `sql`, and the form in which a table shows its query."""

import textwrap
from collections.abc import Mapping, Sequence
from importlib.resources import files

from simulator.games import Game

_WIDTH = 100


def question_sql(game: Game, question: str) -> str:
    """The text of a question: the game's own, or else the one that games share."""
    folder = files("analytics.studies") / "sql"
    own = folder / game.name / f"{question}.sql"
    return (own if own.is_file() else folder / f"{question}.sql").read_text(encoding="utf-8").strip()


def with_steps(steps: Mapping[str, str], select: str) -> str:
    """One query, in which each step can read the earlier ones by name, and `select` reads them all."""
    named = (f"{name} as (\n{textwrap.indent(sql, '    ')}\n)" for name, sql in steps.items())
    return f"with {', '.join(named)}\n{select}"


def explained(query: str, remark: str, python: Sequence[str]) -> str:
    """Head a query with a comment: a remark, and the lines of Python that make a table from the query."""
    lines = [*textwrap.wrap(remark, _WIDTH), "", *(f"    {line}" for line in python), ""]
    return "".join(f"-- {line}".rstrip() + "\n" for line in lines) + query


def estimate_call(dataset: str = "run", by: Sequence[str] = ()) -> str:
    """The line of Python that estimates the query's columns on a dataset."""
    return f"analytics.estimate({dataset}, query{_by(by)})"


def compare_call(dataset: str, baseline: str, by: Sequence[str] = ()) -> str:
    """The line of Python that takes the query's columns on one dataset less those on another."""
    return f"analytics.compare({dataset}, {baseline}, query{_by(by)})"


def _by(keys: Sequence[str]) -> str:
    return f", by={list(keys)!r}" if keys else ""
