"""The tables, with the columns that both games have. Each game adds its own."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from simulator.cards import BIG_JOKER, CARD_BITS, PLAIN_RANKS, SEATS, SMALL_JOKER, to_masks
from simulator.schema.columns import Column, Table, Twin

FINISH_ORDERS = [list(seats) for count in range(SEATS) for seats in permutations(range(SEATS), count)]
"""Every order in which up to three seats can go out."""

DEAL_ID = Column("deal_id", "BIGINT", "The deal. In a match it is `match_id * 10000 + deal_no`.")
SEAT = Column("seat", "INTEGER", "0 to 3 in order of play: South, East, North, West.")


def copies_sql(bit: int | str) -> str:
    """How many copies a stored hand holds of the card at `bit`."""
    return f"(((held_once >> ({bit})) & 1) + ((held_twice >> ({bit})) & 1))"


def _rank_count_sql(rank: int) -> str:
    """How many cards of a rank, counted from 0 for the 2, a stored hand holds."""
    all_suits = 0b1111 << (4 * rank)
    return f"bit_count(held_once & {all_suits}) + bit_count(held_twice & {all_suits})"


def hands(bomb_size: int, *own: Column) -> Table:
    """The table `hands` with a game's `own` columns. `bomb_size` cards of one rank make its smallest bomb."""
    spelt_out = ", ".join(f"repeat('{card} ', {copies_sql(bit)})" for card, bit in CARD_BITS.items())
    counts = ", ".join(_rank_count_sql(rank) for rank in range(len(PLAIN_RANKS)))
    mask_doc = "Bit `4 * rank + suit`, with ranks 2 to A, B, R and suits S, H, C, D counted from 0, is set"
    columns = (
        DEAL_ID,
        SEAT,
        Column(
            "held_once",
            "BIGINT",
            f"{mask_doc} for each card in the hand.",
            from_row=lambda row: to_masks(row["cards"].split())[0],
        ),
        Column(
            "held_twice",
            "BIGINT",
            "The same for each card held twice.",
            from_row=lambda row: to_masks(row["cards"].split())[1],
        ),
        Column(
            "cards", "VARCHAR", "The 27 cards, from 2 up to the jokers.", sql=f"rtrim(concat({spelt_out}))"
        ),
        Column(
            "rank_counts", "INTEGER[]", "How many of each rank from 2 to A, at face value.", sql=f"[{counts}]"
        ),
        Column(
            "natural_bombs", "INTEGER", f"Ranks held {bomb_size} or more times, at face value, jokers aside."
        ),
        Column("longest", "INTEGER", "The most cards of one rank, at face value, jokers aside."),
        Column("small_jokers", "INTEGER", "Small jokers held.", sql=copies_sql(CARD_BITS[SMALL_JOKER])),
        Column("big_jokers", "INTEGER", "Big jokers held.", sql=copies_sql(CARD_BITS[BIG_JOKER])),
    )
    return Table("hands", "A seat's cards as dealt, before any tribute.", columns + own, dense=True)


def seats() -> Table:
    """The table `seats`, which is the same in both games."""
    columns = (
        DEAL_ID,
        SEAT,
        Column("team", "INTEGER", "0 for seats 0 and 2, 1 for seats 1 and 3.", sql="seat % 2"),
        Column("player", "VARCHAR", "The bot or person.", labels=()),
        Column(
            "place", "INTEGER", "1 for the first player out; null for one who never went out.", optional=True
        ),
        Column("won", "BOOLEAN", "Whether the seat's team won the deal; null if nobody did."),
        Column("turns_taken", "INTEGER", "The seat's turns, passes too."),
        Column("passes", "INTEGER", "The seat's passes."),
        Column("bombs_played", "INTEGER", "The seat's plays from the ladder of bombs, of whatever kind."),
    )
    return Table("seats", "A seat in a played deal.", columns)


def deals(*own: Column) -> Table:
    """The table `deals` with a game's `own` columns."""
    columns = (
        DEAL_ID,
        Column("match_id", "BIGINT", "The match; null for an independent deal.", optional=True),
        Column("deal_no", "INTEGER", "The deal's place in its match, from 0; 0 for an independent deal."),
        Column("leader", "INTEGER", "The seat that made the first play."),
        Column("winner", "INTEGER", "The team that won."),
        Column("finish_order", "INTEGER[]", "The seats that went out, in order.", labels=FINISH_ORDERS),
        Column("turns", "INTEGER", "Turns taken, passes too."),
    )
    return Table("deals", "A played deal.", columns + own)


def plays(kinds: Sequence[str], ranks: Sequence[str], rank_twin: Twin, *own: Column) -> Table:
    """The table `plays` for a game's kinds and ranks of play, with its `own` columns. The first kind is `pass`."""
    # A kernel writes `kind * len(ranks) + rank`, and 0 for a pass.
    readings = [f"{kind} {rank}" for kind in kinds for rank in ranks]
    kind_doc = f"One of {', '.join(f'`{kind}`' for kind in kinds)}."
    rank_doc = (
        "The rank of the set, of a full house's triple, or of a sequence's lowest card; null for a pass."
    )
    columns = (
        DEAL_ID,
        Column("turn", "INTEGER", "The turn in the deal, from 0."),
        Column("trick", "INTEGER", "The trick in the deal, from 0."),
        SEAT,
        Column(
            "reading",
            "VARCHAR",
            "The kind and the rank, such as `pair 7`, or `pass`.",
            labels=["pass", *readings[1:]],
            from_row=lambda row: f"{row['kind']} {row['play_rank'] or ''}".strip(),
        ),
        Column("kind", "VARCHAR", kind_doc, sql="split_part(reading, ' ', 1)"),
        Column(
            "play_rank", "VARCHAR", rank_doc, sql="nullif(split_part(reading, ' ', 2), '')", twin=rank_twin
        ),
        Column(
            "n_cards", "INTEGER", "Cards played; 0 for a pass.", sql="coalesce((strlen(cards) + 1) // 3, 0)"
        ),
        Column("cards", "VARCHAR", "The cards played; null for a pass.", optional=True),
        Column("cards_left", "INTEGER", "Cards in the seat's hand after the turn."),
    )
    return Table("plays", "A turn, passes too.", columns + own, dense=True)


def matches(*own: Column) -> Table:
    """The table `matches` with a game's `own` columns."""
    columns = (
        Column("match_id", "BIGINT", "The match."),
        Column("deals", "INTEGER", "Deals played."),
        Column("winner", "INTEGER", "The team that won; null for a draw.", optional=True),
    )
    return Table("matches", "A match.", columns + own)


def has_points(plays: Table) -> bool:
    """Whether the cards of a game with this table of `plays` carry points."""
    return any(column.name == "points" for column in plays.columns)


def like_play_rank(plays: Table, name: str, doc: str, sql: str | None, kind_column: str | None) -> Column:
    """A column of ranks that stand in the order of `plays.play_rank`. `kind_column` holds the play's kind."""
    [twin] = (column.twin for column in plays.columns if column.twin)
    own_twin = replace(
        twin,
        name=f"{name}_no",
        doc=f"`{name}` by its strength, as in `plays.play_rank_no`.",
        kind_column=kind_column if twin.kind_column else None,
    )
    return Column(name, "VARCHAR", doc, sql=sql, twin=own_twin)
