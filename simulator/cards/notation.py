"""Cards, levels and seats as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from simulator.cards import BIG_JOKER, DECK, HAND_SIZE, PLAIN_RANKS, SMALL_JOKER, SUITS, in_order
from simulator.errors import InputError
from simulator.language import Message

CardsLike = str | Iterable[str]

NO_SUIT = "?"
"""Stands in the place of the suit in a card that was typed as a bare rank."""

PASSES = ("pass", "过", "過", "不要", "不出", "要不起", "要不了", "管不上", "不跟", "passes")
SEAT_NAMES = ("South", "East", "North", "West")

# The players beside and opposite are named as South sees them.
_CHINESE_SEATS = ("南 南家 本家 自家", "东 東 东家 東家 下家", "北 北家 对家 對家", "西 西家 上家")
SEAT_WORDS = {
    word: seat
    for seat, (name, chinese) in enumerate(zip(SEAT_NAMES, _CHINESE_SEATS, strict=True))
    for word in (str(seat), name.lower(), name[0].lower(), *chinese.split())
}
KIND_WORDS = {
    word: tuple(kinds.split())
    for kinds, words in {
        "single": "单张 单牌",
        "pair": "对子",
        "triple": "三同张 三不带 三张",
        "full_house": "三带二 三带两 三带对 三带一对 葫芦 夯",
        "straight_flush": "同花顺",
        "straight": "杂花顺 杂顺",
        "straight run": "顺子",
        "tube double_run": "三连对 连对 木板",
        "plate": "钢板 二连三 三同连张",
        "bomb four_jokers jokers": "炸弹 炸",
        "run": "单龙",
        "double_run": "双龙",
    }.items()
    for word in words.split()
}
"""Each Chinese name of a combination, and the kinds of either game that it may mean."""

_SPELLINGS = {
    "S": "♠ ♤ 黑桃",
    "H": "♥ ♡ ❤ 红桃 红心 紅桃 紅心",
    "C": "♣ ♧ 梅花 草花 黑梅",
    "D": "♦ ♢ 方块 方片 方塊 红方 紅方",
    "T": "10 0",
    "B": "SB 小王 小鬼",
    "R": "HR 大王 大鬼",
    "BBRR": "四大天王 天王炸 四王",
}
_NUMERALS = dict(zip("二三四五六七八九十", "23456789T", strict=True))
_LETTERS = {spelling: letter for letter, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_LETTERS |= _NUMERALS
_SPOKEN_RANKS = {"J": "勾 钩 鉤 丁钩 丁勾", "Q": "圈 皮蛋", "K": "老K 凯 凱", "A": "尖"}
_RANK_OF_SPOKEN = {word: rank for rank, words in _SPOKEN_RANKS.items() for word in words.split()}
_SPOKEN = re.compile(f"({'|'.join(_RANK_OF_SPOKEN)})儿?")
_SUIT_WORDS = "|".join(word for suit in SUITS for word in (suit, *_SPELLINGS[suit].split()))
_SPELT = re.compile("|".join(_LETTERS))
_BLACK_OR_RED_JOKERS = re.compile(r"(?<![A-Z0-9])(?:[BR]J)+(?![A-Z0-9])", re.IGNORECASE)
_WILD = re.compile("(?:红心?|紅心?|红桃|逢人)配|百搭")
_KIND = re.compile("|".join(sorted(KIND_WORDS, key=len, reverse=True)))
_COPIES = dict(zip("一二三四五六七八两12345678", [*range(1, 9), 2, *range(1, 9)], strict=True))
# A card with its number of copies: 对8, 三个9 or 4张10.
_COUNTED = re.compile(
    rf"(?:一?[对對]子?|(?P<copies>[一二三四五六七八两]|(?<![0-9])[1-8])[个個张張])"
    rf"(?P<card>{_WILD.pattern}|[大小]王|(?:{_SUIT_WORDS})?"
    rf"(?:10|[02-9TJQKA]|[{''.join(_NUMERALS)}](?![个個张張])))"
    r"(?![0-9A-Z])"
)
_SEPARATORS = re.compile(r"[\s,、;+带帶]+")
_INVISIBLE = re.compile("[\ufe0e\ufe0f\u200b-\u200f\u2060\ufeff]")
_JOKERS = {"B": SMALL_JOKER, "R": BIG_JOKER}
# The three ways to run cards together: S34, 34S and 34.
_SUIT_FIRST = re.compile(f"(?P<suit>[{SUITS}])(?P<ranks>[{PLAIN_RANKS}]+)|[BR]")
_RANK_FIRST = re.compile(f"(?P<ranks>[{PLAIN_RANKS}]+)(?P<suit>[{SUITS}])|[BR]")
_BARE = re.compile(f"(?P<suit>)(?P<ranks>[{PLAIN_RANKS}]+)|[BR]")
_LEVEL = re.compile(f"打? ?(?:([{PLAIN_RANKS}])[级級]?|(A) ?[1-3])")
_CLEAN_CARDS = frozenset((*DECK, *(NO_SUIT + rank for rank in PLAIN_RANKS)))
"""What `read_cards` gives, and so takes again as it is."""
_FORMS = Message(
    "write a suit (S H C D, ♠ ♥ ♣ ♦ or 黑桃 红桃 梅花 方块) and a rank (2 to 10, T, J, Q, K, A), or SB"
    " (小王) or HR (大王)"
)


class TypedPlay(NamedTuple):
    """Some cards as they were typed, where a bare rank has `NO_SUIT`."""

    cards: tuple[str, ...]
    kinds: tuple[str, ...]
    """The kinds that its words allow; empty if they name none."""


def plain_text(typed: object) -> str:
    """Text without full-width forms, invisible marks or surrounding space."""
    text = str(typed)
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return text.strip()


def excerpt(typed: object) -> str:
    """What was typed, short enough to quote in a one-line message."""
    text = str(typed)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def parse_cards(typed: CardsLike, *, bare_ranks: bool = False) -> tuple[str, ...]:
    """The cards in order. With `bare_ranks`, a rank typed without a suit is given one."""
    cards = read_cards(typed)
    if not bare_ranks:
        require_suits(cards)
    return in_order(with_suits([cards])[0])


def read_cards(typed: CardsLike, wild: str | None = None) -> tuple[str, ...]:
    """The cards as typed, where a bare rank has `NO_SUIT`. No card is there more often than in the pack."""
    return read_play(typed, wild).cards


def read_play(typed: CardsLike, wild: str | None = None) -> TypedPlay:
    """The same, with the kind that a word such as 三带二 declares. `wild` is the card that 红配 means."""
    if isinstance(typed, bytes | bytearray | Mapping):
        raise InputError(
            Message("give cards as text or as a list of cards, not as {type}", type=type(typed).__name__)
        )
    if not isinstance(typed, str):
        typed = " ".join(map(_as_word, typed)) if isinstance(typed, Iterable) else _as_word(typed)
    cards = typed.split()
    kind_words = []
    if not _CLEAN_CARDS.issuperset(cards):
        text = _with_wilds(_COUNTED.sub(_repeated_card, _with_written_ranks(plain_text(typed))), wild)
        if names_red_joker(text):
            text = with_black_joker_as_small(text)
        kind_words = _KIND.findall(text)
        cards = _read_words([word for word in _SEPARATORS.split(_KIND.sub(" ", text)) if word])
    if len(cards) - len(set(cards)) > 1:
        check_copies(cards)
    # Several names are the parts of a play or the headings of a sorted hand, and declare nothing.
    return TypedPlay(tuple(cards), KIND_WORDS[kind_words[0]] if len(kind_words) == 1 else ())


def names_red_joker(text: str) -> bool:
    """Whether `RJ` stands as a word. `BJ` is then the black joker; elsewhere it often means the big one."""
    upper = text.upper()
    return "RJ" in upper and any("R" in word for word in _BLACK_OR_RED_JOKERS.findall(upper))


def with_black_joker_as_small(text: str) -> str:
    """The text with `SB` for each `BJ`, and `HR` for each `RJ`."""
    return _BLACK_OR_RED_JOKERS.sub(
        lambda word: word[0].upper().replace("BJ", " SB ").replace("RJ", " HR "), text
    )


def is_bare(card: str) -> bool:
    """Whether a card was typed as a rank without a suit."""
    return card[0] == NO_SUIT


def without_suits(cards: Iterable[str]) -> tuple[str, ...]:
    """The cards as bare ranks. A joker stays as it is."""
    return tuple(card if card in (SMALL_JOKER, BIG_JOKER) else NO_SUIT + card[1] for card in cards)


def require_suits(cards: Iterable[str]) -> None:
    """Refuse a rank without a suit."""
    if card := next(filter(is_bare, cards), None):
        raise InputError(
            Message("{card} has no suit, and suits matter here; {forms}", card=card[1], forms=_FORMS)
        )


def check_copies(cards: Sequence[str]) -> None:
    """Refuse more copies of a card, or of a rank, than the two decks hold."""
    for card, copies in Counter(cards).items():
        if copies > 2 and not is_bare(card):
            raise InputError(
                Message(
                    "{card} is given {copies} times, and the two decks hold 2 of each card",
                    card=card,
                    copies=copies,
                )
            )
    for rank, copies in Counter(card[1] for card in cards).items():
        if copies > 8:
            raise InputError(
                Message(
                    "the rank {rank} is given {copies} times, and the two decks hold 8 of each",
                    rank=rank,
                    copies=copies,
                )
            )


def with_suits(groups: Sequence[Sequence[str]], preferred: str = "") -> list[tuple[str, ...]]:
    """Give bare ranks suits that no group has used up: `preferred` if it can be, else each suit in turn."""
    everything = [card for group in groups for card in group]
    check_copies(everything)
    used = Counter(everything)

    def suited(card: str, position: int) -> str:
        if not is_bare(card):
            return card
        first = position % len(SUITS)
        suits = preferred + SUITS[first:] + SUITS[:first]
        chosen = next(suit + card[1] for suit in suits if used[suit + card[1]] < 2)
        used[chosen] += 1
        return chosen

    return [tuple(suited(card, position) for position, card in enumerate(group)) for group in groups]


def parse_level(value: object) -> str:
    """A level as `2` to `9`, `T`, `J`, `Q`, `K` or `A`. Score sheets write 打5, and A1 to A3 for the tries at A."""
    word = _with_written_ranks(_as_word(value)).replace("10", "T")
    level = _LEVEL.fullmatch(word.translate(str.maketrans(_NUMERALS)))
    if level is None:
        raise InputError(
            Message("unknown level {value}; choose from 2 to 10 (or T), J, Q, K, A", value=excerpt(value))
        )
    return level[1] or level[2]


def seat_named(typed: object) -> int | None:
    """The seat of a number, a direction or its initial, in either language; None for anything else."""
    return SEAT_WORDS.get(_as_word(typed).lower())


def parse_seat(typed: object) -> int:
    """Like `seat_named`, but anything else is bad input."""
    seat = seat_named(typed)
    if seat is None:
        raise InputError(
            Message(
                "unknown seat {typed}; choose from 0 to 3, or south, east, north, west (南 东 北 西)",
                typed=excerpt(typed),
            )
        )
    return seat


def parse_hold(typed: Mapping[Any, CardsLike], *, suits_matter: bool) -> dict[int, tuple[str, ...]]:
    """The cards that each named seat must be dealt."""
    if not isinstance(typed, Mapping):
        raise InputError(
            Message(
                "hold maps seats to cards, as in {example}; it is not {typed}",
                example="{'south': 'HR HR'}",
                typed=excerpt(typed),
            )
        )
    held: dict[int, tuple[str, ...]] = {}
    for name, cards in typed.items():
        seat = parse_seat(name)
        if seat in held:
            raise InputError(
                Message("seat {seat} ({name}) is given cards twice", seat=seat, name=SEAT_NAMES[seat])
            )
        held[seat] = read_cards(cards)
        if not 0 < len(held[seat]) <= HAND_SIZE:
            raise InputError(
                Message(
                    "seat {seat} is given {count} cards; give it 1 to {most}",
                    seat=seat,
                    count=len(held[seat]),
                    most=HAND_SIZE,
                )
            )
        if suits_matter:
            require_suits(held[seat])
    seats = sorted(held)
    # Sorted first, so that the suits given do not depend on the order of typing.
    suited = with_suits([sorted(held[seat]) for seat in seats])
    return {seat: in_order(cards) for seat, cards in zip(seats, suited, strict=True)}


def _as_word(typed: object) -> str:
    """Any value as plain text, where the number 5.0 is the word 5."""
    return plain_text(typed).removesuffix(".0") if isinstance(typed, Real) else plain_text(typed)


def _with_written_ranks(text: str) -> str:
    """The text in capitals, with J, Q, K and A for 勾, 圈, 凯 and 尖."""
    return _SPOKEN.sub(lambda spoken: _RANK_OF_SPOKEN[spoken[1]], text.upper())


def _with_wilds(text: str, wild: str | None) -> str:
    """The text with the card `wild` for each word such as 红配."""
    if wild is None and (word := _WILD.search(text)):
        raise InputError(
            Message(
                "{word} needs a level with wilds; state the level first, or name the card, as in H2",
                word=word[0],
            )
        )
    return _WILD.sub(f" {wild} ", text)


def _repeated_card(counted: re.Match[str]) -> str:
    """`9 9 9` for 三个9, and `8 8` for 对8."""
    return f" {counted['card']} " * _COPIES.get(counted["copies"], 2)


def _read_words(words: list[str]) -> list[str]:
    """The cards of words that each hold one or several."""
    in_letters = [_in_letters(word) for word in words]
    cards_by_word = [_read_word(word) for word in in_letters]
    if all(cards_by_word):
        return [card for cards in cards_by_word for card in cards]
    # A space may also stand between a suit and its rank, as in `黑桃 10`.
    if cards := _read_word("".join(in_letters)):
        return cards
    unknown = words[cards_by_word.index([])]
    raise InputError(Message("unknown card {word}; {forms}", word=excerpt(unknown), forms=_FORMS))


def _in_letters(word: str) -> str:
    """A word with one letter for each suit, rank and joker."""
    if re.fullmatch("(X[BR])+", word):
        return word.replace("X", "")
    if re.fullmatch("(BJ)+", word):
        raise InputError(
            Message(
                "BJ may be the big joker or the black (small) joker; write HR (大王) for the big one, and SB"
                " (小王) for the small"
            )
        )
    if re.fullmatch("[0-9TJQKABR]+[BR]J", word):
        raise InputError(
            Message(
                "{word} may end in one joker, or in a joker and a jack; write the jokers as SB (小王) and HR (大王)",
                word=excerpt(word),
            )
        )
    return _SPELT.sub(lambda spelling: _LETTERS[spelling[0]], word)


def _read_word(word: str) -> list[str]:
    """The cards of a word that is all written one way: `S3H45`, `3S45H` or `345`. [] if it is not."""
    for form in (_SUIT_FIRST, _RANK_FIRST, _BARE):
        cards = []
        at = 0
        while group := form.match(word, at):
            at = group.end()
            if group[0] in _JOKERS:
                cards.append(_JOKERS[group[0]])
            else:
                cards += [(group["suit"] or NO_SUIT) + rank for rank in group["ranks"]]
        if at == len(word):
            return cards
    return []
