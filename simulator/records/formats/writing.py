"""Writing deals as a text record, or as the rows of a sheet."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from simulator.cards import SEATS
from simulator.cards.notation import SEAT_NAMES
from simulator.games import Game
from simulator.records.formats.deal_builder import RECORD_FORMAT
from simulator.records.formats.facts import fact_names
from simulator.records.formats.headings import FILE_COLUMNS, OWN_PREFIX, TURN_COLUMNS
from simulator.records.formats.items import VERBS
from simulator.records.formats.remarks import OWN, REMARKS
from simulator.records.formats.transcripts import Before, Transcript
from simulator.schema.options import Rules

_TURNS_A_LINE = 4
_TAGS_A_LINE = 5
_SPEAKERS = {seat: f"{name} " for seat, name in enumerate(SEAT_NAMES)} | {None: ""}


def heading(game: Game, rules: Rules) -> str:
    """The tags at the top of a text record: its format, game and rules."""
    lines = [f"[paipu {RECORD_FORMAT}]", f"[game {game.name}]"]
    if rules.changes():
        lines.append(f"[rules {written_rules(rules)}]")
    return "\n".join(lines) + "\n"


def written_rules(rules: Rules) -> str:
    """The options that differ from their defaults, as `OPTION=VALUE`s."""
    return " ".join(f"{name}={str(value).lower()}" for name, value in rules.changes().items())


def text(deal: Transcript, before: Before) -> str:
    """One deal of a text record, with the tag of its match if it starts one."""
    lines = [""]
    if deal.match_id != before.match_id:
        ending = f" [ended_by {deal.ended_by}]" if deal.ended_by else ""
        lines += [f"[match {'none' if deal.match_id is None else deal.match_id}]{ending}", ""]
    lines.append(f"[deal {deal.deal_id}]")
    if any(deal.players) or before.has_players:
        lines.append(" ".join(map(_tag, SEAT_NAMES, deal.players)))
    tags = [f"[{name} {value}]" for name, value in deal.facts.items()]
    lines += [" ".join(tags[at : at + _TAGS_A_LINE]) for at in range(0, len(tags), _TAGS_A_LINE)]
    lines += [_remark_tag(name, value) for name, value in deal.remarks.items()]
    lines += [f"{SEAT_NAMES[seat]:5} holds {hand}" for seat, hand in deal.hands.items()]
    for kind, seat, card, to in deal.transfers:
        receiver = "" if to is None else f" to {SEAT_NAMES[to]}"
        lines.append(f"{SEAT_NAMES[seat]} {VERBS[kind][0]} {card}{receiver}")
    lines += _lines_of_play(deal)
    return "\n".join(lines) + "\n"


def _lines_of_play(deal: Transcript) -> list[str]:
    """The turns, a few to a line, with each trick's number before its first. A choice has a line to itself."""
    lines = []
    last_numbered = None
    for trick, moves in groupby(deal.lines, itemgetter(1)):
        items = [
            f"{_SPEAKERS[seat]}{cards} = {kind} {rank}"
            if turn in deal.declared
            else _SPEAKERS[seat] + (cards or kind)
            for turn, _, seat, kind, rank, cards in moves
        ]
        if trick is None:
            lines += items
            continue
        for at in range(0, len(items), _TURNS_A_LINE):
            number = "" if trick == last_numbered else f"{trick}."
            last_numbered = trick
            lines.append(f"{number:>3} {' / '.join(items[at : at + _TURNS_A_LINE])}")
    return lines


def _remark_tag(name: str, value: str) -> str:
    return _tag(name, value) if name in REMARKS else _tag(OWN, f"{name}={value}")


@lru_cache(maxsize=1000)
def _tag(name: str, value: str | None) -> str:
    """A tag, with the value quoted unless it is plain."""
    is_plain = value and re.fullmatch(r"\w[\w .:/=-]*", value)
    return f"[{name} {value if is_plain else json.dumps(value or '', ensure_ascii=False)}]"


def columns(game: Game, remarks: Sequence[str] = ()) -> list[str]:
    """The header of an exported sheet, whose deals have remarks of these names."""
    of_remarks = [name if name in REMARKS else OWN_PREFIX + name for name in remarks]
    return ["match_id", "deal_id", *TURN_COLUMNS, *fact_names(game), "ended_by", *FILE_COLUMNS, *of_remarks]


class SheetWriter:
    """Lays deals out as the rows of a sheet."""

    def __init__(self, game: Game, rules: Rules, remarks: Sequence[str]) -> None:
        self._remarks = remarks
        self._facts = fact_names(game)
        self._file = (game.name, written_rules(rules), RECORD_FORMAT)

    def rows(self, deal: Transcript, before: Before) -> list[tuple[Any, ...]]:
        """A deal's rows, in the order of `columns`: its facts, the four players with their hands, then the moves."""
        match = "none" if deal.match_id is None and before.match_id is not None else deal.match_id
        stated = (*map(deal.facts.get, self._facts), deal.ended_by, *self._file)
        stated += tuple(map(deal.remarks.get, self._remarks))
        players = dict(enumerate(deal.players)) | {None: None}
        lines = [(None, None, seat, "hand", None, deal.hands.get(seat)) for seat in range(SEATS)]
        lines += [(None, None, seat, kind, None, card) for kind, seat, card, _ in deal.transfers]
        deal_id = deal.deal_id
        empty = (None,) * len(stated)
        first_row = (match, deal_id, None, None, None, None, "deal", None, None, *stated)
        return [first_row] + [
            (match, deal_id, turn, trick, seat, players[seat], kind, rank, cards) + empty  # noqa: RUF005
            for turn, trick, seat, kind, rank, cards in lines + deal.lines
        ]
