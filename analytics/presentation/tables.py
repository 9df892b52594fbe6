"""Tables as people read them: named columns, percentages, and each estimate beside its interval."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from analytics.presentation import figures, labels
from analytics.presentation.figures import Row, UnitOf
from analytics.presentation.passages import Passage, TextColumn, TextTable, rows_of
from simulator.cards import names
from simulator.language import said, say

_CHANCES = ("probability", "face_value", "with_wilds")
_LABELLED_NUMBERS = ("seat", "win_rate", "quit_rate", "edge")


def text_table(
    table: pd.DataFrame,
    unit: UnitOf = figures.by_measure,
    *,
    game: str = "",
    rules: Mapping[str, Any] | None = None,
    headings: Mapping[str, str] | None = None,
    cells: Mapping[str, Callable[[Row], str]] | None = None,
    hidden: Sequence[str] = (),
) -> TextTable:
    """Turn a table into text in the current language.

    `unit` is that of the estimates, and `game` and `rules` decide some labels. `headings` and `cells` give the
    heading of a column and the text of its cell in a row, where `labels` does not know them. `hidden` columns
    are left out.
    """
    rows = table.to_dict("records")
    headings = {"low": say("95% interval"), **(headings or {})}
    if {"measure", "estimate"} <= set(table) and table["measure"].nunique() == 1 and len(table) > 1:
        # A measure that every row shares heads the estimates.
        headings.setdefault("estimate", labels.label("measure", rows[0]["measure"], game))
        table = table.drop(columns="measure")

    def text(column: str, row: Row) -> str:
        if cells and column in cells:
            return cells[column](row)
        value = row[column]
        if column == "low":
            return figures.interval(row, figures.unit_in(row, unit)) or say("too few")
        if pd.isna(value):
            return ""
        if column == "exact" and figures.unit_in(row, unit).is_share:
            return figures.chance(value)
        if column in ("estimate", "exact") and "low" in row:
            return figures.amount(value, row, figures.unit_in(row, unit))
        if column in _CHANCES:
            return figures.chance(value)
        if type(value) not in (int, float) or column in _LABELLED_NUMBERS:
            return labels.label(column, value, game, rules)
        return figures.whole(value) if isinstance(value, int) else figures.plain(value)

    return [
        TextColumn(
            heading=said(headings[column]) if column in headings else labels.heading(column),
            cells=[text(column, row) for row in rows],
            is_number=table[column].dtype.kind in "iuf" and column not in ("seat", "low"),
            is_interval=column == "low",
        )
        for column in table.columns
        if column not in ("high", *hidden)
    ]


def basis_table(basis: pd.DataFrame) -> TextTable:
    """Turn a table of `item` and one or more columns of facts into text."""
    facts = {name: lambda row, name=name: _fact(row["item"], row[name]) for name in basis.columns[1:]}
    return text_table(basis, cells=facts)


def basis_passage(basis: pd.DataFrame) -> Passage:
    """The facts of a study's table `basis`, a line each."""
    lines = [say("{item}: {fact}", item=item, fact=fact) for item, fact in rows_of(basis_table(basis))]
    return Passage("", lines)


def _fact(item: str, value: Any) -> str:
    if pd.isna(value):
        return ""
    if item == "held":
        holdings = [
            say("{seat} holds {cards}", seat=names.SEAT[int(seat)], cards=_highest_first(cards))
            for seat, cards in re.findall(r"seat (\d): ([^;]+)", value)
        ]
        return said(names.with_semicolons(holdings))
    if item == "game":
        return said(labels.GAMES[value])
    return labels.label(item, value) if item == "level" else said(value)


def _highest_first(cards: str) -> str:
    return " ".join(said(names.JOKER.get(card) or names.spelt([card])) for card in reversed(cards.split()))
