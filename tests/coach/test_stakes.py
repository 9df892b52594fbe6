import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analytics
import simulator
from analytics.cli import run
from simulator.coach import prices
from simulator.coach.prices import Method, Pricer, expected_score
from simulator.coach.stakes import stake_of
from simulator.games import game_named
from simulator.language import speaking
from simulator.positions.value import model_named
from simulator.referee.standing import Standing

RECORDS = Path(__file__).with_name("records")
OWN_A = (RECORDS / "own-A.paipu").read_text(encoding="utf-8")
SNOW = (RECORDS / "snow.paipu").read_text(encoding="utf-8")


def equity(game, standing, **rules):
    known = game_named(game)
    return known.equity.match_equity(known.rules.of(rules), standing)


def guandan(levels, level_team=0, deal_no=None, earlier=(), **rules):
    opening = {"level": levels[level_team], "level_team": level_team}
    opening |= {"level_before_0": levels[0], "level_before_1": levels[1]}
    return equity("guandan", Standing("match", opening, deal_no, earlier), **rules)


def in_a_match(record, tags):
    return record.replace("[game guandan]", "[game guandan]\n[match 1]\n[deal]\n" + tags, 1)


def advised(record, samples=300, **settings):
    return analytics.advise(record, samples=samples, **settings)["moves"]


def test_a_lone_deal_at_the_own_a_is_played_to_pass():
    found = analytics.advise(OWN_A, samples=300)
    moves = found["moves"]
    assert moves["cards"].tolist() == ["SQ", "HR"] and moves["is_worse"].tolist() == [False, True]
    assert moves["stake_chance"].tolist() == pytest.approx([0.18, 0.03], abs=0.05)
    assert found["assumptions"].iloc[0, :4].tolist() == ["A", "tribute=false", "passing_a", 1]
    assert "East-West is at its own A" in found._repr_html_()
    with speaking("zh"):
        assert "正在打自己的 A" in found._repr_html_()


@pytest.mark.parametrize(
    ("rules", "best"),
    [({}, "HR"), ({"a_failures": 1}, "SQ"), ({"a_failures": 20}, "HR")],
)
def test_in_a_match_a_sure_win_that_keeps_the_a_is_given_up_only_to_escape_a_drop(rules, best):
    moves = advised(in_a_match(OWN_A, "[deal_no 9] [level_before_0 J]"), 600, rules=rules)
    assert moves["cards"][0] == best and moves["is_worse"][1]


@pytest.mark.slow
def test_a_view_is_advised_as_its_record_is_under_the_same_rules():
    for record, rules in [
        (in_a_match(OWN_A, "[deal_no 9] [level_before_0 J]"), {"a_failures": 1}),
        (SNOW, {"failed_snow_score": 1}),
    ]:
        of_view = analytics.advise(simulator.position(record), samples=40, rules=rules)
        of_record = analytics.advise(record, samples=40, rules=rules)
        for table in of_record:
            pd.testing.assert_frame_equal(of_view[table], of_record[table])
        assert not of_view["moves"].equals(advised(record, 40))


@pytest.mark.parametrize("previous_order", [None, [1, 3], [0, 1, 3], [0, 1, 2]])
def test_a_view_takes_other_rules_at_every_stage(previous_order):
    state = simulator.State("guandan", level="7", previous_order=previous_order)
    while state.view.turn < 3:
        found = analytics.advise(state.view, samples=2, rules={"pass_a": "double_out"})
        assert found["assumptions"]["rules"].item() == "pass_a=double_out"
        state.step(simulator.choose("expert", state.view))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"rules": {"tribute": True}}, "not possible under the rules"), ({"game": "paoyao"}, "is of guandan")],
)
def test_settings_that_do_not_fit_a_view_are_refused(settings, cause):
    with pytest.raises(simulator.InputError, match=cause):
        analytics.advise(simulator.position(OWN_A), samples=2, **settings)


def test_the_critic_does_not_count_where_a_failed_snow_costs():
    moves = advised(SNOW, 1000)
    assert moves["kind"].tolist() == ["decline", "snow"]
    assert moves["loss"][1] == pytest.approx(0.24, abs=0.05) and moves["is_worse"][1]


@pytest.mark.slow
def test_the_cards_are_judged_by_play_outs_where_the_rules_change_a_score():
    model = model_named(game_named("paoyao"), "expert")
    assert expected_score(model, simulator.position(SNOW, rules={"failed_snow_score": 50})) > 10
    usual = [simulator.State("paoyao", deal_id=n) for n in range(8)]
    changed = [simulator.State("paoyao", deal_id=n, rules={"snow_offer_max": 20}) for n in range(8)]
    by_critic = [expected_score(model, state) for state in usual]
    by_play_outs = [expected_score(model, state) for state in changed]
    assert by_critic == [simulator.value(state).score for state in usual] != by_play_outs
    assert np.corrcoef(by_critic, by_play_outs)[0, 1] > 0.6


def test_passing_a_wins_the_match_under_the_rule_in_force():
    assert [guandan("A9").chances[score] == 1 for score in (1, 2, 3)] == [False, True, True]
    assert [guandan("A9", pass_a="double_out").chances[score] == 1 for score in (2, 3)] == [False, True]
    assert guandan("A9", level_team=1).chances[3] < 1
    assert guandan("9A", level_team=1).chances[-2] == 0


def test_the_table_is_the_same_for_both_teams_and_rises_with_the_lead():
    one, mirrored = guandan("J5").chances, guandan("5J", level_team=1).chances
    assert [one[score] + mirrored[-score] for score in one] == pytest.approx([1] * 6)
    chances = [guandan(f"{level}8").chances[1] for level in "2468TQ"]
    assert chances == sorted(chances) and chances[0] < 0.4 and chances[-1] > 0.7


def test_earlier_failures_at_a_bring_the_drop_nearer():
    failure = {"level": "A", "level_team": 0, "level_before_0": "A", "level_before_1": "9"}
    failure |= {"winner": 0, "gain": 1, "turns": 80}
    after = [guandan("A9", 0, n, [failure] * n, a_failures=3) for n in range(3)]
    assert after[0].chances[1] > after[1].chances[1] > 0.5 > after[2].chances[1]
    assert "If it fails, it drops to 2." in after[2].facts


@pytest.mark.parametrize("limit", [{"max_deals": 4}, {"max_minutes": 22}])
def test_the_last_deal_is_about_who_ends_ahead(limit):
    last = guandan("75", deal_no=3, **limit)
    assert last.kind == "last_deal" and last.chances == {-3: 0, -2: 0.5, -1: 1, 1: 1, 2: 1, 3: 1}
    assert guandan("75", deal_no=2, **limit).kind == "match"
    assert 0.3 < guandan("75", deal_no=3, tie_break="extra_deal", **limit).chances[-2] < 0.45


def test_paoyaos_last_deal_is_about_the_total_where_that_is_known():
    earlier = [{"winner": 1, "score": 2, "finish_order": [1], "leader": 0, "quitter": None}]
    last = equity("paoyao", Standing("match", {}, 1, earlier), deals_per_match=2)
    assert [last.chances[score] for score in (-1, 1, 2, 4)] == [0, 0, 0.5, 1]
    assert equity("paoyao", Standing("match", {}, 1, []), deals_per_match=2) is None
    first = equity("paoyao", Standing("match", {}, 0, []), deals_per_match=2)
    assert first.chances[1] == pytest.approx(0.5 + 0.913 / 4)


def test_a_decided_match_leaves_the_levels_at_stake_and_an_open_one_keeps_their_range():
    view = simulator.State("guandan", level="9", rules={"max_deals": 4}).view
    opening = {"level": "9", "level_team": 0, "level_before_0": "9", "level_before_1": "2"}
    view._standing = Standing("match", opening, 3)
    assert stake_of(view).kind == "deal"
    view._standing = Standing("match", opening, 1)
    assert stake_of(view).limits == pytest.approx((-3, 3))


@pytest.mark.slow
@pytest.mark.parametrize("rules", [{}, {"tribute": False}, {"max_deals": 5}])
def test_the_table_foretells_simulated_matches(rules, tmp_path):
    simulator.simulate("guandan", matches=150, bots="expert", rules=rules, plays=False, out=tmp_path)
    query = "select d.*, coalesce(1 - m.winner, 0.5) as points from deals d join matches m using (match_id)"
    deals = analytics.open(tmp_path).sql(f"{query} where deal_no = 3").to_arrow_table().to_pylist()
    foretold = np.array(
        [
            equity("guandan", Standing("match", deal, 3), **rules).chances[
                deal["gain"] * (1 - 2 * deal["winner"])
            ]
            for deal in deals
        ]
    )
    points = np.array([deal["points"] for deal in deals], float)
    favourites = np.where(foretold > 0.5, foretold, 1 - foretold)
    their_points = np.where(foretold > 0.5, points, 1 - points)
    assert favourites.mean() > 0.6 and their_points.mean() == pytest.approx(favourites.mean(), abs=0.08)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "run_settings", "deal", "stake"),
    [
        ("guandan", {"matches": 1, "rules": {"max_deals": 2}}, 0, "match"),
        ("guandan", {"matches": 1, "rules": {"max_deals": 2}}, 1, "last_deal"),
        ("paoyao", {"matches": 1, "rules": {"deals_per_match": 2}}, 1, "last_deal"),
        ("guandan", {"deals": 1, "level": "A", "rules": {"max_deals": 1}}, 0, "deal"),
    ],
)
def test_a_review_knows_how_the_match_stood(game, run_settings, deal, stake, tmp_path):
    simulator.simulate(game, bots="greedy", out=tmp_path, **run_settings)
    found = analytics.review(tmp_path, deal=deal, player="South", samples=2, progress=False)
    assert found["assumptions"]["stake"].item() == stake


def test_prices_come_from_samples_that_did_not_choose_the_advice(monkeypatch):
    view, drawn = simulator.position(OWN_A), []
    sample = prices.likely_hands
    monkeypatch.setattr(prices, "likely_hands", lambda *given: drawn.append(sample(*given)) or drawn[-1])
    pricer = Pricer(model_named(view._game, "expert"), Method(300), 0)
    assert simulator.choose("expert", view).cards == ("HR",)
    assert pricer.prices(view)[0].move == view._choice("SQ")
    assert len(drawn) == 2 and pricer.hands is drawn[1] and not np.array_equal(*drawn)


@pytest.mark.parametrize(
    ("command", "row"),
    [
        (["hand", "guandan", "SA SA", "--level", "A", "--set", "wilds=false"], ["A", "wilds=false", "deal"]),
        (["advise", str(RECORDS / "snow.paipu")], [None, "failed_snow_score=-3", "deal"]),
    ],
)
def test_an_answer_says_what_it_assumed(command, row, capsys):
    assert run([*command, "--samples", "4", "--format", "json"]) == 0
    [assumed] = json.loads(capsys.readouterr().out)["assumptions"]
    assert [assumed["level"], assumed["rules"], assumed["stake"]] == row
    assert run([*command, "--samples", "4"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert f"except {row[1]}." in text and "At stake is this deal alone" in text
