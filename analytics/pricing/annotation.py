"""`annotate`: giving a dataset the view `prices`."""

import logging
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

import pandas as pd

from analytics.dataset import Dataset, one_dataset
from analytics.presentation.passages import Passage
from analytics.presentation.result import Result
from analytics.pricing.pieces import price_piece
from analytics.source import Source
from simulator.bots.kinds import Bot, BotLike, bot_named, keep_models
from simulator.cards import SEATS
from simulator.cards.names import listed
from simulator.dataset.folder import Folder, Location
from simulator.dataset.lock import Claim, LeaseLost, locked
from simulator.dataset.manifest import Manifest
from simulator.dataset.prices import (
    PRICE_FILE_NAME,
    NoPrices,
    PriceFile,
    PriceIndex,
    Prices,
    prices_if_whole,
)
from simulator.dataset.shards import write_shard_file
from simulator.dataset.views_file import ViewsFile
from simulator.errors import InputError
from simulator.expert.model import Model
from simulator.files.atomic import is_draft
from simulator.kernels.compiler import compile_together
from simulator.kernels.replay import READ_CARDS
from simulator.language import Message, say
from simulator.positions.value import model_named, unknown_options
from simulator.runs.job import Job
from simulator.runs.placement import Placement, SchedulerLike
from simulator.runs.progress import Progress
from simulator.runs.workers import map_on_workers
from simulator.schema.prices import PRICES

log = logging.getLogger("paipu")

_SAVING_SHARE = 0.02
"""The share of the time that saving the index may take, as it grows long."""


def annotate(
    run: Dataset | Location,
    *,
    model: BotLike = "expert",
    workers: int | None = None,
    scheduler: SchedulerLike = None,
    progress: bool = True,
) -> Result:
    """Give the dataset `run` the view `prices`, a row for each decision. Its own rows stay as they are.

    The same call goes on after an interruption, or prices the deals that have been added. The table `annotated`
    has one row: the `model`, its `digest`, the `deals` and `decisions` with prices, and the deals `left_out`.

    model: `expert`, or a model's file. Its prices take the place of another model's.
    workers, scheduler, progress: as in `simulator.simulate`.

    >>> run = analytics.open(simulator.simulate("paoyao", deals=20, out="run", progress=False))
    >>> analytics.annotate(run, progress=False)["annotated"]["deals"].tolist()
    [20]
    >>> run.sql("select count(*) from plays anti join prices using (deal_id, turn)").fetchall()
    [(0,)]
    """
    with one_dataset(run, workers) as dataset:
        placement = Placement(dataset.workers if workers is None else workers, scheduler)
        source = dataset.source
        judge = bot_named(source.game, model)
        loaded = model_named(source.game, judge)
        _check_can_be_priced(dataset, loaded)
        prices = prices_if_whole(source.folder, source.manifest)
        try:
            if prices is None or prices.listed.digest != loaded.digest:
                prices = None
                prices = _store_prices(source, judge, loaded, placement, progress)
        finally:
            dataset.use_prices(prices)

    files = prices.listed.files.values()
    deals = sum(file.deals for file in files)
    facts = {
        "model": prices.listed.model,
        "digest": prices.listed.digest,
        "deals": deals,
        "decisions": sum(file.rows for file in files),
        "left_out": source.manifest.rows("deals") - deals,
    }
    return Result("annotation", source.game.name, {"annotated": pd.DataFrame([facts])}, (), answer=_answer)


@contextmanager
def with_prices(run: Dataset, model: BotLike | None, workers: int | None, progress: bool) -> Iterator[Prices]:
    """Within a block, let an open dataset have the view `prices`, without writing into its folder.

    DealReader prices serve if they are by `model`, or if that is None. Otherwise they are worked out in a temporary
    folder, by default with `expert`. `NoPrices` says why that cannot be done.
    """
    source = run.source
    if source.prices and (
        model is None or source.prices.listed.digest == model_named(source.game, model).digest
    ):
        yield source.prices
        return
    judge = bot_named(source.game, model or "expert")
    loaded = model_named(source.game, judge)
    _check_can_be_priced(run, loaded)
    with tempfile.TemporaryDirectory(prefix="paipu-prices-") as temporary:
        prices = Prices(Folder(temporary), PriceIndex(judge.name, loaded.digest))
        _price_missing(source, judge, prices, Placement(workers), progress, Claim())
        run.use_prices(prices)
        try:
            yield prices
        finally:
            run.use_prices(source.prices)


def _check_can_be_priced(run: Dataset, model: Model) -> None:
    """Refuse a dataset that has nothing to price, or rules under which the model's values do not hold."""
    source = run.source
    if "plays" not in run.tables:
        raise NoPrices(
            Message("prices need the turns; make a dataset with paipu simulate, without --no-plays")
        )
    if options := unknown_options(model, source.rules):
        to_train_under = replace(source.rules, riffles=None)  # Training deals one by one.
        settings = "".join(f" --set {setting}" for setting in to_train_under.settings())
        raise NoPrices(
            Message(
                "the model {model} was trained under other rules ({options}), so its prices would be wrong; make one"
                " with `paipu train {game} --start expert{settings} --out model.npz`, and give it to paipu annotate"
                " as --model",
                model=model.name,
                options=listed(options),
                game=run.game,
                settings=settings,
            )
        )
    if source.recipe.kind == "imported" or not source.manifest.shards:
        with_all_hands = f"select deal_id from hands group by deal_id having count(*) = {SEATS}"
        if not run.sql(f"from plays where turn = 0 and deal_id in ({with_all_hands}) limit 1").fetchall():
            raise NoPrices(
                Message("prices need deals with all four hands and their turns, and there are none")
            )


def _store_prices(source: Source, judge: Bot, model: Model, placement: Placement, shown: bool) -> Prices:
    """Bring the prices in a dataset's folder up to its deals. Whatever is done is kept, however this ends."""
    folder, manifest = source.folder, source.manifest
    PriceIndex.load(folder)  # A folder that is refused is not even given a lock file.
    with locked(folder) as claim:
        if Manifest.load(folder) != manifest:
            raise InputError(
                Message("{folder} has changed since it was opened; open it again", folder=str(folder))
            )
        views_file = ViewsFile(folder, manifest)
        index = PriceIndex.load(folder)
        if index and index.digest != model.digest:
            log.warning("%s", say("The prices of another model, {model}, are replaced.", model=index.model))
        if index is None or index.digest != model.digest:
            index = PriceIndex(judge.name, model.digest)
        index.forget_stale(folder, manifest, thorough=folder.is_local)
        prices = Prices(folder, index)
        keep_models(folder, [judge])

        def save() -> None:
            claim.confirm()
            index.save(folder)
            views_file.write(manifest, index)
            _remove_leftovers(prices)

        save()
        try:
            _price_missing(source, judge, prices, placement, shown, claim)
        except BaseException as error:
            if not isinstance(error, LeaseLost):
                error.add_note(say("The prices so far are kept; run the same command to go on."))
            raise
        finally:
            save()
    return prices


def _price_missing(
    source: Source, judge: Bot, prices: Prices, placement: Placement, shown: bool, claim: Claim
) -> None:
    """Price the pieces that have no file yet, and record each."""
    folder, index = prices
    missing = index.missing(source.manifest)
    if missing and placement.scheduler is None:
        game = source.game
        compile_together([READ_CARDS, game.expert.bot, game.expert.critic, game.prices], placement.workers)
    total = sum(piece.deals for piece in index.pieces(source.manifest))
    progress = Progress(total, "deals", done=total - sum(piece.deals for piece in missing), shown=shown)
    work = partial(price_piece, source.folder, source.recipe, judge)
    # Workers need today's engine, whichever made the dataset.
    job = Job(replace(source.recipe, engine_version=source.game.engine_version))
    next_save = 0.0
    with closing(progress), closing(map_on_workers(work, missing, placement, job)) as results:
        for priced in results:
            claim.check()
            name = priced.piece.file_name
            written = write_shard_file(folder, name, priced.content, priced.rows)
            index.files[name] = PriceFile(**vars(written), deals=priced.deals)
            if (began := time.monotonic()) >= next_save:
                claim.confirm()
                index.save(folder)
                next_save = began + (time.monotonic() - began) / _SAVING_SHARE
            progress.advance(priced.piece.deals)
            progress.refresh()


def _remove_leftovers(prices: Prices) -> None:
    """Remove the files of prices that the index does not list: stale ones, and those of a run that was killed."""
    for name in prices.folder.listing(PRICES).keys() - prices.listed.files.keys():
        if PRICE_FILE_NAME.fullmatch(name) or is_draft(name.rpartition("/")[2]):
            prices.folder.remove(name)


def _answer(result: Result, everything: bool) -> list[Passage]:
    [facts] = result["annotated"].to_dict("records")
    sentences = [
        say(
            "The view prices is ready, by the model {model}. Deals: {deals:,}. Decisions: {decisions:,}.",
            model=facts["model"],
            deals=facts["deals"],
            decisions=facts["decisions"],
        )
    ]
    if facts["left_out"]:
        sentences.append(
            say("Deals without prices, for lack of hands, turns or tribute: {n:,}.", n=facts["left_out"])
        )
    sentences.append(
        say("One price is hindsight, since the model saw all four hands. Only means are honest.")
    )
    return [Passage("", sentences)]
