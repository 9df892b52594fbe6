"""The arguments that several commands share."""

from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Option

from simulator.errors import InputError
from simulator.files.text import ENCODING
from simulator.language import Message


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def _assume_encoding(name: str | None) -> None:
    ENCODING.set(name)


# Exit statuses.
BAD_INPUT = 2
INTERRUPTED = 130

BOT_HELP = "A bot is random, greedy, heuristic, expert, coach, FILE.toml, FILE.npz, FILE.py:name or remote."

GameName = Annotated[str, Argument(metavar="GAME", help="guandan or paoyao.")]
DatasetFolder = Annotated[str, Argument(metavar="DIR", help="A dataset's folder or URL.")]
OutFolder = Annotated[str, Option("--out", metavar="DIR", help="The folder or URL to write the dataset to.")]
OutputFormat = Annotated[
    Format,
    Option("--format", metavar="table|csv|json", case_sensitive=False, help="How to print the result."),
]
DealLevel = Annotated[
    str | None, Option("--level", metavar="R", help="The level of independent Guandan deals. Default: drawn.")
]
Seed = Annotated[int, Option("--seed", metavar="S", help="The same seed gives the same rows.")]
Workers = Annotated[int | None, Option("--workers", metavar="K", help="Threads to use. Default: one a core.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]
RulesFile = Annotated[
    str | None,
    Option("--rules", metavar="FILE|PRESET", help="A TOML file of rule options, or botzone or njupt."),
]
RuleSettings = Annotated[
    list[str] | None, Option("--set", metavar="OPTION=VALUE", help="Set a rule option. May be repeated.")
]
Holdings = Annotated[
    list[str] | None,
    Option("--hold", metavar="SEAT=CARDS", help="Fix all or part of a seat's hand. May be repeated."),
]
Conditions = Annotated[
    list[str] | None,
    Option(
        "--where",
        metavar='"SEAT: CONDITION"',
        help="Deal only hands that meet an SQL condition on the columns of `hands`. May be repeated.",
    ),
]
Leader = Annotated[
    str | None, Option("--leader", metavar="SEAT", help="Who leads every independent deal. Default: drawn.")
]
MeasuresQuery = Annotated[
    str | None, Option("--query", metavar="SQL", help="Your own measures: select deal_id and some numbers.")
]
GroupColumns = Annotated[
    list[str] | None,
    Option("--by", metavar="COLUMN", help="Group by a column of the query. May be repeated."),
]
Encoding = Annotated[
    str | None,
    Option(
        "--encoding",
        metavar="NAME",
        help="Of the files to read. Default: detected.",
        callback=_assume_encoding,
    ),
]
Listen = Annotated[str, Option("--listen", metavar="HOST:PORT", help="Where `remote` waits for its clients.")]
TimeLimit = Annotated[
    float, Option("--time-limit", metavar="SECONDS", help="How long a remote client may take over a move.")
]


def assignments(flag: str, form: str, typed: list[str] | None) -> dict[str, str]:
    """Parse the NAME=VALUE pairs of a repeated flag. `form` is how the flag's help writes one."""
    pairs: dict[str, str] = {}
    for text in typed or []:
        name, equals, value = (part.strip() for part in text.replace("＝", "=").partition("="))
        if not equals:
            raise InputError(Message("{flag} takes {form}, not {text!r}", flag=flag, form=form, text=text))
        if name in pairs:
            raise InputError(Message("{flag} gives {name} twice", flag=flag, name=name))
        pairs[name] = value
    return pairs


def holdings(typed: list[str] | None) -> dict[str, str]:
    return assignments("--hold", "SEAT=CARDS", typed)


def rule_options(game: str, rules_file: str | None, settings: list[str] | None) -> dict[str, Any]:
    """Read the options of `--rules`, and put those of `--set` on top."""
    from simulator.games import game_named
    from simulator.rules.settings import options_of

    known = game_named(game)
    return options_of(known, rules_file) | options_of(known, assignments("--set", "OPTION=VALUE", settings))


def rule_options_for_records(
    files: list[str],
    game: str | None,
    rules_file: str | None,
    settings: list[str] | None,
    columns: str | None = None,
) -> dict[str, Any]:
    """Like `rule_options`, where the game may be named by the records in `files` and not by `--game`."""
    from simulator.records.reader import game_of_files

    # Only a rules file needs its game at once. Settings are checked as the records are read.
    named = game or (game_of_files(files, columns) if rules_file else None)
    if not named:
        return assignments("--set", "OPTION=VALUE", settings)
    return rule_options(named, rules_file, settings)


def given(**options: Any) -> dict[str, Any]:
    """The options that were typed, so that the others get the defaults of the function that is called."""
    return {name: value for name, value in options.items() if value is not None}
