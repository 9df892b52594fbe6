"""A sample of hands with their results, and how the two teams' hands differ."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

import simulator
from analytics.stats.samples import drawn
from analytics.studies.context import StudyContext
from simulator.cards import SEATS


def sampled_hands(context: StudyContext) -> pd.DataFrame:
    """A sample of the rows of `hands`, with the seat's results, `jokers` and `fewest_plays`.

    Each hand takes a search, so here the sample counts hands.
    """
    context.need("deals", "hands")
    # The views are narrowed before they are joined, as a join of all their rows outgrows the memory.
    narrowed = ", ".join(
        f"{view} as materialized (from main.{view} semi join chosen using (deal_id))"
        for view in ("deals", "seats", "hands")
    )
    hands = context.run.sql(
        f"""
        with chosen as materialized (
            select deal_id from main.deals semi join main.hands using (deal_id) where winner is not null
            {drawn(max(context.sample // SEATS, 1), context.seed)}
        ), {narrowed}
        select *, small_jokers + big_jokers as jokers
        from hands join ({context.sql("seat_results")}) using (deal_id, seat)
        order by deal_id, seat"""
    ).df()
    levels = hands["level"] if "level" in hands else [None] * len(hands)
    hands["fewest_plays"] = [
        simulator.fewest_plays(context.game.name, cards, level, context.recipe.rules)
        for cards, level in zip(hands["cards"], levels, strict=True)
    ]
    return hands


def team_margins(hands: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """For each deal, team 0's `won` and `score`, and its total less team 1's of those columns that exist."""
    counts = hands[[column for column in columns if column in hands]].astype(int)
    margins = counts.mul(np.where(hands["seat"] % 2, -1, 1), axis=0).groupby(hands["deal_id"]).sum()
    return margins.join(hands[hands["seat"] == 0].set_index("deal_id")[["won", "score"]])
