"""The exact two-sided test of a total of independent counts, each with a known distribution."""

import math
from functools import lru_cache

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.special import ndtri

SMALLEST_P = 1e-9
"""Rounding hides smaller chances, so they are given as this."""

_NEGLIGIBLE = 1e-30
_REACH = 12
"""Totals more than so many standard deviations from the mean have no chance to speak of."""

Chances = tuple[float, ...]
"""Of a count's being 0, 1, 2..."""
Terms = tuple[tuple[Chances, int], ...]
"""Each distribution, with the number of counts that have it."""


class ExactTest:
    """The distribution of a total.

    The distribution is found by convolution, so it holds for few counts and for skewed ones.
    """

    def __init__(self, terms: Terms) -> None:
        self.mean = 0.0
        variance = 0.0
        for chances, times in terms:
            values = np.arange(len(chances))
            mean = float(values @ chances)
            self.mean += times * mean
            variance += times * float((values - mean) ** 2 @ chances)
        self.spread = math.sqrt(variance)
        self._most = sum(times * int(np.flatnonzero(chances)[-1]) for chances, times in terms)

        # The transform gives totals modulo its length, so it need only be as long as the likely totals are many.
        reach = math.ceil(_REACH * self.spread) + max(len(chances) for chances, _ in terms)
        self._least = max(round(self.mean) - reach, 0)
        length = next_fast_len(2 * reach, real=True)
        transform = np.ones(length // 2 + 1, complex)
        for chances, times in terms:
            factor = rfft(chances, length)
            # With many counts nearly every power is 0, and powers are slow.
            matters = np.abs(factor) > _NEGLIGIBLE ** (1 / times)
            transform *= np.power(factor, times, out=np.zeros_like(factor), where=matters)
        of_each_total = np.roll(irfft(transform, length), -self._least)
        self._at_most = np.cumsum(of_each_total)
        self._at_least = np.cumsum(of_each_total[::-1])[::-1]

    def p(self, total: int) -> float:
        """Twice the chance of a total so far out on its side."""
        place = total - self._least
        if not 0 <= place < len(self._at_most):
            return SMALLEST_P
        return float(min(max(2 * min(self._at_most[place], self._at_least[place]), SMALLEST_P), 1))

    def detectable(self, level: float, power: float) -> float:
        """About how far the mean must rise, as a share of itself, for `p <= level` to have the chance `power`.

        It is NaN if no rise would do.
        """
        first_rejected = self._least + np.count_nonzero(2 * self._at_least > level)
        # Half a count corrects the normal curve for whole totals.
        needed = first_rejected - 0.5 + ndtri(power) * self.spread
        return needed / self.mean - 1 if needed < self._most else math.nan


@lru_cache(maxsize=256)
def exact_test(terms: Terms) -> ExactTest:
    """The test of a total. Many share one, as do the 13 ranks of a seat."""
    return ExactTest(terms)
