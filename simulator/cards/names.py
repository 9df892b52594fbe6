"""Seats, cards and plays as messages name them. In English a card keeps the notation of records."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from simulator.cards import BIG_JOKER, SMALL_JOKER
from simulator.language import Message

SEAT = (Message("South"), Message("East"), Message("North"), Message("West"))
TEAM = (Message("South-North"), Message("East-West"))
JOKER = {SMALL_JOKER: Message("small joker"), BIG_JOKER: Message("big joker")}

_KINDS = {
    "single": Message("single"),
    "pair": Message("pair"),
    "triple": Message("triple"),
    "full_house": Message("full house"),
    "straight": Message("straight"),
    "tube": Message("tube"),
    "plate": Message("plate"),
    "bomb": Message("bomb"),
    "straight_flush": Message("straight flush"),
    "four_jokers": Message("four jokers"),
    "run": Message("run"),
    "double_run": Message("double run"),
    "yao": Message("yao"),
    "jokers": Message("jokers"),
    "pass": Message("pass"),
}
_SEQUENCES = ("straight", "tube", "plate", "straight_flush", "run", "double_run")
_OF_JOKERS = {
    ("single", "B"): JOKER[SMALL_JOKER],
    ("single", "R"): JOKER[BIG_JOKER],
    ("pair", "B"): Message("pair of small jokers"),
    ("pair", "R"): Message("pair of big jokers"),
}
_RANKS = {"T": "10", "B": JOKER[SMALL_JOKER], "R": JOKER[BIG_JOKER]}
_CARDS = {SMALL_JOKER: Message("SB"), BIG_JOKER: Message("HR")}
_SUITS = {"S": Message("S"), "H": Message("H"), "C": Message("C"), "D": Message("D")}
_TEN = Message("T")


def rank_name(rank: str) -> str:
    """A rank as people say it: 10 for T, and the jokers by name."""
    return _RANKS.get(rank, rank)


def kind_name(kind: str) -> str:
    """The name of a kind of play. A word that is no kind stays as it was typed."""
    return _KINDS.get(kind, kind)


def reading_name(kind: str, rank: str | None) -> str:
    """The name of a kind with its rank, such as `pair 8` or `straight from 10`."""
    if rank is None or kind in ("four_jokers", "yao", "jokers"):
        return kind_name(kind)
    if kind in _SEQUENCES:
        return Message("{kind} from {rank}", kind=kind_name(kind), rank=rank_name(rank))
    if (kind, rank) in _OF_JOKERS:
        return _OF_JOKERS[kind, rank]
    return Message("{kind} {rank}", kind=kind_name(kind), rank=rank_name(rank))


def spelt(cards: Iterable[str]) -> Message:
    """The names of some cards, which may be bare ranks, with spaces between."""
    return joined(" ", map(_card, cards))


def _card(card: str) -> Message:
    if card in _CARDS:
        return _CARDS[card]
    suit, rank = card[0], card[1]
    return joined("", [_SUITS.get(suit, ""), _TEN if rank == "T" else rank])


def joined(gap: str, parts: Iterable[str]) -> Message:
    """Join messages into one, so that each is still translated. So is a `gap` that is a message."""
    named = {f"part{index}": part for index, part in enumerate(parts)}
    return Message("{gap}".join(f"{{{name}}}" for name in named), gap=gap, **named)


def listed(parts: Iterable[str]) -> str:
    """Join names with commas, which in Chinese are 、."""
    return reduce(lambda names, name: Message("{names}, {name}", names=names, name=name), parts)


def in_turn(parts: Iterable[str]) -> str:
    """Join phrases with commas."""
    return reduce(lambda one, other: Message("{one}, {other}", one=one, other=other), parts)


def with_semicolons(parts: Iterable[str]) -> Message:
    """Join clauses with semicolons, which in Chinese are full-width."""
    return joined(Message("; "), parts)


def first_few(names: Sequence[str], most: int, listing: Callable[[Sequence[str]], str] = listed) -> str:
    """List up to `most` names, and count the rest."""
    shown = listing(names[:most])
    if len(names) > most:
        return Message("{names} and {more:,} more", names=shown, more=len(names) - most)
    return shown


def either(parts: Iterable[str]) -> str:
    """Join messages with "or"."""
    return reduce(lambda one, other: Message("{one} or {other}", one=one, other=other), parts)


def both(parts: Iterable[str]) -> str:
    """Join messages with "and"."""
    return reduce(lambda one, other: Message("{one} and {other}", one=one, other=other), parts)
