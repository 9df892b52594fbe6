import numpy as np
import pandas as pd
import pytest

import analytics
import simulator
from analytics.training import trainer
from simulator.expert.model import read_model
from simulator.games import PAOYAO
from tests.support import start_paipu, wait_until


def train(out, **settings):
    return analytics.train("paoyao", out=out, progress=False, **{"budget": 512} | settings)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"start": "greedy"}, "not from greedy"),
        ({"budget": 0}, "1 or more"),
        ({"rules": {"snow": 1}}, "unknown option"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(tmp_path, settings, cause):
    with pytest.raises(simulator.InputError, match=cause):
        train(tmp_path / "model.npz", **settings)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["model.toml", "model"])
def test_a_model_is_named_as_one(tmp_path, name):
    with pytest.raises(simulator.InputError, match=r"\.npz"):
        train(tmp_path / name)


def test_without_pytorch_the_error_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "find_spec", lambda name: None)
    with pytest.raises(simulator.InputError, match=r"\[train\]"):
        train(tmp_path / "model.npz")


@pytest.mark.slow
def test_training_learns_to_beat_the_heuristic(tmp_path):
    tables = train(tmp_path / "model.npz", budget=40_000)
    arena = analytics.arena(
        "paoyao", [tmp_path / "model.npz", "heuristic"], pairs=5000, seed=3, progress=False
    )
    assert arena["verdict"]["decision"].item() == "better"
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "model.training.parquet"), tables["checks"])


@pytest.mark.slow
def test_a_killed_run_resumes_and_gives_the_same_model_on_any_number_of_threads(tmp_path):
    killed = start_paipu(
        "train", "paoyao", "--out", tmp_path / "killed.npz", "--budget", 16_000, "--workers", 1
    )
    wait_until(lambda: (tmp_path / "killed.checkpoint").exists() or killed.poll() is not None, 900)
    killed.kill()
    killed.communicate()
    assert not (tmp_path / "killed.training.parquet").exists()
    for name in ("killed.npz", "whole.npz"):
        train(tmp_path / name, budget=16_000, workers=2)
    assert (tmp_path / "killed.npz").read_bytes() == (tmp_path / "whole.npz").read_bytes()


@pytest.mark.slow
def test_a_run_replaces_nothing_but_its_own_files(tmp_path):
    out = tmp_path / "model.npz"
    out.write_bytes(PAOYAO.model_file.read_bytes())
    with pytest.raises(simulator.InputError, match="exists already"):
        train(out)
    out.unlink()
    train(out)
    for settings, cause in [({"seed": 1}, "another run"), ({"budget": 128}, "512 deals already")]:
        with pytest.raises(simulator.InputError, match=cause):
            train(out, **settings)
    for own in (out, out.with_suffix(".training.parquet")):
        content = own.read_bytes()
        own.write_bytes(content[:-1] + b"!")
        with pytest.raises(simulator.InputError, match=f"{own.name} .*wrote it"):
            train(out, budget=1024)
        own.write_bytes(content)
    out.with_suffix(".checkpoint").write_bytes(b"PK")
    with pytest.raises(simulator.InputError, match="damaged"):
        train(out)


@pytest.mark.slow
def test_a_run_can_start_from_a_model_under_house_rules(tmp_path):
    train(tmp_path / "model.npz", start="expert", rules={"failed_snow_score": -40})
    model, shipped = (read_model(PAOYAO.expert, path) for path in (tmp_path / "model.npz", PAOYAO.model_file))
    assert (model.header["rules"]["failed_snow_score"], model.score_unit) == (-40, 10)
    rows = [one.arrays["player_first"].ravel() for one in (model, shipped)]
    assert 0.99 < np.corrcoef(rows)[0, 1] < 1


@pytest.mark.slow
def test_a_short_run_from_a_trained_model_keeps_its_strength(tmp_path):
    result = train(tmp_path / "model.npz", start="expert", budget=4096)
    model, shipped = (read_model(PAOYAO.expert, path) for path in (tmp_path / "model.npz", PAOYAO.model_file))
    assert model.deals == shipped.deals + 4096
    assert result["verdict"]["decision"].item() != "worse"


@pytest.mark.slow
def test_the_gradients_of_the_sparse_layer_are_those_of_a_dense_one():
    from analytics.training import samples as kernels
    from analytics.training.learner import Learner
    from simulator.bots.kinds import bot_named

    learner = Learner(PAOYAO, PAOYAO.rules.of({}), 0, bot_named(PAOYAO, "expert"))
    learner._gradients_of_part(0, 0)
    samples, size = learner._buffers[0, :200], PAOYAO.expert.player_inputs.size
    steps, active = [], []
    for decision in samples["decision"]:
        for place in range(decision["n_moves"]):
            entries = [
                decision["position"][: decision["n_position"]],
                decision["move"][place, : decision["n_move"][place]],
            ]
            listed = np.concatenate(entries)
            steps.append(np.bincount(listed >> 16, listed.astype(np.int16), size))
            active.append(decision["first_layer"][place] > 0)
    upstream = np.random.default_rng(0).normal(size=np.shape(active)).astype(np.float32)
    expected, (found, of_critic) = (
        np.transpose(steps) @ (upstream * active),
        np.zeros((2, size, 128), np.float32),
    )
    kernels.first_gradients(samples, upstream, np.zeros((200, 128), np.float32), found, of_critic)
    np.testing.assert_allclose(found, expected, atol=0.02)
