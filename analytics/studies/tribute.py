"""Tribute as cause and effect: the same cards played again with each half of the rule on and off.

Deals in which tribute was paid are played in four arms. In `neither` no cards change hands and the winner leads. The
arms `cards only`, `lead only` and `both`, less that, are the effects `cards`, `lead` and `whole rule`, and
`interaction` is what the first two leave of the third. With `tribute_lead=winner` the dataset's own rule is `cards`.

`won` and `score` are the previous winners'. `owed` is `single` (by one opponent), `double` (by both), or `partner`
(the first player's partner came last). The key `all` takes the groups together.

effects, arms, by_card: what does tribute cause? How did each arm go? Does the card that is due matter?
resisting: what does resisting give the team that resists, against the same deals under `resist=never`?
owed, resisted, as_played: how often is each tribute owed and resisted, and how did those deals go?
naive: paid less resisted deals. This is no effect, since resisters hold both big jokers.
matches_as_played: how long are the dataset's matches and their streaks? How many are won from 4 or more levels
    behind (`comeback`), or by the first deal's winners?
matches, streaks: the same in fresh matches with the rule on and off, a pair for every 10 of `sample`.
levels, level_lead: in those matches, what is the chance of the match for the team that has just won a deal?

The tables of matches leave out drawn ones. An arena draws the three kinds of tribute equally often, so it has no
table `owed`. Nor has a record in which a single opponent resists and no `previous_order` says which kind was owed.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from analytics.exact import guandan
from analytics.previous_orders import PREVIOUS_ORDERS_SQL
from analytics.stats.observations import ARM, Observations, observe, observe_arms
from analytics.studies.bot_play import new_matches, new_matches_calls, replay_calls, replay_sample
from analytics.studies.context import Part, StudyContext, Unanswerable
from analytics.studies.frames import TablesByName, stacked, with_all
from analytics.studies.queries import compare_call, estimate_call, with_steps
from simulator.language import Message

EFFECTS = {
    "cards": {"cards only": 1, "neither": -1},
    "lead": {"lead only": 1, "neither": -1},
    "interaction": {"both": 1, "cards only": -1, "lead only": -1, "neither": 1},
    "whole rule": {"both": 1, "neither": -1},
}
"""Each effect as a weighted sum of the arms. The first three add up to the last."""

SAMPLE_PER_MATCH_PAIR = 10
"""A pair of fresh matches is played for every so many deals of the sample."""

_MATCHES = "--matches 10000"
_RESULTS = ["won", "score"]
_COURSE = ["deals", "longest_streak", "comeback", "first_winners_win"]

_FOLLOWS = "tribute <> 'none' or level_team is not null"
_PAID = "tribute in ('single', 'double')"
_RESISTED = "tribute = 'resisted'"

_NO_TRIBUTE = {"tribute": False, "tribute_lead": "winner"}
_FOR_ALL = "The rows for all come of taking owed out of the query and the call."


def tribute_query(context: StudyContext, columns: str, *, with_card: bool = False) -> str:
    """A query of these columns of tribute.sql, and of cards_due.sql `with_card`. It runs on replays too."""
    steps = {}
    if context.recipe.kind == "imported" and context.count("previous_order is null"):
        steps["deals"] = PREVIOUS_ORDERS_SQL
    steps["debts"] = context.sql("tribute")
    source = "debts"
    if with_card:
        steps["cards_due"] = context.sql("cards_due")
        source = "debts left join cards_due using (deal_id)"
    return with_steps(steps, f"select deal_id, match_id, {columns}\nfrom {source}")


def observed(context: StudyContext) -> TablesByName:
    """What the deals show as they were played, which is not yet cause and effect."""
    _need_tribute(context)
    tables = {}
    with observe(context.run, tribute_query(context, "owed, resisted, won, score")) as seen:
        lost = ["owed", "resisted", Message("rows by who owes")]
        knows_owed = context.knows(seen, "owed", Message("who owes each tribute"), lost)
        if knows_owed and not context.recipe.drawn_tribute:
            tables["owed"] = seen.shares("owed")
            kinds = "owed = 'single' as single, owed = 'partner' as partner, owed = 'double' as double"
            context.show_query("owed", tribute_query(context, kinds))

        lost = ["resisted", "as_played", "naive"]
        if context.knows(seen, "resisted", Message("of each tribute whether it was resisted"), lost):
            if knows_owed:
                tables["resisted"] = _share_resisted(context, seen)
            if context.knows(seen, "won", Message("who won each deal before"), ["as_played", "naive"]):
                tables |= _results_as_played(context, seen, by_owed=knows_owed)

    if context.recipe.drawn_tribute:
        context.note(
            Message(
                "The previous results were drawn so that the three kinds of tribute are equally likely. So the"
                " table owed is left out, and rows for all kinds take them in that mix, not that of real matches"
            )
        )
    if not context.rules["tribute"]:
        context.note(
            Message(
                "No cards changed hands in this dataset, so its naive figure is not that of paying tribute"
            )
        )
    return tables


def _share_resisted(context: StudyContext, seen: Observations) -> pd.DataFrame:
    """How often each kind of tribute is resisted, beside the exact chance."""
    table = seen.means(["resisted"], ["owed"])
    context.show_query("resisted", tribute_query(context, "owed, resisted"), ["owed"])
    if context.shows_exact_odds():
        chances = guandan.resistance()
        single = float(chances["single"]) if context.rules["resist"] == "always" else 0.0
        double = 0.0 if context.rules["resist"] == "never" else float(chances["double"])
        table["exact"] = table["owed"].map({"single": single, "partner": single, "double": double})
    return table


def _results_as_played(context: StudyContext, seen: Observations, *, by_owed: bool) -> TablesByName:
    """How the previous winners fared in paid and in resisted deals, and the difference."""
    keys = ["owed", "resisted"] if by_owed else ["resisted"]
    query = tribute_query(context, ", ".join([*keys, *_RESULTS]))
    for_all = _FOR_ALL if by_owed else ""
    context.show_query("as_played", query, keys, for_all)
    context.show_query("naive", query, keys, f"It is the unresisted deals less the resisted ones. {for_all}")
    return {
        "as_played": with_all("owed", lambda by: seen.means(_RESULTS, [*by, "resisted"]), apart=by_owed),
        "naive": _naive(seen, by_owed=by_owed),
    }


def _naive(seen: Observations, *, by_owed: bool = True) -> pd.DataFrame:
    """Paid less resisted deals."""
    paid_less_resisted = partial(seen.contrast, {"false": 1, "true": -1}, _RESULTS, arm="resisted")
    return with_all("owed", paid_less_resisted, apart=by_owed)


def effects(context: StudyContext) -> TablesByName:
    """What each half of the rule gives the previous winners, where tribute is due and is not resisted."""
    _need_replays(context, _PAID, Message("no tribute in the dataset was paid"))
    arms = {arm: replay_sample(context, rules=rules, where=_PAID) for arm, rules in _arms(context).items()}
    query_by_card = tribute_query(context, "owed, card, won, score", with_card=True)
    by_owed, by_card = {}, {}
    with observe_arms(arms, query_by_card) as seen:
        for effect, weights in EFFECTS.items():
            by_owed[effect] = with_all("owed", partial(seen.contrast, weights, _RESULTS))
            by_card[effect] = seen.contrast(weights, _RESULTS, ["owed", "card"])
        each_arm = with_all("owed", lambda by: seen.means(_RESULTS, [*by, ARM]))
    by_owed["naive"] = _naive_beside_the_arms(context)

    names = {arm.replace(" ", "_"): {"rules": rules} for arm, rules in _arms(context).items()}
    replays = replay_calls(context, names, where=_PAID)
    changed = ("cards_only", "lead_only", "both")
    remark = "The comparisons give the cards, the lead and the whole rule. The interaction is what the first two leave."
    query = tribute_query(context, "owed, won, score")
    estimates = [estimate_call(arm, ["owed"]) for arm in names]
    context.show_query_of_replays("arms", query, [*replays, *estimates], _FOR_ALL)
    comparisons = [compare_call(arm, "neither", ["owed"]) for arm in changed]
    context.show_query_of_replays("effects", query, [*replays, *comparisons], f"{remark} {_FOR_ALL}")
    comparisons = [compare_call(arm, "neither", ["owed", "card"]) for arm in changed]
    context.show_query_of_replays("by_card", query_by_card, [*replays, *comparisons], remark)
    return {"arms": each_arm, "effects": stacked("effect", by_owed), "by_card": stacked("effect", by_card)}


def _arms(context: StudyContext) -> dict[str, dict[str, Any]]:
    """The rule's two halves, on and off. The lead goes where the dataset's rule gives it, or else to the payer."""
    lead = "payer" if context.rules["tribute_lead"] == "winner" else context.rules["tribute_lead"]
    return {
        "neither": _NO_TRIBUTE,
        "cards only": {"tribute": True, "tribute_lead": "winner"},
        "lead only": {"tribute": False, "tribute_lead": lead},
        "both": {"tribute": True, "tribute_lead": lead},
    }


def _naive_beside_the_arms(context: StudyContext) -> pd.DataFrame:
    """The naive figure by the arms' players and under the whole rule, so that only its method sets it apart."""
    if _unplayable(context, _FOLLOWS):
        return pd.DataFrame()
    whole_rule = _arms(context)["both"]
    is_as_played = (
        context.bots is None
        and context.run.source.has_same_engine
        and whole_rule.items() <= context.rules.items()
    )
    run = context.run if is_as_played else replay_sample(context, rules=whole_rule, where=_FOLLOWS)
    with context.ask("tribute", run) as seen:
        return _naive(seen)


def resisting(context: StudyContext) -> TablesByName:
    """What resisting gives the team that resists, over having to pay with the same cards."""
    _need_replays(context, _RESISTED, Message("no tribute in the dataset was resisted"))
    changes: dict[str, dict[str, Any]] = {
        "resists": {"rules": {"tribute": True}},
        "pays": {"rules": {"tribute": True, "resist": "never"}},
    }
    arms = {arm: replay_sample(context, rules=own["rules"], where=_RESISTED) for arm, own in changes.items()}
    # Only between partners are those who owe the previous winners themselves.
    query = tribute_query(
        context,
        "owed, debts.won = (owed = 'partner') as won, if(owed = 'partner', 1, -1) * debts.score as score",
    )
    python = [*replay_calls(context, changes, where=_RESISTED), compare_call("resists", "pays", ["owed"])]
    context.show_query_of_replays(
        "resisting", query, python, f"The results are of the team that owes. {_FOR_ALL}"
    )
    with observe_arms(arms, query) as seen:
        return {"resisting": with_all("owed", partial(seen.contrast, {"resists": 1, "pays": -1}, _RESULTS))}


def recorded_matches(context: StudyContext) -> TablesByName:
    """How the dataset's own matches ran."""
    if not context.rows("matches"):
        raise context.cannot(Message("the dataset has no whole matches"), _MATCHES)
    context.show_query("matches_as_played", context.sql("matches"))
    with context.ask("matches") as seen:
        return {"matches_as_played": seen.means(_COURSE)}


def fresh_matches(context: StudyContext) -> TablesByName:
    """Matches with and without tribute, in pairs that share all their cards, or with `riffles` a first deal."""
    _need_tribute(context)
    count = max(context.sample // SAMPLE_PER_MATCH_PAIR, 2)
    rules: Mapping[str, Mapping[str, Any]] = {"on": {"tribute": True}, "off": _NO_TRIBUTE}
    arms = {arm: new_matches(context, count, own) for arm, own in rules.items()}
    plays = new_matches_calls(context, count, rules)

    tables = {}
    for table, query, measures in (
        ("matches", context.sql("matches"), _COURSE),
        ("streaks", tribute_query(context, "won"), ["won"]),
    ):
        with observe_arms(arms, query) as seen:
            each = {arm: seen.means(measures, where=f"{ARM} = '{arm}'") for arm in arms}
            each["on less off"] = seen.contrast({"on": 1, "off": -1}, measures)
        tables[table] = stacked("tribute", each)
        python = [*plays, estimate_call("on"), estimate_call("off"), compare_call("on", "off")]
        context.show_query_of_replays(table, query, python)

    standings = {"standings": context.sql("levels")}
    for table, keys in (("level_lead", ["lead"]), ("levels", ["own_level", "other_level"])):
        query = with_steps(standings, f"select match_id, {', '.join(keys)}, won_match\nfrom standings")
        with observe_arms(arms, query) as seen:
            tables[table] = seen.means(["won_match"], [ARM, *keys]).rename(columns={ARM: "tribute"})
        context.show_query_of_replays(
            table, query, [*plays, estimate_call("on", keys), estimate_call("off", keys)]
        )
    return tables


def _need_tribute(context: StudyContext) -> None:
    if not context.rows("deals") or not context.count(_FOLLOWS):
        raise context.cannot(Message("no deal in the dataset follows another"), _MATCHES)


def _need_replays(context: StudyContext, where: str, if_none: str) -> None:
    """Give up the part unless there are deals that meet the condition, and the tribute of all can be set up."""
    _need_tribute(context)
    context.need("hands", count=_MATCHES)
    if not context.count(where):
        raise context.cannot(if_none, _MATCHES)
    if count := _unplayable(context, where):
        raise Unanswerable(
            Message(
                "the records do not say who owes each tribute (missing: {count:,}), and the other deals are no"
                " fair sample; state their previous_order",
                count=count,
            )
        )


def _unplayable(context: StudyContext, where: str) -> int:
    """Count the deals with hands that may meet the condition, and whose tribute cannot be set up again."""
    if not context.count("previous_order is null"):
        return 0
    steps = {"deals": PREVIOUS_ORDERS_SQL, "debts": context.sql("tribute")}
    select = f"""select count(*) from deals semi join debts using (deal_id) semi join hands using (deal_id)
        where not knows_who_pays_whom and ({where}) is not false"""
    return context.run.sql(with_steps(steps, select)).fetchall()[0][0]


PARTS: dict[str, dict[str, Part]] = {
    "guandan": {
        Message("tribute as played"): observed,
        Message("its effects"): effects,
        Message("resisting"): resisting,
        Message("matches as played"): recorded_matches,
        Message("matches with and without it"): fresh_matches,
    }
}
