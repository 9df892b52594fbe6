"""Cutting what remains of a run into shards, and seeing that it fits the disk."""

import math
import shutil
from collections.abc import Iterator
from pathlib import Path

from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Shard
from simulator.errors import InputError
from simulator.language import Message
from simulator.runs.job import Job

# Somewhat under what any game and bot takes, so that only a hopeless run is refused.
_LEAST_BYTES_PER_DEAL = {"hands": 45, "plays": 180}


def shard_units(job: Job, count: int) -> int:
    """The number of deals or matches in each shard of a run of `count`.

    A shard is small enough to share among workers and to lose in a crash, and large enough to read well. Each
    kind of bot says how many shards it likes, and the fewest and the most deals in one. The slowest decides.
    """
    if not job.bots:
        return min(max(count // 8, 25_000), 250_000)
    shards = max(bot.kind.shards for bot in job.bots)
    fewest_deals = min(bot.kind.shard_deals[0] for bot in job.bots)
    most_deals = min(bot.kind.shard_deals[1] for bot in job.bots)
    shards_at_fewest = math.ceil(count * job.deals_per_unit / fewest_deals)
    if shards_at_fewest <= 1:
        shards = 1
    elif shards_at_fewest < shards:
        # Equal shards, and an even number of them, keep two cores busy to the end.
        shards = shards_at_fewest + shards_at_fewest % 2
    return max(min(math.ceil(count / shards), most_deals // job.deals_per_unit), 1)


def missing_ranges(shards: list[Shard], count: int, size: int) -> Iterator[tuple[int, int]]:
    """The units up to `count` that no shard holds, cut at the multiples of `size`."""
    start = 0
    for shard in sorted(shards, key=lambda shard: shard.start):
        yield from ranges(start, min(shard.start, count), size)
        start = shard.stop
    yield from ranges(start, count, size)


def ranges(start: int, stop: int, size: int) -> Iterator[tuple[int, int]]:
    """Cut the range from `start` up to `stop` at the multiples of `size`."""
    while start < stop:
        end = min(stop, (start // size + 1) * size)
        yield start, end
        start = end


def check_space(folder: Folder, job: Job, units: int) -> None:
    """Refuse a run of `units` more deals or matches that clearly cannot fit the folder's disk."""
    if not folder.is_local:
        return
    bytes_per_deal = sum(_LEAST_BYTES_PER_DEAL.get(table, 0) for table in job.recipe.tables)
    needed = units * job.deals_per_unit * bytes_per_deal
    path = Path(folder.root or "/")
    nearest_existing = next(place for place in (path, *path.parents) if place.exists())
    free = shutil.disk_usage(nearest_existing).free
    if needed <= free:
        return
    if "plays" in job.recipe.tables:
        cure = Message("ask for less, leave out the plays, or write elsewhere")
    else:
        cure = Message("ask for less, or write elsewhere")
    raise InputError(
        Message(
            "this run needs at least {needed:,.2f} GB, and the disk of {folder} has {free:,.2f} GB free; {cure}",
            needed=needed / 1e9,
            folder=folder.shown,
            free=free / 1e9,
            cure=cure,
        )
    )
