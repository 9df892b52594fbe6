"""Checking a dataset: its files against its manifest, and its rows against the referee's."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

import duckdb

from analytics.database import is_ctrl_c
from analytics.dataset import Dataset
from analytics.records.files import check_files
from analytics.records.stored import DatasetLike, Stored, StoredDeal, opened
from analytics.stats.samples import drawn
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Manifest
from simulator.errors import InputError, checked_seed, whole_number
from simulator.language import Message
from simulator.referee.match import MatchFollower, deal_referee, view_rows
from simulator.referee.written import FAULTS_KEPT, Breach, Fault, Findings, Match, Row, Rows
from simulator.runs.cores import worker_count
from simulator.schema.columns import DEAL_IDS_PER_MATCH

FEW_DEALS = 400
"""The referee is through so many before the engine is loaded."""
_ONE_REFEREED_IN, _LEAST_REFEREED, _MOST_REFEREED = 200, 20, 2000

_KEYS = {"hands": "seat", "seats": "seat", "plays": "turn", "tributes": "payer", "matches": "match_id"}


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
    only that many, each by itself.

    >>> run = simulator.deal("guandan", deals=5, out="dealt")
    >>> found = analytics.verify(run)
    >>> found.ok, found.deals
    (True, 5)
    """
    sample = None if sample is None else whole_number(Message("the sample"), sample)
    seed, workers = checked_seed(seed), worker_count(workers)
    if isinstance(dataset, Dataset):
        with opened(dataset) as stored:
            folder = stored.dataset.source.folder
    else:
        folder = Folder(dataset)
    manifest = Manifest.load(folder)
    found = Verification(files=sum(len(shard.files) for shard in manifest.shards), notes=_limits(manifest))
    faults, readable = check_files(folder, manifest)
    found.add(faults)
    location = folder.root if folder.is_local else folder.shown
    with Dataset([location], [readable], workers=workers) as views:
        stored = Stored(views)
        try:
            found.add(_counts(stored, readable))
            if sample is None:
                _check_all(stored, found, seed, None if referee else doubtful_ids(stored, workers))
            else:
                found.add(_Replayer(stored, found, singly=True).faults(_drawn(stored, sample, seed)))
        except (duckdb.Error, InputError) as error:
            if is_ctrl_c(error):
                raise
            found.add([Fault(Message("the rows cannot be read: {cause}", cause=str(error).splitlines()[0]))])
    return found


def doubtful_ids(stored: Stored, workers: int) -> list[int] | None:
    """The deals that the engine cannot vouch for, with the rest of their matches. None stands for all."""
    if stored.count() <= FEW_DEALS:
        return None
    from analytics.records.screening import doubtful_deals

    ids = doubtful_deals(stored.dataset.source.folder, stored.dataset.source.manifest, workers)
    if not ids or stored.recipe.kind != "imported":
        return ids
    matches = "select match_id from deals where deal_id in (select unnest(?))"
    companions = stored.dataset.sql(f"select deal_id from deals where match_id in ({matches})", [ids])
    return sorted({*ids, *(deal_id for (deal_id,) in companions.fetchall())})


def _check_all(stored: Stored, found: Verification, seed: int, doubted: list[int] | None) -> None:
    deals = stored.all_deals() if doubted is None else stored.some_deals(doubted)
    for _, group in groupby(deals, partial(_match_id, stored)):
        found.add(_Replayer(stored, found).faults(group))
    if doubted is not None:
        manifest, count, seen = stored.dataset.source.manifest, stored.count(), set(doubted)
        sample = _drawn(stored, min(max(count // _ONE_REFEREED_IN, _LEAST_REFEREED), _MOST_REFEREED), seed)
        found.add(_Replayer(stored, found, singly=True).faults(d for d in sample if d.deal_id not in seen))
        found.deals, found.turns, found.matches = count, manifest.rows("plays"), manifest.rows("matches")


def _match_id(stored: Stored, deal: StoredDeal) -> int | None:
    """In a run of matches the id settles it, so that one missing row does not cut a match in two."""
    return deal.deal_id // DEAL_IDS_PER_MATCH if stored.recipe.kind == "matches" else deal.match_id


def _limits(manifest: Manifest) -> list[str]:
    recipe = manifest.recipe
    limits = {
        Message("the run is not finished, so only its complete shards are checked"): not manifest.complete,
        Message("the deals were dealt and not played, so only the hands are checked"): recipe.kind == "hands",
        Message(
            "no turns were kept, so results are checked only against each other, the hands and the tribute"
        ): (not recipe.plays and recipe.kind != "hands"),
        Message("the deals were replayed singly, so no match is followed"): recipe.kind == "replayed",
    }
    return [note for note, applies in limits.items() if applies]


def _counts(stored: Stored, manifest: Manifest) -> Iterator[Fault]:
    """What no single deal shows: rows that are missing altogether, or that belong to nothing."""

    def count(source: str) -> int:
        return stored.select(f"select count(*) as n from {source}")[0]["n"]

    for view in stored.dataset.tables:
        if (rows := count(view)) != manifest.rows(view):
            yield Fault(
                Message(
                    "{view} has {rows:,} rows, and the manifest says {other:,}",
                    view=view,
                    rows=rows,
                    other=manifest.rows(view),
                )
            )
        if view != "matches" and count(f"{view} where deal_id is null"):
            yield Fault(Message("{view} has rows without a deal_id", view=view))
    unit, source = ("matches", "matches") if stored.recipe.kind == "matches" else ("deals", stored.ids_sql)
    if stored.recipe.kind != "replayed" and (units := count(source)) != manifest.done:
        yield Fault(
            Message(
                "there are {count:,} {unit}, and the manifest says {due:,}",
                count=units,
                unit=unit,
                due=manifest.done,
            )
        )
    if "matches" in stored.dataset.tables:
        for row in stored.select(f"from matches anti join deals using (match_id) limit {FAULTS_KEPT}"):
            yield Fault(Message("match {match_id} has no deals", match_id=row["match_id"]))


def _drawn(stored: Stored, size: int, seed: int) -> Iterator[StoredDeal]:
    rows = stored.select(f"from {stored.ids_sql} {drawn(size, seed)}")
    return stored.some_deals(sorted(row["deal_id"] for row in rows if row["deal_id"] is not None))


class _Replayer:
    """Replays the deals of one match, or else a stretch of deals `singly`."""

    def __init__(self, stored: Stored, found: Verification, *, singly: bool = False) -> None:
        self._stored, self._found = stored, found
        self._follows_matches = not singly and stored.recipe.kind != "replayed"
        self._follower = MatchFollower(stored.game, stored.rules)
        self._clauses = stored.game.deal_referee.clauses
        self._is_simulated = stored.recipe.kind != "imported"

    def faults(self, deals: Iterable[StoredDeal]) -> Iterator[Fault]:
        all_passed, match = True, None
        for deal in deals:
            self._found.deals += 1
            self._found.refereed += 1
            self._found.turns += len(deal.rows["plays"])
            match = self._stored.match_of(deal)
            for fault in self._deal_faults(deal, match):
                all_passed = False
                yield replace(fault, deal=deal.deal_id)
        if match and all_passed and self._follows_matches:
            yield from (replace(fault, deal=deal.deal_id) for fault in self._match_faults(deal, match))

    def _deal_faults(self, deal: StoredDeal, match: Match | None) -> Iterator[Fault]:
        deal_no = deal.deal_id % DEAL_IDS_PER_MATCH if match else 0
        match_id = deal.deal_id // DEAL_IDS_PER_MATCH if match else None
        try:
            self._check_recipe(deal)
            record = self._stored.record(deal, match)
            if match and self._follows_matches:
                referee = self._follower.take(record, deal_no)
            else:
                referee = deal_referee(record, self._stored.rules)
                referee.run()
        except Breach as breach:
            self._follower.lose_track()
            yield Fault(breach.reason, breach.clause, turn=breach.turn)
            return
        expected = view_rows(referee, deal.deal_id, match_id, deal_no)
        for view in self._stored.dataset.tables:
            if view != "matches":
                yield from self._differences(view, deal.rows, expected)

    def _check_recipe(self, deal: StoredDeal) -> None:
        """The referee makes do with what a record holds, but a run must hold all that it was asked for."""
        recipe = self._stored.recipe
        if not self._is_simulated:
            return
        for view in ("hands", "deals", "plays"):
            if view in recipe.tables and not deal.rows[view]:
                raise Breach(
                    "C1" if view == "hands" else "C2", Message("the deal has no rows in {view}", view=view)
                )
        if recipe.kind != "replayed" and (deal.match_id is not None) != (recipe.kind == "matches"):
            raise Breach(
                self._clauses["matches"],
                Message(
                    "match_id is {match_id} in a run of {kind}", match_id=deal.match_id, kind=recipe.kind
                ),
            )
        if recipe.level not in (None, deal.rows["hands"][0].get("level")) and recipe.kind != "matches":
            raise Breach(
                self._clauses["level"],
                Message("the deal is not at level {level}, as the run was", level=recipe.level),
            )
        if recipe.kind == "deals" and recipe.leader not in (None, deal.deal["leader"]):
            raise Breach(
                self._clauses["leader"],
                Message("the deal is not led by seat {seat}, as the run was", seat=recipe.leader),
            )
        names = [bot["name"] for bot in recipe.bots]
        for row, name in zip(deal.rows["seats"], names, strict=False):
            if row["player"] not in (names if recipe.duplicate else [name]):
                raise Breach(
                    "C1",
                    Message(
                        "the manifest does not seat {player} at seat {seat}",
                        player=row["player"],
                        seat=row["seat"],
                    ),
                )
        for seat, cards in recipe.hold.items():
            hands = [row["cards"].split() for row in deal.rows["hands"] if str(row["seat"]) == seat]
            if not hands or Counter(cards.split()) - Counter(hands[0]):
                raise Breach("C1", Message("seat {seat} lacks cards that the run held for it", seat=seat))

    def _match_faults(self, last: StoredDeal, match: Match) -> Iterator[Fault]:
        row = self._follower.row(match.ended_by)
        if not (self._is_simulated or last.rows["matches"]):
            return
        if row is None:
            reason = Message("match {match_id} lacks a deal, or stops before its end", match_id=last.match_id)
            yield Fault(reason, self._clauses["matches"])
        else:
            self._found.matches += 1
            yield from self._differences(
                "matches", last.rows, {"matches": [{"match_id": last.match_id} | row]}
            )

    def _differences(self, view: str, stored: Rows, expected: Rows) -> Iterator[Fault]:
        """The first row of a view that is not as the referee would have written it."""
        key = _KEYS.get(view, "deal_id")
        rows, wanted = stored[view], sorted(expected.get(view, []), key=lambda row: row[key])
        usual_clause = self._clauses.get(view, "C1" if view == "hands" else "C2")
        if len(rows) != len(wanted):
            yield Fault(
                Message(
                    "{view} has {count} rows for this deal, not {due}",
                    view=view,
                    count=len(rows),
                    due=len(wanted),
                ),
                usual_clause,
            )
            return
        for row, right in zip(rows, wanted, strict=True):
            for name in _differing(row, right):
                column = f"{view}.{name}"
                if key in ("seat", "payer", "match_id"):
                    column = Message("{column} of {key} {value}", column=column, key=key, value=row[key])
                found, due = _shown(row[name]), _shown(right[name])
                reason = Message(
                    "{column} is {found}, but by the rules it is {due}", column=column, found=found, due=due
                )
                own_clause = None if view in ("hands", "matches") else self._clauses.get(name)
                yield Fault(reason, own_clause or usual_clause, turn=row.get("turn"))
                return


def _differing(row: Row, right: Row) -> list[str]:
    def same(a: object, b: object) -> bool:
        return a == b or (isinstance(a, float) and isinstance(b, float) and math.isclose(a, b))

    return [] if row == right else [name for name in row if not same(row[name], right[name])]


def _shown(value: object) -> str:
    return Message("null") if value is None else str(value)
