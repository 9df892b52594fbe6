"""Bombs: how many are dealt, what becomes of them, and what they are worth. Each table has a query in `sql`.

Hands count as dealt, before tribute. A natural bomb is a rank held 4 or more times in Guandan, or 3 or more in
Paoyao, without wilds. `exact` stands beside an estimate that can also be counted, unless the deals were held, dealt
to order, riffled by hand or replayed.

advantage: does the team with more bombs win? Guandan counts `max_bombs`, and Paoyao natural bombs.
dealt, number_dealt: how many do a hand, a team and the table get?
ladder, face_value: how many hands can play each rung, and in Guandan how many without wilds?
wilds, by_level: in Guandan, what do wilds add to the same cards, and does the level matter?
played: how many bombs of any kind does a seat play?
fates: a natural bomb is `played` if its seat plays a bomb of that rank (for fours, a yao too), `died in hand` if
    enough for a bomb is left at the end, and otherwise `broken up`.
timing, overbombed: in which fifth of a deal's turns do bombs fall, and how often is each rung beaten?
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import pandas as pd

from analytics.exact import counting, guandan
from analytics.exact.tables import exact_odds_of, out_of_order
from analytics.presentation.figures import FEWEST_TO_QUOTE
from analytics.stats.observations import Observations
from analytics.studies.context import Part, StudyContext
from analytics.studies.frames import ALL, TablesByName, stacked, with_all
from analytics.studies.queries import with_steps
from simulator.language import Message

HANDS_IN = {"hand": 1, "team": 2, "table": 4}
FAR = 1.6
"""So many times as far as its interval reaches, an estimate is over three standard errors from its exact value."""


def dealt(context: StudyContext) -> TablesByName:
    """How many bombs a hand, a team and a table are dealt: the mean, and how often each number comes."""
    context.need_some_hands()
    with context.ask("bombs_dealt") as seen:
        measures = _measures(seen, "per")
        most_in_a_hand = seen.limits["natural_bombs"][1]
        seen.limits |= dict.fromkeys(measures, (0, HANDS_IN["table"] * most_in_a_hand))
        means = seen.means(measures, ["per"]).astype({"per": str})
        means["high"] = means["high"].clip(upper=means["per"].map(HANDS_IN) * most_in_a_hand)
        numbers = {per: seen.shares("natural_bombs", where=f"per = '{per}'") for per in HANDS_IN}
    number_dealt = stacked("per", numbers)
    context.show_query("dealt", context.sql("bombs_dealt"), ["per"])
    _show_shares(context, "number_dealt", "bombs_dealt", number_dealt["natural_bombs"], ["per"])

    smallest = context.game.sql.BOMB_SIZE
    chances = counting.number_of_bombs(smallest)

    def exact_mean(row: Any) -> Fraction | None:
        is_counted = row.measure == "natural_bombs"
        return counting.mean_ranks_held(smallest) * HANDS_IN[row.per] if is_counted else None

    def exact_chance(row: Any) -> Fraction | None:
        return chances[row.natural_bombs] if row.per == "hand" else None

    means = _beside_exact(context, means, exact_mean)
    _remark_if_far_from_exact(context, means)
    return {
        "dealt": means,
        "number_dealt": _beside_exact(context, number_dealt, exact_chance),
    }


def ladder(context: StudyContext) -> TablesByName:
    """How often a hand can play each rung of the ladder."""
    _need_suits(context)
    # Given how many hands there are at each level, the expected share is their weighted mean.
    chances: dict[str, Fraction] = {}
    for level, share in _wild_levels(context).items():
        for rung, chance in exact_odds_of(context.game).ladder(level).items():
            chances[rung] = chances.get(rung, 0) + share * chance
    table = _rungs(context, "ladder", chances)
    _remark_if_far_from_exact(context, table)
    return {"ladder": table}


def wilds(context: StudyContext) -> TablesByName:
    """The ladder at face value, and what no, one and two wilds add to a hand."""
    _need_suits(context)
    if not context.rules["wilds"]:
        raise context.cannot(Message("the dataset was made without wilds"))
    return {
        "face_value": _rungs(context, "face_value", guandan.ladder(None)),
        "wilds": _means_with_all(context, "wilds", "wilds", "wilds"),
    }


def by_level(context: StudyContext) -> TablesByName:
    """Bombs and straight flushes at each level."""
    _need_suits(context)

    def exact(row: Any) -> Fraction | None:
        if row.measure == "straight_flush":
            return guandan.straight_flush(row.level if context.rules["wilds"] else None)
        return counting.mean_ranks_held(guandan.SMALLEST_BOMB) if row.measure == "natural_bombs" else None

    table = _means(context, "by_level", "by_level", "level").astype({"level": str})
    return {"by_level": _beside_exact(context, table, exact)}


def played(context: StudyContext) -> TablesByName:
    """The bombs that a seat is dealt, beside those that it plays."""
    context.need("deals", "hands")
    return {"played": _means(context, "played", "bombs_played")}


def fates(context: StudyContext) -> TablesByName:
    """What becomes of dealt bombs, by their size."""
    context.need("deals", "hands", "plays")
    return {
        "fates": _means_with_all(context, "fates", "bomb_fates", "size").rename(columns={"measure": "fate"})
    }


def timing(context: StudyContext) -> TablesByName:
    """In which fifth of a deal bombs are played, and how often each rung is beaten."""
    context.need("deals", "plays")
    with context.ask("bomb_timing") as seen:
        fifths = seen.shares("fifth_of_deal")
    _show_shares(context, "timing", "bomb_timing", fifths["fifth_of_deal"])
    return {"timing": fifths, "overbombed": _means_with_all(context, "overbombed", "overbombed", "rung")}


def advantage(context: StudyContext) -> TablesByName:
    """How the team that was dealt more bombs fares, by how many more."""
    context.need("deals", "hands")
    return {"advantage": _means_with_all(context, "advantage", "advantage", "extra_bombs")}


def _need_suits(context: StudyContext) -> None:
    """Give up the part unless some hands are known, with their suits if those matter."""
    context.need_some_hands()
    if (
        context.game.suits_matter
        and not context.run.sql("from hands where wilds is not null limit 1").fetchall()
    ):
        raise context.cannot(Message("the hands were written as bare ranks"))


def _measures(seen: Observations, *keys: str) -> list[str]:
    """Every column of a question but the `keys`."""
    return [name for name in seen.types if name not in keys]


def _means(context: StudyContext, table: str, question: str, *keys: str) -> pd.DataFrame:
    """The mean of each column of a question, in each group of the `keys`."""
    context.show_query(table, context.sql(question), keys)
    with context.ask(question) as seen:
        return seen.means(_measures(seen, *keys), keys)


def _means_with_all(context: StudyContext, table: str, question: str, key: str) -> pd.DataFrame:
    """The mean of each column of a question, over all its rows and then for each value of `key`."""
    remark = f"The rows for {ALL} come of taking {key} out of the query and the call."
    context.show_query(table, context.sql(question), [key], remark)
    with context.ask(question) as seen:
        return with_all(key, lambda by: seen.means(_measures(seen, key), by))


def _show_shares(
    context: StudyContext, table: str, question: str, values: pd.Series, keys: Sequence[str] = ()
) -> None:
    """Let a table of how often a column has each of its `values` show a query with a column for each value."""
    each = (f'{values.name} = {value} as "{value}"' for value in sorted(set(values)))
    columns = ",\n    ".join(["deal_id", *keys, *each])
    query = with_steps({question: context.sql(question)}, f"select\n    {columns}\nfrom {question}")
    context.show_query(table, query, keys)


def _rungs(context: StudyContext, question: str, chances: Mapping[str, Fraction]) -> pd.DataFrame:
    """The table of a question that has a column for each rung, beside the exact `chances`."""
    table = _means(context, question, question).rename(columns={"measure": "rung"})
    # Without wilds, the ladder has no bombs of 9 or 10.
    table = table[table["rung"].isin(list(chances))].reset_index(drop=True)
    table = _beside_exact(context, table, lambda row: chances[row.rung])
    if "exact" in table:
        table["commoner_than"] = table["rung"].map(out_of_order(chances))
    return table


def _wild_levels(context: StudyContext) -> dict[str | None, Fraction]:
    """The share of the hands in which each rank is wild."""
    if not context.rules.get("wilds"):
        return {None: Fraction(1)}
    counts = dict(context.run.sql("select level, count(wilds) from hands group by level").fetchall())
    return {level: Fraction(count, sum(counts.values())) for level, count in counts.items()}


def _beside_exact(
    context: StudyContext, table: pd.DataFrame, exact: Callable[[Any], Fraction | None]
) -> pd.DataFrame:
    """The table with a column of each row's `exact` value, if the deals are such that exact odds apply."""
    if not context.shows_exact_odds():
        return table
    return table.assign(exact=pd.array([exact(row) for row in table.itertuples()], object).astype(float))


def _remark_if_far_from_exact(context: StudyContext, table: pd.DataFrame) -> None:
    """Point to the study of fairness if somebody else's deals are far from the exact odds."""
    if "exact" not in table or context.recipe.is_perfectly_shuffled:
        return
    gap = table["exact"] - table["estimate"]
    reach = (table["high"] - table["estimate"]).where(gap > 0, table["estimate"] - table["low"])
    if ((gap.abs() > FAR * reach) & (table["n"] >= FEWEST_TO_QUOTE)).any():
        context.note(
            Message(
                "The bombs in these hands are far from the exact odds of a fair shuffle. To learn whether the"
                " dealer is fair, run paipu study fairness DIR"
            )
        )


_IN_PLAY: dict[str, Part] = {
    Message("bombs played"): played,
    Message("their fates"): fates,
    Message("their timing"): timing,
    Message("their worth"): advantage,
}
PARTS: dict[str, dict[str, Part]] = {
    "guandan": {
        Message("bombs dealt"): dealt,
        Message("the ladder"): ladder,
        Message("what wilds add"): wilds,
        Message("bombs by level"): by_level,
        **_IN_PLAY,
    },
    "paoyao": {Message("bombs dealt"): dealt, Message("the ladder"): ladder, **_IN_PLAY},
}
