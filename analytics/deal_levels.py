"""The SQL function `deal_level`, which gives the views of turns and tributes the level of their deal.

A join with `deals` would do the same, but DuckDB then returns rows in any order, and often carries out the
join for a query that needs no level. A function that no selected column uses is never called.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from analytics.database import Database
from analytics.source import Source
from simulator.cards import PLAIN_RANKS
from simulator.dataset.folder import Folder
from simulator.schema.columns import DEAL_IDS_PER_MATCH
from simulator.schema.ranks import DEAL_LEVEL

if TYPE_CHECKING:
    import pyarrow as pa

_UNKNOWN = -1


def add_deal_level(database: Database, sources: Mapping[str, Source]) -> None:
    """Define `deal_level(deal_id)`, or `deal_level(deal_id, dataset)` for several sources, given by label."""
    lookups = {label: _LevelLookup(source) for label, source in sources.items()}

    # These take and give Arrow columns. DuckDB evaluates their annotations, and pyarrow is not yet imported.
    def of_one_dataset(deal_ids: Any) -> Any:
        [lookup] = lookups.values()
        return _as_text(lookup.levels(deal_ids.fill_null(_UNKNOWN).to_numpy()))

    def of_several_datasets(deal_ids: Any, labels: Any) -> Any:
        ids = deal_ids.fill_null(_UNKNOWN).to_numpy()
        levels = np.full(len(ids), _UNKNOWN, np.int8)
        label_of_row = labels.to_numpy()
        for label in lookups.keys() & set(labels.unique().to_pylist()):
            rows = label_of_row == label
            levels[rows] = lookups[label].levels(ids[rows])
        return _as_text(levels)

    if len(sources) == 1:
        database.add_function(DEAL_LEVEL, of_one_dataset, ["BIGINT"], "VARCHAR")
    else:
        database.add_function(DEAL_LEVEL, of_several_datasets, ["BIGINT", "VARCHAR"], "VARCHAR")


class _LevelLookup:
    """The levels of one dataset's deals. A file of `deals` is read when one of its deals is first asked for."""

    def __init__(self, source: Source) -> None:
        shards = [shard for shard in source.manifest.shards if "deals" in shard.files]
        if shards and source.recipe.kind in ("deals", "matches"):
            ids_per_unit = DEAL_IDS_PER_MATCH if source.recipe.kind == "matches" else 1
            self._starts = [shard.start * ids_per_unit for shard in shards[1:]]
            self._files = [_LevelFiles(source.folder, [shard.file_name("deals")]) for shard in shards]
        else:
            # The bounds of these shards do not tell which ids they hold.
            self._starts = []
            self._files = [_LevelFiles(source.folder, [shard.file_name("deals") for shard in shards])]

    def levels(self, deal_ids: np.ndarray) -> np.ndarray:
        """Each deal's level as its place in `PLAIN_RANKS`, or `_UNKNOWN`."""
        levels = np.empty(len(deal_ids), np.int8)
        files_of_row = np.searchsorted(self._starts, deal_ids, side="right")
        for index in np.unique(files_of_row):
            rows = files_of_row == index
            levels[rows] = self._files[index].levels(deal_ids[rows])
        return levels


class _LevelFiles:
    """The levels in some files of `deals`."""

    def __init__(self, folder: Folder, names: Sequence[str]) -> None:
        self._folder = folder
        self._names = names

    def levels(self, deal_ids: np.ndarray) -> np.ndarray:
        ids, levels = self._sorted_rows
        places = np.searchsorted(ids, deal_ids, side="right") - 1
        return np.where(ids[places] == deal_ids, levels[places], _UNKNOWN)

    @cached_property
    def _sorted_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The deals' ids in order, and their levels. A row for an unknown deal keeps them from being empty."""
        import pyarrow as pa
        import pyarrow.compute as pc
        import pyarrow.parquet as pq

        ids = [np.array([_UNKNOWN], np.int64)]
        levels = [np.array([_UNKNOWN], np.int8)]
        for name in self._names:
            file = pq.ParquetFile(pa.BufferReader(self._folder.read(name)))
            deals = file.read(["deal_id", "level"], use_threads=False)
            places = pc.index_in(deals["level"].cast(pa.string()), pa.array(list(PLAIN_RANKS)))
            ids.append(deals["deal_id"].fill_null(_UNKNOWN).to_numpy())
            levels.append(places.fill_null(_UNKNOWN).to_numpy().astype(np.int8))
        all_ids = np.concatenate(ids)
        order = np.argsort(all_ids)
        return all_ids[order], np.concatenate(levels)[order]


def _as_text(levels: np.ndarray) -> "pa.Array":
    import pyarrow as pa

    return pa.array(list(PLAIN_RANKS)).take(pa.array(levels, mask=levels == _UNKNOWN))
