"""`train`: a run of self-play, with its checks, checkpoints and last match."""

import logging
import math
import os
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from analytics.contests.duel import Duel, duplicate_job
from analytics.presentation.contests import arena_answer
from analytics.presentation.result import Result
from analytics.training.checkpoint import Checkpoint
from simulator.bots.kinds import Bot, BotLike, bot_named, model_bot
from simulator.cores import thread_pool, worker_count
from simulator.errors import InputError, checked_seed, whole_number
from simulator.files.atomic import check_replaceable
from simulator.files.checksums import remember_written
from simulator.files.names import check_ending
from simulator.games import Game, game_named
from simulator.language import Message, say
from simulator.rules.settings import rules_of_independent_deals
from simulator.runs.job import Job
from simulator.runs.placement import Placement
from simulator.runs.progress import Progress
from simulator.runs.workers import Workers
from simulator.schema.options import RulesLike

if TYPE_CHECKING:
    from analytics.training.learner import Learner, Measures

log = logging.getLogger("paipu")

DEFAULT_BUDGET = 400_000
_STEPS_PER_CHECKPOINT = 100
_STEPS_PER_CHECK = 500
_MOST_PAIRS_PER_CHECK = 2500
_CHECKING_SEED_BITS = 3 << 60
"""Flipped in the seed of the checks, so that the last match meets none of their deals."""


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
) -> Result:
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
    known = game_named(game)
    seed = checked_seed(seed)
    budget = whole_number(Message("the budget"), budget)
    house_rules = rules_of_independent_deals(known, rules)
    threads = worker_count(workers)
    starting_bot = _starting_bot(known, start)
    file = _model_file(out)
    if not find_spec("torch"):
        raise InputError(
            Message('training needs PyTorch: install paipu with its extra, as in pip install ".[train]"')
        )
    from analytics.training.learner import DEALS_PER_STEP, Learner, one_torch_thread

    settings = {
        "game": known.name,
        "engine_version": known.engine_version,
        "seed": seed,
        "rules": house_rules.as_dict(),
        "start": starting_bot.described() | {"name": None},
    }
    checkpoint = Checkpoint(file, settings)
    last_step = math.ceil(budget / DEALS_PER_STEP)
    if checkpoint.steps > last_step:
        raise InputError(
            Message(
                "{out} has learnt from {n:,} deals already; give a larger budget, or name a new file",
                out=out,
                n=checkpoint.steps * DEALS_PER_STEP,
            )
        )
    learner = Learner(known, house_rules, seed, starting_bot)
    if state := checkpoint.saved_state(like=learner.state()):
        learner.restore(state, checkpoint.steps)
        log.warning(say("going on from the {n:,} deals in {path}", n=learner.deals, path=checkpoint.path))
        # The run may have begun on another machine, and its checkpoint shows which model it wrote.
        remember_written(Message("a model"), learner.model().content)
    check_replaceable(file, Message("a model"))

    job = duplicate_job(known, starting_bot, starting_bot, seed=seed, rules=rules)
    with one_torch_thread(), Workers(Placement(threads, None), [job]) as match_workers:
        run = _TrainingRun(learner, checkpoint, file, job, match_workers)
        bar = Progress(last_step * DEALS_PER_STEP, "deals", done=learner.deals, shown=progress)
        try:
            run.learn(last_step, threads, bar)
        except BaseException as error:
            if checkpoint.steps:
                error.add_note(
                    say("The run is kept in {path}; run the same command to go on.", path=checkpoint.path)
                )
            raise
        finally:
            bar.close()
        learner.model().save(file)
        last_match = run.play_the_start(min(max(budget // 40, 200), 50_000), seed, progress)
    tables = {
        "checks": checkpoint.rows,
        "result": list(last_match.results()),
        "verdict": [last_match.verdict()],
    }
    frames = {name: pd.DataFrame(rows) for name, rows in tables.items()}
    return Result("training", known.name, frames, (), answer=arena_answer)


def _starting_bot(game: Game, start: BotLike) -> Bot:
    bot = bot_named(game, start)
    if bot.features:
        raise InputError(Message("{bot} has features of your own, which a model cannot use", bot=bot.name))
    if not (bot.kind.has_weights or bot.model):
        raise InputError(
            Message(
                "training starts from heuristic, weights, expert or a model, not from {bot}", bot=bot.name
            )
        )
    return bot


def _model_file(out: str | os.PathLike[str]) -> Path:
    check_ending(out, ".npz")
    file = Path(out).expanduser()
    if file.suffix.lower() != ".npz" or file.is_dir():
        raise InputError(Message("a model needs the name of a file that ends in .npz, not {out}", out=out))
    return file


@dataclass
class _TrainingRun:
    """A learner with its files, and the `job` and `workers` of its matches against the starting bot."""

    learner: "Learner"
    checkpoint: Checkpoint
    file: Path
    job: Job
    workers: Workers

    def learn(self, last_step: int, threads: int, bar: Progress) -> None:
        """Take steps up to `last_step`. Now and then check the model's strength, and save it."""
        learner = self.learner
        recent: list[Measures] = []
        with thread_pool(threads) as pool:
            while learner.steps < last_step:
                deals_before = learner.deals
                recent.append(learner.step(last_step, pool))
                bar.advance(learner.deals - deals_before)
                bar.refresh()
                is_last = learner.steps == last_step
                if is_last or learner.steps % _STEPS_PER_CHECK == 0:
                    bar.remark = self._check(recent)
                if is_last or learner.steps % _STEPS_PER_CHECKPOINT == 0:
                    self.checkpoint.save(learner.steps, learner.state())
                    learner.model().save(self.file)
                    recent.clear()

    def play_the_start(self, pairs: int, seed: int, progress: bool) -> Duel:
        """Play the model as it stands against the starting bot."""
        trained = model_bot(self.job.game, self.learner.model().content, "trained")
        bots = (trained, self.job.bots[1]) * 2
        duel = Duel(replace(self.job, bots=bots, recipe=replace(self.job.recipe, seed=seed)))
        duel.play(pairs, self.workers, None, progress)
        return duel

    def _check(self, recent: "list[Measures]") -> str:
        """Log a match against the start, with the means of the `recent` steps. Returns a remark for the bar."""
        deals = self.learner.deals
        seed = self.learner.seed ^ _CHECKING_SEED_BITS
        duel = self.play_the_start(min(_MOST_PAIRS_PER_CHECK, deals), seed, progress=False)
        means = {str(name): mean for name, mean in pd.DataFrame(recent).mean().items()}
        self.checkpoint.rows += [{"deals": deals, **row, **means} for row in duel.results()]
        score = duel.score()
        return say(
            "; {estimate:+.2f} a deal ({low:+.2f} to {high:+.2f})",
            estimate=score.estimate,
            low=score.low,
            high=score.high,
        )
