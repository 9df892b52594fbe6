import pytest

import analytics
import simulator
from simulator import InputError, State
from simulator.coach.prices import Pricer
from simulator.coach.stakes import stake_of
from tests.support import all_rows, assert_same_rows, guandan_is_slow

SAMPLES = 4
COACH = {"bot": "coach", "samples": SAMPLES}
SHORT_MATCH = {"guandan": {"max_deals": 2}, "paoyao": {"deals_per_match": 2}}


def advised(position, **options):
    first = analytics.advise(position, **options)["moves"].iloc[0]
    return first["kind"], first["cards"] if isinstance(first["cards"], str) else ""


def written(play):
    return play.kind, " ".join(play.cards)


def late_position(game):
    state = State(game, seed=3)
    while sum(state.view.cards_left) > 40 or len(state.view.moves) < 3:
        state.step(simulator.choose("greedy", state))
    return state


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_each_turn_of_a_match_is_what_advise_gives(game, tmp_path):
    bots = [{"bot": "coach", "samples": 8}, "greedy"]
    simulator.simulate(game, matches=1, rules=SHORT_MATCH[game], bots=bots, seed=2, out=tmp_path / "run")
    overruled = 0
    with analytics.open(tmp_path / "run") as run:
        turns = run.sql("select deal_id, turn, kind, coalesce(cards, '') from plays where seat % 2 = 0")
        for deal_id, turn, *play in turns.fetchall():
            state = run.state(deal_id, turn)
            assert advised(state, samples=8) == tuple(play)
            overruled += written(simulator.choose("expert", state)) != tuple(play)
    assert overruled > 0
    analytics.replay(tmp_path / "run", out=tmp_path / "again", plays=True)
    assert all_rows(tmp_path / "again")["plays"].equals(all_rows(tmp_path / "run")["plays"])


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_by_default_it_has_the_samples_of_advise(game, monkeypatch):
    state = late_position(game)
    hands = []
    prices = Pricer.prices

    def noting_hands(pricer, *arguments, **options):
        found = prices(pricer, *arguments, **options)
        hands.append(pricer.hands.tolist())
        return found

    monkeypatch.setattr(Pricer, "prices", noting_hands)
    assert written(simulator.choose("coach", state)) == advised(state)
    assert hands[0] == hands[1]


def test_returns_and_snow_are_as_advised():
    returning = State("guandan", seed=1, previous_order=[0, 1, 2])
    returning.step(returning.legal_moves()[0])
    offered = State("paoyao", seed=1)
    while offered.stage != "snow":
        may_pass = offered.seat % 2 and offered.view.to_beat
        offered.step("pass" if may_pass else simulator.choose("greedy", offered))
    assert returning.stage == "return"
    for state in returning, offered:
        assert written(simulator.choose(COACH, state)) == advised(state, samples=SAMPLES)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "rules"),
    [
        pytest.param("guandan", {"a_failures": 2, "max_deals": 12}, marks=pytest.mark.slow),
        ("paoyao", {"deals_per_match": 3}),
    ],
)
def test_bots_in_a_run_have_the_stake_that_the_stored_deal_has(game, rules, tmp_path):
    stakes = []

    def noting_stakes(view):
        if view.stage == "play" and view.turn == 0:
            stakes.append(stake_of(view).match)
        return simulator.choose("greedy", view)

    simulator.simulate(game, matches=2, rules=rules, bots=noting_stakes, out=tmp_path)
    with analytics.open(tmp_path) as run:
        deal_ids = run.sql("select deal_id from deals order by all").fetchall()
        assert stakes == [stake_of(run.state(deal_id, 0).view).match for (deal_id,) in deal_ids]
    assert len({stake.kind for stake in stakes if stake}) > 1


@pytest.mark.slow
@guandan_is_slow
def test_a_run_is_recorded_resumes_and_verifies_on_any_threads(game, tmp_path):
    same = {"bots": [COACH, "greedy", "greedy", "greedy"], "plays": False}
    simulator.simulate(game, deals=2, workers=2, out=tmp_path / "whole", **same)
    for deals in 1, 2:
        simulator.simulate(game, deals=deals, workers=1, out=tmp_path / "resumed", **same)
    assert_same_rows(tmp_path / "whole", tmp_path / "resumed")
    assert analytics.verify(tmp_path / "whole").ok
    with analytics.open(tmp_path / "whole") as run:
        described = run.source.recipe.bots[0]
    assert (described["type"], described["parameters"]) == ("coach", {"samples": SAMPLES})
    assert (tmp_path / "whole" / f"model-{described['digest']}.npz").is_file()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (
            lambda state: simulator.choose({"bot": "coach", "samples": 1}, state),
            "whole number from 2 to 50000",
        ),
        (lambda state: simulator.choose({"bot": "coach", "sample": 9}, state), "samples"),
        (lambda state: simulator.explain(state, "coach"), "advise gives its reasons"),
        (lambda state: simulator.play_out(state, bots="coach", samples=1), "need compiled bots"),
    ],
)
def test_what_it_cannot_do_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call(State("paoyao"))
