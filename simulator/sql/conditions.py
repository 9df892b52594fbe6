"""Conditions in SQL as users type them, and those that a run sets for its seats' hands."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from simulator.cards.notation import parse_seat
from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.columns import Table
from simulator.schema.macros import Macro
from simulator.sql.allowed import check_allowed
from simulator.sql.causes import sql_cause
from simulator.sql.statements import RankAwareSql
from simulator.sql.syntax import sealed_connection

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

WhereLike = str | Iterable[str] | Mapping[Any, str] | None
"""`SEAT: CONDITION`, several of those, or conditions by seat."""


def condition_text(typed: object) -> str:
    """A typed condition with a Chinese keyboard's full-width signs and curly quotes made plain, outside quoted text."""
    if not isinstance(typed, str) or not typed.strip():
        raise InputError(Message("a condition is text in SQL, not {value}", value=repr(typed)))
    text = typed if "'" in typed else re.sub("[‘’＇]", "'", typed)
    parts = re.split(r"('[^']*')", text)
    parts[::2] = (unicodedata.normalize("NFKC", unquoted) for unquoted in parts[::2])
    return "".join(parts).strip()


def seat_conditions(where: WhereLike, hands: Table) -> dict[str, str]:
    """Each named seat's condition on the table `hands`, as a manifest keeps it.

    Comparisons of ranks are kept as they are rewritten, so that the manifest says exactly which deals were taken.
    """
    by_seat: dict[int, list[str]] = {}
    for typed_seat, typed in _seats_and_conditions(where):
        seat = parse_seat(typed_seat)
        text = condition_text(typed)
        try:
            condition, _ = RankAwareSql({}, ()).expression(text, hands)
        except InputError as error:
            raise _error_of_seat(seat, error) from None
        by_seat.setdefault(seat, []).append(condition)
    return {
        str(seat): parts[0] if len(parts) == 1 else " and ".join(f"({part})" for part in parts)
        for seat, parts in sorted(by_seat.items())
    }


def _seats_and_conditions(where: WhereLike) -> list[tuple[object, object]]:
    if where is None:
        return []
    if isinstance(where, Mapping):
        return list(where.items())
    pairs: list[tuple[object, object]] = []
    for typed in where if isinstance(where, Iterable) and not isinstance(where, str) else [where]:
        parts = (
            re.fullmatch(r"\s*(\w+)\s*[:：](?!:)(.*)", typed, re.DOTALL) if isinstance(typed, str) else None
        )
        if parts is None:
            raise InputError(
                Message(
                    'where takes SEAT: CONDITION, such as "0: natural_bombs >= 2", not {value}',
                    value=repr(typed),
                )
            )
        pairs.append((parts[1], parts[2]))
    return pairs


class HandFilter:
    """Tests hands against the `seat_conditions` of a run. They are checked, as a manifest may hold them."""

    def __init__(self, conditions: Mapping[str, str], hands: Table, macros: Sequence[Macro]) -> None:
        for seat, condition in conditions.items():
            try:
                check_allowed(condition, [hands.name], macros)
            except InputError as error:
                raise _error_of_seat(seat, error) from None
        self._conditions = conditions
        self._select_list = hands.select_list()
        # A candidate for a deal has no id yet.
        self._columns = ", ".join(c.name for c in (*hands.shown, *hands.twins()) if c.name != "deal_id")
        self._connection = sealed_connection()
        for macro in macros:
            self._connection.execute(macro.statement())

    def meets(self, seat: str, stored_hands: "pa.Table") -> "np.ndarray":
        """For each of a seat's hands, given as they are stored, whether it meets the seat's condition."""
        import duckdb
        import numpy as np

        condition = self._conditions[seat]
        try:
            hands = self._connection.from_arrow(stored_hands).select(self._select_list)
            hands = hands.select(self._columns).set_alias("hands")
            test = duckdb.SQLExpression(condition)
            hands.filter(test)  # Refuses sums and windows, which are about more than one hand.
            answers = hands.select(test.alias("met"))
            if answers.types != ["BOOLEAN"]:
                raise _error_of_seat(
                    seat, Message("{condition} is neither true nor false", condition=condition)
                )
            return np.ma.filled(answers.fetchnumpy()["met"], False)
        except duckdb.Error as error:
            cause = Message(
                "{cause} (the columns are {columns})", cause=sql_cause(error), columns=self._columns
            )
            raise _error_of_seat(seat, cause) from None


def _error_of_seat(seat: int | str, cause: object) -> InputError:
    return InputError(Message("in the condition for seat {seat}: {cause}", seat=seat, cause=cause))
