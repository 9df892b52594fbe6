"""The layout of a table on a sheet: what a row is, who is in it, and what the table lacks."""

import re
from difflib import get_close_matches
from typing import Literal

from simulator.cards import SEATS
from simulator.cards.names import listed
from simulator.cards.notation import excerpt
from simulator.games import GAMES, Game
from simulator.language import Message
from simulator.records.formats import cells as read
from simulator.records.formats.columns import MARGINS, SIDE_FIELDS, SIDE_PLAYERS, Columns
from simulator.records.formats.deal_builder import FileError
from simulator.records.formats.header_rows import with_owners
from simulator.records.formats.headings import (
    FACT_COLUMNS,
    FILE_COLUMNS,
    LISTED_SIDES,
    MATCH_OR_DEAL,
    OWN_PREFIX,
    PLACE_COLUMNS,
    PLAYER_COLUMNS,
    SEATED_SIDES,
    SIDE_PAIRS,
    TURN_COLUMNS,
    WINNERS_AND_LOSERS,
    GivenColumns,
    hint_in,
    name_of,
    owned,
    plain_heading,
)
from simulator.records.formats.notes import Note, at_line
from simulator.records.formats.remarks import OCCASIONS, REMARKS, remark_name
from simulator.records.formats.standings import GAINS, SCORES, is_of_one_deal, levels_run_on, totals_run_on

Unit = Literal["turn", "hand", "deal", "match", "unknown"]
"""What a row is. It is `unknown` where it says who won, but not whether that was a deal or a match."""
Lineup = Literal["seats", "teams", "winners", "order"]
"""How a row names its players: by their seats, as two teams, as winners and losers, or by the finish order alone."""

SEAT_PLACES = tuple(owned("place", seat) for seat in PLAYER_COLUMNS)
SEAT_HANDS = tuple(owned("hand", seat) for seat in PLAYER_COLUMNS)
ORDER_COLUMNS = ("finish_order", *PLACE_COLUMNS, *SEAT_PLACES)
CARD_COLUMNS = ("cards", "hand", *SEAT_HANDS)

_SIDES = (*SEATED_SIDES, *LISTED_SIDES)
_TEAMS = (*_SIDES, *(owned("players", side) for side in _SIDES))

NAME_COLUMNS = frozenset((*PLAYER_COLUMNS, "player", *_TEAMS))
RESULT_COLUMNS = frozenset(
    (
        *(*ORDER_COLUMNS, *MARGINS, *WINNERS_AND_LOSERS, owned("players", "winner"), "outcome", "final"),
        *(owned(field, owner) for field in SIDE_FIELDS for pair in SIDE_PAIRS for owner in pair),
    )
)

_DERIVED = frozenset(
    (
        *("trick", "n_cards", "cards_left", "wilds", "reports", "points", "team", "dataset"),
        *(twin.name for game in GAMES for table in game.tables.values() for twin in table.twins()),
    )
).difference(FACT_COLUMNS)
"""Columns of the views of turns and hands that follow from the others."""
_EASILY_MISSPELT = ("deal_id", "match_id", "ended_by", *FILE_COLUMNS, *PLAYER_COLUMNS, *FACT_COLUMNS)
_SCORES_OF_DEAL_AND_MATCH = ("gain", "total")
_PARTS_OF_A_MATCH = ("轮", "轮次", "桌", "桌号", "台号")
"""Beside a column of deals, these name the match."""


class Layout(Columns):
    """What follows from a table's columns: what a row is, how it names its players, and what is kept as tags."""

    def __init__(
        self, headings: list[str], sample: list[list[str]], given: GivenColumns, game: Game | None
    ) -> None:
        super().__init__(headings, sample, given, game)
        self.has_running_levels = self._levels_run_on()
        """Whether the deals' results follow from the teams' levels."""
        running_totals = self._running_totals()
        self.has_running_totals = bool(running_totals)
        """Whether the teams' scores add up from deal to deal. No result is taken from those."""
        self._drop(*running_totals)
        self.unit = self._find_unit()
        self.lineup = self._find_lineup()
        self.tag_columns = {at: name for at, name in enumerate(self.names) if name in REMARKS}
        """The columns that are kept in `tags`, with their names there."""
        self._name_match_and_deal()
        self._drop_what_the_unit_lacks()
        self._name_own_columns()
        self.match_columns = [at for at, name in enumerate(self.names) if name == "match_id"]
        self.read_columns = [at for at, name in enumerate(self.names) if name and name not in REMARKS]
        self.occasion_columns = {
            at: name
            for at, name in enumerate(self.names)
            if name in (*OCCASIONS, "time") and not self.is_export
        }
        """The columns that say where or when a match was played, and so can tell two of one number apart."""
        self.gives_only_winners = self.unit == "hand" and not self.has(*ORDER_COLUMNS, *MARGINS, "outcome")
        """Whether a winner beside the hands is too little to make a deal of them."""

    def repeating_columns(self, cells: list[str]) -> list[int]:
        """The columns in which an empty cell of this row repeats the one above.

        Unless a row is a deal, a team that stands alone may have had a bye.
        """
        if self.is_export:
            return []
        repeating = {*PLAYER_COLUMNS, "match_id", *OCCASIONS}
        if self.unit == "deal" or not any(cells[at] for at, name in enumerate(self.names) if name in _TEAMS):
            repeating.update(_TEAMS)
        return [at for at, name in enumerate(self.names) if name in repeating]

    def with_names(self, names: dict[str, str]) -> "Layout":
        """The layout if the user gave these headings these names too."""
        given = self._given_columns.with_names(names)
        return Layout(with_owners(self.headings, given), self._sample, given, self.game)

    def first_side_in_final(self) -> int | None:
        """The side that is first in a cell such as A:5, by its heading or else by the order of the columns.

        It is None under seats that begin with East or West, where the custom of South first may hold as well.
        """
        hint = re.split("[:比/-]", hint_in(self.headings[self.names.index("final")]))
        for pair in SIDE_PAIRS:
            if sorted(sides := list(map(name_of, hint))) == sorted(pair):
                return pair.index(sides[0])
        return None if self.first_side() and self.has(*PLAYER_COLUMNS) else self.first_side()

    def lacks(self) -> Literal["result", "winner", "players", "margin"] | None:
        """What the table needs and has no column for, if anything."""
        names_winner = self.has("winner", owned("players", "winner"), "outcome", "final", "quitter")
        if self.unit in ("turn", "hand") or self.has(*SEAT_PLACES):
            return None
        if self.has("finish_order", "first"):
            return "players" if self.lineup is None and self._has_only_names(*ORDER_COLUMNS) else None
        if not names_winner and not any(map(self.sides_with, SIDE_FIELDS)):
            return "winner" if self.has(*MARGINS) else "result"
        if self.lineup is None and self._has_only_names("winner", owned("players", "winner")):
            return "players"
        if self.lineup is None and self.unit != "deal":
            return "margin" if names_winner else "players"
        return None

    def check_headings(self, line: int) -> None:
        """Refuse a column that is there twice, and one of the user's own that looks like a misspelling."""
        absent = {*_EASILY_MISSPELT, *(TURN_COLUMNS if self.unit == "turn" else ())}.difference(self.names)
        for at, (name, heading) in enumerate(zip(self.names, self.headings, strict=True)):
            most = 2 if name in SIDE_PLAYERS else 1
            is_part = name == "match_id" and name_of(heading) != "match_id"
            if name and not is_part and self.names.count(name) > most:
                reason = Message(
                    "the column {name} is there twice, first as {cell}; if two tables stand side by side, put one"
                    " below the other",
                    name=name,
                    cell=excerpt(heading),
                )
                raise FileError(at_line(reason, line))
            if not name and at not in self._given and self._holds_further_hands(at):
                reason = Message(
                    'the column {cell} holds hands, but whose? Say so with --columns "{heading}=south" (or east,'
                    ' north, west), or keep it as a remark with "{heading}=tag"',
                    cell=excerpt(heading),
                    heading=heading[:40],
                )
                raise FileError(at_line(reason, line))
            word = plain_heading(heading)
            is_known = (
                name_of(heading) or at in self._given or word in _DERIVED or word.startswith(OWN_PREFIX)
            )
            if not is_known and (close := _misspelt(word, absent)):
                reason = Message(
                    'unknown column {cell} (did you mean {name}?); say what it is with --columns "{heading}={name}",'
                    ' or keep it as a remark with "{heading}=tag"',
                    cell=excerpt(heading),
                    heading=heading[:40],
                    name=close[0],
                )
                raise FileError(at_line(reason, line))

    def _holds_further_hands(self, at: int) -> bool:
        """Whether a column has hands, where some seats have their own column of them and others have not."""
        cells = self.sample_at(at)
        lacks_a_seat = self.has(*SEAT_HANDS) and not all(map(self.has, SEAT_HANDS))
        return lacks_a_seat and bool(cells) and all(map(read.is_hand, cells))

    def explain(self, note: Note, *, title_names_match: bool) -> None:
        """Name the columns that are only kept as tags, and say what had to be assumed."""
        own = [name for at, name in self.tag_columns.items() if name not in REMARKS and at not in self._given]
        if own and not self.is_export:
            note(Message("these columns are only kept as tags: {names}", names=listed(n[:40] for n in own)))
            if self.unit == "deal" and not (
                self.match_columns or title_names_match or self.has_running_levels
            ):
                note(Message("no column is headed match (场次), so the deals are taken as independent"))
        for at, heading in enumerate(self.headings):
            is_table = self.occasion_columns.get(at) in ("table", "group") and self.match_columns
            if self.unit == "match" or at in self._given:
                continue
            if is_table or (self.names[at] == "match_id" and name_of(heading) != "match_id"):
                note(Message("each new value of {cell} is taken to start a match", cell=heading))
            elif self.names[at] == "deal_id" and name_of(heading) == MATCH_OR_DEAL:
                note(Message("the column {cell} is taken to number the deals", cell=heading))
        if self.assumed_result:
            note(self.assumed_result)
        if self.players_in_headings or self.teams_in_headings:
            names = listed(self.teams_in_headings or self.players_in_headings.values())
            note(Message("the headings are taken to name the players: {names}", names=names))
        if self.unit == "match":
            note(Message("each row is taken as a whole match, of which no deals are known"))
        elif self.unit == "unknown" and self.sides_with("score"):
            as_deals, as_matches = map(self._scores_named, _SCORES_OF_DEAL_AND_MATCH)
            note(
                Message(
                    "the teams' scores may be a deal's or a match's, so each row counts only as a win or a loss; for"
                    ' deals give --columns "{as_deals}", and for matches --columns "{as_matches}"',
                    as_deals=as_deals,
                    as_matches=as_matches,
                )
            )
        elif self.unit == "unknown":
            note(
                Message(
                    "no column gives a deal's gain or score, so each row is kept only as a win or a loss; if one"
                    ' does, name it with --columns "HEADING={name}"',
                    name=self.game.score_column if self.game else "gain",
                )
            )

    def _scores_named(self, field: str) -> str:
        """The `--columns` that make the columns of the sides' scores those of another field."""
        return ",".join(
            f"{self.headings[self.names.index(owned('score', side))]}={owned(field, side)}"
            for side in self.sides_with("score")
        )

    def _has_margin(self) -> bool:
        return self.has(*MARGINS) or any(read.split_outcome(cell)[1] for cell in self.sample_of("outcome"))

    def _has_scores_of_each_deal(self) -> bool:
        """Whether the sides' numbers are like 3:0 and 0:2, in rows that are deals and have no other score."""
        is_numbered = self.has("final") and self.has("deal_id", MATCH_OR_DEAL)
        if self.has("gain", "score", *ORDER_COLUMNS) or not (is_numbered or self.has("snow", "win_by")):
            return False
        rows = [cells for run in self._runs_of("score") for cells in run if any(cells)]
        return bool(rows) and all(map(is_of_one_deal, rows))

    def _levels_run_on(self) -> bool:
        if (
            self.has(*CARD_COLUMNS, *ORDER_COLUMNS)
            or self.sides_with("gain")
            or self._has_scores_of_each_deal()
        ):
            return False
        names_winner = self.has("winner", owned("players", "winner"), "outcome") or self.sides_with("result")
        has_gains_only_at_times = self.has("gain") and 2 * len(self.sample_of("gain")) <= len(self._sample)
        if self._has_margin() and names_winner and not has_gains_only_at_times:
            return False
        has_levels = self.game is None or self.game.scores_in_levels
        return has_levels and levels_run_on(self._runs_of("level"), rows_are_deals=self.has("deal_id"))

    def _running_totals(self) -> list[str]:
        """The names of the columns in which the teams' scores add up from deal to deal."""
        has_only_numbers = self.game is not None and not self.game.scores_in_levels
        scores = SCORES if has_only_numbers else GAINS
        for field in ("total", "score"):
            names = [owned(field, side) for side in self.sides_with(field)]
            names = names or (["final"] if has_only_numbers and self.has("final") else [])
            may_be_of_one_deal = field == "score" or names == ["final"]
            if names and totals_run_on(self._runs_of(field), scores, may_be_of_one_deal=may_be_of_one_deal):
                return names
        return []

    def _runs_of(self, field: str) -> list[list[list[str]]]:
        """The sample's cells of a field of the two sides, in runs of rows that may be of one match."""
        runs: list[list[list[str]]] = []
        sides = self.sides_with(field)
        of_the_run: dict[str, str] = {}
        for row in map(self.by_name, self._sample):
            cells = [row[owned(field, side)] for side in sides]
            if not sides and read.has_two_parts(row.get("final", "")):
                cells = read.split_final(row["final"])
            teams = [row.get(side) or row.get(owned("players", side), "") for side in WINNERS_AND_LOSERS]
            if all(teams) and sides in ((), WINNERS_AND_LOSERS) and teams != sorted(teams):
                cells.reverse()
            stated = {
                name: cell for name, cell in row.items() if cell and name in (*NAME_COLUMNS, "match_id")
            }
            if not runs or any(of_the_run.get(name, cell) != cell for name, cell in stated.items()):
                runs.append([])
            of_the_run |= stated
            runs[-1] += [cells] if cells else []
        return runs

    def _find_unit(self) -> Unit:
        if self.has("cards", "hand"):
            return "turn" if self.has("cards") else "hand"
        if self.has_running_levels:
            self._drop(*self._side_columns("score", "total"))
            return "deal"
        if self._has_scores_of_each_deal():
            self._drop(*self._side_columns("total", "level"))
            return "deal"
        if self._has_margin() or self.has(*ORDER_COLUMNS):
            # Beside a deal's own result, what stands for each side is a running total.
            self._drop("final", *self._side_columns(*SIDE_FIELDS[1:]))
            return "deal"
        if self.has(*SEAT_HANDS):
            return "hand"
        if self.sides_with("gain") or (self.sides_with("score") and self.has("deal_id")):
            self._drop("final", *self._side_columns("total", "level"))
            return "deal"
        if self.has("deal_id"):
            self._drop("final", *self._side_columns("total", "level"))
        is_match = self.has("final") or self.sides_with("level") or self.sides_with("total")
        return "match" if is_match else "unknown"

    def _side_columns(self, *fields: str) -> list[str]:
        return [owned(field, owner) for field in fields for pair in SIDE_PAIRS for owner in pair]

    def _find_lineup(self) -> Lineup | None:
        if self.has(*PLAYER_COLUMNS) or self.names_sides(SEATED_SIDES):
            return "seats"
        if self.names_sides(LISTED_SIDES):
            return "teams"
        if self.teams_in_headings and self.sides_with("level"):
            return "seats" if self.sides_with("level") == SEATED_SIDES else "teams"
        if self.names_sides(WINNERS_AND_LOSERS) and not any(map(read.is_seats, self.sample_of("winner"))):
            return "winners"
        lists_all = self.has("last") or any(
            len(read.names_in_order(cell)) == SEATS for cell in self.sample_of("finish_order")
        )
        shows_partners = self.has("gain", "outcome", "winner")
        return "order" if lists_all and shows_partners and self._has_only_names(*ORDER_COLUMNS) else None

    def _has_only_names(self, *names: str) -> bool:
        """Whether the cells of these columns name people, where seats or teams would do."""
        filled = self.sample_of(*names)
        is_name = [
            any(map(str.isalpha, cell)) and not read.is_seats(cell) and read.side_named(cell) is None
            for cell in filled
        ]
        return bool(filled) and all(is_name) and not self.has("player", *SEAT_HANDS)

    def _name_match_and_deal(self) -> None:
        """Settle the headings whose meaning depends on whether another column numbers the deals."""
        candidates = self._columns_of(MATCH_OR_DEAL)
        self._drop(MATCH_OR_DEAL)
        if candidates and not self.has("deal_id") and self.unit != "match":
            self.names[candidates.pop()] = "deal_id"
        if self.has("deal_id") and self.unit == "deal":
            words = map(plain_heading, self.headings)
            candidates += [
                at for at, word in enumerate(words) if word in _PARTS_OF_A_MATCH and self.names[at]
            ]
        is_named = any(
            at in self._given or plain_heading(self.headings[at]).isascii()
            for at in self._columns_of("match_id")
        )
        for at in [] if is_named else candidates:
            self.names[at] = "match_id"

    def _drop_what_the_unit_lacks(self) -> None:
        if self.unit in ("match", "unknown"):
            self._drop(*set(FACT_COLUMNS) - {"winner"}, "ended_by", "resisted", "penalty")
        if self.has("hand") and not self.has("seat", *ORDER_COLUMNS, *MARGINS):
            self._drop("winner")  # It does not say whether the hand's own team won.
        if self.has(*ORDER_COLUMNS, "winner"):
            self._drop("own_result")
        elif self.has("own_result"):
            self._drop(*MARGINS, "outcome")
        has_result = self.has(*ORDER_COLUMNS, "quitter") or (
            self.has("winner") and self.has(*MARGINS, "outcome")
        )
        if self.unit == "unknown" or (self.unit == "hand" and not has_result):
            self._drop("match_id")

    def _name_own_columns(self) -> None:
        """Give each column of the user's own a name in `tags` that no other has."""
        for at, heading in enumerate(self.headings):
            is_derived = self.unit in ("turn", "hand") and (
                plain_heading(heading) in _DERIVED or (not self.names[at] and name_of(heading) == "round")
            )
            if is_derived:
                self.names[at] = ""
            elif not self.names[at] and (heading or self.sample_at(at)):
                stem = remark_name(re.sub(f"^{OWN_PREFIX}", "", heading)) or f"column {at + 1}"
                taken = set(self.tag_columns.values())
                names = (stem if number == 1 else f"{stem} {number}" for number in range(1, len(taken) + 2))
                self.tag_columns[at] = next(name for name in names if name not in taken)


def _misspelt(word: str, names: set[str]) -> list[str]:
    """The name that a word seems to misspell, if any. `scorer` and `month` are words of their own."""
    alike = [
        name for name in names if name[0] == word[:1] and not (word.startswith(name) or name.startswith(word))
    ]
    return get_close_matches(word, alike, n=1, cutoff=0.8)
