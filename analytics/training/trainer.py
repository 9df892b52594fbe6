"""`train`: a run of self-play, with its checks, checkpoints and last match."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from analytics.contests.duel import Duel, duplicate_job
from analytics.training.checkpoint import Checkpoint
from simulator.bots.kinds import Bot, BotLike, bot_named, model_bot
from simulator.errors import InputError, checked_seed, whole_number
from simulator.files.atomic import check_ending, check_replaceable
from simulator.files.checksums import remember_written
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.positions.seating import thread_count
from simulator.rules.settings import rules_of
from simulator.runs.job import Job
from simulator.runs.placement import Placement
from simulator.runs.progress import Progress
from simulator.runs.workers import Workers
from simulator.schema.options import RulesLike

if TYPE_CHECKING:
    from analytics.training.learner import Learner

log = logging.getLogger("paipu")

DEFAULT_BUDGET = 400_000
_STEPS_A_CHECKPOINT, _STEPS_A_CHECK, _PAIRS_A_CHECK = 100, 500, 2500
_CHECKING_DEALS = 3 << 60
"""Flipped in the seed, so that the last match meets no deal of the checks."""


def train(
    game: str,
    *,
    out: str | os.PathLike[str],
    start: BotLike = "heuristic",
    budget: int = DEFAULT_BUDGET,
    seed: int = 0,
    rules: RulesLike = None,
    workers: int | None = None,
    progress: bool = True,
) -> dict[str, pd.DataFrame]:
    """Train a model by self-play, and write it to `out`, which then serves as a bot. The same call resumes.

    Returns the tables `checks` (matches against the start on the way, also logged beside `out`), and the `result`
    and `verdict` of a last match against it on unseen deals. Needs the extra `train`.

    start: `heuristic` or weights, whose best moves a new model learns to rank; or `expert` or a model, to go on from.
    budget: the deals to learn from, rounded up to a multiple of 128.
    game, seed, rules, workers, progress: as in `simulator.simulate`.

    >>> tables = analytics.train("paoyao", out="mine.npz", budget=256, progress=False)
    >>> tables["checks"]["deals"].unique().tolist()
    [256]
    """
    known, seed, budget = game_named(game), checked_seed(seed), whole_number("the budget", budget)
    house, threads, first = rules_of(known, rules), thread_count(workers), _starting_bot(known, start)
    check_ending(out, ".npz")
    file = Path(out).expanduser()
    if file.suffix.lower() != ".npz" or file.is_dir():
        raise InputError(f"a model needs the name of a file that ends in .npz, not {out}")
    if not find_spec("torch"):
        raise InputError('training needs PyTorch: install paipu with its extra, as in pip install ".[train]"')
    from analytics.training.learner import DEALS_A_STEP, Learner, one_thread_each

    settings = {
        "game": known.name,
        "engine_version": known.engine_version,
        "seed": seed,
        "rules": house.as_dict(),
    }
    checkpoint = Checkpoint(file, settings | {"start": first.described() | {"name": None}})
    last_step, learner = -(-budget // DEALS_A_STEP), Learner(known, house, seed, first)
    if checkpoint.steps > last_step:
        done = checkpoint.steps * DEALS_A_STEP
        raise InputError(
            f"{out} has learnt from {done:,} deals already; give a larger budget, or name a new file"
        )
    if checkpoint.state:
        learner.restore(checkpoint.state, checkpoint.steps)
        log.warning("going on from the %s deals in %s", f"{learner.deals:,}", checkpoint.path)
        # The run may have begun on another machine, and its checkpoint shows which model it wrote.
        remember_written(Message("a model"), learner.model().content)
    check_replaceable(file, Message("a model"))

    job = duplicate_job(known, first, first, seed=seed, rules=rules)
    shown = Progress(last_step * DEALS_A_STEP, "deals", done=learner.deals, shown=progress)
    with one_thread_each(), Workers(Placement(threads, None), [job]) as crew:
        try:
            _learn(learner, last_step, checkpoint, file, job, crew, threads, shown)
        except BaseException as error:
            if checkpoint.steps:
                error.add_note(f"The run is kept in {checkpoint.path}; run the same command to go on.")
            raise
        finally:
            shown.close()
        learner.model().save(file)
        duel = _duel(job, learner, seed)
        duel.play(min(max(budget // 40, 200), 50_000), crew, None, progress)
    tables = {"checks": checkpoint.rows, "result": list(duel.results()), "verdict": [duel.verdict()]}
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


def _starting_bot(game: Game, start: BotLike) -> Bot:
    bot = bot_named(game, start)
    if bot.features:
        raise InputError(f"{bot.name} has features of your own, which a model cannot use")
    if not (bot.kind.has_weights or bot.model):
        raise InputError(f"training starts from heuristic, weights, expert or a model, not from {bot.name}")
    return bot


def _duel(job: Job, learner: "Learner", seed: int) -> Duel:
    bots = model_bot(job.game, learner.model().content, "trained"), job.bots[1]
    return Duel(replace(job, bots=bots * 2, recipe=replace(job.recipe, seed=seed)))


def _learn(
    learner: "Learner",
    last_step: int,
    checkpoint: Checkpoint,
    file: Path,
    job: Job,
    crew: Workers,
    threads: int,
    shown: Progress,
) -> None:
    measures = []
    with ThreadPoolExecutor(threads) as pool:
        while learner.steps < last_step:
            before = learner.deals
            measures.append(learner.step(last_step, pool))
            shown.advance(learner.deals - before)
            shown.refresh()
            if learner.steps % _STEPS_A_CHECK == 0 or learner.steps == last_step:
                duel = _duel(job, learner, learner.seed ^ _CHECKING_DEALS)
                duel.play(min(_PAIRS_A_CHECK, learner.deals), crew, None, False)
                lately = {str(name): mean for name, mean in pd.DataFrame(measures).mean().items()}
                checkpoint.rows += [{"deals": learner.deals, **row, **lately} for row in duel.results()]
                score = duel.score()
                shown.remark = f"; {score.estimate:+.2f} a deal ({score.low:+.2f} to {score.high:+.2f})"
            if learner.steps % _STEPS_A_CHECKPOINT == 0 or learner.steps == last_step:
                checkpoint.save(learner.steps, learner.state())
                learner.model().save(file)
                measures.clear()
