"""Having the engine make stored deals' rows again: from their moves or, where no turns were kept, from the seed."""

from typing import Self

import numpy as np
import pyarrow as pa

from simulator.bots.kinds import bot_from_manifest
from simulator.dataset.manifest import Recipe
from simulator.errors import InputError
from simulator.games import game_named
from simulator.kernels.compiler import Entry
from simulator.kernels.replay import READ_CARDS
from simulator.records.replay import RowsByTable, checked_rows, read_stored
from simulator.runs.job import Job
from simulator.runs.simulation import Simulation, entries_of
from simulator.schema.columns import DEAL_IDS_PER_MATCH, NULL


class Remaker:
    """Makes one dataset's rows again. With a `job` it lets the bots play, and without one it replays the turns."""

    def __init__(self, recipe: Recipe, job: Job | None) -> None:
        self.recipe = recipe
        self.game = game_named(recipe.game)
        self._job = job
        self._rules = self.game.rules.of(recipe.rules)

    @classmethod
    def of(cls, recipe: Recipe) -> Self | None:
        """The remaker of a dataset, or None for a run without turns that cannot simply be played again.

        A user's code is never run.
        """
        if recipe.plays or recipe.kind == "hands":
            return cls(recipe, None)
        game = game_named(recipe.game)
        is_plain = recipe.kind in ("deals", "matches") and not recipe.where and recipe.leader is None
        if not is_plain or recipe.engine_version != game.engine_version:
            return None
        if any(bot.get("features") for bot in recipe.bots):
            return None
        try:
            return cls(recipe, Job(recipe, tuple(bot_from_manifest(game, bot) for bot in recipe.bots)))
        except InputError:
            return None

    def entries(self) -> list[Entry]:
        """The entry points that `rows_like` calls."""
        return entries_of(self._job) if self._job else [READ_CARDS, self.game.replay.check]

    def rows_like(self, stored: RowsByTable) -> RowsByTable:
        """The rows that the deals in `stored` should have. One that cannot be made again has none."""
        return self._from_seed(self._job, stored) if self._job else self._from_moves(stored)

    def _from_seed(self, job: Job, stored: RowsByTable) -> RowsByTable:
        ids = stored["hands"]["deal_id"].to_numpy()
        units = np.unique(ids // DEAL_IDS_PER_MATCH if self.recipe.kind == "matches" else ids)
        start = max(int(units[0]), 0) if len(units) else 0
        stop = start + len(units)
        simulation = Simulation(job, start, stop)
        batches = []
        with simulation.lock:
            while simulation.unit < stop:
                simulation.play_a_little(lambda: False)
                if simulation.is_full:
                    batches.append(simulation.take_rows())
        batches.append(simulation.take_rows())
        return {name: pa.concat_tables(batch[name] for batch in batches) for name in batches[0]}

    def _from_moves(self, stored: RowsByTable) -> RowsByTable:
        recorded = read_stored(self.game, stored)
        setups = recorded.setups
        has_match = setups["match_id"] != NULL
        # A replay keeps its deals' match ids, but plays each by itself.
        recorded.deals["in_match"] = has_match & (self.recipe.kind != "replayed")
        if self.game.has_tribute:
            # Outside a match both teams must have the deal's level, whatever the rows say.
            setups["levels"][~has_match] = setups["level"][~has_match, None]
        return checked_rows(self.game, self._rules, recorded)
