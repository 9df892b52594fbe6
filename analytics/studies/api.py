"""Running a study."""

from itertools import islice
from typing import TYPE_CHECKING

from analytics.dataset import Dataset
from analytics.presentation.result import Result
from analytics.presentation.setting import Setting
from analytics.stats.samples import DEFAULT_SAMPLE
from analytics.studies.answers import study_answer
from analytics.studies.basis import basis
from analytics.studies.bot_play import are_the_players_among, names_of
from analytics.studies.context import StudyContext, Unanswerable, study_context
from analytics.studies.frames import TablesByName
from analytics.studies.registry import STUDIES
from analytics.what_ifs.sayings import SayingsLike
from simulator.cards.names import joined
from simulator.cores import one_blas_thread
from simulator.dataset.folder import Location
from simulator.errors import InputError, unknown
from simulator.language import Message
from simulator.schema.options import plain_name

if TYPE_CHECKING:
    from simulator.bots.kinds import BotsLike

MEMORY_LIMIT = "1100MB"
"""Beyond this DuckDB works on disk. The process needs some hundreds more."""


class NoAnswer(InputError):
    """The dataset can answer no part of the study."""


def study(
    name: str,
    run: Dataset | Location,
    *,
    sample: int = DEFAULT_SAMPLE,
    bots: "BotsLike" = None,
    seed: int = 0,
    workers: int | None = None,
    sayings: SayingsLike = None,
    player: str | None = None,
    progress: bool = False,
) -> Result:
    """The tables of the study `name` on the dataset `run`. docs/studies.md describes each study.

    The parts that play deals again or search hands take `sample` deals, chosen by `seed`. They play with the
    dataset's own bots unless `bots` names others, on `workers` threads. What the dataset cannot answer is in
    the result's `notes`. The study `lore` takes your own `sayings` too, and `mistakes` one `player`. Those two can
    show their `progress`. `players` also takes several datasets that were opened together.

    >>> run = simulator.deal("paoyao", 50, "dealt", progress=False)
    >>> analytics.study("bombs", run)
    <bombs study of paoyao with the tables basis, dealt, number_dealt, ladder>
    """
    if plain_name(name) not in STUDIES:
        raise unknown(Message("study"), name, STUDIES)
    name = plain_name(name)
    if sayings is not None and name != "lore":
        raise InputError(Message("sayings go with the study lore"))
    if player is not None and name != "mistakes":
        raise InputError(Message("a player goes with the study mistakes"))
    plan = STUDIES[name]
    opening = study_context(
        run, sample, seed, bots, workers, MEMORY_LIMIT, plan.takes_several, plan.takes_partial_records
    )
    with opening as context, one_blas_thread():
        context.sayings = sayings
        context.player = player
        context.progress = progress
        context.is_about_players = plan.is_about_players
        _check_game(name, context.game.name)
        tables, stand_ins = _run_parts(name, context)
        return Result(
            name,
            context.game.name,
            {"basis": basis(context), **tables},
            context.notes,
            answer=plan.answer or study_answer,
            sections={table: own for table, own in plan.sections.items() if len(tables.get(table, ()))},
            setting=Setting(context.game.name, context.rules, context.recipe.forced_snow, stand_ins),
            queries=context.queries,
            technical_notes=context.technical_notes,
        )


def studies_of(game: str) -> list[str]:
    """The names of the studies that fit a game."""
    return [name for name in STUDIES if game in STUDIES[name].parts]


def _check_game(name: str, game: str) -> None:
    if game not in STUDIES[name].parts:
        raise NoAnswer(
            Message(
                "{game} has no {name}: choose from {names}, or run paipu simulate {other} --matches 10000 --out DIR",
                game=game,
                name=name,
                names=", ".join(studies_of(game)),
                other=next(iter(STUDIES[name].parts)),
            )
        )


def _run_parts(name: str, context: StudyContext) -> tuple[TablesByName, dict[str, str]]:
    """The tables of the parts that the dataset can answer, and who played for those that are not its players'.

    The other parts are named in notes.
    """
    tables: TablesByName = {}
    stand_ins: dict[str, str] = {}
    left_out: dict[str, list[str]] = {}
    for subject, part in STUDIES[name].parts[context.game.name].items():
        notes_before = len(context.notes)
        context.part_bots = []
        try:
            with context.scratch:
                found = {
                    table: rows
                    for table, rows in part(context).items()
                    if len(rows) or table in STUDIES[name].may_be_empty
                }
            if not found and len(context.notes) == notes_before:
                raise context.cannot(Message("the dataset has no deal that shows it"), "--matches 10000")
        except Unanswerable as reason:
            left_out.setdefault(reason.args[0], []).append(subject)
            continue
        tables |= found
        if context.part_bots and not are_the_players_among(context, context.part_bots):
            stand_ins |= dict.fromkeys(found, names_of(context.part_bots))
    if not tables:
        reasons = joined(Message(". "), [*islice(left_out, 1), *context.notes])
        raise NoAnswer(Message("cannot study {name}: {reasons}", name=name, reasons=reasons))
    for why, subjects in left_out.items():
        context.leave_out(subjects, why)
    if stand_ins:
        context.note(
            Message(
                "These tables come from play by bots, and say nothing of the dataset's players: {tables}",
                tables=", ".join(stand_ins),
            ),
            is_technical=True,
        )
    return tables, stand_ins
