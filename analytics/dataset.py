"""Opening datasets as DuckDB views."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import duckdb
import numpy as np

from analytics.database import Database, is_ctrl_c, passing_on_ctrl_c
from analytics.deal_levels import add_deal_level
from analytics.source import Source, checked_source
from analytics.sweep_folder import datasets_in
from analytics.views import create_views, label_of, read_files, replace_prices, switch_views, why_no_prices
from simulator.cards import SEATS
from simulator.dataset.folder import Folder, Location
from simulator.dataset.manifest import Manifest
from simulator.dataset.prices import NoPrices, Prices
from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.prices import PRICES
from simulator.schema.ranks import DEAL_LEVEL
from simulator.schema.views import views_of
from simulator.sql.causes import sql_cause
from simulator.sql.statements import RankAwareSql

if TYPE_CHECKING:
    from simulator.state import State

_VIEWS_OF_TURNS = ("plays", "positions", "tricks", "bombs")


class Dataset:
    """One dataset, or several of one game, as the views of docs/data.md. Made by `analytics.open`.

    It reads the folders or URLs `locations`. Their `manifests`, if given, are taken on trust, without prices.
    Its queries run on `workers` threads. Several of your own threads may share it.

    >>> run = analytics.open(simulator.deal("paoyao", 50, "dealt", progress=False))
    >>> run.game, run.tables
    ('paoyao', ['hands'])
    """

    def __init__(
        self, locations: Sequence[Location], manifests: Sequence[Manifest] = (), *, workers: int | None = None
    ) -> None:
        self.sources: list[Source] = _sources(locations, manifests)
        game = self.sources[0].game
        self.game: str = game.name
        self.workers = workers
        self.database = Database([s.folder.fs for s in self.sources if s.needs_fsspec], workers)
        if game.first_level is not None:
            add_deal_level(self.database, {label_of(source, self.sources): source for source in self.sources})
        self.views: list[str] = create_views(self.connection, self.sources)
        """Every view that a query may read."""
        self.tables: list[str] = [name for name in game.tables if name in self.views]
        """The views that are stored."""
        tell_apart = self._tell_apart if len(self.sources) > 1 else None
        self.rank_aware = RankAwareSql(views_of(game), game.kinds, tell_apart)
        """Makes users' SQL on the views compare ranks by strength."""

    @property
    def source(self) -> Source:
        """The folder, manifest and recipe of the dataset. Several that were opened together are refused."""
        if len(self.sources) > 1:
            raise InputError(
                Message(
                    "deal ids, bots and rules belong to one dataset;"
                    " open the datasets one at a time, or one cell of a sweep, such as {first}",
                    first=self.sources[0].folder.shown,
                )
            )
        return self.sources[0]

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """The calling thread's connection to the views."""
        return self.database.connection

    @property
    def partial(self) -> bool:
        """Whether a run has still to finish. The views hold its complete shards."""
        return not all(source.manifest.complete for source in self.sources)

    def sql(
        self, query: str, params: Sequence[Any] | dict[str, Any] | None = None
    ) -> duckdb.DuckDBPyRelation:
        """Run `query`, with `params` for its placeholders. Take its rows with `.df()` or `.to_parquet(path)`.

        Where it compares or sorts ranks, they go by their strength and not by the alphabet. With several
        datasets, a query that matches or groups rows by an id and not by `dataset` is refused.
        """
        if not isinstance(query, str):
            raise InputError(Message("a query is text, not {type}", type=type(query).__name__))
        if not query.strip(" \t\r\n;"):
            raise self._error(Message("the query is empty"))
        with self.querying():
            return self.rank_aware.run(self.connection, query, _without_numpy(params))

    def state(self, deal_id: int, turn: int) -> "State":
        """The `simulator.State` just before a row of `plays`, with its tribute, its history and its match.

        An imported deal must have all four hands.

        >>> run = analytics.open(simulator.simulate("paoyao", deals=2, out="run", progress=False))
        >>> len(run.state(deal_id=1, turn=10).view.history)
        10
        """
        from analytics.stored_deals import stored_state  # It loads the compiler, which queries do without.

        with self.querying():
            return stored_state(self.source, self.connection, deal_id, turn)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> "Dataset":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if is_ctrl_c(error):
            raise KeyboardInterrupt from None

    def __repr__(self) -> str:
        manifests = [source.manifest for source in self.sources]
        deals = sum(manifest.rows("deals") or manifest.rows("hands") // SEATS for manifest in manifests)
        names = ", ".join(str(source.folder) for source in self.sources)
        kind = f"partial {self.game}" if self.partial else self.game
        return f"<{kind} dataset of {deals:,} deals: {names}>"

    def row_count(self, table: str) -> int:
        """How many rows a stored view has. The manifest tells, unless deals have been left out."""
        if table in self.source.conditions:
            return self.sql(f"select count(*) from {table}").fetchall()[0][0]
        return self.source.manifest.rows(table)

    def leave_out(self, tables: Sequence[str], deals: str) -> int:
        """Take the deals whose ids the query `deals` gives out of these views. Returns how many they are."""
        left_out = f"_left_out_{uuid.uuid4().hex}"
        self.sql(deals).create(left_out)
        [(count,)] = self.sql(f"select count(*) from {left_out}").fetchall()
        if count:
            conditions = dict(self.source.conditions)
            for table in tables:
                conditions[table] = f"{conditions.get(table, 'true')} and deal_id not in (from {left_out})"
            self.sources = [replace(self.source, conditions=conditions)]
            read_files(self.connection, self.source)
        return count

    def switch_to(self, source: Source) -> None:
        """Let the views show another dataset of the same game and tables, which is far quicker than opening it."""
        switch_views(self.connection, self.source, source)
        self.sources = [source]
        if source.game.first_level is not None:
            self.database.remove_function(DEAL_LEVEL)
            add_deal_level(self.database, {label_of(source, self.sources): source})
        self.use_prices(source.prices)

    def use_prices(self, prices: Prices | None) -> None:
        """Let the view `prices` show these. None takes the view away."""
        self.sources = [replace(self.source, prices=prices)]
        replace_prices(self.connection, self.source)
        self.views = [view for view in self.views if view != PRICES] + ([PRICES] if prices else [])

    @contextmanager
    def querying(self) -> Iterator[None]:
        """Turn DuckDB's errors into `InputError`, and let Ctrl-C stop a query.

        DuckDB runs a query only as its rows are taken, so this must be around the taking too.
        """
        try:
            with passing_on_ctrl_c():
                yield
        except BaseException as error:
            if is_ctrl_c(error) or isinstance(error, KeyboardInterrupt):
                # DuckDB's other threads would go on with the query, and the next one would wait for them.
                self.connection.interrupt()
            if is_ctrl_c(error):
                raise KeyboardInterrupt from None
            if isinstance(error, duckdb.OutOfMemoryException):
                raise InputError(
                    Message(
                        "the query ran out of memory; to allow more, start it with: set memory_limit = '8GB';"
                    )
                ) from None
            missing = _missing_table(error)
            if missing in _VIEWS_OF_TURNS and "plays" not in self.views:
                raise self._error(
                    Message(
                        "{view} needs the turns, and this dataset has none; simulate without --no-plays, or replay with"
                        " plays=True",
                        view=missing,
                    )
                ) from None
            if missing == PRICES and (reason := why_no_prices(self.sources)):
                raise NoPrices(reason) from None
            if isinstance(error, duckdb.Error):
                raise self._error(sql_cause(error)) from None
            raise

    def _tell_apart(self, columns: set[str]) -> bool:
        """Whether no two of the open datasets agree in all these columns of the view `datasets`."""
        if not columns:
            return False
        if "dataset" in columns:
            return True
        different = self.connection.sql(f"select distinct {', '.join(columns)} from datasets").fetchall()
        return len(different) == len(self.sources)

    def _error(self, cause: str) -> InputError:
        return InputError(
            Message("{cause} (the views are {views})", cause=cause, views=", ".join(self.views))
        )


def open(*locations: Location | Sequence[Location], workers: int | None = None) -> Dataset:
    """Open the folders or URLs `locations`. Several, of one game, share the views, which gain a `dataset` column.

    A sweep's folder stands for all its cells. Queries run on `workers` threads, by default one a core.

    >>> with analytics.open(simulator.deal("paoyao", 50, "dealt", progress=False)) as run:
    ...     run.sql("select sum(points) from hands where deal_id = ?", [0]).fetchall()
    [(200,)]
    """
    lists = (
        given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        for given in locations
    )
    return Dataset([one for given in lists for one in given], workers=workers)


@contextmanager
def opened(run: Dataset | Location, workers: int | None = None) -> Iterator[Dataset]:
    """The dataset itself, or the one in a folder, which is opened with `workers` and closed again."""
    if isinstance(run, str | os.PathLike):
        with Dataset([run], workers=workers) as own, own.querying():
            yield own
    elif isinstance(run, Dataset):
        with run.querying():
            yield run
    else:
        raise InputError(
            Message(
                "give a dataset's folder or what analytics.open returns, not a {type}",
                type=type(run).__name__,
            )
        )


@contextmanager
def one_dataset(run: Dataset | Location, workers: int | None = None) -> Iterator[Dataset]:
    """The same as `opened`, but several datasets that were opened together are refused."""
    with opened(run, workers) as dataset:
        _ = dataset.source
        yield dataset


def _sources(locations: Sequence[Location], manifests: Sequence[Manifest]) -> list[Source]:
    """The datasets at `locations`, which must be different ones of one game."""
    for location in locations:
        if not isinstance(location, str | os.PathLike):
            raise InputError(
                Message(
                    "a dataset is named by its folder or URL, not by a {type}", type=type(location).__name__
                )
            )
    if manifests:
        sources = [Source(Folder(at), manifest) for at, manifest in zip(locations, manifests, strict=True)]
    else:
        folders = [folder for location in locations for folder in datasets_in(location)]
        sources = list(map(checked_source, folders))
    if not sources:
        raise InputError(Message("name one or more datasets of one game"))
    games = sorted({source.recipe.game for source in sources})
    if len(games) > 1:
        raise InputError(
            Message("name datasets of one game, not of {one} and {other}", one=games[0], other=games[1])
        )
    if any(one.is_same_folder(other) for one, other in combinations(sources, 2)):
        raise InputError(Message("a dataset is named twice, so its deals would count twice"))
    return sources


def _missing_table(error: BaseException) -> str | None:
    """The name of the table that DuckDB has failed to find, if that is the error."""
    first_line = str(error).partition("\n")[0].lower().replace('"', "")
    missing = re.search(r"table with name (\w+) does not", first_line)
    return missing[1] if missing and isinstance(error, duckdb.CatalogException) else None


def _without_numpy(value: Any) -> Any:
    """DuckDB takes no NumPy scalars as parameters."""
    if isinstance(value, dict):
        return {name: _without_numpy(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_numpy(item) for item in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
