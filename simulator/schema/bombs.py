"""The views `bombs`, of those that were played, and `dealt_bombs`, of those that were dealt."""

from simulator.cards import PLAIN_RANKS
from simulator.schema.columns import Column, Table, Twin
from simulator.schema.contract import Contents, GameSql
from simulator.schema.opening_hands import EXCHANGES_SQL
from simulator.schema.ranks import RankOrder
from simulator.schema.tables import DEAL_ID, SEAT, like_play_rank
from simulator.schema.tricks import is_bomb_sql, with_is_open

_FROM_PLAYS = ("deal_id", "turn", "trick", "seat", "kind", "play_rank", "n_cards", "cards", "cards_left")
_SUITS_OF_RANKS = ", ".join(f"('{rank}', {0b1111 << (4 * n)}::bigint)" for n, rank in enumerate(PLAIN_RANKS))
"""Each rank with its four bits in a stored mask."""


def bombs_table(plays: Table, game: GameSql) -> Table:
    """The description of `bombs`, for a game with this table of `plays`."""
    ladder = RankOrder({rung: number for number, rung in enumerate(game.RUNGS, 1)})
    columns = (
        *(column for column in plays.columns if column.name in _FROM_PLAYS),
        Column(
            "rung",
            "VARCHAR",
            f"Its place on the ladder, from `{game.RUNGS[0]}` up to `{game.RUNGS[-1]}`.",
            sql=game.RUNG_SQL,
            twin=Twin("rung_no", "`rung` as a number, from 1 for the lowest.", ladder),
        ),
        Column(
            "beaten",
            "BOOLEAN",
            "Whether another play beat it; null if the record stops while one still may.",
            sql="case when next_trick = trick then true when not is_open then false end",
        ),
    )
    return Table("bombs", "A play from the ladder of bombs, of whatever kind.", columns)


def bomb_rows_sql(contents: Contents) -> str:
    """The rows that `bombs` selects from. Only a play from the ladder can beat one."""
    rows = f"""(
        select *, lead(trick) over (partition by deal_id order by turn) as next_trick
        from stored_plays where {is_bomb_sql(contents)})"""
    return with_is_open(rows, contents)


def dealt_bombs_table(plays: Table) -> Table:
    """The description of `dealt_bombs`, for a game with this table of `plays`."""
    columns = (
        DEAL_ID,
        SEAT,
        like_play_rank(plays, "bomb_rank", "The rank.", None, None),
        Column("size", "INTEGER", "How many of the rank were dealt."),
        Column(
            "fate",
            "VARCHAR",
            "`played` if the seat played that rank as a bomb, or fours in a yao; `died in hand` if it still held a"
            " bomb of the rank at the end; else `broken up`. Null without the turns of a deal that has a winner.",
            labels=("played", "died in hand", "broken up"),
        ),
    )
    doc = "A natural bomb as dealt, at face value and before any tribute."
    return Table("dealt_bombs", doc, columns)


def dealt_bomb_rows_sql(contents: Contents) -> str:
    """The rows that `dealt_bombs` selects from."""
    dealt = f"""(
        select stored_hands.*, bomb_rank, bit_count(held_once & suits) + bit_count(held_twice & suits) as size
        from stored_hands, (values {_SUITS_OF_RANKS}) as ranks(bomb_rank, suits)
        where size >= {contents.game.BOMB_SIZE})"""
    if "plays" not in contents.tables:
        return f"(select *, null as fate from {dealt})"
    left = "size - _count(coalesce(cards_played, ''), bomb_rank)"
    exchanges = ""
    if contents.pays_tribute:
        left += " + coalesce(_count(taken, bomb_rank) - _count(given, bomb_rank), 0)"
        exchanges = f"left join {EXCHANGES_SQL} as exchanges using (deal_id, seat)"
    return f"""(
        select dealt.*, case
            when contains(ranks_spent, bomb_rank) then 'played'
            when has_turns and {left} >= {contents.game.BOMB_SIZE} then 'died in hand'
            when has_turns then 'broken up'
        end as fate
        from {dealt} as dealt
        left join {_played_by_seat_sql(contents)} as played using (deal_id, seat)
        {exchanges})"""


def _played_by_seat_sql(contents: Contents) -> str:
    """For each seat of a deal that has turns and a winner: all its `cards_played`, and the `ranks_spent` as bombs."""
    won = "where deal_id in (select deal_id from deals where winner is not null)"
    return f"""(
        select deal_id, seat, true as has_turns,
            string_agg(cards, ' ') as cards_played,
            string_agg({contents.game.SPENT_RANK_SQL}, '') as ranks_spent
        from plays {won if contents.may_be_partial else ""}
        group by deal_id, seat)"""
