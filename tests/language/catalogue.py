"""Compares the sentences in the source with the Chinese catalogues.

Run it to list the entries that are missing or unused, and the plain strings that need a `Message`. Arguments narrow
the lists to the files whose paths contain one of them.
"""

import ast
import functools
import json
import re
import sys
from pathlib import Path
from string import Formatter

import typer
from babel.messages.pofile import read_po

import analytics
import simulator
from analytics.cli import app
from analytics.cli.help import paragraphs_of
from analytics.studies.registry import STUDIES
from simulator.bots.kinds import KINDS
from simulator.games import GAMES
from simulator.language import CATALOGUES
from tests.language.plain_text import TRANSLATORS, Search, callee

ROOT = Path(__file__).parents[2]

_OTHER_TYPED_NAMES = (
    *("view", "moves", "ranked"),  # the arguments of a numba bot
    *("zero", "won", "played"),
    *("none", "bots", "arm"),  # a value, an option and a column of a sweep
    *("date", "event", "note", "site", "deal", "game", "match", "rules"),  # the tags of a record
    *("first", "second", "third", "last", "loser"),  # the columns of a score sheet
)
_SAID_IN_A_PAGE = re.compile(r"""\b(?:say|say_count)\(\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")


@functools.cache
def sources():
    """The packages' Python files and pages by path: a syntax tree, or a page's text."""
    found = {}
    for package in ("simulator", "analytics"):
        for path in sorted((ROOT / package).rglob("*")):
            name = path.relative_to(ROOT).as_posix()
            if path.suffix == ".py":
                found[name] = ast.parse(path.read_bytes())
            elif path.suffix in (".html", ".jinja"):
                found[name] = path.read_text(encoding="utf-8")
    return found


def _templates(source):
    if isinstance(source, str):
        return map(ast.literal_eval, _SAID_IN_A_PAGE.findall(source))
    calls = (node for node in ast.walk(source) if isinstance(node, ast.Call) and callee(node) in TRANSLATORS)
    return [call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)]


@functools.cache
def sentences():
    """Each template in the source, with a file that has it. A plural goes by its singular."""
    found = {}
    for file, source in sources().items():
        found |= dict.fromkeys(_templates(source), file)
    return found | dict.fromkeys(_help_texts(), "analytics/cli (help)")


def _help_texts():
    group = typer.main.get_command(app)
    for command in (group, *group.commands.values()):
        yield from paragraphs_of(command)
        yield from (parameter.help for parameter in command.params)


def plain_strings():
    """The English that reaches users without a template."""
    trees = {file: source for file, source in sources().items() if not isinstance(source, str)}
    return sorted(Search(trees, _typed_names()).findings)


def _typed_names():
    """The names that users type in any language: of functions, games, bots, studies, views, columns and more."""
    names = {*simulator.__all__, *analytics.__all__, *KINDS, *STUDIES, *_OTHER_TYPED_NAMES}
    for game in GAMES:
        names.add(game.name)
        for view, table in game.tables.items():
            names |= {view, *(column.name for column in table.columns)}
    return names


def entries():
    """(catalogue, English, Chinese) for each entry."""
    for path in sorted(CATALOGUES.glob("*.po")):
        with path.open("rb") as file:
            for entry in read_po(file, abort_invalid=True):
                if entry.pluralizable:
                    yield path.name, entry.id[0], entry.string[0]
                elif entry.id:
                    yield path.name, entry.id, entry.string


def missing():
    translated = {english for _, english, chinese in entries() if chinese}
    return {sentence: file for sentence, file in sentences().items() if sentence not in translated}


def unused():
    in_use = sentences()
    return [(name, english) for name, english, _ in entries() if english not in in_use]


def blanks(template):
    return {field for _, field, _, _ in Formatter().parse(template) if field}


def main(parts):
    def is_wanted(file):
        return not parts or any(part in file for part in parts)

    for sentence, file in missing().items():
        if is_wanted(file):
            print(f'#: {file}\nmsgid {json.dumps(sentence, ensure_ascii=False)}\nmsgstr ""\n')
    for name, english in unused():
        print(f"# unused in {name}: {english}")
    for file, line, text in plain_strings():
        if is_wanted(file):
            print(f"# plain string at {file}:{line}: {text}")


if __name__ == "__main__":
    main(sys.argv[1:])
