"""The example that improves on the heuristic."""

import pytest

import analytics
from tests.support import ROOT


@pytest.mark.slow
@pytest.mark.parametrize(("game", "pairs"), [("guandan", 20_000), ("paoyao", 20_000)])
def test_the_stronger_example_beats_the_heuristic(game, pairs):
    example = ROOT / "examples" / "stronger" / f"{game}.toml"
    match = analytics.arena(game, [example, "heuristic"], pairs=pairs, seed=21)
    score = match["result"].set_index("measure").loc["score"]
    assert score["estimate"] > 0.08
    assert score["low"] > 0.06
