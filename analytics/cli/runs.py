"""The commands that make datasets."""

from typing import Annotated

import typer
from typer import Option

from analytics.cli import arguments as shared
from analytics.cli.arguments import holdings, rule_options
from analytics.cli.output import note
from simulator.language import say_count
from simulator.runs.placement import DEFAULT_LISTEN, DEFAULT_TIME_LIMIT

app = typer.Typer()


@app.command()
def deal(
    game: shared.GameName,
    deals: Annotated[int, Option("--deals", metavar="N", help="How many deals of four hands.")],
    out: shared.OutFolder,
    level: Annotated[
        str | None, Option("--level", metavar="R", help="Guandan's level, or `any` to draw one. Default: 2.")
    ] = None,
    seed: shared.Seed = 0,
    hold: shared.Holdings = None,
    where: shared.Conditions = None,
    leader: shared.Leader = None,
    rules: shared.RulesFile = None,
    settings: shared.RuleSettings = None,
    encoding: shared.Encoding = None,
    workers: shared.Workers = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Deal hands into a dataset, without play."""
    import simulator

    options = rule_options(game, rules, settings)
    simulator.deal(
        game,
        deals,
        out,
        seed=seed,
        level=level,
        rules=options,
        hold=holdings(hold),
        where=where,
        leader=leader,
        workers=workers,
        scheduler=scheduler,
    )
    note(
        say_count(
            "{out} holds {n:,} deal of four hands.", "{out} holds {n:,} deals of four hands.", deals, out=out
        )
    )


@app.command()
def simulate(
    game: shared.GameName,
    out: shared.OutFolder,
    deals: Annotated[int | None, Option("--deals", metavar="N", help="Play N independent deals.")] = None,
    matches: Annotated[int | None, Option("--matches", metavar="N", help="Play N whole matches.")] = None,
    hands: Annotated[
        str | None,
        Option(
            "--hands", metavar="DIR", help="Play the hands of another dataset; with --deals, its first N."
        ),
    ] = None,
    bots: Annotated[
        str,
        Option(
            "--bots", metavar="BOT,...", help=f"One for all, two for the teams or four. {shared.BOT_HELP}"
        ),
    ] = "heuristic",
    level: shared.DealLevel = None,
    no_plays: Annotated[bool, Option("--no-plays", help="Leave out the table of turns.")] = False,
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
) -> None:
    """Play deals or matches into a dataset.

    The same command resumes an unfinished run and repairs a damaged one. A larger count extends it.
    """
    import simulator

    simulator.simulate(
        game,
        out=out,
        deals=deals,
        matches=matches,
        hands=hands,
        bots=bots,
        seed=seed,
        level=level,
        rules=rule_options(game, rules, settings),
        hold=holdings(hold),
        where=where,
        leader=leader,
        plays=not no_plays,
        workers=workers,
        scheduler=scheduler,
        listen=listen,
        time_limit=time_limit,
    )
    if hands is not None:
        from simulator.dataset.folder import Folder
        from simulator.dataset.manifest import Manifest

        deals = Manifest.load(Folder(out)).done
    if deals:
        note(say_count("{out} holds {n:,} deal.", "{out} holds {n:,} deals.", deals, out=out))
    elif matches:
        note(say_count("{out} holds {n:,} match.", "{out} holds {n:,} matches.", matches, out=out))
