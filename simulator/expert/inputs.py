"""The inputs that both games have. A model knows them by their names and sizes, so none may change its meaning.

Seats count on from the mover: 0 is the mover, 1 the next opponent, 2 the partner. Ranks go by height.

Each group of inputs has a kernel that appends its entries to `entries[:n]`, and returns the new length. `start` is the
index of the group's first input. The factors and offsets bring amounts to about 1, which is 16 steps.
"""

from typing import Any, Protocol

from simulator.cards import SEATS
from simulator.expert.sparse import Inputs, amount, count_ranks, flag, flag_if, flag_ranks, steps
from simulator.heuristic.contract import Choice
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import kernel
from simulator.kernels.layouts import PLAYING
from simulator.kernels.numba_internals import bit_length, popcount
from simulator.kernels.records import Array, ViewRecord
from simulator.kernels.seats import partner_of, seat_after

KINDS = 16
_PLAIN_KINDS = 8
"""The first so many kinds include all that are no bombs."""
_BANDS = 8
"""The values of `_band`."""
_MANY = 12
"""So many numbers of cards or of plays are told apart. The last stands for all that are higher."""

TABLE = Inputs()
"""What lies open. Both networks see it."""
_STAGE = TABLE.flags("stage", 4)
_LEFT = TABLE.flags("cards_left", SEATS * _MANY)
_LEFT_AMOUNT = TABLE.amounts("cards_left_amount", SEATS)
_FIRST_OUT = TABLE.flags("first_out", SEATS)
_TO_BEAT = TABLE.flags("holder_and_kind", SEATS * KINDS)
_TO_BEAT_HEIGHT = TABLE.flags("height_to_beat", 15)
_TO_BEAT_STRENGTH = TABLE.amounts("strength_and_size_to_beat", 2)
_HOLDER_LEFT = TABLE.flags("holder_and_cards_left", SEATS * _BANDS)
_WAITING = TABLE.flags("may_answer", SEATS)
_PASSED = TABLE.flags("passed_in_trick", SEATS)

MEMORY = Inputs()
"""What the mover can count and remember."""
_UNSEEN = MEMORY.amounts("unseen", 15)
_NONE_UNSEEN = MEMORY.flags("none_unseen", 15)
_UNSEEN_SETS = MEMORY.amounts("ranks_unseen_3_to_6_times", 4)
_TOP_UNSEEN = MEMORY.flags("highest_unseen_single_pair_triple", 3 * 16)
_PLAYED = MEMORY.amounts("played_by_others", 3 * 15)
_REFUSED = MEMORY.amounts("refused_kind", 3 * _PLAIN_KINDS)
_LED = MEMORY.flags("led_kind", 3 * _PLAIN_KINDS)
_LAST_LEAD = MEMORY.flags("last_led_kind", 3 * _PLAIN_KINDS)
_LAST_HEIGHT = MEMORY.amounts("last_height_of_kind", 3 * _PLAIN_KINDS)
_HABITS = MEMORY.amounts("bombs_wilds_and_passes_running", 3 * 3)

MOVE = Inputs()
"""A move, and the hand that it leaves. The heuristic's features come after these."""
_KIND = MOVE.flags("kind_by_holder", 3 * KINDS)
_HEIGHT = MOVE.flags("height", 15)
_KIND_HEIGHT = MOVE.amounts("height_of_kind", KINDS)
_RAISE = MOVE.amounts("raise_size_and_shortfall", 3)
_SIZE_AGAINST = MOVE.flags("size_against_cards_left", 3 * 3 * _BANDS)
_LED_BY = MOVE.flags("kind_refused_or_led", 3 * 2)
_BREAKS = MOVE.flags("cards_left_of_the_rank", 5)
_CARDS_AFTER = MOVE.flags("cards_after", _MANY)
_PLAYS_AFTER = MOVE.flags("plays_and_bombs_after", 4 * _MANY)
_SINGLES = MOVE.flags("singles_after", 15)
_PAIRS = MOVE.flags("pairs_after", 15)
_TRIPLES = MOVE.flags("three_of_a_rank_after", 15)
_QUADS = MOVE.amounts("four_or_more_after", 15)
_LOOSE = MOVE.flags("number_of_singles_and_pairs_after", 2 * 6)
_CHANCES = MOVE.amounts("chance_of_lowest_second_and_top_single_and_pair", 6)
_HOLDS = MOVE.flags("chance_to_hold", 6)

HAND = Inputs()
"""What the critic sees of each of the four hands."""
_HAND_PLAYS = HAND.flags("plays_and_bombs", 4 * _MANY)
_HAND_SETS = HAND.flags("singles_pairs_and_triples", 3 * 15)
_HAND_SUMS = HAND.amounts("worth_plays_bombs_and_strongest_bomb", 4)
_HAND_SURE = HAND.amounts("sets_that_win_and_lose", 2 * 3)
_HAND_LOSERS = HAND.flags("losers_beyond_bombs", _MANY)
_HAND_BOMB = HAND.flags("has_the_strongest_bomb")
_HAND_ANSWERS = HAND.flags("can_answer_can_bomb_can_go_out", 3)


class GameInputs(Protocol):
    """What a game adds to each group of inputs, and the kernels that list that."""

    TABLE: Inputs
    MEMORY: Inputs
    MOVE: Inputs
    HAND: Inputs

    def heights(self, view: ViewRecord, counts: int) -> int:
        """The counts in order of height."""

    def snow_stakes(self, view: ViewRecord) -> int:
        """What a failed snow scores, or 0 in a game without snow."""

    def table(self, view: ViewRecord, entries: Array, n: int, start: int) -> int: ...
    def memory(self, view: ViewRecord, entries: Array, n: int, start: int) -> int: ...
    def move(self, view: ViewRecord, c: Any, entries: Array, n: int, start: int) -> int: ...
    def hand(self, view: ViewRecord, c: Any, entries: Array, n: int, start: int) -> int: ...


@kernel
def _band(cards_left: int) -> int:
    """A number of cards, coarsely: 0 to 5 as they are, 6 for 6 to 10, and 7 for more."""
    return cards_left if cards_left < 6 else 6 + (cards_left > 10)


@kernel
def _highest(ranks: int) -> int:
    """The highest rank in a set, or -1 if it is empty."""
    return ((bit_length(ranks) + 3) >> 2) - 1


@kernel
def table(view: ViewRecord, entries: Array, n: int, start: int) -> int:
    """List the TABLE inputs."""
    n = flag(entries, n, start + _STAGE + view.stage)
    for ahead in range(SEATS):
        seat = seat_after(view.seat, ahead)
        n = flag(entries, n, start + _LEFT + _MANY * ahead + min(view.left[seat], _MANY - 1))
        n = steps(entries, n, start + _LEFT_AMOUNT + ahead, view.left[seat] - 12)
        n = flag_if(entries, n, start + _FIRST_OUT + ahead, view.order[0] == seat)
        n = flag_if(entries, n, start + _WAITING + ahead, ((view.waiting >> seat) & 1) and ahead)
        n = flag_if(entries, n, start + _PASSED + ahead, (view.passed >> seat) & 1)
    if view.to_beat == m.PASS:
        return flag(entries, n, start + _TO_BEAT)
    holder_ahead = seat_after(view.holder, -view.seat)
    n = flag(entries, n, start + _TO_BEAT + KINDS * holder_ahead + m.kind(view.to_beat))
    n = flag(entries, n, start + _TO_BEAT_HEIGHT + m.height(view.to_beat))
    n = steps(entries, n, start + _TO_BEAT_STRENGTH, m.strength(view.to_beat) // 3)
    n = steps(entries, n, start + _TO_BEAT_STRENGTH + 1, 3 * m.size(view.to_beat))
    return flag(entries, n, start + _HOLDER_LEFT + _BANDS * holder_ahead + _band(view.left[view.holder]))


@kernel
def sum_up_history(view: ViewRecord, histories: Any) -> None:
    """Fill in each seat's SEAT_HISTORY from the turns so far."""
    for seat in range(SEATS):
        past = histories[seat]
        past.played = past.led = past.last_lead = past.heights = past.bombs = past.wilds = past.passes = 0
    last_trick = -1
    for index in range(view.turn):
        turn = view.history[index]
        past = histories[turn.seat]
        kind = m.kind(turn.move)
        past.passes = past.passes + 1 if turn.move == m.PASS else 0
        if turn.move != m.PASS:
            past.played += w.counts_of(turn.once, turn.twice)
            past.wilds += m.wilds(turn.move)
            if m.is_bomb(turn.move):
                past.bombs += 1
            else:
                other_kinds = past.heights & ~(w.NIBBLE * w.one(kind))
                past.heights = other_kinds | ((m.height(turn.move) + 1) * w.one(kind))
                if turn.trick != last_trick:
                    past.led |= w.one(kind)
                    past.last_lead = kind
        last_trick = turn.trick


@kernel
def memory(view: ViewRecord, unseen: int, histories: Any, entries: Array, n: int, start: int) -> int:
    """List the MEMORY inputs. The counts in `unseen` and in `histories` are by height."""
    n = count_ranks(entries, n, start + _UNSEEN, unseen, 2)
    n = flag_ranks(entries, n, start + _NONE_UNSEEN, w.ALL_RANKS ^ w.at_least(unseen, 1))
    for size in range(3, 7):
        n = steps(entries, n, start + _UNSEEN_SETS + size - 3, 2 * popcount(w.at_least(unseen, size)))
    for size in range(1, 4):
        n = flag(entries, n, start + _TOP_UNSEEN + 16 * (size - 1) + _highest(w.at_least(unseen, size)) + 1)
    for other in range(3):
        seat = seat_after(view.seat, other + 1)
        if not view.left[seat]:
            continue
        past = histories[seat]
        kinds = start + _PLAIN_KINDS * other
        habits = start + _HABITS + 3 * other
        n = count_ranks(entries, n, start + _PLAYED + 15 * other, past.played, 3)
        n = flag_ranks(entries, n, kinds + _LED, past.led)
        n = flag(entries, n, kinds + _LAST_LEAD + past.last_lead)
        for kind in range(1, _PLAIN_KINDS):
            n = steps(entries, n, kinds + _REFUSED + kind, w.count(view.refused[seat], kind))
            n = steps(entries, n, kinds + _LAST_HEIGHT + kind, w.count(past.heights, kind))
        n = steps(entries, n, habits, 8 * past.bombs)
        n = steps(entries, n, habits + 1, 8 * past.wilds)
        n = steps(entries, n, habits + 2, 3 * min(past.passes, 8))
    return n


@kernel
def _plays_and_bombs(after: Any) -> int:
    """One number for a hand's plays and its bombs, each as far as they are told apart."""
    return _MANY * min(after.bombs, 3) + min(after.plays, _MANY - 1)


@kernel
def _chances_of_ends(entries: Array, n: int, index: int, ranks: int, chances: int) -> int:
    """List three amounts: how likely the lowest and the second lowest of some sets are to lose, and the top to hold."""
    above_lowest = ranks & (ranks - 1)
    if ranks:
        n = steps(entries, n, index, 15 - w.count(chances, w.lowest(ranks)))
        n = steps(entries, n, index + 2, w.count(chances, _highest(ranks)))
    if above_lowest:
        n = steps(entries, n, index + 1, 15 - w.count(chances, w.lowest(above_lowest)))
    return n


@kernel
def move(
    view: ViewRecord,
    c: Any,
    hand: int,
    spent: int,
    shortfall: float,
    histories: Any,
    entries: Array,
    start: int,
) -> int:
    """List the MOVE inputs, from `entries[0]` on.

    `hand` and `spent` are counts by height. `shortfall` is how far the heuristic scores the move below its best.
    """
    kind = m.kind(c.move)
    size = m.size(c.move)
    rest = hand - spent

    # The move itself.
    holder = (
        0 if view.to_beat == m.PASS else 1 + (view.holder == partner_of(view.seat))
    )  # nobody, opponent, partner
    n = flag(entries, 0, start + _KIND + KINDS * holder + kind)
    n = amount(entries, n, start + _RAISE + 2, shortfall / 4)
    if spent:
        height = m.height(c.move) if view.stage == PLAYING else w.lowest(spent)
        n = flag(entries, n, start + _HEIGHT + height)
        n = steps(entries, n, start + _KIND_HEIGHT + kind, 2 * height - 14)
        n = flag(entries, n, start + _BREAKS + min(w.count(rest, w.lowest(spent)), 4))

    # How a play stands against the play to beat, and against each other seat.
    if spent and view.stage == PLAYING:
        if kind == m.kind(view.to_beat):
            n = steps(entries, n, start + _RAISE, 2 * (m.height(c.move) - m.height(view.to_beat)))
        n = steps(entries, n, start + _RAISE + 1, 3 * size)
        n = flag(entries, n, start + _HOLDS + int(5 * c.holds))
        for other in range(0 if m.is_bomb(c.move) else 3):
            seat = seat_after(view.seat, other + 1)
            cards_left = view.left[seat]
            seat_and_size = 3 * other + min(size, 3) - 1
            has_refused = cards_left and w.count(view.refused[seat], kind) >= 15 - m.height(c.move)
            has_led = cards_left and w.count(histories[seat].led, kind)
            n = flag(entries, n, start + _SIZE_AGAINST + _BANDS * seat_and_size + _band(cards_left))
            n = flag_if(entries, n, start + _LED_BY + 2 * other, has_refused)
            n = flag_if(entries, n, start + _LED_BY + 2 * other + 1, has_led)

    # The hand that it leaves.
    n = flag(entries, n, start + _CARDS_AFTER + min(view.left[view.seat] - size, _MANY - 1))
    n = flag(entries, n, start + _PLAYS_AFTER + _plays_and_bombs(c.after))
    n = flag_ranks(entries, n, start + _SINGLES, c.after.singles)
    n = flag_ranks(entries, n, start + _PAIRS, c.after.pairs)
    n = flag_ranks(entries, n, start + _TRIPLES, w.exactly(rest, 3))
    n = count_ranks(entries, n, start + _QUADS, rest & (w.NIBBLE * w.at_least(rest, 4)), 4)
    n = flag(entries, n, start + _LOOSE + min(popcount(c.after.singles), 5))
    n = flag(entries, n, start + _LOOSE + 6 + min(popcount(c.after.pairs), 5))
    n = _chances_of_ends(entries, n, start + _CHANCES, c.after.singles, c.at.single_chances)
    return _chances_of_ends(entries, n, start + _CHANCES + 3, c.after.pairs, c.at.pair_chances)


@kernel
def hand(c: Choice, own: Any, opponent: Any, other_opponent: Any, entries: Array, n: int, start: int) -> int:
    """List the HAND inputs. `c` is the choice to pass with that hand, and the next three are HAND_STRENGTH records."""
    split = c.after
    n = flag(entries, n, start + _HAND_PLAYS + _plays_and_bombs(split))
    n = amount(entries, n, start + _HAND_SUMS, split.worth / 3)
    n = steps(entries, n, start + _HAND_SUMS + 1, 3 * split.plays)
    n = steps(entries, n, start + _HAND_SUMS + 2, 8 * split.bombs)
    n = steps(entries, n, start + _HAND_SUMS + 3, own.bomb // 4)

    # A set wins if no opponent has a higher one of its size.
    losers = split.plays
    for size in range(1, 4):
        if size == 1:
            sets = split.singles
        elif size == 2:
            sets = split.pairs
        else:
            sets = w.exactly(own.counts, 3)
        their_best = _highest(w.at_least(opponent.counts, size) | w.at_least(other_opponent.counts, size))
        winners = popcount(sets & w.above(max(their_best, 0) - 1))
        losers -= winners
        n = flag_ranks(entries, n, start + _HAND_SETS + 15 * (size - 1), sets)
        n = steps(entries, n, start + _HAND_SURE + 2 * (size - 1), 8 * winners)
        n = steps(entries, n, start + _HAND_SURE + 2 * (size - 1) + 1, 4 * (popcount(sets) - winners))

    n = flag(entries, n, start + _HAND_LOSERS + max(0, min(losers - split.bombs + 3, _MANY - 1)))
    n = flag_if(entries, n, start + _HAND_BOMB, own.bomb > max(opponent.bomb, other_opponent.bomb))
    for bit in range(3):
        n = flag_if(entries, n, start + _HAND_ANSWERS + bit, (own.answers >> bit) & 1)
    return n
