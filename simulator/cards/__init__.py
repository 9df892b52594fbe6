"""Cards and plays in the notation that paipu prints: `S2`, `HT`, `SB`, `HR`."""

from collections.abc import Iterable
from dataclasses import dataclass

SUITS = "SHCD"
RANKS = "23456789TJQKABR"
PLAIN_RANKS = RANKS[:13]
SMALL_JOKER, BIG_JOKER = "SB", "HR"
SEATS = 4
HAND_SIZE = 27

DECK = (*(suit + rank for rank in PLAIN_RANKS for suit in SUITS), SMALL_JOKER, BIG_JOKER)
"""The 54 different cards, in the order in which they are printed. The pack holds two of each."""

CARD_BITS = {card: 4 * RANKS.index(card[1]) + SUITS.index(card[0]) for card in DECK}
"""Each card's bit in a mask, in the engine and in stored hands alike."""
CARD_AT_BIT = {bit: card for card, bit in CARD_BITS.items()}


def in_order(cards: Iterable[str]) -> tuple[str, ...]:
    """The cards by rank from 2 to the big joker, then by suit."""
    return tuple(sorted(cards, key=CARD_BITS.__getitem__))


def to_masks(cards: Iterable[str]) -> tuple[int, int]:
    """The masks of the cards held at least once, and of those held twice."""
    once = twice = 0
    for card in cards:
        bit = 1 << CARD_BITS[card]
        twice |= once & bit
        once |= bit
    return once, twice


def from_masks(once: int, twice: int) -> tuple[str, ...]:
    """The cards of the two masks that `to_masks` gives, in order."""
    cards: list[str] = []
    once, twice = int(once), int(twice)
    while once:
        lowest_bit = once & -once
        copies = 2 if (twice & lowest_bit) else 1
        cards += [CARD_AT_BIT[lowest_bit.bit_length() - 1]] * copies
        once ^= lowest_bit
    return tuple(cards)


@dataclass(frozen=True)
class Play:
    """Some cards and the way they are read. A pass has no rank and no cards.

    kind: such as `pair` or `pass`.
    rank: that of a set, of a full house's triple, or of a sequence's lowest card.
    cards: in any order.

    >>> print(simulator.Play("pair", "7", ("D7", "S7")))
    pair 7: S7 D7
    """

    kind: str
    rank: str | None = None
    cards: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "cards", in_order(self.cards))

    @property
    def size(self) -> int:
        return len(self.cards)

    def __str__(self) -> str:
        return f"{self.kind} {self.rank}: {' '.join(self.cards)}" if self.cards else self.kind


PASS = Play("pass")
