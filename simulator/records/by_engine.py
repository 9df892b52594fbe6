"""The quick way to import: the engine takes the deals that are whole, plain and legal, and leaves the referee the rest.

A group is a match, or a deal outside any match. It passes only if all its deals do.
"""

import struct
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import chain, compress
from typing import Any

import numpy as np
import pyarrow as pa

from simulator.cards import SEATS, to_masks
from simulator.errors import InputError
from simulator.games import Game
from simulator.kernels.layouts import layout
from simulator.kernels.moves import DECLINE, SNOW
from simulator.kernels.records import Array, Records
from simulator.kernels.replay import RECORDED_TURN, UNSTATED
from simulator.records.formats.deal_builder import GOES_ON
from simulator.records.formats.items import HAND, Cells, TypedDeal, read_item, split_items
from simulator.records.replay import RecordedDeals, RowsByTable, checked_rows, new_deals, set_levels
from simulator.referee.written import TRANSFERS, TURN, Move, Row
from simulator.schema.columns import DEAL_IDS_PER_MATCH, NULL
from simulator.schema.options import Rules

_HAND, _PAYMENT, _RETURN, _TURN, _SNOW, _DECLINE, _NOT_PLAIN = range(7)
_ACTIONS = dict(zip((HAND, *TRANSFERS, TURN, "snow", "decline"), range(_NOT_PLAIN), strict=True))
_ANY_KIND = -1

# Each hand and move is packed as bytes, which are quick to cache and to join into one array of items.
_ITEM = layout(action=int, to=int, seat=int, kinds=int, rank=int, once=int, twice=int)
_pack = struct.Struct("7q").pack
_REFUSED = _pack(_NOT_PLAIN, 0, 0, 0, 0, 0, 0)


def vouch_for(
    game: Game, rules: Rules, groups: Sequence[Sequence[TypedDeal]]
) -> tuple[set[int], RowsByTable]:
    """The indices of the groups that pass, and their rows. Ids are those of a match numbered as its group is."""
    typed = list(chain.from_iterable(groups))
    sizes = np.array([len(group) for group in groups])
    group_of_deal = np.repeat(np.arange(len(groups)), sizes)
    group_starts = np.cumsum(sizes) - sizes

    setups, deals = new_deals(game, len(typed))
    deals["in_match"] = [deal.match is not None for deal in typed]
    setups["deal_no"] = np.arange(len(typed)) - group_starts[group_of_deal]
    setups["deal_id"] = group_of_deal * DEAL_IDS_PER_MATCH + setups["deal_no"]
    setups["match_id"] = np.where(deals["in_match"], group_of_deal, NULL)
    if game.has_tribute:
        levels = [deal.facts.get("level") for deal in typed]
        previous_orders = [deal.facts.get("previous_order") for deal in typed]
        set_levels(setups, levels, previous_orders)
    turns, is_plain = _lay_out(game, typed, setups, deals)
    setups["once"][~is_plain] = 0  # Without hands, the engine finds a deal illegal.
    rows = checked_rows(game, rules, RecordedDeals(setups, deals, turns))

    found = {row["deal_id"]: row for row in rows["deals"].to_pylist()}
    agrees = [
        _agrees(deal, found.get(deal_id)) if is_played else _is_only_dealt(deal)
        for deal, deal_id, is_played in zip(
            typed, setups["deal_id"].tolist(), deals["is_played"], strict=True
        )
    ]
    failures = np.bincount(group_of_deal, weights=~(deals["is_legal"] & agrees), minlength=len(groups))
    passed = (sizes > 0) & (failures == 0)
    ended = set(rows["matches"]["match_id"].to_pylist())
    for index, group in enumerate(groups):
        stated_end = group and group[0].match and group[0].match.ended_by
        if stated_end and (stated_end == GOES_ON) == (index in ended):
            passed[index] = False
    return set(np.flatnonzero(passed).tolist()), _of_groups(passed, _with_players(rows, typed, deals))


def _lay_out(game: Game, typed: list[TypedDeal], setups: Records, deals: Records) -> tuple[Records, Array]:
    """Fill in the hands, tribute and choices of snow. Returns the turns, and whether each deal is plain."""
    packed = [_packed_deal(game, deal) for deal in typed]
    items = np.frombuffer(b"".join(packed), _ITEM)
    owners = np.repeat(np.arange(len(typed)), [len(own) // _ITEM.itemsize for own in packed])
    actions = items["action"]
    seats = items["seat"]

    def count_by_deal(marked: Array) -> Array:
        return np.bincount(owners[marked], minlength=len(typed))

    is_hand = actions == _HAND
    for mask in ("once", "twice"):
        setups[mask][owners[is_hand], seats[is_hand]] = items[mask][is_hand]
    deals["is_played"] = count_by_deal(~is_hand) > 0

    is_transfer = np.isin(actions, (_PAYMENT, _RETURN))
    places = seats[is_transfer] + SEATS * (actions[is_transfer] == _RETURN)
    deals["cards"][owners[is_transfer], places] = items["once"][is_transfer]
    deals["takers"][owners[is_transfer], places] = items["to"][is_transfer]
    deals["transfers"] = count_by_deal(is_transfer)

    is_turn = actions == _TURN
    turns = np.zeros(is_turn.sum(), RECORDED_TURN)
    for name in RECORDED_TURN.names or ():
        turns[name] = items[name][is_turn]
    deals["turns"] = count_by_deal(is_turn)
    deals["first_turn"] = np.cumsum(deals["turns"]) - deals["turns"]
    has_turns = deals["turns"] > 0
    setups["leader"][has_turns] = turns["seat"][deals["first_turn"][has_turns]]

    is_choice = np.isin(actions, (_SNOW, _DECLINE))
    choosers = owners[is_choice]
    deals["choice"][choosers] = np.where(actions[is_choice] == _SNOW, SNOW, DECLINE)
    deals["choice_turn"][choosers] = np.cumsum(is_turn)[is_choice] - deals["first_turn"][choosers]

    # A choice of one winner alone is left to the referee. So is any order but hands, payments, returns, play.
    is_odd = (actions == _NOT_PLAIN) | (is_choice & (seats != UNSTATED))
    stages = np.minimum(actions, _TURN)
    is_odd[1:] |= (np.diff(stages) < 0) & (np.diff(owners) == 0)
    is_plain = (
        (count_by_deal(is_odd) == 0)
        & (count_by_deal(is_hand) == SEATS)
        & (count_by_deal(is_choice) <= 1)
        & (setups["leader"] != UNSTATED)
        & (has_turns | ~deals["is_played"])
    )
    return turns, is_plain


def _packed_deal(game: Game, deal: TypedDeal) -> bytes:
    """A deal's hands and moves as items. Turns that give their numbers must count up from 0."""
    if deal.unreadable:
        return _REFUSED
    items = [_packed_move(game, Move(HAND, seat, cards)) for seat, cards in deal.hands.items()]
    items += [_packed_move(game, move) if move.turn is None else _REFUSED for move in deal.moves]
    pack_item = _item_packer(game)
    last_turn = -1
    for _, typed, stated_turn in deal.unparsed:
        if isinstance(typed, str):
            items += map(pack_item, split_items(typed))
            continue
        item = pack_item(typed)
        items.append(item)
        last_turn += item[0] == _TURN  # The first byte is the action.
        if stated_turn is not None and (stated_turn != last_turn or deal.moves):
            return _REFUSED
    return b"".join(items)


@cache
def _item_packer(game: Game) -> Callable[[str | Cells], bytes]:
    """A function from an item's text to its bytes. It remembers them, since the same moves recur."""

    @lru_cache(maxsize=1 << 15)
    def pack_item(item: str | Cells) -> bytes:
        try:
            return _packed_move(game, read_item(item))
        except InputError:
            return _REFUSED

    return pack_item


def _packed_move(game: Game, move: Move) -> bytes:
    """A move as an item. One with a card without its suit, or with three copies of a card, is refused."""
    try:
        action = _ACTIONS[move.action]
        once, twice = to_masks(move.cards)
        rank = UNSTATED if move.rank is None else game.play_ranks.index(move.rank)
    except (KeyError, ValueError):
        return _REFUSED
    size = once.bit_count() + twice.bit_count()
    if size != len(move.cards) or (action in (_PAYMENT, _RETURN) and size != 1):
        return _REFUSED
    kinds = _ANY_KIND
    if move.kinds:
        kinds = sum(1 << game.kinds.index(kind) for kind in move.kinds if kind in game.kinds)
    taker = UNSTATED if move.to is None else move.to
    seat = UNSTATED if move.seat is None else move.seat
    return _pack(action, taker, seat, kinds, rank, once, twice)


def _is_only_dealt(deal: TypedDeal) -> bool:
    """Whether a record without moves also states nothing that the engine cannot check."""
    return deal.facts.keys() <= {"level"} and not deal.match and not any(deal.players)


def _agrees(deal: TypedDeal, row: Row | None) -> bool:
    """Whether all that the record states is in the row of `deals` that the engine wrote."""
    if row is None:
        return False
    for name, stated in deal.facts.items():
        found: Any = row.get(name)
        if name == "finish_order" and "gain" in row:
            stated = stated[: len(found)]  # A score sheet of Guandan may go on to the last player.
        if stated != found:
            return False
    return True


def _with_players(rows: RowsByTable, typed: list[TypedDeal], deals: Records) -> RowsByTable:
    """The rows, with the records' names of the players in `seats`."""
    has_seats = deals["is_legal"] & deals["is_played"]
    names = [name for deal in compress(typed, has_seats) for name in deal.players]
    seats = rows["seats"]
    field = seats.field("player")
    named = seats.set_column(seats.column_names.index("player"), field, pa.array(names, field.type))
    return rows | {"seats": named}


def _of_groups(passed: Array, rows: RowsByTable) -> RowsByTable:
    """Only the rows of the groups that passed."""
    if passed.all():
        return rows
    kept = {}
    for name, table in rows.items():
        if name == "matches":
            groups = table["match_id"].to_numpy()
        else:
            groups = table["deal_id"].to_numpy() // DEAL_IDS_PER_MATCH
        kept[name] = table.filter(passed[groups])
    return kept
