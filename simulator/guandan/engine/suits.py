"""Picking the cards for a move, which leaves their suits open."""

from simulator.guandan.engine.moves import STRAIGHT, is_one_suit
from simulator.guandan.engine.ranks import flush_cards, flush_starts
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.moves import PASS
from simulator.kernels.numba_internals import lowest_bit
from simulator.kernels.records import ViewRecord

Cards = tuple[int, int]
"""The masks of the cards held once or more, and twice."""

_WORTH_OF_NATURAL_FLUSH = 256
"""Each wild that a flush needs divides this by 16."""


@inlined
def cards_for(view: ViewRecord, move: int, keep: int) -> Cards:
    """The cards that make `move`, sparing the mask `keep` where there is a choice."""
    if move == PASS:
        return 0, 0
    wanted = m.naturals(move)
    wilds = m.wilds(move)
    barred = 0 if m.kind(move) == m.RETURN else view.wild  # A wild is returned as the heart that it is.
    usable = m.allowed_cards(move) & ~barred
    once, twice = m.pick_suits(view.once & usable, view.twice & usable, wanted, keep)
    if m.kind(move) == STRAIGHT and not wilds and is_one_suit(once):
        # That would be a straight flush, so one card changes its suit.
        others = view.once & usable & (w.NIBBLE * wanted) & ~once
        unkept = others & ~keep
        others = unkept if unkept else others
        other = others & -others
        once = (once & ~(w.NIBBLE * w.one(w.lowest(other)))) | other
    return once | (view.wild if wilds else 0), twice | (view.wild if wilds == 2 else 0)


@kernel
def sparing_cards(view: ViewRecord, move: int) -> Cards:
    """The cards that make `move` and leave the best straight flushes, for a player who names none to keep."""
    best = cards_for(view, move, 0)
    wilds_left = w.copies_of(view.once, view.twice, view.wild) - m.wilds(move)
    flushes = flush_starts(view.once & ~view.wild, wilds_left)
    if not flushes or move == PASS or m.is_suited(move):
        return best
    # A flush may need two cards of the move to change suit at once, so each flush is tried as a whole first.
    while flushes:
        sparing_this_flush = cards_for(view, move, flush_cards(lowest_bit(flushes)))
        best = _better(view, best, sparing_this_flush, wilds_left)
        flushes &= flushes - 1
    untried = best[0] & ~view.wild
    while untried:
        best = _with_best_suit(view, move, best, untried & -untried, wilds_left)
        untried &= untried - 1
    return best


@kernel
def _with_best_suit(view: ViewRecord, move: int, cards: Cards, card: int, wilds_left: int) -> Cards:
    """The cards, with the one in the mask `card` changed for another of its rank if that is better."""
    once, twice = w.without(cards[0], cards[1], card, 0)
    unused = w.without(view.once, view.twice, cards[0], cards[1])[0] & ~view.wild
    must_mix_suits = m.kind(move) == STRAIGHT and not m.wilds(move)
    for suit in range(4):
        other = unused & (w.one(w.lowest(card)) << suit)
        if other and not (must_mix_suits and is_one_suit(once | other)):
            cards = _better(view, cards, (once | other, twice | (once & other)), wilds_left)
    return cards


@kernel
def _better(view: ViewRecord, cards: Cards, others: Cards, wilds_left: int) -> Cards:
    """Whichever leaves the better straight flushes when it is played; `cards` on a tie."""
    is_better = _flushes_left(view, others, wilds_left) > _flushes_left(view, cards, wilds_left)
    return others if is_better else cards


@kernel
def _flushes_left(view: ViewRecord, played: Cards, wilds_left: int) -> int:
    """The worth of the separate straight flushes that would remain."""
    once, twice = w.without(view.once & ~view.wild, view.twice & ~view.wild, played[0], played[1])
    worth = gaps = 0
    while gaps <= wilds_left:
        starts = flush_starts(once, gaps)
        if starts:
            once, twice = w.without(once, twice, flush_cards(lowest_bit(starts)), 0)
            worth += _WORTH_OF_NATURAL_FLUSH >> (4 * gaps)
        else:
            gaps += 1
    return worth
