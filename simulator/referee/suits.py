"""Finding the cards that a record's bare ranks stand for."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from simulator.cards import SUITS
from simulator.cards.names import rank_name
from simulator.cards.notation import NO_SUIT, is_bare, with_suits
from simulator.language import Message
from simulator.referee.written import Breach

Cards = tuple[str, ...]


def suited_hands(hands: Mapping[int, Cards], plays: Sequence[Iterable[Cards]]) -> dict[int, Cards]:
    """The hands with a suit for each bare rank: one that the seat's `plays` name in full, or else any that is free."""
    named = [named_cards(own) for own in plays]
    known = [sorted(_with_known_suits(hand, named[seat] - Counter(hand))) for seat, hand in hands.items()]
    hidden = [list(cards.elements()) for seat, cards in enumerate(named) if seat not in hands]
    return dict(zip(hands, with_suits(known + hidden), strict=False))


class UnnamedCards:
    """Those of some cards that no play names in full, and that bare ranks must therefore mean."""

    def __init__(self, cards: Counter[str]) -> None:
        self._all = cards
        self._left = cards.copy()

    def give_suits(self, cards: Cards, outcome: Callable[[Cards], Hashable], sure: Counter[str]) -> Cards:
        """The cards with suits, provided that every choice of suits has the same `outcome`.

        A choice whose outcome is None does not count. `sure` are further cards that the player is known to
        hold, and are taken first.
        """
        settled = _with_known_suits(cards, sure)
        chosen = _choose_suits(settled, self._left, 0, stride=1)
        # Suits given to earlier plays were arbitrary, so those cards count as choices too.
        rivals = [
            _choose_suits(cards, self._all + sure, first, stride)
            for first in range(len(SUITS))
            for stride in (0, 1)
        ]
        if any(outcome(rival) not in (None, outcome(chosen)) for rival in rivals):
            raise Breach(
                "G2", Message("give the suits: this may or may not hold a wild, or be a straight flush")
            )
        self._left -= Counter(chosen) - Counter(settled)
        return chosen


def _with_known_suits(cards: Cards, suited: Counter[str]) -> Cards:
    """The cards, with each of `suited` in the place of a bare rank, if there is one."""
    settled = list(cards)
    for card in suited.elements():
        if NO_SUIT + card[1] in settled:
            settled[settled.index(NO_SUIT + card[1])] = card
    return tuple(settled)


def named_cards(plays: Iterable[Cards]) -> Counter[str]:
    """The cards that are given with their suits."""
    return Counter(card for cards in plays for card in cards if not is_bare(card))


def _choose_suits(cards: Cards, pool: Counter[str], first: int, stride: int) -> Cards:
    """Give each bare rank a card from `pool`.

    The suit `first` is favoured for the first card, and the suit `stride` further on for each next one.
    """
    pool = pool.copy()
    chosen = []
    for position, card in enumerate(sorted(cards)):
        if is_bare(card):
            favoured = (first + position * stride) % len(SUITS)
            suits = SUITS[favoured:] + SUITS[:favoured]
            rank = card[1]
            card = next((suit + rank for suit in suits if pool[suit + rank]), "")
            if not card:
                raise Breach(
                    "C1", Message("there is no {rank} left for this player to play", rank=rank_name(rank))
                )
            pool[card] -= 1
        chosen.append(card)
    return tuple(chosen)
