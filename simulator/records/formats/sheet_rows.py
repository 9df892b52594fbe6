"""Reading the rows of one table on a sheet, as its `Layout` describes them."""

from simulator.cards import SEATS
from simulator.cards.notation import excerpt, seat_named
from simulator.errors import InputError
from simulator.language import Message
from simulator.records.formats import cells as read
from simulator.records.formats.csv_rows import SheetRow
from simulator.records.formats.dates import in_order, read_moment
from simulator.records.formats.deal_builder import DealBuilder
from simulator.records.formats.headings import PLAYER_COLUMNS, owned
from simulator.records.formats.items import HAND
from simulator.records.formats.layout import SEAT_HANDS, SEAT_PLACES, Layout
from simulator.records.formats.notes import Note
from simulator.records.formats.remarks import SEATS_TAG, TITLE, UNKNOWN
from simulator.records.formats.seats import read_mover
from simulator.records.formats.sheet_checks import (
    Totals,
    check_row,
    is_bye,
    is_unused,
)
from simulator.records.formats.sheet_matches import MatchFinder
from simulator.records.formats.sheet_results import ResultReader
from simulator.records.formats.sheet_teams import Row, TeamReader
from simulator.records.formats.standings import is_level
from simulator.records.formats.turn_rows import DITTO_MARKS, TurnRowShortcut
from simulator.records.formats.values import FORMULA_ERRORS, as_integer, is_blank, label_in, name_key
from simulator.referee.written import TRANSFERS
from simulator.schema.options import plain_name


class TableReader:
    """Turns the rows of one table into statements for a `DealBuilder`."""

    def __init__(
        self,
        layout: Layout,
        builder: DealBuilder,
        matches: MatchFinder,
        shortcut: TurnRowShortcut,
        note: Note,
    ) -> None:
        self.layout = layout
        self.has_rows = False
        self.last_filled: dict[int, str] = {}
        """The last cell of each column that was not empty, which a ditto mark repeats."""
        self._builder = builder
        self._matches = matches
        self._shortcut = shortcut
        self._note = note
        self._team_reader = TeamReader(builder, layout)
        self._results = ResultReader(builder, layout, self._team_reader)
        self._totals = Totals(layout)
        self._deal_label: str | None = None
        self._deal_date: str | None = None
        """That of the open deal, since a sheet of hands may number each day's deals afresh."""
        self._file_tags: dict[str, str] = {}
        """The last format, game and rules that were passed on."""
        self._seats_dealt: list[int] = []
        """In a sheet of hands, those that the open deal has."""
        self._teams = dict(zip(layout.sides_with("level"), layout.teams_in_headings, strict=False))
        """The names that stand above the teams' levels, by their sides."""
        self._earlier_players = builder.players
        seats = [seat_named(cell) for cell in layout.sample_of("seat")[:SEATS]]
        self._lists_every_seat = len(set(seats)) == SEATS
        self._lists_hands = layout.has("hand", *SEAT_HANDS) and not layout.is_export
        self._has_dates = layout.has("date") or any(
            read_moment(cell).dates for cell in layout.sample_of("time")
        )

    def go_on_from(self, before: "TableReader") -> None:
        """Go on with a table that has the same columns, as on a new page."""
        self.last_filled = before.last_filled
        self._deal_label = before._deal_label
        self._deal_date = before._deal_date
        self._file_tags = before._file_tags
        self._seats_dealt = before._seats_dealt

    def take_row(self, row: SheetRow) -> None:
        layout = self.layout
        if not self.has_rows:
            layout.explain(self._note, title_names_match=bool(self._matches.label_in_title(layout)))
            self._seat_players(layout.players_in_headings)
            self.has_rows = True
        cells = [
            self.last_filled.get(at, cell) if cell in DITTO_MARKS else cell
            for at, cell in enumerate(row.cells)
        ]
        if not layout.is_export and self._totals.is_total(cells):
            self._note(Message("a row of totals is not a deal"), row.line)
            return
        if not layout.is_export and is_unused(layout, cells):
            self._note(Message("a row with nothing but its number is not a deal"), row.line)
            return
        self.last_filled |= {at: cell for at, cell in enumerate(cells) if cell}
        cells += [""] * (len(layout.names) - len(cells))
        repeating = layout.repeating_columns(cells)
        repeated = {at: self.last_filled[at] for at in repeating if at in self.last_filled}
        named = layout.by_name([repeated.get(at, cell) for at, cell in enumerate(cells)])
        if is_bye(layout, named):
            self._note(Message("a bye is not a result"), row.line)
            return
        with self._builder.at(row.line):
            if not self._takes_names_alone(named):
                self._take_statements(row._replace(cells=cells), named, repeated)
        if layout.has_running_levels and (deal := self._builder.open_deal):
            # A row that is at fault still takes its place among those of its match.
            deal.running_levels = deal.running_levels or []

    def _take_statements(self, row: SheetRow, named: Row, repeated: dict[int, str]) -> None:
        layout = self.layout
        self._pass_on_file_tags(named, "paipu", "game")
        self._builder.is_export = layout.is_export
        if self._matches.take_row(layout, row.cells, named, row.line):
            self._deal_label = None
        self._find_deal(named)
        self._pass_on_file_tags(named, "rules")
        # Names hold for later deals, so they are taken even from a row that is at fault.
        self._team_reader.take_players(named, self._teams or ({} if layout.lineup else self._matches.teams))
        self._take_tags(row, repeated)
        check_row(layout, row, repeated)
        self._point_out_name_twice(row.line)
        if name := self._team_reader.lone_team_name():
            reason = Message(
                "{cell} is taken as a team's name; write two players as in 王芳/陈静", cell=excerpt(name)
            )
            self._note(reason, row.line)
        if self._matches.doubt:
            raise InputError(self._matches.doubt)
        self._results.take_facts(named)
        self._results.take_empty_snow([row.cells[at] for at in layout.tag_columns])
        for seat, name in enumerate(SEAT_HANDS):
            if not is_blank(named.get(name, "")):
                self._builder.add_items(row.line, (seat, HAND, named[name], ""))
        if "hand" in named:
            self._take_hand(named, row.line)
        elif layout.unit == "turn":
            self._take_move(named, row.line)
            self._shortcut.follow(layout, row.cells)

    def _point_out_name_twice(self, line: int) -> None:
        """It is no fault, since bots share names."""
        if self.layout.is_export or self.layout.unit == "turn":
            return
        names = [name_key(name) for name in self._builder.players if name]
        if len(set(names)) < len(names):
            self._note(Message("a name stands twice at one table, and counts as one player"), line)

    def _takes_names_alone(self, named: Row) -> bool:
        """Where places, hands or levels stand under the players, take a row that has their names there instead."""
        if self.layout.has_running_levels and (self._teams or self.layout.lineup is None):
            teams = {side: named[owned("level", side)] for side in self.layout.sides_with("level")}
            if teams and all(any(map(str.isalpha, cell)) and not is_level(cell) for cell in teams.values()):
                self._teams = teams
                return True
        for columns in (SEAT_PLACES, SEAT_HANDS):
            if columns[0] in named and not self.layout.has(*PLAYER_COLUMNS):
                names = [named.get(column, "") for column in columns]
                if all(map(read.is_name, names)) and as_integer(named.get("deal_id")) is None:
                    self._seat_players(dict(enumerate(names)))
                    return True
        return False

    def _seat_players(self, names: dict[int, str]) -> None:
        for seat, name in names.items():
            self._builder.close_deal()
            self._builder.name_player(seat, name)

    def _pass_on_file_tags(self, named: Row, *names: str) -> None:
        """Give the builder the format, game or rules, if they differ from those of the rows above."""
        for name in names:
            if named.get(name) and named[name] != self._file_tags.get(name):
                self._builder.take_tag(name, named[name])
                self._file_tags[name] = named[name]

    def _find_deal(self, named: Row) -> None:
        """Start a deal if this row begins one."""
        label = label_in(named.get("deal_id", ""))
        if self.layout.unit == "turn":
            is_own_deal = plain_name(named.get("kind")) == "deal"
        elif "hand" in named:
            is_next_seat = self._lists_every_seat and seat_named(named["seat"]) not in self._seats_dealt
            is_own_deal = "deal_id" not in named and not is_next_seat
            is_own_deal |= bool(label) and named.get("date") != self._deal_date
        else:
            is_own_deal = True
        if is_own_deal or self._deal_label is None or label not in ("", self._deal_label):
            self._deal_label = label
            self._deal_date = named.get("date")
            self._seats_dealt = []
            deal = self._builder.start_deal(label)
            deal.is_in_sheet_of_hands = self._lists_hands

    def _take_tags(self, row: SheetRow, repeated: dict[int, str]) -> None:
        for at, name in self.layout.tag_columns.items():
            cell = repeated.get(at, row.cells[at])
            if name in ("table", "round") and not self.layout.is_export:
                cell = label_in(cell)
            elif name == "date" and self.layout.date_order:
                cell = in_order(cell, self.layout.date_order)
            is_kept = self.layout.is_export or not (
                is_blank(cell) or cell in FORMULA_ERRORS or cell in DITTO_MARKS
            )
            if is_kept and not self._builder.remark(name, cell):
                self._note(Message("a deal keeps only its first {name} as a tag", name=name[:40]), row.line)
        for name, value in self._matches.section.items():
            if name != "match" and not (name == "date" and self._has_dates):
                self._builder.remark(name, value)
        if not self._has_dates and not self.layout.is_export:
            self._builder.remark("date", self._matches.sheet_date)
        self._builder.remark(TITLE, self._matches.title)
        self._builder.remark("match_name", self._matches.name)

    def _take_hand(self, named: Row, line: int) -> None:
        """Take a row of a sheet of hands. Where it has no seats, the hands of a deal get them in turn."""
        builder = self._builder
        player = named.get("player", "")
        if named.get("seat"):
            builder.watch_seat_number(named["seat"])
            seat = read_mover(named["seat"], builder.players)
        elif "seat" in named:
            raise InputError(Message("a {kind} needs its seat", kind=HAND))
        else:
            seat = min(len(self._seats_dealt), SEATS - 1)
            builder.remark(SEATS_TAG, UNKNOWN)
        if "player" in named:
            if not self._seats_dealt:
                self._earlier_players, builder.players = builder.players, [None] * SEATS
            builder.name_player(seat, player or self._earlier_players[seat] or "")
        # Without seats, it is not known who is whose partner.
        if not is_blank(named.get("own_result", "")) and ("seat" in named or not self._seats_dealt):
            self._results.take_own_result(seat, named["own_result"])
        self._seats_dealt.append(seat)
        if not is_blank(named["hand"]):
            builder.add_items(line, (seat, HAND, named["hand"], ""))

    def _take_move(self, named: Row, line: int) -> None:
        """Take the player's name, and the hand or move, from a row of a sheet of turns."""
        kind = plain_name(named.get("kind", ""))
        cards = named["cards"]
        seat = read_mover(named["seat"], self._builder.players) if named.get("seat") else None
        if seat is not None and (named.get("player") or (kind == HAND and "player" in named)):
            self._builder.name_player(seat, named["player"])
        is_empty = not (kind or cards or named.get("seat") or named.get("turn"))
        is_unknown_hand = kind == HAND and seat is not None and not cards
        if is_empty or is_unknown_hand or kind == "deal":
            return
        turn = as_integer(named["turn"]) if named.get("turn") and kind not in (HAND, *TRANSFERS) else None
        self._builder.add_items(line, (seat, kind, cards, named.get("play_rank", "")), turn)
