"""A sweep's folder: a dataset for each cell, and `sweep.json`, which lists them."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from analytics.source import PartialDatasetWarning
from simulator.dataset.folder import Folder, Location
from simulator.dataset.manifest import MANIFEST, Manifest, typed, unknown_format
from simulator.errors import InputError
from simulator.language import Message

INDEX = "sweep.json"
CHART = "sweep.png"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class SweepIndex:
    """The contents of `sweep.json`."""

    count: int
    """The deals or matches asked for in each cell."""
    cells: Sequence[str]
    """The names of their folders, in order."""

    def save(self, folder: Folder) -> None:
        document = {"paipu_sweep_format": FORMAT_VERSION, **asdict(self)}
        folder.write(INDEX, f"{json.dumps(document, indent=1, ensure_ascii=False)}\n".encode())

    def begun(self, folder: Folder) -> list[str]:
        """The names of the cells that are datasets already."""
        present = folder.listing()
        return [
            name for name in self.cells if name in present and f"{name}/{MANIFEST}" in folder.listing(name)
        ]


def read_index(folder: Folder) -> SweepIndex | None:
    """The index of a sweep's folder. Any other folder has None."""
    present = folder.listing()
    if INDEX not in present or MANIFEST in present:
        return None
    try:
        document = json.loads(folder.read(INDEX))
        version = document["paipu_sweep_format"]
        if version == FORMAT_VERSION:
            return typed(SweepIndex, document)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            Message("the sweep.json in {folder} is damaged or foreign", folder=folder.shown)
        ) from None
    raise unknown_format(folder, version, FORMAT_VERSION)


def datasets_in(location: Location) -> list[Location]:
    """The cells that a sweep's folder has so far, with a warning if it is unfinished. Another folder is itself."""
    folder = Folder(location)
    index = read_index(folder)
    if index is None:
        return [location]
    cells = [folder.subfolder(name) for name in index.begun(folder)]
    finished = sum(Manifest.load(cell).done == index.count for cell in cells)
    if finished < len(index.cells):
        unfinished = Message(
            "{folder} is partial: finished cells: {done:,} of {count:,}; run the same sweep to go on",
            folder=folder.shown,
            done=finished,
            count=len(index.cells),
        )
        if not cells:
            raise InputError(unfinished)
        warnings.warn(PartialDatasetWarning(unfinished), stacklevel=2)
    return [cell.shown for cell in cells]
