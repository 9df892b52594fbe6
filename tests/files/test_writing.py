import gc
import gzip
import subprocess
import sys
from decimal import Decimal

import numpy as np
import openpyxl
import pytest

from simulator import InputError
from simulator.files import workbook
from simulator.files.atomic import text_draft_of
from simulator.files.workbook import write_workbook


def cells(path, sheet):
    return [(cell.value, cell.data_type) for cell in openpyxl.load_workbook(path)[sheet][2]]


def test_text_stays_text_in_a_workbook_and_numbers_stay_numbers(tmp_path):
    texts = ["=1+1", "#N/A", "007", "王芳", "a\nb"]
    numbers = [
        np.int8(3),
        np.float32(0.5),
        Decimal("1.5"),
        np.True_,
        float("nan"),
        10**17 + 1,
        [0, 2],
        "\x1b",
    ]
    write_workbook(tmp_path / "a.xlsx", {"one": ("abcde", [texts]), "two": ("abcdefgh", iter([numbers]))})
    assert cells(tmp_path / "a.xlsx", "one") == [(text, "s") for text in texts]
    values = [value for value, _ in cells(tmp_path / "a.xlsx", "two")]
    assert values == [3, 0.5, 1.5, True, None, "100000000000000001", "[0, 2]", "\\x1b"]


def test_a_workbook_is_replaced_only_until_its_user_saves_it(tmp_path):
    out = tmp_path / "a.xlsx"
    for value in (1, 2):
        write_workbook(out, {"one": (["n"], [[value]])}, "a test")
    openpyxl.load_workbook(out).save(out)
    with pytest.raises(InputError, match="something other than a test"):
        write_workbook(out, {"one": (["n"], [[3]])}, "a test")
    assert cells(out, "one") == [(2, "n")]


@pytest.mark.parametrize("rows", [[[1]] * 3, [["x" * 40_000]]], ids=["rows", "cell"])
def test_what_a_workbook_cannot_hold_is_refused(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    with pytest.raises(InputError, match="write CSV"):
        write_workbook(tmp_path / "a.xlsx", {"one": (["n"], rows)})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.xlsx", "a.PDF", "a.json.gz", "a.html.zip", "a.csv"])
def test_an_ending_that_names_another_format_is_refused(tmp_path, name):
    with (
        pytest.raises(InputError, match=r"end the name in \.html"),
        text_draft_of(tmp_path / name, ending=".html"),
    ):
        pass
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.html", "a.HTM", "a", "a.v2", "a.html.gz"])
def test_other_endings_are_written(tmp_path, name):
    with text_draft_of(tmp_path / name, ending=".html") as file:
        file.write("x")
    unpack = gzip.decompress if name.endswith(".gz") else bytes
    assert unpack((tmp_path / name).read_bytes()) == b"x"


def write(out, text, kind="a test"):
    with text_draft_of(out, kind) as file:
        file.write(text)


@pytest.mark.parametrize("name", ["a.csv", "a.html", "a.paipu.gz"])
def test_only_an_unchanged_file_of_the_same_kind_is_replaced(tmp_path, name):
    write(tmp_path / name, "first" * 1000)
    out = (tmp_path / name).rename(tmp_path / f"moved-{name}")
    write(out, "second" * 1000)
    for other_kind in ("a report", ""):
        with pytest.raises(InputError, match="name a new file"):
            write(out, "third", other_kind)
    edited = out.read_bytes()[:-1] + b"!"
    out.write_bytes(edited)
    with pytest.raises(InputError, match="exactly as paipu wrote it"):
        write(out, "third")
    assert (out.read_bytes(), list(tmp_path.iterdir())) == (edited, [out])


def test_a_file_that_is_saved_while_its_successor_is_written_stays(tmp_path):
    write(out := tmp_path / "a.txt", "first")
    with pytest.raises(InputError, match="exactly as paipu wrote it"), text_draft_of(out, "a test"):
        out.write_text("mine")
    assert out.read_text() == "mine"


def test_a_file_is_written_where_the_cache_cannot_be(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PAIPU_CACHE_DIR", str(tmp_path / "file"))
    write(tmp_path / "a.txt", "first")
    assert (tmp_path / "a.txt").read_text() == "first"


def test_the_draft_of_a_killed_process_is_removed_and_that_of_a_live_one_is_not(tmp_path):
    program = """
import sys
from simulator.files.atomic import text_draft_of
with text_draft_of(sys.argv[1]):
    print(flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    (tmp_path / ".mine.unfinished").touch()
    with subprocess.Popen([sys.executable, "-c", program, tmp_path / "killed"], **pipes) as writer:
        writer.stdout.readline()
        while_it_lives = set(tmp_path.iterdir())
        write(tmp_path / "a", "text")
        assert len(while_it_lives) == 3 and while_it_lives < set(tmp_path.iterdir())
        writer.kill()
    write(tmp_path / "a", "text")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".mine.unfinished", "a"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_workbook_on_a_full_disk_fails_once(tmp_path):
    (tmp_path / "a.xlsx").symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space left"):
        write_workbook(tmp_path / "a.xlsx", {"one": (["n"], [[1]])})
    gc.collect()
