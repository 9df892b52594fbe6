"""A game's compiled entry points for `expert`: the bot, the critic, and self-play that keeps what both saw."""

from collections.abc import Callable

import numba
from numba import types

from simulator.expert.critic import critic, critic_inputs
from simulator.expert.inputs import GameInputs
from simulator.expert.layouts import DECISION, JUDGEMENT, work_in
from simulator.expert.player import move_lister, player, player_inputs, position_inputs, position_lister
from simulator.heuristic.scoring import Heuristic
from simulator.kernels.compiler import Entry, part_of
from simulator.kernels.layouts import MOST_TURNS, OVER, SCRATCH, bot_signature, layout
from simulator.kernels.loop import Engine
from simulator.kernels.numba_internals import call_bot, copy_record
from simulator.kernels.records import Records, StateRecord
from simulator.kernels.rng import below, draw
from simulator.language import Message

SAMPLE = layout(decision=DECISION, judgement=JUDGEMENT, is_last=bool, winner=int, score=int)
"""One decision of self-play. The last of a deal has its result."""
MOST_SAMPLES_A_DEAL = MOST_TURNS + 8
_FORCED_MOVES_A_SAMPLE = 6
"""One in so many forced moves is kept. They teach the player nothing, but its values must hold for them too."""


class Expert:
    """One game's entry points, and the inputs of its networks. The model is no part of it, but comes by address."""

    def __init__(self, module: str, engine: Engine, heuristic: Heuristic, own: GameInputs) -> None:
        self.game = game = engine.game
        self.feature_names = heuristic.features.names
        self.position_inputs = position_inputs(own)
        self.player_inputs = player_inputs(heuristic, own)
        self.critic_inputs = critic_inputs(own)
        self.list_position = position_lister(own)
        self.list_move = move_lister(heuristic, own)

        word = types.int64
        state = numba.from_dtype(engine.layouts.STATE)
        script = numba.from_dtype(engine.layouts.SETUP)[::1]
        scratches = numba.from_dtype(SCRATCH)[::1]
        samples = numba.from_dtype(SAMPLE)[::1]
        self.bot = Entry(
            player(heuristic, own),
            bot_signature(engine.layouts.VIEW),
            module,
            part_of(game, Message("expert bot")),
        )
        self.critic = Entry(
            critic(heuristic.position, own),
            word(state, scratches),
            module,
            part_of(game, Message("critic")),
        )
        self.self_play = Entry(
            _self_player(engine),
            word(state, script, scratches, word, word, samples),
            module,
            part_of(game, Message("self-play")),
        )


def _self_player(engine: Engine) -> Callable[..., int]:
    open_deal = engine.kernels.open_deal
    cards_for = engine.kernels.cards_for
    step = engine.kernels.step
    score = engine.kernels.score

    def self_play(
        state: StateRecord, script: Records, scratches: Records, bot: int, judge: int, samples: Records
    ) -> int:
        """Let the bot play independent deals by drawn moves, while `samples` has room. Returns their number.

        `bot` and `judge` are the addresses of the bot and of the critic.
        """
        run = state.run
        view = state.public
        n = 0
        while run.unit < run.stop and n + MOST_SAMPLES_A_DEAL <= len(samples):
            open_deal(state, script)
            while view.stage != OVER:
                scratch = scratches[view.seat]
                work = work_in(scratch.workspace)
                work.explores = True
                work.appraises = below(draw(view.luck, 0), _FORCED_MOVES_A_SAMPLE) == 0
                move = call_bot(bot, view, scratch)
                if work.decision.n_moves:
                    call_bot(judge, state, scratches)
                    copy_record(samples[n].decision, work.decision)
                    copy_record(samples[n].judgement, work_in(scratches[0].workspace).judgement)
                    samples[n].is_last = False
                    n += 1
                once, twice = cards_for(view, move, scratch.keep)
                step(state, move, once, twice)
            last = samples[n - 1]
            last.is_last = True
            last.winner = state.winner
            last.score = score(state)
            run.unit += 1
        return n

    return self_play
