"""What the releases wrote still opens, and its runs go on. These files are never made again."""

import json
import lzma
import shutil
import tomllib

import numpy as np
import pyarrow.parquet as pq
import pytest

import analytics
import simulator
from tests.promises.face import FIRST_RELEASE, FIXTURES, GAMES, RELEASES, digest, promised, sayings_found
from tests.promises.pin import RECORD_ENDINGS, RUNS, paipu
from tests.support import assert_same_rows, snapshot, value

# Each of these made its fixture, given a count and `--out`.
ARENA = ("arena", "guandan", "heuristic", "greedy", "--seed", 3)
TUNE = ("tune", "paoyao", "--only", "bomb*", "--seed", 3)
UNFINISHED = {
    "unfinished-heuristic": ("simulate", "guandan", "--seed", 3),
    "unfinished-own-bot": ("simulate", "paoyao", "--seed", 3, "--bots", "bot/own.py:longest,greedy"),
}
TRAIN = ("train", "paoyao", "--seed", 3, "--out", "trained.npz")
DATASETS = {
    "expert-guandan": ("simulate", "guandan", "--seed", 3, "--bots", "expert,heuristic"),
    "expert-paoyao": ("simulate", "paoyao", "--seed", 3, "--bots", "expert,trained.npz"),
    "where": ("simulate", "guandan", "--seed", 3, "--leader", "East", "--where", "South: natural_bombs >= 3"),
}

SECOND_RELEASE = "9a8e363"
THIRD_RELEASE = "1.2.0"
FINISHED = [
    *((FIRST_RELEASE, name) for name in ("arena", "imported-guandan", "imported-paoyao")),
    *((SECOND_RELEASE, name) for name in DATASETS),
    *((THIRD_RELEASE, name) for name in (*RUNS, "club") if name != "sweep"),
]


@pytest.fixture
def stored(request, tmp_path, monkeypatch):
    """A copy of a release's files, as the working directory. By default they are the first release's."""
    release = getattr(request, "param", FIRST_RELEASE)
    folder = shutil.copytree(RELEASES[release], tmp_path / "stored")
    monkeypatch.chdir(folder)
    return folder


of_the_second_release = pytest.mark.parametrize("stored", [SECOND_RELEASE], indirect=True)


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), FINISHED)
def test_a_dataset_opens_whole(release, name):
    folder = RELEASES[release] / name
    assert digest(folder, release=release) == promised("digests", release)[name]
    assert analytics.verify(folder).faults == []


@pytest.mark.slow
def test_an_arena_goes_on_and_extends(stored, capsys):
    shards = {path: kept for path, kept in snapshot(stored / "arena").items() if path.suffix == ".parquet"}
    for pairs in (2, 4):
        printed = []
        for out in ("arena", f"unbroken-{pairs}"):
            assert paipu(*ARENA, "--pairs", pairs, "--out", out, "--format", "json") == 0
            printed.append(json.loads(capsys.readouterr().out))
        assert printed[0] == printed[1]
        assert_same_rows("arena", f"unbroken-{pairs}")
    assert value("arena", "select count(*) from deals") == 8
    assert shards.items() <= snapshot(stored / "arena").items()


@pytest.mark.slow
@pytest.mark.parametrize("name", UNFINISHED)
def test_an_unfinished_run_resumes(name, stored):
    with pytest.warns(analytics.PartialDatasetWarning, match="2 of 5"):
        assert digest(name) == promised("digests")[name]
    shards = {path: kept for path, kept in snapshot(stored / name).items() if path.suffix == ".parquet"}
    for out in (name, "unbroken"):
        assert paipu(*UNFINISHED[name], "--deals", 5, "--out", out) == 0
    assert_same_rows(name, "unbroken")
    assert shards.items() <= snapshot(stored / name).items()
    assert analytics.verify(name).faults == []


def test_a_run_does_not_resume_once_a_file_that_its_bot_imports_has_changed(stored, capsys):
    with (stored / "bot" / "own_measure.py").open("a") as file:
        file.write("CHANGED = True\n")
    assert paipu(*UNFINISHED["unfinished-own-bot"], "--deals", 5, "--out", "unfinished-own-bot") == 2
    assert "digest" in capsys.readouterr().err


def test_a_weights_file_plays_as_it_did(stored):
    simulator.simulate("paoyao", deals=20, bots="tuned.toml", out="played")
    assert digest("played") == promised("digests")["tuned.toml"]
    written = tomllib.loads((stored / "tuned.toml").read_text())["weights"]
    played = json.loads((stored / "played" / "manifest.json").read_text())["bots"][0]["weights"]
    assert written.items() <= played.items()


@pytest.mark.slow
def test_the_tuner_resumes_from_its_log(stored):
    log, weights = stored / "tuned.log.parquet", stored / "tuned.toml"
    old, written = pq.read_table(log), log.stat().st_mtime_ns
    expected = tomllib.loads(weights.read_text())["weights"]
    tables = analytics.tune("paoyao", only="bomb*", seed=3, budget=200, out=weights)
    assert log.stat().st_mtime_ns == written
    found = dict(tables["weights"][["feature", "tuned"]].to_numpy())
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-3)
    # So few deals prove nothing.
    started = dict(tables["weights"][["feature", "start"]].to_numpy())
    assert tomllib.loads(weights.read_text())["weights"] == started

    for out in ("tuned.toml", "unbroken.toml"):
        assert paipu(*TUNE, "--budget", 400, "--out", out) == 0
    scores = pq.read_table(log)["scores"].to_pylist()
    assert len(scores) > old.num_rows
    assert scores[: old.num_rows] == old["scores"].to_pylist()
    assert scores == pq.read_table("unbroken.log.parquet")["scores"].to_pylist()


@pytest.mark.parametrize("game", GAMES)
def test_a_rules_file_sets_every_option(game):
    path = FIXTURES / f"{game}-rules.toml"
    assert (
        tomllib.loads(path.read_text())["rules"].items()
        <= simulator.State(game, rules=path).view.rules.items()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "ending"), [(FIRST_RELEASE, "paipu"), (FIRST_RELEASE, "csv"), (SECOND_RELEASE, "xlsx")]
)
@pytest.mark.parametrize("game", GAMES)
def test_a_record_imports_as_the_dataset_that_it_was_exported_from(game, release, ending, tmp_path):
    assert simulator.import_records(RELEASES[release] / "records" / f"{game}.{ending}", tmp_path).faults == []
    assert digest(tmp_path) == digest(FIXTURES / game)


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_a_sayings_file_picks_the_same_turns_and_choices(game, tmp_path):
    assert sayings_found(game, tmp_path) == promised("sayings", SECOND_RELEASE)[game]


@pytest.mark.slow
@of_the_second_release
@pytest.mark.parametrize("name", DATASETS)
def test_a_run_extends(name, stored):
    before = digest(name, "deal_id < 2", SECOND_RELEASE)
    for out in (name, "unbroken"):
        assert paipu(*DATASETS[name], "--deals", 4, "--out", out) == 0
    assert_same_rows(name, "unbroken")
    assert digest(name, "deal_id < 2", SECOND_RELEASE) == before


@pytest.mark.parametrize("game", GAMES)
def test_a_dataset_plays_on_with_the_models_that_it_keeps(game, monkeypatch):
    monkeypatch.setattr("simulator.bots.models.shipped_model", lambda game: b"a later release's model")
    tables = analytics.what_if(RELEASES[SECOND_RELEASE] / f"expert-{game}", "true", "played", "any")
    assert tables["difference"]["n"].min() > 20
    assert (tables["difference"]["estimate"] == 0).all()


@pytest.mark.slow
@of_the_second_release
def test_training_goes_on_from_its_checkpoint_and_log(stored):
    """The checkpoint's numbers were coarsened, or it would take tens of megabytes."""
    model, log = stored / "trained.npz", stored / "trained.training.parquet"
    (stored / "trained.checkpoint").write_bytes(
        lzma.decompress((stored / "trained.checkpoint.xz").read_bytes())
    )
    old_rows = pq.read_table(log).to_pylist()
    with np.load(model) as file:
        old_layers = {name: file[name] for name in file if name != "header"}

    model.unlink()
    assert paipu(*TRAIN, "--budget", 128) == 0
    with np.load(model) as file:
        for name, layer in old_layers.items():
            np.testing.assert_array_equal(file[name], layer)

    assert paipu(*TRAIN, "--budget", 256) == 0
    rows = pq.read_table(log).to_pylist()
    assert [row["deals"] for row in rows] == [128, 128, 256, 256]
    assert all(old.items() <= row.items() for old, row in zip(old_rows, rows, strict=False))


@pytest.mark.slow
@pytest.mark.parametrize("stored", [THIRD_RELEASE], indirect=True)
@pytest.mark.parametrize("name", ["riffled", "given-hands", "sweep"])
def test_riffles_given_hands_and_sweeps_extend(name, stored):
    assert digest(name, release=THIRD_RELEASE) == promised("digests", THIRD_RELEASE)[name]
    for out in (name, "unbroken"):
        assert paipu(*RUNS[name], 2, "--out", out) == 0
    assert digest(name, release=THIRD_RELEASE) == digest("unbroken", release=THIRD_RELEASE)


@pytest.mark.slow
@pytest.mark.parametrize("ending", RECORD_ENDINGS)
def test_a_record_keeps_its_tags_and_its_results_without_seats(ending, tmp_path):
    assert simulator.import_records(RELEASES[THIRD_RELEASE] / "records" / f"club.{ending}", tmp_path).ok
    assert digest(tmp_path, release=THIRD_RELEASE) == promised("digests", THIRD_RELEASE)["club"]
