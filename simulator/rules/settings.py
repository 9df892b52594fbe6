"""What users set: the level, and the TOML files of rules and weights."""

import os
import tomllib
import unicodedata
from collections.abc import Mapping
from typing import Any, SupportsIndex

from simulator.cards.notation import excerpt, parse_level
from simulator.errors import InputError
from simulator.files.text import read_text
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.schema.options import Rules, RulesLike, plain_name

SETTINGS_FORMAT = 1
ANY_LEVEL = "any"

LevelLike = str | SupportsIndex | None
"""A rank as text, or a number from 2 to 10."""

# What a Chinese keyboard or a word processor puts in the place of TOML's punctuation.
_PUNCTUATION = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "−": "-"})


def read_settings(path: str | os.PathLike[str], game: Game, section: str) -> dict[str, Any]:
    """The values of a file for `game`, which may stand at the top or under `[section]`."""
    text = unicodedata.normalize("NFKC", read_text(path)).translate(_PUNCTUATION)
    if not text.strip():
        raise InputError(Message("{name} is empty", name=path))
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(Message("{path} is not valid TOML: {error}", path=path, error=str(error))) from None
    values: dict[str, Any] = {}
    for key, value in document.items():
        is_section = plain_name(key) == section and isinstance(value, dict)
        for typed, entry in value.items() if is_section else [(key, value)]:
            if plain_name(typed) in values:
                raise InputError(Message("{path} gives {name} twice", path=path, name=plain_name(typed)))
            values[plain_name(typed)] = entry
    version = values.pop("format", SETTINGS_FORMAT)
    if str(version) != str(SETTINGS_FORMAT):
        raise InputError(
            Message(
                "{path} has format {version}, and this paipu reads format {known}",
                path=path,
                version=repr(version),
                known=SETTINGS_FORMAT,
            )
        )
    meant_for = game_named(values.pop("game", game.name))
    if meant_for is not game:
        raise InputError(
            Message("{path} is for {other}, not {game}", path=path, other=meant_for.name, game=game.name)
        )
    return values


def options_of(game: Game, rules: RulesLike) -> dict[str, Any]:
    """The options that `rules` names, not yet checked."""
    if rules is None or isinstance(rules, Mapping):
        return {plain_name(name): value for name, value in (rules or {}).items()}
    if not isinstance(rules, str | os.PathLike):
        raise InputError(
            Message(
                "rules are options by name, a preset or the path of a file, not {rules}", rules=excerpt(rules)
            )
        )
    if isinstance(rules, str) and plain_name(rules) in game.rules.presets:
        return dict(game.rules.presets[plain_name(rules)])
    if str(rules).isalnum() and not os.path.isfile(rules):
        presets = ", ".join(game.rules.presets) or Message("none")
        raise InputError(
            Message(
                "{rules} is neither a rules file nor a preset; {game}'s presets are: {presets}",
                rules=rules,
                game=game.name,
                presets=presets,
            )
        )
    return read_settings(rules, game, "rules")


def rules_of(game: Game, rules: RulesLike) -> Rules:
    """The game's rules, with the options that `rules` names."""
    return game.rules.of(options_of(game, rules))


def rules_of_independent_deals(game: Game, rules: RulesLike) -> Rules:
    """The same for deals that are dealt one by one, where `riffles` would silently do nothing."""
    checked = rules_of(game, rules)
    if checked.riffles is not None:
        raise InputError(
            Message(
                "riffles shuffles the cards of the deal before, and an independent deal has none;"
                " set riffles=none, or use paipu simulate --matches"
            )
        )
    return checked


def level_of(game: Game, level: object) -> str | None:
    """The level as a rank: the first unless given, and None in a game without levels."""
    if level is None:
        return game.first_level
    if game.first_level is None:
        raise InputError(Message("{game} has no levels; leave the level out", game=game.name))
    return parse_level(level)


def level_unless_drawn(game: Game, level: object) -> str | None:
    """The same for independent deals, where no level, or `any`, means that each deal draws its own."""
    is_drawn = level is None or (game.first_level and plain_name(level) == ANY_LEVEL)
    return None if is_drawn else level_of(game, level)
