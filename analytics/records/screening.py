"""Screening a dataset with the engine, a shard to a thread, for the few deals that the referee must look at."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analytics.records.remaking import Remaker
from simulator.cards import SEATS, to_masks
from simulator.dataset.arrow import arrow_schema
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Manifest, Recipe, Shard
from simulator.kernels.records import Array
from simulator.records.replay import RowsByTable
from simulator.runs.cores import thread_pool
from simulator.runs.progress import Progress
from simulator.schema.columns import DEAL_IDS_PER_MATCH, Table

_DEALS_AT_ONCE = 2000
_NO_IDS = np.empty(0, np.int64)


class _NotAsWritten(ValueError):
    """The files are not even laid out as paipu writes them."""


def doubtful_deals(folder: Folder, manifest: Manifest, workers: int | None) -> list[int] | None:
    """The ids of the deals whose rows the engine would not have written. None if it cannot tell."""
    remaker = Remaker.of(manifest.recipe)
    if remaker is None:
        return None
    found = []
    try:
        with (
            thread_pool(workers, wait=False) as threads,
            closing(Progress(manifest.done, manifest.recipe.unit)) as progress,
        ):
            results = threads.map(partial(_screened, folder, remaker), manifest.shards)
            for shard, result in zip(manifest.shards, results, strict=True):
                found.append(result)
                progress.advance(shard.stop - shard.start)
                progress.refresh()
    except (pa.ArrowException, _NotAsWritten):
        return None
    if any(before[-1] >= after[0] for (before, _), (after, _) in pairwise(found)):
        return None
    return np.unique(np.concatenate([_NO_IDS, *(doubted for _, doubted in found)])).tolist()


def _screened(folder: Folder, remaker: Remaker, shard: Shard) -> tuple[tuple[int, int], Array]:
    """The shard's first and last id, and those in doubt."""
    recipe, tables = remaker.recipe, remaker.game.tables
    rows = {name: _Reader(folder, shard, table) for name, table in tables.items() if name in recipe.tables}
    matches = rows.pop("matches").rest() if "matches" in rows else None
    hands = rows["hands"].rest(keep=True)["deal_id"].to_numpy()
    played = rows["deals"].rest(keep=True)["deal_id"].to_numpy() if "deals" in rows else _NO_IDS
    ids = np.union1d(hands, played)
    if not len(ids):
        raise _NotAsWritten
    cuts = ids[_DEALS_AT_ONCE::_DEALS_AT_ONCE]
    if recipe.kind in ("matches", "imported"):
        cuts = np.unique(cuts - cuts % DEAL_IDS_PER_MATCH)  # No match is cut.
    doubted, made_matches = [], []
    for cut in [*cuts[cuts > ids[0]], None]:
        stored = {name: reader.rest() if cut is None else reader.before(cut) for name, reader in rows.items()}
        made = remaker.rows_like(stored)
        doubted += [_differing(stored[name], made[name]) for name in stored]
        doubted += _against_recipe(recipe, stored, made)
        made_matches += [made["matches"]] if matches is not None else []
    if matches is not None:
        ended = pa.concat_tables(made_matches)
        wrong = _differing(matches, ended)
        if recipe.kind == "matches":
            wrong = np.union1d(wrong, np.setdiff1d(ids // DEAL_IDS_PER_MATCH, ended["match_id"].to_numpy()))
        doubted.append(ids[np.isin(ids // DEAL_IDS_PER_MATCH, wrong)])
    all_doubted = np.concatenate(doubted)
    if recipe.kind == "matches":
        whole = np.isin(ids // DEAL_IDS_PER_MATCH, all_doubted // DEAL_IDS_PER_MATCH)
        all_doubted = np.union1d(all_doubted, ids[whole])
    return (ids[0], ids[-1]), all_doubted


class _Reader:
    """The rows of one of a shard's files, in order of their first column."""

    def __init__(self, folder: Folder, shard: Shard, table: Table) -> None:
        self._schema = _plain_schema(arrow_schema(table))
        self._held = self._schema.empty_table()
        self._batches: Iterator[pa.RecordBatch] = iter(())
        self._last = np.iinfo(np.int64).min
        if table.name in shard.files:
            file = pq.ParquetFile(pa.BufferReader(folder.read(shard.file_name(table.name))))
            self._batches = file.iter_batches(columns=self._schema.names, use_threads=False)

    def before(self, cut: int) -> pa.Table:
        while self._last < cut and self._read_on():
            pass
        count = int(np.searchsorted(self._held[0].to_numpy(), cut))
        taken, self._held = self._held[:count], self._held[count:]
        return taken

    def rest(self, *, keep: bool = False) -> pa.Table:
        while self._read_on():
            pass
        taken, self._held = self._held, self._held if keep else self._held[:0]
        return taken

    def _read_on(self) -> bool:
        if (batch := next(self._batches, None)) is None:
            return False
        rows = pa.table(batch).select(self._schema.names).cast(self._schema)
        ids = np.append(self._last, rows[0].to_numpy())
        if rows[0].null_count or (ids[1:] < ids[:-1]).any():
            raise _NotAsWritten
        self._held, self._last = pa.concat_tables([self._held, rows]), ids[-1]
        return True


def _plain_schema(schema: pa.Schema) -> pa.Schema:
    return pa.schema((f.name, pa.string() if pa.types.is_dictionary(f.type) else f.type) for f in schema)


def _differing(stored: pa.Table, made: pa.Table) -> Array:
    """The values of the first column whose rows are not the same in both tables, but for players' names."""
    made = made.cast(stored.schema)
    if "payer" in stored.column_names:
        stored, made = (
            rows.sort_by([("deal_id", "ascending"), ("payer", "ascending")]) for rows in (stored, made)
        )
    names = [name for name in stored.column_names if name != "player"]
    if stored.select(names).equals(made.select(names)):
        return _NO_IDS
    ids, made_ids = stored[0].to_numpy(), made[0].to_numpy()
    every = np.union1d(ids, made_ids)
    counts, made_counts = (
        np.bincount(np.searchsorted(every, own), minlength=len(every)) for own in (ids, made_ids)
    )
    uneven = every[counts != made_counts]
    stored, made = stored.filter(~np.isin(ids, uneven)), made.filter(~np.isin(made_ids, uneven))
    differs = np.zeros(stored.num_rows, bool)
    for name in names:
        one, other = _comparable(stored[name]), _comparable(made[name])
        differs |= pc.coalesce(pc.not_equal(one, other), pc.xor(one.is_null(), other.is_null())).to_numpy()
    return np.union1d(uneven, stored[0].to_numpy()[differs])


def _comparable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return (
        pc.binary_join(column.cast(pa.list_(pa.string())), " ") if pa.types.is_list(column.type) else column
    )


def _against_recipe(recipe: Recipe, stored: RowsByTable, made: RowsByTable) -> Iterator[Array]:
    """The deals that are legal, but not those that the run was asked for."""

    def where(rows: pa.Table, is_wrong: Array | pa.ChunkedArray) -> Array:
        return rows["deal_id"].filter(is_wrong).to_numpy()

    if recipe.kind == "imported":
        return
    hands = made["hands"]
    if recipe.level and recipe.kind != "matches":
        yield where(hands, pc.not_equal(hands["level"], recipe.level))
    for holder, cards in recipe.hold.items():
        once, twice = to_masks(cards.split())
        lacking = (once & ~hands["held_once"].to_numpy()) | (twice & ~hands["held_twice"].to_numpy())
        yield where(hands, (hands["seat"].to_numpy() == int(holder)) & (lacking != 0))
    if recipe.kind == "hands":
        return
    deals, seats, names = made["deals"], stored["seats"], [bot["name"] for bot in recipe.bots]
    yield np.setdiff1d(hands["deal_id"].to_numpy(), deals["deal_id"].to_numpy())
    if recipe.kind != "replayed":
        yield where(
            deals, deals["match_id"].is_null() if recipe.kind == "matches" else deals["match_id"].is_valid()
        )
    if recipe.leader is not None and recipe.kind == "deals":
        yield where(deals, pc.not_equal(deals["leader"], recipe.leader))
    for seat, name in zip(range(SEATS), names, strict=False):
        is_known = pc.is_in(seats["player"], pa.array(names if recipe.duplicate else [name]))
        yield where(seats, pc.and_not(pc.equal(seats["seat"], seat), is_known))
