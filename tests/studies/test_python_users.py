"""Paths, NumPy scalars, wrong types, empty selections, threads, and records that are not whole."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import analytics
import simulator
from simulator import InputError

TURNS = "select deal_id, turns from deals"


def test_paths_and_numpy_scalars_work_as_datasets_and_numbers_do(matches):
    path, run = matches["paoyao"], analytics.open(matches["paoyao"], workers=np.int8(1))
    pd.testing.assert_frame_equal(analytics.estimate(path, TURNS), analytics.estimate(run, TURNS))
    assert run.sql("select count(*) from deals where deal_id = ?", [np.uint8(1)]).fetchall() == [(1,)]
    plain, typed = (analytics.replay(path, sample=kind(9), seed=kind(255)) for kind in (int, np.uint8))
    assert analytics.compare(plain, typed, TURNS)[["estimate", "n"]].to_numpy().tolist() == [[0, 9]]
    assert (
        analytics.study("hands", path, sample=np.uint8(200), seed=np.int64(1))["fewest_plays"]["n"][0] == 200
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda run: analytics.open(3),
        lambda run: analytics.open(None),
        lambda run: analytics.open(),
        lambda run: analytics.open(run, workers="two"),
        lambda run: analytics.open(run).sql(None),
        lambda run: analytics.estimate(pd.DataFrame(), TURNS),
        lambda run: analytics.estimate(run, None),
        lambda run: analytics.estimate(run, TURNS, by=3),
        lambda run: analytics.compare(run, None, TURNS),
        lambda run: analytics.side_by_side(run, run, 3),
        lambda run: analytics.replay(run, where=3),
        lambda run: analytics.replay(run, sample="many"),
        lambda run: analytics.study(None, run),
        lambda run: analytics.study(run, "bombs"),
        lambda run: analytics.study("hands", run, sample=2.5),
        lambda run: analytics.report(run, None),
        lambda run: analytics.plot([1], "x"),
        lambda run: analytics.odds(None),
        lambda run: analytics.odds("guandan", level=[2]),
        lambda run: analytics.demo(None),
        lambda run: analytics.copy_notebooks(None),
    ],
)
def test_a_wrong_type_is_an_input_error(matches, call):
    with pytest.raises(InputError):
        call(matches["paoyao"])


@pytest.mark.slow
def test_an_empty_selection_gives_empty_results(matches):
    with pytest.warns(UserWarning, match="The replay is empty"):
        nothing = analytics.replay(matches["guandan"], where="gain > 3")
    assert nothing.sql("select count(*) from deals").fetchall() == [(0,)]
    assert analytics.compare(nothing, nothing, TURNS).empty
    assert analytics.plot(analytics.estimate(nothing, TURNS), "measure").axes
    with pytest.raises(InputError, match="no hands"):
        analytics.study("bombs", nothing)


@pytest.mark.slow
def test_threads_share_a_dataset(matches):
    def ask(seat):
        query = f"select deal_id, n_cards from plays where seat = {seat % 4}"
        return analytics.estimate(run, query)["estimate"].item(), len(run.sql(query).fetchall())

    with analytics.open(matches["paoyao"]) as run, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(24))) == list(map(ask, range(4))) * 6


def test_duckdb_keeps_to_the_workers_and_a_limit_of_memory(matches):
    settings = "select current_setting('threads'), current_setting('memory_limit')"
    assert analytics.open(matches["paoyao"], workers=1).sql(settings).fetchall() == [(1, "1.4 GiB")]


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
@pytest.mark.slow
def test_unfinished_deals_and_lone_hands_change_no_study(written, tmp_path, game):
    played = analytics.open(simulator.simulate(game, deals=50, bots="greedy", out=tmp_path / "played"))
    rows = {view: played.sql(f"from {view}").to_arrow_table().to_pylist() for view in played.tables}
    whole = {view: [row for row in rows[view] if row["deal_id"] < 40] for view in rows}
    for row in rows["deals"][40:]:
        row |= {"winner": None, "gain": None, "score": None}
    for row in rows["seats"][160:]:
        row["won"] = None
    rows["hands"] = [row for row in rows["hands"] if row["deal_id"] < 45 or row["seat"] == 0]
    for name in ("bombs", "hands"):
        expected, found = (analytics.study(name, written(game, **given)) for given in (whole, rows))
        assert list(found) == list(expected)
        assert "Unfinished deals are left out: 10" in found.notes
        for table in expected:
            pd.testing.assert_frame_equal(found[table], expected[table])
