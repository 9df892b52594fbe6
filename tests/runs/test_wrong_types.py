import copy
import json
import shutil

import numpy as np
import pytest

import analytics
import simulator
from simulator import InputError
from tests.support import assert_same_rows

STRANGE = [None, True, -1, 2.5, 10**30, "x", "", [], [None], {}, {"x": None}]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    simulator.simulate("guandan", deals=3, seed=255, level=9, hold={1: "HR SA"}, workers=2, out=folder)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("number", [np.uint8, np.int64, np.uint64, np.float32, np.float64])
def test_numpy_scalars_are_numbers(played, tmp_path, number):
    seat = number(1) if issubclass(number, np.integer) else 1
    level = number(9) if issubclass(number, np.integer) else np.str_("9")
    simulator.simulate(
        np.str_("guandan"),
        deals=number(3),
        seed=number(255),
        level=level,
        hold={seat: np.array(["HR", "SA"])},
        rules={"a_failures": number(0), "wilds": np.True_},
        plays=np.True_,
        workers=number(255),
        time_limit=number(5),
        out=tmp_path,
    )
    assert_same_rows(played, tmp_path)


@pytest.mark.parametrize(
    "wrong",
    [
        {name: given}
        for name, values in {
            "game": [None, 3, ["guandan"]],
            "out": [None, 3, b"run", ["run"], "a\0b"],
            "deals": ["3", [3], True, 2.5, np.nan, np.inf, np.array([1, 2])],
            "seed": [None, "1", -1, np.float32(0.5), 2**64],
            "level": [[2], 1.5, True, {}],
            "rules": [3, ["wilds"], {"wilds": [1]}, {3: 3}],
            "hold": ["HR", ["HR"], 3, {0: 3}, {0: None}, {None: "HR"}, {0: [3.5]}],
            "bots": [3, [], [None], {"x": "y"}],
            "plays": ["false", []],
            "workers": ["2", 0, 1.5],
            "scheduler": [3],
            "listen": [3],
            "time_limit": ["soon", None, np.nan],
        }.items()
        for given in values
    ],
    ids=str,
)
def test_a_wrong_type_is_bad_input(wrong, tmp_path):
    with pytest.raises(InputError):
        simulator.simulate(**{"game": "guandan", "deals": 1, "out": tmp_path / "run"} | wrong)
    assert not (tmp_path / "run").exists()


def places(document, path=()):
    entries = document.items() if isinstance(document, dict) else enumerate(document)
    for key, entry in list(entries)[: 2 if "weights" in path or path == ("bots",) else None]:
        yield (*path, key)
        if isinstance(entry, dict | list) and key not in ("seats", "deals", "plays"):
            yield from places(entry, (*path, key))


def damaged(document, path, value):
    changed = inner = copy.deepcopy(document)
    for key in path[:-1]:
        inner = inner[key]
    if value is ...:
        del inner[path[-1]]
    else:
        inner[path[-1]] = value
    return changed


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_no_damage_to_a_manifest_gives_a_traceback(played, tmp_path):
    folder = shutil.copytree(played, tmp_path / "copy")
    whole, refused = json.loads((folder / "manifest.json").read_text()), 0
    for path in places(whole):
        for value in [*STRANGE, ...]:
            (folder / "manifest.json").write_text(json.dumps(damaged(whole, path, value)))
            try:
                with analytics.open(folder) as run:
                    assert run.partial or run.sql("select count(*) from seats").fetchall() == [(12,)], path
                    if path[0] != "shards" and "weights" not in path[:-1]:
                        analytics.replay(run).close()
            except InputError as error:
                assert "\n" not in str(error)
                refused += 1
    assert refused > 400


@pytest.mark.parametrize(
    ("path", "value", "named"),
    [
        (("seed",), "7", "seed: Input should be a valid integer"),
        (("seed",), ..., "the seed must be"),
        (("kind",), "games", "kind"),
        (("count",), 2, "outside the count"),
        (("bots", 0, "name"), ..., "name"),
        (("shards", 0, "files", "plays"), ..., "right files"),
        (("shards",), ..., "lacks 'shards'"),
    ],
)
def test_the_damaged_field_is_named(played, tmp_path, path, value, named):
    whole = json.loads((played / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(damaged(whole, path, value)))
    with pytest.raises(InputError, match=f"damaged or foreign.*{named}"):
        analytics.open(tmp_path)
