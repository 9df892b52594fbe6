"""Moves as the NJUPT protocol lists them: one for each choice of suits, as JSON text."""

from functools import cache, lru_cache
from itertools import combinations, product
from typing import NamedTuple

from simulator.cards import CARD_BITS, PLAIN_RANKS, RANKS, from_masks
from simulator.games import GUANDAN
from simulator.kernels import moves as m
from simulator.kernels import words as w

Cards = tuple[str, ...]

_TYPES = {
    "single": "Single",
    "pair": "Pair",
    "triple": "Trips",
    "full_house": "ThreeWithTwo",
    "straight": "Straight",
    "tube": "ThreePair",
    "plate": "TwoTrips",
    "bomb": "Bomb",
    "straight_flush": "StraightFlush",
}
_EXCHANGES = {m.TRIBUTE: "tribute", m.RETURN: "back"}
_SMALL_JOKER = len(PLAIN_RANKS)
_ALL_SUITS = 0b1111
"""Times a word that counts one card of a rank, this is the mask of that rank's cards."""


class Action(NamedTuple):
    """A move in one choice of suits, with its JSON `text`.

    Actions sort as they are listed: low to high by kind, bombs last, and fewer wilds first.
    """

    order: int
    cards: Cards
    text: str
    move: int


_PASS = Action(-1, (), '["PASS", "PASS", "PASS"]', m.PASS)


class _Form(NamedTuple):
    """What all choices of suits for one move have in common."""

    order: int
    head: str
    """The action's JSON text, up to its first card."""
    slots: tuple[tuple[int, int, int], ...]
    """For each rank in the order of the layout: its mask, its natural cards, and the wilds that follow them."""
    cards: int
    """The mask of all the natural cards that it could use."""
    mixes_suits: bool
    """Whether its cards must not be of one suit, as they would then be a straight flush."""


def legal_actions(moves: list[int], once: int, twice: int, wild: int) -> list[Action]:
    """The engine's legal moves, in all the suits that a hand has for them."""
    if (name := _EXCHANGES.get(m.kind(moves[0]))) is not None:
        return [_exchange(name, move) for move in moves]
    actions = []
    for move in moves:
        usable = (_form(move).cards & ~wild) if move else 0
        actions += _variants(move, once & usable, twice & usable, wild if m.wilds(move) else 0)
    return sorted(actions)


def action_text(move: int, once: int, twice: int, wild: int) -> str:
    """The JSON text of a move that was made with the cards `once` and `twice`."""
    return _variants(move, once & ~wild, twice & ~wild, wild & once)[0].text


def _exchange(name: str, move: int) -> Action:
    """The action of a tribute or a return, which is of one card."""
    cards = from_masks((_ALL_SUITS * m.naturals(move)) & m.allowed_cards(move), 0)
    return Action(0, cards, f'["{name}", "{name}", ["{cards[0]}"]]', move)


@lru_cache(maxsize=1 << 14)
def _variants(move: int, once: int, twice: int, wild: int) -> list[Action]:
    """A move in every choice of suits that these cards allow."""
    if move == m.PASS:
        return [_PASS]
    form = _form(move)
    actions = []
    choices = [_choices(once & mask, twice & mask, size, wild, wilds) for mask, size, wilds in form.slots]
    for parts in product(*choices):
        cards = sum(parts, ())
        if not form.mixes_suits or len({card[0] for card in cards}) > 1:
            text = form.head + '", "'.join(cards) + '"]]'
            actions.append(Action(form.order, tuple(sorted(cards, key=CARD_BITS.__getitem__)), text, move))
    return actions


@lru_cache(maxsize=1 << 14)
def _choices(once: int, twice: int, size: int, wild: int, wilds: int) -> list[Cards]:
    """Every way to take `size` of one rank's cards, each followed by so many `wilds`."""
    gaps = from_masks(wild, 0) * wilds
    return [cards + gaps for cards in set(combinations(from_masks(once, twice), size))]


@cache
def _form(move: int) -> _Form:
    """Lay out a move as clients read it: a triple before its pair, a sequence from low to high, wilds in the gaps."""
    kind = GUANDAN.kinds[m.kind(move)]
    if kind == "four_jokers":
        # The competition's clients know four jokers by this name, and fail on any other.
        head = '["Bomb", "JOKER", ["'
        first_rank = _SMALL_JOKER
        width = 2
    else:
        first_rank = m.rank(move)
        head = f'["{_TYPES[kind]}", "{RANKS[first_rank]}", ["'
        width = 3 if kind == "full_house" else m.size(move) // m.length(move)

    # A sequence may begin with the ace, and go on with the 2.
    ranks = [first_rank, *((first_rank + step) % len(PLAIN_RANKS) for step in range(1, m.length(move)))]
    widths = [(rank, width) for rank in ranks]
    if m.size(move) > width * len(ranks):
        widths.append((m.side(move), 2))
    slots = []
    for rank, cards in widths:
        naturals = w.count(m.naturals(move), rank)
        slots.append((_ALL_SUITS * w.one(rank), naturals, cards - naturals))

    height = (m.strength(move) << 8) if m.is_bomb(move) else ((m.kind(move) << 4) | m.height(move))
    return _Form(
        order=4 * height + m.wilds(move),
        head=head,
        slots=tuple(slots),
        cards=sum(mask for mask, naturals, _ in slots if naturals) & m.allowed_cards(move),
        mixes_suits=kind == "straight" and not m.wilds(move),
    )
