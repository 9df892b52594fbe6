"""The macros and `hand` in the conditions of `--where`, `--at` and sayings."""

from collections import Counter

import pytest

import analytics
import simulator
from tests.support import value

TWO_PAIRS = "holder is null and next_left <= 9 and set_count(hand, 2) = 2"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "condition", "stored"),
    [
        ("guandan", "can_play(cards, 'straight_flush', level)", "straight_flush"),
        ("paoyao", "not can_play(cards, 'yao')", "yao = 0"),
    ],
)
def test_deals_are_made_to_order(game, condition, stored, tmp_path):
    simulator.deal(game, 50, tmp_path, where=f"0: {condition} and rank_count(cards, 'A') = 3")
    assert (
        value(tmp_path, f"select count(*) from hands where seat = 0 and {stored} and rank_counts[13] = 3")
        == 50
    )


def leads_with_two_pairs(run):
    """Those where a single is possible too, as it always is."""
    hands = run.sql("select hand from positions where holder is null and next_left <= 9").fetchall()
    counts = (Counter(card[1] for card in hand.split() if card[1] not in "BR") for (hand,) in hands)
    return sum(list(held.values()).count(2) == 2 for held in counts)


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_a_what_if_picks_turns_by_the_hand(runs, game):
    found = analytics.what_if(runs[game], TWO_PAIRS, "pair", "single")
    assert found["difference"]["n"][0] == leads_with_two_pairs(runs[game]) > 0


@pytest.mark.slow
def test_a_saying_may_use_them_and_the_new_views(runs, tmp_path):
    sayings = tmp_path / "sayings.toml"
    at = f"{TWO_PAIRS} and deal_id in (select deal_id from tricks)"
    sayings.write_text(f'[[saying]]\nname = "mine"\nat = "{at}"\ndo = "pair"\ninstead = "single"\n')
    table = analytics.study("lore", runs["guandan"], sayings=sayings)["sayings"]
    assert table["n"][0] == leads_with_two_pairs(runs["guandan"])
