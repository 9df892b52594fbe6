"""The file that the tuner writes. It replaces only what the same run wrote before."""

import inspect
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from simulator.bots.kinds import Bot
from simulator.bots.weights import Weights, settings_text
from simulator.errors import InputError
from simulator.files.atomic import replacing
from simulator.files.names import checked_path
from simulator.games import Game
from simulator.language import Message


class TunedFile:
    """The TOML file that gets the tuned values of the bot `start`, or else its own."""

    def __init__(
        self, out: str | os.PathLike[str], game: Game, start: Bot, opponents: str, objective: str, seed: int
    ) -> None:
        if "://" in checked_path(Message("the output"), out):
            raise InputError(Message("the weights go to a file on this machine, not to {out}", out=repr(out)))
        self.path = Path(os.path.expanduser(out))
        if self.path.suffix.lower() != ".toml":
            raise InputError(
                Message("the weights go to a file that ends in .toml, not to {path}", path=self.path)
            )
        if self.path.is_dir():
            raise InputError(Message("{path} is a folder; name a file", path=self.path))
        self._game = game
        self._start = start
        aim = "" if objective == "score" else f" for {objective}"
        self._origin = f"against {opponents}{aim}, with seed {seed}"
        self._own_texts: set[bytes] = set()

    @property
    def lacks_its_bot(self) -> bool:
        """Whether the values are the parameters of a bot that the file cannot name."""
        return not self._start.kind.has_weights and self._bot() is None

    def may_hold(self, values: Weights, deals: int) -> None:
        """Note what the run might have written, had it ended after this many deals."""
        self._own_texts |= {self._text(values, deals), self._text(None, deals)}

    def check_unedited(self) -> None:
        """Refuse a file that holds anything but what `may_hold` was told."""
        if self.path.exists() and self.path.read_bytes().replace(b"\r\n", b"\n") not in self._own_texts:
            raise InputError(
                Message(
                    "{path} is not as the tuner wrote it; move it aside to keep your edits, and run this again",
                    path=self.path,
                )
            )

    def write(self, tuned: Weights | None, deals: int) -> None:
        """Write the values that came of tuning on so many deals. With None, write the start's."""
        self.check_unedited()
        with replacing(self.path.resolve()) as draft:
            draft.write_bytes(self._text(tuned, deals))

    def _text(self, tuned: Weights | None, deals: int) -> bytes:
        if tuned is None:
            values = self._start.weights or self._start.parameters
            comment = f"The start, since tuning showed no gain on {deals:,} deals {self._origin}."
        else:
            values = tuned
            comment = f"Tuned on {deals:,} deals {self._origin}."
        settings: dict[str, Any]
        if self._start.kind.has_weights:
            # With `zero` as the base, the file plays the same when a later paipu has more features.
            features = self._start.features
            settings = {
                "base": "zero",
                "features": features and self._from_here(features.path),
                "weights": values,
            }
        else:
            settings = {"bot": self._bot(), "parameters": values}
        given = {key: value for key, value in settings.items() if value is not None}
        return settings_text(self._game, given, comment).encode()

    def _bot(self) -> str | None:
        """The user's bot as `FILE.py:name`. None if it is from a notebook or from the running script."""
        if self._start.file:
            program, name = self._start.file
            return f"{self._from_here(program.path)}:{name}"
        own = self._start.function
        module = inspect.getmodule(own)
        if module is None or module.__name__ == "__main__":
            return None
        name = getattr(own, "__name__", "")
        file = getattr(module, "__file__", None) or ""
        if file.endswith(".py") and vars(module).get(name) is own:
            return f"{self._from_here(file)}:{name}"
        return None

    def _from_here(self, file: str) -> str:
        """The path from this file to another, so that the two files can move together."""
        file = os.path.realpath(file)
        with suppress(ValueError):  # Windows has none from one drive to another.
            file = os.path.relpath(file, self.path.parent.resolve())
        return Path(file).as_posix()
