"""Four compiled bots, ready to finish deals."""

from collections.abc import Sequence

import numpy as np

from simulator.bots.kinds import Bot
from simulator.cards.names import either
from simulator.errors import BotError, InputError
from simulator.games import Game
from simulator.kernels.compiler import Entry
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.loop import ILLEGAL_MOVE
from simulator.kernels.numba_internals import address_of
from simulator.kernels.records import Words
from simulator.language import Message


class Seating:
    """The scratch spaces and addresses of four bots, for one thread at a time. It keeps their compiled code alive."""

    def __init__(self, game: Game, bots: Sequence[Bot]) -> None:
        for bot in bots:
            if not bot.kind.is_compiled:
                raise InputError(
                    Message(
                        "play-outs need compiled bots, and {bot} is none; use a built-in or numba bot",
                        bot=bot.name,
                    )
                )
        self._bots = bots
        self.scratches = np.zeros(len(bots), SCRATCH)
        self._functions = [
            bot.kind.seat(game, bot, own) for bot, own in zip(bots, self.scratches, strict=True)
        ]
        self.addresses = np.array([address_of(function) for function in self._functions], np.int64)

    def run(self, entry: Entry, *arguments: object, outcomes: Words) -> None:
        """Call an entry with the arguments, the bots and `outcomes`. What goes wrong in it is a `BotError`."""
        play = entry.compiled()
        try:
            status = play(*arguments, self.scratches, self.addresses, outcomes)
        except Exception as error:
            raise BotError(
                Message(
                    "in a play-out, the bot {bot} raised {error}",
                    bot=self._suspects(),
                    error=f"{type(error).__name__}({error})",
                )
            ) from error
        if status == ILLEGAL_MOVE:
            raise BotError(
                Message(
                    "in a play-out, the bot {bot} returned what is not one of its moves", bot=self._suspects()
                )
            )
        assert not status

    def _suspects(self) -> str:
        """The names of the users' bots, or of all if there are none."""
        suspects = [bot for bot in self._bots if not bot.kind.is_built_in] or self._bots
        return either(dict.fromkeys(bot.name for bot in suspects))
