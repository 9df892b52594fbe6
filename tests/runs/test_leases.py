"""The lease on an object store, for which fsspec's store in memory stands in."""

import errno
import json
import time
import uuid

import pytest
from fsspec.implementations.memory import MemoryFileSystem

import simulator
from simulator.dataset import lock
from simulator.dataset.folder import Folder
from simulator.dataset.lock import LOCK, locked
from tests.support import assert_same_rows, recorded, wait_until


@pytest.fixture
def folder(monkeypatch):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.3)
    monkeypatch.setattr(lock, "SECONDS_FOR_RIVALS", 0)
    return Folder(f"memory://{uuid.uuid4().hex}")


def take_over(folder):
    folder.write(LOCK, json.dumps({"host": "elsewhere", "pid": 1, "id": "theirs", "time": 9e9}).encode())


class EndpointError(Exception):
    """As botocore's errors, this is no OSError."""


@pytest.mark.parametrize("request_name", ["pipe_file", "cat_file"])
def test_renewing_goes_on_after_any_error(folder, monkeypatch, request_name):
    failures = []

    def fail(*arguments, **options):
        failures.append(time.time())
        raise EndpointError

    with locked(folder):
        with monkeypatch.context() as outage:
            outage.setattr(MemoryFileSystem, request_name, fail)
            wait_until(lambda: len(failures) >= 2, 30)
        wait_until(lambda: json.loads(folder.read(LOCK))["time"] > failures[-1] + 0.01, 30)
    assert folder.listing() == {}


def test_a_writer_that_lost_its_lease_writes_nothing_more_and_leaves_the_new_lease(folder, monkeypatch):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 600)

    def bot(view):
        take_over(folder)
        return view.moves[-1]

    with pytest.raises(simulator.InputError, match="lost its lease") as caught:
        simulator.simulate("paoyao", deals=3, bots=bot, out=folder.shown)
    assert not hasattr(caught.value, "__notes__")
    assert recorded(folder.shown) == 0
    assert sorted(folder.listing()) == [LOCK, "manifest.json", "views.sql"]
    assert json.loads(folder.read(LOCK))["id"] == "theirs"


def test_the_loss_is_noticed_in_the_middle_of_a_shard(folder):
    moves = []

    def bot(view):
        take_over(folder)
        moves.append(time.sleep(0.02))
        return view.moves[-1]

    with pytest.raises(simulator.InputError, match="lost its lease"):
        simulator.simulate("paoyao", deals=50, bots=bot, out=folder.shown)
    assert len(moves) < 1000


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b'{"host": 1, "pid": null, "time": "soon"}'])
def test_a_damaged_lease_holds_nothing(folder, content):
    folder.write(LOCK, content)
    simulator.deal("paoyao", 1, folder.shown)
    assert recorded(folder.shown) == 1


@pytest.fixture(params=["refuses", "ignores"])
def no_conditional_writes(request, monkeypatch):
    def pipe_file(store, path, content, mode):
        if mode == "create" and request.param == "refuses":
            raise OSError(errno.ENOSYS, "A header you provided implies functionality that is not implemented")
        write(store, path, content)

    write = MemoryFileSystem.pipe_file
    monkeypatch.setattr(MemoryFileSystem, "pipe_file", pipe_file)


@pytest.mark.slow
def test_a_store_without_conditional_writes_takes_one_run_at_a_time(folder, no_conditional_writes, tmp_path):
    for out in (folder.shown, tmp_path):
        simulator.deal("paoyao", 3, out)
    assert_same_rows(tmp_path, folder.shown)
    with locked(folder), pytest.raises(simulator.InputError, match="another run is writing"):
        simulator.deal("paoyao", 4, folder.shown)


def test_there_a_run_gives_way_to_one_that_started_with_it(folder, no_conditional_writes, monkeypatch):
    monkeypatch.setattr(lock.time, "sleep", lambda seconds: take_over(folder))
    with pytest.raises(simulator.InputError, match="another run is writing"), locked(folder):
        pass
    assert json.loads(folder.read(LOCK))["id"] == "theirs"


def test_a_store_that_takes_no_writes_is_refused_before_any_play(folder, monkeypatch):
    def pipe_file(*arguments, **options):
        raise PermissionError("Access Denied")

    monkeypatch.setattr(MemoryFileSystem, "pipe_file", pipe_file)
    with pytest.raises(simulator.InputError, match=f"cannot write to {folder}: Access Denied"):
        simulator.simulate("paoyao", deals=3, bots=lambda view: pytest.fail("played"), out=folder.shown)
