import numpy as np
import pytest
from scipy import stats

from analytics.contests.pairs import DEALS, FIRST, PairSums, count_of, decision, looks
from simulator.runs.outcomes import TEAM_COUNTS

SCORES = np.array([-3, -2, -1, 1, 2, 3])
EVEN = np.array([0.2, 0.15, 0.15, 0.15, 0.15, 0.2])
AHEAD = np.array([0.17, 0.14, 0.15, 0.15, 0.16, 0.23])


def outcomes(first_bots_scores):
    """From the first bot's score in each deal. It is team 0, and then team 1."""
    scores = np.asarray(first_bots_scores) * np.resize([1, -1], len(first_bots_scores))
    table = np.zeros((len(scores), 2, len(TEAM_COUNTS)), np.int32)
    table[:, :, TEAM_COUNTS.index("score")] = np.column_stack([scores, -scores])
    table[:, :, TEAM_COUNTS.index("deals_won")] = np.column_stack([scores > 0, scores < 0])
    return table


def score(sums, **how):
    return sums.ratio(count_of(FIRST, "score"), DEALS, (-3, 3), **how)


def drawn_pairs(luck, pairs, chances, mirrored):
    """A share of the pairs is settled by the cards alone, and so comes to nothing."""
    scores = luck.choice(SCORES, (pairs, 2), p=chances)
    scores[:, 1] = np.where(luck.random(pairs) < mirrored, -scores[:, 0], scores[:, 1])
    return outcomes(scores.ravel())


def test_the_interval_is_students_t_over_pairs():
    scores = [3, -1, 2, 2, -3, 3, 1, -2, -1, 3, 1, 1]
    sums, pairs = PairSums(), np.reshape(scores, (-1, 2)).mean(axis=1)
    sums.add(0, outcomes(scores))
    assert score(sums) == pytest.approx((0.75, *stats.ttest_1samp(pairs, 0).confidence_interval()))
    assert sums.ratio(count_of(FIRST, "deals_won"), DEALS, (0, 1)).estimate == 8 / 12


def test_results_may_come_in_any_pieces_and_order():
    table, whole, pieces = drawn_pairs(np.random.default_rng(0), 20, AHEAD, 0), PairSums(), PairSums()
    whole.add(0, table[:38])
    for start, stop in [(7, 8), (31, 39), (0, 7), (20, 31), (8, 20), (39, 39)]:
        pieces.add(start, table[start:stop])
    assert (pieces.pairs, score(pieces)) == (19, score(whole))


def test_pairs_that_all_agree_do_not_give_an_interval_of_no_width():
    sums = PairSums()
    sums.add(0, outcomes([3] * 20))
    estimate, low, high = sums.ratio(count_of(FIRST, "deals_won"), DEALS, (0, 1))
    assert (estimate, high) == (1, 1)
    assert low == pytest.approx(stats.binomtest(10, 10).proportion_ci().low, abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize(("pairs", "mirrored"), [(30, 0.3), (300, 0.5), (1000, 0.95)])
def test_the_intervals_cover_95_percent(pairs, mirrored):
    luck, runs, covered = np.random.default_rng(pairs), 1500, np.zeros(2)
    truths = [(1 - mirrored) * AHEAD @ SCORES, 0.5 + (1 - mirrored) * (AHEAD[3:].sum() - 0.5)]
    for _ in range(runs):
        sums = PairSums()
        sums.add(0, drawn_pairs(luck, pairs, AHEAD, mirrored))
        intervals = score(sums), sums.ratio(count_of(FIRST, "deals_won"), DEALS, (0, 1))
        covered += [low <= truth <= high for (_, low, high), truth in zip(intervals, truths, strict=True)]
    assert covered / runs == pytest.approx([0.95, 0.95], abs=0.018)


def run_sequentially(luck, chances, mirrored, margin, sequential=True):
    sums, done = PairSums(), 0
    for look in looks(8000):
        sums.add(2 * done, drawn_pairs(luck, look - done, chances, mirrored))
        done, interval = look, score(sums, sequential=sequential)
        if decision(interval, margin) != "undecided":
            break
    return decision(interval, margin), interval, done


@pytest.mark.slow
@pytest.mark.parametrize("mirrored", [0.4, 0.99])
def test_the_sequential_test_rarely_tells_equal_bots_apart(mirrored):
    luck = np.random.default_rng(1)
    assert np.mean([run_sequentially(luck, EVEN, mirrored, 0)[0] != "undecided" for _ in range(400)]) <= 0.05


@pytest.mark.slow
def test_ordinary_intervals_would_not_survive_such_looking():
    luck = np.random.default_rng(1)
    assert np.mean([run_sequentially(luck, EVEN, 0.4, 0, False)[0] != "undecided" for _ in range(200)]) > 0.15


@pytest.mark.slow
def test_it_finds_a_real_difference_early_and_its_intervals_still_cover():
    luck, truth = np.random.default_rng(2), 0.6 * AHEAD @ SCORES
    decisions, intervals, pairs = zip(
        *(run_sequentially(luck, AHEAD, 0.4, truth) for _ in range(400)), strict=True
    )
    assert np.mean(np.array(decisions) == "better") >= 0.95
    assert np.mean([low <= truth <= high for _, low, high in intervals]) >= 0.95
    assert np.median(pairs) < 2000
