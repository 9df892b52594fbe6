"""Kernels that try a position with drawn hands: how well those fit the play so far, and what each move leads to."""

import math
from collections.abc import Callable
from typing import Any

import numba
from numba import types

from simulator.cards import SEATS
from simulator.expert.layouts import work_in
from simulator.expert.network import OUTPUT_ONE, PREFERENCE, SCORE, WIN
from simulator.heuristic.scoring import PositionKernels
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import Entry, kernel, part_of
from simulator.kernels.layouts import OVER, SCRATCH, SNOWING
from simulator.kernels.loop import NO_MOVE, Engine
from simulator.kernels.numba_internals import call_bot, copy_position
from simulator.kernels.records import Array, Records, Scratch, StateRecord, ViewRecord, Words
from simulator.kernels.tricks import set_hand, show_hand
from simulator.language import Message

_SURPRISE = 0.05
"""The least weight of a move, since others need not play as the model would."""


@kernel
def _likelihood(decision: Any, own_move: int, made: int) -> float:
    """How the move that was `made` compares with the model's own, which counts as 1."""
    if made == own_move:
        return 1.0
    for place in range(decision.n_moves):
        if decision.moves[place] == made:
            gap = decision.outputs[place, PREFERENCE] - decision.outputs[decision.chosen, PREFERENCE]
            return max(math.exp(gap / OUTPUT_ONE), _SURPRISE)
    return _SURPRISE


class LookAhead:
    """`rewind` takes a state back to its first turn, with its setup's hands and leader, and keeps the tribute."""

    def __init__(
        self, module: str, engine: Engine, position: PositionKernels, rewind: Callable[[StateRecord], None]
    ) -> None:
        _, _, _, _, step, play_on, score = engine.kernels

        def fit(
            state: StateRecord,
            hands: Words,
            since: int,
            least: Array,
            scratches: Records,
            bot: int,
            fits: Array,
        ) -> None:
            """For each sample of the `hands` at the first turn: the likelihood of the others' turns from `since` on.

            A sample is given up, with a fit of 0, once it falls below its `least`.
            """
            view, setup = state.public, state.setup
            mover, turns, setup.leader = view.seat, view.turn, view.history[0].seat
            for sample in range(len(hands)):
                for seat in range(SEATS):
                    setup.once[seat], setup.twice[seat] = hands[sample, seat, 0], hands[sample, seat, 1]
                rewind(state)
                show_hand(state)
                fits[sample] = 1
                while view.turn < turns and fits[sample]:
                    if view.stage == SNOWING:
                        step(state, m.SNOW, 0, 0)
                    turn, scratch = view.history[view.turn], scratches[view.seat]
                    if view.turn >= since and view.seat != mover:
                        own_move = call_bot(bot, view, scratch)
                        fits[sample] *= _likelihood(work_in(scratch.workspace).decision, own_move, turn.move)
                        fits[sample] *= fits[sample] >= least[sample]
                    step(state, turn.move, turn.once, turn.twice)

        @kernel
        def note_value(
            state: StateRecord, scratches: Records, critic: int, team: int, unit: float, to: Array
        ) -> None:
            if state.public.stage == OVER:
                to[0], to[1] = state.winner == team, score(state) if state.winner == team else -score(state)
                return
            call_bot(critic, state, scratches)
            outputs = work_in(scratches[0].workspace).judgement.outputs
            one = OUTPUT_ONE if state.public.seat & 1 == team else -OUTPUT_ONE
            to[0], to[1] = 1 / (1 + math.exp(-outputs[WIN] / one)), outputs[SCORE] / one * unit

        def play(
            state: StateRecord,
            saved: StateRecord,
            hands: Words,
            moves: Words,
            horizons: Words,
            scratches: Records,
            bots: Words,
            critic: int,
            score_unit: float,
            values: Array,
        ) -> None:
            """For each sample, move and horizon: the mover's chance of winning and score, so many turns on.

            NO_MOVE leaves the move to the bot.
            """
            team, turn = state.public.seat & 1, state.public.turn
            copy_position(saved, state)
            for sample in range(len(hands)):
                for choice in range(len(moves)):
                    for seat in range(SEATS):
                        set_hand(state, seat, hands[sample, seat, 0], hands[sample, seat, 1])
                    show_hand(state)
                    if moves[choice, 0] != NO_MOVE:
                        step(state, moves[choice, 0], moves[choice, 1], moves[choice, 2])
                    for index in range(len(horizons)):
                        play_on(state, scratches, bots, turn + horizons[index])
                        note_value(state, scratches, critic, team, score_unit, values[sample, choice, index])
                    copy_position(state, saved)

        def outlook(view: ViewRecord, scratch: Scratch, once: int, twice: int) -> tuple[int, int, int, int]:
            """Give the view these cards, and return their worth, bombs, other plays and singles."""
            view.once, view.twice, view.counts = once, twice, w.counts_of(once, twice)
            after = position.choice(view, scratch, position.situation(view, scratch), m.PASS).after
            return round(100 * after.worth), after.bombs, after.plays, after.singles

        state, scratches = numba.from_dtype(engine.layouts.STATE), numba.from_dtype(SCRATCH)[::1]
        word, real = types.int64, types.float64
        hands, words = word[:, :, ::1], word[::1]
        signature = types.void(state, hands, word, real[::1], scratches, word, real[::1])
        self.fit = Entry(fit, signature, module, part_of(engine.game, Message("reading of the play")))
        signature = types.void(
            state, state, hands, word[:, ::1], words, scratches, words, word, real, real[:, :, :, ::1]
        )
        self.play = Entry(play, signature, module, part_of(engine.game, Message("look ahead")))
        signature = types.UniTuple(word, 4)(
            numba.from_dtype(engine.layouts.VIEW), scratches.dtype, word, word
        )
        self.outlook = Entry(outlook, signature, module, part_of(engine.game, Message("outlook of a hand")))
