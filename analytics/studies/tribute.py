"""Tribute as cause and effect: the same cards played again with each half of the rule on and off."""

from typing import Any

import pandas as pd

from analytics.exact import guandan
from analytics.stats.observations import ARM, Observations
from analytics.studies.inquiry import Inquiry, Part, Tables, Unanswerable, stacked, with_all
from simulator.language import Message

EFFECTS = {
    "cards": {"cards only": 1, "neither": -1},
    "lead": {"lead only": 1, "neither": -1},
    "interaction": {"both": 1, "cards only": -1, "lead only": -1, "neither": 1},
    "whole rule": {"both": 1, "neither": -1},
}
"""The first three add up to the last."""

SAMPLE_PER_MATCH_PAIR = 10
"""A pair of fresh matches is played for every so many deals of the sample."""

_MATCHES = "--matches 10000"
_RESULTS = ["won", "score"]
_FOLLOWS = "tribute <> 'none' or level_team is not null"
_PAID, _RESISTED = "tribute in ('single', 'double')", "tribute = 'resisted'"
_COURSE = ["deals", "longest_streak", "comeback", "first_winners_win"]


def observed(inquiry: Inquiry) -> Tables:
    """What the deals show as they were played, which is not yet cause and effect."""
    _need_tribute(inquiry)
    tables = {}
    with inquiry.ask("tribute") as seen:
        by_owed = inquiry.knows(
            seen, "owed", Message("who owes each tribute"), "owed, resisted, rows by who owes"
        )
        if by_owed and not inquiry.recipe.drawn_tribute:
            tables["owed"] = seen.shares("owed")
        if inquiry.knows(
            seen, "resisted", Message("of each tribute whether it was resisted"), "resisted, as_played, naive"
        ):
            if by_owed:
                tables["resisted"] = _resisted(inquiry, seen)
            if inquiry.knows(seen, "won", Message("who won each deal before"), "as_played, naive"):
                tables["as_played"] = with_all(
                    "owed", lambda by: seen.means(_RESULTS, [*by, "resisted"]), apart=by_owed
                )
                tables["naive"] = _naive(seen, by_owed=by_owed)
    if inquiry.recipe.drawn_tribute:
        inquiry.note(
            Message(
                "The previous results were drawn so that the three kinds of tribute are equally likely. So the"
                " table owed is left out, and rows for all kinds take them in that mix, not that of real matches"
            )
        )
    if not inquiry.rules["tribute"]:
        inquiry.note(
            Message(
                "No cards changed hands in this dataset, so its naive figure is not that of paying tribute"
            )
        )
    return tables


def effects(inquiry: Inquiry) -> Tables:
    """On the previous winners, in the deals in which tribute is due and is not resisted."""
    _need_replays(inquiry, _PAID)
    arms = {arm: inquiry.replay(rules=rules, where=_PAID) for arm, rules in _arms(inquiry).items()}
    with inquiry.ask_arms("tribute", arms) as seen:
        by_owed = {
            effect: with_all("owed", lambda by, w=weights: seen.contrast(w, _RESULTS, by))  # type: ignore[misc]
            for effect, weights in EFFECTS.items()
        }
        by_card = {
            effect: seen.contrast(weights, _RESULTS, ["owed", "card"]) for effect, weights in EFFECTS.items()
        }
        levels = with_all("owed", lambda by: seen.means(_RESULTS, [*by, ARM]))
    by_owed["naive"] = _naive_beside_the_arms(inquiry)
    return {"arms": levels, "effects": stacked("effect", by_owed), "by_card": stacked("effect", by_card)}


def resisting(inquiry: Inquiry) -> Tables:
    """To the team that resists, over having to pay with the same cards."""
    _need_replays(inquiry, _RESISTED)
    arms = {
        "resists": inquiry.replay(rules=_arms(inquiry)["both"], where=_RESISTED),
        "pays": inquiry.replay(rules=_arms(inquiry)["both"] | {"resist": "never"}, where=_RESISTED),
    }
    with inquiry.ask_arms("tribute", arms) as seen:
        measures = ["debtors_won", "debtors_score"]
        table = with_all("owed", lambda by: seen.contrast({"resists": 1, "pays": -1}, measures, by))
    return {"resisting": table.replace({"measure": dict(zip(measures, _RESULTS, strict=True))})}


def recorded_matches(inquiry: Inquiry) -> Tables:
    if not inquiry.rows("matches"):
        raise inquiry.cannot(Message("the dataset has no whole matches"), _MATCHES)
    with inquiry.ask("matches") as seen:
        return {"matches_as_played": seen.means(_COURSE)}


def matches(inquiry: Inquiry) -> Tables:
    """Fresh matches, in pairs that are dealt the same cards for as long as both last."""
    _need_tribute(inquiry)
    count = max(inquiry.sample // SAMPLE_PER_MATCH_PAIR, 2)
    arms = {
        "on": inquiry.new_matches(count, _arms(inquiry)["both"]),
        "off": inquiry.new_matches(count, _arms(inquiry)["neither"]),
    }
    change = {"on": 1, "off": -1}
    tables = {}
    for name, question, measures in (("matches", "matches", _COURSE), ("streaks", "tribute", ["won"])):
        with inquiry.ask_arms(question, arms) as seen:
            each = {arm: seen.means(measures, where=f"{ARM} = '{arm}'") for arm in arms}
            tables[name] = stacked("tribute", {**each, "on less off": seen.contrast(change, measures)})
    with inquiry.ask_arms("levels", arms) as seen:
        for name, keys in (("level_lead", ["lead"]), ("levels", ["own_level", "other_level"])):
            tables[name] = seen.means(["won_match"], [ARM, *keys]).rename(columns={ARM: "tribute"})
    return tables


def _arms(inquiry: Inquiry) -> dict[str, dict[str, Any]]:
    """The rule's two halves, on and off. The lead goes where the dataset's rule gives it, or else to the payer."""
    lead = "payer" if inquiry.rules["tribute_lead"] == "winner" else inquiry.rules["tribute_lead"]
    return {
        "neither": {"tribute": False, "tribute_lead": "winner"},
        "cards only": {"tribute": True, "tribute_lead": "winner"},
        "lead only": {"tribute": False, "tribute_lead": lead},
        "both": {"tribute": True, "tribute_lead": lead},
    }


def _resisted(inquiry: Inquiry, seen: Observations) -> pd.DataFrame:
    table = seen.means(["resisted"], ["owed"])
    if inquiry.shows_exact_odds():
        table["exact"] = table["owed"].map(_chances_to_resist(inquiry.rules["resist"]))
    return table


def _naive(seen: Observations, *, by_owed: bool = True) -> pd.DataFrame:
    """Paid less resisted deals."""
    return with_all(
        "owed", lambda by: seen.contrast({"false": 1, "true": -1}, _RESULTS, by, "resisted"), apart=by_owed
    )


def _naive_beside_the_arms(inquiry: Inquiry) -> pd.DataFrame:
    """By the arms' players and under the whole rule, so that only the method sets it apart from that effect."""
    if _unplayable(inquiry, _FOLLOWS):
        return pd.DataFrame()
    as_played = (
        inquiry.bots is None
        and inquiry.run.source.has_same_engine
        and _arms(inquiry)["both"].items() <= inquiry.rules.items()
    )
    run = inquiry.run if as_played else inquiry.replay(rules=_arms(inquiry)["both"], where=_FOLLOWS)
    with inquiry.ask("tribute", run) as seen:
        return _naive(seen)


def _unplayable(inquiry: Inquiry, where: str) -> int:
    """The deals with hands that may meet the condition, and whose tribute cannot be set up again."""
    unordered = f"previous_order is null and ({where}) is not false"
    if not inquiry.count(unordered):
        return 0
    unassumed = f"select deal_id from ({inquiry.sql('tribute')}) where assumed_order is null"
    return inquiry.count(f"{unordered} and deal_id in ({unassumed} intersect select deal_id from hands)")


def _need_replays(inquiry: Inquiry, where: str) -> None:
    _need_tribute(inquiry)
    inquiry.need("hands")
    if not inquiry.count(where):
        raise inquiry.cannot(Message("no deal in the dataset has {where}", where=where), _MATCHES)
    if count := _unplayable(inquiry, where):
        raise Unanswerable(
            Message(
                "the records do not say who owes each tribute (missing: {count:,}), and the other deals are no"
                " fair sample; state their previous_order",
                count=count,
            )
        )


def _need_tribute(inquiry: Inquiry) -> None:
    if not inquiry.rows("deals") or not inquiry.count(_FOLLOWS):
        raise inquiry.cannot(Message("no deal in the dataset follows another"), _MATCHES)


def _chances_to_resist(rule: str) -> dict[str, float]:
    chances = guandan.resistance()
    single = float(chances["single"]) if rule == "always" else 0.0
    double = 0.0 if rule == "never" else float(chances["double"])
    return {"single": single, "partner": single, "double": double}


PARTS: dict[str, dict[str, Part]] = {
    "guandan": {
        Message("tribute as played"): observed,
        Message("its effects"): effects,
        Message("resisting"): resisting,
        Message("matches as played"): recorded_matches,
        Message("matches with and without it"): matches,
    }
}
