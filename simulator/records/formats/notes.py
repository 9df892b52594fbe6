"""The notes of an import: what it passes over or assumes, so that every line of a file is accounted for."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Protocol

from simulator.cards.names import in_turn, listed
from simulator.errors import InputError
from simulator.language import Message

_MOST_NOTES = 1000
_LINES_LISTED = 50


class Note(Protocol):
    """Adds a note about the file that is being read, or about one of its lines."""

    def __call__(self, text: str, line: int | None = None) -> None: ...


def no_note(text: str, line: int | None = None) -> None:
    """A `Note` for a caller that wants only the deals."""


def unknown_word(what: str, typed: str, choices: Sequence[str]) -> InputError:
    """The error for an unknown word: `what` says so, and this adds the `choices` and the likeliest of them."""
    if close := get_close_matches(typed, choices, n=1):
        what = Message("{what} (did you mean {name}?)", what=what, name=close[0])
    return InputError(Message("{what}; choose from {names}", what=what, names=listed(choices)))


def at_line(what: str, line: int | None, file: str | None = None) -> str:
    """A message with its file and line in front."""
    place = [file] if file else []
    if line is not None:
        place.append(Message("line {number}", number=line))
    return Message("{where}: {what}", where=in_turn(place), what=what)


class Notes:
    """All the notes of an import. The same text on several lines of a file makes one note."""

    def __init__(self) -> None:
        self._lines: dict[tuple[str, str], list[int]] = {}
        """The first lines of each file and text."""
        self._line_counts: Counter[tuple[str, str]] = Counter()
        self._has_overflowed = False

    def add(self, file: str, text: str, line: int | None = None) -> None:
        if (file, text) not in self._lines and len(self._lines) == _MOST_NOTES:
            self._has_overflowed = True
            return
        lines = self._lines.setdefault((file, text), [])
        if line is not None and line not in lines:
            self._line_counts[file, text] += 1
            if len(lines) < _LINES_LISTED:
                lines.append(line)

    def texts(self) -> list[str]:
        """Each note with its file and lines, in the order in which they were first added."""
        texts = [self._text(file, text) for file, text in self._lines]
        if self._has_overflowed:
            texts.append(Message("only the first {n:,} notes are listed", n=_MOST_NOTES))
        return texts

    def _text(self, file: str, text: str) -> str:
        lines = self._lines[file, text]
        count = self._line_counts[file, text]
        if count < 2:
            return at_line(text, lines[0] if lines else None, file)
        numbers = listed(map(str, lines))
        if count > len(lines):
            where = Message("lines {numbers} and {more:,} more", numbers=numbers, more=count - len(lines))
        else:
            where = Message("lines {numbers}", numbers=numbers)
        return Message("{where}: {what}", where=in_turn([file, where]), what=text)
