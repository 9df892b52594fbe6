"""Declaring kernels, and compiling them side by side. A kernel is a Python function that numba compiles."""

import gc
import inspect
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from simulator.cores import in_background, worker_count
from simulator.kernels.code_cache import can_keep_code, code_file, read_code, source_digest, write_code
from simulator.kernels.numba_internals import build, is_kernel, is_translated, load, mark_as_kernel
from simulator.kernels.waiting import countdown
from simulator.language import Message

Function = TypeVar("Function", bound=Callable[..., Any])

# What compiling takes on a typical core. These serve only to share the work, and to tell how long is left.
_SECONDS_TO_START_A_PROCESS = 1.5
_SECONDS_TO_TRANSLATE_A_BYTE = 2e-4
_SECONDS_TO_OPTIMISE_A_BYTE = 0.8e-4
_SECONDS_FOR_AN_ENTRY = 0.05

_WORK_AGAINST_WAITING = 0.5
"""What a second of processor time counts for, in seconds of waiting. Each process translates its kernels anew."""

_lock = threading.RLock()


def kernel(function: Function) -> Function:
    """Let compiled code call `function`."""
    mark_as_kernel(function, is_inlined=False)
    return function


def inlined(function: Function) -> Function:
    """A kernel that is always inlined, since passing its large arguments would cost more than its work."""
    mark_as_kernel(function, is_inlined=True)
    return function


class Entry:
    """An entry point: a kernel that Python calls. It is compiled on first use, and releases the GIL.

    It is cached by the source of `module`, of all that this imports, and the data files that they name.

    what: its name in the note that tells the user why they wait.
    """

    def __init__(self, function: Callable[..., Any], signature: Any, module: str, what: Message) -> None:
        self.what = what
        self._function = function
        self._signature = signature
        self._module = module
        self._digest = source_digest(module)  # At once, since the files may be edited before the first use.
        self._jitted: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._jitted or self.compiled())(*arguments)

    def compiled(self) -> Any:
        """The jitted function, compiled or loaded from the cache if that is still to do."""
        if self._jitted is None:
            compile_together([self], workers=1)
        return self._jitted

    def _file(self) -> Path:
        return code_file(
            self._function.__name__,
            self._module,
            self._digest,
            self._function.__qualname__,
            str(self._signature),
        )

    def _load(self) -> bool:
        """Load it from the cache, if need be. Return whether it is ready."""
        if self._jitted is None and (code := read_code(self._file())):
            self._jitted = load(code, self._signature)
        return self._jitted is not None

    def _compile(self) -> None:
        """Compile it, unless another process has done so by now."""
        if not self._load():
            code = build(self._function, self._signature)
            write_code(self._file(), code)
            self._jitted = load(code, self._signature)

    @cached_property
    def _kernels(self) -> set[Any]:
        """Its function, and the kernels that this calls, directly or not."""
        found = set()
        waiting = [self._function]
        while waiting:
            if (function := waiting.pop()) not in found:
                found.add(function)
                waiting += _kernels_named_in(function)
        return found


def part_of(game: str, part: Message) -> Message:
    """The name of one of a game's entries, such as "Guandan's engine"."""
    return Message("{game}'s {part}", game=game, part=part)


def compile_together(entries: Iterable[Entry], workers: int | None) -> None:
    """Make entries ready, on up to `workers` cores.

    This process compiles one share of those that are not cached, and other processes put the rest in the cache.
    Whatever they fail to put there is compiled here.
    """
    with _lock:
        missing = [entry for entry in dict.fromkeys(entries) if not entry._load()]
        if not missing:
            return
        is_kept = can_keep_code()
        own, *others = _shares(missing, worker_count(workers) if is_kept else 1)
        seconds = max([_seconds_here(own), *map(_seconds_elsewhere, others)])
        with ExitStack() as stack:
            stack.enter_context(
                compiling([entry.what for entry in missing], is_kept, seconds, partial(_seconds_here, own))
            )
            awaited = [stack.enter_context(in_background(partial(_compile_share, share))) for share in others]
            for entry in own:
                entry._compile()
            for wait in awaited:
                wait()
            for entry in missing:
                entry._compile()


@contextmanager
def compiling(
    names: list[Message], is_kept: bool, seconds: float, work_left: Callable[[], float]
) -> Iterator[None]:
    """A block in which this thread alone compiles, and the user sees a `countdown`.

    Python's garbage collector rests meanwhile. It would take a tenth of the time, and find little.
    """
    with _lock, countdown(names, is_kept, seconds, work_left):
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_collecting:
                gc.enable()


def _compile_share(share: list[Entry]) -> None:
    """In another process, compile entries into the cache. It may have imported files that were edited since."""
    gc.disable()
    for entry in share:
        if entry._digest == source_digest(entry._module):
            entry._compile()


def _shares(entries: list[Entry], most_processes: int) -> list[list[Entry]]:
    """Share entries among as many processes as are worth starting. The first share is this process's."""

    def cost(shares: list[list[Entry]]) -> float:
        seconds = [_seconds_here(shares[0]), *map(_seconds_elsewhere, shares[1:])]
        return max(seconds) + _WORK_AGAINST_WAITING * sum(seconds)

    counts = range(1, min(most_processes, len(entries)) + 1)
    return min((_shared_among(entries, processes) for processes in counts), key=cost)


def _shared_among(entries: list[Entry], processes: int) -> list[list[Entry]]:
    """Give each entry, the longest first, to the process with which all would finish soonest.

    Entries with kernels in common tend to stay together, since those count once.
    """
    shares: list[list[Entry]] = [[] for _ in range(processes)]

    def seconds_with(entry: Entry, index: int) -> float:
        return (_seconds_elsewhere if index else _seconds_here)([*shares[index], entry])

    longest = 0.0
    for entry in sorted(entries, key=lambda entry: -_seconds_here([entry])):
        longest, index = min(
            (max(longest, seconds_with(entry, index)), index) for index in range(len(shares))
        )
        shares[index].append(entry)
    return [share for share in shares if share]


def _seconds_here(entries: list[Entry]) -> float:
    """About how long this process still needs for some entries."""
    return _seconds([entry for entry in entries if entry._jitted is None], is_translated)


def _seconds_elsewhere(entries: list[Entry]) -> float:
    """About how long a new process would need for some entries."""
    return _SECONDS_TO_START_A_PROCESS + _seconds(entries, lambda function: False)


def _seconds(entries: list[Entry], is_done: Callable[[Any], bool]) -> float:
    """A kernel is translated once, unless it `is_done`, and is optimised in each entry that calls it."""
    optimised = [function for entry in entries for function in entry._kernels]
    translated = [function for function in set(optimised) if not is_done(function)]
    return (
        _SECONDS_FOR_AN_ENTRY * len(entries)
        + _SECONDS_TO_TRANSLATE_A_BYTE * sum(len(function.__code__.co_code) for function in translated)
        + _SECONDS_TO_OPTIMISE_A_BYTE * sum(len(function.__code__.co_code) for function in optimised)
    )


def _kernels_named_in(function: Any) -> list[Any]:
    """The kernels that a function names, by themselves or as members of a module."""
    names = function.__code__.co_names
    named = [function.__globals__.get(name) for name in names]
    named += [cell.cell_contents for cell in function.__closure__ or ()]
    members = [vars(module).get(name) for module in filter(inspect.ismodule, named) for name in names]
    return list(filter(is_kernel, named + members))
