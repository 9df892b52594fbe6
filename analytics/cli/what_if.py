"""The command what-if."""

from typing import Annotated

import typer
from typer import Argument, Option

from analytics.cli.arguments import DatasetFolder, Encoding, Format, OutputFormat, Workers
from analytics.cli.output import ShowAll, print_answer, print_tables

app = typer.Typer()

_CHOICE = "Kinds with commas, ladder (every bomb), any or played; not: before it gives all other moves."


@app.command("what-if")
def what_if(
    folder: DatasetFolder,
    first: Annotated[str, Argument(metavar="CHOICE", help=_CHOICE)],
    second: Annotated[str, Argument(metavar="CHOICE", help="The choice to compare it with.")],
    at: Annotated[str, Option("--at", metavar="CONDITION", help="SQL on the view `positions`.")],
    by: Annotated[
        list[str] | None, Option("--by", metavar="COLUMN", help="Split the answer by it. May be repeated.")
    ] = None,
    sample: Annotated[
        int | None, Option("--sample", metavar="N", help="Play only N of the turns. Default: all.")
    ] = None,
    bots: Annotated[
        str | None, Option("--bots", metavar="BOT,...", help="Who plays on. Default: the dataset's bots.")
    ] = None,
    seed: Annotated[int, Option("--seed", metavar="S", help="The same seed takes the same sample.")] = 0,
    encoding: Encoding = None,
    workers: Workers = None,
    everything: ShowAll = False,
    form: OutputFormat = Format.table,
) -> None:
    """Play stored turns on under two choices, and print what the first is worth against the second."""
    import analytics

    tables = analytics.what_if(
        folder,
        at,
        first,
        second,
        by=by or (),
        sample=sample,
        bots=bots,
        seed=seed,
        workers=workers,
        progress=True,
    )
    if form is Format.table:
        print_answer(tables.answer(everything))
    else:
        print_tables(tables, form)
