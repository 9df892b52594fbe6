"""What a record does not show is null."""

import re

import pytest

import analytics
import simulator
from tests.support import ROOT

EVENING = (ROOT / "data" / "records" / "guandan-evening.paipu").read_text(encoding="utf-8-sig")
FIRST_DEAL = EVENING[: EVENING.index("[deal 2]")].replace("[match 1] [ended_by time]", "")


@pytest.fixture
def ask(tmp_path):
    def rows(record, *queries):
        (tmp_path / "record.paipu").write_text(record, encoding="utf-8")
        assert simulator.import_records(tmp_path / "record.paipu", tmp_path / "run").faults == []
        with analytics.open(tmp_path / "run") as run:
            return [run.sql(query).fetchall() for query in queries]

    return rows


def test_a_hidden_hand_is_null(ask):
    known, opening, bombs = ask(
        re.sub(r"(East|North|West) +holds.*\n", "", FIRST_DEAL),
        "select seat, bool_and(hand is not null), bool_or(hand is not null) from positions group by 1 order by 1",
        "select seat from opening_hands",
        "select seat, bomb_rank, fate from dealt_bombs",
    )
    assert known == [(0, True, True), (1, False, False), (2, False, False), (3, False, False)]
    assert (opening, bombs) == ([(0,)], [(0, "3", "played")])


@pytest.mark.parametrize(("passes", "winner", "beaten"), [(0, None, None), (2, None, None), (3, 3, False)])
def test_the_trick_in_which_a_record_stops_has_no_winner_yet(ask, passes, winner, beaten):
    record = FIRST_DEAL[: FIRST_DEAL.index(" / South pass")] + " / ".join(
        ["", "South pass", "East pass", "North pass"][: passes + 1]
    )
    tricks, bombs, fates = ask(
        record,
        "select winner from tricks",
        "select beaten from bombs order by turn",
        "select distinct fate from dealt_bombs",
    )
    assert (tricks, bombs, fates) == ([(winner,)], [(True,), (True,), (beaten,)], [(None,)])


def test_hands_are_unknown_while_the_tribute_is_unsettled(ask):
    record = EVENING[: EVENING.index("South pays HR to East")].replace("[ended_by time]", "")
    [found] = ask(
        record, "select deal_id % 10, count(*), count(cards) from opening_hands group by 1 order by 1"
    )
    assert found == [(0, 4, 4), (1, 4, 0)]


@pytest.mark.slow
def test_a_score_sheet_has_no_rows_of_cards_and_no_bots(tmp_path):
    simulator.import_records(ROOT / "data" / "records" / "guandan-score-sheet.csv", tmp_path, game="guandan")
    with analytics.open(tmp_path) as run:
        for view in ("opening_hands", "positions", "tricks", "bombs", "dealt_bombs"):
            assert run.sql(f"from {view}").fetchall() == []
        assert run.sql("select seed, bots, wilds from datasets").fetchall() == [(None, None, True)]
