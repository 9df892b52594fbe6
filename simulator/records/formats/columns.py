"""Naming the columns of a table: by each heading, by the other headings, and by what stands below."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise, zip_longest

from simulator.cards.names import TEAM
from simulator.errors import InputError
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.records.formats import cells as read
from simulator.records.formats.facts import fact_names
from simulator.records.formats.headings import (
    DATES_IN_ORDER,
    FACT_COLUMNS,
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
    preference,
    without_hint,
)
from simulator.records.formats.remarks import OWN, REMARKS
from simulator.records.formats.standings import is_level, levels_run_on
from simulator.records.formats.values import as_integer, is_blank

MARGINS = ("gain", "score", "win_by", "snow", "quitter")
SIDE_FIELDS = ("result", "gain", "score", "total", "level")
SIDE_PLAYERS = frozenset(owned("players", owner) for pair in SIDE_PAIRS for owner in pair)
_SEAT_INITIALS = frozenset("senw")
_ONESELF = frozenset(("我", "自己", "本人", "me"))
_SHARE_WON_BY_THE_FIRST_OUT = 0.75
"""The least to expect. In Guandan that team wins every deal, and in Paoyao most."""
_POINTS_IN_THE_CARDS = range(0, 201, 5)


class Columns:
    """What each column holds, by its heading and, where that leaves a choice, by the `sample` of rows below."""

    def __init__(
        self, headings: list[str], sample: list[list[str]], given: GivenColumns, game: Game | None
    ) -> None:
        self.headings = headings
        """As they were typed."""
        self.names = [self._first_name(heading, given) for heading in headings]
        """The name of each column; empty for one of the user's own."""
        self._sample = sample
        self._given_columns = given
        self._given = {at for at, heading in enumerate(headings) if given.given_name(heading)}
        self.date_order = next((DATES_IN_ORDER[name] for name in self.names if name in DATES_IN_ORDER), None)
        """The order of day, month and year, if the user has given it."""
        self.names = ["date" if name in DATES_IN_ORDER else name for name in self.names]
        self.game = game or self._stated_game()
        self.is_export = self.has("paipu")
        self.players_in_headings: dict[int, str] = {}
        self.teams_in_headings: list[str] = []
        """The two teams' names, where they head the columns of running levels."""
        self.assumed_result: str | None = None
        """Whose a column of wins and losses is taken to be, in words, where its heading does not say."""
        self._number_repeated_headings()
        self._drop_lone_halves()
        self._drop_second_words()
        self._read_contents()
        self._read_levels_under_teams()
        self._read_wins_and_losses()
        self.has_card_points = self._drop_card_points()
        """Whether the sides' numbers are the points that they took. The team with fewer may have won."""
        self._drop_needless()

    def has(self, *names: str) -> bool:
        """Whether there is a column of any of these names."""
        return not set(names).isdisjoint(self.names)

    def sides_with(self, field: str) -> tuple[str, ...]:
        """The two sides of which there are columns of this field; empty if there are none."""
        return next((pair for pair in SIDE_PAIRS if self.has(*(owned(field, side) for side in pair))), ())

    def names_sides(self, pair: tuple[str, ...]) -> bool:
        """Whether both sides have a column for their name or their players."""
        return all(self.has(owner, owned("players", owner)) for owner in pair)

    def sample_of(self, *names: str) -> list[str]:
        """The sample's filled cells in the columns of these names."""
        return [cell for at, name in enumerate(self.names) if name in names for cell in self.sample_at(at)]

    def sample_at(self, at: int) -> list[str]:
        return [row[at] for row in self._sample if at < len(row) and not is_blank(row[at])]

    def by_name(self, cells: list[str]) -> dict[str, str]:
        """A row's cells by the names of their columns. The players of one side are joined."""
        row: dict[str, str] = {}
        for name, cell in zip_longest(self.names, cells[: len(self.names)], fillvalue=""):
            row[name] = row[name] + read.NEXT_CELL + cell if name in SIDE_PLAYERS and name in row else cell
        return row

    def _first_name(self, heading: str, given: GivenColumns) -> str:
        word = plain_heading(heading)
        # An initial is a seat only among all four: `n` alone is more likely a count.
        is_lone_initial = word in _SEAT_INITIALS and not _SEAT_INITIALS.issubset(
            map(plain_heading, self.headings)
        )
        is_own = is_lone_initial or word.startswith(OWN_PREFIX)
        name = given.given_name(heading) if is_own else given.name_of(heading)
        if not name and word in _ONESELF:
            seats = set(PLAYER_COLUMNS).intersection(map(given.name_of, self.headings))
            return "south" if seats == {"east", "north", "west"} else ""
        return "" if name == OWN else name

    def _stated_game(self) -> Game | None:
        with suppress(InputError, IndexError):
            return game_named(self.sample_of("game")[0])
        return None

    def _columns_of(self, name: str) -> list[int]:
        return [at for at, own in enumerate(self.names) if own == name]

    def _drop(self, *names: str) -> None:
        """Take the columns of these names as the user's own."""
        self.names = ["" if name in names else name for name in self.names]

    def _number_repeated_headings(self) -> None:
        """The same heading over several columns stands for the places of an order, or the players of a side."""
        for name in ("finish_order", *(owner for pair in SIDE_PAIRS for owner in pair)):
            columns = self._columns_of(name)
            is_repeated = len({plain_heading(self.headings[at]) for at in columns}) == 1
            if len(columns) > 1 and (is_repeated or self._given.issuperset(columns)):
                parts = PLACE_COLUMNS if name == "finish_order" else [owned("players", name)] * 2
                for at, part in zip(columns, parts, strict=False):
                    self.names[at] = part

    def _drop_lone_halves(self) -> None:
        """A column about one side counts only if the other side has one too, or it says whether that side won."""
        for pair in SIDE_PAIRS:
            lone = [] if pair == WINNERS_AND_LOSERS or self.names_sides(pair) else [*pair]
            lone += [owned("players", owner) for owner in lone]
            for field in SIDE_FIELDS:
                both = [owned(field, owner) for owner in pair]
                says_who_won = field == "result" and _most_are(read.is_result_or_mark, self.sample_of(*both))
                lone += [] if says_who_won or all(map(self.has, both)) else both
            for at, name in enumerate(self.names):
                if name in lone:
                    other = name_of(without_hint(self.headings[at]))
                    self.names[at] = "" if other == name or at in self._given else other

    def _drop_second_words(self) -> None:
        """Of two different headings for one column, keep the user's choice or else the more usual."""
        for name, count in Counter(self.names).items():
            if count > 1 and name not in ("", MATCH_OR_DEAL, *SIDE_PLAYERS):
                ranks = {
                    at: -1 if at in self._given else preference(self.headings[at])
                    for at in self._columns_of(name)
                }
                best = min(ranks, key=ranks.__getitem__)
                for at, rank in ranks.items():
                    if rank > ranks[best] or (name in REMARKS and at != best):
                        self.names[at] = ""

    def _read_contents(self) -> None:
        """Under the seats may stand hands or places, under `cards` whole hands, and beside a hand its result."""
        seats = {name: at for at, name in enumerate(self.names) if name in PLAYER_COLUMNS}
        under_seats = [cell for at in seats.values() for cell in self.sample_at(at)]
        field = "hand" if _most_are(read.is_hand, under_seats) else None
        if _most_are(read.is_place, under_seats) and not self._may_number_players(seats):
            field = "place"
        for seat, at in seats.items():
            if field:
                self.names[at] = owned(field, seat)
                self._take_player_in_heading(PLAYER_COLUMNS.index(seat), self.headings[at])
        may_be_hands = not self.has("kind", "turn", "play_rank", "hand")
        if may_be_hands and _most_are(read.is_hand, self.sample_of("cards")):
            self.names[self.names.index("cards")] = "hand"
        if not self.has("final") and _most_are(read.is_final, self.sample_of("outcome")):
            self.names[self.names.index("outcome")] = "final"
        may_be_own = self.has("hand") and not self.has("own_result")
        if may_be_own and _most_are(read.is_result, self.sample_of("outcome")):
            self.names[self.names.index("outcome")] = "own_result"

    def _read_wins_and_losses(self) -> None:
        """Without hands, 胜负 or 结果 may name the team that won, or say whether the first team did."""
        if self.has("hand", "cards", "winner", "finish_order", "first") or self.sides_with("result"):
            return
        for at in self._columns_of("own_result") + self._columns_of("outcome"):
            cells = self.sample_at(at)
            # Under 结果, 0 and 1 may be teams.
            is_result = read.is_result if self.names[at] == "outcome" else read.is_result_or_mark
            has_other_numbers = any(as_integer(cell) not in (None, 0, 1) for cell in cells)
            if _most_are(is_result, cells) and not has_other_numbers and (first := self._first_team()):
                side, team = first
                self.names[at] = owned("result", side)
                self.assumed_result = Message(
                    "the column {cell} is taken as the result of {team}", cell=self.headings[at], team=team
                )
                return
            if not self.has("outcome") and _most_are(read.names_a_side, cells):
                self.names[at] = "outcome"

    def _first_team(self) -> tuple[str, str] | None:
        """The seated team that stands first, or else team A: its side, and its name for a note."""
        if (
            self.names_sides(SEATED_SIDES)
            or self.has(*PLAYER_COLUMNS)
            or self.sides_with("level") == SEATED_SIDES
        ):
            return SEATED_SIDES[self.first_side()], TEAM[self.first_side()]
        if self.names_sides(LISTED_SIDES) or self.sides_with("level") == LISTED_SIDES:
            side = LISTED_SIDES[0]
            own = (side, owned("players", side), owned("level", side))
            return side, next(self.headings[at] for at, name in enumerate(self.names) if name in own)
        return None

    def first_side(self) -> int:
        """The side whose columns stand first."""
        levels = [owned("level", side) for side in SEATED_SIDES]
        for pair in (*SIDE_PAIRS, PLAYER_COLUMNS, levels):
            sides = {
                name: at % 2 for at, owner in enumerate(pair) for name in (owner, owned("players", owner))
            }
            if len({sides[name] for name in self.names if name in sides}) == 2:
                return next(sides[name] for name in self.names if name in sides)
        return 0

    def _may_number_players(self, seats: dict[str, int]) -> bool:
        """Whether 1 to 4 under the seats may be players. Places are needed for the result, or follow the winner."""
        rows = [row for row in map(self.by_name, self._sample) if all(row[seat].isdigit() for seat in seats)]
        if not rows or self.has("finish_order", "first"):
            return bool(rows)
        if not self.has("outcome", "quitter") and not (self.has("winner") and self.has(*MARGINS)):
            return False
        firsts = [[at for at, seat in enumerate(PLAYER_COLUMNS) if row.get(seat) == "1"] for row in rows]
        winners = [read.seats_in(row.get("winner", "")) for row in rows]
        agreeing = sum(bool(first) and first[0] in team for first, team in zip(firsts, winners, strict=True))
        never_change = all(first == firsts[0] for first in firsts)
        return never_change or agreeing < _SHARE_WON_BY_THE_FIRST_OUT * len(rows)

    def _take_player_in_heading(self, seat: int, heading: str) -> None:
        """Over places or hands, a heading may be the player's name, or have it in brackets as in 南(王芳)."""
        if read.is_name(name := _name_in_heading(heading)):
            self.players_in_headings[seat] = name

    def _read_levels_under_teams(self) -> None:
        """Running levels may stand right under two sides, or under the teams' own names."""
        choices = [
            (pair, [self.names.index(side) for side in pair])
            for pair in (SEATED_SIDES, LISTED_SIDES)
            if all(map(self.has, pair))
        ]
        has_sides = self.has(*PLAYER_COLUMNS, "loser") or any(map(self.names_sides, SIDE_PAIRS))
        unknown = [
            at for at, heading in enumerate(self.headings) if not has_sides and self._is_name(at, heading)
        ]
        choices += [(LISTED_SIDES, list(columns)) for columns in pairwise(unknown)]
        for pair, columns in [] if self.sides_with("level") or self.has("final") else choices:
            rows = [[row[at] if at < len(row) else "" for at in columns] for row in self._sample]
            are_levels = all(_most_are(is_level, self.sample_at(at)) for at in columns)
            has_no_result = not self.has(*MARGINS, "finish_order", "first")
            if are_levels and has_no_result and self._are_running(rows):
                for at, side in zip(columns, pair, strict=True):
                    self.names[at] = owned("level", side)
                break
        headings = [
            self.headings[self.names.index(owned("level", side))] for side in self.sides_with("level")
        ]
        names = list(map(_name_in_heading, headings))
        is_about_levels = any(name_of(heading).startswith("level") for heading in headings)
        if names and all(map(read.is_pair if is_about_levels else str.strip, names)):
            self.teams_in_headings = names

    def _is_name(self, at: int, heading: str) -> bool:
        is_unknown = not name_of(heading) and at not in self._given and not heading.startswith(OWN_PREFIX)
        return is_unknown and any(map(str.isalpha, heading)) and not is_level(heading)

    def _are_running(self, rows: list[list[str]]) -> bool:
        """Whether two columns hold running levels, where no heading says so. Gains and teams' numbers have a 1."""
        has_a_one = any(as_integer(cell) == 1 for row in rows for cell in row)
        has_levels = self.game is None or self.game.scores_in_levels
        return has_levels and not has_a_one and levels_run_on([rows], rows_are_deals=False)

    def _drop_needless(self) -> None:
        """Take as the user's own what this game has not, or what other columns say better."""
        if self.game:
            self._drop(*set(FACT_COLUMNS).difference(fact_names(self.game)))
            self._drop(*(() if self.game.has_tribute else ("resisted",)))
        if self._ranks_the_rows():
            self._drop("finish_order")
        if self.has("cards"):
            self._drop("hand", "outcome")
            self._drop(*(() if self.is_export else ("round",)))  # In a sheet of turns, 轮 is a trick.
        elif not self.has("hand"):
            self._drop(*TURN_COLUMNS)
        is_given = not self._given.isdisjoint(self._columns_of("own_result"))
        if not self.has("hand") or not (
            is_given or _most_are(read.as_own_result, self.sample_of("own_result"))
        ):
            self._drop("own_result")
        if self.has("hand") and not self.has("seat", "player", *PLAYER_COLUMNS):
            self._drop("outcome", "finish_order")  # These may be the player's own, as in 双下 or 头游.
        # Beside a finish order, First and Last are more likely somebody's own columns.
        if self.has("finish_order") or not self.has("first"):
            self._drop(*PLACE_COLUMNS)
        if self.has("finish_order", "second") or (self.has("winner") and self.has(*MARGINS)):
            self._drop("outcome")
        if self.has(*PLAYER_COLUMNS) or self.names_sides(SEATED_SIDES):
            self._drop(*LISTED_SIDES, *(owned("players", owner) for owner in LISTED_SIDES))

    def _drop_card_points(self) -> bool:
        """Take Paoyao's card points as the user's own columns. Says whether there are any."""
        if not (self.game and self.game.has_snow):
            return False
        rows = list(map(self.by_name, self._sample))
        finals = [read.split_final(cell) for cell in self.sample_of("final") if read.has_two_parts(cell)]
        of_points = ["final"] if _are_card_points(finals) else []
        for field in ("score", "total"):
            names = [owned(field, side) for side in self.sides_with(field)]
            if _are_card_points([[row[name] for name in names] for row in rows]):
                of_points += names
        self._drop(*of_points)
        return bool(of_points)

    def _ranks_the_rows(self) -> bool:
        """Whether 名次 counts up from 1, as in a table of standings."""
        ranks = [as_integer(cell) or 0 for cell in self.sample_of("finish_order")]
        return len(ranks) > 1 and ranks[0] == 1 and all(1 <= rank <= row for row, rank in enumerate(ranks, 1))


def _name_in_heading(heading: str) -> str:
    return hint_in(heading) if name_of(heading) else heading


def _are_card_points(rows: list[list[str]]) -> bool:
    """Whether two sides' numbers come in fives or make 200, and are not each deal's score under its winners alone."""
    numbers = [list(map(as_integer, row)) for row in rows]
    pairs = [pair for pair in numbers if pair and None not in pair]
    come_in_fives = all(points in _POINTS_IN_THE_CARDS for pair in pairs for points in pair)
    has_all_points = any(sum(filter(None, pair)) == _POINTS_IN_THE_CARDS[-1] for pair in pairs)
    return (come_in_fives or has_all_points) and any(map(all, pairs))


def _most_are(test: Callable[[str], object], cells: list[str]) -> bool:
    return bool(cells) and 2 * sum(bool(test(cell)) for cell in cells) >= len(cells)
