"""The luck study in words and charts."""

from pandas import DataFrame

from analytics.presentation import terms
from analytics.presentation.charts import Chart
from analytics.presentation.figures import SHARE, WHOLE
from analytics.presentation.labels import label
from analytics.presentation.section import Section, Sentences, percent, row, score, whole
from analytics.presentation.setting import Setting
from simulator.language import Message, say


def _predicted(table: DataFrame, setting: Setting) -> Sentences:
    yield say(
        "Counting bombs, jokers, ranks and plays in all four hands names the winner of {share} of deals.",
        share=percent(table, measure="winner_named"),
    )
    yield say(
        "It accounts for {share} of the variance of the score.",
        share=percent(table, measure="score_explained"),
    )
    yield say("The cards decide at least that much, and more in ways that no simple count sees.")


def _gap(table: DataFrame, setting: Setting) -> Sentences:
    for teams in table["teams"].unique():
        yield say(
            "With {teams}, the first wins {won} of deals and averages {score} a deal.",
            teams=label("teams", teams),
            won=percent(table, teams=teams, measure="won"),
            score=score(table, setting.game, teams=teams, measure="score"),
        )


def _shares(table: DataFrame, setting: Setting) -> Sentences:
    for teams in table["teams"].unique():
        cards, skill = (percent(table, teams=teams, measure="score", source=s) for s in ("cards", "skill"))
        yield say(
            "With {teams}, the cards make {cards} of the variance in a deal's score, and skill {skill}.",
            teams=label("teams", teams),
            cards=cards,
            skill=skill,
        )
    yield say("The rest is how the play happens to go.")


def _deals_needed(table: DataFrame, setting: Setting) -> Sentences:
    scores = table[table["measure"] == "score"]
    for teams in scores["teams"].unique():
        ordinary, duplicate = (whole(scores, teams=teams, play=play) for play in ("ordinary", "duplicate"))
        yield say(
            "With {teams}, the better team leads on score 19 times in 20 after {ordinary} deals, or after"
            " {duplicate} in duplicate play.",
            teams=label("teams", teams),
            ordinary=ordinary,
            duplicate=duplicate,
        )
    yield say("Both deals of a duplicate pair are counted.")


def _ahead(table: DataFrame, setting: Setting) -> Sentences:
    ordinary, duplicate = (percent(table, play=play, deals=16) for play in ("ordinary", "duplicate"))
    teams = label("teams", row(table)["teams"])
    yield say(
        "With {teams}, the first leads on score after 16 deals {share} of the time.",
        teams=teams,
        share=ordinary,
    )
    yield say("After 8 duplicate pairs it leads {share} of the time.", share=duplicate)


def _by_win_rate(table: DataFrame, setting: Setting) -> Sentences:
    yield say(
        "A team that wins 55% of deals needs {ordinary} deals to be ahead 19 times in 20, or {duplicate} in"
        " duplicate play.",
        ordinary=f"{row(table, win_rate=0.55, play='ordinary')['estimate']:,.0f}",
        duplicate=whole(table, win_rate=0.55, play="duplicate"),
    )
    teams = label("teams", row(table)["teams"])
    yield say("That counts deals won, and takes the cards to matter as much as with {teams}.", teams=teams)


HEADLINES = ("shares", "predicted", "by_win_rate", "deals_needed")

_TO_LEAD = Message("deals, to lead 19 times in 20")

SECTIONS = {
    "shares": Section(
        Message("How much of a result is the cards?"),
        _shares,
        Chart(
            Message("What makes a deal's score"),
            "teams",
            Message("share of the variance"),
            "source",
            only={"measure": "score"},
            reference=0,
        ),
        SHARE,
        (
            Message(
                "The cards include the lead and any tribute. Their share is larger the more alike two teams play."
            ),
            terms.VARIANT,
            Message("Variance is the usual measure of how widely results scatter."),
        ),
    ),
    "predicted": Section(
        Message("What do the hands foretell?"),
        _predicted,
        Chart(Message("What counting the hands foretells"), "measure", Message("share"), reference=0),
    ),
    "gap": Section(
        Message("How far apart are the teams?"),
        _gap,
        Chart(
            Message("The gap in skill"),
            "teams",
            Message("deals won by the first"),
            only={"measure": "won"},
            reference=0.5,
        ),
    ),
    "deals_needed": Section(
        Message("How many deals does the better team need?"),
        _deals_needed,
        Chart(
            Message("Deals until the better team leads"),
            "teams",
            _TO_LEAD,
            "play",
            only={"measure": "score"},
            percent=False,
            log=True,
        ),
        WHOLE,
        (terms.DUPLICATE,),
    ),
    "ahead": Section(
        Message("Who leads after an evening?"),
        _ahead,
        Chart(
            Message("The better of the closest two teams"),
            "deals",
            Message("chance of leading on score"),
            "play",
            curve=True,
            log_keys=True,
            reference=0.95,
        ),
    ),
    "by_win_rate": Section(
        Message("When does a small edge show?"),
        _by_win_rate,
        Chart(
            Message("Deals until a small edge shows"), "win_rate", _TO_LEAD, "play", percent=False, log=True
        ),
        WHOLE,
    ),
}
