"""The standard measures of `sweep` and `compare`: how long, how close and how eventful deals and matches are.

Each is defined in the folder `sql`, and listed in docs/sweeps.md. The files in its subfolders `measures` read
the steps that `standard_questions` names, so they do not run alone.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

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


class Team(NamedTuple):
    """The names of two partners' bots, in alphabetical order."""

    one: str
    other: str

    @property
    def name(self) -> str:
        return self.one if self.one == self.other else f"{self.one}+{self.other}"


def standard_questions(game: Game, views: Collection[str], team: Team | None = None) -> list[str]:
    """The queries that give the measures, for datasets that have rows in `views`: `matches`, `deals` or `hands`.

    With a reference `team`, they count its wins too.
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
        if team and view in views:
            bots = f"select {literal(team.one)} as one, {literal(team.other)} as other"
            steps = {"reference_bots": bots, "reference_seats": sql("measures/reference_seats")}
            questions.append(with_steps(steps, sql(f"measures/reference_team_{view}")))
    return questions


def teams_of(recipe: Recipe) -> list[Team]:
    """The two teams, if bots played and the teams had different ones."""
    names = [bot["name"] for bot in recipe.bots]
    teams = [Team(*sorted(names[side::2])) for side in (0, 1) if names]
    return teams if len(set(teams)) == 2 else []


def reference_team(recipes: Sequence[Recipe]) -> Team | None:
    """The team whose wins are counted: the one that plays in most datasets, and of those the first that is named.

    It is fixed without looking at the results, since a team that is picked for winning looks better than it is.
    """
    datasets = Counter(team for recipe in recipes for team in teams_of(recipe))
    return max(datasets, key=datasets.__getitem__, default=None)


def notes_on_measures(
    measures: Collection[str], all_rules: Sequence[Mapping[str, Any]], team: Team | None
) -> list[str]:
    """What the reader must know of these standard measures, in datasets that have these rules and reference `team`."""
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
    if team and "reference_team_wins" in measures:
        notes.append(
            Message(
                "The reference team is {name}, wherever it sits. It was fixed before play, and need not be the better",
                name=team.name,
            )
        )
    return notes


def are_clear(differences: pd.DataFrame) -> np.ndarray:
    """Which rows of contrasts differ from 0, allowing for their number. One with few cases never does."""
    p = differences[P_VALUE].where(differences["n"] >= FEWEST_TO_QUOTE)
    return holm(p) < FALSE_ALARM_RATE
