"""What a judge, the coach or a bot, thinks of the decisions in a deal."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

from simulator.cards import Play

SAME_CHANCE = 0.01
"""Chances of winning that are closer than this count as the same."""


@dataclass(frozen=True)
class PricedMove:
    """One move that a judge weighed. A figure that the judge does not give is NaN."""

    play: Play
    loss: float
    """What it costs against the advised move, in the judge's unit."""
    low: float = nan
    high: float = nan
    """The 95% interval of the loss."""
    win_chance: float = nan
    """That of the mover's team, after this move."""
    was_played: bool = False
    reasons: Sequence[str] = ()
    """Short phrases, such as "breaks a bomb". A `Message` is shown in the reader's language."""

    @property
    def is_clearly_worse(self) -> bool:
        return self.low > 0

    def wins_as_often_as(self, other: "PricedMove") -> bool:
        """Whether its chance of winning is the same as the other's, or higher."""
        return self.win_chance > other.win_chance - SAME_CHANCE


@dataclass(frozen=True)
class Judgement:
    """A judge's opinion of one decision."""

    index: int
    """The decision's place among the referee's `steps`."""
    seat: int
    moves: Sequence[PricedMove]
    """The advised move first. The one that was played is among them, and may be the only one worth weighing."""
    had_choice: bool
    """Whether the rules allowed another move."""
    is_mistake: bool

    @property
    def advised(self) -> PricedMove:
        return self.moves[0]

    @property
    def played(self) -> PricedMove:
        return next(move for move in self.moves if move.was_played)
