"""The commands that train a model, and that price a dataset with one."""

from typing import Annotated

import typer
from typer import Option

from analytics.cli import arguments as shared
from analytics.cli.arguments import Format, given, rule_options
from analytics.cli.output import note, print_answer, print_tables
from simulator.language import say

app = typer.Typer()


@app.command()
def train(
    game: shared.GameName,
    out: Annotated[str, Option("--out", metavar="FILE.npz", help="Where to write the model.")],
    start: Annotated[
        str,
        Option(
            "--start", metavar="BOT", help="heuristic or weights for a new model; expert or a model to go on."
        ),
    ] = "heuristic",
    budget: Annotated[
        int | None, Option("--budget", metavar="DEALS", help="Deals to learn from. Default: 400000.")
    ] = None,
    seed: shared.Seed = 0,
    rules: shared.RulesFile = None,
    settings: shared.RuleSettings = None,
    encoding: shared.Encoding = None,
    workers: shared.Workers = None,
    form: shared.OutputFormat = Format.table,
) -> None:
    """Train a model like expert's by self-play. Needs the extra `train`.

    The same command resumes after an interruption.
    """
    import analytics

    options = rule_options(game, rules, settings)
    tables = analytics.train(
        game, out=out, start=start, seed=seed, rules=options, workers=workers, **given(budget=budget)
    )
    if form is Format.table:
        print_answer(tables.answer())
    else:
        print_tables({name: tables[name] for name in ("result", "verdict")}, form)
    note(say("The model is in {file}, with its log and checkpoint beside it.", file=out))


@app.command()
def annotate(
    folder: shared.DatasetFolder,
    model: Annotated[
        str, Option("--model", metavar="BOT", help="expert, or a model that `train` wrote.")
    ] = "expert",
    workers: shared.Workers = None,
    scheduler: shared.Scheduler = None,
    form: shared.OutputFormat = Format.table,
) -> None:
    """Put a price on every turn of a dataset, as the view `prices`.

    The same command resumes after an interruption.
    """
    import analytics

    tables = analytics.annotate(folder, model=model, workers=workers, scheduler=scheduler)
    if form is Format.table:
        print_answer(tables.answer())
    else:
        print_tables(tables, form)
