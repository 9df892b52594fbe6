"""Botzone's JSON for Guandan. What it calls a match is one deal: the judge's requests and the bots' responses.

The layout of downloads and packs is inferred from another project's importer. The one real log that we have read has
no tribute.
"""

import json
from collections.abc import Iterator
from typing import Any

from simulator.cards import BIG_JOKER, SEATS, SMALL_JOKER
from simulator.cards.notation import excerpt, parse_level, parse_seat
from simulator.errors import InputError
from simulator.games import GUANDAN
from simulator.language import Message
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.notes import Note
from simulator.records.formats.values import as_integer, plain_number, read_name
from simulator.referee.tricks import partner
from simulator.referee.written import TRANSFERS, TURN, Move

_CARDS = (*(suit + rank for rank in "A23456789TJQK" for suit in "HDSC"), SMALL_JOKER, BIG_JOKER) * 2
"""The card of each of Botzone's numbers."""
_AT_FACE_VALUE = GUANDAN.rules.of({"wilds": False})


def recognises(document: Any) -> bool:
    """Whether a document is a match as it is downloaded, a list of those, or a log on its own."""
    if isinstance(document, dict):
        has_log = "logs" in document or "log" in document
        return has_log and ("players" in document or _is_log(_log_of(document)))
    is_list = isinstance(document, list) and bool(document)
    return is_list and (_is_log(document) or all(isinstance(m, dict) and recognises(m) for m in document))


def deals(document: Any, note: Note) -> Iterator[tuple[TypedDeal, Any]]:
    """An empty record for each match of a document, with the match to `fill` it from."""
    if _is_log(document):
        document = {"log": document}
    for match in document if isinstance(document, list) else [document]:
        yield TypedDeal(GUANDAN, options=dict(GUANDAN.rules.presets["botzone"])), match


def fill(record: TypedDeal, match: dict[str, Any]) -> None:
    """Give the record the players, hands, level, moves and result of a match."""
    if len(players := match.get("players") or []) == SEATS:
        record.players = [_name(player) for player in players]
    log = _log_of(match)
    outputs = [entry["output"] for entry in log if "output" in entry]
    if not outputs:
        raise InputError(Message("the log has no turns"))
    opening = _opening(outputs)
    record.hands = {seat: _cards(ids) for seat, ids in enumerate(opening["allocation"])}
    rank = plain_number(opening["level"])
    level = record.facts["level"] = parse_level("T" if rank == "0" else rank)
    record.facts |= _deal_before(opening)
    requests: dict[str, Any] = {}
    for entry in log:
        if "output" in entry:
            requests = entry["output"].get("content") or {}
            continue
        for seat, answer in entry.items():
            stage = requests.get(seat, {}).get("stage")
            if move := _move(parse_seat(seat), stage, _unpacked(answer.get("response")), level):
                record.moves.append(move)
    if not record.moves:
        raise InputError(Message("the log has no turns"))
    if outputs[-1].get("command") == "finish":
        record.facts |= _result(outputs[-1].get("content") or {})


def _is_log(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(e, dict) and "output" in e for e in value[:2])


def _log_of(match: dict[str, Any]) -> Any:
    return match.get("logs") or match.get("log") or []


def _unpacked(value: Any) -> Any:
    """A bot's answer, which may be JSON inside a string."""
    return json.loads(value) if isinstance(value, str) else value


def _name(player: Any) -> str | None:
    """A player's name or, in a pack, the id of the bot or user."""
    if isinstance(player, dict):
        names = [player[key] for key in ("name", "bot", "user") if isinstance(player.get(key), str)]
        player = names[0] if names else None
    return None if player is None else read_name(player)


def _opening(outputs: list[Any]) -> dict[str, Any]:
    """The hands, level and tribute: as the judge shows them to the audience, or else as it tells the four bots."""
    if "allocation" in (shown := outputs[0].get("display") or {}):
        return shown
    told = {
        parse_seat(seat): request for output in outputs[:SEATS] for seat, request in output["content"].items()
    }
    return told[0]["global"] | {"allocation": [told[seat]["deliver"] for seat in range(SEATS)]}


def _result(scores: dict[str, Any]) -> dict[str, int]:
    """The winner and gain, from the seats' scores: each winner scores the gain."""
    south, east = (as_integer(scores.get(seat)) or 0 for seat in "01")
    if any((as_integer(score) or 0) < 0 for score in scores.values()):
        raise InputError(Message("the judge ended the match because a bot broke a rule"))
    return {} if south == east else {"winner": int(east > south), "gain": max(south, east)}


def _deal_before(opening: dict[str, Any]) -> dict[str, Any]:
    """The facts about the deal before.

    Botzone gives only its first and last players, which may leave the two between in either order.
    """
    payers = as_integer(opening.get("tribute") or 0)
    if payers == 0:
        return {"tribute": "none"}
    first = parse_seat(plain_number(opening["first"]))
    if payers == 2:
        return {"previous_order": [first, partner(first)]}
    last = parse_seat(plain_number(opening["last"]))
    if last % 2 != first % 2:
        return {"previous_order": [first, partner(last), partner(first)]}
    return {"level_team": first % 2}


def _move(seat: int, stage: str | None, response: Any, level: str) -> Move | None:
    """The move in a bot's response, if any. A play is its cards and its claim: the same without wilds."""
    if stage == "deal" or (stage != "play" and not response):
        return None
    if stage in TRANSFERS:
        return Move(stage, seat, _cards(response))
    if response is None:
        raise InputError(Message("the bot in seat {seat} gave no move", seat=seat))
    cards, claim = map(_cards, ([], []) if response == [] else response)
    if not cards:
        return Move(TURN, seat)
    claimed = GUANDAN.combinations.readings(claim, level, _AT_FACE_VALUE)
    if len(claim) != len(cards) or not claimed:
        # The referee says what is wrong with the cards themselves, if anything is.
        false_claim = Message("the claim {cards}", cards=" ".join(claim[:10]))
        return Move(TURN, seat, cards, (false_claim,) if claim else ())
    return Move(TURN, seat, cards, (claimed[0].kind,), claimed[0].rank)


def _cards(ids: list[Any]) -> tuple[str, ...]:
    numbers = [as_integer(number) for number in ids[: len(_CARDS)]]
    if not all(number is not None and 0 <= number < len(_CARDS) for number in numbers):
        raise InputError(Message("Botzone's cards are numbers from 0 to 107, not {ids}", ids=excerpt(ids)))
    return tuple(_CARDS[number] for number in numbers if number is not None)
