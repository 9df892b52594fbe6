import numba
import pytest

import simulator
from simulator import BotError, InputError, State


def last_move(view):
    return view.moves[-1]


class LastMove:
    def __call__(self, view):
        return view.moves[-1]


@numba.njit
def last_move_compiled(view, moves):
    return moves[-1]


@pytest.mark.parametrize(
    "bot", [last_move, LastMove, pytest.param(last_move_compiled, marks=pytest.mark.slow)]
)
def test_a_users_bot_is_asked_and_is_offered_only_the_given_moves(bot):
    state = State("paoyao")
    moves = state.legal_moves()
    assert simulator.choose(bot, state) == moves[-1]
    assert simulator.choose(bot, state.view, among=[moves[5], moves[2]]) == moves[5]
    assert state.view.moves == moves


@pytest.mark.parametrize("rules", [{}, {"pass_locks_out": True}])
def test_the_coach_keeps_to_the_given_moves(rules):
    state = State("paoyao", rules=rules)
    coach = {"bot": "coach", "samples": 4}
    others = [move for move in state.legal_moves() if move.kind == "bomb"]
    assert simulator.choose(coach, state, among=others) == simulator.choose("expert", state, among=others)
    assert simulator.choose(coach, state, among=others[-1]) == others[-1]


def test_a_state_stands_for_its_view():
    state = State("paoyao")
    assert simulator.explain(state).equals(simulator.explain(state.view))


def test_a_bots_fault_is_named():
    with pytest.raises(BotError, match="raised ZeroDivisionError"):
        simulator.choose(lambda view: 1 / 0, State("paoyao"))
    with pytest.raises(BotError, match="chose wrongly"):
        simulator.choose(lambda view: "pass", State("paoyao"))
    with pytest.raises(InputError, match="remote client plays only"):
        simulator.choose("remote", State("guandan"))
