"""Words, numbers and names as people type them in a cell or a tag."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from simulator.cards.notation import excerpt, plain_text
from simulator.errors import InputError
from simulator.files.safe_text import printable
from simulator.files.worksheets import UNSAVED_FORMULA
from simulator.language import Message
from simulator.records.formats.limits import LONGEST_NAME
from simulator.schema.options import plain_name

_SIMPLIFIED = str.maketrans(
    "無貢單雙頭遊級勝飛滿場數號順隊進贏獲備註輪組別", "无贡单双头游级胜飞满场数号顺队进赢获备注轮组别"
)
_BLANK = re.compile(r"[-–—─=_:/\\\s]*|#?[Nn]/[Aa]")
_NUMBER = re.compile(r"[+-]?[0-9]{1,19}(,00?|(\.[0-9]{1,20})?([eE]\+?[0-9]{1,2})?)")
_ORDINAL = re.compile(
    r"第\s*([0-9]+|[一二三四五六七八九十]+)\s*[场局副把盘轮桌]?|([0-9]+)\s*[场局副把盘轮桌号]"
)
_CHINESE_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")

FORMULA_ERRORS = frozenset((UNSAVED_FORMULA, "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"))


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or holds only a dash, a rule or N/A."""
    return _BLANK.fullmatch(cell) is not None


def plain_word(typed: object) -> str:
    """A word without the differences that typing makes, in simplified characters."""
    return _plain_word(str(typed))


@lru_cache(maxsize=1 << 13)
def _plain_word(text: str) -> str:
    word = plain_name(plain_text(text))
    return word if word.isascii() else word.translate(_SIMPLIFIED)


def as_integer(typed: object) -> int | None:
    """The whole number in a cell, which a spreadsheet may have given decimals; None if there is none."""
    if type(typed) is int:
        return typed
    return None if typed is None else _integer_in(str(typed))


@lru_cache(maxsize=1 << 13)
def _integer_in(text: str) -> int | None:
    word = plain_text(text)
    if not _NUMBER.fullmatch(word):
        return None
    number = Decimal(word.replace(",", "."))
    return int(number) if number == int(number) else None


def plain_number(typed: object) -> str:
    """A whole number in its plainest form, and anything else as it is."""
    number = as_integer(typed)
    return str(typed if number is None else number)


def chinese_in_digits(number: str) -> str:
    """12 for 十二, and 2024 for 二〇二四. Anything else stays as it is."""
    tens, ten, units = number.translate(_CHINESE_DIGITS).partition("十")
    return f"{tens or 1}{units or 0}" if ten else tens


@lru_cache(maxsize=1000)
def label_in(cell: str) -> str:
    """The number or name of a match or a deal: 第3副 is deal 3."""
    ordinal = _ORDINAL.fullmatch(plain_text(cell))
    return plain_number(chinese_in_digits(ordinal[1] or ordinal[2]) if ordinal else cell)


@lru_cache(maxsize=1 << 13)
def name_key(name: str) -> str:
    """What is the same in two cells of one table that name a player: `plain_word`, without spaces.

    It is more lenient than the view's `player_key`, which must tell apart all the players of a platform.
    """
    return "".join(plain_word(name).split())


def read_name(typed: object) -> str | None:
    """A name as it is written, but for surrounding space, control characters and the form of accents."""
    name = printable(unicodedata.normalize("NFC", str(typed).strip()))
    if len(name) > LONGEST_NAME:
        raise InputError(
            Message(
                "the name {name} is longer than the limit of {limit} characters",
                name=excerpt(name),
                limit=LONGEST_NAME,
            )
        )
    return name or None


@lru_cache(maxsize=1000)
def without_layout(typed: str) -> str:
    """Only the words and numbers of a remark, so that 2024-03-01 and 2024/3/1 compare equal."""
    parts = re.findall(r"[0-9]+|[^\W0-9_年月日]+", plain_word(typed))
    return " ".join(part.lstrip("0") or "0" for part in parts)
