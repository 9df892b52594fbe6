import json
import time

import pytest

import analytics
import simulator
from simulator.dataset.folder import Folder
from simulator.dataset.lock import LEASE_SECONDS, LOCK
from tests.support import assert_same_rows, free_port, recorded, start_paipu, wait_until

pytestmark = pytest.mark.slow

RUN = {"game": "guandan", "matches": 20, "bots": "greedy"}


@pytest.mark.parametrize("name", ["as-in-oss", "a b/r[1]/seat=9/it's 牌谱"])
def test_a_dataset_is_written_read_and_repaired(bucket, name, tmp_path):
    url = f"{bucket}/{name}"
    simulator.simulate(**RUN, out=tmp_path)
    simulator.simulate(**RUN, out=url)
    assert_same_rows(tmp_path, url)
    with analytics.open(url) as run:
        assert run.sql("from duckdb_extensions() where loaded and extension_name = 'httpfs'").fetchall() == []
    folder = Folder(url)
    file = min(folder.listing("plays"))
    folder.write(file, folder.read(file)[::-1])
    with pytest.raises(simulator.InputError, match=file):
        analytics.open(url)
    simulator.simulate(**RUN, out=url)
    assert_same_rows(tmp_path, url)
    assert analytics.verify(url, sample=5).faults == []


def test_a_killed_run_is_carried_on(bucket, tmp_path):
    command, url = ["simulate", "paoyao", "--deals", 160_000, "--out"], f"{bucket}/run"
    process = start_paipu(*command, url)
    wait_until(lambda: recorded(url) or process.poll() is not None)
    with pytest.raises(simulator.InputError, match="another run is writing"):
        simulator.simulate("paoyao", deals=160_000, out=url)
    process.kill()
    process.wait()
    with pytest.warns(analytics.PartialDatasetWarning):
        analytics.open(url)
    for place in (url, tmp_path):
        assert start_paipu(*command, place).wait() == 0
    assert_same_rows(tmp_path, url)


def test_another_machines_lease_blocks_until_it_lapses(bucket):
    folder = Folder(f"{bucket}/run")
    folder.write(LOCK, json.dumps({"host": "elsewhere", "pid": 1, "time": time.time()}).encode())
    with pytest.raises(simulator.InputError, match="from elsewhere"):
        simulator.deal("paoyao", 1, folder.shown)
    folder.write(
        LOCK, json.dumps({"host": "elsewhere", "pid": 1, "time": time.time() - LEASE_SECONDS - 1}).encode()
    )
    simulator.deal("paoyao", 1, folder.shown)
    assert sorted(folder.listing()) == ["hands", "manifest.json", "views.sql"]


def test_a_store_that_refuses_gives_one_line(bucket):
    process = start_paipu("deal", "paoyao", "--deals", 1, "--out", "s3://no-such-bucket/run")
    said = process.communicate()[1]
    assert (process.returncode, said.count("\n")) == (2, 1)


def test_an_endpoint_that_is_dead_gives_one_line(bucket, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    process = start_paipu("sql", f"{bucket}/run", "select 1")
    said = process.communicate()[1]
    assert (process.returncode, said.count("\n")) == (2, 1)
    assert "cannot reach" in said
