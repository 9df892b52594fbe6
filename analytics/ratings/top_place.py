"""Who is best, and how much more play it would take to show it."""

import numpy as np
from scipy.special import ndtri

from analytics.ratings.model import Strengths

CLEAR = 0.95
"""The chance of being best at which the top place is settled."""
_MOST_CONTENDERS = 100


def best_chances(strengths: Strengths) -> np.ndarray:
    """Each player's chance of being the strongest."""
    players, draws = strengths.draws.shape
    return np.bincount(strengths.draws.argmax(axis=0), minlength=players) / draws


def repeats_needed(strengths: Strengths) -> np.ndarray:
    """For each draw, how many times as much play as so far must be added to settle the top place.

    The draw is taken for the truth. All play equally often, with partners and opponents drawn at random, and get just
    the results to be expected. The place is settled when the best player leads each rival clearly.
    """
    # Such play spreads its information evenly over the differences between players.
    variance_of_new_lead = 2 * (len(strengths.means) - 1) / strengths.information

    contenders = np.argsort(-np.quantile(strengths.draws, 0.99, axis=1))[:_MOST_CONTENDERS]
    draws = strengths.draws[contenders]
    means = strengths.means[contenders]
    covariances = np.cov(draws)
    variances = np.diag(covariances)

    # Each array below has a row for each rival of a draw's best player, and a column for each draw.
    order = np.argsort(-draws, axis=0)
    best = order[0]
    rivals = order[1:]
    true_lead = draws.max(axis=0) - np.take_along_axis(draws, rivals, axis=0)
    lead = means[best] - means[rivals]
    precision = 1 / (variances[best] + variances[rivals] - 2 * covariances[best, rivals])

    # When the precision has grown to p, the lead is true_lead + error / p. It must reach z / sqrt(p).
    z = ndtri(CLEAR)
    error = (lead - true_lead) * precision
    root_of_p = (z + np.sqrt((z**2 - 4 * true_lead * error).clip(0))) / (2 * true_lead)
    repeats = (root_of_p**2 - precision).clip(0) * variance_of_new_lead
    return np.where(lead * np.sqrt(precision) >= z, 0, repeats).max(axis=0)
