"""Users' numba code is cached by all that it was compiled from, and by nothing else."""

import subprocess
import sys
import time
from types import ModuleType

import pytest
from numba import types

import simulator
from simulator.bots.own_code import OwnCode
from simulator.language import Message
from tests.support import ROOT, all_rows

WHAT = Message("the bot {name}", name="mine")
HEAD = """
import enum, math, typing
import numpy as np
from numba import njit
from numba.extending import register_jitable
from simulator.compiled import size
"""


def module_of(source, **members):
    module = ModuleType("mine")
    vars(module).update(members)
    exec(HEAD + source, vars(module))
    return module


def code_of(module):
    return OwnCode(module.f)


def description(source, value):
    helpers = module_of(f"K = {value if 'helpers' in source else 0}\n@njit\ndef g(): return K")
    code = code_of(module_of(source.replace("$", value), helpers=helpers))
    assert code._is_known
    return code.description


@pytest.mark.parametrize(
    ("source", "one", "other"),
    [
        ("def f(): return $", "1", "2"),
        ("K = $\ndef f(): return K", "1", "1.0"),
        ("K = $\ndef f(): return K", "((1, 2), (3,))", "((1,), (2, 3))"),
        ("K = $\ndef f(): return [K for _ in range(2)][0]", "1", "2"),
        ("K = np.arange(5000); K[2500] = $\ndef f(): return K[0]", "1", "2"),
        ("K = np.zeros(4, np.$)\ndef f(): return K[0]", "int64", "float64"),
        ("def f(x=$): return x", "1", "2"),
        ("def make(k): return lambda: k\nf = make($)", "1", "2"),
        ("K = $\n@njit\ndef g(): return K\n@njit\ndef h(): return g()\ndef f(): return h()", "1", "2"),
        ("@njit\ndef g(n): return g(n - 1) if n else $\ndef f(): return g(3)", "1", "2"),
        ("@njit(fastmath=$)\ndef g(): return 1\ndef f(): return g()", "True", "False"),
        ("@register_jitable(error_model=$)\ndef g(): return 1\ndef f(): return g()", "'numpy'", "'python'"),
        ("def f(): return helpers.K", "1", "2"),
        ("def f(): return helpers.g()", "1", "2"),
        ("@njit\ndef g(module): return module.K\ndef f(): return g(helpers)", "1", "2"),
        ("g = math.$\ndef f(): return g(1.5)", "floor", "ceil"),
        ("class E(enum.IntEnum): A = $\ndef f(): return E.A", "1", "2"),
        (
            "P = typing.NamedTuple('P', [(name, int) for name in $])\ndef f(): return P(1, 2).a",
            "'ab'",
            "'ba'",
        ),
    ],
)
def test_the_key_changes_with_whatever_the_code_uses(source, one, other):
    assert description(source, one) == description(source, one)
    assert description(source, one) != description(source, other)


def test_the_key_ignores_what_the_code_does_not_use():
    source = "played = [object(), $]\n" + "def f(view): return size(view.played)"
    assert description(source, "1") == description("\n\n" + source, "2")


def test_code_that_uses_what_cannot_be_described_is_not_kept():
    source = "from numba import vectorize\n@vectorize\ndef g(x): return x\ndef f(): return g(1)"
    assert not code_of(module_of(source))._is_known


@pytest.mark.slow
def test_a_users_overload_is_noticed():
    program = """
from numba.extending import overload
import simulator.compiled
from simulator.kernels.numba_internals import is_extended
print(is_extended())
overload(max)(lambda x: None)
print(is_extended())
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split() == [
        "False",
        "True",
    ]


def test_a_helper_that_numba_compiled_with_an_older_constant_is_compiled_again(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIPU_CACHE_DIR", str(tmp_path))
    module = module_of(
        "K = 1\n@njit\ndef g(): return K\n@register_jitable\ndef h(): return K\ndef f(): return g() + 10 * h()"
    )
    made = []

    def result():
        return code_of(module).compiled("f", WHAT, types.int64(), lambda: made.append(module.K) or module.f)()

    results = []
    for module.K in (1, 2, 1, 2):
        results.append(result())
    assert results == [11, 22, 11, 22]
    assert made == [1, 2]


@pytest.mark.slow
def test_a_large_table_is_right_in_every_process(tmp_path, monkeypatch):
    """numba keeps its address, which no other process may use."""
    monkeypatch.setenv("PAIPU_CACHE_DIR", str(tmp_path))
    module = module_of("K = np.arange(500_000)\ndef f(i): return K[i]")
    assert code_of(module).compiled("f", WHAT, types.int64(types.int64), lambda: module.f)(400_000) == 400_000
    assert not list(tmp_path.rglob("*.code"))


@pytest.mark.slow
def test_a_bot_follows_a_constant_that_is_changed_within_one_process():
    helpers = module_of("PLACE = 0")
    bot = module_of("@njit\ndef f(view, moves): return moves[helpers.PLACE]", helpers=helpers).f
    view = simulator.State("paoyao").view
    chosen = []
    for helpers.PLACE in (0, 1):
        chosen.append(simulator.choose(bot, view))
    assert chosen == list(view.moves[:2])


BOT = """
import numpy as np
from numba import njit
from simulator.compiled import is_bomb, when
import limits

@njit
def bot(view, moves, ranked):
    if view.turn == 0 and view.seat == 0:
        print(np.zeros(1))
    return ranked[min(limits.PLACE, len(ranked) - 1)]

@when("leads")
def mine(view, c):
    return limits.PLACE * is_bomb(c.move)
"""
COUNTING = """
import sys
from numba.core import event
import simulator
with event.install_recorder("numba:run_pass") as passes:
    simulator.simulate("paoyao", deals=30, bots=sys.argv[1], out=sys.argv[2])
print(len(passes.buffer))
"""


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["mine.py:bot", "mine.toml"])
def test_a_second_run_compiles_nothing_until_a_constant_changes(bot, tmp_path):
    # The cache outlives the test, so each run of it has code of its own.
    (tmp_path / "mine.py").write_text(
        BOT.replace("limits.PLACE", "(limits.PLACE + NONCE * 0)") + f"NONCE = {time.time_ns()}"
    )
    (tmp_path / "mine.toml").write_text('features = "mine.py"\nmine = 64')

    def run(place, out):
        (tmp_path / "limits.py").write_text(f"PLACE = {place}")
        command = [sys.executable, "-c", COUNTING, str(tmp_path / bot), str(tmp_path / out)]
        passes = int(subprocess.check_output(command, cwd=ROOT).split()[-1])
        return passes > 0, all_rows(tmp_path / out)["plays"]

    plain = all_rows(simulator.simulate("paoyao", deals=30, out=tmp_path / "plain"))["plays"]
    compiled, first = run(1, "first")
    assert compiled
    assert first != plain
    assert run(1, "second") == (False, first)
    assert run(0, "edited") == (True, plain)
