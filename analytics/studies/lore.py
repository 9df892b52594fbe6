"""Is what players say true? Each saying is a what-if."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from analytics.studies.context import Part, StudyContext, names_of
from analytics.studies.frames import TablesByName, stacked
from analytics.studies.sayings import SAYINGS, Saying, own_sayings
from analytics.what_ifs.turns import turn_table
from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.views import macros_of, views_of
from simulator.sql.allowed import check_allowed
from simulator.sql.conditions import condition_text

if TYPE_CHECKING:
    from analytics.studies.trials import Trial

REACH = 0.005
"""A saying is played on until its effect is known to within this."""
TURNS_PER_SAMPLE = 3
"""Enough to get there with the default sample, even for a deal's first turn."""
NEGLIGIBLE = 0.01
FEWEST_TURNS = 100


def verdict(low: float, high: float, n: int) -> str:
    if n >= FEWEST_TURNS and (low > 0 or high < 0) and max(-low, high) > NEGLIGIBLE:
        return "true" if low > 0 else "false"
    # An effect that shows in one turn of a hundred takes many turns to rule out.
    return "no real difference" if n >= 10 * FEWEST_TURNS and max(-low, high) <= NEGLIGIBLE else "too few"


def _lore(context: StudyContext) -> TablesByName:
    # Imported here so that the other studies never load the compiler.
    from analytics.studies.trials import bots_for, run_trials

    sayings = [*own_sayings(context.game, context.sayings), *SAYINGS[context.game.name]]
    names = [saying.name for saying in sayings]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(Message("two sayings are named {name}", name=repeated[0]))
    trials = {saying: _trial(context, saying) for saying in sayings}
    context.need("deals", "hands", "plays")
    has_returns = context.game.has_tribute and context.rows("tributes")
    possible = [trial for trial in trials.values() if has_returns or not trial.is_about_returns]
    if len(possible) < len(trials):
        context.note(
            Message("No card was returned in these deals; sayings about that need simulate --matches")
        )
    bots = bots_for(context.run, context.bots)[0]
    run_trials(context.run, possible, bots, context.seed, context.workers, context.progress)
    context.played_by(
        bots,
        Message("turns drawn with seed {seed}, played on by {bots}", seed=context.seed, bots=names_of(bots)),
    )

    largest = 2.0 * context.game.rules.of(context.rules).largest_score()
    scores = {
        saying: trial.outcomes.table({"score": (-largest, largest)}) for saying, trial in trials.items()
    }
    return {
        "sayings": _by_saying({saying: pd.DataFrame([_summary(trial)]) for saying, trial in trials.items()}),
        "scores": _by_saying(scores),
        "arises": stacked("saying", {saying.name: _arises(trial) for saying, trial in trials.items()}),
        "readings": pd.DataFrame(sayings).drop(columns="read_as").rename(columns={"name": "saying"}),
    }


def _by_saying(frames: dict[Saying, pd.DataFrame]) -> pd.DataFrame:
    table = stacked("saying", {saying.name: frame for saying, frame in frames.items()})
    if len(table):
        # As objects, or pandas would make plain text of what can be said in Chinese.
        read_as = {saying.name: saying.read_as for saying in frames}
        table.insert(1, "read_as", pd.Series([read_as[name] for name in table["saying"]], dtype=object))
    return table


def _trial(context: StudyContext, saying: Saying) -> "Trial":
    from analytics.studies.choices import Choice
    from analytics.studies.trials import Trial

    try:
        choices = Choice.of(context.game, saying.do), Choice.of(context.game, saying.instead)
        row = turn_table(context.game, of_returns=any(choice.names_returns for choice in choices))
        at, _ = context.run.rank_aware.expression(condition_text(saying.at), row)
        # People pass sayings around.
        check_allowed(at, views_of(context.game), macros_of(context.game, [context.run.source.rules]))
    except InputError as error:
        raise InputError(Message("in the saying {name}: {cause}", name=saying.name, cause=error)) from None
    return Trial(at, choices, apart=True, most=TURNS_PER_SAMPLE * context.sample, reach=REACH)


def _summary(trial: "Trial") -> dict[str, object]:
    found = trial.outcomes.table({"won": (-1, 1)}).drop(columns="measure").to_dict("records")
    effect: dict[Any, Any] = (
        found[0] if found else {**dict.fromkeys(("estimate", "low", "high"), float("nan")), "n": 0}
    )
    deals = trial.per_deal.sums("share_of_deals")
    return {
        "share_of_deals": deals.y / deals.n if deals.n else 0.0,
        **effect,
        "verdict": verdict(effect["low"], effect["high"], effect["n"]),
    }


def _arises(trial: "Trial") -> pd.DataFrame:
    followed = trial.outcomes.table({"played_0": (0, 1)}).assign(measure="followed")
    return pd.concat([trial.frequency(), followed], ignore_index=True) if len(followed) else trial.frequency()


PARTS: dict[str, dict[str, Part]] = {game: {"sayings": _lore} for game in SAYINGS}
