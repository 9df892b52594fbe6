"""Listing Paoyao's legal moves (P2 to P4). A set is a single, a pair or a bomb of one rank.

The `add_` functions take counts in order of height, append to `moves[:n]` and return the new length. They list only
moves whose height is above `floor`.
"""

import numpy as np

from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import kernel
from simulator.kernels.layouts import SNOWING
from simulator.kernels.moves import PAIR, PASS, SINGLE, STRENGTHS_PER_RUNG
from simulator.kernels.records import ViewRecord, Words
from simulator.paoyao.engine.ranks import ACE_HEIGHT, FOUR_HEIGHT, RUN_HEIGHTS, by_height, rank_at
from simulator.paoyao.tables import PLAY_RANKS

RUN, DOUBLE_RUN, BOMB, YAO, JOKERS = range(3, 8)
"""The kinds of move, as in KINDS. That of a single or a pair is its size."""

NO_FLOOR = -1
SHORTEST_RUN = 3
LONGEST_RUN = ACE_HEIGHT + 1

_LADDER = (
    *("none", "bomb 3", "BB", "bomb 4", "BR", "yao 2", "bomb 5", "RR", "BBR", "bomb 6", "yao 3", "BRR"),
    *("bomb 7", "bomb 8", "BBRR", "yao 4", "yao 5", "yao 6", "yao 7", "yao 8"),
)
"""The rungs from the lowest up: bombs by their size, yaos by their fours, and the jokers."""
_BOMB_RUNGS = np.array([_LADDER.index(f"bomb {size}") if size >= 3 else 0 for size in range(9)])
_YAO_RUNGS = np.array([_LADDER.index(f"yao {fours}") if fours >= 2 else 0 for fours in range(9)])
_WEAKEST_BOMB = STRENGTHS_PER_RUNG * _LADDER.index("bomb 3")
_WEAKEST_OVER_DOUBLE_RUN = STRENGTHS_PER_RUNG * _LADDER.index("bomb 4")


def _make_joker_move(small: int, big: int) -> int:
    if small + big < 2:
        return PASS
    name = "B" * small + "R" * big
    small_jokers = m.make_move(JOKERS, 0, _LADDER.index(name), w.SMALL, small, 1)
    return m.with_rank(m.with_side(small_jokers, w.BIG, big), PLAY_RANKS.index(name))


_JOKER_MOVES = np.array([[_make_joker_move(small, big) for big in range(3)] for small in range(3)])


@kernel
def set_move(height: int, size: int) -> int:
    """The set of `size` cards at `height`."""
    kind = size if size < 3 else BOMB
    return m.make_move(kind, height, _BOMB_RUNGS[size], rank_at(height), size, 1)


@kernel
def run_move(start: int, width: int, length: int) -> int:
    """The run (of `width` 1) or double run (2) from the height `start` up."""
    return m.make_move(RUN + width - 1, start, 0, rank_at(start), width, length)


@kernel
def yao_move(fours: int) -> int:
    """The yao of an ace and so many fours."""
    without_ace = m.make_move(YAO, 0, _YAO_RUNGS[fours], w.FOUR, fours, 1)
    return m.with_rank(m.with_side(without_ace, w.ACE, 1), w.ACE)


@kernel
def joker_move(small: int, big: int) -> int:
    """The bomb of so many small and big jokers, or the pass if they are fewer than two."""
    return _JOKER_MOVES[small, big]


@kernel
def least_strength(to_beat: int) -> int:
    """The strength that a bomb needs to beat this move."""
    if m.kind(to_beat) == DOUBLE_RUN:
        return _WEAKEST_OVER_DOUBLE_RUN
    return max(m.strength(to_beat) + 1, _WEAKEST_BOMB)


@kernel
def add_sets(moves: Words, n: int, counts: int, size: int, floor: int) -> int:
    """Add the sets of `size` cards. Two jokers are no pair, but a bomb of their own."""
    possible = w.ALL_RANKS if size == 1 else w.PLAIN_RANKS
    heights = w.at_least(counts, size) & w.above(floor) & possible
    while heights:
        moves[n] = set_move(w.lowest(heights), size)
        n += 1
        heights &= heights - 1
    return n


@kernel
def add_runs(moves: Words, n: int, counts: int, width: int, shortest: int, longest: int, floor: int) -> int:
    """Add the runs (of `width` 1) or double runs (2) with `shortest` to `longest` ranks."""
    held = w.at_least(counts, width) & RUN_HEIGHTS
    length = SHORTEST_RUN
    starts = held & (held >> 4) & (held >> 8) & w.above(floor)
    while starts and length <= longest:
        to_list = starts if length >= shortest else 0
        while to_list:
            moves[n] = run_move(w.lowest(to_list), width, length)
            n += 1
            to_list &= to_list - 1
        starts &= held >> (4 * length)
        length += 1
    return n


@kernel
def add_answers(moves: Words, n: int, counts: int, to_beat: int) -> int:
    """Add the plays other than bombs that beat `to_beat`. A double run may ride a run (P3)."""
    kind = m.kind(to_beat)
    floor = m.height(to_beat)
    if kind <= PAIR:
        return add_sets(moves, n, counts, kind, floor)
    if kind <= DOUBLE_RUN:
        length = m.length(to_beat)
        for width in range(kind - RUN + 1, 3):
            n = add_runs(moves, n, counts, width, length, length, floor)
    return n


@kernel
def _add_if_strong(moves: Words, n: int, bomb: int, least: int) -> int:
    moves[n] = bomb
    return n + (m.strength(bomb) >= least)


@kernel
def add_bombs(moves: Words, n: int, counts: int, least: int) -> int:
    """Add the bombs of every kind with a strength of `least` or more, in no order."""
    for size in range(3, 9):
        if not w.at_least(counts, size):
            break
        least_height = least - STRENGTHS_PER_RUNG * _BOMB_RUNGS[size]
        n = add_sets(moves, n, counts, size, max(NO_FLOOR, min(w.BIG, least_height - 1)))
    if w.count(counts, ACE_HEIGHT):
        for fours in range(2, w.count(counts, FOUR_HEIGHT) + 1):
            n = _add_if_strong(moves, n, yao_move(fours), least)
    if w.total(counts & ~w.PLAIN) >= 2:
        for small in range(w.count(counts, w.SMALL) + 1):
            for big in range(w.count(counts, w.BIG) + 1):
                n = _add_if_strong(moves, n, joker_move(small, big), least)
    return n


@kernel
def legal_moves(view: ViewRecord, moves: Words) -> int:
    """List all the legal moves, the pass first and the bombs last. Returns their number."""
    if view.stage == SNOWING:
        moves[0] = m.SNOW
        moves[1] = m.DECLINE
        return 2
    counts = by_height(view.counts)
    n = 0
    if view.to_beat == PASS:
        for size in range(SINGLE, PAIR + 1):
            n = add_sets(moves, n, counts, size, NO_FLOOR)
        for width in range(1, 3):
            n = add_runs(moves, n, counts, width, SHORTEST_RUN, LONGEST_RUN, NO_FLOOR)
    else:
        moves[0] = PASS
        n = add_answers(moves, 1, counts, view.to_beat)
    return add_bombs(moves, n, counts, least_strength(view.to_beat))
