"""Telling people what is being compiled, and about how long is left."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from simulator.cards.names import listed
from simulator.cores import thread_pool
from simulator.language import Message, say
from simulator.status import StatusLine

log = logging.getLogger("paipu")

_SECONDS_BETWEEN_UPDATES = 0.25
_SECONDS_OF_TRUST = 2.0
"""The first guess counts as much as so many seconds of work at the pace that it assumes."""


@contextmanager
def countdown(
    names: list[Message], is_kept: bool, seconds: float, work_left: Callable[[], float]
) -> Iterator[None]:
    """Log what a block compiles, and count down while it runs. Nothing is shown if the log drops warnings.

    is_kept: whether the code will be cached.
    seconds: how long it would take on a typical machine.
    work_left: how many such seconds this process still needs. How fast that falls shows this machine's pace.
    """
    what = listed(dict.fromkeys(names))
    if is_kept:
        log.warning(say("Compiling {what} (once only)…", what=what))
    else:
        log.warning(say("Compiling {what} (it cannot be kept for the next run)…", what=what))
    estimate = Estimate(seconds, work_left())
    began = time.monotonic()
    has_ended = threading.Event()

    def show() -> None:
        with closing(StatusLine(seconds_to_first_line=2)) as status:
            while log.isEnabledFor(logging.WARNING) and not has_ended.wait(_SECONDS_BETWEEN_UPDATES):
                elapsed = time.monotonic() - began
                left = estimate.seconds_left(elapsed, work_left())
                status.show(elapsed, elapsed + left, say("Compiling, about {left} s left", left=left))

    with thread_pool(1) as pool:
        try:
            pool.submit(show)
            yield
        finally:
            has_ended.set()


class Estimate:
    """How long a wait will be: a first guess of `seconds`, corrected by the pace at which some `work` is done."""

    def __init__(self, seconds: float, work: float) -> None:
        self._guess = self._seconds = seconds
        self._work = self._work_left = work

    def seconds_left(self, elapsed: float, work_left: float) -> int:
        """At least 1. Work is done in steps, so the pace is judged only just after one."""
        if work_left < self._work_left:
            self._work_left = work_left
            slowness = (elapsed + _SECONDS_OF_TRUST) / (self._work - work_left + _SECONDS_OF_TRUST)
            self._seconds = self._guess * slowness
        return max(math.ceil(self._seconds - elapsed), 1)
