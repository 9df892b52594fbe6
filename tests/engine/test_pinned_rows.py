"""The same seed gives the same rows for as long as the engine version stays.

If this fails and the change is meant, raise the game's `engine_version` and add the new digests under it.
"""

import hashlib

import pytest

import analytics
import simulator
from simulator.games import GAMES

PINNED = {
    ("guandan", 1): {
        "random": "6f0360b782f7",
        "greedy": "ed8943a14c1b",
        "heuristic": "179170b76e43",
        "arena": "f04c69a50802",
        "hands": "0a81f14ccaa2",
    },
    ("paoyao", 1): {
        "random": "039351727575",
        "greedy": "7c2db5c14955",
        "heuristic": "66ad441f27bf",
        "arena": "eece498d4cac",
        "hands": "b8840d4e594b",
    },
}

COLUMNS = {
    "hands": "deal_id, seat, cards, natural_bombs, longest",
    "deals": "deal_id, leader, winner, finish_order, turns",
    "plays": "deal_id, turn, trick, seat, kind, play_rank, cards",
    "tributes": "deal_id, payer, receiver, paid, returned",
    "matches": "match_id, deals, winner",
}


def digest(folder):
    with analytics.open(folder) as run:
        rows = [
            run.sql(f"select {COLUMNS[t]} from {t} order by all").fetchall()
            for t in run.tables
            if t in COLUMNS
        ]
    return hashlib.sha256(repr(rows).encode()).hexdigest()[:12]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_rows_are_pinned_to_the_engine_version(game, tmp_path):
    for bot in ("random", "greedy", "heuristic"):
        simulator.simulate(game.name, matches=40, bots=bot, seed=7, out=tmp_path / bot)
    analytics.arena(game.name, ["heuristic", "greedy"], pairs=100, seed=7, out=tmp_path / "arena")
    simulator.deal(game.name, 300, tmp_path / "hands", seed=7, hold={1: "HR S4 S4"})
    found = {folder.name: digest(folder) for folder in tmp_path.iterdir()}
    assert found == PINNED[game.name, game.engine_version]
