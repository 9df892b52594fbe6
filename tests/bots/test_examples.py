"""The example that improves on the heuristic."""

import pytest

import analytics
from tests.support import ROOT


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_stronger_example_beats_the_heuristic(game):
    example = ROOT / "examples" / "stronger" / f"{game}.toml"
    match = analytics.arena(game, [example, "heuristic"], pairs=20_000, seed=21)
    score = match["result"].set_index("measure").loc["score"]
    assert score["low"] > 0.06
