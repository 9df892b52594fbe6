"""Showing how far some work has got, on standard error or in a notebook."""

import sys
import time
from html import escape

_SECONDS_BETWEEN_LINES = 10


class StatusLine:
    """A bar on a terminal or in a notebook; a line now and then in a log. Short work shows nothing."""

    def __init__(self, seconds_to_first_line: float = _SECONDS_BETWEEN_LINES) -> None:
        self._began = time.monotonic()
        self._next_line = self._began + seconds_to_first_line
        self._bar: _NotebookBar | _TerminalBar | None = None

    def show(self, done: float, total: float, text: str) -> None:
        """Show the state of the work, once it has lasted a second."""
        now = time.monotonic()
        if now - self._began < 1:
            return
        if _is_in_notebook():
            self._bar = self._bar or _NotebookBar()
            self._bar.show(done, total, text)
        elif sys.stderr.isatty():
            self._bar = self._bar or _TerminalBar()
            self._bar.show(done, total, text)
        elif now >= self._next_line:
            self._next_line = now + _SECONDS_BETWEEN_LINES
            print(text, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar:
            self._bar.remove()
            self._bar = None


def _is_in_notebook() -> bool:
    """Whether this process is a running Jupyter kernel. IPython is slow to import, and a kernel has done so."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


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

    def show(self, done: float, total: float, text: str) -> None:
        self._bar.update(self._task, completed=done, total=total, description=text, refresh=True)

    def remove(self) -> None:
        self._bar.stop()


class _NotebookBar:
    """A plain output that is updated in place. A widget would reopen as an error in a saved notebook."""

    def __init__(self) -> None:
        from IPython.display import DisplayHandle

        self._output = DisplayHandle()
        self._output.display({"text/plain": ""}, raw=True)

    def show(self, done: float, total: float, text: str) -> None:
        html = f'<progress value="{done}" max="{total}"></progress> {escape(text)}'
        self._output.update({"text/plain": text, "text/html": html}, raw=True)

    def remove(self) -> None:
        self._output.update({"text/plain": ""}, raw=True)
