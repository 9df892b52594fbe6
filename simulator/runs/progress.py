"""Showing progress, rate and time left on standard error."""

import threading
import time
from datetime import timedelta

from simulator.language import Message, say
from simulator.status import StatusLine

_UNITS = {"deals": Message("deals"), "matches": Message("matches"), "turns": Message("turns")}


class Progress:
    """Counts the units that are done, and shows them in a `StatusLine`."""

    def __init__(self, total: int, unit: str, *, done: int = 0, shown: bool = True) -> None:
        """`done` units were done before, and do not count towards the rate. `remark` is added to the text."""
        self._total = total
        self._unit = unit
        self._shown = shown
        self._done = self._done_before = done
        self._began = time.monotonic()
        self._lock = threading.Lock()
        self._status = StatusLine()
        self.remark = ""

    def advance(self, units: int) -> None:
        """Count more units as done. Any thread may call this."""
        with self._lock:
            self._done = min(self._done + units, self._total)

    def refresh(self) -> None:
        """Show the state of the work."""
        if self._shown:
            self._status.show(self._done, self._total, self._text())

    def close(self) -> None:
        self._status.close()

    def _text(self) -> str:
        rate = (self._done - self._done_before) / max(time.monotonic() - self._began, 1e-6)
        values = {
            "done": self._done,
            "total": self._total,
            "unit": _UNITS.get(self._unit, self._unit),
            "pace": f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}",
        }
        if not rate:
            return say("{done:,} of {total:,} {unit}", **values) + self.remark
        left = timedelta(seconds=round((self._total - self._done) / rate))
        return (
            say("{done:,} of {total:,} {unit}, {pace} a second, {left} left", left=left, **values)
            + self.remark
        )
