"""The pieces of an answer for people, and how they look as plain text and as HTML."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from rich.cells import cell_len

from simulator.language import language


class TextColumn(NamedTuple):
    """A column of a table, as the text that people read."""

    heading: str
    cells: list[str]
    is_number: bool = False
    """Numbers line up on the right."""
    is_interval: bool = False
    """It holds the intervals of the column before it. A narrow page sets them under their estimates."""


TextTable = list[TextColumn]


class Verbatim(str):
    """A sentence that is never wrapped, such as a command to be copied."""


class Passage(NamedTuple):
    """A title, some sentences and a table. Any of the three may be empty."""

    title: str = ""
    sentences: Sequence[str] = ()
    table: TextTable | None = None


def paragraph(sentences: Iterable[str]) -> str:
    """Join sentences, with the spaces that the current language puts between them."""
    return ("" if language() == "zh" else " ").join(sentences)


def rows_of(table: TextTable) -> list[tuple[str, ...]]:
    """The cells of a table row by row, without the headings."""
    return list(zip(*(column.cells for column in table), strict=True))


def aligned_lines(table: TextTable) -> list[str]:
    """Lay a table out for a terminal. Columns are as wide as their cells, so no number is cut or folded."""
    # Chinese consoles draw a box-drawing line twice as wide.
    dash = "-" if language() == "zh" else "─"
    columns = []
    for column in table:
        width = max(map(cell_len, [column.heading, *column.cells]))
        padded = []
        for cell in (column.heading, dash * width, *column.cells):
            gap = " " * (width - cell_len(cell))
            padded.append(gap + cell if column.is_number else cell + gap)
        columns.append(padded)
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]


def as_text(passages: Iterable[Passage]) -> str:
    """Plain text, with a line for each sentence and a blank line between passages."""
    blocks = []
    for title, sentences, table in passages:
        blocks.append("\n".join(filter(None, (title, *sentences))))
        blocks.append("\n".join(aligned_lines(table or [])))
    return "\n\n".join(filter(None, blocks))


def as_html(passages: Iterable[Passage]) -> str:
    """HTML for a notebook."""
    parts = []
    for title, sentences, table in passages:
        if title:
            parts.append(f"<h4>{escape(title)}</h4>")
        parts += [f"<p>{escape(sentence)}</p>" for sentence in sentences]
        if table:
            headings = _html_row(table, "th", [column.heading for column in table])
            body = "".join(_html_row(table, "td", row) for row in rows_of(table))
            parts.append(f"<table><thead>{headings}</thead><tbody>{body}</tbody></table>")
    return "\n".join(parts)


def _html_row(table: TextTable, tag: str, texts: Sequence[str]) -> str:
    cells = []
    for column, text in zip(table, texts, strict=True):
        side = "right" if column.is_number else "left"
        cells.append(f'<{tag} style="text-align: {side}">{escape(text)}</{tag}>')
    return f"<tr>{''.join(cells)}</tr>"
