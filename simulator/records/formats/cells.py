"""What the cells of a score sheet say: pairs, places, sides, outcomes, and yes or no."""

import re
from contextlib import suppress

from simulator.cards import HAND_SIZE, SEATS
from simulator.cards.notation import excerpt, plain_text, read_cards
from simulator.errors import InputError
from simulator.language import Message
from simulator.records.formats.facts import CHINESE_LABELS, gain_in
from simulator.records.formats.seats import as_seats
from simulator.records.formats.values import as_integer, is_blank, plain_number, plain_word

NEXT_CELL = "\x1f"
"""Joins cells into one text. Nobody types it, and no workbook can hold it."""
BOTH_LAST = "双下"
"""The last two of a 双下 have no order, so a sheet may say just that."""

_PLACE_OF_WORD = {
    word: place
    for place, words in enumerate(
        (
            "1 一 头游 上游 一游 1游 头 第一 第一名 第1名 头跑 1st first",
            "2 二 二游 2游 第二 第二名 第2名 2nd second",
            "3 三 三游 3游 第三 第三名 第3名 3rd third",
            "4 四 末游 下游 四游 4游 末 第四 第四名 第4名 4th fourth last",
        )
    )
    for word in words.split()
}
_SIDE = re.compile(
    r"(?:team|队伍)?[ _]?(?:(a|甲|蓝|主|我|blue|home)|b|乙|红|客|对(?=方)|敌|red|away)[ _]?(?:队|方|组|team)?"
)
_WINS = re.compile(r"\s*(?:获胜|胜|赢| wins?| won)$", re.IGNORECASE)
_RESULT_OF_WORD = {
    word: result
    for result, words in {
        "won": "w win won wins 胜 赢 胜利 获胜 赢了 胜了",
        "lost": "l loss lose lost 负 败 输 失败 输了 败了",
        "drawn": "d t draw drawn tie 平 和 平局",
    }.items()
    for word in words.split()
}
_YES = frozenset(("是", "有", "y", "yes", "true", "1", "√", "✓", "✔", "抗", "抗贡", "单抗", "双抗", "判负"))
_NO = frozenset(("否", "无", "没有", "n", "no", "none", "false", "0", "×", "✗"))
_FINAL = re.compile(r"([+_]?\w+)\s*[:比]\s*([+_]?\w+)|([^\W_]+)\s*_\s*([^\W_]+)")
_BETWEEN_NAMES = re.compile(r"\s*[\n/／、,，;；>＞→]+\s*")
_WITHIN_A_PAIR = re.compile(r"\s*[&＆+＋]\s*|\s+and\s+")
_WITHIN_A_CHINESE_PAIR = re.compile(r"[-－—\s]+|(?<=[一-鿿])[.．·・](?=[一-鿿])|(?<=\w\w)[和与](?=\w\w)")
_PADDED_OR_PLAIN_NAME = re.compile(r"[一-鿿]\s+[一-鿿](?!\S)|\S+")
"""A Chinese name of two characters is often spaced out, to line up with those of three."""
_FEWEST_IN_A_HAND = HAND_SIZE - 4
"""A hand may lack a few cards by mistake. No play is so long."""
_LONGEST_OUTCOME = 60
_LEVELS_IN_DIGITS = range(2, 11)


def names_in_pair(cell: str) -> list[str]:
    """The players in a cell such as 王芳/陈静. A team's own name comes back whole."""
    if NEXT_CELL in cell:
        return [name for name in cell.split(NEXT_CELL) if not is_blank(name)]
    names = [name for name in _BETWEEN_NAMES.split(cell) if not is_blank(name)]
    if len(names) == 1:
        readings = [_WITHIN_A_PAIR.split(names[0])]
        if not cell.isascii():
            readings += [_WITHIN_A_CHINESE_PAIR.split(names[0]), _PADDED_OR_PLAIN_NAME.findall(names[0])]
        for parts in readings:
            if len(parts) == 2 and min(map(len, parts)) > 1:
                return parts
    if len(names) > 2:
        raise InputError(Message("a team has two players, not {cell}", cell=excerpt(cell)))
    return names


def is_pair(cell: str) -> bool:
    with suppress(InputError):
        return len(names_in_pair(cell)) == 2 and not seats_in(cell) and not gain_in(plain_word(cell))
    return False


def names_in_order(cell: str) -> list[str]:
    """The names in a finish order, where nothing else says who played."""
    names = list(filter(None, _BETWEEN_NAMES.split(cell)))
    return names if len(names) > 1 else cell.split()


def is_seats(cell: str) -> bool:
    """Whether a cell names nothing but seats."""
    return bool(as_seats(plain_word(plain_number(cell))))


def seats_in(cell: str) -> list[int]:
    """The seats of a cell that names nothing but their directions."""
    return [] if any(map(str.isdigit, cell)) else as_seats(plain_word(cell)) or []


def is_name(cell: str) -> bool:
    """Whether a cell under a seat is a word that is neither a place nor cards."""
    with suppress(InputError):
        read_cards(cell)
        return False
    return any(map(str.isalpha, cell)) and not is_place(cell) and len(cell) < _FEWEST_IN_A_HAND


def is_hand(cell: str) -> bool:
    with suppress(InputError):
        return len(cell) >= _FEWEST_IN_A_HAND and len(read_cards(cell)) >= _FEWEST_IN_A_HAND
    return len(cell.split()) >= _FEWEST_IN_A_HAND


def is_place(cell: str) -> bool:
    return plain_word(plain_number(cell)) in (*_PLACE_OF_WORD, BOTH_LAST)


def read_place(cell: str) -> int | None:
    """A place from 0; None if the cell gives none."""
    if not is_blank(cell) and not is_place(cell):
        raise InputError(
            Message(
                "a place is 1 to {seats}, or 头游 二游 三游 末游; not {cell}", seats=SEATS, cell=excerpt(cell)
            )
        )
    return _PLACE_OF_WORD.get(plain_word(plain_number(cell)))


def side_named(cell: str) -> int | None:
    """0 for A, 甲 or 蓝队, and 1 for B, 乙 or 红队; None for anything else."""
    side = _SIDE.fullmatch(plain_word(without_win(cell)))
    return None if side is None else int(not side[1])


def names_a_side(cell: str) -> bool:
    """Whether a cell is like 乙方, 南北 or 青松胜."""
    team = without_win(cell)
    return bool(team) and (team != cell or side_named(team) is not None or bool(seats_in(team)))


def without_win(cell: str) -> str:
    """青松 for 青松胜."""
    return _WINS.sub("", cell)


def read_result(cell: str) -> str:
    """One side's result: "won", "lost" or "drawn"."""
    if not (result := _RESULT_OF_WORD.get(plain_word(cell))):
        raise InputError(Message("a team's result is W, L or D (胜, 负, 平), not {cell}", cell=excerpt(cell)))
    return result


def is_result(cell: str) -> bool:
    return plain_word(cell) in _RESULT_OF_WORD


def as_own_result(cell: str) -> str | None:
    """The result in a cell that says whether one player or side won: a result, yes or no, or an amount won or lost."""
    if is_result(cell):
        return read_result(cell)
    if (has_won := yes_or_no(cell)) is not None:
        return "won" if has_won else "lost"
    if amount := as_integer(cell.replace("−", "-")):
        return "won" if amount > 0 else "lost"
    return None


def read_own_result(cell: str) -> str:
    """The result that `as_own_result` finds. A cell without one is refused."""
    return as_own_result(cell) or read_result(cell)


def is_draw(cell: str) -> bool:
    return _RESULT_OF_WORD.get(plain_word(cell)) == "drawn"


def yes_or_no(cell: str) -> bool | None:
    """None for a cell that says neither. An empty one says no."""
    word = plain_word(cell)
    return word in _YES or (False if is_blank(cell) or word in _NO else None)


def is_result_or_mark(cell: str) -> bool:
    """Whether a cell is like W, 负, √ or 0. Other numbers may name a team."""
    return is_result(cell) or yes_or_no(cell) is not None


def is_final(cell: str) -> bool:
    """Whether a cell is like A:5. With a hyphen it may be the winners' places."""
    final = _FINAL.fullmatch(plain_word(cell))
    return bool(final and final[1])


def has_two_parts(cell: str) -> bool:
    """Whether `split_final` can read a cell."""
    return _FINAL.fullmatch(plain_word(cell)) is not None


def split_final(cell: str) -> list[str]:
    """What each side has in a cell such as A:5."""
    if not (final := _FINAL.fullmatch(plain_word(cell))):
        raise InputError(Message("give both teams' results, as in A:5; not {cell}", cell=excerpt(cell)))
    return [part.replace("_", "-") for part in final.groups() if part]


def are_counts(finals: list[str]) -> bool:
    """Whether cells such as 3:2 and 2:0 count something else than levels: all are numbers, and some are no level."""
    parts = [as_integer(part) for cell in finals if has_two_parts(cell) for part in split_final(cell)]
    return None not in parts and any(part not in _LEVELS_IN_DIGITS for part in parts)


def split_outcome(cell: str) -> tuple[str, str]:
    """Who won and by how much, in a cell such as 蓝队 升3级 or 南北扛旗. Either may be empty."""
    text = plain_text(cell)
    for at in range(min(len(text), _LONGEST_OUTCOME)):
        word = plain_word(text[at:])
        follows_a_word = text[:at][-1:].isalnum() and (word[0].isascii() or len(word) == 1)
        is_margin = (
            gain_in(word) or word in CHINESE_LABELS or word.replace(" ", "_") in CHINESE_LABELS.values()
        )
        if is_margin and not follows_a_word and (not at or any(map(str.isalpha, text[:at]))):
            return text[:at].strip(" ,:"), text[at:].strip()
    return text, ""
