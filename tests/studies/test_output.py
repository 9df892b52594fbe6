"""What the commands print and save: on Windows, in workbooks, and when they are interrupted."""

import json
import os
import signal
import subprocess

import openpyxl
import pytest

import analytics
import simulator
from analytics.cli import run as paipu
from tests.support import PAIPU, start_paipu, wait_until


def printed(encoding, *arguments):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    done = subprocess.run([*PAIPU, *map(str, arguments)], env=environment, capture_output=True, check=True)
    return done.stdout.decode(encoding)


@pytest.mark.parametrize("encoding", ["cp936", pytest.param("cp1252", marks=pytest.mark.slow)])
def test_a_code_page_gets_stand_ins_for_what_it_lacks(matches, encoding):
    query = "select '♠−ü掼' as text"
    assert "Guandan" in printed(encoding, "--help")
    assert "S-ü" in printed(encoding, "sql", matches["paoyao"], query)
    found = json.loads(printed(encoding, "sql", matches["paoyao"], query, "--format", "json"))
    assert found == [{"text": "♠−ü掼"}]


@pytest.mark.slow
def test_wildcards_are_expanded_in_paths_and_not_in_queries(tmp_path):
    for name in ("run-a", "run-b"):
        simulator.deal("paoyao", 1, tmp_path / "[x]" / name)
    query = "select count(*) as hands, '%PATH%' as text from hands"
    found = printed("utf-8", "sql", tmp_path / "[x]" / "run-*", query, "--format", "json")
    assert json.loads(found) == [{"hands": 8, "text": "%PATH%"}]


def test_saved_rows_open_in_a_spreadsheet_as_they_are(matches, tmp_path):
    for ending in ("csv", "xlsx"):
        query = "select '=1+1' as text, '掼蛋' as game, 0.25 as share"
        assert paipu(["sql", str(matches["paoyao"]), query, "--out", str(tmp_path / f"rows.{ending}")]) == 0
    assert (tmp_path / "rows.csv").read_bytes().startswith(b"\xef\xbb\xbftext,")
    cells = openpyxl.load_workbook(tmp_path / "rows.xlsx")["result"][2]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), ("掼蛋", "s"), (0.25, "n")]


@pytest.mark.slow
def test_a_study_is_saved_with_a_sheet_for_each_table(matches, tmp_path):
    assert paipu(["study", "bombs", str(matches["paoyao"]), "--out", str(tmp_path / "bombs.xlsx")]) == 0
    book, found = openpyxl.load_workbook(tmp_path / "bombs.xlsx"), analytics.study("bombs", matches["paoyao"])
    assert book.sheetnames == list(found)
    assert book["dealt"]["C2"].value == pytest.approx(found["dealt"]["estimate"][0])


@pytest.mark.parametrize(
    "words",
    [("sql", "DIR", "select 1"), ("study", "bombs", "DIR"), ("report", "DIR"), ("compare", "DIR", "DIR")],
)
def test_an_ending_that_names_another_format_is_refused(matches, tmp_path, words):
    arguments = [str(matches["paoyao"]) if word == "DIR" else word for word in words]
    assert paipu([*arguments, "--out", str(tmp_path / "result.pdf")]) == 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize("command", ["sql", "compare"])
def test_ctrl_c_stops_a_long_query_without_a_traceback(matches, tmp_path, command):
    endless = "select 0 as deal_id, sum(hash(range)) as total from range(1000000000000)"
    started, folder = tmp_path / "started.csv", matches["paoyao"]
    query = f"copy (select 1) to '{started}'; {endless}"
    process = start_paipu(command, folder, *([] if command == "sql" else [folder, "--query"]), query)
    try:
        wait_until(started.exists)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("Interrupted.\n", 130)
    finally:
        process.kill()
