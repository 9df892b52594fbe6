"""Telling where each match of a sheet begins, from its number and from where and when it was played."""

import re

from simulator.cards.notation import excerpt, plain_text
from simulator.language import Message
from simulator.records.formats.deal_builder import DealBuilder
from simulator.records.formats.headings import Header
from simulator.records.formats.notes import Note
from simulator.records.formats.values import as_integer, is_blank, plain_number, without_layout

_ORDINAL = re.compile(r"第\s*([0-9]+)\s*[场局副把盘轮桌]?|([0-9]+)\s*[场局副把盘轮桌号]")
_TIME_OF_DAY = re.compile(r"[T\s]*[0-9]{1,2}:[0-9]{2}.*")
_FULL_DATE = re.compile(r"[0-9]{4}[-/.年][0-9]{1,2}[-/.月][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}")


def label_in(cell: str) -> str:
    """The number or name of a match or a deal: 第3副 is deal 3."""
    ordinal = _ORDINAL.fullmatch(plain_text(cell))
    return plain_number(ordinal[1] or ordinal[2] if ordinal else cell)


class MatchFinder:
    """Follows the rows of a sheet, and starts a match where one begins. An empty cell repeats the one above."""

    def __init__(self, builder: DealBuilder, note: Note) -> None:
        self.label = ""
        self.doubt: str | None = None
        """Why the rows from here on may or may not be a new match."""
        self._builder = builder
        self._note = note
        self._label_parts: dict[int, str] = {}
        self._occasion: dict[int, str] = {}
        """The table, round, date and event, by column."""
        self._last_number: int | None = None
        self._rows_in_round = 0
        self._rounds_are_deals = False

    def take_row(self, header: Header, cells: list[str], line: int) -> bool:
        """Start a match if this row begins one, and say whether it does."""
        if not header.match_columns:
            return False
        label = self._read_label(header, cells)
        changed = self._read_occasion(header, cells)
        number = as_integer(label_in(header.by_name(cells).get("deal_id", "")))
        if not label:
            is_new = False
            if not header.is_export:
                self._note(Message("no match is given, so the deal is taken as independent"), line)
        elif label != self.label:
            is_new = True
            self._point_out_slip(label, line)
        else:
            is_new = label != "none" and any(self._starts_match(header, at, number) for at in changed)
        if is_new or any(header.occasion_columns[at] == "round" for at in changed):
            self._rows_in_round = 0
        self._rows_in_round += 1
        if number is not None:
            self._last_number = number
        if is_new:
            self.label = label
            self.doubt = None
            self._builder.start_match(label, self._occasion_of_match(header))
        return is_new

    def _read_label(self, header: Header, cells: list[str]) -> str:
        """Several columns, such as a round and a table, may name a match together."""
        for at in header.match_columns:
            if at < len(cells) and cells[at]:
                self._label_parts[at] = label_in(cells[at])
        return "-".join(self._label_parts[at] for at in header.match_columns if at in self._label_parts)

    def _read_occasion(self, header: Header, cells: list[str]) -> list[int]:
        """Take the row's table, round, date and event. Gives the columns that have changed."""
        changed = []
        for at, what in header.occasion_columns.items():
            value = _occasion_in(cells[at], what) if at < len(cells) else ""
            if value:
                if self._occasion.get(at, value) != value:
                    changed.append(at)
                self._occasion[at] = value
        return changed

    def _starts_match(self, header: Header, at: int, deal_number: int | None) -> bool:
        """Whether a change in the column `at` starts a match, although the match's label stays the same."""
        what, heading = header.occasion_columns[at], header.headings[at]
        if what == "table":
            return True
        if deal_number is not None and self._last_number is not None:
            return deal_number <= self._last_number
        if what != "round":
            self.doubt = Message(
                "{heading} changes within match {label}, so this may be a new match or the same one going on;"
                " give a new match a number of its own, or number the deals in a column deal (副)",
                heading=heading,
                label=excerpt(self.label),
            )
            return False
        if self._rows_in_round > 1:
            self._note(Message("each new value of {cell} is taken to start a match", cell=heading))
            return True
        self._rounds_are_deals = True
        self._note(Message("the column {cell} is taken to number the deals", cell=heading))
        return False

    def _occasion_of_match(self, header: Header) -> tuple[str, ...]:
        return tuple(
            self._occasion.get(at, "")
            for at, what in header.occasion_columns.items()
            if not (what == "round" and self._rounds_are_deals)
        )

    def _point_out_slip(self, label: str, line: int) -> None:
        labels = {label, self.label} - {"", "none"}
        if len({as_integer(label) is None for label in labels}) > 1:
            self._note(
                Message("one match has a number and the next a name, or the reverse; they are taken as two"),
                line,
            )


def _occasion_in(cell: str, what: str) -> str:
    """A table, round or event in plain form, or the day of a date or a time. Empty if the cell gives none."""
    if is_blank(cell):
        return ""
    if what == "time":
        day = _FULL_DATE.search(plain_text(cell))
        return without_layout(day[0]) if day else ""
    if what == "date":
        return without_layout(_TIME_OF_DAY.sub("", plain_text(cell)))
    return without_layout(label_in(cell))
