"""Guandan's tables."""

from dataclasses import replace

from simulator.cards import CARD_AT_BIT, PLAIN_RANKS, RANKS
from simulator.schema import tables
from simulator.schema.columns import Column, Table, Twin
from simulator.schema.ranks import LEVEL_ORDER, RankOrder

KINDS = (
    *("pass", "single", "pair", "triple", "full_house", "straight", "tube", "plate"),
    *("bomb", "straight_flush", "four_jokers"),
)
PLAY_RANKS = tuple(RANKS)
TRIBUTES = ("none", "single", "double", "resisted")
ENDINGS = ("passed_a", "deals", "time")

PLAY_ORDER = RankOrder(
    {**LEVEL_ORDER.numbers, "B": 16, "R": 17},
    level_number=15,
    sequences=("straight", "tube", "plate", "straight_flush"),
)
"""G1 and G4."""
_CARD_ORDER = replace(PLAY_ORDER, of_cards=True)

_PLAY_RANK_TWIN = Twin(
    "play_rank_no",
    "`play_rank` by its strength in the deal: 2 to 14, the level rank 15, the jokers 16 and 17."
    " In a sequence the level rank keeps its place, and an ace that starts it is 1.",
    PLAY_ORDER,
    kind_column="kind",
)

_CARDS = [CARD_AT_BIT.get(bit, "") for bit in range(max(CARD_AT_BIT) + 1)]


def _level(name: str, doc: str, twin_name: str | None = None) -> Column:
    """A column of levels. Its twin is `NAME_no` unless another name is given."""
    twin = Twin(twin_name or f"{name}_no", f"`{name}` as 2 to 14.", LEVEL_ORDER)
    return Column(name, "VARCHAR", doc, labels=tuple(PLAIN_RANKS), twin=twin)


def _card(name: str, doc: str) -> Column:
    """A column of single cards."""
    twin = Twin(
        f"{name}_no", f"The strength of `{name}`, as `play_rank_no` gives that of a single.", _CARD_ORDER
    )
    return Column(name, "VARCHAR", doc, labels=_CARDS, twin=twin)


def _by_suits(name: str, sql_type: str, doc: str) -> Column:
    """A column of `hands` that depends on the suits."""
    return Column(name, sql_type, f"{doc} Null if the deal was written as bare ranks.", optional=True)


def _each_team(name: str, sql_type: str, doc: str) -> list[Column]:
    """The columns `NAME_0` and `NAME_1`. `doc` has a gap for the team."""
    return [Column(f"{name}_{team}", sql_type, doc.format(team)) for team in (0, 1)]


TABLES = (
    tables.hands(
        4,
        # A twin named `level_no` would be ambiguous in a join with `deals`.
        _level("level", "The level of the deal.", twin_name="hand_level_no"),
        _by_suits("wilds", "INTEGER", "Wilds held."),
        _by_suits("natural_straight_flush", "BOOLEAN", "A straight flush, every card at face value."),
        _by_suits("straight_flush", "BOOLEAN", "A straight flush, wilds allowed."),
        _by_suits(
            "max_bombs", "INTEGER", "The most bombs of any kind that the hand can play one after another."
        ),
    ),
    tables.seats(),
    tables.deals(
        _level("level", "The level of the deal."),
        Column("level_no", "INTEGER", "`level` as 2 to 14.", sql=LEVEL_ORDER.face_sql("level")),
        Column("level_team", "INTEGER", "Whose level it is; null in a first deal.", optional=True),
        Column("gain", "INTEGER", "3, 2 or 1, as the first player's partner was second, third or last."),
        Column(
            "tribute", "VARCHAR", "What was owed: `none`, `single`, `double` or `resisted`.", labels=TRIBUTES
        ),
        Column(
            "previous_order",
            "INTEGER[]",
            "The `finish_order` that the tribute follows from; empty where `tribute` is `none`.",
            labels=tables.FINISH_ORDERS,
        ),
        _level("level_before_0", "Team 0's level before the deal. Outside a match it is `level`."),
        _level("level_before_1", "Team 1's level before the deal. Outside a match it is `level`."),
    ),
    tables.plays(
        KINDS,
        PLAY_RANKS,
        _PLAY_RANK_TWIN,
        Column("wilds", "INTEGER", "Wilds among the cards played."),
        Column(
            "reports",
            "BOOLEAN",
            "Whether the play first left the hand with 1 to 10 cards.",
            sql="cards_left between 1 and 10 and cards_left + n_cards > 10",
        ),
    ),
    Table(
        "tributes",
        "A payment and its return. There is none if the tribute was resisted or is switched off.",
        (
            tables.DEAL_ID,
            Column("payer", "INTEGER", "The seat that paid."),
            Column("receiver", "INTEGER", "The seat that was paid."),
            _card("paid", "The card paid."),
            _card("returned", "The card returned."),
        ),
    ),
    tables.matches(
        Column("ended_by", "VARCHAR", "`passed_a`, `deals` or `time`.", labels=ENDINGS),
        _level("level_0", "Team 0's final level; `A` also once it is passed."),
        _level("level_1", "Team 1's final level; `A` also once it is passed."),
        Column("minutes", "DOUBLE", "The length of the match on the simulated clock."),
        *_each_team("match_points", "INTEGER", "Team {}'s 2, 1 or 0 for a win, draw or loss."),
        *_each_team(
            "level_points", "INTEGER", "13 plus team {}'s lead in levels; a passed A is one above A."
        ),
    ),
)
