"""The commands that judge cards, and show, check, export and import records."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from analytics.cli.arguments import (
    DatasetFolder,
    Encoding,
    Format,
    GameName,
    OutFolder,
    OutputFormat,
    RuleSettings,
    RulesFile,
    Seed,
    Workers,
    rule_options,
    rule_options_for_records,
)
from analytics.cli.output import note, print_rows
from simulator.files.safe_text import printable
from simulator.language import said, say, say_count

if TYPE_CHECKING:
    from simulator.referee.written import Findings

FAULTS_FOUND = 1

app = typer.Typer()


@app.command()
def judge(
    game: GameName,
    cards: Annotated[list[str], Argument(metavar="CARDS", help="Such as 'S7 C7 H2', '♠10 黑桃J' or 44A.")],
    over: Annotated[str | None, Option("--over", metavar="CARDS", help="The cards to beat.")] = None,
    level: Annotated[str | None, Option("--level", metavar="R", help="Guandan's level. Default: 2.")] = None,
    rules: RulesFile = None,
    settings: RuleSettings = None,
    encoding: Encoding = None,
    form: OutputFormat = Format.table,
) -> None:
    """Say what some cards are, and whether they beat others."""
    import simulator
    from analytics.viewer import words

    verdicts = simulator.judge(game, cards, over, level, rule_options(game, rules, settings))
    columns = ["kind", "rank", "size", "cards"]
    if over is not None:
        columns += ["over_kind", "over_rank", "over_cards", "beats", "reason"]
    rows = []
    for verdict in verdicts:
        play, rival = verdict.play, verdict.over
        row = [play.kind, play.rank, play.size, " ".join(play.cards)]
        if rival is not None:
            row += [rival.kind, rival.rank, " ".join(rival.cards), verdict.beats, verdict.reason]
        rows.append(row)
    if form is Format.table:
        print(*words.verdicts(verdicts, has_rival=over is not None), sep="\n")
    else:
        print_rows(columns, rows, form)


@app.command()
def show(
    folder: DatasetFolder,
    deal: Annotated[int, Option("--deal", metavar="ID", help="The deal_id.")],
    html: Annotated[
        str | None, Option("--html", metavar="FILE", help="Write a replay for a browser.")
    ] = None,
    advice: Annotated[bool, Option("--advice", help="Add what heuristic would play, and why.")] = False,
) -> None:
    """Print a deal trick by trick, or write its replay."""
    import analytics

    shown = analytics.show(folder, deal, advice=advice)
    if html is None:
        print(shown)
    else:
        shown.save(html)
        note(say("wrote the replay to {path}", path=html))


@app.command()
def verify(
    folder: DatasetFolder,
    sample: Annotated[
        int | None, Option("--sample", metavar="N", help="Check only N deals, with the referee.")
    ] = None,
    referee: Annotated[bool, Option("--referee", help="Have the referee replay every deal. Slow.")] = False,
    seed: Seed = 0,
    workers: Workers = None,
    form: OutputFormat = Format.table,
) -> None:
    """Check a dataset's files, and its deals against the rules."""
    import analytics

    found = analytics.verify(folder, sample=sample, seed=seed, referee=referee, workers=workers)
    _print_notes(found.notes)
    if found.refereed < found.deals:
        _print_notes([say("the engine checked every deal, and the referee {n:,} of them", n=found.refereed)])
    if found.results:
        _print_notes([say("results without their deals, which are checked too: {n:,}", n=found.results)])
    faults = say("no faults") if found.ok else say_count("{n:,} fault", "{n:,} faults", found.fault_count)
    summary = say(
        "checked {files}, {deals}, {turns} and {matches}: {faults}",
        files=say_count("{n:,} file", "{n:,} files", found.files),
        deals=say_count("{n:,} deal", "{n:,} deals", found.deals),
        turns=say_count("{n:,} turn", "{n:,} turns", found.turns),
        matches=say_count("{n:,} match", "{n:,} matches", found.matches),
        faults=faults,
    )
    _print_faults(summary, found, form)


@app.command()
def export(
    folder: DatasetFolder,
    out: Annotated[
        str, Option("--out", metavar="FILE", help="A text record, unless it ends in .csv or .xlsx.")
    ],
    deal: Annotated[int | None, Option("--deal", metavar="ID", help="Only this deal.")] = None,
    workers: Workers = None,
) -> None:
    """Write a dataset's deals as a text record, CSV or a workbook."""
    import analytics

    count = analytics.export(folder, out, deal=deal, workers=workers)
    note(say_count("wrote {n:,} deal to {out}", "wrote {n:,} deals to {out}", count, out=out))


@app.command("import")
def import_records(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Text records, CSV, .xlsx, logs or zips.")],
    out: OutFolder,
    game: Annotated[str | None, Option("--game", metavar="GAME", help="For files that do not say.")] = None,
    columns: Annotated[
        list[str] | None,
        Option("--columns", metavar="HEADING=NAME,...", help="What a sheet's own headings mean."),
    ] = None,
    rules: RulesFile = None,
    settings: RuleSettings = None,
    encoding: Encoding = None,
    workers: Workers = None,
    form: OutputFormat = Format.table,
) -> None:
    """Make a dataset from records of games. Deals that break a rule are set aside."""
    import simulator

    named = ",".join(columns) if columns else None
    options = rule_options_for_records(files, game, rules, settings, named)
    report = simulator.import_records(files, out, game=game, rules=options, columns=named, workers=workers)
    remarks = {
        say("deals left out as repeats of earlier ones"): report.repeats,
        say("deals that stop before their end, and so have no result"): report.unfinished,
        say("deals that give only some of the hands"): report.partly_known,
        say(
            "matches whose winner is not known, as they stop early or lack a deal (their deals still count)"
        ): report.open_matches,
        say(
            "matches taken to begin with a deal numbered above 1 (if not so, give its deal_no)"
        ): report.late_starts,
        say("deals and matches given a new number, as theirs was taken or out of order"): report.renumbered,
        say("plays whose wilds were not declared, given the highest reading that fits"): report.undeclared,
    }
    _print_notes(
        report.notes + [say("{remark}: {n:,}", remark=remark, n=n) for remark, n in remarks.items() if n]
    )
    summary = say("imported nothing")
    if report.deals:
        summary = say_count(
            "imported {n:,} deal into {out}", "imported {n:,} deals into {out}", report.deals, out=out
        )
    if report.results:
        results = say_count(
            "{n:,} result without its deals", "{n:,} results without their deals", report.results
        )
        summary = (
            say("{imported}, and {results}", imported=summary, results=results)
            if report.deals
            else say("imported {results} into {out}", results=results, out=out)
        )
    if not report.ok:
        summary = say("{imported}; set aside {n:,}", imported=summary, n=report.fault_count)
    _print_faults(summary, report, form)


def _print_notes(texts: list[str]) -> None:
    for text in texts:
        note(say("note: {text}", text=text))


def _print_faults(summary: str, found: "Findings", form: Format) -> None:
    """Print the faults as the command's result, then the summary. Exit with status 1 if there are any."""
    faults = found.faults
    if form is Format.table:
        for fault in faults:  # Not as columns, since reasons are long.
            print(printable(said(fault.message())))
        print(printable(summary))
    else:
        columns = ["file", "line", "deal", "turn", "rule", "reason"]
        print_rows(columns, ([getattr(fault, name) for name in columns] for fault in faults), form)
        note(summary)
    if found.fault_count > len(faults):
        _print_notes([say("only the first {n:,} faults are listed", n=len(faults))])
    if not found.ok:
        raise typer.Exit(FAULTS_FOUND)
