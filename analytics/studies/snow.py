"""Snow: how often it comes, when it succeeds, and whether it pays.

An offer is `live` if there is still play to come, and `over` if a team is already out. The tables from `gain` to
`reading_changes` replay a sample with every offer taken. Deals that somebody quit are left out.

wins, offers, outcomes: as played, how are deals won, how often is snow offered, and how does it end?
gain: what does each winner score over the 1 that declining gives?
chances: when does a live snow succeed? By the losers' points, the points still in hands, the natural bombs of the
    winner with more cards, and the winners' lead in bombs, which nobody sees.
break_even, break_even_by_position: what would an escape have to cost for snow to be worth no more than declining,
    if play stayed the same? It is minus `failed_snow_score`, so the usual rules are at -1.
readings, reading_changes: what changes under the other values of `cards_in_hand`, `snow_offer_max`,
    `pass_locks_out` and `lead_after_out`?
careers: the chance of reaching each title within 100, 500 and 2,000 deals. It comes from a model: independent deals
    from a score of 0, in which the player quits with the chance `quit_rate` and loses 10, or else wins with the chance
    1/2 + `edge`. Wins and losses have the sizes of the dataset's scores, and the intervals show only the doubt about
    those. Chances under one in a million are left out.
"""

import math

import pandas as pd

from analytics.stats.observations import ARM, Observations, observe, observe_arms
from analytics.studies.bot_play import replay_calls, replay_sample
from analytics.studies.careers import careers
from analytics.studies.context import Part, StudyContext
from analytics.studies.frames import ALL, TablesByName, stacked, with_all
from analytics.studies.queries import compare_call, estimate_call, with_steps
from simulator.language import Message
from simulator.schema.options import setting_text

READINGS = {
    "cards_in_hand": ("unscored", "holder", "finishers"),
    "snow_offer_max": (15, 20),
    "pass_locks_out": (False, True),
    "lead_after_out": ("partner", "next"),
}
"""The points that the rule text leaves open, and the ways to read each."""

VISIBLE = ("loser_points", "unplayed_points", "chooser_bombs")
"""What the chooser knows. Counting the points played gives those that are not."""
FACTORS = (*VISIBLE, "bomb_lead")

_AS_MADE = "as the dataset"
_LIVE = "play = 'live'"
_FOR_ALL = "The rows for all come of taking play out of the query and the call."
_SNOWS = ["snows", "snow_positions"]
_WITHOUT_TURNS = (
    "The dataset has no turns, so this query has no factor but loser_points. For the others, join"
    " analytics/studies/sql/paoyao/snow_positions.sql to it on the replay."
)


def observed(context: StudyContext) -> TablesByName:
    """How the deals were won as they were played, and what came of the offers of snow."""
    context.need("deals")
    tables = {}
    with context.ask("endings") as seen:
        if context.knows(seen, "win_by", Message("how each deal was won"), ["wins"]):
            tables["wins"] = seen.shares("win_by")
            ways = _one_column_each("win_by", ["all_points", "flag", "points", "double_out"])
            context.show_query("wins", _select(context, ["endings"], ways))

        what = Message("of each deal whether snow was offered and how it ended")
        if context.knows(seen, "offered", what, ["offers", "outcomes"]):
            timed = ["offered_live", "offered_over"]
            knows_when = context.knows(seen, "offered_live", Message("when each offer was made"), timed)
            offers = ["offered", *timed] if knows_when else ["offered"]
            tables["offers"] = seen.means(offers)
            context.show_query("offers", _select(context, ["endings"], offers))

            tables["outcomes"] = with_all("play", lambda by: seen.shares("outcome", by), apart=knows_when)
            keys = ["play"] if knows_when else []
            ends = _one_column_each("outcome", ["declined", "escaped", "small", "big"])
            query = _select(context, ["endings"], [*keys, *ends], "offered")
            context.show_query("outcomes", query, keys, _FOR_ALL if knows_when else "")
    return tables


def forced(context: StudyContext) -> TablesByName:
    """What snow gains and when it succeeds. Every offer is taken, so the bots' choices select nothing."""
    outcomes = ["big", "small", "escaped", "gain"]
    successes = ["snowed", "big", "gain"]
    query = _select(context, _SNOWS, ["play", *FACTORS, *outcomes, "snowed", "gain_if_snowed"])
    with observe(replay_sample(context, snow="always", plays=True), query) as seen:
        least, most = _winners_scores(context)
        seen.limits["gain"] = (least - 1, most - 1)
        penalties = {ALL: _break_even(seen, []).assign(**{ALL: ALL})}
        penalties |= {factor: _break_even(seen, [factor]) for factor in VISIBLE}
        tables = {
            "gain": with_all("play", lambda by: seen.means(outcomes, by)),
            "chances": _by_factor({factor: seen.means(successes, [factor], _LIVE) for factor in FACTORS}),
            "break_even": _by_factor(penalties),
            "break_even_by_position": _break_even(seen, list(VISIBLE)),
        }

    python = replay_calls(context, {"forced": {"snow": "always", "plays": True}})
    query = _select(context, ["snows"], ["play", *outcomes])
    context.show_query_of_replays("gain", query, [*python, estimate_call("forced", ["play"])], _FOR_ALL)

    odds = ["gain_if_snowed", "escaped"]
    loss = "The loss that breaks even is gain_if_snowed over escaped, less 1."
    others = "For the other factors, put {} in the place of loser_points."
    for table, keys, measures, remark in (
        ("chances", ["loser_points"], successes, others.format(" or ".join(FACTORS[1:]))),
        ("break_even", ["loser_points"], odds, f"{loss} {others.format(' or '.join(VISIBLE[1:]))}"),
        ("break_even_by_position", list(VISIBLE), odds, loss),
    ):
        questions = _SNOWS
        if "plays" not in context.run.tables:
            questions = ["snows"]
            keys = ["loser_points"]
            remark += f" {_WITHOUT_TURNS}"
        query = _select(context, questions, [*keys, *measures], _LIVE)
        context.show_query_of_replays(table, query, [*python, estimate_call("forced", keys)], remark)
    return tables


def readings(context: StudyContext) -> TablesByName:
    """The same deals under each other reading of the rules, with every offer taken."""
    rules: dict[str, dict[str, object]] = {_AS_MADE: {}}
    for option, values in READINGS.items():
        for value in values:
            if value != context.rules[option]:
                rules[setting_text(option, value)] = {option: value}
    arms = {reading: replay_sample(context, snow="always", rules=own) for reading, own in rules.items()}
    others = list(arms)[1:]
    measures = ["offered", "big", "small", "score"]
    query = _select(context, ["endings"], measures)
    with observe_arms(arms, query) as seen:
        seen.limits["score"] = _winners_scores(context)
        each = seen.means(measures, [ARM]).rename(columns={ARM: "reading"})
        changes = {reading: seen.contrast({reading: 1, _AS_MADE: -1}, measures) for reading in others}

    replays = replay_calls(
        context, {"usual": {"rules": {}}, "other": {"rules": rules[others[0]]}}, snow="always"
    )
    remark = f"This is for {others[0]}, and the other readings go likewise."
    context.show_query_of_replays(
        "readings", query, [*replays, estimate_call("usual"), estimate_call("other")], remark
    )
    context.show_query_of_replays(
        "reading_changes", query, [*replays, compare_call("other", "usual")], remark
    )
    return {"readings": each, "reading_changes": stacked("reading", changes)}


def _select(context: StudyContext, questions: list[str], columns: list[str], where: str = "") -> str:
    """A query of some columns of the questions, joined deal by deal."""
    listed = ",\n    ".join(["deal_id", "match_id", *columns])
    joins = "".join(f" join {question} using (deal_id)" for question in questions[1:])
    select = f"select\n    {listed}\nfrom {questions[0]}{joins}"
    steps = {question: context.sql(question) for question in questions}
    return with_steps(steps, f"{select}\nwhere {where}" if where else select)


def _one_column_each(column: str, values: list[str]) -> list[str]:
    """For each value, a column of that name which says whether a row has it."""
    return [f"{column} = '{value}' as {value}" for value in values]


def _winners_scores(context: StudyContext) -> tuple[int, int]:
    """The least and the most that a winner can score."""
    scores = (1, 4, context.rules["failed_snow_score"])
    return min(scores), max(scores)


def _break_even(seen: Observations, by: list[str]) -> pd.DataFrame:
    """The loss on an escape at which snowing is worth just the 1 that declining scores.

    An escape that loses p is p + 1 worse than declining, so p + 1 is what snows gain over how many escape.
    """
    table = seen.ratio("gain_if_snowed", "escaped", (0, math.inf), by, _LIVE)
    table[["estimate", "low", "high"]] -= 1
    return table


def _by_factor(tables: TablesByName) -> pd.DataFrame:
    """Stack tables that are each grouped by their own factor, under the columns `factor` and `value`."""
    renamed = {}
    for factor, rows in tables.items():
        values = rows[factor].astype(str).rename("value")
        renamed[factor] = pd.concat([values, rows.drop(columns=factor)], axis=1)
    return stacked("factor", renamed)


PARTS: dict[str, dict[str, Part]] = {
    "paoyao": {
        Message("snow as played"): observed,
        Message("forced snow"): forced,
        Message("other readings"): readings,
        Message("careers"): careers,
    }
}
