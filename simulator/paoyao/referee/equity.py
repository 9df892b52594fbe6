"""Paoyao's match equity table: the chance of winning a match with any lead and any number of deals left."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from simulator.cards.names import TEAM
from simulator.language import Message
from simulator.paoyao.options import PaoyaoRules
from simulator.paoyao.referee.match import MatchReferee
from simulator.referee.standing import MatchEquity, Standing

PLAY_OPTIONS = ("failed_snow_score", "snow_offer_max", "cards_in_hand", "pass_locks_out", "lead_after_out")

SCORE_CHANCES = {1: 0.913, 2: 0.056, 4: 0.031}
"""How often the winners of a deal get each score. They are measured on `expert`, by the coach's trial `results`."""


def match_equity(rules: PaoyaoRules, standing: Standing) -> MatchEquity | None:
    """What each result of the deal does for the match. It is None unless every earlier deal's result is known."""
    referee = MatchReferee(rules, from_start=True)
    for deal in standing.earlier:
        if deal["winner"] is not None or deal["quitter"] is not None:
            referee.add(deal)
    deal_no = 0 if rules.deals_per_match == 1 else standing.deal_no
    if referee.deals != deal_no or referee.over:
        return None

    deals_left = rules.deals_per_match - deal_no - 1
    totals, total_chances = _totals_of(deals_left)
    chances = {}
    for winners_score in (*SCORE_CHANCES, rules.failed_snow_score):
        for score in (winners_score, -winners_score):
            match_points = (1 + np.sign(referee.score + score + totals)) / 2
            chances[score] = float(total_chances @ match_points)

    if referee.score:
        ahead = TEAM[0 if referee.score > 0 else 1]
        facts = [Message("The total of {team} is +{n}.", team=ahead, n=abs(referee.score))]
    else:
        facts = [Message("The totals are equal.")]
    if deals_left:
        return MatchEquity(
            chances, "match", [*facts, Message("Deals left after this one: {n}.", n=deals_left)]
        )
    return MatchEquity(chances, "last_deal", [*facts, Message("This is the last deal.")])


@lru_cache(maxsize=64)
def _totals_of(deals: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each total that a team can score in so many deals, and its chance."""
    most = max(SCORE_CHANCES)
    one_deal = np.zeros(2 * most + 1)
    for score, chance in SCORE_CHANCES.items():
        one_deal[most - score] = one_deal[most + score] = chance / 2
    chances = np.ones(1)
    for _ in range(deals):
        chances = np.convolve(chances, one_deal)
    return np.arange(-most * deals, most * deals + 1), chances
