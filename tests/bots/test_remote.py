"""Clients of our own, over a real socket on loopback."""

import json
import random
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

import analytics
import simulator
from tests.support import free_port, value

pytestmark = pytest.mark.filterwarnings("ignore::analytics.PartialDatasetWarning")


class Client:
    """Plays at random, and checks that what it is told adds up. It goes wrong in deal number `fails_in`."""

    def __init__(self, fault=None, fails_in=None):
        self.fault, self.fails_in, self.luck = fault, fails_in, random.Random(0)
        self.messages, self.deals, self.hand, self.position, self.farewell = [], 0, Counter(), None, None

    def run(self, connection):
        try:
            while True:
                self.hear(json.loads(connection.recv(60)), connection)
        except ConnectionClosed as closed:
            self.farewell = closed.rcvd.reason

    def hear(self, message, connection):
        self.messages.append(message)
        if message["type"] == "act":
            assert Counter(message["handCards"]) == +self.hand or message["stage"] == "back"
            assert message["publicInfo"][self.position]["rest"] == len(message["handCards"])
            assert message["indexRange"] == len(message["actionList"]) - 1
            if self.deals != self.fails_in:
                connection.send(json.dumps({"actIndex": self.luck.randint(0, message["indexRange"])}))
            elif self.fault == "disconnects":
                connection.close()
            elif self.fault != "stalls":
                connection.send(self.fault)
        elif message["stage"] == "beginning":
            assert self.position in (None, message["myPos"])
            self.position, self.hand, self.deals = (
                message["myPos"],
                Counter(message["handCards"]),
                self.deals + 1,
            )
        elif message["stage"] in ("tribute", "back"):
            for giver, taker, card in message["result"]:
                self.hand[card] += (taker == self.position) - (giver == self.position)
        elif (
            message["stage"] == "play"
            and message["curPos"] == self.position
            and message["curAction"][0] != "PASS"
        ):
            self.hand.subtract(message["curAction"][2])


def with_clients(clients, serve):
    """Run `serve(listen)` while the clients connect in order, all under one name."""
    port, over = free_port(), threading.Event()

    def connect_in_turn(index, earlier):
        earlier.wait()
        while not over.is_set():
            try:
                with connect(f"ws://127.0.0.1:{port}/game/client1", proxy=None, max_size=None) as connection:
                    time.sleep(0.1)
                    turns[index + 1].set()
                    return clients[index].run(connection)
            except ConnectionRefusedError:
                time.sleep(0.05)
        return turns[index + 1].set()

    turns = [threading.Event() for _ in range(len(clients) + 1)]
    turns[0].set()
    with ThreadPoolExecutor(len(clients)) as threads:
        running = [threads.submit(connect_in_turn, index, turns[index]) for index in range(len(clients))]
        try:
            return serve(f"127.0.0.1:{port}")
        finally:
            over.set()
            for client in running:
                client.result()


def test_clients_play_an_arena_with_tribute_and_their_games_become_a_dataset(tmp_path):
    clients = [Client(), Client()]
    tables = with_clients(
        clients, lambda at: analytics.arena("guandan", ["greedy", "remote"], pairs=6, listen=at, out=tmp_path)
    )
    assert [client.position for client in clients] == [1, 3]
    assert tables["faults"].empty
    assert analytics.verify(tmp_path).faults == []
    heard = Counter((message["type"], message["stage"]) for client in clients for message in client.messages)
    assert heard["notify", "beginning"] == heard["notify", "episodeOver"] == 24
    assert heard["notify", "play"] == 2 * value(tmp_path, "select count(*) from plays")
    assert min(heard["act", "tribute"], heard["act", "back"], heard["notify", "anti-tribute"]) > 0
    assert clients[0].messages[-1]["victoryNum"][0] == round(12 * tables["result"]["estimate"][0])


@pytest.mark.slow
def test_four_clients_play_a_match(tmp_path):
    clients, settings = (
        [Client() for _ in range(4)],
        {"matches": 1, "rules": {"max_deals": 2}, "out": tmp_path},
    )
    with_clients(clients, lambda at: simulator.simulate("guandan", bots="remote", listen=at, **settings))
    assert [client.position for client in clients] == [0, 1, 2, 3]
    assert [message["stage"] for message in clients[2].messages[-3:]] == [
        "episodeOver",
        "gameOver",
        "gameResult",
    ]
    assert clients[2].messages[-2] | {"curTimes": 1, "settingTimes": 1} == clients[2].messages[-2]
    assert analytics.verify(tmp_path).faults == []


@pytest.mark.slow
def test_actions_are_laid_out_as_the_clients_expect(tmp_path):
    client, hold = Client(), {0: "SB SB HR HR H2 SA C3 D4 S5 SK CK DK S3"}
    # The others pass whenever they may, so the client soon leads with nearly its whole hand.
    bots = ["remote", *[lambda view: view.moves[0]] * 3]
    with_clients(
        [client],
        lambda at: simulator.simulate(
            "guandan", deals=8, level=2, bots=bots, hold=hold, listen=at, out=tmp_path
        ),
    )
    actions = [action for message in client.messages for action in message.get("actionList", [])]
    assert ["Bomb", "JOKER", ["SB", "SB", "HR", "HR"]] in actions
    assert ["Straight", "A", ["SA", "H2", "C3", "D4", "S5"]] in actions
    assert ["ThreeWithTwo", "K", ["SK", "CK", "DK", "S3", "C3"]] in actions


@pytest.mark.slow
@pytest.mark.parametrize(
    ("behaviour", "fault"),
    [
        ("disconnects", "disconnected"),
        ("stalls", "timeout"),
        ("hello", "nonsense"),
        ('{"actIndex": -1}', "nonsense"),
        ('{"actIndex": true}', "nonsense"),
    ],
)
def test_a_failing_client_is_counted_apart_and_costs_no_finished_deal(behaviour, fault, tmp_path):
    def play(at):
        return analytics.arena(
            "guandan", ["greedy", "remote"], pairs=2, listen=at, time_limit=3, out=tmp_path
        )

    failing = Client(behaviour, fails_in=4)
    tables = with_clients([Client(), failing], play)
    assert tables["faults"][["fault", "deal_id"]].to_numpy().tolist() == [[fault, 3]]
    assert tables["result"]["n"].tolist() == [1, 1]
    assert value(tmp_path, "select count(*) from deals") == 3
    assert failing.farewell.startswith("you ") or behaviour == "disconnects"
    assert with_clients([Client(), Client()], play)["result"]["n"].tolist() == [2, 2]


@pytest.mark.slow
def test_the_finished_deals_of_a_broken_match_are_kept(tmp_path):
    def play(at):
        simulator.simulate("guandan", matches=1, bots="remote,greedy", listen=at, out=tmp_path)

    with pytest.raises(simulator.BotError, match="2 finished deals are kept"):
        with_clients([Client("disconnects", fails_in=3), Client()], play)
    assert value(tmp_path / "broken-match-1", "select list(deal_no) from deals") == [0, 1]
    assert value(tmp_path, "select count(*) from deals") == 0


def test_a_port_in_use_is_refused():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(simulator.InputError, match="cannot listen"),
    ):
        analytics.arena(
            "guandan", ["greedy", "remote"], pairs=1, listen=f"127.0.0.1:{taken.getsockname()[1]}"
        )


@pytest.mark.slow
@pytest.mark.parametrize("after_out", ["everyone", "partner"])
def test_clients_are_asked_as_the_rules_say_after_a_player_goes_out(after_out, tmp_path):
    clients, settings = [Client() for _ in range(4)], {"deals": 8, "rules": {"after_out": after_out}}
    with_clients(
        clients, lambda at: simulator.simulate("guandan", bots="remote", listen=at, out=tmp_path, **settings)
    )
    assert analytics.verify(tmp_path).faults == []
    ended_by_the_partner = 0
    for client in clients:
        heard = [message for message in client.messages if message["stage"] == "play"]
        for notice, request in pairwise(heard):
            if notice["type"] != "notify" or request["type"] != "act":
                continue
            holder, left = notice["greaterPos"], [seat["rest"] for seat in request["publicInfo"]]
            leads = request["actionList"][0][0] != "PASS"
            assert (request["greaterPos"] == -1) == leads
            if not left[holder] and notice["curPos"] == holder ^ 2 and left[(holder + 3) % 4]:
                assert leads == (after_out == "partner")
                assert client.position == (holder ^ 2 if leads else (holder + 3) % 4)
                ended_by_the_partner += 1
    assert ended_by_the_partner > 0


@pytest.mark.slow
def test_clients_play_riffled_matches_and_given_hands(tmp_path):
    rules = {"riffles": 0, "max_deals": 3}
    for name, options in {
        "riffled": {"matches": 1, "rules": rules},
        "given": {"hands": tmp_path / "riffled"},
    }.items():
        clients = [Client(), Client()]
        play = partial(simulator.simulate, "guandan", bots="greedy,remote", out=tmp_path / name, **options)
        with_clients(clients, lambda at, play=play: play(listen=at))
        assert [client.deals for client in clients] == [3, 3]
        assert analytics.verify(tmp_path / name).faults == []
