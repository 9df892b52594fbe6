"""Deals whose cards come up again: by a dealer that reuses them, or else on purpose or by a slip of the pen.

Duplicate play gives a deal to other players, or gives the same ones other seats. Only a dealer, or whoever writes
a deal down twice, gives a player the same hand again.
"""

from math import comb
from typing import NamedTuple

from scipy.special import gammainc

from analytics.dataset import Dataset
from analytics.exact.counting import same_ranks
from analytics.fairness.hands import seated
from analytics.fairness.selection import WITHOUT_SUITS
from analytics.stats.exact_test import SMALLEST_P

MOST_COPIES = 2
"""So many stretches of deals may have been written down twice, before their repeats count against the dealer."""

_DEALT = f"""
    select deal_id, match_id, turns, cards, known_hands, is_bare from (
        select deal_id, bit_xor(hash(held_once, held_twice)) as cards, count(*) as known_hands, false as is_bare
        from stored_hands where deal_id not in ({WITHOUT_SUITS}) group by deal_id
        union all
        select deal_id, bit_xor(hash(rank_counts, small_jokers, big_jokers)), count(*), true
        from hands where deal_id in ({WITHOUT_SUITS}) group by deal_id)
    left join (select deal_id, match_id, turns from deals) using (deal_id)"""
"""Each deal, with a hash of its hands in whatever seats."""

IN_OTHER_MATCHES = f"""
    select deal_id from ({_DEALT})
    window alike as (partition by cards order by deal_id)
    qualify row_number() over alike > 1 and coalesce(match_id <> first(match_id) over alike, true)"""
"""The deals whose hands an earlier deal has too. Within one match that is the dealer's doing."""

_COUNTS = f"""
    select count(*), count(*) - count(distinct cards), count(*) filter (is_bare and known_hands = 1)
    from ({_DEALT})"""

_TO_THE_SAME_PLAYERS = """
    with repeated as (
        select *, row_number() over (order by deal_id) as place from ({dealt})
        qualify count(*) over (partition by cards) > 1
    ), people as (
        -- A name that stands at two seats is a bot's, and bots are given the same cards on purpose.
        from {seated} qualify count(*) over (partition by deal_id, player) = 1
    ), holders as (
        select deal_id, hash(player, rank_counts, small_jokers, big_jokers) as holder
        from repeated join hands using (deal_id) left join people using (deal_id, seat)
        where player is not null or known_hands = 1
        union all
        select deal_id, hash(match_id) from repeated where match_id is not null
    ), distances as (
        -- A deal may be in one file with its turns, and in another without.
        select deal_id, place - min(place) over (partition by cards, holder, turns is null) as distance
        from holders join repeated using (deal_id)
    )
    select count(*), count(distinct distance)
    from (select max(distance) as distance from distances where distance > 0 group by deal_id)"""
"""The deals that give a player or a match the same cards again, and at how many distances from their first.

A stretch of deals that is written down twice has just one distance.
"""


class Repeats(NamedTuple):
    """How many of so many `deals` have an earlier one's cards, and the chance of that under a perfect shuffle."""

    deals: int
    repeated: int
    p: float
    reused: int
    """Those that went to the same player or match again."""
    p_reused: float
    """It allows for `MOST_COPIES`."""


def repeats_in(run: Dataset) -> Repeats | None:
    """A dataset's repeats, if it has any."""
    [(deals, count, lone_bare_hands)] = run.connection.sql(_COUNTS).fetchall()
    if not count:
        return None
    query = _TO_THE_SAME_PLAYERS.format(dealt=_DEALT, seated=seated(run))
    [(reused, distances)] = run.connection.sql(query).fetchall()
    # With its suits, or with a second hand, no deal comes again by chance.
    by_chance = comb(lone_bare_hands, 2) * float(same_ranks())
    return Repeats(
        deals, count, _at_least(count, by_chance), reused, _at_least(distances - MOST_COPIES, by_chance)
    )


def _at_least(count: int, mean: float) -> float:
    """The chance of so many rare events or more, by Poisson's distribution."""
    return max(float(gammainc(count, mean)), SMALLEST_P) if count > 0 else 1.0
