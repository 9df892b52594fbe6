import json
import re

import pytest

import analytics
import simulator
from simulator import InputError
from tests.records.helpers import query, sample


def test_a_deal_is_printed_trick_by_trick(imported, paipu):
    _, folder = imported(sample("guandan-evening.paipu"))
    status, out, _ = paipu("show", folder, "--deal", 10001)
    text = re.sub(" +", " ", out)
    assert status == 0
    for words in (
        "level 5 (East-West's), double tribute, ♥5 is wild",
        "North pays West ♠5",
        "Trick 0\n 0 South tube A ♥2 ♣2 ♥3 ♣3 ♣A ♦A",
        "1 East tube J ♥5(=J) ♦J ♠Q ♥Q ♣K ♣K",
        "[reports 9 left]",
        "Out: East, West. East-West win, and gain 3 levels.",
    ):
        assert words in text


def test_paoyao_shows_points_snow_and_a_quit(imported):
    _, folder = imported(sample("paoyao-deals.paipu"))
    snow, quit = (str(analytics.show(folder, deal)) for deal in (1, 2))
    assert re.search(r"East takes 40 points; East-West win on points; points 10:155\]\n\n.*choose snow", snow)
    assert snow.endswith("small snow. Each winner scores 2.")
    assert quit.endswith("West quits and loses 10. The deal is void for the others.")


def test_deals_without_turns_say_so(imported, tmp_path):
    _, sheet = imported(sample("guandan-score-sheet.csv"))
    assert "holds no turns" in str(analytics.show(sheet, 20000))
    assert "dealt and not played" in str(analytics.show(simulator.deal("paoyao", 1, tmp_path / "hands"), 0))
    with pytest.raises(InputError, match="hands and turns"):
        analytics.show(sheet, 20000, advice=True)


def test_a_deal_that_is_not_there(runs, paipu):
    status, _, notes = paipu("show", runs["paoyao"], "--deal", 12)
    assert (status, "its ids run from 0 to 20003" in notes) == (2, True)
    assert paipu("export", runs["paoyao"], "--deal", -1, "--out", "never")[0] == 2


def test_the_replay_needs_nothing_but_itself(runs, paipu, tmp_path):
    file = tmp_path / "new" / "deal.html"
    assert paipu("show", runs["guandan"], "--deal", 1, "--html", file)[0] == 0
    page = file.read_text(encoding="utf-8")
    assert not re.search(r"https?:|src=|href=", page)
    scene = json.loads(re.search(r'id="scene">(.*?)</script>', page)[1])
    turns = [moment for moment in scene["moments"] if moment["turn"] is not None]
    assert [(len(turns),)] == query(runs["guandan"], "select turns from deals where deal_id = 1")


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_advice_is_what_heuristic_does(tmp_path, game):
    simulator.simulate(game, matches=1, bots="heuristic", out=tmp_path, workers=1)
    with analytics.open(tmp_path) as run:
        moments = [
            moment for deal in (0, 1) for moment in analytics.show(run, deal, advice=True).scene.moments
        ]
    assert all(moment.advice[0].was_played for moment in moments if moment.seat is not None)
    reasons = {name for moment in moments for name, _ in moment.advice[0].reasons}
    assert reasons
    assert reasons <= set(json.loads((tmp_path / "manifest.json").read_text())["bots"][0]["weights"])


@pytest.mark.parametrize(("name", "deal"), [("guandan-evening.paipu", 10001), ("paoyao-deals.paipu", 1)])
def test_advice_on_other_players_moves(imported, name, deal):
    shown = analytics.show(imported(sample(name))[1], deal, advice=True)
    turns = [moment for moment in shown.scene.moments if moment.turn is not None]
    assert all(sum(option.was_played for option in moment.advice) == 1 for moment in turns)
    assert "heuristic prefers" in str(shown)


def test_judge_command(paipu):
    status, out, _ = paipu("judge", "刨幺", "44A", "--over", "大王 小王", "--format", "json")
    (row,) = json.loads(out)
    assert (status, row["kind"], row["over_cards"], row["beats"]) == (0, "yao", "SB HR", True)
    assert paipu("judge", "guandan", "S3", "S4") == (0, "These cards are no combination.\n", "")
    assert paipu("judge", "guandan", "S3 S3 S3")[0] == 2
