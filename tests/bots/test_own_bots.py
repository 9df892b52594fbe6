import types

import numba
import pytest

import analytics
import simulator
from simulator import BotError, InputError
from simulator.bots.fingerprint import file_fingerprint, fingerprint
from tests.support import ROOT, all_rows, guandan_is_slow, value


@guandan_is_slow
def test_the_two_examples_play_alike(game, tmp_path):
    for kind in ("python", "numba"):
        bots = [f"{ROOT}/examples/{kind}_bot.py:shedder", "heuristic"]
        simulator.simulate(game, matches=2, bots=bots, out=tmp_path / kind)
    python, compiled = all_rows(tmp_path / "python"), all_rows(tmp_path / "numba")
    assert python["plays"].equals(compiled["plays"])
    assert set(python["seats"]["player"].to_pylist()) == {"python_bot.py:shedder", "heuristic"}
    assert analytics.verify(tmp_path / "numba").faults == []


def test_a_class_gets_an_instance_for_each_seat(tmp_path):
    seats = []

    class Watcher:
        def __init__(self):
            seats.append(set())
            self.seats = seats[-1]

        def __call__(self, view):
            self.seats.add(view.seat)
            return view.moves[-1]

    simulator.simulate("paoyao", deals=2, bots=Watcher, out=tmp_path)
    assert [seen for seen in seats if seen] == [{0}, {1}, {2}, {3}]


def raises(view):
    return 1 / 0 if view.hand[-2:] == ("HR", "HR") else view.moves[-1]


def cheats(view):
    return "SB SB" if view.hand[-2:] == ("HR", "HR") else view.moves[-1]


@numba.njit
def raises_compiled(view, moves):
    return moves[len(moves) if view.counts >> 56 == 2 else -1]


@numba.njit
def cheats_compiled(view, moves):
    view.left[0] = 0
    return 12345 if view.counts >> 56 == 2 else moves[-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "others",
    ["greedy", pytest.param(lambda view: view.moves[-1], marks=pytest.mark.slow)],
    ids=["compiled", "python"],
)
@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        (raises, "ZeroDivisionError"),
        (cheats, "wrongly"),
        (raises_compiled, "IndexError"),
        (cheats_compiled, "wrongly"),
    ],
)
def test_a_failing_bot_stops_the_run_with_what_reproduces_it(bot, cause, others, tmp_path):
    with pytest.raises(BotError, match=cause) as caught:
        simulator.simulate("guandan", deals=500, seed=4, bots=[others, bot, others, others], out=tmp_path)
    error = caught.value
    assert f"seed 4, deal {error.deal_id}, <view of seat 1" in str(error)
    assert (
        simulator.State("guandan", seed=error.seed, deal_id=error.deal_id).hands[error.seat]
        == error.view.hand
    )
    with pytest.warns(analytics.PartialDatasetWarning):
        assert value(tmp_path, "select count(*) from deals") == error.deal_id > 0
        assert analytics.verify(tmp_path).faults == []


@pytest.mark.parametrize(
    ("source", "name", "cause"),
    [
        ("def good(view): pass", "god", "did you mean good"),
        ("def good(view:", "good", "SyntaxError"),
        ("raise SystemExit(3)", "good", "SystemExit"),
        ("import numba\n@numba.njit\ndef good(view): return 0", "good", "numba cannot compile"),
        (
            "import numba\n@numba.njit\ndef good(view, moves): return view.hands",
            "good",
            "unknown member of the view",
        ),
    ],
)
def test_a_bot_that_does_not_load_is_refused(source, name, cause, tmp_path):
    (tmp_path / "bot.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        simulator.simulate("paoyao", deals=1, bots=f"{tmp_path}/bot.py:{name}", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "cause"), [("count(view.counts, 'A')", "mul"), ("count(view.counts)", "missing .* 'rank'")]
)
def test_a_wrong_call_of_a_kernel_is_placed_in_the_users_file(call, cause, tmp_path):
    head = "from numba import njit\nfrom simulator.compiled import count\n@njit\n"
    (tmp_path / "bot.py").write_text(f"{head}def bot(view, moves):\n return {call}")
    with pytest.raises(InputError, match=f"at bot.py:5: .*{cause}"):
        simulator.choose(f"{tmp_path}/bot.py:bot", simulator.State("paoyao").view)


def test_a_changed_bot_does_not_carry_on_a_run(tmp_path):
    file = tmp_path / "bot.py"
    file.write_text("def bot(view): return view.moves[-1]")
    simulator.simulate("paoyao", deals=1, bots=f"{file}:bot", out=tmp_path / "run")
    file.write_text("def bot(view): return view.moves[0]")
    with pytest.raises(InputError, match="digest"):
        simulator.simulate("paoyao", deals=2, bots=f"{file}:bot", out=tmp_path / "run")


@pytest.mark.parametrize("changed", ["advice.py", "lore/__init__.py", "lore/ranks.py"])
def test_a_bot_is_known_by_the_files_of_its_own_that_it_imports(tmp_path, changed):
    (tmp_path / "lore").mkdir()
    sources = {
        "advice.py": "import json, lore",
        "lore/__init__.py": "from . import ranks",
        "lore/ranks.py": "",
    }
    for name, source in sources.items():
        (tmp_path / name).write_text(source)
    advice = types.ModuleType("advice")
    advice.__file__ = str(tmp_path / "advice.py")

    def digests():
        in_a_file = file_fingerprint(str(tmp_path / "bot.py"), "def bot(view):\n from advice import best")
        return {in_a_file, fingerprint(lambda view: advice.best(view))}

    before = digests()
    (tmp_path / "unused.py").write_text("LIMIT = 1")
    assert digests() == before
    (tmp_path / changed).write_text(sources[changed] + "\nLIMIT = 1")
    assert not digests() & before


def test_a_notebooks_bot_is_known_by_its_code_and_what_that_refers_to():
    def defined(source):
        scope = {"__name__": "notebook"}
        exec(f"import math\n{source}\ndef bot(view): return helper(view) + math.pi", scope)
        return fingerprint(scope["bot"])

    first = "LIMIT = [3]\ndef helper(view): return LIMIT"
    assert defined(first) == defined(f"\n\nunused = 1\n{first}")
    assert len({defined(first), defined(first.replace("3", "4")), defined(first + "[0]")}) == 3
