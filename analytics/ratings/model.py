"""The model of strength: a Bayesian linear mixed model, solved exactly.

    score = the strengths of one side - those of the other + the effects of the covariates + noise

Strengths are normal about 0. Their spread is unknown, and so is that of the noise; both are integrated out. In the
eigenvectors of the information matrix the strengths are independent, so one decomposition serves every spread.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsqr

from simulator.errors import InputError
from simulator.language import Message

MOST_PLAYERS = 30_000
MOST_PLAYERS_IN_A_GROUP = 7_000
"""The time grows with the cube of this, and the memory with its square."""

# Spreads are standard deviations, as shares of that of a deal's noise.
_SPREADS = np.geomspace(0.001, 20, 500)
_MEDIAN_SPREAD = 0.2
"""Of the half-Cauchy prior. With 0.2, two good players beat two average ones in about two deals of three."""
_EFFECT_SPREAD = 0.3
"""Of the normal prior of a covariate's effect."""
_PRIOR_DEALS = 4
"""The prior of the noise weighs as much as so many deals. It keeps a few equal scores from seeming certain."""

_MOST_DRAWS = 10_000
_FEWEST_DRAWS = 1_000
_NUMBERS_DRAWN = 20_000_000
"""Draws times players, which bounds the memory."""


class TooLarge(InputError):
    """There are more players or results than can be rated."""


class Evidence(NamedTuple):
    """Independent results, a row each."""

    sides: sparse.csr_array
    """For each player, the seats on the first side less those on the second."""
    covariates: np.ndarray
    scores: np.ndarray
    """The first side's mean score a deal."""
    deals: np.ndarray
    """How many deals that is the mean of."""
    kinds: np.ndarray
    """A number from 0 for each kind of result. Each kind has its own noise."""
    typical_score: float
    """The root mean square of a deal's score."""


class _Group(NamedTuple):
    """Players who are linked by their results, and the eigenvectors of their information matrix."""

    members: np.ndarray
    vectors: np.ndarray


@dataclass(frozen=True)
class Strengths:
    """What the results say of each player's strength, less the mean of all."""

    means: np.ndarray
    draws: np.ndarray
    """From the posterior: a row for each player, and a column for each draw."""
    effects: np.ndarray
    """The posterior mean for each covariate."""
    groups: np.ndarray
    """Each player's group, from 0 for the largest. No result links one group to another."""
    information: float
    """The trace of the information matrix: the precision that the results give, summed over the players."""


def fit(evidence: Evidence, seed: int) -> Strengths:
    """The posterior of the strengths. `seed` decides its draws."""
    members = _linked_groups(evidence.sides)
    rough_fit = lsqr(evidence.sides, evidence.scores, damp=2 / _MEDIAN_SPREAD)[0]
    root_weights = np.sqrt(_weights(evidence, evidence.scores - evidence.sides @ rough_fit))
    sides = sparse.diags_array(root_weights) @ evidence.sides
    covariates = evidence.covariates * root_weights[:, None]
    scores = evidence.scores * root_weights

    groups, eigenvalues = _decomposed((sides.T @ sides).tocsr(), members)
    score_sums = _into_eigenbasis(groups, sides.T @ scores)
    covariate_sums = _into_eigenbasis(groups, sides.T @ covariates)

    # From here on, the first axis is the spread. Variances are in units of the noise's.
    variances = 1 / (eigenvalues + 1 / _SPREADS[:, None] ** 2)
    effect_precisions = (
        covariates.T @ covariates
        + np.eye(covariates.shape[1]) / _EFFECT_SPREAD**2
        - np.einsum(
            "sp,pij->sij", variances, covariate_sums[:, :, None] * covariate_sums[:, None, :], optimize=True
        )
    )
    effect_variances = np.linalg.inv(effect_precisions)
    effect_sums = covariates.T @ scores - (variances * score_sums) @ covariate_sums
    effects = np.einsum("sij,sj->si", effect_variances, effect_sums)

    explained = variances @ score_sums**2 + (effects * effect_sums).sum(axis=1)
    squares = scores @ scores - explained + _PRIOR_DEALS * evidence.typical_score**2
    degrees = len(scores) + _PRIOR_DEALS
    log_determinants = (
        np.log1p(eigenvalues * _SPREADS[:, None] ** 2).sum(axis=1) + np.linalg.slogdet(effect_precisions)[1]
    )
    chances = _chances_of_spreads(-(log_determinants + degrees * np.log(squares)) / 2)
    means = _out_of_eigenbasis(groups, chances @ (variances * (score_sums - effects @ covariate_sums.T)))

    # Each draw takes a spread, then a noise, then effects, and then strengths.
    rng = np.random.default_rng(seed)
    count = int(np.clip(_NUMBERS_DRAWN // len(means), _FEWEST_DRAWS, _MOST_DRAWS))
    spreads = rng.choice(len(_SPREADS), count, p=chances)
    noises = np.sqrt(squares[spreads] / rng.chisquare(degrees, count))[:, None]
    normals = rng.standard_normal(effects[spreads].shape) * noises
    drawn_effects = effects[spreads] + np.einsum(
        "dij,dj->di", np.linalg.cholesky(effect_variances)[spreads], normals
    )
    drawn = variances[spreads] * (score_sums - drawn_effects @ covariate_sums.T)
    drawn += np.sqrt(variances)[spreads] * noises * rng.standard_normal(drawn.shape)
    draws = _out_of_eigenbasis(groups, drawn.T)
    draws -= draws.mean(axis=0)

    labels = np.empty(len(means), int)
    labels[np.concatenate(members)] = np.repeat(np.arange(len(members)), [len(group) for group in members])
    information = eigenvalues.sum() / (chances @ squares / degrees)
    return Strengths(means - means.mean(), draws, chances @ effects, labels, information)


def surprises(evidence: Evidence, strengths: Strengths) -> tuple[np.ndarray, np.ndarray]:
    """Each score less what the model expects, and its precision, which is 0 where it sets nobody against another."""
    expected = evidence.sides @ strengths.means + evidence.covariates @ strengths.effects
    residuals = evidence.scores - expected
    is_telling = np.diff(evidence.sides.indptr) > 0
    return residuals, is_telling * _weights(evidence, residuals) / evidence.typical_score**2


def check_size(sides: sparse.csr_array) -> None:
    """Refuse more players than can be rated."""
    if sides.shape[1] > MOST_PLAYERS:
        raise TooLarge(
            Message(
                "the results have {count:,} players, and at most {most:,} can be rated",
                count=sides.shape[1],
                most=MOST_PLAYERS,
            )
        )
    largest = len(_linked_groups(sides)[0])
    if largest > MOST_PLAYERS_IN_A_GROUP:
        raise TooLarge(
            Message(
                "the results link {count:,} players, and at most {most:,} can be rated together",
                count=largest,
                most=MOST_PLAYERS_IN_A_GROUP,
            )
        )


def inseparable_sets(sides: sparse.csr_array) -> np.ndarray:
    """A number from 0 for each player, which is the same for partners who never play apart."""
    columns = sides.tocsc()
    numbers: dict[tuple[bytes, bytes], int] = {}
    rows = np.split(columns.indices, columns.indptr[1:-1])
    seats = np.split(columns.data, columns.indptr[1:-1])
    keys = [
        (own_rows.tobytes(), own_seats.tobytes()) for own_rows, own_seats in zip(rows, seats, strict=True)
    ]
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _linked_groups(sides: sparse.csr_array) -> list[np.ndarray]:
    """The players of each group that no result links to another, the largest first."""
    _, labels = connected_components(abs(sides).T @ abs(sides), directed=False)
    groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    return sorted(groups, key=len, reverse=True)


def _into_eigenbasis(groups: list[_Group], by_player: np.ndarray) -> np.ndarray:
    """Turn an array with a row for each player into one with a row for each eigenvector."""
    turned = np.empty(by_player.shape)
    for members, vectors in groups:
        turned[members] = vectors.T @ by_player[members]
    return turned


def _out_of_eigenbasis(groups: list[_Group], by_vector: np.ndarray) -> np.ndarray:
    turned = np.empty(by_vector.shape)
    for members, vectors in groups:
        turned[members] = vectors @ by_vector[members]
    return turned


def _weights(evidence: Evidence, residuals: np.ndarray) -> np.ndarray:
    """How many deals of typical noise each result is worth, by the residuals of its kind."""
    squares = evidence.deals * (residuals / evidence.typical_score) ** 2
    kinds = evidence.kinds
    noises = (np.bincount(kinds, squares) + _PRIOR_DEALS) / (np.bincount(kinds) + _PRIOR_DEALS)
    return evidence.deals / noises[kinds]


def _decomposed(information: sparse.csr_array, groups: list[np.ndarray]) -> tuple[list[_Group], np.ndarray]:
    """Each group with its eigenvectors, and the eigenvalues of all. What no result measures has exactly 0."""
    decomposed = []
    eigenvalues = np.empty(information.shape[0])
    for members in groups:
        matrix = information[members][:, members].toarray(order="F")
        values, vectors = linalg.eigh(matrix, overwrite_a=True, driver="evd")
        eigenvalues[members] = np.where(values > 1e-11 * values[-1], values, 0)
        decomposed.append(_Group(members, vectors))
    return decomposed, eigenvalues


def _chances_of_spreads(log_likelihoods: np.ndarray) -> np.ndarray:
    """The posterior chance of each of `_SPREADS`, whose steps grow in proportion to them."""
    prior = _SPREADS / (1 + (_SPREADS / _MEDIAN_SPREAD) ** 2)
    weights = prior * np.exp(log_likelihoods - log_likelihoods.max())
    return weights / weights.sum()
