"""Playing on from a position with drawn hands."""

import numba
from numba import types

from simulator.cards import SEATS
from simulator.kernels.compiler import Entry, kernel, part_of
from simulator.kernels.layouts import MOST_TURNS, SCRATCH
from simulator.kernels.loop import ILLEGAL_MOVE, Engine
from simulator.kernels.numba_internals import copy_position
from simulator.kernels.records import Records, StateRecord, Words
from simulator.kernels.tricks import set_hand
from simulator.language import Message


class PlayOuts:
    """A game's entry point for play-outs. An outcome is whether the mover's team won, and its signed score."""

    def __init__(self, module: str, engine: Engine) -> None:
        step = engine.kernels.step
        play_on = engine.kernels.play_on
        score = engine.kernels.score

        @kernel
        def finish(state: StateRecord, scratches: Records, bots: Words, team: int, outcome: Words) -> int:
            if play_on(state, scratches, bots, MOST_TURNS):
                return ILLEGAL_MOVE
            outcome[0] = state.winner == team
            outcome[1] = score(state) if state.winner == team else -score(state)
            return 0

        def play_drawn(
            state: StateRecord,
            saved: StateRecord,
            hands: Words,
            keys: Words,
            moves: Words,
            scratches: Records,
            bots: Words,
            outcomes: Words,
        ) -> int:
            """Play each of `moves` in each sample of `hands`. A sample's moves share its key to the bots' chance."""
            team = state.public.seat & 1
            copy_position(saved, state)
            for sample in range(len(hands)):
                for choice in range(len(moves)):
                    for seat in range(SEATS):
                        set_hand(state, seat, hands[sample, seat, 0], hands[sample, seat, 1])
                    state.bot_key = keys[sample]
                    step(state, moves[choice, 0], moves[choice, 1], moves[choice, 2])
                    if finish(state, scratches, bots, team, outcomes[sample, choice]):
                        return ILLEGAL_MOVE
                    copy_position(state, saved)
            return 0

        word = types.int64
        state = numba.from_dtype(engine.layouts.STATE)
        scratches = numba.from_dtype(SCRATCH)[::1]
        hands = outcomes = word[:, :, ::1]
        signature = word(state, state, hands, word[::1], word[:, ::1], scratches, word[::1], outcomes)
        self.play_drawn = Entry(play_drawn, signature, module, part_of(engine.game, Message("play-outs")))
