"""Who played, from a row of a score sheet in any layout, and which team or seats a cell names.

Players whose seats are not known are put in stand-in seats, side 0 as South and North, so that the rest of the
import is the same for all. The deal is marked, and those seats are never stored.
"""

from simulator.cards import SEATS
from simulator.cards.notation import excerpt
from simulator.errors import InputError
from simulator.language import Message
from simulator.records.formats import cells
from simulator.records.formats.deal_builder import DealBuilder
from simulator.records.formats.facts import gain_in
from simulator.records.formats.headings import (
    LISTED_SIDES,
    PLACE_COLUMNS,
    PLAYER_COLUMNS,
    SEATED_SIDES,
    WINNERS_AND_LOSERS,
    owned,
    plain_heading,
)
from simulator.records.formats.layout import Layout
from simulator.records.formats.remarks import (
    RESULT_OF,
    SEATS_TAG,
    TEAM_NAMES,
    UNKNOWN,
)
from simulator.records.formats.seats import read_players
from simulator.records.formats.values import as_integer, is_blank, plain_number, plain_word

Row = dict[str, str]
"""A row's cells by the names of their columns."""

_SIDES_OF_LINEUP = {"seats": SEATED_SIDES, "teams": LISTED_SIDES, "winners": WINNERS_AND_LOSERS}


class TeamReader:
    """Gives a `DealBuilder` the players of the rows of one table, and knows the teams of the latest row."""

    def __init__(self, builder: DealBuilder, layout: Layout) -> None:
        self._builder = builder
        self._layout = layout
        self.sides = _SIDES_OF_LINEUP.get(layout.lineup or "", ())
        """The two sides that the table's columns name; empty if it has no such columns."""
        if not layout.names_sides(self.sides):
            self.sides = ()
        self.team_names = ["", ""]
        """Each side's own name in the row, if it has one."""
        has_player_columns = layout.has(*PLAYER_COLUMNS, *(owned("players", side) for side in self.sides))
        self._names_pairs = not has_player_columns and any(map(cells.is_pair, layout.sample_of(*self.sides)))
        self.first_written = 0
        """The side that the row names first."""
        self._side_headings = {
            plain_heading(heading): self.sides.index(name)
            for name, heading in zip(layout.names, layout.headings, strict=True)
            if name in self.sides and self.sides != WINNERS_AND_LOSERS
        }
        winners = layout.sample_of("winner") + [
            cells.split_outcome(cell)[0] for cell in layout.sample_of("gain", "outcome")
        ]
        self._has_side_words = layout.lineup != "seats" and any(
            cells.side_named(cell) is not None for cell in winners
        )
        # Where the second side stands first, 1 may be either.
        numbers = set() if layout.first_side() else set(map(as_integer, winners))
        self._side_numbers = () if (0 in numbers) == (2 in numbers) else (0, 1) if 0 in numbers else (1, 2)
        """The numbers by which the table calls its two teams, where it shows them."""
        self._has_seats = layout.lineup == "seats" or (layout.lineup is None and not self._has_side_words)

    def take_players(self, row: Row, teams_above: Row) -> None:
        """Name the players, from the row or from above the table. An empty name leaves the last one in its seat."""
        for seat, name in enumerate(PLAYER_COLUMNS):
            if row.get(name):
                self._builder.name_player(seat, row[name])
        if self._layout.lineup == "order":
            self._take_sides(self._sides_in_order(row))
        elif self.sides:
            as_written = [_side_in(row, owner) for owner in self.sides]
            sides = self._in_stored_order(row, as_written) if self.sides == WINNERS_AND_LOSERS else as_written
            self.first_written = sides.index(as_written[0])
            self._take_sides(sides)
        elif teams_above and not self._layout.has(*PLAYER_COLUMNS):
            self._has_seats = tuple(teams_above) == SEATED_SIDES
            self._take_sides([_side_in(teams_above, side) for side in teams_above])
        for tag, name in zip(TEAM_NAMES, self.team_names, strict=True):
            self._builder.remark(tag, name)
        has_only_teams = any(self.team_names) and not any(self._builder.players)
        is_one_deal = self._layout.unit not in ("match", "unknown")
        if not self._has_seats or has_only_teams or not is_one_deal:
            self._builder.remark(SEATS_TAG, UNKNOWN)
        if not is_one_deal:
            self._builder.remark(RESULT_OF, self._layout.unit)

    def lone_team_name(self) -> str | None:
        """A name in this row that is taken as a team's, although the table's other cells name two players."""
        return next(filter(None, self.team_names), None) if self._names_pairs else None

    def _take_sides(self, sides: list[tuple[str, list[str]]]) -> None:
        self.team_names = [name for name, _ in sides]
        for side, (_, players) in enumerate(sides):
            if players or not self._layout.has(*PLAYER_COLUMNS):
                for seat, player in zip((side, side + 2), [*players, "", ""], strict=False):
                    self._builder.name_player(seat, player)

    def _in_stored_order(self, row: Row, sides: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
        """The winners and the losers as sides 0 and 1. Unless the row says which is which, their names decide.

        So the sides stay the same through a match, and side 0 wins no more often than side 1.
        """
        said = (row.get("winner", ""), *(cells.split_outcome(row.get(n, ""))[0] for n in ("gain", "outcome")))
        for side in map(cells.side_named, said if self._has_side_words else ()):
            if side is not None:
                return sides[::-1] if side else sides
        return sorted(sides, key=lambda side: (sorted(map(plain_word, side[1])), side[0]))

    def _sides_in_order(self, row: Row) -> list[tuple[str, list[str]]]:
        """The two sides, from the four names of a finish order. The gain or the winners show who are partners."""
        if "finish_order" in row:
            names = cells.names_in_order(row["finish_order"])
        else:
            names = [row[place] for place in PLACE_COLUMNS if not is_blank(row.get(place, ""))]
        margin = cells.split_outcome(row.get("gain") or row.get("outcome", ""))[1]
        if len(names) == SEATS and (gain := gain_in(plain_word(margin))):
            winners = [0, SEATS - gain]
        else:
            winners = read_players(plain_word(cells.without_win(row.get("winner", ""))), names) or []
        if len(names) != SEATS or len(winners) != 2:
            raise InputError(
                Message(
                    "without seats, the order must name all four players, and the gain or the winners must show who"
                    " are partners"
                )
            )
        losers = [name for at, name in enumerate(names) if at not in winners]
        return self._in_stored_order(row, [("", [names[at] for at in winners]), ("", losers)])

    def team_in(self, cell: str) -> int:
        """The side that a cell names: by its name, its players, its seats, or a word such as 甲 or 蓝队."""
        names = list(map(plain_word, self.team_names))
        for word in dict.fromkeys((plain_word(cell), plain_word(cells.without_win(cell)))):
            if word and names.count(word) == 1:
                return names.index(word)
        if (heading := plain_heading(cells.without_win(cell))) in self._side_headings:
            return self._side_headings[heading]
        if self._has_seats:
            return self._builder.read_fact("winner", cell)
        for typed in (cell, cells.without_win(cell)):
            seats = read_players(plain_word(plain_number(typed)), self._builder.players) or []
            if len(teams := {seat % 2 for seat in seats}) == 1:
                return teams.pop()
        if (side := cells.side_named(cell)) is not None:
            return side
        if (number := as_integer(cell)) in self._side_numbers:
            return self._side_numbers.index(number)
        raise InputError(
            Message(
                "{cell} is neither of this row's teams; give a team's name or players", cell=excerpt(cell)
            )
        )

    def seats_in(self, cell: str) -> list[int]:
        """The seats that a finish order lists."""
        if self._has_seats:
            return self._builder.read_fact("finish_order", cell)
        if (seats := read_players(plain_word(cell), self._builder.players)) is None:
            raise InputError(
                Message(
                    "without seats, an order lists this row's players by name; not {cell}", cell=excerpt(cell)
                )
            )
        return seats


def _side_in(row: Row, owner: str) -> tuple[str, list[str]]:
    """A side's own name and its players, either of which may be empty."""
    cell = row.get(owner, "")
    if owned("players", owner) in row:
        return ("" if is_blank(cell) else cell), cells.names_in_pair(row[owned("players", owner)])
    names = cells.names_in_pair(cell)
    return ("", names) if len(names) != 1 else (names[0], [])
