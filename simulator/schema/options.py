"""Rule options: how a game declares them, and how they are read from users."""

import math
import os
import unicodedata
from collections.abc import Mapping
from dataclasses import Field, asdict, dataclass, field, fields
from typing import Any, ClassVar, Self

from simulator.cards import PLAIN_RANKS
from simulator.errors import InputError, unknown
from simulator.language import Message

RulesLike = Mapping[str, Any] | str | os.PathLike[str] | None
"""Options by name, the name of a preset, or the path of a rules file."""

_PACKETS = (1, 3, 9, 27)
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def choice(*values: str) -> Any:
    """An option that takes one of `values`, the first by default."""
    return field(default=values[0], metadata={"choices": values})


def level_below_a() -> Any:
    """An option that takes a level from 2, the default, to K."""
    return field(default="2", metadata={"choices": tuple(PLAIN_RANKS[:-1]), "level": True})


def number(
    default: float | None, least: float, most: float, *, whole: bool = True, no_limit: int | None = None
) -> Any:
    """A numeric option. With a default of None it may be left unset. `no_limit` is the value that lifts the limit."""
    return field(default=default, metadata={"range": (least, most), "whole": whole, "no_limit": no_limit})


@dataclass(frozen=True)
class Rules:
    """The options of both games, and the base of each game's own. Values are checked, and may be given as text."""

    riffles: int | None = number(None, 0, 100)
    deal_packet: int = number(1, 1, 27)

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """The options of other platforms, by their names."""

    def __post_init__(self) -> None:
        for option in fields(self):
            object.__setattr__(self, option.name, _checked(option, getattr(self, option.name)))
        if self.deal_packet not in _PACKETS:
            what = Message("value of {option}", option="deal_packet")
            raise unknown(what, self.deal_packet, [str(packet) for packet in _PACKETS])

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """The rules with these options, whose names may be typed loosely, and defaults for the rest."""
        names = [option.name for option in fields(cls)]
        values = {}
        for typed, value in options.items():
            name = plain_name(typed)
            if name not in names:
                raise unknown(Message("option"), typed, names)
            values[name] = value
        return cls(**values)

    @classmethod
    def code(cls, name: str, value: Any) -> float:
        """The number that stands for an option's value in a kernel.

        An unset option is 0, or -1 if 0 is one of its values.
        """
        metadata = cls.__dataclass_fields__[name].metadata
        if value is None:
            least, _ = metadata["range"]
            return 0 if least > 0 else -1
        return metadata["choices"].index(value) if "choices" in metadata else value

    @classmethod
    def no_limit(cls, name: str) -> int | None:
        """The value with which an option sets no limit. For most that is None."""
        option = cls.__dataclass_fields__.get(name)
        return option.metadata.get("no_limit") if option else None

    def typical_match_length(self) -> int:
        """Roughly how many deals a match takes."""
        raise NotImplementedError

    def largest_score(self) -> int:
        """The most that a deal can win or lose."""
        raise NotImplementedError

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def changes(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        defaults = {option.name: option.default for option in fields(self)}
        return {name: value for name, value in self.as_dict().items() if value != defaults[name]}

    def settings(self) -> list[str]:
        """Those changes as `--set` takes them."""
        return [setting_text(name, value) for name, value in self.changes().items()]


def setting_text(option: str, value: object) -> str:
    """An option with its value, as in `tribute=false`."""
    return f"{option}={value_text(value)}"


def value_text(value: object) -> str:
    """An option's value as it is typed."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def plain_name(typed: object) -> str:
    """A name without the differences that typing makes: case, width, spaces and hyphens."""
    return unicodedata.normalize("NFKC", str(typed)).strip().lower().replace("-", "_")


def _checked(option: Field[Any], value: object) -> object:
    """An option's value in its proper type, from the value itself or from text."""
    if "range" in option.metadata:
        return _checked_number(option, value)
    word = plain_name(value)
    what = Message("value of {option}", option=option.name)
    if "level" in option.metadata:
        word = word.upper().replace("10", "T")
    if "choices" in option.metadata:
        if word not in option.metadata["choices"]:
            raise unknown(what, value, option.metadata["choices"])
        return word
    if word not in _BOOLEANS:
        raise unknown(what, value, ["true", "false"])
    return _BOOLEANS[word]


def _checked_number(option: Field[Any], value: object) -> float | None:
    """A numeric option's value, within its range. The word `none` unsets one that may be unset."""
    word = unicodedata.normalize("NFKC", str(value)).strip().lower()
    if word == "none" and option.default is None:
        return None
    least, most = option.metadata["range"]
    whole = option.metadata["whole"]
    try:
        amount = float(word)
    except ValueError:
        amount = math.nan
    if not least <= amount <= most or (whole and not amount.is_integer()):
        facts = {"option": option.name, "least": least, "most": most, "value": repr(value)}
        if whole:
            raise InputError(
                Message("{option} must be a whole number from {least} to {most}, not {value}", **facts)
            )
        raise InputError(Message("{option} must be a number from {least} to {most}, not {value}", **facts))
    return int(amount) if amount.is_integer() else amount
