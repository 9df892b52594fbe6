"""The page that `--help` prints, in the current language.

Typer's own page has fixed English headings, and takes Chinese for half as wide as it is.
"""

import re
import shutil
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from simulator.language import say

_WIDEST_PAGE = 100
_WIDEST_NAME = 26
_INDENT = "  "
_UNBREAKABLE = re.compile(
    r"[（“]?(?:[\u4e00-\u9fff]|[^\s\u4e00-\u9fff（，。；：、）”]+)[，。；：、）”]*\s*|."
)
"""A word or a Chinese character, with the punctuation that must stay on its line."""


def help_page(command: Any, path: str) -> str:
    """Describe a Typer command or group. `path` is what is typed to call it, such as `paipu deal`."""
    width = min(max(shutil.get_terminal_size().columns, 60), _WIDEST_PAGE) - 1
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    options = [parameter for parameter in command.params if parameter not in arguments]
    commands = getattr(command, "commands", {})

    operands = say("COMMAND ...") if commands else " ".join(argument.metavar for argument in arguments)
    blocks = [say("Usage: {command} [OPTIONS] {operands}", command=path, operands=operands).rstrip()]
    for paragraph in paragraphs_of(command):
        blocks.append("\n".join(_INDENT + line for line in _wrapped(say(paragraph), width - len(_INDENT))))

    option_rows = [(_spelling(option), _meaning(option)) for option in options]
    sections = {
        say("Arguments:"): [(argument.metavar, say(argument.help)) for argument in arguments],
        say("Options:"): [*option_rows, ("--help", say("Show this help."))],
        say("Commands:"): [(name, say(paragraphs_of(one)[0])) for name, one in commands.items()],
    }
    blocks += [_section(heading, rows, width) for heading, rows in sections.items() if rows]
    return "\n\n".join(blocks)


def paragraphs_of(command: Any) -> list[str]:
    """The paragraphs of a command's docstring, each as one line."""
    return [" ".join(paragraph.split()) for paragraph in command.help.split("\n\n")]


def _spelling(option: Any) -> str:
    names = " / ".join([*option.opts, *option.secondary_opts])
    return names if option.is_flag else f"{names} {option.metavar}"


def _meaning(option: Any) -> str:
    text = say(option.help)
    if option.required:
        return say("{text} Required.", text=text)
    if option.default is None or option.is_flag:
        return text
    return say("{text} Default: {default}.", text=text, default=option.default)


def _section(heading: str, rows: Sequence[tuple[str, str]], width: int) -> str:
    """Names with their meanings beside them. A long name gets a line to itself."""
    name_width = min(max(len(name) for name, _ in rows), _WIDEST_NAME)
    lines = [heading]
    for name, meaning in rows:
        if len(name) > name_width:
            lines.append(_INDENT + name)
            name = ""
        for line in _wrapped(meaning, width - name_width - 2 * len(_INDENT)):
            lines.append(_INDENT + name.ljust(name_width) + _INDENT + line)
            name = ""
    return "\n".join(lines)


def _wrapped(text: str, width: int) -> list[str]:
    lines = [""]
    for piece in _UNBREAKABLE.findall(text):
        if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]
