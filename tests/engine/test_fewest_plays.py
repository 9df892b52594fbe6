import random
from collections import Counter
from functools import cache

import pytest

import simulator
from simulator.cards import DECK, in_order
from simulator.games import game_named


@pytest.mark.parametrize(
    ("game", "cards", "plays"),
    [
        ("guandan", "", 0),
        ("guandan", "S3 C4 D5 S6 C7 S9 C9 D9 SB SB", 2),
        ("guandan", "S3 C3 D3 S5 C5 D5 S9 C9 D9 H9", 2),
        ("guandan", "S3 C3 D3 S5 C5 D5 SB SB HR HR", 2),
        ("guandan", "SB SB HR HR", 1),
        ("guandan", "SB HR H2", 3),
        ("guandan", "S8 S8 H8 H8 C8 C8 D8 D8 H2 H2", 1),
        ("guandan", "SA C3 D4 S5 H2", 1),
        ("guandan", "SQ CK DA S2 C3", 5),
        ("paoyao", "44A", 1),
        ("paoyao", "4444AA", 2),
        ("paoyao", "456789TJQKA23", 3),
        ("paoyao", "4566778", 2),
        ("paoyao", "SB HR HR", 1),
    ],
)
def test_known_hands(game, cards, plays):
    assert simulator.fewest_plays(game, cards) == plays


def test_wilds_count_only_where_the_rules_have_them():
    assert simulator.fewest_plays("guandan", "S3 C4 D5 S6 HK", level="K") == 1
    assert simulator.fewest_plays("guandan", "S3 C4 D5 S6 HK", level="K", rules={"wilds": False}) == 5
    with pytest.raises(simulator.InputError, match="suit"):
        simulator.fewest_plays("guandan", "3456K", level="K")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "level", "ranks"), [("guandan", "4", "A234569BR"), ("paoyao", None, "45678A3BR")]
)
def test_it_agrees_with_trying_every_play_that_the_referee_allows(name, level, ranks):
    game, luck = game_named(name), random.Random(1)

    @cache
    def by_brute_force(hand):
        if not hand:
            return 0
        plays = game.combinations.legal_plays(hand, None, level, game.rules())
        rests = {in_order((Counter(hand) - Counter(p.cards)).elements()) for p in plays if hand[0] in p.cards}
        return 1 + min(map(by_brute_force, rests))

    for _ in range(60):
        # Few ranks make for many bombs and sequences.
        some = luck.sample(ranks, luck.randint(3, len(ranks)))
        pack = [card for card in DECK * 2 if card[1] in some or card == "H4"]
        hand = in_order(luck.sample(pack, min(luck.randint(6, 11), len(pack))))
        assert simulator.fewest_plays(name, hand, level) == by_brute_force(hand), hand
