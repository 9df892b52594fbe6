import copy
import shutil
import tomllib

import numpy as np
import pandas as pd
import pytest

import analytics
from analytics.contests.closing_test import ClosingTest
from analytics.contests.search import WeightSearch
from analytics.contests.tuning_log import TuningLog
from analytics.stats.intervals import Interval
from simulator import InputError
from simulator.bots.weights import weights_of
from simulator.files.cache import cache_home
from simulator.games import PAOYAO
from simulator.runs.workers import Workers
from tests.support import ROOT, snapshot

CACHE = cache_home()

TIMID = {"start": {"passing": 8}, "only": "passing", "step": 4, "budget": 640}
"""Tuning that is sure to gain, since the start passes far too often."""


def last_tuned(file):
    """The search's result, from the log beside a weights file."""
    return pd.read_parquet(file.with_suffix(".log.parquet"))["tuned"].iloc[-1]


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
    assert last_tuned(tmp_path / "broken.toml") == last_tuned(tmp_path / "whole.toml")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choice", "free"),
    [
        ({"only": ["passing"]}, {"passing"}),
        ({"only": "lead_*", "freeze": ["lead_[sdbf]*"]}, {"lead_height", "lead_pair"}),
    ],
)
def test_frozen_weights_stay(choice, free, tmp_path):
    analytics.tune("paoyao", out=tmp_path / "w.toml", budget=640, **choice)
    start, tuned = weights_of(PAOYAO, "heuristic"), last_tuned(tmp_path / "w.toml")
    assert {name for name in start if tuned[name] != start[name]} == free


@pytest.mark.parametrize(
    ("settings", "decision"), [({"step": 20}, "worse"), ({"step": 0.05, "only": "bombing"}, "undecided")]
)
def test_without_a_shown_gain_the_file_is_the_start(settings, decision, tmp_path):
    file = tmp_path / "w.toml"
    start = {"bombing": 2.123456789}
    tables = analytics.tune("paoyao", start=start, out=file, budget=64, **settings)
    [verdict] = tables["verdict"].to_dict("records")
    assert (verdict["decision"], verdict["written"]) == (decision, "start")
    assert verdict["conclusion"].startswith("Nothing was gained")
    assert weights_of(PAOYAO, file) == weights_of(PAOYAO, start)
    assert last_tuned(file) == dict(tables["weights"][["feature", "tuned"]].to_numpy())
    assert last_tuned(file) != weights_of(PAOYAO, start)
    assert f"about {verdict['budget_to_settle']:,} deals" in " ".join(str(tables).split())


@pytest.mark.slow
def test_unproven_parameters_are_not_written_either(tmp_path):
    (tmp_path / "mine.py").write_text("def bot(view, idle=4.0): return view.moves[-1]")
    file = tmp_path / "p.toml"
    analytics.tune("paoyao", start=f"{tmp_path}/mine.py:bot", out=file, budget=64)
    assert last_tuned(file)["idle"] != 4
    assert tomllib.loads(file.read_text())["parameters"] == {"idle": 4}


@pytest.mark.slow
@pytest.mark.parametrize("objective", [pytest.param("score", marks=pytest.mark.slow), "win_rate"])
@pytest.mark.parametrize("against", [None, "greedy"])
def test_a_shown_gain_is_written_and_is_the_arenas(against, objective, tmp_path):
    file = tmp_path / "w.toml"
    tables = analytics.tune("paoyao", out=file, against=against, objective=objective, **TIMID)
    [verdict] = tables["verdict"].to_dict("records")
    assert (verdict["decision"], verdict["written"]) == ("better", "tuned")
    assert verdict["budget_to_settle"] is None
    assert weights_of(PAOYAO, file) == last_tuned(file)

    def measured(bot):
        match = analytics.arena("paoyao", [bot, against or TIMID["start"]], pairs=400)
        return match["result"].set_index("measure")["estimate"][objective]

    [gain] = tables["gain"].to_dict("records")
    assert gain["measure"] == objective
    expected = measured(file) - measured(TIMID["start"])
    assert gain["estimate"] == pytest.approx(expected, abs=gain["high"] - gain["low"])
    is_share = tables["generations"]["scores"].explode().between(0, 1).all()
    assert is_share == (objective == "win_rate")


def test_a_log_goes_on_under_its_own_objective_only(tmp_path):
    analytics.tune("paoyao", out=tmp_path / "w.toml", budget=64, objective="Win-Rate")
    with pytest.raises(InputError, match='objective is "win_rate", not "score"'):
        analytics.tune("paoyao", out=tmp_path / "w.toml", budget=128)


@pytest.mark.slow
def test_a_larger_budget_goes_on_and_no_deal_is_used_twice(tmp_path, monkeypatch):
    batches = []
    run = Workers.run

    def noting(workers, tasks, *others):
        tasks = list(tasks)
        batches.append(
            {(task.job.recipe.seed, deal) for task in tasks for deal in range(task.start, task.stop)}
        )
        run(workers, tasks, *others)

    monkeypatch.setattr(Workers, "run", noting)
    for budget in (128, 3200):
        tables = analytics.tune("paoyao", out=tmp_path / "w.toml", budget=budget, only="bombing")
    assert tables["generations"]["n"].tolist() == [1] * 2 + [2] * 24
    assert tables["generations"]["deals"].iloc[-1] == 3200
    assert len(batches) == 26 + 2
    assert len(set.union(*batches)) == sum(map(len, batches))
    assert 0 not in {seed for seed, _ in set.union(*batches)}, "those are the arena's deals"


@pytest.mark.parametrize(("estimate", "budget"), [(0.02, 90_000), (-0.03, 400_000), (0.039, 30_000)])
def test_the_budget_that_would_settle_it(estimate, budget):
    # 1,000 pairs give ±0.04. To show g four times in five takes 1,000 * (0.04 * 2.8 / 1.96 / g) ** 2 of them.
    test = ClosingTest(None, "score", Interval(estimate, estimate - 0.04, estimate + 0.04), 1000)
    assert test.budget_to_settle(10_000) == budget


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"freeze": ["pasing"]}, "did you mean passing"),
        ({"freeze": "*"}, "nothing to tune"),
        ({"budget": 0}, "budget"),
        ({"objective": "winrate"}, "did you mean win_rate"),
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


@pytest.mark.slow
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
    assert "bomb_early" not in last_tuned(tmp_path / "w.toml")
    assert weights_of(PAOYAO, tmp_path / "w.toml")["bomb_early"] == 0
    with pytest.raises(InputError, match="pass_locks_out is false, not true"):
        analytics.tune("paoyao", budget=512, rules={"pass_locks_out": True}, **settings)


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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
    assert last_tuned(tmp_path / "plain.toml") == last_tuned(tmp_path / "numpy.toml")


@pytest.mark.parametrize(
    "wrong",
    [
        *(
            {name: 1.5}
            for name in (
                "out",
                "start",
                "against",
                "freeze",
                "only",
                "seed",
                "rules",
                "scheduler",
                "objective",
            )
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


@pytest.mark.slow
def test_a_generations_estimate_is_the_mean_of_its_candidates(tmp_path):
    tables = analytics.tune("paoyao", out=tmp_path / "a.toml", start="zero", against="greedy", budget=128)
    for generation in tables["generations"].itertuples():
        assert len(generation.scores) == 32
        assert generation.estimate == pytest.approx(sum(generation.scores) / 32)
