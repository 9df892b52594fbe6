"""Finding what, in a dataset, would look like a biased dealer and is not: picked hands and picked suits."""

from analytics.dataset import Dataset
from analytics.stats.samples import drawn
from simulator.cards import SEATS
from simulator.cards.notation import without_suits
from simulator.referee.suits import suited_hands

WITHOUT_SUITS = "select deal_id from tags where name = 'suits' and value = 'unknown'"
WITHOUT_SEATS = "select deal_id from tags where name = 'seats' and value = 'unknown'"
WITHOUT_LEVEL = "select deal_id from tags where name = 'level' and value = 'unknown'"
WINNING_TEAMS = """select deal_id, value::integer as winner from tags
    where name = 'winning_team' and value in ('0', '1')"""
PARTLY_KNOWN = f"select deal_id from hands group by deal_id having count(*) < {SEATS}"

_FEWEST_TO_TELL = 20
_NEARLY_ALL = 0.98
_DEALS_CHECKED_FOR_SUITS = 100

_FATES = f"""
    select count(*), [avg(all_went_out::integer), avg(all_won::integer), avg(all_lost::integer),
        avg((some_went_out and not hidden_went_out)::integer)]
    from (
        select
            bool_and(place is not null) filter (is_known) as all_went_out,
            bool_and(won) filter (is_known) as all_won,
            bool_and(not won) filter (is_known) as all_lost,
            bool_or(place is not null) as some_went_out,
            bool_or(place is not null) filter (not is_known) as hidden_went_out
        from seats semi join ({PARTLY_KNOWN}) using (deal_id)
        left join (select deal_id, seat, true as has_hand from hands) using (deal_id, seat),
        (select has_hand is not null as is_known)
        where won is not null and seat is not null group by deal_id)"""

_TAGGED_FATES = f"""
    select count(*), [avg(all_won::integer), avg(all_lost::integer)]
    from (
        select bool_and(seat % 2 = winner) as all_won, bool_and(seat % 2 <> winner) as all_lost
        from hands semi join ({PARTLY_KNOWN}) using (deal_id) join ({WINNING_TEAMS}) using (deal_id)
        group by deal_id)"""


def are_picked_by_result(run: Dataset) -> bool:
    """Whether, in the deals with only some hands known, the result decided which.

    So it is if the known hands nearly always went out, won or lost, or the hidden ones nearly never went out.
    """
    fates = run.connection.sql(f"({_FATES}) union all ({_TAGGED_FATES})").fetchall()
    return any(deals >= _FEWEST_TO_TELL and max(shares) >= _NEARLY_ALL for deals, shares in fates)


def has_untagged_bare_ranks(run: Dataset) -> bool:
    """Whether some deals have just the suits that paipu gives to bare ranks, and no tag that says so."""
    query = f"""
        select list(seat order by seat), list(string_split(cards, ' ') order by seat) from hands
        where deal_id in (
            from (select distinct deal_id from hands where deal_id not in ({WITHOUT_SUITS}))
            {drawn(_DEALS_CHECKED_FOR_SUITS, 0)})
        group by deal_id"""
    for seats, hands in run.connection.sql(query).fetchall():
        bare = {seat: without_suits(hand) for seat, hand in zip(seats, hands, strict=True)}
        if list(map(sorted, suited_hands(bare, [()] * SEATS).values())) == list(map(sorted, hands)):
            return True
    return False
