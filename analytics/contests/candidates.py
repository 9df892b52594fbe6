"""Playing several sets of weights or parameters on the same deals."""

from dataclasses import dataclass, replace

import numpy as np

from simulator.bots.kinds import Bot
from simulator.bots.weights import Weights
from simulator.runs.job import Job
from simulator.runs.outcomes import TEAM_COUNTS
from simulator.runs.progress import Progress
from simulator.runs.tasks import Task, TaskResult
from simulator.runs.workers import Workers

SELF = Bot("self", "heuristic")
"""Stands among the opponents for the bot that is being tuned."""

OBJECTIVES = {"score": "score", "win_rate": "deals_won"}
"""What tuning can raise, and the team's count whose mean it is."""


def with_values(bot: Bot, name: str, values: Weights) -> Bot:
    """A copy of the bot under another name, with these weights or parameters."""
    if bot.kind.has_weights:
        return replace(bot, name=name, weights=values)
    return replace(bot, name=name, parameters=values)


@dataclass(frozen=True)
class Scorer:
    """Plays candidate values for the job's first bot against each opponent, at duplicate."""

    job: Job
    opponents: list[Bot]
    objective: str
    pairs: int
    """That each candidate plays against each opponent."""
    workers: Workers

    @property
    def deals(self) -> int:
        """How many each candidate plays."""
        return 2 * self.pairs * len(self.opponents)

    def scores(
        self, first_deal: int, candidates: list[Weights], own_values: Weights, progress: Progress
    ) -> np.ndarray:
        """The objective's mean in each pair, with a row for each candidate. `SELF` plays by `own_values`."""
        bot = self.job.bots[0]
        per_opponent = 2 * self.pairs
        tasks = []
        for index, opponent in enumerate(self.opponents):
            rival = with_values(bot, SELF.name, own_values) if opponent is SELF else opponent
            start = first_deal + index * per_opponent
            for label, values in enumerate(candidates):
                job = replace(self.job, bots=(with_values(bot, "candidate", values), rival) * 2)
                tasks.append(Task(job, start, start + per_opponent, wants_outcomes=True, label=label))

        count = TEAM_COUNTS.index(OBJECTIVES[self.objective])
        by_team = np.zeros((len(candidates), self.deals, 2))

        def receive(result: TaskResult) -> None:
            if result.outcomes is not None:
                deals = slice(result.start - first_deal, result.stop - first_deal)
                by_team[result.label, deals] = result.outcomes[:, :, count]

        self.workers.run(tasks, receive, progress)
        # The candidate is team 0 in the first deal of a pair, and team 1 in the second.
        return (by_team[:, 0::2, 0] + by_team[:, 1::2, 1]) / 2
