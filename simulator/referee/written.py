"""A deal as somebody wrote it down, before the referee has seen it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simulator.cards import HAND_SIZE, SEATS, Play
from simulator.cards.names import in_turn
from simulator.errors import InputError
from simulator.language import Message
from simulator.referee.contract import RefereedGame, Row

FAULTS_KEPT = 10_000
"""Faults that are listed. Further ones are only counted."""

Rows = dict[str, list[Row]]
"""Rows by the name of their view."""

# The actions of a `Move`.
TURN = "turn"
TRANSFERS = ("tribute", "return")
CHOICES = ("snow", "decline", "quit")

SEAT_COUNTS = ("turns_taken", "passes", "bombs_played")
"""The columns of `seats` that a record may state, with a number for each seat."""


class Breach(InputError):
    """A deal breaks a clause of the rules."""

    def __init__(self, clause: str, reason: str, move: "Move | None" = None, turn: int | None = None) -> None:
        super().__init__(reason)
        self.clause = clause
        self.reason = reason
        self.move = move
        self.turn = turn

    @property
    def line(self) -> int | None:
        return self.move.line if self.move else None


def cited(reason: str, clause: str) -> Message:
    """A reason with its clause in brackets."""
    return Message("{reason} ({clause})", reason=reason, clause=clause)


@dataclass(frozen=True)
class Fault:
    """Something that `verify` or `import` found wrong, with as much as is known of where.

    `reason` says what is wrong, and `rule` is the clause that it breaks.

    >>> print(Fault("South leads, and may not pass", rule="C2", deal=3, turn=0))
    deal 3, turn 0: South leads, and may not pass (C2)
    """

    reason: str
    rule: str | None = None
    file: str | None = None
    line: int | None = None
    deal: int | str | None = None
    """The `deal_id` in a dataset; in a file, the name that the record gives the deal."""
    turn: int | None = None

    def __str__(self) -> str:
        return str(self.message())

    def message(self) -> str:
        """The fault as one line, to be `said` in the reader's language."""
        place = [self.file] if self.file else []
        if self.line is not None:
            place.append(Message("line {number}", number=self.line))
        if self.deal is not None:
            place.append(Message("deal {label}", label=self.deal))
        if self.turn is not None:
            place.append(Message("turn {number}", number=self.turn))
        what = cited(self.reason, self.rule) if self.rule else self.reason
        return Message("{where}: {what}", where=in_turn(place), what=what) if place else what


@dataclass
class Findings:
    """The faults that `verify` or `import` found."""

    fault_count: int = 0
    faults: list[Fault] = field(default_factory=list)
    """The first 10,000."""

    @property
    def ok(self) -> bool:
        return not self.fault_count

    def add(self, faults: Iterable[Fault]) -> None:
        """Count the faults, and list them while there is room."""
        for fault in faults:
            self.fault_count += 1
            if len(self.faults) < FAULTS_KEPT:
                self.faults.append(fault)


@dataclass(frozen=True)
class Move:
    """A turn (a pass has no cards), one of the `TRANSFERS` or one of the `CHOICES`. None means not stated."""

    action: str
    seat: int | None = None
    cards: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    """The kinds that the play was declared to be one of."""
    rank: str | None = None
    to: int | None = None
    turn: int | None = None
    line: int | None = None

    def allows(self, play: Play) -> bool:
        """Whether the reading agrees with what was declared."""
        return (not self.kinds or play.kind in self.kinds) and self.rank in (None, play.rank)


@dataclass(eq=False)
class Match:
    """What the records of one match share."""

    label: str | None = None
    ended_by: str | None = None
    """Stated where people stopped by their own clock."""
    starts_late: bool = False
    """Whether the number of its first deal suggests that earlier ones are missing."""


@dataclass
class WrittenDeal:
    """All that a record says of one deal. `options` are the rules that it states."""

    game: RefereedGame
    options: dict[str, Any] = field(default_factory=dict)
    match: Match | None = None
    label: str | None = None
    players: list[str | None] = field(default_factory=lambda: [None] * SEATS)
    hands: dict[int, tuple[str, ...]] = field(default_factory=dict)
    moves: list[Move] = field(default_factory=list)
    facts: Row = field(default_factory=dict)
    """What is stated about the deal: columns of `deals`, and `SEAT_COUNTS` with a number for each seat."""
    line: int | None = None
    unreadable: Fault | None = None
    """The first thing that the reader could not make out. The deal is then set aside unplayed."""
    may_be_partial: bool = False
    """Whether it may give only some of the hands, and stop before the deal is over."""
    is_position: bool = False
    """Whether play is to go on from where it stops."""


class Taken(NamedTuple):
    """The points of a trick, and who won it."""

    seat: int
    points: int


class Win(NamedTuple):
    """The team that won a deal, and in which way."""

    team: int
    by: str


@dataclass
class Step:
    """A move that the referee has accepted, with nothing left unstated that can be known."""

    seat: int | None
    play: Play
    to: int | None = None
    turn: int | None = None
    trick: int | None = None
    cards_left: int = HAND_SIZE
    points: tuple[int, ...] | None = None
    """Each team's points after the step, in a game that has them."""
    place: int | None = None
    """From 1, if the step took the player out."""
    reports: bool = False
    taken: Taken | None = None
    win: Win | None = None
    """In a game whose play may go on after the win, on the step that decided it."""
