"""The exact odds, against the values that the rules give and against other ways of counting."""

from math import comb

import pytest

import analytics
from analytics.exact import counting, guandan
from simulator import InputError

HANDS = comb(108, 27)


def lookup(game, table, level=None):
    rows = analytics.odds(game, level)[table]
    return dict(zip(rows.iloc[:, 0], rows["probability"], strict=True))


def near(value):
    return pytest.approx(value, abs=5e-9)


def test_bombs_by_size():
    expected = {4: 0.84843927, 5: 0.27232197, 6: 0.03794322, 7: 0.00273776, 8: 0.00008199}
    assert lookup("guandan", "bombs_by_size") == near(expected)


def test_bombs_per_hand_add_up_to_one_and_to_the_known_mean():
    chances = counting.number_of_bombs(4)
    assert sum(chances.values()) == 1
    assert float(sum(bombs * chance for bombs, chance in chances.items())) == near(1.37079981)
    assert analytics.odds("guandan")["bombs_by_size"]["mean_of_this_size"].sum() == near(1.37079981)


def test_straight_flushes():
    at_two = analytics.odds("guandan")["straight_flush"].set_index("level").loc["2"]
    assert list(at_two) == near([0.31257112, 0.59608891])
    assert lookup("guandan", "ladder")["straight flush"] == near(0.59608891)


def test_levels_that_mirror_each_other_have_the_same_straight_flushes():
    for low, high in zip("234567", "KQJT98", strict=True):
        assert guandan.straight_flush(low) == guandan.straight_flush(high)
    assert lookup("guandan", "ladder", "7")["straight flush"] == float(guandan.straight_flush("7")) < 0.596


def test_jokers_and_resistance():
    assert list(lookup("guandan", "jokers").values()) == near([0.00327481, 0.06074766, 0.24766355])
    assert lookup("guandan", "resistance") == near({"single": 0.06074766, "double": 0.24766355})


def test_a_bomb_of_ten_is_both_wilds_and_all_of_another_rank():
    by_inclusion_and_exclusion = 12 * comb(98, 17) - comb(12, 2) * comb(90, 9) + comb(12, 3) * comb(82, 1)
    assert lookup("guandan", "ladder")["bomb of 10"] == pytest.approx(by_inclusion_and_exclusion / HANDS)


def test_paoyaos_ladder():
    ladder = lookup("paoyao", "ladder")
    assert len(ladder) == 19
    assert [ladder[rung] for rung in ("44A", "RR", "BBRR")] == near([0.57876330, 0.06074766, 0.00327481])
    assert ladder["44444444A"] == pytest.approx((comb(100, 19) - comb(92, 19)) / HANDS)


def test_a_rung_is_out_of_order_only_if_a_lower_one_is_rarer():
    rarer = analytics.odds("paoyao")["ladder"].set_index("rung")["commoner_than"].dropna()
    assert rarer["bomb of 4"] == "BB"
    assert "RR" not in rarer  # It is exactly as rare as BB.


@pytest.mark.parametrize(("game", "level"), [("bridge", None), ("guandan", "1"), ("paoyao", "2")])
def test_bad_input_is_refused(game, level):
    with pytest.raises(InputError):
        analytics.odds(game, level)
