"""The program that writes docs/reference/findings.md."""

import runpy
import shutil

import pandas as pd
import pytest

from tests.support import ROOT

REFERENCE = ROOT / "docs" / "reference"
FINDINGS = runpy.run_path(str(ROOT / "scripts" / "findings.py"))


def rows(*estimates, reach=1):
    return [{"estimate": value, "low": value - reach, "high": value + reach} for value in estimates]


def test_the_page_has_the_figures_that_were_measured():
    text = (REFERENCE / "findings.md").read_text(encoding="utf-8")
    figures = [pd.read_csv(REFERENCE / name) for name in ("findings.csv", "shuffles.csv")]
    assert FINDINGS["page"](text, *figures) == text, "run scripts/findings.py --bots"
    assert text.count("| `greedy` | `heuristic` | `expert` |") == 7


@pytest.mark.parametrize(
    ("estimates", "trend"),
    [
        ((0, 10, 12), "settling"),
        ((0, 10, 7), "settling"),
        ((0, 10, 19), "still moving"),
        ((0, 0, 5), "still moving"),
        ((0, 1, 0), "steady"),
        ((0, 2, 3), "unclear"),
        ((0, 2, float("nan")), "too few"),
    ],
)
def test_a_finding_settles_if_its_last_step_is_clearly_smaller(estimates, trend):
    assert FINDINGS["trend"](rows(*estimates)) == trend


def test_words_hold_only_where_the_whole_interval_agrees():
    assert FINDINGS["holds"](rows(2, 0.5, -2), (0, 10)) == "yes / ? / no"


@pytest.mark.parametrize(("clear", "enough"), [("0000", "0"), ("1100", "2"), ("1010", "5"), ("0001", "more")])
def test_riffles_are_enough_once_no_later_difference_is_clear(clear, enough):
    differences = pd.DataFrame({"riffles": [0, 1, 2, 5], "clear": [digit == "1" for digit in clear]})
    assert FINDINGS["riffles_enough"](differences) == enough


@pytest.mark.slow
def test_the_sweep_of_shuffles_finds_that_an_unshuffled_pack_drawn_in_threes_has_more_bombs():
    found = FINDINGS["measure_shuffles"]("paoyao", 400, 1)
    assert list(found.columns) == list(pd.read_csv(REFERENCE / "shuffles.csv").columns)
    bombs = found[found["measure"] == "natural bombs a hand"].set_index(["deal_packet", "riffles"])
    assert bombs.loc[(3, 0), "low"] > 0 > bombs.loc[(1, 0), "high"]


@pytest.mark.slow
def test_one_bot_is_measured_again_and_the_others_are_kept(tmp_path):
    for name in ("findings.md", "findings.csv", "shuffles.csv"):
        shutil.copy(REFERENCE / name, tmp_path)
    FINDINGS["main"](["--bots", "expert", "--deals", "2000"], tmp_path)
    before, after = (
        pd.read_csv(folder / "findings.csv").set_index("bot") for folder in (REFERENCE, tmp_path)
    )
    pd.testing.assert_frame_equal(before.loc[["greedy", "heuristic"]], after.loc[["greedy", "heuristic"]])
    assert after.loc["expert", "n"].sum() < before.loc["expert", "n"].sum() / 5
    assert (tmp_path / "findings.md").read_bytes() != (REFERENCE / "findings.md").read_bytes()
    assert (tmp_path / "tribute.png").stat().st_size > 10_000
