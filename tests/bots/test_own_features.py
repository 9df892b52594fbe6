"""Users' features for the heuristic."""

import json
import shutil
import tomllib

import numpy as np
import pytest

import analytics
import simulator
from simulator import BotError, InputError, State, explain
from simulator.bots.kinds import bot_from_manifest, bot_named
from simulator.bots.programs import _packages
from simulator.bots.weights import weights_of
from simulator.games import PAOYAO, game_named
from simulator.language import speaking
from tests.support import ROOT, all_rows, guandan_is_slow

HEAD = "from numba import njit\nimport numpy as np\nfrom simulator.compiled import *\n"


def idea(folder, source, weights="mine = 1"):
    (folder / "ideas.py").write_text(HEAD + source)
    (folder / "idea.toml").write_text(f'features = "ideas.py"\n{weights}')
    return folder / "idea.toml"


def plays(game, bots, out):
    return all_rows(simulator.simulate(game, deals=200, bots=bots, out=out))["plays"]


@guandan_is_slow
def test_a_copy_of_one_of_our_features_does_what_ours_does(game, tmp_path):
    source = "def twice(x): return 2 * x\n@when('leads')\ndef mine(view, c): return twice(is_bomb(c.move))"
    own = plays(game, idea(tmp_path, source, "lead_bomb = 0\nmine = 64"), tmp_path / "own")
    assert own.equals(plays(game, {"lead_bomb": 64}, tmp_path / "ours"))
    assert not own.equals(plays(game, {"lead_bomb": 0}, tmp_path / "neither"))

    table = explain(State(game, hands=["S9 S9 C9 C9", "", "", ""], leader=0).view, tmp_path / "idea.toml")
    assert table["mine"][0] == 128
    assert set(table["mine"]) == {0, 128}
    assert table["score"].tolist() == pytest.approx(table.iloc[:, 7:].sum(axis=1).tolist())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "own"),
    [
        ("guandan", "view.level + c.after.sequences + c.after.losers"),
        ("paoyao", "view.pot + c.points + c.at.we_need + c.at.they_need + c.after.runs + c.after.big_bombs"),
    ],
)
def test_the_documented_members_are_there(game, own, tmp_path):
    members = ["c.at.partner_left", "c.at.next_left", "c.at.previous_left", "c.after.plays", "c.after.bombs"]
    members += ["c.at.danger", "c.holds", "c.after.worth", own]
    members += ["sum([count(c.after.singles, height) for height in range(15)])"]
    source = "".join(f"@when('always')\ndef f{i}(view, c): return {one}\n" for i, one in enumerate(members))
    file = idea(tmp_path, source, "\n".join(f"f{i} = 1" for i in range(len(members))))
    table = explain(State(game).view, file)
    assert (table[["f0", "f1", "f2"]] == 27).all(axis=None)
    weights = weights_of(game_named(game), "heuristic")
    assert (table["f3"] * weights["plays_left"]).tolist() == pytest.approx(table["plays_left"].tolist())
    assert (table["f4"] * weights["bombs_left"]).tolist() == pytest.approx(table["bombs_left"].tolist())
    assert (table["f9"] * weights["singles_left"]).tolist() == pytest.approx(table["singles_left"].tolist())
    assert table["f6"].between(0, 1).all()


@pytest.mark.slow
def test_tuning_finds_that_an_idea_is_bad_and_its_file_moves_with_the_features(tmp_path):
    (folder := tmp_path / "first").mkdir()
    start = idea(folder, "@when('passes_opponent')\ndef mine(view, c): return 1", "mine = 3")
    tables = analytics.tune(
        "paoyao", start=start, only="mine", step=1, budget=12_800, out=folder / "out" / "w.toml"
    )
    assert tables["verdict"]["decision"].item() == "better"
    moved = folder.rename(tmp_path / "second") / "out" / "w.toml"
    assert tomllib.loads(moved.read_text())["features"] == "../ideas.py"
    assert weights_of(PAOYAO, moved)["mine"] < 1.5


@pytest.mark.slow
def test_an_edited_feature_counts_at_once_and_carries_on_nothing(tmp_path):
    source = "@when('passes_opponent')\ndef mine(view, c): return {}"
    tuning = {"start": tmp_path / "idea.toml", "only": "mine", "budget": 64, "out": tmp_path / "w.toml"}
    before = plays("paoyao", idea(tmp_path, source.format(0)), tmp_path / "run")
    analytics.tune("paoyao", **tuning)
    assert not before.equals(plays("paoyao", idea(tmp_path, source.format(9)), tmp_path / "other"))
    with pytest.raises(InputError, match="digest"):
        plays("paoyao", tmp_path / "idea.toml", tmp_path / "run")
    with pytest.raises(InputError, match="digest"):
        analytics.tune("paoyao", **tuning)


@pytest.mark.slow
def test_a_dataset_keeps_its_features_for_replays(tmp_path):
    (folder := tmp_path / "ideas").mkdir()
    source = "@when('leads')\ndef mine(view, c): return rank(c.move)"
    played = plays("guandan", idea(folder, source), tmp_path / "run")
    shutil.rmtree(folder)
    _packages.clear()
    analytics.replay(tmp_path / "run", out=tmp_path / "again", plays=True)
    assert all_rows(tmp_path / "again")["plays"].equals(played)
    assert not played.equals(plays("guandan", "heuristic", tmp_path / "plain"))


def test_a_strangers_features_run_only_once_they_are_trusted(tmp_path, monkeypatch, capsys):
    source = f"{HEAD}print('ran in {tmp_path.as_posix()}')\n@when('leads')\ndef mine(view, c): return 1"
    described = {"name": "x", "type": "heuristic", "weights": {"mine": 1}, "features": {"ideas.py": source}}
    with pytest.raises(InputError, match="never run on this machine"):
        bot_from_manifest(PAOYAO, described)
    assert "ran" not in capsys.readouterr().err
    own = bot_named(PAOYAO, idea(tmp_path, "@when('leads')\ndef mine(view, c): return 2")).described()
    monkeypatch.setenv("PAIPU_CACHE_DIR", str(tmp_path / "another machine"))
    monkeypatch.setenv("PAIPU_TRUST_FEATURES", "1")
    assert bot_from_manifest(PAOYAO, json.loads(json.dumps(own))).described() == own


def test_features_whose_data_has_changed_are_not_replayed(tmp_path):
    np.save(tmp_path / "worth.npy", [1.0])
    source = "W = np.load(__file__.replace('ideas.py', 'worth.npy'))\n@when('leads')\ndef mine(view, c): return W[0]"
    described = bot_named(PAOYAO, idea(tmp_path, source)).described()
    _packages.clear()
    assert bot_from_manifest(PAOYAO, described).described() == described
    np.save(tmp_path / "worth.npy", [2.0])
    _packages.clear()
    with pytest.raises(InputError, match="data that has changed"):
        bot_from_manifest(PAOYAO, described)


FEATURE = "@when('always')\ndef mine(view, c):\n "


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (FEATURE + "return open('x')", r"cannot compile the feature mine at ideas.py:6: .*open"),
        (FEATURE + "return view.hands", "unknown member of the view in the feature mine"),
        (FEATURE + "return c.after.nothing", r"the feature mine at ideas.py:6: Unknown attribute 'nothing'"),
        (FEATURE + "view.left[0] = 0\n return 1", "may only read the view"),
        ("def slip(view): view.turn = 0\n" + FEATURE + "slip(view)\n return 1", "may only read the view"),
        (FEATURE + "if view.turn: return 1", "must always return a number"),
        ("@when('always')\ndef mine(view): return 1", "cannot compile the feature mine"),
        ("def mine(view, c): return 1", "has no feature"),
        ("@when\ndef mine(view, c): return 1", "needs an occasion"),
        ("@when('lead')\ndef mine(view, c): return 1", "did you mean leads"),
        ("@when('leads')\ndef bombing(view, c): return 1", "the name bombing is taken"),
        ("@when('leads')\ndef nine(view, c): return 1", "did you mean nine"),
    ],
)
def test_a_feature_that_cannot_be_used_is_refused_in_one_line(source, cause, tmp_path):
    with pytest.raises(InputError, match=cause) as caught:
        simulator.simulate("paoyao", deals=1, bots=idea(tmp_path, source), out=tmp_path / "run")
    assert "\n" not in str(caught.value)
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (FEATURE + "return view.left[view.seat + 4]", "mine read out of bounds"),
        (
            "@njit\ndef peek(view): return view.left[view.seat + 4]\n" + FEATURE + "return peek(view)",
            "out of bounds",
        ),
        (
            "def peek(view): return view.history[9999 + view.turn].move\n" + FEATURE + "return peek(view)",
            "out of bounds",
        ),
        (FEATURE + "return 1 / view.turn", "divided by zero"),
        (FEATURE + "return np.sqrt(view.turn - 1.0)", "mine returned NaN"),
    ],
)
def test_a_feature_that_fails_stops_the_run(source, cause, tmp_path):
    with pytest.raises(BotError, match=f"idea.toml.*{cause}.*seed 0, deal 0"):
        simulator.simulate("paoyao", deals=1, bots=idea(tmp_path, source), out=tmp_path / "run")
    with pytest.raises(BotError, match=cause) as raised:
        explain(State("paoyao").view, tmp_path / "idea.toml")
    with speaking("zh"):
        assert "特征 mine" in str(raised.value)


@pytest.mark.parametrize(
    ("named", "cause"), [("missing.py", "does not exist"), (["a.py"], "one Python file")]
)
def test_a_bad_name_for_the_file(named, cause):
    with pytest.raises(InputError, match=cause):
        bot_named(PAOYAO, {"features": named})


def test_a_feature_named_as_a_bot_is_told_how_to_play():
    with pytest.raises(InputError, match=r'bomb_height is a feature.*features = "paoyao\.py"'):
        bot_named(PAOYAO, f"{ROOT}/examples/stronger/paoyao.py:bomb_height")
