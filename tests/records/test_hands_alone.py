import pytest

import analytics
import simulator
from simulator.errors import InputError
from tests.support import assert_same_rows

SOUTH = "2222333344445555666677778B8"
BY_SUITS = "wilds, natural_straight_flush, straight_flush, max_bombs, largest_set"


def imported(tmp_path, text):
    (tmp_path / "hands.paipu").write_text(text, encoding="utf-8")
    return simulator.import_records(tmp_path / "hands.paipu", tmp_path / "hands")


def test_a_guandan_hand_of_bare_ranks_has_no_figure_that_needs_suits(tmp_path):
    assert imported(tmp_path, f"[game guandan]\n[deal 1]\nSouth holds {SOUTH}\n").ok
    with analytics.open(tmp_path / "hands") as run:
        assert run.sql("select natural_bombs, small_jokers from hands").fetchall() == [(6, 1)]
        assert run.sql(f"select {BY_SUITS} from hands").fetchall() == [(None,) * 5]


def test_a_guandan_hand_needs_its_suits_to_be_played(tmp_path):
    record = f"[game guandan]\n[deal 1] [leader South]\nSouth holds {SOUTH}\n"
    with pytest.raises(InputError, match="has no suit"):
        analytics.advise(record)
    found = imported(tmp_path, f"{record}South S8\n[deal 2]\nSouth holds {SOUTH}\n")
    assert ["has no suit" in fault.reason for fault in found.faults] == [True]


def test_the_players_of_a_deal_that_was_only_dealt_are_kept(tmp_path):
    imported(tmp_path, f"[game paoyao]\n[deal 1] [South Ana]\nSouth holds {SOUTH}\n")
    with analytics.open(tmp_path / "hands") as run:
        assert run.sql("select seat, player, won from seats where player is not null").fetchall() == [
            (0, "Ana", None)
        ]
    assert analytics.verify(tmp_path / "hands").ok
    analytics.export(tmp_path / "hands", tmp_path / "again.paipu")
    simulator.import_records(tmp_path / "again.paipu", tmp_path / "again")
    assert_same_rows(tmp_path / "hands", tmp_path / "again")
