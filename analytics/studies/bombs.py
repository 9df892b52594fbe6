"""Bombs: how many are dealt, what becomes of them, and what they are worth."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import pandas as pd

from analytics.exact import counting, guandan
from analytics.exact.tables import exact_odds_of, out_of_order
from analytics.stats.intervals import Sums, proportion_interval, ratio_interval
from analytics.stats.limits import limits_of
from analytics.stats.observations import ESTIMATE_COLUMNS
from analytics.stats.shard_sums import ShardSums
from analytics.studies.bomb_sums import FATES, LARGEST_LEAD, sum_bombs
from analytics.studies.bomb_turns import rungs_of
from analytics.studies.context import Part, StudyContext
from analytics.studies.frames import ALL, TablesByName, stacked
from simulator.cards import PLAIN_RANKS
from simulator.language import Message

HANDS_IN = {"hand": 1, "team": 2, "table": 4}

_Found = Iterable[tuple[Any, Any, Sums]]
"""A group, a measure and its sums."""


def dealt(context: StudyContext) -> TablesByName:
    context.need("hands")
    means, counts = {}, {}
    for per, hands in HANDS_IN.items():
        found = list(_gathered(context).sums(per))
        means[per] = _table(context, [row for row in found if isinstance(row[1], str)], hands=hands)
        counts[per] = _table(context, [row for row in found if isinstance(row[1], int)], "natural_bombs")
    smallest = exact_odds_of(context.game).SMALLEST_BOMB
    mean, chances = counting.mean_ranks_held(smallest), counting.number_of_bombs(smallest)
    return {
        "dealt": _beside_exact(
            context,
            stacked("per", means),
            lambda row: mean * HANDS_IN[row.per] if row.measure == "natural_bombs" else None,
        ),
        "number_dealt": _beside_exact(
            context,
            stacked("per", counts),
            lambda row: chances[row.natural_bombs] if row.per == "hand" else None,
        ),
    }


def ladder(context: StudyContext) -> TablesByName:
    context.need("hands")
    # Given how many hands there are at each level, the expected share is their weighted mean.
    exact, levels = exact_odds_of(context.game), _wild_levels(context)
    ladders = {level: exact.ladder(level) for level in levels}
    rungs = next(iter(ladders.values()))
    chances = {rung: sum(share * ladders[level][rung] for level, share in levels.items()) for rung in rungs}
    return {"ladder": _rungs(context, "ladder", chances)}


def wilds(context: StudyContext) -> TablesByName:
    context.need("hands")
    if not context.rules["wilds"]:
        raise context.cannot(Message("the dataset was made without wilds"))
    added = _table(context, _with_all(context, "wilds", "012"), by="wilds")
    return {"face_value": _rungs(context, "face_value", guandan.ladder(None)), "wilds": added}


def by_level(context: StudyContext) -> TablesByName:
    context.need("hands")
    found = (
        (PLAIN_RANKS[level], measure, sums) for level, measure, sums in _gathered(context).sums("by_level")
    )

    def exact(row: Any) -> Fraction | None:
        return {
            "natural_bombs": counting.mean_ranks_held(guandan.SMALLEST_BOMB),
            "straight_flush": guandan.straight_flush(row.level if context.rules["wilds"] else None),
        }.get(row.measure)

    return {"by_level": _beside_exact(context, _table(context, found, by="level"), exact)}


def played(context: StudyContext) -> TablesByName:
    context.need("deals", "hands")
    return {"played": _table(context, _gathered(context).sums("played"))}


def fates(context: StudyContext) -> TablesByName:
    context.need("deals", "hands", "plays")
    found = _with_all(context, "fates", "012345678", range(len(FATES)))
    return {
        "fates": _table(context, ((size, FATES[fate], sums) for size, fate, sums in found), "fate", "size")
    }


def timing(context: StudyContext) -> TablesByName:
    context.need("deals", "plays")
    return {
        "timing": _table(context, _gathered(context).sums("timing"), "fifth_of_deal"),
        "overbombed": _table(context, _with_all(context, "overbombed", rungs_of(context.game)), by="rung"),
    }


def advantage(context: StudyContext) -> TablesByName:
    context.need("deals", "hands")
    leads = [*map(str, range(LARGEST_LEAD)), f"{LARGEST_LEAD}+"]
    found = [row for measure in ("won", "score") for row in _with_all(context, f"advantage {measure}", leads)]
    found.sort(key=lambda row: [ALL, *leads].index(row[0]))
    return {"advantage": _table(context, found, by="extra_bombs")}


def _gathered(context: StudyContext) -> ShardSums:
    """One pass over the dataset serves every part."""
    if context.shard_sums is None:
        context.shard_sums = sum_bombs(context)
    return context.shard_sums


def _with_all(
    context: StudyContext, question: str, groups: Sequence[str], measures: Sequence[Any] = ()
) -> _Found:
    together, apart = (_gathered(context).sums(name, measures) for name in (f"{question}, all", question))
    return [*((ALL, *row[1:]) for row in together), *((groups[row[0]], *row[1:]) for row in apart)]


def _table(
    context: StudyContext, found: _Found, measure: str = "measure", by: str = "", hands: int = 1
) -> pd.DataFrame:
    """A measure that has no limits of its own is a share. Those of a hand grow with the number of `hands`."""
    limits = limits_of(context.game, context.game.rules.of(context.recipe.rules))
    rows = []
    for group, name, sums in found:
        if name in limits:
            interval = ratio_interval(sums).within(*(float(hands * limit) for limit in limits[name]))
        else:
            interval = proportion_interval(sums)
        rows.append((group, name, *interval, int(sums.n)))
    table = pd.DataFrame(rows, columns=[by, measure, *ESTIMATE_COLUMNS])
    return table if by else table.drop(columns=by)


def _rungs(context: StudyContext, question: str, chances: Mapping[str, Any]) -> pd.DataFrame:
    table = _table(context, _gathered(context).sums(question, list(chances)), "rung")
    table = _beside_exact(context, table, lambda row: chances[row.rung])
    return table.assign(commoner_than=table["rung"].map(out_of_order(chances))) if "exact" in table else table


def _wild_levels(context: StudyContext) -> dict[str | None, Fraction]:
    """The share of the hands in which each rank is wild."""
    if not context.rules.get("wilds"):
        return {None: Fraction(1)}
    counts = {PLAIN_RANKS[level]: int(sums.n) for level, _, sums in _gathered(context).sums("by_level")}
    return {level: Fraction(count, sum(counts.values())) for level, count in counts.items()}


def _beside_exact(
    context: StudyContext, table: pd.DataFrame, exact: Callable[[Any], Fraction | None]
) -> pd.DataFrame:
    if not context.shows_exact_odds():
        return table
    return table.assign(exact=pd.array([exact(row) for row in table.itertuples()], object).astype(float))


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
