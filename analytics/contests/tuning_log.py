"""The tuner's log: a Parquet file with a row for each generation, from which a run resumes."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from simulator.bots.weights import Weights
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import differences
from simulator.errors import InputError
from simulator.games import game_named
from simulator.language import Message

LOG_FORMAT = 1
_KEY = b"paipu"


class TuningLog:
    """The generations of a search so far, and the `settings` that decide it.

    A log that exists is read, and refused unless its settings mean the same as those given.
    """

    def __init__(self, weights_file: Path, settings: dict[str, Any]) -> None:
        self.path = weights_file.with_suffix(".log.parquet")
        self.settings = {"format": LOG_FORMAT, **settings}
        self.rows: list[dict[str, Any]] = []
        if self.path.exists():
            self._load()
        elif weights_file.exists():
            raise InputError(
                Message(
                    "{path} exists already, and no log shows that it came from this run", path=weights_file
                )
            )

    @property
    def deals(self) -> int:
        """How many the search has played."""
        return self.rows[-1]["deals"] if self.rows else 0

    def append(self, row: dict[str, Any]) -> None:
        """Add a generation, and write the file again."""
        table = pa.Table.from_pylist([*self.rows, row])
        table = table.replace_schema_metadata({_KEY: json.dumps(self.settings)})
        sink = pa.BufferOutputStream()
        pq.write_table(table, sink, data_page_version="1.0")  # fastparquet reads no lists in later pages.
        Folder(self.path.parent).write(self.path.name, memoryview(sink.getvalue()))
        self.rows.append(row)

    def _load(self) -> None:
        try:
            table = pq.ParquetFile(self.path).read()
            stored = json.loads(table.schema.metadata[_KEY])
            found = differences(_meaning(stored, stored["start"]), _meaning(self.settings, stored["start"]))
        except (pa.ArrowException, OSError, TypeError, KeyError, ValueError):
            raise InputError(
                Message("{path} is no tuning log; remove it, or name another weights file", path=self.path)
            ) from None
        if found:
            raise InputError(
                Message(
                    "{path} is of another run, whose {found}; repeat its settings or name a new file",
                    path=self.path,
                    found=found,
                )
            )
        self.settings = stored
        self.rows = table.to_pylist()


def _meaning(settings: dict[str, Any], known: Weights) -> dict[str, Any]:
    """The settings in a form that can be compared with those that an earlier release stored.

    Options that were added since take their defaults, and features that are not `known` are dropped unless they
    have a weight. The size of a generation follows the budget, which may grow.
    """

    def weighted(weights: Weights) -> Weights:
        return {name: weight for name, weight in weights.items() if weight or name in known}

    return settings | {
        "objective": settings.get("objective", "score"),
        "pairs_per_candidate": None,
        "rules": game_named(settings["game"]).rules.of(settings["rules"]).as_dict(),
        "start": weighted(settings["start"]),
        "against": [
            bot | {"name": None, "weights": weighted(bot.get("weights", {}))} for bot in settings["against"]
        ],
        "free": [name for name in settings["free"] if name in known],
    }
