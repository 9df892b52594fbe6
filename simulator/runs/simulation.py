"""Four bots playing one stretch of a run, and filling the column buffers deal by deal."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from simulator.agents.player import NOT_ONE_OF_ITS_MOVES, Player, bot_chose_wrongly, bot_raised
from simulator.bots.kinds import Bot
from simulator.bots.view import EngineMove, View
from simulator.cards import SEATS
from simulator.dataset.arrow import empty_buffers, from_buffers, new_buffers
from simulator.errors import BotError, ClientError, InputError, cause_of
from simulator.kernels.compiler import Entry
from simulator.kernels.layouts import BATCH_DEALS, OVER, SCRATCH, SNOWING
from simulator.kernels.loop import ILLEGAL_MOVE
from simulator.kernels.numba_internals import address_of
from simulator.kernels.rows import has_room
from simulator.language import Message
from simulator.referee.standing import Standing
from simulator.runs.job import Job
from simulator.runs.orders import Dealer
from simulator.runs.standings import Standings
from simulator.schema.columns import DEAL_IDS_PER_MATCH

if TYPE_CHECKING:
    from simulator.bots.remote.server import Clients

_SECONDS_PER_CALL = 0.1
"""Ctrl-C waits for a running kernel, so calls are kept about this short."""


class EndlessMatch(InputError):
    """Under the run's rules and bots, a match does not end."""


def entries_of(job: Job) -> list[Entry]:
    """The entry points that a simulation of the job calls."""
    engine = job.game.engine
    if not job.bots:
        entries = [engine.deal_hands]
    elif job.is_compiled:
        entries = [engine.play]
    else:
        entries = [engine.open_deal, engine.list_moves, engine.cards_for, engine.step, engine.close_deal]
    if job.is_to_order:
        entries.append(engine.deal_setups)
    return entries + [entry for bot in job.bots for entry in bot.entries(job.game)]


class Simulation:
    """Plays the units of a job from `start` up to `stop`, a little at a time, into buffers of rows.

    If all bots are compiled, a kernel plays whole deals. Otherwise Python steps through each deal and asks the
    bots. Only the holder of `lock` may use it; the playing thread releases that while Python asks a bot.
    """

    def __init__(
        self,
        job: Job,
        start: int,
        stop: int,
        script: np.ndarray | None = None,
        clients: "Clients | None" = None,
    ) -> None:
        self.lock = threading.Lock()
        self._job = job
        self._clients = clients
        self._engine = job.game.engine
        self._state = job.new_state(start, stop)
        self._out = new_buffers(self._engine.layouts.OUTPUT)
        self._script = np.empty(0, self._engine.layouts.SETUP) if script is None else np.array(script)
        self._scratches = np.zeros(len(job.bots), SCRATCH)
        self._players = [
            Player(job.game, bot, scratch) for bot, scratch in zip(job.bots, self._scratches, strict=True)
        ]
        functions = [player.function for player in self._players] if job.is_compiled else []
        self._addresses = np.array([*map(address_of, functions)], np.int64)
        self._standings = Standings(job)
        self._standing: Standing | None = None
        self._deals_per_call = 64
        self._stop = stop
        self._dealer = Dealer(job, start) if job.is_to_order else None
        if self._dealer:
            # The kernel may play only as far as the dealer has found deals.
            self._state["run"]["stop"] = start

    @property
    def unit(self) -> int:
        """The first unit that is not finished."""
        return int(self._state["run"]["unit"])

    @property
    def first_unfinished_deal_id(self) -> int | None:
        """The id of the first deal of the match that is under way. None between matches."""
        return self.unit * DEAL_IDS_PER_MATCH if self._state["run"]["deal_no"] else None

    @property
    def is_full(self) -> bool:
        """Whether the rows must be taken before play goes on."""
        return not has_room(self._out)

    def play_a_little(self, stopped: Callable[[], bool]) -> None:
        """Deal or play for a moment: a batch of deals in a kernel, or one deal from Python."""
        if self._dealer and self.unit == self._state["run"]["stop"]:
            self._deal_to_order(self._dealer)
        elif not self._players:
            self._engine.deal_hands(self._state, self._out)
        elif self._job.is_compiled:
            self._play_compiled()
        else:
            self._play_from_python(stopped)

    def take_rows(self, *, lent: bool = False) -> dict[str, pa.Table]:
        """Hand over the rows so far. Those that are `lent` last only until play goes on, which spares memory."""
        job = self._job
        rows = {
            name: from_buffers(job.game.tables[name], self._out[name], job.players)
            for name in job.recipe.tables
        }
        if lent:
            empty_buffers(self._out)
        else:
            self._out = new_buffers(self._engine.layouts.OUTPUT)
        return rows

    def _deal_to_order(self, dealer: Dealer) -> None:
        """Make the next few deals the script. Where nobody plays, their hands are all that is wanted."""
        run = self._state["run"]
        buffers = self._out["hands"]
        first_row = int(buffers["rows"])
        room = BATCH_DEALS - first_row // SEATS
        self._script, hands = dealer.take(min(self._stop - self.unit, room))
        run["stop"] += len(self._script)
        if not self._players:
            run["unit"] = run["stop"]
            buffers["rows"] = first_row + SEATS * len(self._script)
            for name, rows in hands.items():
                buffers[name][first_row : buffers["rows"]] = rows.ravel()

    def _play_compiled(self) -> None:
        """Play a batch of deals in one kernel call, and size the next batch by the time that it took."""
        play = self._engine.play.compiled()
        began = time.perf_counter()
        try:
            status = play(
                self._state, self._script, self._scratches, self._addresses, self._out, self._deals_per_call
            )
        except Exception as error:
            raise self._with_position(
                bot_raised(self._mover(), f"{type(error).__name__}({error})")
            ) from error
        self._check(status)
        room_to_grow = _SECONDS_PER_CALL / max(time.perf_counter() - began, 1e-6)
        self._deals_per_call = max(1, min(BATCH_DEALS, int(self._deals_per_call * room_to_grow)))

    def _play_from_python(self, stopped: Callable[[], bool]) -> None:
        """Play one deal, which is left unrecorded if the run is stopped during it."""
        state, engine, clients = self._state, self._engine, self._clients
        engine.open_deal(state, self._script)
        self._standing = self._standings.before(state["setup"])
        try:
            if clients:
                clients.deal_begins(state, self._seats_rotated(), stopped)
            while state["public"]["stage"] != OVER:
                if stopped():
                    return
                stage = state["public"]["stage"]
                engine.step(state, *self._unlocked_choice(stopped))
                if clients:
                    clients.stepped(state, stage)
        except InterruptedError:
            return
        except ClientError as error:
            raise self._with_position(error) from None
        self._check(engine.close_deal(state, self._out))
        self._standings.note_result(self._out["deals"])
        if clients:
            clients.deal_ends(state)

    def _unlocked_choice(self, stopped: Callable[[], bool]) -> EngineMove:
        """Ask for the next move without the lock, so that another thread can save the finished deals meanwhile."""
        self.lock.release()
        try:
            return self._next_choice(stopped)
        finally:
            self.lock.acquire()

    def _next_choice(self, stopped: Callable[[], bool]) -> EngineMove:
        """Ask the bot or the remote client whose turn it is."""
        if self._state["public"]["stage"] == SNOWING and self._job.forced_snow:
            return self._job.forced_snow, 0, 0
        if self._clients and self._mover().kind.is_remote:
            return self._clients.ask(self._place(), self._view(), stopped)
        try:
            return self._players[self._place()].move(self._view())
        except BotError as error:
            self._with_position(error)
            raise

    def _view(self) -> View:
        return View(self._job.game, self._job.rules, self._state["public"], self._standing)

    def _seats_rotated(self) -> int:
        """How many seats the bots have moved on: one in the second half of a duplicate pair, and else none."""
        return int(self._state["setup"]["unit"]) % 2 if self._job.recipe.duplicate else 0

    def _mover(self) -> Bot:
        return self._job.bots[self._place()]

    def _place(self) -> int:
        """The index, among the job's bots, of the one whose turn it is."""
        return int(self._state["public"]["seat"] - self._seats_rotated()) % SEATS

    def _check(self, status: int) -> None:
        """Raise the error that a kernel's status stands for, if any."""
        if status == ILLEGAL_MOVE:
            raise self._with_position(bot_chose_wrongly(self._mover(), NOT_ONE_OF_ITS_MOVES))
        if status:
            raise EndlessMatch(
                Message(
                    "match {match_id} is still going after {limit:,} deals;"
                    " set max_deals, and start again in a new folder",
                    match_id=self.unit,
                    limit=DEAL_IDS_PER_MATCH,
                )
            )

    def _with_position(self, error: BotError) -> BotError:
        """Add the seed, the deal and the bot's view to an error, which are enough to reproduce it."""
        error.view = self._view()
        error.seed = self._job.recipe.seed
        error.seat = error.view.seat
        error.deal_id = int(self._state["setup"]["deal_id"])
        message = Message(
            "{cause}; seed {seed}, deal {deal_id}, {view}",
            cause=cause_of(error),
            seed=error.seed,
            deal_id=error.deal_id,
            view=repr(error.view),
        )
        error.args = (message,)
        return error
