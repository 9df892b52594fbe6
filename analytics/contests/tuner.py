"""Tuning the heuristic's weights, or the parameters of a user's bot."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from numbers import Real

import numpy as np
import pandas as pd

from analytics.contests.duel import Duel, duplicate_job
from analytics.contests.search import POPULATION, Evolution, ParameterSearch, Search
from analytics.contests.tuned_file import TunedFile
from analytics.contests.tuning_log import TuningLog
from analytics.presentation.contests import tuning_answer
from analytics.presentation.result import Result
from analytics.stats.intervals import mean_interval
from simulator.bots.kinds import Bot, BotLike, bot_named, heuristic_bot, listed
from simulator.bots.parameters import parameter_values, parameters_of
from simulator.bots.weights import BASES, Weights
from simulator.errors import InputError, checked_seed, unknown, whole_number
from simulator.games import Game, game_named
from simulator.runs.job import Job
from simulator.runs.outcomes import TEAM_COUNTS
from simulator.runs.placement import Placement, SchedulerLike
from simulator.runs.progress import Progress
from simulator.runs.tasks import Result as TaskResult
from simulator.runs.tasks import Task
from simulator.runs.workers import Workers
from simulator.schema.options import RulesLike, plain_name

log = logging.getLogger("paipu")

DEFAULT_BUDGET = 3_000_000

_SELF = Bot("self", "heuristic")
_TUNING_DEALS = 1 << 62
"""Flipped in the seed, so that no arena with an everyday seed meets the deals that were tuned on."""

_CONCLUSIONS = {
    "better": "The tuned weights are better than the starting ones.",
    "worse": "Nothing was gained: the tuned weights are worse than the starting ones.",
    "undecided": "Nothing was gained in score that this many deals can show.",
}
_CONCLUSIONS_ON_PARAMETERS = _CONCLUSIONS | {
    "better": "The tuned parameters are better than the starting ones.",
    "worse": "Nothing was gained: the tuned parameters are worse than the starting ones.",
}


def tune(
    game: str,
    *,
    out: str | os.PathLike[str],
    start: BotLike = "heuristic",
    against: BotLike | Sequence[BotLike] | None = None,
    budget: int = DEFAULT_BUDGET,
    freeze: Sequence[str] = (),
    only: Sequence[str] = (),
    step: float | None = None,
    seed: int = 0,
    rules: RulesLike = None,
    workers: int | None = None,
    scheduler: SchedulerLike = None,
    progress: bool = True,
) -> Result:
    """Search for weights with a higher mean score, and write them to `out`. The same call resumes.

    Returns the tables `generations` (also logged beside `out`), `weights`, and the `result` and `verdict`
    of an arena match against the starting weights on other deals.

    start: `heuristic`, `zero`, a weights file or a mapping; or a bot of your own, whose parameters then
        take the place of weights.
    against: a bot or a pool, in which `self` is the search's current weights. By default the starting
        weights, or `greedy` where those are all zero.
    budget: the deals to play in the search.
    freeze, only: names or patterns, such as `bomb*`, of the weights to leave alone, or to tune alone.
    step: the first spread of the search, as a share of a typical weight, or of each parameter's size.
    game, seed, rules, workers, scheduler, progress: as in `simulator.simulate`.

    >>> tables = analytics.tune("paoyao", out="mine.toml", only=["bombing"], budget=640, progress=False)
    >>> tables["weights"].query("start != tuned")["feature"].tolist()
    ['bombing']
    """
    known, seed, placement = game_named(game), checked_seed(seed), Placement(workers, scheduler)
    if step is not None and (
        isinstance(step, bool) or not isinstance(step, Real) or not 0 < float(step) <= 100
    ):
        raise InputError(f"the step must be above 0 and at most 100, not {step!r}")
    step = None if step is None else float(step)
    first = _starting_bot(known, start)
    values, pool = first.weights or first.parameters or {}, _pool(known, against, first)
    file = TunedFile(out, known, first, ", ".join(bot.name for bot in pool), seed)
    free = _free_names(values, freeze, only, "weight" if first.weights else "parameter")
    budget = whole_number("the budget", budget, 2 * POPULATION * len(pool))
    pairs = min(max(budget // (2 * POPULATION * 25 * len(pool)), 1), 300 // len(pool) + 1)
    generations = budget // (2 * POPULATION * pairs * len(pool))

    final = duplicate_job(known, replace(first, name="tuned"), first, seed=seed, rules=rules)
    training = replace(final, recipe=replace(final.recipe, seed=seed ^ _TUNING_DEALS))
    run = {"game": known.name, "engine_version": known.engine_version, "seed": seed, "step": step}
    run |= {"rules": final.recipe.rules, "start": values, "digest": first.digest, "free": free}
    run |= {"against": [bot.described() for bot in pool], "pairs_per_candidate": pairs}
    history = TuningLog(file.path, run)
    search = _resumed_search(first, history, file)
    if file.lacks_its_bot:
        log.warning(
            'The bot is in no file that can be loaded, so %s will need a line bot = "FILE.py:name".', out
        )

    jobs = [final, *(replace(final, bots=(bot,) * 4) for bot in pool if bot is not _SELF)]
    with Workers(placement, jobs) as crew:
        _search(search, history, generations, _Trial(training, pool, pairs, crew), progress)
        file.write(search.best(), history.rows[-1]["deals"])
        best = values | search.best()
        duel = Duel(replace(final, bots=(_with_values(first, "tuned", best), first) * 2))
        duel.play(min(max(budget // 40, 200), 100_000), crew, None, progress)

    verdict, conclusions = duel.verdict(), _CONCLUSIONS if first.weights else _CONCLUSIONS_ON_PARAMETERS
    tables = {
        "generations": pd.DataFrame(history.rows),
        "weights": pd.DataFrame({"feature": list(best), "start": values.values(), "tuned": best.values()}),
        "result": pd.DataFrame(duel.results()),
        "verdict": pd.DataFrame([verdict | {"conclusion": conclusions[verdict["decision"]]}]),
    }
    return Result("tuning", known.name, tables, (), answer=tuning_answer)


def _starting_bot(game: Game, start: BotLike) -> Bot:
    if isinstance(start, str) and plain_name(start) in BASES:
        return heuristic_bot(game, start, "start")
    bot = bot_named(game, start)
    if bot.kind.has_weights:
        return replace(bot, name="start")
    if bot.kind.is_built_in or bot.kind.is_remote:
        raise InputError(
            f"the bot {bot.name} has nothing to tune; start from weights, or from a bot of your own"
            + ("; paipu train goes on with a model" if bot.model else "")
        )
    if not (values := parameter_values(bot.own_object(), bot.parameters or {})):
        raise InputError(
            f"the bot {bot.name} has no parameters; give it arguments whose defaults are numbers"
        )
    return _with_values(bot, "start", values)


def _with_values(bot: Bot, name: str, values: Weights) -> Bot:
    if bot.kind.has_weights:
        return replace(bot, name=name, weights=values)
    return replace(bot, name=name, parameters=values)


def _resumed_search(first: Bot, history: TuningLog, file: TunedFile) -> Evolution:
    start, free, step, seed = (history.settings[name] for name in ("start", "free", "step", "seed"))
    if first.kind.has_weights:
        search: Evolution = Search(start, free, step, seed)
    else:
        search = ParameterSearch(start, free, step, seed, parameters_of(first.own_object()))
    for row in history.rows:
        search.propose()
        search.learn(row["scores"])
        file.may_hold(search.best(), row["deals"])
    file.check_unedited()
    if history.rows:
        log.warning("going on from the %d generations in %s", len(history.rows), history.path)
    return search


class _Trial:
    """Plays a generation's candidates on the same deals, which no other generation sees."""

    def __init__(self, job: Job, pool: list[Bot], pairs: int, workers: Workers) -> None:
        self._job, self._pool, self._pairs, self._workers = job, pool, pairs, workers
        self.deals = 2 * pairs * len(pool) * POPULATION

    def scores(
        self, generation: int, candidates: list[Weights], centre: Weights, progress: Progress
    ) -> np.ndarray:
        """The mean score of each candidate in each pair."""
        size, tasks, tuned = 2 * self._pairs, [], self._job.bots[0]
        first_unit = generation * size * len(self._pool)
        for index, opponent in enumerate(self._pool):
            rival = _with_values(tuned, _SELF.name, centre) if opponent is _SELF else opponent
            start = first_unit + index * size
            for label, weights in enumerate(candidates):
                job = replace(self._job, bots=(_with_values(tuned, "candidate", weights), rival) * 2)
                tasks.append(Task(job, start, start + size, wants_outcomes=True, label=label))
        scores = np.zeros((len(candidates), size * len(self._pool)))

        def receive(result: TaskResult) -> None:
            if result.outcomes is not None:
                units = slice(result.start - first_unit, result.stop - first_unit)
                scores[result.label, units] = result.outcomes[:, 0, TEAM_COUNTS.index("score")]

        self._workers.run(tasks, receive, progress)
        return (scores[:, 0::2] - scores[:, 1::2]) / 2


def _search(search: Evolution, history: TuningLog, generations: int, trial: _Trial, shown: bool) -> None:
    progress = Progress(generations * trial.deals, "deals", done=len(history.rows) * trial.deals, shown=shown)
    try:
        for generation in range(len(history.rows), generations):
            scores = trial.scores(generation, search.propose(), search.centre, progress)
            by_candidate, by_pair = scores.mean(axis=1).tolist(), scores.mean(axis=0)
            search.learn(by_candidate)
            mean = mean_interval(len(by_pair), float(by_pair.sum()), float(by_pair @ by_pair))
            row = {"generation": generation, "deals": (generation + 1) * trial.deals, **mean._asdict()}
            history.append(row | {"n": len(by_pair), "scores": by_candidate, "weights": search.centre})
            progress.remark = f"; generation {generation + 1} scored {mean.estimate:+.2f}"
    except BaseException as error:
        if history.rows:
            error.add_note(
                f"{len(history.rows)} generations are kept in {history.path}; run the same command to go on."
            )
        raise
    progress.close()


def _pool(game: Game, against: BotLike | Sequence[BotLike] | None, start: Bot) -> list[Bot]:
    if against is None:
        return [
            start if start.parameters or any((start.weights or {}).values()) else bot_named(game, "greedy")
        ]
    pool = [
        _SELF if isinstance(one, str) and plain_name(one) == "self" else bot_named(game, one)
        for one in listed(against)
    ]
    if not pool:
        raise InputError("name at least one bot to tune against")
    return pool


def _free_names(weights: Weights, freeze: Sequence[str], only: Sequence[str], what: str) -> list[str]:
    def named(patterns: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for given in listed(() if patterns is None else patterns):
            if not isinstance(given, str):
                raise InputError(f"`freeze` and `only` take names or patterns as text, not {given!r}")
            for pattern in given.split(","):
                names = [name for name in weights if fnmatchcase(plain_name(name), plain_name(pattern))]
                if not names:
                    raise unknown(what, pattern, weights)
                found.update(names)
        return found

    chosen = (named(only) or set(weights)) - named(freeze)
    if not chosen:
        raise InputError("everything is frozen, so there is nothing to tune")
    return [name for name in weights if name in chosen]
