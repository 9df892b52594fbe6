"""Playing a position out: `play_out` for users, and the driver that it shares with the coach."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from simulator.bots.kinds import BotsLike, prints_diverted, seated
from simulator.bots.view import EngineMove, MovesLike, View, as_play, engine_moves
from simulator.cards import SEATS, to_masks
from simulator.cores import check_stopped, thread_pool, worker_count
from simulator.errors import InputError, checked_seed, whole_number
from simulator.kernels.layouts import MOST_TURNS
from simulator.kernels.play_outs import OUTCOME, STOPS
from simulator.kernels.records import Records, StateRecord, Words, copied, new_record
from simulator.language import Message
from simulator.positions.hidden import MOST_SAMPLES, drawn_hands
from simulator.positions.seating import Seating
from simulator.state import State, view_to_move

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 20_000_000
_PLAY_OUTS_A_CALL = 400


def play_out(
    position: View | State,
    moves: MovesLike | None = None,
    *,
    samples: int = 1000,
    seed: int = 0,
    bots: BotsLike = None,
    workers: int | None = None,
) -> "pd.DataFrame":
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
    import pandas as pd  # Every simulation imports this module, and needs no DataFrame.

    view = view_to_move(position, "play_out")
    chosen = list(view._choices.values()) if moves is None else engine_moves(view, moves)
    samples = whole_number(Message("the number of samples"), samples, 1, MOST_SAMPLES)
    seed = checked_seed(seed)
    if samples * len(chosen) > MOST_ROWS:
        raise InputError(
            Message(
                "{samples:,} samples of {moves} moves are more than the limit of {most:,} rows",
                samples=samples,
                moves=len(chosen),
                most=MOST_ROWS,
            )
        )

    hands = hands_to_play(position, samples, seed)
    keys = np.random.default_rng([seed, SEATS]).integers(1 << 63, size=samples)
    players = seated(view._game, bots)
    seatings = [Seating(view._game, players) for _ in range(min(worker_count(workers), samples))]
    with prints_diverted(players):
        outcomes = run_play_outs(view, hands, keys, chosen, seatings).ravel()

    plays = [as_play(view._game, *move) for move in chosen]
    names = {
        "move": plays,
        "kind": [play.kind for play in plays],
        "rank": [play.rank for play in plays],
        "cards": [" ".join(play.cards) or None for play in plays],
    }
    table = pd.DataFrame(names).iloc[np.tile(np.arange(len(plays)), samples)].reset_index(drop=True)
    table.insert(0, "sample", np.repeat(np.arange(samples), len(plays)))
    return table.assign(won=outcomes["won"], score=outcomes["score"])


def hands_to_play(position: View | State, samples: int, seed: int) -> Words:
    """The masks of the four hands in each sample: a state's own, or hands drawn uniformly for a view."""
    if isinstance(position, State):
        return np.tile([to_masks(hand) for hand in position.hands], (samples, 1, 1))
    return drawn_hands(position, samples, seed)


def run_play_outs(
    view: View,
    hands: Words,
    keys: Words,
    moves: Sequence[EngineMove],
    seatings: Sequence[Seating],
    *,
    critic: int = 0,
    critic_turn: int = 0,
    last_turn: int = MOST_TURNS,
) -> Records:
    """Play out each move with each sample of the four hands, and return an OUTCOME for each sample and move.

    keys: each sample's key to the bots' random numbers.
    seatings: one for each thread that is to share the samples. Their number changes no outcome.
    critic, critic_turn, last_turn: as in STOPS.
    """
    stops = new_record(STOPS)
    stops["critic"], stops["critic_turn"], stops["last_turn"] = critic, critic_turn, last_turn
    move_words = np.array(moves, np.int64)
    outcomes = np.zeros((len(hands), len(moves)), OUTCOME)

    def play_share(thread: int) -> None:
        start, stop = (len(hands) * edge // len(seatings) for edge in (thread, thread + 1))
        state = state_of(view)
        for batch in batches(start, stop, max(_PLAY_OUTS_A_CALL // len(moves), 1)):
            arguments: tuple[Any, ...] = (state, copied(state), hands[batch], keys[batch], move_words, stops)
            seatings[thread].run(view._game.play_outs, *arguments, outcomes=outcomes[batch])

    if len(seatings) == 1:
        play_share(0)
    else:
        with thread_pool(len(seatings)) as pool:
            list(pool.map(play_share, range(len(seatings))))
    return outcomes


def state_of(view: View) -> StateRecord:
    """A state with all that the view shows, whose hands are still to be set."""
    state = new_record(view._game.engine.layouts.STATE)
    # NumPy would copy the record member by member, which takes longer than a short play-out.
    start = state.dtype.fields["public"][1]
    record = np.frombuffer(view._record.tobytes(), np.uint8)
    state.base.view(np.uint8)[start : start + len(record)] = record
    return state


def batches(start: int, stop: int, size: int) -> Iterator[slice]:
    """Cut a range of samples into one slice for each call of a kernel, since Ctrl-C must wait for that to end."""
    for first in range(start, stop, size):
        check_stopped()
        yield slice(first, min(first + size, stop))
