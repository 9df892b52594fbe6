"""Each bot's imports are its own, and what it prints stays out of the results."""

import json
import pickle
import shutil
import subprocess
import sys

import pytest

import analytics
import simulator
from analytics.cli import run
from simulator import InputError
from simulator.bots.kinds import bot_named
from simulator.bots.programs import _packages
from simulator.games import PAOYAO
from tests.support import PAIPU, value

PICK = "def pick(view): return view.moves[{}]"
CALL = "\ndef bot(view): return helper.pick(view)"
ON_PATH = "import os, sys\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), '{}'))\nimport helper"
UNPICKLE = "pickle.loads(b'chelper\\npick\\n.')"
LAYOUTS = {
    "beside": {"bot.py": "import helper" + CALL, "helper.py": PICK},
    "in a function": {
        "bot.py": "def bot(view):\n from helper import pick\n return pick(view)",
        "helper.py": PICK,
    },
    "through another": {
        "bot.py": "from middle import *" + CALL,
        "middle.py": "import helper, json",
        "helper.py": PICK,
    },
    "package": {
        "bot.py": "import lore.ranks\nfrom lore import ranks as helper\nassert helper is lore.ranks" + CALL,
        "lore/__init__.py": "",
        "lore/ranks.py": "from .deep import pick",
        "lore/deep.py": PICK,
    },
    "plain folder": {"bot.py": "import lore.deep as helper" + CALL, "lore/deep.py": PICK},
    "circle": {"bot.py": "import helper" + CALL, "helper.py": "import bot\n" + PICK},
    "on sys.path": {"bot.py": ON_PATH.format("lib") + CALL, "lib/helper.py": PICK},
    "above": {"bot.py": ON_PATH.format("..") + CALL, "../helper.py": PICK},
    "importlib": {
        "bot.py": "import importlib.util\nhelper = importlib.import_module('helper')" + CALL,
        "helper.py": PICK,
    },
    "pickle": {"bot.py": f"import pickle\nbot = {UNPICKLE}", "helper.py": PICK},
    "pickle in a class": {
        "bot.py": f"import pickle\nclass bot:\n def __init__(self): self.pick = {UNPICKLE}\n"
        " def __call__(self, view): return self.pick(view)",
        "helper.py": PICK,
    },
}


def version(folder, layout, index):
    """A bot that always takes its first move, and so passes, or its last."""
    for name, source in LAYOUTS[layout].items():
        path = (folder / "bots" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source.replace("{}", str(index)))
    return f"{folder}/bots/bot.py:bot"


def win_rate(*bots, **settings):
    return analytics.arena("paoyao", bots, pairs=4, **settings)["result"]["estimate"][0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_versions_of_a_bot_keep_their_own_helpers(layout, tmp_path):
    path = list(sys.path)
    assert win_rate(version(tmp_path / "v1", layout, 0), version(tmp_path / "v2", layout, -1)) == 0
    assert sys.path == path
    assert not {"helper", "lore", "bot"} & set(sys.modules)


@pytest.mark.slow
@pytest.mark.parametrize(
    "layout", ["beside", "in a function", "package", "on sys.path", "importlib", "pickle"]
)
def test_an_edited_helper_counts_from_the_next_call(layout, tmp_path):
    def passer(view):
        return view.moves[0]

    assert win_rate(version(tmp_path, layout, 0), passer) == 0.5
    assert win_rate(version(tmp_path, layout, -1), passer) == 1


@pytest.mark.parametrize("layout", ["beside", "on sys.path", "importlib", "pickle"])
def test_a_run_goes_on_only_with_the_same_helper(layout, tmp_path):
    for deals in (1, 2):
        simulator.simulate("paoyao", deals=deals, bots=version(tmp_path, layout, -1), out=tmp_path / "run")
    with pytest.raises(InputError, match="bots"):
        simulator.simulate("paoyao", deals=3, bots=version(tmp_path, layout, 0), out=tmp_path / "run")


@pytest.mark.parametrize("layout", ["in a function", "package", "plain folder", "on sys.path", "above"])
def test_a_bot_takes_its_helpers_along(layout, tmp_path):
    bots = [bot_named(PAOYAO, version(tmp_path / f"v{index}", layout, index)) for index in (0, -1)]
    for index in (0, -1):
        shutil.rmtree(tmp_path / f"v{index}")
    _packages.clear()
    assert win_rate(*pickle.loads(pickle.dumps(bots))) == 0


@pytest.mark.slow
def test_on_a_cluster_too(tmp_path):
    distributed = pytest.importorskip("distributed")
    bots = [bot_named(PAOYAO, version(tmp_path / f"v{index}", "package", index)) for index in (0, -1)]
    (tmp_path / "ideas.py").write_text(
        "from simulator.compiled import *\n@when('plays')\ndef shed(view, c): return size(c.move)"
    )
    bots.append(bot_named(PAOYAO, {"features": tmp_path / "ideas.py", "shed": -9}))
    local = analytics.arena("paoyao", bots, pairs=4)["result"]
    shutil.rmtree(tmp_path)
    with distributed.Client(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as client:
        assert analytics.arena("paoyao", bots, pairs=4, scheduler=client)["result"].equals(local)
    assert local["estimate"][0] == 0


def test_a_missing_helper_is_not_borrowed_from_another_bot(tmp_path):
    first, second = (version(tmp_path / name, "beside", 0) for name in ("v1", "v2"))
    (tmp_path / "v2" / "bots" / "helper.py").unlink()
    with pytest.raises(InputError, match=r"No module named 'helper'\) at bot.py:1"):
        win_rate(first, second)


@pytest.mark.slow
def test_a_file_named_as_a_library_does_not_hide_it(tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    (tmp_path / "random.py").write_text(
        "import random, numpy\nrandom.Random, numpy.ndarray\ndef bot(view): return view.moves[-1]"
    )
    simulator.simulate("paoyao", deals=1, bots=f"{tmp_path}/random.py:bot", out=tmp_path / "run")
    assert analytics.verify(tmp_path / "run").faults == []


@pytest.mark.parametrize(
    "source",
    [
        "def bot(view):\n print('moving')\n return view.moves[-1]",
        "class bot:\n def __init__(self): print('moving')\n def __call__(self, view): return view.moves[-1]",
        "import numba\n@numba.njit\ndef bot(view, moves):\n print('moving', view.turn)\n return moves[-1]",
    ],
    ids=["function", "class", "numba"],
)
def test_what_a_bot_prints_goes_to_standard_error(source, tmp_path, capfd):
    (tmp_path / "bot.py").write_text(f"print('loading')\n{source}")
    stdout = sys.stdout
    assert (
        run(["arena", "paoyao", f"{tmp_path}/bot.py:bot", "greedy", "--pairs", "2", "--format", "json"]) == 0
    )
    printed = capfd.readouterr()
    assert "result" in json.loads(printed.out)
    assert "loading" in printed.err
    assert "moving" in printed.err
    assert sys.stdout is stdout


@pytest.mark.slow
def test_a_file_that_a_bot_leaves_open_is_written_out_when_the_command_ends(tmp_path):
    (tmp_path / "bot.py").write_text(
        "log = open('log.txt', 'w')\ndef bot(view):\n    log.write('x')\n    return view.moves[0]"
    )
    command = ["simulate", "paoyao", "--deals", "1", "--bots", "bot.py:bot", "--out", "run"]
    subprocess.run([*PAIPU, *command], cwd=tmp_path, check=True)
    turns = value(tmp_path / "run", "select count(*) from plays")
    assert len((tmp_path / "log.txt").read_text()) >= turns > 0
