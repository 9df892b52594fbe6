"""Ratings against known strengths: 30 players in changing partnerships, and 600 deals a season."""

import numpy as np
import pytest
from scipy import sparse

import analytics
from analytics.ratings import model, top_place
from simulator.cores import one_blas_thread
from tests.players.seasons import (
    by_number,
    final_levels,
    imported,
    matches_of,
    season,
    sheet_of,
    sheet_of_results,
    strengths_of,
    written,
)

pytestmark = pytest.mark.slow

PLAYERS = 30
DEALS = 600
MATCHES = 150
LONGEST_MATCH = 60
CARRY = 0.25
"""The share of a deal's score that tribute carries into the next, about as among the bots."""


@pytest.fixture(autouse=True)
def without_spinning_threads():
    with one_blas_thread():
        yield


def fitted(tables, scores):
    count = len(scores)
    seats = (np.arange(count).repeat(4), tables.ravel())
    sides = sparse.csr_array((np.tile([1.0, -1, 1, -1], count), seats))
    evidence = model.Evidence(sides, np.zeros((count, 1)), scores, np.ones(count), np.zeros(count, int), 2.4)
    return model.fit(evidence, seed=0)


def win_rates(tables, scores):
    won = (scores[:, None] > 0) == [True, False, True, False]
    return np.bincount(tables.ravel(), won.ravel()) / np.bincount(tables.ravel())


def correlation(one, other):
    return np.corrcoef(one, other)[0, 1]


@pytest.mark.parametrize("spread", [0.15, 0.3])
def test_intervals_and_chances_are_calibrated_and_ratings_beat_win_rates(spread):
    rng = np.random.default_rng(1)
    covered, chances, is_best, gains = [], [], [], []
    for _ in range(200):
        truth = strengths_of(rng, PLAYERS, spread)
        played = season(rng, truth, DEALS)
        found = fitted(*played)
        low, high = np.quantile(found.draws, [0.025, 0.975], axis=1)
        covered += list((low <= truth) & (truth <= high))
        chances += list(top_place.best_chances(found))
        is_best += list(truth == truth.max())
        gains.append(correlation(found.means, truth) - correlation(win_rates(*played), truth))
    assert 0.92 <= np.mean(covered) <= 0.98
    assert np.mean(gains) > 3 * np.std(gains) / np.sqrt(len(gains))

    chances, is_best = np.array(chances), np.array(is_best)
    bands = np.digitize(chances, [0.02, 0.05, 0.1, 0.2, 0.4])
    for band in np.unique(bands):
        own = chances[bands == band]
        assert abs(is_best[bands == band].sum() - own.sum()) <= 3 * np.sqrt(own @ (1 - own))


@pytest.mark.parametrize(("players", "deals"), [(PLAYERS, DEALS), (4, 24)])
def test_of_equal_players_hardly_any_is_called_clearly_best(players, deals):
    rng = np.random.default_rng(2)
    seasons = (fitted(*season(rng, np.zeros(players), deals)) for _ in range(200))
    assert np.mean([top_place.best_chances(found).max() >= top_place.CLEAR for found in seasons]) <= 0.05


def test_the_deals_still_needed_settle_the_top_place_about_half_the_time():
    rng = np.random.default_rng(3)
    settled = []
    for _ in range(60):
        truth = strengths_of(rng, 8, 0.25)
        so_far = season(rng, truth, 200)
        repeats = np.median(top_place.repeats_needed(fitted(*so_far)))
        more = season(rng, truth, 4 + int(200 * repeats))
        together = map(np.concatenate, zip(so_far, more, strict=True))
        settled.append(top_place.best_chances(fitted(*together)).max() >= top_place.CLEAR)
    assert 0.35 <= np.mean(settled) <= 0.7


def test_sheets_give_the_true_strengths_though_tribute_carries_each_result_on(tmp_path):
    rng = np.random.default_rng(4)
    covered, truths, estimates, rates = [], [], [], []
    for number in range(25):
        truth = strengths_of(rng, PLAYERS, 0.25)
        folder = imported(tmp_path / str(number), sheet_of(*season(rng, truth, DEALS, carry=CARRY)))
        found = analytics.study("players", folder, workers=1)
        ratings, record = by_number(found["ratings"]), by_number(found["record"])
        covered += list((ratings["low"] <= truth) & (truth <= ratings["high"]))
        truths += list(truth)
        estimates += list(ratings["estimate"])
        rates += list(record["wins"] / record["deals"])
    assert 0.92 <= np.mean(covered) <= 0.98
    assert correlation(estimates, truths) > correlation(rates, truths)
    # Ratings that took the carry for strength would overstate it by a quarter.
    assert np.polyfit(estimates, truths, 1)[0] == pytest.approx(1, abs=0.12)


def only_winners_of_deals(rng, truth):
    tables, scores = matches_of(rng, truth, DEALS, 1, carry=0)
    return sheet_of_results(tables, "winner", np.where(scores[:, 0] > 0, "A", "B"))


def whole_matches(rng, truth):
    tables, scores = matches_of(rng, truth, MATCHES, LONGEST_MATCH, CARRY)
    return sheet_of_results(tables, "level_a,level_b", map(written, map(final_levels, scores)))


def only_winners_of_matches(rng, truth):
    tables, scores = matches_of(rng, truth, MATCHES, LONGEST_MATCH, CARRY)
    finals = ["1:0" if one > other else "0:1" for one, other in map(final_levels, scores)]
    return sheet_of_results(tables, "final", finals)


@pytest.mark.parametrize("sheet_from", [only_winners_of_deals, whole_matches, only_winners_of_matches])
def test_results_that_are_no_deals_with_gains_give_the_true_strengths_too(tmp_path, sheet_from):
    rng = np.random.default_rng(5)
    covered = []
    for number in range(20):
        truth = strengths_of(rng, PLAYERS, 0.3)
        folder = imported(tmp_path / str(number), sheet_from(rng, truth))
        ratings = by_number(analytics.study("players", folder, workers=1)["ratings"])
        covered += list((ratings["low"] <= truth) & (truth <= ratings["high"]))
    assert 0.92 <= np.mean(covered) <= 0.98
