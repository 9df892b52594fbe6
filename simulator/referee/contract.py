"""What the shared referee needs of a game. A level and the rules have each game's own types, so they are `Any`."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from simulator.cards import Play
from simulator.schema.columns import Table
from simulator.schema.options import Rules

if TYPE_CHECKING:
    from simulator.referee.tricks import TrickReferee
    from simulator.referee.written import WrittenDeal

Row = dict[str, Any]


class Action(NamedTuple):
    """A move apart from its suits."""

    kind: str
    rank: str | None = None
    naturals: str = ""
    """The ranks of its cards that are no wilds, in the order of `RANKS`."""
    wilds: int = 0


class Combinations(Protocol):
    """What cards make, and what beats what."""

    @property
    def COMBINATION_CLAUSE(self) -> str: ...
    @property
    def BOMBS(self) -> tuple[str, ...]: ...
    def rank_value(self, rank: str, level: Any) -> int:
        """A rank's place in the order of strength, from 0."""

    def wild_card(self, level: Any, rules: Any) -> str | None:
        """The card that is wild at this level, if any."""

    def readings(self, cards: Iterable[str], level: Any, rules: Any) -> list[Play]:
        """Every combination that the cards can be declared as, from low to high."""

    def stand_ins(self, play: Play, level: Any, rules: Any) -> list[str]:
        """What each wild of a play stands for."""

    def beats(self, play: Play, other: Play, level: Any) -> bool:
        """Whether `play` may be played on `other`."""

    def objection(self, play: Play, other: Play, level: Any) -> tuple[str, str] | None:
        """The clause by which `play` does not beat `other`, and why; None if it does."""

    def legal_plays(self, hand: Iterable[str], to_beat: Play | None, level: Any, rules: Any) -> list[Play]:
        """Every play that the hand can make on `to_beat`, or can lead if that is None."""

    def actions(self) -> list[Action]:
        """Every play that some level and rules allow. Users' trained agents rely on their order."""


class HandCounter(Protocol):
    """Counts what a dealt hand holds."""

    BOMB_SIZE: int

    def hand_columns(self, cards: tuple[str, ...], level: Any, rules: Any) -> Row:
        """The game's own columns of `hands`."""


class MatchReferee(Protocol):
    """Keeps the standing of a match from deal to deal."""

    ending_clause: str

    @property
    def over(self) -> bool:
        """Whether the rules have ended the match."""

    def openings(self, record: "WrittenDeal") -> list[Row]:
        """Where a first deal shows that a team was late, the facts for each team that it may have been."""

    def take_ruling(self, record: "WrittenDeal") -> None:
        """Allow for a late start or a penalty, where the next deal's record shows one. People's matches have them."""

    def next_deal(self) -> Row:
        """The columns of the next deal that follow from the match so far."""

    def add(self, deal: Row) -> None:
        """Take the row of a finished deal."""

    def row(self, stopped_by: str | None) -> Row | None:
        """The row of `matches` without its id; None if the match has not ended, or was not seen whole."""


class RefereedGame(Protocol):
    """The part of a game that is plain Python."""

    name: str
    rules: type[Rules]
    tables: dict[str, Table]
    suits_matter: bool
    combinations: Combinations
    hand_counter: HandCounter
    deal_referee: "type[TrickReferee]"
    match_referee: Callable[..., MatchReferee]

    def __hash__(self) -> int: ...
