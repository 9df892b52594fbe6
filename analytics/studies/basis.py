"""The table that says what deals, players and rules a result rests on."""

from collections.abc import Mapping

import pandas as pd

from analytics.studies.context import StudyContext
from analytics.views import label_of
from simulator.cards.names import SEAT, first_few, with_semicolons
from simulator.language import Message

MOST_PLAYERS_NAMED = 4

_FORCED_SNOW = {
    "always": Message("always taken, whatever the bots would choose"),
    "never": Message("never taken, whatever the bots would choose"),
}

_RECORDED_MATCHES = """
    select count(*), coalesce(sum(recorded), 0),
        -- Running levels leave a deal outside its match if they do not show its gain.
        bool_or(recorded < last_no + 1) or exists (from tags where name = 'previous_winner'),
        (select count(*) from matches)
    from (
        select match_id, count(*) as recorded, max(deal_no) as last_no
        from deals where match_id is not null group by match_id
    ) full join matches using (match_id)
"""


def basis(context: StudyContext) -> pd.DataFrame:
    """A row of `item` and `value` for each fact that applies to the dataset."""
    recipe = context.recipe
    if context.others:
        return _basis_of_several([context, *context.others])
    size = _size(context)
    facts = {
        "game": context.run.game,
        "dataset": Message("{size} so far", size=size) if context.run.partial else size,
        "players": _players(context),
        "rules": ", ".join(context.run.source.rules.settings()) or Message("default"),
        "hands_from": recipe.hands_from,
        "level": recipe.level,
        "held": "; ".join(f"seat {seat}: {cards}" for seat, cards in recipe.hold.items()),
        "where": "; ".join(f"seat {seat}: {condition}" for seat, condition in recipe.where.items()),
        "leader": recipe.leader is not None and SEAT[recipe.leader],
        "tribute": recipe.drawn_tribute and Message("from a drawn previous result"),
        "duplicate": recipe.duplicate and Message("each deal is played twice, with the teams swapped"),
        "snow": recipe.forced_snow and _FORCED_SNOW[recipe.forced_snow],
        "replays": context.replays and with_semicolons(context.replays),
        "model": context.priced_by,
    }
    return _table(facts)


def _basis_of_several(contexts: list[StudyContext]) -> pd.DataFrame:
    """The same for datasets that are studied together."""
    sources = [context.run.source for context in contexts]
    sizes = [
        Message("{item}: {fact}", item=label_of(context.run.source, sources), fact=_size(context))
        for context in contexts
    ]
    return _table(
        {"game": contexts[0].run.game, "dataset": with_semicolons(sizes), "model": contexts[0].priced_by}
    )


def _table(facts: Mapping[str, object]) -> pd.DataFrame:
    rows = [(item, value) for item, value in facts.items() if value]
    # As objects the values stay messages, which can be said in another language.
    return pd.DataFrame(rows, columns=["item", "value"], dtype=object)


def _size(context: StudyContext) -> str:
    """How much play there is. A ladder's results do not say whether they are of deals or of matches."""
    [(results,)] = context.run.sql(
        "select count(distinct deal_id) from sides where unit = 'unknown'"
    ).fetchall()
    if not results:
        return _deals_and_matches(context)
    in_results = Message("1 result") if results == 1 else Message("{results:,} results", results=results)
    if context.run.sql("select 1 from deals union all select 1 from matches limit 1").fetchall():
        return with_semicolons([_deals_and_matches(context), in_results])
    return in_results


def _deals_and_matches(context: StudyContext) -> str:
    """How many deals and matches there are, or else how many hands."""
    deals = context.rows("deals")
    whole = context.rows("matches")
    matches, deals_in_matches, has_gaps = whole, deals, False
    if context.recipe.kind == "imported":
        # The view `matches` has only those that were recorded from first deal to last, or as one result.
        [(matches, deals_in_matches, has_gaps, whole)] = context.run.sql(_RECORDED_MATCHES).fetchall()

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
    if not context.rows("seats") and not context.rows("sides"):
        return None
    query = "select distinct player from players where player is not null order by all"
    names = [name for (name,) in context.run.sql(query).fetchall()]
    return first_few(names, MOST_PLAYERS_NAMED) if names else Message("unnamed")
