"""Numbers as people read them: with their units and intervals, and no more digits than they have earned."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from simulator.games import game_named
from simulator.language import say

Row = Any
"""A row of a table, or any mapping that has `estimate`, `low` and `high`. `is_firm` also reads `n`."""

FEWEST_TO_QUOTE = 30
WIDEST_TO_QUOTE = 1 / 3
"""Of the interval of a share."""


@dataclass(frozen=True)
class Unit:
    """How an estimate is written."""

    is_share: bool = False
    is_signed: bool = False
    """A signed share is a difference between chances, in percentage points."""
    decimals: int | None = None
    """By default, as many as show the interval's width."""

    @property
    def factor(self) -> int:
        return 100 if self.is_share else 1


NUMBER = Unit()
SIGNED = Unit(is_signed=True)
WHOLE = Unit(decimals=0)
HUNDREDTHS = Unit(decimals=2)
SIGNED_HUNDREDTHS = Unit(is_signed=True, decimals=2)
SHARE = Unit(is_share=True)
POINTS = Unit(is_share=True, is_signed=True)

UnitOf = Unit | Callable[[Row], Unit]
"""One unit for a table, or one for each row."""

_SHARES = """
    won win_rate first_out won_match comeback first_winners_win resisted overbombed
    straight_flush straight_flush_added offered offered_live offered_over big small escaped snowed
    winner_named score_explained
"""


def by_measure(row: Row) -> Unit:
    """The unit of a study's measure. A table without measures holds shares."""
    if "measure" not in row or row["measure"] in _SHARES.split():
        return SHARE
    return SIGNED if row["measure"] in ("score", "gain") else NUMBER


def change_by_measure(row: Row) -> Unit:
    """The unit of a difference in a study's measure."""
    return replace(by_measure(row), is_signed=True)


def unit_in(row: Row, unit: UnitOf) -> Unit:
    """The unit of one row."""
    return unit if isinstance(unit, Unit) else unit(row)


def is_firm(row: Row, unit: Unit) -> bool:
    """Whether there are enough deals behind an estimate to quote or draw it."""
    width = row["high"] - row["low"]
    return row["n"] >= FEWEST_TO_QUOTE and width <= (WIDEST_TO_QUOTE if unit.is_share else math.inf)


def figure(row: Row, unit: Unit) -> str:
    """An estimate and its interval for a sentence, such as `12.3% (12.1 to 12.5)`."""
    value = _digits(row["estimate"], row, unit)
    bounds = interval(row, unit) or say("too few for an interval")
    if unit == POINTS:
        return say("{value} percentage points ({bounds})", value=value, bounds=bounds)
    return say("{value} ({bounds})", value=value + "%" * unit.is_share, bounds=bounds)


def cell(row: Row, unit: Unit) -> str:
    """An estimate and any interval under a heading that names the unit, such as `+2.3 (+1.8 to +2.8)`."""
    value = amount(row["estimate"], row, unit, is_bare=True)
    bounds = interval(row, unit)
    return say("{value} ({bounds})", value=value, bounds=bounds) if bounds else value


def in_score_unit(text: str, game: str) -> str:
    """Add the unit of the game's score to a figure: levels, or score points."""
    if game_named(game).scores_in_levels:
        return say("{figure} levels", figure=text)
    return say("{figure} score points", figure=text)


def score(row: Row, game: str) -> str:
    """A score for a sentence, such as `+0.40 (+0.38 to +0.42) levels`."""
    return in_score_unit(figure(row, SIGNED), game)


def amount(value: float, row: Row, unit: Unit, *, is_bare: bool = False) -> str:
    """One value, with the digits that suit the row's interval. With `is_bare`, percentage points go unnamed."""
    if math.isnan(value):
        return ""
    digits = _digits(value, row, unit)
    if unit == POINTS:
        return digits if is_bare else say("{change} points", change=digits)
    return digits + "%" * unit.is_share


def interval(row: Row, unit: Unit) -> str:
    """The bounds, such as `12.1 to 12.5`. It is empty where there are none."""
    if math.isnan(row["high"] - row["low"]):
        return ""
    return say("{low} to {high}", low=_digits(row["low"], row, unit), high=_digits(row["high"], row, unit))


def plain(value: float) -> str:
    """A number without an interval: three digits that count, two if it is tiny, and never an exponent."""
    if math.isnan(value):
        return ""
    if not value or math.isinf(value):
        return f"{value:g}"
    significant = 3 if abs(value) >= 0.1 else 2
    decimals = max(significant - 1 - math.floor(math.log10(abs(value))), 0)
    return _with_minus_sign(f"{value:,.{decimals}f}")


def whole(count: int) -> str:
    """A whole number, such as `−1,200`."""
    return _with_minus_sign(f"{count:,}")


def tick(value: float) -> str:
    """A round number on an axis, without trailing zeros or an exponent."""
    return _with_minus_sign(f"{value:z,.10f}".rstrip("0").rstrip("."))


def chance(share: float) -> str:
    """A share that is known exactly, as a percentage. Only a certainty is 100%."""
    if math.isnan(share):
        return ""
    if 0.999 < share < 1:
        decimals = 1 - math.floor(math.log10(100 - 100 * share))
        return f"{100 * share:.{decimals}f}%"
    return f"{plain(100 * share)}%"


def rough_chance(share: float) -> str:
    """A share of some samples, in whole percent. Only a certainty in every sample is 0% or 100%."""
    if 0 < share <= 0.005:
        return "<1%"
    if 0.995 <= share < 1:
        return ">99%"
    return f"{share:.0%}"


def _digits(value: float, row: Row, unit: Unit) -> str:
    """The digits of a value. One such as −0.00 keeps its sign, which tells whether an interval holds 0."""
    if abs(value) < 1e-12:
        return f"{0:.{unit.decimals or 0}f}"
    decimals = _decimals(row, unit) if unit.decimals is None else unit.decimals
    sign = "+" if unit.is_signed else ""
    digits = f"{value * unit.factor:{sign},.{decimals}f}"
    return "0" if digits in ("-0", "+0") else _with_minus_sign(digits)


def _decimals(row: Row, unit: Unit) -> int:
    """Enough for two digits of the interval's width, or for one where the estimate would have more than three."""
    size = abs(row["estimate"]) * unit.factor
    width = (row["high"] - row["low"]) * unit.factor
    if not 1e-9 < width < math.inf:
        return 1 if unit.is_share or size >= 10 else 2
    decimals = math.ceil(-math.log10(width / 10))
    if not size or size * 10**decimals >= 1000:
        decimals -= 1
    return max(decimals, 1 if unit.is_share else 0)


def _with_minus_sign(text: str) -> str:
    return text.replace("-", "−")
