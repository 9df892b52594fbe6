"""The kernel that plays a position out: each of some moves, with each of some samples of the four hands."""

from typing import Any

import numba
from numba import types

from simulator.cards import SEATS
from simulator.kernels.compiler import Entry, kernel, part_of
from simulator.kernels.layouts import OVER, SCRATCH, layout
from simulator.kernels.loop import ILLEGAL_MOVE, NO_MOVE, Engine
from simulator.kernels.numba_internals import call_bot, copy_position
from simulator.kernels.records import Records, StateRecord, Words
from simulator.kernels.seats import team_of
from simulator.kernels.tricks import set_hand, show_hand
from simulator.language import Message

STOPS = layout(
    critic=int,  # the address of a compiled critic, or 0 for none
    critic_turn=int,  # the turn at which it is asked
    last_turn=int,  # the turn at which play stops, if the deal is not over by then
)
"""How far each play-out goes. The critic comes by address, so it is compiled only for those who use one."""

OUTCOME = layout(
    won=bool,
    score=int,  # with its sign
    estimate_sign=int,  # 1 if the estimate is for this team, -1 if for the other, 0 if there is none
    estimate=SCRATCH["estimate"],
)
"""What comes of one play-out, for the team that moves first. `won` and `score` are set if the deal ends."""


def play_outs_entry(module: str, engine: Engine) -> Entry:
    """Make a game's entry point for play-outs."""
    step = engine.kernels.step
    play_on = engine.kernels.play_on
    score = engine.kernels.score

    @kernel
    def play_one(
        state: StateRecord, team: int, stops: Any, scratches: Records, bots: Words, outcome: Any
    ) -> int:
        """Let the bots play on from the state, and fill in the outcome."""
        view = state.public
        if stops.critic:
            if play_on(state, scratches, bots, stops.critic_turn):
                return ILLEGAL_MOVE
            if view.stage != OVER:
                call_bot(stops.critic, state, scratches)
                outcome.estimate_sign = 1 if team_of(view.seat) == team else -1
                for output in range(len(outcome.estimate)):
                    outcome.estimate[output] = scratches[0].estimate[output]
        if play_on(state, scratches, bots, stops.last_turn):
            return ILLEGAL_MOVE
        if view.stage == OVER:
            outcome.won = state.winner == team
            outcome.score = score(state) if outcome.won else -score(state)
        return 0

    def play_outs(
        state: StateRecord,
        saved: StateRecord,
        hands: Words,
        keys: Words,
        moves: Words,
        stops: Any,
        scratches: Records,
        bots: Words,
        outcomes: Records,
    ) -> int:
        """Play out each of `moves` with each sample of `hands`. NO_MOVE leaves the move to the bot.

        A sample's moves share its key to the bots' random numbers. `saved` is room to keep the state in.
        """
        team = team_of(state.public.seat)
        copy_position(saved, state)
        for sample in range(len(hands)):
            for choice in range(len(moves)):
                for seat in range(SEATS):
                    set_hand(state, seat, hands[sample, seat, 0], hands[sample, seat, 1])
                state.bot_key = keys[sample]
                show_hand(state)
                if moves[choice, 0] != NO_MOVE:
                    step(state, moves[choice, 0], moves[choice, 1], moves[choice, 2])
                if play_one(state, team, stops, scratches, bots, outcomes[sample, choice]):
                    return ILLEGAL_MOVE
                copy_position(state, saved)
        return 0

    word = types.int64
    state = numba.from_dtype(engine.layouts.STATE)
    signature = word(
        state,
        state,
        word[:, :, ::1],
        word[::1],
        word[:, ::1],
        numba.from_dtype(STOPS),
        numba.from_dtype(SCRATCH)[::1],
        word[::1],
        numba.from_dtype(OUTCOME)[:, ::1],
    )
    return Entry(play_outs, signature, module, part_of(engine.game, Message("play-outs")))
