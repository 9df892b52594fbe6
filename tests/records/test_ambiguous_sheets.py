"""Sheets that can be misread: each gives the right deals, or a fault that names both readings."""

import re

import pytest

import analytics
from simulator.errors import InputError
from tests.records.helpers import query, tables, workbook

SEATED = "南,东,北,西"
TABLE_1, TABLE_2 = "王芳,李伟,陈静,赵强", "孙一,周二,吴三,郑四"
LEVELS_BY_MATCH = "select list(level order by deal_no) from deals group by match_id order by match_id"


def faults_of(report):
    return [fault.line for fault in report.faults], {fault.reason for fault in report.faults}


def test_numbered_players_are_read_unless_the_numbers_may_be_seats(imported):
    sheet = f"场次,{SEATED},名次\n1,1,2,3,4,1 3\n1,,,,,2 1 4\n1,,,,,1 2 3\n1,,,,,南 北"
    report, folder = imported(sheet, game="guandan")
    assert [fault.line for fault in report.faults] == [2, 4]
    assert (
        "seats (East, West) or the players of those names (who sit South, North)" in report.faults[0].reason
    )
    assert query(folder, "select finish_order from deals") == [([1, 0, 3],), ([0, 2],)]


@pytest.mark.parametrize(
    ("players", "headings", "result"),
    [
        ("1,2,3,4", "头游,二游", "1,3"),
        ("01,02,03,04", "名次", "1 3"),
        ("1号,2号,3号,4号", "名次", "1、3"),
        ("3,2,1,0", "名次", "0 2"),
        ("1,2,3,4", "胜方,升级", "1,3"),
        ("1,2,3,4", "名次,首出", "南 北,1"),
        ("N,W,S,E", "名次,首出", "南 北,N"),
    ],
)
def test_a_name_that_is_also_a_seat_or_a_team_is_a_fault(imported, players, headings, result):
    report, _ = imported(f"{SEATED},{headings}\n{players},{result}", game="guandan")
    assert (report.deals, " may " in report.faults[0].reason) == (0, True)


@pytest.mark.parametrize(
    ("players", "headings", "result", "winner"),
    [
        ("11,12,13,14", "名次", "11 13", 0),
        ("10,23,12,30", "名次", "23 30", 1),
        ("01,02,03,04", "名次", "01 03", 0),
        ("1号,2号,3号,4号", "名次", "1号 3号", 0),
        ("1,2,3,4", "名次", "1324", 0),
        ("1,2,3,4", "胜方,升级", "1/3,2", 0),
        ("5,6,7,8", "胜方,升级", "6 8,2", 1),
        ("5,6,7,8", "名次", "1 3", 1),
    ],
)
def test_numbers_with_one_reading(imported, players, headings, result, winner):
    report, folder = imported(f"{SEATED},{headings}\n{players},{result}", game="guandan")
    assert (report.faults, query(folder, "select winner from deals")) == ([], [(winner,)])


def test_numbered_players_in_a_text_record(imported):
    players = "[paipu 1] [game guandan] [South 1] [East 2] [North 3] [West 4]\n"
    assert imported(players + "[finish_order 13]")[0].deals == 0


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["paipu", "csv", "xlsx"])
def test_an_export_of_numbered_players_comes_back_the_same(imported, tmp_path, ending):
    _, folder = imported(f"场次,{SEATED},名次\n1,1,2,3,4,东 西\n1,,,,,东 北 西", game="guandan")
    analytics.export(folder, out := tmp_path / f"out.{ending}")
    assert tables(imported(out.read_bytes())[1]) == tables(folder)


@pytest.mark.parametrize("order", ["123", "132", "312", "13", "2", "123.0"])
def test_an_order_that_may_have_lost_its_zero(imported, order):
    report, _ = imported(f"副,名次\n1,{order}", game="guandan")
    assert (report.deals, "with its 0 dropped" in report.faults[0].reason) == (0, True)


def test_an_order_that_has_kept_its_zero(imported):
    _, folder = imported("副,名次\n1,0123\n2,1302\n3,20\n4,02", game="guandan")
    assert query(folder, "select finish_order from deals") == [([0, 1, 2],), ([1, 3],), ([2, 0],), ([0, 2],)]


@pytest.mark.parametrize(
    ("game", "content"),
    [
        ("guandan", "场次,胜方,名次\n1,东西,1-3"),
        ("guandan", "场次,胜方,名次\n1,东西,1 3"),
        ("guandan", "场次,胜方,名次\n1,南北,1、4"),
        ("guandan", "场次,名次\n1,1－3"),
        ("guandan", "winner,finish_order\nEast-West,1-3"),
        ("guandan", "[winner East-West] [finish_order 1-3]"),
        ("paoyao", "胜方,名次,得分\n东西,1/3,1"),
    ],
)
def test_places_are_not_taken_for_seats(imported, game, content):
    report, _ = imported(content, game=game)
    assert (report.deals, "winners' places" in report.faults[0].reason) == (0, True)


@pytest.mark.parametrize(
    "sheet", ["胜方,名次,升级\n东西,1 3,3", "winner,finish_order\n1,1 3", "副,名次\n1,1 3"]
)
def test_seats_that_cannot_be_places(imported, sheet):
    assert query(imported(sheet, game="guandan")[1], "select winner, gain from deals") == [(1, 3)]


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("副,名次\n1,1 3\n2,2 4", "may count from 1"),
        ("副,头游,二游\n1,1,3\n2,4,2", "may count from 1"),
        ("副,胜方,升级\n1,1,3\n2,2,1", "1 may be South-North or East-West"),
    ],
)
def test_seats_or_teams_that_are_counted_from_one(imported, sheet, words):
    report, _ = imported(sheet, game="guandan")
    assert (report.deals, report.fault_count, words in report.faults[0].reason) == (0, 2, True)


@pytest.mark.parametrize(
    ("headings", "rows"),
    [
        ("桌号,场次", ["1,1", "1,1", "2,1", "2,1"]),
        ("桌号,场次", ["第1桌,1", ",", "第2桌,", ","]),
        ("桌号,场次", ["1,1", "n/a,1", "2,1", "—,1"]),
        ("table,match", ["A,1", "A,1", "B,1", "B,1"]),
        ("table,match,deal", ["A,1,1", "A,1,2", "B,1,3", "B,1,4"]),
        ("组别,场次", ["甲,1", "甲,1", "乙,1", "乙,1"]),
        ("轮次,场次", ["1,1", "1,1", "2,1", "2,1"]),
        ("轮次,场次", ["1,1", "2,1", "1,2", "2,2"]),
        ("日期,场次,副", ["3/1,1,1", "3/1,1,2", "3/8,1,1", "3/8,1,2"]),
        ("日期,场次,副", ["3/1,1,1", "3/2,1,2", "3/8,2,1", "3/8,2,2"]),
        ("日期,场次", ["3/1 20:00,2", "3/1 20:10,2", "3/8 20:00,3", "3/8 20:10,3"]),
    ],
)
def test_matches_of_one_number_at_other_tables_and_times(imported, headings, rows):
    results = ["南 北", "东 南 西", "东 北 西", "南 北"]
    lines = [f"{row},{result}" for row, result in zip(rows, results, strict=True)]
    report, folder = imported("\n".join([f"{headings},名次", *lines]), game="guandan")
    assert (report.faults, query(folder, LEVELS_BY_MATCH)) == ([], [(["2", "5"],), (["2", "4"],)])


def test_the_numbers_of_matches_start_again_on_another_evening(imported):
    report, _ = imported("日期,场次,名次\n3/1,1,南 北\n3/1,2,南 北\n3/8,1,南 北\n3/8,2,南 北", game="guandan")
    assert (report.faults, report.open_matches) == ([], 4)


@pytest.mark.parametrize("heading", ["日期", "时间"])
def test_a_match_whose_date_changes_may_be_two(imported, heading):
    sheet = f"{heading},场次,名次\n2024-03-01,1,南 北\n2024-03-08,1,南 北\n,1,南 北\n,2,南 北"
    lines, (reason,) = faults_of(imported(sheet, game="guandan")[0])
    assert (lines, "a new match or the same one" in reason) == ([3, 4], True)


@pytest.mark.parametrize("later", [TABLE_2, "王芳,周二,陈静,郑四", "李伟,王芳,赵强,陈静"])
def test_a_match_whose_team_is_replaced_may_be_two(imported, later):
    sheet = f"场次,{SEATED},名次\n1,{TABLE_1},南 北\n1,{later},南 北\n1,,,,,南 北\n2,,,,,南 北"
    lines, (reason,) = faults_of(imported(sheet, game="guandan")[0])
    assert (lines, "another table's match or a change of players" in reason) == ([3, 4], True)


def test_bj_is_the_small_joker_only_in_a_deal_that_has_rj(imported):
    rest = "SJ S3 C3 D4 S5 H5 S6 C6 D6 S7 H8 C8 S9 D9 ST HT CT DT HQ CQ SK DK SA CA D2"
    text = f"[game guandan] [level 2]\nSouth holds BJ BJ {rest}\nSouth BJ / East "
    assert "BJ may be the big joker" in imported(text + "pass")[0].faults[0].reason
    assert query(imported(text + "RJ")[1], "select cards from plays") == [("SB",), ("HR",)]


PAIRS = "王芳/陈静,李伟/赵强"


@pytest.mark.parametrize(
    ("headings", "scores"),
    [
        ("甲队得分,乙队得分", ["1,0", "1,2", "2,2", "6,2"]),
        ("甲队得分,乙队得分", ["1,-1", "3,-3", "2,-2", "0,0"]),
        ("甲队总分,乙队总分", ["1,-1", "2,-2", "1,-1"]),
        ("比分", ["1:0", "1:2", "2:2"]),
    ],
)
def test_running_totals_are_not_taken_for_results(imported, headings, scores):
    rows = [f"{number},{PAIRS},{cells}" for number, cells in enumerate(scores, 1)]
    with pytest.raises(InputError, match="run on from deal to deal"):
        imported("\n".join([f"局,甲队,乙队,{headings}", *rows]), game="paoyao")


@pytest.mark.parametrize(
    "sheet",
    [
        f"场次,甲队,乙队,比分\n1,{PAIRS},5:2\n2,{PAIRS},5:4\n3,{PAIRS},6:4",
        f"甲队,乙队,比分\n{PAIRS},A:5\n,,A:7\n,,A:9",
    ],
)
def test_matches_of_the_same_teams_are_not_taken_for_deals(imported, sheet):
    report, folder = imported(sheet, game="guandan")
    assert report.faults == []
    assert query(folder, "select count(*) from sides where won and player = '王芳' and unit = 'match'") == [
        (3,)
    ]


def test_scores_of_both_teams_get_the_columns_that_make_them_deals_or_matches(imported):
    sheet = f"局,南北,东西,南北得分,东西得分\n1,{PAIRS},1,-1\n2,,,-4,4"
    report, _ = imported(sheet, game="paoyao")
    as_deals, as_matches = re.findall('--columns "(.*?)"', " ".join(report.notes))
    _, folder = imported(sheet, game="paoyao", columns=as_deals)
    assert query(folder, "select winner, score from deals order by deal_id") == [(0, 1), (1, 4)]
    _, folder = imported(sheet, game="paoyao", columns=as_matches)
    assert query(folder, "select winner from matches order by match_id") == [(0,), (1,)]


def test_a_name_twice_at_a_table_is_pointed_out(imported):
    report, _ = imported("南北,东西,胜方,升级\n王芳/陈静,李伟/王 芳,南北,3", game="guandan")
    assert any("stands twice" in note for note in report.notes)


def test_deals_under_a_tables_title_are_not_called_independent(imported):
    report, folder = imported("第1桌\n副,名次,裁判\n1,南 北,老王\n2,东 西,老王", game="guandan")
    assert query(folder, LEVELS_BY_MATCH) == [(["2", "5"],)]
    assert not any("independent" in note for note in report.notes)


def test_finals_that_count_games_are_not_levels(imported):
    report, folder = imported(f"甲队,乙队,比分\n{PAIRS},3:2\n{PAIRS},0:2", game="guandan")
    results = query(
        folder, "select won, score, final_level from sides where player = '王芳' order by deal_id"
    )
    assert (report.faults, results) == ([], [(True, 3, None), (False, 0, None)])


def test_a_worksheets_name_dates_its_deals_unless_they_have_a_date(imported):
    rows = [["胜方", "负方", "升级"], [*PAIRS.split(","), 3]]
    sheets = {"2026-03-07": rows, "2026年3月14日": rows, "2026.3.21": [["2026-03-22"], *rows]}
    report, folder = imported(workbook(**sheets), game="guandan")
    dates = query(folder, "select value from tags where name = 'date' order by deal_id")
    assert (report.repeats, dates) == (0, [("2026-03-07",), ("2026-03-14",), ("2026-03-22",)])


@pytest.mark.parametrize(
    "scores", ["南得分,东得分,北得分,西得分", "South score,East score,North score,West score"]
)
def test_each_players_score_gets_the_columns_that_would_do(imported, scores):
    sheet = f"{SEATED},{scores}\n{TABLE_1},1,-1,1,-1\n{TABLE_1},-4,4,-4,4"
    with pytest.raises(InputError, match="this would do") as refusal:
        imported(sheet, game="paoyao")
    (columns,) = re.findall('--columns "(.*?)"', str(refusal.value))
    _, folder = imported(sheet, game="paoyao", columns=columns)
    assert query(folder, "select winner, score from deals order by deal_id") == [(0, 1), (1, 4)]
