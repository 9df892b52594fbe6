"""Screening a large dataset with the engine, for the few deals that the much slower referee must look at.

The engine replays each stored deal and makes its rows afresh. A deal is *doubted* if they differ from the stored.
"""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analytics.records.remaking import Remaker
from simulator.cards import to_masks
from simulator.cores import thread_pool
from simulator.dataset.arrow import arrow_schema
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Manifest, Recipe, Shard
from simulator.kernels.compiler import compile_together
from simulator.kernels.records import Array
from simulator.records.replay import RowsByTable
from simulator.runs.progress import Progress
from simulator.schema.columns import DEAL_IDS_PER_MATCH, Table

_DEALS_AT_ONCE = 2000
_NO_IDS = np.empty(0, np.int64)


class _NotAsWritten(ValueError):
    """The files are not even laid out as paipu writes them."""


class _Screened(NamedTuple):
    """The range of a shard's deal ids, and those of its doubted deals."""

    first_id: int
    last_id: int
    doubted: Array


def doubtful_deals(folder: Folder, manifest: Manifest, workers: int | None) -> list[int] | None:
    """The ids of the deals whose rows the engine would not have written. None if it cannot tell."""
    remaker = Remaker.of(manifest.recipe)
    if remaker is None:
        return None
    compile_together(remaker.entries(), workers)
    found = []
    try:
        with (
            thread_pool(workers, wait=False) as threads,
            closing(Progress(manifest.done, manifest.recipe.unit)) as progress,
        ):
            results = threads.map(partial(_screen_shard, folder, remaker), manifest.shards)
            for shard, result in zip(manifest.shards, results, strict=True):
                found.append(result)
                progress.advance(shard.stop - shard.start)
                progress.refresh()
    except (pa.ArrowException, _NotAsWritten):
        return None
    if any(before.last_id >= after.first_id for before, after in pairwise(found)):
        return None
    return np.unique(np.concatenate([_NO_IDS, *(shard.doubted for shard in found)])).tolist()


def _screen_shard(folder: Folder, remaker: Remaker, shard: Shard) -> _Screened:
    """Let the engine replay a shard's deals a batch at a time, and compare its rows with the stored ones."""
    recipe = remaker.recipe
    tables = [table for name, table in remaker.game.tables.items() if name in recipe.tables]
    readers = {table.name: _SortedReader(folder, shard, table) for table in tables}
    stored_matches = readers.pop("matches").take_rest() if "matches" in readers else None
    ids = _NO_IDS
    for name in readers.keys() & {"hands", "deals"}:
        ids = np.union1d(ids, readers[name].peek_rest()["deal_id"].to_numpy())
    if not len(ids):
        raise _NotAsWritten

    cuts = ids[_DEALS_AT_ONCE::_DEALS_AT_ONCE]
    if recipe.kind in ("matches", "imported"):
        cuts = np.unique(cuts - cuts % DEAL_IDS_PER_MATCH)  # No match is cut.
    doubts = []
    made_matches = []
    for cut in [*cuts[cuts > ids[0]], None]:
        stored = {
            name: reader.take_rest() if cut is None else reader.take_before(cut)
            for name, reader in readers.items()
        }
        made = remaker.rows_like(stored)
        doubts += [_differing_keys(stored[name], made[name]) for name in stored]
        doubts += _not_asked_for(recipe, stored, made)
        if stored_matches is not None:
            made_matches.append(made["matches"])
    doubted = np.concatenate(doubts)

    if stored_matches is not None:
        match_ids = ids // DEAL_IDS_PER_MATCH
        ended = pa.concat_tables(made_matches)
        wrong_matches = [_differing_keys(stored_matches, ended)]
        if recipe.kind == "matches":
            # A simulated match must end, and the referee needs all of it to judge any of its deals.
            wrong_matches.append(np.setdiff1d(match_ids, ended["match_id"].to_numpy()))
            wrong_matches.append(doubted // DEAL_IDS_PER_MATCH)
        doubted = np.union1d(doubted, ids[np.isin(match_ids, np.concatenate(wrong_matches))])
    return _Screened(ids[0], ids[-1], doubted)


class _SortedReader:
    """Reads one of a shard's files a piece at a time, and checks that it is sorted by its first column, the key."""

    def __init__(self, folder: Folder, shard: Shard, table: Table) -> None:
        self._schema = _plain_schema(arrow_schema(table))
        self._held = self._schema.empty_table()
        self._batches: Iterator[pa.RecordBatch] = iter(())
        self._last_key = np.iinfo(np.int64).min
        if table.name in shard.files:
            file = pq.ParquetFile(pa.BufferReader(folder.read(shard.file_name(table.name))))
            self._batches = file.iter_batches(columns=self._schema.names, use_threads=False)

    def take_before(self, cut: int) -> pa.Table:
        """The next rows, as far as their key is below `cut`."""
        while self._last_key < cut and self._read_on():
            pass
        count = int(np.searchsorted(self._held[0].to_numpy(), cut))
        taken, self._held = self._held[:count], self._held[count:]
        return taken

    def peek_rest(self) -> pa.Table:
        """All remaining rows, which can still be taken afterwards."""
        while self._read_on():
            pass
        return self._held

    def take_rest(self) -> pa.Table:
        taken = self.peek_rest()
        self._held = taken[:0]
        return taken

    def _read_on(self) -> bool:
        """Add the file's next batch to the rows held. Return False at its end."""
        if (batch := next(self._batches, None)) is None:
            return False
        rows = pa.table(batch).select(self._schema.names).cast(self._schema)
        ids = np.append(self._last_key, rows[0].to_numpy())
        if rows[0].null_count or (ids[1:] < ids[:-1]).any():
            raise _NotAsWritten
        self._held = pa.concat_tables([self._held, rows])
        self._last_key = ids[-1]
        return True


def _plain_schema(schema: pa.Schema) -> pa.Schema:
    """The schema with plain text in the place of dictionaries."""
    return pa.schema((f.name, pa.string() if pa.types.is_dictionary(f.type) else f.type) for f in schema)


def _differing_keys(stored: pa.Table, made: pa.Table) -> Array:
    """The values of the first column whose rows are not the same in both tables, but for players' names."""
    made = made.cast(stored.schema)
    if "payer" in stored.column_names:
        order = [("deal_id", "ascending"), ("payer", "ascending")]
        stored, made = stored.sort_by(order), made.sort_by(order)
    names = [name for name in stored.column_names if name != "player"]
    if stored.select(names).equals(made.select(names)):
        return _NO_IDS
    ids, made_ids = stored[0].to_numpy(), made[0].to_numpy()
    keys = np.union1d(ids, made_ids)
    counts = np.bincount(np.searchsorted(keys, ids), minlength=len(keys))
    made_counts = np.bincount(np.searchsorted(keys, made_ids), minlength=len(keys))
    # Without the keys that have more rows in one table, the two line up row by row.
    uneven = keys[counts != made_counts]
    stored, made = stored.filter(~np.isin(ids, uneven)), made.filter(~np.isin(made_ids, uneven))
    differs = np.zeros(stored.num_rows, bool)
    for name in names:
        one, other = _comparable(stored[name]), _comparable(made[name])
        just_one_is_null = pc.xor(one.is_null(), other.is_null())
        differs |= pc.coalesce(pc.not_equal(one, other), just_one_is_null).to_numpy()
    return np.union1d(uneven, stored[0].to_numpy()[differs])


def _comparable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow cannot compare lists, so they are joined into text."""
    if pa.types.is_list(column.type):
        return pc.binary_join(column.cast(pa.list_(pa.string())), " ")
    return column


def _not_asked_for(recipe: Recipe, stored: RowsByTable, made: RowsByTable) -> Iterator[Array]:
    """The ids of deals that may be legal, but lack the level, cards, leader or players of the recipe."""

    def ids_where(rows: pa.Table, is_wrong: Array | pa.ChunkedArray) -> Array:
        return rows["deal_id"].filter(is_wrong).to_numpy()

    if recipe.kind == "imported":
        return
    hands = made["hands"]
    if recipe.level and recipe.kind != "matches":
        yield ids_where(hands, pc.not_equal(hands["level"], recipe.level))
    for holder, cards in recipe.hold.items():
        once, twice = to_masks(cards.split())
        lacking = (once & ~hands["held_once"].to_numpy()) | (twice & ~hands["held_twice"].to_numpy())
        yield ids_where(hands, (hands["seat"].to_numpy() == int(holder)) & (lacking != 0))
    if recipe.kind == "hands":
        return
    deals = made["deals"]
    seats = stored["seats"]
    names = [bot["name"] for bot in recipe.bots]
    yield np.setdiff1d(hands["deal_id"].to_numpy(), deals["deal_id"].to_numpy())
    if recipe.kind == "matches":
        yield ids_where(deals, deals["match_id"].is_null())
    elif recipe.kind == "deals":
        yield ids_where(deals, deals["match_id"].is_valid())
    if recipe.leader is not None and recipe.kind == "deals":
        yield ids_where(deals, pc.not_equal(deals["leader"], recipe.leader))
    for seat, name in enumerate(names):
        is_known = pc.is_in(seats["player"], pa.array(names if recipe.duplicate else [name]))
        yield ids_where(seats, pc.and_not(pc.equal(seats["seat"], seat), is_known))
