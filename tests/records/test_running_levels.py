"""Sheets that give only the two teams' levels, from deal to deal."""

import pytest

import analytics
import simulator
from simulator.cards import PLAIN_RANKS
from tests.records.helpers import query, stored, tables, tags_of

PAIRS = "王芳/陈静,李伟/赵强"
HEADER = f"副,{PAIRS}"


def numbered(*levels, header=HEADER):
    return "\n".join([header, *(f"{number},{cells}" for number, cells in enumerate(levels, 1))])


def deals_in(folder):
    return stored(folder, "deals", "deal_no", "level", "winner", "gain")


def bare_wins(folder):
    """Whether 王芳 won each result that is only a win."""
    rows = stored(folder, "sides", "unit", "player", "won")
    return [won for unit, player, won in rows if (unit, player) == ("unknown", "王芳")]


@pytest.mark.parametrize(
    "sheet",
    [
        numbered("5,2", "5,4", "6,4"),
        numbered("5,", ",4", "6,"),
        f"{PAIRS}\n5,2\n5,4\n6,4",
        f"{PAIRS}\n2,2\n5,2\n5,4\n6,4",
        numbered("2,2", "5,2", "5,4") + "\n,6,4",
        f"{HEADER}\n0,2,2\n1,5,2\n2,5,4\n3,6,4\n4,,\n5,,",
        f"{HEADER}\n开始,2,2\n1,5,2\n2,5,4\n3,6,4",
        f"局,南北,东西,南北级数,东西级数\n1,{PAIRS},5,2\n2,,,5,4\n3,,,6,4",
        f"甲队,乙队,比分\n{PAIRS},5:2\n{PAIRS},5:4\n{PAIRS},6:4",
        "东西,南北,比分\n李伟/赵强,王芳/陈静,2:5\n,,4:5\n,,4:6",
        f"副,南北,东西\n,{PAIRS}\n1,打5,打2\n2,打5,打4\n3,打6,打4",
        "南北：王芳、陈静 东西：李伟、赵强\n副,南北,东西\n1,5,2\n2,5,4\n3,6,4",
        "副,南北(王芳/陈静),东西(李伟/赵强),胜方\n1,5,2,南北\n2,5,4,东西\n3,6,4,南北",
        f"胜方,负方,胜方级数,负方级数\n{PAIRS},5,2\n李伟/赵强,王芳/陈静,4,5\n{PAIRS},6,4",
    ],
)
def test_the_change_of_levels_gives_winner_and_gain(imported, sheet):
    report, folder = imported(sheet, game="guandan")
    assert (report.faults, report.results) == ([], 0)
    sql = "select level, gain, won from deals join players using (deal_id) where player = '王芳' order by deal_id"
    assert query(folder, sql) == [("2", 3, True), ("5", 2, False), ("4", 1, True)]


def test_the_last_deal_is_unknown_where_levels_are_those_before(imported):
    report, folder = imported(numbered("2,2", "5,2", "5,4"), game="guandan")
    assert deals_in(folder) == [(0, "2", 0, 3), (1, "5", 1, 2)]
    assert [(fault.line, "no later levels" in fault.reason) for fault in report.faults] == [(4, True)]


CLIMB = ("5,2", "8,2", "J,2", "K,2")


def test_a_gain_that_a_hides_is_not_made_up(imported, tmp_path):
    report, folder = imported(numbered(*CLIMB, "A,2", "A,4", "A,4", "过A,4"), game="guandan")
    assert (report.faults, deals_in(folder)[4:], bare_wins(folder)) == ([], [(5, "A", 1, 2)], [True] * 3)
    assert [tags.get("previous_winner") for tags in tags_of(folder)[-3:]] == ["0", "1", "0"]
    assert analytics.verify(folder).ok
    analytics.export(folder, tmp_path / "again.csv")
    assert tables(imported((tmp_path / "again.csv").read_bytes())[1]) == tables(folder)


def test_gains_at_a_keep_the_match_whole(imported):
    sheet = numbered(*(f"{levels}," for levels in CLIMB), "A,2,3", "过A,2,2", header="副,级数A,级数B,升级")
    report, folder = imported(sheet, game="guandan")
    assert (report.faults, stored(folder, "matches", "deals", "winner")) == ([], [(6, 0)])


def test_a_failure_at_a(imported):
    sheet = numbered("5,2", "5,5", "5,8", "8,8", "J,8", "A,8", "2,9", "4,9")
    report, folder = imported(sheet, game="guandan", rules={"a_failures": 1})
    assert (report.faults, deals_in(folder)[5:]) == ([], [(5, "J", 0, 3), (6, "A", 1, 1), (7, "9", 0, 2)])


@pytest.mark.parametrize(
    ("rows", "lines", "words"),
    [
        ("4,T,4\n5,T,5", [5], "no one deal takes the levels from 6:4 to 10:4"),
        ("4,7,5\n5,7,6", [5], "no one deal"),
        ("4,6,4\n5,6,5", [5], "no one deal"),
        ("5,8,4\n6,8,5", [5], "missing"),
        ("4,?,\n5,,5\n6,9,\n7,,6", [5, 6, 7], "unknown level"),
    ],
)
def test_rows_that_are_set_aside(imported, rows, lines, words):
    report, folder = imported(numbered("5,2", "5,4", "6,4") + f"\n{rows}", game="guandan")
    assert ([fault.line for fault in report.faults], words in report.faults[0].reason) == (lines, True)
    assert stored(folder, "deals", "winner", "gain") == [(0, 3), (1, 2), (0, 1), (1, 1)]


def test_doubts_at_a(imported):
    both_at_a = numbered(*CLIMB, "A,2", "A,5", "A,8", "A,J", "A,A", "A,A")
    assert "either team may have won" in imported(both_at_a, game="guandan")[0].faults[0].reason
    dropped = numbered(*CLIMB, "A,2", "2,4")
    assert "or a new match" in imported(dropped, game="guandan")[0].faults[0].reason


@pytest.mark.parametrize(
    ("rest", "partner"),
    [("1,2,4\n2,3,4", "陈静"), ("4,2,4\n5,3,4", "陈静"), ("副,王芳/李伟,陈静/赵强\n1,2,4\n2,3,4", "李伟")],
)
def test_the_next_match(imported, rest, partner):
    report, folder = imported(numbered("5,2", "5,4", "6,4") + f"\n{rest}", game="guandan")
    assert (report.faults, deals_in(folder)[3:]) == ([], [(0, "2", 1, 2), (1, "4", 0, 1)])
    rows = stored(folder, "sides", "match_id", "side", "player")
    assert {player for match, side, player in rows if (match, side) == (1, 0)} == {"王芳", partner}


@pytest.mark.slow
@pytest.mark.parametrize("rules", [{}, {"a_failures": 3}])
def test_the_levels_of_simulated_matches_give_their_deals(imported, tmp_path, rules):
    simulator.simulate(
        "guandan", matches=30, bots="random", rules=rules, seed=1, out=tmp_path / "run", workers=1
    )
    columns = "match_id, deal_no, level_before_0, level_before_1, winner, gain"
    truth = query(tmp_path / "run", f"select {columns} from deals order by deal_id")
    rows = [f"{match},{no + 1},{PAIRS},{one},{other}" for match, no, one, other, _, _ in truth]
    _, folder = imported(
        "\n".join(["场次,副,南北,东西,南北级数,东西级数", *rows]), game="guandan", rules=rules
    )
    found = set(query(folder, f"select {columns} from deals"))
    clear = {deal for deal in truth if max(map(PLAIN_RANKS.index, deal[2:4])) < PLAIN_RANKS.index("Q")}
    assert clear < found < set(truth)
