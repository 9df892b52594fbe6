"""Every line of a file is imported, set aside with its reason, or named in a note."""

import re

import pytest

from tests.records.helpers import query

ORDERS = "select finish_order from deals order by deal_id"
LEVELS = "select level from deals order by deal_id"
TABLES = "select string_agg(player, '' order by seat) from seats group by deal_id order by deal_id"


def column(folder, sql):
    return [value for (value,) in query(folder, sql)]


@pytest.mark.parametrize("last_note", ["", '"a second remark"', 'a 7" card'])
def test_an_open_quotation_mark_costs_only_its_own_line(imported, last_note):
    sheet = f'deal,finish_order,note\n1,0 2,"what luck\n2,1 3,\n3,3 1,\n4,2 0,{last_note}\n'
    report, folder = imported(sheet, game="guandan")
    assert [(fault.line, fault.reason) for fault in report.faults] == [(2, "a quotation mark is left open")]
    assert column(folder, ORDERS) == [[1, 3], [3, 1], [2, 0]]


def test_a_quoted_cell_may_take_two_lines(imported):
    report, folder = imported('deal,finish_order,note\n1,0 2,"long\nremark"\n2,1 3,\n', game="guandan")
    assert (report.faults, column(folder, ORDERS)) == ([], [[0, 2], [1, 3]])
    assert any("line 3: this line goes on" in note for note in report.notes)


@pytest.mark.slow
@pytest.mark.parametrize("ditto", ['"', '""""', "〃", "同上", "''"])
def test_a_ditto_mark_repeats_the_cell_above(imported, ditto):
    rows = f"1,a,b,c,d,0 2\n{ditto},{ditto},{ditto},{ditto},{ditto},1 3\n{ditto},{ditto},e,c,d,{ditto}\n"
    report, folder = imported("match,south,east,north,west,finish_order\n" + rows, game="guandan")
    assert (report.faults, column(folder, ORDERS)) == ([], [[0, 2], [1, 3], [1, 3]])
    assert (column(folder, TABLES), column(folder, LEVELS)) == (["abcd", "abcd", "aecd"], ["2", "5", "5"])


@pytest.mark.parametrize("label", ["小计", "合计:", "Subtotal", "Total (May)", "May total", ""])
def test_a_row_of_totals_is_no_deal(imported, label):
    sheet = f"date,winner,gain\n2024/5/1,1,2\n2024/5/2,0,1\n{label},1,3\n2024/6/1,0,3\n"
    report, folder = imported(sheet, game="guandan")
    assert (report.faults, column(folder, "select gain from deals order by deal_id")) == ([], [2, 1, 3])
    assert report.notes[-1].endswith("line 4: a row of totals is not a deal")


def test_titles_remarks_and_own_columns_are_named(imported):
    sheet = "Spring cup\nsession,finish_order,drinks\nA,0 2,tea\n# lunch\nB,1 3,\n"
    report, _ = imported(sheet, game="guandan")
    assert (report.deals, report.faults) == (2, [])
    assert [note.partition("file0")[2] for note in report.notes] == [
        ", line 1: a title is kept as the tag title of the deals below it",
        ": these columns are only kept as tags: drinks",
        ": no column is headed match (场次), so the deals are taken as independent",
        ", line 4: a remark on a row of its own is not a deal",
    ]


@pytest.mark.parametrize("heading", ["场次,局", "局,副", "比赛,第几副", "Match No.,Deal #", "桌,把"])
def test_a_match_column_under_another_name(imported, heading):
    report, folder = imported(f"{heading},finish_order\n1,1,东 西\n1,2,东 西\n2,1,南 北\n", game="guandan")
    assert report.faults == []
    assert query(folder, "select match_id, level from deals") == [(1, "2"), (1, "5"), (2, "2")]


@pytest.mark.parametrize(
    "text",
    [
        "[deal 1] [finish_order 0 2]\n\n[level 9]\n[deal 2] [finish_order 1 3]",
        "[deal 1] [finish_order 0 2]\n[level 9] [deal 2] [finish_order 1 3]",
        "[deal 1] [finish_order 0 2]\n[finish_order 1 3] [level 9] [deal 2]",
        "[deal 1]\n[finish_order 0 2]\n\n[level 9]\n[deal 2]\n[finish_order 1 3]",
    ],
)
def test_a_tag_above_or_beside_a_deal_belongs_to_it(imported, text):
    report, folder = imported("[game guandan]\n" + text)
    assert (report.faults, column(folder, LEVELS)) == ([], [None, "9"])


def test_a_tag_below_its_deal_stays_with_it(imported):
    _, folder = imported(
        "[game guandan]\n[deal 1] [finish_order 0 2]\n[level 9]\n\n[deal 2] [finish_order 1 3]"
    )
    assert column(folder, LEVELS) == ["9", None]


def test_a_tag_that_may_belong_to_either_deal_sets_both_aside(imported):
    report, _ = imported(
        "[game guandan]\n[deal 1] [finish_order 0 2]\n[level 9]\n[deal 2] [finish_order 1 3]"
    )
    assert (report.deals, [fault.line for fault in report.faults]) == (0, [3, 3])


def test_a_match_tag_after_the_deal_tag_on_its_line(imported):
    report, folder = imported("[game guandan]\n[deal 1] [match 4] [finish_order 0 2]")
    assert (report.faults, column(folder, "select deal_id from deals")) == ([], [40000])


@pytest.mark.parametrize("between", ["\n", " ", "\n\n"])
def test_names_above_a_deal_are_its_players(imported, between):
    text = "[game guandan]\n[S p] [E q] [N r] [W s]{0}[deal 1] [finish_order 0 2]\n"
    text += "[S t] [E u] [N v] [W w]{0}[deal 2] [finish_order 1 3]\n"
    report, folder = imported(text.format(between))
    assert (report.faults, column(folder, TABLES)) == ([], ["pqrs", "tuvw"])


@pytest.mark.parametrize(
    ("cell", "words"), [("", "line 2: no match is given"), ("#N/A", "line 3: one match has a number")]
)
def test_a_match_cell_that_may_be_a_slip_is_pointed_out(imported, cell, words):
    report, _ = imported(f"match,finish_order\n{cell},0 2\n4,1 3\n", game="guandan")
    assert (report.deals, [words in note for note in report.notes]) == (2, [True])


@pytest.mark.parametrize("text", ["game,finish_order\nguandan,0 2", "[game guandan]\n[finish_order 0 2]"])
def test_a_record_copied_with_its_code_fence(imported, text):
    report, folder = imported(f"```text\n{text}\n```\n")
    assert (report.faults, column(folder, ORDERS)) == ([], [[0, 2]])
    assert re.findall(r"(?:lines?|,) ([0-9])\b", " ".join(report.notes)) == ["1", "4"]


def test_a_name_is_one_player_however_its_accents_are_stored(imported):
    _, folder = imported("south,finish_order\nZo\u00eb,0 2\nZoe\u0308,0 2", game="guandan")
    assert column(folder, "select distinct player from seats where seat = 0") == ["Zo\u00eb"]


def test_faults_past_those_that_are_kept_are_counted(imported, monkeypatch):
    monkeypatch.setattr("simulator.records.importer.FAULTS_KEPT", 2)
    report, _ = imported('{"events": []}\n' + "{}\n" * 5)
    assert (report.fault_count, [fault.line for fault in report.faults]) == (6, [1, 2, 3])
