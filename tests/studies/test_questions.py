"""`estimate` and `compare`: that they find the independent units, and pair what should be paired."""

from itertools import combinations

import duckdb
import numpy as np
import pytest
from scipy import stats

import analytics
from analytics.stats.observations import observe
from analytics.stats.samples import drawn
from simulator import InputError

TURNS = "select deal_id, turns from deals"


def deals(turns, per_match=None):
    return [
        {"deal_id": i, "match_id": None if per_match is None else i // per_match, "turns": int(t)}
        for i, t in enumerate(turns)
    ]


def bounds(table):
    return tuple(table.iloc[0][["low", "high"]])


def t_interval(values):
    return pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


@pytest.fixture
def turns():
    return np.random.default_rng(2).integers(40, 120, 24)


@pytest.mark.parametrize(
    ("per_match", "duplicate", "unit"), [(None, False, 1), (None, True, 2), (3, False, 3), (3, True, 6)]
)
def test_the_unit_is_the_deal_the_match_or_the_pair_of_them(written, turns, per_match, duplicate, unit):
    found = analytics.estimate(written("guandan", deals=deals(turns, per_match), duplicate=duplicate), TURNS)
    assert bounds(found) == t_interval(turns.reshape(-1, unit).mean(axis=1))
    assert found["n"].item() == 24


@pytest.mark.slow
def test_a_comparison_of_the_same_deals_is_a_paired_t_interval(written, turns):
    changes = np.random.default_rng(3).integers(-3, 6, 24)
    before, after = (written("guandan", deals=deals(t, per_match=2)) for t in (turns, turns + changes))
    assert bounds(analytics.compare(after, before, TURNS)) == t_interval(changes.reshape(-1, 2).mean(axis=1))


@pytest.mark.slow
def test_a_contrast_within_matches_covers_the_truth(written):
    rng = np.random.default_rng(4)
    trials, size = 400, 600
    # Each match has its own level, which both kinds of deal share, and its own mix of the two kinds.
    level, mix = (np.repeat(rng.uniform(0.1, 0.9, trials * size // 6), 6) for _ in range(2))
    flags = rng.random(trials * size) < mix
    values = 100 * level + 5 * flags + rng.normal(0, 10, trials * size)
    rows = deals(np.round(values), per_match=6)
    run = written(
        "guandan", deals=[row | {"leader": int(flag)} for row, flag in zip(rows, flags, strict=True)]
    )
    with observe(
        run, f"select deal_id, deal_id // {size} as trial, leader::text as arm, turns from deals"
    ) as seen:
        found = seen.contrast({"1": 1, "0": -1}, ["turns"], ["trial"])
    assert ((found["low"] < 5) & (found["high"] > 5)).mean() == pytest.approx(0.95, abs=0.03)


def test_nulls_are_left_out_and_conditions_are_proportions(written, pick):
    run = written("guandan", deals=deals([50, 60, 70, 80]))
    query = 'select deal_id, deal_id % 2 as "o""dd", nullif(turns, 50) as t, turns > 100 as long from deals'
    found = analytics.estimate(run, query, by='o"dd')
    assert list(pick(found, measure="t", **{'o"dd': 0})[["estimate", "n"]]) == [70, 1]
    assert pick(found, measure="long", **{'o"dd': 1})["high"] == pytest.approx(1 - 0.025**0.5)


@pytest.mark.parametrize(
    ("query", "by", "cause"),
    [
        ("select turns from deals", (), "deal_id or match_id"),
        ("select match_id, turns from deals", (), "give each its deal_id"),
        ("select deal_id from deals", (), "a number or a condition"),
        ("select deal_id, tribute from deals", (), "not a number"),
        (TURNS, "level", "unknown column"),
        ("selec", (), "syntax error"),
    ],
)
def test_a_query_that_cannot_be_estimated_is_refused(written, query, by, cause):
    with pytest.raises(InputError, match=cause):
        analytics.estimate(written("guandan", deals=deals([1])), query, by)


def test_a_plot_draws_each_interval_and_keeps_labels_as_text(written, turns):
    run = written("guandan", deals=deals(turns))
    found = analytics.estimate(run, "select deal_id, '$x_' || deal_id % 2 as name, turns from deals", "name")
    [axes] = analytics.plot(found, "name", title="$ and $").axes
    bars = [list(bar[:, 0]) for bar in axes.collections[0].get_segments()]
    assert bars == found[["low", "high"]].to_numpy().tolist()
    assert not any(label.get_parse_math() for label in axes.get_yticklabels())
    with pytest.raises(InputError, match="several rows"):
        analytics.plot(found, "measure")


def test_seeds_draw_independent_samples():
    samples = [
        set(duckdb.sql(f"from range(5000) ids(deal_id) {drawn(1000, seed)}").fetchall()) for seed in range(12)
    ]
    # Independent samples share 200 deals, with a standard deviation of 11.
    assert all(140 < len(one & other) < 260 for one, other in combinations(samples, 2))
