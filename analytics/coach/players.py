"""Each player's totals over the deals of a review. The deal is the sample, however many seats a name takes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.stats.intervals import Interval, Sums, ratio_interval, t_quantile

MEASURES = ("loss_per_deal", "score", "cards", "play")


class SeatResult(NamedTuple):
    """`variance` is that of the `loss`, from drawing hands. The `score` of an unfinished deal is NaN."""

    player: str
    loss: float
    variance: float
    score: float
    cards: float

    def measures(self) -> tuple[float, ...]:
        """`cards` and `play` add up to `score`, so they count only where it does."""
        return (
            self.loss,
            self.score,
            math.nan if math.isnan(self.score) else self.cards,
            self.score - self.cards,
        )


class PlayerTotals:
    def __init__(self, largest_score: float) -> None:
        most = largest_score
        self._limits = (0, math.inf), (-most, most), (-most, most), (-2 * most, 2 * most)
        self._sums = defaultdict[str, np.ndarray](lambda: np.zeros((len(MEASURES), len(Sums._fields))))
        self._variances = defaultdict[str, float](float)
        self._mistakes = defaultdict[str, float](float)

    def add(self, deal: Sequence[SeatResult]) -> None:
        for player in {result.player for result in deal}:
            own = [result for result in deal if result.player == player]
            self._variances[player] += sum(result.variance for result in own)
            totals, n = np.sum([result.measures() for result in own], axis=0), len(own)
            for sums, y in zip(self._sums[player], totals, strict=True):
                sums += 0 if math.isnan(y) else np.array([1, y, n, y * y, y * n, n * n])

    def add_mistake(self, player: str, loss: float) -> None:
        """Note a mistake, whose loss is part of a deal that was added."""
        self._mistakes[player] += loss

    def loss(self, player: str) -> float:
        """What a player lost in all the deals, which is at least what the mistakes cost.

        By the noise of sampling, some moves come out a little better than the advice. They offset other small
        losses, so that the noise cancels, but they do not make up for a mistake.
        """
        total = Sums(*self._sums[player][MEASURES.index("loss_per_deal")].tolist()).y
        return max(total, self._mistakes[player]) if self._mistakes[player] else total

    def table(self) -> pd.DataFrame:
        """The player who loses least comes first."""
        rows = []
        for player in sorted(self._sums, key=lambda name: (self._interval(name, 0).estimate, name)):
            for index, measure in enumerate(MEASURES):
                rows.append(
                    (player, measure, *self._interval(player, index), int(self._sums[player][index, 0]))
                )
        return pd.DataFrame(rows, columns=["player", "measure", "estimate", "low", "high", "n"])

    def _interval(self, player: str, measure: int) -> Interval:
        """An estimate that noise has put past a limit stays, so that the parts still add up."""
        found, (least, most) = self._uncut_interval(player, measure), self._limits[measure]
        if MEASURES[measure] == "loss_per_deal":
            estimate = self.loss(player) / Sums(*self._sums[player][measure].tolist()).n
            found = Interval(estimate, found.low, max(found.high, estimate))
        return found.within(min(least, found.estimate), max(most, found.estimate))

    def _uncut_interval(self, player: str, measure: int) -> Interval:
        sums = Sums(*self._sums[player][measure].tolist())
        if sums.units == 1 and MEASURES[measure] == "loss_per_deal":
            # One deal says nothing of others, so this is the doubt about its own loss.
            reach = t_quantile(math.inf) * math.sqrt(self._variances[player])
            return Interval(sums.y / sums.n, (sums.y - reach) / sums.n, (sums.y + reach) / sums.n)
        return ratio_interval(sums)
