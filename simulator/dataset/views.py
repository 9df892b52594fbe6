"""The SQL that turns a dataset's files into its views. paipu runs it, and writes it to `views.sql` for others."""

from collections.abc import Callable, Iterable, Mapping

from simulator.dataset.manifest import Manifest, Recipe
from simulator.games import game_named
from simulator.schema.contract import Contents
from simulator.schema.datasets import bots_text
from simulator.schema.imported import IMPORTED_TABLES, no_rows_sql
from simulator.schema.literals import literal
from simulator.schema.prices import PRICES
from simulator.schema.ranks import DEAL_LEVEL
from simulator.schema.views import rows_of_views, views_of


def files_sql(manifest: Manifest, table: str, path_of: Callable[[str], str] = str) -> str:
    """The SQL for a table's rows as they are in the files, to stand after `from`.

    `path_of` gives the pattern by which DuckDB finds a file, from its name in the dataset's folder.
    """
    names = [shard.file_name(table) for shard in manifest.shards if table in shard.files]
    if not names:
        return no_rows_sql((game_named(manifest.recipe.game).tables | IMPORTED_TABLES)[table])
    return parquet_sql(map(path_of, names))


def parquet_sql(patterns: Iterable[str]) -> str:
    """The SQL for the rows of some files, to stand after `from`."""
    # DuckDB would take a folder named `key=value` for a column.
    return f"read_parquet({literal(list(patterns))}, hive_partitioning = false)"


def view_queries(recipe: Recipe, name: str, deal_level: str = f"{DEAL_LEVEL}(deal_id)") -> Mapping[str, str]:
    """The query of each view of the dataset called `name`, in terms of its views `stored_TABLE`.

    `deal_level` is the SQL for the level of a row's deal.
    """
    game = game_named(recipe.game)
    views = views_of(game)
    contents = Contents(
        tables=recipe.tables,
        game=game.sql,
        pays_tribute="tributes" in recipe.tables and game.rules.of(recipe.rules).as_dict()["tribute"],
        may_be_partial=recipe.kind == "imported",
    )
    queries = {}
    for view, rows in {**rows_of_views(contents), "datasets": _recipe_row(recipe, name)}.items():
        # Hands know their level, even those that were dealt and never played.
        level = "level" if view == "dealt_bombs" else deal_level
        queries[view] = f"select {views[view].select_list(level)}\nfrom {rows}"
    return queries


def prices_query(recipe: Recipe, files: str, deal_level: str = f"{DEAL_LEVEL}(deal_id)") -> str:
    """The query of the view `prices`, from the SQL for its `files`. `deal_level` is as in `view_queries`."""
    return f"select {views_of(game_named(recipe.game))[PRICES].select_list(deal_level)}\nfrom {files}"


def _recipe_row(recipe: Recipe, name: str) -> str:
    """The one row of `datasets`, to stand after `from`."""
    values = {
        "dataset": name,
        "seed": recipe.seed,
        "bots": bots_text([bot["name"] for bot in recipe.bots]),
        **game_named(recipe.game).rules.of(recipe.rules).as_dict(),
    }
    return f"(select {', '.join(f'{literal(value)} as {column}' for column, value in values.items())})"
