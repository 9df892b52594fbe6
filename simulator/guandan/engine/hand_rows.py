"""Writing Guandan's rows of `hands`, which describe each hand as it was dealt."""

from simulator.cards import SEATS
from simulator.guandan.engine.ranks import flush_cards, flush_starts, wild_card
from simulator.kernels import words as w
from simulator.kernels.compiler import kernel
from simulator.kernels.numba_internals import lowest_bit, popcount
from simulator.kernels.records import Buffers, Records, StateRecord
from simulator.kernels.rows import add_hand

_BOMB_SIZE = 4


@kernel
def add_rows(state: StateRecord, hands: Buffers) -> None:
    """Add the four rows for the state's setup."""
    setup = state.setup
    wild = wild_card(setup.level, state.public.rules.wilds)
    plain = w.PLAIN & ~wild
    for seat in range(SEATS):
        once = setup.once[seat]
        twice = setup.twice[seat]
        counts = w.counts_of(once, twice)
        wilds = w.copies_of(once, twice, wild)
        has_four_jokers = (counts & ~w.PLAIN) == w.FOUR_JOKERS
        row = add_hand(hands, setup, seat, counts, _BOMB_SIZE)
        hands.level[row] = setup.level
        hands.wilds[row] = wilds
        hands.natural_straight_flush[row] = flush_starts(once, 0) != 0
        hands.straight_flush[row] = flush_starts(once & ~wild, wilds) != 0
        hands.max_bombs[row] = _most_bombs(once & plain, twice & plain, wilds, state.search) + has_four_jokers


@kernel
def _most_bombs_of_a_rank(counts: int, wilds: int) -> int:
    """The most bombs without straight flushes.

    Every four of a rank is one. A wild completes a triple that is left over, and two complete a pair.
    """
    natural = popcount(w.at_least(counts, 4)) + popcount(w.at_least(counts, 8))
    left_over = counts & (0b11 * w.ALL_RANKS)  # Each count modulo 4.
    from_triples = min(popcount(w.at_least(left_over, 3)), wilds)
    from_a_pair = (wilds - from_triples == 2) & (w.at_least(left_over, 2) != 0)
    return natural + from_triples + from_a_pair


@kernel
def _most_bombs(once: int, twice: int, wilds: int, stack: Records) -> int:
    """The most bombs that plain cards and wilds can make. It tries every set of straight flushes, depth first.

    A wild need only ever fill a gap: one that frees a card for another bomb could join that bomb itself.
    """
    best = _most_bombs_of_a_rank(w.counts_of(once, twice), wilds)
    flushes = flush_starts(once, wilds)
    depth = 0
    while flushes or depth:
        if not flushes:
            depth -= 1
            saved = stack[depth]
            once = saved.once
            twice = saved.twice
            wilds = saved.wilds
            flushes = saved.flushes
            continue
        # Take the lowest flush now, and save the others to come back to.
        saved = stack[depth]
        saved.once = once
        saved.twice = twice
        saved.wilds = wilds
        saved.flushes = flushes & (flushes - 1)
        depth += 1
        cards = flush_cards(lowest_bit(flushes))
        wilds -= popcount(cards & ~once)
        once, twice = w.without(once, twice, cards, 0)
        best = max(best, depth + _most_bombs_of_a_rank(w.counts_of(once, twice), wilds))
        flushes &= flush_starts(once, wilds)
    return best
