"""Paoyao's tables."""

from simulator.cards import RANKS
from simulator.schema import tables
from simulator.schema.columns import Column, Twin
from simulator.schema.ranks import RankOrder

KINDS = ("pass", "single", "pair", "run", "double_run", "bomb", "yao", "jokers")
_JOKER_BOMBS = ("BB", "BR", "RR", "BBR", "BRR", "BBRR")
PLAY_RANKS = (*RANKS, *_JOKER_BOMBS)
WINS = ("all_points", "flag", "points", "double_out")
SNOWS = ("none", "declined", "escaped", "small", "big")

PLAY_ORDER = RankOrder({rank: number for number, rank in enumerate([*"456789TJQKA23BR", *_JOKER_BOMBS], 4)})
"""P1, and then the joker bombs as they stand in P4."""

_PLAY_RANK_TWIN = Twin(
    "play_rank_no",
    "`play_rank` by its strength: 4 to 14, the 2 and the 3 are 15 and 16, the jokers 17 and 18,"
    " and the joker bombs from `BB` to `BBRR` 19 to 24.",
    PLAY_ORDER,
)
_POINTS = "Team {}'s points at the end, with snow play and any cards scored by `cards_in_hand`."

TABLES = (
    tables.hands(
        3,
        Column("points", "INTEGER", "Points in the hand."),
        Column("yao", "INTEGER", "The number of fours in the hand's best yao, or 0."),
    ),
    tables.seats(),
    tables.deals(
        Column("win_by", "VARCHAR", "`all_points`, `flag`, `points` or `double_out`.", labels=WINS),
        Column(
            "snow", "VARCHAR", "`none` (not offered), `declined`, `escaped`, `small` or `big`.", labels=SNOWS
        ),
        Column("score", "INTEGER", "What each winner gets and each loser loses."),
        Column("points_0", "INTEGER", _POINTS.format(0)),
        Column("points_1", "INTEGER", _POINTS.format(1)),
        Column("decided_turn", "INTEGER", "The turn after which the winner and `win_by` were fixed."),
        Column("loser_points_at_win", "INTEGER", "The points that the losers had taken by then."),
        Column(
            "quitter", "INTEGER", "The seat that quit, or null. Such a deal has no winner.", optional=True
        ),
    ),
    tables.plays(
        KINDS, PLAY_RANKS, _PLAY_RANK_TWIN, Column("points", "INTEGER", "Points among the cards played.")
    ),
    tables.matches(
        Column("score_0", "INTEGER", "The total score of each player of team 0."),
        Column("score_1", "INTEGER", "The total score of each player of team 1."),
    ),
)
