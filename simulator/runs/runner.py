"""Bringing a dataset up to its count, from whatever it already holds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from simulator.bots.kinds import keep_models
from simulator.dataset.folder import Folder
from simulator.dataset.health import find_damage
from simulator.dataset.lock import LeaseLost
from simulator.dataset.writer import DatasetWriter, existing_manifest, writing
from simulator.errors import BotError, ClientError
from simulator.language import say
from simulator.runs.job import Job
from simulator.runs.placement import Placement
from simulator.runs.plan import check_space, missing_ranges, shard_units
from simulator.runs.progress import Progress
from simulator.runs.simulation import EndlessMatch
from simulator.runs.tasks import Task, TaskResult
from simulator.runs.workers import Workers


def write_dataset(
    job: Job, count: int, folder: Folder, placement: Placement, shown: bool, script: np.ndarray | None = None
) -> None:
    """Play until the dataset in `folder` has `count` deals or matches.

    `script` has the setups of the deals, where they do not come from the seed.
    """
    if check_folder(job, count, folder):
        return
    with Workers(placement, [job], count) as workers, resumable(folder, job, count) as writer:
        progress = Progress(count, job.recipe.unit, done=writer.manifest.done, shown=shown)
        fill(writer, job, count, workers, progress, script=script)
        progress.close()


def check_folder(job: Job, count: int, folder: Folder, *, may_stop_early: bool = False) -> bool:
    """Refuse a folder or a disk that will not do, before anything is compiled.

    Return whether the whole run is there already, undamaged.
    """
    found = existing_manifest(folder, job.recipe, count)
    if not may_stop_early:
        check_space(folder, job, count - (found.done if found else 0))
    if found is None or not found.complete or found.count != count:
        return False
    return not find_damage(folder, found, thorough=folder.is_local)


@contextmanager
def resumable(folder: Folder, job: Job, count: int) -> Iterator[DatasetWriter]:
    """Yield the folder's writer. An error that stops the run gets a note on what is kept, and how to go on."""
    writer = None
    try:
        with writing(folder, job.recipe, count) as writer:
            keep_models(folder, job.bots)
            yield writer
    except BaseException as error:
        if writer and job.recipe.can_resume and not isinstance(error, LeaseLost):
            error.add_note(
                _advice(error, saved=writer.saved, count=writer.manifest.count, folder=str(folder))
            )
        raise


def _advice(error: BaseException, **kept: object) -> str:
    """What is kept, and whether the same command can go on after this error."""
    if isinstance(error, EndlessMatch):
        return say("{saved:,} of {count:,} kept in {folder}.", **kept)
    if isinstance(error, BotError) and not isinstance(error, ClientError):
        return say(
            "{saved:,} of {count:,} kept in {folder}; a bot that has been changed needs a new folder.",
            **kept,
        )
    return say("{saved:,} of {count:,} kept in {folder}; run the same command to go on.", **kept)


def fill(
    writer: DatasetWriter,
    job: Job,
    count: int,
    workers: Workers,
    progress: Progress,
    receive_outcomes: Callable[[TaskResult], None] | None = None,
    script: np.ndarray | None = None,
) -> None:
    """Play and record the units below `count` that the dataset lacks."""

    def receive(result: TaskResult) -> None:
        if result.shard:
            writer.record(result.shard)
        if receive_outcomes:
            receive_outcomes(result)

    gaps = missing_ranges(writer.manifest.shards, count, shard_units(job, count))
    whole_run = Task(job, 0, count, writer.folder, wants_outcomes=receive_outcomes is not None, script=script)
    workers.run((whole_run.part(*gap) for gap in gaps), receive, progress, writer.claim)
