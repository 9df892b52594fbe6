"""Where a run is played. None of this changes its rows."""

from concurrent.futures import Executor
from dataclasses import dataclass
from numbers import Real
from typing import Protocol

from simulator.cores import worker_count
from simulator.errors import InputError
from simulator.language import Message

DEFAULT_LISTEN = "127.0.0.1:23456"
DEFAULT_TIME_LIMIT = 30.0


class DaskClient(Protocol):
    """Stands for `distributed.Client`, which is an optional dependency."""

    def get_executor(self) -> Executor: ...


SchedulerLike = str | DaskClient | None
"""The address of a Dask scheduler, or a client."""


@dataclass(frozen=True)
class Placement:
    """The arguments of `simulate` of the same names: threads or a cluster, and where remote clients connect."""

    workers: int | None = None
    scheduler: SchedulerLike = None
    listen: str = DEFAULT_LISTEN
    time_limit: float = DEFAULT_TIME_LIMIT

    def __post_init__(self) -> None:
        worker_count(self.workers)
        if not (isinstance(self.time_limit, Real) and self.time_limit > 0):
            raise InputError(
                Message("the time limit must be above 0 seconds, not {given}", given=repr(self.time_limit))
            )
        if not isinstance(self.listen, str):
            raise InputError(
                Message("the address to listen at must be HOST:PORT, not {given}", given=repr(self.listen))
            )
