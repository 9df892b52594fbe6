"""Turns and tricks (C2, C3), which both games share."""

from simulator.cards import HAND_SIZE, SEATS
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.layouts import NOBODY, PLAYING
from simulator.kernels.moves import PASS, height, kind, size
from simulator.kernels.records import StateRecord, ViewRecord
from simulator.kernels.rng import BOTS, draw
from simulator.kernels.seats import ALL_SEATS, TEAM_0_SEATS, next_among, partner_of, team_of
from simulator.kernels.shuffle import key_of
from simulator.kernels.words import N_RANKS, count, counts_of, one, without


@kernel
def reset_deal(state: StateRecord) -> None:
    """Give each seat the hand of the setup and the leader the turn, with nothing played yet."""
    view = state.public
    setup = state.setup
    for seat in range(SEATS):
        set_hand(state, seat, setup.once[seat], setup.twice[seat])
        view.left[seat] = HAND_SIZE
        view.order[seat] = NOBODY
        view.refused[seat] = 0
    view.stage = PLAYING
    view.seat = setup.leader
    view.to_beat = PASS
    view.holder = NOBODY
    view.holding = ALL_SEATS
    view.waiting = view.passed = 0
    view.played = view.turn = view.trick = view.n_out = 0
    state.winner = NOBODY
    state.bot_key = key_of(state, BOTS)


@kernel
def set_hand(state: StateRecord, seat: int, once: int, twice: int) -> None:
    """Replace a seat's hidden hand. The view learns of it through `show_hand`."""
    state.once[seat] = once
    state.twice[seat] = twice
    state.counts[seat] = counts_of(once, twice)


@kernel
def show_hand(state: StateRecord) -> None:
    """Put the hand of the seat to move in the view, with a fresh random word for its choice."""
    view = state.public
    seat = view.seat & 3  # This tells the compiler that it is not negative.
    view.once = state.once[seat]
    view.twice = state.twice[seat]
    view.counts = state.counts[seat]
    choice_no = 32 * view.turn + 4 * view.stage + seat
    view.luck = draw(state.bot_key, choice_no)


@inlined
def take_turn(state: StateRecord, move: int, once: int, twice: int, passers_may_play: bool) -> None:
    """Pass or play these cards for the seat to move, and add that to the history. `move_on` finds the next seat."""
    view = state.public
    seat = view.seat & 3  # This tells the compiler that it is not negative.
    mover = 1 << seat
    if move == PASS:
        view.waiting &= ~mover
        view.passed |= mover
        _note_refusal(view, seat)
    else:
        spent = counts_of(once, twice)
        state.once[seat], state.twice[seat] = without(view.once, view.twice, once, twice)
        state.counts[seat] -= spent
        view.played += spent
        view.left[seat] -= size(move)
        view.to_beat = move
        view.holder = seat
        locked_out = 0 if passers_may_play else view.passed
        view.waiting = view.holding & ~mover & ~locked_out
        if view.left[seat] == 0:
            view.holding &= ~mover
            view.order[view.n_out] = seat
            view.n_out += 1
    turn = view.history[view.turn]
    turn.seat = seat
    turn.trick = view.trick
    turn.move = move
    turn.once = once
    turn.twice = twice
    turn.left = view.left[seat]
    view.turn += 1


@kernel
def _note_refusal(view: ViewRecord, seat: int) -> None:
    """Remember in `refused` the lowest play of each kind that the seat has left to an opponent."""
    against_opponent = team_of(view.holder) != team_of(seat)
    lowness = (N_RANKS - height(view.to_beat)) * against_opponent
    known = count(view.refused[seat], kind(view.to_beat))
    view.refused[seat] += max(lowness - known, 0) * one(kind(view.to_beat))


@kernel
def team_is_out(view: ViewRecord, seat: int) -> bool:
    """Whether neither the seat nor its partner has cards."""
    return (view.holding & (TEAM_0_SEATS << team_of(seat))) == 0


@kernel
def move_on(view: ViewRecord, partner_leads: bool) -> bool:
    """Hand the turn to the next seat. Returns whether that ended the trick.

    Where the trick's winner is out, the partner leads if `partner_leads`, and else the next seat with cards.
    """
    if view.waiting:
        view.seat = next_among(view.waiting, view.seat)
        return False
    winner = view.holder
    if (view.holding >> winner) & 1:
        view.seat = winner
    elif partner_leads:
        view.seat = partner_of(winner)
    else:
        view.seat = next_among(view.holding, winner)
    view.to_beat = PASS
    view.holder = NOBODY
    view.passed = 0
    view.trick += 1
    return True
