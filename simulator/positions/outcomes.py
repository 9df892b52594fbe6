"""What comes of each move in a position."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from simulator.bots.kinds import Bot, BotsLike, prints_diverted, seated
from simulator.bots.view import EngineMove, View, as_play, with_a_move
from simulator.cards import SEATS, to_masks
from simulator.errors import InputError, checked_seed, whole_number
from simulator.kernels.records import Words, copied, new_record
from simulator.language import Message
from simulator.positions.choice import MovesLike, engine_moves
from simulator.positions.hidden import MOST_SAMPLES, drawn_hands
from simulator.positions.seating import Seating
from simulator.runs.cores import thread_pool, worker_count
from simulator.state import State

MOST_ROWS = 20_000_000
_PLAY_OUTS_A_CALL = 1000
"""Ctrl-C waits for a running kernel."""


def play_out(
    position: View | State,
    moves: MovesLike | None = None,
    *,
    samples: int = 1000,
    seed: int = 0,
    bots: BotsLike = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """Make each move, and let bots finish the deal. There is a row for each `sample` and `move`.

    `won` and `score` are those of the mover's team, the score with its sign. The moves of one sample meet the same
    hands, so compare them sample by sample.

    position: a view, for which each sample draws the hidden hands anew, or a `State`, whose hands are kept.
    moves: by default all the legal ones.
    samples, seed: how many, and which. More samples from one seed begin with the same ones.
    bots: compiled ones, as in `simulate`.
    workers: threads, one for each core by default.

    >>> view = simulator.State("paoyao").view
    >>> outcomes = simulator.play_out(view, view.moves[:2], samples=50)
    >>> list(outcomes.columns), len(outcomes)
    (['sample', 'move', 'kind', 'rank', 'cards', 'won', 'score'], 100)
    """
    view = with_a_move(position.view if isinstance(position, State) else position, "play_out")
    chosen = list(view._choices.values()) if moves is None else engine_moves(view, moves)
    samples, seed = (
        whole_number(Message("the number of samples"), samples, 1, MOST_SAMPLES),
        checked_seed(seed),
    )
    if samples * len(chosen) > MOST_ROWS:
        raise InputError(
            Message(
                "{samples:,} samples of {moves} moves are more than the limit of {most:,} rows",
                samples=samples,
                moves=len(chosen),
                most=MOST_ROWS,
            )
        )
    if isinstance(position, State):
        hands = np.tile([to_masks(hand) for hand in position.hands], (samples, 1, 1))
    else:
        hands = drawn_hands(view, samples, seed)
    outcomes = outcomes_of(view, hands, chosen, seated(view._game, bots), seed, worker_count(workers))

    plays = [as_play(view._game, *move) for move in chosen]
    names = {
        "move": plays,
        "kind": [play.kind for play in plays],
        "rank": [play.rank for play in plays],
        "cards": [" ".join(play.cards) or None for play in plays],
    }
    table = pd.DataFrame(names).iloc[np.tile(np.arange(len(plays)), samples)].reset_index(drop=True)
    table.insert(0, "sample", np.repeat(np.arange(samples), len(plays)))
    return table.assign(won=outcomes[:, :, 0].ravel() == 1, score=outcomes[:, :, 1].ravel())


def outcomes_of(
    view: View, hands: Words, moves: Sequence[EngineMove], bots: Sequence[Bot], seed: int, threads: int
) -> Words:
    """For each sample of the four hands and each move: whether the mover's team won, and its signed score."""
    game, words = view._game, np.array(moves, np.int64)
    start = new_record(game.engine.layouts.STATE)
    start["public"] = view._record
    keys = np.random.default_rng([seed, SEATS]).integers(1 << 63, size=len(hands))
    outcomes = np.zeros((len(hands), len(moves), 2), np.int64)

    def play(part: slice) -> None:
        arguments = copied(start), copied(start), hands[part], keys[part], words
        Seating(game, bots).run(game.play_outs.play_drawn, *arguments, outcomes=outcomes[part])

    size = max(min(_PLAY_OUTS_A_CALL // len(moves), -(-len(hands) // threads)), 1)
    with prints_diverted(bots), thread_pool(threads) as pool:
        list(pool.map(play, (slice(first, first + size) for first in range(0, len(hands), size))))
    return outcomes
