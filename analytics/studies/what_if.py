"""What is one choice worth against another, at the turns that a condition picks?"""

import logging
from collections.abc import Sequence

import pandas as pd

from analytics.dataset import Dataset, one_dataset
from analytics.presentation.result import Result
from analytics.presentation.what_if import what_if_answer
from analytics.stats.observations import ESTIMATE_COLUMNS
from analytics.stats.rank_keys import with_ranks_in_order
from analytics.studies.choices import Choice, ChoiceLike
from analytics.studies.trials import Trial, bots_for, run_trials
from analytics.what_ifs.turns import turn_table
from simulator.bots.kinds import BotsLike
from simulator.dataset.folder import Location
from simulator.errors import InputError, checked_seed, whole_number
from simulator.games import game_named
from simulator.language import Message, say
from simulator.sql.conditions import condition_text

log = logging.getLogger("paipu")


def what_if(
    run: Dataset | Location,
    at: str,
    first: ChoiceLike,
    second: ChoiceLike,
    *,
    by: str | Sequence[str] = (),
    sample: int | None = None,
    bots: BotsLike = None,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = False,
) -> Result:
    """Play turns of `run` on under two choices, with the real hands. docs/what-if.md explains it.

    The table `difference` is the first choice less the second, for the mover's team, in the measures `won`
    and `score`. `choices` has each by itself, `arises` how often such turns come, and `basis` what was asked.

    at: an SQL condition on the view `positions`. Only turns at which both choices are legal count.
    first, second: kinds with commas, `ladder`, `any` or `played`, perhaps after `not:` or another prefix.
    by: columns or SQL expressions to split `difference` by. `overall` then has it whole.
    sample, seed: play only so many of the turns. The same seed takes the same ones.
    bots: the compiled bots that pick among a choice's moves and finish the deals. By default the dataset's.
    workers, progress: as in `simulator.simulate`.

    >>> run = simulator.simulate("paoyao", deals=50, out="played", progress=False)
    >>> analytics.what_if(run, "turn = 0", "played", "any")["difference"]
      measure  estimate  low  high   n
    0     won       0.0  0.0   0.0  50
    1   score       0.0  0.0   0.0  50
    """
    keys = _keys_of(by)
    most = None if sample is None else whole_number(Message("the sample"), sample)
    seed = checked_seed(seed)
    with one_dataset(run, workers) as dataset:
        game = game_named(dataset.game)
        choices = Choice.of(game, first), Choice.of(game, second)
        row = turn_table(game, of_returns=any(choice.names_returns for choice in choices))
        condition, _ = dataset.rank_aware.expression(condition_text(at), row)
        splits = {key: dataset.rank_aware.expression(key, row) for key in keys}
        trial = Trial(condition, choices, [sql for sql, _ in splits.values()], most=most)
        if "plays" not in dataset.tables:
            raise InputError(
                Message("a what-if needs the turns; make a dataset with paipu simulate, without --no-plays")
            )
        players, stands_in = bots_for(dataset, bots)
        if stands_in:
            log.warning("%s", say("{bot} finishes the deals; --bots names another.", bot=players[0].name))
        run_trials(dataset, [trial], players, seed, dataset.workers if workers is None else workers, progress)
        largest = game.rules.of(dataset.source.recipe.rules).largest_score()

    limits = {"won": (-1.0, 1.0), "score": (-2.0 * largest, 2.0 * largest)}
    tables = {"difference": trial.outcomes.table(limits)}
    if keys:
        names = {f"_key_{index}": key for index, key in enumerate(keys)}
        twins = {key: twin for key, (_, twin) in splits.items() if twin}
        groups = with_ranks_in_order(trial.split.table(limits).rename(columns=names), keys, twins)
        tables = {"difference": groups, "overall": tables["difference"]}
    basis = {
        "game": game.name,
        "at": condition_text(at),
        "first": trial.choices[0],
        "second": trial.choices[1],
        "bots": ", ".join(dict.fromkeys(bot.name for bot in players)),
        "deals read": int(trial.per_deal.sums("turns_per_deal").n),
        "turns picked": trial.met,
    }
    tables |= {
        "choices": _each_choice(trial, largest),
        "arises": trial.frequency(),
        "basis": pd.DataFrame({"item": list(basis), "value": [str(value) for value in basis.values()]}),
    }
    return Result("what-if", game.name, tables, (), answer=what_if_answer)


def _keys_of(by: object) -> list[str]:
    """The expressions to split the answer by, which also name their columns."""
    if by is None:
        return []
    keys = [condition_text(key) for key in (by if isinstance(by, list | tuple) else [by])]
    names = [*keys, "measure", *ESTIMATE_COLUMNS]
    if len(set(names)) < len(names):
        raise InputError(
            Message("splitting by {keys} would give the result two columns of one name", keys=", ".join(keys))
        )
    return keys


def _each_choice(trial: Trial, largest: int) -> pd.DataFrame:
    limits = {"won": (0, 1), "score": (-largest, largest), "played": (0, 1)}
    table = trial.outcomes.table({f"{name}_{index}": own for index in (0, 1) for name, own in limits.items()})
    table.insert(0, "choice", [str(trial.choices[int(name[-1])]) for name in table["measure"]])
    return table.assign(measure=[name[:-2] for name in table["measure"]])
