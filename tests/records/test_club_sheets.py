"""Sheets as clubs keep them, which are easily misread."""

import re

import pytest

from simulator import InputError
from simulator.records.formats.cells import names_in_pair
from tests.records.helpers import query, stored, tags_of, workbook

WINNERS = "select player from players where won order by deal_id, player"


@pytest.mark.parametrize(
    "sheet",
    [
        "红方,比分,蓝方\n张三/李四,2:1,王五/赵六",
        "东西,南北,比分\n张三/李四,王五/赵六,A:5",
        "东西,南北,比分(南北:东西)\n张三/李四,王五/赵六,5:A",
        "负方,比分,胜方\n王五/赵六,5:A,张三/李四",
        "东,南,西,北,比分（东西：南北）\n张三,王五,李四,赵六,A:5",
        "我方,对方,本局结果\n王五/赵六,张三/李四,对方胜",
        "甲方选手1,甲方选手2,级数,乙方选手1,乙方选手2,级数\n张三,李四,A,王五,赵六,5",
        "我方,对方,胜负,升级\n王五/赵六,张三/李四,负,3",
        "对方,我方,结果\n王五/赵六,张三/李四,赢了",
        "东西,南北,胜负\n张三/李四,王五/赵六,胜",
        "我方,对方,对方结果,升级\n王五/赵六,张三/李四,胜,3",
        "甲方,乙方,甲方级数,乙方级数,胜负\n王五/赵六,张三/李四,A,A,乙胜",
        "南北,东西,南北场分,东西场分\n王五/赵六,张三/李四,0,2",
        "甲方,乙方,胜负,升级\n张三/李四,王五/赵六,1,2",
        "我方,对手,胜负\n王五/赵六,张三/李四,×",
        "胜方,负方\n张三·李四,王五.赵六",
    ],
)
def test_who_won(imported, sheet):
    report, folder = imported(sheet, game="guandan")
    winners = sorted(player for player, won in stored(folder, "sides", "player", "won") if won)
    assert (report.faults, winners) == ([], ["张三", "李四"])


@pytest.mark.parametrize(
    ("game", "sheet", "words"),
    [
        ("guandan", "东,南,西,北,比分\n张三,王五,李四,赵六,A:5", "either team may be the first"),
        ("guandan", "红方,蓝方,胜方\n张三,王五,1\n张三,王五,2", "neither of this row's teams"),
        ("guandan", "副,南北,东西,南北得分,东西得分\n1,青松,白杨,13,0", "gain"),
        ("paoyao", "副,南北,东西,南北得分,东西得分\n1,青松,白杨,13,0", "score"),
        ("guandan", "我方,对方,我方级数,对方级数,胜负\n青松,白杨,A,K,负", "do not agree on who won"),
        ("guandan", "南北,东西,比分\n青松,白杨,09:05:00", "took it for a date or a time"),
        ("guandan", "副,胜方,名次\n1,南北,2025-01-03", "took it for a date or a time"),
        ("paoyao", "胜方,雪\n南北,平", "大雪"),
    ],
)
def test_rows_in_doubt(imported, game, sheet, words):
    report, _ = imported(sheet, game=game)
    assert (report.deals, report.results, words in report.faults[0].reason) == (0, 0, True)


@pytest.mark.parametrize(
    ("headings", "points"),
    [("南北得分,东西得分", "95,105"), ("南北总分,东西总分", "95,105"), ("比分", "95:105")],
)
def test_card_points_do_not_say_who_won(imported, headings, points):
    with pytest.raises(InputError, match=r"no column is known to give the result.*points of the cards"):
        imported(f"南北,东西,{headings}\n青松,白杨,{points}", game="paoyao")
    _, folder = imported(f"南北,东西,{headings},胜方\n青松,白杨,{points},青松", game="paoyao")
    assert stored(folder, "sides", "side_name", "won") == [("青松", True), ("白杨", False)]


def test_a_printed_form_with_the_pairs_above_it(imported):
    def form(*title):
        deals = [["副数", "南北升级", "东西升级"], [1, 3], [2, None, 2], [3], [4]]
        return [list(title), *deals, ["最终级数", 5, 4], [None, "裁判签字：", "运动员签字："]]

    rows = form("第1桌", "南北方：王芳、陈静", "东西方：", "李伟、赵强") + form("第2桌")
    report, folder = imported(workbook(记分=rows), game="guandan")
    assert (report.faults, report.deals) == ([], 4)
    winners = [player for (player,) in query(folder, WINNERS)]
    assert winners == ["王芳", "陈静", "李伟", "赵强", *[None] * 4]


def test_a_table_of_standings_gives_no_deals(imported):
    standings = [["名次", "姓名", "积分"], *([rank, f"选手{rank}", 40 - rank] for rank in range(1, 25))]
    report, _ = imported(workbook(记录=[["名次"], ["南 北"]], 积分榜=standings), game="guandan")
    assert (report.faults, report.deals) == ([], 1)


def test_a_bye_in_place_of_a_level(imported):
    report, _ = imported("南北,南北级数,东西,东西级数\n青松,A,白杨,6\n红枫,轮空,,", game="guandan")
    assert (report.faults, report.results) == ([], 1)


def test_the_hint_for_two_pairs_of_numbered_players(imported):
    sheet = "序号,选手1,选手2,级数,选手3,选手4,级数\n1,张三,李四,A,王五,赵六,8\n2,张三,王五,10,李四,赵六,K"
    with pytest.raises(InputError) as refusal:
        imported(sheet, game="guandan")
    _, folder = imported(sheet, game="guandan", columns=str(refusal.value).split('"')[-2])
    assert query(folder, WINNERS) == [("张三",), ("李四",), ("李四",), ("赵六",)]


def test_a_note_says_whose_the_wins_and_losses_are_taken_to_be(imported):
    report, _ = imported("东西,南北,胜负\n青松,白杨,胜", game="guandan")
    assert any("胜负 is taken as the result of East-West" in note for note in report.notes)


def test_empty_winners_and_losers_do_not_repeat_a_result(imported):
    report, _ = imported("胜方,负方,升级\n张三/李四,王五/赵六,3\n,,2\n同上,同上,1", game="guandan")
    assert (report.deals, [(fault.line, fault.reason) for fault in report.faults]) == (
        2,
        [(3, "the row does not say who won")],
    )


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("王\u3000芳 陈\u3000静", ["王\u3000芳", "陈\u3000静"]),
        ("王 芳  陈 静", ["王 芳", "陈 静"]),
        ("欧阳明 王 芳", ["欧阳明", "王 芳"]),
        ("王 芳", ["王 芳"]),
        ("No.1队", ["No.1队"]),
        ("买买提·艾力/王芳", ["买买提·艾力", "王芳"]),
    ],
)
def test_the_names_in_a_teams_cell(cell, names):
    assert names_in_pair(cell) == names


def test_two_names_run_together_are_pointed_out(imported):
    report, _ = imported("胜方,负方,升级\n张三/李四,王五/赵六,3\n张三李四,王五/赵六,1", game="guandan")
    [note] = report.notes
    assert "line 3: '张三李四' is taken as a team's name" in note


@pytest.mark.parametrize(
    "sheet",
    [
        "选手1,选手2,选手3,选手4,胜方,升级\n张三,李四,王五,赵六,张三,3",
        "副,张三,李四,王五,赵六\n1,头游,三游,二游,末游",
    ],
)
def test_the_hint_for_four_players_offers_either_partner(imported, sheet):
    with pytest.raises(InputError) as refusal:
        imported(sheet, game="guandan")
    choices = re.findall('--columns "(.+?)"', str(refusal.value))
    winners = [query(imported(sheet, game="guandan", columns=columns)[1], WINNERS) for columns in choices]
    assert winners == [[("张三",), ("李四",)], [("张三",), ("王五",)]]


@pytest.mark.parametrize(
    "sheet",
    [
        "局,甲队,乙队,比分\n1,青松,白杨,2:0\n2,,,0:4",
        "甲队,乙队,胜方,比分,雪\n青松,白杨,青松,2:0,\n,,白杨,0:4,",
        "甲队,乙队,甲队得分,乙队得分,雪\n青松,白杨,2,-2,\n,,,4,大雪",
    ],
)
def test_a_score_under_the_sides_counts_whatever_snow_leaves_out(imported, sheet):
    assert stored(imported(sheet, game="paoyao")[1], "deals", "winner", "score") == [(0, 2), (1, 4)]


def test_all_the_points_are_no_plain_win(imported):
    report, folder = imported("胜方,比分,雪\n南北,150:50,\n南北,200:0,", game="paoyao")
    assert (stored(folder, "deals", "score"), [fault.line for fault in report.faults]) == ([1], [3])


def test_one_slip_does_not_let_card_points_say_who_won(imported):
    with pytest.raises(InputError, match="points of the cards"):
        imported("南北,东西,比分\n青松,白杨,90:110\n青松,白杨,35:142", game="paoyao")


@pytest.mark.parametrize("teams", ["我方,对方", "东西,南北", "张三/李四,王五/赵六"])
def test_wins_and_losses_must_agree_with_running_levels(imported, teams):
    report, _ = imported(f"副,{teams},结果\n1,5,2,胜\n2,5,4,负\n3,7,4,负", game="guandan")
    assert (report.deals, [fault.line for fault in report.faults]) == (2, [4])


def test_no_snow_is_a_plain_win(imported):
    sheet = "胜方,雪,得分\n南北,无雪,\n东西,,\n南北,小雪,\n东西,大雪,\n南北,无雪,4"
    report, folder = imported(sheet, game="paoyao")
    assert (report.faults, stored(folder, "deals", "score")) == ([], [1, 1, 2, 4, 4])


@pytest.mark.parametrize(("game", "column"), [("guandan", "gain"), ("paoyao", "score")])
def test_each_deals_own_score_in_one_cell(imported, game, column):
    _, folder = imported("副,南北,东西,比分\n1,张三/李四,王五/赵六,2:0\n2,,,0:1", game=game)
    assert stored(folder, "deals", "winner", column) == [(0, 2), (1, 1)]


def test_worksheets_named_by_their_days_are_no_copies(imported):
    evening = [["胜方", "负方"], ["张三/李四", "王五/赵六"]]
    report, folder = imported(workbook(**dict.fromkeys(["3.7", "3.14", "20250321"], evening)), game="guandan")
    dates = [tags.get("date") or tags["date_as_typed"] for tags in tags_of(folder)]
    assert (report.repeats, dates) == (0, ["3.7", "3.14", "2025-03-21"])
