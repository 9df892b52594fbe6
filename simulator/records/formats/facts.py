"""The facts that a record may state about a deal, read from the words that people write."""

import re
from functools import cache
from typing import Any

from simulator.cards import PLAIN_RANKS, SEATS
from simulator.cards.notation import excerpt, parse_level, plain_text
from simulator.errors import InputError
from simulator.language import Message
from simulator.records.formats.notes import unknown_word
from simulator.records.formats.seats import Players, read_seat, read_seats, read_team
from simulator.records.formats.values import as_integer, plain_number, plain_word
from simulator.referee.contract import RefereedGame
from simulator.referee.written import SEAT_COUNTS
from simulator.schema.columns import Column

IDS = ("deal_id", "match_id")

ORDER_FACTS = ("finish_order", "previous_order")
SEAT_FACTS = ("leader", "quitter")
TEAM_FACTS = ("winner", "level_team")

_CHINESE_LABELS = {
    word: label
    for label, words in {
        "none": "无 无贡 不贡 不进贡 无雪 没雪",
        "single": "单贡",
        "double": "双贡",
        "resisted": "抗贡",
        "all_points": "200分 满分 全分",
        "flag": "扛旗 抗旗 90分 头跑90分 头跑90",
        "points": "140分 140 够分",
        "double_out": "双飞",
        "declined": "不雪",
        "big": "大雪",
        "small": "小雪",
        "escaped": "免雪",
    }.items()
    for word in words.split()
}
_CHINESE_GAINS = {
    word: gain
    for gain, words in {
        3: "双下 双上 双扣 一二游 头二游 三",
        2: "一三游 头三游 二 两",
        1: "一四游 头末游 一",
    }.items()
    for word in words.split()
}
_LARGEST_NUMBER = 10**6


@cache
def fact_columns(game: RefereedGame) -> dict[str, Column]:
    """The columns of `deals` that a record may state, by name."""
    return {column.name: column for column in game.tables["deals"].shown if column.name not in IDS}


@cache
def fact_names(game: RefereedGame) -> list[str]:
    """All that a record may state: columns of `deals`, and counts for each seat."""
    return [*fact_columns(game), *SEAT_COUNTS]


def read_fact(game: RefereedGame, name: str, typed: object, players: Players = ()) -> Any:
    """The value of the fact `name`. Where it takes seats or a team, the names of `players` will do."""
    word = plain_word(typed)
    if name in SEAT_COUNTS:
        return _read_seat_counts(name, typed)
    if name in ORDER_FACTS:
        return [] if word == "none" else read_seats(name, word, players)
    if name in SEAT_FACTS:
        return read_seat(typed, players)
    if name in TEAM_FACTS:
        return read_team(name, plain_number(word), players)
    labels = fact_columns(game)[name].labels
    if labels == tuple(PLAIN_RANKS):
        return parse_level(plain_number(typed))
    if labels:
        label = _CHINESE_LABELS.get(word.replace(" ", ""), word.replace(" ", "_"))
        if label not in labels:
            unknown = Message("unknown value of {name} {word}", name=name, word=excerpt(label))
            raise unknown_word(unknown, label[:40], labels)
        return label
    if name == "gain" and not word.isascii():
        word = word.removeprefix("升").removesuffix("级")
        return _CHINESE_GAINS.get(word) or _read_number(name, word)
    return _read_number(name, plain_text(typed).removesuffix("分").replace("−", "-"))


def _read_seat_counts(name: str, typed: object) -> list[int]:
    counts = [_read_number(name, part) for part in re.findall(r"[^\s,\[\]]+", plain_word(typed))]
    if len(counts) != SEATS:
        raise InputError(
            Message(
                "{name} takes a number for each of the four seats, not {typed}",
                name=name,
                typed=excerpt(typed),
            )
        )
    return counts


def _read_number(name: str, typed: str) -> int:
    """A whole number. Only a score may be negative."""
    number = as_integer(typed)
    if number is None or abs(number) > _LARGEST_NUMBER:
        raise InputError(
            Message("{name} must be a whole number, not {typed}", name=name, typed=excerpt(typed))
        )
    if number < 0 and name != "score":
        raise InputError(Message("{name} must be 0 or more, not {number}", name=name, number=number))
    return number
