"""Python values as SQL literals, so that users' text stays text."""

from collections.abc import Sequence

Value = str | int | float | bool | None


def literal(value: Value | Sequence[Value]) -> str:
    """The SQL for a value, or for a list of values."""
    if value is None:
        return "null"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, Sequence):
        return f"[{', '.join(map(literal, value))}]"
    return str(value).lower()
