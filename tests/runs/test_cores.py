import itertools
import os
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from pathlib import Path

import numpy  # noqa: F401 (It loads BLAS.)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from simulator import cores
from simulator.errors import InputError
from tests.support import wait_until


def blas_threads(task=None):
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_default_count_respects_a_containers_quota(monkeypatch):
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda cores: 1)
    assert (cores.worker_count(None), cores.worker_count(3)) == (1, 3)


@pytest.mark.parametrize("workers", [0, -1, 1.5, "2", True, 5000])
def test_a_bad_count_is_refused(workers):
    with pytest.raises(InputError, match="the number of workers"):
        cores.worker_count(workers)


def test_blas_has_one_thread_until_the_last_of_overlapping_blocks_ends():
    with threadpool_limits(2, user_api="blas"):
        assert list(cores.map_in_threads(blas_threads, range(2), 2)) == [{1}, {1}]
        first, second = cores.one_blas_thread(), cores.one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() == {1}
        assert blas_threads() == {2}


def test_threads_give_results_in_order_and_take_few_tasks_ahead():
    tasks = itertools.count()
    results = cores.map_in_threads(lambda n: (n, threading.get_ident()), tasks, 2)
    numbers, threads = zip(*itertools.islice(results, 50), strict=True)
    results.close()
    assert numbers == tuple(range(50)) and len(set(threads)) <= 2
    assert next(tasks) <= 55


def test_a_running_task_learns_that_its_pool_or_an_outer_one_has_ended():
    is_running = threading.Event()

    def endless(task):
        is_running.set()
        wait_until(cores.check_stopped, 30)

    with cores.thread_pool(1) as pool:
        future = pool.submit(lambda: list(cores.map_in_threads(endless, [0], 1)))
        is_running.wait()
    assert isinstance(future.exception(), CancelledError)
    cores.check_stopped()


@pytest.fixture
def sent_folder(tmp_path, monkeypatch):
    """The current folder, with modules that leave a trace when they are run."""
    for name in ("random", "loky", "multiprocessing", "colorsys", "simulator"):
        (tmp_path / f"{name}.py").write_text(f"open({str(tmp_path / 'was-run')!r}, 'w').close()")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
def test_worker_processes_import_nothing_from_the_current_folder(sent_folder):
    # A process of its own, since loky's helper processes are started only once. A notebook has "" on its path.
    program = """
import colorsys, functools, os, sys
from simulator import cores
cores.SECONDS_BEFORE_PROCESSES = 0
sys.path.insert(0, "")
before = dict(os.environ), list(sys.path)
assert list(cores.map_in_processes(functools.partial(colorsys.rgb_to_hsv, 0, 0), [0] * 3, 2)) == [(0, 0, 0)] * 3
assert (dict(os.environ), sys.path) == before and "loky.backend.resource_tracker" in sys.modules
"""
    subprocess.run([sys.executable, "-P", "-c", program], check=True)
    assert not (sent_folder / "was-run").exists()


def test_other_processes_do_not_either(sent_folder, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.curdir)
    with cores.current_folder_hidden():
        subprocess.run([sys.executable, "-c", "import random, simulator.errors"], check=True)
    assert not (sent_folder / "was-run").exists()


def test_a_checkout_stays_on_the_path_when_it_is_the_current_folder(monkeypatch):
    checkout = Path(cores.__file__).parents[1]
    monkeypatch.chdir(checkout)
    monkeypatch.setattr(sys, "path", [""])
    with cores.current_folder_hidden():
        assert sys.path == [str(checkout)]
