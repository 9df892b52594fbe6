"""What a game must provide."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from simulator.referee.contract import RefereedGame
from simulator.referee.standing import MatchEquity, Standing
from simulator.schema.contract import GameSql

if TYPE_CHECKING:
    from simulator.expert.entry_points import Expert
    from simulator.heuristic.scoring import Heuristic
    from simulator.kernels.compiler import Entry
    from simulator.kernels.loop import Engine
    from simulator.kernels.replay import Replay


class Equity(Protocol):
    """A game's match equity table."""

    @property
    def PLAY_OPTIONS(self) -> tuple[str, ...]:
        """The rule options that change how a deal goes on from its first turn, or what it scores."""

    def match_equity(self, rules: Any, standing: Standing) -> MatchEquity | None: ...


class Game(RefereedGame, Protocol):
    """All that shared code may ask of a game.

    The compiled parts are properties that import on first use, so that reading a dataset needs no compiler.
    """

    chinese_name: str
    engine_version: int
    """Raised whenever the same seed would give other rows."""
    first_level: str | None
    """The level that a match starts at; None where deals have no level."""
    has_tribute: bool
    has_snow: bool
    has_remote_clients: bool
    score_column: str
    """The column of `deals` that holds what the winners get."""
    scores_in_levels: bool
    """Whether what the winners get is called levels. Otherwise it is called score points."""
    kinds: Sequence[str]
    """The name of each kind of move, by its number."""
    play_ranks: Sequence[str]
    """The name of each rank of a play, by its number."""
    sql: GameSql
    """Its own macros, and its part of the views."""
    weights_file: Path
    """The weights of `heuristic`."""
    model_file: Path
    """The model of `expert`."""

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def equity(self) -> Equity:
        """What each result of a deal does for a match."""

    @property
    def engine(self) -> "Engine":
        """Deals, plays and scores."""

    @property
    def play_outs(self) -> "Entry": ...
    @property
    def replay(self) -> "Replay":
        """Plays recorded deals again."""

    @property
    def prices(self) -> "Entry":
        """Prices the decisions of recorded deals."""

    @property
    def fewest_plays(self) -> "Entry":
        """Finds the fewest plays that empty a hand."""

    @property
    def expert(self) -> "Expert":
        """The `expert` bot and its critic, without a model."""

    @property
    def likelihoods(self) -> "Entry": ...
    @property
    def outlook(self) -> "Entry": ...
    @property
    def greedy(self) -> "Entry":
        """The `greedy` bot."""

    @property
    def heuristic(self) -> "Heuristic":
        """The `heuristic` bot and its features, without weights."""
