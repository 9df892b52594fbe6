"""Making the views of open datasets in their database."""

import os
from collections.abc import Sequence

import duckdb

from analytics.source import Source, quoted
from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.positions import positions_sql


def create_views(connection: duckdb.DuckDBPyConnection, sources: Sequence[Source]) -> list[str]:
    """Make or replace every view that any of the sources has, and return their names."""
    game = sources[0].game
    selects: dict[str, list[str]] = {}
    for source in sources:
        label = f"{quoted(_label(source, sources))} as dataset, " if len(sources) > 1 else ""
        for name in source.recipe.tables:
            select = f"select {label}{game.tables[name].select_list()} from {source.stored_sql(name)}"
            selects.setdefault(name, []).append(select)
        if "plays" in source.recipe.tables:
            positions = positions_sql(game.tables["plays"], source.stored_sql("plays"))
            selects.setdefault("positions", []).append(f"select {label}* from ({positions})")
    for name, parts in selects.items():
        try:
            connection.execute(f"create or replace view {name} as {' union all '.join(parts)}")
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise InputError(
                Message("the files of {view} are not as paipu writes them: {cause}", view=name, cause=cause)
            ) from None
    return list(selects)


def _label(source: Source, sources: Sequence[Source]) -> str:
    """The folder's own name if that tells the datasets apart, else its path as given."""
    names = {os.path.basename(other.folder.root) for other in sources}
    return os.path.basename(source.folder.root) if len(names) == len(sources) else source.folder.shown
