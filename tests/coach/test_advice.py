import json
import runpy
import threading
from collections import Counter
from concurrent.futures import CancelledError

import numpy as np
import pandas as pd
import pytest

import analytics
import simulator
from analytics.cli import run
from analytics.coach import hand_worth
from analytics.coach.unseen import allowing_for_other_players, whereabouts
from simulator.cards import to_masks
from simulator.coach.prices import Pricer, advice_method
from simulator.cores import thread_pool
from simulator.games import game_named
from simulator.language import speaking
from simulator.positions.value import model_named
from tests.support import ROOT

HAND = "S2 H2 S3 C3 D4 S5 H5 S6 C6 D6 S7 H8 C8 S9 D9 ST HT CT DT SJ HQ CQ SK DK SA CA SB"
RECORD = f"[game guandan] [level 2]\nSouth holds {HAND}\nEast S4 C4\nNorth H7 D7\nWest pass\n"


def stops(game, seed):
    """A state at each stage of a deal, and at every 12th turn."""
    state = simulator.State(game, seed=seed, previous_order=[0, 1, 2] if game == "guandan" else None)
    while not state.over:
        if state.stage != "play" or state.view.turn % 12 == 0:
            yield state
        state.step(simulator.choose("expert", state.view))


def with_other_hidden_cards(state):
    twin = state.copy()
    for seat, hand in enumerate(simulator.sample_hands(state.view, seed=1)[0]):
        twin._state["once"][seat], twin._state["twice"][seat] = to_masks(hand)
    twin._state["public"]["luck"] += 1
    return twin


def first_offer_of_snow():
    return next(state for seed in range(200) for state in stops("paoyao", seed) if state.stage == "snow")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_number_of_cores_never_changes_a_price(game):
    model, method = model_named(game_named(game), "expert"), advice_method(16)
    alone, *shared = (Pricer(model, method, 0, threads) for threads in (1, 3, 20))
    for state in stops(game, 3):
        assert [pricer.prices(state.view) for pricer in shared] == [alone.prices(state.view)] * 2


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_hidden_cards_never_change_the_advice(game):
    stages, changed = set(), 0
    for state in [
        *(state.copy() for state in stops(game, 2)),
        *([first_offer_of_snow()] if game == "paoyao" else []),
    ]:
        twin = with_other_hidden_cards(state)
        one, other = (analytics.advise(each.view, samples=12) for each in (state, twin))
        for table in one:
            pd.testing.assert_frame_equal(one[table], other[table])
        stages.add(state.stage)
        changed += state.hands != twin.hands
    assert stages == ({"tribute", "return", "play"} if game == "guandan" else {"play", "snow"})
    assert changed > 4


@pytest.mark.slow
def test_a_record_gives_the_same_advice_whichever_hidden_hands_it_shows():
    view = simulator.position(RECORD)
    answers = []
    for sample in simulator.sample_hands(view, 2):
        hands = f"East holds S4 C4 {' '.join(sample[1])}\nNorth holds H7 D7 {' '.join(sample[2])}\n"
        answers.append(analytics.advise(RECORD.replace("East S4", hands + "East S4"), samples=20)["moves"])
    for answer in answers:
        pd.testing.assert_frame_equal(answer, analytics.advise(RECORD, samples=20)["moves"])


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_no_move_is_clearly_better_than_the_advice_and_only_worse_ones_have_faults(game):
    worse = 0
    for state in stops(game, 5):
        moves = analytics.advise(state.view, samples=60)["moves"]
        assert moves.loc[0, ["loss", "low", "high"]].tolist() == [0, 0, 0]
        assert moves["loss"][1:].is_monotonic_increasing and moves["win_chance"].between(0, 1).all()
        assert (moves["high"] > -0.01).all()
        assert set(moves["reasons"][1:][~moves["is_worse"]]) <= {""}
        worse += moves["is_worse"].sum()
    assert worse > 0


def test_reading_the_play_never_rules_a_seat_out():
    view = simulator.position(RECORD)
    one_reading = np.tile([to_masks(hand) for hand in simulator.sample_hands(view)[0]], (200, 1, 1))
    assert set(whereabouts(view, one_reading)["estimate"]) == {0, 1}
    chances = whereabouts(view, allowing_for_other_players(view, one_reading, 0))["estimate"]
    assert chances.min() > 0.02


def test_a_long_pricing_stops_at_ctrl_c():
    view, started = simulator.position(RECORD), threading.Event()
    pricer = Pricer(model_named(view._game, "expert"), advice_method(50_000), 0)
    with pytest.raises(KeyboardInterrupt), thread_pool(1) as pool:
        pricing = pool.submit(lambda: started.set() or pricer.prices(view))
        started.wait()
        raise KeyboardInterrupt
    assert isinstance(pricing.exception(), CancelledError)


def test_a_card_that_is_known_to_be_somewhere_is_certain():
    record = "[game guandan] [level 5] [previous_order East West]\n[tribute resisted]\nSouth holds " + HAND
    unseen = analytics.advise(record.replace("SB", "HR") + "\nEast S4\nNorth pass\nWest pass", samples=30)[
        "unseen"
    ]
    assert unseen.query("card == 'HR'").set_index("seat")["estimate"].to_dict() == {1: 0, 2: 1, 3: 0}


def test_snow_is_advised_by_its_score():
    moves = analytics.advise(first_offer_of_snow().view, samples=100)["moves"].set_index("kind")
    assert set(moves.index) == {"snow", "decline"} and (moves["win_chance"] > 0.9).all()
    assert not moves.loc["snow", "is_worse"]  # A failure costs nothing under the default rules.


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_an_arrangement_uses_every_card_once_in_legal_plays(game, monkeypatch):
    monkeypatch.setattr(hand_worth, "_OTHER_HANDS", 10)
    level = "7" if game == "guandan" else None
    for seed in range(6):
        cards = simulator.State(game, seed=seed).hands[0][: 27 - seed]
        found = analytics.hand(game, cards, level=level, samples=4)
        plays = [
            simulator.Play(kind, rank, tuple(text.split()))
            for kind, rank, text in found["arrangement"].values
        ]
        assert Counter(card for play in plays for card in play.cards) == Counter(cards)
        assert all(play in simulator.readings(game, play.cards, level) for play in plays)
        assert found["hand"]["fewest_plays"].item() <= len(plays) < 15
        assert (found["hand"]["cards_drawn"].item(), found["leads"].empty) == (seed, seed > 0)


@pytest.mark.slow
def test_a_hands_worth_is_what_simulating_it_gives(tmp_path):
    cards = "HR HR H2 H2 SA SA"
    worth = analytics.hand("guandan", cards, leader="East", samples=1500)["worth"].set_index("measure")
    simulator.simulate(
        "guandan", deals=1500, bots="expert", hold={0: cards}, level="2", leader=1, out=tmp_path
    )
    [(won,)] = analytics.open(tmp_path).sql("select avg(1 - winner) from deals").fetchall()
    assert worth.loc["win_rate", "estimate"] == pytest.approx(won, abs=0.05)
    assert 0.8 < worth.loc["percentile", "estimate"] <= worth.loc["percentile", "high"] <= 1


@pytest.mark.slow
def test_the_commands_print_words_and_json(tmp_path, capsys):
    (tmp_path / "now.paipu").write_text(RECORD)
    for command, table in [
        (["advise", str(tmp_path / "now.paipu")], "moves"),
        (["hand", "guandan", HAND], "worth"),
    ]:
        assert run([*command, "--samples", "20", "--lang", "zh"]) == 0
        text = capsys.readouterr().out
        assert "胜率" in text and len(text.splitlines()) <= 26
        assert run([*command, "--samples", "20", "--lang", "zh", "--format", "json"]) == 0
        printed = capsys.readouterr().out
        assert printed.isascii() and {"low", "high", "n"} <= set(json.loads(printed)[table][0])


@pytest.mark.parametrize(
    "arguments",
    [
        ["hand", "guandan", "S3 S3 S3"],
        ["hand", "guandan", ""],
        ["hand", "paoyao", "333", "--level", "5"],
        ["hand", "paoyao", "333", "--leader", "7"],
        ["hand", "paoyao", "333", "--samples", "100000000"],
        ["hand", "paoyao", "333", "--model", "greedy"],
        ["advise", "no-such-file.paipu"],
    ],
)
def test_bad_input_gets_one_line(arguments, capsys):
    assert run(arguments) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_a_notebook_shows_the_answer_in_the_language_of_the_moment():
    found = analytics.advise(RECORD, samples=10)
    with speaking("zh"):
        assert "建议" in found._repr_html_()
    assert "<table>" in found._repr_html_() and "The advice for South" in found._repr_html_()


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_trials_run_and_uniform_hands_flatter_the_mover(game):
    trials = runpy.run_path(str(ROOT / "scripts" / "coach_trials.py"))["TRIALS"]
    found = {name: trial(game_named(game), 60 if name == "readings" else 4) for name, trial in trials.items()}
    assert all("estimate" in table and len(table) for table in found.values())
    errors = found["readings"].loc["mean square", "estimate"]
    assert errors["beliefs"] < errors["uniform"]


@pytest.mark.slow
def test_near_certain_chances_hold_for_players_unlike_the_model():
    near_certain = runpy.run_path(str(ROOT / "scripts" / "coach_trials.py"))["near_certain_for"]
    found = near_certain(game_named("guandan"), 80, "greedy").groupby("measure")["y"].mean()
    assert found["wrong"] < found["claimed"] + 0.01
