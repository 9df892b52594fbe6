"""Words for people, in English or Chinese. The gettext catalogues in `locale/zh` hold the Chinese."""

import locale
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self

LANGUAGES = ("en", "zh")
CATALOGUES = Path(__file__).with_name("locale") / "zh"
_chosen: list[str] = []
"""The languages of the open `speaking` blocks, the innermost last."""


def language() -> str:
    """The current language: the one chosen by `speaking`, else by `PAIPU_LANG`, else by the locale."""
    if _chosen:
        return _chosen[-1]
    names = [os.environ.get(name) for name in ("PAIPU_LANG", "LC_ALL", "LC_MESSAGES", "LANG")]
    # Windows sets none of these.
    name = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
    return "zh" if language_code(name) == "zh" else "en"


def language_code(name: str) -> str:
    """The language in a locale's name: `zh` for zh_CN.UTF-8, and for Windows' "Chinese (Simplified)_China"."""
    code = re.split(r"[-_.@ ]", name.strip().lower())[0]
    return {"chinese": "zh", "中文": "zh", "english": "en"}.get(code, code)


@contextmanager
def speaking(name: str | None) -> Iterator[None]:
    """Use one of `LANGUAGES` in the whole process, threads included. None leaves it as it is."""
    _chosen.append(name or language())
    try:
        yield
    finally:
        _chosen.pop()


@cache
def _chinese() -> dict[str, str]:
    """The Chinese for each English template."""
    from babel.messages.pofile import read_po

    words = {}
    for path in sorted(CATALOGUES.glob("*.po")):
        with path.open("rb") as file:
            for entry in read_po(file):
                # Chinese has no plural, so the singular's entry serves every number.
                if entry.pluralizable and entry.string:
                    words[entry.id[0]] = entry.string[0]
                elif entry.id:  # The entry without one is the catalogue's header.
                    words[str(entry.id)] = str(entry.string)
    return words


def say(template: str, /, **values: Any) -> str:
    """Translate a template into the current language, and fill its blanks. A `Message` in one is translated too."""
    if language() == "zh":
        template = _chinese().get(template) or template
    translated = {name: said(value) for name, value in values.items() if isinstance(value, Message)}
    return template.format(**values | translated)


def say_count(singular: str, plural: str, n: int, /, **values: Any) -> str:
    """`say` the singular or the plural template, as suits the number `n`."""
    return say(singular if n == 1 or language() == "zh" else plural, n=n, **values)


class Message(str):
    """English text that can be said in any language later. As data, it stays English."""

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> Self:
        values = {name: _message_in(value) for name, value in values.items()}
        message = super().__new__(cls, template.format(**values))
        message.template = template
        message.values = values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.values


def said(text: object) -> str:
    """Translate a message, or an error that holds one, into the current language. Other text stays as it is."""
    text = _message_in(text)
    return say(text.template, **text.values) if isinstance(text, Message) else str(text)


def _message_in(value: object) -> object:
    """The message of an error that holds one. Anything else stays as it is."""
    if isinstance(value, BaseException) and len(value.args) == 1 and isinstance(value.args[0], Message):
        return value.args[0]
    return value
