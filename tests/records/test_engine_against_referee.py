"""The engine and the referee share no logic, so each row that they agree on was worked out twice."""

from dataclasses import fields

import pytest

import analytics
import simulator
from simulator.games import GAMES
from tests.records.helpers import query

OPTIONS = {
    "guandan": [
        {},
        {"wilds": False, "tribute_lead": "winner", "return_limit": "none"},
        {"tribute": False, "resist": "double_only", "pass_a": "double_out"},
        {"resist": "never", "return_limit": "partner_only", "a_failures": 1, "max_deals": 30},
        {
            "a_failures": 2,
            "pass_a": "double_out",
            "tribute": False,
            "tribute_lead": "winner",
            "max_deals": 30,
        },
        {"tribute_lead": "payers_partner", "after_out": "partner"},
        {"tribute_lead": "payers_partner", "tribute": False, "a_failures": 1, "drop_to": "Q"},
        {"a_failures": 1, "pass_a": "double_out", "drop_to": 10, "max_deals": 30},
        {"max_deals": 2, "tie_break": "extra_deal"},
        {"max_deals": 4, "max_minutes": 30, "seconds_per_turn": 4.5, "seconds_between_deals": 45},
        {"max_minutes": 12, "tie_break": "extra_deal"},
        {"riffles": 0, "deal_packet": 27},
    ],
    "paoyao": [
        {},
        {"snow_offer_max": 20, "cards_in_hand": "holder", "failed_snow_score": -2},
        {"cards_in_hand": "finishers", "lead_after_out": "next", "deals_per_match": 7},
        {"pass_locks_out": True},
        {"pass_locks_out": True, "lead_after_out": "next", "failed_snow_score": 0},
        {"riffles": 1, "deal_packet": 3},
    ],
}
BOTS = ["greedy", "random"]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_every_option_is_tried(game):
    tried = {name for options in OPTIONS[game.name] for name in options}
    assert tried == {option.name for option in fields(game.rules)}


@pytest.mark.slow
@pytest.mark.parametrize("bot", BOTS)
@pytest.mark.parametrize(
    ("game", "rules"),
    [
        pytest.param(game, rules, marks=[pytest.mark.slow] if rules else [])
        for game in OPTIONS
        for rules in OPTIONS[game]
    ],
    ids=str,
)
def test_matches(tmp_path, game, rules, bot):
    count = 15 if game == "paoyao" or "tie_break" in rules else 5
    simulator.simulate(
        game, matches=count, bots=bot, rules=rules, seed=len(str(rules)), out=tmp_path, workers=1
    )
    found = analytics.verify(tmp_path)
    assert (found.faults, found.matches) == ([], count)
    assert [(found.deals, found.turns)] == query(tmp_path, "select count(*), sum(turns) from deals")


@pytest.mark.slow
@pytest.mark.parametrize("game", OPTIONS)
def test_independent_deals(tmp_path, game):
    simulator.simulate(game, deals=300, bots=BOTS, seed=2, out=tmp_path, workers=1)
    found = analytics.verify(tmp_path)
    assert (found.faults, found.deals) == ([], 300)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("guandan", {"level": "any"}),
        ("guandan", {"level": "6", "hold": {0: "H6 H6 S3 S4 S5 S6 S7 S7 S8 S9"}}),
        ("paoyao", {}),
    ],
)
def test_dealt_hands(tmp_path, game, settings):
    simulator.deal(game, 150, tmp_path, workers=1, **settings)
    found = analytics.verify(tmp_path)
    assert (found.faults, found.deals) == ([], 150)
    assert "only the hands" in found.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("game", OPTIONS)
def test_the_arenas_deals_with_their_drawn_tribute(tmp_path, paipu, game):
    assert paipu("arena", game, *BOTS, "--pairs", 40, "--out", tmp_path, "--workers", 1)[0] == 0
    found = analytics.verify(tmp_path)
    assert (found.faults, found.deals) == ([], 80)
