"""Playing picked turns to the end of their deals under two choices, for several questions in one reading."""

import logging
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from analytics.batches import DealBatch, batches_of
from analytics.dataset import Dataset
from analytics.what_ifs.question import Question
from analytics.what_ifs.turns import pick_turns
from simulator.bots.kinds import KINDS, Bot, BotsLike, bot_from_manifest, prints_diverted, seated
from simulator.cores import thread_pool, worker_count
from simulator.errors import InputError
from simulator.kernels.compiler import compile_together
from simulator.kernels.records import Array, Words
from simulator.kernels.replay import READ_CARDS
from simulator.language import Message, say
from simulator.positions.seating import Seating
from simulator.positions.stored import Options, StoredDeals
from simulator.runs.job import Job
from simulator.runs.progress import Progress

log = logging.getLogger("paipu")

_TURNS_A_CALL = 250
"""Ctrl-C waits for a running kernel."""
_MOST_BATCHES_IN_MEMORY = 4


def bots_for(run: Dataset, given: BotsLike) -> tuple[tuple[Bot, ...], bool]:
    """The bots that finish the deals: those given, else the dataset's compiled built-in bots, else the default.

    The flag tells that the default stands in.
    """
    game = run.source.game
    if given is not None:
        return seated(game, given), False
    own = run.source.recipe.bots
    usable = [name for name, kind in KINDS.items() if kind.is_built_in and kind.is_compiled]
    if own and all(bot["type"] in usable for bot in own):
        return seated(game, [bot_from_manifest(game, bot, run.source.folder) for bot in own]), False
    return seated(game, None), True


def answer_questions(
    run: Dataset,
    questions: Sequence[Question],
    bots: Sequence[Bot],
    seed: int,
    workers: int | None,
    show_progress: bool,
) -> None:
    """Read the dataset and play on from the turns that each question picks, until every one is answered.

    The answers depend on the dataset's rows and the seed, and not on its shards or on the threads.
    """
    job = Job(run.source.recipe, tuple(bots))
    game = job.game
    if all(bot.kind.is_compiled for bot in bots):
        bots_entries = [entry for bot in bots for entry in bot.entries(game)]
        compile_together([READ_CARDS, game.replay.list_picks, game.replay.play_picks, *bots_entries], workers)
    Seating(game, bots)  # Refuses a bot that is not compiled, before any work.
    rng = np.random.default_rng(seed)
    is_sampled = all(question.most_turns for question in questions)
    batches = batches_of(run, rng if is_sampled else None)
    deals = _playable_deals(run, batches)
    if is_sampled:
        progress = Progress(
            sum(question.most_turns or 0 for question in questions), "turns", shown=show_progress
        )
    else:
        progress = Progress(deals, "deals", shown=show_progress)

    def done(question: Question) -> int:
        """How far a question has come, in the units of `progress`."""
        if not is_sampled:
            return 0
        return (question.most_turns or 0) if question.is_answered else question.turns_played

    with prints_diverted(bots), closing(progress), thread_pool(workers) as pool:
        player = _Player(job, pool, progress)
        ahead = min(worker_count(workers), _MOST_BATCHES_IN_MEMORY)
        for units, found in _search_batches(pool, job, batches, questions, ahead):
            for question, turns in found:
                if not question.is_answered:
                    before = done(question)
                    question.count_turns(units, turns.rows["deal_id"], turns.picked)
                    player.play(question, turns, units, rng)
                    progress.advance(done(question) - before)
            if not is_sampled:
                progress.advance(len(units))
            progress.refresh()
            if all(question.is_answered for question in questions):
                break


def _playable_deals(run: Dataset, batches: Sequence[DealBatch]) -> int:
    """How many deals the batches hold. Says so if that is not all, and refuses none."""
    if not batches:
        raise InputError(
            Message("no deal in the dataset has all four hands and its turns, so none can be played on")
        )
    listed = [len(batch.deal_ids) for batch in batches if batch.deal_ids is not None]
    deals = sum(listed) if listed else run.row_count("deals")
    if left_out := run.row_count("deals") - deals:
        log.warning("%s", say("Deals left out, as their records lack hands or turns: {n:,}", n=left_out))
    return deals


@dataclass(frozen=True)
class _Turns:
    """A question's turns in one batch, at which both its choices are legal."""

    rows: pd.DataFrame
    """Each turn's `deal_id` and `turn`, and its values of the question's keys."""
    picked: int = 0
    """How many turns met the condition, whether or not both choices are legal there."""
    deals: StoredDeals | None = None
    options: Options | None = None
    marks: Sequence[Array] = ()
    """For each choice, whether each move of `options` belongs to it."""


_Searched = tuple[pd.Series, list[tuple[Question, _Turns]]]
"""The unit of each deal of a batch, by its id, and each question's turns there."""


def _search_batches(
    pool: Executor, job: Job, batches: Sequence[DealBatch], questions: Sequence[Question], ahead: int
) -> Iterator[_Searched]:
    """Search the batches in order, so many `ahead` at once, each for the questions that are then still open."""
    waiting = iter(batches)
    searching: deque[Future[_Searched]] = deque()
    while True:
        unanswered = [question for question in questions if not question.is_answered]
        for batch in islice(waiting, ahead - len(searching)):
            searching.append(pool.submit(_search, job, batch, unanswered))
        if not searching:
            return
        yield searching.popleft().result()


def _search(job: Job, batch: DealBatch, questions: Sequence[Question]) -> _Searched:
    """Find each question's turns in a batch. One query serves all those about turns, and one those about returns."""
    found: dict[Question, _Turns] = {}
    for of_returns in {question.is_about_returns for question in questions}:
        alike = [question for question in questions if question.is_about_returns == of_returns]
        conditions = [question.condition for question in alike]
        keys = {name: sql for question in alike for name, sql in question.key_columns.items()}
        rows, meets = pick_turns(batch, conditions, keys, of_returns=of_returns)
        found |= dict.fromkeys(alike, _Turns(rows[:0]))
        if rows.empty:
            continue
        deals = batch.stored_deals(rows["deal_id"].unique(), job.new_state(0, 0))
        options = deals.options(rows["deal_id"].to_numpy(), rows["turn"].to_numpy())
        for question, is_met in zip(alike, meets, strict=True):
            if is_met.any():
                picked = np.flatnonzero(is_met)
                found[question] = _where_both_are_legal(
                    question, rows.iloc[picked], deals, options.part(picked)[0]
                )
    return batch.units(), [(question, found[question]) for question in questions]


def _where_both_are_legal(
    question: Question, rows: pd.DataFrame, deals: StoredDeals, options: Options
) -> _Turns:
    """Of the turns that a question's condition picks, those at which each of its choices has a move."""
    first, second = question.marks(options)
    legal = np.flatnonzero(options.each_has(first) & options.each_has(second))
    kept, move_places = options.part(legal)
    return _Turns(rows.iloc[legal], len(rows), deals, kept, [first[move_places], second[move_places]])


class _Player:
    """Plays turns on in a pool's threads, each of which has its own seating of the bots."""

    def __init__(self, job: Job, pool: Executor, progress: Progress) -> None:
        self._job = job
        self._pool = pool
        self._progress = progress
        self._of_thread = threading.local()

    def play(self, question: Question, turns: _Turns, units: pd.Series, rng: np.random.Generator) -> None:
        """Play the turns on under both choices, or a sample if the question needs fewer, and add up the outcomes."""
        chosen = np.arange(len(turns.rows))
        if question.most_turns is not None and question.turns_played + len(chosen) > question.most_turns:
            chosen = np.sort(rng.choice(chosen, question.most_turns - question.turns_played, replace=False))
        options = turns.options
        if options is None or not len(chosen):
            return
        calls = [chosen[first : first + _TURNS_A_CALL] for first in range(0, len(chosen), _TURNS_A_CALL)]
        outcomes = []
        for part in self._pool.map(lambda some: self._outcomes(turns, some), calls):
            outcomes.append(part)
            self._progress.refresh()
        is_played_move = options.moves == options.picks["played"][options.pick_of_move]
        was_played = [options.each_has(marked & is_played_move)[chosen] for marked in turns.marks]
        rows = turns.rows.iloc[chosen]
        rows = rows.assign(unit=units[rows["deal_id"]].to_numpy())
        question.count_outcomes(rows, np.concatenate(outcomes), was_played)

    def _outcomes(self, turns: _Turns, chosen: Words) -> Words:
        assert turns.deals and turns.options
        if not hasattr(self._of_thread, "seating"):
            self._of_thread.seating = Seating(self._job.game, self._job.bots)
        options, move_places = turns.options.part(chosen)
        marks = [marked[move_places] for marked in turns.marks]
        return turns.deals.play_on(options, marks, self._of_thread.seating)
