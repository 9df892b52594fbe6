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
        "level": recipe.level,
        "held": "; ".join(f"seat {seat}: {cards}" for seat, cards in recipe.hold.items()),
        "where": "; ".join(f"seat {seat}: {condition}" for seat, condition in recipe.where.items()),
        "leader": recipe.leader is not None and SEAT[recipe.leader],
        "tribute": recipe.drawn_tribute and Message("from a drawn previous result"),
        "duplicate": recipe.duplicate and Message("each deal is played twice, with the teams swapped"),
        "snow": recipe.forced_snow and _FORCED_SNOW[recipe.forced_snow],
        "replays": context.replays and joined("; ", context.replays),
    }
    rows = [(item, value) for item, value in facts.items() if value]
    # As objects the values stay messages, which can be said in another language.
    return pd.DataFrame(rows, columns=["item", "value"], dtype=object)


def _size(context: StudyContext) -> str:
    """How many deals and matches there are, or else how many hands."""
    deals = context.rows("deals")
    finished = context.rows("matches")
    matches, in_matches = finished, deals if finished else 0
    if context.recipe.kind == "imported":
        # The view `matches` has only those that were recorded to their end.
        [(matches, in_matches)] = context.run.sql(
            """select
                (select count(match_id) from (select match_id from deals union select match_id from matches)),
                (select count(match_id) from deals)"""
        ).fetchall()

    played = Message("1 played deal") if deals == 1 else Message("{deals:,} played deals", deals=deals)
    counted = Message("1 match") if matches == 1 else Message("{matches:,} matches", matches=matches)
    if not matches:
        hands = context.rows("hands")
        return (
            played if deals else Message("1 hand") if hands == 1 else Message("{hands:,} hands", hands=hands)
        )
    if finished < matches:
        if matches == 1:
            counted = Message("1 unfinished match")
        else:
            counted = Message("{matches}, {finished:,} of them finished", matches=counted, finished=finished)
        played = Message("1 deal") if deals == 1 else Message("{deals:,} deals", deals=deals)
    if not deals:
        return counted
    if in_matches < deals:
        return Message(
            "{deals}, {some:,} of them in {matches}", deals=played, some=in_matches, matches=counted
        )
    return Message("{deals} in {matches}", deals=played, matches=counted)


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
