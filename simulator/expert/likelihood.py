"""The kernel that weighs sampled hands by how likely a model is to have made the recorded moves with them."""

import math
from collections.abc import Callable
from typing import Any

import numba
from numba import types

from simulator.cards import SEATS
from simulator.expert.layouts import work_in
from simulator.expert.network import OUTPUT_ONE, PREFERENCE
from simulator.kernels import moves as m
from simulator.kernels.compiler import Entry, kernel, part_of
from simulator.kernels.layouts import SCRATCH, SNOWING
from simulator.kernels.loop import Engine
from simulator.kernels.numba_internals import call_bot
from simulator.kernels.records import Array, Records, StateRecord, Words
from simulator.kernels.tricks import show_hand
from simulator.language import Message

_LEAST_LIKELIHOOD = 0.05
"""No move counts as less likely than this, since others need not play as the model would."""


@kernel
def _move_likelihood(decision: Any, own_move: int, made: int) -> float:
    """How likely the model is to make the move `made`, where its own move counts as 1."""
    if made == own_move:
        return 1.0
    for place in range(decision.n_moves):
        if decision.moves[place] == made:
            gap = decision.outputs[place, PREFERENCE] - decision.outputs[decision.chosen, PREFERENCE]
            return max(math.exp(gap / OUTPUT_ONE), _LEAST_LIKELIHOOD)
    return _LEAST_LIKELIHOOD


def likelihoods_entry(module: str, engine: Engine, rewind: Callable[[StateRecord], None]) -> Entry:
    """Make a game's entry point for likelihoods.

    `rewind` takes a state back to its first turn, with its setup's hands and leader, and keeps the tribute.
    """
    step = engine.kernels.step

    def weigh_hands(
        state: StateRecord,
        hands: Words,
        first_turn: int,
        cutoffs: Array,
        scratches: Records,
        bot: int,
        likelihoods: Array,
    ) -> None:
        """Play the state's history again with each sample of the opening `hands`.

        A sample's likelihood is the product of those of the other seats' moves from `first_turn` on. It is given
        up, with a likelihood of 0, once it falls below its cutoff.
        """
        view = state.public
        setup = state.setup
        mover = view.seat
        n_turns = view.turn
        setup.leader = view.history[0].seat
        for sample in range(len(hands)):
            for seat in range(SEATS):
                setup.once[seat], setup.twice[seat] = hands[sample, seat, 0], hands[sample, seat, 1]
            rewind(state)
            show_hand(state)
            likelihood = 1.0
            while view.turn < n_turns:
                if view.stage == SNOWING:
                    step(state, m.SNOW, 0, 0)
                turn = view.history[view.turn]
                if view.turn >= first_turn and view.seat != mover:
                    scratch = scratches[view.seat]
                    own_move = call_bot(bot, view, scratch)
                    likelihood *= _move_likelihood(work_in(scratch.workspace).decision, own_move, turn.move)
                    if likelihood < cutoffs[sample]:
                        likelihood = 0.0
                        break
                step(state, turn.move, turn.once, turn.twice)
            likelihoods[sample] = likelihood

    word = types.int64
    reals = types.float64[::1]
    state = numba.from_dtype(engine.layouts.STATE)
    signature = types.void(state, word[:, :, ::1], word, reals, numba.from_dtype(SCRATCH)[::1], word, reals)
    return Entry(weigh_hands, signature, module, part_of(engine.game, Message("reading of the play")))
