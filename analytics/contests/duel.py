"""Two bots at duplicate: playing the pairs, and the rows that report on them."""

import io
import logging
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from analytics.contests.pairs import DEALS, FIRST, PAIR, SECOND, PairSums, count_of, decision, looks
from analytics.stats.intervals import Interval
from simulator.bots.kinds import Bot
from simulator.dataset.folder import Folder
from simulator.dataset.writer import DatasetWriter
from simulator.games import Game
from simulator.language import say
from simulator.runs.job import Job, new_job
from simulator.runs.outcomes import TABLES_READ, unit_outcomes
from simulator.runs.plan import ranges, shard_units
from simulator.runs.progress import Progress
from simulator.runs.runner import fill, resumable
from simulator.runs.tasks import Task, TaskResult
from simulator.runs.workers import Workers

log = logging.getLogger("paipu")

Row = dict[str, Any]

_MOST_BOMBS = 18
"""That a team can play in a deal."""


def duplicate_job(
    game: Game, first: Bot, second: Bot, *, matches: bool = False, tribute: bool = True, **settings: Any
) -> Job:
    """The job that plays each deal or match twice, with the teams swapped. `settings` are those of `new_job`."""
    settings = {"level": None, "hold": None, **settings}
    settings["drawn_tribute"] = bool(tribute) and game.has_tribute and not matches
    return new_job(game, "matches" if matches else "deals", (first, second) * 2, duplicate=True, **settings)


@dataclass
class Duel:
    """Two bots that play pairs of deals or matches, and the running sums of their results."""

    job: Job
    sequential: bool = False
    """Stop as soon as there is a decision."""
    margin: float = 0
    sums: PairSums = field(default_factory=PairSums)

    def play(self, pairs: int, workers: Workers, folder: Folder | None, shown: bool) -> None:
        """Play up to so many pairs, and keep them in any `folder`. Pairs that it already holds count."""
        with resumable(folder, self.job, 2 * pairs) if folder else nullcontext() as writer:
            done = self._add_stored(writer) if writer else 0
            if done:
                log.warning(
                    "%s",
                    say("pairs already in {folder}, which count: {n:,}", folder=folder, n=self.sums.pairs),
                )
            unit = "matches" if self.job.recipe.kind == "matches" else "deals"
            progress = Progress(2 * pairs, unit, done=writer.manifest.done if writer else 0, shown=shown)
            for look in looks(pairs) if self.sequential else [pairs]:
                stop = 2 * look
                if stop < done:
                    continue
                if writer:
                    fill(writer, self.job, stop, workers, progress, self._receive)
                else:
                    workers.run(self._tasks(done, stop), self._receive, progress)
                done = stop
                if self.sequential and decision(self.score(), self.margin) != "undecided":
                    break
            progress.close()
            if writer:
                writer.manifest.count = done

    def score(self) -> Interval:
        """The first bot's mean score a deal."""
        most = self.job.rules.largest_score()
        return self._ratio(count_of(FIRST, "score"), DEALS, (-most, most))

    def results(self) -> Iterator[Row]:
        """The rows of the table `result`, which are from the first bot's side."""
        yield self._row(FIRST, "win_rate", self._ratio(count_of(FIRST, "deals_won"), DEALS))
        yield self._row(FIRST, "score", self.score())
        if self.job.recipe.kind == "matches":
            # Of a pair's two matches the first bot wins one, plus half its lead. So a draw counts half.
            lead = count_of(FIRST, "matches_won") - count_of(SECOND, "matches_won")
            yield self._row(FIRST, "match_win_rate", self._ratio(PAIR + lead / 2, 2 * PAIR))

    def behaviour(self) -> Iterator[Row]:
        """The rows of the table `behaviour`, for each bot."""
        for bot in (FIRST, SECOND):
            yield self._row(
                bot, "bombs_per_deal", self._ratio(count_of(bot, "bombs"), DEALS, (0, _MOST_BOMBS))
            )
            yield self._row(bot, "double_out_rate", self._ratio(count_of(bot, "double_outs"), DEALS))
            yield self._row(bot, "pass_rate", self._ratio(count_of(bot, "passes"), count_of(bot, "turns")))

    def verdict(self) -> Row:
        """The row of the table `verdict`."""
        return {
            **self._names(FIRST),
            "decision": decision(self.score(), self.margin),
            "pairs": self.sums.pairs,
            "test": "sequential" if self.sequential else "fixed size",
        }

    def _names(self, bot: int) -> Row:
        return {"bot": self.job.bots[bot].name, "opponent": self.job.bots[1 - bot].name}

    def _ratio(self, above: np.ndarray, below: np.ndarray, bounds: tuple[float, float] = (0, 1)) -> Interval:
        return self.sums.ratio(above, below, bounds, sequential=self.sequential)

    def _row(self, bot: int, measure: str, interval: Interval) -> Row:
        return {**self._names(bot), "measure": measure, **interval._asdict(), "n": self.sums.pairs}

    def _tasks(self, start: int, stop: int) -> Iterator[Task]:
        """Cut some units that are not kept into tasks, small enough that several workers share them."""
        size = min(shard_units(self.job, stop), max((stop - start) // 4, 50))
        return (Task(self.job, *part, wants_outcomes=True) for part in ranges(start, stop, size))

    def _receive(self, result: TaskResult) -> None:
        if result.outcomes is not None:
            self.sums.add(result.start, result.outcomes)

    def _add_stored(self, writer: DatasetWriter) -> int:
        """Add up the shards that are there, and return the unit at which the last one ends."""
        for shard in writer.manifest.shards:
            rows = {}
            for table in TABLES_READ:
                if table in shard.files:
                    rows[table] = pq.ParquetFile(
                        io.BytesIO(writer.folder.read(shard.file_name(table)))
                    ).read()
            self.sums.add(shard.start, unit_outcomes(self.job.recipe, rows))
        return max((shard.stop for shard in writer.manifest.shards), default=0)
