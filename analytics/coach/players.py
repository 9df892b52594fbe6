"""Each player's totals over the deals of a review. The deal is the sample, however many seats a name takes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from analytics.stats.group_sums import GroupSums
from analytics.stats.intervals import Interval, Sums, ratio_interval
from simulator.intervals import t_quantile

MEASURES = ("loss_per_deal", "score", "cards", "play")
_ROWS_A_BATCH = 1000


class SeatResult(NamedTuple):
    """What came of one seat's play in one deal."""

    player: str
    loss: float
    variance: float
    """That of the `loss`, from sampling hands."""
    score: float
    """NaN for an unfinished deal."""
    cards: float
    """The score that the cards promised."""


class PlayerTotals:
    """Adds up the seats' results by player, and gives each of `MEASURES` a deal with its interval."""

    def __init__(self, largest_score: float) -> None:
        self._limits = {
            "loss_per_deal": (0, math.inf),
            "score": (-largest_score, largest_score),
            "cards": (-largest_score, largest_score),
            "play": (-2 * largest_score, 2 * largest_score),
        }
        self._group_sums = GroupSums(["player"])
        self._batch: list[tuple[int, str, float, float, float, float]] = []
        self._n_deals = 0
        self._loss_variances = defaultdict[str, float](float)
        self._losses_by_mistakes = defaultdict[str, float](float)

    def add(self, deal: Sequence[SeatResult]) -> None:
        """Count the seats of one deal."""
        for player, loss, variance, score, cards in deal:
            # `cards` and `play` add up to `score`, so they count only where it does.
            promised = math.nan if math.isnan(score) else cards
            self._batch.append((self._n_deals, player, loss, score, promised, score - promised))
            self._loss_variances[player] += variance
        self._n_deals += 1
        if len(self._batch) >= _ROWS_A_BATCH:
            self._add_batch()

    def add_mistake(self, player: str, loss: float) -> None:
        """Note a mistake, whose loss is part of a deal that was added."""
        self._losses_by_mistakes[player] += loss

    def loss(self, player: str) -> float:
        """What a player lost in all the deals, which is at least what the mistakes cost.

        By the noise of sampling, some moves come out a little better than the advice. They offset other small
        losses, so that the noise cancels, but they do not make up for a mistake.
        """
        total = self._sums(player, "loss_per_deal").y
        by_mistakes = self._losses_by_mistakes[player]
        return max(total, by_mistakes) if by_mistakes else total

    def table(self) -> pd.DataFrame:
        """A row for each player and measure. The player who loses least comes first."""
        players = sorted(self._loss_variances, key=lambda name: (self._loss_per_deal(name).estimate, name))
        rows = []
        for player in players:
            for measure, (least, most) in self._limits.items():
                sums = self._sums(player, measure)
                found = self._loss_per_deal(player) if measure == "loss_per_deal" else ratio_interval(sums)
                # An estimate that noise has put past a limit stays, so that the parts still add up.
                possible = found.within(min(least, found.estimate), max(most, found.estimate))
                rows.append((player, measure, *possible, int(sums.units)))
        return pd.DataFrame(rows, columns=["player", "measure", "estimate", "low", "high", "n"])

    def _loss_per_deal(self, player: str) -> Interval:
        sums = self._sums(player, "loss_per_deal")
        if sums.units == 1:
            # One deal says nothing of others, so this is the doubt about its own loss.
            margin = t_quantile(math.inf) * math.sqrt(self._loss_variances[player])
            low, high = (sums.y - margin) / sums.n, (sums.y + margin) / sums.n
        else:
            _, low, high = ratio_interval(sums)
        estimate = self.loss(player) / sums.n
        return Interval(estimate, low, max(high, estimate))

    def _sums(self, player: str, measure: str) -> Sums:
        self._add_batch()
        return self._group_sums.sums(measure, (player,))

    def _add_batch(self) -> None:
        if self._batch:
            self._group_sums.add(pd.DataFrame(self._batch, columns=["unit", "player", *MEASURES]), MEASURES)
            self._batch = []
