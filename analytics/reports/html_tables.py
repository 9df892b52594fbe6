"""Tables for the report, laid out so that a phone shows every estimate without scrolling."""

from typing import NamedTuple

from analytics.presentation.passages import TextColumn, TextTable

MOST_NARROW_KEYS = 2
LONGEST_NARROW_WORD = 14
"""A narrow page sets the keys in one column if they are more, or have a longer word."""


class HtmlColumn(NamedTuple):
    """A column, with its heading as the first of its cells."""

    cells: list[str]
    classes: str
    """`number` lines up on the right. `wide` and `narrow` are shown only on such a page."""
    under: list[str] | None = None
    """What a narrow page sets under each cell."""


def html_columns(table: TextTable, *, may_join_keys: bool = True) -> list[HtmlColumn]:
    """The table's columns, and those that take their place on a narrow page."""
    columns = [HtmlColumn([one.heading, *one.cells], "number" if one.is_number else "") for one in table]
    interval = next((place for place, one in enumerate(table) if one.is_interval), None)
    if interval is None:
        return columns
    estimate = interval - 1
    columns[estimate] = columns[estimate]._replace(under=columns[interval].cells)
    columns[interval] = columns[interval]._replace(classes="wide")
    words = [word for key in table[:estimate] for cell in key.cells for word in cell.split()]
    are_too_wide = estimate > MOST_NARROW_KEYS or any(len(word) > LONGEST_NARROW_WORD for word in words)
    if may_join_keys and are_too_wide:
        keys = [key._replace(classes=f"wide {key.classes}") for key in columns[:estimate]]
        return [*keys, _in_one_column(table[:estimate]), *columns[estimate:]]
    return columns


def _in_one_column(keys: list[TextColumn]) -> HtmlColumn:
    """Each row's keys as one cell. A key that is not a word is named by its heading."""
    named = [[cell if cell[:2].isalpha() else f"{key.heading} {cell}" for cell in key.cells] for key in keys]
    return HtmlColumn(["", *(" · ".join(row) for row in zip(*named, strict=True))], "narrow")
