"""The tuner's log: a Parquet file with a row for each generation, from which a run resumes."""

import json
import logging
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from simulator.dataset.folder import Folder
from simulator.dataset.manifest import differences
from simulator.errors import InputError

log = logging.getLogger("paipu")

LOG_FORMAT = 1
_KEY = b"paipu"


class TuningLog:
    def __init__(self, weights_file: Path, settings: dict[str, Any]) -> None:
        self.path = weights_file.with_suffix(".log.parquet")
        self._settings = {"format": LOG_FORMAT, **settings}
        self.rows: list[dict[str, Any]] = []
        if self.path.exists():
            self._load()
        elif weights_file.exists():
            raise InputError(f"{weights_file} exists already, and no log shows that it came from this run")

    def append(self, row: dict[str, Any]) -> None:
        self.rows.append(row)
        table = pa.Table.from_pylist(self.rows).replace_schema_metadata({_KEY: json.dumps(self._settings)})
        sink = pa.BufferOutputStream()
        pq.write_table(table, sink)
        Folder(self.path.parent).write(self.path.name, memoryview(sink.getvalue()))

    def _load(self) -> None:
        try:
            table = pq.ParquetFile(self.path).read()
            settings = json.loads(table.schema.metadata[_KEY])
        except (pa.ArrowException, OSError, TypeError, KeyError, ValueError):
            raise InputError(
                f"{self.path} is no tuning log; remove it, or name another weights file"
            ) from None
        if found := differences(settings, self._settings):
            raise InputError(
                f"{self.path} is of another run, whose {found}; repeat its settings or name a new file"
            )
        self.rows = table.to_pylist()
        log.warning("going on from the %d generations in %s", len(self.rows), self.path)
