"""What if these deals had been played under other rules, or by other bots?"""

import shutil
import tempfile
from typing import Any

import duckdb

from analytics.dataset import Dataset, opened
from simulator.bots.naming import BotsLike
from simulator.dataset.folder import Folder, Location
from simulator.errors import InputError, whole_number
from simulator.games import game_named
from simulator.options import RulesLike
from simulator.runs.placement import Placement
from simulator.runs.replays import as_script, play_again, replay_job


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
    scheduler: Any = None,
    progress: bool = False,
) -> Dataset:
    """Play a dataset's deals again, each by itself, and open the result. Join the two on `deal_id`.

    A deal keeps its cards, level, previous result and the bots' luck, so with no change it plays out the same.

    rules: options to lay over the dataset's own.
    bots: by default the dataset's, if they are built-in ones.
    where: an SQL condition on the `deals` view.
    sample, seed: play only so many deals, drawn uniformly. The same seed draws the same ones.
    snow: `always` or `never`, in the place of the bots' choice.
    out: where to keep the result. By default it lasts as long as the object that is returned.
    """
    run = opened(run)
    if len(run._manifests) > 1 or "deals" not in run.tables:
        raise InputError("a replay needs one dataset of played deals; make it with paipu simulate")
    job = replay_job(run._manifests[0].recipe, rules, bots, snow, plays)
    script = _script(run, where, sample, whole_number("the seed", seed, 0, 2**63 - 1))
    placement = Placement(workers, scheduler)
    if out is not None:
        play_again(job, script, Folder(out), placement, progress)
        return Dataset([out])
    temporary = tempfile.mkdtemp(prefix="paipu-replay-")
    try:
        play_again(job, script, Folder(temporary), placement, progress)
        result = Dataset([temporary])
    except BaseException:
        shutil.rmtree(temporary, ignore_errors=True)
        raise
    result._adopt(temporary)
    return result


def _script(run: Dataset, where: str | None, sample: int | None, seed: int) -> Any:
    hands = run._source("hands", run._folders[0], run._manifests[0])
    # A record may hold results alone, and then there is nothing to play.
    dealt = f"and deal_id in (select deal_id from {hands})" * (run._manifests[0].recipe.kind == "imported")
    drawn = (
        "" if sample is None else f"order by hash(deal_id, {seed}) limit {whole_number('the sample', sample)}"
    )
    wanted = f"(\n{where or 'true'}\n) and leader is not null"
    connection = run._connection.cursor()
    try:
        connection.execute(f"create temp table chosen as from deals where {wanted} {dealt} {drawn}")
        deals = connection.sql("from chosen order by deal_id").fetchnumpy()
        masks = connection.sql(
            f"select held_once, held_twice from {hands} semi join chosen using (deal_id) order by deal_id, seat"
        ).fetchnumpy()
    except duckdb.Error as error:
        raise run._query_error(error) from None
    finally:
        connection.close()
    return as_script(game_named(run.game), deals, masks)
