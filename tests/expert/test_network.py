import numpy as np
import pytest

import analytics
import simulator
from simulator.expert import layouts
from simulator.expert.appraisal import appraise
from simulator.expert.network import HIDDEN_BITS, PREFERENCE, SUM_BITS, WEIGHT_BITS
from simulator.games import GAMES
from simulator.positions.value import model_named

each_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)


def states(game, deals, bot="expert"):
    for deal_id in range(deals):
        order = [0, 1, 2] if game.has_tribute and deal_id % 2 else None
        state = simulator.State(game.name, seed=4, deal_id=deal_id, previous_order=order)
        while not state.over:
            yield state
            state.step(simulator.choose(bot, state.view))


def plain_outputs(arrays, entries):
    sums = (
        arrays["player_first_bias"]
        + entries.astype(np.int16).astype(int) @ arrays["player_first"][entries >> 16]
    )
    assert abs(sums).max() < 2**15
    first = np.maximum(sums, 0) >> SUM_BITS - HIDDEN_BITS
    second = np.maximum(arrays["player_second"] @ first + arrays["player_second_bias"], 0) >> WEIGHT_BITS
    return arrays["player_last"] @ second + arrays["player_last_bias"]


@each_game
@pytest.mark.parametrize("bot", ["expert", "random"])
def test_the_vector_code_gives_the_very_integers_of_plain_arithmetic(game, bot):
    model = model_named(game, "expert")
    for state in states(game, 4, bot):
        decision = appraise(model, state.view._record)
        position = decision["position"][: decision["n_position"]]
        assert len(position) < layouts.MOST_ENTRIES
        assert max(position >> 16) < game.expert.position_inputs.size
        for place in range(decision["n_moves"]):
            move = decision["move"][place, : decision["n_move"][place]]
            assert len(move) < layouts.MOST_MOVE_ENTRIES
            expected = plain_outputs(model.arrays, np.concatenate([position, move]))
            expected[PREFERENCE] += decision["priors"][place]
            assert decision["outputs"][place].tolist() == expected.tolist()


@pytest.mark.slow
@each_game
def test_values_foretell_the_result_and_four_hands_tell_more_than_one(game):
    errors, pending = [], []
    for deal_id in range(60):
        state = simulator.State(game.name, seed=9, deal_id=deal_id)
        while not state.over:
            if state.view.turn % 7 == 0:
                pending.append((state.seat % 2, simulator.value(state.view), simulator.value(state)))
            state.step(simulator.choose("expert", state.view))
        errors += [
            [(v.win_chance - (team == state.winner)) ** 2 for v in values] for team, *values in pending
        ]
        pending.clear()
    of_view, of_state = np.mean(errors, axis=0)
    assert of_state < of_view < 0.225  # A coin would give 0.25.


def test_value_needs_a_model_and_a_move():
    with pytest.raises(simulator.InputError, match="heuristic is no model"):
        simulator.value(simulator.State("paoyao"), "heuristic")
    with pytest.raises(simulator.InputError, match="value takes the view"):
        simulator.value("S3")


@pytest.mark.slow
@each_game
def test_expert_beats_the_heuristic(game):
    result = analytics.arena(game.name, ["expert", "heuristic"], pairs=1000, seed=31, progress=False)[
        "result"
    ]
    assert result.set_index("measure").loc["win_rate", "low"] > 0.53
