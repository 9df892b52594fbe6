"""The columns of `hands` for Guandan, counted plainly from the cards."""

from collections import Counter
from itertools import combinations

from simulator.guandan.options import GuandanRules
from simulator.guandan.referee.combinations import JOKERS, SHAPES, wild_card
from simulator.referee.written import Row

BOMB_SIZE = 4

_FLUSHES = [frozenset(shape.suit + rank for rank in shape.ranks) for shape in SHAPES if shape.suit]
"""The cards of each straight flush."""


def hand_columns(cards: tuple[str, ...], level: str, rules: GuandanRules) -> Row:
    """Guandan's own columns of `hands`: the wilds, straight flushes and bombs that the cards hold."""
    wild = wild_card(level, rules)
    wilds = cards.count(wild)
    naturals = Counter(card for card in cards if card != wild and card[1] not in JOKERS)
    # A wild may also take the place of a card that is held, which frees that card for another bomb.
    flushes = [
        kept
        for flush in _FLUSHES
        for size in range(5 - wilds, 6)
        for kept in combinations(sorted(flush & naturals.keys()), size)
    ]
    four_jokers = sum(card[1] in JOKERS for card in cards) == 4
    return {
        "level": level,
        "wilds": wilds,
        "natural_straight_flush": any(map(set(cards).issuperset, _FLUSHES)),
        "straight_flush": bool(flushes),
        "max_bombs": four_jokers + _most_bombs(naturals, wilds, flushes),
    }


def _most_bombs(naturals: Counter[str], wilds: int, flushes: list[tuple[str, ...]]) -> int:
    """The most bombs that the cards make at once. `flushes` has the natural cards of each possible straight flush.

    Every choice of straight flushes is tried, with bombs of four from what it leaves.
    """
    best = _bombs_of_four(naturals, wilds)
    possible = [kept for kept in flushes if 5 - len(kept) <= wilds and all(naturals[card] for card in kept)]
    for index, kept in enumerate(possible):
        rest = _most_bombs(naturals - Counter(kept), wilds - (5 - len(kept)), possible[index:])
        best = max(best, 1 + rest)
    return best


def _bombs_of_four(naturals: Counter[str], wilds: int) -> int:
    """The most bombs of four that the cards make, where the wilds complete those that lack least."""
    counts = Counter(card[1] for card in naturals.elements()).values()
    bombs = sum(count // BOMB_SIZE for count in counts)
    for lacking in sorted(BOMB_SIZE - count % BOMB_SIZE for count in counts):
        if lacking <= wilds:
            bombs += 1
            wilds -= lacking
    return bombs
