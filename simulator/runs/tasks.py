"""Playing one shard. This is what runs on a worker, whether it is a thread or a machine."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from simulator.dataset.arrow import as_numpy, detached
from simulator.dataset.folder import Folder
from simulator.dataset.lock import Claim
from simulator.dataset.manifest import MANIFEST, Shard
from simulator.dataset.shards import ShardWriter
from simulator.dataset.writer import save_apart
from simulator.errors import BotError, InputError
from simulator.language import Message, say
from simulator.runs.job import Job
from simulator.runs.outcomes import unit_outcomes
from simulator.runs.simulation import Simulation

if TYPE_CHECKING:
    from simulator.bots.remote.server import Clients

RowsByTable = dict[str, pa.Table]


@dataclass(frozen=True)
class Task:
    """Playing the units (deals or matches) of a job from `start` up to `stop`. With a `folder`, it is a shard."""

    job: Job
    start: int
    stop: int
    folder: Folder | None = None
    wants_outcomes: bool = False
    """Whether its result has the counts of `unit_outcomes`."""
    label: int = 0
    """Tells apart the results of several jobs."""
    script: np.ndarray | None = None
    """The setups of the deals to play, where they do not come from the seed."""

    def part(self, start: int, stop: int) -> "Task":
        """A task for some of the units of this one, which must start at 0."""
        script = None if self.script is None else self.script[start:stop]
        return replace(self, start=start, stop=stop, script=script)


@dataclass(frozen=True)
class TaskResult:
    """The units from `start` up to `stop` are done: fewer than the task's, after an error or an interruption."""

    start: int
    stop: int
    label: int
    shard: Shard | None
    outcomes: np.ndarray | None
    error: BaseException | None


@dataclass(frozen=True)
class RunContext:
    """What a thread shares with the run that started it."""

    stopping: threading.Event
    advance: Callable[[int], None]
    """Takes the number of units just finished, for the progress bar."""
    clients: "Clients | None"
    claim: Claim


def run_on_cluster(task: Task) -> TaskResult:
    """Play a task on a cluster's worker, which shares nothing with the run."""
    _check_worker(task)
    return RunningTask(task, RunContext(threading.Event(), lambda units: None, None, Claim())).run()


class RunningTask:
    """A task under way. Its result comes from `run`, or from `cut_short` in another thread."""

    def __init__(self, task: Task, context: RunContext) -> None:
        self._task = task
        self._context = context
        self._simulation: Simulation | None = None
        self._writer: ShardWriter | None = None
        self._outcomes: list[np.ndarray] = []
        self._unfinished_match: RowsByTable = {}
        self._result: TaskResult | None = None
        self._is_finishing = False

    def run(self) -> TaskResult:
        """Play to the end of the task, or until the run stops. A user's error is returned, not raised."""
        task, context = self._task, self._context
        error: BaseException | None = None
        self._writer = ShardWriter(task.folder, task.job.recipe, task.start) if task.folder else None
        self._simulation = simulation = Simulation(
            task.job, task.start, task.stop, task.script, context.clients
        )
        with simulation.lock:
            try:
                while not context.stopping.is_set() and simulation.unit < task.stop:
                    if simulation.is_full:
                        self._take_rows(simulation)
                    before = simulation.unit
                    simulation.play_a_little(context.stopping.is_set)
                    context.advance(simulation.unit - before)
            except (InputError, KeyboardInterrupt) as caught:
                error = caught
            return self._finish(simulation, error)

    def cut_short(self, seconds: float) -> TaskResult | None:
        """Finish with the deals that are done, without waiting for a bot. `stopping` must be set.

        Return None if the playing thread does not pause within `seconds`.
        """
        simulation = self._simulation
        if simulation is None or not simulation.lock.acquire(timeout=seconds):
            return None
        try:
            return self._result if self._is_finishing else self._finish(simulation, None)
        finally:
            simulation.lock.release()

    def _take_rows(self, simulation: Simulation) -> None:
        """Empty the simulation's buffers into the shard and the outcomes."""
        rows = _joined(self._unfinished_match, simulation.take_rows(lent=True))
        finished, self._unfinished_match = _split_off_match(rows, simulation.first_unfinished_deal_id)
        if self._writer:
            self._writer.add(finished, at_once=["plays"])
        if self._task.wants_outcomes:
            self._outcomes.append(unit_outcomes(self._task.job.recipe, finished))

    def _finish(self, simulation: Simulation, error: BaseException | None) -> TaskResult:
        """Write the shard and make the result, once only."""
        if self._result is None:
            self._is_finishing = True
            task = self._task
            stop = simulation.unit
            self._take_rows(simulation)
            self._context.claim.confirm()
            shard = self._writer.finish(stop) if self._writer and stop > task.start else None
            if (
                isinstance(error, BotError)
                and self._context.clients
                and task.folder
                and self._unfinished_match
            ):
                _save_broken_match(task, self._unfinished_match, error)
            outcomes = np.concatenate(self._outcomes) if self._outcomes else None
            self._result = TaskResult(task.start, stop, task.label, shard, outcomes, error)
        return self._result


def _check_worker(task: Task) -> None:
    """Refuse a worker that joined with another engine, or that cannot reach the dataset's folder."""
    wanted = task.job.recipe.engine_version
    own = task.job.game.engine_version
    if wanted != own:
        raise InputError(
            Message(
                "a worker has engine version {own}, not {wanted}; install the same paipu everywhere",
                own=own,
                wanted=wanted,
            )
        )
    if task.folder:
        check_worker_sees(task.folder)


def check_worker_sees(folder: Folder) -> None:
    """Refuse to work on a dataset that this machine cannot reach."""
    if not folder.fs.exists(folder.path(MANIFEST)):
        raise InputError(
            Message(
                "a worker cannot see {folder}; write to a shared disk or an s3:// URL",
                folder=folder.shown,
            )
        )


def _joined(earlier: RowsByTable, later: RowsByTable) -> RowsByTable:
    return {
        name: pa.concat_tables([earlier[name], rows]) if name in earlier else rows
        for name, rows in later.items()
    }


def _split_off_match(batch: RowsByTable, first_unfinished_id: int | None) -> tuple[RowsByTable, RowsByTable]:
    """Part the rows of finished matches from those of the one under way, so that a shard can end at any time."""
    if first_unfinished_id is None:
        return batch, {}
    finished = dict(batch)
    unfinished = {}
    for name, rows in batch.items():
        if "deal_id" in rows.column_names:
            cut = sum(
                int(np.searchsorted(as_numpy(ids), first_unfinished_id)) for ids in rows["deal_id"].chunks
            )
            finished[name] = rows.slice(0, cut)
            unfinished[name] = detached(rows.slice(cut))
    return finished, unfinished


def _save_broken_match(task: Task, deals: RowsByTable, error: BotError) -> None:
    """Save the finished deals of a broken match as a dataset of their own, as remote play cannot be repeated."""
    assert task.folder is not None
    folder = save_apart(task.folder, task.job.recipe, deals)
    error.add_note(
        say(
            "The broken match's {n} finished deals are kept in {folder}.",
            n=deals["deals"].num_rows,
            folder=folder.shown,
        )
    )
