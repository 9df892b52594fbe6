"""Tribute as cause and effect: the same cards played again with each half of the rule on and off."""

from analytics.exact import guandan
from analytics.observations import ARM
from analytics.studies.inquiry import Inquiry, Tables, Unanswerable, stacked, with_all

ARMS = {
    "neither": {"tribute": False, "tribute_lead": "winner"},
    "cards only": {"tribute": True, "tribute_lead": "winner"},
    "lead only": {"tribute": False, "tribute_lead": "payer"},
    "both": {"tribute": True, "tribute_lead": "payer"},
}
EFFECTS = {
    "cards": {"cards only": 1, "neither": -1},
    "lead": {"lead only": 1, "neither": -1},
    "interaction": {"both": 1, "cards only": -1, "lead only": -1, "neither": 1},
    "whole rule": {"both": 1, "neither": -1},
}
"""The first three add up to the last."""

DEALS_IN_A_MATCH = 10
"""Roughly; it turns the sample of deals into one of matches."""

_RESULTS = ["won", "score"]
_FOLLOWS = "len(previous_order) > 0"
_PAID, _RESISTED = "tribute in ('single', 'double')", "tribute = 'resisted'"
_COURSE = ["deals", "longest_streak", "comeback", "first_winners_win"]


def observed(inquiry: Inquiry) -> Tables:
    """What the deals show as they were played, which is not yet cause and effect."""
    _need_tribute(inquiry)
    with inquiry.ask("tribute") as seen:
        owed = seen.shares("owed")
        resisted = seen.means(["resisted"], ["owed"])
        results = with_all("owed", lambda by: seen.means(_RESULTS, [*by, "resisted"]))
        naive = with_all("owed", lambda by: seen.contrast({"false": 1, "true": -1}, _RESULTS, by, "resisted"))
    if inquiry.has_uniform_deals:
        resisted["exact"] = resisted["owed"].map(_chances_to_resist(inquiry.rules["resist"]))
    if not inquiry.rules["tribute"]:
        inquiry.note(
            "No cards changed hands in this dataset, so its naive figure is not that of paying tribute"
        )
    return {"owed": owed, "resisted": resisted, "as_played": results, "naive": naive}


def effects(inquiry: Inquiry) -> Tables:
    """On the previous winners, in the deals in which tribute is due and is not resisted."""
    _need_tribute(inquiry, _PAID)
    arms = {arm: inquiry.replay(rules=rules, where=_PAID) for arm, rules in ARMS.items()}
    with inquiry.ask_arms("tribute", arms) as seen:
        by_owed = {
            effect: with_all("owed", lambda by, w=weights: seen.contrast(w, _RESULTS, by))  # type: ignore[misc]
            for effect, weights in EFFECTS.items()
        }
        by_card = {
            effect: seen.contrast(weights, _RESULTS, ["owed", "card"]) for effect, weights in EFFECTS.items()
        }
        levels = with_all("owed", lambda by: seen.means(_RESULTS, [*by, ARM]))
    with inquiry.ask("tribute") as seen:
        by_owed["naive"] = with_all(
            "owed", lambda by: seen.contrast({"false": 1, "true": -1}, _RESULTS, by, "resisted")
        )
    return {"arms": levels, "effects": stacked("effect", by_owed), "by_card": stacked("effect", by_card)}


def resisting(inquiry: Inquiry) -> Tables:
    """To the team that resists, over having to pay with the same cards."""
    _need_tribute(inquiry, _RESISTED)
    arms = {
        "resists": inquiry.replay(rules=ARMS["both"], where=_RESISTED),
        "pays": inquiry.replay(rules=ARMS["both"] | {"resist": "never"}, where=_RESISTED),
    }
    with inquiry.ask_arms("tribute", arms) as seen:
        measures = ["debtors_won", "debtors_score"]
        table = with_all("owed", lambda by: seen.contrast({"resists": 1, "pays": -1}, measures, by))
    return {"resisting": table.replace({"measure": dict(zip(measures, _RESULTS, strict=True))})}


def recorded_matches(inquiry: Inquiry) -> Tables:
    if not inquiry.rows("matches"):
        raise Unanswerable(f"the dataset has no whole matches; {inquiry.advice('--matches 10000')}")
    with inquiry.ask("matches") as seen:
        return {"matches_as_played": seen.means(_COURSE)}


def matches(inquiry: Inquiry) -> Tables:
    """Fresh matches, in pairs that are dealt the same cards for as long as both last."""
    _need_tribute(inquiry)
    count = max(inquiry.sample // DEALS_IN_A_MATCH, 2)
    arms = {
        "on": inquiry.new_matches(count, ARMS["both"]),
        "off": inquiry.new_matches(count, ARMS["neither"]),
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


def _need_tribute(inquiry: Inquiry, where: str = _FOLLOWS) -> None:
    if not inquiry.rows("deals") or not inquiry.count(_FOLLOWS):
        raise Unanswerable(f"no deal in the dataset follows another; {inquiry.advice('--matches 10000')}")
    if not inquiry.count(where):
        raise Unanswerable(f"no deal in the dataset has {where}; {inquiry.advice('--matches 10000')}")


def _chances_to_resist(rule: str) -> dict[str, float]:
    chances = guandan.resistance()
    single = float(chances["single"]) * (rule == "always")
    return {"single": single, "partner": single, "double": float(chances["double"]) * (rule != "never")}


PARTS = {
    "guandan": {
        "tribute as played": observed,
        "its effects": effects,
        "resisting": resisting,
        "matches as played": recorded_matches,
        "matches with and without it": matches,
    }
}
