"""Where a deal stands in its match, and what each of its results would do for that match."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from simulator.referee.written import Row


class Standing(NamedTuple):
    """What is known of a deal's match as the deal begins."""

    setting: Literal["match", "lone", "independent"]
    """A `lone` deal is given without the match that it may come from. An `independent` one is known to have none."""
    opening: Row
    """The game's own columns of `deals` that are fixed before the first turn. What is not known is None."""
    deal_no: int | None = None
    earlier: Sequence[Row] = ()
    """The rows of `deals` of the match's earlier deals, in order. Some may be missing."""


INDEPENDENT = Standing("independent", {})


class MatchEquity(NamedTuple):
    """What one deal does for a match."""

    chances: Mapping[int, float]
    """Team 0's chance of winning the match, by its signed score in this deal. A drawn match counts half."""
    kind: Literal["match", "own_a", "last_deal", "passing_a"]
    """It is `match` where the deal cannot end the match. With `passing_a` there is no match to go by, and a team
    counts as winning if it passes A in this deal, or stops the other from passing."""
    facts: Sequence[str]
    """Messages that say how the match stands, and what had to be assumed of it."""
    at_own_a: int | None = None
    """The team that can pass A in this deal, if any."""
