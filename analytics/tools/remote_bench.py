"""Play against remote clients that answer at once. They run in another process, so only the server is timed."""

import json
import random
import socket
import subprocess
import sys
import time
from pathlib import Path

from websockets.sync.client import connect

import simulator
from simulator.cores import current_folder_hidden, map_in_threads

_SECONDS_TO_CONNECT = 600
"""The server may have to compile first."""


def play_remote(deals: int, folder: Path) -> None:
    """`heuristic` against two clients that choose at random."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with current_folder_hidden():
        clients = subprocess.Popen([sys.executable, "-m", __name__, address])
    with clients:
        try:
            simulator.simulate(
                "guandan", deals=deals, bots="heuristic,remote", listen=address, out=folder, progress=False
            )
        finally:
            clients.kill()


def _client(address: str) -> None:
    """Connect once the server listens, and answer every request with a random action."""
    generator = random.Random(0)
    deadline = time.monotonic() + _SECONDS_TO_CONNECT
    while time.monotonic() < deadline:
        try:
            with connect(f"ws://{address}/game/bench", proxy=None, max_size=None) as connection:
                for message in map(json.loads, connection):
                    if message["type"] == "act":
                        connection.send(json.dumps({"actIndex": generator.randint(0, message["indexRange"])}))
            return
        except ConnectionRefusedError:
            time.sleep(0.05)


if __name__ == "__main__":
    list(map_in_threads(_client, [sys.argv[1]] * 2, workers=2))
