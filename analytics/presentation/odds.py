"""The exact odds in words."""

from collections.abc import Mapping

import pandas as pd

from analytics.presentation import figures
from analytics.presentation.bombs import rarity
from analytics.presentation.passages import Passage
from analytics.presentation.tables import text_table
from simulator.language import Message, said, say

_TITLES = {
    "bombs_by_size": Message("Natural bombs of each size or more"),
    "bombs_per_hand": Message("Natural bombs in a hand"),
    "jokers": Message("Jokers in the deal"),
    "straight_flush": Message("Straight flushes by level"),
    "resistance": Message("How often tribute is resisted"),
}


def odds_answer(tables: Mapping[str, pd.DataFrame], everything: bool) -> list[Passage]:
    """How many bombs a hand has and how rare each rung is. With `everything`, the other tables follow."""
    ladder = tables["ladder"]
    smallest_bomb = tables["bombs_by_size"].iloc[0]
    sentences = [
        say(
            "A hand is dealt {mean} natural bombs on average, and {share} of hands have one or more.",
            mean=figures.plain(smallest_bomb["mean_of_this_size_or_more"]),
            share=figures.chance(smallest_bomb["probability"]),
        ),
        *rarity(ladder, "probability"),
    ]
    ladder = ladder.assign(one_in=1 / ladder["probability"])
    ladder = ladder[["rung", "probability", "one_in", "commoner_than"]]
    passages = [Passage("", sentences, text_table(ladder, headings={"one_in": say("one hand in")}))]
    for name, title in _TITLES.items():
        if everything and name in tables:
            table = text_table(tables[name], headings={"probability": say("probability")})
            passages.append(Passage(said(title), (), table))
    return passages
