"""Guandan's parts, put together."""

from pathlib import Path
from typing import TYPE_CHECKING

from simulator.games.contract import Equity, Game
from simulator.guandan import bots
from simulator.guandan.options import GuandanRules
from simulator.guandan.referee import combinations, hand_columns
from simulator.guandan.referee.deal import DealReferee
from simulator.guandan.referee.match import MatchReferee
from simulator.guandan.tables import KINDS, PLAY_RANKS, TABLES
from simulator.guandan.views import sql

if TYPE_CHECKING:
    from simulator.expert.entry_points import Expert
    from simulator.heuristic.scoring import Heuristic
    from simulator.kernels.compiler import Entry
    from simulator.kernels.loop import Engine
    from simulator.kernels.replay import Replay


class Guandan(Game):
    """Guandan as shared code sees it. `Game` describes each member."""

    def __init__(self) -> None:
        self.name = "guandan"
        self.chinese_name = "掼蛋"
        self.engine_version = 1
        self.rules = GuandanRules
        self.tables = {table.name: table for table in TABLES}
        self.first_level = "2"
        self.score_column = "gain"
        self.scores_in_levels = True
        self.suits_matter = True
        self.has_tribute = True
        self.has_snow = False
        self.has_remote_clients = True
        self.kinds = KINDS
        self.play_ranks = PLAY_RANKS
        self.sql = sql
        self.combinations = combinations
        self.hand_counter = hand_columns
        self.deal_referee = DealReferee
        self.match_referee = MatchReferee
        self.weights_file = Path(bots.__file__).with_name("weights.toml")
        self.model_file = self.weights_file.with_name("expert.npz")

    @property
    def equity(self) -> Equity:
        from simulator.guandan.referee import equity

        return equity

    @property
    def engine(self) -> "Engine":
        from simulator.guandan.engine.entries import ENGINE

        return ENGINE

    @property
    def play_outs(self) -> "Entry":
        from simulator.guandan.engine.play_outs import PLAY_OUTS

        return PLAY_OUTS

    @property
    def replay(self) -> "Replay":
        from simulator.guandan.engine.replay import REPLAY

        return REPLAY

    @property
    def prices(self) -> "Entry":
        from simulator.guandan.bots.pricing import PRICES

        return PRICES

    @property
    def fewest_plays(self) -> "Entry":
        from simulator.guandan.engine.fewest import FEWEST

        return FEWEST

    @property
    def likelihoods(self) -> "Entry":
        from simulator.guandan.bots.coaching import LIKELIHOODS

        return LIKELIHOODS

    @property
    def outlook(self) -> "Entry":
        from simulator.guandan.bots.coaching import OUTLOOK

        return OUTLOOK

    @property
    def greedy(self) -> "Entry":
        from simulator.guandan.bots.greedy import BOT

        return BOT

    @property
    def heuristic(self) -> "Heuristic":
        from simulator.guandan.bots.heuristic import HEURISTIC

        return HEURISTIC

    @property
    def expert(self) -> "Expert":
        from simulator.guandan.bots.expert import EXPERT

        return EXPERT

    def __reduce__(self) -> str:
        """Pickle it by its global name, so that each process has just one."""
        return "GUANDAN"


GUANDAN: Game = Guandan()
