"""The quick way in: the engine takes the matches and deals that are whole, plain and legal, and leaves the rest."""

import struct
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from simulator.cards import SEATS, to_masks
from simulator.errors import InputError
from simulator.games import Game
from simulator.kernels.layouts import layout
from simulator.kernels.moves import DECLINE, SNOW
from simulator.kernels.records import Array, Records
from simulator.kernels.retracing import UNSTATED, WRITTEN_TURN
from simulator.records.formats.deal_builder import GOES_ON
from simulator.records.formats.items import HAND, Cells, TypedDeal, read_item, split_items
from simulator.records.retracing import Tables, new_deals, retraced, set_levels
from simulator.referee.written import TRANSFERS, TURN, Move, Row
from simulator.schema.columns import DEAL_IDS_PER_MATCH, NULL
from simulator.schema.options import Rules

_HAND, _PAYMENT, _RETURN, _TURN, _SNOW, _DECLINE, _NOT_PLAIN = range(7)
_ACTIONS = dict(zip((HAND, *TRANSFERS, TURN, "snow", "decline"), range(_NOT_PLAIN), strict=True))
_ITEM = layout(action=int, to=int, seat=int, kinds=int, rank=int, once=int, twice=int)
_pack = struct.Struct("7q").pack
_REFUSED = _pack(_NOT_PLAIN, 0, 0, 0, 0, 0, 0)


def vouch_for(game: Game, rules: Rules, groups: Sequence[Sequence[TypedDeal]]) -> tuple[set[int], Tables]:
    """Which groups pass, and their rows. Ids are those of a match that is numbered as its group is."""
    sizes = np.array([len(group) for group in groups])
    drafts, group_of = list(chain.from_iterable(groups)), np.repeat(np.arange(len(groups)), sizes)
    setups, deals = new_deals(game, len(drafts))
    deals["in_match"] = [draft.match is not None for draft in drafts]
    setups["deal_no"] = np.arange(len(drafts)) - (np.cumsum(sizes) - sizes)[group_of]
    setups["deal_id"] = group_of * DEAL_IDS_PER_MATCH + setups["deal_no"]
    setups["match_id"] = np.where(deals["in_match"], group_of, NULL)
    if game.has_tribute:
        set_levels(
            setups, *([draft.facts.get(name) for draft in drafts] for name in ("level", "previous_order"))
        )
    turns, is_plain = _lay_out(game, drafts, setups, deals)
    setups["once"][~is_plain] = 0
    rows = retraced(game, rules, setups, deals, turns)
    made = {row["deal_id"]: row for row in rows["deals"].to_pylist()}
    agrees = [
        _agrees(draft, made.get(deal_id))
        if is_played
        else draft.facts.keys() <= {"level"} and not draft.match
        for draft, deal_id, is_played in zip(
            drafts, setups["deal_id"].tolist(), deals["is_played"], strict=True
        )
    ]
    passed = (sizes > 0) & (np.bincount(group_of, ~(deals["is_legal"] & agrees), len(groups)) == 0)
    ended = set(rows["matches"]["match_id"].to_pylist())
    for index, group in enumerate(groups):
        stated_end = group and group[0].match and group[0].match.ended_by
        if stated_end and (stated_end == GOES_ON) == (index in ended):
            passed[index] = False
    return {*np.flatnonzero(passed).tolist()}, _of_groups(passed, _with_players(rows, drafts, deals))


def _lay_out(game: Game, drafts: list[TypedDeal], setups: Records, deals: Records) -> tuple[Records, Array]:
    """Fill in the hands, tribute and choices. Gives the turns, and whether each deal could be laid out."""
    packed = [_packed_deal(game, draft) for draft in drafts]
    items = np.frombuffer(b"".join(packed), _ITEM)
    owners = np.repeat(np.arange(len(drafts)), [len(own) // _ITEM.itemsize for own in packed])
    actions, seats = items["action"], items["seat"]

    def count(marked: Array) -> Array:
        return np.bincount(owners[marked], minlength=len(drafts))

    is_hand, is_turn, is_choice = actions == _HAND, actions == _TURN, np.isin(actions, (_SNOW, _DECLINE))
    is_transfer = np.isin(actions, (_PAYMENT, _RETURN))
    # A choice of one winner alone, or anything out of its order, is left to the referee.
    is_odd = (actions == _NOT_PLAIN) | (is_choice & (seats != UNSTATED))
    is_odd[1:] |= (np.diff(np.minimum(actions, _TURN)) < 0) & (np.diff(owners) == 0)
    for name in ("once", "twice"):
        setups[name][owners[is_hand], seats[is_hand]] = items[name][is_hand]
    places = owners[is_transfer], seats[is_transfer] + SEATS * (actions[is_transfer] == _RETURN)
    deals["cards"][places], deals["takers"][places] = items["once"][is_transfer], items["to"][is_transfer]
    deals["transfers"], deals["turns"], deals["is_played"] = (
        count(is_transfer),
        count(is_turn),
        count(~is_hand) > 0,
    )
    deals["first_turn"] = np.cumsum(deals["turns"]) - deals["turns"]
    choosers = owners[is_choice]
    deals["choice"][choosers] = np.where(actions[is_choice] == _SNOW, SNOW, DECLINE)
    deals["choice_turn"][choosers] = np.cumsum(is_turn)[is_choice] - deals["first_turn"][choosers]
    turns = np.zeros(is_turn.sum(), WRITTEN_TURN)
    for name in WRITTEN_TURN.names or ():
        turns[name] = items[name][is_turn]
    has_turns = deals["turns"] > 0
    setups["leader"][has_turns] = turns["seat"][deals["first_turn"][has_turns]]
    is_plain = (count(is_odd) == 0) & (count(is_hand) == SEATS) & (count(is_choice) <= 1)
    return turns, is_plain & (setups["leader"] != UNSTATED) & (has_turns | ~deals["is_played"])


def _packed_deal(game: Game, draft: TypedDeal) -> bytes:
    if draft.unreadable:
        return _REFUSED
    items = [_packed(game, Move(HAND, seat, cards)) for seat, cards in draft.hands.items()]
    items += [_packed(game, move) if move.turn is None else _REFUSED for move in draft.moves]
    read, last_turn = _reader(game), UNSTATED
    for _, typed, turn in draft.unparsed:
        if isinstance(typed, str):
            items += map(read, split_items(typed))
        else:
            items.append(item := read(typed))
            last_turn += item[0] == _TURN
            if turn is not None and (turn != last_turn or draft.moves):
                return _REFUSED
    return b"".join(items)


@cache
def _reader(game: Game) -> Callable[[str | Cells], bytes]:
    @lru_cache(maxsize=1 << 15)
    def read(item: str | Cells) -> bytes:
        try:
            return _packed(game, read_item(item))
        except InputError:
            return _REFUSED

    return read


def _packed(game: Game, move: Move) -> bytes:
    try:
        action, (once, twice) = _ACTIONS[move.action], to_masks(move.cards)
        kinds = (
            sum(1 << game.kinds.index(kind) for kind in move.kinds if kind in game.kinds)
            if move.kinds
            else -1
        )
        rank = UNSTATED if move.rank is None else game.play_ranks.index(move.rank)
    except (KeyError, ValueError):
        return _REFUSED
    size = once.bit_count() + twice.bit_count()
    if size != len(move.cards) or (action in (_PAYMENT, _RETURN) and size != 1):
        return _REFUSED
    to, seat = (UNSTATED if given is None else given for given in (move.to, move.seat))
    return _pack(action, to, seat, kinds, rank, once, twice)


def _agrees(draft: TypedDeal, row: Row | None) -> bool:
    """Whether all that the record states is what the engine found. A finish order may go on to the last player."""
    if row is None:
        return False
    for name, stated in draft.facts.items():
        found: Any = row.get(name)
        if (stated[: len(found)] if name == "finish_order" and "gain" in row else stated) != found:
            return False
    return True


def _with_players(rows: Tables, drafts: list[TypedDeal], deals: Records) -> Tables:
    seats, has_seats = rows["seats"], deals["is_legal"] & deals["is_played"]
    names = [name for draft, has in zip(drafts, has_seats, strict=True) if has for name in draft.players]
    field = seats.field("player")
    return rows | {
        "seats": seats.set_column(seats.column_names.index("player"), field, pa.array(names, field.type))
    }


def _of_groups(passed: Array, rows: Tables) -> Tables:
    if passed.all():
        return rows
    return {
        name: table.filter(passed[table[0].to_numpy() // (1 if name == "matches" else DEAL_IDS_PER_MATCH)])
        for name, table in rows.items()
    }
