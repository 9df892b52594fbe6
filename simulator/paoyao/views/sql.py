"""What Paoyao adds to a dataset's SQL: points, its kinds of play, its ladder and the lead in a match."""

from collections.abc import Sequence

from simulator.paoyao.options import PaoyaoRules
from simulator.paoyao.referee import combinations, hand_columns
from simulator.schema.columns import Column
from simulator.schema.macros import Macro, by_kind_sql, rows_of_ranks

BOMB_SIZE = hand_columns.BOMB_SIZE
BOMBS: Sequence[str] = combinations.BOMBS
RUNGS: Sequence[str] = combinations.LADDER
HAND_COLUMNS: Sequence[Column] = ()
RUNG_SQL = """case kind
    when 'bomb' then 'bomb of ' || n_cards
    when 'yao' then repeat('4', n_cards - 1) || 'A'
    else play_rank end"""
SPENT_RANK_SQL = "case kind when 'bomb' then play_rank when 'yao' then '4' end"

DEFICIT_DOC = (
    "The most by which the winner's total score trailed the loser's; 0 if it never did, and null for a draw."
)
# What one team gains the other loses, so a deal moves the lead by twice its score.
LEADS_SQL = """select match_id,
        sum(2 * if(winner = 0, score, -score)) filter (winner is not null)
            over (partition by match_id order by deal_no) as team_0_lead
    from deals"""

_IN_A_ROW = "456789TJQKA"


def _holds_three_in_a_row(width: int) -> str:
    """A longer run holds one of three ranks."""
    return f"list_min([_lacking(cards, _row, {width}) for _row in {rows_of_ranks(_IN_A_ROW, 3)}]) = 0"


_TESTS = {
    "single": "card_count(cards) > 0",
    "pair": "list_max(_rank_counts(cards)) >= 2",
    "run": _holds_three_in_a_row(1),
    "double_run": _holds_three_in_a_row(2),
    "bomb": "list_max(_rank_counts(cards)) >= 3",
    "yao": "_count(cards, '4') >= 2 and _count(cards, 'A') >= 1",
    "jokers": "_count(cards, 'B') + _count(cards, 'R') >= 2",
}
"""For each kind, whether the `cards` hold it."""


def macros(rules: Sequence[PaoyaoRules]) -> list[Macro]:
    """The game's own macros. No rule option changes them."""
    return [
        Macro(
            "point_count",
            "cards",
            "The points among the cards.",
            "5 * _count(cards, '5') + 10 * (_count(cards, 'T') + _count(cards, 'K'))",
        ),
        Macro(
            "can_play",
            "cards, kind",
            "Whether the cards hold a `kind` of play such as `'run'`. `'ladder'` is any bomb, yao or jokers.",
            f"if(cards is null, null, {by_kind_sql(_TESTS, BOMBS)})",
        ),
    ]
