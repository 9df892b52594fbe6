"""Is what players say true? Each saying is a what-if, whose answer gives it a verdict."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from analytics.dataset import Dataset
from analytics.what_ifs.question import Question
from analytics.what_ifs.sayings import SAYINGS, Saying, SayingsLike, own_sayings
from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.views import macros_of, views_of
from simulator.sql.allowed import check_allowed

PRECISION = 0.005
"""A saying is played on until its effect on the chance of winning is known to within this."""
TURNS_PER_SAMPLE = 3
"""Enough to get there with the default sample, even for a deal's first turn."""
NEGLIGIBLE = 0.01
FEWEST_TURNS = 100


def verdict(low: float, high: float, n: int) -> str:
    """What the interval of a saying's effect, from `n` turns, says of the saying."""
    largest_effect = max(-low, high)
    if n >= FEWEST_TURNS and (low > 0 or high < 0) and largest_effect > NEGLIGIBLE:
        return "true" if low > 0 else "false"
    # An effect that shows in one turn of a hundred takes many turns to rule out.
    if n >= 10 * FEWEST_TURNS and largest_effect <= NEGLIGIBLE:
        return "no real difference"
    return "too few"


def questions_of(run: Dataset, own: SayingsLike, sample: int) -> dict[Saying, Question]:
    """The what-if of each of the user's `own` sayings, and then of the game's."""
    game = run.source.game
    macros = macros_of(game, [run.source.rules])
    questions: dict[Saying, Question] = {}
    for saying in [*own_sayings(game, own), *SAYINGS[game.name]]:
        if any(saying.name == earlier.name for earlier in questions):
            raise InputError(Message("two sayings are named {name}", name=saying.name))
        try:
            questions[saying] = Question(
                run,
                saying.at,
                saying.do,
                saying.instead,
                exclusive=True,
                most_turns=TURNS_PER_SAMPLE * sample,
                precision=PRECISION,
            )
            # People pass sayings around.
            check_allowed(questions[saying].condition, views_of(game), macros)
        except InputError as error:
            raise InputError(
                Message("in the saying {name}: {cause}", name=saying.name, cause=error)
            ) from None
    return questions


def effect_of(question: Question) -> pd.DataFrame:
    """One row: how often a saying applies, its effect on the chance of winning, and the verdict."""
    effect: Mapping[Any, Any] = {"estimate": math.nan, "low": math.nan, "high": math.nan, "n": 0}
    if question.turns_played:
        [effect] = _rows_of(question.difference(), "won").drop(columns="measure").to_dict("records")
    judged = verdict(effect["low"], effect["high"], effect["n"])
    return pd.DataFrame([{"share_of_deals": question.share_of_deals, **effect, "verdict": judged}])


def score_of(question: Question) -> pd.DataFrame:
    """A saying's effect on the score, if it ever applied."""
    return _rows_of(question.difference(), "score")


def frequency_of(question: Question) -> pd.DataFrame:
    """How often a saying applies, and how often the players followed it."""
    if not question.turns_played:
        return question.frequency()
    followed = _rows_of(question.outcome_of(0), "played").assign(measure="followed")
    return pd.concat([question.frequency(), followed], ignore_index=True)


def _rows_of(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    return table[table["measure"] == measure]
