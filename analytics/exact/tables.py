"""The exact odds of a game, as tables."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Protocol

import pandas as pd

from analytics.exact import counting, guandan, paoyao
from analytics.presentation.odds import odds_answer
from analytics.presentation.result import Result
from simulator.games import Game, game_named
from simulator.rules.settings import level_of


class ExactOdds(Protocol):
    """What a game's module in this folder provides."""

    SMALLEST_BOMB: int

    def ladder(self, level: Any) -> dict[str, Fraction]: ...
    def own_tables(self) -> dict[str, list[dict[str, Any]]]: ...


_ODDS: dict[str, ExactOdds] = {"guandan": guandan, "paoyao": paoyao}


def odds(game: str, level: object = None) -> Result:
    """The odds for a hand of 27 cards, by counting. Guandan's wilds are those of `level`, 2 unless given.

    Returns these tables:

    ladder: the chance that a hand can play each rung of the bombs, with Guandan's wilds. `commoner_than` is the
        lowest rung that is weaker and yet rarer.
    bombs_by_size: the chance that some rank is held `size` times or more, and the mean number of such ranks.
    bombs_per_hand: the chance of each number of natural bombs.
    jokers: the chance of four jokers, and of both big jokers in one hand and in two.
    straight_flush, resistance: in Guandan, at each level with and without wilds; for single and double tribute.

    >>> analytics.odds(game="guandan", level=2)["resistance"].round(4)
      tribute  probability
    0  single       0.0607
    1  double       0.2477
    """
    known = game_named(game)
    exact = exact_odds_of(known)
    smallest = exact.SMALLEST_BOMB
    ladder = exact.ladder(level_of(known, level))
    tables: dict[str, list[dict[str, Any]]] = {
        "ladder": [
            {"rung": rung, "probability": ladder[rung], "commoner_than": rarer}
            for rung, rarer in out_of_order(ladder).items()
        ],
        "bombs_by_size": [
            {
                "size": size,
                "probability": counting.some_rank_held(size),
                "mean_of_this_size": counting.mean_ranks_held(size, size),
                "mean_of_this_size_or_more": counting.mean_ranks_held(size),
            }
            for size in range(smallest, counting.COPIES_OF_A_RANK + 1)
        ],
        "bombs_per_hand": [
            {"bombs": bombs, "probability": chance}
            for bombs, chance in counting.number_of_bombs(smallest).items()
        ],
        "jokers": [
            {"event": "four jokers in one hand", "probability": counting.jokers_held(2, 2)},
            {"event": "both big jokers in one hand", "probability": counting.both_big_jokers(1)},
            {"event": "both big jokers in two hands", "probability": counting.both_big_jokers(2)},
        ],
        **exact.own_tables(),
    }
    frames = {name: pd.DataFrame(map(_with_floats, rows)) for name, rows in tables.items()}
    return Result("odds", known.name, frames, (), answer=odds_answer)


def exact_odds_of(game: Game) -> ExactOdds:
    return _ODDS[game.name]


def out_of_order(ladder: Mapping[str, Any]) -> dict[str, str | None]:
    """For each rung, the lowest of those below it that is rarer; None where rarity agrees with rank."""
    rungs = list(ladder)
    return {
        rung: next((lower for lower in rungs[:place] if ladder[lower] < ladder[rung]), None)
        for place, rung in enumerate(rungs)
    }


def _with_floats(row: dict[str, Any]) -> dict[str, Any]:
    return {name: float(value) if isinstance(value, Fraction) else value for name, value in row.items()}
