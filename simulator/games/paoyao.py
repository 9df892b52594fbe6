"""Paoyao's parts, put together."""

from pathlib import Path
from typing import TYPE_CHECKING

from simulator.games.contract import Equity, Game
from simulator.paoyao import bots
from simulator.paoyao.options import PaoyaoRules
from simulator.paoyao.referee import combinations, hand_columns
from simulator.paoyao.referee.deal import DealReferee
from simulator.paoyao.referee.match import MatchReferee
from simulator.paoyao.tables import KINDS, PLAY_RANKS, TABLES
from simulator.paoyao.views import sql

if TYPE_CHECKING:
    from simulator.expert.entry_points import Expert
    from simulator.heuristic.scoring import Heuristic
    from simulator.kernels.compiler import Entry
    from simulator.kernels.loop import Engine
    from simulator.kernels.replay import Replay


class Paoyao(Game):
    """Paoyao as shared code sees it. `Game` describes each member."""

    def __init__(self) -> None:
        self.name = "paoyao"
        self.chinese_name = "刨幺"
        self.engine_version = 1
        self.rules = PaoyaoRules
        self.tables = {table.name: table for table in TABLES}
        self.first_level = None
        self.score_column = "score"
        self.scores_in_levels = False
        self.suits_matter = False
        self.has_tribute = False
        self.has_snow = True
        self.has_remote_clients = False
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
        from simulator.paoyao.referee import equity

        return equity

    @property
    def engine(self) -> "Engine":
        from simulator.paoyao.engine.entries import ENGINE

        return ENGINE

    @property
    def play_outs(self) -> "Entry":
        from simulator.paoyao.engine.play_outs import PLAY_OUTS

        return PLAY_OUTS

    @property
    def replay(self) -> "Replay":
        from simulator.paoyao.engine.replay import REPLAY

        return REPLAY

    @property
    def prices(self) -> "Entry":
        from simulator.paoyao.bots.pricing import PRICES

        return PRICES

    @property
    def fewest_plays(self) -> "Entry":
        from simulator.paoyao.engine.fewest import FEWEST

        return FEWEST

    @property
    def likelihoods(self) -> "Entry":
        from simulator.paoyao.bots.coaching import LIKELIHOODS

        return LIKELIHOODS

    @property
    def outlook(self) -> "Entry":
        from simulator.paoyao.bots.coaching import OUTLOOK

        return OUTLOOK

    @property
    def greedy(self) -> "Entry":
        from simulator.paoyao.bots.greedy import BOT

        return BOT

    @property
    def heuristic(self) -> "Heuristic":
        from simulator.paoyao.bots.heuristic import HEURISTIC

        return HEURISTIC

    @property
    def expert(self) -> "Expert":
        from simulator.paoyao.bots.expert import EXPERT

        return EXPERT

    def __reduce__(self) -> str:
        """Pickle it by its global name, so that each process has just one."""
        return "PAOYAO"


PAOYAO: Game = Paoyao()
