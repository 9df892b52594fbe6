"""Making the views of open datasets in their database."""

import os
from collections.abc import Sequence

import duckdb

from analytics.source import Source, quoted
from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.positions import position_facts_sql
from simulator.schema.ranks import DEAL_LEVEL
from simulator.schema.views import views_of


def create_views(connection: duckdb.DuckDBPyConnection, sources: Sequence[Source]) -> list[str]:
    """Make or replace every view that any of the sources has, and return their names."""
    game = sources[0].game
    views = views_of(game.tables)
    level = f"{DEAL_LEVEL}(deal_id, dataset)" if len(sources) > 1 else f"{DEAL_LEVEL}(deal_id)"
    selects: dict[str, list[str]] = {}
    for source in sources:
        label = f"{quoted(label_of(source, sources))} as dataset, " if len(sources) > 1 else ""
        rows = {name: source.stored_sql(name) for name in source.recipe.tables}
        if "plays" in rows:
            rows["positions"] = position_facts_sql(game.tables["plays"], rows["plays"])
        for name, sql in rows.items():
            selects.setdefault(name, []).append(f"select {label}{views[name].select_list(level)} from {sql}")
    for name, parts in selects.items():
        try:
            connection.execute(f"create or replace view {name} as {' union all '.join(parts)}")
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise InputError(
                Message("the files of {view} are not as paipu writes them: {cause}", view=name, cause=cause)
            ) from None
    return list(selects)


def label_of(source: Source, sources: Sequence[Source]) -> str:
    """The folder's own name if that tells the datasets apart, else its path as given."""
    names = {os.path.basename(other.folder.root) for other in sources}
    return os.path.basename(source.folder.root) if len(names) == len(sources) else source.folder.shown
