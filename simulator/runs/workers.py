"""Handing tasks to local threads or to a Dask cluster."""

import threading
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from simulator.bots.kinds import prints_diverted
from simulator.cores import map_in_threads, results_in_order, thread_pool, worker_count
from simulator.dataset.lock import Claim
from simulator.errors import InputError
from simulator.kernels.compiler import compile_together
from simulator.language import Message
from simulator.runs.cluster import connected
from simulator.runs.job import Job
from simulator.runs.orders import report_rarity
from simulator.runs.placement import Placement
from simulator.runs.progress import Progress
from simulator.runs.simulation import Simulation, entries_of
from simulator.runs.tasks import RunContext, RunningTask, Task, TaskResult, run_on_cluster

if TYPE_CHECKING:
    from simulator.bots.remote.server import Clients

Item = TypeVar("Item")
Result = TypeVar("Result")

_POLL_SECONDS = 0.2
_TASKS_PER_THREAD = 2
_SECONDS_TO_WIND_DOWN = 1.2
_NO_CLAIM = Claim()


class Workers:
    """The threads or the cluster that play a run's tasks. It stays open for any number of calls of `run`.

    `jobs` are those that it will play, and `units` is the length of the run as remote clients are told it.
    """

    def __init__(self, placement: Placement, jobs: Sequence[Job], units: int = 0) -> None:
        self._placement = placement
        self._jobs = jobs
        self._units = units
        self._exits = ExitStack()
        self._clients: Clients | None = None
        self._executor: Executor
        self._count_threads: Callable[[], int]

    def __enter__(self) -> "Workers":
        with ExitStack() as exits:
            remote = [job for job in self._jobs if job.remote_places]
            if remote and (len(self._jobs) > 1 or self._placement.scheduler is not None):
                raise InputError(
                    Message("remote clients play one pairing on this machine: no cluster, pool or third bot")
                )
            # The jobs of one run are dealt alike.
            if self._jobs and self._jobs[0].is_to_order and self._jobs[0].recipe.where:
                report_rarity(self._jobs[0])
            if self._placement.scheduler is None:
                self._start_threads(exits)
            else:
                self._executor, self._count_threads = exits.enter_context(
                    connected(self._placement.scheduler, self._jobs)
                )
            if remote:
                self._await_clients(remote[0], exits)
            self._exits = exits.pop_all()
        return self

    def __exit__(self, *details: Any) -> None:
        self._exits.__exit__(*details)

    def run(
        self,
        tasks: Iterable[Task],
        receive: Callable[[TaskResult], None],
        progress: Progress,
        claim: Claim = _NO_CLAIM,
    ) -> None:
        """Play the tasks, and pass each result to `receive` as it comes.

        On an error or Ctrl-C, local threads still hand in the deals that they have finished.
        """
        is_local = self._placement.scheduler is None
        context = RunContext(threading.Event(), progress.advance, self._clients, claim)
        waiting = iter(tasks)
        running: dict[Future[TaskResult], RunningTask] = {}
        try:
            while True:
                room = _TASKS_PER_THREAD * self._count_threads() - len(running)
                for task in islice(waiting, max(room, 0)):
                    started = RunningTask(task, context)
                    play = started.run if is_local else partial(run_on_cluster, task)
                    running[self._executor.submit(play)] = started
                if not running:
                    return
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    del running[future]
                    result = future.result()
                    receive(result)
                    if result.error:
                        raise result.error
                    if not is_local:  # A thread reports its progress as it plays.
                        progress.advance(result.stop - result.start)
                claim.check()
                progress.refresh()
        except BaseException:
            context.stopping.set()
            progress.close()
            _wind_down(running, receive)
            raise

    def _await_clients(self, job: Job, exits: ExitStack) -> None:
        """Start the server that remote bots connect to."""
        from simulator.bots.remote.server import Clients

        placement = self._placement
        self._clients = Clients(
            job.rules, job.remote_places, self._units, placement.listen, placement.time_limit
        )
        exits.enter_context(self._clients)

    def _start_threads(self, exits: ExitStack) -> None:
        """Compile what the jobs need, and open a pool of threads."""
        exits.enter_context(prints_diverted(bot for job in self._jobs for bot in job.bots))
        compile_together([entry for job in self._jobs for entry in entries_of(job)], self._placement.workers)
        for job in self._jobs:
            Simulation(job, 0, 0)  # Seating the bots compiles those of users, and shows their faults.
        # Python bots take turns at the GIL anyway, and one thread spares their authors any locking.
        is_for_threads = all(job.is_for_threads for job in self._jobs)
        threads = worker_count(self._placement.workers) if is_for_threads else 1
        self._executor = exits.enter_context(thread_pool(threads, wait=False))
        self._count_threads = lambda: threads


def map_on_workers(
    work: Callable[[Item], Result], items: Iterable[Item], placement: Placement, job: Job
) -> Generator[Result, None, None]:
    """Like `map_in_threads`, on the placement's threads or on its cluster, whose workers must have the job's engine."""
    if placement.scheduler is None:
        yield from map_in_threads(work, items, placement.workers)
        return
    with connected(placement.scheduler, [job]) as (executor, count_threads):
        yield from results_in_order(lambda item: executor.submit(work, item), items, count_threads())


def _wind_down(running: dict[Future[TaskResult], RunningTask], receive: Callable[[TaskResult], None]) -> None:
    """Drop the tasks that have not started, and receive what the others have finished so far."""
    deadline = time.monotonic() + _SECONDS_TO_WIND_DOWN
    started = [future for future in running if not future.cancel()]
    for future in started:
        if future.done():
            result = None if future.exception() else future.result()
        else:
            result = running[future].cut_short(max(deadline - time.monotonic(), 0))
        if result:
            receive(result)
