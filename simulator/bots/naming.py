"""From what a user calls a bot to a description that can travel to a worker."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numba.extending import is_jitted

from simulator.bots.fingerprint import file_fingerprint, fingerprint
from simulator.bots.loading import load_object
from simulator.bots.weights import Weights, weights_of
from simulator.cards import SEATS
from simulator.errors import InputError, unknown
from simulator.games import Game
from simulator.options import plain_name
from simulator.textfiles import read_text

BotLike = str | os.PathLike[str] | Mapping[str, Any] | Callable[..., Any]
BotsLike = BotLike | Sequence[BotLike] | None

DEFAULT_BOT = "heuristic"
_BUILT_IN = ("random", "greedy", "heuristic")


@dataclass(frozen=True)
class Bot:
    name: str
    type: str
    """A built-in bot's name, `python`, `numba` or `remote`."""
    weights: Weights | None = None
    digest: str | None = None
    function: Any = None
    """A user's bot that was given as an object."""
    file: tuple[str, str, str] | None = None
    """The path, the source and the name of a user's bot that was given as `file.py:name`."""

    @property
    def is_compiled(self) -> bool:
        return self.type not in ("python", "remote")

    def own_object(self) -> Any:
        return load_object(*self.file) if self.file else self.function

    def described(self) -> dict[str, Any]:
        """What the manifest says of the bot."""
        details = {"name": self.name, "type": self.type, "weights": self.weights, "digest": self.digest}
        return {key: value for key, value in details.items() if value is not None}


def bot_named(game: Game, given: BotLike | Bot) -> Bot:
    if isinstance(given, Bot):
        return given
    if isinstance(given, Mapping):
        weights = weights_of(game, given)
        return Bot(f"heuristic-{fingerprint(weights)[:6]}", "heuristic", weights)
    if callable(given):
        name = getattr(given, "__name__", type(given).__name__)
        return Bot(name, _type_of(given), digest=fingerprint(given), function=given)
    text = os.fspath(given).strip() if isinstance(given, str | os.PathLike) else repr(given)
    word = plain_name(text)
    if word in _BUILT_IN:
        return Bot(word, word, weights_of(game, word) if word == "heuristic" else None)
    if word == "remote" and game.protocol:
        return Bot(word, word)
    path, _, name = text.rpartition(":")
    if path.lower().endswith(".py"):
        return _from_file(path, name)
    if word.endswith(".py"):
        raise InputError(f"say which bot in {text} is meant, as {text}:name")
    if word.endswith(".toml") or os.path.isfile(text):
        return Bot(Path(text).name, "heuristic", weights_of(game, text))
    raise unknown("bot", text, [*_BUILT_IN, "FILE.toml", "FILE.py:name", *["remote"] * bool(game.protocol)])


def seated(game: Game, given: BotsLike) -> tuple[Bot, ...]:
    """A bot for each seat, from one for all, two for the teams or four."""
    named = listed(DEFAULT_BOT if given is None else given)
    if len(named) not in (1, 2, SEATS):
        raise InputError(f"name one bot for all, two for the teams or four for the seats, not {len(named)}")
    return told_apart([bot_named(game, one) for one in named]) * (SEATS // len(named))


def listed(given: Any) -> list[Any]:
    """One thing, a list of them, or text with commas between them."""
    if isinstance(given, str) and not os.path.isfile(given):
        return list(given.replace("，", ",").split(","))
    return list(given) if isinstance(given, list | tuple) else [given]


def told_apart(bots: Sequence[Bot], *, even_twins: bool = False) -> tuple[Bot, ...]:
    """Different bots that share a name get a number, so that no query takes them for one."""
    named = []
    for index, bot in enumerate(bots):
        namesakes = [other.described() for other in bots[: index + 1] if other.name == bot.name]
        number = len(namesakes) if even_twins else 1 + namesakes.index(bot.described())
        named.append(bot if number == 1 else replace(bot, name=f"{bot.name} #{number}"))
    return tuple(named)


def rebuilt(game: Game, described: Mapping[str, Any]) -> Bot:
    """A built-in bot, from what a manifest says of it."""
    if described["type"] not in _BUILT_IN:
        raise InputError(
            f"the bot {described['name']} cannot be rebuilt from a dataset; name the bots to play"
        )
    weights = described.get("weights")
    return Bot(
        described["name"], described["type"], weights and weights_of(game, {"base": "zero", **weights})
    )


def _from_file(path: str, name: str) -> Bot:
    file = (os.path.abspath(path), read_text(path), name)
    found = load_object(*file)
    return Bot(f"{Path(path).name}:{name}", _type_of(found), digest=file_fingerprint(*file[:2]), file=file)


def _type_of(function: Any) -> str:
    return "numba" if is_jitted(function) else "python"
