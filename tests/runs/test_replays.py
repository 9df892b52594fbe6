import gc
import json

import pytest

import analytics
import simulator
from simulator import InputError
from tests.support import all_rows, value


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
@pytest.mark.parametrize("source", ["deals", "matches", "arena"])
def test_with_nothing_changed_every_deal_plays_out_the_same(game, source, tmp_path):
    bots = ["random", {"passing": -0.7}]
    if source == "arena":
        analytics.arena(game, bots, pairs=30, seed=9, out=tmp_path / "run")
    else:
        simulator.simulate(game, **{source: 12}, bots=bots, seed=9, out=tmp_path / "run")
    analytics.replay(tmp_path / "run", plays=True, out=tmp_path / "again")
    first, again = all_rows(tmp_path / "run"), all_rows(tmp_path / "again")
    assert [table for table in first if table != "matches" and not first[table].equals(again[table])] == []


def test_rules_are_laid_over_the_runs_own(tmp_path):
    simulator.simulate("guandan", matches=20, bots="greedy", rules={"resist": "never"}, out=tmp_path)
    arm = analytics.replay(tmp_path, rules={"tribute_lead": "winner"}, where="deal_no > 0 -- not the first")
    assert arm.sql(
        "select bool_and(leader = previous_order[1] and tribute != 'resisted') from deals"
    ).fetchall() == [(True,)]


@pytest.mark.slow
def test_a_sample_is_seeded_and_outlives_its_dataset_object(tmp_path):
    simulator.simulate("paoyao", deals=200, bots="greedy", out=tmp_path)
    samples = [
        analytics.replay(tmp_path, sample=20, seed=s).sql("select deal_id from deals") for s in (1, 1, 2)
    ]
    gc.collect()
    first, same, other = (sample.fetchall() for sample in samples)
    assert (len(first), first) == (20, same)
    assert first != other


@pytest.mark.slow
def test_snow_can_be_forced(tmp_path):
    simulator.simulate("paoyao", deals=500, bots="random", out=tmp_path)
    offers = value(tmp_path, "select count(*) from deals where snow != 'none'")
    declined = "select count(*) from deals where snow = 'declined'"
    assert analytics.replay(tmp_path, snow="never").sql(declined).fetchall() == [(offers,)]
    assert analytics.replay(tmp_path, snow="always").sql(declined).fetchall() == [(0,)]


@pytest.mark.slow
def test_a_users_bot_must_be_named_again(tmp_path):
    simulator.simulate("paoyao", deals=2, bots=lambda view: view.moves[-1], out=tmp_path)
    with pytest.raises(InputError, match="name the bots"):
        analytics.replay(tmp_path)
    assert analytics.replay(tmp_path, bots="greedy").sql("select distinct player from seats").fetchall() == [
        ("greedy",)
    ]
    assert analytics.replay(tmp_path, bots="greedy", where="false").sql("from deals").fetchall() == []


@pytest.mark.slow
def test_a_replay_keeps_the_datasets_forced_snow(tmp_path):
    simulator.simulate("paoyao", deals=200, bots="random", out=tmp_path / "run")
    forced = analytics.replay(tmp_path / "run", snow="always")
    snows = "select list(snow order by deal_id) from deals"
    kept, chosen = (
        analytics.replay(forced, snow=snow).sql(snows).fetchall()[0][0] for snow in (None, "bots")
    )
    assert forced.sql(snows).fetchall()[0][0] == kept != chosen == value(tmp_path / "run", snows)
    assert "always" in dict(analytics.study("hands", forced, sample=4)["basis"].to_numpy())["snow"]


@pytest.mark.slow
def test_another_engines_dataset_is_replayed_with_a_warning(tmp_path):
    simulator.simulate("paoyao", deals=2, bots="greedy", out=tmp_path)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"engine_version": 0}))
    with pytest.warns(UserWarning, match="version 0 of the engine"):
        analytics.replay(tmp_path)
