"""Putting results of every kind on one scale, the score a deal, for the model."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.ratings.model import Evidence
from analytics.ratings.results import Results

_MEAN_GAIN = 2.15
"""The levels that a deal's winners rise, by which a match's final levels tell its length."""
_GAINS = (1, 2, 3)
_WORTH_OF_A_WIN = 1.1
"""In typical scores. It is a score's root mean square over its mean size, since better teams also win by more."""
_MOST_DUE_TO_STRENGTH = 0.75
"""The share of the variance of a match's lead. Past this, winners alone cannot tell how great the leads were."""


class Scale(NamedTuple):
    """What stands in for a score that a record leaves out."""

    typical_score: float
    """The root mean square of a deal's score."""
    deals_a_match: int


def evidence_of(found: Results, scale: Scale) -> Evidence:
    """A row for each result. `results` must have the column `cards`, which is NaN where their luck stays in.

    A result that was awarded, or has the same names in both teams, has an empty row of `sides`.
    """
    results, parts, players = found
    sides = sparse.csr_array(
        (1.0 - 2 * parts["team"].to_numpy(), (parts["result"].to_numpy(), parts["player"].to_numpy())),
        shape=(len(results), len(players)),
    )
    sides = (sparse.diags_array(1.0 - results["is_penalty"].to_numpy()) @ sides).tocsr()
    sides.eliminate_zeros()

    is_match = results["is_match"].to_numpy()
    scores = results["score"].to_numpy()
    known = scores[~is_match & ~np.isnan(scores)]
    typical_score = np.sqrt((known @ known + scale.typical_score**2) / (len(known) + 1))

    risen = results[["risen_0", "risen_1"]].to_numpy()
    has_levels = is_match & (risen.sum(axis=1) > 0)
    deals = np.where(is_match, scale.deals_a_match, 1.0)
    deals = np.where(has_levels, (risen.sum(axis=1) / _MEAN_GAIN).clip(1), deals)
    # Tribute adds to a lead about as much as the ceiling at A takes away.
    scores = np.where(has_levels, risen[:, 0] - risen[:, 1], scores)
    is_bare = np.isnan(scores)
    signs = results["sign"].to_numpy()
    worth_of_a_match = _worth_of_a_match(sides[is_bare & is_match], signs[is_bare & is_match])
    worth = np.where(is_match, worth_of_a_match * np.sqrt(deals), _WORTH_OF_A_WIN)
    scores = np.where(is_bare, signs * worth * typical_score, scores)

    # The cards' value is a control variate: its mean is 0 for every player. Its covariate corrects its slope.
    has_cards = results["cards"].notna().to_numpy()
    cards = results["cards"].fillna(0).to_numpy()
    # The critic sees the tribute that is owed, so its effect differs in the deals that the critic has judged.
    previous_gain = results["previous_gain"].to_numpy()
    tributes = [
        np.sign(previous_gain) * ((abs(previous_gain) == gain) & (has_cards == judged))
        for gain in _GAINS
        for judged in (False, True)
    ]
    tributes.append(results["previous_sign"].to_numpy() * (previous_gain == 0))
    kinds = _numbered(results["dataset"].to_numpy(), is_match, is_bare, has_cards)
    return Evidence(
        sides, np.column_stack([cards, *tributes]), scores / deals - cards, deals, kinds, typical_score
    )


def _worth_of_a_match(sides: sparse.csr_array, signs: np.ndarray) -> float:
    """The lead that a bare win of a match stands for, in standard deviations of a match's luck.

    A normal lead's sign keeps 2/π of what the strengths explain. The more they explain, the more matches are
    foregone, and the more their winners hide. That share follows from how often the same players win again
    (Haseman–Elston regression).
    """
    seats = (sides * sides).sum(axis=1)
    meetings = sides.T @ sides
    shared = (meetings * meetings).sum() - seats @ seats
    wins = sides.T @ signs
    explained = seats.mean() * (wins @ wins - seats @ signs**2) / shared if shared > 0 else 0.0
    due_to_strength = np.clip(explained * np.pi / 2, 0, _MOST_DUE_TO_STRENGTH)
    return float(np.sqrt(np.pi / 2 / (1 - due_to_strength)))


def independent(evidence: Evidence, results: pd.DataFrame) -> Evidence:
    """Only the rows that set players against others, with those on the same cards and of the same players as one.

    `results` must have the columns `is_duplicate` and `same_cards`, which numbers the datasets that give the same
    players the same cards. The cards' luck cancels within a duplicate pair.
    """
    telling = np.flatnonzero(np.diff(evidence.sides.indptr))
    results = results.iloc[telling]
    pair_or_deal = np.where(results["is_duplicate"], results["independent_unit"], results["deal_id"])
    row_of_result = _numbered(results["same_cards"].to_numpy(), pair_or_deal, results["deal_no"].to_numpy())
    sizes = np.bincount(row_of_result)
    shares = np.where(results["is_swapped"], -1, 1) / sizes[row_of_result]
    mean = sparse.csr_array((shares, (row_of_result, telling)), shape=(len(sizes), len(evidence.scores)))
    firsts = telling[np.unique(row_of_result, return_index=True)[1]]
    return Evidence(
        sides=(mean @ evidence.sides).tocsr(),
        covariates=mean @ evidence.covariates,
        scores=mean @ evidence.scores,
        deals=evidence.deals[firsts] * sizes,
        kinds=_numbered(evidence.kinds[firsts], sizes),
        typical_score=evidence.typical_score,
    )


def _numbered(*keys: np.ndarray) -> np.ndarray:
    """A number from 0 for each different combination of the keys."""
    frame = pd.DataFrame(dict(enumerate(keys)))
    return frame.groupby(list(frame.columns)).ngroup().to_numpy()
