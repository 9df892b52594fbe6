"""A deal that an import meets twice is left out and counted. An honest equal result is kept."""

import json

import pytest

import analytics
from tests.records.helpers import SAMPLES, deals_of, kscb_match, kscb_round, query, sample, tables, workbook

SHEET = sample("guandan-score-sheet.csv")
HEADER, *ROWS = SHEET.splitlines()
EVENING = "{}场次,南,东,北,西,名次\n{}1,王芳,李伟,陈静,赵强,南 北\n"


def sheet_of(rows):
    return "\n".join([HEADER, *rows])


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
def test_a_file_that_is_named_twice(imported, name):
    once, folder = imported(sample(name))
    twice, other = imported(sample(name), sample(name))
    assert (twice.faults, twice.repeats, twice.deals, twice.renumbered) == ([], once.deals, once.deals, 0)
    assert (twice.matches, twice.open_matches, tables(other)) == (
        once.matches,
        once.open_matches,
        tables(folder),
    )


def test_the_command_counts_the_repeats(paipu, tmp_path):
    file = SAMPLES / "guandan-score-sheet.csv"
    status, _, notes = paipu("import", file, file, "--out", tmp_path / "out")
    assert (status, "left out as repeats of earlier ones: 8" in notes) == (0, True)


def test_a_sheet_that_is_saved_in_other_ways(imported):
    cells = [line.split(",") for line in SHEET.splitlines()]
    report, _ = imported(SHEET, SHEET.replace(",", ";").encode("gbk"), workbook(May=cells, Copy=cells))
    assert (report.deals, report.repeats) == (8, 24)


@pytest.mark.slow
def test_a_copy_that_was_made_earlier_in_the_evening(imported):
    report, folder = imported(SHEET, sheet_of(ROWS[:5]))
    assert (report.repeats, tables(folder)) == (5, tables(imported(SHEET)[1]))
    report, folder = imported(sheet_of(ROWS[:5]), SHEET)
    assert (report.repeats, report.matches, "name the fuller file first" in report.notes[1]) == (5, 0, True)
    assert "file1: deals that repeat those of" in report.notes[0]
    assert query(folder, "select string_agg(level, '' order by deal_id) from deals") == [("254897JA",)]
    assert analytics.verify(folder).faults == []


def test_a_corrected_copy_is_a_fault_where_it_differs(imported):
    report, _ = imported(SHEET, sheet_of([*ROWS[:7], ROWS[7].rpartition(",")[0] + ",1 0 2"]))
    assert (report.deals, report.repeats, [fault.line for fault in report.faults]) == (8, 7, [9])


def test_a_copy_brings_the_deal_that_was_unreadable_in_the_original(imported):
    report, _ = imported(sheet_of([*ROWS[:7], ROWS[7] + " Suoth"]), SHEET)
    assert (report.deals, report.repeats, report.fault_count) == (8, 7, 1)


def test_a_few_equal_results_may_be_chance_or_a_copy(imported):
    report, _ = imported(SHEET, sheet_of(ROWS[:2]))
    assert (report.deals, report.repeats, "chance or a copy" in report.notes[0]) == (10, 0, True)


def test_a_season_that_holds_a_dated_evening(imported):
    evening = EVENING.format("日期,", "2024-03-01,")
    season = "Spring\n" + EVENING.format("日期,", "2024/3/1,") + "2024/3/8,2,,,,,南 北\n"
    report, _ = imported(evening, season, game="guandan")
    assert (report.deals, report.repeats) == (2, 1)


@pytest.mark.parametrize(
    "files",
    [
        ["南,东,北,西,名次\n" + "王芳,李伟,陈静,赵强,南 北\n" * 9],
        [EVENING.format("日期,", "3/1,"), EVENING.format("日期,", "3/8,")],
        [EVENING.format("周次,", "1,"), EVENING.format("周次,", "2,")],
        [EVENING.format("三月一日\n", ""), EVENING.format("三月八日\n", "")],
        [EVENING.format("", "") + f"1,,,,,南 北\n1,,,,,{last}\n" for last in ("南 北", "东 西")],
        [f"[date {day}]\n[deal] [finish_order 0 2]" for day in ("3/1", "3/8")],
    ],
)
def test_equal_results_that_are_no_repeats(imported, files):
    report, _ = imported(*files, game="guandan")
    assert (report.repeats, report.deals > 1) == (0, True)


@pytest.mark.slow
def test_rounds_of_kscb_that_stand_both_in_their_match_and_alone(imported, runs):
    deals = deals_of(runs["guandan"])[:3]
    match = json.dumps(kscb_match(deals, 1)) + "\n"
    rounds = "".join(json.dumps(kscb_round(rows)) + "\n" for rows in deals[:2])
    for files in ([match, rounds], [rounds, match], [match + rounds]):
        report, folder = imported(*files)
        assert (report.faults, report.deals, report.repeats) == ([], 3, 2)
    assert tables(folder) == tables(imported(match)[1])


@pytest.mark.slow
def test_the_same_cards_in_two_formats_and_through_the_engine(imported, runs, tmp_path, monkeypatch):
    monkeypatch.setattr("simulator.records.importer.DEALS_PER_BATCH", 5)
    files = [tmp_path / "deals.paipu", tmp_path / "deals.csv"]
    count, _ = (analytics.export(runs["paoyao"], file) for file in files)
    report, folder = imported(*(file.read_bytes() for file in files))
    assert (report.repeats, tables(folder)) == (count, tables(runs["paoyao"]))


def test_the_same_cards_under_another_number_or_with_other_players_are_another_deal(imported):
    turns = sample("guandan-turns.csv")
    again = turns.partition("\n")[2].replace("100000", "100001")
    assert imported(turns + again, turns.replace("Ana", "Eva"))[0].deals == 3
