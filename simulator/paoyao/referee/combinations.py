"""Paoyao's combinations and what beats what: P1 to P4, in plain Python. The game has no level."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, product

from simulator.cards import RANKS, Play
from simulator.language import Message
from simulator.paoyao.options import PaoyaoRules
from simulator.referee.contract import Action

COMBINATION_CLAUSE = "P2"
BOMBS = ("bomb", "yao", "jokers")

RANK_ORDER = "456789TJQKA23BR"
"""P1, from low to high."""

LADDER = (
    *("bomb of 3", "BB", "bomb of 4", "BR", "44A", "bomb of 5", "RR", "BBR", "bomb of 6", "444A", "BRR"),
    *("bomb of 7", "bomb of 8", "BBRR", "4444A", "44444A", "444444A", "4444444A", "44444444A"),
)
"""P4, from low to high."""

_IN_A_ROW = "456789TJQKA"
_KINDS = ("single", "pair", "run", "double_run")


def _all_shapes() -> Iterator[tuple[str, tuple[str, str]]]:
    """Every combination of P2: its ranks from low to high, with its kind and rank."""
    for rank in RANK_ORDER:
        yield rank, ("single", rank)
    for rank in RANK_ORDER.removesuffix("BR"):
        yield rank * 2, ("pair", rank)
        for size in range(3, 9):
            yield rank * size, ("bomb", rank)
    for start, stop in combinations(range(len(_IN_A_ROW) + 1), 2):
        if len(row := _IN_A_ROW[start:stop]) >= 3:
            yield row, ("run", row[0])
            yield "".join(rank * 2 for rank in row), ("double_run", row[0])
    for fours in range(2, 9):
        yield "4" * fours + "A", ("yao", "A")
    for jokers in ("BB", "BR", "RR", "BBR", "BRR", "BBRR"):
        yield jokers, ("jokers", jokers)


SHAPES = dict(_all_shapes())


def actions() -> list[Action]:
    return [Action(*reading, "".join(sorted(ranks, key=RANKS.index))) for ranks, reading in SHAPES.items()]


def rank_value(rank: str, level: None = None) -> int:
    """A rank's place in the order of strength (P1)."""
    return RANK_ORDER.index(rank)


def wild_card(level: None, rules: PaoyaoRules) -> None:
    """None, since no card is wild."""


def stand_ins(play: Play, level: None, rules: PaoyaoRules) -> list[str]:
    return []


def readings(cards: Iterable[str], level: None, rules: PaoyaoRules) -> list[Play]:
    """The one combination that these cards make, if any."""
    cards = tuple(cards)
    shape = SHAPES.get("".join(sorted((card[1] for card in cards), key=RANK_ORDER.index)))
    return [Play(*shape, cards)] if shape else []


def beats(play: Play, other: Play, level: None = None) -> bool:
    return objection(play, other, level) is None


def objection(play: Play, other: Play, level: None = None) -> tuple[str, str] | None:
    """The clause by which `play` does not beat `other`, and why; None if it does."""
    if play.kind in BOMBS and other.kind not in BOMBS:
        too_low = other.kind == "double_run" and _rung(play) < LADDER.index("bomb of 4")
        return ("P4", Message("a double run needs a bomb of 4 or better")) if too_low else None
    if other.kind in BOMBS:
        if play.kind not in BOMBS or _strength(play) < _strength(other):
            return "P4", Message("it takes a play higher on the ladder")
    elif (play.kind, other.kind) == ("double_run", "run"):
        rides = play.size == 2 * other.size and _rank_place(play) > _rank_place(other)
        return None if rides else ("P3", Message("to ride a run takes as many pairs, starting higher"))
    elif (play.kind, play.size) != (other.kind, other.size):
        return "P3", Message("it is not of the same kind and length")
    elif _strength(play) < _strength(other):
        return "P3", Message("its rank is lower")
    return ("C2", Message("an equal play does not beat")) if _strength(play) == _strength(other) else None


def legal_plays(hand: Iterable[str], to_beat: Play | None, level: None, rules: PaoyaoRules) -> list[Play]:
    """Every play that a hand can make, with suit variants apart: low to high by kind, and the ladder last."""
    hand = sorted(hand)
    held = {rank: [card for card in hand if card[1] == rank] for rank in RANK_ORDER}
    found = []
    for ranks, (kind, rank) in SHAPES.items():
        by_rank = [set(combinations(held[part], needed)) for part, needed in Counter(ranks).items()]
        for parts in product(*by_rank):
            play = Play(kind, rank, tuple(card for part in parts for card in part))
            if to_beat is not None and not beats(play, to_beat):
                break  # Suits do not matter, so no other choice of cards would beat it either.
            found.append(play)
    return sorted(found, key=lambda play: (_strength(play), play.cards))


def _rung(play: Play) -> int:
    """The place on the `LADDER` of a bomb, a yao or jokers."""
    names = {"bomb": f"bomb of {play.size}", "yao": "4" * (play.size - 1) + "A", "jokers": play.rank}
    return LADDER.index(names[play.kind])


def _rank_place(play: Play) -> int:
    """The place of a play's rank among those of its kind and size."""
    return 0 if play.kind == "jokers" else rank_value(str(play.rank))


def _strength(play: Play) -> tuple[int, int, int]:
    """A key that orders plays by kind, by size or rung, and by rank."""
    if play.kind in BOMBS:
        return len(_KINDS), _rung(play), _rank_place(play)
    return _KINDS.index(play.kind), play.size, _rank_place(play)
