"""The commands that compare and tune bots."""

from typing import Annotated

import typer
from typer import Argument, Option

from analytics.cli import arguments as shared
from analytics.cli.arguments import BAD_INPUT, Format, given, holdings, rule_options
from analytics.cli.output import ShowAll, print_answer, print_tables
from simulator.runs.placement import DEFAULT_LISTEN, DEFAULT_TIME_LIMIT

app = typer.Typer()


@app.command()
def arena(
    game: shared.GameName,
    bots: Annotated[list[str], Argument(metavar="BOT BOT...", help=shared.BOT_HELP)],
    pairs: Annotated[int, Option("--pairs", metavar="N", help="How many deals to play from both sides.")],
    out: Annotated[str | None, Option("--out", metavar="DIR", help="Keep the games as a dataset.")] = None,
    matches: Annotated[bool, Option("--matches", help="Play pairs of whole matches.")] = False,
    no_tribute: Annotated[
        bool, Option("--no-tribute", help="Draw no previous result, so no tribute.")
    ] = False,
    sequential: Annotated[bool, Option("--sequential", help="Stop as soon as the answer is clear.")] = False,
    margin: Annotated[
        float,
        Option(
            "--margin", metavar="X", help="Call a score within ±X equal, unless one bot is clearly better."
        ),
    ] = 0,
    level: shared.DealLevel = None,
    seed: shared.Seed = 0,
    hold: shared.Holdings = None,
    where: shared.Conditions = None,
    leader: shared.Leader = None,
    rules: shared.RulesFile = None,
    settings: shared.RuleSettings = None,
    encoding: shared.Encoding = None,
    workers: shared.Workers = None,
    scheduler: shared.Scheduler = None,
    listen: shared.Listen = DEFAULT_LISTEN,
    time_limit: shared.TimeLimit = DEFAULT_TIME_LIMIT,
    form: shared.OutputFormat = Format.table,
    everything: ShowAll = False,
) -> None:
    """Compare bots: each deal twice, with the teams swapped."""
    import analytics

    tables = analytics.arena(
        game,
        bots,
        pairs=pairs,
        matches=matches,
        tribute=not no_tribute,
        sequential=sequential,
        margin=margin,
        seed=seed,
        level=level,
        rules=rule_options(game, rules, settings),
        hold=holdings(hold),
        where=where,
        leader=leader,
        out=out,
        workers=workers,
        scheduler=scheduler,
        listen=listen,
        time_limit=time_limit,
    )
    if form is Format.table:
        print_answer(tables.answer(everything), has_more=not everything)
    else:
        print_tables(tables, form)
    if len(tables.get("faults", ())):
        raise typer.Exit(BAD_INPUT)


@app.command()
def tune(
    game: shared.GameName,
    out: Annotated[str, Option("--out", metavar="FILE.toml", help="Where to write the weights.")],
    start: Annotated[
        str,
        Option(
            "--start",
            metavar="FILE.toml|zero|FILE.py:name",
            help="The weights, or your own bot, to start from.",
        ),
    ] = "heuristic",
    against: Annotated[
        list[str] | None,
        Option(
            "--against",
            metavar="BOT,...",
            help="A bot, a pool, or `self`. Default: the start; from zero, greedy.",
        ),
    ] = None,
    objective: Annotated[
        str,
        Option(
            "--objective", metavar="score|win_rate", help="Raise the mean score, or the share of deals won."
        ),
    ] = "score",
    budget: Annotated[
        int | None, Option("--budget", metavar="DEALS", help="Deals to play. Default: 3000000.")
    ] = None,
    freeze: Annotated[
        list[str] | None, Option("--freeze", metavar="NAME,...", help="Weights to leave alone.")
    ] = None,
    only: Annotated[
        list[str] | None, Option("--only", metavar="NAME,...", help="Freeze all but these.")
    ] = None,
    step: Annotated[
        float | None, Option("--step", metavar="X", help="The first spread, as a share of a typical weight.")
    ] = None,
    seed: shared.Seed = 0,
    rules: shared.RulesFile = None,
    settings: shared.RuleSettings = None,
    encoding: shared.Encoding = None,
    workers: shared.Workers = None,
    scheduler: shared.Scheduler = None,
    form: shared.OutputFormat = Format.table,
    everything: ShowAll = False,
) -> None:
    """Tune the heuristic's weights, or your own bot's parameters, with CMA-ES.

    The file gets the tuned values only if fresh deals show a gain.

    The same command resumes after an interruption.
    """
    import analytics

    tables = analytics.tune(
        game,
        out=out,
        start=start,
        against=",".join(against) if against else None,
        objective=objective,
        freeze=freeze or (),
        only=only or (),
        step=step,
        seed=seed,
        rules=rule_options(game, rules, settings),
        workers=workers,
        scheduler=scheduler,
        **given(budget=budget),
    )
    if form is Format.table:
        print_answer(tables.answer(everything))
    else:
        print_tables({name: tables[name] for name in ("result", "gain", "verdict")}, form)
