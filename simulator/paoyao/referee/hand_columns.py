"""The columns of `hands` for Paoyao, counted plainly from the cards."""

from collections.abc import Iterable

from simulator.paoyao.options import PaoyaoRules
from simulator.referee.written import Row

BOMB_SIZE = 3

_POINTS = {"5": 5, "T": 10, "K": 10}


def points_in(cards: Iterable[str]) -> int:
    """The points that these cards are worth (P5)."""
    return sum(_POINTS.get(card[1], 0) for card in cards)


def hand_columns(cards: tuple[str, ...], level: None, rules: PaoyaoRules) -> Row:
    """Paoyao's own columns of `hands`: the points held, and the fours of the longest yao."""
    ranks = [card[1] for card in cards]
    fours = ranks.count("4")
    return {"points": points_in(cards), "yao": fours if fours >= 2 and "A" in ranks else 0}
