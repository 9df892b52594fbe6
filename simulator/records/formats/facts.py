"""The facts that a record may state about a deal, read from the words that people write."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn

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

CHINESE_LABELS = {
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
_GAIN_OF_WORD = {
    word: gain
    for gain, words in {
        3: "3 三 双下 双上 双扣 double_win double_out",
        2: "2 二 两 单上 单扣",
        1: "1 一 单下 平扣",
    }.items()
    for word in words.split()
}
_GAIN_IN_LEVELS = re.compile(r"(?:\+|升级?|up)? ?(\w+?) ?(?:级|levels?)?")
_WINNERS_PLACES = re.compile(
    r"\(?(?:(?:1st|first|[1一头上])游?[\s,、/&+和_–—~]*(?:and )?|t)"
    r"(?:(?P<second>2nd|second|[2二])|(?P<third>3rd|third|[3三])|4th|fourth|last|[4四末下])[游名]?\)?"
)
"""The places of the first player and the partner: 1-3, 一三游, 头游末游 or T3."""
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
        label = CHINESE_LABELS.get(word.replace(" ", ""), word.replace(" ", "_"))
        if label not in labels:
            unknown = Message("unknown value of {name} {word}", name=name, word=excerpt(label))
            raise unknown_word(unknown, label[:40], [*labels, *_in_chinese(labels)])
        return label
    if name == "gain" and as_integer(word) in (None, 12, 13, 14):
        return gain_in(word) or _refuse_gain(typed)
    return read_number(name, typed)


def _in_chinese(labels: Sequence[str]) -> list[str]:
    """The first Chinese word for each of these labels that has one."""
    first_words: dict[str, str] = {}
    for word, label in CHINESE_LABELS.items():
        if label in labels:
            first_words.setdefault(label, word)
    return list(first_words.values())


def gain_in(word: str) -> int | None:
    """The gain that a plain word states, in levels or by the winners' places; None if it states none."""
    word = plain_number(word)
    if places := _WINNERS_PLACES.fullmatch(word):
        return 3 if places["second"] else 2 if places["third"] else 1
    levels = _GAIN_IN_LEVELS.fullmatch(word.replace(" ", "_") if word.startswith("double") else word)
    return _GAIN_OF_WORD.get(levels[1]) if levels else None


def _refuse_gain(typed: object) -> NoReturn:
    raise InputError(
        Message(
            "a gain is 1, 2 or 3, a word such as 双上, or the winners' places as in 1-3; not {typed}",
            typed=excerpt(typed),
        )
    )


def _read_seat_counts(name: str, typed: object) -> list[int]:
    counts = [read_number(name, part) for part in re.findall(r"[^\s,\[\]]+", plain_word(typed))]
    if len(counts) != SEATS:
        raise InputError(
            Message(
                "{name} takes a number for each of the four seats, not {typed}",
                name=name,
                typed=excerpt(typed),
            )
        )
    return counts


def read_number(name: str, typed: object) -> int:
    """A whole number. Only a score may be negative."""
    number = as_integer(plain_text(typed).removesuffix("分").replace("−", "-"))
    if number is None or abs(number) > _LARGEST_NUMBER:
        raise InputError(
            Message("{name} must be a whole number, not {typed}", name=name, typed=excerpt(typed))
        )
    if number < 0 and name != "score":
        raise InputError(Message("{name} must be 0 or more, not {number}", name=name, number=number))
    return number
