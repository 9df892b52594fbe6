"""What a training run keeps beside its model: a checkpoint to resume from, and a log in Parquet."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, Field, ValidationError

from simulator.dataset.manifest import differences
from simulator.errors import InputError, cause_of
from simulator.files.arrays import json_header, read_arrays
from simulator.files.atomic import replacing
from simulator.games import game_named
from simulator.kernels.records import Array
from simulator.language import Message

TRAINING_FORMAT = 1
_MOST_BYTES = 200_000_000
"""Several times the size of any checkpoint."""


class _Header(BaseModel):
    settings: dict[str, Any]
    steps: int = Field(ge=0)
    rows: list[dict[str, str | int | float | None]]


class Checkpoint:
    """The state of the run that writes `model_file`, loaded if it was saved before.

    `settings` are all that decides the run, apart from its budget. `rows` are those of the log.
    """

    def __init__(self, model_file: Path, settings: dict[str, Any]) -> None:
        self.path = model_file.with_suffix(".checkpoint")
        self.log = model_file.with_suffix(".training.parquet")
        self._settings = {"format": TRAINING_FORMAT, **settings}
        self.steps = 0
        self.rows: list[dict[str, Any]] = []
        self._state: dict[str, Array] | None = None
        if self.path.exists():
            self._load()
        elif existing := [path for path in (model_file, self.log) if path.exists()]:
            raise InputError(
                Message(
                    "{path} exists already, and no checkpoint shows that it came from this run; name a new file",
                    path=existing[0],
                )
            )

    def saved_state(self, like: Mapping[str, Array]) -> dict[str, Array] | None:
        """The learner's arrays, which must have the names, types and shapes of `like`. None for a new run."""
        if self._state is None:
            return None
        for name, expected in like.items():
            array = self._state.get(name)
            fits = array is not None and (array.dtype, array.shape) == (expected.dtype, expected.shape)
            if not fits or not np.isfinite(self._state[name]).all():
                raise self._damaged(
                    Message(
                        "{name} should be {shape} numbers of type {type}",
                        name=name,
                        shape=expected.shape,
                        type=expected.dtype,
                    )
                )
        return self._state

    def save(self, steps: int, state: Mapping[str, Array]) -> None:
        """Write the learner's arrays after `steps` steps, and the log."""
        header = json.dumps({"settings": self._settings, "steps": steps, "rows": self.rows})
        with replacing(self.path) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, header=np.array(header), **state)
        self.steps = steps
        if self.rows:
            table = pa.Table.from_pylist(self.rows, metadata={"paipu": json.dumps(self._settings)})
            with replacing(self.log) as draft:
                pq.write_table(table, draft, data_page_version="1.0")  # As older readers know it.

    def _load(self) -> None:
        try:
            with self.path.open("rb") as file:
                self._state = read_arrays(file, _MOST_BYTES)
            header = _Header.model_validate(json_header(self._state))
            stored = header.settings
            # Options that are newer than the checkpoint have their defaults.
            stored["rules"] = game_named(stored["game"]).rules.of(stored["rules"]).as_dict()
            changes = differences(stored, self._settings)
            pa.Table.from_pylist(header.rows)  # The log will be written from them.
        except InputError as error:
            raise self._damaged(cause_of(error)) from None
        except (ValidationError, pa.ArrowException, AttributeError, KeyError, TypeError, RecursionError):
            raise self._damaged(Message("it has no readable header")) from None
        if changes:
            raise InputError(
                Message(
                    "{path} is of another run, whose {changes}; repeat its settings or name a new file",
                    path=self.path,
                    changes=changes,
                )
            )
        self.steps = header.steps
        self.rows = header.rows
        if self.log.exists() and not self._is_log_unchanged():
            raise InputError(
                Message(
                    "{path} is not as training wrote it; move it aside, and run this again", path=self.log
                )
            )

    def _is_log_unchanged(self) -> bool:
        """Whether the log holds the checkpoint's rows. It lacks the last if the run was killed in between."""
        try:
            logged = pq.read_table(pa.BufferReader(self.log.read_bytes()))
        except (OSError, pa.ArrowException):
            return False
        return logged.to_pylist() == self.rows[: logged.num_rows]

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            Message(
                "{path} is damaged, or no checkpoint ({cause}); name a new file", path=self.path, cause=cause
            )
        )
