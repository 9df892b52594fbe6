"""Reading a dataset a few thousand deals at a time, so that memory does not grow with its size."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.dataset import Dataset
from analytics.playable_deals import playable_setups
from analytics.source import Source
from analytics.stats.units import unit_sql
from analytics.stored_deals import read_deals
from simulator.dataset.manifest import Shard
from simulator.dataset.views import view_queries
from simulator.kernels.records import StateRecord, Words
from simulator.positions.stored import StoredDeals
from simulator.runs.job import Job
from simulator.schema.columns import DEAL_IDS_PER_MATCH

DEALS_IN_A_BATCH = 4096


@dataclass(frozen=True)
class DealBatch:
    """Some whole matches, pairs or deals of `run`, all of which can be played again."""

    run: Dataset
    source: Source
    """That of `run`, with only the shards that hold these deals."""
    condition: str
    """The SQL that picks them by `deal_id`."""
    deal_ids: Words | None = None
    """Their ids, in a dataset where only some deals may be playable."""

    def view(self, name: str) -> str:
        """The SQL for their rows of a view, to stand after `from`."""
        recipe = self.source.recipe
        stored = [
            f"stored_{table} as not materialized (from {self.source.stored_sql(table)} where {self.condition})"
            for table in recipe.tables
            if table != "matches"
        ]
        return f"(with {', '.join(stored)} {view_queries(recipe, '')[name]})"

    def units(self) -> pd.Series:
        """Each deal's independent unit, by its id."""
        return _units(self.run, f"(from {self.source.stored_sql('deals')} where {self.condition})")

    def stored_deals(self, deal_ids: Words, state: StateRecord) -> StoredDeals:
        """Some of its deals, ready to be replayed from a new state."""
        with self.run.querying():
            deals = read_deals(self.source, self.run.connection, _is_among(deal_ids))
            return StoredDeals(self.source.game, state, deals)


def batches_of(run: Dataset, rng: np.random.Generator | None) -> list[DealBatch]:
    """The playable deals of a dataset, in batches. With `rng`, the first few batches are a fair sample of all."""
    if run.source.recipe.kind in ("deals", "matches"):
        return _batches_of_a_run(run, rng)
    return _batches_of_records(run, rng)


def _batches_of_a_run(run: Dataset, rng: np.random.Generator | None) -> list[DealBatch]:
    """Cut a simulated run into stretches. Its units are independent draws, so any stretch is a fair sample."""
    source = run.source
    # An even number of matches or deals keeps duplicate pairs together.
    size = 2 * max(DEALS_IN_A_BATCH // 2 // Job(source.recipe).deals_per_unit, 1)
    ids_in_a_batch = size * (DEAL_IDS_PER_MATCH if source.recipe.kind == "matches" else 1)
    shards: dict[int, list[Shard]] = {}
    for shard in source.manifest.shards:
        for number in range(shard.start // size, (shard.stop - 1) // size + 1):
            shards.setdefault(number, []).append(shard)
    batches = []
    for number in sorted(shards) if rng is None else rng.permutation(sorted(shards)).tolist():
        first_id = number * ids_in_a_batch
        part = replace(source, manifest=replace(source.manifest, shards=shards[number]))
        batches.append(
            DealBatch(run, part, f"deal_id between {first_id} and {first_id + ids_in_a_batch - 1}")
        )
    return batches


def _batches_of_records(run: Dataset, rng: np.random.Generator | None) -> list[DealBatch]:
    """Share imported or replayed deals among batches. They come in order of time or table, so `rng` shuffles units."""
    setups, _ = playable_setups(run, "deal_id in (select deal_id from plays where turn = 0)")
    deal_ids = setups["deal_id"]
    units, unit_of_deal = np.unique(_units(run, "deals")[deal_ids].to_numpy(), return_inverse=True)
    place_of_unit = np.arange(len(units)) if rng is None else rng.permutation(len(units))
    count = -(-len(deal_ids) // DEALS_IN_A_BATCH)
    batch_of_deal = place_of_unit[unit_of_deal] * count // max(len(units), 1)
    parts = (deal_ids[batch_of_deal == number] for number in range(count))
    return [DealBatch(run, run.source, _is_among(ids), ids) for ids in parts if len(ids)]


def _units(run: Dataset, deals: str) -> pd.Series:
    """The independent unit of each of the `deals`, by its id."""
    query = f"select deal_id, {unit_sql(run.source.recipe.duplicate)} as unit from {deals}"
    with run.querying():
        found = run.connection.sql(query).fetchnumpy()
    return pd.Series(found["unit"], index=found["deal_id"])


def _is_among(deal_ids: Words) -> str:
    """The condition that picks these deals. Its range lets DuckDB skip whole files."""
    listed = f"select unnest('{deal_ids.tolist()}'::bigint[])"
    return f"deal_id between {deal_ids.min()} and {deal_ids.max()} and deal_id in ({listed})"
