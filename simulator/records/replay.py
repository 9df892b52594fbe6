"""Recorded deals as the arrays that the engine replays, and the engine's check of them.

`read_stored` is the one way from a dataset's rows into the engine. It takes damaged rows too, since `verify` must:
whatever makes no sense becomes some value with which the deal is not legal, or gives other rows.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simulator.cards import CARD_BITS, PLAIN_RANKS, SEATS
from simulator.dataset.arrow import from_buffers, new_buffers
from simulator.games import Game
from simulator.kernels.layouts import NOBODY
from simulator.kernels.moves import DECLINE, MOST_MOVES, SNOW
from simulator.kernels.records import Array, Records, Words
from simulator.kernels.replay import READ_CARDS, RECORDED_DEAL, RECORDED_TURN, UNSTATED
from simulator.schema.columns import DEAL_IDS_PER_MATCH, NULL
from simulator.schema.options import Rules
from simulator.schema.tables import FINISH_ORDERS

RowsByTable = dict[str, pa.Table]

_LEVELS: dict[Any, int] = {level: rank for rank, level in enumerate(PLAIN_RANKS)}
_NO_RESULT = [NOBODY] * 3
_RESULTS = {
    tuple(order): [*order, NOBODY][:3]
    for order in FINISH_ORDERS
    if len(order) > 1 and (order[0] % 2 == order[1] % 2) == (len(order) == 2)
}
"""The finish orders that end a deal of Guandan, as a setup holds them. Only partners end one by going out first."""

_CARD_MASKS = np.array([*(1 << bit for bit in CARD_BITS.values()), 0])
"""By a card's place in CARD_BITS. Place -1 is no card."""


class RecordedDeals(NamedTuple):
    """For each deal a setup and a RECORDED_DEAL, and the RECORDED_TURNs of all, one deal's after another's."""

    setups: Records
    deals: Records
    turns: Records


def new_deals(game: Game, count: int) -> tuple[Records, Records]:
    """The setups and the RECORDED_DEALs of so many deals, with nothing stated yet."""
    deals = np.zeros(count, RECORDED_DEAL)
    deals["takers"] = deals["choice"] = deals["choice_turn"] = UNSTATED
    return np.zeros(count, game.engine.layouts.SETUP), deals


def set_levels(setups: Records, levels: Sequence[Any], previous_orders: Sequence[Any]) -> None:
    """Give each setup its level, for both teams, and the finish order of the deal before.

    What is no level becomes level 2, and what is no finish order becomes none.
    """
    setups["level"] = [_LEVELS.get(level, 0) for level in levels]
    setups["levels"] = setups["level"][:, None]
    orders = [_RESULTS.get(tuple(order or ()), _NO_RESULT) for order in previous_orders]
    setups["previous_order"] = np.reshape(orders, (-1, 3))


def checked_rows(game: Game, rules: Rules, recorded: RecordedDeals) -> RowsByTable:
    """Replay the deals, set `is_legal` for each, and return the stored rows of those that are.

    The engine can vouch for a deal, but never says what is wrong with one. The rows have no names of players.
    """
    state = game.engine.new_state(rules, seed=0, level=None, held={}, units=range(NOBODY, 0))
    state["run"]["with_plays"] = True
    recorded.setups["leader"] %= SEATS
    moves = np.empty(MOST_MOVES, np.int64)
    batches: list[RowsByTable] = []
    done = 0
    while done < len(recorded.deals) or not batches:
        out = new_buffers(game.engine.layouts.OUTPUT)
        done = game.replay.check(state, tuple(recorded), moves, out, done)
        batches.append({name: from_buffers(table, out[name], [""]) for name, table in game.tables.items()})
    return {name: pa.concat_tables(batch[name] for batch in batches) for name in game.tables}


def read_stored(game: Game, stored: Mapping[str, pa.Table]) -> RecordedDeals:
    """The deals that have rows of `hands`, in order of id, from the stored columns of a dataset's tables.

    Each stands alone: its setup has all that its match gave it. A run that was only dealt has only `hands`.
    Rows may be in any order.
    """
    setups = read_setups(game, stored["hands"], stored.get("deals"))
    ids = setups["deal_id"]
    _, deals = new_deals(game, len(ids))
    if "deals" in stored:
        rows = _first_rows(ids, stored["deals"])
        deals["is_played"] = rows["deal_id"].is_valid().to_numpy()
        if game.has_snow:
            deals["choice"] = np.where(_codes(rows["snow"], ["declined"]) == 0, DECLINE, SNOW)
    if "tributes" in stored:
        _read_tributes(ids, deals, stored["tributes"])
    if "plays" not in stored:
        return RecordedDeals(setups, deals, np.zeros(0, RECORDED_TURN))
    return RecordedDeals(setups, deals, _read_turns(game, ids, deals, stored["plays"]))


def read_setups(game: Game, hands: pa.Table, deals: pa.Table | None) -> Records:
    """The setups of the deals that have rows of `hands`, in order of id."""
    ids, deal_of_hand = np.unique(hands["deal_id"].to_numpy(), return_inverse=True)
    setups = np.zeros(len(ids), game.engine.layouts.SETUP)
    setups["deal_id"] = setups["unit"] = ids
    setups["match_id"] = NULL
    seats = _numbers(hands["seat"]) % SEATS
    setups["once"][deal_of_hand, seats] = _numbers(hands["held_once"])
    setups["twice"][deal_of_hand, seats] = _numbers(hands["held_twice"])

    rows = None if deals is None else _first_rows(ids, deals)
    if game.has_tribute:
        orders = [None] * len(ids) if rows is None else rows["previous_order"].to_pylist()
        set_levels(setups, _first_rows(ids, hands)["level"].to_pylist(), orders)
    if rows is None:
        return setups

    setups["leader"] = _numbers(rows["leader"])
    in_match = rows["match_id"].is_valid().to_numpy()
    match_ids, deal_nos = np.divmod(ids[in_match], DEAL_IDS_PER_MATCH)
    setups["match_id"][in_match] = setups["unit"][in_match] = match_ids
    setups["deal_no"][in_match] = deal_nos
    if game.has_tribute:
        # The team whose level is not being played has its own.
        for team in (0, 1):
            level = _codes(rows[f"level_before_{team}"], list(PLAIN_RANKS))
            has_own = (level >= 0) & (_numbers(rows["level_team"]) != team)
            setups["levels"][has_own, team] = level[has_own]
    return setups


def _read_tributes(ids: Words, deals: Records, tributes: pa.Table) -> None:
    """Fill in the cards that each deal's seats paid and returned."""
    tributes = tributes.filter(np.isin(tributes["deal_id"].to_numpy(), ids))
    deal_of_row = np.searchsorted(ids, tributes["deal_id"].to_numpy())
    deals["transfers"] = 2 * np.bincount(deal_of_row, minlength=len(ids))
    for first_place, giver, card in ((0, "payer", "paid"), (SEATS, "receiver", "returned")):
        places = first_place + _numbers(tributes[giver]) % SEATS
        deals["cards"][deal_of_row, places] = _CARD_MASKS[_codes(tributes[card], list(CARD_BITS))]


def _read_turns(game: Game, ids: Words, deals: Records, plays: pa.Table) -> Records:
    """The turns in order of play. It fills in where each deal's are."""
    turns = np.zeros(plays.num_rows, RECORDED_TURN)
    readings = [f"{kind} {rank}" for kind in game.kinds for rank in game.play_ranks]
    kinds, turns["rank"] = np.divmod(_codes(plays["reading"], readings).clip(0), len(game.play_ranks))
    turns["kinds"] = 1 << kinds
    turns["seat"] = _numbers(plays["seat"])
    if len(turns):
        cards = plays["cards"].cast(pa.string()).combine_chunks()
        _, offsets, letters = cards.buffers()
        starts = np.frombuffer(offsets, np.int32)[cards.offset :]
        READ_CARDS(starts, np.frombuffer(letters or b"", np.uint8), turns)

    owners = plays["deal_id"].to_numpy()
    numbers = _numbers(plays["turn"])
    is_in_order = (owners[1:] > owners[:-1]) | ((owners[1:] == owners[:-1]) & (numbers[1:] > numbers[:-1]))
    if not is_in_order.all():
        order = np.lexsort((numbers, owners))
        owners = owners[order]
        turns = turns[order]
    deals["first_turn"] = np.searchsorted(owners, ids)
    deals["turns"] = np.searchsorted(owners, ids, "right") - deals["first_turn"]
    return turns


def _first_rows(ids: Words, table: pa.Table) -> pa.Table:
    """For each deal its first row, or a row of nulls."""
    return table.take(pc.index_in(pa.array(ids), table["deal_id"].combine_chunks()))


def _numbers(column: pa.ChunkedArray) -> Array:
    """A column of integers, with -1 for null."""
    return column.fill_null(NULL).to_numpy()


def _codes(column: pa.ChunkedArray, labels: Sequence[str]) -> Array:
    """The index of each value among the labels, or -1."""
    return _numbers(pc.index_in(column, pa.array(labels)))
