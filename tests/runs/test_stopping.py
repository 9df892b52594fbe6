"""What a run keeps when it is cut short, and what it then advises."""

import _thread
import threading

import pytest

import analytics
import simulator
from simulator.runs import simulation
from tests.support import assert_same_rows, recorded

pytestmark = pytest.mark.filterwarnings("ignore::analytics.PartialDatasetWarning")


class Stalling:
    """Plays its last legal move, and stalls at the first turn of a later deal if it is told to."""

    __name__ = "stalling"
    stall = None
    openings = 0

    def __call__(self, view):
        Stalling.openings += not view.history and view.stage == "play"
        if Stalling.stall and Stalling.openings == 6:
            Stalling.stall()
        return view.moves[-1]


@pytest.mark.slow
@pytest.mark.parametrize(("count", "kept"), [({"deals": 8}, 5), ({"matches": 4}, 2)])
def test_ctrl_c_keeps_finished_deals_while_a_bot_thinks(tmp_path, monkeypatch, count, kept):
    # The test steers the bot through its class, which is no change of its code.
    monkeypatch.setattr("simulator.bots.kinds.fingerprint", lambda bot: "0")
    run = {"game": "paoyao", "bots": Stalling(), "rules": {"deals_per_match": 2}, **count}
    woken = threading.Event()
    Stalling.openings, Stalling.stall = 0, lambda: (_thread.interrupt_main(), woken.wait(60))
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            simulator.simulate(**run, out=tmp_path / "cut")
        assert recorded(tmp_path / "cut") == kept
        assert caught.value.__notes__[0].startswith(f"{kept} of")
    finally:
        Stalling.stall = None
        woken.set()
    for name in ("cut", "whole"):
        simulator.simulate(**run, out=tmp_path / name)
    assert_same_rows(tmp_path / "cut", tmp_path / "whole")
    assert analytics.verify(tmp_path / "cut").faults == []


def test_nobody_is_told_to_resume_a_match_that_cannot_end(tmp_path, monkeypatch):
    check = simulation.Simulation._check
    monkeypatch.setattr(simulation.Simulation, "_check", lambda self, status: check(self, 2))
    with pytest.raises(
        simulator.InputError, match="set max_deals, and start again in a new folder"
    ) as caught:
        simulator.simulate("guandan", matches=100, bots="greedy", out=tmp_path)
    assert "same command" not in " ".join(caught.value.__notes__)


def test_nobody_is_told_to_resume_with_a_bot_that_failed(tmp_path):
    with pytest.raises(simulator.BotError) as caught:
        simulator.simulate("paoyao", deals=1, bots=lambda view: 1 / 0, out=tmp_path)
    assert "needs a new folder" in caught.value.__notes__[0]
