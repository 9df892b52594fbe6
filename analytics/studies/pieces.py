"""Reading a dataset a few thousand deals at a time, so that memory does not grow with its size."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.dataset import Dataset
from analytics.playable_deals import playable_setups
from analytics.stored_deals import read_deals
from simulator.cards import HAND_SIZE, SEATS
from simulator.dataset.manifest import Manifest, Shard
from simulator.errors import InputError
from simulator.games import game_named
from simulator.kernels.records import Array, Records, StateRecord, Words
from simulator.positions.stored import StoredDeals
from simulator.runs.job import Job
from simulator.schema.columns import DEAL_IDS_PER_MATCH
from simulator.schema.conditions import sql_cause
from simulator.schema.positions import positions_table

PIECE_DEALS = 4096

_KNOWN_BEFORE_PLAY = {
    "deals": ("match_id", "deal_no", "leader", "level", "level_no", "level_team", "tribute"),
    "seats": ("team", "player"),
    "hands": (
        *("natural_bombs", "longest", "small_jokers", "big_jokers"),
        *("wilds", "natural_straight_flush", "straight_flush", "max_bombs", "yao"),
    ),
}
"""What a condition may name beside the position. None of it tells the mover's future or another's cards."""


@dataclass(frozen=True)
class Piece:
    """Some whole matches, pairs or deals."""

    run: Dataset
    manifest: Manifest
    """With only the shards that hold them."""
    where: str
    setups: Records | None = None

    def deals(self) -> pd.Series:
        """Each deal's independent unit, by its id."""
        if self.setups is None:
            found = self.run.sql(f"select deal_id, match_id from {self._stored('deals')}").fetchnumpy()
            ids, matches = found["deal_id"], np.ma.filled(found["match_id"], -1)
        else:
            ids, matches = self.setups["deal_id"], self.setups["match_id"]
        return pd.Series(_units(self.run, ids, matches), ids)

    def turns(self, conditions: Sequence[str], keys: Sequence[str], returns: bool) -> pd.DataFrame:
        """The turns that meet any condition, in order, with a column `_0`, `_1`… for each, and the `keys`."""
        game = game_named(self.run.game)
        if returns:
            columns = "deal_id, -1 - receiver as turn, receiver as seat, payer, paid"
            source = f"(select {columns} from {self._view('tributes')}) as positions"
        else:
            plays = self.run.sql(f"select * exclude (cards) from {self._stored('plays')}").to_arrow_table()
            self.run.connection.register("_piece", _with_facts(plays))
            source = (
                f"(select {positions_table(game.tables['plays']).select_list()} from _piece) as positions"
            )
        extras = {
            view: [c.name for c in game.tables[view].shown if c.name in names]
            for view, names in _KNOWN_BEFORE_PLAY.items()
        }
        joined, words = source, set(re.findall(r"\w+", " ".join([*conditions, *keys]).lower()))
        for view, names in extras.items():
            if named := [name for name in names if name in words]:
                on = "deal_id" if view == "deals" else "deal_id, seat"
                joined += f" left join (select {on}, {', '.join(named)} from {self._view(view)}) using ({on})"
        try:
            for text in (*conditions, *keys):
                duckdb.SQLExpression(text)  # Parsed alone, a mistake is told in the user's own words.
            met = [f"coalesce((\n{text}\n)::boolean, false) as _{i}" for i, text in enumerate(conditions)]
            split = [f"(\n{text}\n) as _key_{i}" for i, text in enumerate(keys)]
            query = f"""
                from (select deal_id, turn, {", ".join(met + split)} from {joined})
                where {" or ".join(f"_{i}" for i in range(len(conditions)))} order by deal_id, turn"""
            found = self.run.connection.sql(query)
            if any(kind.id in ("list", "array", "struct", "map") for kind in found.types):
                raise InputError("split by single values, not by lists")
            return found.df()
        except (duckdb.ParserException, duckdb.BinderException, duckdb.ConversionException) as error:
            known = [
                *self.run.sql(f"from {source}").columns,
                *(n for names in extras.values() for n in names),
            ]
            cause = sql_cause(error).split(" Candidate bindings")[0]
            raise InputError(f"{cause} (the columns are {', '.join(known)})") from None
        finally:
            self.run.connection.unregister("_piece")

    def restored(self, deal_ids: Words, state: StateRecord) -> StoredDeals:
        """Some of its deals, ready to be replayed from a new state."""
        source = replace(self.run.source, manifest=self.manifest)
        with self.run.querying():
            return StoredDeals(source.game, state, read_deals(source, self.run.connection, _among(deal_ids)))

    def _stored(self, table: str) -> str:
        return (
            f"(from {replace(self.run.source, manifest=self.manifest).stored_sql(table)} where {self.where})"
        )

    def _view(self, table: str) -> str:
        return f"(select {game_named(self.run.game).tables[table].select_list()} from {self._stored(table)})"


def _with_facts(plays: pa.Table) -> pa.Table:
    """What the windows of `position_facts_sql` give, several times as fast."""
    ids, turns = plays["deal_id"].to_numpy(), plays["turn"].to_numpy()
    if np.any((turns[1:] != 0) & ((ids[1:] != ids[:-1]) | (np.diff(turns) != 1))):
        plays = plays.take(np.lexsort((turns, ids)))
    turn, trick, seat, left = (plays[name].to_numpy() for name in ("turn", "trick", "seat", "cards_left"))
    rows = np.arange(len(turn), dtype=np.int32)

    def last(marked: Array) -> tuple[Array, Array]:
        """The latest earlier row that is marked, and whether the deal has one."""
        found = np.maximum.accumulate(np.append(np.int32(-1), (rows + 1) * marked - 1))[:-1]
        return found, found >= rows - turn

    play, has_play = last(pc.not_equal(plays["reading"], "pass").to_numpy())
    is_answer = has_play & (trick[play] == trick)
    facts = {"_last": plays["reading"].take(play.clip(0)), "_last_seat": seat[play], "_is_answer": is_answer}
    for number in range(SEATS):
        own, has_moved = last(seat == number)
        facts[f"_left_{number}"] = np.where(has_moved, left[own], HAND_SIZE)
    if "points" in plays.column_names:
        before = np.cumsum(points := plays["points"].to_numpy()) - points
        facts["_trick_points"] = before - np.maximum.accumulate(before * ~is_answer)
    return pa.table({name: plays[name] for name in ("deal_id", "turn", "trick", "seat")} | facts)


def pieces_of(run: Dataset, chance: np.random.Generator | None) -> list[Piece]:
    """With `chance`, the first few pieces are a fair sample of all."""
    return (_of_a_run if run.source.recipe.kind in ("deals", "matches") else _of_given_deals)(run, chance)


def _of_a_run(run: Dataset, chance: np.random.Generator | None) -> list[Piece]:
    """A run's units are independent draws, so any stretch of them is a fair sample."""
    manifest, recipe = run.source.manifest, run.source.recipe
    size = 2 * max(PIECE_DEALS // 2 // Job(recipe).deals_per_unit, 1)
    ids = size * (DEAL_IDS_PER_MATCH if recipe.kind == "matches" else 1)
    shards: dict[int, list[Shard]] = {}
    for shard in manifest.shards:
        for number in range(shard.start // size, (shard.stop - 1) // size + 1):
            shards.setdefault(number, []).append(shard)
    numbers = sorted(shards) if chance is None else chance.permutation(sorted(shards)).tolist()
    return [
        Piece(run, replace(manifest, shards=shards[n]), f"deal_id between {n * ids} and {(n + 1) * ids - 1}")
        for n in numbers
    ]


def _of_given_deals(run: Dataset, chance: np.random.Generator | None) -> list[Piece]:
    """Records come in order of time or of table, so their units are shuffled."""
    setups, _ = playable_setups(run, "deal_id in (select deal_id from plays where turn = 0)")
    units, unit_of_deal = np.unique(_units(run, setups["deal_id"], setups["match_id"]), return_inverse=True)
    places = np.arange(len(units)) if chance is None else chance.permutation(len(units))
    count = -(-len(setups) // PIECE_DEALS)
    piece_of_deal = places[unit_of_deal] * count // max(len(units), 1)
    parts = (setups[piece_of_deal == number] for number in range(count))
    return [Piece(run, run.source.manifest, _among(part["deal_id"]), part) for part in parts if len(part)]


def _units(run: Dataset, deal_ids: Words, match_ids: Words) -> Words:
    """The match, or else the deal; in duplicate play, the pair of them."""
    size = 2 if run.source.recipe.duplicate else 1
    return np.where(match_ids < 0, -1 - deal_ids // size, match_ids // size)


def _among(deal_ids: Words) -> str:
    listed = f"select unnest('{deal_ids.tolist()}'::bigint[])"
    return f"deal_id between {deal_ids.min()} and {deal_ids.max()} and deal_id in ({listed})"
