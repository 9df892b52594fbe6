"""Guandan's combinations and what beats what: G1 to G5, in plain Python."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, product

from simulator.cards import PLAIN_RANKS, RANKS, SUITS, Play
from simulator.cards.names import kind_name
from simulator.guandan.options import GuandanRules
from simulator.language import Message
from simulator.referee.contract import Action

COMBINATION_CLAUSE = "G3"
BOMBS = ("bomb", "straight_flush", "four_jokers")
JOKERS = "BR"
_MOST_WILDS = 2
_CARDS_OF_A_RANK = 8

_IN_A_ROW = "A23456789TJQKA"  # G4: the ace is low or high, and nothing wraps round.
_SEQUENCES = {"straight": (5, 1), "tube": (3, 2), "plate": (2, 3)}  # Ranks in a row, and cards of each.
_KINDS = ("single", "pair", "triple", "full_house", "straight", "tube", "plate")


@dataclass(frozen=True)
class Shape:
    """A combination of G3 as the ranks that make it, such as `77788`, and their suit if they need one."""

    kind: str
    rank: str
    ranks: str
    suit: str | None = None


def _all_shapes() -> Iterator[Shape]:
    """Every combination of G3."""
    for rank in PLAIN_RANKS + JOKERS:
        yield Shape("single", rank, rank)
        yield Shape("pair", rank, rank * 2)
    for rank in PLAIN_RANKS:
        yield Shape("triple", rank, rank * 3)
        for other in (PLAIN_RANKS + JOKERS).replace(rank, ""):
            yield Shape("full_house", rank, rank * 3 + other * 2)
        for size in range(4, 11):
            yield Shape("bomb", rank, rank * size)
    for kind, (length, width) in _SEQUENCES.items():
        for start in range(len(_IN_A_ROW) - length + 1):
            row = _IN_A_ROW[start : start + length]
            yield Shape(kind, row[0], "".join(rank * width for rank in row))
            if kind == "straight":
                yield from (Shape("straight_flush", row[0], row, suit) for suit in SUITS)
    yield Shape("four_jokers", "R", "BBRR")


SHAPES = tuple(_all_shapes())


def actions() -> list[Action]:
    """Every shape, with each choice of the ranks that wilds stand for."""
    found = []
    for shape, wilds in product(SHAPES, range(_MOST_WILDS + 1)):
        for stood_for in combinations([rank for rank in shape.ranks if rank not in JOKERS], wilds):
            held = Counter(shape.ranks) - Counter(stood_for)
            if max(held.values(), default=0) <= _CARDS_OF_A_RANK:
                naturals = "".join(sorted(held.elements(), key=RANKS.index))
                found.append(Action(shape.kind, shape.rank, naturals, wilds))
    return list(dict.fromkeys(found))


def rank_value(rank: str, level: str) -> int:
    """A rank's place in the order of strength. The level rank stands between the ace and the jokers (G1)."""
    return (PLAIN_RANKS.replace(level, "") + level + JOKERS).index(rank)


def wild_card(level: str, rules: GuandanRules) -> str | None:
    """The heart of the level rank (G2), unless the rules have no wilds."""
    return "H" + level if rules.wilds else None


def readings(cards: Iterable[str], level: str, rules: GuandanRules) -> list[Play]:
    """Every way to declare these cards, from low to high."""
    cards = tuple(cards)
    wild = wild_card(level, rules)
    naturals = [card for card in cards if card != wild]
    shapes = _shapes_holding("".join(sorted(card[1] for card in naturals)), len(cards))
    found = {(shape.kind, shape.rank) for shape in shapes if _suits_allow(shape, naturals, level)}
    return sorted((Play(kind, rank, cards) for kind, rank in found), key=lambda play: _strength(play, level))


def stand_ins(play: Play, level: str, rules: GuandanRules) -> list[str]:
    """What each wild of a play stands for: a rank, or a card in a straight flush. `any` is a free pair."""
    naturals = [card for card in play.cards if card != wild_card(level, rules)]
    held = "".join(sorted(card[1] for card in naturals))
    gaps = {
        tuple((shape.suit or "") + rank for rank in _missing_ranks(shape, held))
        for shape in _shapes_holding(held, play.size)
        if (shape.kind, shape.rank) == (play.kind, play.rank) and _suits_allow(shape, naturals, level)
    }
    return list(gaps.pop()) if len(gaps) == 1 else ["any"] * (play.size - len(naturals))


def beats(play: Play, other: Play, level: str) -> bool:
    return objection(play, other, level) is None


def objection(play: Play, other: Play, level: str) -> tuple[str, str] | None:
    """The clause by which `play` does not beat `other`, and why; None if it does."""
    if play.kind not in BOMBS and other.kind not in BOMBS and play.kind != other.kind:
        return "G5", Message("only a higher {kind} or a bomb beats a {kind}", kind=kind_name(other.kind))
    mine, theirs = _strength(play, level), _strength(other, level)
    if mine == theirs:
        return "C2", Message("an equal play does not beat")
    if mine[0] < theirs[0]:
        if play.kind in BOMBS:
            return "G5", Message("it stands lower in the order of bombs")
        return "G5", Message("that takes a bomb")
    return ("G3", Message("its rank is lower")) if mine < theirs else None


def legal_plays(hand: Iterable[str], to_beat: Play | None, level: str, rules: GuandanRules) -> list[Play]:
    """Every play that a hand can make, with suit variants apart: low to high by kind, and bombs last."""
    wild = wild_card(level, rules)
    cards = sorted(hand)
    wilds = [card for card in cards if card == wild]
    naturals = [card for card in cards if card != wild]
    held = "".join(card[1] for card in naturals)
    found = set()
    for shape in _shapes_beating(to_beat and _example_play(to_beat.kind, to_beat.rank, to_beat.size), level):
        missing = sum(max(needed - held.count(rank), 0) for rank, needed in _rank_counts(shape.ranks))
        if missing > len(wilds):
            continue
        for chosen in _natural_choices(shape, naturals, len(wilds)):
            if _suits_allow(shape, chosen, level):
                wilds_used = wilds[: len(shape.ranks) - len(chosen)]
                found.add(Play(shape.kind, shape.rank, (*chosen, *wilds_used)))
    return sorted(found, key=lambda play: (_strength(play, level), play.cards.count(wild), play.cards))


def _example_play(kind: str, rank: str | None, size: int) -> Play:
    """A play with dummy cards, since only its kind, rank and size decide what it beats."""
    return Play(kind, rank, ("S2",) * size)


@cache
def _shapes_beating(to_beat: Play | None, level: str) -> list[Shape]:
    """The shapes that may be played on `to_beat`, or led if that is None."""
    if to_beat is None:
        return list(SHAPES)
    return [
        shape
        for shape in SHAPES
        if beats(_example_play(shape.kind, shape.rank, len(shape.ranks)), to_beat, level)
    ]


@cache
def _rank_counts(ranks: str) -> list[tuple[str, int]]:
    return list(Counter(ranks).items())


def _strength(play: Play, level: str) -> tuple[int, int]:
    """A play's class and its place within the class. The classes of bombs rise as in G5, above all the others."""
    assert play.rank is not None
    if play.kind == "four_jokers":
        return 1000, 0
    if play.kind == "straight_flush":
        return 55, _IN_A_ROW.index(play.rank)  # Between the bombs of 5 and of 6.
    if play.kind == "bomb":
        return 10 * play.size, rank_value(play.rank, level)
    place = _IN_A_ROW.index(play.rank) if play.kind in _SEQUENCES else rank_value(play.rank, level)
    return _KINDS.index(play.kind), place


def _missing_ranks(shape: Shape, held: str) -> list[str]:
    """The ranks of a shape that wilds must stand for, if natural cards of the ranks `held` make the rest."""
    return list((Counter(shape.ranks) - Counter(held)).elements())


@lru_cache(maxsize=1 << 14)
def _shapes_holding(held: str, size: int) -> list[Shape]:
    """The shapes that natural cards of these ranks fit. G2: wilds fill the gaps, but never a joker's."""
    return [
        shape
        for shape in SHAPES
        if len(shape.ranks) == size
        and all(held.count(rank) <= shape.ranks.count(rank) for rank in held)
        and all(held.count(joker) == shape.ranks.count(joker) for joker in JOKERS)
    ]


def _suits_allow(shape: Shape, naturals: list[str], level: str) -> bool:
    """Whether these natural cards, whose ranks fit the shape, may be declared as it."""
    suits = {card[0] for card in naturals}
    if not naturals:
        return shape.rank == level  # G2: wilds played alone are of the level rank.
    if shape.kind == "straight":
        return len(suits) > 1 or len(naturals) < 5  # G4: five naturals of one suit are only a flush.
    return shape.suit is None or suits == {shape.suit}


def _natural_choices(shape: Shape, naturals: list[str], wilds: int) -> Iterator[list[str]]:
    """Each choice of natural cards that leaves no more of a shape unfilled than there are wilds."""
    by_rank = []
    for rank, needed in _rank_counts(shape.ranks):
        held = [card for card in naturals if card[1] == rank and shape.suit in (None, card[0])]
        fewest = needed if rank in JOKERS else max(needed - wilds, 0)
        by_rank.append({part for size in range(fewest, needed + 1) for part in combinations(held, size)})
    for parts in product(*by_rank):
        if sum(map(len, parts)) + wilds >= len(shape.ranks):
            yield [card for part in parts for card in part]
