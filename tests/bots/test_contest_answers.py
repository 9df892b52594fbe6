"""What `arena` and `tune` tell people."""

import json
import re

import pandas as pd
import pytest

from analytics.cli import run
from analytics.contests.duel import Duel, duplicate_job
from analytics.presentation.contests import arena_answer
from analytics.presentation.result import Result
from simulator.bots.kinds import bot_named
from simulator.games import GUANDAN


@pytest.fixture
def paipu(capsys):
    def printed(*arguments):
        assert run([*map(str, arguments), "--workers", "1"]) == 0
        return capsys.readouterr().out

    return printed


def test_a_duel_opens_with_the_better_bot_and_quotes_its_table(paipu):
    arena = ("arena", "Paoyao", "random", "heuristic", "--pairs", 100)
    text, tables = paipu(*arena), json.loads(paipu(*arena, "--format", "json"))
    assert text.startswith("heuristic is better than random.\n")
    won, score = re.search(
        r"random wins ([\d.]+)% .* averages −([\d.]+) .*score\s+points", text, re.S
    ).groups()
    assert float(won) == pytest.approx(100 * tables["result"][0]["estimate"], abs=0.06)
    assert -float(score) == pytest.approx(tables["result"][1]["estimate"], abs=0.06)
    assert len(text.splitlines()) < 15
    assert "bombs" not in text
    assert "bombs" in paipu(*arena, "--all")
    assert paipu(*arena, "--lang", "zh").startswith("heuristic 比 random 强。")


def test_twins_are_equal_only_within_a_margin(paipu):
    arena = ("arena", "paoyao", "greedy", "greedy", "--pairs", 300)
    assert paipu(*arena).startswith("These deals do not tell greedy and greedy #2 apart.")
    assert paipu(*arena, "--margin", 0.2).startswith("greedy and greedy #2 are equal")


def test_a_field_opens_with_its_ratings(paipu):
    arena = ("arena", "paoyao", "random", "heuristic", "greedy", "--pairs", 200)
    text = paipu(*arena)
    assert text.startswith("heuristic has the highest rating, +")
    assert "heuristic is better than greedy." in text
    assert re.findall(r"^(\w+) +[+−]", text, re.M) == ["heuristic", "greedy", "random"]
    chinese = paipu(*arena, "--all", "--lang", "zh")
    assert set(re.findall("[a-z]+", chinese)) == {"heuristic", "greedy", "random"}


@pytest.mark.slow
def test_tuning_shows_the_values_that_it_changed(paipu, tmp_path):
    tuning = ("tune", "paoyao", "--only", "bombing", "--budget", 128, "--out", tmp_path / "a.toml")
    assert "仍是起点" in "".join(paipu(*tuning, "--lang", "zh").split())
    tables = json.loads(paipu(*tuning, "--format", "json"))
    assert tables["verdict"][0]["written"] == "start"
    text = paipu(*tuning)
    assert text.startswith("Fresh deals do not show that the tuned values are better")
    assert f"{tables['verdict'][0]['budget_to_settle']:,}" in text
    assert re.search(r"after tuning\n.*\nbombing +\S+ +\S+\n$", text)


def test_a_client_that_fails_in_the_first_deal_leaves_no_figure():
    duel = Duel(
        duplicate_job(GUANDAN, *(bot_named(GUANDAN, n) for n in ("greedy", "remote")), seed=0, rules=None)
    )
    tables = {"result": pd.DataFrame(duel.results()), "verdict": pd.DataFrame([duel.verdict()])}
    tables["faults"] = pd.DataFrame([{"client": "ada", "fault": "timeout", "deal_id": 0}])
    [passage] = arena_answer(Result("arena", "guandan", tables, []), everything=False)
    assert passage.sentences[0].endswith(
        "ada stopped the run in deal 0, which does not count. It took too long to answer."
    )
    assert not re.search("nan|wins", str(passage))


CLEAR, OPEN, BEHIND = (0.507, 0.504, 0.509), (0.501, 0.498, 0.504), (0.493, 0.491, 0.496)


@pytest.mark.parametrize(
    ("decision", "deals", "matches", "conclusion"),
    [
        (
            "undecided",
            CLEAR,
            None,
            "a wins more deals than b. Which has the higher mean score is still open.",
        ),
        (
            "undecided",
            OPEN,
            BEHIND,
            "b wins more matches than a. Which has the higher mean score is still open.",
        ),
        ("undecided", OPEN, OPEN, "These deals do not tell a and b apart."),
        (
            "equal",
            BEHIND,
            None,
            "b wins more deals than a. In mean score they are equal, to within the margin.",
        ),
        ("better", BEHIND, None, "b wins more deals than a. But a has the higher mean score."),
        ("worse", BEHIND, CLEAR, "a wins more matches than b. But b has the higher mean score."),
        ("better", CLEAR, OPEN, "a is better than b."),
    ],
)
def test_the_verdict_never_contradicts_the_share_of_wins(decision, deals, matches, conclusion):
    names = {"bot": "a", "opponent": "b"}
    measures = {"win_rate": deals, "score": (0.001, -0.0001, 0.002), "match_win_rate": matches}
    rows = [
        names | {"measure": measure, **dict(zip(("estimate", "low", "high"), bounds, strict=True)), "n": 9}
        for measure, bounds in measures.items()
        if bounds
    ]
    tables = {
        "result": pd.DataFrame(rows),
        "verdict": pd.DataFrame([names | {"decision": decision, "pairs": 9}]),
    }
    [passage] = arena_answer(Result("arena", "guandan", tables, []), everything=False)
    assert passage.sentences[0] == conclusion
