"""Playing the cells of a sweep into its folder, from whatever that already holds."""

from collections.abc import Mapping

from analytics.sweep_folder import SweepIndex, read_index
from simulator.dataset.folder import Folder
from simulator.dataset.writer import existing_manifest, manifest_unless_empty
from simulator.errors import InputError
from simulator.language import Message, say
from simulator.runs.job import Job
from simulator.runs.placement import Placement
from simulator.runs.plan import check_space
from simulator.runs.progress import Progress
from simulator.runs.runner import check_folder, fill, resumable
from simulator.runs.workers import Workers


def unfinished_cells(home: Folder, jobs: Mapping[str, Job], count: int) -> dict[str, int]:
    """The cells that have still to be played or repaired, each with the units that it holds.

    `jobs` has each cell's by its name. A folder or a disk that will not do for all of them is refused.
    """
    _check_home(home, jobs)
    held = {}
    for name, job in jobs.items():
        folder = home.subfolder(name)
        if not check_folder(job, count, folder):
            manifest = existing_manifest(folder, job.recipe, count)
            held[name] = manifest.done if manifest else 0
    deals_left = sum((count - done) * jobs[name].deals_per_unit for name, done in held.items())
    any_job = next(iter(jobs.values()))
    check_space(home, any_job, deals_left // any_job.deals_per_unit)
    return held


def play_cells(
    home: Folder,
    jobs: Mapping[str, Job],
    count: int,
    unfinished: Mapping[str, int],
    placement: Placement,
    shown: bool,
) -> None:
    """Bring the `unfinished` cells up to `count`, one after another, on one pool of workers."""
    index = SweepIndex(count, list(jobs))
    if not unfinished:
        if read_index(home) != index:
            index.save(home)
        return
    to_play = [jobs[name] for name in unfinished]
    with Workers(placement, to_play, count) as workers:
        index.save(home)
        done = count * (len(jobs) - len(unfinished)) + sum(unfinished.values())
        progress = Progress(count * len(jobs), to_play[0].recipe.unit, done=done, shown=shown)
        for finished, name in enumerate(unfinished, len(jobs) - len(unfinished)):
            try:
                with resumable(home.subfolder(name), jobs[name], count) as writer:
                    fill(writer, jobs[name], count, workers, progress)
            except BaseException as error:
                # The note that the error has by now counts only the cell under way.
                error.add_note(say("Finished cells: {done:,} of {count:,}.", done=finished, count=len(jobs)))
                raise
        progress.close()


def _check_home(home: Folder, jobs: Mapping[str, Job]) -> None:
    """Refuse a folder that is neither empty nor a sweep's, or that has a cell which this sweep lacks."""
    index = read_index(home)
    if index is None:
        if manifest_unless_empty(home):
            raise InputError(
                Message("{folder} already holds a dataset; name a new or empty folder", folder=home.shown)
            )
    elif others := [name for name in index.begun(home) if name not in jobs]:
        raise InputError(
            Message(
                "{folder} holds a sweep with other cells, such as {name}; vary the same options over at least"
                " the same values, or name a new folder",
                folder=home.shown,
                name=others[0],
            )
        )
