"""Guandan's `greedy` bot: it sheds low cards first, keeps its bombs whole, and lets its partner be."""

from simulator.guandan.engine import moves as g
from simulator.guandan.engine.layouts import VIEW
from simulator.guandan.engine.moves import Hand
from simulator.guandan.engine.ranks import LEVEL_HEIGHT, by_height
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import Entry, inlined, kernel, part_of
from simulator.kernels.layouts import PLAYING, bot_signature
from simulator.kernels.records import Scratch, ViewRecord, Words
from simulator.kernels.seats import partner_of
from simulator.language import Message


def choose(view: ViewRecord, scratch: Scratch) -> int:
    """Play the lowest cards that are in no bomb, with as few wilds as will do. Failing that, bomb or pass."""
    moves = scratch.moves
    if view.stage != PLAYING:
        return _lowest_card(view, moves, g.exchange_moves(view, moves))
    if view.holder == partner_of(view.seat):
        return m.PASS
    hand = g.hand_of(view)
    loose = _outside_bombs(hand)
    if view.to_beat == m.PASS:
        has_only_wilds = loose.wilds and not hand.counts
        if loose.counts or has_only_wilds:
            return _lowest_lead(loose, moves)
    elif not m.is_bomb(view.to_beat):
        for wilds in range(loose.wilds + 1):
            answer = _lowest_answer(g.with_wilds(loose, wilds), moves, view.to_beat)
            if answer != m.PASS:
                return answer
    return _weakest_whole_bomb(hand, loose, moves, view.to_beat)


@kernel
def _outside_bombs(hand: Hand) -> Hand:
    """The hand without its natural bombs of one rank, and without its jokers if it has all four."""
    bombs = w.NIBBLE * w.at_least(hand.counts, 4)
    if (hand.counts & ~w.PLAIN) == w.FOUR_JOKERS:
        bombs |= ~w.PLAIN
    counts = hand.counts & ~bombs
    return Hand(hand.cards & ~bombs, counts, by_height(counts, hand.level), hand.wilds, hand.level)


@kernel
def _lowest_card(view: ViewRecord, moves: Words, n: int) -> int:
    """The lowest card to hand over that breaks no bomb and is no level card, or else the lowest of all."""
    for index in range(n):
        rank = m.rank(moves[index])
        if rank != view.level and w.count(view.counts, rank) < 4:
            return moves[index]
    return moves[0]


@kernel
def _lowest_lead(loose: Hand, moves: Words) -> int:
    """The largest play without wilds that takes all the cards of the lowest rank. Wilds are led only alone."""
    if not loose.heights:
        return g.set_move(loose, LEVEL_HEIGHT, loose.wilds)
    height = w.lowest(loose.heights)
    size = w.count(loose.heights, height)
    natural = g.with_wilds(loose, 0)
    lowest_set = g.set_move(natural, height, size)
    rank = m.rank(lowest_set)
    for index in range(g.add_sequences(moves, 0, natural, g.STRAIGHT + size - 1, g.NO_FLOOR)):
        if w.count(m.naturals(moves[index]), rank):
            return moves[index]
    if size > 1:
        for index in range(g.add_full_houses(moves, 0, natural, g.NO_FLOOR, frugal=True)):
            house = moves[index]
            if w.count(m.naturals(house), rank) == size and w.count(loose.counts, m.side(house)) == 2:
                return house
    return lowest_set


@inlined
def _lowest_answer(hand: Hand, moves: Words, to_beat: int) -> int:
    """The lowest play of the same kind that beats `to_beat`, or else the pass."""
    kind = m.kind(to_beat)
    floor = m.height(to_beat)
    if kind <= g.TRIPLE:
        heights = g.heights_with(hand, kind) & w.above(floor)
        return g.set_move(hand, w.lowest(heights), kind) if heights else m.PASS
    return moves[0] if g.add_kind(moves, 0, hand, kind, floor) else m.PASS


@kernel
def _weakest_whole_bomb(hand: Hand, loose: Hand, moves: Words, to_beat: int) -> int:
    """The weakest bomb that beats `to_beat` and is no part of a larger one, or else the pass."""
    # Straight flushes are made from loose cards alone, so that none breaks a bomb.
    n = g.add_bombs(moves, 0, Hand(loose.cards, hand.counts, hand.heights, hand.wilds, hand.level), to_beat)
    for index in range(n):
        bomb = moves[index]
        if m.kind(bomb) != g.BOMB or m.size(bomb) >= w.count(hand.counts, m.rank(bomb)):
            return bomb
    return m.PASS


BOT = Entry(choose, bot_signature(VIEW), __name__, part_of(Message("Guandan"), Message("greedy bot")))
