from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import analytics
from analytics.contests.ratings import ratings
from tests.support import value


def one_deal_each_way(scores):
    return np.column_stack([scores, np.full(len(scores), 2)])


def test_a_worked_example():
    scores = {(0, 1): [2, 0, 4], (0, 2): [-2, -4, 0], (1, 2): [-6, -2, -4]}
    table = ratings("abc", {key: one_deal_each_way(s) for key, s in scores.items()}, 30, sequential=False)
    assert table["bot"].tolist() == ["c", "a", "b"]
    assert table["estimate"].tolist() == pytest.approx([1, 0, -1])
    # In the three pairs, a's two scores add up to 0, -4 and 4, over 2 deals and 3 bots.
    expected = stats.ttest_1samp(np.array([0, -4, 4]) / 6, 0).confidence_interval()
    assert table.loc[1, ["low", "high"]].tolist() == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("counts", [[200] * 6, [200, 50, 120, 200, 80, 200]])
def test_the_intervals_cover_the_truth_though_the_pairings_share_their_deals(counts):
    rng, truth, covered = np.random.default_rng(0), np.array([0.6, 0.1, -0.2, -0.5]), []
    for _ in range(500):
        form = truth + rng.normal(
            size=(200, 4)
        )  # How each bot fares with each pair's cards, whoever it meets.
        pairings = {
            (a, b): one_deal_each_way(2 * (form[:n, a] - form[:n, b]) + rng.normal(size=n) / 4)
            for (a, b), n in zip(combinations(range(4), 2), counts, strict=True)
        }
        table = ratings("abcd", pairings, 30, sequential=False).sort_values("bot")
        covered.append((table["low"] < truth) & (truth < table["high"]))
    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)


@pytest.mark.slow
def test_the_arena_leads_with_the_ratings_of_the_games_that_it_saves(tmp_path):
    bots = ["random", "heuristic", "greedy"]
    tables = analytics.arena("guandan", bots, pairs=151, out=tmp_path)
    assert next(iter(tables)) == "ratings"
    table = tables["ratings"]
    assert list(table) == ["bot", "estimate", "low", "high", "n"]
    assert table["bot"].tolist() == ["heuristic", "greedy", "random"]
    by_pair = """select list(s order by pair) from (select deal_id // 2 pair, avg(if(won, gain, -gain)) s
        from seats join deals using (deal_id) where player = 'heuristic' group by all)"""
    scores = sum(np.array(value(tmp_path / name, by_pair)) for name in ("1-against-2", "2-against-3")) / 3
    expected = [scores.mean(), *stats.ttest_1samp(scores, 0).confidence_interval()]
    assert table.iloc[0, 1:4].tolist() == pytest.approx(expected)
    for again in ({"out": tmp_path}, {"workers": 1}):
        assert analytics.arena("guandan", bots, pairs=151, **again)["ratings"].equals(table)


@pytest.mark.parametrize("settings", [{"matches": True, "pairs": 5}, {"sequential": True, "pairs": 500}])
def test_twins_get_one_rating(settings):
    table = analytics.arena("paoyao", ["greedy", "random", "greedy"], **settings)["ratings"]
    assert table["estimate"][0] == pytest.approx(table["estimate"][1])
    assert table["estimate"].sum() == pytest.approx(0)
    assert ((table["low"] < table["estimate"]) & (table["estimate"] < table["high"])).all()
