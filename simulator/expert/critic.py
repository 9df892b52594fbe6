"""The critic: a network that values a position from all four hands."""

from collections.abc import Callable
from typing import Any

from simulator.cards import SEATS
from simulator.expert import inputs
from simulator.expert.layouts import CAN_ANSWER, CAN_BOMB, CAN_GO_OUT, work_in
from simulator.expert.network import N_OUTPUTS, add_rows, model_at, run_later_layers
from simulator.expert.sparse import Inputs
from simulator.heuristic.contract import PositionKernels
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import kernel
from simulator.kernels.layouts import PLAYING
from simulator.kernels.records import Records, Scratch, StateRecord, ViewRecord
from simulator.kernels.seats import partner_of, seat_after

_TOP_SINGLE = m.make_move(m.SINGLE, w.BIG, 0, w.BIG, 1, 1)
"""A play that every bomb beats, and nothing else."""


def critic_inputs(own: inputs.GameInputs) -> Inputs:
    """The critic's inputs: the table, and then each hand from the mover's on."""
    blocks = Inputs([*inputs.TABLE, *own.TABLE])
    for ahead in range(SEATS):
        blocks += [block._replace(name=f"{block.name}_{ahead}") for block in (*inputs.HAND, *own.HAND)]
    return blocks


@kernel
def _look_as(state: StateRecord, seat: int) -> None:
    """Make the view that of any seat, as if it were to move."""
    view = state.public
    view.seat = seat
    view.once = state.once[seat]
    view.twice = state.twice[seat]
    view.counts = state.counts[seat]


def critic(position: PositionKernels, own: inputs.GameInputs) -> Callable[[StateRecord, Records], int]:
    """Make a game's critic. It takes a state and a scratch space for each seat."""
    own_table_start = inputs.TABLE.size
    hands_start = own_table_start + own.TABLE.size
    shared_hand_size = inputs.HAND.size
    hand_size = shared_hand_size + own.HAND.size

    @kernel
    def size_up(view: ViewRecord, scratch: Scratch, hand: Any) -> None:
        """Fill in the HAND_STRENGTH of the view's hand. The view is changed meanwhile, to list moves."""
        stage = view.stage
        to_beat = view.to_beat
        hand.counts = own.heights(view, view.counts)
        hand.bomb = hand.answers = 0
        view.stage = PLAYING
        if to_beat != m.PASS and view.holder != view.seat:
            for index in range(1, position.candidates(view, scratch.moves)):  # The first is the pass.
                move = scratch.moves[index]
                hand.answers |= CAN_BOMB if m.is_bomb(move) else CAN_ANSWER
                hand.answers |= CAN_GO_OUT if m.size(move) == view.left[view.seat] else 0
        view.to_beat = _TOP_SINGLE
        for index in range(position.candidates(view, scratch.moves)):
            hand.bomb = max(hand.bomb, m.strength(scratch.moves[index]))
        view.stage = stage
        view.to_beat = to_beat

    def judge(state: StateRecord, scratches: Records) -> int:
        """Value the state for the mover's team, in the first scratch space's `estimate` and its JUDGEMENT.

        It returns 0, so that it can be called like a bot.
        """
        view = state.public
        mover = view.seat
        work = work_in(scratches[0].workspace)
        judgement = work.judgement
        entries = judgement.entries
        hands = work.hands

        n = inputs.table(view, entries, 0, 0)
        n = own.table(view, entries, n, own_table_start)
        for seat in range(SEATS):
            _look_as(state, seat)
            size_up(view, scratches[seat], hands[seat])
        for ahead in range(SEATS):
            seat = seat_after(mover, ahead)
            judgement.counts[ahead] = hands[seat].counts
            if view.left[seat]:
                _look_as(state, seat)
                scratch = scratches[seat]
                whole_hand = position.choice(view, scratch, position.situation(view, scratch), m.PASS)
                opponent = seat_after(seat, 1)
                start = hands_start + hand_size * ahead
                n = inputs.hand(
                    whole_hand, hands[seat], hands[opponent], hands[partner_of(opponent)], entries, n, start
                )
                n = own.hand(view, whole_hand, entries, n, start + shared_hand_size)
        _look_as(state, mover)
        judgement.n_entries = n

        network = model_at(scratches[0].model).critic
        add_rows(judgement.first_layer, network.first_bias, network.first, entries, n)
        run_later_layers(network, judgement.first_layer, work.hidden, judgement.outputs)
        for output in range(N_OUTPUTS):
            scratches[0].estimate[output] = judgement.outputs[output]
        return 0

    return judge
