"""The engine's legal moves against the referee's, on seeded random positions."""

import random

import numpy as np
import pytest

import simulator
from simulator.games import game_named
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.moves import MOST_MOVES
from simulator.kernels.records import new_record


def outline(play, wild):
    """What is left of a play once the suits that cannot matter are forgotten."""
    keeps_suits = play.kind == "straight_flush"
    return play.kind, play.rank, *sorted("*" if c == wild else c if keeps_suits else c[1] for c in play.cards)


def check_position(view, rules):
    game = game_named(view.game)
    referee, options = game.combinations, game.rules.of(rules)
    expected = referee.legal_plays(view.hand, view.to_beat, view.level, options)
    listed = [play for play in view.moves if play.kind != "pass"]
    assert set(listed) <= set(expected), view
    assert sorted(outline(p, view.wild) for p in listed) == sorted(
        {outline(p, view.wild) for p in expected}
    ), view
    assert (len(listed) < len(view.moves)) == (view.to_beat is not None)
    cards = np.empty((MOST_MOVES, 2), np.int64)
    assert game.engine.list_moves(view._record, new_record(SCRATCH), cards) == len(view.moves)


@pytest.mark.parametrize(
    ("game", "rules", "level", "held"),
    [
        ("guandan", {}, None, ""),
        ("guandan", {"wilds": False}, None, ""),
        ("guandan", {}, "2", "H2 H2"),
        ("guandan", {}, "A", "HA HA SB SB HR HR"),
        ("guandan", {}, "7", "H7 H7 S7 S7 C7 C7 D7 H5 H6 H8 H9"),
        ("guandan", {}, "5", "H5 H5 S9 S9 H9 H9 C9 C9 D9 D9"),
        ("guandan", {}, "K", "HK SA S2 S3 S4 S5 S6"),
        ("paoyao", {}, None, ""),
        ("paoyao", {}, None, "S4 S4 H4 H4 C4 C4 D4 D4 SA SB SB HR HR"),
        ("paoyao", {}, None, "S3 S3 H3 H3 C3 C3 D3 D3 SB HR HR"),
    ],
)
@pytest.mark.parametrize("deals", [2, pytest.param(8, marks=pytest.mark.slow)])
def test_the_engine_lists_just_the_referees_moves(game, rules, level, held, deals):
    luck, positions = random.Random(held), 0
    for deal_id in range(deals):
        state = simulator.State(game, deal_id=deal_id, level=level, rules=rules, hands=[held, "", "", ""])
        while not state.over:
            moves = state.legal_moves()
            if state.stage == "play":
                check_position(state.view, rules)
                positions += 1
            # A kind is drawn first, so that rare kinds are played as often as common ones.
            kind = luck.choice(sorted({move.kind for move in moves}))
            state.step(luck.choice([move for move in moves if move.kind == kind]))
    assert positions > 300 * deals / 8
