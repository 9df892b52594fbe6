"""Careers in Paoyao: the chance of reaching each title, for a random walk with the dataset's scores."""

import math
from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from analytics.stats.intervals import Interval
from analytics.studies.context import StudyContext
from analytics.studies.frames import TablesByName
from analytics.studies.queries import with_steps
from simulator.intervals import t_quantile
from simulator.language import Message
from simulator.paoyao.titles import TITLES

DEALS = (100, 500, 2000)
EDGES = (0.0, 0.02, 0.05, 0.1)
"""The player's chance of winning a deal, less one half."""
QUIT_RATES = (0.0, 0.01, 0.05)
QUITTING_SCORE = -10

FEWEST_DEALS = 200
LARGEST_SCORE = 20
"""The time to work out a career grows with the square of this."""
LEAST_CHANCE_SHOWN = 1e-6

_NEGLIGIBLE = 1e-18
_NUDGE = 1e-4
_THRESHOLDS = np.array([least for least, _ in TITLES[1:]], int)


def careers(context: StudyContext) -> TablesByName:
    """The chance of each title within each number of deals, for each edge and rate of quitting."""
    context.need("deals")
    if context.count("winner is not null and score is not null") < FEWEST_DEALS:
        raise context.cannot(Message("it takes {n} deals to tell how often each score comes", n=FEWEST_DEALS))
    with context.ask("endings") as seen:
        patterns = seen.unit_counts("score")
    if np.abs(patterns.columns.to_numpy()).max() > LARGEST_SCORE:
        raise context.cannot(Message("this is worked out for scores of up to {most}", most=LARGEST_SCORE))
    rows = [
        row for edge, quit_rate in product(EDGES, QUIT_RATES) for row in _scenario(patterns, edge, quit_rate)
    ]
    context.show_query(
        "careers",
        with_steps({"endings": context.sql("endings")}, "select deal_id, match_id, score\nfrom endings"),
        remark="The chances are computed for a random walk whose steps have the sizes of these scores, which SQL does"
        " not do. The call gives only their mean.",
    )
    columns = ["edge", "quit_rate", "deals", "title", "career_score", "estimate", "low", "high", "n"]
    return {"careers": pd.DataFrame(rows, columns=columns)}


def chances_of_reaching(
    steps: Mapping[int, float], deals: tuple[int, ...], targets: np.ndarray
) -> np.ndarray:
    """For each number of deals and each target, the chance that a walk from 0 has by then been that high.

    A walk's highest point has the distribution of the end of a walk that is never let below 0 (Lindley).
    """
    largest_loss = max(0, -min(steps))
    step_chances = np.bincount(
        [step + largest_loss for step in steps], list(steps.values()), largest_loss + 1
    )
    highest = np.ones(1)  # The chance of each highest score so far, from 0 up.
    found = []
    for deal in range(1, deals[-1] + 1):
        moved = np.convolve(highest, step_chances)
        moved[largest_loss] += moved[:largest_loss].sum()
        highest = moved[largest_loss:]
        if deal % 20 == 0:
            highest = highest[: np.flatnonzero(highest > _NEGLIGIBLE)[-1] + 1]
        if deal in deals:
            at_least = np.append(np.cumsum(highest[::-1])[::-1], 0)
            found.append(at_least[np.minimum(targets, len(highest))] / at_least[0])
    return np.array(found)


def _scenario(patterns: pd.DataFrame, edge: float, quit_rate: float) -> Iterator[tuple[object, ...]]:
    """The rows for one edge and one rate of quitting, from the `unit_counts` of the dataset's scores.

    The intervals carry the doubt about each score's share through the walk, by the delta method.
    """
    scores = [int(score) for score in patterns.columns]
    counts = patterns.to_numpy(float)
    units = patterns.index.to_numpy(float)
    n = units @ counts.sum(axis=1)
    shares = units @ counts / n

    def log_odds(mix: np.ndarray) -> np.ndarray:
        steps = _steps(dict(zip(scores, mix, strict=True)), edge, quit_rate)
        return logit(np.clip(chances_of_reaching(steps, DEALS, _THRESHOLDS), 1e-15, 1 - 1e-12))

    centre = log_odds(shares)
    nudged = np.array([log_odds(shares + _NUDGE * (one - shares)) for one in np.eye(len(shares))])
    slopes = (nudged - centre) / _NUDGE
    deviations = (counts - np.outer(counts.sum(axis=1), shares)) / n
    covariance = deviations.T @ (deviations * units[:, None])
    variances = np.einsum("idt,ij,jdt->dt", slopes, covariance, slopes)
    for row, deals in enumerate(DEALS):
        for column, (least, title) in enumerate(TITLES[1:]):
            chance = _interval(centre[row, column], variances[row, column], units.sum())
            if chance.estimate >= LEAST_CHANCE_SHOWN:
                yield edge, quit_rate, deals, title, int(least), *chance, int(n)


def _steps(scores: Mapping[int, float], edge: float, quit_rate: float) -> dict[int, float]:
    """The chance of each change that one deal makes to a career score."""
    steps = {QUITTING_SCORE: quit_rate}
    for score, share in scores.items():
        for sign in (1, -1):
            steps[sign * score] = steps.get(sign * score, 0) + (1 - quit_rate) * (0.5 + sign * edge) * share
    return steps


def _interval(log_odds: float, variance: float, units: float) -> Interval:
    """A chance with its interval, from its log odds and their variance."""
    if units < 2:
        return Interval(expit(log_odds))
    reach = t_quantile(units) * math.sqrt(max(variance, 0) * units / (units - 1))
    return Interval(expit(log_odds), expit(log_odds - reach), expit(log_odds + reach))
