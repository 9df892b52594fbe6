import copy

import pytest

import simulator
from simulator import InputError, Play, State
from tests.support import value


def play_out(state):
    while not state.over:
        state.step(state.view.rng.choice(state.legal_moves()))
    return state


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_a_state_is_the_deal_that_a_run_plays(game, tmp_path):
    simulator.simulate(game, deals=6, seed=3, bots=lambda view: view.rng.choice(view.moves), out=tmp_path)
    state = State(game, seed=3, deal_id=5)
    assert " ".join(state.hands[2]) == value(
        tmp_path, "select cards from hands where deal_id = 5 and seat = 2"
    )
    assert (state.winner, state.score) == (None, None)
    play_out(state)
    score = "gain" if game == "guandan" else "score"
    ending = value(tmp_path, f"select [winner, {score}, turns] from deals where deal_id = 5")
    assert [state.winner, state.score, state.view.turn] == ending
    assert state.legal_moves() == []
    with pytest.raises(InputError, match="over"):
        state.step("pass")


@pytest.mark.parametrize("duplicate", [State.copy, copy.copy, copy.deepcopy])
def test_a_copy_goes_its_own_way(duplicate):
    state = State("guandan")
    hands, view = state.hands, state.view
    assert play_out(duplicate(state)).hands != hands
    assert (state.hands, state.over) == (hands, False)
    play_out(state)
    assert view.turn == 0, "a view is a snapshot"


def test_moves_may_be_given_in_any_suits_or_as_text():
    state = State("guandan", hands=["S5 C5 D5 S6 S7 S8 S9 H2", "SK", "", ""], level=2, leader=0)
    for move in (
        "D5 C5",
        Play("single", "5", ("D5",)),
        Play("straight", "5", ("C5", "S6", "S7", "S8", "S9")),
    ):
        twin = state.copy()
        twin.step(move)
        assert twin.view.to_beat.cards[0] in ("C5", "D5")
    for wrong, cause in [
        (Play("straight", "5", ("S5", "S6", "S7", "S8", "S9")), "not a legal move"),
        ("S5 S6 S7 S8 H2", "4 readings"),
        ("pass", "not a legal move"),
        (3, "is no move"),
    ]:
        with pytest.raises(InputError, match=cause):
            state.step(wrong)


@pytest.mark.parametrize(("typed", "kind"), [("44A", "yao"), ("大王 4 4", None), ("4", "single")])
def test_bare_ranks_are_a_move_where_they_fit_one(typed, kind):
    state = State("paoyao", hands=["S4 H4 SA", "HR HR", "", ""], leader=0)
    if kind is None:
        with pytest.raises(InputError, match="fits 0"):
            state.step(typed)
    else:
        state.step(typed)
        state.step("要不起")
        assert [turn.play.kind for turn in state.view.history] == [kind, "pass"]


def test_bare_ranks_do_not_choose_between_a_wild_and_its_rank():
    with pytest.raises(InputError, match="fits 2"):
        State("guandan", hands=["S2 H2", "", "", ""], level=2, leader=0).step("2")


def test_a_previous_result_opens_with_tribute():
    hands = ["HR HR SB", "SB", "", ""]
    state = State("guandan", hands=hands, level=5, previous_order=[0, 2])
    assert (state.stage, state.seat, state.legal_moves()) == ("tribute", 1, [Play("tribute", "B", ("SB",))])
    for _ in range(4):
        state.step(state.legal_moves()[0])
    assert (state.stage, state.seat) == ("play", 1)
    assert state.view.tributes[0][:3] == (1, 0, "SB")
    assert len(state.view.unseen) == 81


@pytest.mark.parametrize(
    "settings", [{"previous_order": [0, 1]}, {"previous_order": [0, 1, 1]}, {"leader": 4}, {"hands": ["S2"]}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        State("guandan", **settings)
