"""Playing a dataset's deals again, under other rules or by other bots."""

import shutil
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import replace

from analytics.dataset import Dataset, one_dataset
from analytics.playable_deals import playable_setups
from analytics.stats.samples import drawn
from analytics.stored_deals import stored_standing
from simulator.bots.kinds import BotsLike
from simulator.dataset.folder import Folder, Location
from simulator.errors import InputError
from simulator.language import Message, said
from simulator.referee.standing import Standing
from simulator.runs.placement import Placement, SchedulerLike
from simulator.runs.replays import play_again, replay_job
from simulator.schema.options import RulesLike
from simulator.sql.conditions import condition_text


class NothingToReplay(InputError):
    """Deals were chosen, but the records of all of them lack something that playing them takes."""


def replay(
    run: Dataset | Location,
    *,
    rules: RulesLike = None,
    bots: BotsLike = None,
    where: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    snow: str | None = None,
    plays: bool = False,
    out: Location | None = None,
    workers: int | None = None,
    scheduler: SchedulerLike = None,
    progress: bool = False,
) -> Dataset:
    """Play the deals of `run` again, each by itself, and open the result. Join the two on `deal_id`.

    A deal keeps its cards, level, previous result and the bots' random numbers, so with no change it plays
    out the same, unless another version of the engine made it. An imported deal needs its four hands, its
    leader, and in Guandan its level and who owes tribute. A warning counts the deals that lack one, and it is
    an error if all do.

    rules: options to lay over the dataset's own.
    bots: by default the dataset's, if they are built-in ones.
    where: an SQL condition on the `deals` view.
    sample, seed: play only so many deals, drawn uniformly. The same seed draws the same ones.
    snow: `always` or `never`, in the place of the bots' choice, or `bots`. By default as in the dataset.
    plays: whether to write every turn.
    out: where to keep the result. By default it lasts as long as the object that is returned.
    workers, scheduler, progress: as in `simulator.simulate`.

    >>> run = simulator.simulate("paoyao", deals=20, bots="greedy", out="played", progress=False)
    >>> analytics.replay(run, bots="random", sample=5).sql("select count(*) from deals").fetchall()
    [(5,)]
    """
    return replay_noting(
        run,
        _warn,
        rules=rules,
        bots=bots,
        where=where,
        sample=sample,
        seed=seed,
        snow=snow,
        plays=plays,
        out=out,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )


def _warn(note: str) -> None:
    warnings.warn(said(note), stacklevel=4)


def replay_noting(
    run: Dataset | Location,
    note: Callable[[str], None],
    *,
    rules: RulesLike = None,
    bots: BotsLike = None,
    where: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    snow: str | None = None,
    plays: bool = False,
    out: Location | None = None,
    workers: int | None = None,
    scheduler: SchedulerLike = None,
    progress: bool = False,
) -> Dataset:
    """Do what `replay` does, and hand its warnings to `note`."""
    if not isinstance(where, str | None):
        raise InputError(Message("where is an SQL condition as text, not {kind}", kind=type(where).__name__))
    with one_dataset(run, workers) as dataset:
        if "deals" not in dataset.tables:
            raise InputError(Message("a replay needs a dataset of played deals; make it with paipu simulate"))
        source = dataset.source
        job = replay_job(source.recipe, rules, bots, snow, plays, source.folder)
        condition = None
        if where:
            condition, _ = dataset.rank_aware.expression(condition_text(where), source.game.tables["deals"])
        script, lacking = playable_setups(dataset, condition, "" if sample is None else drawn(sample, seed))
        if any(bot.kind.is_coach for bot in job.bots):
            job = replace(job, standings=_standings(dataset, script["deal_id"].tolist()))
    if lacking and not len(script):
        raise NothingToReplay(Message("no deal can be played again, as {lacking}", lacking=lacking))
    if lacking:
        note(Message("Some deals are not played again, as {lacking}", lacking=lacking))
    elif not len(script):
        note(Message("The replay is empty, as the dataset has no deal that was asked for"))
    if not source.has_same_engine:
        note(
            Message(
                "The deals may play out differently: they were made by version {old} of the engine, and this is"
                " {new}",
                old=source.recipe.engine_version,
                new=job.recipe.engine_version,
            )
        )

    placement = Placement(workers, scheduler)
    if out is not None:
        play_again(job, script, Folder(out), placement, progress)
        return Dataset([out], workers=workers)
    temporary = tempfile.mkdtemp(prefix="paipu-replay-")
    try:
        play_again(job, script, Folder(temporary), placement, progress)
        result = Dataset([temporary], workers=workers)
    except BaseException:
        shutil.rmtree(temporary, ignore_errors=True)
        raise
    result.database.adopt(temporary)
    return result


def _standings(run: Dataset, deal_ids: list[int]) -> dict[int, Standing]:
    """How the match stood before each of these deals."""
    with run.querying():
        deals = run.connection.sql("from deals where deal_id in (select unnest($1))", params=[deal_ids])
        rows = deals.to_arrow_table().to_pylist()
        return {deal["deal_id"]: stored_standing(run.source, run.connection, deal) for deal in rows}
