import io
import json
import zipfile

import numpy as np
import pytest

import simulator
from analytics.cli import run
from analytics.training.checkpoint import Checkpoint
from simulator.expert.model import inputs_of, read_model
from simulator.games import GAMES, GUANDAN, PAOYAO

CONTENT = PAOYAO.model_file.read_bytes()


def changed(path, change):
    with np.load(io.BytesIO(CONTENT)) as file:
        arrays = dict(file)
    header = json.loads(arrays["header"].item())
    change(arrays, header)
    np.savez(path, **arrays | {"header": np.array(json.dumps(header))})
    return path


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_a_shipped_model_is_small_and_knows_each_input_by_one_name(game):
    assert game.model_file.stat().st_size < 2_000_000
    assert read_model(game.expert, game.model_file).header["format"] == 1
    for inputs in inputs_of(game.expert).values():
        assert len({block.name for block in inputs}) == len(inputs)


def test_a_model_for_the_other_game_is_refused():
    with pytest.raises(simulator.InputError, match="is a model for Paoyao, not Guandan"):
        read_model(GUANDAN.expert, PAOYAO.model_file)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda arrays, header: header.update(format=2), "has format 2"),
        (lambda arrays, header: header.pop("weights"), "damaged"),
        (lambda arrays, header: header.pop("format"), "wrong or no 'format'"),
        (lambda arrays, header: header.update(game="{0.x}"), "wrong or no 'game'"),
        (lambda arrays, header: header.update(deals=10**30), "wrong or no 'deals'"),
        (lambda arrays, header: header.update(score_unit=0), "wrong or no 'score_unit'"),
        (lambda arrays, header: header["weights"].update(bombing=1e300), "wrong or no 'weights'"),
        (lambda arrays, header: header["rules"].update(failed_snow_score=10**30), "wrong or no 'rules'"),
        (lambda arrays, header: header["inputs"]["player"][0].__setitem__(1, -1), "wrong or no 'inputs'"),
        (lambda arrays, header: arrays["beliefs_first"].fill(np.inf), "beliefs_first should be"),
        (
            lambda arrays, header: (
                header["inputs"].update(player=[]),
                arrays.update(player_first=np.zeros((0, 10**12), np.int16)),
            ),
            "player_first should be",
        ),
        (lambda arrays, header: header.update(score_unit=float("nan")), "damaged"),
        (lambda arrays, header: header["inputs"]["player"][0].__setitem__(0, "mood"), "needs the input mood"),
        (lambda arrays, header: arrays.pop("critic_last"), "damaged"),
        (lambda arrays, header: arrays.update(player_first=arrays["player_first"][1:]), "damaged"),
        (lambda arrays, header: arrays.update(player_second=arrays["player_second"] * 1.0), "damaged"),
        (lambda arrays, header: arrays.update(player_last=np.array([print], object)), "pickle"),
        (
            lambda arrays, header: arrays.update(padding=np.zeros(9_000_000, np.uint8)),
            "more than 8,000,000 bytes",
        ),
    ],
)
def test_a_model_that_does_not_fit_is_refused_with_the_cause(tmp_path, change, cause):
    with pytest.raises(simulator.InputError, match=cause):
        read_model(PAOYAO.expert, changed(tmp_path / "model.npz", change))


def claiming(shape, descr="<i2"):
    """A `.npy` file with this header and no numbers."""
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": descr, "fortran_order": False, "shape": shape})
    return file.getvalue()


def saved(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


HOSTILE = {
    "terabytes": ({"header.npy": claiming((10**6, 10**6))}, "does not have the size that it claims"),
    "negative size": ({"header.npy": claiming((-1,))}, "does not have the size that it claims"),
    "empty items": ({"header.npy": claiming((10**15,), "<U0")}, "damaged"),
    "no array": ({"header.npy": b"weights = 1"}, "no readable .npz file"),
    "unclosed header": ({"header.npy": claiming((1,)).replace(b"}", b"(")}, "no readable .npz file"),
    "nested JSON": ({"header.npy": saved("[" * 100_000)}, "no readable header"),
    "a list for a header": ({"header.npy": saved("[]")}, "no readable header"),
    "no header": ({"other.npy": saved(1)}, "no readable header"),
    "many arrays": ({f"{n}.npy": b"" for n in range(1001)}, "more than 1,000 arrays"),
}


@pytest.mark.parametrize(("members", "cause"), HOSTILE.values(), ids=HOSTILE)
def test_a_hostile_file_is_refused_as_a_model_and_as_a_checkpoint(tmp_path, capsys, members, cause):
    with zipfile.ZipFile(tmp_path / "huge.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    assert run(["hand", "guandan", "S3", "--model", str(tmp_path / "huge.npz")]) == 2
    assert cause in capsys.readouterr().err

    (tmp_path / "huge.npz").rename(tmp_path / "huge.checkpoint")
    with pytest.raises(simulator.InputError, match=cause):
        Checkpoint(tmp_path / "huge.npz", {})


def test_a_method_of_packing_that_has_no_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.npz", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("header.npy", saved("{}"))
    with pytest.raises(simulator.InputError, match="not packed as NumPy packs it"):
        read_model(PAOYAO.expert, tmp_path / "model.npz")


@pytest.mark.parametrize(
    ("steps", "state", "cause"),
    [
        (1, {}, "layer should be"),
        (1, {"layer": np.zeros(1)}, "layer should be"),
        (1, {"layer": np.full(3, np.nan)}, "layer should be"),
        (1, {"layer": np.array(list("abc"))}, "layer should be"),
        (-1, {"layer": np.zeros(3)}, "no readable header"),
    ],
)
def test_a_checkpoint_that_does_not_fit_the_learner_is_refused(tmp_path, steps, state, cause):
    settings = {"game": "paoyao", "rules": PAOYAO.rules.of({}).as_dict()}
    Checkpoint(tmp_path / "model.npz", settings).save(steps, state)
    with pytest.raises(simulator.InputError, match=cause):
        Checkpoint(tmp_path / "model.npz", settings).saved_state({"layer": np.zeros(3)})


@pytest.mark.slow
def test_damaged_bytes_are_refused_or_harmless(tmp_path):
    whole, random = read_model(PAOYAO.expert, PAOYAO.model_file), np.random.default_rng(1)
    index_start = zipfile.ZipFile(io.BytesIO(CONTENT)).start_dir
    places = [*random.integers(len(CONTENT), size=15), *random.integers(index_start, len(CONTENT), size=25)]
    damaged = [
        b"",
        b"weights = 1",
        CONTENT[:5000],
        *(CONTENT[:at] + b"\xa5" + CONTENT[at + 1 :] for at in places),
    ]
    refused = 0
    for content in damaged:
        (tmp_path / "model.npz").write_bytes(content)
        try:
            assert (
                read_model(PAOYAO.expert, tmp_path / "model.npz")._record.tobytes() == whole._record.tobytes()
            )
        except simulator.InputError:
            refused += 1
    assert refused > 20


def test_a_model_from_before_an_input_existed_gives_it_no_weight(tmp_path):
    def forget_the_first_input(arrays, header):
        _, size, _ = header["inputs"]["player"].pop(0)
        arrays["player_first"] = arrays["player_first"][size:]

    older = read_model(PAOYAO.expert, changed(tmp_path / "model.npz", forget_the_first_input))
    rows, size = (
        read_model(PAOYAO.expert, PAOYAO.model_file).arrays["player_first"],
        PAOYAO.expert.player_inputs[0].size,
    )
    assert not older.arrays["player_first"][:size].any()
    assert (older.arrays["player_first"][size:] == rows[size:]).all()
