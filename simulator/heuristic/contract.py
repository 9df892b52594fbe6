"""What the heuristic needs of a game. Each game's `bots/position.py` meets it."""

from typing import Any, Protocol

from simulator.heuristic.plans import Need, Rest
from simulator.kernels.records import Scratch, ViewRecord, Words


class Choice(Protocol):
    """A move as features see it. Each game's `position.py` has the members of `at` and `after`."""

    @property
    def at(self) -> Any:
        """The situation at the table, which is the same for all moves."""

    @property
    def move(self) -> int: ...

    @property
    def after(self) -> Any:
        """The hand that the move leaves, as its best plan splits it."""

    @property
    def keep(self) -> int:
        """The mask of the cards that this plan needs in their suits."""


class PositionKernels(Protocol):
    """How a game sizes up a position, once, and then each move in it."""

    def candidates(self, view: ViewRecord, moves: Words) -> int:
        """List the legal moves that are worth scoring, which come first among all. Returns their number."""

    def suits_matter(self, view: ViewRecord, move: int) -> bool:
        """Whether a move needs a plan to pick its suits, even when it is the only one."""

    def situation(self, view: ViewRecord, scratch: Scratch) -> Any:
        """List the hand's plans in the scratch space, and return the `at` of every choice."""

    def need(self, view: ViewRecord, scratch: Scratch, move: int) -> Need:
        """What a move takes from those plans."""

    def best_plan(self, scratch: Scratch, need: Need) -> Rest:
        """What the best of them has left after that."""

    def choice_from(self, view: ViewRecord, at: Any, move: int, rest: Rest) -> Choice:
        """Describe a move for the features, given that rest."""

    def choice(self, view: ViewRecord, scratch: Scratch, at: Any, move: int) -> Choice:
        """`need`, `best_plan` and `choice_from` in one."""
