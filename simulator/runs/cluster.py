"""Connecting to a Dask cluster."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from simulator.errors import InputError
from simulator.language import Message, say
from simulator.runs.job import Job
from simulator.runs.placement import SchedulerLike

log = logging.getLogger("paipu")

_CONNECT_SECONDS = 10


@contextmanager
def connected(scheduler: SchedulerLike, jobs: Sequence[Job]) -> Iterator[tuple[Executor, Callable[[], int]]]:
    """Connect, and yield the cluster's executor and a function that counts its threads, as workers come and go."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            Message("a cluster needs the package `distributed`, which paipu's extra `cluster` installs")
        ) from None

    with ExitStack() as exits:
        client: Any = scheduler
        if isinstance(scheduler, str):
            try:
                client = exits.enter_context(
                    distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise InputError(
                    Message(
                        "no Dask scheduler answers at {address}: {cause}", address=scheduler, cause=str(error)
                    )
                ) from None
        elif not isinstance(scheduler, distributed.Client):
            raise InputError(
                Message(
                    "the scheduler must be an address or a Dask client, not {given}", given=repr(scheduler)
                )
            )
        _check_workers(client, jobs[0])
        try:
            yield client.get_executor(pure=False), partial(_count_threads, client)
        except distributed.KilledWorker as error:
            raise InputError(
                Message("one shard keeps killing the workers that run it: {cause}", cause=str(error))
            ) from None


def _check_workers(client: Any, job: Job) -> None:
    """Refuse a cluster in which a worker lacks paipu, or has an engine that would give other rows."""
    name = job.game.name

    def engine_version() -> int | None:
        # Defined in here, it is sent whole, and so runs on a worker that lacks paipu too.
        try:
            from simulator.games import game_named
        except ImportError:
            return None
        return game_named(name).engine_version

    versions = client.run(engine_version, on_error="ignore")
    if not versions:
        log.warning(say("The cluster has no workers yet; waiting for some."))
    for address, version in versions.items():
        if version != job.recipe.engine_version:
            has = (
                Message("no paipu")
                if version is None
                else Message("engine version {version}", version=version)
            )
            raise InputError(
                Message(
                    "the worker at {address} has {has}, and this run needs engine version {needed};"
                    " install the same paipu everywhere",
                    address=address,
                    has=has,
                    needed=job.recipe.engine_version,
                )
            )


def _count_threads(client: Any) -> int:
    return max(sum(client.nthreads().values()), 1)
