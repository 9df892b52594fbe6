"""Listing Guandan's legal moves (G2 to G5, G9, G11).

A move leaves suits open, except in a straight flush or a tribute. A set is a single, a pair, a triple or a bomb.

The `add_` functions append to `moves[:n]` from low to high, and return the new length. They list only moves whose
height is above `floor`, and spend a wild only where a card is missing.
"""

from typing import NamedTuple

import numpy as np

from simulator.guandan.engine.ranks import (
    LEVEL_HEIGHT,
    STRAIGHT_LENGTH,
    by_height,
    flush_cards,
    flush_starts,
    from_line,
    rank_at,
    rank_on_line,
    starts_on_line,
    to_line,
)
from simulator.guandan.options import GuandanRules
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.layouts import PAYING, PLAYING
from simulator.kernels.moves import PAIR, PASS, SINGLE
from simulator.kernels.numba_internals import bit_length, lowest_bit
from simulator.kernels.records import ViewRecord, Words
from simulator.kernels.seats import partner_of

TRIPLE, FULL_HOUSE, STRAIGHT, TUBE, PLATE, BOMB, STRAIGHT_FLUSH, FOUR_JOKERS = range(3, 11)
"""The kinds of move, as in KINDS. That of a single, a pair or a triple is its size."""

NO_FLOOR = -1

# The ladder of bombs (G5): 4 cards, 5 cards, a straight flush, 6 to 10 cards, the four jokers.
FLUSH_RUNG = 3
JOKERS_RUNG = 9
LARGEST_BOMB = 10

_SMALL_JOKERS = m.make_move(FOUR_JOKERS, 0, JOKERS_RUNG, w.SMALL, 2, 1)
FOUR_JOKERS_MOVE = m.with_rank(m.with_side(_SMALL_JOKERS, w.BIG, 2), w.BIG)

_ALWAYS_LIMITED = GuandanRules.code("return_limit", "ten")
_LIMITED_FOR_PARTNER = GuandanRules.code("return_limit", "partner_only")


class Hand(NamedTuple):
    """A hand with its wilds set apart."""

    cards: int
    """The mask of its natural cards."""
    counts: int
    heights: int
    """The same counts in order of height."""
    wilds: int
    level: int


@kernel
def hand_of(view: ViewRecord) -> Hand:
    wilds = w.copies_of(view.once, view.twice, view.wild)
    counts = view.counts - wilds * w.one(view.level)
    return Hand(view.once & ~view.wild, counts, by_height(counts, view.level), wilds, view.level)


@kernel
def with_wilds(hand: Hand, wilds: int) -> Hand:
    """The same natural cards, with so many wilds."""
    return Hand(hand.cards, hand.counts, hand.heights, wilds, hand.level)


@kernel
def bomb_rung(size: int) -> int:
    """The rung of a bomb of one rank."""
    return size - 3 if size < 6 else size - 2


@inlined
def heights_with(hand: Hand, size: int) -> int:
    """The heights at which the hand can play a single, pair or triple."""
    natural = w.at_least(hand.heights, size)
    helped_by_wilds = w.at_least(hand.heights, max(size - hand.wilds, 1)) & w.PLAIN_RANKS
    wilds_alone = w.one(LEVEL_HEIGHT) if hand.wilds >= size else 0
    return natural | helped_by_wilds | wilds_alone


def _make_set_move(size: int, rank: int, held: int) -> int:
    """The set of height 0 for one who holds so many of the rank, or the pass if two wilds are too few."""
    kind = size if size < 4 else BOMB
    rung = 0 if size < 4 else bomb_rung(size)
    missing = max(size - held, 0)
    return (
        m.with_wilds_for(m.make_move(kind, 0, rung, rank, size, 1), rank, missing) if missing <= 2 else PASS
    )


_SETS_SHAPE = (LARGEST_BOMB + 1, w.N_RANKS, 9)
_SET_MOVES = np.reshape([_make_set_move(*index) for index in np.ndindex(_SETS_SHAPE)], _SETS_SHAPE)


@inlined
def set_move(hand: Hand, height: int, size: int) -> int:
    """The set of `size` cards at `height`, with wilds for those that the hand lacks."""
    rank = rank_at(height, hand.level)
    return m.at_height(_SET_MOVES[size, rank, w.count(hand.counts, rank)], height)


@kernel
def _with_wilds_filling(move: int, missing: int) -> int:
    """The move with a wild for each card in the counts `missing`."""
    while missing:
        rank = w.lowest(missing)
        move = m.with_wild(move, rank)
        missing -= w.one(rank)
    return move


@inlined
def add_sets(moves: Words, n: int, hand: Hand, size: int, floor: int) -> int:
    """Add the singles, the pairs or the triples."""
    return _add_sets_at(moves, n, hand, size, heights_with(hand, size) & w.above(floor))


@inlined
def _add_sets_at(moves: Words, n: int, hand: Hand, size: int, heights: int) -> int:
    while heights:
        moves[n] = set_move(hand, w.lowest(heights), size)
        n += 1
        heights &= heights - 1
    return n


@kernel
def add_full_houses(moves: Words, n: int, hand: Hand, floor: int, frugal: bool) -> int:
    """Add the full houses with a cheap pair if `frugal`, or else all the others."""
    triples = heights_with(hand, 3) & w.above(floor)
    while triples:
        height = w.lowest(triples)
        triples &= triples - 1
        triple = set_move(hand, height, 3) - TRIPLE + FULL_HOUSE  # The kind is the lowest field.
        spare_wilds = hand.wilds - m.wilds(triple)
        pairs = heights_with(with_wilds(hand, min(spare_wilds, 1)), 2) & ~w.one(height)
        cheap_pairs = _cheap_pairs(hand, height, pairs)
        pairs = cheap_pairs if frugal else pairs & ~cheap_pairs
        while pairs:
            rank = rank_at(w.lowest(pairs), hand.level)
            pairs &= pairs - 1
            house = m.with_side(triple, rank, 2)
            moves[n] = house if w.count(hand.counts, rank) >= 2 else m.with_wild(house, rank)
            n += 1
        # Two wilds are a pair of any rank, so they are listed once. They are cheap only if there is no other pair.
        if spare_wilds == 2 and frugal == (cheap_pairs == 0):
            rank = w.THREE if m.rank(triple) == w.TWO else w.TWO
            moves[n] = m.with_wilds_for(m.with_side(triple, rank, 2), rank, 2)
            n += 1
    return n


@kernel
def _cheap_pairs(hand: Hand, triple_height: int, pairs: int) -> int:
    """Those of the heights `pairs` that need no wild and break no bomb, or all if there are none.

    A triple that needs a wild takes only the lowest, and one that breaks no triple if it can.
    """
    natural = pairs & w.at_least(hand.heights, 2) & ~w.at_least(hand.heights, 4)
    if not natural:
        return pairs
    whole = natural & w.exactly(hand.heights, 2)
    choices = whole if whole else natural
    lowest_choice = choices & -choices
    return natural if w.count(hand.heights, triple_height) >= 3 else lowest_choice


@kernel
def add_sequences(moves: Words, n: int, hand: Hand, kind: int, floor: int) -> int:
    """Add the straights, the tubes or the plates. The height of one is its first place on the line."""
    width = kind - STRAIGHT + 1
    length = STRAIGHT_LENGTH if kind == STRAIGHT else 6 // width
    line = to_line(hand.counts)
    # For each place: the cards that it lacks, and then those that the sequence from there lacks.
    lacking = 0
    for copies in range(1, width + 1):
        lacking += w.ALL_RANKS ^ w.at_least(line, copies)
    gaps = 0
    for step in range(length):
        gaps += lacking >> (4 * step)

    starts = starts_on_line(length) & w.above(floor) & ~w.at_least(gaps, hand.wilds + 1)
    while starts:
        start = w.lowest(starts)
        starts &= starts - 1
        places = w.row_of(length) << (4 * start)
        ranks = from_line(places)
        missing = from_line(lacking & (w.NIBBLE * places))
        move = _with_wilds_filling(m.make_move(kind, start, 0, rank_on_line(start), width, length), missing)
        if kind == STRAIGHT and not missing and is_one_suit(hand.cards & (w.NIBBLE * ranks)):
            # G4: these five are only a straight flush, unless a wild stands in for one of them.
            replaceable = ranks if hand.wilds else 0
            while replaceable:
                moves[n] = m.with_wild(move, w.lowest(replaceable))
                n += 1
                replaceable &= replaceable - 1
        else:
            moves[n] = move
            n += 1
    return n


@kernel
def is_one_suit(cards: int) -> bool:
    """Whether all the cards in the mask have the same suit."""
    suit = lowest_bit(cards) & 3
    return (cards & ~(w.ALL_RANKS << suit)) == 0


@kernel
def add_straight_flushes(moves: Words, n: int, hand: Hand, floor: int) -> int:
    starts = flush_starts(hand.cards, hand.wilds) & (w.NIBBLE * w.above(floor))
    while starts:
        bit = lowest_bit(starts)
        starts &= starts - 1
        start, suit = bit >> 2, bit & 3
        move = m.make_move(STRAIGHT_FLUSH, start, FLUSH_RUNG, rank_on_line(start), 1, STRAIGHT_LENGTH)
        missing = (flush_cards(bit) & ~hand.cards) >> suit
        moves[n] = _with_wilds_filling(m.in_suit(move, suit), missing)
        n += 1
    return n


@kernel
def _floor_on(rung: int, to_beat: int) -> int:
    """The height that a bomb on `rung` must exceed."""
    if rung == m.rung(to_beat):
        return m.height(to_beat)
    return NO_FLOOR if rung > m.rung(to_beat) else w.BIG


@kernel
def add_bombs(moves: Words, n: int, hand: Hand, to_beat: int) -> int:
    """Add the bombs of every kind that beat `to_beat`, from the weakest up."""
    for size in range(4, LARGEST_BOMB + 1):
        if size == 6 and m.rung(to_beat) <= FLUSH_RUNG:
            n = add_straight_flushes(moves, n, hand, _floor_on(FLUSH_RUNG, to_beat))
        naturals = size - hand.wilds
        heights = w.at_least(hand.heights & w.PLAIN, naturals) if naturals <= 8 else 0
        if size >= 6 and not heights:
            break
        n = _add_sets_at(moves, n, hand, size, heights & w.above(_floor_on(bomb_rung(size), to_beat)))
    if (hand.counts & ~w.PLAIN) == w.FOUR_JOKERS:
        moves[n] = FOUR_JOKERS_MOVE
        n += 1
    return n


@inlined
def add_kind(moves: Words, n: int, hand: Hand, kind: int, floor: int) -> int:
    """Add the frugal plays of one kind that is no bomb."""
    if kind <= TRIPLE:
        return add_sets(moves, n, hand, kind, floor)
    if kind == FULL_HOUSE:
        return add_full_houses(moves, n, hand, floor, frugal=True)
    return add_sequences(moves, n, hand, kind, floor)


@kernel
def top_cards(cards: int, level: int) -> tuple[int, int]:
    """The greatest height in the mask, and the mask of the cards that have it."""
    height = (bit_length(by_height(cards, level)) - 1) >> 2
    return height, cards & (w.NIBBLE * w.one(rank_at(height, level)))


@kernel
def returns_to_partner(view: ViewRecord) -> bool:
    """Whether the card that the seat is to return goes to its partner."""
    return view.payers[view.n_exchanged - view.n_payers] == partner_of(view.seat)


@kernel
def _returnable(view: ViewRecord) -> int:
    """The mask of the cards that may be returned. Under the limit, those up to ten, or else the lowest (G11)."""
    limit = view.rules.return_limit
    if not (limit == _ALWAYS_LIMITED or (limit == _LIMITED_FOR_PARTNER and returns_to_partner(view))):
        return view.once
    low_ranks = w.row_of(w.TEN + 1) & ~w.one(view.level)
    low_cards = view.once & (w.NIBBLE * low_ranks)
    lowest_rank = rank_at(w.lowest(by_height(view.once, view.level)), view.level)
    return low_cards if low_cards else view.once & (w.NIBBLE * w.one(lowest_rank))


@kernel
def exchange_moves(view: ViewRecord, moves: Words) -> int:
    """List the cards that may be paid, or returned. Returns their number."""
    if view.stage == PAYING:
        return m.list_single_cards(moves, m.TRIBUTE, top_cards(view.once & ~view.wild, view.level)[1])
    return m.list_single_cards(moves, m.RETURN, _returnable(view))


@kernel
def frugal_moves(view: ViewRecord, moves: Words) -> int:
    """List the legal moves that waste nothing, the pass first and the bombs last. Returns their number."""
    if view.stage != PLAYING:
        return exchange_moves(view, moves)
    hand = hand_of(view)
    to_beat = view.to_beat
    leads = to_beat == PASS
    moves[0] = PASS
    n = 0 if leads else 1
    if not m.is_bomb(to_beat):
        first_kind = SINGLE if leads else m.kind(to_beat)
        last_kind = PLATE if leads else m.kind(to_beat)
        floor = NO_FLOOR if leads else m.height(to_beat)
        for kind in range(first_kind, last_kind + 1):
            n = add_kind(moves, n, hand, kind, floor)
    return add_bombs(moves, n, hand, to_beat)


@kernel
def legal_moves(view: ViewRecord, moves: Words) -> int:
    """List all the legal moves, and return their number.

    The frugal ones come first, then the full houses with a costly pair, then the moves that spend wilds without need.
    """
    n = frugal_moves(view, moves)
    if view.stage != PLAYING:
        return n
    hand = hand_of(view)
    to_beat = view.to_beat
    if to_beat == PASS or m.kind(to_beat) == FULL_HOUSE:
        floor = NO_FLOOR if to_beat == PASS else m.height(to_beat)
        n = add_full_houses(moves, n, hand, floor, frugal=False)
    # Each move that is listed is itself visited in turn, which lists those with two more wilds.
    index = 0
    while hand.wilds and index < n:
        move = moves[index]
        index += 1
        ranks = _replaceable(move, view.level) if m.wilds(move) < hand.wilds else 0
        while ranks:
            variant = m.with_wild(move, w.lowest(ranks))
            ranks &= ranks - 1
            if not _is_listed(variant, moves, n):
                moves[n] = variant
                n += 1
    return n


@kernel
def _replaceable(move: int, level: int) -> int:
    """The ranks in which one more wild can stand in, without making it another move."""
    kind = m.kind(move)
    counts = m.naturals(move) & w.PLAIN
    ranks = w.at_least(counts, 1)
    if kind <= PAIR and m.rank(move) != level:
        return w.at_least(counts, 2)  # Wilds alone would be of the level rank.
    if kind == FULL_HOUSE:
        last_of_the_pair = w.one(m.side(move)) & w.exactly(counts, 1)
        return ranks & ~last_of_the_pair  # The pair of two wilds is listed already.
    return ranks


@kernel
def _is_listed(move: int, moves: Words, n: int) -> bool:
    """Whether the move is in `moves[:n]`, with its two wilds in either order."""
    swapped = m.wilds_swapped(move) if m.wilds(move) == 2 else move
    found = False
    for index in range(n):
        found |= (moves[index] == move) | (moves[index] == swapped)
    return found
