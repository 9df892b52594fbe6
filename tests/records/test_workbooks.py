"""Workbooks as Excel and other programs save them."""

import datetime
import io
import zipfile

import pytest

import analytics
import simulator
from simulator import InputError
from simulator.files.workbook import MOST_ROWS
from simulator.files.worksheets import LARGEST_WORKBOOK, read_worksheets
from tests.records.helpers import query, workbook

RESULTS = [["副", "胜方", "升级"], [1, "南北", 3], [2, "东西", 1]]
SEATED = [["场次", "南", "东", "北", "西", "名次"], [1, "王芳", "李伟", "陈静", "赵强", "南 北"]]
GAINS = "select gain from deals order by deal_id"


def edited(content, *replacements):
    """A workbook with some text replaced in all its XML. Each text must be there."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in replacements:
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file.getvalue()


def merged(rows, *ranges):
    cells = "".join(f'<mergeCell ref="{cells}"/>' for cells in ranges)
    return edited(workbook(a=rows), ("</sheetData>", f"</sheetData><mergeCells>{cells}</mergeCells>"))


def strict(content):
    usual, iso = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    return edited(
        content,
        (f"{usual}spreadsheetml/2006/main", f"{iso}spreadsheetml/main"),
        (f"{usual}officeDocument/2006/relationships", f"{iso}officeDocument/relationships"),
    )


def test_a_merged_cell_holds_for_each_of_its_rows(imported):
    rows = [
        ["三月"],
        ["副", "级牌", "胜方", "升级"],
        [1, 7, "南北", 3],
        [2, None, None, 1],
        [3, None, "东西", 2],
    ]
    report, folder = imported(merged(rows, "A1:D1", "B3:B5", "C3:C4"), game="guandan")
    assert (report.faults, query(folder, "select level, winner from deals")) == (
        [],
        [("7", 0), ("7", 0), ("7", 1)],
    )


def test_a_deal_that_is_two_rows_high_counts_once(imported):
    report, _ = imported(merged([["胜方", "升级"], ["南北", 3]], "A2:A3", "B2:B3"), game="guandan")
    assert (report.deals, report.faults) == (1, [])
    rows = [["胜方", "升级", "备注"], ["南北", 3, "early"], [None, None, "late"]]
    report, _ = imported(merged(rows, "A2:A3", "B2:B3"), game="guandan")
    assert (report.deals, "the same deal or another" in report.faults[0].reason) == (1, True)


def test_a_header_with_merged_cells(imported):
    rows = [["场次", "选手", None, None, None, "名次"], [None, *SEATED[0][1:5]], SEATED[1]]
    report, folder = imported(merged(rows, "A1:A2", "B1:E1", "F1:F2"), game="guandan")
    assert (report.faults, query(folder, "select player from seats where place = 1")) == ([], [("王芳",)])


@pytest.mark.parametrize("save", [bytes, strict, lambda content: edited(content, ("<v />", "<v>0</v>"))])
@pytest.mark.parametrize(
    "row", [["=A2+1", None, None, None, None, "南 北"], [2, "=C2", "=B2", "=E2", "=D2", "南 北"], ["=A2"] * 6]
)
def test_a_formula_without_a_saved_value_is_a_fault(imported, row, save):
    report, _ = imported(save(workbook(a=[*SEATED, row])), game="guandan")
    (fault,) = report.faults
    assert (report.deals, fault.line, "saved without its value" in fault.reason) == (1, 3, True)
    assert report.notes == []


def test_rows_that_repeat_a_formula_without_a_value_are_faults_too(imported):
    rows = [*SEATED, [2, "=C2", None, None, None, "南 北"], [2, None, None, None, None, "南 北"]]
    assert [fault.line for fault in imported(workbook(a=rows), game="guandan")[0].faults] == [3, 4]


def test_formulas_that_are_saved_or_not_needed(imported):
    rows = [[*RESULTS[0], "累计"], [1, "南北", "=1+2", "=C2"], ["合计", None, "=SUM(C2:C2)"]]
    report, folder = imported(edited(workbook(a=rows), ("1+2</f><v />", "1+2</f><v>3</v>")), game="guandan")
    assert (report.faults, query(folder, GAINS)) == ([], [(3,)])


@pytest.mark.parametrize("error", ["#REF!", "#N/A"])
def test_the_error_of_a_formula_is_no_name(imported, error):
    rows = [*SEATED, [2, error, None, None, None, "南 北"]]
    for content in (workbook(a=rows), "\n".join(",".join(str(cell or "") for cell in row) for row in rows)):
        assert "the error of a formula" in imported(content, game="guandan")[0].faults[0].reason


@pytest.mark.parametrize("save", [strict, lambda content: edited(content, ("</fills>", "<fill/></fills>"))])
def test_workbooks_that_excel_opens(imported, save):
    assert query(imported(save(workbook(a=RESULTS)), game="guandan")[1], GAINS) == [(3,), (1,)]


def test_only_the_rows_that_hold_something_are_read_and_keep_their_place():
    last_row = '<row r="1048576"><c r="A1048576" s="0"/></row></sheetData>'
    file = io.BytesIO(
        edited(workbook(a=[[], [None, 1.0, 2.5, datetime.datetime(2024, 3, 1)]]), ("</sheetData>", last_row))
    )
    with zipfile.ZipFile(file) as archive:
        rows = [row[:2] for sheet in read_worksheets(file, archive, "a") for row in sheet.rows]
    assert rows == [(2, ["", "1", "2.5", "2024-03-01"])]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_an_export_that_fills_a_sheet_is_within_the_limit_and_a_larger_one_is_refused(
    runs, tmp_path, monkeypatch, game
):
    analytics.export(runs[game], out := tmp_path / "out.xlsx")
    with zipfile.ZipFile(out) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert 1.25 * len(sheet) / sheet.count(b"<row ") * MOST_ROWS < LARGEST_WORKBOOK
    monkeypatch.setattr("simulator.files.worksheets.LARGEST_WORKBOOK", len(sheet))
    with pytest.raises(InputError, match="write CSV instead"):
        analytics.export(runs[game], tmp_path / "large.xlsx")
    assert list(tmp_path.iterdir()) == [out]


def test_the_lock_file_of_an_open_workbook_is_passed_over(imported, paipu, tmp_path):
    lock, book = tmp_path / "~$May.xlsx", tmp_path / "May.xlsx"
    lock.write_bytes(b"\x04Wang" + b" " * 50 + b"\x04\x00W\x00")
    book.write_bytes(workbook(a=RESULTS))
    status, _, notes = paipu("import", lock, book, "--game", "guandan", "--out", tmp_path / "out")
    assert (status, "lock file" in notes, query(tmp_path / "out", GAINS)) == (0, True, [(3,), (1,)])
    with pytest.raises(InputError, match="name the workbook itself"):
        simulator.import_records(lock, tmp_path / "none")
    with zipfile.ZipFile(folder := io.BytesIO(), "w") as archive:
        archive.write(lock, "club/~$May.xlsx")
        archive.writestr("club/May.csv", "finish_order\n0 2")
    assert imported(folder.getvalue(), game="guandan")[0].faults == []
