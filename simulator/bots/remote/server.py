"""The WebSocket server that remote clients play through."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode, Frame, Opcode
from websockets.sync.server import ServerConnection, serve

from simulator.bots.remote.njupt import Protocol
from simulator.bots.view import EngineMove, View
from simulator.cards import to_masks
from simulator.errors import ClientError, InputError, cause_of
from simulator.files.safe_text import printable
from simulator.guandan.options import GuandanRules
from simulator.kernels.records import StateRecord
from simulator.language import Message, say, say_count
from simulator.schema.options import Rules

log = logging.getLogger("paipu")

_POLL_SECONDS = 0.2
_SECONDS_TO_SETTLE = 0.5
"""ws4py, on which the competition's clients are built, fails if a message arrives together with the handshake."""
_LONGEST_REPLY = 1 << 16
_LONGEST_REASON = 120
"""A closing frame has room for 123 bytes."""


@dataclass(frozen=True)
class _Client:
    """A connected client, with the frames that it has still to be sent."""

    name: str
    connection: ServerConnection
    unsent: list[bytes] = field(default_factory=list)
    """Frames wait here and go out in one write, since a write costs more than a turn."""

    def flush(self) -> None:
        if self.unsent:
            frames = b"".join(self.unsent)
            self.unsent.clear()
            with self.connection.send_context():
                self.connection.socket.sendall(frames)


class Clients:
    """Seats clients in order of connection, tells them what happens, and asks for their moves.

    A client keeps its position for the whole run. Where a pair swaps the teams, the seats turn instead.
    """

    def __init__(self, rules: Rules, places: list[int], units: int, listen: str, time_limit: float) -> None:
        assert isinstance(rules, GuandanRules)
        self._protocol = Protocol(rules, units)
        self._places = places
        self._listen = listen
        self._time_limit = time_limit
        self._seated: dict[int, _Client] = {}
        self._arrivals: queue.SimpleQueue[_Client] = queue.SimpleQueue()
        self._free_places = threading.Semaphore(len(self._places))
        self._closing = threading.Event()
        self._faulted = False

    def __enter__(self) -> "Clients":
        host, _, port = self._listen.rpartition(":")
        if not (port.isdecimal() and int(port) < 65536):
            raise InputError(
                Message("the address to listen on must be HOST:PORT, not {given}", given=repr(self._listen))
            )
        quiet = logging.Logger("paipu.websockets", logging.CRITICAL)
        options: dict[str, Any] = {
            "compression": None,
            "ping_interval": None,
            "close_timeout": 0.3,
            "logger": quiet,
        }
        try:
            self._server = serve(
                self._welcome, host or "127.0.0.1", int(port), max_size=_LONGEST_REPLY, **options
            )
        except OSError as error:
            raise InputError(
                Message("cannot listen on {address}: {cause}", address=self._listen, cause=cause_of(error))
            ) from None
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, error_type: Any, *details: Any) -> None:
        finished = error_type is None and not self._faulted
        self._tell_connected(self._protocol.run_ends() if finished else [])
        for client in self._seated.values():
            client.connection.close(reason="" if finished else "the run was stopped")
        self._closing.set()
        self._server.shutdown()

    def deal_begins(self, state: StateRecord, turned_by: int, stopped: Callable[[], bool]) -> None:
        """Tell each client its hand. Before the first deal, wait for the clients to connect."""
        if not self._seated:
            self._seat_clients(stopped)
        for place, messages in self._protocol.deal_begins(state, turned_by).items():
            if place in self._seated:
                self._seated[place].unsent.extend(map(_frame, messages))

    def stepped(self, state: StateRecord, stage_before: int) -> None:
        """Queue the notices of the move that was just made."""
        self._queue(self._protocol.stepped(state, stage_before))

    def deal_ends(self, state: StateRecord) -> None:
        """Tell the clients the result. The deal is recorded already, so one that has left is found out in the next."""
        self._tell_connected(self._protocol.deal_ends(state))

    def _queue(self, messages: list[str]) -> None:
        for frame in map(_frame, messages):
            for client in self._seated.values():
                client.unsent.append(frame)

    def _tell_connected(self, messages: list[str]) -> None:
        """Send the messages, and all that is queued, to the clients that are still connected."""
        self._queue(messages)
        for client in self._seated.values():
            with suppress(ConnectionClosed):
                client.flush()

    def ask(self, place: int, view: View, stopped: Callable[[], bool]) -> EngineMove:
        """Ask a client for its move, and wait for it. Raises `ClientError` if the client is at fault."""
        request, plays = self._protocol.request(view)
        if (unasked := self._receive(place, 0)) is not None:
            raise self._fault(
                place, "nonsense", Message("sent {reply} when it was not asked", reply=_quoted(unasked))
            )
        self._send(place, request)
        deadline = time.monotonic() + self._time_limit
        while (reply := self._receive(place, min(_POLL_SECONDS, self._time_limit))) is None:
            self._tell_connected([])  # A person may be watching one of the others.
            if stopped():
                raise InterruptedError
            if time.monotonic() > deadline:
                raise self._fault(
                    place, "timeout", Message("did not answer within {seconds:g} s", seconds=self._time_limit)
                )
        index = self._protocol.chosen_index(reply)
        if index is None or not 0 <= index < len(plays):
            what = Message(
                "sent {reply}, not an actIndex from 0 to {most}", reply=_quoted(reply), most=len(plays) - 1
            )
            raise self._fault(place, "nonsense", what)
        return plays[index].move, *to_masks(plays[index].cards)

    def _welcome(self, connection: ServerConnection) -> None:
        """Take a new connection in its own thread, and hold it open until the run ends."""
        if not self._free_places.acquire(blocking=False):
            connection.close(CloseCode.TRY_AGAIN_LATER, "every seat is taken")
            return
        path = connection.request.path if connection.request else ""
        self._arrivals.put(_Client(printable(path.rsplit("/", 1)[-1][:40]), connection))
        self._closing.wait()

    def _seat_clients(self, stopped: Callable[[], bool]) -> None:
        host, port = self._server.socket.getsockname()[:2]
        log.warning(
            say_count(
                "Waiting for {n} client at ws://{host}:{port}/game/NAME",
                "Waiting for {n} clients at ws://{host}:{port}/game/NAME",
                len(self._places),
                host=host,
                port=port,
            )
        )
        for place in self._places:
            while place not in self._seated:
                if stopped():
                    raise InterruptedError
                with suppress(queue.Empty):
                    self._seated[place] = self._arrivals.get(timeout=_POLL_SECONDS)
            log.warning(
                say("The client {name} has position {place}.", name=self._seated[place].name, place=place)
            )
        time.sleep(_SECONDS_TO_SETTLE)

    def _send(self, place: int, message: str) -> None:
        self._seated[place].unsent.append(_frame(message))
        try:
            self._seated[place].flush()
        except ConnectionClosed:
            raise self._fault(place, "disconnected", Message("disconnected")) from None

    def _receive(self, place: int, seconds: float) -> str | bytes | None:
        """A client's next message, or None if none comes within `seconds`."""
        try:
            return self._seated[place].connection.recv(seconds)
        except TimeoutError:
            return None
        except ConnectionClosed:
            raise self._fault(place, "disconnected", Message("disconnected")) from None

    def _fault(self, place: int, fault: str, what: str) -> ClientError:
        """Drop a client, tell it why, and return the error to raise."""
        self._faulted = True
        client = self._seated[place]
        reason = f"you {what}".encode("ascii", "replace")[:_LONGEST_REASON].decode()
        client.connection.close(CloseCode.POLICY_VIOLATION, reason)
        error = ClientError(
            Message("the client {name} at position {place} {what}", name=client.name, place=place, what=what)
        )
        error.client = client.name
        error.fault = fault
        return error


def _quoted(reply: str | bytes) -> str:
    return printable(repr(reply)[:60])


def _frame(message: str) -> bytes:
    return Frame(Opcode.TEXT, message.encode()).serialize(mask=False)
