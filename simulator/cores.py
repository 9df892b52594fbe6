"""Counting this machine's cores, and sharing work among threads or processes.

`workers` means the same wherever a user gives it: the most cores that are kept busy.
"""

import math
import os
import pickle
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import loky
from threadpoolctl import threadpool_limits

from simulator.errors import whole_number
from simulator.language import Message

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_WORKERS = 4096

SECONDS_BEFORE_PROCESSES = 2.0
"""So much work is done in the calling process first, since a worker process takes about as long to start."""

_IDLE_SECONDS = 60
"""An idle worker process ends after this long, so that none outlives a parent that was killed."""

_DO_PICKLED_WORK = "import pickle, sys; pickle.load(open(sys.argv[1], 'rb'))()"

_STARTING_PROCESSES = threading.Lock()

_POOLS_ENDED: ContextVar[list[threading.Event]] = ContextVar("pools_ended")
"""In a pool's thread: whether its pool has ended, and the same for each pool in which that one is nested."""


def worker_count(workers: int | None) -> int:
    """Check the number of workers that a user gave. None means one for each core.

    Only the cores that this process may use are counted, by its affinity and its container's quota.
    """
    if workers is None:
        return loky.cpu_count()
    return whole_number(Message("the number of workers"), workers, 1, MOST_WORKERS)


class _BlasLimit:
    """Counts the blocks that hold BLAS to one thread, as the limit is the whole process's and blocks overlap."""

    lock = threading.Lock()
    holders = 0
    limits: Any = None


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold NumPy's linear algebra to one thread, within a block or a decorated function.

    BLAS would start a thread for each core, whatever `workers` says, and those threads spin while they wait.
    """
    import numpy  # noqa: F401 (Only a library that is loaded can be limited.)

    with _BlasLimit.lock:
        if not _BlasLimit.holders:
            _BlasLimit.limits = threadpool_limits(1, user_api="blas")
        _BlasLimit.holders += 1
    try:
        yield
    finally:
        with _BlasLimit.lock:
            _BlasLimit.holders -= 1
            if not _BlasLimit.holders:
                _BlasLimit.limits.restore_original_limits()


@contextmanager
def thread_pool(workers: int | None, *, wait: bool = True) -> Iterator[Executor]:
    """A pool of `workers` threads, with BLAS held to one thread meanwhile.

    When the block ends, tasks that have not started are dropped. Running ones are awaited if `wait` is set.
    """
    has_ended = threading.Event()
    pool = ThreadPoolExecutor(
        worker_count(workers), "paipu", _POOLS_ENDED.set, ([*_POOLS_ENDED.get(()), has_ended],)
    )
    with one_blas_thread():
        try:
            yield pool
        finally:
            has_ended.set()
            pool.shutdown(wait=wait, cancel_futures=True)


def check_stopped() -> None:
    """Raise `CancelledError` in a pool's thread whose result nobody awaits, as after Ctrl-C or an error.

    A long task calls this between its steps. In any other thread it does nothing.
    """
    if any(has_ended.is_set() for has_ended in _POOLS_ENDED.get(())):
        raise CancelledError


def map_in_threads(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None
) -> Generator[Result, None, None]:
    """Like `map`, on `workers` threads. For work that releases the GIL: kernels, NumPy, Arrow and DuckDB.

    Results come in order, and only a few tasks are taken ahead. Close the generator to stop early.
    """
    threads = worker_count(workers)
    with thread_pool(threads) as pool:
        yield from results_in_order(lambda task: pool.submit(work, task), tasks, threads)


def map_in_processes(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None
) -> Generator[Result, None, None]:
    """Like `map_in_threads`, for work in plain Python, at which threads would take turns.

    The work starts in this process. If it lasts, it moves to as many processes as can be kept busy, judged by
    how long a task takes to do and to make.
    """
    most = worker_count(workers)
    remaining = iter(tasks)
    yield from map(work, islice(remaining, 1))  # The first task may load the engine, so it is not timed.
    seconds_making = seconds_working = 0.0
    asked_at = time.perf_counter()
    for task in remaining:
        made_at = time.perf_counter()
        seconds_making += made_at - asked_at
        if most > 1 and seconds_working >= SECONDS_BEFORE_PROCESSES:
            kept_busy = math.ceil(seconds_working / max(seconds_making, 1e-6))
            yield from _map_in_new_processes(work, chain([task], remaining), min(max(kept_busy, 1), most))
            return
        result = work(task)
        seconds_working += time.perf_counter() - made_at
        yield result
        asked_at = time.perf_counter()


@contextmanager
def in_background(work: Callable[[], Result]) -> Iterator[Callable[[], Result | None]]:
    """Start `work` in a new process, and yield a function that waits for its result. The end of the block kills it.

    A pool's workers cannot be stopped in the middle of a long task. This process is silent, and its result is None
    if it fails or never starts, so it suits only work that the caller can then do itself.
    """
    import cloudpickle

    with ExitStack() as stack:
        try:
            folder = Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix="paipu-", ignore_cleanup_errors=True))
            )
            (folder / "work").write_bytes(cloudpickle.dumps(partial(_work_in, folder, work)))
            with current_folder_hidden():
                process = subprocess.Popen(
                    [sys.executable, "-c", _DO_PICKLED_WORK, folder / "work"],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                )
        except OSError:
            yield lambda: None
            return
        stack.callback(process.wait)
        stack.callback(process.kill)
        yield partial(_result_of, process, folder)


def _work_in(folder: Path, work: Callable[[], object]) -> None:
    """Do the work of `in_background`. Its temporary files go in `folder` too, so that a kill leaves none behind."""
    import cloudpickle

    tempfile.tempdir = str(folder)
    (folder / "result").write_bytes(cloudpickle.dumps(work()))


def _result_of(process: subprocess.Popen[bytes], folder: Path) -> Any:
    while process.poll() is None:
        time.sleep(0.02)  # On Windows, `wait` would not answer Ctrl-C or a notebook's interrupt.
    return None if process.returncode else pickle.loads((folder / "result").read_bytes())


@contextmanager
def current_folder_hidden() -> Iterator[None]:
    """A Python process that is started within this block imports nothing from the current folder.

    That folder may be a dataset that somebody sent, with a `random.py` in it. Python would put it first on the
    new process's path, and loky hands on this process's own path, which has it in a notebook.
    """
    with _STARTING_PROCESSES:
        settings = _import_settings()
        old_settings = {name: os.environ[name] for name in settings if name in os.environ}
        old_path, sys.path = sys.path, _path_without_current_folder()
        os.environ.update(settings)
        try:
            yield
        finally:
            sys.path = old_path
            for name in settings:
                del os.environ[name]
            os.environ.update(old_settings)


def _import_settings() -> dict[str, str]:
    """The environment variables that keep the current folder off a new process's path."""
    return {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(_path_without_current_folder())}


def _path_without_current_folder() -> list[str]:
    """`sys.path`, less the current folder unless paipu or Python itself is installed there."""
    installations = [str(Path(__file__).parents[1]), *sysconfig.get_paths().values()]
    hidden = {os.path.realpath(os.curdir)} - {os.path.realpath(folder) for folder in installations}
    return [os.path.abspath(entry) for entry in sys.path if os.path.realpath(entry) not in hidden]


def _map_in_new_processes(
    work: Callable[[Task], Result], tasks: Iterable[Task], processes: int
) -> Iterator[Result]:
    # Unlike multiprocessing, loky does not run the user's script again in each worker.
    with current_folder_hidden():
        pool = loky.ProcessPoolExecutor(
            processes,
            timeout=_IDLE_SECONDS,
            # Ctrl-C is the parent's to answer.
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
            # loky's own thread replaces a worker that has ended, outside this block.
            env={**_import_settings(), "OPENBLAS_NUM_THREADS": "1"},
        )

    def submit(task: Task) -> Future[Result]:
        with current_folder_hidden():  # Workers are started when there is work for them.
            return pool.submit(work, task)

    try:
        yield from results_in_order(submit, tasks, processes)
    finally:
        # Tasks are short. Killing the workers would leave the pool's feeding thread blocked for good.
        pool.shutdown()


def results_in_order(
    submit: Callable[[Task], Future[Result]], tasks: Iterable[Task], workers: int
) -> Iterator[Result]:
    """Submit the tasks and yield their results, with about two tasks under way for each worker."""
    under_way: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            under_way.append(submit(task))
            if len(under_way) > 2 * workers:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        for future in under_way:
            future.cancel()
