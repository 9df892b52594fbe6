"""Conditions in SQL, as users type them."""

from collections.abc import Iterable, Mapping
from typing import Any

WhereLike = str | Iterable[str] | Mapping[Any, str] | None
"""`SEAT: CONDITION`, several of those, or conditions by seat."""


def sql_cause(error: Exception) -> str:
    """DuckDB's message in one line, without its quotation of the query."""
    return " ".join(str(error).split("\n\nLINE")[0].split())
