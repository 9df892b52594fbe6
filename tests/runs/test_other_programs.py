"""Other programs read a dataset's files, also while it is being written."""

import os
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import simulator
from analytics.cli import run
from simulator.files import atomic
from tests.support import ROOT, assert_same_rows, in_duckdb_1, recorded


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A Parquet file of each table, simulated and imported, and saved results of queries."""
    folder = tmp_path_factory.mktemp("parquet")
    for game, records in (("guandan", "guandan-evening.paipu"), ("paoyao", "paoyao-deals.paipu")):
        simulator.simulate(game, matches=3, bots="greedy", out=folder / game)
        simulator.import_records(ROOT / "data" / "records" / records, folder / f"imported-{game}")
    query = "select *, row_number() over () n, (row_number() over ()) / 7 x, uuid()::text u from positions"
    assert run(["sql", str(folder / "guandan"), query, "--out", str(folder / "result.parquet")]) == 0
    return sorted(folder.rglob("*.parquet"))


def test_files_have_only_encodings_that_every_reader_knows(files):
    encodings = set()
    for file in files:
        row_group = pq.read_metadata(file).row_group(0)
        for column in range(row_group.num_columns):
            encodings |= set(row_group.column(column).encodings)
    assert "PLAIN" in encodings and encodings <= {"PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "RLE"}


def rows_by_pyarrow(file):
    return [list(row.values()) for row in pq.read_table(file).to_pylist()]


@pytest.mark.slow
def test_duckdb_1_reads_the_same_rows(files):
    for file in files:
        assert in_duckdb_1(file.parent, f"from '{file.name}'") == rows_by_pyarrow(file), file


@pytest.mark.slow
def test_fastparquet_reads_the_same_rows(files):
    import fastparquet

    for file in files:
        frame = fastparquet.ParquetFile(file).to_pandas().astype(object)
        assert frame.where(frame.notna(), None).to_numpy().tolist() == rows_by_pyarrow(file), file


@pytest.mark.slow
@pytest.mark.parametrize("denials", [3, float("inf")], ids=["briefly", "throughout"])
def test_a_reader_of_the_manifest_does_not_stop_a_run(tmp_path, monkeypatch, denials):
    """Windows denies renaming over a file that is open."""
    denied = []

    def replace_as_on_windows(draft, path):
        if Path(path).name == "manifest.json" and len(denied) < denials:
            denied.append(path)
            raise PermissionError(13, "Access is denied")
        replace(draft, path)

    replace = os.replace
    simulator.deal("paoyao", 5, tmp_path / "unread")
    simulator.deal("paoyao", 2, tmp_path / "read")
    monkeypatch.setattr(os, "replace", replace_as_on_windows)
    monkeypatch.setattr(atomic, "SECONDS_OF_PATIENCE", 0.1)
    with (tmp_path / "read" / "manifest.json").open("rb"):
        simulator.deal("paoyao", 5, tmp_path / "read")
    assert denied and recorded(tmp_path / "read") == 5
    assert_same_rows(tmp_path / "unread", tmp_path / "read")
    assert not list(tmp_path.rglob("*.unfinished"))
