"""The coach's commands."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from analytics.cli import arguments as shared
from analytics.cli.arguments import Format, given, rule_options, rule_options_for_records
from analytics.cli.output import note, print_answer, print_tables
from simulator.language import say

if TYPE_CHECKING:
    from analytics.presentation.result import Result

app = typer.Typer()

ModelName = Annotated[str, Option("--model", metavar="FILE.npz", help="The model that judges, or expert.")]


def _print(found: "Result", form: Format) -> None:
    if form is Format.table:
        print_answer(found.answer())
    else:
        print_tables(found, form)


@app.command()
def hand(
    game: shared.GameName,
    cards: Annotated[list[str], Argument(metavar="CARDS", help="Your hand, or part of it. You are South.")],
    level: Annotated[str | None, Option("--level", metavar="R", help="Guandan's level. Default: 2.")] = None,
    leader: Annotated[
        str | None, Option("--leader", metavar="SEAT", help="Who leads. Default: any seat.")
    ] = None,
    samples: Annotated[
        int | None, Option("--samples", metavar="N", help="Deals to play. Default: 2000.")
    ] = None,
    seed: shared.Seed = 0,
    model: ModelName = "expert",
    rules: shared.RulesFile = None,
    settings: shared.RuleSettings = None,
    encoding: shared.Encoding = None,
    form: shared.OutputFormat = Format.table,
) -> None:
    """Judge a hand: how to arrange it, its chance of winning, and the best leads."""
    import analytics

    options = given(level=level, leader=leader, samples=samples, rules=rule_options(game, rules, settings))
    _print(analytics.hand(game, " ".join(cards), seed=seed, model=model, **options), form)


@app.command()
def advise(
    file: Annotated[str, Argument(metavar="FILE", help="A record that stops at your move.")],
    samples: Annotated[
        int | None,
        Option("--samples", metavar="N", help="How often to draw the hidden hands. Default: 1000."),
    ] = None,
    game: Annotated[str | None, Option("--game", metavar="GAME", help="If the record does not say.")] = None,
    seed: shared.Seed = 0,
    model: ModelName = "expert",
    rules: shared.RulesFile = None,
    settings: shared.RuleSettings = None,
    encoding: shared.Encoding = None,
    form: shared.OutputFormat = Format.table,
) -> None:
    """Advise the move where a record stops. Only your own hand is needed."""
    from pathlib import Path

    import analytics

    options = rule_options_for_records([file], game, rules, settings)
    found = analytics.advise(
        Path(file), seed=seed, model=model, game=game, rules=options, **given(samples=samples)
    )
    _print(found, form)


@app.command()
def review(
    folder: shared.DatasetFolder,
    deal: Annotated[
        int | None, Option("--deal", metavar="ID", help="One deal_id. Default: every deal.")
    ] = None,
    player: Annotated[
        str | None, Option("--player", metavar="NAME", help="One player, or a seat. Default: all.")
    ] = None,
    top: Annotated[int, Option("--top", metavar="N", help="How many mistakes to list.")] = 10,
    html: Annotated[
        str | None,
        Option("--html", metavar="FILE", help="Write a replay of the deal with the worst mistake."),
    ] = None,
    samples: Annotated[
        int | None, Option("--samples", metavar="N", help="How often to draw the hidden hands. Default: 400.")
    ] = None,
    quick: Annotated[
        bool | None,
        Option(
            "--quick/--thorough", help="Price only the worst moves in full. Default: quick above 20 deals."
        ),
    ] = None,
    seed: shared.Seed = 0,
    model: ModelName = "expert",
    workers: shared.Workers = None,
    form: shared.OutputFormat = Format.table,
) -> None:
    """Review played deals: the worst mistakes, and what each player lost."""
    import analytics
    from simulator.files.names import check_ending

    if html is not None:
        check_ending(html, ".html")
    found = analytics.review(
        folder,
        deal=deal,
        player=player,
        top=top,
        samples=samples,
        quick=quick,
        seed=seed,
        model=model,
        workers=workers,
    )
    _print(found, form)
    if html is not None:
        found.replay.save(html)
        note(say("wrote the replay to {file}", file=html))
