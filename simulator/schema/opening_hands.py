"""The view `opening_hands`: each seat's cards as play began."""

from simulator.schema.columns import Column, Table
from simulator.schema.contract import Contents
from simulator.schema.tables import DEAL_ID, SEAT

OPENING_HANDS = Table(
    "opening_hands",
    "A seat's cards as play began, after any tribute. A hand that is not in `hands` has no row.",
    (
        DEAL_ID,
        SEAT,
        Column(
            "cards",
            "VARCHAR",
            "The 27 cards, from 2 up to the jokers; null if the record leaves out a tribute that was owed.",
            sql="_text_of_halves(_low_half(word), _high_half(word))",
        ),
    ),
)

EXCHANGES_SQL = """(
    select deal_id, payer as seat, paid as given, returned as taken from stored_tributes
    union all
    select deal_id, receiver as seat, returned as given, paid as taken from stored_tributes)"""
"""The card that a seat gave away in a tribute, and the one that it took."""

# The referee lets no record go on to its turns while a known hand still owes a card.
_UNSETTLED_DEALS = """select deal_id from stored_deals
    where coalesce(tribute, 'unknown') not in ('none', 'resisted')
        and deal_id not in (select deal_id from stored_plays)
        and (select count(returned) from stored_tributes as paid where paid.deal_id = stored_deals.deal_id)
            < if(tribute = 'single', 1, 2)"""


def opening_words_sql(contents: Contents) -> str:
    """The rows `deal_id`, `seat` and `word`, which is the opening hand as a card word."""
    word = "_word_of_masks(held_once, held_twice)"
    if not contents.pays_tribute:
        return f"(select deal_id, seat, {word} as word from stored_hands)"
    word += " + coalesce(_word_of_card(taken) - _word_of_card(given), 0)"
    if contents.may_be_partial:
        word = f"if(deal_id in ({_UNSETTLED_DEALS}), null, {word})"
    return f"""(
        select deal_id, seat, {word} as word
        from stored_hands left join {EXCHANGES_SQL} as exchanges using (deal_id, seat))"""
