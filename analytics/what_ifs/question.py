"""One what-if: what is asked, and the sums that answer it."""

import math
from collections.abc import Sequence

import pandas as pd

from analytics.dataset import Dataset
from analytics.stats.group_sums import GroupSums
from analytics.stats.intervals import ratio_interval
from analytics.stats.rank_keys import with_ranks_in_order
from analytics.what_ifs.choices import Choice, ChoiceLike
from analytics.what_ifs.turns import turn_table
from simulator.kernels.records import Array, Words
from simulator.positions.stored import Options
from simulator.sql.conditions import condition_text

_FEWEST_TURNS_TIMES_PRECISION = 10
"""A few turns that all end alike prove nothing: a precision of 0.01 takes 1,000 turns at least."""


class Question:
    """At the turns of `run` that the condition `at` picks, what is the choice `first` worth against `second`?

    keys: SQL expressions to split the answer by.
    exclusive: the second choice leaves out the moves of the first.
    most_turns, precision: it is answered after so many turns, or once the effect on the chance of winning is
        known to within so much.
    """

    def __init__(
        self,
        run: Dataset,
        at: str,
        first: ChoiceLike,
        second: ChoiceLike,
        *,
        keys: Sequence[str] = (),
        exclusive: bool = False,
        most_turns: int | None = None,
        precision: float | None = None,
    ) -> None:
        game = run.source.game
        self.at = condition_text(at)
        self.choices = (Choice.of(game, first), Choice.of(game, second))
        self.is_about_returns = any(choice.names_returns for choice in self.choices)
        self.most_turns = most_turns
        self._exclusive = exclusive
        self._precision = precision
        self._largest_score = run.source.rules.largest_score()

        row = turn_table(game, of_returns=self.is_about_returns)
        self.condition, _ = run.rank_aware.expression(self.at, row)
        """The SQL that is run for `at`."""
        self.key_columns: dict[str, str] = {}
        """The SQL that is run for each key, by the name of its column among the picked turns."""
        self._keys = list(keys)
        self._twins = {}
        for index, key in enumerate(keys):
            self.key_columns[f"_key_{index}"], twin = run.rank_aware.expression(key, row)
            if twin:
                self._twins[key] = twin

        self.turns_picked = 0
        """The turns read that meet the condition, whether or not both choices are legal there."""
        self.turns_played = 0
        self._per_deal = GroupSums()
        self._outcomes = GroupSums()
        self._outcomes_by_key = GroupSums(list(self.key_columns))

    def marks(self, options: Options) -> tuple[Array, Array]:
        """For each choice, whether each listed move belongs to it."""
        first, second = (choice.marks(options) for choice in self.choices)
        return first, second & ~first if self._exclusive else second

    def count_turns(self, units: pd.Series, deal_ids: pd.Series, picked: int) -> None:
        """Count some deals as read, given each one's unit by its id, and the deal of each turn that counts."""
        turns = deal_ids.value_counts().reindex(units.index, fill_value=0)
        deals = pd.DataFrame({"unit": units, "turns_per_deal": turns, "share_of_deals": turns > 0})
        self._per_deal.add(deals, ["turns_per_deal", "share_of_deals"])
        self.turns_picked += picked

    def count_outcomes(self, turns: pd.DataFrame, outcomes: Words, was_played: Sequence[Array]) -> None:
        """Add what came of some turns, which have a `unit` and the key columns.

        outcomes: by turn and by choice, whether the mover's team won and its signed score.
        was_played: by choice and by turn, whether the move that was really played belongs to it.
        """
        won = outcomes[:, :, 0]
        score = outcomes[:, :, 1]
        measures = {"won": won[:, 0] - won[:, 1], "score": score[:, 0] - score[:, 1]}
        for choice in (0, 1):
            measures[f"won_{choice}"] = won[:, choice]
            measures[f"score_{choice}"] = score[:, choice]
            measures[f"played_{choice}"] = was_played[choice]
        rows = turns.assign(**measures)
        self._outcomes.add(rows, list(measures))
        if self._keys:
            self._outcomes_by_key.add(rows, ["won", "score"])
        self.turns_played += len(rows)

    @property
    def is_answered(self) -> bool:
        if self._precision and self.turns_played * self._precision >= _FEWEST_TURNS_TIMES_PRECISION:
            won = ratio_interval(self._outcomes.sums("won"))
            if (won.high - won.low) / 2 <= self._precision:
                return True
        return self.most_turns is not None and self.turns_played >= self.most_turns

    @property
    def deals_read(self) -> int:
        return int(self._per_deal.sums("turns_per_deal").n)

    @property
    def share_of_deals(self) -> float:
        """Of the deals read, the share that have a turn that counts."""
        return self._per_deal.sums("share_of_deals").mean if self.deals_read else 0.0

    def difference(self) -> pd.DataFrame:
        """The first choice less the second, in the measures `won` and `score`."""
        return self._outcomes.table(self._limits_of_difference())

    def difference_by_key(self) -> pd.DataFrame:
        """The same for each group of the keys."""
        table = self._outcomes_by_key.table(self._limits_of_difference())
        table = table.rename(columns=dict(zip(self.key_columns, self._keys, strict=True)))
        return with_ranks_in_order(table, self._keys, self._twins)

    def outcome_of(self, choice: int) -> pd.DataFrame:
        """For the choice 0 or 1 by itself: the measures `won` and `score`, and how often it was `played`."""
        limits = {"won": (0, 1), "score": (-self._largest_score, self._largest_score), "played": (0, 1)}
        table = self._outcomes.table({f"{name}_{choice}": own for name, own in limits.items()})
        return table.assign(measure=[name.removesuffix(f"_{choice}") for name in table["measure"]])

    def frequency(self) -> pd.DataFrame:
        """How many turns count in a deal, and the share of deals that have one."""
        return self._per_deal.table({"turns_per_deal": (0, math.inf), "share_of_deals": (0, 1)})

    def _limits_of_difference(self) -> dict[str, tuple[float, float]]:
        return {"won": (-1.0, 1.0), "score": (-2.0 * self._largest_score, 2.0 * self._largest_score)}
