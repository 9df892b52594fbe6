"""What Guandan adds to the inputs of `expert`. The kernels are those of `GameInputs`, which describes them."""

from simulator.cards import SEATS
from simulator.expert.sparse import Inputs, amount, flag, flag_if, flag_ranks, steps
from simulator.guandan.bots.position import Choice
from simulator.guandan.engine.deal import RESISTED
from simulator.guandan.engine.moves import FULL_HOUSE
from simulator.guandan.engine.ranks import LEVEL_HEIGHT, by_height, flush_starts
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import kernel
from simulator.kernels.records import Array, ViewRecord
from simulator.kernels.seats import seat_after

TABLE = Inputs()

MEMORY = Inputs()
_WILDS_UNSEEN = MEMORY.flags("wilds_unseen", 3)
_RESISTED = MEMORY.flags("resisted", SEATS)
_PAID = MEMORY.flags("paid_ace_or_less_level_card_or_joker", SEATS * 4)
_STILL_HELD = MEMORY.flags("still_holds_the_card_paid", SEATS * 4)
_RETURNED = MEMORY.flags("still_holds_the_card_returned", SEATS * 15)

MOVE = Inputs()
_WILDS = MOVE.flags("wilds_after", 3)
_TRIPLES = MOVE.flags("triples_after", 15)
_LOSERS = MOVE.flags("losers_beyond_bombs_after", 16)
_FLUSH = MOVE.flags("keeps_a_straight_flush_or_could_make_one", 2)
_SIDE = MOVE.amounts("height_of_pair_in_full_house")

HAND = Inputs()
_HAND_SUMS = HAND.amounts("wilds_sequences_and_losers", 3)


@kernel
def heights(view: ViewRecord, counts: int) -> int:
    return by_height(counts, view.level)


@kernel
def snow_stakes(view: ViewRecord) -> int:
    return 0


@kernel
def table(view: ViewRecord, entries: Array, n: int, start: int) -> int:
    return n


@kernel
def _height_of(view: ViewRecord, bit: int) -> int:
    """The height of the card at `bit`."""
    return w.lowest(by_height(1 << bit, view.level))


@kernel
def _has_played(view: ViewRecord, seat: int, bit: int) -> bool:
    """Whether the seat has played a copy of the card at `bit`."""
    played = 0
    for index in range(view.turn):
        turn = view.history[index]
        played |= turn.once if turn.seat == seat else 0
    return ((played >> bit) & 1) == 1


@kernel
def memory(view: ViewRecord, entries: Array, n: int, start: int) -> int:
    """List the wilds that are unseen, and what the tribute showed of each hand."""
    wilds_seen = w.copies_of(view.once, view.twice, view.wild)
    for turn in range(view.turn):
        wilds_seen += m.wilds(view.history[turn].move)
    n = flag(entries, n, start + _WILDS_UNSEEN + (2 - wilds_seen if view.wild else 0))
    for debt in range(view.n_payers):
        payer = view.payers[debt]
        receiver = view.receivers[debt]
        payer_ahead = seat_after(payer, -view.seat)
        receiver_ahead = seat_after(receiver, -view.seat)
        n = flag_if(entries, n, start + _RESISTED + payer_ahead, view.tribute == RESISTED)
        paid = view.paid[debt]
        if paid >= 0:
            above_ace = max(_height_of(view, paid) - (LEVEL_HEIGHT - 1), 0)
            n = flag(entries, n, start + _PAID + 4 * payer_ahead + above_ace)
            if receiver_ahead and not _has_played(view, receiver, paid):
                n = flag(entries, n, start + _STILL_HELD + 4 * receiver_ahead + above_ace)
        returned = view.returned[debt]
        if returned >= 0 and payer_ahead and not _has_played(view, payer, returned):
            n = flag(entries, n, start + _RETURNED + 15 * payer_ahead + _height_of(view, returned))
    return n


@kernel
def move(view: ViewRecord, c: Choice, entries: Array, n: int, start: int) -> int:
    """List the wilds, triples, losers and straight flushes that the move leaves, and a full house's pair."""
    wilds_left = w.copies_of(view.once, view.twice, view.wild) - m.wilds(c.move)
    uncovered_losers = c.after.losers - c.after.bombs
    ranks_left = w.at_least(view.counts - m.naturals(c.move), 1)
    cards_that_may_stay = view.once & ~view.wild & (w.NIBBLE * ranks_left)
    n = flag(entries, n, start + _WILDS + wilds_left)
    n = flag_ranks(entries, n, start + _TRIPLES, c.after.triples)
    n = flag(entries, n, start + _LOSERS + max(0, min(int(2 * uncovered_losers + 5), 15)))
    n = flag_if(entries, n, start + _FLUSH, c.keep)
    n = flag_if(entries, n, start + _FLUSH + 1, flush_starts(cards_that_may_stay, wilds_left))
    if m.kind(c.move) == FULL_HOUSE:
        n = steps(entries, n, start + _SIDE, 2 * _height_of(view, 4 * m.side(c.move)))
    return n


@kernel
def hand(view: ViewRecord, c: Choice, entries: Array, n: int, start: int) -> int:
    n = steps(entries, n, start + _HAND_SUMS, 8 * w.copies_of(view.once, view.twice, view.wild))
    n = steps(entries, n, start + _HAND_SUMS + 1, 8 * c.after.sequences)
    return amount(entries, n, start + _HAND_SUMS + 2, c.after.losers / 4)
