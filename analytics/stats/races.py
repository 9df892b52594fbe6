"""How long it takes for the better of two teams to be ahead.

A race is a sum of independent steps, each the better team's result in a deal or in a duplicate pair. `values`
are the whole numbers that a step can be, and each row of `chances` is one distribution over them.
"""

import numpy as np
from scipy.special import ndtr, ndtri

SURE = 0.95
"""The better team has shown when it is ahead with this chance. A tie counts half."""

_COUNTED = 64
"""Up to this many steps the chances are counted. Beyond that the normal curve is close enough."""


def chances_ahead(values: np.ndarray, chances: np.ndarray, steps: list[int]) -> np.ndarray:
    """The chance of being ahead, for each distribution and each number of steps."""
    counted = _counted(values, chances)
    drift = _drift(values, chances)
    return np.column_stack([counted[:, n - 1] if n <= _COUNTED else ndtr(drift * n**0.5) for n in steps])


def steps_needed(values: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """For each distribution, the fewest steps that make it sure. Infinite where the team is no better."""
    is_sure = _counted(values, chances) >= SURE
    drift = _drift(values, chances)
    with np.errstate(divide="ignore"):
        by_normal_curve = np.maximum(np.ceil((ndtri(SURE) / drift) ** 2), _COUNTED + 1)
    steps = np.where(is_sure.any(axis=1), is_sure.argmax(axis=1) + 1, by_normal_curve)
    return np.where(drift > 0, steps, np.inf)


def _drift(values: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The mean step, in standard deviations."""
    mean = chances @ values
    return mean / np.sqrt(np.maximum(chances @ values**2 - mean**2, 1e-12))


def _counted(values: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The exact chance of being ahead, for each distribution and each number of steps up to `_COUNTED`."""
    reach = int(np.abs(values).max())
    step = {int(value): chances[:, values == value].sum(axis=1, keepdims=True) for value in np.unique(values)}
    # The chance of each total so far. The middle column is that of a tie.
    totals = np.ones((len(chances), 1))
    ahead = []
    for _ in range(_COUNTED):
        before = totals
        width = before.shape[1]
        totals = np.zeros((len(chances), width + 2 * reach))
        for value, chance in step.items():
            totals[:, reach + value : reach + value + width] += before * chance
        tie = totals.shape[1] // 2
        ahead.append(totals[:, tie + 1 :].sum(axis=1) + totals[:, tie] / 2)
    return np.minimum(np.column_stack(ahead), 1)
