"""The luck study, against games whose luck is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import analytics
import simulator
from analytics.stats import races
from analytics.stats.duplicates import Duplicates, percentile_interval

WIN_OR_LOSS = np.array([1, -1])


@pytest.mark.parametrize("deals", [1, 8, 63, 64, 65, 400])
def test_the_chance_of_being_ahead_is_the_binomial(deals):
    wins = stats.binom(deals, 0.55)
    expected = wins.sf(deals / 2) + wins.pmf(deals / 2) / 2
    [[found]] = races.chances_ahead(WIN_OR_LOSS, np.array([[0.55, 0.45]]), [deals])
    assert found == pytest.approx(expected, abs=1e-12 if deals <= 64 else 0.002)


def test_the_deals_needed_are_the_first_that_make_it_sure():
    needed = races.steps_needed(WIN_OR_LOSS, np.array([[0.7, 0.3], [0.55, 0.45], [0.5, 0.5]]))
    assert stats.binom(17, 0.7).sf(8.5) > 0.95 > stats.binom(15, 0.7).sf(7.5)
    assert list(needed) == [17, pytest.approx(269, abs=1), np.inf]


@pytest.mark.slow
def test_the_shares_of_a_made_up_game_are_covered():
    """A result is 1 for skill, ±2 for the cards and ±3 for the rest: 1, 4 and 9 parts of 14."""
    rng, covered = np.random.default_rng(1), []
    for seed in range(150):
        cards, rest = rng.choice([-2, 2], 400), rng.choice([-3, 3], (400, 2))
        pairs, units = np.unique(1 + np.outer(cards, [1, -1]) + rest, axis=0, return_counts=True)
        shares = Duplicates.resampled(pairs, pd.DataFrame(np.eye(len(pairs)), units), seed).shares()
        found = [percentile_interval(shares[source]) for source in ("skill", "cards", "rest")]
        covered += [i.low <= parts / 14 <= i.high for i, parts in zip(found, (1, 4, 9), strict=True)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)


@pytest.mark.slow
def test_the_gap_is_the_one_that_the_arena_finds(tmp_path, pick):
    bots = ["greedy", "random"]
    result = analytics.arena("paoyao", bots, pairs=400, out=tmp_path)["result"]
    found = analytics.study("luck", tmp_path)
    gap = pick(found["gap"], teams="greedy v random", measure="won")
    arena = pick(result, measure="win_rate")
    assert tuple(gap[["estimate", "low", "high"]]) == pytest.approx(
        tuple(arena[["estimate", "low", "high"]]), abs=0.01
    )
    assert found["shares"].groupby("measure")["estimate"].sum().tolist() == pytest.approx([1, 1])


@pytest.mark.slow
def test_hands_foretell_nothing_of_results_that_are_shuffled(written, tmp_path, pick):
    real = analytics.open(simulator.simulate("paoyao", deals=600, bots="greedy", out=tmp_path / "real"))
    winners = np.random.default_rng(0).integers(0, 2, 600).tolist()
    shuffled = written(
        "paoyao",
        hands=real.sql("from hands").df().to_dict("records"),
        deals=[{"deal_id": i, "winner": team, "score": 1} for i, team in enumerate(winners)],
        seats=[
            {"deal_id": i, "seat": seat, "won": seat % 2 == team}
            for i, team in enumerate(winners)
            for seat in range(4)
        ],
    )
    real, shuffled = (
        pick(analytics.study("luck", run, bots="greedy,random")["predicted"], measure="winner_named")
        for run in (real, shuffled)
    )
    assert shuffled["low"] < 0.5 < shuffled["high"] < real["low"]
