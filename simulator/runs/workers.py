"""Handing tasks to local threads or to a Dask cluster."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from simulator.bots.kinds import prints_diverted
from simulator.dataset.lock import Claim
from simulator.errors import InputError
from simulator.runs.cluster import connected
from simulator.runs.cores import thread_pool, worker_count
from simulator.runs.job import Job
from simulator.runs.orders import report_rarity
from simulator.runs.placement import Placement
from simulator.runs.progress import Progress
from simulator.runs.simulation import Simulation
from simulator.runs.tasks import Link, Result, Task, Work, run_task

if TYPE_CHECKING:
    from simulator.bots.remote.server import Clients

_POLL_SECONDS = 0.2
_SECONDS_TO_WIND_DOWN = 1.2
_NO_FOLDER = Claim()


class Workers:
    """Open for a whole run, however many rounds of tasks it has.

    `jobs` are those that it will play, and `units` is the length of the run as remote clients are told it.
    """

    def __init__(self, placement: Placement, jobs: Sequence[Job], units: int = 0) -> None:
        self._placement, self._jobs, self._units = placement, jobs, units
        self._exits = ExitStack()
        self._clients: Clients | None = None
        self._executor: Executor
        self._slots: Callable[[], int]

    def __enter__(self) -> "Workers":
        with ExitStack() as exits:
            remote = [job for job in self._jobs if job.remote_places]
            if remote and (len(self._jobs) > 1 or self._placement.scheduler is not None):
                raise InputError(
                    "remote clients play one pairing on this machine: no cluster, pool or third bot"
                )
            # The jobs of one run are dealt alike.
            if self._jobs and self._jobs[0].is_to_order and self._jobs[0].recipe.where:
                report_rarity(self._jobs[0])
            if self._placement.scheduler is None:
                self._start_threads(exits)
            else:
                self._executor, self._slots = exits.enter_context(
                    connected(self._placement.scheduler, self._jobs)
                )
            if remote:
                from simulator.bots.remote.server import Clients

                job, listen, time_limit = remote[0], self._placement.listen, self._placement.time_limit
                self._clients = Clients(job.rules, job.remote_places, self._units, listen, time_limit)
                exits.enter_context(self._clients)
            self._exits = exits.pop_all()
        return self

    def __exit__(self, *details: Any) -> None:
        self._exits.__exit__(*details)

    def run(
        self,
        tasks: Iterable[Task],
        receive: Callable[[Result], None],
        progress: Progress,
        claim: Claim = _NO_FOLDER,
    ) -> None:
        """Pass each result to `receive` as it comes. On an error or Ctrl-C, threads hand in what they have."""
        local = self._placement.scheduler is None
        link = Link(threading.Event(), progress.advance, self._clients, claim)
        waiting, running = iter(tasks), dict[Future[Result], Work]()
        try:
            while True:
                for task in islice(waiting, max(2 * self._slots() - len(running), 0)):
                    work = Work(task, link)
                    running[self._executor.submit(work.run if local else partial(run_task, task))] = work
                if not running:
                    return
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    del running[future]
                    result = future.result()
                    receive(result)
                    if result.error:
                        raise result.error
                    progress.advance(0 if local else result.stop - result.start)
                claim.check()
                progress.refresh()
        except BaseException:
            link.stopping.set()
            progress.close()
            _wind_down(running, receive)
            raise

    def _start_threads(self, exits: ExitStack) -> None:
        exits.enter_context(prints_diverted(bot for job in self._jobs for bot in job.bots))
        for job in self._jobs:
            Simulation(job, 0, 0).compile()
        # Python bots take turns at the GIL anyway, and one thread spares their authors any locking.
        threads = worker_count(self._placement.workers) if all(job.is_compiled for job in self._jobs) else 1
        self._executor = exits.enter_context(thread_pool(threads, wait=False))
        self._slots = lambda: threads


def _wind_down(running: dict[Future[Result], Work], receive: Callable[[Result], None]) -> None:
    deadline = time.monotonic() + _SECONDS_TO_WIND_DOWN
    for future in [future for future in running if not future.cancel()]:
        if future.done():
            result = None if future.exception() else future.result()
        else:
            result = running[future].cut_short(max(deadline - time.monotonic(), 0))
        if result:
            receive(result)
