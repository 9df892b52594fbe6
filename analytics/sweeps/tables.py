"""Measuring the cells of a sweep: their results, their differences from the first, and each option's effects."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.dataset import Dataset
from analytics.source import Source
from analytics.stats.observations import ARM, CONTRAST, ESTIMATE_COLUMNS, Observations, observe_in_turn
from analytics.stats.questions import measures_of
from analytics.studies.frames import concatenated
from analytics.studies.measures import are_clear
from analytics.sweeps.grid import Cell
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Manifest, Recipe
from simulator.errors import InputError, unknown
from simulator.language import Message
from simulator.schema.options import value_text

OWN_COLUMNS = ("option", "value", "against", "before", "after", "standardised", "is_share", "clear")
_STANDARD_ERRORS_IN_AN_INTERVAL = 2 * 1.96


class _Effect(NamedTuple):
    """The `cells` that have one value of an option, against the `baseline` that have its first."""

    option: str
    value: str
    against: str
    cells: list[str]
    baseline: list[str]

    @property
    def weights(self) -> dict[str, float]:
        weight = 1 / len(self.cells)
        return dict.fromkeys(self.cells, weight) | dict.fromkeys(self.baseline, -weight)


def check_questions(
    questions: Sequence[str],
    keys: Sequence[str],
    charted: Sequence[str],
    folder: Folder,
    recipes: Sequence[Recipe],
) -> None:
    """Refuse questions that would fail on the cells of `recipes`, or that lack a measure which is to be `charted`.

    They are tried on two cells that have no rows yet.
    """
    empty_cells = {
        name: Source(folder, Manifest(recipe, 0)) for name, recipe in zip("ab", recipes, strict=False)
    }
    known = []
    with _observed(empty_cells, questions, workers=1) as observed:
        for seen in observed:
            measures = measures_of(seen, [*keys, ARM])
            seen.means(measures, keys)
            known += measures
    for measure in charted:
        if measure not in known:
            raise unknown(Message("measure"), measure, known)


def sweep_tables(
    cells: Sequence[Cell],
    sources: Sequence[Source],
    questions: Sequence[str],
    keys: Sequence[str],
    workers: int | None,
) -> dict[str, pd.DataFrame]:
    """The tables of a sweep, from the `questions` that give its measures in the groups `keys`."""
    names = [cell.name for cell in cells]
    from_first: list[dict[str, float]] = [{name: 1, names[0]: -1} for name in names[1:]]
    effects = list(_effects(cells))
    # With one option, the effects are the differences. They are tested, and counted, once.
    all_weights = from_first + [effect.weights for effect in effects if effect.weights not in from_first]
    means, contrasts = _measured(
        dict(zip(names, sources, strict=True)), questions, keys, all_weights, workers
    )
    contrasts["clear"] = are_clear(contrasts)

    options = _option_columns(cells)
    columns = [*keys, "measure", *ESTIMATE_COLUMNS, "is_share"]
    differences = contrasts[contrasts[CONTRAST] < len(from_first)]
    of_effects = [contrasts[contrasts[CONTRAST] == all_weights.index(effect.weights)] for effect in effects]
    return {
        "results": _by_cell(options, means[ARM].map(names.index), means[columns]),
        "differences": _by_cell(options, differences[CONTRAST] + 1, differences[[*columns, "clear"]]),
        "effects": _effects_table(effects, of_effects, means, keys),
        "cells": options.assign(dataset=names),
    }


def _effects(cells: Sequence[Cell]) -> Iterator[_Effect]:
    for option, against in cells[0].values.items():
        names_by_value: dict[Any, list[str]] = {}
        for cell in cells:
            names_by_value.setdefault(cell.values[option], []).append(cell.name)
        baseline = names_by_value.pop(against)
        for value, names in names_by_value.items():
            yield _Effect(option, value_text(value), value_text(against), names, baseline)


def _measured(
    sources: Mapping[str, Source],
    questions: Sequence[str],
    keys: Sequence[str],
    all_weights: Sequence[dict[str, float]],
    workers: int | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each cell's means, and the contrasts that have these weights."""
    means = []
    contrasts = []
    shares = []
    with _observed(sources, questions, workers) as observed:
        for seen in observed:
            measures = measures_of(seen, [*keys, ARM])
            shares += seen.shares_among(measures)
            means.append(seen.means(measures, [*keys, ARM]))
            contrasts.append(seen.contrasts(all_weights, measures, keys))
    all_means = concatenated(means)
    all_contrasts = concatenated(contrasts)
    if all_means.empty:
        raise InputError(
            Message("the query gives no number in any cell; the cells are kept for another query")
        )
    for table in (all_means, all_contrasts):
        table["is_share"] = table["measure"].isin(shares)
    return all_means, all_contrasts


@contextmanager
def _observed(
    sources: Mapping[str, Source], questions: Sequence[str], workers: int | None
) -> Iterator[list[Observations]]:
    """The rows of each question on all the cells, which one open dataset shows in turn."""
    first, *others = sources.values()

    def in_turn(run: Dataset) -> Iterator[Dataset]:
        run.use_prices(first.prices)
        yield run
        for source in others:
            run.switch_to(source)
            yield run

    with (
        Dataset([first.location], [first.manifest], workers=workers) as run,
        observe_in_turn(list(sources), [first, *others], in_turn(run), questions) as observed,
    ):
        yield observed


def _option_columns(cells: Sequence[Cell]) -> pd.DataFrame:
    """A row for each cell, with its values. Whole numbers stay whole beside an option that is unset."""
    columns: dict[str, Any] = {}
    for option in cells[0].values:
        values = [cell.values[option] for cell in cells]
        columns[option] = pd.array(values) if None in values else values
    return pd.DataFrame(columns)


def _by_cell(options: pd.DataFrame, places: pd.Series, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows in the order of their cells, which have these `places`, each after its cell's `options`."""
    cell_of_row = places.to_numpy(int)
    order = np.argsort(cell_of_row, kind="stable")
    halves = [options.iloc[cell_of_row[order]], rows.iloc[order]]
    return pd.concat([half.reset_index(drop=True) for half in halves], axis=1)


def _effects_table(
    effects: Sequence[_Effect], contrasts: Sequence[pd.DataFrame], means: pd.DataFrame, keys: Sequence[str]
) -> pd.DataFrame:
    """The rows of each effect's contrast, with the means on its two sides and its size in standard deviations."""
    labels = [*keys, "measure"]
    standard_errors = (means["high"] - means["low"]) / _STANDARD_ERRORS_IN_AN_INTERVAL
    means_by_label: dict[tuple[Any, ...], dict[str, Any]] = {}
    for mean in means.assign(_deviation=standard_errors * np.sqrt(means["n"])).to_dict("records"):
        means_by_label.setdefault(tuple(mean[label] for label in labels), {})[mean[ARM]] = mean
    rows = []
    for effect, contrast in zip(effects, contrasts, strict=True):
        for found in contrast.to_dict("records"):
            by_cell = means_by_label[tuple(found[label] for label in labels)]
            both_sides = (*effect.cells, *effect.baseline)
            facts = {
                "option": effect.option,
                "value": effect.value,
                "against": effect.against,
                "before": fmean(by_cell[name]["estimate"] for name in effect.baseline),
                "after": fmean(by_cell[name]["estimate"] for name in effect.cells),
                "_deviation": fmean(by_cell[name]["_deviation"] for name in both_sides),
            }
            rows.append(found | facts)
    columns = [
        "option",
        "value",
        "against",
        *labels,
        "before",
        "after",
        *ESTIMATE_COLUMNS,
        "is_share",
        "clear",
    ]
    table = pd.DataFrame(rows, columns=[*columns, "_deviation"])
    standardised = table["estimate"] / table.pop("_deviation")
    return table.assign(standardised=standardised.where(table["estimate"] != 0, 0.0))
