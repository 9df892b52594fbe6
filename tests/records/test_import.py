import csv
import gzip
import io
import re
import tracemalloc

import pytest

import analytics
import simulator
from simulator import InputError
from simulator.records.reader import read_records
from tests.records.helpers import SAMPLES, query, sample, tables

EVENING, TURNS = sample("guandan-evening.paipu"), sample("guandan-turns.csv")
SHEET, PAOYAO = sample("guandan-score-sheet.csv"), sample("paoyao-deals.paipu")


def respelt(text, form):
    return re.sub(r"\b([SHCD])([2-9TJQKA])\b", lambda card: form(card[1], card[2].replace("T", "10")), text)


def in_chinese(text):
    words = {"South": "南", "East": "东", "North": "北", "West": "西", "guandan": "掼蛋", "pass": "不要"}
    words |= {"holds": "手牌", "pays": "进贡", "returns": "还牌", " to ": "给", "SB": "小王", "HR": "大王"}
    text = re.sub("|".join(words), lambda word: words[word.group()], text)
    suits = dict(zip("SHCD", ["黑桃", "红桃", "梅花", "方块"], strict=True))
    return respelt(text, lambda suit, rank: f"{suits[suit]}{rank}，").replace("[", "【").replace("]", "】")


def full_width(text):
    wide = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
    return "\n".join(line if line[:1] == "[" else line.translate(wide) for line in text.split("\n"))


@pytest.mark.parametrize(
    ("clean", "retyped"),
    [
        pytest.param(EVENING, respelt(EVENING, lambda suit, rank: (rank + suit).lower()), id="10s"),
        pytest.param(
            EVENING, respelt(EVENING, lambda s, rank: "♠♥♣♦"["SHCD".index(s)] + "\ufe0f" + rank), id="emoji"
        ),
        pytest.param(EVENING, in_chinese(EVENING).encode("gbk"), id="Chinese in GBK"),
        pytest.param(EVENING, EVENING.replace("DQ DQ /", "DQ DQ = Tube /"), id="a kind without its rank"),
        pytest.param(EVENING, full_width(EVENING), id="full width"),
        pytest.param(EVENING, EVENING.replace("\n", "\r\n\r\n").encode("utf-16"), id="UTF-16"),
        pytest.param(EVENING, gzip.compress(EVENING.encode()), id="gzip"),
        pytest.param(EVENING, re.sub(r" / \w+ ", "\n", EVENING), id="seats left out"),
        pytest.param(EVENING, EVENING.replace("[game guandan]", '[Game "Guandan"]'), id="as in PGN"),
        pytest.param(TURNS, TURNS.replace(",", ";"), id="semicolons"),
        pytest.param(TURNS, TURNS.replace(",", "\t").encode("utf-16"), id="tabs"),
        pytest.param(TURNS, TURNS.replace("pass,,", ",,过"), id="过"),
        pytest.param(TURNS, TURNS.replace("pass,,", "Pass.,,"), id="a full stop"),
        pytest.param(EVENING, EVENING.replace(" pass", " 过。"), id="过。"),
        pytest.param(
            SHEET, "Club night,,\n\n" + SHEET.replace("finish_order", "Finish Order"), id="title row"
        ),
        pytest.param(SHEET, re.sub(r"guandan,2,([2-8]),.*Ana", r",,\1,,,,", SHEET), id="merged cells"),
        pytest.param(
            SHEET, SHEET.replace(",2,", ",2.0E+00,") + "Total,16,36\n", id="as a spreadsheet saves it"
        ),
        pytest.param(SHEET, SHEET.replace("South North", "0 2 3 1"), id="all four places"),
    ],
)
def test_input_as_people_type_and_save_it(imported, clean, retyped):
    report, folder = imported(retyped)
    assert report.faults == []
    assert tables(folder) == tables(imported(clean)[1])


@pytest.mark.slow
def test_a_text_record_fills_every_table(imported):
    _, folder = imported(EVENING)
    assert query(folder, "select deal_id, level, tribute from deals") == [
        (10000, "2", "none"),
        (10001, "5", "double"),
    ]
    assert query(folder, "select payer, paid from tributes") == [(0, "HR"), (2, "S5")]
    assert query(folder, "select winner, ended_by, level_1 from matches") == [(1, "time", "8")]
    assert query(folder, "select player from seats where place = 1") == [("Li Wei",)] * 2


@pytest.mark.slow
def test_a_score_sheet_fills_only_the_tables_that_it_can(imported):
    _, folder = imported(SHEET)
    assert list(tables(folder)) == ["seats", "deals", "matches"]
    assert query(folder, "select string_agg(level, '' order by deal_no) from deals") == [("254897JA",)]
    assert query(folder, "select count(turns), count(leader), count(tribute) from deals") == [(0, 0, 1)]
    assert query(folder, "select ended_by, minutes from matches") == [("passed_a", None)]


@pytest.mark.slow
def test_turns_that_paipu_sql_wrote_come_in_without_their_hands(imported, paipu, tmp_path):
    run = simulator.simulate("guandan", deals=3, level=2, bots="random", out=tmp_path / "run", workers=1)
    report, folder = imported(paipu("sql", run, "from plays", "--format", "csv")[1], game="guandan")
    assert report.faults == []
    assert tables(folder)["plays"] == tables(run)["plays"]
    assert "hands" not in tables(folder)


@pytest.mark.slow
def test_a_bad_deal_is_set_aside_and_the_rest_imported(paipu, tmp_path):
    bad = tmp_path / "bad.paipu"
    bad.write_text(EVENING.replace("West D3 / South C6", "West D3 / South H3"), encoding="utf-8")
    line = EVENING[: EVENING.index("West D3 / South C6")].count("\n") + 1
    status, out, notes = paipu("import", bad, SAMPLES / "guandan-turns.csv", "--out", tmp_path / "out")
    assert status == 1
    assert f"{bad}, line {line}, deal 2, turn 28: South plays H3 without holding it (C1)" in out
    assert "stop early or lack a deal (their deals still count): 1" in notes
    assert query(tmp_path / "out", "select deal_id from deals") == [(10000,), (100000,)]
    assert query(tmp_path / "out", "from matches") == []
    assert analytics.verify(tmp_path / "out").ok


def test_after_a_gap_a_deal_must_stand_on_what_it_states(imported):
    broken = EVENING.replace("East H5 C5 H6", "East H5 C5 X6")
    report, folder = imported(broken)
    assert (report.deals, folder.exists()) == (0, False)
    assert "unknown card 'X6'" in report.faults[0].reason
    assert "must give its level" in report.faults[1].reason
    report, folder = imported(broken.replace("[deal 2]", "[deal 2] [level 5]"))
    assert query(folder, "select deal_no, previous_order, level_before_0 from deals") == [(1, [1, 3], None)]


def test_a_missing_row_of_a_score_sheet_leaves_later_levels_unknown(imported):
    report, folder = imported(re.sub(r"guandan,2,3,.*\n", "", SHEET))
    assert (report.deals, report.matches, report.open_matches) == (7, 0, 1)
    assert query(folder, "select deal_no from deals where level is not null") == [(0,), (1,)]


def test_a_name_between_two_deals_is_not_given_to_the_earlier(imported):
    report, folder = imported(
        "[game guandan] [South Ann]\n[deal 1] [finish_order 0 2]\n[South Bo]\n"
        "[deal 2] [finish_order 0 2]\n[deal 3] [finish_order 0 2] [South Cy]"
    )
    assert report.faults == []
    assert query(folder, "select player from seats where seat = 0") == [("Ann",), ("Bo",), ("Cy",)]


def test_a_match_that_may_lack_its_first_deals_is_pointed_out(imported):
    sheet = "match,deal,deal_no,finish_order\n1,1,,0 2\n2,2,,0 2\n3,5,,0 2\n3,6,,0 2\n4,9,8,0 2\n5,1,,0 2"
    assert imported(sheet, game="guandan")[0].late_starts == 1


def test_deals_after_the_end_of_a_match_leave_its_result_alone(imported):
    report, folder = imported(SHEET + "guandan,2,9,,,,,0 2\nguandan,2,10,,,,,0 2\n")
    assert [fault.reason for fault in report.faults] == ["the match was over before this deal"] * 2
    assert tables(folder) == tables(imported(SHEET)[1])


@pytest.mark.parametrize(
    ("sheet", "players"),
    [
        ("n,game,finish_order\n1,guandan,0 2", [None] * 4),
        ("S,E,N,W,game,finish_order\na,b,c,d,guandan,0 2", [*"abcd"]),
        ("south,east,north,west,game,finish_order\nS,E,N,W,guandan,0 2", [*"SENW"]),
    ],
)
def test_initials_name_columns_and_players(imported, sheet, players):
    _, folder = imported(sheet + "\n" + sheet.partition("\n")[0])
    assert [name for (name,) in query(folder, "select player from seats")] == players


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (EVENING.replace("[deal 2]", "[deal 2] [levl 5]"), "did you mean level?"),
        (EVENING.replace("[deal 2]", ""), "given twice"),
        (EVENING + "[South Bo]", "renamed within a deal"),
        (SHEET + "guandan,3,1,,,,,0 2\n" * 2, "deal 1 comes after deal 1"),
        (EVENING.replace("[deal 2]", "[deal 0]"), "deal 0 comes after deal 1"),
        (EVENING + "[deal 3", "a tag is written"),
        (EVENING + "pass /" * 1000, "limit of 1,000"),
        (EVENING + "[deal 3] [South " + "x" * 201 + "]", "limit of 200"),
        (EVENING + "[deal 3]\n" + "x" * 20_001, "the rest of the file are not read"),
        (SHEET + "guandan,3,1,,,,,0 2\nguandan,2,9,,,,,0 2\n", "keep the deals of a match together"),
        (SHEET.replace("West East", "4 2"), "0 to 3"),
        (SHEET.replace("West East", "West,East"), "more cells than the header"),
        (TURNS.replace(",,,5,", ",,,6,"), "turn 6 stands where turn 5 is due"),
        (TURNS.replace("100000,5,", "100000,,"), "must give its level"),
        (TURNS.replace("pass,,", "single,,", 1), "needs its cards"),
        ("[game paoyao] [winner 2] [score 1]", "winner is a team"),
        (PAOYAO.replace("East snows", "East declines"), "after the deal is over"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_what_is_wrong_with_a_deal_is_said(imported, content, words):
    (fault,) = imported(content)[0].faults
    assert words in fault.reason


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        ([""], "is empty"),
        (["name,age\nAnn,3\n"], "no known format"),
        (["[game guandan]\n"], "holds no deals"),
        ([EVENING.replace("[paipu 1]", "[paipu 2]")], "line 1: the record has format '2'"),
        ([EVENING.replace("guandan]", "guandan] [rules max_deal=2]")], "did you mean max_deals"),
        (["[deal] [finish_order 0 2]"], "give --game"),
        ([TURNS.replace("level", "levle")], "did you mean level"),
        (['{"game": "DouDizhu", "events": []}'], "neither"),
        (["[game guandan]" + " " * 20_000], "limit of 20,000"),
        ([gzip.compress(b'{"a": "' + b"x" * 50_000_000)], "limit of 8,000,000"),
        (["[{" + '"a":[' * 100_000], "nested deeper"),
        ([EVENING, PAOYAO], "a dataset holds one game"),
        ([EVENING, "[game guandan] [rules wilds=no] [finish_order 0 2]"], "one set of rules"),
        (["game,rules,finish_order\nguandan,,0 2\nguandan,wilds=no,0 2"], "one set of rules"),
        (["[game guandan] [finish_order 0 2]\n[rules wilds=no] [deal] [winner 0]"], "change within a deal"),
        ([EVENING, "nothing"], "no known format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_leaves_no_dataset(imported, tmp_path, contents, words):
    with pytest.raises(InputError, match=words):
        imported(*contents)
    assert not [*tmp_path.rglob("*.parquet"), *tmp_path.rglob("manifest.json")]


def test_an_existing_dataset_is_never_written_to(runs, paipu):
    before = tables(runs["guandan"])
    status, _, notes = paipu("import", SAMPLES / "guandan-turns.csv", "--out", runs["guandan"])
    assert (status, "already holds a dataset" in notes) == (2, True)
    assert tables(runs["guandan"]) == before


@pytest.mark.slow
def test_rules_from_the_command_line_go_on_top(paipu, tmp_path):
    (tmp_path / "rules.toml").write_text("pass_a = “double_out”\n", encoding="gb18030")
    arguments = ["import", SAMPLES / "guandan-score-sheet.csv", "--rules", tmp_path / "rules.toml", "--out"]
    assert paipu(*arguments, tmp_path / "a")[0] == 0
    assert query(tmp_path / "a", "from matches") == []
    assert paipu(*arguments, tmp_path / "b", "--set", "max_deals=8")[0] == 0
    assert query(tmp_path / "b", "select ended_by from matches") == [("deals",)]


def test_ids_are_never_used_twice(imported):
    report, folder = imported(TURNS, TURNS.replace("Ana", "Eva"), EVENING)
    assert query(folder, "select deal_id from deals") == [(100000,), (100001,), (110000,), (110001,)]
    assert report.renumbered == 2


def test_people_and_bots_stand_side_by_side(imported, runs):
    _, folder = imported(EVENING, SHEET)
    with analytics.open(folder, runs["guandan"]) as both:
        players = both.sql(
            "select dataset, count(distinct player) from seats group by all order by all"
        ).fetchall()
    assert players == [("guandan", 2), ("out", 4)]


@pytest.mark.slow
def test_names_stay_text(imported, paipu, tmp_path):
    names = ["=1+1", "x'); drop view deals; --", "</script><img src=x>", "\\u001b[2J]#"]
    tags = "".join(f'[{seat} "{name}"]' for seat, name in zip("SENW", names, strict=True))
    _, folder = imported(re.sub(r"\[South.*", lambda _: tags, EVENING))
    names[3] = "\\x1b[2J]#"
    assert [name for (name,) in query(folder, "select player from seats limit 4")] == names
    assert "\x1b" not in paipu("show", folder, "--deal", 10000)[1]
    assert "<img" not in analytics.show(folder, 10000).html()
    analytics.export(folder, tmp_path / "out.csv")
    exported = (tmp_path / "out.csv").read_text(encoding="utf-8-sig")
    assert not [cell for row in csv.reader(io.StringIO(exported)) for cell in row if cell.startswith("=")]
    assert tables(imported(exported)[1]) == tables(folder)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(tmp_path):
    def peak(deals):
        file = tmp_path / "long.paipu"
        file.write_text("[game guandan]\n" + f"[deal] [finish_order 0 2] # {'x' * 10_000}\n" * deals)
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_records(file)) == deals
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2000) < 1.2 * peak(200)
