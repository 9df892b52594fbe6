"""The conditions of dealing to order: how they compare levels, and what one from a manifest may do."""

import json

import pytest

import simulator
from simulator import InputError
from simulator.games import game_named
from simulator.sql.conditions import HandFilter, seat_conditions
from tests.support import value

HANDS = game_named("guandan").tables["hands"]


@pytest.mark.slow
@pytest.mark.parametrize("condition", ["level >= 'T'", "greatest(level, '9') > '9'", "hand_level_no >= 10"])
def test_levels_go_by_strength(tmp_path, condition):
    simulator.deal("guandan", 100, tmp_path, level="any", where={0: condition})
    assert set(value(tmp_path, "select list(level) from hands")) == set("TJQKA")


def test_a_condition_that_is_right_as_typed_is_kept_as_typed():
    assert seat_conditions("1: level between '3' and '9'", HANDS) == {"1": "level between '3' and '9'"}


@pytest.mark.slow
def test_a_run_that_compared_levels_alphabetically_is_not_extended_with_other_deals(tmp_path):
    simulator.deal("guandan", 10, tmp_path, level="any", where="0: level = 'T'")
    manifest = json.loads((tmp_path / "manifest.json").read_bytes()) | {"where": {"0": "level >= 'T'"}}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=r"where\.0"):
        simulator.deal("guandan", 20, tmp_path, level="any", where="0: level >= 'T'")


def test_a_condition_from_a_manifest_is_checked_before_it_runs():
    with pytest.raises(InputError, match="seat 2: a condition may not call the function 'enable_profiling'"):
        HandFilter({"2": "exists (from enable_profiling(save_location = 'victim.json'))"}, HANDS, [])
