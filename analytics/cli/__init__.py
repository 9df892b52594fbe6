"""The `paipu` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import glob
import logging
import os
import sys
import warnings
from contextlib import ExitStack, redirect_stdout
from typing import Annotated

import typer

import analytics
from analytics.cli import bots, coach, records, runs, studies, sweeps, training, what_if
from analytics.cli.arguments import BAD_INPUT, INTERRUPTED
from analytics.cli.output import PipeAwareStream, note, tolerate_encoding
from analytics.cli.usage import Command, CommandGroup, language_named_in
from simulator.errors import InputError, cause_of
from simulator.files.text import ENCODING
from simulator.language import said, say, speaking

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""At Python's default, a quarter of a short command goes on searching the libraries that it imports for garbage."""

app = typer.Typer(
    name="paipu",
    cls=CommandGroup,
    help="Simulate, store and study games of Guandan (掼蛋) and Paoyao (刨幺).",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (runs, sweeps, studies, what_if, bots, training, coach, records):
    for declared in group.app.registered_commands:
        declared.cls = Command
    app.add_typer(group.app)


@app.callback(invoke_without_command=True)
def _before_any_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"paipu {analytics.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def run(arguments: list[str]) -> int:
    """Carry out a command line, and return its exit status."""
    notes = logging.StreamHandler(sys.stderr)
    log = logging.getLogger("paipu")
    with ExitStack() as stack:
        log.addHandler(notes)
        stack.callback(log.removeHandler, notes)
        stack.callback(ENCODING.set, None)
        stack.enter_context(redirect_stdout(PipeAwareStream(sys.stdout)))
        stack.enter_context(warnings.catch_warnings())
        warnings.showwarning = lambda message, *rest, **more: note(say("warning: {text}", text=said(message)))
        try:
            stack.enter_context(speaking(language_named_in(arguments)))
            command = typer.main.get_command(app)
            # Not `app()`, which would swallow Ctrl-C and its advice on how to go on.
            command.invoke(stack.enter_context(command.make_context("paipu", list(arguments))))
            sys.stdout.flush()  # At exit, a closed pipe would give a traceback.
            return 0
        except typer.Exit as leaving:
            return leaving.exit_code
        except KeyboardInterrupt as interruption:
            note(" ".join([say("Interrupted."), *map(said, getattr(interruption, "__notes__", []))]))
            return INTERRUPTED
        except BrokenPipeError:
            # The reader has all it wants, as `head` does.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        except typer.TyperException as error:
            note(say("error: {text}", text=error.format_message()))
        except (InputError, OSError) as error:
            note(say("error: {text}", text=_described(error)))
        return BAD_INPUT


def _described(error: InputError | OSError) -> str:
    """An error's cause, the file that it is about and its advice, in the current language."""
    text = said(cause_of(error))
    if file := getattr(error, "filename2", None) or getattr(error, "filename", None):
        text = say("{cause}: {file}", cause=text, file=file)
    for advice in getattr(error, "__notes__", []):
        text = say("{error}. {advice}", error=text, advice=advice)
    return text


def _expanded(argument: str) -> list[str]:
    """The paths that `*` and `?` match, as Windows' shells leave that to the program. Other text stays as it is.

    Typer's own expansion would also replace the `%NAME%` in a query's `like` pattern.
    """
    if os.path.exists(argument) or not {"*", "?"} & set(argument):
        return [argument]
    return sorted(glob.glob(os.path.expanduser(argument).replace("[", "[[]"))) or [argument]


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Skips the slow garbage collections that Python makes as it exits.
    tolerate_encoding(sys.stdout)
    status = run([word for typed in sys.argv[1:] for word in _expanded(typed)])
    if status == INTERRUPTED:
        # All is saved, and a normal exit would wait for any bot that is still thinking.
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)
