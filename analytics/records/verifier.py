"""Checking a dataset: its files against its manifest, and its rows against the referee's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

import duckdb

from analytics.database import is_ctrl_c
from analytics.dataset import Dataset
from analytics.records.file_checks import check_files
from analytics.records.row_checks import RowChecker
from analytics.records.side_checks import side_faults
from analytics.records.stored import DatasetLike, DealReader, StoredDeal, opened
from analytics.stats.samples import drawn
from simulator.cores import worker_count
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Manifest
from simulator.errors import InputError, checked_seed, whole_number
from simulator.language import Message
from simulator.referee.written import FAULTS_KEPT, Fault, Findings
from simulator.schema.columns import DEAL_IDS_PER_MATCH

FEW_DEALS = 400
"""The referee checks a dataset of up to so many deals alone, in less time than the engine takes to load."""

# Of the deals that the engine finds right, the referee replays a sample.
_ONE_REFEREED_IN = 200
_LEAST_REFEREED = 20
_MOST_REFEREED = 2000


@dataclass
class Verification(Findings):
    """What `verify` checked and found."""

    files: int = 0
    deals: int = 0
    turns: int = 0
    matches: int = 0
    refereed: int = 0
    """The deals that the referee replayed. The engine checked the others."""
    notes: list[str] = field(default_factory=list)
    """What this dataset does not let anyone check."""
    results: int = 0
    """The imported results that are not known to be deals."""


def verify(
    dataset: DatasetLike,
    *,
    sample: int | None = None,
    seed: int = 0,
    referee: bool = False,
    workers: int | None = None,
) -> Verification:
    """Check each file of `dataset`, and every deal.

    The engine checks a large dataset, on `workers` threads. The referee, which shares no logic with it, replays
    the deals that it doubts and some that `seed` draws. With `referee` it replays them all, and with `sample`
    only that many, each by itself. Without turns, results are checked against each other, the hands and the tribute,
    or against what the same built-in bots play again.

    >>> run = simulator.deal("guandan", deals=5, out="dealt")
    >>> found = analytics.verify(run)
    >>> found.ok, found.deals
    (True, 5)
    """
    sample = None if sample is None else whole_number(Message("the sample"), sample)
    seed = checked_seed(seed)
    workers = worker_count(workers)
    if isinstance(dataset, Dataset):
        with opened(dataset) as stored:
            folder = stored.dataset.source.folder
    else:
        folder = Folder(dataset)
    manifest = Manifest.load(folder)
    found = Verification(files=sum(len(shard.files) for shard in manifest.shards), notes=_unchecked(manifest))
    faults, readable = check_files(folder, manifest)
    found.add(faults)
    location = folder.root if folder.is_local else folder.shown
    with Dataset([location], [readable], workers=workers) as views:
        stored = DealReader(views)
        try:
            found.add(_count_faults(stored, readable))
            found.add(side_faults(stored))
            found.results = stored.count_results()
            if sample is None:
                _check_all(stored, found, seed, None if referee else doubtful_ids(stored, workers))
            else:
                _referee(stored, _sampled_deals(stored, sample, seed), found, singly=True)
        except (duckdb.Error, InputError) as error:
            if is_ctrl_c(error):
                raise
            found.add([Fault(Message("the rows cannot be read: {cause}", cause=str(error).splitlines()[0]))])
    return found


def doubtful_ids(stored: DealReader, workers: int) -> list[int] | None:
    """Screen a dataset with the engine, and return the ids of the deals that the referee must look at.

    They are those that the engine would have written otherwise, with the rest of their matches. None means all.
    """
    if stored.count() <= FEW_DEALS:
        return None
    from analytics.records.screening import doubtful_deals

    ids = doubtful_deals(stored.dataset.source.folder, stored.dataset.source.manifest, workers)
    if not ids or stored.recipe.kind != "imported":
        return ids
    matches = "select match_id from deals where deal_id in (select unnest(?))"
    companions = stored.dataset.sql(f"select deal_id from deals where match_id in ({matches})", [ids])
    return sorted({*ids, *(deal_id for (deal_id,) in companions.fetchall())})


def _check_all(stored: DealReader, found: Verification, seed: int, doubted: list[int] | None) -> None:
    """Referee the `doubted` deals match by match, and a sample of the others. None means that all are doubted."""
    deals = stored.all_deals() if doubted is None else stored.some_deals(doubted)
    for _, deals_of_match in groupby(deals, partial(_match_id, stored)):
        _referee(stored, deals_of_match, found)
    if doubted is None:
        return
    count = stored.count()
    size = min(max(count // _ONE_REFEREED_IN, _LEAST_REFEREED), _MOST_REFEREED)
    seen = set(doubted)
    sample = (deal for deal in _sampled_deals(stored, size, seed) if deal.deal_id not in seen)
    _referee(stored, sample, found, singly=True)
    # The engine has checked the rest.
    manifest = stored.dataset.source.manifest
    found.deals = count
    found.turns = manifest.rows("plays")
    found.matches = manifest.rows("matches")


def _referee(
    stored: DealReader, deals: Iterable[StoredDeal], found: Verification, *, singly: bool = False
) -> None:
    """Let the referee replay deals, and add their faults and their counts to `found`."""
    checker = RowChecker(stored, singly=singly)
    found.add(checker.faults(deals))
    found.refereed += checker.deals
    found.deals += checker.deals
    found.turns += checker.turns
    found.matches += checker.matches


def _match_id(stored: DealReader, deal: StoredDeal) -> int | None:
    """A deal's match. In a run of matches its id says which, so that a missing row does not cut a match in two."""
    return deal.deal_id // DEAL_IDS_PER_MATCH if stored.recipe.kind == "matches" else deal.match_id


def _unchecked(manifest: Manifest) -> list[str]:
    """Notes on what cannot be checked in this dataset."""
    recipe = manifest.recipe
    notes: list[str] = []
    if not manifest.complete:
        notes.append(Message("the run is not finished, so only its complete shards are checked"))
    if recipe.kind == "hands":
        notes.append(Message("the deals were dealt and not played, so only the hands are checked"))
    elif not recipe.plays:
        notes.append(
            Message(
                "no turns were kept, so results are checked only against each other, the hands and the tribute"
            )
        )
    if recipe.kind == "replayed":
        notes.append(Message("the deals were replayed singly, so no match is followed"))
    return notes


def _count_faults(stored: DealReader, manifest: Manifest) -> Iterator[Fault]:
    """Find what no single deal shows: rows that are missing altogether, or that belong to nothing."""
    row_counts = {}
    for view in stored.recipe.tables:
        key = "*" if view == "matches" else "deal_id"
        counts = f"select count(*), count({key}) from {stored.own_rows(view)}"
        ((rows, rows_with_id),) = stored.dataset.sql(counts).fetchall()
        row_counts[view] = rows
        if rows != manifest.rows(view):
            yield Fault(
                Message(
                    "rows in {view}: {rows:,}, and the manifest says {other:,}",
                    view=view,
                    rows=rows,
                    other=manifest.rows(view),
                )
            )
        if rows_with_id != rows:
            yield Fault(Message("{view} has rows without a deal_id", view=view))
    if stored.recipe.kind == "matches":
        unit, units = Message("matches"), row_counts["matches"]
    else:
        unit, units = Message("deals"), stored.count() + stored.count_results()
    if stored.recipe.kind != "replayed" and units != manifest.done:
        yield Fault(
            Message(
                "{unit}: {count:,}, and the manifest says {due:,}",
                count=units,
                unit=unit,
                due=manifest.done,
            )
        )
    if "matches" in stored.dataset.tables:
        for row in stored.select(
            f"from {stored.own_rows('matches')} anti join deals using (match_id) limit {FAULTS_KEPT}"
        ):
            yield Fault(Message("match {match_id} has no deals", match_id=row["match_id"]))


def _sampled_deals(stored: DealReader, size: int, seed: int) -> Iterator[StoredDeal]:
    rows = stored.select(f"from {stored.ids_sql} {drawn(size, seed)}")
    return stored.some_deals(sorted(row["deal_id"] for row in rows if row["deal_id"] is not None))
