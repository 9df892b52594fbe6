"""A bot that Python asks for one move at a time, be it compiled, written in Python or the coach."""

from collections.abc import Mapping
from typing import Any

from simulator.bots.kinds import Bot
from simulator.bots.programs import describe_failure
from simulator.bots.view import EngineMove, View
from simulator.coach.prices import Pricer, advice_method
from simulator.cores import worker_count
from simulator.errors import BotError, InputError, cause_of
from simulator.games import Game
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.records import Scratch, copied, new_record
from simulator.language import Message

Among = Mapping[int, EngineMove]
"""Some of a view's legal moves by their words, in the order of `view.moves`."""


class Player:
    """A bot with its working space, for one thread at a time.

    scratch: where a compiled bot is to be seated, if a kernel will call it too.
    workers: the threads that the coach may use.
    """

    def __init__(self, game: Game, bot: Bot, scratch: Scratch | None = None, workers: int | None = 1) -> None:
        self.bot = bot
        self._scratch = new_record(SCRATCH) if scratch is None else scratch
        self.function: Any = bot.kind.seat(game, bot, self._scratch)
        self._pricer: Pricer | None = None
        if bot.kind.is_coach:
            method = advice_method(int((bot.parameters or {})["samples"]))
            self._pricer = Pricer(bot.loaded_model(game), method, seed=0, threads=worker_count(workers))

    def move(self, view: View, among: Among | None = None) -> EngineMove:
        """The bot's move. What goes wrong in a user's bot is a `BotError`.

        With `among` it is one of those, in the suits that they have: the first, if the bot chooses another.
        """
        if self.bot.kind.is_remote:
            raise InputError(Message("a remote client plays only in a simulation or in the arena"))
        if self._pricer:
            move = self._pricer.advised_move(view, list(among or ()))
        elif self.bot.kind.is_compiled:
            move = self._compiled_move(view, list(among or ()))
        else:
            move = self._python_move(view._offering(among.values()) if among else view)
        return among.get(move[0], next(iter(among.values()))) if among else move

    def _python_move(self, view: View) -> EngineMove:
        try:
            answer = self.function(view)
        except (Exception, SystemExit) as error:
            raise bot_raised(self.bot, describe_failure(error)) from error
        try:
            return view._choice(answer)
        except InputError as error:
            raise bot_chose_wrongly(self.bot, cause_of(error)) from None

    def _compiled_move(self, view: View, allowed: list[int]) -> EngineMove:
        scratch = self._scratch
        scratch["allowed"][: len(allowed)] = allowed
        scratch["n_allowed"] = len(allowed)
        if scratch["is_checked"]:
            return self._checked_move(view, allowed)
        move = self.function(view._record, scratch)
        return move, *view._game.engine.cards_for(view._record, move, scratch["keep"])

    def _checked_move(self, view: View, allowed: list[int]) -> EngineMove:
        """The move of a user's numba bot, which is shown a copy of the view and must return what it is offered."""
        legal = {move[0]: move for move in view._choices.values()}
        offered = allowed or list(legal)
        self._scratch["moves"][: len(offered)] = offered
        self._scratch["n_moves"] = len(offered)
        try:
            move = self.function(copied(view._record), self._scratch)
        except Exception as error:
            raise bot_raised(self.bot, f"{type(error).__name__}({error})") from error
        if move not in legal:
            raise bot_chose_wrongly(self.bot, NOT_ONE_OF_ITS_MOVES)
        return legal[move]


NOT_ONE_OF_ITS_MOVES = Message("what it returned is not one of its moves")


def bot_raised(bot: Bot, failure: str) -> BotError:
    return BotError(Message("the bot {name} raised {failure}", name=bot.name, failure=failure))


def bot_chose_wrongly(bot: Bot, cause: str) -> BotError:
    return BotError(Message("the bot {name} chose wrongly: {cause}", name=bot.name, cause=cause))
