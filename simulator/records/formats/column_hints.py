"""The message for a table that is not understood, with the `--columns` that its cells suggest."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from simulator.cards import SEATS
from simulator.cards.names import listed
from simulator.cards.notation import read_cards
from simulator.errors import InputError
from simulator.language import Message
from simulator.records.formats import cells
from simulator.records.formats.facts import CHINESE_LABELS, gain_in
from simulator.records.formats.headings import (
    LISTED_SIDES,
    PLACE_COLUMNS,
    PLAYER_COLUMNS,
    SEATED_SIDES,
    WINNERS_AND_LOSERS,
    name_of,
)
from simulator.records.formats.layout import NAME_COLUMNS, Layout
from simulator.records.formats.seats import as_seats
from simulator.records.formats.standings import is_level
from simulator.records.formats.values import as_integer, label_in, plain_word

_MOST_HEADINGS = 30
_WINNING = ("胜", "赢", "win", "won")
_LACKS = {
    "result": Message("the result: a finish order, or the winner and the gain or score; or else cards"),
    "winner": Message("the winner"),
    "margin": Message("the gain or score, or else the players"),
    "players": Message("the players, under their seats or as two teams"),
}
_EXAMPLES = {
    "result": ["finish_order"],
    "winner": ["winner"],
    "margin": ["gain"],
    "players": list(PLAYER_COLUMNS),
}


def not_understood(layout: Layout) -> Message:
    """Say which headings a table has, what it lacks, and which `--columns` would supply that."""
    lack = layout.lacks() or "result"
    headings = [heading for heading in layout.headings if heading]
    found = Message(
        "its headings are {headings}, and no column is known to give {lack}",
        headings=listed(heading[:40] for heading in headings[:_MOST_HEADINGS]),
        lack=_LACKS[lack],
    )
    if layout.has_running_totals and lack == "result":
        return Message(
            "{found}. Its scores seem to run on from deal to deal; add the winner (胜方) and the score (得分) of each"
            " deal, or if the rows are whole matches, number them in a column match (场次)",
            found=found,
        )
    if layout.has_card_points and lack == "result":
        return Message(
            "{found}. Its numbers seem to be the points of the cards, and the team with fewer may have won; add the"
            " winner (胜方) of each deal",
            found=found,
        )
    guesses = {layout.headings[at]: name for at, name in sorted(_Guesser(layout).guesses().items())}
    if guesses and layout.with_names(guesses).lacks() is None:
        return _suggestion(found, guesses)
    if lack == "result":
        found = Message(
            "{found}. A row must be a whole deal or match, with both teams, as under 胜方,负方,升级 or 胜方,负方,得分",
            found=found,
        )
    return Message(
        '{found}. Say which column does, as in --columns "{columns}"',
        found=found,
        columns=",".join(f"HEADING={name}" for name in _EXAMPLES[lack]),
    )


def _as_typed(guesses: dict[str, str]) -> str:
    return ",".join(f"{heading}={name}" for heading, name in guesses.items())


def _suggestion(found: Message, guesses: dict[str, str]) -> Message:
    """The `--columns` for some guesses. Four seats may go round the table, or have the partners side by side."""
    seats = [heading for heading, name in guesses.items() if name in PLAYER_COLUMNS]
    if len(seats) != SEATS:
        return Message(
            '{found}. To judge by the cells, this would do, if you agree: --columns "{columns}"',
            found=found,
            columns=_as_typed(guesses),
        )
    first, second, third, _ = seats
    return Message(
        "{found}. The cells do not show who are partners. If {first} plays with {second}, give --columns"
        ' "{side_by_side}"; if with {third}, give --columns "{round_the_table}"',
        found=found,
        first=first,
        second=second,
        third=third,
        side_by_side=_as_typed(guesses | {second: guesses[third], third: guesses[second]}),
        round_the_table=_as_typed(guesses),
    )


class _Guesser:
    """Guesses what the columns with unknown headings hold. The guesses are only ever shown to the user."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._guesses: dict[int, str] = {}
        self._open = {
            at: layout.sample_at(at)
            for at, heading in enumerate(layout.headings)
            if heading
            and not layout.names[at]
            and name_of(heading) in ("", "player")
            and layout.sample_at(at)
        }

    def guesses(self) -> dict[int, str]:
        """The likely name of some columns, by index."""
        self._guess_players()
        self._guess("hand", cells.is_hand)
        self._guess("finish_order", self._is_order)
        self._guess("winner", self._is_team)
        self._guess_scores_of_seats()
        if "gain_south_north" not in self._guesses.values():
            self._guess_margin()
        if {"finish_order", "gain", "score", "gain_south_north"}.isdisjoint(self._guesses.values()):
            self._guess_results_of_sides()
        self._guess("level", is_level, hints=("级", "level"))
        self._guess("match", _is_count, hints=("场", "局", "赛", "match", "game"), rises=True)
        self._guess("deal", _is_count, hints=("副", "把", "deal", "hand", "board"))
        if "hand" in self._guesses.values():
            self._guess("seat", lambda cell: len(as_seats(plain_word(cell)) or ()) == 1)
        self._guess("cards", _is_play, hints=("牌", "card", "play"))
        return self._guesses

    def _guess(
        self, name: str, fits: Callable[[str], object], hints: tuple[str, ...] = (), rises: bool = False
    ) -> None:
        """Give the name to the last column in which every cell fits. Its heading must hold one of any `hints`."""
        if self._layout.has(name_of(name)):
            return
        for at, column in reversed(self._open.items()):
            is_hinted = not hints or any(hint in self._layout.headings[at].lower() for hint in hints)
            if is_hinted and all(map(fits, column)) and (not rises or _never_falls(column)):
                self._take({at: name})
                return

    def _take(self, guesses: dict[int, str]) -> None:
        self._guesses |= guesses
        self._open = {at: column for at, column in self._open.items() if at not in guesses}

    def _where(self, fits: Callable[[str], object]) -> list[int]:
        return [at for at, column in self._open.items() if all(map(fits, column))]

    def _guess_players(self) -> None:
        """Four columns of names or places side by side are the seats, and four of seats the places. Two are teams."""
        if self._layout.lineup:
            return
        singles = [at for at in self._where(_is_name) if at not in self._where(cells.is_result)]
        has_directions = self._where(lambda cell: len(cells.seats_in(cell)) > 1)
        sides: tuple[str, ...] = SEATED_SIDES if has_directions else LISTED_SIDES
        pairs = self._where(_is_pair)
        if any(
            hint in self._layout.headings[at].lower() for at in (pairs or singles)[:1] for hint in _WINNING
        ):
            sides = WINNERS_AND_LOSERS
        for columns, names in (
            (singles, (sides[0], *sides, sides[1]) if sides == WINNERS_AND_LOSERS else PLAYER_COLUMNS),
            (self._where(lambda cell: len(cells.seats_in(cell)) == 1), PLACE_COLUMNS),
            (self._where(cells.is_place), PLAYER_COLUMNS),
            (self._where(cells.is_hand), PLAYER_COLUMNS),
        ):
            for start in columns:
                if set(run := range(start, start + SEATS)).issubset(columns) and self._differ_in_each_row(
                    run
                ):
                    self._take(dict(zip(run, names, strict=True)))
                    return
        if not pairs and len(singles) == SEATS and singles[1::2] == [at + 1 for at in singles[::2]]:
            self._take(dict(zip(singles, [f"{side}_{n}" for side in sides for n in (1, 2)], strict=True)))
        elif len(teams := pairs or singles) > 1:
            self._take(dict(zip(teams, sides, strict=False)))

    def _differ_in_each_row(self, columns: range) -> bool:
        return all(
            len(set(row)) == len(row) for row in zip(*(self._open[at] for at in columns), strict=False)
        )

    def _guess_results_of_sides(self) -> None:
        """Two columns of W and L, or of levels, beside two teams."""
        if self._people():
            for field, fits in (("result", cells.is_result), ("level", is_level)):
                if len(columns := self._where(fits)) == len(LISTED_SIDES):
                    self._take({at: f"{field}_{side}" for at, side in zip(columns, "ab", strict=True)})

    def _guess_scores_of_seats(self) -> None:
        """Where each seat has a column of what it won or lost, those of South and East stand for the teams."""
        numbers = self._where(lambda cell: as_integer(cell) is not None)
        by_seat = {
            name_of(re.split(r"[\s_]|(?<=[南东北西])", self._layout.headings[at])[0]): at for at in numbers
        }
        if "south" not in by_seat or "east" not in by_seat:
            return
        south, east = by_seat["south"], by_seat["east"]
        rows = zip(self._open[south], self._open[east], strict=False)
        if all(as_integer(own) == -(as_integer(other) or 0) for own, other in rows):
            self._take({south: "gain_south_north", east: "gain_east_west"})

    def _guess_margin(self) -> None:
        game = self._layout.game
        if game and game.has_snow:
            self._guess("snow", lambda cell: cell.endswith("雪"))
            self._guess("win_by", CHINESE_LABELS.get)
            self._guess("score", lambda cell: as_integer(cell) in range(1, 5), hints=("分", "score", "p"))
        elif "finish_order" not in self._guesses.values() or not self._people():
            self._guess("gain", _is_gain, hints=("升", "级", "gain", "up", "level"))
        names = {*self._guesses.values(), *self._layout.names}
        if "winner" in names and names.isdisjoint(
            ("finish_order", "first", "hand", "gain", "score", "win_by", "loser")
        ):
            self._guess(game.score_column if game else "gain", _is_gain)

    def _people(self) -> list[str]:
        """The players and teams that the sample names."""
        columns = [at for at, name in enumerate(self._layout.names) if name in NAME_COLUMNS]
        columns += [at for at, name in self._guesses.items() if name in NAME_COLUMNS]
        typed = [cell for at in columns for cell in self._layout.sample_at(at)]
        return [name for cell in typed for name in cells.names_in_order(cell)]

    def _named_in(self, cell: str) -> int:
        people = self._people()
        return sum(name in people for name in cells.names_in_order(cell))

    def _is_order(self, cell: str) -> bool:
        """An order of two is told from a team by its spaces, or by other cells of its column."""
        count = max(len(cells.seats_in(cell)), self._named_in(cell))
        is_full = len(cells.names_in_order(cell)) == SEATS and not self._people()
        return is_full or count > 2 or (count == 2 and any(mark in cell for mark in " >→"))

    def _is_team(self, cell: str) -> bool:
        team = cells.without_win(cell)
        return bool(cells.seats_in(team) or self._named_in(team)) or cells.side_named(team) is not None


def _is_name(cell: str) -> bool:
    is_word = any(map(str.isalpha, cell)) and not (cells.seats_in(cell) or _is_gain(cell) or is_level(cell))
    return is_word and cells.side_named(cell) is None and not (_is_pair(cell) or cells.is_hand(cell))


def _is_pair(cell: str) -> bool:
    return cells.is_pair(cell) and not _is_gain(cell)


def _is_gain(cell: str) -> bool:
    return bool(gain_in(plain_word(cells.split_outcome(cell)[1])))


def _is_play(cell: str) -> bool:
    with suppress(InputError):
        return plain_word(cell) in ("pass", "过") or bool(read_cards(cell))
    return False


def _is_count(cell: str) -> bool:
    return as_integer(label_in(cell)) is not None


def _never_falls(column: list[str]) -> bool:
    return all(int(label_in(one)) <= int(label_in(other)) for one, other in pairwise(column))
