"""The table that says what deals, players and rules a result rests on."""

import pandas as pd

from analytics.studies.context import StudyContext
from simulator.cards.names import SEAT, joined
from simulator.language import Message

MOST_PLAYERS_NAMED = 4

_FORCED_SNOW = {
    "always": Message("always taken, whatever the bots would choose"),
    "never": Message("never taken, whatever the bots would choose"),
}

_RECORDED_MATCHES = """
    select count(*), coalesce(sum(recorded), 0), bool_or(recorded < last_no + 1)
    from (
        select match_id, count(*) as recorded, max(deal_no) as last_no
        from deals where match_id is not null group by match_id
    ) full join matches using (match_id)
"""


def basis(context: StudyContext) -> pd.DataFrame:
    """A row of `item` and `value` for each fact that applies to the dataset."""
    recipe = context.recipe
    size = _size(context)
    changed_rules = [
        f"{option}={str(value).lower()}" for option, value in context.run.source.rules.changes().items()
    ]
    facts = {
        "game": context.run.game,
        "dataset": Message("{size} so far", size=size) if context.run.partial else size,
        "players": _players(context),
        "rules": ", ".join(changed_rules) or Message("default"),
        "hands_from": recipe.hands_from,
        "level": recipe.level,
        "held": "; ".join(f"seat {seat}: {cards}" for seat, cards in recipe.hold.items()),
        "where": "; ".join(f"seat {seat}: {condition}" for seat, condition in recipe.where.items()),
        "leader": recipe.leader is not None and SEAT[recipe.leader],
        "tribute": recipe.drawn_tribute and Message("from a drawn previous result"),
        "duplicate": recipe.duplicate and Message("each deal is played twice, with the teams swapped"),
        "snow": recipe.forced_snow and _FORCED_SNOW[recipe.forced_snow],
        "replays": context.replays and joined("; ", context.replays),
        "model": context.priced_by,
    }
    rows = [(item, value) for item, value in facts.items() if value]
    # As objects the values stay messages, which can be said in another language.
    return pd.DataFrame(rows, columns=["item", "value"], dtype=object)


def _size(context: StudyContext) -> str:
    """How many deals and matches there are, or else how many hands."""
    deals = context.rows("deals")
    whole = context.rows("matches")
    matches, deals_in_matches, has_gaps = whole, deals, False
    if context.recipe.kind == "imported":
        # The view `matches` has only those that were recorded from their first deal to their end.
        [(matches, deals_in_matches, has_gaps)] = context.run.sql(_RECORDED_MATCHES).fetchall()

    if not matches and not deals:
        hands = context.rows("hands")
        return Message("1 hand") if hands == 1 else Message("{hands:,} hands", hands=hands)
    if whole == matches:
        in_deals = Message("1 played deal") if deals == 1 else Message("{deals:,} played deals", deals=deals)
    else:
        in_deals = Message("1 deal") if deals == 1 else Message("{deals:,} deals", deals=deals)
    if not matches:
        return in_deals
    in_matches = _matches(matches, whole, has_gaps)
    if not deals:
        return in_matches
    if deals_in_matches < deals:
        return Message(
            "{deals}, {some:,} of them in {matches}",
            deals=in_deals,
            some=deals_in_matches,
            matches=in_matches,
        )
    return Message("{deals} in {matches}", deals=in_deals, matches=in_matches)


def _matches(count: int, whole: int, has_gaps: bool) -> str:
    """So many matches, and how many of them are whole if not all. One with gaps may have been finished."""
    if count == whole:
        return Message("1 match") if count == 1 else Message("{matches:,} matches", matches=count)
    if count == 1:
        return Message("1 partly recorded match") if has_gaps else Message("1 unfinished match")
    if has_gaps:
        return Message("{count:,} matches, {whole:,} of them recorded whole", count=count, whole=whole)
    return Message("{count:,} matches, {whole:,} of them finished", count=count, whole=whole)


def _players(context: StudyContext) -> str | None:
    """The first few names, if the dataset has seats."""
    if not context.rows("seats"):
        return None
    query = "select distinct player from seats where player is not null order by all"
    names = [name for (name,) in context.run.sql(query).fetchall()]
    named = ", ".join(names[:MOST_PLAYERS_NAMED])
    if len(names) > MOST_PLAYERS_NAMED:
        return Message("{names} and {more:,} more", names=named, more=len(names) - MOST_PLAYERS_NAMED)
    return named or Message("unnamed")
