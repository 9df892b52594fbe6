"""Running a user's Python file, with the files that it imports kept apart from everybody else's.

Two versions of a bot may each have a `helper.py`. So each program gets a private package in `sys.modules`, and its
modules get an `__import__` that looks there first.
"""

import atexit
import builtins
import gc
import hashlib
import importlib.util
import os
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from numba.extending import is_jitted

from simulator.bots.fingerprint import file_fingerprint, fingerprint, is_installed, own_imports
from simulator.bots.printing import printing_to_stderr
from simulator.errors import InputError
from simulator.files.text import read_text
from simulator.kernels.numba_internals import never_cache
from simulator.language import Message

_loading = threading.RLock()
_packages: dict["Program", "_Package"] = {}


@dataclass(frozen=True)
class Program:
    """A user's Python file, with the files of theirs that it imports.

    The sources travel with it, so a worker needs no copy of the files, and a later edit changes no run.
    """

    folder: str
    sources: tuple[tuple[str, str], ...]
    """Each file's path from `folder`, and its text: the main file, and then those that it imports."""

    @classmethod
    def read(cls, given: str | os.PathLike[str]) -> "Program":
        """Read a file and what it imports, and run it."""
        path = Path(os.path.abspath(os.path.expanduser(given)))
        source = read_text(given)
        sources = [(path.name, source)]
        for file in own_imports(path, path.parent, source):
            if path.parent in file.parents:
                sources.append((file.relative_to(path.parent).as_posix(), _source_of(file)))
        program = cls(str(path.parent), tuple(sources))
        with _loading:
            if program in _packages and _packages[program].is_stale():
                del _packages[program]
            # Running it shows the files that no import statement leads to, as in a folder added to sys.path.
            package = program._package()
            whole = replace(program, sources=(*program.sources, *package.unlisted.items()))
            _packages[whole] = package
        return whole

    def digest(self) -> str:
        """A digest that changes with any source that loading the program runs."""
        listed = file_fingerprint(self.path, self.sources[0][1])
        unlisted = self._package().unlisted_at_start
        return fingerprint([listed, unlisted]) if unlisted else listed

    @property
    def name(self) -> str:
        return self.sources[0][0]

    @property
    def path(self) -> str:
        return os.path.join(self.folder, self.name)

    def modules(self) -> list[ModuleType]:
        """The program's modules, the main one first. They are run once in a process."""
        return self._package().modules

    @contextmanager
    def starting(self) -> Iterator[None]:
        """A block in which `pickle` finds the program's classes. It is for work done once, such as making a bot."""
        with self._package().starting():
            yield

    def _package(self) -> "_Package":
        with _loading:
            if self not in _packages:
                _packages[self] = _Package(self)
            return _packages[self]


def describe_failure(error: BaseException) -> str:
    """Describe an exception of a user's code in one line, with the place that raised it."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if frame.filename != __file__]
    frames = [frame for frame in frames if not frame.filename.startswith("<frozen")]
    text = f"{type(error).__name__}({' '.join(str(error).split())})"
    return at_line(text, os.path.basename(frames[-1].filename), frames[-1].lineno) if frames else text


def at_line(what: str, file: str, line: object) -> Message:
    return Message("{what} at {file}:{line}", what=what, file=file, line=line)


class _Package(MetaPathFinder, Loader):
    """The private package of one program, and the importer that fills it. Making it runs the main file."""

    def __init__(self, program: Program) -> None:
        self.modules: list[ModuleType] = []
        self.unlisted: dict[str, str] = {}
        """The files that were run but are not among the program's `sources`, with their text."""
        self._folder = Path(program.folder)
        self._sources = dict(program.sources)
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._owned: dict[str, bool] = {}
        self._path_before: list[str] | None = None
        """`sys.path` as it was, while the program is starting."""

        self._name = f"paipu_own_{hashlib.sha256(ascii(program).encode()).hexdigest()[:12]}"
        while self._name in sys.modules:
            self._name += "_"
        root = sys.modules[self._name] = ModuleType(self._name)
        self._folders = root.__path__ = [program.folder]
        # The program gets this for `importlib`, so that `import_module` finds its own modules too.
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(import_module=self._module_named, __getattr__=importlib.__getattribute__)
        sys.meta_path.insert(0, self)
        importlib.invalidate_caches()
        # The command skips Python's last garbage collection, but only that closes a file that a module keeps open.
        atexit.unregister(gc.freeze)

        name = f"{self._name}.{Path(program.name).stem.replace('.', '_')}"
        main = sys.modules[name] = importlib.util.module_from_spec(self._spec(name, Path(program.path)))
        main.__package__ = self._name
        try:
            with self.starting():
                self.exec_module(main)
        except (Exception, SystemExit) as error:
            raise InputError(
                Message("loading {file} raised {failure}", file=program.name, failure=describe_failure(error))
            ) from error
        self.unlisted_at_start = sorted(self.unlisted.items())

    def is_stale(self) -> bool:
        """Whether any of `unlisted` has changed on disk."""
        files = {self._folder / name: source for name, source in self.unlisted.items()}
        return any(not file.is_file() or _source_of(file) != source for file, source in files.items())

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Put the program's folder on `sys.path` for a block. Afterwards undo that, and what was imported from it."""
        with _loading, printing_to_stderr():
            self._path_before = list(sys.path)
            modules_before = set(sys.modules)
            sys.path.append(str(self._folder))
            try:
                yield
            finally:
                self._note_folders()
                sys.path[:] = [
                    entry for entry in sys.path if entry in self._path_before or _holds_libraries(entry)
                ]
                self._path_before = None
                new_modules = set(sys.modules) - modules_before
                for name in [name for name in new_modules if self._owns(name.partition(".")[0])]:
                    module = sys.modules.pop(name)
                    self._note_source(getattr(module, "__file__", None) or "")

    def _note_source(self, file: str) -> None:
        """Keep the source of a file that was run, if it is not yet known."""
        if file.endswith(".py") and (key := self._key(Path(file))) not in self._sources:
            self._sources[key] = self.unlisted[key] = _source_of(Path(file))

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        """Find a module of the private package, among the program's sources or else on disk."""
        if not name.startswith(f"{self._name}."):
            return None
        places = [Path(folder, name.rpartition(".")[2]) for folder in path or ()]
        for place in places:
            for file in (place / "__init__.py", Path(f"{place}.py")):
                if self._key(file) in self._sources or file.is_file():
                    return self._spec(name, file)
        for place in places:
            if any(key.startswith(f"{self._key(place)}/") for key in self._sources):
                plain_folder = ModuleSpec(name, None, is_package=True)
                plain_folder.submodule_search_locations = [str(place)]
                return plain_folder
        return PathFinder.find_spec(name, path)

    def exec_module(self, module: ModuleType) -> None:
        """Run a module from its kept source, with the program's own `__import__`."""
        file = module.__file__ or ""
        self._note_source(file)
        self.modules.append(module)
        vars(module)["__builtins__"] = self._builtins
        exec(compile(self._sources[self._key(Path(file))], file, "exec"), vars(module))
        for function in filter(is_jitted, vars(module).values()):
            if function.__module__ == module.__name__:
                never_cache(function)  # It would refer to a module that no later process has.

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """The program's `__import__`: its own modules come from the private package, and libraries as usual."""
        top = name.partition(".")[0]
        # C code, such as pickle, gives an empty list, and then looks the public name up itself.
        if level or fromlist == [] or not self._owns(top):
            module = builtins.__import__(name, globals, locals, fromlist, level)
            return self._importlib if module is importlib else module
        module = builtins.__import__(f"{self._name}.{name}", fromlist=fromlist)
        return module if fromlist else sys.modules[f"{self._name}.{top}"]

    def _module_named(self, name: str, package: str | None = None) -> ModuleType:
        """The program's `importlib.import_module`."""
        return self._import(importlib.util.resolve_name(name, package), fromlist=["__name__"])

    def _owns(self, top: str) -> bool:
        """Whether a top-level name is one of the program's own modules, and not a library."""
        self._note_folders()
        if top not in self._owned:
            own = self.find_spec(f"{self._name}.{top}", self._folders)
            self._owned[top] = own is not None and not _library_wins(top, own)
        return self._owned[top]

    def _note_folders(self) -> None:
        """Search the folders that the program has added to `sys.path` while it starts, as well as its own."""
        if (before := self._path_before) is not None:
            added = [os.path.abspath(e) for e in sys.path if e not in before and not _holds_libraries(e)]
            folders = list(dict.fromkeys([*added, *self._folders]))
            if folders != self._folders:
                self._folders[:] = folders  # In place, as it is the package's `__path__`.
                self._owned = {}

    def _spec(self, name: str, file: Path) -> ModuleSpec:
        spec = ModuleSpec(name, self, origin=str(file))
        spec.has_location = True
        spec.submodule_search_locations = [str(file.parent)] if file.name == "__init__.py" else None
        return spec

    def _key(self, file: Path) -> str:
        """A file's name among the sources: its path from the program's folder."""
        on_one_drive = file.drive == self._folder.drive
        return Path(os.path.relpath(file, self._folder) if on_one_drive else file).as_posix()


def _library_wins(top: str, own: ModuleSpec) -> bool:
    """Whether Python or an installed package takes the name from `own`. Any module takes it from a plain folder."""
    if top in sys.stdlib_module_names or top in ("simulator", "analytics"):
        return True
    with suppress(ValueError):
        if (spec := importlib.util.find_spec(top)) and spec.origin:
            return not own.has_location or is_installed(Path(spec.origin))
    return False


def _holds_libraries(entry: str) -> bool:
    return is_installed(Path(entry))


def _source_of(file: Path) -> str:
    """Decode a source file as Python would, or else as any text file of a user's."""
    try:
        return importlib.util.decode_source(file.read_bytes())
    except (SyntaxError, UnicodeDecodeError):
        return read_text(file)
