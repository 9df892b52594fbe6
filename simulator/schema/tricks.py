"""The view `tricks`."""

from simulator.schema.columns import Column, Table
from simulator.schema.contract import Contents
from simulator.schema.literals import literal
from simulator.schema.tables import DEAL_ID, has_points, like_play_rank

_OPEN_TRICKS = """select deal_id, max(trick) as trick from stored_plays
    where deal_id in (select deal_id from stored_deals where turns is null)
    group by deal_id
    having max(turn) - max(turn) filter (reading <> 'pass')
        < 3 - count(*) filter (cards_left = 0)
            + (arg_max(cards_left, turn) filter (reading <> 'pass') = 0)::integer"""
"""The tricks in which unfinished records stop: fewer have passed since the last play than could still beat it."""


def tricks_table(plays: Table) -> Table:
    """The view's description, for a game with this table of `plays`."""
    columns = [
        DEAL_ID,
        Column("trick", "INTEGER", "The trick in the deal, from 0."),
        Column("leader", "INTEGER", "The seat that led."),
        Column(
            "winner",
            "INTEGER",
            "The seat of the last play; null if the record stops while another seat may still beat it.",
            sql="if(is_open, null, last_seat)",
        ),
        Column("turns", "INTEGER", "Turns taken, passes too."),
        Column("bombs", "INTEGER", "Plays from the ladder."),
        Column("first_turn", "INTEGER", "The `turn` of the lead."),
        Column("lead_kind", "VARCHAR", "The `kind` of the lead.", sql="split_part(lead, ' ', 1)"),
        like_play_rank(plays, "lead_rank", "Its `play_rank`.", "split_part(lead, ' ', 2)", "lead_kind"),
    ]
    if has_points(plays):
        doc = "Points played to the trick. If the deal was decided while it was open, nobody took them."
        columns.append(Column("points", "INTEGER", doc))
    return Table("tricks", "A trick: the turns from a lead until nobody beats the last play.", tuple(columns))


def trick_rows_sql(contents: Contents) -> str:
    """The rows that the view selects from."""
    points = ", sum(points) as points" if has_points(contents.tables["plays"]) else ""
    tricks = f"""(
        select deal_id, trick, min(turn) as first_turn, count(*) as turns,
            arg_min(seat, turn) as leader,
            arg_min(reading, turn) as lead,
            arg_max(seat, turn) filter (reading <> 'pass') as last_seat,
            count(*) filter ({is_bomb_sql(contents)}) as bombs{points}
        from stored_plays group by deal_id, trick)"""
    return with_is_open(tricks, contents)


def is_bomb_sql(contents: Contents) -> str:
    """The SQL for whether a row of `stored_plays` is a play from the ladder."""
    return f"split_part(reading, ' ', 1) in ({', '.join(map(literal, contents.game.BOMBS))})"


def with_is_open(rows: str, contents: Contents) -> str:
    """The `rows`, which have `deal_id` and `trick`, with `is_open`: whether the record stops within that trick."""
    if not contents.may_be_partial:
        return f"(select *, false as is_open from {rows})"
    return f"""(
        select * exclude (open_trick), open_trick is not null as is_open from {rows} as own
        left join (select *, trick as open_trick from ({_OPEN_TRICKS})) as open_tricks using (deal_id, trick))"""
