"""Choosing those of a dataset's deals that bots can play from the start."""

from analytics.dataset import Dataset
from analytics.previous_orders import PREVIOUS_ORDERS_SQL
from simulator.cards import SEATS
from simulator.cards.names import with_semicolons
from simulator.kernels.records import Records
from simulator.language import Message
from simulator.records.replay import read_setups

_LACKS = {
    "hands": Message("all four hands"),
    "suits": Message("the suits"),
    "level": Message("the level"),
    "tribute": Message("who owes tribute"),
    "leader": Message("who led"),
}


def playable_setups(run: Dataset, where: str | None, sampling: str = "") -> tuple[Records, str]:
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
        deals = connection.sql("from chosen").to_arrow_table()
        their_hands = connection.sql(f"from {hands} semi join chosen using (deal_id)").to_arrow_table()
    finally:
        connection.interrupt()  # After Ctrl-C, closing would wait for the query.
        connection.close()

    reasons = [
        Message("the records do not say {what} (missing: {count:,})", what=what, count=counts[name])
        for name, what in _LACKS.items()
        if name in counts
    ]
    lacking = with_semicolons(reasons)
    return read_setups(run.source.game, their_hands, deals), lacking


def _with_what_is_lacking(run: Dataset, deals: str) -> str:
    """A query of imported deals with a column `lacking`: the first thing that playing one takes and it has not."""
    game = run.source.game
    all_hands = f"select deal_id from {run.source.stored_sql('hands')} group by all having count(*) = {SEATS}"
    lacks = {"hands": f"deal_id not in ({all_hands})"}
    if game.suits_matter:
        lacks["suits"] = "deal_id in (select deal_id from hands where wilds is null)"
    if game.has_tribute:
        deals = f"from ({PREVIOUS_ORDERS_SQL}) semi join ({deals}) using (deal_id)"
        lacks |= {"level": "level is null", "tribute": "not knows_who_pays_whom"}
    lacks["leader"] = "leader is null"
    cases = " ".join(f"when {condition} then '{name}'" for name, condition in lacks.items())
    return f"select *, case {cases} end as lacking from ({deals})"
