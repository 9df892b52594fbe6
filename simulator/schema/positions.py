"""The view `positions`: each turn as things stood before it.

Its columns derive from running facts about a deal, whose names start with `_`. `position_rows_sql` gives those.
"""

from simulator.cards import HAND_SIZE
from simulator.schema.columns import Column, Table
from simulator.schema.contract import Contents
from simulator.schema.opening_hands import opening_words_sql
from simulator.schema.tables import DEAL_ID, has_points, like_play_rank

_EARLIER = "order by turn rows between unbounded preceding and 1 preceding"


def positions_table(plays: Table) -> Table:
    """The view's description, for a game with this table of `plays`."""
    holder = "if(_is_answer, _last_seat, null)"
    kind = "if(_is_answer, split_part(_last_reading, ' ', 1), null)"
    rank = "if(_is_answer, split_part(_last_reading, ' ', 2), null)"
    columns = [
        DEAL_ID,
        Column("turn", "INTEGER", "The turn in the deal, as in `plays`."),
        Column("trick", "INTEGER", "The trick in the deal, from 0."),
        Column("seat", "INTEGER", "The seat to move."),
        Column("to_beat_kind", "VARCHAR", "The `kind` of the play to beat; null on a lead.", sql=kind),
        like_play_rank(plays, "to_beat_rank", "Its `play_rank`; null on a lead.", rank, "to_beat_kind"),
        Column("holder", "INTEGER", "The seat that made it; null on a lead.", sql=holder),
        Column("own_left", "INTEGER", "Cards in the mover's hand.", sql="cards_left + n_cards"),
        _cards_left("next_left", "(seat + 1) % 4", "Cards of the next seat (下家); 0 if it is out."),
        _cards_left("partner_left", "(seat + 2) % 4", "Cards of the partner (对家)."),
        _cards_left("previous_left", "(seat + 3) % 4", "Cards of the previous seat (上家)."),
        _cards_left("holder_left", holder, "Cards of the holder; null on a lead."),
    ]
    if has_points(plays):
        doc = "Points played to the trick so far."
        columns.append(Column("trick_points", "INTEGER", doc, sql="coalesce(_trick_points, 0)"))
    doc = "The mover's cards, from 2 up to the jokers; null if its hand is not in `hands`."
    columns.append(Column("hand", "VARCHAR", doc, sql="_text_of_halves(_low, _high)"))
    return Table("positions", "A turn, as things stood before it.", tuple(columns))


def position_rows_sql(contents: Contents) -> str:
    """The rows that the view selects from. DuckDB works out only the running facts that a query needs."""
    trick_points = ""
    if has_points(contents.tables["plays"]):
        trick_points = f"sum(points) over (partition by deal_id, trick {_EARLIER}) as _trick_points,"
    facts = f"""(
        select deal_id, turn, trick, seat, cards_left, n_cards, {trick_points}
            lag(trick) over (partition by deal_id order by turn) = trick as _is_answer,
            last_value(nullif(reading, 'pass') ignore nulls) over earlier as _last_reading,
            last_value(if(reading = 'pass', null, seat) ignore nulls) over earlier as _last_seat,
            coalesce(sum(n_cards << (8 * seat)) over earlier, 0)::integer as _gone_by_seat,
            coalesce(sum(_word_of_text(cards)) over (partition by deal_id, seat {_EARLIER}), 0) as _played
        from (select *, coalesce(card_count(cards), 0) as n_cards from stored_plays)
        window earlier as (partition by deal_id {_EARLIER}))"""
    # The grouping tells DuckDB that the join adds no rows, so that it may skip the join where no hand is needed.
    opening = (
        f"(select deal_id, seat, any_value(word) as word from {opening_words_sql(contents)} group by all)"
    )
    return f"""(
        select *, _low_half(word - _played) as _low, _high_half(word - _played) as _high
        from {facts} as facts
        left join {opening} as opening using (deal_id, seat))"""


def _cards_left(name: str, seat: str, doc: str) -> Column:
    """A column of how many cards are left to the seat that the expression `seat` gives.

    `_gone_by_seat` has a byte for each seat, which counts the cards that it has played.
    """
    return Column(name, "INTEGER", doc, sql=f"{HAND_SIZE} - ((_gone_by_seat >> (8 * ({seat}))) & 255)")
