"""The commands that answer questions: demo, sql, odds, study, compare, report, notebooks and bench."""

from contextlib import nullcontext
from typing import Annotated

import typer
from typer import Argument, Option

from analytics.cli.arguments import (
    DatasetFolder,
    Encoding,
    Format,
    GameName,
    GroupColumns,
    MeasuresQuery,
    OutputFormat,
    Workers,
)
from analytics.cli.output import ShowAll, note, print_answer, print_rows, print_tables
from analytics.stats.samples import DEFAULT_SAMPLE
from simulator.language import say

app = typer.Typer()

Sample = Annotated[int, Option("--sample", metavar="N", help="Deals to play again for each what-if.")]
SampleSeed = Annotated[int, Option("--seed", metavar="S", help="The same seed takes the same sample.")]
TablesFile = Annotated[str | None, Option("--out", metavar="FILE", help="Save to a .xlsx or .csv file.")]
ReplayBots = Annotated[
    str | None,
    Option("--bots", metavar="BOT,...", help="Who plays the replays. Default: the dataset's bots."),
]


@app.command()
def demo(
    out: Annotated[str, Option("--out", metavar="DIR", help="The folder to write to.")] = "data/demo",
    deals: Annotated[
        int, Option("--deals", metavar="N", help="The fewest deals to play of each game.")
    ] = 100_000,
    workers: Workers = None,
    everything: ShowAll = False,
    form: OutputFormat = Format.table,
) -> None:
    """Deal and play both games, then print and plot first answers."""
    from analytics.tools.demo import HEADLINES, demo, demo_answer

    studies = demo(out, deals=deals, workers=workers, progress=True)
    if form is Format.table:
        print_answer(demo_answer(studies, everything), has_more=not everything)
    else:
        print_tables({f"{name}-{t}": studies[name][t] for name in HEADLINES for t in HEADLINES[name]}, form)
    note(say("The datasets, the plots and the reports guandan.html and paoyao.html are in {out}", out=out))


@app.command()
def sql(
    folders: Annotated[list[str], Argument(metavar="DIR...", help="One or more datasets of one game.")],
    query: Annotated[str, Argument(metavar="QUERY", help="DuckDB SQL over the dataset's views.")],
    out: Annotated[
        str | None, Option("--out", metavar="FILE", help="Save to a .xlsx, .csv or .parquet file.")
    ] = None,
    workers: Workers = None,
    form: OutputFormat = Format.table,
) -> None:
    """Run a query on a dataset."""
    import analytics
    from analytics.cli.queries import rows_of, save_result

    with analytics.open(folders, workers=workers) as run, run.querying():
        result = run.sql(query)
        if result is None:
            note(say("The statement was carried out, and gives no rows."))
        elif out is not None:
            save_result(result, out)
        else:
            print_rows(result.columns, rows_of(result), form)


@app.command()
def odds(
    game: GameName,
    level: Annotated[str | None, Option("--level", metavar="R", help="Guandan's level. Default: 2.")] = None,
    everything: ShowAll = False,
    form: OutputFormat = Format.table,
) -> None:
    """Print the exact odds of a hand, by counting."""
    import analytics

    tables = analytics.odds(game, level)
    if form is Format.table:
        print_answer(tables.answer(everything), has_more=not everything)
    else:
        print_tables(tables, form)


@app.command()
def study(
    name: Annotated[
        str,
        Argument(
            metavar="NAME", help="bombs, tribute, snow, hands, luck, lore, mistakes, fairness or players."
        ),
    ],
    folder: DatasetFolder,
    more: Annotated[
        list[str] | None, Argument(metavar="[DIR...]", help="More datasets of the game, for players.")
    ] = None,
    sample: Sample = DEFAULT_SAMPLE,
    bots: ReplayBots = None,
    encoding: Encoding = None,
    seed: SampleSeed = 0,
    workers: Workers = None,
    sayings: Annotated[
        str | None, Option("--sayings", metavar="FILE.toml", help="Sayings of your own, for lore.")
    ] = None,
    player: Annotated[
        str | None, Option("--player", metavar="NAME", help="One bot or person, for mistakes. Default: all.")
    ] = None,
    out: TablesFile = None,
    everything: ShowAll = False,
    form: OutputFormat = Format.table,
) -> None:
    """Print a study's answers, each with its 95% interval."""
    from analytics.cli.queries import TABLES_ENDINGS, checked_ending, save_tables
    from analytics.dataset import Dataset
    from analytics.studies import api

    if out is not None:
        checked_ending(out, TABLES_ENDINGS)
    with Dataset([folder, *more], workers=workers) if more else nullcontext(folder) as run:
        found = api.study(
            name,
            run,
            sample=sample,
            bots=bots,
            seed=seed,
            workers=workers,
            sayings=sayings,
            player=player,
            progress=True,
        )
    if out is not None:
        save_tables(found, out)
    elif form is Format.table:
        print_answer(found.answer(everything), has_more=not everything)
    else:
        print_tables(found, form)
    for text in found.notes:
        note(text)


@app.command()
def compare(
    first: Annotated[str, Argument(metavar="DIR", help="The first dataset.")],
    second: Annotated[str, Argument(metavar="DIR", help="The second, which is taken from the first.")],
    query: MeasuresQuery = None,
    by: GroupColumns = None,
    workers: Workers = None,
    out: TablesFile = None,
    everything: ShowAll = False,
    form: OutputFormat = Format.table,
) -> None:
    """Put two datasets side by side, paired where they share their cards."""
    import analytics
    from analytics.cli.queries import TABLES_ENDINGS, checked_ending, save_tables

    if out is not None:
        checked_ending(out, TABLES_ENDINGS)
    tables = analytics.side_by_side(first, second, query, by or (), workers=workers)
    if out is not None:
        save_tables(tables, out)
    elif form is Format.table:
        print_answer(tables.answer(everything))
    else:
        print_tables({name: table for name, table in tables.items() if name != "notes"}, form)
    for text in tables.notes:
        note(text)


@app.command()
def report(
    folder: DatasetFolder,
    out: Annotated[str, Option("--out", metavar="FILE.html", help="The page to write.")],
    sample: Sample = DEFAULT_SAMPLE,
    bots: ReplayBots = None,
    encoding: Encoding = None,
    seed: SampleSeed = 0,
    workers: Workers = None,
) -> None:
    """Write the studies that fit a dataset as one HTML page."""
    from analytics.dataset import opened
    from analytics.reports import page

    with opened(folder, workers) as dataset:
        studies = page.report(dataset, out, sample=sample, bots=bots, seed=seed, workers=workers)
        is_club = page.is_clubs(dataset)
    for text in dict.fromkeys(text for found in studies.values() for text in page.notes_for(found, is_club)):
        note(text)
    note(say("The report is in {out}", out=out))


@app.command()
def notebooks(
    out: Annotated[str, Option("--out", metavar="DIR", help="The folder to copy them to.")] = "notebooks",
) -> None:
    """Copy the notebooks into a folder, to read and run with Jupyter."""
    from analytics.tools.notebooks import copy_notebooks
    from simulator.files.safe_text import printable

    for path in copy_notebooks(out):
        print(printable(str(path)))
    note(say("Open them with: jupyter lab {out}", out=out))


@app.command()
def bench(
    seconds: Annotated[
        float, Option("--seconds", metavar="S", help="Roughly how long to time each thing.")
    ] = 6,
    form: OutputFormat = Format.table,
) -> None:
    """Measure speed against OpenSpiel and NumPy."""
    import analytics

    print_tables(analytics.bench(seconds=seconds), form)
