"""The one style of chart: estimates as marks, with their 95% intervals as bars."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator
from rich import console, text
from rich.cells import cell_len

from analytics.presentation import figures, labels
from analytics.presentation.charts import Chart
from analytics.presentation.figures import UnitOf
from analytics.presentation.section import Section
from analytics.presentation.setting import Setting
from simulator.cards import RANKS
from simulator.errors import InputError, unknown
from simulator.language import Message, said, say

# Okabe and Ito's colours, which colour-blind readers can tell apart. Each has its own marker too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00")
MARKERS = "osD^v"
INK = "#222222"
GRID = "#E3E3E3"
BAND = "#F5F5F5"

WIDTH = 4.8
"""In inches. The text is still legible when this is the width of a phone."""
LINE_HEIGHT = 0.17
"""In inches."""
KEY_WIDTH = 24
"""Longer labels are folded. This and the next count a Chinese character as two."""
TITLE_WIDTH = 44
MOST_FIGURES = 20
"""Up to this many marks have their figures written beside them."""
ROUND_STEPS = (1, 2, 5, 10)
"""Ticks are so far apart, times a power of ten."""

STYLE: dict[str, Any] = {
    "font.size": 11,
    "text.parse_math": False,
    "text.color": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "figure.titlesize": 13,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "legend.title_fontsize": 10,
    "legend.handletextpad": 0.3,
    "legend.columnspacing": 1.0,
}


class NotebookFigure(Figure):
    """A figure that shows itself in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


@dataclass(frozen=True)
class Panel:
    """One pair of axes and the rows drawn on it."""

    chart: Chart
    rows: pd.DataFrame
    unit: UnitOf
    title: str = ""


def plot(
    table: pd.DataFrame,
    key: str,
    *,
    series: str | None = None,
    title: str = "",
    label: str = "estimate",
    curve: bool = False,
    percent: bool | Sequence[str] = False,
) -> Figure:
    """Draw any table of `estimate`, `low` and `high` in the style of the studies.

    The values of the column `key` run down the side, or along the bottom of a `curve`. Those of `series` get a
    colour each, and each `measure` gets a panel. `title` heads the chart, and `label` names the axis of the
    estimates. `percent` shows them as percentages: all of them, or the measures that it lists.

    >>> run = simulator.deal("paoyao", 50, "dealt", progress=False)
    >>> table = analytics.estimate(run, "select deal_id, seat, points from hands", by="seat")
    >>> analytics.plot(table, "seat", label="points").savefig("points.png")
    """
    named = [key] if series is None else [key, series]
    table = _in_rank_order(_checked(table, named), named)
    chart = Chart(title, key, label, series, curve=curve, reference=0)
    has_panels = "measure" in table and "measure" not in named and table["measure"].nunique() > 1
    panels = []
    for measure, rows in table.groupby("measure", sort=False) if has_panels else [("", table)]:
        if rows.duplicated(named).any():
            raise InputError(
                Message("several rows share a value of {key}; choose among them, or name a series", key=key)
            )
        if isinstance(percent, str | list | tuple):
            listed = [percent] if isinstance(percent, str) else percent
            is_share = "measure" in rows and bool(rows["measure"].isin(listed).all())
        else:
            # Among several measures, one such as a count of turns is no share.
            is_share = bool(percent) and not (has_panels and rows["estimate"].abs().max() > 1)
        unit = figures.Unit(is_share=is_share)
        panels.append(Panel(replace(chart, percent=is_share), rows, unit, str(measure)))
    return draw(title, panels, str, lambda column, value: str(value))


def draw_section(section: Section, table: pd.DataFrame, setting: Setting, remark: str = "") -> Figure:
    """Draw the chart of a study's table in the current language, with any `remark` under its title."""
    panel = Panel(section.chart, section.drawn_rows(table), section.unit, remark)
    label = partial(labels.label, game=setting.game, rules=setting.rules)
    return draw(said(section.chart.title), [panel], labels.heading, label)


def _checked(table: object, named: list[str]) -> pd.DataFrame:
    """A user's table, which must have the `named` columns, with its estimates as floats."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(Message("a plot takes a DataFrame, not a {kind}", kind=type(table).__name__))
    for column in (*named, "estimate", "low", "high"):
        if column not in list(table.columns):
            raise unknown(Message("column"), column, map(str, table.columns))
    try:
        return table.astype(dict.fromkeys(("estimate", "low", "high"), float))
    except (TypeError, ValueError):
        raise InputError(Message("estimate, low and high must be numbers")) from None


def _in_rank_order(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Sort by those of the columns that hold ranks, unless the rows were put in another order on purpose.

    Such an order is that of the estimates, or Paoyao's, in which 2 and 3 stand above A.
    """
    places = {rank: place for place, rank in enumerate(RANKS)} | {"10": RANKS.index("T")}
    in_paoyao = [*RANKS[2:-2], *RANKS[:2], *RANKS[-2:]]
    estimates = table["estimate"]
    is_by_estimate = estimates.is_monotonic_increasing or estimates.is_monotonic_decreasing
    for column in reversed(columns):
        values = table[column].dropna().unique().tolist()
        if not all(isinstance(value, str) and value in places for value in values):
            continue
        is_on_purpose = is_by_estimate or values == [rank for rank in in_paoyao if rank in values]
        if values == sorted(values) or not is_on_purpose:
            table = table.sort_values(
                column, key=lambda ranks: ranks.astype(object).map(places), kind="stable"
            )
    return table


def draw(
    title: str, panels: list[Panel], heading: Callable[[str], str], label: Callable[[str, Any], str]
) -> Figure:
    """Draw the panels one above the other. `heading` names a column, and `label` a value in one."""
    panels = [replace(panel, rows=panel.rows.assign(_key=_key_labels(panel, label))) for panel in panels]
    chart = panels[0].chart
    series = _series(chart, pd.concat(panel.rows for panel in panels))
    names = {value: fold(label(chart.series, value), TITLE_WIDTH) for value in series if chart.series}
    title = fold(title, TITLE_WIDTH)
    heights = [_height(panel, len(series)) for panel in panels]
    margin = 0.5 + 0.22 * title.count("\n") + (0.3 if len(series) > 1 and not chart.curve else 0)
    margin += LINE_HEIGHT * sum(1 + name.count("\n") for name in names.values() if cell_len(name) > KEY_WIDTH)
    with new_figure(title, margin + sum(heights)) as figure:
        all_axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
        for axes, panel in zip(all_axes, panels, strict=True):
            _draw_panel(axes, panel, {value: names.get(value) for value in series}, heading(chart.key))
        _add_legend(figure, heading(chart.series) if chart.series else "")
    return figure


@contextmanager
def new_figure(title: str, height: float, width: float = WIDTH) -> Iterator[Figure]:
    """A figure of so many inches, which has paipu's style if it is drawn inside the block."""
    users_fonts: Any = matplotlib.rcParams.find_all(
        r"^font\.(family|serif|sans-serif|cursive|fantasy|monospace)$"
    )
    with matplotlib.style.context(["default", STYLE, users_fonts]):
        figure = NotebookFigure((width, height), dpi=150, layout="constrained")
        figure.suptitle(title, x=0.02, ha="left")
        yield figure
        _add_chinese_font_if_needed(figure)


def _key_labels(panel: Panel, label: Callable[[str, Any], str]) -> list[Any]:
    """What each row's key is shown as: text, or a number along a curve."""
    chart = panel.chart
    keys = panel.rows[chart.key].tolist()
    if chart.curve and not any(isinstance(key, str) for key in keys):
        return keys
    keys = [label(chart.key, key) for key in keys]
    if chart.key_prefix:
        prefixes = [label(chart.key_prefix, prefix) for prefix in panel.rows[chart.key_prefix]]
        keys = [
            key if key == prefix else f"{prefix} {key}" for prefix, key in zip(prefixes, keys, strict=True)
        ]
    return keys


def _series(chart: Chart, rows: pd.DataFrame) -> list[Any]:
    """The values that get a colour each, in order. A chart without series has the one value None."""
    if not chart.series:
        return [None]
    values = rows[chart.series].dropna().unique().tolist()
    order = chart.only.get(chart.series)
    return sorted(values, key=order.index) if isinstance(order, tuple) else values


def _height(panel: Panel, series: int) -> float:
    """In inches, with room for the folded labels."""
    keys = [fold(key, KEY_WIDTH) for key in panel.rows["_key"].unique() if isinstance(key, str)]
    lines = max((1 + key.count("\n") for key in keys), default=1)
    title = LINE_HEIGHT * (1 + fold(panel.title, TITLE_WIDTH).count("\n")) if panel.title else 0
    if panel.chart.curve:
        return title + 2.9 + (1.6 if _need_turning(keys) else 0)
    return title + 0.8 + len(keys) * (0.13 + LINE_HEIGHT * max(series, lines))


def _draw_panel(axes: Axes, panel: Panel, series: dict[Any, str | None], key_heading: str) -> None:
    """Draw a panel's axes and marks. `series` has each value that gets a colour, with its name in the legend."""
    chart, rows = panel.chart, panel.rows
    if panel.title:
        axes.set_title(fold(panel.title, TITLE_WIDTH - 10), loc="right", size=10)
    if rows["estimate"].isna().all():
        axes.set_axis_off()
        axes.text(0.5, 0.5, say("too few deals to draw"), ha="center", transform=axes.transAxes)
        return
    _scale_values(chart, axes)
    places = _lay_out_keys(chart, axes, rows["_key"].unique().tolist(), key_heading)
    for index, (value, name) in enumerate(series.items()):
        own = rows[rows[chart.series] == value] if chart.series else rows
        at = own["_key"].map(places).to_numpy(float)
        if not chart.curve:
            at = at + (index - (len(series) - 1) / 2) * 0.7 / len(series)
        _draw_marks(chart, axes, own, at, index, name)
        if not chart.curve and len(rows) <= MOST_FIGURES:
            _write_estimates(axes, own, at, panel.unit)
            if chart.log and "exact" in own:
                _write_exact_chances(axes, own, at)
    if len(series) > 1 and not chart.curve:
        for place in range(0, len(places), 2):
            axes.axhspan(place - 0.5, place + 0.5, color=BAND, zorder=0)


def _scale_values(chart: Chart, axes: Axes) -> None:
    """Set up the axis of the estimates."""
    axis: Axis = axes.yaxis if chart.curve else axes.xaxis
    axis.set_label_text(fold(said(chart.value_label), TITLE_WIDTH - 12))
    if chart.log:
        (axes.set_yscale if chart.curve else axes.set_xscale)("log")
        axis.set_major_locator(LogLocator(numticks=3))
        axis.set_minor_locator(NullLocator())
    elif chart.long_tail:
        axes.set_xscale("asinh")
        axis.set_major_locator(FixedLocator([-1, 0, 1, 3, 10, 30, 100, 300, 1000]))
        axis.set_minor_locator(NullLocator())
    else:
        axis.set_major_locator(MaxNLocator(6 if chart.curve else 5, steps=ROUND_STEPS))
    factor = 100 if chart.percent else 1
    unit = "%" if chart.percent and not chart.points else ""
    axis.set_major_formatter(FuncFormatter(lambda value, _: figures.tick(value * factor) + unit))
    axis.grid(color=GRID)
    if chart.reference is not None:
        (axes.axhline if chart.curve else axes.axvline)(chart.reference, color=INK, linewidth=0.8)


def _lay_out_keys(chart: Chart, axes: Axes, keys: list[Any], heading: str) -> dict[Any, float]:
    """Set up the axis of the keys, and return where each key stands on it."""
    axes.tick_params(labelsize=10, labelfontfamily=matplotlib.rcParams["font.family"])
    if chart.curve:
        axes.set_xlabel(fold(heading, TITLE_WIDTH))
    if chart.curve and not any(isinstance(key, str) for key in keys):
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=ROUND_STEPS, integer=True))
        if chart.log_keys:
            axes.set_xscale("log")
            axes.set_xticks(keys, [f"{key:,}" for key in keys], rotation=90)
            axes.xaxis.set_minor_locator(NullLocator())
        return {key: key for key in keys}
    folded = [fold(key, KEY_WIDTH) for key in keys]
    if chart.curve:
        axes.set_xticks(range(len(keys)), folded, rotation=90 if _need_turning(folded) else 0)
    else:
        axes.set_yticks(range(len(keys)), folded)
        axes.set_ylim(len(keys) - 0.5, -0.5)
        if any(
            key.rstrip("%+").isdigit() or _is_truth_value(key) for key in keys
        ):  # Words explain themselves.
            corner = ("figure fraction", "axes fraction")
            axes.annotate(fold(heading, TITLE_WIDTH), (0.02, 1), (0, 5), corner, "offset points", size=10)
    return {key: place for place, key in enumerate(keys)}


def _is_truth_value(label: str) -> bool:
    return label in ("True", "False")


def _need_turning(keys: Sequence[str]) -> bool:
    """Whether the labels would run into each other along the bottom."""
    return len(keys) * max(map(cell_len, keys), default=0) > TITLE_WIDTH


def _draw_marks(
    chart: Chart, axes: Axes, rows: pd.DataFrame, at: np.ndarray, series: int, name: str | None
) -> None:
    """Draw one series: a mark and a bar for each estimate, and a ring for each exact value."""
    estimate, low, high = (rows[column].to_numpy(float) for column in ("estimate", "low", "high"))
    if chart.log:
        # What was never seen has only its upper bound to show.
        estimate = np.where(estimate > 0, estimate, np.nan)
    colour = COLOURS[series % len(COLOURS)]
    # When the colours come round again, each takes another marker.
    marker = MARKERS[(series + series // len(COLOURS)) % len(MARKERS)]
    look: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 4.5, "label": name}
    if chart.curve:
        order = np.argsort(at)
        axes.vlines(at, low, high, color=colour, linewidth=1.4)
        axes.plot(at[order], estimate[order], linewidth=1, **look)
    else:
        axes.hlines(at, low, high, color=colour, linewidth=1.6)
        axes.plot(estimate, at, linestyle="none", **look)
    if "exact" in rows and rows["exact"].notna().any():
        points = (at, rows["exact"]) if chart.curve else (rows["exact"], at)
        axes.plot(*points, "o", color=INK, fillstyle="none", markersize=10, mew=0.7, label=say("exact"))


def _write_estimates(axes: Axes, rows: pd.DataFrame, at: np.ndarray, unit: UnitOf) -> None:
    """Write each estimate beside the end of its bar."""
    axes.margins(x=0.08)
    box = {"color": "white", "alpha": 0.7, "pad": 0.5}
    for place, row in zip(at, rows.to_dict("records"), strict=True):
        amount = figures.amount(row["estimate"], row, figures.unit_in(row, unit), is_bare=True)
        end = np.nanmax([row["estimate"], row["high"], row.get("exact", np.nan)]) if amount else 0
        axes.annotate(amount, (end, place), (8, 0), textcoords="offset points", va="center", size=9, bbox=box)


def _write_exact_chances(axes: Axes, rows: pd.DataFrame, at: np.ndarray) -> None:
    """Write the exact chances in a headed column of their own, to the right of the estimates."""
    column: dict[str, Any] = {"xytext": (96, 0), "textcoords": "offset points", "ha": "right", "size": 9}
    axes.annotate(say("exact"), (1, 1), xycoords="axes fraction", va="bottom", **column)
    for place, exact in zip(at, rows["exact"], strict=True):
        axes.annotate(
            figures.chance(exact), (1, place), xycoords=("axes fraction", "data"), va="center", **column
        )


def _add_legend(figure: Figure, heading: str) -> None:
    """One legend for all panels. It has a heading only where the names are numbers, or True and False."""
    marks = {}
    for axes in figure.axes:
        for mark, name in zip(*axes.get_legend_handles_labels(), strict=True):
            marks[name] = mark
    if marks:
        widest = max(map(cell_len, marks))
        across = max(min(len(marks), 48 // (widest + 4)), 1)
        title = heading if any(name[:1].isdigit() or _is_truth_value(name) for name in marks) else None
        figure.legend(marks.values(), marks, loc="outside lower center", ncols=across, title=title)


def _add_chinese_font_if_needed(figure: Figure) -> None:
    """Put the Chinese font behind the user's own, if that lacks a character of the figure's text."""
    families = list(matplotlib.rcParams["font.family"])
    texts = figure.findobj(Text)
    if _can_draw(FontProperties(family=families), "".join(one.get_text() for one in texts)):
        return
    families.append(_chinese_font())
    for one in texts:
        one.set_fontfamily(families)
    for axes in figure.axes:
        axes.tick_params(labelfontfamily=families)


def _can_draw(font: FontProperties, characters: Iterable[str]) -> bool:
    glyphs = get_font(findfont(font))
    return all(glyphs.get_char_index(ord(character)) for character in set(characters) - {"\n"})


@cache
def _chinese_font() -> str:
    """Make the Noto collection known to matplotlib, and return the name of its face for simplified Chinese."""
    from noto_cjk_sans_otc import FONT_PATH

    fontManager.addfont(str(FONT_PATH))
    return "Noto Sans CJK SC"


@cache
def fold(label: str, width: int) -> str:
    """Break a label into lines: between words where it has them, and else anywhere."""
    if cell_len(label) <= width:
        return label
    lines = text.Text(label).wrap(console.Console(), width, overflow="fold")
    return "\n".join(line.plain.rstrip() for line in lines)
