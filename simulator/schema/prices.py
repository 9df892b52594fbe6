"""The view `prices`, which `annotate` adds to a dataset."""

from simulator.schema.columns import Column, Table
from simulator.schema.tables import DEAL_ID, like_play_rank

PRICES = "prices"

_DOC = (
    "A turn, a return of tribute or a choice of snow, as a model prices it, once `paipu annotate` has run. The"
    " model's critic sees all four hands, so one row is hindsight: only means over rows that are picked by what the"
    " mover knew and did are honest. Deals without all four hands have no rows."
)


def prices_table(plays: Table) -> Table:
    """The view's description, for a game with this table of `plays`."""
    [readings] = (column.labels or () for column in plays.columns if column.name == "reading")
    best_readings = [*readings, "return", "snow", "decline"]
    columns = (
        DEAL_ID,
        Column("turn", "INTEGER", "The turn, as in `plays`; null for a return or a choice of snow."),
        Column(
            "seat",
            "INTEGER",
            "The mover. Records do not say who chose to snow, so there it is the winner for whom the model would"
            " snow, or else the first one asked.",
        ),
        Column("win_chance", "DOUBLE", "The chance that the mover's team wins the deal, before the move."),
        Column("expected_score", "DOUBLE", "The levels or score that it can expect then, with their sign."),
        Column(
            "best_reading",
            "VARCHAR",
            "The kind and the rank of the model's move, as in `plays.reading`.",
            labels=best_readings,
            from_row=lambda row: f"{row['best_kind']} {row['best_rank'] or ''}".strip(),
        ),
        Column(
            "best_kind",
            "VARCHAR",
            "The `kind` of the model's move, from the mover's view alone; or `return`, `snow` or `decline`.",
            labels=list(dict.fromkeys(reading.partition(" ")[0] for reading in best_readings)),
            sql="split_part(best_reading, ' ', 1)",
        ),
        like_play_rank(
            plays,
            "best_rank",
            "Its `play_rank`; null if it is no play.",
            "nullif(split_part(best_reading, ' ', 2), '')",
            "best_kind",
        ),
        Column("best_cards", "VARCHAR", "Its cards; null if it has none."),
        Column(
            "loss",
            "DOUBLE",
            "The expected score after the model's move, less that after the one made. It is 0 where they are the"
            " same, and negative where the hidden cards favoured the one made.",
        ),
    )
    return Table(PRICES, _DOC, columns)
