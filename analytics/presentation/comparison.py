"""Two datasets side by side, in words."""

from collections.abc import Mapping

import pandas as pd

from analytics.presentation import figures, labels
from analytics.presentation.figures import Row, Unit
from analytics.presentation.passages import Passage
from analytics.presentation.tables import basis_table, text_table
from simulator.language import say

MOST_SENTENCES = 3


def comparison_answer(tables: Mapping[str, pd.DataFrame], everything: bool) -> list[Passage]:
    """The differences that are largest against their intervals, then all of them, then how the datasets differ."""
    difference = tables["difference"]
    basis = tables["basis"]
    game = basis["first"].iloc[0]
    keys = list(difference.columns[: list(difference).index("measure") + 1])

    clear = [row for row in difference.to_dict("records") if _is_clear(row)]
    clear.sort(key=lambda row: (row["high"] - row["low"]) / abs(row["estimate"]))
    sentences = [say("Clear differences: {clear} of {all}.", clear=len(clear), all=len(difference))]
    for row in clear[:MOST_SENTENCES]:
        sentence = say(
            "{measure}: {first} in the first dataset and {second} in the second, a difference of {change}.",
            measure=", ".join(labels.label(key, row[key], game) for key in keys),
            first=_mean(row, "first"),
            second=_mean(row, "second"),
            change=figures.figure(row, _unit_of_change(row)),
        )
        sentences.append(sentence[0].upper() + sentence[1:])

    table = text_table(
        difference,
        _unit_of_change,
        game=game,
        headings={"estimate": say("first less second")},
        cells={"first": lambda row: _mean(row, "first"), "second": lambda row: _mean(row, "second")},
        hidden=["paired", "is_share"] if everything else ["paired", "is_share", "n"],
    )
    facts = basis if everything else basis[basis["first"] != basis["second"]]
    return [Passage("", sentences, table), Passage("", (), basis_table(facts) if len(facts) else None)]


def _is_clear(row: Row) -> bool:
    return (row["low"] > 0 or row["high"] < 0) and figures.is_firm(row, _unit_of_change(row))


def _unit_of_change(row: Row) -> Unit:
    return Unit(is_share=row["is_share"], is_signed=True)


def _mean(row: Row, side: str) -> str:
    return figures.chance(row[side]) if row["is_share"] else figures.plain(row[side])
