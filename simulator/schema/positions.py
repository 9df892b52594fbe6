"""The view `positions`, which is worked out from `plays` and never stored.

Its columns derive from running facts about a deal, whose names start with `_`. `position_facts_sql` gives those.
"""

from dataclasses import replace

from simulator.cards import HAND_SIZE, SEATS
from simulator.schema.columns import Column, Table
from simulator.schema.tables import DEAL_ID


def positions_table(plays: Table) -> Table:
    """The view's description, for a game with this table of `plays`."""
    columns = [
        DEAL_ID,
        Column("turn", "INTEGER", "The turn in the deal, as in `plays`."),
        Column("trick", "INTEGER", "The trick in the deal, from 0."),
        Column("seat", "INTEGER", "The seat to move."),
        _unless_leading(
            "to_beat_kind", "VARCHAR", "The `kind` of the play to beat", "split_part(_last, ' ', 1)"
        ),
        _to_beat_rank(plays),
        _unless_leading("holder", "INTEGER", "The seat that made it", "_last_seat"),
        _cards_left("own_left", "seat", "Cards in the mover's hand."),
        _cards_left("next_left", "(seat + 1) % 4", "Cards of the next seat (下家); 0 if it is out."),
        _cards_left("partner_left", "(seat + 2) % 4", "Cards of the partner (对家)."),
        _cards_left("previous_left", "(seat + 3) % 4", "Cards of the previous seat (上家)."),
        _cards_left(
            "holder_left", "if(_is_answer, _last_seat, null)", "Cards of the holder; null on a lead."
        ),
    ]
    if _has_points(plays):
        doc = "Points played to the trick so far."
        columns.append(Column("trick_points", "INTEGER", doc, sql="coalesce(_trick_points, 0)"))
    return Table("positions", "A turn, as things stood before it.", tuple(columns))


def position_facts_sql(plays: Table, stored_plays: str) -> str:
    """The rows that the view selects from, to stand after `from`, given the SQL for `plays` as it is stored."""

    def last(value: str, condition: str) -> str:
        return f"last_value(if({condition}, {value}, null) ignore nulls) over earlier"

    before = "order by turn rows between unbounded preceding and 1 preceding"
    facts = [
        f"{last('reading', 'is_play')} as _last",
        f"{last('seat', 'is_play')} as _last_seat",
        f"{last('trick', 'is_play')} = trick as _is_answer",
    ]
    for seat in range(SEATS):
        facts.append(f"coalesce({last('cards_left', f'seat = {seat}')}, {HAND_SIZE}) as _left_{seat}")
    if _has_points(plays):
        facts.append(f"sum(points) over (partition by deal_id, trick {before}) as _trick_points")
    return f"""(
        select deal_id, turn, trick, seat, {", ".join(facts)}
        from (select *, reading <> 'pass' as is_play from {stored_plays})
        window earlier as (partition by deal_id {before}))"""


def _cards_left(name: str, seat: str, doc: str) -> Column:
    """A column of how many cards are left to the seat that the expression `seat` gives."""
    cases = " ".join(f"when {number} then _left_{number}" for number in range(SEATS))
    return Column(name, "INTEGER", doc, sql=f"case {seat} {cases} end")


def _unless_leading(name: str, sql_type: str, doc: str, sql: str) -> Column:
    """A column about the play to beat."""
    return Column(name, sql_type, f"{doc}; null on a lead.", sql=f"if(_is_answer, {sql}, null)")


def _to_beat_rank(plays: Table) -> Column:
    """The column `to_beat_rank`, whose ranks stand in the same order as those of `plays`."""
    [twin] = (column.twin for column in plays.columns if column.twin)
    kind_column = "to_beat_kind" if twin.kind_column else None
    doc = "The `play_rank_no` of the play to beat; null on a lead."
    column = _unless_leading("to_beat_rank", "VARCHAR", "Its `play_rank`", "split_part(_last, ' ', 2)")
    return replace(column, twin=replace(twin, name="to_beat_rank_no", doc=doc, kind_column=kind_column))


def _has_points(plays: Table) -> bool:
    return any(column.name == "points" for column in plays.columns)
