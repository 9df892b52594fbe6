"""What is counted in a hand, and the exact odds of each count."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from analytics.exact.counting import COPIES_OF_A_RANK
from analytics.exact.deals import chances_of_cards, chances_of_holdings
from analytics.exact.guandan import WILDS, straight_flush
from analytics.fairness.hands import DealtHands
from analytics.fairness.history import History
from analytics.stats.exact_test import Chances
from simulator.cards import BIG_JOKER, CARD_BITS, DECK, PLAIN_RANKS, SMALL_JOKER, SUITS
from simulator.cards.names import rank_name
from simulator.games import Game
from simulator.language import Message

BOMBS = Message("natural bombs")
JOKERS = Message("jokers held")

_JOKERS_IN_PACK = 4
_CARDS_IN_A_SUIT = 2 * len(PLAIN_RANKS)
_LONG_SUIT = 9
_LONG_RANK = 3
_SUIT_NAMES = (Message("spades"), Message("hearts"), Message("clubs"), Message("diamonds"))


class Scope(Enum):
    """Whose hands a measure is tested on."""

    EVERY_GROUP = auto()
    ALL_AND_SEATS = auto()
    ALL = auto()
    ONE_HAND = auto()
    """Groups with one hand of a deal, since the odds for several are not known."""


class Measure(NamedTuple):
    """Something that is counted in each hand of a batch."""

    name: str
    weight: float
    """Its share of the allowance for false alarms, against the other measures. People's first suspects get most."""
    scope: Scope
    counts: np.ndarray
    cases: np.ndarray
    """0 for a hand in which it cannot be counted, and else 1 unless the odds differ from hand to hand."""
    chances: Callable[[int], Chances]
    """The chances of each total of some hands of a deal, given the sum of their `cases`."""


def measures_of(hands: DealtHands, history: History, game: Game, has_wilds: bool) -> Iterator[Measure]:
    """Every measure of a batch of deals."""
    known = (hands.once != 0).view(np.uint8)
    ranks = np.array([_held(hands, _mask_of_ranks(rank)) for rank in PLAIN_RANKS])
    yield from _by_ranks(hands, history, game, ranks, known)
    yield from _by_suits(hands, history, game, has_wilds, known & hands.has_suits)


def _by_ranks(
    hands: DealtHands, history: History, game: Game, ranks: np.ndarray, known: np.ndarray
) -> Iterator[Measure]:
    """The measures that need no suits. `ranks` has each hand's cards of each rank."""

    def bombs(name: str, weight: float, scope: Scope, least: int) -> Measure:
        chances = partial(chances_of_holdings, len(PLAIN_RANKS), COPIES_OF_A_RANK, least, COPIES_OF_A_RANK)
        return Measure(name, weight, scope, _total(ranks >= least), known, chances)

    def cards(name: str, weight: float, scope: Scope, counts: np.ndarray, in_pack: int) -> Measure:
        return Measure(name, weight, scope, counts, known, partial(chances_of_cards, in_pack))

    yield bombs(BOMBS, 1, Scope.EVERY_GROUP, game.sql.BOMB_SIZE)
    large = game.sql.BOMB_SIZE + 2
    yield bombs(Message("bombs of {size} or more", size=large), 0.25, Scope.ALL, large)

    jokers = _held(hands, _mask_of_ranks(SMALL_JOKER[1] + BIG_JOKER[1]))
    yield cards(JOKERS, 1, Scope.EVERY_GROUP, jokers, _JOKERS_IN_PACK)
    chances = partial(chances_of_holdings, 1, _JOKERS_IN_PACK, 0, 0)
    yield Measure(
        Message("hands without a joker"), 0.25, Scope.ALL, (jokers == 0).view(np.uint8), known, chances
    )
    big_jokers = _held(hands, _mask_of_ranks(BIG_JOKER[1]))
    yield cards(Message("big jokers held"), 0.1, Scope.ALL_AND_SEATS, big_jokers, 2)

    high_masks = np.array([_mask_of_ranks(_high_ranks(game, level)) for level in PLAIN_RANKS])
    high_cards = _held(hands, high_masks[hands.level])
    chances = partial(chances_of_cards, 2 * COPIES_OF_A_RANK)
    yield Measure(
        Message("high cards"), 0.25, Scope.EVERY_GROUP, high_cards, known & hands.has_level, chances
    )
    for rank, counts in zip(PLAIN_RANKS, ranks, strict=True):
        name = Message("cards of rank {rank}", rank=rank_name(rank))
        yield cards(name, 0.02, Scope.ALL_AND_SEATS, counts, COPIES_OF_A_RANK)

    was_long = [
        history.before(f"long {rank}", counts >= _LONG_RANK)
        for rank, counts in zip(PLAIN_RANKS, ranks, strict=True)
    ]
    yield Measure(
        Message("cards of the last hand's long ranks"),
        0.1,
        Scope.ONE_HAND,
        _total(ranks * was_long),
        known * _total(np.array(was_long)),
        lambda long_ranks: chances_of_cards(COPIES_OF_A_RANK * long_ranks, 1),
    )


def _by_suits(
    hands: DealtHands, history: History, game: Game, has_wilds: bool, known: np.ndarray
) -> Iterator[Measure]:
    """The measures that need suits. `known` marks the hands that have them."""
    if has_wilds:
        wild_masks = np.array([1 << CARD_BITS[f"H{level}"] for level in PLAIN_RANKS])
        wilds = _held(hands, wild_masks[hands.level])
        chances = partial(chances_of_cards, WILDS)
        yield Measure(Message("wilds held"), 0.5, Scope.EVERY_GROUP, wilds, known & hands.has_level, chances)
    if game.suits_matter:
        flushes = hands.straight_flush.view(np.uint8)
        name = Message("hands with a natural straight flush")
        yield Measure(name, 0.2, Scope.ONE_HAND, flushes, known, _chances_of_straight_flush)

    suits = np.array(
        [_held(hands, sum(1 << CARD_BITS[suit + rank] for rank in PLAIN_RANKS)) for suit in SUITS]
    )
    for name, counts in zip(_SUIT_NAMES, suits, strict=True):
        yield Measure(
            name, 0.02, Scope.ALL_AND_SEATS, counts, known, partial(chances_of_cards, _CARDS_IN_A_SUIT)
        )
    chances = partial(chances_of_holdings, len(SUITS), _CARDS_IN_A_SUIT, _LONG_SUIT, _CARDS_IN_A_SUIT)
    name = Message("suits of {size} or more", size=_LONG_SUIT)
    yield Measure(name, 0.25, Scope.ALL, _total(suits >= _LONG_SUIT), known, chances)
    chances = partial(chances_of_holdings, len(DECK), 2, 2, 2)
    yield Measure(Message("cards held twice"), 0.25, Scope.ALL, np.bitwise_count(hands.twice), known, chances)

    last_hand = history.before("cards", hands.once * known)
    yield Measure(
        Message("cards that the last hand had too"),
        0.1,
        Scope.ONE_HAND,
        _held(hands, last_hand),
        known * np.bitwise_count(last_hand),
        lambda different_cards: chances_of_cards(2 * different_cards, 1),
    )


def _chances_of_straight_flush(hands: int) -> Chances:
    chance = float(straight_flush(None))
    return 1 - chance, chance


@cache
def _high_ranks(game: Game, level: str) -> str:
    """The two ranks that stand next below the jokers in a deal at this level."""
    [order] = (column.twin.order for column in game.tables["plays"].columns if column.twin)
    strengths = {**order.numbers, level: order.level_number or order.numbers[level]}
    return "".join(sorted(PLAIN_RANKS, key=strengths.__getitem__)[-2:])


@cache
def _mask_of_ranks(ranks: str) -> int:
    return sum(1 << bit for card, bit in CARD_BITS.items() if card[1] in ranks)


def _held(hands: DealtHands, mask: int | np.ndarray) -> np.ndarray:
    """How many of the cards of a mask each hand holds, with both copies of each."""
    return np.bitwise_count(hands.once & mask) + np.bitwise_count(hands.twice & mask)


def _total(counts: np.ndarray) -> np.ndarray:
    """The sum over ranks or suits. Counts stay bytes throughout, which is several times as fast."""
    return counts.sum(axis=0, dtype=np.uint8)
