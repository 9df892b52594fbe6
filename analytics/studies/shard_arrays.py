"""A dataset's stored columns as arrays, a shard at a time."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analytics.studies.context import StudyContext
from simulator.cards import SEATS
from simulator.dataset.arrow import arrow_schema
from simulator.dataset.manifest import Shard
from simulator.errors import InputError
from simulator.schema.columns import NULL

T = TypeVar("T")

MOST_THREADS = 4
"""Each holds a shard in memory."""

PIECE = 1 << 17
"""In rows."""

_ORDER = {"hands": "seat", "seats": "seat", "plays": "turn"}
_UNREAD = ("player", "turns_taken", "passes", "finish_order", "previous_order")


class ShardArrays:
    """Rows come in order of deal, and then of seat or turn. A deal has four hands or none."""

    def __init__(self, context: StudyContext, shard: Shard, kept: dict[str, pa.Array]) -> None:
        self._context, self._shard, self._kept = context, shard, kept
        self._tables: dict[str, pa.Table] = {}
        self._places: dict[str, np.ndarray] = {}

    def parts(self) -> Iterator["ShardArrays"]:
        """A shard of dealt hands may be large, and its arrays would outgrow the processor's cache."""
        if self._context.recipe.kind != "hands":
            yield self
            return
        hands, rows = self._table("hands"), PIECE // SEATS * SEATS
        for first in range(0, len(hands), rows):
            part = ShardArrays(self._context, self._shard, self._kept)
            part._tables["hands"] = hands.slice(first, rows)
            yield part

    def has(self, view: str) -> bool:
        return view in self._shard.files and (view not in self._kept or len(self._table(view)) > 0)

    def numbers(self, view: str, column: str) -> np.ndarray:
        """A null is `NULL`."""
        values = self.column(view, column)
        return (values.cast(pa.int32()).fill_null(NULL) if values.null_count else values).to_numpy(False)

    def labelled(self, view: str, column: str) -> tuple[np.ndarray, list[str]]:
        """Each row's place among the labels, and the labels."""
        values = self.column(view, column)
        return values.indices.to_numpy(), values.dictionary.to_pylist()

    def column(self, view: str, column: str) -> pa.Array:
        values = self._table(view)[column]
        return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()

    def pieces(self, view: str, columns: list[str]) -> Iterator[pa.RecordBatch]:
        """For a large table: fresh memory for all of it would cost as much as reading it."""
        if view in self._kept:
            yield from filter(len, self._table(view).to_batches(PIECE))
        else:
            with self._file(view) as file:
                for group in range(file.num_row_groups):
                    yield from file.read_row_group(group, columns, use_threads=False).to_batches(PIECE)

    def seat_keys(self, view: str) -> np.ndarray:
        """For each row, a number for its seat in its deal."""
        return SEATS * self.places(view) + self.numbers(view, "seat")

    def places(self, view: str) -> np.ndarray:
        """For each row, the place of its deal in `deal_ids`."""
        if view not in self._places:
            self._places[view] = self.places_of(self.numbers(view, "deal_id"))
        return self._places[view]

    def places_of(self, ids: np.ndarray) -> np.ndarray:
        starts = np.flatnonzero(np.append(True, ids[1:] != ids[:-1]))
        return np.repeat(np.searchsorted(self.deal_ids, ids[starts]), np.diff(starts, append=len(ids)))

    def by_deal(self, column: str) -> np.ndarray:
        """A column of `deals` for each of `deal_ids`."""
        values = np.full(len(self.deal_ids), NULL)
        if self.has("deals"):
            found = self.column("deals", column).fill_null(NULL)
            values[self.places("deals")] = found.to_numpy()
        return values

    def is_known(self, column: str) -> np.ndarray:
        """The same for whether it is not null, where `NULL` is a possible value."""
        known = np.zeros(len(self.deal_ids), bool)
        known[self.places("deals")] = self.column("deals", column).is_valid().to_numpy(False)
        return known

    @cached_property
    def deal_ids(self) -> np.ndarray:
        ids = [
            self.numbers(view, "deal_id")[::step]
            for view, step in (("hands", 4), ("deals", 1))
            if self.has(view)
        ]
        if not ids:
            return np.zeros(0, int)
        return ids[0] if np.array_equal(ids[0], ids[-1]) else np.union1d(ids[0], ids[-1])

    @cached_property
    def units(self) -> tuple[np.ndarray, np.ndarray]:
        """The independent units in the order of their deals, and each deal's place among them."""
        size, match = 2 if self._context.recipe.duplicate else 1, self.by_deal("match_id")
        unit = np.where(match == NULL, -1 - self.deal_ids // size, match // size)
        units, first, places = np.unique(unit, return_index=True, return_inverse=True)
        order = np.argsort(first, kind="stable")
        return units[order], np.argsort(order, kind="stable")[places]

    def _table(self, view: str) -> pa.Table:
        if view not in self._tables:
            with self._file(view) as file:
                table = file.read([c for c in file.schema_arrow.names if c not in _UNREAD], use_threads=False)
            if view in self._kept:
                table = table.filter(pc.is_in(table["deal_id"], self._kept[view]))
                table = table.sort_by(
                    [(key, "ascending") for key in ("deal_id", _ORDER.get(view, "deal_id"))]
                )
            self._tables[view] = table
        return self._tables[view]

    @contextmanager
    def _file(self, view: str) -> Iterator[pq.ParquetFile]:
        folder, name = self._context.run.source.folder, self._shard.file_name(view)
        schema = arrow_schema(self._context.game.tables[view])
        labelled = [field.name for field in schema if pa.types.is_dictionary(field.type)]
        try:
            yield pq.ParquetFile(pa.BufferReader(folder.read(name)), read_dictionary=labelled)
        except (pa.ArrowException, OSError, KeyError) as error:
            raise InputError(f"in {folder}, {name} cannot be read ({error}); run paipu verify") from None


def each_shard(context: StudyContext, work: Callable[[ShardArrays], T]) -> Iterator[T]:
    """What `work` gives for each shard."""
    kept = {}
    if context.recipe.kind == "imported":  # Its views may leave deals out.
        views = (view for view in context.run.tables if view != "matches")
        kept = {v: context.run.sql(f"select distinct deal_id from {v}").to_arrow_table()[0] for v in views}
    pool = ThreadPoolExecutor(min(context.workers or os.cpu_count() or 1, MOST_THREADS))
    try:
        yield from pool.map(
            lambda shard: work(ShardArrays(context, shard, kept)), context.run.source.manifest.shards
        )
    finally:
        pool.shutdown(cancel_futures=True)
