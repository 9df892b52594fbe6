"""The arena: bots play each other at duplicate, to find which is better and by how much."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from numbers import Real
from typing import Any

import pandas as pd

from analytics.contests.duel import Duel, duplicate_job
from analytics.contests.pairs import PairSums
from analytics.contests.ratings import ratings
from analytics.presentation.contests import arena_answer
from analytics.presentation.result import Result
from simulator.bots.kinds import Bot, BotLike, bot_named, with_distinct_names
from simulator.dataset.folder import Folder, Location
from simulator.errors import ClientError, InputError, whole_number
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.runs.job import HoldLike
from simulator.runs.placement import DEFAULT_LISTEN, DEFAULT_TIME_LIMIT, Placement, SchedulerLike
from simulator.runs.runner import check_folder
from simulator.runs.workers import Workers
from simulator.schema.options import RulesLike
from simulator.sql.conditions import WhereLike

log = logging.getLogger("paipu")


def arena(
    game: str,
    bots: Sequence[BotLike],
    *,
    pairs: int,
    matches: bool = False,
    tribute: bool = True,
    sequential: bool = False,
    margin: float = 0,
    seed: int = 0,
    level: str | int | None = None,
    rules: RulesLike = None,
    hold: HoldLike = None,
    where: WhereLike = None,
    leader: int | str | None = None,
    out: Location | None = None,
    workers: int | None = None,
    scheduler: SchedulerLike = None,
    listen: str = DEFAULT_LISTEN,
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: bool = True,
) -> Result:
    """Play every two of the bots against each other: each deal twice, with the teams swapped.

    Returns the tables `result`, `behaviour` and `verdict`; `ratings` and `cross_table` with three or more bots;
    and `faults` with remote clients, one of which cuts the run short. `n` counts pairs.
    `result` has the first bot's `win_rate`, `score` and `match_win_rate`, in which a draw is half a win. `behaviour`
    has each team's `bombs_per_deal`, `double_out_rate` and `pass_rate`.

    bots: two or more, each as in `simulator.simulate`.
    pairs: how many deals or matches each two of them play from both sides.
    matches: play pairs of whole matches.
    tribute: open each independent Guandan deal with the tribute of a drawn previous result.
    sequential: stop as soon as one bot is better, or the score is known to be within `margin` of 0.
    out: keep the games as a dataset, or with three or more bots as one in a subfolder for each pairing.
    where, leader: deal to order. Both are of a seat, which each bot holds in one deal of a pair.
    game, seed, level, rules, hold, workers, scheduler, listen, time_limit, progress: as in `simulator.simulate`.

    >>> tables = analytics.arena("paoyao", ["heuristic", "random"], pairs=50, progress=False)
    >>> tables["verdict"]["decision"].item()
    'better'
    """
    known = game_named(game)
    pairs = whole_number(Message("the number of pairs"), pairs)
    players = _players(known, bots)
    if isinstance(margin, bool) or not isinstance(margin, Real) or not float(margin) >= 0:
        raise InputError(Message("the margin must be a number, 0 or more, not {margin}", margin=repr(margin)))

    pairings = list(combinations(range(len(players)), 2))
    duels = []
    for first, second in pairings:
        job = duplicate_job(
            known,
            players[first],
            players[second],
            matches=matches,
            tribute=tribute,
            plays=out is not None,
            seed=seed,
            level=level,
            rules=rules,
            hold=hold,
            where=where,
            leader=leader,
        )
        duels.append(Duel(job, bool(sequential), float(margin), PairSums(keeps_scores=len(players) > 2)))
    folders = _folders(out, pairings)
    for duel, folder in zip(duels, folders, strict=True):
        if folder:
            check_folder(duel.job, 2 * pairs, folder, may_stop_early=sequential)

    faults = []
    placement = Placement(workers, scheduler, listen, time_limit)
    with Workers(placement, [duel.job for duel in duels], 2 * pairs) as pool:
        try:
            for duel, folder in zip(duels, folders, strict=True):
                duel.play(pairs, pool, folder, progress)
        except ClientError as error:
            log.warning("%s", ". ".join([str(error), *getattr(error, "__notes__", [])]))
            faults.append((error.client, error.fault, error.deal_id, error.seat))

    tables = {
        "result": pd.DataFrame(row for duel in duels for row in duel.results()),
        "behaviour": pd.DataFrame(row for duel in duels for row in duel.behaviour()),
        "verdict": pd.DataFrame(duel.verdict() for duel in duels),
    }
    if len(players) > 2:
        names = [bot.name for bot in players]
        scores = {pairing: duel.sums.scores() for pairing, duel in zip(pairings, duels, strict=True)}
        rated = ratings(names, scores, duels[0].job.rules.largest_score(), bool(sequential))
        tables = {"ratings": rated, **tables, "cross_table": _cross_table(names, duels)}
    if any(bot.kind.is_remote for bot in players):
        tables["faults"] = pd.DataFrame(faults, columns=["client", "fault", "deal_id", "seat"])
    return Result("arena", known.name, tables, (), answer=arena_answer)


def _players(game: Game, bots: Any) -> Sequence[Bot]:
    """The bots that a user listed, each under a name of its own."""
    is_list = isinstance(bots, Iterable) and not isinstance(bots, str | bytes | Mapping)
    listed = list(bots) if is_list else []
    if len(listed) < 2:
        raise InputError(Message("the arena needs a list of two or more bots"))
    return with_distinct_names([bot_named(game, bot) for bot in listed], even_twins=True)


def _folders(out: Location | None, pairings: list[tuple[int, int]]) -> list[Folder | None]:
    """Where each pairing keeps its games: nowhere, in `out`, or in a subfolder of it if there are several."""
    if out is None:
        return [None] * len(pairings)
    parent = Folder(out)
    if len(pairings) == 1:
        return [parent]
    names = [f"{first + 1}-against-{second + 1}" for first, second in pairings]
    if strangers := [name for name in parent.listing() if name not in names and not name.startswith(".")]:
        raise InputError(
            Message(
                "{folder} holds something else ({name}); name a new or empty folder",
                folder=str(parent),
                name=min(strangers),
            )
        )
    return [parent.subfolder(name) for name in names]


def _cross_table(names: list[str], duels: list[Duel]) -> pd.DataFrame:
    """Each row's mean score against each column. The intervals are in `result`."""
    scores = pd.DataFrame(float("nan"), index=pd.Index(names, name="score of"), columns=names)
    for duel in duels:
        first, second = (bot.name for bot in duel.job.bots[:2])
        scores.loc[first, second] = duel.score().estimate
        scores.loc[second, first] = 0 - duel.score().estimate  # A minus sign would make -0.0 of 0.
    return scores.reset_index()
