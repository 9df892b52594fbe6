"""The charts of a sweep. Each has a panel for each measure, which is given as its label and its rows.

The options' values are text, and `values` has each option's in order.
"""

import math
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from rich.cells import cell_len

from analytics.presentation import figures
from analytics.presentation.charts import Chart
from analytics.presentation.drawing import INK, KEY_WIDTH, TITLE_WIDTH, WIDTH, Panel, draw, fold, new_figure
from analytics.presentation.figures import Unit
from simulator.language import say

Panels = Mapping[str, pd.DataFrame]
Values = Mapping[str, list[str]]

_MOST_COLUMNS_WITH_FIGURES = 8
_COLUMN_WIDTH = 1.15
"""Of a heat map, in inches. It holds an interval."""
_ROW_HEIGHT = 0.45


def draw_one_option(title: str, panels: Panels, values: Values, is_change: bool, no_limit: str) -> Figure:
    """A line along the values of one option: to scale if they are whole numbers, and else evenly spaced.

    The value `no_limit` is the far end of the line. Bots have long names and no order, so they run down the side,
    with no line between them.
    """
    [(option, texts)] = values.items()
    is_line = option != "bots"
    is_to_scale = (
        is_line and no_limit not in texts and all(text.removeprefix("-").isdecimal() for text in texts)
    )
    is_numeric = is_line and all(re.fullmatch(r"none|-?[\d.]+", text) for text in texts)
    drawn = []
    for label, rows in panels.items():
        if is_numeric:
            rows = rows.sort_values(option, key=lambda column: column.replace(no_limit, "inf").astype(float))
            rows = rows.replace({option: {no_limit: say("{value} (no limit)", value=no_limit)}})
        unit = _unit(rows, is_change)
        chart = Chart(
            title,
            option,
            _axis_label(label, unit),
            percent=unit.is_share,
            points=is_change,
            curve=is_line,
            reference=0 if is_change else None,
        )
        drawn.append(Panel(chart, rows.astype({option: int}) if is_to_scale else rows, unit))
    return draw(title, drawn, str, _as_it_is)


def draw_effects(title: str, panels: Panels) -> Figure:
    """A mark for each value but the first of each option."""
    drawn = []
    for label, rows in panels.items():
        unit = _unit(rows, is_change=True)
        changes = [f"{row.option}\n{row.against} → {row.value}" for row in rows.itertuples()]
        chart = Chart(
            title, "change", _axis_label(label, unit), percent=unit.is_share, points=True, reference=0
        )
        drawn.append(Panel(chart, rows.assign(change=changes), unit))
    return draw(title, drawn, str, _as_it_is)


def draw_heat_maps(title: str, panels: Panels, values: Values, is_change: bool) -> Figure:
    """A heat map of two options. The one with more values runs down the side."""
    down, across = sorted(values, key=lambda option: -len(values[option]))
    columns = min(len(values[across]), _MOST_COLUMNS_WITH_FIGURES)
    side = 0.08 * min(max(map(cell_len, values[down])), KEY_WIDTH)
    width = max(WIDTH, 1.7 + side + _COLUMN_WIDTH * columns)
    height = 1.1 + _ROW_HEIGHT * len(values[down])
    with new_figure(title, 0.5 + height * len(panels), width) as figure:
        all_axes = figure.subplots(len(panels), squeeze=False)[:, 0]
        for axes, (label, rows) in zip(all_axes, panels.items(), strict=True):
            unit = _unit(rows, is_change)
            axes.set_title(fold(_axis_label(label, unit), TITLE_WIDTH), loc="left", size=11)
            _draw_heat_map(axes, rows, {down: values[down], across: values[across]}, unit)
    return figure


def _draw_heat_map(axes: Axes, rows: pd.DataFrame, values: Values, unit: Unit) -> None:
    """Colour each cell by its estimate, and write that and its interval in it where there is room."""
    (down, row_values), (across, column_values) = values.items()
    records = rows[np.isfinite(rows["estimate"].to_numpy(float))].to_dict("records")
    places = [(row_values.index(row[down]), column_values.index(row[across])) for row in records]
    grid = np.full((len(row_values), len(column_values)), math.nan)
    for place, row in zip(places, records, strict=True):
        grid[place] = row["estimate"]

    # The scale takes in the intervals, so that cells which differ by chance alone get like colours.
    ends = [row[end] for row in records for end in ("estimate", "low", "high") if math.isfinite(row[end])]
    least = min(ends, default=0)
    most = max(ends, default=0)
    if unit.is_signed:
        most = max(-least, most)
        least = -most
    image = axes.imshow(grid, "RdBu_r" if unit.is_signed else "Blues", vmin=least, vmax=most, aspect="auto")
    sign = "%" if unit == figures.SHARE else ""
    ticks = FuncFormatter(lambda value, _: figures.tick(value * unit.factor) + sign)
    axes.figure.colorbar(image, ticks=MaxNLocator(3), format=ticks, aspect=10).ax.tick_params(labelsize=9)

    has_room = len(column_values) <= _MOST_COLUMNS_WITH_FIGURES
    for (y, x), row in zip(places, records, strict=True) if has_room else ():
        red, green, blue, _ = image.cmap(image.norm(row["estimate"]))
        is_light = 0.3 * red + 0.6 * green + 0.1 * blue > 0.5
        colour = INK if is_light else "white"
        amount = figures.amount(row["estimate"], row, unit, is_bare=True)
        axes.text(x, y, amount, color=colour, ha="center", va="bottom", size=10)
        axes.text(x, y + 0.08, figures.interval(row, unit), color=colour, ha="center", va="top", size=8)

    headings = [fold(value, 14) for value in column_values]
    axes.set_xticks(range(len(headings)), headings, rotation=0 if has_room else 90)
    axes.set_yticks(range(len(row_values)), [fold(value, KEY_WIDTH) for value in row_values])
    axes.set_xlabel(across, size=10)
    axes.set_ylabel(down, size=10)
    axes.tick_params(length=0, labelsize=10)
    axes.spines[:].set_visible(False)


def _unit(rows: pd.DataFrame, is_change: bool) -> Unit:
    return Unit(is_share=bool(rows["is_share"].any()), is_signed=is_change)


def _axis_label(label: str, unit: Unit) -> str:
    return say("{measure}, in percentage points", measure=label) if unit == figures.POINTS else label


def _as_it_is(column: str, value: object) -> str:
    return str(value)
