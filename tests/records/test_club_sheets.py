"""Sheets as clubs keep them, which are easily misread."""

import pytest

from simulator import InputError
from tests.records.helpers import query, stored, workbook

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
    ],
)
def test_rows_in_doubt(imported, game, sheet, words):
    report, _ = imported(sheet, game=game)
    assert (report.deals, report.results, words in report.faults[0].reason) == (0, 0, True)


def test_card_points_do_not_say_who_won(imported):
    with pytest.raises(InputError, match="no column is known to give the result"):
        imported("南北,东西,南北得分,东西得分\n青松,白杨,95,105", game="paoyao")
    _, folder = imported("南北,东西,南北得分,东西得分,胜方\n青松,白杨,95,105,青松", game="paoyao")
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
