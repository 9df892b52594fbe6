"""Playing a dataset's deals again, under other rules or by other bots."""

import shutil
import tempfile
import warnings
from collections.abc import Callable

import numpy as np

from analytics.dataset import Dataset, one_dataset
from analytics.stats.samples import drawn
from analytics.studies.queries import question_sql
from simulator.bots.kinds import BotsLike
from simulator.cards import SEATS
from simulator.cards.names import joined
from simulator.dataset.folder import Folder, Location
from simulator.errors import InputError
from simulator.language import Message, said
from simulator.runs.placement import Placement, SchedulerLike
from simulator.runs.replays import as_script, play_again, replay_job
from simulator.schema.options import RulesLike

_LACKS = {
    "hands": Message("all four hands"),
    "level": Message("the level"),
    "tribute": Message("who owes tribute"),
    "leader": Message("who led"),
}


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
        script, lacking = _chosen_setups(dataset, where, "" if sample is None else drawn(sample, seed))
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


def setups_of(run: Dataset, where: str | None, sampling: str) -> np.ndarray:
    """The kernels' setups for the deals that meet a condition and can be played."""
    return _chosen_setups(run, where, sampling)[0]


def _chosen_setups(run: Dataset, where: str | None, sampling: str) -> tuple[np.ndarray, str]:
    """The kernels' setups for the deals that meet a condition, and why any of those cannot be played.

    `sampling` ends the query that chooses among the deals that can.
    """
    hands = run.source.stored_sql("hands")
    connection = run.connection.cursor()
    try:
        # In a notebook DuckDB's bar is a widget, which a saved copy cannot show.
        connection.execute("set enable_progress_bar = false")
        wanted = f"from deals where (\n{where or 'true'}\n)"
        counts = {}
        if run.source.recipe.kind == "imported":
            connection.execute(f"create temp table wanted as {_with_what_is_lacking(run, wanted)}")
            counts = dict(connection.sql("select lacking, count(*) from wanted group by all").fetchall())
            wanted = "from wanted where lacking is null"
        connection.execute(f"create temp table chosen as from ({wanted}) {sampling}")
        deals = connection.sql("from chosen order by deal_id").fetchnumpy()
        masks = connection.sql(
            f"select held_once, held_twice from {hands} semi join chosen using (deal_id) order by deal_id, seat"
        ).fetchnumpy()
    finally:
        connection.interrupt()  # After Ctrl-C, closing would wait for the query.
        connection.close()

    reasons = [
        Message("the records do not say {what} (missing: {count:,})", what=what, count=counts[name])
        for name, what in _LACKS.items()
        if name in counts
    ]
    lacking = joined("; ", reasons) if reasons else ""
    if not len(deals["deal_id"]):
        return np.zeros(0, run.source.game.engine.layouts.SETUP), lacking
    return as_script(run.source.game, deals, masks), lacking


def _with_what_is_lacking(run: Dataset, deals: str) -> str:
    """A query of imported deals with a column `lacking`: the first thing that playing one takes and it has not."""
    game = run.source.game
    all_hands = f"select deal_id from {run.source.stored_sql('hands')} group by all having count(*) = {SEATS}"
    lacks = {"hands": f"deal_id not in ({all_hands})"}
    if game.has_tribute:
        completed = question_sql(game, "previous_orders")
        deals = f"from ({completed}\n) semi join ({deals}) using (deal_id)"
        lacks |= {"level": "level is null", "tribute": "not knows_who_pays_whom"}
    lacks["leader"] = "leader is null"
    cases = " ".join(f"when {condition} then '{name}'" for name, condition in lacks.items())
    return f"select *, case {cases} end as lacking from ({deals})"
