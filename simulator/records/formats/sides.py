"""Results without seats: their rows of `sides`, and the way back from those to a record.

In a record the players of such a result have stand-in seats, side 0 as South and North. No table keeps those.
"""

from collections.abc import Sequence
from typing import NamedTuple

from simulator.cards import SEATS
from simulator.cards.notation import excerpt
from simulator.errors import InputError
from simulator.games import Game
from simulator.language import Message
from simulator.records.formats.facts import read_number
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.remarks import (
    DRAW,
    FINAL_LEVELS,
    FINAL_SCORES,
    REMARKS_OF_SIDES,
    RESULT_OF,
    SEATS_TAG,
    TEAM_NAMES,
    UNKNOWN,
)
from simulator.records.formats.standings import height_of, level_at
from simulator.records.formats.values import name_key, read_name
from simulator.referee.written import Row, Rows

_COLUMNS_OF_SEATS = ("leader", "finish_order", "previous_order")
"""The columns of `deals` that would show the stand-in seats."""


def unit_of(deal: TypedDeal) -> str:
    """What a record is of: a "deal", a whole "match", or "unknown"."""
    unit = deal.remarks.get(RESULT_OF)
    return unit if unit in ("match", UNKNOWN) and not deal.has_cards else "deal"


def has_no_seats(deal: TypedDeal) -> bool:
    """Whether the record is a result without seats. Hands without seats keep their stand-ins, and a tag says so."""
    return deal.remarks.get(SEATS_TAG) == UNKNOWN and not deal.has_cards


def tag_rows(deal: TypedDeal, deal_id: int) -> list[Row]:
    """The rows of `tags`: the remarks, but for those that `sides` holds."""
    in_sides = REMARKS_OF_SIDES if unit_of(deal) != "deal" else TEAM_NAMES if has_no_seats(deal) else ()
    return [
        {"deal_id": deal_id, "name": name, "value": value}
        for name, value in sorted(deal.remarks.items())
        if name not in in_sides
    ]


def without_seats(rows: Rows) -> Rows:
    """A deal's rows without anything that names a seat. An empty `previous_order` names none."""
    (deal,) = rows["deals"]
    return {"deals": [deal | {name: None for name in _COLUMNS_OF_SEATS if deal.get(name, []) != []}]}


def rows_of_deal(game: Game, deal: TypedDeal, refereed: Rows) -> Rows:
    """The rows of a deal without seats, from those that the referee gave it."""
    (row,) = refereed["deals"]
    if row["winner"] is None:
        raise InputError(Message("a deal without seats needs a winner"))
    scores = [row[game.score_column] * (1 if side == row["winner"] else -1) for side in (0, 1)]
    order = (row["finish_order"] or []) if all(deal.players) else []
    is_named = any(deal.players) or any(name in deal.remarks for name in TEAM_NAMES)
    sides = _side_rows(deal, row["winner"], order, scores, [None, None]) if is_named else []
    ids = {"deal_id": row["deal_id"], "match_id": row["match_id"]}
    return without_seats(refereed) | {"sides": [ids | side for side in sides]}


def rows_of_result(game: Game, deal: TypedDeal, deal_id: int, match_id: int | None) -> Rows:
    """The rows of a result that is not known to be one deal."""
    if not all(any(deal.players[side::2]) or TEAM_NAMES[side] in deal.remarks for side in (0, 1)):
        raise InputError(
            Message("a result without its deals needs the names of both teams, or of their players")
        )
    levels = [_final_level(game, deal.remarks.get(tag)) for tag in FINAL_LEVELS]
    scores = [
        read_number("score", deal.remarks[tag]) if tag in deal.remarks else None for tag in FINAL_SCORES
    ]
    sides = _side_rows(deal, _winner(deal, levels, scores), [], scores, levels)
    return {"sides": [{"deal_id": deal_id, "match_id": match_id} | side for side in sides]}


def _final_level(game: Game, typed: str | None) -> str | None:
    if typed is not None and not game.scores_in_levels:
        raise InputError(
            Message("{game} has no levels, so {cell} is none", game=game.name, cell=excerpt(typed))
        )
    return typed and level_at(height_of(typed))


def _winner(deal: TypedDeal, levels: Sequence[str | None], scores: Sequence[int | None]) -> int | None:
    """The side that won; None for a draw. What is stated, the levels and the scores must all agree."""
    heights = [height_of(deal.remarks[tag]) if tag in deal.remarks else None for tag in FINAL_LEVELS]
    pairs = [(one, other) for one, other in (heights, scores) if one is not None and other is not None]
    # A tie may have been broken, so equal levels or scores give way to anything else.
    winners: set[int | None] = {int(other > one) for one, other in pairs if one != other}
    winners |= {deal.facts["winner"]} if "winner" in deal.facts else set()
    winners |= {None} if DRAW in deal.remarks else set()
    if len(winners) > 1:
        raise InputError(Message("the row's cells do not agree on who won"))
    if not winners and (not pairs or list(levels) == ["A", "A"]):
        raise InputError(Message("the row does not say who won"))
    return winners.pop() if winners else None


def _side_rows(
    deal: TypedDeal,
    winner: int | None,
    order: list[int],
    scores: Sequence[int | None],
    levels: Sequence[str | None],
) -> list[Row]:
    team_names = [read_name(deal.remarks.get(tag, "")) for tag in TEAM_NAMES]
    names = [name_key(name) for name in (deal.players if any(deal.players) else team_names) if name]
    if len(set(names)) < len(names):
        raise InputError(Message("a player or a team is in the row twice"))
    rows = []
    for side in (0, 1):
        named = sorted((name, seat) for seat in (side, side + 2) if (name := deal.players[seat]))
        of_the_side = {
            "unit": unit_of(deal),
            "side": side,
            "side_name": team_names[side],
            "won": None if winner is None else side == winner,
            "score": scores[side],
            "final_level": levels[side],
        }
        places = [(name, order.index(seat) + 1 if seat in order else None) for name, seat in named]
        rows += [of_the_side | {"player": name, "place": place} for name, place in places] or [of_the_side]
    return rows


class Restated(NamedTuple):
    """What a record says of a result, so that importing it gives the same rows of `sides` again."""

    players: list[str | None]
    facts: Row
    remarks: dict[str, str]


def restated(rows: Sequence[Row]) -> Restated:
    """The statements for one result's rows of `sides`."""
    record = Restated([None] * SEATS, {}, {})
    seat_in_place = {}
    for side in (0, 1):
        own = sorted((row for row in rows if row["side"] == side), key=lambda row: str(row["player"]))
        for seat, row in zip((side, side + 2), own, strict=False):
            record.players[seat] = row["player"]
            if row["place"]:
                seat_in_place[row["place"]] = seat
            stated = {TEAM_NAMES[side]: row["side_name"]}
            if row["unit"] != "deal":
                stated |= {RESULT_OF: row["unit"], DRAW: "yes" if row["won"] is None else None}
                stated |= {FINAL_LEVELS[side]: row["final_level"], FINAL_SCORES[side]: row["score"]}
            record.remarks.update({tag: str(value) for tag, value in stated.items() if value is not None})
            if row["won"]:
                record.facts["winner"] = side
    if seat_in_place:
        record.facts["finish_order"] = [seat_in_place[place] for place in sorted(seat_in_place)]
    return record
