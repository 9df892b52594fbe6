"""Allowing for the number of comparisons."""

import numpy as np
from numpy.typing import ArrayLike

FALSE_ALARM_RATE = 0.05
"""The significance level for a family of tests."""


def holm(p: ArrayLike) -> np.ndarray:
    """Adjust p-values by Holm's method, which holds however the tests depend on each other. NaN counts as 1.

    Calling those under `FALSE_ALARM_RATE` clear gives at most that chance of any false alarm among them all.
    """
    values = np.nan_to_num(np.asarray(p, float), nan=1.0)
    order = np.argsort(values, kind="stable")
    tests_left = np.arange(len(values), 0, -1)
    adjusted = np.empty(len(values))
    adjusted[order] = np.maximum.accumulate(values[order] * tests_left)
    return np.minimum(adjusted, 1)
