"""Two datasets side by side, in words."""

from collections.abc import Mapping

import pandas as pd

from analytics.presentation import figures, labels
from analytics.presentation.figures import Row, Unit
from analytics.presentation.passages import Passage
from analytics.presentation.tables import basis_table, text_table
from simulator.language import Message, said, say

MOST_SENTENCES = 3
_OF_A_HAND = {
    "natural_bombs": Message("natural bombs in a hand"),
    "max_bombs": Message("playable bombs in a hand"),
}


def comparison_answer(
    tables: Mapping[str, pd.DataFrame], everything: bool, is_standard: bool, team: str
) -> list[Passage]:
    """The differences that are largest against their intervals, then all of them, then how the datasets differ.

    `is_standard` is false for the measures of a user's query. `team` names the reference team, if there is one.
    """
    difference = tables["difference"]
    basis = tables["basis"]
    game = basis["first"].iloc[0]
    keys = list(difference.columns[: list(difference).index("measure")])

    def measure(row: Row) -> str:
        return measure_label(row["measure"], game, is_standard, team)

    clear = [row for row in difference.to_dict("records") if row["clear"]]
    clear.sort(key=lambda row: (row["high"] - row["low"]) / abs(row["estimate"]))
    sentences = [count_of_clear(len(clear), len(difference))]
    for row in clear[:MOST_SENTENCES]:
        sentence = say(
            "{measure}: {first} in the first dataset and {second} in the second, a difference of {change}.",
            measure=", ".join([*(labels.label(key, row[key], game) for key in keys), measure(row)]),
            first=plain_mean(row, "first"),
            second=plain_mean(row, "second"),
            change=figures.figure(row, unit_of_change(row)),
        )
        sentences.append(capitalised(sentence) if is_standard else sentence)

    table = text_table(
        difference,
        unit_of_change,
        game=game,
        headings={"estimate": say("first less second"), "clear": say("clear")},
        cells={
            "measure": measure,
            "first": lambda row: plain_mean(row, "first"),
            "second": lambda row: plain_mean(row, "second"),
        },
        hidden=["paired", "is_share"] if everything else ["paired", "is_share", "clear", "n"],
    )
    facts = basis if everything else basis[basis["first"] != basis["second"]]
    return [Passage("", sentences, table), Passage("", (), basis_table(facts) if len(facts) else None)]


def measure_label(measure: str, game: str, is_standard: bool, team: str) -> str:
    """A standard measure in words. A user's own keeps its name, since its `turns` may be a trick's or a match's."""
    if not is_standard:
        return measure
    if measure == "reference_team_wins":
        return say("deals won by {team}", team=team)
    if measure == "reference_team_wins_match":
        return say("matches won by {team}", team=team)
    return said(_OF_A_HAND[measure]) if measure in _OF_A_HAND else labels.label("measure", measure, game)


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def count_of_clear(clear: int, comparisons: int) -> str:
    return say(
        "Clear differences: {clear:,} of {all:,}, allowing for the number of comparisons.",
        clear=clear,
        all=comparisons,
    )


def unit_of_change(row: Row) -> Unit:
    """The unit of a difference, in a row that has `is_share`."""
    return Unit(is_share=row["is_share"], is_signed=True)


def plain_mean(row: Row, side: str) -> str:
    """The mean in the column `side`, without an interval."""
    return figures.chance(row[side]) if row["is_share"] else figures.plain(row[side])
