"""The tribute study: known answers on a match written by hand, and what the replays must satisfy."""

from importlib.resources import files

import pytest

import analytics
import simulator

PAID = "tribute in ('single', 'double')"


@pytest.fixture(scope="module")
def tribute(studied):
    return studied("guandan", "tribute")


@pytest.fixture(scope="module")
def by_random(matches):
    return analytics.study("tribute", matches["guandan"], sample=800, bots="random")


@pytest.fixture
def comeback(written):
    """Team 0 goes from 2 to 7, and then team 1 wins six deals running."""
    course = [
        # levels before, tribute, finish order, gain
        ("22", "none", [0, 2], 3),
        ("52", "double", [0, 1, 2], 2),
        ("72", "resisted", [1, 0, 2], 1),
        ("73", "single", [1, 3], 3),
        ("76", "double", [1, 3], 3),
        ("79", "double", [3, 1], 3),
        ("7Q", "resisted", [3, 0, 1], 2),
        ("7A", "single", [1, 3], 3),
    ]
    deals, previous = [], []
    for number, (levels, owed, order, gain) in enumerate(course):
        deal = {"deal_id": number, "match_id": 0, "deal_no": number, "winner": order[0] % 2, "gain": gain}
        deal |= {"tribute": owed, "finish_order": order, "previous_order": previous}
        deals.append(deal | {"level_before_0": levels[0], "level_before_1": levels[1]})
        previous = order
    return analytics.study("tribute", written("guandan", deals=deals, matches=[{"match_id": 0, "winner": 1}]))


def test_who_owes_follows_from_the_previous_finish(comeback):
    owed = comeback["owed"]
    assert dict(zip(owed["owed"], (owed["estimate"] * 7).round(), strict=True)) == {
        "single": 2,
        "partner": 1,
        "double": 4,
    }


@pytest.mark.slow
def test_the_naive_figure_is_paid_less_resisted(comeback, pick):
    assert pick(comeback["naive"], owed="all", measure="won")["estimate"] == 5 / 5 - 1 / 2
    assert pick(comeback["naive"], owed="all", measure="score")["estimate"] == pytest.approx(14 / 5 - 1 / 2)


@pytest.mark.slow
def test_the_course_of_a_match(comeback):
    found = comeback["matches_as_played"].set_index("measure")["estimate"].to_dict()
    assert found == {"deals": 8, "longest_streak": 6, "comeback": 1, "first_winners_win": 0}


@pytest.mark.slow
def test_results_alone_say_what_to_run_for_the_effects(comeback):
    assert "effects" not in comeback
    assert any("its effects" in note and "paipu simulate guandan" in note for note in comeback.notes)


@pytest.mark.slow
def test_an_arm_against_itself_is_exactly_zero(matches):
    with analytics.open(matches["guandan"]) as run:
        one, other = (analytics.replay(run, rules={"tribute": False}, sample=300) for _ in range(2))
        found = analytics.compare(one, other, "select deal_id, gain, turns, winner = 0 as won from deals")
    assert found[["estimate", "low", "high"]].to_numpy().tolist() == [[0, 0, 0]] * 3


@pytest.mark.slow
def test_a_replay_of_some_deals_is_not_compared_with_all_of_them(matches):
    with analytics.open(matches["guandan"]) as run, pytest.raises(simulator.InputError, match="different"):
        analytics.compare(analytics.replay(run, where="gain = 3"), run, "select deal_id, gain from deals")


@pytest.mark.slow
def test_the_parts_add_up_to_the_whole_rule(tribute):
    effects = tribute["effects"].pivot_table("estimate", ["owed", "measure"], "effect")
    assert list(effects[["cards", "lead", "interaction"]].sum(axis=1)) == pytest.approx(
        list(effects["whole rule"])
    )


@pytest.mark.slow
def test_the_whole_rule_is_the_deals_as_played_less_the_deals_without_it(matches, pick):
    query = f"select avg((winner = level_team)::int) from deals where {PAID}"
    with analytics.open(matches["guandan"]) as run:
        without = analytics.replay(run, rules={"tribute": False, "tribute_lead": "winner"})
        expected = run.sql(query).fetchall()[0][0] - without.sql(query).fetchall()[0][0]
        effects = analytics.study("tribute", run, sample=3000)["effects"]
    assert pick(effects, effect="whole rule", owed="all", measure="won")["estimate"] == pytest.approx(
        expected
    )


def test_the_card_due_is_the_highest_that_was_paid(matches):
    question = (files("analytics.studies") / "sql/guandan/cards_due.sql").read_text("utf-8")
    with analytics.open(matches["guandan"]) as run:
        query = f"""select card, level, list(paid[2]) from ({question}) join deals using (deal_id)
            join tributes using (deal_id) group by deal_id, card, level"""
        found = run.sql(query).fetchall()
    assert len(found) > 1000
    for card, level, ranks in found:
        names = {"R": "big joker", "B": "small joker", level: "level card"}
        assert card == next((name for rank, name in names.items() if rank in ranks), "ace or lower")


def test_keeping_a_big_joker_from_an_opponent_is_a_gain(tribute, pick):
    assert pick(tribute["resisting"], owed="double", measure="won")["estimate"] > 0


@pytest.mark.slow
def test_named_bots_play_the_replays(tribute, by_random):
    assert "random" in by_random["basis"].set_index("item")["value"]["replays"]
    assert not by_random["effects"].equals(tribute["effects"])
    assert by_random["naive"].equals(tribute["naive"])


@pytest.mark.slow
def test_the_naive_figure_beside_the_effects_is_that_of_the_same_bots(matches, tribute, by_random, pick):
    def beside(found):
        return pick(found["effects"], effect="naive", owed="all", measure="won")["estimate"]

    assert beside(tribute) == pick(tribute["naive"], owed="all", measure="won")["estimate"]
    again = analytics.replay(matches["guandan"], bots="random", sample=800, where="deal_no > 0")
    won = "avg((winner = level_team)::int)"
    [(expected,)] = again.sql(
        f"select {won} filter ({PAID}) - {won} filter (not {PAID}) from deals"
    ).fetchall()
    assert beside(by_random) == pytest.approx(expected)


@pytest.mark.slow
def test_an_arenas_drawn_tribute_is_not_given_as_a_finding(tmp_path):
    analytics.arena("guandan", ["greedy", "random"], pairs=30, out=tmp_path)
    found = analytics.study("tribute", tmp_path, sample=20)
    assert "owed" not in found
    assert any("drawn" in note for note in found.notes)
    assert {"tribute", "duplicate"} <= set(found["basis"]["item"])


@pytest.mark.slow
def test_fresh_matches_hold_the_datasets_cards(tmp_path, pick):
    simulator.simulate(
        "guandan", matches=50, bots="greedy", hold={0: "HR HR SB SB SA SA CA CA DA DA"}, out=tmp_path
    )
    found = analytics.study("tribute", tmp_path, sample=500)
    fresh, played = (
        pick(found["matches"], tribute="on", measure="deals"),
        pick(found["matches_as_played"], measure="deals"),
    )
    assert fresh["estimate"] == played["estimate"]


def test_independent_deals_say_what_to_run(tmp_path):
    simulator.simulate("guandan", deals=10, bots="greedy", out=tmp_path)
    with pytest.raises(simulator.InputError, match="paipu simulate guandan --matches"):
        analytics.study("tribute", tmp_path)
