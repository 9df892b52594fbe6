"""Who won, by how much, and the other facts, from a row of a score sheet in any layout."""

import re

from simulator.cards import SEATS
from simulator.cards.notation import excerpt
from simulator.errors import InputError
from simulator.games import Game
from simulator.language import Message
from simulator.records.formats import cells
from simulator.records.formats.columns import SIDE_FIELDS
from simulator.records.formats.deal_builder import DealBuilder
from simulator.records.formats.digits import check_no_zero_dropped, check_not_places
from simulator.records.formats.facts import ORDER_FACTS, gain_in
from simulator.records.formats.headings import (
    FACT_COLUMNS,
    PLACE_COLUMNS,
    WINNERS_AND_LOSERS,
    owned,
    plain_heading,
)
from simulator.records.formats.layout import SEAT_PLACES, Layout
from simulator.records.formats.remarks import (
    DRAW,
    FINAL_LEVELS,
    FINAL_SCORES,
    PENALTY,
    WINNING_TEAM,
)
from simulator.records.formats.sheet_teams import Row, TeamReader
from simulator.records.formats.standings import height_of
from simulator.records.formats.values import as_integer, is_blank, plain_number, plain_word

_ORDER_OR_PLACES = ("名次", "游次")
_READ_APART = ("winner", "gain", "finish_order")
_ALL_POINTS = re.compile("(?<![0-9])200(?![0-9])")
_ONLY_WHO_WON = frozenset(("winner", "finish_order", "leader"))


class ResultReader:
    """Gives a `DealBuilder` the facts of the rows of one table, once `teams` has taken each row's players."""

    def __init__(self, builder: DealBuilder, layout: Layout, teams: TeamReader) -> None:
        self._builder = builder
        self._teams = teams
        self._layout = layout
        self._facts = [name for name in (*FACT_COLUMNS, "ended_by") if layout.has(name)]
        self._has_results_of_sides = layout.has("final") or any(map(layout.sides_with, SIDE_FIELDS))
        self._finals_are_counts = cells.are_counts(layout.sample_of("final"))
        self._first_in_final = layout.first_side_in_final() if layout.has("final") else 0
        self._order_may_be_places = any(plain_heading(cell) in _ORDER_OR_PLACES for cell in layout.headings)

    def _game(self) -> Game:
        assert self._builder.game  # A deal has begun.
        return self._builder.game

    def take_facts(self, row: Row) -> None:
        builder = self._builder
        stated = {name: cell for name, cell in row.items() if cell and not is_blank(cell)}
        if not self._layout.is_export:
            self._check_orders(stated)
        for name in self._facts:
            if name in stated and (name not in _READ_APART or self._layout.is_export):
                builder.take_tag(name, stated[name])
        if self._layout.is_export:
            return
        self._take_winner(stated)
        for name in ("gain", "outcome"):
            if name in stated:
                self._take_outcome(stated[name], is_gain=name == "gain")
        if self._has_results_of_sides:
            self._take_results_of_sides(stated)
        if "finish_order" in stated:
            builder.set_fact("finish_order", self._teams.seats_in(stated["finish_order"]))
        if self._layout.has("first"):
            self._take_order([self._seat_in_place(stated.get(place, "")) for place in PLACE_COLUMNS])
        if self._layout.has(*SEAT_PLACES):
            self._take_places([cells.read_place(stated.get(name, "")) for name in SEAT_PLACES])
        self._take_rulings(stated)

    def take_empty_snow(self, remarks: list[str]) -> None:
        """Where a row says only who won, an empty `snow` is a plain win, unless its `remarks` show all the points."""
        if self._layout.is_export or self._layout.unit != "deal" or not self._layout.has("snow"):
            return
        facts = self._builder.current_deal().facts
        if "winner" in facts and facts.keys() <= _ONLY_WHO_WON and not any(map(_ALL_POINTS.search, remarks)):
            self._builder.set_fact("snow", "none")

    def take_own_result(self, seat: int, cell: str) -> None:
        """Take a cell that says whether the player at a seat won."""
        result = cells.read_own_result(cell)
        if result != "drawn":
            self._set_winner(seat % 2 if result == "won" else 1 - seat % 2)

    def _check_orders(self, stated: Row) -> None:
        """Refuse a finish order in digits that may not be the seats that they seem to be."""
        for name in ORDER_FACTS:
            if name in stated:
                check_no_zero_dropped(stated[name])
        # Beside a winner, what is still to be said is by how much.
        if "finish_order" in stated and "winner" in stated and "gain" not in stated:
            check_not_places(stated["finish_order"], places_are_likely=self._order_may_be_places)

    def _take_winner(self, stated: Row) -> None:
        if self._teams.sides == WINNERS_AND_LOSERS:
            if not any(self._teams.team_names) and not any(self._builder.players):
                raise InputError(Message("the row does not say who won"))
            self._set_winner(self._teams.first_written)
            return
        for has_lost, owner in enumerate(WINNERS_AND_LOSERS):
            for cell in filter(None, (stated.get(owner), stated.get(owned("players", owner)))):
                self._take_team(cell, has_lost=bool(has_lost))

    def _take_team(self, cell: str, *, has_lost: bool = False) -> None:
        if (
            cells.is_draw(cell)
            and self._layout.unit in ("match", "unknown")
            and cell not in self._teams.team_names
        ):
            self._builder.remark(DRAW, "yes")
        else:
            self._set_winner(self._teams.team_in(cell) ^ has_lost)

    def _set_winner(self, team: int) -> None:
        if self._layout.gives_only_winners:
            agrees = self._builder.remark(WINNING_TEAM, str(team))
        else:
            agrees = self._builder.current_deal().facts.setdefault("winner", team) == team
        if not agrees:
            raise InputError(Message("the row's cells do not agree on who won"))

    def _take_outcome(self, cell: str, *, is_gain: bool) -> None:
        """Take a cell that says by how much a team won, or which team, or both."""
        builder = self._builder
        team, margin = cells.split_outcome(cell)
        if self._layout.unit != "deal" or plain_word(cell) in map(plain_word, self._teams.team_names):
            team, margin = cell, ""
        if is_gain and not margin:
            team, margin = "", cell
        if team and margin.endswith("下"):
            raise InputError(
                Message(
                    "{cell} may name the winners or the losers; write 双上, or the gain", cell=excerpt(cell)
                )
            )
        if team:
            self._take_team(team)
        if margin and self._game().has_snow:
            builder.take_tag("snow" if margin.endswith("雪") else "win_by", margin)
        elif margin:
            builder.take_tag("gain", margin)

    def _take_results_of_sides(self, stated: Row) -> None:
        """Take the cells that each side has for its result, its gain or score, and its final level."""
        game = self._game()
        for side, cell in enumerate(self._of_each_side(stated, "result")):
            if cell and (result := cells.read_own_result(cell)) == "drawn":
                self._take_team(cell)
            elif cell:
                self._set_winner(side if result == "won" else 1 - side)
        levels = self._of_each_side(stated, "level")
        scores = self._of_each_side(stated, "gain" if self._layout.sides_with("gain") else "total")
        scores = scores if any(scores) else self._of_each_side(stated, "score")
        is_in_levels = game.scores_in_levels and not self._finals_are_counts
        if "final" in stated and not any(levels if is_in_levels else scores):
            final = self._by_side(self._parts_of_final(stated["final"]), self._teams.sides)
            levels, scores = (final, scores) if is_in_levels else (levels, final)
        if self._layout.has_running_levels:
            heights = [height_of(cell) if cell else None for cell in levels]
            self._builder.current_deal().running_levels = heights
            return
        if self._layout.unit == "deal":
            self._take_scores_of_deal(scores, game.score_column)
            return
        for tag, cell in zip((*FINAL_LEVELS, *FINAL_SCORES), (*levels, *scores), strict=True):
            self._builder.remark(tag, cell)

    def _parts_of_final(self, cell: str) -> list[str]:
        if self._first_in_final is None:
            raise InputError(
                Message(
                    "either team may be the first in {cell}; say which in the heading, as in 比分(南北:东西)",
                    cell=excerpt(cell),
                )
            )
        parts = cells.split_final(cell)
        return parts[::-1] if self._first_in_final else parts

    def _of_each_side(self, stated: Row, field: str) -> list[str]:
        owners = self._layout.sides_with(field)
        return self._by_side([stated.get(owned(field, owner), "") for owner in owners] or ["", ""], owners)

    def _by_side(self, pair: list[str], owners: tuple[str, ...]) -> list[str]:
        """Two cells in the order of the sides, from that of their columns."""
        is_turned = owners == WINNERS_AND_LOSERS and self._builder.current_deal().facts.get("winner") == 1
        return pair[::-1] if is_turned else pair

    def _take_scores_of_deal(self, scores: list[str], fact: str) -> None:
        """Take a deal's gain or score from under the team that won. The other has nothing, 0 or its negative."""
        numbers = [as_integer(cell or 0) for cell in scores]
        if fact == "gain":
            # A bare 13 is the winners' places only under a heading of gains.
            may_be_places = bool(self._layout.sides_with("gain"))
            numbers = [
                (gain_in(plain_word(cell)) or number) if may_be_places or number is None else number
                for cell, number in zip(scores, numbers, strict=True)
            ]
        if not any(scores):
            return
        for side, (own, other) in enumerate((numbers, numbers[::-1])):
            if own is not None and own > 0 and other in (0, -own):
                self._set_winner(side)
                self._builder.set_fact(fact, own)
                return
        raise InputError(
            Message(
                "a deal's {name} stands under the team that won, and the other has none; not {one} and {other}",
                name=fact,
                one=excerpt(scores[0]),
                other=excerpt(scores[1]),
            )
        )

    def _seat_in_place(self, cell: str) -> int | None:
        if not cell or plain_word(cell) == cells.BOTH_LAST:
            return None
        seats = self._teams.seats_in(plain_number(cell))
        if len(seats) != 1:
            raise InputError(Message("a place takes one seat or player, not {cell}", cell=excerpt(cell)))
        return seats[0]

    def _take_places(self, places: list[int | None]) -> None:
        """Take the finish order from each seat's place. The last two of a 双下 may share theirs."""
        seats: list[int | None] = []
        for place in range(SEATS):
            holders = [seat for seat in range(SEATS) if places[seat] == place]
            if len(holders) > 1 and (place < 2 or holders[0] % 2 != holders[1] % 2):
                raise InputError(Message("two players are given place {place}", place=place + 1))
            seats.append(holders[0] if len(holders) == 1 else None)
        self._take_order(seats)

    def _take_order(self, seats: list[int | None]) -> None:
        """Take the finish order from the seat in each place. One that is empty may follow from the rest."""
        missing = set(range(SEATS)).difference(seats)
        if seats.count(None) == len(missing) == 1 and seats[-1] is not None:
            seats[seats.index(None)] = missing.pop()
        order = [seat for seat in seats if seat is not None]
        if seats[: len(order)] != order:
            raise InputError(Message("a place is empty although a later one is given"))
        if len(set(order)) < len(order):
            raise InputError(Message("a player is given two places"))
        if len(order) == 1 and "gain" in self._builder.current_deal().facts:
            self._set_winner(order[0] % 2)
        elif order:
            self._builder.set_fact("finish_order", order)

    def _take_rulings(self, stated: Row) -> None:
        """Take the columns that say yes or no: whether the tribute was resisted, and the deal awarded."""
        if "resisted" in stated:
            is_resisted = cells.yes_or_no(stated["resisted"])
            if is_resisted is None and not cells.is_seats(stated["resisted"]):
                raise InputError(
                    Message("resisted takes yes or no (是, 否), not {cell}", cell=excerpt(stated["resisted"]))
                )
            if is_resisted is not False:
                self._builder.set_fact("tribute", "resisted")
        if PENALTY in stated:
            is_awarded = cells.yes_or_no(stated[PENALTY])
            if is_awarded is None:
                # Such as a warning, after which play goes on.
                self._builder.remark("ruling", stated[PENALTY])
            elif is_awarded:
                self._builder.remark(PENALTY, "yes")
