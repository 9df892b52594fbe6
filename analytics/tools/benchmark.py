"""Measuring speed as ratios within one run, since a machine's pace changes from minute to minute."""

import tempfile
import time
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.presentation.figures import NUMBER
from analytics.presentation.passages import Passage
from analytics.presentation.result import Result
from analytics.presentation.tables import text_table
from analytics.stats.intervals import mean_interval
from analytics.tools.workloads import FEWEST_DEALS, Comparison, Work, analysis_costs, simulation_speeds
from simulator.errors import InputError
from simulator.language import Message
from simulator.runs.progress import Progress

ROUNDS = 6
_MOST_SCALE = 4
"""Limits the size of the datasets that are read, which lie on disk all the while."""


def bench(*, seconds: float = 6, progress: bool = True) -> Result:
    """Time each piece of work in rounds, each beside its baseline. A simulation gets about `seconds` in all.

    Returns the tables `ratios` (how many times as fast as the baseline), `costs` (how many times the processor
    time of the baseline, and the most that we aim at), `rates` (deals a CPU-second, or a second by the clock)
    and `sizes`.

    >>> list(analytics.bench(seconds=0.1, progress=False))
    ['ratios', 'costs', 'rates', 'sizes']
    """
    if not (isinstance(seconds, Real) and 0 < seconds <= 3600):
        raise InputError(
            Message("the seconds must be above 0 and at most 3600, not {given}", given=repr(seconds))
        )
    seconds_per_round = float(seconds) / ROUNDS
    speeds = simulation_speeds()
    _fit_sizes(speeds, seconds_per_round)
    with tempfile.TemporaryDirectory(prefix="paipu-bench-") as home:
        costs = analysis_costs(Path(home), min(seconds_per_round, _MOST_SCALE))
        for work in _works(costs):
            work.measure()  # Compiling and importing are start-up.
        _time_in_rounds(_works([*speeds, *costs]), progress)

    ratio_rows = [
        _row(work, baseline, np.divide(work.rates, baseline.rates))
        for work, baseline, _ in speeds
        if baseline
    ]
    cost_rows = [
        _row(work, baseline, _seconds(work) / _seconds(baseline)) | {"target": target}
        for work, baseline, target in costs
        if baseline
    ]
    rates: dict[str, list[float]] = {}
    for work in [*_works(speeds), *(cost.work for cost in costs)]:
        rates.setdefault(work.name, []).extend(work.rates)
    rate_rows = [{"work": name, **_estimate(np.array(timings))} for name, timings in rates.items()]
    size_rows = [
        {"work": work.name, "bytes_per_deal": work.bytes_per_deal}
        for work, _, _ in speeds
        if work.clock is time.process_time
    ]
    tables = {"ratios": ratio_rows, "costs": cost_rows, "rates": rate_rows, "sizes": size_rows}
    frames = {name: pd.DataFrame(rows) for name, rows in tables.items()}
    return Result("benchmark", "both games", frames, (), answer=_every_table)


def _every_table(found: Result, everything: bool) -> list[Passage]:
    return [Passage(name, (), text_table(table, NUMBER)) for name, table in found.items()]


def _works(comparisons: list[Comparison]) -> list[Work]:
    """Each comparison's work, followed by its baseline."""
    return [work for one in comparisons for work in (one.work, one.baseline) if work]


def _fit_sizes(comparisons: list[Comparison], seconds: float) -> None:
    """Set each work's number of deals so that it takes about `seconds`."""
    for work in _works(comparisons):
        work.measure()  # Compiling and importing are start-up.
        for _ in range(2):
            work.deals = max(int(work.measure() * seconds), FEWEST_DEALS)
    for work, baseline, _ in comparisons:
        if baseline and baseline.clock is time.perf_counter:
            # Two workers and one play the very same run, with enough shards to share.
            baseline.deals = work.deals = 2 * baseline.deals


def _time_in_rounds(works: list[Work], progress: bool) -> None:
    bar = Progress(ROUNDS * len(works), Message("timings"), shown=progress)
    for _ in range(ROUNDS):
        for work in works:
            work.rates.append(work.measure())
            bar.advance(1)
            bar.refresh()
    bar.close()


def _seconds(work: Work) -> np.ndarray:
    return work.deals / np.array(work.rates)


def _row(work: Work, baseline: Work, ratios: np.ndarray) -> dict[str, object]:
    return {"work": work.name, "baseline": baseline.name, **_estimate(ratios)}


def _estimate(values: np.ndarray) -> dict[str, float]:
    """The geometric mean, which suits ratios, with its interval."""
    logs = np.log(values)
    interval = mean_interval(len(logs), logs.sum(), logs @ logs)
    return {name: float(np.exp(value)) for name, value in interval._asdict().items()} | {"n": len(logs)}
