"""Deals that give only some hands, or stop before their end."""

import re

import pytest

import analytics
from tests.records.helpers import query, sample, tables

EVENING, PAOYAO = sample("guandan-evening.paipu"), sample("paoyao-deals.paipu")


def only_south(text):
    return re.sub(r"(East|North|West) +holds.*\n", "", text)


def cut_before(text, words):
    """Without the results, which a deal that stops early may not state."""
    return re.sub(r"\[(finish_order|gain|winner|win_by|snow|score) [^]]*]", "", text[: text.rindex(words)])


RECORDS = {
    "one hand": (only_south(EVENING), 2, 0),
    "in mid-play": (cut_before(EVENING, " 3. "), 0, 1),
    "one hand, in mid-play": (only_south(cut_before(EVENING, " 3. ")), 2, 1),
    "before a return": (cut_before(EVENING, "West returns"), 0, 1),
    "one hand, before a return": (only_south(cut_before(EVENING, "East returns")), 2, 1),
    "before the tribute": (cut_before(EVENING, "South pays"), 0, 1),
    "paoyao": (only_south(cut_before(PAOYAO[: PAOYAO.index(" 3. ") + 4], " 3. ")), 1, 1),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORDS)
def test_a_partial_record_comes_in_verifies_and_goes_out(imported, tmp_path, name):
    text, partly_known, unfinished = RECORDS[name]
    report, folder = imported(text)
    assert (report.faults, report.partly_known, report.unfinished) == ([], partly_known, unfinished)
    with analytics.open(folder) as dataset:
        assert analytics.verify(dataset).faults == []
        for ending in ("paipu", "csv"):
            analytics.export(dataset, out := tmp_path / f"out.{ending}")
            assert tables(imported(out.read_bytes())[1]) == tables(folder)


@pytest.mark.slow
def test_what_is_not_known_is_not_stored(imported):
    _, folder = imported(RECORDS["one hand, in mid-play"][0])
    assert query(folder, "select deal_id, seat from hands") == [(10000, 0), (10001, 0)]
    last = "where deal_id = 10001"
    assert query(folder, f"select level, winner, gain, finish_order from deals {last}") == [
        ("5", *[None] * 3)
    ]
    assert query(folder, f"select count(won) from seats {last}") == [(0,)]
    assert query(folder, f"select max(trick) from plays {last}") == [(2,)]
    assert query(folder, "from matches") == []


def test_a_file_that_is_cut_off_does_not_pass_in_silence(paipu, tmp_path):
    (tmp_path / "cut.paipu").write_text(RECORDS["in mid-play"][0], encoding="utf-8")
    status, _, notes = paipu("import", tmp_path / "cut.paipu", "--out", tmp_path / "out")
    assert (status, "stop before their end, and so have no result: 1" in notes) == (0, True)


def test_a_deal_that_states_its_result_may_not_stop_early(imported):
    (fault,) = imported(RECORDS["in mid-play"][0].replace("[deal 2]", "[deal 2] [gain 3]"))[0].faults
    assert "stops before the deal is over" in fault.reason
