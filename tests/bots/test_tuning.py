import copy
import shutil

import numpy as np
import pandas as pd
import pytest

import analytics
import simulator
from analytics.contests.search import WeightSearch
from analytics.contests.tuning_log import TuningLog
from simulator import InputError
from simulator.bots.weights import weights_of
from simulator.files.cache import cache_home
from simulator.games import PAOYAO
from tests.support import ROOT, snapshot

CACHE = cache_home()


def test_the_search_finds_a_known_best_direction_at_a_pinned_scale():
    best = np.array([3.0, -1, 0, 2])
    search = WeightSearch(dict(zip("abcd", [2.0, 2, 2, 2], strict=True)), "abcd", 0.5, seed=0)
    for _ in range(40):
        candidates = np.array([list(weights.values()) for weights in search.propose()])
        assert np.linalg.norm(candidates, axis=1) == pytest.approx(4)
        search.learn(candidates @ best)
    assert list(search.best().values()) == pytest.approx(4 * best / np.linalg.norm(best), abs=0.01)


@pytest.mark.slow
def test_a_short_run_from_zero_beats_greedy(tmp_path):
    tables = analytics.tune("paoyao", start="zero", budget=100_000, out=tmp_path / "new" / "w.toml")
    assert tables["verdict"]["decision"].item() == "better"
    assert (
        analytics.arena("paoyao", [tmp_path / "new" / "w.toml", "greedy"], pairs=1000)["result"]["low"][0]
        > 0.5
    )
    log = pd.read_parquet(tmp_path / "new" / "w.log.parquet")
    assert log["generation"].tolist() == list(range(25))
    assert log["deals"].iloc[-1] <= 100_000
    assert log["high"].iloc[0] < log["low"].iloc[-1]


@pytest.mark.slow
def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    settings = {"budget": 6400, "against": "greedy,self", "seed": 2}
    analytics.tune("paoyao", out=tmp_path / "whole.toml", workers=1, **settings)
    append = TuningLog.append

    def interrupt_the_ninth(log, row):
        if row["generation"] == 8:
            raise KeyboardInterrupt
        append(log, row)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="8 generations are kept"):
        patch.setattr(TuningLog, "append", interrupt_the_ninth)
        analytics.tune("paoyao", out=tmp_path / "broken.toml", **settings)
    with pytest.raises(InputError, match="seed is 2, not 3"):
        analytics.tune("paoyao", out=tmp_path / "broken.toml", **settings | {"seed": 3})
    analytics.tune("paoyao", out=tmp_path / "broken.toml", **settings)
    assert (tmp_path / "broken.toml").read_text() == (tmp_path / "whole.toml").read_text()


@pytest.mark.parametrize(
    ("choice", "free"),
    [
        ({"only": ["passing"]}, {"passing"}),
        ({"only": "lead_*", "freeze": ["lead_[sdbf]*"]}, {"lead_height", "lead_pair"}),
    ],
)
def test_frozen_weights_stay(choice, free, tmp_path):
    analytics.tune("paoyao", out=tmp_path / "w.toml", budget=640, **choice)
    start, tuned = weights_of(PAOYAO, "heuristic"), weights_of(PAOYAO, tmp_path / "w.toml")
    assert {name for name in start if tuned[name] != start[name]} == free


def test_it_says_plainly_when_nothing_was_gained(tmp_path):
    tables = analytics.tune("paoyao", out=tmp_path / "w.toml", budget=64, step=20)
    assert tables["verdict"]["conclusion"].item().startswith("Nothing was gained")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"freeze": ["pasing"]}, "did you mean passing"),
        ({"freeze": "*"}, "nothing to tune"),
        ({"budget": 0}, "budget"),
    ],
)
def test_bad_input(settings, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        analytics.tune("paoyao", out=tmp_path / "w.toml", **settings)
    assert list(tmp_path.iterdir()) == []


def test_it_overwrites_no_file_of_the_users(tmp_path):
    (tmp_path / "w.toml").write_text("passing = 1")
    with pytest.raises(InputError, match="exists already"):
        analytics.tune("paoyao", out=tmp_path / "w.toml")


def test_a_log_from_before_an_option_and_a_feature_were_added_goes_on(tmp_path, monkeypatch):
    settings = {"start": "zero", "out": tmp_path / "w.toml", "against": ["greedy", {"bomb_early": 0}]}
    with monkeypatch.context() as patch:
        begin = TuningLog.__init__

        def as_an_older_release(log, path, run):
            run = copy.deepcopy(run)
            del run["rules"]["pass_locks_out"], run["start"]["bomb_early"]
            del run["against"][1]["weights"]["bomb_early"]
            run["free"].remove("bomb_early")
            begin(log, path, run)

        patch.setattr(TuningLog, "__init__", as_an_older_release)
        before = analytics.tune("paoyao", budget=256, **settings)["generations"]
    after = analytics.tune("paoyao", budget=512, **settings)["generations"]
    assert after["scores"].tolist()[:2] == before["scores"].tolist()
    assert len(after) == 4
    assert weights_of(PAOYAO, tmp_path / "w.toml")["bomb_early"] == 0
    with pytest.raises(InputError, match="pass_locks_out is false, not true"):
        analytics.tune("paoyao", budget=512, rules={"pass_locks_out": True}, **settings)


def test_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("PAIPU_CACHE_DIR", str(CACHE))
    for budget in (64, 128):
        assert len(analytics.tune("paoyao", out="~/w.toml", budget=budget)["generations"]) == budget // 64
    analytics.tune("paoyao", start="~/w.toml", out="~/next.toml", budget=64)
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert (tmp_path / "home" / "w.log.parquet").exists()


@pytest.mark.parametrize("edit", [lambda text: text + "# good\n", lambda text: text.replace("= -", "= ", 1)])
@pytest.mark.parametrize("budget", [128, 256])
def test_a_rerun_keeps_edits(edit, budget, tmp_path):
    file = tmp_path / "w.toml"
    analytics.tune("paoyao", out=file, budget=128)
    file.write_text(edit(file.read_text()))
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="not as the tuner wrote it"):
        analytics.tune("paoyao", out=file, budget=budget)
    assert snapshot(tmp_path) == before
    file.rename(tmp_path / "edited.toml")
    assert len(analytics.tune("paoyao", out=file, budget=budget)["generations"]) == budget // 64


def test_the_file_that_the_first_release_wrote_counts_as_unedited(tmp_path):
    for name in ("tuned.toml", "tuned.log.parquet"):
        shutil.copy(ROOT / "tests" / "fixtures" / "format-1" / name, tmp_path)
    analytics.tune("paoyao", only="bomb*", seed=3, budget=400, out=tmp_path / "tuned.toml")
    assert "384 deals" in (tmp_path / "tuned.toml").read_text()


def test_no_log_is_claimed_before_one_is_written(tmp_path):
    with pytest.raises(InputError, match="ZeroDivisionError") as caught:
        analytics.tune("paoyao", out=tmp_path / "w.toml", against=lambda view: 1 / 0, budget=64)
    assert not hasattr(caught.value, "__notes__")
    assert list(tmp_path.iterdir()) == []


def test_numpy_scalars_are_numbers(tmp_path):
    plain = {
        "seed": 1,
        "budget": 128,
        "step": 0.5,
        "workers": 1,
        "start": {"passing": 2},
        "only": ["passing"],
    }
    numpy = {"seed": np.uint8(1), "budget": np.uint8(128), "step": np.float32(0.5), "workers": np.int8(1)}
    numpy |= {"start": {"passing": np.float32(2)}, "only": np.array(["passing"])}
    analytics.tune("paoyao", out=tmp_path / "plain.toml", **plain)
    analytics.tune("paoyao", out=tmp_path / "numpy.toml", **numpy)
    assert (tmp_path / "plain.toml").read_text() == (tmp_path / "numpy.toml").read_text()


@pytest.mark.parametrize(
    "wrong",
    [
        *(
            {name: 1.5}
            for name in ("out", "start", "against", "freeze", "only", "seed", "rules", "scheduler")
        ),
        *({name: "x"} for name in ("step", "budget", "seed", "workers", "out")),
        {"start": None},
        {"start": ["zero"]},
        {"out": "s3://bucket/w.toml"},
    ],
    ids=str,
)
def test_a_wrong_type_is_bad_input(wrong, tmp_path):
    with pytest.raises(InputError):
        analytics.tune("paoyao", **{"out": tmp_path / "w.toml", "budget": 64} | wrong)


def test_what_the_notebook_says_of_zero_weights_and_of_a_generation(tmp_path):
    run = simulator.simulate("guandan", deals=5, bots={"base": "zero"}, out=tmp_path / "run")
    turns = "select count(*) filter (kind <> 'pass'), count(distinct (deal_id, trick)) from plays"
    [(plays, tricks)] = analytics.open(run).sql(turns).fetchall()
    assert plays == tricks
    tables = analytics.tune("guandan", out=tmp_path / "a.toml", start="zero", against="greedy", budget=128)
    for generation in tables["generations"].itertuples():
        assert len(generation.scores) == 32
        assert generation.estimate == pytest.approx(sum(generation.scores) / 32)
