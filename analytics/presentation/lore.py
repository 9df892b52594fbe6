"""The lore study in words."""

import pandas as pd

from analytics.presentation import figures
from analytics.presentation.charts import Chart
from analytics.presentation.passages import TextColumn, TextTable, paragraph
from analytics.presentation.section import Section, Sentences, points, score
from analytics.presentation.setting import Setting
from analytics.presentation.tables import text_table
from analytics.presentation.what_if import change, measures_table
from simulator.language import Message, said, say

_VERDICTS = {
    "true": Message("true"),
    "false": Message("false"),
    "no real difference": Message("no real difference"),
    "too few": Message("too few"),
}


def _sayings(table: pd.DataFrame, setting: Setting) -> Sentences:
    counts = table["verdict"].value_counts().reindex(list(_VERDICTS), fill_value=0)
    sentences = [
        say(
            "Sayings that prove true: {true}. False: {false}. Making no real difference: {none}.",
            true=counts["true"],
            false=counts["false"],
            none=counts["no real difference"],
        )
    ]
    if counts["true"]:
        best = table[table["verdict"] == "true"].nlargest(1, "estimate")
        advice = best["read_as"].iloc[0]
        sentences.append(
            say("The best advice is “{advice}”, worth {change}.", advice=advice, change=points(best))
        )
    if counts["false"]:
        worst = table[table["verdict"] == "false"].nsmallest(1, "estimate")
        advice = worst["read_as"].iloc[0]
        sentences.append(say("The worst is “{advice}”, at {change}.", advice=advice, change=points(worst)))
    sentences.append(say("Each figure is the change in the chance of winning from following a saying once."))
    yield paragraph(sentences)


def _sayings_table(table: pd.DataFrame, game: str) -> TextTable:
    """Each saying with its effect and its verdict."""
    rows = table.to_dict("records")
    names = TextColumn(say("saying"), [said(row["saying"]) for row in rows])
    # A proverb has a name of its own. A plain question has only an English tag, which adds nothing to its reading.
    has_own_names = not all(row["saying"].isascii() and isinstance(row["read_as"], Message) for row in rows)
    return [
        *([names] if has_own_names else []),
        TextColumn(say("read as"), [said(row["read_as"]) for row in rows]),
        TextColumn(say("in deals"), [figures.chance(row["share_of_deals"]) for row in rows], True),
        TextColumn(say("win rate, points"), [change(row, figures.POINTS) for row in rows], True),
        TextColumn(say("verdict"), [said(_VERDICTS[row["verdict"]]) for row in rows]),
    ]


def _scores(table: pd.DataFrame, setting: Setting) -> Sentences:
    firm = table[table["n"] >= figures.FEWEST_TO_QUOTE]
    best = firm.nlargest(1, "estimate")
    worst = firm.nsmallest(1, "estimate")
    yield say(
        "In score, the effects run from {least} for “{worst}” to {most} for “{best}”.",
        least=score(worst, setting.game),
        worst=worst["read_as"].iloc[0],
        most=score(best, setting.game),
        best=best["read_as"].iloc[0],
    )


def _named(table: pd.DataFrame, game: str) -> TextTable:
    """A table with a row for each saying, as text."""
    headings = {"saying": say("saying"), "read_as": say("read as")}
    return text_table(table, game=game, headings=headings)


SECTIONS = {
    "sayings": Section(
        Message("Which sayings are true?"),
        _sayings,
        Chart(
            Message("What following a saying is worth"),
            "read_as",
            Message("win rate (percentage points)"),
            points=True,
            reference=0,
        ),
        figures.POINTS,
        terms=(Message("An effect that is surely within one percentage point makes no real difference."),),
    ),
    "scores": Section(
        Message("What do they do to the score?"),
        _scores,
        Chart(
            Message("The same in score"), "read_as", Message("change in score"), percent=False, reference=0
        ),
    ),
}
HEADLINES = ("sayings",)
LAYOUTS = {"sayings": _sayings_table, "scores": _named, "arises": measures_table, "readings": _named}
