"""Estimates that are grouped by ranks list them in order, and the same rows always give the same digits."""

import pytest

import analytics
from analytics.stats.observations import observe
from simulator import InputError
from simulator.cards import PLAIN_RANKS

BY_LEVEL = "select deal_id, winner, level as at_level, turns from deals"


def test_levels_come_in_order_within_each_earlier_key(runs):
    found = analytics.estimate(runs["guandan"], BY_LEVEL, by=["winner", "at_level"])
    right = runs["guandan"].sql(
        "select winner, level, avg(turns) from deals group by 1, 2, level_no order by 1, level_no"
    )
    assert found[["winner", "at_level", "estimate"]].to_numpy().tolist() == list(map(list, right.fetchall()))
    assert found.sort_values("at_level")["at_level"].unique().tolist() == list(PLAIN_RANKS)


@pytest.mark.slow
def test_comparisons_list_levels_in_order(runs):
    run, query = runs["guandan"], "select deal_id, level, turns from deals"
    assert analytics.compare(run, run, query, by="level")["level"].tolist() == list(PLAIN_RANKS)
    assert analytics.side_by_side(run, run, query, by="level")["difference"]["level"].tolist() == list(
        PLAIN_RANKS
    )


def test_paoyaos_ranks_come_in_its_own_order(runs):
    query = "select deal_id, play_rank, points from plays where kind = 'single'"
    assert (
        "".join(analytics.estimate(runs["paoyao"], query, by="play_rank")["play_rank"]) == "456789TJQKA23BR"
    )


def test_an_estimate_compares_levels_by_strength(runs):
    found = analytics.estimate(
        runs["guandan"], "select deal_id, level >= 'T' as text, level_no >= 10 as twin from deals"
    )
    assert found["estimate"][0] == found["estimate"][1] > 0.3


def test_a_list_is_no_group(runs):
    with pytest.raises(InputError, match="single values"):
        analytics.estimate(
            runs["guandan"], "select deal_id, finish_order, turns from deals", by="finish_order"
        )


def test_the_order_of_the_rows_changes_no_digit(runs):
    run = runs["guandan"]
    rows = "select deal_id, seat, 1 / (turn + 3) as fraction, n_cards from plays order by hash(deal_id, turn, {})"

    def answers(seed):
        with observe(run, f"select *, seat::text as arm from ({rows.format(seed)})") as seen:
            measures = ["fraction", "n_cards"]
            return seen.means(measures), seen.contrast({"0": 1, "1": -1, "2": 1, "3": -1}, measures)

    for one, other in zip(answers(1), answers(2), strict=True):
        assert one.equals(other)
