"""One scale for three or more bots, each of which has played all the others on the same deals."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from analytics.contests.pairs import bounded_interval, reach

Pairings = Mapping[tuple[int, int], np.ndarray]
"""For each two bots, a row for each pair, in order: the first bot's total score, and the number of deals."""


def ratings(names: Sequence[str], pairings: Pairings, largest_score: int, sequential: bool) -> pd.DataFrame:
    """Each bot's mean score against the whole field, itself included, best first.

    These are the ratings whose differences fit the pairings' scores best, by least squares, and they add up to 0.
    A bot's pairings rise and fall together with the cards, so their errors are added pair by pair.
    """
    most = largest_score * (len(names) - 1) / len(names)
    rows = []
    for bot, name in enumerate(names):
        own = {pairing: pairs for pairing, pairs in pairings.items() if bot in pairing}
        counts = [len(pairs) for pairs in own.values()]
        estimate = 0.0
        errors = np.zeros(max(counts))
        for (first, _), pairs in own.items():
            sign = 1 if bot == first else -1
            scores, deals = pairs.T.astype(float)
            mean = scores.sum() / deals.sum()
            estimate += sign * mean / len(names)
            errors[: len(pairs)] += sign * (scores - mean * deals) / deals.sum() / len(names)
        n = min(counts)
        # The rounding makes exactly 0 of errors that cancel.
        variance = float(np.round(errors, 15) @ errors) * n / max(n - 1, 1)
        widest = max(reach(count, sequential) for count in counts)
        interval = bounded_interval(estimate, variance, n, widest, (-most, most))
        rows.append({"bot": name, **interval._asdict(), "n": n})
    return pd.DataFrame(rows).sort_values("estimate", ascending=False, kind="stable", ignore_index=True)
