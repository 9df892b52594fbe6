"""The command `sweep`."""

import io
from typing import Annotated

import typer
from typer import Option

from analytics.cli import arguments as shared
from analytics.cli.arguments import Format, assignments, holdings, rule_options
from analytics.cli.output import ShowAll, note, print_answer, print_tables
from simulator.errors import InputError
from simulator.language import Message, say

app = typer.Typer()


@app.command()
def sweep(
    game: shared.GameName,
    vary: Annotated[
        list[str],
        Option(
            "--vary",
            metavar="OPTION=VALUE,VALUE...",
            help="A rule option or `bots`, and its values. Join two teams' bots with +. May be repeated.",
        ),
    ],
    out: Annotated[
        str, Option("--out", metavar="DIR", help="The folder or URL for the cells and the chart.")
    ],
    deals: Annotated[
        int | None, Option("--deals", metavar="N", help="Play N independent deals in each cell.")
    ] = None,
    matches: Annotated[
        int | None, Option("--matches", metavar="N", help="Play N whole matches in each cell.")
    ] = None,
    query: shared.MeasuresQuery = None,
    by: shared.GroupColumns = None,
    charted: Annotated[
        list[str] | None,
        Option("--chart", metavar="MEASURE", help="What to draw. May be repeated. Default: what moves most."),
    ] = None,
    tables_file: Annotated[
        str | None, Option("--save", metavar="FILE", help="Also save the tables to a .xlsx or .csv file.")
    ] = None,
    bots: Annotated[
        str | None,
        Option("--bots", metavar="BOT,...", help="Who plays, as in `simulate`. Default: heuristic."),
    ] = None,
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
    everything: ShowAll = False,
    form: shared.OutputFormat = Format.table,
) -> None:
    """Play every combination of some rule options or bots, and say what matters.

    Each combination is a cell, which gets the same cards and is kept as a dataset. The same command resumes, and
    more values or a larger count extend the sweep.
    """
    import analytics
    from analytics.cli.queries import TABLES_ENDINGS, checked_ending, save_tables
    from analytics.sweep_folder import CHART
    from simulator.dataset.folder import Folder
    from simulator.schema.options import plain_name

    varied = assignments("--vary", "OPTION=VALUE,VALUE...", vary)
    fixed = assignments("--set", "OPTION=VALUE", settings)
    if both := set(map(plain_name, varied)) & set(map(plain_name, fixed)):
        raise InputError(Message("{option} is both set and varied; do one or the other", option=min(both)))
    if tables_file is not None:
        checked_ending(tables_file, TABLES_ENDINGS)
    found = analytics.sweep(
        game,
        varied,
        out=out,
        deals=deals,
        matches=matches,
        query=query,
        by=by or (),
        chart=charted or (),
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
    )
    figure = found.plot()
    if form is Format.table:
        print_answer(found.answer(everything), has_more=not everything)
    else:
        print_tables(found, form)
    if tables_file is not None:
        save_tables(found, tables_file)
    for text in found.notes:
        note(text)
    image = io.BytesIO()
    figure.savefig(image, format="png")
    Folder(out).write(CHART, image.getvalue())
    note(say("The cells and the chart {chart} are in {out}", chart=CHART, out=out))
