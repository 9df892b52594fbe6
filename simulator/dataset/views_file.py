"""The file `views.sql`, which gives a dataset's views and macros in plain DuckDB. paipu never runs it."""

import itertools
import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress

from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Manifest
from simulator.dataset.prices import NoPrices, PriceIndex
from simulator.dataset.views import files_sql, parquet_sql, prices_query, view_queries
from simulator.games import game_named
from simulator.language import say, speaking
from simulator.schema.columns import Table
from simulator.schema.literals import literal
from simulator.schema.prices import PRICES
from simulator.schema.ranks import DEAL_LEVEL
from simulator.schema.views import macros_of, views_of

log = logging.getLogger("paipu")

VIEWS_FILE = "views.sql"

_HEADING = """\
-- The views and macros of this paipu dataset, for DuckDB 1.4 or later. Run it from the dataset's folder:
--
--     duckdb -init views.sql
--     duckdb.execute(open("views.sql", encoding="utf-8").read())      (in Python)
--
-- Then these say what there is:
--
--     select table_name, column_name, comment from duckdb_columns() where comment is not null;
--     select function_name, parameters, comment from duckdb_functions() where comment is not null;
--
-- Here ranks compare and sort by the alphabet. For their strength, use the columns that end in _no.
--
-- paipu writes this file again whenever the dataset grows.
"""


class ViewsFile:
    """Keeps a dataset's `views.sql` in step with its manifest and its prices."""

    def __init__(self, folder: Folder, manifest: Manifest) -> None:
        self._folder = folder
        # The file is read by people of either language, wherever it was made.
        with speaking("en"):
            self._definitions = "\n".join(_definitions(manifest, os.path.basename(folder.root)))
        self._prices = None
        with suppress(NoPrices):
            self._prices = PriceIndex.load(folder)

    def write(self, manifest: Manifest, prices: PriceIndex | None = None) -> None:
        """Write the file for the manifest's shards, and for `prices` if those have changed.

        A file that somebody has edited is kept under another name.
        """
        with suppress(FileNotFoundError):
            found = self._folder.read(VIEWS_FILE)
            if found != _signed(found.partition(b"\n")[2]):
                self._keep(found)
        self._prices = prices or self._prices
        self._folder.write(VIEWS_FILE, _signed(self._content(manifest, self._prices)))

    def _content(self, manifest: Manifest, prices: PriceIndex | None) -> bytes:
        stored = (
            f"create or replace view stored_{table} as from {files_sql(manifest, table)};"
            for table in manifest.recipe.tables
        )
        parts = [_HEADING, *stored, "", self._definitions]
        if prices and prices.is_whole(manifest):
            query = prices_query(manifest.recipe, parquet_sql(sorted(prices.files)))
            parts += _view_definition(views_of(game_named(manifest.recipe.game))[PRICES], query)
        return "\n".join(parts).encode()

    def _keep(self, content: bytes) -> None:
        taken = self._folder.listing()
        names = (f"views-kept-{number}.sql" for number in itertools.count(1))
        name = next(name for name in names if name not in taken)
        self._folder.write(name, content)
        log.warning(
            say(
                "{file} is written afresh; the one that was there is kept as {name}",
                file=VIEWS_FILE,
                name=name,
            )
        )


def _signed(content: bytes) -> bytes:
    """The content under a line with its checksum, which shows an edit wherever the dataset has been sent."""
    return f"-- Checksum: {zlib.crc32(content):08x}\n".encode() + content


def _definitions(manifest: Manifest, name: str) -> Iterator[str]:
    """The statements that make each macro and view, and describe it."""
    recipe = manifest.recipe
    game = game_named(recipe.game)
    if game.first_level is not None and "deals" in recipe.tables:
        level = "select any_value(_deal.level) from (select deal_id as _id, level from stored_deals) as _deal"
        yield f"create or replace macro {DEAL_LEVEL}(id) as ({level} where _deal._id = id);\n"
    for macro in macros_of(game, [game.rules.of(recipe.rules)]):
        if macro.is_public:
            yield macro.statement()
            yield f"comment on macro {macro.name} is {literal(macro.doc)};\n"
        else:
            yield f"-- {macro.doc}\n{macro.statement()}\n"
    views = views_of(game)
    for view, query in view_queries(recipe, name).items():
        yield from _view_definition(views[view], query)


def _view_definition(view: Table, query: str) -> Iterator[str]:
    """The statements that make one view, and describe it."""
    yield f"create or replace view {view.name} as {query};"
    yield f"comment on view {view.name} is {literal(view.doc)};"
    for column in (*view.shown, *view.twins()):
        yield f'comment on column {view.name}."{column.name}" is {literal(column.doc)};'
    yield ""
