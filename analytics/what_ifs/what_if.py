"""What is one choice worth against another, at the turns that a condition picks?"""

import logging
from collections.abc import Sequence

import pandas as pd

from analytics.dataset import Dataset, one_dataset
from analytics.presentation.result import Result
from analytics.presentation.what_if import what_if_answer
from analytics.stats.observations import ESTIMATE_COLUMNS
from analytics.what_ifs.choices import ChoiceLike
from analytics.what_ifs.question import Question
from analytics.what_ifs.rollouts import answer_questions, bots_for
from simulator.bots.kinds import Bot, BotsLike
from simulator.dataset.folder import Location
from simulator.errors import InputError, checked_seed, whole_number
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
    most_turns = None if sample is None else whole_number(Message("the sample"), sample)
    seed = checked_seed(seed)
    with one_dataset(run, workers) as dataset:
        question = Question(dataset, at, first, second, keys=keys, most_turns=most_turns)
        if "plays" not in dataset.tables:
            raise InputError(
                Message("a what-if needs the turns; make a dataset with paipu simulate, without --no-plays")
            )
        players, stands_in = bots_for(dataset, bots)
        if stands_in:
            log.warning("%s", say("{bot} finishes the deals; --bots names another.", bot=players[0].name))
        threads = dataset.workers if workers is None else workers
        answer_questions(dataset, [question], players, seed, threads, progress)

    tables = {"difference": question.difference()}
    if keys:
        tables = {"difference": question.difference_by_key(), "overall": question.difference()}
    tables["choices"] = _each_choice(question)
    tables["arises"] = question.frequency()
    tables["basis"] = _basis(dataset.game, question, players)
    return Result("what-if", dataset.game, tables, (), answer=what_if_answer)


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


def _each_choice(question: Question) -> pd.DataFrame:
    """The outcomes of the first choice and then of the second, after a column `choice`."""
    tables = []
    for index, choice in enumerate(question.choices):
        tables.append(question.outcome_of(index))
        tables[-1].insert(0, "choice", str(choice))
    return pd.concat(tables, ignore_index=True)


def _basis(game: str, question: Question, bots: Sequence[Bot]) -> pd.DataFrame:
    """What was asked, who played on, and how much was read."""
    items = {
        "game": game,
        "at": question.at,
        "first": question.choices[0],
        "second": question.choices[1],
        "bots": ", ".join(dict.fromkeys(bot.name for bot in bots)),
        "deals read": question.deals_read,
        "turns picked": question.turns_picked,
    }
    return pd.DataFrame({"item": list(items), "value": [str(value) for value in items.values()]})
