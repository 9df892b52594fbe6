"""The standard measures of `sweep` and `compare`: how long, how close and how eventful deals and matches are.

Each is defined in the folder `sql`, and listed in docs/sweeps.md. The files in its subfolders `measures` read
the steps that `standard_questions` names, so they do not run alone.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analytics.presentation.figures import FEWEST_TO_QUOTE
from analytics.stats.holm import FALSE_ALARM_RATE, holm
from analytics.stats.observations import P_VALUE
from analytics.studies.queries import question_sql, with_steps
from simulator.cards.names import either
from simulator.dataset.manifest import Recipe
from simulator.games import Game
from simulator.language import Message
from simulator.schema.literals import literal

ASSUMED_CLOCK = {"seconds_per_turn": 4, "seconds_between_deals": 60}
"""For a game that has no such rule options."""

RECORDED_WITH = {
    "snow_taken": "snow_offered",
    "snow_won": "snow_offered",
    "largest_deficit": "winning_margin",
    "comeback": "winning_margin",
}
"""The measures that are null where they do not apply, each with one that is null only where a record omits both."""

Team = tuple[str, str]
"""The names of two partners' bots, in order."""


def standard_questions(game: Game, views: Collection[str], teams: Sequence[Team] = ()) -> list[str]:
    """The queries that give the measures, for datasets that have rows in `views`: `matches`, `deals` or `hands`.

    `teams` are what `first_teams` gives.
    """
    sql = partial(question_sql, game)
    questions = []
    if "deals" in views:
        questions.append(sql("deal_outline"))
        if game.has_tribute:
            questions.append(with_steps({"tribute_cases": sql("tribute")}, sql("measures/tribute_outline")))
        if game.has_snow:
            questions.append(with_steps({"endings": sql("endings")}, sql("measures/snow_outline")))
    if "matches" in views:
        clock = "select " + ", ".join(f"{seconds} as {name}" for name, seconds in ASSUMED_CLOCK.items())
        steps = {"assumed_clock": clock, "match_facts": sql("measures/match_facts")}
        questions.append(with_steps(steps, sql("measures/match_outline")))
    if "hands" in views:
        questions.append(sql("hand_bombs"))
    for view in ("deals", "matches"):
        if teams and view in views:
            steps = {"named_teams": _teams_sql(teams), "first_teams": sql("measures/first_teams")}
            questions.append(with_steps(steps, sql(f"measures/first_team_{view}")))
    return questions


def has_unequal_teams(recipe: Recipe) -> bool:
    """Whether bots played, and the two teams had different ones."""
    return bool(recipe.bots) and _team(recipe, 0) != _team(recipe, 1)


def first_teams(recipes: Sequence[Recipe]) -> list[Team]:
    """The teams whose wins are counted: each dataset's first, unless it plays one that is listed already.

    They are fixed without looking at the results, since a team that is picked for winning looks better than it is.
    """
    teams: list[Team] = []
    for recipe in filter(has_unequal_teams, recipes):
        if _team(recipe, 0) not in teams and _team(recipe, 1) not in teams:
            teams.append(_team(recipe, 0))
    return teams


def _team(recipe: Recipe, number: int) -> Team:
    one, other = sorted(bot["name"] for bot in recipe.bots[number::2])
    return one, other


def _teams_sql(teams: Sequence[Team]) -> str:
    rows = (f"({literal(one)}, {literal(other)}, {place})" for place, (one, other) in enumerate(teams))
    return f"from (values {', '.join(rows)}) as teams(one, other, precedence)"


def notes_on_measures(
    measures: Collection[str], all_rules: Sequence[Mapping[str, Any]], teams: Sequence[Team]
) -> list[str]:
    """What the reader must know of these standard measures, in datasets that have these rules and first `teams`."""
    notes: list[str] = []
    if "minutes_a_match" in measures:
        clocks = [ASSUMED_CLOCK | dict(rules) for rules in all_rules]
        turn, pause = (
            either(f"{seconds:g}" for seconds in sorted({clock[name] for clock in clocks}))
            for name in ASSUMED_CLOCK
        )
        notes.append(
            Message(
                "Minutes assume {turn} seconds for every turn and {pause} between deals",
                turn=turn,
                pause=pause,
            )
        )
    if "deals_a_match" in measures and any(rules.get("riffles") is not None for rules in all_rules):
        notes.append(
            Message(
                "With riffles, a match's first deal is still shuffled perfectly, and these figures include it"
            )
        )
    if "first_team_wins" in measures:
        names = either("+".join(dict.fromkeys(team)) for team in teams)
        notes.append(
            Message("The first team is {names}, wherever it sits; it need not be the better", names=names)
        )
    return notes


def are_clear(differences: pd.DataFrame) -> np.ndarray:
    """Which rows of contrasts differ from 0, allowing for their number. One with few cases never does."""
    p = differences[P_VALUE].where(differences["n"] >= FEWEST_TO_QUOTE)
    return holm(p) < FALSE_ALARM_RATE
