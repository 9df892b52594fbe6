"""KSCB's JSON Lines for Guandan: each line is a match with its `rounds`, or one round.

Ids come from `sample_id`, and a match that starts late has no row in `matches`. The host team is taken to be the one
whose level is played. Of the suits, only hearts can be identified.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from simulator.cards import BIG_JOKER, SEATS, SMALL_JOKER
from simulator.cards.notation import excerpt
from simulator.errors import InputError
from simulator.games import GUANDAN
from simulator.language import Message
from simulator.records.formats.deal_builder import GOES_ON
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.notes import Note
from simulator.records.formats.values import as_integer, read_name
from simulator.referee.written import TURN, Match, Move
from simulator.schema.options import plain_name

# The values of `event_id` that are read.
_LEVELS = 1
_HAND = 2
_PLAY = 3
_PASS = 4
_TRANSFERS = 8
_NEW_ROUND = 13

_RANKS = dict(enumerate("A23456789TJQK", start=1))
# Wilds show that suit 2 is hearts. No rule tells the other three apart, so their names are our choice.
_CARDS = {
    16 * suit_no + rank_no: suit + rank
    for suit_no, suit in enumerate("DHCS", start=1)
    for rank_no, rank in _RANKS.items()
}
_CARDS |= {94: SMALL_JOKER, 95: BIG_JOKER}
_PATTERNS = {
    1: ("single",),
    2: ("pair",),
    3: ("tube",),
    4: ("triple",),
    5: ("plate",),
    6: ("straight",),
    7: ("full_house",),
    8: ("bomb", "straight_flush", "four_jokers"),
}
_TRANSFER_TYPES = {1: "return", 2: "tribute"}
_USUAL_RULES = {"double": 0, "ending": 1, "kind": 0, "level_up": 1, "mode": 1, "one_way": False, "tribute": 1}
"""The `game_rule` of the published rounds that agree with our defaults. The data set does not explain it."""
_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, StopIteration, RecursionError)
"""What a log of the wrong shape raises."""


def recognises(document: Any) -> bool:
    """Whether a document is a match or a round of Guandan, or a list of those."""
    if isinstance(document, list):
        return bool(document) and all(map(recognises, document))
    if not isinstance(document, dict) or plain_name(document.get("game") or "guandan") != "guandan":
        return False
    return "events" in document or (isinstance(document.get("rounds"), list) and bool(document["rounds"]))


def deals(document: Any, note: Note) -> Iterator[tuple[TypedDeal, Any]]:
    """An empty record for each round of a document, in its match, with the round to `fill` it from."""
    if isinstance(document, list):
        for entry in document:
            yield from deals(entry, note)
        return
    match = None
    for log in [document] if "events" in document else document["rounds"]:
        record = TypedDeal(GUANDAN, label=_number(log))
        is_first = _opens_match(log)
        if unusual := _unusual_rules(log):
            note(
                Message(
                    "the room's game_rule has {unusual}, which paipu does not know; its own rules are applied",
                    unusual=unusual,
                )
            )
        if log is not document and (match is None or is_first):
            match = Match(_number(document))
            if is_first is False:
                record.facts["deal_no"] = 1
                note(
                    Message(
                        "the match starts late, so its deal_no counts from 1 and it has no row in matches"
                    )
                )
        if match:
            record.match = match
            match.ended_by = None if _may_end_match(log) else GOES_ON
        yield record, log


def _opens_match(log: Any) -> bool | None:
    """Whether a round is its match's first; None if it does not say, or is too damaged to tell."""
    with suppress(*_DAMAGE):
        opening = next(event for event in log["events"] if as_integer(event["event_id"]) == _NEW_ROUND)
        return opening["data"]["newround"] is not False
    return None


def _may_end_match(log: Any) -> bool:
    """Whether a round may have passed A. A full result, which has `levelup`, has `pass_ending` only if so."""
    with suppress(*_DAMAGE):
        return bool(log["result"].get("pass_ending", "levelup" not in log["result"]))
    return True


def _unusual_rules(log: Any) -> str:
    """The settings of the round's room that differ from the usual ones, as text."""
    with suppress(*_DAMAGE):
        rules = json.loads(log["game_rule"]) if isinstance(log["game_rule"], str) else log["game_rule"]
        given = {name: rules["extra"].get(name, usual) for name, usual in _USUAL_RULES.items()}
        return ", ".join(
            f"{name}={value!s:.20}" for name, value in given.items() if value != _USUAL_RULES[name]
        )
    return ""


def fill(record: TypedDeal, log: dict[str, Any]) -> None:
    """Give the record the players, hands, moves, levels and finish order of a round."""
    seats = _seats(log)
    for uid, seat in seats.items():
        record.players[seat] = read_name(uid)
    levels = banker = None
    for event in log["events"]:
        kind = as_integer(event["event_id"])
        if kind == _LEVELS:
            levels = levels or [_level(event["data"][team]["level"]) for team in ("hostteam", "guestteam")]
        elif kind == _NEW_ROUND and event["data"].get("newround") is False:
            banker = seats[event["data"]["bankeruid"]]
        elif kind == _HAND:
            record.hands[seats[event["uid"]]] = _cards(event["tiles"])
        elif kind == _TRANSFERS:
            record.moves += [_transfer(transfer, seats) for transfer in event["data"] or []]
        elif kind == _PLAY:
            kinds = _PATTERNS.get(as_integer(event.get("pattern")) or 0, ())
            record.moves.append(Move(TURN, seats[event["uid"]], _cards(event["tiles"]), kinds))
        elif kind == _PASS:
            record.moves.append(Move(TURN, seats[event["uid"]]))
    if levels is None or not record.moves:
        raise InputError(Message("the round gives no levels, or no turns"))
    # The host team is the banker's: the one that won the round before, and at whose level this one is played.
    record.facts["level"] = levels[0]
    if banker is not None:
        record.facts["level_team"] = banker % 2
        if record.match:
            record.facts[f"level_before_{1 - banker % 2}"] = levels[1]
    results = (log.get("result") or {}).get("players") or []
    places = {as_integer(player.get("win_index")): player["uid"] for player in results}
    if places.keys() == {1, 2, 3, 4}:
        record.facts["finish_order"] = [seats[places[place]] for place in (1, 2, 3, 4)]


def _seats(log: dict[str, Any]) -> dict[Any, int]:
    """Each player's seat, by `uid`."""
    chairs = {player["uid"]: as_integer(player["chair_id"]) or 0 for player in log["players"]}
    if sorted(chairs.values()) != list(range(1, SEATS + 1)):
        raise InputError(Message("the round needs four players, in chairs 1 to 4"))
    return {uid: chair - 1 for uid, chair in chairs.items()}


def _number(log: Any) -> str | None:
    """The number at the end of a `sample_id`, by which the deal can be found again in its source."""
    digits = re.search("[0-9]{1,9}$", str(log.get("sample_id"))) if isinstance(log, dict) else None
    return str(int(digits.group())) if digits else None


def _level(code: Any) -> str:
    return _looked_up(_RANKS | {14: "A"}, code, Message("level"))


def _transfer(transfer: dict[str, Any], seats: dict[Any, int]) -> Move:
    action = _looked_up(_TRANSFER_TYPES, transfer["type"], Message("type of transfer"))
    return Move(action, seats[transfer["from"]], _cards([transfer["tile"]]), to=seats[transfer["uid"]])


def _cards(tiles: list[Any]) -> tuple[str, ...]:
    if not 0 < len(tiles) <= 2 * len(_CARDS):
        raise InputError(Message("an event has {count} tiles", count=len(tiles)))
    return tuple(_looked_up(_CARDS, tile, Message("card")) for tile in tiles)


def _looked_up(codes: dict[int, str], code: Any, what: str) -> str:
    """What a code stands for. `what` names its kind, for the error."""
    number = as_integer(code)
    if number is None or number not in codes:
        raise InputError(Message("{code} is no {what} in KSCB", code=excerpt(code), what=what))
    return codes[number]
