"""The odds of several hands together, and the exact test, against other ways to the same numbers."""

import numpy as np
import pytest
from scipy import stats

from analytics.exact.counting import number_of_bombs
from analytics.exact.deals import chances_of_cards, chances_of_holdings
from analytics.stats.exact_test import SMALLEST_P, ExactTest


@pytest.mark.parametrize("smallest", [3, 4])
def test_one_hands_bombs_are_those_of_counting(smallest):
    counted = [float(chance) for chance in number_of_bombs(smallest).values()]
    assert chances_of_holdings(13, 8, smallest, 8, 1) == pytest.approx(counted, abs=1e-12)


def test_hands_without_a_joker_are_those_of_counting():
    # The four jokers take four of 108 places, 27 of which are each seat's.
    all_apart = 27**4 * 24 / (108 * 107 * 106 * 105)
    all_together = 4 * (27 * 26 * 25 * 24) / (108 * 107 * 106 * 105)
    chances = chances_of_holdings(1, 4, 0, 0, 4)
    assert [chances[0], chances[3], chances[4]] == pytest.approx([all_apart, all_together, 0], abs=1e-12)


@pytest.mark.parametrize("hands", [2, 3, 4])
def test_the_bombs_of_several_hands_are_those_of_a_plain_shuffle(hands):
    deals = 20_000
    ranks = np.random.default_rng(hands).permuted(np.tile(np.arange(108) // 8, (deals, 1)), axis=1)
    counts = (ranks.reshape(deals, 4, 27, 1) == np.arange(13)).sum(axis=2)
    totals = (counts[:, :hands] >= 4).sum(axis=(1, 2))
    chances = np.array(chances_of_holdings(13, 8, 4, 8, hands))
    seen = np.bincount(totals, minlength=len(chances))
    assert (np.abs(seen - deals * chances) <= 4 * np.sqrt(deals * chances) + 1).all()


def test_given_cards_are_hypergeometric():
    assert chances_of_cards(8, 2) == pytest.approx(stats.hypergeom.pmf(range(9), 108, 8, 54))


@pytest.mark.parametrize(
    ("trials", "hits"), [(5, 0), (30, 9), (30, 1), (1_000_000, 101_200), (1_000_000, 99_000)]
)
def test_p_is_the_binomial_one_for_counts_of_0_or_1(trials, hits):
    tails = stats.binom.cdf(hits, trials, 0.1), stats.binom.sf(hits - 1, trials, 0.1)
    test = ExactTest((((0.9, 0.1), trials - 2), ((0.9, 0.1), 2)))
    assert test.p(hits) == pytest.approx(min(2 * min(tails), 1), rel=1e-4)


def test_a_total_far_out_has_the_smallest_p():
    test = ExactTest((((0.5, 0.5), 10_000),))
    assert [test.p(total) for total in (0, 4_600, 10_000)] == [SMALLEST_P] * 3


def test_the_detectable_bias_is_shown_as_often_as_it_says():
    test = ExactTest((((0.7, 0.3), 2_000),))
    chance = 0.3 * (1 + test.detectable(0.001, 0.9))
    rejected = [total for total in range(600, 900) if test.p(total) <= 0.001]
    assert stats.binom.pmf(rejected, 2_000, chance).sum() == pytest.approx(0.9, abs=0.02)
    assert np.isnan(ExactTest((((0.5, 0.5), 5),)).detectable(0.001, 0.9))
