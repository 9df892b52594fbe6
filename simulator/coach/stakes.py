"""What each result of a deal is worth to a team: its score, or what it does for the match."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.bots.view import View
from simulator.games import Game
from simulator.kernels.records import Array
from simulator.referee.standing import MatchEquity, Standing
from simulator.schema.options import Rules

_LEAST_SWING = 0.01
"""A deal that cannot end the match, and moves the chance of winning it by less than this, counts by its score."""
_LARGEST_MISFIT = 0.25
"""The critic's two figures may stand for a result's worth only if a line through them misses none by more."""


@dataclass(frozen=True, eq=False)
class Stake:
    """The level, the rules and the match under which one team's moves are priced.

    In a match, a result's worth is the chance of winning the match after it. As in backgammon's normalised equity,
    that is rescaled to the range of an ordinary deal's scores, so that costs from different deals can be added up.
    """

    game: Game
    rules: Rules
    level: str | None
    team: int
    match: MatchEquity | None
    """None where each result is worth its score."""

    @property
    def kind(self) -> str:
        """`deal`, or the kind of the `MatchEquity`."""
        return self.match.kind if self.match else "deal"

    @property
    def is_own_a(self) -> bool:
        """Whether this team can pass A in this deal."""
        return self.match is not None and self.match.at_own_a == self.team

    @property
    def best_worth(self) -> int:
        """The worth of the best ordinary result. The worst has its negative."""
        return self.game.rules().largest_score()

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most that any result is worth."""
        if self.match is None:
            return -self.rules.largest_score(), self.rules.largest_score()
        return min(self._worth_by_score.values()), max(self._worth_by_score.values())

    def worth(self, scores: Array) -> Array:
        """The worth of deals that ended with these signed scores of the team."""
        if self.match is None:
            return scores
        return np.vectorize(self._worth_by_score.__getitem__, [float])(scores)

    def chance_of(self, worth: float) -> float | None:
        """The team's chance of winning the match that a mean worth stands for, if a match is at stake."""
        if self.match is None:
            return None
        worst, best = self.chance_range
        return float(np.clip(worst + (best - worst) * (worth / self.best_worth + 1) / 2, 0, 1))

    @cached_property
    def chance_range(self) -> tuple[float, float]:
        """The chances of winning the match that are worth `-best_worth` and `best_worth`."""
        ordinary = [chance for score, chance in self._chances.items() if abs(score) <= self.best_worth]
        # It may be that only a failed snow, at a great price, can still turn the match.
        chances = ordinary if max(ordinary) - min(ordinary) > 1e-9 else list(self._chances.values())
        return min(chances), max(chances)

    @property
    def is_linear(self) -> bool:
        """Whether `estimated_worth` holds: the chance of winning the deal and the mean score tell the mean worth."""
        return self.match is None or self._linear_fit[1] <= _LARGEST_MISFIT

    def estimated_worth(self, win_chances: Array, mean_scores: Array) -> Array:
        """The mean worth of deals that are not over, from the critic's figures."""
        if self.match is None:
            return mean_scores
        constant, per_win, per_score = self._linear_fit[0]
        return constant + per_win * win_chances + per_score * mean_scores

    @cached_property
    def _chances(self) -> dict[int, float]:
        """The team's own chance of winning the match, by its own score."""
        assert self.match is not None
        if self.team == 0:
            return dict(self.match.chances)
        return {-score: 1 - chance for score, chance in self.match.chances.items()}

    @cached_property
    def _worth_by_score(self) -> dict[int, float]:
        worst, best = self.chance_range
        return {
            score: self.best_worth * (2 * (chance - worst) / (best - worst) - 1)
            for score, chance in self._chances.items()
        }

    @cached_property
    def _linear_fit(self) -> tuple[Array, float]:
        """The least-squares line from a win and a score to its worth, and its largest error."""
        scores, worths = np.transpose(list(self._worth_by_score.items()))
        terms = np.stack([np.ones_like(scores), scores > 0, scores], axis=1)
        coefficients = np.linalg.lstsq(terms, worths)[0]
        return coefficients, float(abs(terms @ coefficients - worths).max())


def stake_of(view: View) -> Stake:
    """What is at stake for the team of the view's seat."""
    game = view._game
    standing = view._standing or _standing_in(view)
    match = None if standing.setting == "independent" else game.equity.match_equity(view._rules, standing)
    if match is not None:
        swing = max(match.chances.values()) - min(match.chances.values())
        if swing < (_LEAST_SWING if match.kind == "match" else 1e-9):
            match = None
    return Stake(game, view._rules, view.level, view.seat % 2, match)


def _standing_in(view: View) -> Standing:
    """What a view shows of its match by itself, as that of a bot or a new `State` must."""
    if view.team_levels is None:
        return Standing("lone", {})
    follows_a_deal = view._record["n_payers"] > 0
    first, second = view.team_levels
    opening = {
        "level": view.level,
        "level_team": int(view._record["receivers"][0]) % 2 if follows_a_deal else None,
        "level_before_0": first,
        "level_before_1": second,
    }
    # Outside a match, both teams are given the deal's level.
    return Standing("lone" if first == second else "match", opening)
