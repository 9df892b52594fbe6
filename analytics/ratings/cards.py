"""The luck of the cards: what the critic of `expert` expects of a deal before anybody has moved."""

import numpy as np
import pandas as pd

from analytics.dataset import Dataset
from analytics.playable_deals import playable_setups
from simulator.expert.appraisal import judge, values
from simulator.positions.value import model_named

MOST_DEALS_JUDGED = 200_000


def card_values(run: Dataset) -> pd.Series:
    """Team 0's expected score by `deal_id`, for the first deals whose four hands, tribute and leader are known."""
    game = run.source.game
    setups, _ = playable_setups(run, None, f"order by deal_id limit {MOST_DEALS_JUDGED}")
    model = model_named(game, "expert")
    state = game.engine.new_state(run.source.rules, seed=0, level=None, held={}, units=range(1))
    scores = np.empty(len(setups))
    for index in range(len(setups)):
        game.engine.open_deal(state, setups[index : index + 1])
        _, movers_score = values(model, judge(model, state))
        scores[index] = -movers_score if state["public"]["seat"] % 2 else movers_score
    return pd.Series(scores, index=setups["deal_id"])
