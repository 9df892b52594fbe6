"""What Guandan adds to a dataset's SQL: wilds, its kinds of play, its ladder and the lead in a match."""

from collections.abc import Sequence

from simulator.cards import SUITS
from simulator.guandan.options import GuandanRules
from simulator.guandan.referee import combinations, hand_columns
from simulator.guandan.views.wild_columns import WILD_COLUMN_MACROS, WILD_COLUMNS
from simulator.language import say
from simulator.schema.columns import Column
from simulator.schema.literals import literal
from simulator.schema.macros import Macro, by_kind_sql, rows_of_ranks

BOMB_SIZE = hand_columns.BOMB_SIZE
BOMBS: Sequence[str] = combinations.BOMBS
RUNGS: Sequence[str] = (
    *("bomb of 4", "bomb of 5", "straight flush"),
    *("bomb of 6", "bomb of 7", "bomb of 8", "bomb of 9", "bomb of 10", "four jokers"),
)
HAND_COLUMNS: Sequence[Column] = WILD_COLUMNS
RUNG_SQL = "if(kind = 'bomb', 'bomb of ' || n_cards, replace(kind, '_', ' '))"
SPENT_RANK_SQL = "if(kind = 'bomb', play_rank, null)"

DEFICIT_DOC = (
    "The most levels by which the winner trailed before a deal; 0 if it never did, and null for a draw."
)
LEADS_SQL = "select match_id, level_before_0_no - level_before_1_no as team_0_lead from deals"

_IN_A_ROW = "A23456789TJQKA"


def _fewest_lacking(length: int, width: int) -> str:
    """The SQL for how many wilds the nearest sequence of `length` ranks needs, with `width` cards of each."""
    return f"list_min([_lacking(naturals, _row, {width}) for _row in {rows_of_ranks(_IN_A_ROW, length)}])"


_LONGEST = "list_max(_rank_counts(naturals))"
_JOKER_PAIR = "(_count(naturals, 'B') = 2 or _count(naturals, 'R') = 2)"
_TESTS = {
    "single": "card_count(naturals) + wilds > 0",
    "pair": f"{_LONGEST} + wilds >= 2 or {_JOKER_PAIR}",
    "triple": f"{_LONGEST} + wilds >= 3",
    "full_house": f"""least({_LONGEST}, 3) + wilds
        + if({_JOKER_PAIR}, 2, least(list_reverse_sort(_rank_counts(naturals))[2], 2)) >= 5""",
    # G4: five naturals of one suit are only a straight flush.
    "straight": f"""list_bool_or([
        case when _lacking(naturals, _row, 1) > wilds then false
            when wilds > 0 then true
            else _suits_among(naturals, _row) > 1 end
        for _row in {rows_of_ranks(_IN_A_ROW, 5)}])""",
    "tube": f"{_fewest_lacking(3, 2)} <= wilds",
    "plate": f"{_fewest_lacking(2, 3)} <= wilds",
    "bomb": f"{_LONGEST} + wilds >= 4",
    "straight_flush": "_longest_flush(naturals) + wilds >= 5",
    "four_jokers": "_count(naturals, 'B') + _count(naturals, 'R') = 4",
}
"""For each kind, whether the cards `naturals` and so many `wilds` hold it."""


def macros(rules: Sequence[GuandanRules]) -> list[Macro]:
    """The game's own macros, for open datasets that have these rules."""
    in_one_suit = f"""list_max([
        len([_rank for _rank in string_split(_row, '') if contains(naturals, suit || _rank)])
        for _row in {rows_of_ranks(_IN_A_ROW, 5)}])"""
    return [
        *WILD_COLUMN_MACROS,
        Macro("_wild_card", "level", "The card that is wild, if any is.", _wild_card_sql(rules)),
        Macro(
            "wild_count",
            "cards, level",
            "How many cards are wild at a level.",
            "_count(cards, _wild_card(level)) // 2",
        ),
        Macro(
            "without_wilds",
            "cards, level",
            "The cards that are not wild at a level.",
            "rtrim(replace(cards || ' ', _wild_card(level) || ' ', ''))",
        ),
        Macro(
            "_suits_among",
            "naturals, ranks",
            "How many suits the cards of some ranks have between them.",
            "list_unique([_card[1] for _card in string_split(naturals, ' ') if contains(ranks, _card[2])])",
        ),
        Macro("_flush_length", "naturals, suit", "The most cards held of a straight in a suit.", in_one_suit),
        Macro(
            "_longest_flush",
            "naturals",
            "The most cards held of any one straight flush.",
            f"list_max([_flush_length(naturals, _suit) for _suit in {literal(list(SUITS))}])",
        ),
        Macro(
            "_holds_kind",
            "naturals, wilds, kind",
            "Whether natural cards and a number of wilds hold a kind of play.",
            by_kind_sql(_TESTS, BOMBS),
        ),
        Macro(
            "can_play",
            "cards, kind, level",
            "Whether the cards hold a `kind` of play such as `'tube'`, wilds allowed. `'ladder'` is any bomb.",
            # The list of one lets the wilds be taken out once, and not wherever a test names the rest.
            """if(cards is null or level is null, null, [
                _holds_kind(_hand.naturals, _hand.wilds, kind)
                for _hand in [{'naturals': without_wilds(cards, level), 'wilds': wild_count(cards, level)}]
            ][1])""",
        ),
    ]


def _wild_card_sql(rules: Sequence[GuandanRules]) -> str:
    """G2. Without wilds the card is of a suit that does not exist."""
    settings = {one.wilds for one in rules}
    if len(settings) > 1:
        problem = say("only some of these datasets have wilds; open them one at a time")
        return f"error({literal(problem)})::varchar"
    return f"'{'H' if settings.pop() else '?'}' || _checked_rank(level)"
