"""What a Guandan hand is worth, in hundredths of a play.

A play that must be shed costs about one. A play that wins the lead back, a bomb above all, earns one.
The figures only choose how to split a hand; the tuned weights say how much the result matters.
"""

from simulator.guandan.engine import moves as g
from simulator.guandan.engine.moves import Hand
from simulator.guandan.engine.ranks import LEVEL_HEIGHT, by_height
from simulator.heuristic.plans import add_part, planner, rank_table, start_planning, sum_over_ranks
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.numba_internals import popcount
from simulator.kernels.records import Scratch, ViewRecord

_CARRIED_HEIGHTS = LEVEL_HEIGHT - 1
_CARRIED_PAIRS = w.row_of(_CARRIED_HEIGHTS)
"""The pairs that are low enough to be shed in a full house."""

# By height: the twelve plain ranks from the lowest, then the level rank and the jokers.
_SINGLES = (-130, -128, -125, -122, -118, -113, -107, -100, -92, -83, -72, -55, -28, 5, 55)
_PAIRS = (-115, -113, -110, -106, -101, -95, -88, -80, -70, -58, -42, -15, 20, 55, 120)
_TRIPLES = (-98, -95, -91, -86, -80, -73, -64, -54, -42, -28, -10, 15, 45, 0, 0)
_BOMBS = {4: 105, 5: 140, 6: 190, 7: 215, 8: 250}
_CARRYING_A_PAIR = 90
_FREE_WILD = 45
_FOUR_JOKERS = 60

# A tally holds a worth above a byte of triples and a byte of carried pairs, so that one sum counts all three.
_WORTH_SHIFT = 16
_TRIPLES_SHIFT = 8
_BYTE = 0xFF


def _worth_of_set(height: int, size: int) -> int:
    if size < 4:
        return (_SINGLES, _PAIRS, _TRIPLES)[size - 1][height]
    return _BOMBS[size] + 3 * height


def _tally_of_set(height: int, size: int) -> int:
    is_triple = size == 3
    is_carried_pair = size == 2 and height < _CARRIED_HEIGHTS
    return (_worth_of_set(height, size) << _WORTH_SHIFT) + (is_triple << _TRIPLES_SHIFT) + is_carried_pair


def _tally_of_jokers(small: int, big: int) -> int:
    sets = sum(_worth_of_set(height, size) for height, size in ((w.SMALL, small), (w.BIG, big)) if size)
    return (sets + _FOUR_JOKERS * (small + big == 4)) << _WORTH_SHIFT


_TALLIES = rank_table(_tally_of_set, _tally_of_jokers)


@kernel
def place_wilds(counts: int, wilds: int) -> tuple[int, int]:
    """Let the wilds make bombs of the lowest triples, or both of the lowest pair if there is no triple.

    Returns the counts with those wilds among them, and the number of wilds that are left over.
    """
    triples = w.exactly(counts, 3)
    first_triple = (triples & -triples) if wilds else 0
    other_triples = triples ^ first_triple
    second_triple = (other_triples & -other_triples) if wilds == 2 else 0
    pairs = (w.exactly(counts, 2) & w.PLAIN_RANKS) if (wilds == 2) & (triples == 0) else 0
    pair = pairs & -pairs
    placed = popcount(first_triple | second_triple) + 2 * (pair != 0)
    return counts + first_triple + second_triple + 2 * pair, wilds - placed


@kernel
def full_houses(counts: int) -> int:
    """How many triples can carry a low pair."""
    return min(popcount(w.exactly(counts, 3)), popcount(w.exactly(counts, 2) & _CARRIED_PAIRS))


@inlined
def _worth_in_sets(counts: int, wilds: int) -> int:
    """The worth of cards that are played rank by rank, or in full houses."""
    if wilds:
        counts, wilds = place_wilds(counts, wilds)
    tally = sum_over_ranks(_TALLIES, counts)
    houses = min((tally >> _TRIPLES_SHIFT) & _BYTE, tally & _BYTE)
    return (tally >> _WORTH_SHIFT) + _CARRYING_A_PAIR * houses + _FREE_WILD * wilds


_list_plans, best_plan = planner(_worth_in_sets)


@kernel
def _worth_of_sequence(move: int) -> int:
    start = m.height(move)
    if m.kind(move) == g.STRAIGHT_FLUSH:
        return 165 + 2 * start
    if m.kind(move) == g.STRAIGHT:
        return -90 + start * start
    return -60 + start * start // 2


@kernel
def make_plans(view: ViewRecord, scratch: Scratch, hand: Hand) -> None:
    """List the hand's plans in the scratch space, unless they are there."""
    level_and_wild = view.level + view.wild
    if not start_planning(scratch, view, level_and_wild, hand.heights, hand.wilds):
        return
    sequences = scratch.sequences
    n = g.add_straight_flushes(sequences, 0, hand, g.NO_FLOOR)
    # Two wilds are too dear for a sequence that is no bomb.
    with_one_wild = g.with_wilds(hand, min(hand.wilds, 1))
    for kind in range(g.STRAIGHT, g.PLATE + 1):
        n = g.add_sequences(sequences, n, with_one_wild, kind, g.NO_FLOOR)
    for index in range(n):
        move = sequences[index]
        naturals = m.naturals(move)
        flush = (m.allowed_cards(move) & (w.NIBBLE * naturals)) if m.is_bomb(move) else 0
        add_part(scratch, by_height(naturals, hand.level), m.wilds(move), flush, _worth_of_sequence(move))
    _list_plans(scratch)
