"""Bots that are the heuristic with exceptions, and bots with parameters."""

import tomllib
from typing import Annotated

import numba
import pytest

import analytics
import simulator
from analytics.contests.search import ParameterSearch
from simulator import InputError
from simulator.bots.parameters import Parameter, parameters_of
from tests.support import ROOT, all_rows, guandan_is_slow

EXAMPLE = f"{ROOT}/examples/exceptions.py:patient"


def plays(game, bots, out, **settings):
    return all_rows(simulator.simulate(game, bots=bots, out=out, **settings))["plays"]


@numba.njit
def follower(view, moves, ranked):
    if len(ranked) != len(moves) or ranked.sum() != moves.sum():
        raise ValueError("these are other moves")
    return ranked[0]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_first_of_the_ranked_moves_is_the_heuristics_in_its_suits(game, tmp_path):
    assert plays(game, follower, tmp_path / "a", matches=10).equals(
        plays(game, None, tmp_path / "b", matches=10)
    )


@guandan_is_slow
def test_an_exception_is_the_same_in_python_and_for_numba(game, tmp_path):
    python, compiled, plain = (
        plays(game, bot, tmp_path / str(index), deals=12)
        for index, bot in enumerate([EXAMPLE, f"{EXAMPLE}_compiled", "heuristic"])
    )
    assert python.equals(compiled)
    assert not python.equals(plain)
    for index, bot in enumerate([EXAMPLE, f"{EXAMPLE}_compiled"]):
        unlimited = {"bot": bot, "parameters": {"limit": 27}}
        assert plays(game, unlimited, tmp_path / f"unlimited-{index}", deals=12).equals(plain)


def test_parameters_are_the_arguments_whose_defaults_are_numbers():
    class Bot:
        def __init__(self, a=1, b=0.5, c: float = 2, d: "Annotated[int, 1, 9]" = 3, quiet=True, name="x"): ...

    assert parameters_of(Bot) == {
        "a": Parameter(1, True),
        "b": Parameter(0.5, False),
        "c": Parameter(2.0, False),
        "d": Parameter(3, True, 1, 9),
    }


def test_the_search_finds_known_best_values_of_any_size_and_keeps_to_their_ranges():
    declared = {"n": Parameter(3, True), "x": Parameter(1000.0, False), "p": Parameter(0.5, False, 0, 1)}
    search = ParameterSearch({"n": 3, "x": 1000.0, "p": 0.5}, list(declared), None, 0, declared)
    for _ in range(60):
        candidates = search.propose()
        assert all(type(one["n"]) is int and 0 <= one["p"] <= 1 for one in candidates)
        search.learn([one["p"] - abs(one["n"] - 11) / 5 - (one["x"] / 1000 + 2) ** 2 for one in candidates])
    assert search.best() == pytest.approx({"n": 11, "x": -2000, "p": 1}, rel=0.01)


SOURCES = {
    "function": "def bot(view, Shy=0.9, idle=4):\n return view.moves[0 if view.rng.random() < Shy else -1]",
    "class": "class bot:\n def __init__(self, Shy=0.9, idle=4): self.shy = Shy\n"
    " def __call__(self, view): return view.moves[0 if view.rng.random() < self.shy else -1]",
    "numba": "from numba import njit\nfrom simulator.compiled import below\n@njit\n"
    "def bot(view, moves, idle=4, Shy=0.9):\n return moves[0 if below(view.luck, 1000) < 1000 * Shy else -1]",
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", SOURCES)
def test_a_bots_parameters_are_tuned_into_a_file_that_is_a_bot(kind, tmp_path):
    (tmp_path / "mine.py").write_text(SOURCES[kind])
    start, out = f"{tmp_path}/mine.py:bot", tmp_path / "tuned.toml"
    tables = analytics.tune("paoyao", start=start, out=out, budget=256, freeze="idle")
    assert tables["verdict"]["decision"].item() == "better"
    written = tomllib.loads(out.read_text())
    assert written["bot"] == "mine.py:bot"
    assert written["parameters"]["Shy"] < 0.7
    assert written["parameters"]["idle"] == 4
    assert analytics.arena("paoyao", [out, start], pairs=30)["verdict"]["decision"].item() == "better"


@pytest.mark.slow
def test_tuning_parameters_resumes_and_goes_on_from_its_file(tmp_path):
    settings = {"start": f"{EXAMPLE}_compiled", "against": "self,greedy"}
    analytics.tune("paoyao", out=tmp_path / "broken.toml", budget=256, **settings)
    for name in ("broken", "whole"):
        analytics.tune("paoyao", out=tmp_path / f"{name}.toml", budget=512, **settings)
    assert (tmp_path / "broken.toml").read_text() == (tmp_path / "whole.toml").read_text()
    tables = analytics.tune("paoyao", start=tmp_path / "whole.toml", out=tmp_path / "next.toml", budget=64)
    written = tomllib.loads((tmp_path / "whole.toml").read_text())
    assert tables["weights"]["start"].item() == written["parameters"]["limit"]


@pytest.mark.slow
def test_a_notebooks_bot_is_tuned_and_its_file_says_what_it_lacks(tmp_path, caplog):
    bot = numba.njit(lambda view, moves, turn=9: moves[0 if view.turn < turn else -1])
    analytics.tune("paoyao", start=bot, out=tmp_path / "p.toml", budget=64)
    assert "will need a line" in caplog.text
    with pytest.raises(InputError, match='needs bot = "FILE'):
        analytics.arena("paoyao", [tmp_path / "p.toml", "greedy"], pairs=1)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"limt": 3}, "did you mean limit"),
        ({"limit": 2.5}, "whole number from 0 to 27"),
        ({"limit": 28}, "from 0 to 27"),
        ({"limit": "3"}, "whole number"),
        ({"limit": float("nan")}, "whole number"),
    ],
)
def test_a_bad_value_is_refused(parameters, cause):
    with pytest.raises(InputError, match=cause):
        analytics.arena("paoyao", [{"bot": EXAMPLE, "parameters": parameters}, "greedy"], pairs=1)


@pytest.mark.parametrize(
    ("start", "cause"), [("greedy", "nothing to tune"), (lambda view: 0, "no parameters")]
)
def test_a_bot_with_nothing_to_tune_is_refused(start, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        analytics.tune("paoyao", start=start, out=tmp_path / "p.toml")
