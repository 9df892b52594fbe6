"""What studies and reports say is true of the dataset in hand: its size, its players and its rules."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import analytics
import simulator
from analytics.presentation.result import Result
from analytics.presentation.setting import Setting
from analytics.presentation.terms import bombs_compared, resist, snow, strong_cards, tribute
from analytics.studies.registry import STUDIES
from simulator import InputError
from simulator.games import game_named
from simulator.language import said, speaking

BY_BOTS = "(Played by bots: greedy. Not the dataset's players.)"


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    folder = tmp_path_factory.mktemp("club") / "evening"
    assert simulator.import_records(Path(__file__).with_name("club-evening.csv"), folder, game="guandan").ok
    return folder


def size_of(run):
    return dict(analytics.study("hands", run)["basis"].to_numpy())["dataset"]


def test_an_evenings_matches_all_count(club):
    size = size_of(club)
    assert size == "40 deals in 5 matches, 2 of them finished"
    with speaking("zh"):
        assert said(size) == "40 副，来自 5 场比赛，其中 2 场已打完"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("deals", "finished", "size"),
    [
        ([(None, 0)], [], "1 played deal"),
        ([(0, 0), (0, 1)], [0], "2 played deals in 1 match"),
        ([(0, 0)], [], "1 deal in 1 unfinished match"),
        ([(0, 0), (None, 0), (None, 0)], [0], "3 played deals, 1 of them in 1 match"),
        ([(0, 0), (1, 0), (1, 5)], [0], "3 deals in 2 matches, 1 of them recorded whole"),
        ([(0, 5)], [], "1 deal in 1 partly recorded match"),
    ],
)
def test_the_size_of_other_records(written, deals, finished, size):
    rows = [
        {"deal_id": number, "match_id": match, "deal_no": deal_no, "winner": 0, "score": 1}
        for number, (match, deal_no) in enumerate(deals)
    ]
    seats = [{"deal_id": row["deal_id"], "seat": 0, "won": True} for row in rows]
    matches = [{"match_id": match, "winner": 0} for match in finished]
    assert size_of(written("paoyao", deals=rows, seats=seats, matches=matches)) == size


@pytest.mark.slow
def test_nothing_from_bots_is_said_of_a_clubs_players(club, tmp_path):
    found = analytics.report(club, tmp_path / "page.html", bots="greedy", sample=400)["tribute"]
    assert set(found.setting.stand_ins) == {"matches", "streaks", "level_lead", "levels"}
    answered = {table: text for table, text in found.findings.items() if "too few" not in text}
    assert "streaks" in answered
    assert all((BY_BOTS in text) == (table in found.setting.stand_ins) for table, text in answered.items())
    assert (
        dict(found["basis"].to_numpy())["replays"]
        == "40 pairs of fresh matches with seed 0, played by greedy"
    )
    assert "say nothing of the dataset's players: matches, streaks" in found.notes[-1]
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "describes these players" not in page
    assert all("Played by bots" in line for line in page.splitlines() if "wins the next" in line)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "name"), [("guandan", "tribute"), pytest.param("paoyao", "luck", marks=pytest.mark.slow)]
)
def test_the_datasets_own_bots_are_no_stand_ins(studied, game, name):
    assert studied(game, name).setting.stand_ins == {}


def setting(game, **rules):
    return Setting(game, game_named(game).rules.of(rules).as_dict())


@pytest.mark.parametrize(
    ("term", "game", "rules", "true", "false"),
    [
        (snow, "paoyao", {}, "to 15 points or fewer .* each winner scores 1", "left in a hand"),
        (snow, "paoyao", {"snow_offer_max": 20}, "to 20 points or fewer", "15"),
        (snow, "paoyao", {"failed_snow_score": -3}, "each winner loses 3", "scores 1"),
        (snow, "paoyao", {"failed_snow_score": 0}, "each winner scores 0", "scores 1"),
        (snow, "paoyao", {"cards_in_hand": "holder"}, "its holder's team", "is out"),
        (snow, "paoyao", {"cards_in_hand": "finishers"}, "the team that is out", "holder"),
        (tribute, "guandan", {}, "10 or lower comes back. The payer leads", "Any card"),
        (tribute, "guandan", {"tribute": False}, "no card changes hands", "comes back"),
        (tribute, "guandan", {"tribute_lead": "winner"}, "The first player leads", "payer"),
        (
            tribute,
            "guandan",
            {"tribute_lead": "payers_partner"},
            "the payer's partner leads",
            "The payer leads",
        ),
        (tribute, "guandan", {"return_limit": "none"}, "Any card comes back", "10"),
        (tribute, "guandan", {"return_limit": "partner_only"}, "to a partner only one of 10", "A card of"),
        (resist, "guandan", {"resist": "double_only"}, "a single one cannot be", "Those who owe"),
        (resist, "guandan", {"resist": "never"}, "cannot be resisted", "jokers"),
        (bombs_compared, "guandan", {"wilds": False}, "playable", "wilds"),
        (bombs_compared, "paoyao", {}, "natural", "playable"),
        (strong_cards, "guandan", {"wilds": False}, "jokers and natural bombs", "wilds|yao"),
    ],
)
def test_a_term_is_defined_by_the_datasets_rules(term, game, rules, true, false):
    definition = term(setting(game, **rules))
    assert re.search(true, definition)
    assert not re.search(false, definition)


def as_if(found, **changes):
    """The same tables, worded for another setting."""
    sections = STUDIES[found.name].sections
    return Result(
        found.name, found.game, found, [], sections=sections, setting=replace(found.setting, **changes)
    )


@pytest.mark.slow
def test_findings_follow_the_rules(studied):
    snows = studied("paoyao", "snow")
    gamble = as_if(snows, rules=setting("paoyao", failed_snow_score=-2).rules, forced_snow="always").findings
    assert "By these rules each loses 2." in gamble["break_even"]
    assert "Every offer was taken, whatever the bots" in gamble["outcomes"]
    assert "No offer in the dataset was declined" in snows.findings["outcomes"]
    no_cards = as_if(studied("guandan", "tribute"), rules=setting("guandan", tribute=False).rules).findings
    assert no_cards["effects"].startswith("These rules move no cards.")
    assert "paid" not in no_cards["naive"]
    assert "wilds" not in as_if(studied("guandan", "bombs"), rules={"wilds": False}).findings["dealt"]


@pytest.mark.slow
def test_where_the_winner_leads_anyway_tribute_is_the_cards_alone(tmp_path, pick):
    rules = {"tribute_lead": "winner"}
    simulator.simulate("guandan", matches=40, bots="greedy", rules=rules, plays=False, out=tmp_path)
    found = analytics.study("tribute", tmp_path, sample=400)
    cards = pick(found["effects"], effect="cards", owed="all", measure="won")["estimate"]
    assert f"by {100 * cards:+.1f} percentage points" in found.sentences("effects")[0]
    with_tribute = pick(found["matches"], tribute="on", measure="deals")["estimate"]
    assert with_tribute == pick(found["matches_as_played"], measure="deals")["estimate"]


@pytest.fixture(scope="module")
def recorded(matches):
    """The rows of three deals of each game, as a record would give them."""
    rows = {}
    for game, folder in matches.items():
        with analytics.open(folder) as run:
            rows[game] = {
                view: run.sql(f"from {view} where deal_id < 3 order by deal_id").to_arrow_table().to_pylist()
                for view in ("deals", "hands")
            }
    return rows


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "column", "what"),
    [("paoyao", "leader", "who led"), ("guandan", "leader", "who led"), ("guandan", "level", "the level")],
)
def test_a_replay_says_what_the_records_lack(written, recorded, game, column, what):
    deals, hands = recorded[game]["deals"], recorded[game]["hands"]
    lacking = [deal | {column: None} for deal in deals]
    with pytest.raises(InputError, match=rf"no deal can be played again.*{what} \(missing: 3\)"):
        analytics.replay(written(game, deals=lacking, hands=hands), bots="greedy")
    with pytest.warns(UserWarning, match=rf"{what} \(missing: 1\)"):
        again = analytics.replay(written(game, deals=[lacking[0], *deals[1:]], hands=hands), bots="greedy")
    assert again.sql("select deal_id from deals order by all").fetchall() == [(1,), (2,)]


@pytest.mark.slow
def test_a_replay_of_a_score_sheet_is_refused(club):
    with pytest.raises(InputError, match=r"all four hands \(missing: 40\)"):
        analytics.replay(club, bots="greedy")


@pytest.mark.slow
def test_a_study_notes_the_deals_that_it_cannot_replay(written, recorded):
    deals = [deal | {"leader": None} for deal in recorded["paoyao"]["deals"]]
    found = analytics.study(
        "snow", written("paoyao", deals=deals, hands=recorded["paoyao"]["hands"]), bots="greedy"
    )
    assert any("forced snow" in note and "who led" in note for note in found.notes)
