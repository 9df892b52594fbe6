"""Results without seats: whole matches, ladders, and deals between two named teams."""

import duckdb
import pandas as pd
import pytest

import analytics
from simulator import InputError
from tests.records.helpers import query, stored, tables, tags_of

MATCHES = "组别,轮次,队伍A,队伍B,结果A,级数A,结果B,级数B\nA,1,青松,白杨,L,5,W,A\nA,1,红枫,翠柳,W,Q,L,9"
LADDER = "比赛时间,胜者1,胜者2,败者1,败者2\n2024-09-01 12:30,阿甲,阿乙,阿丙,阿丁\n2024-09-02 12:30,阿甲,阿丙,阿乙,阿戊"
APP = """#,时间,人数,胜方组合,玩家排名,升级情况,胜队,蓝队级,红队级,本局级,A说明,A级规则
1,2025-12-01 20:01:10,4,"(1,2)",🐶阿甲 🐱阿乙 🐭阿丙 🐹阿丁,蓝队 升3级,蓝队,5,2,2,,严格
2,2025-12-01 20:09:41,4,"(1,3)",🐭阿丙 🐶阿甲 🐹阿丁 🐱阿乙,红队 升2级,红队,5,4,5,,严格
3,2025-12-01 20:17:02,4,"(1,4)",🐱阿乙 🐭阿丙 🐹阿丁 🐶阿甲,蓝队 升1级,蓝队,6,4,4,,严格"""
TEAMS = "场次,队伍A,队伍B,名次\n1,王芳/陈静,李伟/赵强,陈静 王芳\n1,,,李伟 王芳 赵强"
TOTALS = "甲队,乙队,甲队总分,乙队总分\n青松,白杨,7,-7\n青松,红枫,0,0"


@pytest.mark.parametrize(
    "sheet",
    [
        MATCHES,
        "队伍A,结果,级数,队伍B,结果,级数\n青松,负,5,白杨,胜,A\n红枫,胜,Q,翠柳,负,9",
        "Team 1,Team 2,Level 1,Level 2\n青松,白杨,5,A\n红枫,翠柳,q,9",
        "主队,客队,比分,胜方\n青松,白杨,5:A,白杨\n红枫,翠柳,Q比9,红枫",
        "甲方,乙方,结果\n青松,白杨,5:过A\n红枫,翠柳,Q：9",
        "场次,南北,东西,南北级数,东西级数\n1,青松,白杨,5,A\n2,红枫,翠柳,Q,9",
        "轮次,甲方,,乙方,\n,队名,级数,队名,级数\n1,青松,5,白杨,A\n1,红枫,Q,翠柳,9",
        "胜方,负方,胜方级数,负方级数\n白杨,青松,A,5\n红枫,翠柳,Q,9",
    ],
)
def test_a_row_that_is_a_match(imported, sheet):
    report, folder = imported(sheet, game="guandan")
    assert (report.faults, report.deals, report.results, report.matches) == ([], 0, 2, 2)
    assert list(tables(folder)) == ["sides"]
    assert sorted(stored(folder, "sides", "final_level", "side_name", "won", "unit", "player")) == [
        ("5", "青松", False, "match", None),
        ("9", "翠柳", False, "match", None),
        ("A", "白杨", True, "match", None),
        ("Q", "红枫", True, "match", None),
    ]


def test_a_paoyao_match_by_its_totals(imported):
    _, folder = imported(TOTALS, game="paoyao")
    assert query(folder, "select deals, winner, score_0, score_1 from matches") == [
        (None, 0, 7, -7),
        (None, None, 0, 0),
    ]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("青松,白杨,W,5,A", "do not agree"),
        ("青松,白杨,,A,A", "does not say who won"),
        ("青松,白杨,,,", "does not say who won"),
        ("青松,青松,W,A,5", "twice"),
        ("青松,,W,A,5", "both teams"),
        ("青松,白杨,?,A,5", "W, L or D"),
    ],
)
def test_matches_that_are_set_aside(imported, row, words):
    report, _ = imported(f"队伍A,队伍B,结果A,级数A,级数B,结果B\n{row}\n红枫,轮空,W,,", game="guandan")
    assert (report.results, words in report.faults[0].reason, report.fault_count) == (0, True, 1)


def test_running_levels_are_not_taken_for_matches(imported):
    report, _ = imported("场次,南北,东西,南北级数,东西级数\n1,青松,白杨,5,2\n1,青松,白杨,5,4", game="guandan")
    assert [fault.line for fault in report.faults] == [3]


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
@pytest.mark.parametrize(
    "sheet",
    [
        LADDER,
        "Winners,Losers\n阿甲/阿乙,阿丙/阿丁\n阿甲/阿丙,阿乙/阿戊",
        "胜方,,负方,\n阿甲,阿乙,阿丙,阿丁\n阿甲,阿丙,阿乙,阿戊",
        "A1,A2,B1,B2,winner\n阿甲,阿乙,阿丙,阿丁,A\n阿乙,阿戊,阿甲,阿丙,B",
        "一队,二队,赢家\n阿甲/阿乙,阿丙/阿丁,一队\n阿乙/阿戊,阿甲/阿丙,二队胜",
        "team1,team2,winner\n阿甲/阿乙,阿丙/阿丁,1\n阿乙/阿戊,阿甲/阿丙,2",
        "南,东,北,西,胜方\n阿甲,阿丙,阿乙,阿丁,南北\n阿乙,阿甲,阿戊,阿丙,东西",
    ],
)
def test_winners_and_losers(imported, sheet, game):
    report, folder = imported(sheet, game=game)
    rows = stored(folder, "sides", "player", "won")
    assert (report.faults, report.deals, report.matches, list(tables(folder))) == ([], 0, 0, ["sides"])
    assert sorted(player for player, won in rows if won) == ["阿丙", "阿乙", "阿甲", "阿甲"]
    assert set(stored(folder, "sides", "unit", "score", "place", "match_id")) == {
        ("unknown", None, None, None)
    }


def test_a_name_in_a_cell_of_its_own_is_never_split(imported):
    _, folder = imported("winner1;winner2;loser1;loser2\nLee, Ann;R/2;天下 第一;Bo & Co", game="paoyao")
    assert sorted(stored(folder, "sides", "won", "player")) == [
        (False, "Bo & Co"),
        (False, "天下 第一"),
        (True, "Lee, Ann"),
        (True, "R/2"),
    ]


def test_winners_and_losers_of_the_deals_of_a_match(imported):
    sheet = "场次,胜方,负方,升级\n1,王芳/陈静,李伟/赵强,3\n1,赵强/李伟,王芳/陈静,1\n1,陈静/王芳,李伟/赵强,2"
    report, folder = imported(sheet, game="guandan")
    assert (report.faults, stored(folder, "deals", "level", "gain")) == ([], [("2", 3), ("5", 1), ("3", 2)])
    assert [score for player, score in stored(folder, "sides", "player", "score") if player == "王芳"] == [
        3,
        -1,
        2,
    ]


def test_the_export_of_a_score_keeping_app(imported):
    report, folder = imported(APP, game="guandan")
    assert (report.faults, list(tables(folder))) == ([], ["deals", "sides"])
    assert stored(folder, "deals", "level", "gain", "winner", "finish_order") == [
        ("2", 3, 0, None),
        ("5", 2, 1, None),
        ("4", 1, 0, None),
    ]
    assert [row[1:] for row in stored(folder, "sides", "player", "side", "place") if row[0] == "🐶阿甲"] == [
        (0, 1),
        (0, 2),
        (0, None),
    ]
    assert tags_of(folder)[0].items() >= {"date": "2025-12-01", "time": "20:01:10", "蓝队级": "5"}.items()


def test_seats_mean_nothing_where_the_teams_have_none(imported):
    report, _ = imported("队伍A,队伍B,胜方,升级\n王芳/陈静,李伟/赵强,南北,3", game="guandan")
    assert "neither of this row's teams" in report.faults[0].reason


def test_the_views_invent_no_seats_and_no_deals(imported, monkeypatch):
    _, folder = imported(LADDER, MATCHES, TEAMS, game="guandan")
    sql = """select
        (select count(*) from deals), (select count(finish_order) + count(leader) from deals),
        (select count(seat) + count(team) from seats), (select count(*) from seats where player = '阿甲' and won),
        (select list([winner::text, level_0, level_1, deals::text, largest_deficit::text] order by match_id)
            from matches),
        (select count(*) from tags where name = 'date')"""
    right = [(2, 0, 0, 2, [["1", "5", "A", None, None], ["0", "Q", "9", None, None]], 2)]
    assert query(folder, sql) == right
    monkeypatch.chdir(folder)
    assert duckdb.connect().execute((folder / "views.sql").read_text("utf-8")).sql(sql).fetchall() == right


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["paipu", "csv", "xlsx"])
@pytest.mark.parametrize(
    ("game", "sheets"),
    [
        (
            "guandan",
            [MATCHES, LADDER, APP, TEAMS, "副,名次\n1,南 北", "南北,东西,胜方,升级\n青松,白杨,白杨,2"],
        ),
        ("paoyao", [LADDER, TOTALS, "胜方,负方,得分\n甲一/甲二,乙一/乙二,2"]),
    ],
)
def test_they_verify_and_come_back_from_an_export(imported, tmp_path, monkeypatch, game, sheets, ending):
    monkeypatch.setattr("analytics.records.exporter.DEALS_PER_PART", 1)
    report, folder = imported(*sheets, game=game)
    found = analytics.verify(folder)
    assert (report.faults, found.faults, found.results) == ([], [], 4)
    out = tmp_path / f"out.{ending}"
    assert analytics.export(folder, out) == report.deals + report.results
    again, other = imported(out.read_bytes())
    assert (again.faults, tables(other), tags_of(other)) == ([], tables(folder), tags_of(folder))


@pytest.mark.slow
def test_verify_finds_sides_that_both_won(imported):
    _, folder = imported(MATCHES, TEAMS, game="guandan")
    file = next(folder.glob("sides/*"))
    pd.read_parquet(file).assign(won=True).to_parquet(file)
    reasons = {fault.reason for fault in analytics.verify(folder).faults}
    assert {"the rows of sides do not agree with that of deals"} < reasons
    assert any("not two teams" in reason for reason in reasons)


@pytest.mark.slow
def test_a_result_is_no_deal_to_show(imported):
    with pytest.raises(InputError, match="only a result under the id 0"):
        analytics.show(imported(LADDER, game="guandan")[1], 0)
