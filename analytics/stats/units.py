"""The independent unit of an interval: the match, or else the deal; in duplicate play, the pair of them.

A unit's number is 0 or more for matches, and negative for deals outside a match.
"""

import duckdb

from analytics.dataset import Dataset
from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.columns import DEAL_IDS_PER_MATCH

UNIT = "_unit"
"""The column that numbers each row's unit."""


def is_duplicate_play(run: Dataset) -> bool:
    return any(source.recipe.duplicate for source in run.sources)


def unit_sql(is_duplicate: bool, deal_id: str = "deal_id", match_id: str = "match_id") -> str:
    """The expression for a row's unit, from those for its deal and its match."""
    size = 2 if is_duplicate else 1
    return f"coalesce(({match_id}) // {size}, -1 - ({deal_id}) // {size})"


def with_units(
    run: Dataset, rows: duckdb.DuckDBPyRelation | None, is_duplicate: bool
) -> duckdb.DuckDBPyRelation:
    """Rows of `run` with the column `UNIT` in the place of their `deal_id` and `match_id`, of which one will do."""
    ids: list[str] = (
        [] if rows is None else [name for name in ("deal_id", "match_id") if name in rows.columns]
    )
    if rows is None or not ids:
        raise InputError(
            Message("the query must select deal_id or match_id, which tell what rows are independent")
        )
    deal_id = "deal_id" if "deal_id" in ids else "null"
    match_id = "match_id" if "match_id" in ids else "null"
    kinds = {source.recipe.kind for source in run.sources}
    if kinds == {"matches"}:
        match_id = f"coalesce({match_id}, {deal_id} // {DEAL_IDS_PER_MATCH})"
    elif "match_id" not in ids and kinds - {"hands", "deals"}:
        # Only the table of deals knows which of these belong to a match.
        matches = run.connection.sql("select deal_id, min(match_id) as match_id from deals group by deal_id")
        rows = rows.set_alias("asked").join(matches, "deal_id", how="left")
        match_id = "match_id"
        ids.append(match_id)
    return rows.select(f"* exclude ({', '.join(ids)}), {unit_sql(is_duplicate, deal_id, match_id)} as {UNIT}")
