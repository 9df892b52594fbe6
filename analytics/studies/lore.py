"""The study of table lore: the tables of `analytics.what_ifs.lore`, a saying after another.

sayings, scores: the effect of following each on the chance of winning, with its verdict, and on the score. A saying
    is played on until that chance is known to half a percentage point, or for three times `sample` turns.
arises: how often each applies, and how often the players followed it.
readings: the condition and the choices of each. In Guandan, turns after the first player is out do not count,
    since the winner is then fixed.
"""

from collections.abc import Mapping

import pandas as pd

from analytics.studies.bot_play import names_of, played_by
from analytics.studies.context import Part, StudyContext
from analytics.studies.frames import TablesByName, stacked
from analytics.what_ifs.sayings import SAYINGS, Saying
from simulator.language import Message


def _lore(context: StudyContext) -> TablesByName:
    # Imported here so that the other studies never load the compiler.
    from analytics.what_ifs import lore
    from analytics.what_ifs.rollouts import answer_questions, bots_for

    questions = lore.questions_of(context.run, context.sayings, context.sample)
    context.need("deals", "hands", "plays")
    has_returns = context.game.has_tribute and context.rows("tributes")
    answerable = [question for question in questions.values() if has_returns or not question.is_about_returns]
    if len(answerable) < len(questions):
        context.note(
            Message("No card was returned in these deals; sayings about that need simulate --matches")
        )
    bots, _ = bots_for(context.run, context.bots)
    answer_questions(context.run, answerable, bots, context.seed, context.workers, context.progress)
    played_by(
        context,
        bots,
        Message("turns drawn with seed {seed}, played on by {bots}", seed=context.seed, bots=names_of(bots)),
    )
    return {
        "sayings": _with_readings({saying: lore.effect_of(own) for saying, own in questions.items()}),
        "scores": _with_readings({saying: lore.score_of(own) for saying, own in questions.items()}),
        "arises": stacked(
            "saying", {saying.name: lore.frequency_of(own) for saying, own in questions.items()}
        ),
        "readings": pd.DataFrame(list(questions)).drop(columns="read_as").rename(columns={"name": "saying"}),
    }


def _with_readings(frames: Mapping[Saying, pd.DataFrame]) -> pd.DataFrame:
    """The sayings' frames one above the other, after the columns `saying` and `read_as`."""
    table = stacked("saying", {saying.name: frame for saying, frame in frames.items()})
    if len(table):
        # As objects, or pandas would make plain text of what can be said in Chinese.
        read_as = {saying.name: saying.read_as for saying in frames}
        table.insert(1, "read_as", pd.Series([read_as[name] for name in table["saying"]], dtype=object))
    return table


PARTS: dict[str, dict[str, Part]] = {game: {"sayings": _lore} for game in SAYINGS}
