"""The test that ends tuning: are the tuned values better than the start, on deals that did not choose them?"""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.contests.candidates import SELF, Scorer, with_values
from analytics.contests.duel import Duel
from analytics.contests.pairs import bounded_interval, decision
from analytics.stats.intervals import Interval
from simulator.bots.kinds import Bot
from simulator.bots.weights import Weights
from simulator.intervals import t_quantile
from simulator.runs.job import Job
from simulator.runs.progress import Progress
from simulator.runs.workers import Workers

_BUDGET_PER_PAIR = 10
"""The test plays a pair for every so many deals of the search's budget."""
_FEWEST_PAIRS = 200
_MOST_PAIRS_AT_ONCE = 2000
"""Of one candidate against one opponent, so that a task stays small."""
_EVEN = {"score": 0.0, "win_rate": 0.5}
"""What a bot gets against itself at duplicate."""
_SMALLEST_GAIN = {"score": 0.01, "win_rate": 0.0025}
"""Less than this is not worth looking for."""
_GAIN_PER_REACH = (1.96 + 0.84) / 1.96
"""A gain of so many half-widths of its interval is shown four times in five."""


@dataclass(frozen=True)
class ClosingTest:
    """The tuned values' gain over the start, in the objective and against the opponents of the search."""

    duel: Duel
    """The tuned values against the start, head to head."""
    objective: str
    gain: Interval
    pairs: int
    """On which the gain rests."""

    @property
    def decision(self) -> str:
        """`better`, `worse` or `undecided`."""
        return decision(self.gain, margin=0)

    @property
    def gain_sought(self) -> float:
        """The gain that a longer run should be able to show: the one seen, unless that is too small to matter."""
        return max(self.gain.estimate, _SMALLEST_GAIN[self.objective])

    def budget_to_settle(self, budget: int) -> int:
        """About the budget whose test would show `gain_sought`. It is at least twice this one, and a round number."""
        reach = (self.gain.high - self.gain.low) / 2
        pairs = self.pairs * (_GAIN_PER_REACH * reach / self.gain_sought) ** 2
        deals = max(pairs * _BUDGET_PER_PAIR, 2 * budget)
        leading_unit = 10 ** math.floor(math.log10(deals))
        return math.ceil(deals / leading_unit) * leading_unit

    def gain_table(self) -> pd.DataFrame:
        """The table `gain`."""
        return pd.DataFrame([{"measure": self.objective, **self.gain._asdict(), "n": self.pairs}])


def closing_test(
    job: Job, tuned: Weights, opponents: list[Bot], objective: str, budget: int, workers: Workers, shown: bool
) -> ClosingTest:
    """Test tuned values for the job's first bot, which is the start, on the job's deals."""
    start = job.bots[0]
    pairs = max(budget // _BUDGET_PER_PAIR, _FEWEST_PAIRS)
    duel = Duel(replace(job, bots=(with_values(start, "tuned", tuned), start) * 2))
    duel.play(pairs, workers, None, shown)
    if all(opponent in (start, SELF) for opponent in opponents):
        row = next(row for row in duel.results() if row["measure"] == objective)
        gain = Interval(*(row[name] - _EVEN[objective] for name in Interval._fields))
        return ClosingTest(duel, objective, gain, pairs)

    # Head to head need not agree with how the two fare against a third bot.
    pairs_each = math.ceil(pairs / len(opponents))
    batches = math.ceil(pairs_each / _MOST_PAIRS_AT_ONCE)
    scorer = Scorer(job, opponents, objective, math.ceil(pairs_each / batches), workers)
    gains = _gains_by_pair(scorer, batches, tuned, start.weights or start.parameters or {}, shown)
    most = 2 * job.rules.largest_score() if objective == "score" else 1
    variance = float(gains.var(ddof=1)) / len(gains)
    gain = bounded_interval(float(gains.mean()), variance, len(gains), t_quantile(len(gains)), (-most, most))
    return ClosingTest(duel, objective, gain, len(gains))


def _gains_by_pair(scorer: Scorer, batches: int, tuned: Weights, start: Weights, shown: bool) -> np.ndarray:
    """What the tuned values get in each pair, less what the start gets in it."""
    progress = Progress(2 * batches * scorer.deals, "deals", shown=shown)
    gains = []
    for batch in range(batches):
        by_tuned, by_start = scorer.scores(batch * scorer.deals, [tuned, start], start, progress)
        gains.append(by_tuned - by_start)
    progress.close()
    return np.concatenate(gains)
