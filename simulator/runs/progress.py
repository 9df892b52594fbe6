"""Showing progress, rate and time left on standard error."""

import sys
import threading
import time
from datetime import timedelta
from html import escape

from simulator.language import Message, say

_SECONDS_BETWEEN_LINES = 10
_UNITS = {"deals": Message("deals"), "matches": Message("matches"), "turns": Message("turns")}


class Progress:
    """A bar on a terminal or in a notebook; a line now and then in a log. A short run shows nothing."""

    def __init__(self, total: int, unit: str, *, done: int = 0, shown: bool = True) -> None:
        """`done` units were done before, and do not count towards the rate. `remark` is added to the text."""
        self._total = total
        self._unit = unit
        self._shown = shown
        self._done = self._done_before = done
        self._began = self._last_line = time.monotonic()
        self._lock = threading.Lock()
        self._bar: _NotebookBar | _TerminalBar | None = None
        self.remark = ""

    def advance(self, units: int) -> None:
        """Count more units as done. Any thread may call this."""
        with self._lock:
            self._done = min(self._done + units, self._total)

    def refresh(self) -> None:
        """Show the state of the work, once it has lasted a second."""
        now = time.monotonic()
        if not self._shown or now - self._began < 1:
            return
        if "ipykernel" in sys.modules:
            self._bar = self._bar or _NotebookBar()
            self._bar.show(self._done, self._total, self._text())
        elif sys.stderr.isatty():
            self._bar = self._bar or _TerminalBar()
            self._bar.show(self._done, self._total, self._text())
        elif now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            print(self._text(), file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar:
            self._bar.remove()
            self._bar = None

    def _text(self) -> str:
        rate = (self._done - self._done_before) / (time.monotonic() - self._began)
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


class _TerminalBar:
    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        columns = (progress.BarColumn(bar_width=20), progress.TextColumn("{task.description}", markup=False))
        self._bar = progress.Progress(
            *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
        )
        self._task = self._bar.add_task("")
        self._bar.start()

    def show(self, done: int, total: int, text: str) -> None:
        self._bar.update(self._task, completed=done, total=total, description=text, refresh=True)

    def remove(self) -> None:
        self._bar.stop()


class _NotebookBar:
    """A plain output that is updated in place. A widget would reopen as an error in a saved notebook."""

    def __init__(self) -> None:
        from IPython.display import DisplayHandle

        self._output = DisplayHandle()
        self._output.display({"text/plain": ""}, raw=True)

    def show(self, done: int, total: int, text: str) -> None:
        html = f'<progress value="{done}" max="{total}"></progress> {escape(text)}'
        self._output.update({"text/plain": text, "text/html": html}, raw=True)

    def remove(self) -> None:
        self._output.update({"text/plain": ""}, raw=True)
