"""Telling where each match of a sheet begins, from its number and from where and when it was played."""

from collections.abc import Hashable
from functools import lru_cache

from simulator.cards.notation import excerpt
from simulator.language import Message
from simulator.records.formats.dates import read_moment
from simulator.records.formats.deal_builder import DealBuilder
from simulator.records.formats.layout import NAME_COLUMNS, Layout
from simulator.records.formats.notes import Note
from simulator.records.formats.titles import read_title
from simulator.records.formats.values import (
    FORMULA_ERRORS,
    as_integer,
    is_blank,
    label_in,
    name_key,
    without_layout,
)


class MatchFinder:
    """Follows the rows of a sheet, and starts a match where one begins. An empty cell repeats the one above."""

    def __init__(self, builder: DealBuilder, note: Note, sheet_date: str) -> None:
        self.sheet_date = sheet_date
        """The date in the worksheet's name, if it has one."""
        self.label = ""
        self.doubt: str | None = None
        """Why the rows from here on may or may not be a new match."""
        self.title = ""
        self.teams: dict[str, str] = {}
        """The pairs that the title names, by their sides."""
        self.section: dict[str, str] = {}
        """The table, round, match and date that the titles above have named."""
        self._builder = builder
        self._note = note
        self._label_parts: dict[int, str] = {}
        self._occasion: dict[int, str] = {}
        """The table, round, date and event, by column."""
        self._last_number: int | None = None
        self._rows_in_round = 0
        self._rounds_are_deals = False
        self._last_section = self.section
        self._last_title = ""
        self._last_names: frozenset[str] = frozenset()
        self._is_below_header = False
        self._table: Hashable = None
        """What tells this table of the sheet from the others: its title and its first players."""

    @property
    def name(self) -> str:
        """The match's label, if it is a name that no id can keep."""
        is_name = len(self._label_parts) == 1 and as_integer(self.label) is None and self.label != "none"
        return self.label if is_name else ""

    def take_header(self, title: str) -> None:
        """Take the start of a table. A title that names nothing ends what the earlier ones named."""
        self._is_below_header = True
        if title:
            self.title = title
            self.section = (self.section | named) if (named := read_title(title)) else {}

    def take_remark(self, layout: Layout, title: str, cells: list[str]) -> None:
        """Take words that stand among the deals: the heading of a section, or the name of the next match."""
        self.title = title
        named = read_title(title)
        self.section = self.section | named
        if named.keys() <= {"match"}:
            self._read_label(layout, cells)

    def change_columns(self, layout: Layout) -> None:
        """Forget the cells of a table that had other columns."""
        self._label_parts = {}
        self._occasion = {}
        if self.label and not layout.match_columns:
            self.label = ""
            self.doubt = None
            self._builder.start_match("none")

    def take_row(self, layout: Layout, cells: list[str], row: dict[str, str], line: int) -> bool:
        """Start a match if this row begins one, and say whether it does. `row` has its cells by name."""
        label = self._read_label(layout, cells) if layout.match_columns else self.label_in_title(layout)
        if not label and layout.unit != "match":
            if layout.match_columns and not layout.is_export:
                self._note(Message("no match is given, so the deal is taken as independent"), line)
            return False
        changed = self._read_occasion(layout, cells)
        number = as_integer(label_in(row.get("deal_id", "")))
        names = frozenset(name_key(cell) for name, cell in row.items() if cell and name in NAME_COLUMNS)
        if label != self.label or layout.unit == "match":
            is_new = True
            self._point_out_slip(label, line)
        else:
            is_new = label != "none" and (
                self._starts_section(layout, number, names)
                or any(self._starts_match(layout, at, number) for at in changed)
            )
        if is_new or any(layout.occasion_columns[at] == "round" for at in changed):
            self._rows_in_round = 0
        self._rows_in_round += 1
        if self._is_below_header or layout.unit == "match":
            self._table = self.title, names
        if is_new:
            self.label = label
            self.doubt = None
            self._builder.start_match(label, self._occasion_of_match(layout))
        self._last_number = self._last_number if number is None else number
        self._last_names = names or self._last_names
        self._last_section = self.section
        self._last_title = self.title
        self._is_below_header = False
        return is_new

    def label_in_title(self, layout: Layout) -> str:
        """Without a column for it, a title names the match. So does one that names a table of numbered deals."""
        if layout.unit != "deal":
            return ""
        return self.section.get("match") or (self.section.get("table", "") if layout.has("deal_id") else "")

    def _starts_section(self, layout: Layout, deal_number: int | None, names: frozenset[str]) -> bool:
        """Whether a title or a further header starts a match. It may also be just the top of a page."""
        if self.section != self._last_section:
            return True
        is_numbered = deal_number is not None and self._last_number is not None
        starts_again = is_numbered and (deal_number or 0) <= (self._last_number or 0)
        if not self._is_below_header:
            return starts_again and not layout.match_columns
        has_other_players = bool(names and self._last_names) and 2 * len(names - self._last_names) >= len(
            names
        )
        if starts_again or (has_other_players and layout.unit == "deal"):
            return True
        if self.title != self._last_title and not is_numbered:
            self._doubt(Message("the title"))
        return False

    def _doubt(self, what_changes: str) -> None:
        self.doubt = Message(
            "{heading} changes within match {label}, so this may be a new match or the same one going on;"
            " give a new match a number of its own, or number the deals in a column deal (副)",
            heading=what_changes,
            label=excerpt(self.label),
        )

    def _read_label(self, layout: Layout, cells: list[str]) -> str:
        """Several columns, such as a round and a table, may name a match together."""
        for at in layout.match_columns:
            if at < len(cells) and cells[at]:
                self._label_parts[at] = label_in(cells[at])
        return "-".join(self._label_parts[at] for at in layout.match_columns if at in self._label_parts)

    def _read_occasion(self, layout: Layout, cells: list[str]) -> list[int]:
        """Take the row's table, round, date and event. Gives the columns that have changed."""
        changed = []
        for at, what in layout.occasion_columns.items():
            value = _occasion_in(cells[at], what) if at < len(cells) else ""
            if value:
                if self._occasion.get(at, value) != value:
                    changed.append(at)
                self._occasion[at] = value
        return changed

    def _starts_match(self, layout: Layout, at: int, deal_number: int | None) -> bool:
        """Whether a change in the column `at` starts a match, although the match's label stays the same."""
        what, heading = layout.occasion_columns[at], layout.headings[at]
        if what in ("table", "group"):
            return True
        if deal_number is not None and self._last_number is not None:
            return deal_number <= self._last_number
        if what != "round":
            self._doubt(heading)
            return False
        if self._rows_in_round > 1:
            self._note(Message("each new value of {cell} is taken to start a match", cell=heading))
            return True
        self._rounds_are_deals = True
        self._note(Message("the column {cell} is taken to number the deals", cell=heading))
        return False

    def _occasion_of_match(self, layout: Layout) -> Hashable:
        in_columns = tuple(
            self._occasion.get(at, "")
            for at, what in layout.occasion_columns.items()
            if not (what == "round" and self._rounds_are_deals)
        )
        return in_columns, self._table, tuple(self.section.values())

    def _point_out_slip(self, label: str, line: int) -> None:
        labels = {label, self.label} - {"", "none"} - FORMULA_ERRORS
        if len({as_integer(label) is None for label in labels}) > 1:
            self._note(
                Message("one match has a number and the next a name, or the reverse; they are taken as two"),
                line,
            )


@lru_cache(maxsize=1000)
def _occasion_in(cell: str, what: str) -> str:
    """A table, round or event in plain form, or the day of a date or a time. Empty if the cell gives none."""
    if is_blank(cell):
        return ""
    if what in ("date", "time"):
        moment = read_moment(cell)
        if moment.dates or what == "time":
            return " ".join(sorted(set(moment.dates.values())))
        return without_layout(moment.day_as_typed)
    return without_layout(label_in(cell))
