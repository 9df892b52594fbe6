import json
import re

import pytest
from rich.cells import cell_len

import analytics
import simulator
from analytics.records.stored import opened
from analytics.viewer.scene import scene_of
from analytics.viewer.shown import refereed
from simulator import InputError
from simulator.language import speaking
from tests.records.helpers import SAMPLES, query, sample
from tests.records.reviews import reviewed_sample


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """The folders of the sample records, imported, by the records' names."""
    folders = {
        name: tmp_path_factory.mktemp("sample") for name in ("guandan-evening.paipu", "paoyao-deals.paipu")
    }
    for name, folder in folders.items():
        simulator.import_records(SAMPLES / name, folder)
    return folders


def test_a_deal_is_printed_trick_by_trick(samples, paipu):
    status, out, _ = paipu("show", samples["guandan-evening.paipu"], "--deal", 10001)
    text = re.sub(" +", " ", out)
    assert status == 0
    for words in (
        "level 5 (East-West's), double tribute, ♥5 is wild",
        "North pays West ♠5",
        "Trick 0\n 0 South tube from A ♥2 ♣2 ♥3 ♣3 ♣A ♦A",
        "1 East tube from J ♥5(=J) ♦J ♠Q ♥Q ♣K ♣K",
        "[reports 9 left]",
        "Out: East, West. East-West win, and gain 3 levels.",
    ):
        assert words in text


@pytest.mark.slow
def test_paoyao_shows_points_snow_and_a_quit(samples):
    snow, quit = (str(analytics.show(samples["paoyao-deals.paipu"], deal)) for deal in (1, 2))
    assert re.search(
        r"East takes 40 points; East-West win on points; South-North have 10 .* 155\]\n.*choose snow", snow
    )
    assert snow.endswith("small snow. Each winner scores 2.")
    assert quit.endswith("West quits and loses 10. The deal is void for the others.")


@pytest.mark.slow
def test_deals_without_turns_say_so(imported, tmp_path):
    _, sheet = imported(sample("guandan-score-sheet.csv"))
    assert "holds no turns" in str(analytics.show(sheet, 20000))
    assert "dealt and not played" in str(analytics.show(simulator.deal("paoyao", 1, tmp_path / "hands"), 0))
    with pytest.raises(InputError, match="hands and turns"):
        analytics.show(sheet, 20000, advice=True)


@pytest.mark.slow
def test_a_deal_that_is_not_there(runs, paipu):
    status, _, notes = paipu("show", runs["paoyao"], "--deal", 12)
    assert (status, "its ids run from 0 to 20003" in notes) == (2, True)
    assert paipu("export", runs["paoyao"], "--deal", -1, "--out", "never")[0] == 2


@pytest.mark.slow
def test_the_replay_needs_nothing_but_itself(runs, paipu, tmp_path):
    file = tmp_path / "new" / "deal.html"
    assert paipu("show", runs["guandan"], "--deal", 1, "--html", file)[0] == 0
    page = file.read_text(encoding="utf-8")
    assert not re.search(r"https?:|src=|href=", page)
    scene = json.loads(re.search(r'id="scene">(.*?)</script>', page)[1])
    turns = [moment for moment in scene["moments"] if moment["turn"] is not None]
    assert [(len(turns),)] == query(runs["guandan"], "select turns from deals where deal_id = 1")


def comments_of(shown):
    return [comment for moment in shown.scene.moments for comment in moment.comments]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_advice_is_what_heuristic_does(tmp_path, game):
    simulator.simulate(game, matches=1, bots="heuristic", out=tmp_path, workers=1)
    shown = analytics.show(tmp_path, 1, advice=True)
    comments = comments_of(shown)
    assert all(moment.comments for moment in shown.scene.moments)
    assert {comment.verdict for comment in comments} == {
        "heuristic agrees.",
        "The only move.",
    }
    assert all(comment.lines[0].was_played for comment in comments if comment.lines)
    assert any(line.reasons for comment in comments for line in comment.lines)
    assert "would have played otherwise at 0 of" in str(shown)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "deal"), [("guandan-evening.paipu", 10001), ("paoyao-deals.paipu", 1)])
def test_advice_on_other_players_moves(samples, name, deal):
    shown = analytics.show(samples[name], deal, advice=True)
    choices = [comment for comment in comments_of(shown) if comment.verdict != "The only move."]
    assert all(sum(line.was_played for line in comment.lines) == 1 for comment in choices)
    differing = [comment for comment in choices if comment.is_marked]
    assert str(shown).count("heuristic prefers") == len(differing) > 0
    assert all(comment.lines[1].was_played and float(*comment.lines[1].figures) > 0 for comment in differing)
    assert str(shown).count("The move played: ") > 0.8 * len(differing)
    assert "_" not in str(shown)


@pytest.mark.slow
def test_a_deal_with_one_hand_that_stops_early(imported):
    lines = sample("guandan-evening.paipu").splitlines()[:14]
    _, folder = imported("\n".join(line for line in lines if not re.match("(South|East|North) +holds", line)))
    shown = analytics.show(folder, 10000, advice=True)
    assert "West   Ana\n       big joker big joker small joker small joker ♠2 ♥2 ♠K" in str(shown)
    assert str(shown).endswith("The record stops here, before the deal is over.")
    assert {moment.seat for moment in shown.scene.moments if moment.comments} == {3}


@pytest.mark.slow
@pytest.mark.parametrize("scorer", ["holder", "finishers"])
def test_points_left_in_hand_make_one_total(tmp_path, scorer):
    simulator.simulate(
        "paoyao", deals=30, bots="greedy", rules={"cards_in_hand": scorer}, out=tmp_path, workers=1
    )
    finals = query(tmp_path, "select deal_id, points_0, points_1 from deals order by 1")
    with opened(tmp_path) as stored:
        lasts = [scene_of(*refereed(stored, deal)).moments[-1] for deal in stored.all_deals()]
    assert [last.points for last in lasts] == [final[1:] for final in finals]
    assert any("left in hand" in note for last in lasts for note in last.notes)


@pytest.mark.slow
def test_in_chinese_the_columns_line_up(samples):
    with speaking("zh"):
        shown = analytics.show(samples["guandan-evening.paipu"], 10001, advice=True)
    text = str(shown)
    assert "级牌 5（打东西方的级），双贡，♥5 是逢人配" in text
    assert set(re.findall("[A-Za-z]{2,}", text)) == {"heuristic", "Li", "Wei", "Ana"}
    starts = re.findall(r"^( +\d+  [^♠♥♣♦\n]*)[♠♥♣♦]", text, re.MULTILINE)
    assert {cell_len(start) for start in starts} == {37}
    assert '<html lang="zh">' in shown.html()


def test_a_review_marks_its_mistakes_on_one_teams_curve():
    shown = reviewed_sample([0, 1])
    south, east = shown.scene.curves
    assert (south.chances[0], east.chances[0]) == ((1, 0.6), (3, pytest.approx(0.4)))
    assert str(shown).count("A mistake that costs 0.42 (0.20 to 0.64) levels. Better was") == 4
    assert "The move played: breaks a bomb, leaves two low singles." in str(shown)
    assert [curve.team for curve in reviewed_sample([1]).scene.curves] == [1]


@pytest.mark.parametrize(
    ("chance", "chance_lost", "note"),
    [
        (0, 0, "The deal is all but lost either way: the cost is the size of the defeat."),
        (0.5, 0, "Where the chance of winning is no lower, the cost is the size of the win or the defeat."),
        (0.5, 0.1, ""),
    ],
)
def test_a_cost_without_a_lower_chance_is_explained(chance, chance_lost, note):
    comments = comments_of(reviewed_sample([0], chance, chance_lost))
    assert {comment.note for comment in comments if comment.is_marked} == {note}


def test_a_file_that_is_no_replay_is_kept_and_named_in_chinese(samples, paipu, tmp_path):
    mine = tmp_path / "我的.html"
    mine.write_text("my own page")
    status, _, notes = paipu(
        "show", samples["paoyao-deals.paipu"], "--deal", 1, "--html", mine, "--lang", "zh"
    )
    assert (status, mine.read_text()) == (2, "my own page")
    assert "回放" in notes and "a replay" not in notes


def test_judge_command(paipu):
    status, out, _ = paipu("judge", "刨幺", "44A", "--over", "大王 小王", "--format", "json")
    (row,) = json.loads(out)
    assert (status, row["kind"], row["over_cards"], row["beats"]) == (0, "yao", "SB HR", True)
    assert paipu("judge", "guandan", "S3", "S4") == (0, "These cards are no combination.\n", "")
    assert paipu("judge", "guandan", "S3 S3 S3")[0] == 2
    assert (
        paipu("judge", "guandan", "SB SB", "--over", "对10")[1]
        == "SB SB (pair of small jokers) beats ST HT (pair 10).\n"
    )
    with speaking("zh"):
        assert paipu("judge", "paoyao", "789")[1] == "黑桃7 红桃8 梅花9：7起的单龙\n"
