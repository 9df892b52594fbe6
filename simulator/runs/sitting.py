"""Four bots at one table, filling the column buffers deal by deal."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from simulator.bots.loading import compile_guest, describe_failure
from simulator.bots.naming import Bot
from simulator.bots.view import Choice, View
from simulator.dataset.arrow import from_buffers, new_buffers
from simulator.dataset.schema import DEAL_IDS_PER_MATCH
from simulator.errors import BotError, ClientError, InputError
from simulator.kernels.engine import ILLEGAL_MOVE
from simulator.kernels.intrinsics import address_of
from simulator.kernels.layouts import BATCH_DEALS, BATCH_TURNS, MIND, MOST_TURNS, OVER, SNOWING
from simulator.runs.job import Job

if TYPE_CHECKING:
    from simulator.bots.remote import Clients

_SECONDS_PER_CALL = 0.1
"""Ctrl-C waits for a running kernel, so calls are kept about this short."""


class Sitting:
    def __init__(
        self,
        job: Job,
        start: int,
        stop: int,
        script: np.ndarray | None = None,
        clients: "Clients | None" = None,
    ) -> None:
        self._job, self._game, self._rules, self._clients = job, job.game, job.rules, clients
        self._engine = job.game.part("engine").ENGINE
        self._table, self._out = job.new_table(start, stop), new_buffers(self._engine.state.OUTPUT)
        self._script = np.empty(0, self._engine.state.SETUP) if script is None else np.array(script)
        self._minds = np.zeros(len(job.bots), MIND)
        self._bots = tuple(self._seat(bot, mind) for bot, mind in zip(job.bots, self._minds, strict=True))
        self._addresses = np.array([*map(address_of, self._bots)] if job.is_compiled else [], np.int64)
        self._deals_per_call = 64

    @property
    def unit(self) -> int:
        """The first unit that is not finished."""
        return int(self._table["run"]["unit"])

    @property
    def first_unfinished_deal_id(self) -> int | None:
        """Set while a match is under way."""
        return self.unit * DEAL_IDS_PER_MATCH if self._table["run"]["deal_no"] else None

    @property
    def is_full(self) -> bool:
        return (
            self._out["hands"]["rows"] >= 4 * BATCH_DEALS
            or self._out["plays"]["rows"] + MOST_TURNS > BATCH_TURNS
        )

    def compile(self) -> None:
        """Compile ahead, so that no worker and no progress bar waits for it."""
        engine = self._engine
        stepwise = [engine.open_deal, engine.list_moves, engine.cards_for, engine.step, engine.close_deal]
        for entry in (
            [engine.deal_hands] if not self._bots else [engine.play] if self._job.is_compiled else stepwise
        ):
            entry.compiled()

    def play_a_little(self, stopped: Callable[[], bool]) -> None:
        if not self._bots:
            self._engine.deal_hands(self._table, self._out)
        elif self._job.is_compiled:
            self._play_compiled()
        else:
            self._play_from_python(stopped)

    def take_rows(self) -> dict[str, pa.Table]:
        """Hand over the buffers, and go on with new ones."""
        tables = self._game.tables
        batch = {n: from_buffers(tables[n], self._out[n], self._job.players) for n in self._job.recipe.tables}
        self._out = new_buffers(self._engine.state.OUTPUT)
        return batch

    def _seat(self, bot: Bot, mind: Any) -> Any:
        if bot.type == "random":
            return self._engine.random.compiled()
        if bot.type == "numba":
            mind["is_guest"] = True
            return compile_guest(self._game, bot.own_object())
        if bot.type == "python":
            own = bot.own_object()
            try:
                return own() if isinstance(own, type) else own
            except Exception as error:
                raise BotError(f"making the bot {bot.name} raised {describe_failure(error)}") from error
        if bot.weights:
            mind["weights"][: len(bot.weights)] = list(bot.weights.values())
        return None if bot.type == "remote" else self._game.part(bot.type).BOT.compiled()

    def _play_compiled(self) -> None:
        began, play = time.perf_counter(), self._engine.play.compiled()
        try:
            status = play(
                self._table, self._script, self._minds, self._addresses, self._out, self._deals_per_call
            )
        except Exception as error:
            raise self._blame(f"raised {type(error).__name__}({error})") from error
        self._check(status)
        room_to_grow = _SECONDS_PER_CALL / max(time.perf_counter() - began, 1e-6)
        self._deals_per_call = max(1, min(BATCH_DEALS, int(self._deals_per_call * room_to_grow)))

    def _play_from_python(self, stopped: Callable[[], bool]) -> None:
        """One deal, which is left unrecorded if the run is stopped during it."""
        table, engine, clients = self._table, self._engine, self._clients
        engine.open_deal(table, self._script)
        try:
            if clients:
                clients.deal_begins(table, self._turned_by(), stopped)
            while table["public"]["stage"] != OVER:
                if stopped():
                    return
                stage = table["public"]["stage"]
                engine.step(table, *self._next_choice(stopped))
                if clients:
                    clients.stepped(table, stage)
        except InterruptedError:
            return
        except ClientError as error:
            raise self._placed(error) from None
        self._check(engine.close_deal(table, self._out))
        if clients:
            clients.deal_ends(table)

    def _next_choice(self, stopped: Callable[[], bool]) -> Choice:
        record, player = self._table["public"], self._player()
        bot, function = self._job.bots[player], self._bots[player]
        if record["stage"] == SNOWING and self._job.forced_snow:
            return self._job.forced_snow, 0, 0
        view = View(self._game, self._rules, record)
        if self._clients and bot.type == "remote":
            return view._choice(self._clients.ask(player, view, stopped))
        if bot.is_compiled:
            return self._compiled_choice(view, function, self._minds[player])
        try:
            answer = function(view)
        except (Exception, SystemExit) as error:
            raise self._blame(f"raised {describe_failure(error)}") from error
        try:
            return view._choice(answer)
        except InputError as error:
            raise self._blame(f"chose wrongly: {error}") from None

    def _compiled_choice(self, view: View, function: Any, mind: Any) -> Choice:
        record = self._table["public"]
        if mind["is_guest"]:
            self._engine.list_moves(record, mind, np.empty((len(mind["moves"]), 2), np.int64))
        try:
            move = function(view._record, mind)
        except Exception as error:
            raise self._blame(f"raised {type(error).__name__}({error})") from error
        if mind["is_guest"] and move not in mind["moves"][: mind["n_moves"]]:
            self._check(ILLEGAL_MOVE)
        return move, *self._engine.cards_for(record, move, mind["keep"])

    def _turned_by(self) -> int:
        return int(self._table["setup"]["unit"]) % 2 if self._job.recipe.duplicate else 0

    def _player(self) -> int:
        return int(self._table["public"]["seat"] - self._turned_by()) % 4

    def _check(self, status: int) -> None:
        if status == ILLEGAL_MOVE:
            raise self._blame("chose wrongly: what it returned is not one of its moves")
        if status:
            raise InputError(
                f"match {self.unit} is still going after {DEAL_IDS_PER_MATCH:,} deals; set max_deals"
            )

    def _blame(self, what: str) -> BotError:
        return self._placed(BotError(f"the bot {self._job.bots[self._player()].name} {what}"))

    def _placed(self, error: BotError) -> BotError:
        """Add what reproduces the error."""
        error.view = View(self._game, self._rules, self._table["public"])
        error.seed, error.seat = self._job.recipe.seed, error.view.seat
        error.deal_id = int(self._table["setup"]["deal_id"])
        error.args = (f"{error}; seed {error.seed}, deal {error.deal_id}, {error.view!r}",)
        return error
