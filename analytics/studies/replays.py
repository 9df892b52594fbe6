"""What if these deals had been played under other rules, or by other bots?"""

import shutil
import tempfile
import warnings

import duckdb
import numpy as np

from analytics.dataset import Dataset, one_dataset
from analytics.stats.samples import drawn
from analytics.studies.sql_files import question_sql
from simulator.bots.kinds import BotsLike
from simulator.dataset.folder import Folder, Location
from simulator.errors import InputError
from simulator.games import Game, game_named
from simulator.runs.placement import Placement, SchedulerLike
from simulator.runs.replays import as_script, play_again, replay_job
from simulator.schema.options import RulesLike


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
    out the same. A warning says if another version of the engine made the dataset, or if a record's
    tribute cannot be set up.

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
    if not isinstance(where, str | None):
        raise InputError(f"where is an SQL condition as text, not {type(where).__name__}")
    with one_dataset(run, workers) as dataset:
        if "deals" not in dataset.tables:
            raise InputError("a replay needs a dataset of played deals; make it with paipu simulate")
        source = dataset.source.recipe
        job = replay_job(source, rules, bots, snow, plays, dataset.source.folder)
        script = setups_of(dataset, where, "" if sample is None else drawn(sample, seed))
    if not dataset.source.has_same_engine:
        versions = f"version {source.engine_version} of the engine, and this is {job.recipe.engine_version}"
        warnings.warn(f"the deals may play out differently: they were made by {versions}", stacklevel=2)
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
    hands = run.source.stored_sql("hands")
    # A record may hold results alone or only some hands, and then there is nothing to play.
    is_imported = run.source.recipe.kind == "imported"
    dealt = (
        f"and deal_id in (select deal_id from {hands} group by all having count(*) = 4)"
        if is_imported
        else ""
    )
    wanted = f"from deals where (\n{where or 'true'}\n) {dealt}"
    game, connection = game_named(run.game), run.connection.cursor()
    try:
        if is_imported and game.has_tribute:
            wanted = _with_previous_orders(connection, game, wanted)
        connection.execute(f"create temp table chosen as from ({wanted}) where leader is not null {sampling}")
        deals = connection.sql("from chosen order by deal_id").fetchnumpy()
        masks = connection.sql(
            f"select held_once, held_twice from {hands} semi join chosen using (deal_id) order by deal_id, seat"
        ).fetchnumpy()
    finally:
        connection.interrupt()  # After Ctrl-C, closing would wait for the query.
        connection.close()
    if not len(deals["deal_id"]):
        return np.zeros(0, game.engine.layouts.SETUP)
    return as_script(game, deals, masks)


def _with_previous_orders(connection: duckdb.DuckDBPyConnection, game: Game, deals: str) -> str:
    """Where a record gives no previous finish order, one that leads to the same tribute stands in for it."""
    assumed = f"select deal_id, assumed_order from ({question_sql(game, 'tribute')})"
    connection.execute(
        f"""create temp table ordered as
        select * exclude (assumed_order) replace (coalesce(previous_order, assumed_order) as previous_order)
        from ({deals}) left join ({assumed}) using (deal_id)"""
    )
    [(unknown,)] = connection.sql("select count(*) from ordered where previous_order is null").fetchall()
    if unknown:
        warnings.warn(
            f"deals left out, as their records do not say who owes tribute: {unknown:,}", stacklevel=4
        )
    return "from ordered where previous_order is not null"
