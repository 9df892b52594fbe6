"""Playing turns on under two choices, for several questions in one reading of a dataset."""

import logging
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.dataset import Dataset
from analytics.stats.group_sums import GroupSums, interval_of
from analytics.studies.choices import Choice
from analytics.studies.pieces import Piece, pieces_of
from simulator.bots.kinds import KINDS, Bot, BotsLike, prints_diverted, rebuilt, seated
from simulator.errors import InputError
from simulator.games import game_named
from simulator.kernels.records import Array, Words
from simulator.language import say
from simulator.positions.seating import Seating, thread_count
from simulator.positions.stored import Options, StoredDeals
from simulator.runs.job import Job
from simulator.runs.progress import Progress

log = logging.getLogger("paipu")

MEASURES = ("won", "score", "won_0", "score_0", "played_0", "won_1", "score_1", "played_1")
"""The first choice less the second; then each choice's own outcome, and whether it was what was played."""

_TURNS_A_CALL = 250
"""Ctrl-C waits for a running kernel."""
_MOST_PIECES_IN_MEMORY = 4


@dataclass
class Trial:
    """A question, and the answer so far."""

    at: str
    choices: tuple[Choice, Choice]
    by: Sequence[str] = ()
    apart: bool = False
    """The second choice leaves out the moves of the first."""
    most: int | None = None
    reach: float | None = None
    """It is answered after `most` turns, or once the interval of `won` reaches no further than this."""
    turns: int = 0
    met: int = 0
    """The turns read that meet the condition, whether or not both choices are legal there."""
    outcomes: GroupSums = field(default_factory=GroupSums)
    per_deal: GroupSums = field(default_factory=GroupSums)
    """Over all deals read: how many turns count in each, and whether any does."""

    def __post_init__(self) -> None:
        self.split = GroupSums([f"_key_{index}" for index in range(len(self.by))])

    @property
    def is_about_returns(self) -> bool:
        return any(choice.names_returns for choice in self.choices)

    @property
    def is_answered(self) -> bool:
        if self.reach and self.turns:
            won = interval_of(self.outcomes.sums("won"))
            # A few turns that all end alike prove nothing.
            if (won.high - won.low) / 2 <= self.reach and self.turns * self.reach >= 10:
                return True
        return self.most is not None and self.turns >= self.most

    def frequency(self) -> pd.DataFrame:
        return self.per_deal.table({"turns_per_deal": (0, np.inf), "share_of_deals": (0, 1)})

    def marks(self, options: Options) -> list[Array]:
        first, second = (choice.marks(options) for choice in self.choices)
        return [first, second & ~first if self.apart else second]


class _Found(NamedTuple):
    """A trial's turns in one piece, at which both choices are legal."""

    rows: pd.DataFrame
    met: int
    stored: StoredDeals | None = None
    options: Options | None = None
    marks: Sequence[Array] = ()


def bots_for(run: Dataset, given: BotsLike) -> tuple[tuple[Bot, ...], bool]:
    """Those given, else the dataset's own, else the default. The flag tells that the default stands in."""
    game = game_named(run.game)
    if given is not None:
        return seated(game, given), False
    own = run.source.recipe.bots
    if own and all(bot["type"] in KINDS and KINDS[bot["type"]].is_built_in for bot in own):
        return seated(game, [rebuilt(game, bot, run.source.folder) for bot in own]), False
    return seated(game, None), True


def run_trials(
    run: Dataset, trials: Sequence[Trial], bots: Sequence[Bot], seed: int, workers: int | None, shown: bool
) -> None:
    """The answers depend on the dataset's rows and the seed, and not on its shards or on the threads."""
    job, chance = Job(run.source.recipe, tuple(bots)), np.random.default_rng(seed)
    Seating(job.game, bots)  # Refuses a bot that is not compiled, before any work.
    is_sampled = all(trial.most for trial in trials)
    pieces = pieces_of(run, chance if is_sampled else None)
    if not pieces:
        raise InputError("no deal in the dataset has all four hands and its turns, so none can be played on")
    deals = sum(0 if piece.setups is None else len(piece.setups) for piece in pieces) or run.row_count(
        "deals"
    )
    if left_out := run.row_count("deals") - deals:
        log.warning("%s", say("Deals left out, as their records lack hands or turns: {n:,}", n=left_out))
    total = sum(trial.most or 0 for trial in trials)
    progress = Progress(*((total, "turns") if is_sampled else (deals, "deals")), shown=shown)
    threads = thread_count(workers)
    with prints_diverted(bots), closing(progress), _Crew(job, threads) as crew:
        for units, found in _read(crew, pieces, trials, min(threads, _MOST_PIECES_IN_MEMORY)):
            for index, own in found.items():
                if not (trial := trials[index]).is_answered:
                    before = trial.turns
                    _play(crew, trial, own, units, chance, progress)
                    if is_sampled:
                        progress.advance(((trial.most or 0) if trial.is_answered else trial.turns) - before)
            progress.advance(0 if is_sampled else len(units))
            progress.refresh()
            if all(trial.is_answered for trial in trials):
                break


class _Crew:
    """Threads, each with its own seating of the bots."""

    def __init__(self, job: Job, threads: int) -> None:
        self.job, self._own = job, threading.local()
        self.pool: Executor = ThreadPoolExecutor(threads, "paipu")

    def __enter__(self) -> "_Crew":
        return self

    def __exit__(self, *details: object) -> None:
        self.pool.shutdown(cancel_futures=True)

    def play_on(self, found: _Found, which: Words) -> Words:
        assert found.stored and found.options
        if not hasattr(self._own, "seating"):
            self._own.seating = Seating(self.job.game, self.job.bots)
        options, places = found.options.part(which)
        return found.stored.play_on(options, [marked[places] for marked in found.marks], self._own.seating)


def _read(
    crew: _Crew, pieces: Sequence[Piece], trials: Sequence[Trial], ahead: int
) -> Iterator[tuple[pd.Series, dict[int, _Found]]]:
    waiting, reading = iter(pieces), deque[Future[tuple[pd.Series, dict[int, _Found]]]]()
    while True:
        unanswered = {index: trial for index, trial in enumerate(trials) if not trial.is_answered}
        for piece in islice(waiting, ahead - len(reading)):
            reading.append(crew.pool.submit(_search, crew.job, piece, unanswered))
        if not reading:
            return
        yield reading.popleft().result()


def _search(job: Job, piece: Piece, trials: dict[int, Trial]) -> tuple[pd.Series, dict[int, _Found]]:
    found: dict[int, _Found] = {}
    for returns in {trial.is_about_returns for trial in trials.values()}:
        alike = {index: trial for index, trial in trials.items() if trial.is_about_returns == returns}
        keys = [key for trial in alike.values() for key in trial.by]
        turns = piece.turns([trial.at for trial in alike.values()], keys, returns)
        found |= dict.fromkeys(alike, _Found(turns, 0))
        if turns.empty:
            continue
        stored = piece.restored(turns["deal_id"].unique(), job.new_state(0, 0))
        listed = stored.options(turns["deal_id"].to_numpy(), turns["turn"].to_numpy())
        for column, (index, trial) in enumerate(alike.items()):
            if not len(met := np.flatnonzero(turns[f"_{column}"])):
                found[index] = _Found(turns[:0], 0)
                continue
            options = listed.part(met)[0]
            marks = trial.marks(options)
            both = np.flatnonzero(options.each_has(marks[0]) & options.each_has(marks[1]))
            options, places = options.part(both)
            found[index] = _Found(
                turns.iloc[met[both]], len(met), stored, options, [m[places] for m in marks]
            )
    return piece.deals(), dict(sorted(found.items()))


def _play(
    crew: _Crew,
    trial: Trial,
    found: _Found,
    units: pd.Series,
    chance: np.random.Generator,
    progress: Progress,
) -> None:
    counts = found.rows["deal_id"].value_counts().reindex(units.index, fill_value=0)
    per_deal = pd.DataFrame({"turns_per_deal": counts, "share_of_deals": counts > 0})
    trial.per_deal.add(per_deal.assign(unit=units), per_deal.columns.tolist())
    trial.met += found.met
    which = np.arange(len(found.rows))
    if trial.most is not None and trial.turns + len(which) > trial.most:
        which = np.sort(chance.choice(which, trial.most - trial.turns, replace=False))
    if not found.options or not len(which):
        return
    parts = []
    for part in crew.pool.map(
        lambda first: crew.play_on(found, which[first : first + _TURNS_A_CALL]),
        range(0, len(which), _TURNS_A_CALL),
    ):
        parts.append(part)
        progress.refresh()
    outcomes, options = np.concatenate(parts), found.options
    was_played = options.moves == options.picks["played"][options.pick_of_move]
    columns = [*(outcomes[:, 0] - outcomes[:, 1]).T]
    for choice, marked in enumerate(found.marks):
        columns += [*outcomes[:, choice].T, options.each_has(marked & was_played)[which]]
    rows = found.rows.iloc[which]
    rows = rows.assign(unit=units[rows["deal_id"]].to_numpy(), **dict(zip(MEASURES, columns, strict=True)))
    trial.outcomes.add(rows, MEASURES)
    if trial.by:
        trial.split.add(rows, MEASURES)
    trial.turns += len(rows)
