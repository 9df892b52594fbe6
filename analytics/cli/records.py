"""The commands that judge cards, and show, check, export and import records."""

from typing import Annotated

import typer
from typer import Argument, Option

from analytics.cli.arguments import Format, GameName, OutputFormat, RuleSettings, RulesFile, rule_options
from analytics.cli.output import print_rows

app = typer.Typer()


@app.command()
def judge(
    game: GameName,
    cards: Annotated[list[str], Argument(metavar="CARDS", help="Such as 'S7 C7 H2', '♠10 黑桃J' or 44A.")],
    over: Annotated[str | None, Option("--over", metavar="CARDS", help="The cards to beat.")] = None,
    level: Annotated[str | None, Option("--level", metavar="R", help="Guandan's level. Default: 2.")] = None,
    rules: RulesFile = None,
    settings: RuleSettings = None,
    form: OutputFormat = Format.table,
) -> None:
    """Say what some cards are, and whether they beat others."""
    import simulator

    verdicts = simulator.judge(game, cards, over, level, rule_options(game, rules, settings))
    columns = ["kind", "rank", "size", "cards"]
    rows = [[v.play.kind, v.play.rank, v.play.size, " ".join(v.play.cards)] for v in verdicts]
    if over is not None:
        columns += ["over_kind", "over_rank", "over_cards", "beats", "reason"]
        for row, v in zip(rows, verdicts, strict=True):
            row += [v.over.kind, v.over.rank, " ".join(v.over.cards), v.beats, v.reason]
    if not verdicts and form is Format.table:
        print("These cards are no combination" + ("." if over is None else ", so they beat nothing."))
    else:
        print_rows(columns, rows, form)
