"""Tuning the heuristic's weights, or the parameters of a user's bot."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from numbers import Real

import pandas as pd

from analytics.contests.candidates import OBJECTIVES, SELF, Scorer, with_values
from analytics.contests.closing_test import ClosingTest, closing_test
from analytics.contests.duel import duplicate_job
from analytics.contests.search import POPULATION, Evolution, ParameterSearch, WeightSearch
from analytics.contests.tuned_file import TunedFile
from analytics.contests.tuning_log import TuningLog
from analytics.presentation.contests import tuning_answer
from analytics.presentation.result import Result
from analytics.stats.intervals import mean_interval
from simulator.bots.kinds import Bot, BotLike, as_list, bot_named, heuristic_bot
from simulator.bots.parameters import parameter_values, parameters_of
from simulator.bots.weights import BASES, Weights
from simulator.errors import InputError, checked_seed, unknown, whole_number
from simulator.games import Game, game_named
from simulator.language import Message, say, say_count
from simulator.runs.job import Job
from simulator.runs.placement import Placement, SchedulerLike
from simulator.runs.progress import Progress
from simulator.runs.workers import Workers
from simulator.schema.options import RulesLike, plain_name

log = logging.getLogger("paipu")

DEFAULT_BUDGET = 3_000_000

# Flipped in the seed, so that the search, its closing test and an arena with an everyday seed share no deal.
_SEARCH_DEALS = 1 << 62
_TEST_DEALS = 1 << 61

_FEWEST_GENERATIONS = 25
"""A small budget goes to generations before it goes to more pairs."""
_MOST_PAIRS = 300
"""About so many pairs tell a generation's candidates apart well enough."""

_CONCLUSIONS = {
    "better": "The tuned {} are better than the starting ones.",
    "worse": "Nothing was gained: the tuned {} are worse than the starting ones.",
    "undecided": "Nothing was gained that this many deals can show.",
}


def tune(
    game: str,
    *,
    out: str | os.PathLike[str],
    start: BotLike = "heuristic",
    against: BotLike | Sequence[BotLike] | None = None,
    objective: str = "score",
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
    """Search for better weights. `out` gets them if fresh deals show a gain, and otherwise the start.

    Returns the tables `generations` (also logged beside `out`), `weights`, the `gain` over the start with its
    `verdict`, and the `result` of an arena match against the start. The same call resumes, and one with a
    larger budget goes on.

    start: `heuristic`, `zero`, a weights file or a mapping; or a bot of your own, whose parameters then
        take the place of weights.
    against: a bot or a pool, in which `self` is the search's current weights. By default the starting
        weights, or `greedy` where those are all zero.
    objective: what to raise: the mean `score`, or the `win_rate`.
    budget: the deals to play in the search.
    freeze, only: names or patterns, such as `bomb*`, of the weights to leave alone, or to tune alone.
    step: the first spread of the search, as a share of a typical weight, or of each parameter's size.
    game, seed, rules, workers, scheduler, progress: as in `simulator.simulate`.

    >>> tables = analytics.tune("paoyao", out="mine.toml", only=["bombing"], budget=640, progress=False)
    >>> tables["weights"].query("start != tuned")["feature"].tolist()
    ['bombing']
    """
    known = game_named(game)
    seed = checked_seed(seed)
    placement = Placement(workers, scheduler)
    step = _checked_step(step)
    objective = _checked_objective(objective)
    first = _starting_bot(known, start)
    values = first.weights or first.parameters or {}
    opponents = _opponents(known, against, first)
    file = TunedFile(out, known, first, ", ".join(bot.name for bot in opponents), objective, seed)
    free = _free_names(values, freeze, only, Message("weight") if first.weights else Message("parameter"))

    # Each candidate plays the same number of pairs against each opponent.
    deals_per_pair = 2 * POPULATION * len(opponents)
    budget = whole_number(Message("the budget"), budget, deals_per_pair)
    pairs = max(budget // (deals_per_pair * _FEWEST_GENERATIONS), 1)
    pairs = min(pairs, _MOST_PAIRS // len(opponents) + 1)

    job = duplicate_job(known, first, first, seed=seed, rules=rules)
    settings = {
        "game": known.name,
        "engine_version": known.engine_version,
        "seed": seed,
        "step": step,
        "rules": job.recipe.rules,
        "start": values,
        "digest": first.digest,
        "free": free,
        "against": [bot.described() for bot in opponents],
        "objective": objective,
    }
    history = TuningLog(file.path, settings)
    search = _resumed_search(first, history, file)
    if file.lacks_its_bot:
        log.warning(
            "%s",
            say(
                'The bot is in no file that can be loaded, so {file} will need a line bot = "FILE.py:name".',
                file=out,
            ),
        )

    jobs = [job, *(replace(job, bots=(bot,) * 4) for bot in opponents if bot is not SELF)]
    with Workers(placement, jobs) as pool:
        scorer = Scorer(_with_seed(job, seed ^ _SEARCH_DEALS), opponents, objective, pairs, pool)
        _run_search(search, history, budget, scorer, progress)
        best = values | search.best()
        # A run that goes on is tested on deals that no earlier verdict has seen.
        test_job = _with_seed(job, seed ^ _TEST_DEALS ^ (history.deals << 24))
        budget = max(budget, history.deals)
        test = closing_test(test_job, best, opponents, objective, budget, pool, progress)
    is_better = test.decision == "better"
    file.write(search.best() if is_better else None, history.deals)

    weights = {"feature": list(best), "start": values.values(), "tuned": best.values()}
    tables = {
        "generations": pd.DataFrame(history.rows),
        "weights": pd.DataFrame(weights),
        "result": pd.DataFrame(test.duel.results()),
        "gain": test.gain_table().assign(against=", ".join(bot.name for bot in opponents)),
        "verdict": _verdict_table(test, "weights" if first.weights else "parameters", budget),
    }
    answer = partial(tuning_answer, file=str(file.path), log=str(history.path))
    return Result("tuning", known.name, tables, (), answer=answer)


def _verdict_table(test: ClosingTest, tuned: str, budget: int) -> pd.DataFrame:
    """The table `verdict`. `tuned` names the kind of values."""
    is_better = test.decision == "better"
    row = test.duel.verdict() | {
        "decision": test.decision,
        "conclusion": _CONCLUSIONS[test.decision].format(tuned),
        "written": "tuned" if is_better else "start",
        "gain_sought": None if is_better else test.gain_sought,
        "budget_to_settle": None if is_better else test.budget_to_settle(budget),
    }
    return pd.DataFrame([row]).astype({"gain_sought": float, "budget_to_settle": "Int64"})


def _with_seed(job: Job, seed: int) -> Job:
    return replace(job, recipe=replace(job.recipe, seed=seed))


def _checked_objective(objective: object) -> str:
    name = plain_name(objective)
    if name not in OBJECTIVES:
        raise unknown(Message("objective"), objective, OBJECTIVES)
    return name


def _checked_step(step: object) -> float | None:
    if step is None:
        return None
    if isinstance(step, bool) or not isinstance(step, Real) or not 0 < float(step) <= 100:
        raise InputError(Message("the step must be above 0 and at most 100, not {step}", step=repr(step)))
    return float(step)


def _starting_bot(game: Game, start: BotLike) -> Bot:
    """The bot to start from, named `start`, with its weights or the values of all its parameters."""
    if isinstance(start, str) and plain_name(start) in BASES:
        return heuristic_bot(game, start, "start")
    bot = bot_named(game, start)
    if bot.kind.has_weights:
        return replace(bot, name="start")
    if bot.kind.is_built_in or bot.kind.is_remote:
        reason = Message(
            "the bot {name} has nothing to tune; start from weights, or from a bot of your own", name=bot.name
        )
        raise InputError(
            Message("{reason}; paipu train goes on with a model", reason=reason) if bot.model else reason
        )
    values = parameter_values(bot.own_object(), bot.parameters or {})
    if not values:
        raise InputError(
            Message(
                "the bot {name} has no parameters; give it arguments whose defaults are numbers",
                name=bot.name,
            )
        )
    return with_values(bot, "start", values)


def _opponents(game: Game, against: BotLike | Sequence[BotLike] | None, start: Bot) -> list[Bot]:
    """The bots to tune against. By default that is the start, unless its weights are all zero."""
    if against is None:
        can_play = start.parameters or any((start.weights or {}).values())
        return [start if can_play else bot_named(game, "greedy")]
    opponents = [
        SELF if isinstance(one, str) and plain_name(one) == "self" else bot_named(game, one)
        for one in as_list(against)
    ]
    if not opponents:
        raise InputError(Message("name at least one bot to tune against"))
    return opponents


def _free_names(values: Weights, freeze: Sequence[str], only: Sequence[str], what: str) -> list[str]:
    """The names of the values that the search may change, in their own order."""
    chosen = (_matching(values, only, what) or set(values)) - _matching(values, freeze, what)
    if not chosen:
        raise InputError(Message("everything is frozen, so there is nothing to tune"))
    return [name for name in values if name in chosen]


def _matching(values: Weights, patterns: Sequence[str] | None, what: str) -> set[str]:
    """The names that fit any of the patterns, each of which must fit one."""
    found: set[str] = set()
    for given in as_list(() if patterns is None else patterns):
        if not isinstance(given, str):
            raise InputError(
                Message("`freeze` and `only` take names or patterns as text, not {given}", given=repr(given))
            )
        for pattern in given.split(","):
            names = [name for name in values if fnmatchcase(plain_name(name), plain_name(pattern))]
            if not names:
                raise unknown(what, pattern, values)
            found.update(names)
    return found


def _resumed_search(first: Bot, history: TuningLog, file: TunedFile) -> Evolution:
    """A new search, taken through the generations that the log holds."""
    start, free, step, seed = (history.settings[name] for name in ("start", "free", "step", "seed"))
    if first.kind.has_weights:
        search: Evolution = WeightSearch(start, free, step, seed)
    else:
        search = ParameterSearch(start, free, step, seed, parameters_of(first.own_object()))
    for row in history.rows:
        search.propose()
        search.learn(row["scores"])
        row["tuned"] = search.best()  # The logs of earlier releases lack it.
        file.may_hold(row["tuned"], row["deals"])
    file.check_unedited()
    if history.rows:
        log.warning(
            "%s", say("going on from generation {n:,} in {path}", n=len(history.rows), path=history.path)
        )
    return search


def _run_search(search: Evolution, history: TuningLog, budget: int, scorer: Scorer, shown: bool) -> None:
    """Play and log as many more generations as the budget allows. Each gets deals that no other sees."""
    deals_per_generation = POPULATION * scorer.deals
    generations = max(budget - history.deals, 0) // deals_per_generation
    total = history.deals + generations * deals_per_generation
    progress = Progress(total, "deals", done=history.deals, shown=shown)
    try:
        for generation in range(len(history.rows), len(history.rows) + generations):
            scores = scorer.scores(history.deals // POPULATION, search.propose(), search.centre, progress)
            by_candidate = scores.mean(axis=1).tolist()
            by_pair = scores.mean(axis=0)
            search.learn(by_candidate)
            mean = mean_interval(len(by_pair), float(by_pair.sum()), float(by_pair @ by_pair))
            history.append(
                {
                    "generation": generation,
                    "deals": history.deals + deals_per_generation,
                    **mean._asdict(),
                    "n": len(by_pair),
                    "scores": by_candidate,
                    "weights": search.centre,
                    "tuned": search.best(),
                }
            )
            progress.remark = say(
                "; generation {n} scored {score:+.2f}", n=generation + 1, score=mean.estimate
            )
    except BaseException as error:
        if history.rows:
            error.add_note(
                say_count(
                    "{n} generation is kept in {path}; run the same command to go on.",
                    "{n} generations are kept in {path}; run the same command to go on.",
                    len(history.rows),
                    path=history.path,
                )
            )
        raise
    progress.close()
