"""The two kinds of 95% interval that the simulator needs too: of a mean and of a proportion."""

TAIL = 0.025
"""The chance that a 95% interval leaves on each side."""


def t_quantile(units: float) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    from scipy.special import stdtrit

    return float(stdtrit(max(units - 1, 1), 1 - TAIL))


def clopper_pearson(hits: float, misses: float) -> tuple[float, float]:
    """The exact bounds on the chance of a hit, from independent trials. The counts need not be whole."""
    from scipy.special import betaincinv

    low = betaincinv(hits, misses + 1, TAIL) if hits else 0.0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses else 1.0
    return float(low), float(high)
