"""The tribute study and replays on records that leave out the deal before, or part of the tribute."""

import re

import pandas as pd
import pytest

import analytics
import simulator

RESULTS = "select deal_id, leader, tribute, finish_order from deals order by deal_id"
AMBIGUOUS = "tribute = 'resisted' and previous_order is null"


def import_of(text, folder):
    (file := folder / "records").write_text(text, encoding="utf-8")
    assert simulator.import_records(file, folder / "out", game="guandan").faults == []
    return analytics.open(folder / "out")


@pytest.fixture(scope="module")
def records(matches, tmp_path_factory):
    """Each deal of some matches as an independent record."""
    file = tmp_path_factory.mktemp("records") / "deals.paipu"
    analytics.export(analytics.replay(matches["guandan"], where="match_id < 12", plays=True), file)
    return re.split(r"(?=\[deal )", file.read_text(encoding="utf-8"))[1:]


def without_orders(records):
    return re.sub(r"\[previous_order.*?\]", "", "".join(records))


def study(run):
    return analytics.study("tribute", run, bots="greedy", sample=200)


@pytest.mark.slow
def test_who_owes_follows_from_the_payments_or_a_partners_jokers(records, tmp_path_factory):
    def one_opponent_resists(record):
        team = re.search(r"level_team (.)", record)
        hands = re.findall("holds .*", record)
        return "resisted" in record and any(hand.count("HR") == 2 for hand in hands[1 - int(team[1]) :: 2])

    plain = [record for record in records if not one_opponent_resists(record)]
    whole, bare = (
        import_of(text, tmp_path_factory.mktemp("import")) for text in ("".join(plain), without_orders(plain))
    )
    assert bare.sql(f"from deals where {AMBIGUOUS}").fetchall()
    expected, found = study(whole), study(bare)
    assert list(found) == list(expected)
    for table in expected:
        pd.testing.assert_frame_equal(found[table], expected[table])
    played = [analytics.replay(run, bots="greedy").sql(RESULTS).fetchall() for run in (whole, bare)]
    assert played[0] == played[1]


@pytest.mark.slow
def test_what_one_opponent_resisted_is_not_guessed(records, tmp_path_factory):
    whole, bare = (
        import_of(text, tmp_path_factory.mktemp("import"))
        for text in ("".join(records), without_orders(records))
    )
    expected, found = study(whole), study(bare)
    assert not {"owed", "resisted", "resisting"} & found.keys()
    pd.testing.assert_frame_equal(found["naive"], expected["naive"].query("owed == 'all'"))
    pd.testing.assert_frame_equal(found["effects"], expected["effects"].query("effect != 'naive'"))
    with pytest.warns(UserWarning, match="who owes tribute"):
        analytics.replay(bare, bots="greedy")


def test_who_owes_follows_from_the_gain_before(tmp_path):
    run = import_of("match,winner,gain\n1,0,1\n1,1,3\n1,1,3\n1,0,2\n1,0,2", tmp_path)
    owed = analytics.study("tribute", run)["owed"]
    assert dict(zip(owed["owed"], owed["estimate"], strict=True)) == {
        "single": 0.25,
        "partner": 0.25,
        "double": 0.5,
    }


@pytest.mark.slow
@pytest.mark.parametrize("said", ["抗贡", "double"])
def test_a_sheet_that_marks_only_some_tributes_gives_no_share_resisted(tmp_path, said):
    run = import_of(f"match,finish_order,tribute\n1,0 2,\n1,1 3,{said}\n1,0 2,\n1,0 2,", tmp_path)
    found = analytics.study("tribute", run)
    assert list(found) == ["basis", "owed"]
    assert "whether it was resisted (missing: 2)" in found.notes[0]
