"""How a study's table is presented, and the means to quote its rows in sentences."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analytics.presentation import figures
from analytics.presentation.charts import Chart
from analytics.presentation.figures import Unit, UnitOf
from analytics.presentation.setting import Setting
from simulator.language import said

Sentences = Iterator[str]

Term = str | Callable[[Setting], str]
"""A sentence that defines a word, or the function that gives it under a dataset's rules."""

FEWEST_FOR_CURVES = 150


class NoSuchRow(LookupError):
    """A small dataset may lack the case that a sentence is about, or have too few of it."""


@dataclass(frozen=True)
class Section:
    """The question that a table answers, with its sentences and its chart."""

    question: str
    words: Callable[[pd.DataFrame, Setting], Sentences]
    """The first sentence is the answer, and must make sense alone."""
    chart: Chart
    unit: UnitOf = figures.by_measure
    terms: tuple[Term, ...] = ()
    holds_for_few: bool = False
    """Its intervals hold however few the deals are, so every row may be quoted and drawn."""

    def sentences(self, table: pd.DataFrame, setting: Setting) -> list[str]:
        """The sentences up to the first that the deals are too few for."""
        sentences: list[str] = []
        if len(self.drawn_rows(table)):
            with suppress(NoSuchRow):
                for sentence in self.words(table, setting):
                    sentences.append(sentence)
        return sentences

    def definitions(self, setting: Setting) -> list[str]:
        """The sentences that define the words used, under the dataset's rules."""
        return [term(setting) if callable(term) else said(term) for term in self.terms]

    def drawn_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of the chart, less those that rest on too few deals."""
        rows = self.chart.chosen(table)
        if self.holds_for_few:
            return rows
        records = rows.to_dict("records")
        rows = rows.loc[[figures.is_firm(row, figures.unit_in(row, self.unit)) for row in records]]
        if self.chart.curve and self.chart.series:  # Several loose curves make a tangle.
            rows = rows[rows["n"] >= FEWEST_FOR_CURVES]
            rows = rows[rows.groupby(self.chart.series)["n"].transform("size") >= 3]
        return rows


def row(table: pd.DataFrame, **keys: Any) -> pd.Series:
    """The first row that has these values in these columns."""
    for column, value in keys.items():
        table = table[table[column] == value]
    if table.empty or pd.isna(table["estimate"].iloc[0]):
        raise NoSuchRow(keys)
    return table.iloc[0]


def percent(table: pd.DataFrame, **keys: Any) -> str:
    """Quote a share, such as `12.3% (12.1 to 12.5)`."""
    return _quoted(row(table, **keys), figures.SHARE)


def points(table: pd.DataFrame, **keys: Any) -> str:
    """Quote a difference between two chances, such as `+2.3 percentage points (+2.1 to +2.5)`."""
    return _quoted(row(table, **keys), figures.POINTS)


def number(table: pd.DataFrame, **keys: Any) -> str:
    """Quote a mean, such as `1.37 (1.35 to 1.39)`."""
    return _quoted(row(table, **keys), figures.NUMBER)


def whole(table: pd.DataFrame, **keys: Any) -> str:
    """Quote a count, such as `1,200 (950 to 1,600)`."""
    return _quoted(row(table, **keys), figures.WHOLE)


def signed(table: pd.DataFrame, **keys: Any) -> str:
    """Quote a change, such as `−1.04 (−1.10 to −0.99)`."""
    return _quoted(row(table, **keys), figures.SIGNED)


def score(table: pd.DataFrame, game: str, **keys: Any) -> str:
    """Quote a score in the game's own unit, such as `+0.40 (+0.38 to +0.42) levels`."""
    return figures.in_score_unit(signed(table, **keys), game)


def _quoted(found: pd.Series, unit: Unit) -> str:
    if not figures.is_firm(found, unit):
        raise NoSuchRow
    return figures.figure(found, unit)
