"""What tests of every part need."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import analytics
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Manifest
from simulator.errors import InputError

ROOT = Path(__file__).parents[1]
# A test run in a shell's background ignores Ctrl-C, and its children would inherit that.
_AS_IN_A_TERMINAL = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
PAIPU = [sys.executable, "-c", f"{_AS_IN_A_TERMINAL}; from analytics.cli import main; main()"]

sends_ctrl_c = pytest.mark.skipif(
    sys.platform == "win32", reason="Windows sends Ctrl-C only to whole consoles"
)

guandan_is_slow = pytest.mark.parametrize("game", [pytest.param("guandan", marks=pytest.mark.slow), "paoyao"])
"""For a costly test of shared code: it runs on Paoyao every day, and on Guandan too among the slow tests."""


def all_rows(location):
    """Every view's rows, in a fixed order."""
    with analytics.open(location) as run:
        return {table: run.sql(f"from {table} order by all").to_arrow_table() for table in run.tables}


def assert_same_rows(one, other):
    ones, others = all_rows(one), all_rows(other)
    assert list(ones) == list(others)
    assert [table for table in ones if not ones[table].equals(others[table])] == []
    assert ones["hands"].num_rows > 0


def value(location, query):
    with analytics.open(location) as run:
        return run.sql(query).fetchall()[0][0]


def snapshot(folder):
    """Each file's bytes and time of change. Older releases of filelock touch the lock, so its time is left out."""
    return {
        path: (path.read_bytes(), None if path.name == ".lock" else path.stat().st_mtime_ns)
        for path in folder.rglob("*")
        if path.is_file()
    }


def start_paipu(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*PAIPU, *map(str, arguments)], **pipes, **options)


def in_duckdb_1(folder, *statements):
    """Run SQL in DuckDB 1.4 from `folder`, and return the last statement's rows as lists."""
    home = Path(sys.prefix) / "duckdb-1.4"
    assert home.is_dir(), f"run `make test-slow`, or pip install --target {home} 'duckdb==1.4.*'"
    program = """
import json, sys
sys.path.insert(0, sys.argv[1])
import duckdb
assert duckdb.__version__.startswith("1.4.")
for statement in json.load(sys.stdin):
    rows = duckdb.execute(statement).fetchall()
print(json.dumps(rows, default=str))
"""
    command = [sys.executable, "-c", program, home]
    return json.loads(subprocess.check_output(command, cwd=folder, input=json.dumps(statements), text=True))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def recorded(location):
    """How many deals or matches the manifest records, if there is one yet."""
    try:
        return Manifest.load(Folder(location)).done
    except InputError:
        return 0
