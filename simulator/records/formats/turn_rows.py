"""A short cut for most lines of a long sheet: one more move of the open deal, which says nothing else."""

from itertools import zip_longest
from operator import itemgetter

from simulator.cards import SEATS
from simulator.cards.notation import SEAT_NAMES
from simulator.games import GAMES
from simulator.records.formats.deal_builder import DealBuilder
from simulator.records.formats.facts import IDS
from simulator.records.formats.headings import TURN_COLUMNS
from simulator.records.formats.items import HAND
from simulator.records.formats.layout import Layout
from simulator.records.formats.limits import LONGEST_DEAL
from simulator.referee.written import TRANSFERS

DITTO_MARKS = frozenset(('"', "''", "“", "”", "〃", "″", "＂", "同上", "同前", "↑", "ditto", "Ditto", "do."))

_MOVE_COLUMNS = ("turn", "seat", "player", "kind", "play_rank", "cards")

# The only spellings that the short cut takes, which are those that paipu writes.
_KIND_IS_TURN = {kind: True for game in GAMES for kind in ("", *game.kinds)}
_KIND_IS_TURN |= dict.fromkeys((HAND, *TRANSFERS), False)
_SEATS = {word: seat for seat in range(SEATS) for word in (str(seat), SEAT_NAMES[seat])}
_TURNS = {"": None, **{str(turn): turn for turn in range(LONGEST_DEAL)}}


class TurnRowShortcut:
    """Adds plain moves straight to the open deal. Any line that it does not take is read in full.

    A line is split only as far as the columns of a move go. What remains is one last piece, and an empty piece
    is added to stand for the columns that the sheet lacks. The line is plain if the pieces outside the move
    repeat the deal's ids and are otherwise empty.
    """

    def __init__(self, builder: DealBuilder, delimiter: str) -> None:
        self._builder = builder
        self._delimiter = delimiter
        self._layout: Layout | None = None
        self._move_columns: list[int] = []
        self._expected_rest: object = None
        """The pieces outside the move in a plain line; None while there is no deal to add to."""
        self._taken: list[list[str]] = []

    def follow(self, layout: Layout, cells: list[str]) -> None:
        """Start to take the lines that go on with the deal of this row."""
        if layout is not self._layout:
            self._lay_out(layout)
        ids = [cell or "" if name in IDS else "" for name, cell in zip_longest(layout.names, cells)]
        pieces = [*ids[: self._splits], self._delimiter.join(ids[self._splits :]), ""]
        self._expected_rest = self._rest_of(pieces)

    def takes(self, number: int, line: str) -> bool:
        """Add the line's move to the deal if the line is plain, and say whether it was."""
        if self._expected_rest is None:
            return False
        pieces = line.split(self._delimiter, self._splits)
        pieces.append("")
        if (
            len(pieces) != self._splits + 2
            or self._rest_of(pieces) != self._expected_rest
            or self._delimiter in pieces[self._move_columns[-1]]
        ):
            return False
        typed_turn, typed_seat, player, kind, rank, cards = self._move_of(pieces)
        try:
            seat, turn, is_turn = _SEATS[typed_seat], _TURNS[typed_turn], _KIND_IS_TURN[kind]
        except KeyError:
            return False
        changes_player = player != (self._builder.players[seat] or "") and (player or not is_turn)
        if changes_player or rank in DITTO_MARKS or cards in DITTO_MARKS:
            return False
        if not is_turn and (typed_turn or not cards.strip()):
            return False
        self._builder.add_items(number, (seat, kind, cards, rank), turn)
        self._taken.append(pieces)
        return True

    def stop(self) -> dict[int, str]:
        """Stop taking lines. Gives the last filled cell of each column in those taken, for ditto marks."""
        taken, self._taken = self._taken, []
        self._expected_rest = None
        last_filled = {}
        for at in self._move_columns:
            if cell := next((pieces[at] for pieces in reversed(taken) if pieces[at]), ""):
                last_filled[at] = cell
        return last_filled

    def _lay_out(self, layout: Layout) -> None:
        names = layout.names
        self._layout = layout
        self._move_columns = [
            at for at, name in enumerate(names) if name in TURN_COLUMNS or layout.headings[at] == "trick"
        ]
        self._splits = min(self._move_columns[-1] + 1, len(names) - 1)
        self._move_of = itemgetter(*(names.index(name) if name in names else -1 for name in _MOVE_COLUMNS))
        self._rest_of = itemgetter(
            *(at for at in range(self._splits + 1) if at not in self._move_columns), -1
        )
