"""`expert` and model files as bots. Better models will be shipped, so no test pins rows or strength."""

import shutil
from dataclasses import fields

import pytest

import analytics
import simulator
from simulator import InputError, State
from simulator.bots import kinds, models
from simulator.bots.kinds import bot_named
from simulator.expert.model import new_model
from simulator.games import PAOYAO, game_named
from tests.support import all_rows, assert_same_rows, guandan_is_slow

GAMES = ["guandan", "paoyao"]


def other_model(path, game=PAOYAO):
    """The shipped one, with its opinions turned round."""
    shipped = bot_named(game, "expert").loaded_model(game)
    arrays = shipped.arrays | {"player_last": -shipped.arrays["player_last"]}
    new_model(game.expert, arrays, shipped.header).save(path)
    return path


@guandan_is_slow
def test_its_deals_are_legal_and_the_same_from_python(game, tmp_path):
    def asks(view):
        return simulator.choose("expert", view)

    for name, bot in {"expert": "expert", "asks": asks, "heuristic": "heuristic"}.items():
        simulator.simulate(game, matches=1, bots=bot, out=tmp_path / name)
    assert analytics.verify(tmp_path / "expert").faults == []
    plays = {name: all_rows(tmp_path / name)["plays"] for name in ("expert", "asks", "heuristic")}
    assert plays["expert"].equals(plays["asks"])
    assert not plays["expert"].equals(plays["heuristic"])


def test_a_model_file_is_a_bot_of_its_own(tmp_path):
    copy = shutil.copy(PAOYAO.model_file, tmp_path / "副本.NPZ")
    bots = ["expert", copy, other_model(tmp_path / "other.npz")]
    scores = analytics.arena("paoyao", bots, pairs=40)["cross_table"].set_index("score of")
    assert scores.loc["expert", "副本.NPZ"] == 0
    assert scores.loc["expert", "other.npz"] == scores.loc["副本.NPZ", "other.npz"] != 0
    with pytest.raises(InputError, match=r"(?i)for paoyao"):
        simulator.choose(copy, State("guandan").view)
    with pytest.raises(InputError, match=r"cannot read .*gone\.npz"):
        bot_named(PAOYAO, tmp_path / "gone.npz")


def test_a_run_never_goes_on_with_another_model(tmp_path):
    file, settings = shutil.copy(PAOYAO.model_file, tmp_path / "mine.npz"), {"out": tmp_path / "run"}
    for deals in (2, 4):
        simulator.simulate("paoyao", deals=deals, bots=file, **settings)
    file.unlink()
    other_model(file)
    with pytest.raises(InputError, match="digest"):
        simulator.simulate("paoyao", deals=6, bots=file, **settings)


@pytest.mark.slow
def test_it_can_be_tuned_against_but_not_tuned(tmp_path):
    settings = {"out": tmp_path / "mine.toml", "only": ["bombing"], "budget": 64}
    with pytest.raises(InputError, match="nothing to tune"):
        analytics.tune("paoyao", start="expert", **settings)
    analytics.tune("paoyao", against="expert", **settings)
    assert "against expert" in settings["out"].read_text(encoding="utf-8")


def test_it_finishes_play_outs():
    view = State("paoyao").view
    by_expert, by_heuristic = (
        simulator.play_out(view, view.moves[:2], samples=30, bots=bot) for bot in ("expert", "heuristic")
    )
    assert len(by_expert) == 60
    assert not by_expert.equals(by_heuristic)


@pytest.mark.slow
def test_a_dataset_is_replayed_with_its_own_model_when_the_file_has_gone(tmp_path):
    file = other_model(tmp_path / "mine.npz")
    run = simulator.simulate("paoyao", deals=20, bots=[file, "greedy"], out=tmp_path / "run")
    file.unlink()
    analytics.replay(run, plays=True, out=tmp_path / "again")
    analytics.replay(tmp_path / "again", plays=True, out=tmp_path / "once more")
    assert_same_rows(run, tmp_path / "once more")

    [kept] = (tmp_path / "run").glob("*.npz")
    shutil.copy(PAOYAO.model_file, kept)
    with pytest.raises(InputError, match=f"{kept.name}.* is missing or damaged"):
        analytics.replay(run)


@pytest.mark.slow
def test_a_later_release_replays_an_older_expert_and_does_not_add_to_its_run(tmp_path, monkeypatch):
    run = simulator.simulate("paoyao", deals=20, bots="expert", out=tmp_path / "run")
    later = other_model(tmp_path / "later.npz").read_bytes()
    for module in (kinds, models):
        monkeypatch.setattr(module, "shipped_model", lambda game: later)
    analytics.replay(run, plays=True, out=tmp_path / "again")
    assert_same_rows(run, tmp_path / "again")
    with pytest.raises(InputError, match="digest"):
        simulator.simulate("paoyao", deals=40, bots="expert", out=tmp_path / "run")


@pytest.mark.parametrize("game", GAMES)
def test_it_sees_only_its_seats_view(game):
    """Two opponents' hands change places. The first choice, and a partner's answer to it, stay the same."""
    changed = 0
    for deal_id in range(10):
        state = State(game, deal_id=deal_id, leader=0)
        hands = [state.hands[seat] for seat in (0, 3, 2, 1)]
        twin = State(game, deal_id=deal_id, leader=0, hands=hands, level=state.view.level)
        changed += twin.hands != state.hands
        for seat in range(3):
            moves = [simulator.choose("expert", one.view) if seat != 1 else "pass" for one in (state, twin)]
            assert moves[0] == moves[1]
            state.step(moves[0])
            twin.step(moves[1])
    assert changed == 10


def other_rules(game):
    """Each option that bears on a single deal, at each value but its default."""
    for option in fields(game_named(game).rules):
        if option.name in ("pass_a", "tie_break", "drop_to"):
            continue
        values = option.metadata.get("choices") or ([True, False] if option.type is bool else [])
        yield from ((game, option.name, value) for value in values if value != option.default)


@pytest.mark.parametrize(
    ("game", "option", "value"),
    [*other_rules("guandan"), *other_rules("paoyao"), *(("paoyao", "failed_snow_score", n) for n in (0, 1))],
)
def test_it_plays_sensibly_under_every_option(game, option, value):
    """A model that is lost under some rule would fall far behind the heuristic that it starts from."""
    tables = analytics.arena(game, ["expert", "heuristic"], pairs=150, rules={option: value}, workers=1)
    assert tables["result"].set_index("measure").loc["win_rate", "high"] > 0.5


@pytest.mark.slow
def test_a_model_travels_to_a_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    bot = bot_named(PAOYAO, other_model(tmp_path / "mine.npz"))
    (tmp_path / "mine.npz").unlink()
    simulator.simulate("paoyao", deals=20, bots=bot, out=tmp_path / "here")
    with distributed.Client(n_workers=1, host="127.0.0.1", dashboard_address=None) as client:
        simulator.simulate("paoyao", deals=20, bots=bot, out=tmp_path / "there", scheduler=client)
    assert_same_rows(tmp_path / "here", tmp_path / "there")


@pytest.mark.slow
@guandan_is_slow
def test_explain_adds_up_and_agrees_with_its_play(game):
    state, overruled = State(game, seed=1), 0
    while not state.over:
        table, move = simulator.explain(state.view, "expert"), simulator.choose("expert", state.view)
        weighed = table[table["considered"]]
        assert len(table) == len(state.view.moves)
        assert (table["move"][0], table["chosen"].sum()) == (move, 1)
        assert weighed["score"].is_monotonic_decreasing
        assert weighed.loc[:, "network":].sum(axis=1).tolist() == pytest.approx(weighed["score"].tolist())
        assert table["win_chance"][0] == pytest.approx(simulator.value(state.view).win_chance)
        assert table["score"][len(weighed) :].isna().all()
        overruled += (weighed["score"] - weighed["network"]).idxmax() != 0
        state.step(move)
    assert overruled
    with pytest.raises(InputError, match="greedy has neither"):
        simulator.explain(State(game).view, "greedy")
