"""The kinds of bot, and making a `Bot` from what a user gives: a name, a file, a mapping or a function."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba.extending import is_jitted

from simulator.bots.fingerprint import fingerprint
from simulator.bots.models import Store, keep_model, kept_model, shipped_model
from simulator.bots.own import FIRST_PARAMETER, compile_own_bot, load_object, takes_ranking
from simulator.bots.own_features import compiled_features, features_digest, kept_features
from simulator.bots.parameters import Parameter, parameter_values, parameters_of, values_for
from simulator.bots.printing import printing_to_stderr
from simulator.bots.programs import Program, describe_failure
from simulator.bots.weights import (
    Weights,
    WeightsLike,
    feature_names,
    settings_of,
    weights_and_features,
    weights_of,
)
from simulator.cards import SEATS
from simulator.errors import BotError, InputError, unknown
from simulator.expert.model import Model, model_of, read_model
from simulator.games import Game
from simulator.kernels import hidden_cards
from simulator.kernels.compiler import Entry
from simulator.kernels.numba_internals import address_of
from simulator.kernels.records import Scratch
from simulator.language import Message
from simulator.schema.options import plain_name

DEFAULT_BOT = "heuristic"

ADVICE_SAMPLES = 1000
MOST_ADVICE_SAMPLES = 50_000
"""How many ways the hidden hands are drawn for a piece of advice: by default, and at most."""
_COACH_PARAMETERS = {"samples": Parameter(ADVICE_SAMPLES, is_whole=True, least=2, most=MOST_ADVICE_SAMPLES)}


@dataclass(frozen=True)
class BotKind:
    """All that runs need to know about one kind of bot."""

    seat: Callable[[Game, "Bot", Scratch], Any]
    """Fills a scratch space for one seat, and returns the function that moves for it."""
    is_built_in: bool = False
    is_compiled: bool = True
    is_remote: bool = False
    is_coach: bool = False
    has_weights: bool = False
    shards: int = 16
    """How many shards a run is cut into."""
    shard_deals: tuple[int, int] = (1_500, 40_000)
    """The fewest and the most deals in a shard. A run gets fewer or more shards to keep within them."""


def _seat_heuristic(game: Game, bot: "Bot", scratch: Scratch) -> Any:
    weights = [(bot.weights or {}).get(name, 0.0) for name in feature_names(game, bot.features)]
    scratch["weights"][: len(weights)] = weights
    if bot.features:
        scratch["own_features"] = address_of(compiled_features(game, bot.features).score)
    return game.heuristic.bot.compiled()


def _seat_expert(game: Game, bot: "Bot", scratch: Scratch) -> Any:
    bot.loaded_model(game).seat(scratch)
    return game.expert.bot.compiled()


def _seat_numba(game: Game, bot: "Bot", scratch: Scratch) -> Any:
    own = bot.own_object()
    compiled = compile_own_bot(game, own)
    values = list(parameter_values(own, bot.parameters or {}).values())
    if takes_ranking(own):
        scratch["heuristic"] = address_of(_seat_heuristic(game, bot_named(game, "heuristic"), scratch))
    scratch["is_checked"] = True
    scratch["weights"][FIRST_PARAMETER : FIRST_PARAMETER + len(values)] = values
    return compiled


def _seat_python(game: Game, bot: "Bot", scratch: Scratch) -> Any:
    """A class gets a new instance for the seat."""
    own = bot.own_object()
    tuned = partial(own, **bot.parameters) if bot.parameters else own
    if not isinstance(own, type):
        return tuned
    starting = bot.file.program.starting() if bot.file else printing_to_stderr()
    try:
        with starting:
            return tuned()
    except (Exception, SystemExit) as error:
        raise BotError(
            Message("making the bot {bot} raised {failure}", bot=bot.name, failure=describe_failure(error))
        ) from error


def _seat_random(game: Game, bot: "Bot", scratch: Scratch) -> Any:
    return game.engine.random.compiled()


def _seat_greedy(game: Game, bot: "Bot", scratch: Scratch) -> Any:
    return game.greedy.compiled()


def _no_function(game: Game, bot: "Bot", scratch: Scratch) -> None:
    """The run asks a remote seat's client, and a `Player` works out the coach's advice."""


# A shard's files cost about as much time as a thousand deals of the simple bots, so theirs are larger.
KINDS = {
    "random": BotKind(_seat_random, is_built_in=True, shards=4, shard_deals=(4_000, 40_000)),
    "greedy": BotKind(_seat_greedy, is_built_in=True, shards=4, shard_deals=(4_000, 40_000)),
    "heuristic": BotKind(_seat_heuristic, is_built_in=True, has_weights=True, shard_deals=(4_000, 40_000)),
    "expert": BotKind(_seat_expert, is_built_in=True, shard_deals=(1_000, 20_000)),
    "coach": BotKind(_no_function, is_built_in=True, is_compiled=False, is_coach=True, shard_deals=(1, 20)),
    "numba": BotKind(_seat_numba),
    "python": BotKind(_seat_python, is_compiled=False, shard_deals=(500, 500)),
    "remote": BotKind(_no_function, is_compiled=False, is_remote=True, shard_deals=(20, 20)),
}
"""By the `type` that a manifest gives a bot."""


class BotInFile(NamedTuple):
    """A user's bot that was given as `file.py:name`."""

    program: Program
    name: str


@dataclass(frozen=True)
class Bot:
    """A description of a bot, which can be pickled for a worker and written into a manifest."""

    name: str
    type: str
    """One of `KINDS`."""
    weights: Weights | None = None
    digest: str | None = None
    """Tells one version of its code or its model from another."""
    function: Any = None
    """A user's bot that was given as an object."""
    file: BotInFile | None = None
    parameters: dict[str, float] | None = None
    """The coach's, or those of a user's bot where they are not left at their defaults."""
    features: Program | None = None
    """A user's further features for the heuristic."""
    model: bytes | None = field(default=None, repr=False)
    """The content of a learned bot's model file."""

    @property
    def kind(self) -> BotKind:
        return KINDS[self.type]

    def own_object(self) -> Any:
        """The user's function or class."""
        return load_object(*self.file) if self.file else self.function

    def loaded_model(self, game: Game) -> Model:
        assert self.model is not None
        return model_of(game.expert, self.model, self.name)

    def entries(self, game: Game) -> list[Entry]:
        """The game's entry points that the bot plays by, so that they can be compiled side by side."""
        match self.type:
            case "random":
                return [game.engine.random]
            case "greedy":
                return [game.greedy]
            case "heuristic":
                return [game.heuristic.bot]
            case "expert":
                return [game.expert.bot]
            case "coach":
                return coach_entries(game)
            case "numba" if takes_ranking(self.own_object()):
                return [game.heuristic.bot]
        return []

    def described(self) -> dict[str, Any]:
        """Describe the bot for a manifest."""
        details = {
            "name": self.name,
            "type": self.type,
            "weights": self.weights,
            "digest": self.digest,
            "parameters": self.parameters,
            "features": dict(self.features.sources) if self.features else None,
        }
        return {key: value for key, value in details.items() if value is not None}


def coach_entries(game: Game) -> list[Entry]:
    """The entry points that pricing a move and giving its reasons call."""
    engine = game.engine
    return [
        *(engine.open_deal, engine.list_moves, engine.cards_for, engine.step),
        *(game.expert.bot, game.expert.critic, game.likelihoods, game.play_outs),
        *(hidden_cards.prepare, hidden_cards.draw_holders, hidden_cards.hand_out),
        *(game.outlook, game.fewest_plays),
    ]


BotLike = str | os.PathLike[str] | Mapping[str, Any] | Callable[..., Any] | Bot
BotsLike = BotLike | Sequence[BotLike] | None


def bot_named(game: Game, given: BotLike) -> Bot:
    """Make a `Bot` from anything that docs/bots.md accepts as one."""
    if isinstance(given, Bot):
        return given
    if isinstance(given, Mapping):
        return _from_settings(game, settings_of(game, given), None)
    if callable(given):
        name = getattr(given, "__name__", type(given).__name__)
        return Bot(name, _type_of(given), digest=fingerprint(given), function=given)
    text = os.fspath(given).strip() if isinstance(given, str | os.PathLike) else repr(given)
    return _from_text(game, text)


def _from_text(game: Game, text: str) -> Bot:
    """A built-in bot by its name, or a bot in a file by the file's ending."""
    word = plain_name(text)
    offered = [
        name
        for name, kind in KINDS.items()
        if kind.is_built_in or (kind.is_remote and game.has_remote_clients)
    ]
    if word == "expert":
        return model_bot(game, shipped_model(game), word)
    if word == "coach":
        return _coach_bot(game, shipped_model(game), word, {})
    if word in offered:
        return Bot(word, word, weights_of(game, "heuristic") if KINDS[word].has_weights else None)
    path, _, name = text.rpartition(":")
    if path.lower().endswith(".py"):
        return _from_file(path, name)
    if word.endswith(".py"):
        raise InputError(Message("say which bot in {file} is meant, as {file}:name", file=text))
    if word.endswith(".npz"):
        return model_bot(game, read_model(game.expert, text).content, Path(text).name)
    if word.endswith(".toml") or os.path.isfile(os.path.expanduser(text)):
        return _from_settings(game, settings_of(game, text), Path(text).name)
    raise unknown(Message("bot"), text, [*offered, "FILE.toml", "FILE.npz", "FILE.py:name"])


def heuristic_bot(game: Game, given: WeightsLike, name: str | None = None) -> Bot:
    """Make the heuristic with the `given` weights, and with the features that they name."""
    weights, features = weights_and_features(game, given)
    digest = features_digest(features) if features else None
    name = name or f"heuristic-{fingerprint(weights)[:6]}"
    return Bot(name, "heuristic", weights, digest, features=features)


def model_bot(game: Game, content: bytes, name: str) -> Bot:
    """Make `expert` with the model whose file has this `content`."""
    return Bot(name, "expert", digest=model_of(game.expert, content, name).digest, model=content)


def _coach_bot(game: Game, content: bytes, name: str, parameters: Mapping[str, Any]) -> Bot:
    """Make `coach` with the model whose file has this `content`."""
    values = values_for(_COACH_PARAMETERS, parameters)
    return replace(model_bot(game, content, name), type="coach", parameters=values)


def keep_models(folder: Store, bots: Iterable[Bot]) -> None:
    """Copy the bots' models into a dataset, where `bot_from_manifest` will look for them."""
    for content in {bot.model for bot in bots if bot.model}:
        keep_model(folder, content)


def prints_diverted(bots: Iterable[Bot]) -> AbstractContextManager[None]:
    """A block in which what these bots print goes to standard error, if any of them has a user's code."""
    has_own_code = any(bot.file or bot.features or bot.function is not None for bot in bots)
    return printing_to_stderr() if has_own_code else nullcontext()


def seated(game: Game, given: BotsLike) -> tuple[Bot, ...]:
    """Make a bot for each seat, from one for all, two for the teams or four."""
    named = as_list(DEFAULT_BOT if given is None else given)
    if len(named) not in (1, 2, SEATS):
        raise InputError(
            Message("name one bot for all, two for the teams or four for the seats, not {n}", n=len(named))
        )
    return with_distinct_names([bot_named(game, one) for one in named]) * (SEATS // len(named))


def as_list(given: Any) -> list[Any]:
    """Make a list from one thing, a sequence, or text with commas."""
    if isinstance(given, str) and not os.path.isfile(given):
        return list(given.replace("，", ",").split(","))
    return list(given) if isinstance(given, list | tuple | np.ndarray) else [given]


def with_distinct_names(bots: Sequence[Bot], *, even_twins: bool = False) -> tuple[Bot, ...]:
    """Number different bots that share a name, so that no query takes them for one.

    With `even_twins`, identical bots are numbered too.
    """
    named = []
    for index, bot in enumerate(bots):
        namesakes = [other.described() for other in bots[: index + 1] if other.name == bot.name]
        number = len(namesakes) if even_twins else 1 + namesakes.index(bot.described())
        named.append(bot if number == 1 else replace(bot, name=f"{bot.name} #{number}"))
    return tuple(named)


def bot_from_manifest(game: Game, described: Mapping[str, Any], folder: Store | None = None) -> Bot:
    """Make a built-in bot again from its description in the manifest of `folder`."""
    if described["type"] not in KINDS or not KINDS[described["type"]].is_built_in:
        raise InputError(
            Message(
                "the bot {bot} cannot be rebuilt from a dataset; name the bots to play", bot=described["name"]
            )
        )
    if described["type"] == "expert":
        return model_bot(game, kept_model(game, described, folder), described["name"])
    if described["type"] == "coach":
        model = kept_model(game, described, folder)
        return _coach_bot(game, model, described["name"], described.get("parameters", {}))
    if not described.get("weights"):
        return Bot(described["name"], described["type"])
    features = kept_features(described) if described.get("features") else None
    settings = {"base": "zero", "features": features, **described["weights"]}
    return heuristic_bot(game, settings, described["name"])


def _from_settings(game: Game, settings: dict[str, Any], name: str | None) -> Bot:
    """Make the bot of a weights file or a mapping: the heuristic, or a `bot` with its `parameters`."""
    if "bot" not in settings and "parameters" not in settings:
        return heuristic_bot(game, settings, name)
    given = settings.pop("bot", None)
    section = settings.pop("parameters", {})
    is_own = callable(given) or str(given).rpartition(":")[0].lower().endswith(".py")
    is_coach = plain_name(given) == "coach"
    if not (is_own or is_coach) or not isinstance(section, Mapping):
        raise InputError(
            Message(
                '{name} needs bot = "FILE.py:name" or "coach", and a table of its parameters',
                name=name or Message("the mapping"),
            )
        )
    bot = bot_named(game, given)
    declared = _COACH_PARAMETERS if is_coach else parameters_of(bot.own_object())
    values = values_for(declared, settings | dict(section))
    return replace(bot, name=name or f"{bot.name}-{fingerprint(values)[:6]}", parameters=values)


def _from_file(path: str, name: str) -> Bot:
    program = Program.read(path)
    found = load_object(program, name)
    if hasattr(getattr(found, "py_func", found), "occasion"):
        raise InputError(
            Message(
                '{name} is a feature, not a bot; give a weights file with features = "{file}"',
                name=name,
                file=program.name,
            )
        )
    return Bot(
        f"{program.name}:{name}", _type_of(found), digest=program.digest(), file=BotInFile(program, name)
    )


def _type_of(function: Any) -> str:
    return "numba" if is_jitted(function) else "python"
