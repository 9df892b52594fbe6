import numpy as np
import pytest

import simulator
from simulator import InputError, State
from simulator.files.sources import imported_files
from tests.support import ROOT, assert_same_rows

GAMES = ["guandan", "paoyao"]


def opening(game, deal_id):
    return State(game, deal_id=deal_id, previous_order=[1, 3] if game == "guandan" else None)


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("every", [9, pytest.param(1, marks=pytest.mark.slow)])
def test_playing_out_a_state_gives_what_stepping_it_gives(game, every):
    stages = set()
    for deal_id in range(12):
        state, forecasts = opening(game, deal_id), []
        while not state.over:
            move = simulator.choose("heuristic", state.view)
            if state.stage != "play" or state.view.turn % every == 0:
                [row] = simulator.play_out(state, move, samples=1, workers=1).itertuples()
                forecasts.append((state.seat % 2, row.won, row.score))
                stages.add(state.stage)
            state.step(move)
        for team, won, score in forecasts:
            assert (won, score) == ((True, state.score) if team == state.winner else (False, -state.score))
    assert stages >= ({"tribute", "return"} if game == "guandan" else {"snow"})


@pytest.mark.parametrize("game", GAMES)
def test_a_view_is_played_out_over_its_samples_whatever_the_workers(game):
    state = State(game, leader=0)
    moves = state.view.moves[:2]
    outcomes = simulator.play_out(state.view, [*moves, moves[0]], samples=20, seed=5, workers=1)
    assert outcomes.equals(simulator.play_out(state.view, [*moves, moves[0]], samples=20, seed=5, workers=3))
    scores = outcomes["score"].to_numpy().reshape(20, 3)
    assert (scores[:, 0] == scores[:, 2]).all() and (scores[:, 0] != scores[:, 1]).any()
    for hands, expected in zip(simulator.sample_hands(state.view, 20, seed=5), scores, strict=True):
        whole = State(game, hands=hands, leader=0, level=state.view.level)
        assert simulator.play_out(whole, moves, samples=1)["score"].tolist() == expected[:2].tolist()


@pytest.mark.parametrize("game", GAMES)
def test_play_outs_are_compiled_without_the_critic(game):
    sources = imported_files(ROOT / "simulator" / game / "engine" / "play_outs.py", ROOT, lambda path: True)
    folders = {path.parent.name for path in sources}
    assert "kernels" in folders and not folders & {"expert", "heuristic"}


def test_random_bots_differ_between_samples_and_not_between_moves():
    state = State("guandan")
    scores = simulator.play_out(state, state.view.moves[:1] * 2, samples=np.int16(30), bots="random")["score"]
    assert scores[::2].tolist() == scores[1::2].tolist() and scores.nunique() > 2


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("bot", ["random", "greedy", "heuristic"])
def test_a_bot_that_asks_plays_as_the_one_it_asks(game, bot, tmp_path):
    def asking(view):
        return simulator.choose(bot, view)

    asking.__name__ = bot
    simulator.simulate(game, matches=1, bots=bot, out=tmp_path / "own")
    simulator.simulate(game, matches=1, bots=asking, out=tmp_path / "asked")
    assert_same_rows(tmp_path / "own", tmp_path / "asked")


@pytest.mark.parametrize("game", GAMES)
def test_among_narrows_the_choice_to_the_best_of_some_moves(game):
    view = State(game, deal_id=3).view
    ranked = simulator.explain(view).query("considered")["move"].tolist()
    assert simulator.choose("heuristic", view, among=ranked[:1:-1]) == ranked[2]
    for bot in ("random", "greedy", "heuristic"):
        assert simulator.choose(bot, view, among=view.moves[-2:]) in view.moves[-2:]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda view: simulator.choose("heuristic", view, among=[]), "at least one move"),
        (lambda view: simulator.choose("heuristic", view, among=["pass"]), "not a legal move"),
        (lambda view: simulator.choose("greedy", "S3"), "takes the view"),
        (lambda view: simulator.play_out(view, 3), "is no move"),
        (lambda view: simulator.play_out(view, samples=0), "1 or more"),
        (lambda view: simulator.play_out(view, samples=10**6), "limit"),
        (lambda view: simulator.play_out(view, bots=lambda view: "pass"), "need compiled bots"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call(State("guandan").view)
