"""A what-if's answer, for people."""

import pandas as pd

from analytics.presentation import figures, labels
from analytics.presentation.choice_words import choice_name
from analytics.presentation.figures import Row
from analytics.presentation.passages import Passage, TextColumn, TextTable
from analytics.presentation.tables import text_table
from simulator.cards import names
from simulator.language import Message, said, say

MOST_GROUPS = 30

_MEASURES = {
    "played": Message("really played"),
    "turns_per_deal": Message("such turns in a deal"),
    "share_of_deals": Message("deals with such a turn"),
    "followed": Message("turns at which it was followed"),
}


def what_if_answer(tables: dict[str, pd.DataFrame], everything: bool) -> list[Passage]:
    """Which choice wins more and by how much, with a table of the choices or of the groups."""
    basis = dict(tables["basis"].to_numpy())
    basis |= {item: choice_name(basis[item]) for item in ("first", "second")}
    game = basis["game"]
    is_split = "overall" in tables
    if tables["overall" if is_split else "difference"].empty:
        return [Passage("", [_why_no_turns(basis)])]

    sentences = _sentences(tables["overall" if is_split else "difference"], tables["arises"], basis)
    each_choice = _each_choice(tables["choices"], game)
    if is_split:
        rows = tables["difference"] if everything else tables["difference"].head(2 * MOST_GROUPS)
        passages = [Passage("", sentences, _groups(rows, game))]
        if everything:
            passages.append(Passage("", (), each_choice))
        if len(rows) < len(tables["difference"]):
            passages.append(Passage("", [say("These are only the first {n} groups.", n=MOST_GROUPS)]))
    else:
        passages = [Passage("", sentences, each_choice)]
    if everything:
        passages += [Passage("", (), measures_table(tables[name], game)) for name in ("choices", "arises")]
    return passages


def _why_no_turns(basis: dict[str, str]) -> str:
    picked = int(basis["turns picked"])
    if not picked:
        return say("No turn meets the condition.")
    return say(
        "Turns that meet the condition: {n:,}. At none of them are both {first} and {second} legal.",
        n=picked,
        first=basis["first"],
        second=basis["second"],
    )


def _sentences(overall: pd.DataFrame, arises: pd.DataFrame, basis: dict[str, str]) -> list[str]:
    won, score = overall.to_dict("records")
    share_of_deals = arises.set_index("measure")["estimate"]["share_of_deals"]
    return [
        _verdict(won, {"first": basis["first"], "second": basis["second"]}),
        say(
            "The chance that the mover's team wins changes by {won}, and its score by {score}.",
            won=figures.figure(won, figures.POINTS),
            score=figures.score(score, basis["game"]),
        ),
        say(
            "Such a turn comes in {share} of deals. Turns played on both ways: {n:,}, by {bots}.",
            share=figures.chance(share_of_deals),
            n=won["n"],
            bots=basis["bots"],
        ),
    ]


def measures_table(table: pd.DataFrame, game: str) -> TextTable:
    """A table with a what-if's own measures, as text."""
    return text_table(
        table,
        _unit,
        game=game,
        headings={"choice": say("choice"), "saying": say("saying")},
        cells={
            "measure": lambda row: _measure(row["measure"], game),
            "choice": lambda row: choice_name(row["choice"]),
        },
    )


def _unit(row: Row) -> figures.Unit:
    is_share = row["measure"] in ("played", "share_of_deals", "followed")
    return figures.SHARE if is_share else figures.by_measure(row)


def _measure(name: str, game: str) -> str:
    return said(_MEASURES[name]) if name in _MEASURES else labels.label("measure", name, game)


def _verdict(won: Row, choices: dict[str, str]) -> str:
    if won["n"] < figures.FEWEST_TO_QUOTE:
        return say("There are too few such turns to say whether {first} is better than {second}.", **choices)
    if won["low"] > 0:
        return say("At these turns, {first} wins more deals than {second}.", **choices)
    if won["high"] < 0:
        return say("At these turns, {first} wins fewer deals than {second}.", **choices)
    return say("At these turns, {first} and {second} show no clear difference in deals won.", **choices)


def _each_choice(table: pd.DataFrame, game: str) -> TextTable:
    """A row for each choice: how it fares, and how often it was really played."""

    def column(measure: str, unit: figures.Unit) -> TextColumn:
        rows = table[table["measure"] == measure].to_dict("records")
        return TextColumn(_measure(measure, game), [figures.figure(row, unit) for row in rows], True)

    played = table[table["measure"] == "played"]
    return [
        TextColumn(say("choice"), [choice_name(choice) for choice in played["choice"]]),
        column("won", figures.SHARE),
        column("score", figures.SIGNED),
        TextColumn(_measure("played", game), [figures.chance(share) for share in played["estimate"]], True),
    ]


def _groups(table: pd.DataFrame, game: str) -> TextTable:
    """A row for each group of turns, with the differences in wins and in score."""
    won, score = (table[table["measure"] == measure].to_dict("records") for measure in ("won", "score"))
    keys = list(table.columns[: list(table).index("measure")])
    return [
        *(TextColumn(key, [_group(key, row[key], game) for row in won]) for key in keys),
        TextColumn(say("turns"), [figures.whole(row["n"]) for row in won], True),
        TextColumn(say("win rate (percentage points)"), [change(row, figures.POINTS) for row in won], True),
        TextColumn(_measure("score", game), [change(row, figures.SIGNED) for row in score], True),
    ]


def _group(key: str, value: object, game: str) -> str:
    """What a value of the column `key` is called."""
    if pd.isna(value):
        return say("(a lead)") if key.startswith(("to_beat_", "holder")) else "—"
    if key == "to_beat_kind":
        return said(names.kind_name(str(value)))
    return labels.label("seat" if key in ("seat", "holder", "leader", "payer") else "", value, game)


def change(row: Row, unit: figures.Unit) -> str:
    """The cell of a difference, if enough turns stand behind it."""
    return figures.cell(row, unit) if figures.is_firm(row, unit) else say("too few")
