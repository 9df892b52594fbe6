"""Reading the text record, which docs/records.md describes: tags in brackets, then hands, tribute and turns."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from simulator.errors import InputError
from simulator.games import Game
from simulator.language import Message
from simulator.records.formats.deal_builder import EXPORT_COMMENT, DealBuilder
from simulator.records.formats.digits import unless_counted_from_one
from simulator.records.formats.items import TypedDeal, items_of
from simulator.records.formats.notes import Note, no_note
from simulator.records.formats.tags import TAGS, TagPlacer, tag_name
from simulator.referee.written import Fault

_BRACKETS = ("[", "［", "【")
_TAG = re.compile(
    r"""[\[［【]\s*+(?P<name>[^\W\d]\w*+(?:-\w++)*+)[\s:：=＝]*+
    (?:(?P<quoted>"(?:[^"\\]|\\.)*+"|“[^”]*+”)\s*+|(?P<bare>[^\[\]］】]*+))[\]］】]\s*+""",
    re.VERBOSE,
)
_ONE_LETTER_TAG = re.compile(r"\s*\[[A-Za-z]\b")


def is_tag(line: str) -> bool:
    """Whether a line starts with tags of which one is ours."""
    names = [name for name, _ in _split_off_tags(line)[0]]
    # A log's `[W 10:00]` is a warning, not West.
    return not TAGS.isdisjoint(names[1:] if _ONE_LETTER_TAG.match(line) else names)


def read(lines: Iterable[tuple[int, str]], game: Game | None) -> Iterator[TypedDeal | Fault]:
    """The deals of numbered lines, with their hands and moves."""
    for record in unless_counted_from_one(read_unparsed(lines, game, no_note)):
        if isinstance(record, TypedDeal):
            record.parse()
        yield record


def read_unparsed(
    lines: Iterable[tuple[int, str]], game: Game | None, note: Note
) -> Iterator[TypedDeal | Fault]:
    """The deals of numbered lines, with their hands and moves still unparsed."""
    builder = DealBuilder(game)
    placer = TagPlacer(builder, note)
    for number, line in _without_title(iter(lines), note):
        tags, rest = _split_off_tags(line)
        if rest.startswith("```"):
            note(Message("a code fence is not read"), number)
            rest = "#"
        items = rest and items_of(rest)
        if tags or items:
            placer.take_line(number, tags, has_items=bool(items))
        elif not rest:
            placer.take_empty_line()
        elif rest.startswith(EXPORT_COMMENT):
            builder.is_export = True
        if rest.startswith(_BRACKETS):
            with builder.at(number):
                raise InputError(
                    Message('a tag is written [name value], or [name "value"] if the value holds a bracket')
                )
        elif items:
            builder.add_items(number, items)
        if tags:
            yield from builder.take_finished()
    placer.flush()
    builder.close_deal()
    yield from builder.take_finished()


def _without_title(lines: Iterator[tuple[int, str]], note: Note) -> Iterator[tuple[int, str]]:
    """Drop the lines above a first tag that names the format or the game, since no deal can stand there."""
    above: list[tuple[int, str]] = []
    for number, line in lines:
        tags = _split_off_tags(line)[0]
        if tags and tags[0][0] in ("paipu", "game"):
            for title_number, title in above:
                if title.partition("#")[0].strip():
                    note(Message("a title above the record is not read"), title_number)
            above = []
        above.append((number, line))
        if tags:
            break
    return chain(above, lines)


def _split_off_tags(line: str) -> tuple[list[tuple[str, str]], str]:
    """The names and values of the tags at the start of a line, and the rest of it."""
    tags = []
    rest = line.strip().lstrip("\ufeff")
    while rest.startswith(_BRACKETS) and (tag := _TAG.match(rest)):
        value = _unquoted(tag["quoted"]) if tag["quoted"] else tag["bare"].strip()
        tags.append((tag_name(tag["name"]), value))
        rest = rest[tag.end() :]
    return tags, rest


def _unquoted(quoted: str) -> str:
    try:
        return json.loads(quoted)
    except ValueError:
        return quoted[1:-1]
