"""Score sheets as clubs keep them: in Chinese, in workbooks, and in old encodings."""

import io
import itertools
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import analytics
import simulator
from simulator import InputError
from simulator.files.text import read_text
from tests.records.helpers import SAMPLES, query, sample, tables, workbook
from tests.support import snapshot

RESULTS = "select finish_order, gain from deals order by deal_id"
NAMES = "select player from seats order by seat"
SEATED = "孙丽,周强,吴敏,郑刚"


@pytest.mark.parametrize(
    "sheet",
    [
        "局,副,头游,二游,三游,末游\n1,1,西,东,南,北\n1,2,北,西,南,东",
        "場次,副,頭遊,二遊,三遊,末遊\n1,1,西,東,,\n1,2,北,西,南,東",
        "局,副,头游,二游,三游,末游\n第1局,第1副,上家,下家,双下,双下\n,第2副,对家,上家,本家,下家",
        f"match,南,东,北,西,名次\n1,{SEATED},郑刚 周强 孙丽 吴敏\n1,{SEATED},吴敏、郑刚、孙丽、周强",
        f"match,南,东,北,西,头游,二游,三游\n1,{SEATED},郑刚,周强,\n1,,,,,吴敏,郑刚,孙丽",
        "match,south,east,north,west,finish_order\n1,Al,Al B,Cy,Di,Di > Al B\n1,,,,,cy di al",
    ],
)
def test_finish_orders(imported, sheet):
    report, folder = imported(sheet, game="guandan")
    assert (report.faults, query(folder, RESULTS)) == ([], [([3, 1], 3), ([2, 3, 0], 2)])


def test_two_players_of_one_name_are_not_told_apart(imported):
    report, _ = imported("south,east,north,west,finish_order\nLi,Li,Wu,Ma,Li Wu", game="guandan")
    assert (report.deals, report.fault_count) == (0, 1)


def test_results_and_levels_in_words(imported):
    report, folder = imported("场次,级牌,胜方,结果\n1,打2,东西,双下\n1,打5,南北,升2级", game="guandan")
    assert report.faults == []
    assert query(folder, "select level, winner, gain from deals") == [("2", 1, 3), ("5", 0, 2)]


CLIMB = "match,level,finish_order\n1,2,东西\n1,5,东西\n1,8,东西\n1,J,东西\n1,A1,东南北\n1,A2,东南北\n"


def test_three_tries_at_a(imported):
    report, folder = imported(CLIMB + "1,A3,西东", game="guandan", rules={"a_failures": 3})
    assert (report.deals, query(folder, "select winner, ended_by from matches")) == (7, [(1, "passed_a")])


def test_a_drop_to_3_after_three_tries(imported):
    sheet = CLIMB + "1,A3,东南北\n1,3,西东"
    assert imported(sheet, game="guandan", rules={"a_failures": 3, "drop_to": 3})[0].deals == 8
    assert imported(sheet, game="guandan", rules={"a_failures": 3})[0].deals == 7


def test_paoyao_in_words(imported):
    sheet = "胜方,赢法,雪\n东西,双飞,无雪\n南北,扛旗,小雪\n南北,140分,大雪\n东西,头跑90分,小雪"
    report, folder = imported(sheet, game="paoyao")
    assert (report.faults, query(folder, "select score from deals")) == ([], [(1,), (2,), (4,), (2,)])


def test_the_note_of_gbk_shows_the_first_names_as_they_were_read(imported):
    sheet = f"场次,南,东,北,西,名次\n1,Ana,Bo,Cy,Di,南 北\n2,{SEATED},南 北\n3,王芳,,,,南 北\n"
    (note,) = imported(sheet.encode("gbk"), game="guandan")[0].notes
    assert "first names read 孙丽, 周强, 吴敏, 郑刚; if" in note
    assert imported(sheet.encode("gbk"), game="guandan", encoding="gbk")[0].notes == []


def test_gbk_names_that_are_valid_utf_8_too_need_their_encoding(imported):
    names = ["谢平", "陆英", "叶梅", "钱伟"]
    sheet = f"south,east,north,west,finish_order\n{','.join(names)},0 2\n".encode("gbk")
    assert sheet.decode("utf-8")
    assert query(imported(sheet, game="guandan", encoding="gbk")[1], NAMES) == [(name,) for name in names]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("rows", [1, 3, 10, 40])
def test_sheets_that_repeat_their_names_are_read(tmp_path, rows, encoding):
    for surname, given in itertools.product("王李张刘陈杨黄赵孙", ["伟", "秀英", "桂兰", "鹏辉", "燕", "丽"]):
        text = "south,east,north,west,finish_order\n" + f"{surname}{given},Bo,Cy,Di,0 2\n" * rows
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "sheet.csv") == text


@pytest.mark.parametrize(("name", "encoding", "rows"), [("赵燕", "utf-8", 6), ("孙丽", "gbk", 14)])
def test_one_chinese_name_among_english_ones(imported, name, encoding, rows):
    lines = [f"{match},1,{name},Ana,Bob,Tom,South North\n" for match in range(1, rows + 1)]
    sheet = "match,deal,south,east,north,west,finish_order\n" + "".join(lines)
    assert query(imported(sheet.encode(encoding), game="guandan")[1], NAMES)[0] == (name,)


@pytest.mark.parametrize("rows", [1, 3, 10, 40])
@pytest.mark.parametrize("name", ["Müller", "André", "José", "Zoë", "Søren", "🐼", "小王🃏", "Bo😀"])
def test_utf_8_names_are_not_taken_for_gbk(tmp_path, name, rows):
    text = "south,east,finish_order\n" + f"{name},Cy,0 2\n" * rows
    (tmp_path / "sheet.csv").write_bytes(text.encode())
    assert read_text(tmp_path / "sheet.csv") == text


def test_western_names_need_their_encoding(paipu, tmp_path):
    (tmp_path / "sheet.csv").write_text("south,east,finish_order\nMüller,André,0 2\n", encoding="cp1252")
    command = ["import", tmp_path / "sheet.csv", "--game", "guandan", "--out", tmp_path / "out"]
    status, _, notes = paipu(*command)
    assert (status, "--encoding" in notes) == (2, True)
    assert paipu(*command, "--encoding", "cp1252")[0] == 0
    assert query(tmp_path / "out", NAMES)[:2] == [("Müller",), ("André",)]


def test_a_workbook_gives_what_its_csv_gives(imported):
    text = sample("guandan-score-sheet.csv")
    rows = [[int(c) if c.isdigit() else c for c in line.split(",")] for line in text.splitlines()]
    report, folder = imported(workbook(fees=[["name", "paid"]], scores=[["Club night"], [], *rows]))
    assert (report.faults, tables(folder)) == ([], tables(imported(text)[1]))
    assert report.notes[0].endswith("sheet fees: this holds no records, so it is not read")


def test_a_fault_in_a_workbook_names_its_sheet_and_row(imported):
    rows = [["deal", "finish_order"], [1, "0 2"], [], [2, "0 9"]]
    (fault,) = imported(workbook(May=rows), game="guandan")[0].faults
    assert (fault.file.endswith("sheet May"), fault.line) == (True, 4)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (workbook(a=[["finish_order", "deal"], ["0 2", 1]])[:-200], "damaged"),
        (workbook(a=[["name", "paid"]]), "holds no deals"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "save it as .xlsx"),
        (b"[I 250304 09:15:00 server:71] Bot1 send {'actIndex': 2}\n", "in no known format"),
    ],
    ids=["cut", "no sheet", "xls", "server log"],
)
def test_files_that_are_no_records(imported, content, words):
    with pytest.raises(InputError, match=words):
        imported(content, game="guandan")


@pytest.mark.slow
def test_a_workbook_goes_out_and_in_and_names_stay_text(imported, tmp_path):
    _, folder = imported(sample("guandan-evening.paipu").replace("Ana", "=1+1").replace("Li Wei", "007"))
    out = tmp_path / "deals.xlsx"
    assert analytics.export(folder, out) == analytics.export(folder, out) == 2
    cells = [cell for row in openpyxl.load_workbook(out).active for cell in row]
    assert {cell.data_type for cell in cells if cell.value in ("=1+1", "007")} == {"s"}
    assert tables(imported(out.read_bytes())[1]) == tables(folder)


@pytest.mark.parametrize("name", ["a.json", "a.xls", "a.PARQUET", "a.html", "a.zip", "a.xlsx.gz"])
def test_an_ending_that_names_another_format_is_refused(runs, tmp_path, name):
    with pytest.raises(InputError, match="named like"):
        analytics.export(runs["paoyao"], tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_a_bad_file_in_a_zip_costs_only_itself(imported):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("read me.txt", "Our games")
        archive.writestr("bad.paipu", "[paipu 9]")
        archive.writestr("may/evening.paipu", sample("guandan-evening.paipu"))
    report, _ = imported(file.getvalue())
    assert (report.deals, [fault.file.rpartition("/")[2] for fault in report.faults]) == (2, ["bad.paipu"])
    assert "read me.txt: this holds no records" in report.notes[0]


def forget_the_end(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"count": None, "shards": []}))


@pytest.mark.slow
@pytest.mark.parametrize("harm", [forget_the_end, lambda folder: next(folder.glob("plays/*")).write_text("")])
def test_a_killed_or_damaged_import_can_be_run_again(tmp_path, harm):
    files, out = SAMPLES / "guandan-evening.paipu", tmp_path / "out"
    simulator.import_records(files, out)
    whole = tables(out)
    harm(out)
    with pytest.raises(InputError, match="already holds"):
        simulator.import_records(SAMPLES / "paoyao-deals.paipu", out)
    assert simulator.import_records(files, out).deals == 2
    assert (tables(out), analytics.verify(out).ok) == (whole, True)
    with pytest.raises(InputError, match="already holds"):
        simulator.import_records(files, out)


@pytest.mark.slow
def test_numpy_scalars_paths_and_open_datasets(runs, tmp_path):
    with analytics.open(runs["paoyao"]) as run:
        assert analytics.export(run, tmp_path / "one.paipu", deal=np.uint8(1)) == 1
        assert analytics.verify(run, sample=np.int8(2), seed=np.uint64(7)).ok
    files = np.array([str(tmp_path / "one.paipu")])
    assert simulator.import_records(files, tmp_path / "out", rules={"deals_per_match": np.int8(4)}).deals == 1


@pytest.mark.parametrize("wrong", [None, 3, b"x", [1], {"a": 1}, 2.5], ids=repr)
def test_wrong_types_are_bad_input(runs, tmp_path, wrong):
    file, out, run = SAMPLES / "paoyao-deals.paipu", tmp_path / "out", runs["paoyao"]
    calls = [
        lambda: simulator.import_records(wrong, out),
        lambda: simulator.import_records(file, wrong),
        lambda: analytics.export(wrong, out),
        lambda: analytics.export(run, wrong),
        lambda: analytics.verify(wrong),
    ]
    if wrong not in (None, 3):
        calls += [
            lambda: simulator.import_records(file, out, game=wrong),
            lambda: simulator.import_records(file, out, rules=wrong),
            lambda: simulator.import_records(file, out, encoding=wrong),
            lambda: analytics.export(run, out, deal=wrong),
            lambda: analytics.verify(run, sample=wrong),
            lambda: analytics.verify(run, seed=wrong),
        ]
    for call in calls:
        with pytest.raises(InputError):
            call()
    assert not out.exists()


def rename_a_player(folder):
    file = next(folder.glob("seats/*"))
    seats = pd.read_parquet(file)
    seats.assign(player="Ana").to_parquet(file)


def cut_the_plays(folder):
    next(folder.glob("plays/*")).write_text("")


@pytest.mark.parametrize(
    ("harm", "file"),
    [
        (cut_the_plays, "guandan-turns.csv"),
        (cut_the_plays, "guandan-score-sheet.csv"),
        (forget_the_end, "guandan-score-sheet.csv"),
        (rename_a_player, "guandan-evening.paipu"),
    ],
)
def test_a_broken_import_gives_way_to_no_other_rows(tmp_path, harm, file):
    simulator.import_records(SAMPLES / "guandan-evening.paipu", tmp_path)
    harm(tmp_path)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="already holds a dataset, unfinished or damaged"):
        simulator.import_records(SAMPLES / file, tmp_path, game="guandan")
    assert snapshot(tmp_path) == before
