"""The models of learned bots: the shipped ones, and the copies that datasets keep."""

import hashlib
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Protocol

from simulator.errors import InputError
from simulator.expert.model import read_model
from simulator.games import Game
from simulator.language import Message


class Store(Protocol):
    """A dataset's folder."""

    def read(self, name: str) -> bytes: ...
    def write(self, name: str, content: bytes) -> None: ...


@cache
def shipped_model(game: Game) -> bytes:
    return read_model(game.expert, game.model_file).content


def keep_model(folder: Store, content: bytes) -> None:
    """Copy a model into a dataset. The shipped one is kept too, since a later release may ship another."""
    digest = _digest(content)
    if _stored(folder, digest) is None:
        folder.write(model_file_name(digest), content)


def kept_model(game: Game, described: Mapping[str, Any], folder: Store | None) -> bytes:
    """The content of the model that a manifest describes: the shipped one, or else the dataset's copy."""
    digest = str(described.get("digest"))
    if digest == _digest(shipped_model(game)):
        return shipped_model(game)
    if folder is None or (content := _stored(folder, digest)) is None:
        raise InputError(
            Message(
                "the dataset's {file}, the model of the bot {bot}, is missing or damaged; name the bots to play",
                file=model_file_name(digest),
                bot=described["name"],
            )
        )
    return content


def _stored(folder: Store, digest: str) -> bytes | None:
    """The dataset's copy of a model, or None if it is missing or damaged."""
    if not re.fullmatch("[0-9a-f]{16}", digest):
        return None
    try:
        content = folder.read(model_file_name(digest))
    except FileNotFoundError:
        return None
    return content if _digest(content) == digest else None


def model_file_name(digest: str) -> str:
    """The name of a dataset's copy of a model."""
    return f"model-{digest}.npz"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
