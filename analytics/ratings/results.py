"""Reading who played whom with what result, from datasets of any kind."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.dataset import Dataset
from analytics.previous_orders import PREVIOUS_ORDERS_SQL
from analytics.ratings.model import TooLarge
from analytics.stats.units import unit_sql
from simulator.language import Message

MOST_RESULTS = 1_000_000
"""Of one dataset. A longer simulation is read up to here, since any stretch of it is a fair sample."""

_OWED_SQL = f"""select deal_id, if(previous_order[1] % 2 = 0, 1, -1) * case
        when len(previous_order) = 2 then 3 when previous_order[1] % 2 = previous_order[3] % 2 then 2 else 1
    end as previous_gain
    from ({PREVIOUS_ORDERS_SQL}) where len(previous_order) > 0 and tribute is distinct from 'none'"""
_PREVIOUS_WINNERS_SQL = """select deal_id, any_value(1 - 2 * team) as previous_sign from (
        select deal_id, level_team as team from deals where tribute is distinct from 'none'
        union all select deal_id, value::int from tags where name = 'previous_winner' and value in ('0', '1')
    ) group by deal_id"""
"""Who is owed tribute, which a record may show although it lacks the gain of the deal before."""
_PASSED_A_SQL = "select deal_id from tags where name = 'passed_a'"
"""The deals that won a match which may be missing from `matches`, for want of a gain."""
_DATES_SQL = r"""select deal_id, bool_or(name = 'date') as has_year, coalesce(
        any_value(value) filter (name = 'date'),
        any_value(value) filter (name = 'month_day'),
        any_value(regexp_replace(value, '\s+\S*\d[:：点].*', ''))
    ) as date
    from tags where name in ('date', 'month_day', 'date_as_typed') group by deal_id"""
"""Each result's day, as well as it is known. One that could not be read stands as it was typed, without its time."""


class Results(NamedTuple):
    """The results of some datasets, and each player's part in them. Scores and signs are those of team 0."""

    results: pd.DataFrame
    """A row for each result. `_results_sql` has the columns, and `dataset` is its dataset's place in the list."""
    parts: pd.DataFrame
    """A row for each named player in each `result`, with the `team`, the `place` and any `loss`.
    `result` and `player` are row numbers."""
    players: pd.DataFrame
    """A row for each player: `name` and `is_alias`."""


def read_results(runs: Sequence[Dataset], labels: Sequence[str], double_wins: str) -> Results:
    """The results of the datasets `runs`, whose `labels` keep their aliases apart.

    `double_wins` is the query for the ids of the double wins.
    """
    all_results = []
    all_parts = []
    count = 0
    for number, (run, label) in enumerate(zip(runs, labels, strict=True)):
        results = run.sql(_results_sql(run, double_wins)).df().assign(dataset=number)
        if len(results) > MOST_RESULTS and run.source.recipe.kind == "imported":
            raise TooLarge(Message("at most {most:,} recorded results can be rated", most=MOST_RESULTS))
        results = results[:MOST_RESULTS]
        parts = run.sql(_parts_sql(run, results["deal_id"].to_numpy().max(initial=-1))).df()
        parts["result"] = pd.Index(results["deal_id"]).get_indexer(pd.Index(parts.pop("deal_id")))
        parts = parts[parts["result"] >= 0]
        parts["result"] += count
        if len(runs) > 1:
            parts.loc[parts["is_alias"], ["name", "player_key"]] += f" ({label})"
        count += len(results)
        all_results.append(results)
        all_parts.append(parts)

    parts = pd.concat(all_parts, ignore_index=True)
    parts["player"] = pd.factorize(parts.pop("player_key"), sort=True)[0]
    players = parts.groupby("player")[["name", "is_alias"]].first()
    parts = parts.drop(columns=["name", "is_alias"])
    return Results(pd.concat(all_results, ignore_index=True), parts, players)


def _results_sql(run: Dataset, double_wins: str) -> str:
    """The query for a row for each result, whether or not it has seats."""
    game = run.source.game
    recipe = run.source.recipe
    owed = "select null::bigint as deal_id, 0 as previous_gain, 0 as previous_sign"
    if game.has_tribute:
        owed = f"from ({_OWED_SQL}) full join ({_PREVIOUS_WINNERS_SQL}) using (deal_id)"
    # Levels start at 2, and passing A is worth about one more deal's gain.
    risen = "final_level_no - 2 + if(won and final_level = 'A', 2, 0)" if game.scores_in_levels else "null"
    # A sheet's other scores may be on any scale, as may those that do not add up to 0.
    has_game_score = "unit = 'deal'" if game.scores_in_levels else "unit <> 'unknown'"
    return f"""
        with both_sides as (
            select deal_id, match_id, unit, any_value(1 - 2 * side) filter (won) as sign,
                any_value(score) filter (side = 0 and {has_game_score}) as score_0,
                any_value(score) filter (side = 1 and {has_game_score}) as score_1,
                any_value({risen}) filter (side = 0) as risen_0,
                any_value({risen}) filter (side = 1) as risen_1
            from sides group by deal_id, match_id, unit
        ), unseated as (
            select *, 0 as deal_no, if(score_0 = -score_1, score_0, null) as score from both_sides
        ), seated as (
            select deal_id, match_id, deal_no, 'deal' as unit, 1 - 2 * winner as sign,
                sign * {game.score_column} as score
            from deals where winner is not null and deal_id not in (select deal_id from unseated)
        ), match_ends as (
            select max(deal_id) as deal_id, any_value(coalesce(1 - 2 * matches.winner, 0)) as match_sign
            from deals join matches using (match_id) group by match_id
        )
        select deal_id, deal_no, match_id::double as match_id, {unit_sql(recipe.duplicate)} as independent_unit,
            unit = 'match' as is_match,
            coalesce(sign, 0) as sign,
            score::double as score,
            risen_0::double as risen_0,
            risen_1::double as risen_1,
            if(unit = 'match' or deal_id in ({_PASSED_A_SQL}), coalesce(sign, 0), match_sign)::double as match_sign,
            deal_id in ({double_wins}) as is_double_win,
            coalesce(previous_gain, 0) as previous_gain,
            coalesce(previous_sign, 0) as previous_sign,
            deal_id in (select deal_id from tags where name = 'penalty') as is_penalty,
            coalesce(match_id, deal_id) % 2 = 1 and {recipe.duplicate} as is_swapped,
            date,
            coalesce(has_year, false) as has_year
        from (from seated union all by name from unseated)
        left join match_ends using (deal_id)
        left join ({owed}) using (deal_id)
        left join ({_DATES_SQL}) using (deal_id)
        order by deal_id limit {MOST_RESULTS + 1}"""


def _parts_sql(run: Dataset, last_id: np.int64) -> str:
    """The query for the named players of the results up to an id."""
    loss = "null"
    rows = "players"
    if run.source.prices:
        loss = "if(deal_id in (select deal_id from prices), coalesce(loss, 0), null)"
        rows += """ left join (select deal_id, seat, round(sum(loss), 4) as loss from prices group by all)
            using (deal_id, seat)"""
    return f"""select deal_id, team, player as name, player_key, is_alias, place::double as place,
            {loss}::double as loss,
            place is null and count(place) over (partition by deal_id) = 3 or place is not distinct from 4 as is_last
        from {rows} where deal_id <= {last_id} qualify player is not null order by deal_id, team, player_key, seat"""
