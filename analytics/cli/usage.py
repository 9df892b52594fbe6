"""Typer's commands, with their help and their usage errors in the user's language."""

from collections.abc import Sequence
from enum import Enum
from typing import Annotated, Any, get_args, get_type_hints

import typer
from typer.core import TyperCommand, TyperGroup

from simulator.errors import InputError, unknown
from simulator.language import LANGUAGES, Message, language_code

_LANGUAGE_OPTION = typer.Option(
    "--lang",
    metavar="en|zh",
    help="The language of words for people. Default: PAIPU_LANG, or the locale's.",
    expose_value=False,
)


def language_named_in(arguments: Sequence[str]) -> str | None:
    """The language of the last `--lang` on a command line.

    It is found before the line is parsed, since the help and the parser's own errors need it.
    """
    typed = None
    for index, argument in enumerate(arguments):
        if argument == "--":
            break
        if argument.startswith("--lang="):
            typed = argument.removeprefix("--lang=")
        elif index > 0 and arguments[index - 1] == "--lang":
            typed = argument
    if typed is None:
        return None
    if language_code(typed) not in LANGUAGES:
        raise unknown(Message("language"), typed, LANGUAGES)
    return language_code(typed)


class _Translated:
    """What a command and the group of commands have in common."""

    def get_help(self, ctx: Any) -> str:
        from analytics.cli.help import help_page

        return help_page(self, ctx.command_path)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)  # type: ignore[misc]
        except typer.BadParameter as error:
            raise _parameter_error(self, error) from None
        except typer.TyperException as error:
            if not hasattr(error, "option_name"):
                raise
            raise _option_error(self, error.option_name) from None


class Command(_Translated, TyperCommand):
    allow_extra_args = True  # They are refused below, and not in Typer's words.

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if extra := super().parse_args(ctx, args):
            raise InputError(
                Message(
                    "too many arguments: {extra}; put quotes around text that has spaces",
                    extra=" ".join(extra),
                )
            )
        return []


class CommandGroup(_Translated, TyperGroup):
    """It gives itself and each of its commands the option `--lang`."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # Typer makes options only from the parameters of a function.
        maker = typer.Typer(add_completion=False)

        @maker.command()
        def with_option(lang: Annotated[str | None, _LANGUAGE_OPTION] = None) -> None: ...

        options = typer.main.get_command(maker).params
        for command in (self, *self.commands.values()):
            command.params.extend(options)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands:
            raise unknown(Message("command"), args[0], self.commands)
        return super().resolve_command(ctx, args)


def _option_error(command: Any, typed: str) -> InputError:
    """The error for an option that is unknown, lacks its value, or has one that it does not take."""
    options = {
        name: parameter
        for parameter in command.params
        for name in (*parameter.opts, *parameter.secondary_opts)
        if name.startswith("--")
    }
    if typed in options and not options[typed].is_flag:
        return InputError(Message("{option} needs a value", option=typed))
    if typed in (*options, "--help"):
        return InputError(Message("{option} takes no value", option=typed))
    return unknown(Message("command option"), typed, [*options, "--help"])


def _parameter_error(command: Any, error: Any) -> InputError:
    """The error for an argument or an option that is missing, or whose value is of the wrong type."""
    parameter = error.param
    name = parameter.opts[0] if parameter.param_type_name == "option" else parameter.metavar
    if not error.message:
        return InputError(Message("{name} is missing; --help says what it is", name=name))
    hint = get_type_hints(command.callback)[parameter.name]
    if isinstance(hint, type) and issubclass(hint, Enum):
        return InputError(Message("{option} must be one of {choices}", option=name, choices=", ".join(hint)))
    if int in (hint, *get_args(hint)):
        return InputError(Message("{option} takes a whole number", option=name))
    return InputError(Message("{option} takes a number", option=name))
