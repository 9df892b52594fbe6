"""Reading a dataset's deals back into the engine."""

import duckdb
import pyarrow as pa

from analytics.previous_orders import PREVIOUS_ORDERS_SQL
from analytics.source import Source
from simulator.cards import SEATS
from simulator.cards.names import SEAT, listed
from simulator.errors import InputError, whole_number
from simulator.language import Message
from simulator.positions.stored import StoredDeals
from simulator.records.replay import RecordedDeals, RowsByTable, read_stored
from simulator.referee.standing import INDEPENDENT, Standing
from simulator.referee.written import Row
from simulator.runs.job import Job
from simulator.schema.columns import DEAL_IDS_PER_MATCH
from simulator.state import State

_LARGEST_ID = 2**63 - 1
_NEEDED_COLUMNS = {
    "hands": "*",
    "deals": "*",
    "plays": "deal_id, turn, seat, reading, cards",
    "tributes": "*",
}


def read_deals(source: Source, connection: duckdb.DuckDBPyConnection, condition: str) -> RecordedDeals:
    """The deals that meet an SQL condition on `deal_id`, as the engine replays them. They must have all four hands."""
    return read_stored(source.game, _stored_rows(source, connection, condition))


def stored_state(
    source: Source, connection: duckdb.DuckDBPyConnection, deal_id: object, turn: object
) -> State:
    """The state of play just before a stored turn. `Dataset.state` is its public face."""
    deal_id = whole_number(Message("the id of the deal"), deal_id, 0, _LARGEST_ID)
    turn = whole_number(Message("the turn"), turn, 0)
    if "plays" not in source.recipe.tables:
        raise InputError(
            Message(
                "{folder} keeps no turns; make it with paipu simulate, without --no-plays",
                folder=str(source.folder),
            )
        )
    rows = _stored_rows(source, connection, f"deal_id = {deal_id}")
    _check_is_known(source, rows, deal_id, turn)
    stored = StoredDeals(source.game, Job(source.recipe).new_state(0, 0), read_stored(source.game, rows))
    record = stored.state_before(deal_id, turn)
    if source.game.has_tribute and record["public"]["n_exchanged"] != 2 * rows["tributes"].num_rows:
        raise stored.unreachable(0, turn)
    [deal] = connection.sql(f"from deals where deal_id = {deal_id}").to_arrow_table().to_pylist()
    return State._from_record(source.game, source.rules, record, stored_standing(source, connection, deal))


def stored_standing(source: Source, connection: duckdb.DuckDBPyConnection, deal: Row) -> Standing:
    """How the match stood before a deal, given as its row of the view `deals`."""
    if deal.get("match_id") is None:
        # A simulated deal stands alone, while one that people played may have been taken out of a match.
        return Standing("lone", deal) if source.recipe.kind == "imported" else INDEPENDENT
    first_id = deal["match_id"] * DEAL_IDS_PER_MATCH
    earlier = connection.sql(
        f"from deals where deal_id >= {first_id} and deal_id < {deal['deal_id']} order by deal_id"
    )
    return Standing("match", deal, deal["deal_no"], earlier.to_arrow_table().to_pylist())


def _stored_rows(source: Source, connection: duckdb.DuckDBPyConnection, condition: str) -> RowsByTable:
    """The rows that `read_stored` takes. Where a record shows who owed tribute, but no finish order, one stands in."""
    rows: dict[str, pa.Table] = {}
    for table, columns in _NEEDED_COLUMNS.items():
        if table in source.game.tables:
            query = f"select {columns} from {source.stored_sql(table)} where {condition}"
            rows[table] = connection.sql(query).to_arrow_table()
    if source.game.has_tribute and rows["deals"]["previous_order"].null_count:
        rows["deals"] = connection.sql(
            f"""select * replace (if(knows_who_pays_whom, previous_order, null) as previous_order)
            from ({PREVIOUS_ORDERS_SQL}) where {condition}"""
        ).to_arrow_table()
    return rows


def _check_is_known(source: Source, rows: RowsByTable, deal_id: int, turn: int) -> None:
    """Refuse a turn that the rows of one deal do not have, or at which they do not tell every hand."""
    turns = rows["plays"].num_rows
    if not rows["hands"].num_rows and not rows["deals"].num_rows:
        raise InputError(Message("{folder} has no deal {deal}", folder=str(source.folder), deal=deal_id))
    if not turns:
        raise InputError(Message("the record of deal {deal} gives no turns", deal=deal_id))
    if turn >= turns:
        raise InputError(
            Message(
                "deal {deal} has no turn {turn}; its turns are 0 to {last}",
                deal=deal_id,
                turn=turn,
                last=turns - 1,
            )
        )
    known_seats = rows["hands"]["seat"].to_pylist()
    if unknown := [SEAT[seat] for seat in range(SEATS) if seat not in known_seats]:
        raise InputError(
            Message(
                "a state needs all four hands, and the record of deal {deal} lacks those of {seats}; "
                "paipu review can do with one",
                deal=deal_id,
                seats=listed(unknown),
            )
        )
