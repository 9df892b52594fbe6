"""Playing the hands of another dataset, which is a replay that fills in what the dataset does not say.

A deal keeps its id, its cards and whatever is known of its level, its tribute and its leader. A level or a leader
that is not known is drawn as for an independent deal.
"""

import hashlib
import json
import logging
import os
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from simulator.bots.kinds import BotsLike, seated
from simulator.cards import SEATS
from simulator.dataset.folder import Folder
from simulator.dataset.health import find_damage
from simulator.dataset.manifest import Manifest, Recipe, Shard
from simulator.dataset.shards import read_shard_file
from simulator.errors import InputError
from simulator.games import Game
from simulator.kernels.layouts import NOBODY
from simulator.kernels.records import Array, Records
from simulator.language import Message, say
from simulator.records.replay import read_setups
from simulator.runs.job import Job, new_job
from simulator.runs.orders import Dealer
from simulator.runs.replays import rules_of_replay
from simulator.schema.columns import NULL
from simulator.schema.options import RulesLike

log = logging.getLogger("paipu")


class _Deals(NamedTuple):
    """Deals with all four hands: their setups, and for each whether the dataset says these things."""

    setups: Records
    knows_level: Array
    knows_leader: Array
    knows_tribute: Array


def job_for_hands(
    game: Game,
    folder: Folder,
    count: int | None,
    *,
    bots: BotsLike,
    seed: object,
    level: object,
    rules: RulesLike,
    leader: int | str | None,
    plays: bool,
) -> tuple[Job, Records]:
    """The job and the script that play the first `count` deals of the dataset in `folder`, or all of them.

    The other arguments are those of `simulate`.
    """
    manifest = _checked_manifest(game, folder)
    source = manifest.recipe
    house_rules = rules_of_replay(source, rules)
    plain = new_job(
        game,
        "deals",
        seated(game, bots),
        seed=seed,
        level=level,
        rules=None,
        hold=None,
        leader=leader,
        plays=plays,
    )
    asked = plain.recipe

    deals = _read_deals(game, folder, manifest, count)
    draws_level = ~deals.knows_level | (level is not None)
    draws_leader = ~deals.knows_leader | (leader is not None)
    if draws_level.any() or draws_leader.any():
        _fill_in(game, deals.setups, asked, draws_level, draws_leader)
    if game.has_tribute:
        # A tribute would decide who leads.
        _drop_tribute(deals.setups, ~deals.knows_tribute | (leader is not None))
    if source.kind == "imported":
        _report_unknown(deals, has_level=level is not None, has_leader=leader is not None)
    elif leader is None and source.leader is not None:
        deals.setups["leader"] = source.leader  # Hands that were only dealt have it in their recipe alone.

    recipe = replace(
        asked,
        kind="replayed",
        rules=house_rules.as_dict(),
        level=source.level if level is None else asked.level,
        leader=source.leader if leader is None else asked.leader,
        hold=source.hold,
        where=source.where,
        duplicate=source.duplicate,
        drawn_tribute=source.drawn_tribute and leader is None,
        hands_from=os.path.basename(folder.root),
        hands_digest=_digest(manifest),
    )
    return Job(recipe, plain.bots), deals.setups


def _checked_manifest(game: Game, folder: Folder) -> Manifest:
    """The manifest of a dataset of this game, which must be finished and undamaged."""
    manifest = Manifest.load(folder)
    if manifest.recipe.game != game.name:
        raise InputError(
            Message(
                "{path} is for {other}, not {game}",
                path=folder.shown,
                other=manifest.recipe.game,
                game=game.name,
            )
        )
    if not manifest.complete:
        raise InputError(
            Message(
                "{folder} is partial; finish the run or the import that makes it first", folder=folder.shown
            )
        )
    if damaged := find_damage(folder, manifest, thorough=False):
        raise _damage(folder, damaged[0].message())
    return manifest


def _damage(folder: Folder, what: str) -> InputError:
    return InputError(
        Message(
            "in {folder}, {damage}; paipu verify lists every such fault", folder=folder.shown, damage=what
        )
    )


def _digest(manifest: Manifest) -> str:
    """A digest of a dataset's files, from their checksums."""
    checksums = [{table: file.crc32 for table, file in shard.files.items()} for shard in manifest.shards]
    return hashlib.sha256(json.dumps(checksums, sort_keys=True).encode()).hexdigest()[:16]


def _read_deals(game: Game, folder: Folder, manifest: Manifest, count: int | None) -> _Deals:
    """The first `count` deals that can be played, or all. A note counts those that were passed over."""
    parts = []
    found = recorded = 0
    for shard in manifest.shards:
        if count is not None and found >= count:
            break
        tables = _read_tables(folder, shard)
        recorded += len(np.unique(np.concatenate([np.zeros(0, int), *map(_ids, tables.values())])))
        if "hands" in tables:
            parts.append(_playable(game, tables))
            found += len(parts[-1].setups)

    needs = Message("all four hands with their suits") if game.suits_matter else Message("all four hands")
    if not found:
        raise InputError(Message("no deal of {folder} has {needs}", folder=folder.shown, needs=needs))
    if count is not None and found < count:
        raise InputError(
            Message(
                "{folder} has too few deals with {needs}: {found:,}, not {count:,}",
                folder=folder.shown,
                needs=needs,
                found=found,
                count=count,
            )
        )
    if found < recorded:
        log.warning(
            "%s", say("Deals without {needs} are left out: {count:,}", needs=needs, count=recorded - found)
        )
    return _Deals(*(np.concatenate(member)[:count] for member in zip(*parts, strict=True)))


def _read_tables(folder: Folder, shard: Shard) -> dict[str, pa.Table]:
    """Those of a shard's tables that tell how its deals began."""
    tables = {}
    for table in shard.files.keys() & {"hands", "deals"}:
        rows = read_shard_file(folder, shard.file_name(table))
        if rows is None:
            raise _damage(folder, Message("{file} cannot be read", file=shard.file_name(table)))
        tables[table] = rows
    return tables


def _playable(game: Game, tables: dict[str, pa.Table]) -> _Deals:
    """The deals of one shard that have all four hands, and real suits where those matter."""
    hands = tables["hands"]
    deals = tables.get("deals")
    setups = read_setups(game, hands, deals)
    # A hand that was written as bare ranks has made-up suits, and so no count of wilds.
    real_hands = hands.filter(hands["wilds"].is_valid()) if game.suits_matter else hands
    with_hands, hands_known = np.unique(_ids(real_hands), return_counts=True)
    setups = setups[np.isin(setups["deal_id"], with_hands[hands_known == SEATS])]
    ids = setups["deal_id"]

    def states(table: pa.Table | None, column: str) -> Array:
        if table is None:
            return np.zeros(len(ids), bool)
        return np.isin(ids, _ids(table)[table[column].is_valid().to_numpy()])

    always = np.ones(len(ids), bool)
    return _Deals(
        setups,
        knows_level=states(hands, "level") if game.first_level else always,
        knows_leader=states(deals, "leader"),
        knows_tribute=states(deals, "previous_order") if game.has_tribute else always,
    )


def _ids(table: pa.Table) -> Array:
    return table["deal_id"].to_numpy()


def _fill_in(game: Game, setups: Records, asked: Recipe, draws_level: Array, draws_leader: Array) -> None:
    """Give the marked setups the level and the leader that they would have in the run `asked`."""
    dealer = Dealer(Job(asked), 0)
    start = 0
    while start < len(setups):
        drawn, _ = dealer.take(len(setups) - start)
        part = slice(start, start + len(drawn))
        fields = {"leader": draws_leader[part]}
        if game.first_level:
            fields |= {"level": draws_level[part], "levels": draws_level[part]}
        for name, marked in fields.items():
            setups[name][part][marked] = drawn[name][marked]
        start = part.stop


def _drop_tribute(setups: Records, marked: Array) -> None:
    """Make the marked deals independent ones, since in a match only the first deal is without tribute."""
    setups["previous_order"][marked] = NOBODY
    setups["match_id"][marked] = NULL
    setups["deal_no"][marked] = 0
    setups["unit"][marked] = setups["deal_id"][marked]
    setups["levels"][marked] = setups["level"][marked, None]


def _report_unknown(deals: _Deals, *, has_level: bool, has_leader: bool) -> None:
    """Say what records leave out and the user has not given, and what is done about it."""
    if not has_level and (count := np.count_nonzero(~deals.knows_level)):
        log.warning(say("Deals whose level is not known draw one: {count:,}", count=count))
    if not has_leader and (count := np.count_nonzero(~deals.knows_leader)):
        log.warning(say("Deals whose leader is not known draw one: {count:,}", count=count))
    if not has_leader and (count := np.count_nonzero(~deals.knows_tribute)):
        log.warning(say("Deals whose previous_order is not known have no tribute: {count:,}", count=count))
