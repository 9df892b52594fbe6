"""Botzone and KSCB logs. The fixtures are our own deals, written in their layouts."""

import gzip
import io
import json
import zipfile

import pytest

import analytics
import simulator
from tests.records.helpers import botzone_log, deals_of, kscb_match, kscb_round, query, tables

RESULTS = "select level, level_team, tribute, leader, finish_order, gain, turns from deals order by deal_id"
PAYMENTS = "select * exclude (deal_id) from tributes order by deal_id, payer"
TURNS = "select trick, seat, cards, wilds from plays order by deal_id, turn"
READINGS = "select kind, play_rank from plays order by deal_id, turn"


@pytest.fixture(scope="module")
def deals(runs):
    found = deals_of(runs["guandan"])
    assert {rows["deals"][0]["tribute"] for rows in found} == {"none", "single", "double", "resisted"}
    return found


def lines(documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


@pytest.fixture(scope="module")
def botzone_run(tmp_path_factory):
    out, rules = tmp_path_factory.mktemp("botzone"), {"tribute_lead": "payers_partner", "max_deals": 8}
    return simulator.simulate("guandan", matches=2, bots="random", rules=rules, out=out, workers=1)


def test_botzone_logs_imply_their_preset_and_give_their_claims(imported, botzone_run):
    logs = map(botzone_log, deals_of(botzone_run))
    report, folder = imported(*(json.dumps(log, indent="\t") for log in logs))
    assert (report.faults, report.undeclared) == ([], 0)
    for sql in (RESULTS, PAYMENTS, TURNS, READINGS):
        assert query(folder, sql) == query(botzone_run, sql)
    leads = "select distinct leader = (payer + 2) % 4 from deals join tributes using (deal_id)"
    assert query(folder, f"{leads} where tribute = 'single'") == [(True,)]


@pytest.mark.slow
@pytest.mark.parametrize("key", ["logs", "log"])
def test_a_botzone_download_names_its_players(imported, deals, key):
    players = [{"name": name} for name in "WXYZ"]
    download = json.dumps({"success": True, "players": players, key: botzone_log(deals[0])})
    report, folder = imported(download.replace("[[], []]", "[]"))
    assert (report.faults, query(folder, "select string_agg(player, '') from seats")) == ([], [("WXYZ",)])
    assert tables(folder)["plays"] == tables(imported(download)[1])["plays"]
    assert query(folder, "select turns from deals") == [(len(deals[0]["plays"]),)]


@pytest.mark.slow
def test_a_zipped_pack_of_botzone(imported, botzone_run):
    players, pack = [{"type": "bot", "bot": f"id{seat}"} for seat in range(4)], io.BytesIO()
    matches = [{"players": players, "log": botzone_log(rows)} for rows in deals_of(botzone_run)]
    with zipfile.ZipFile(pack, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("pack/first.matches", lines(matches[:3]))
        archive.writestr("pack/second.matches", lines(matches[3:]))
    report, folder = imported(pack.getvalue())
    assert (report.faults, query(folder, RESULTS)) == ([], query(botzone_run, RESULTS))
    assert query(folder, "select distinct player from seats where seat = 3") == [("id3",)]


@pytest.mark.slow
def test_a_record_of_njupt_needs_its_preset(paipu, tmp_path):
    run = simulator.simulate(
        "guandan", deals=9, bots="greedy", rules="njupt", out=tmp_path / "run", workers=1
    )
    analytics.export(run, file := tmp_path / "deals.paipu")
    file.write_text(file.read_text().replace("[rules", "# [rules"))
    status, out, _ = paipu("import", file, "--out", tmp_path / "plain")
    assert (status, "(C2)" in out) == (1, True)
    assert paipu("import", file, "--rules", "njupt", "--out", tmp_path / "njupt")[0] == 0
    assert tables(tmp_path / "njupt") == tables(run)


@pytest.mark.slow
def test_a_kscb_match_that_starts_late(imported, runs, deals):
    report, folder = imported(lines([kscb_match(deals[3:8], 0)]), rules={"max_deals": 5})
    assert (report.faults, report.matches, report.open_matches) == ([], 0, 1)
    assert query(folder, RESULTS) == query(runs["guandan"], RESULTS)[3:8]
    assert "starts late" in report.notes[0]
    assert analytics.verify(folder).faults == []


def test_a_botzone_log_that_breaks_off_or_claims_falsely(imported, deals):
    whole, cut, false = (botzone_log(deals[0]) for _ in range(3))
    cut[-2:] = [{seat: {"verdict": "TLE"} for seat in cut[-2]}]
    next(iter(false[9].values()))["response"][1] = [52, 53, 0, 1, 2, 3, 4]
    report, _ = imported(lines([cut, whole, false]))
    assert report.deals == 1
    assert [fault.line for fault in report.faults] == [1, 3]
    assert "gave no move" in report.faults[0].reason
    assert (report.faults[1].rule, report.faults[1].turn) == ("G3", 0)


@pytest.mark.slow
def test_kscb_matches_whose_wilds_are_undeclared(imported, runs, deals):
    by_match = [[rows for rows in deals if rows["deals"][0]["match_id"] == n] for n in range(3)]
    content = gzip.compress(lines(kscb_match(own, n) for n, own in enumerate(by_match)).encode())
    report, folder = imported(content, rules={"max_deals": 8})
    assert (report.faults, report.matches) == ([], 3)
    assert report.undeclared > 0
    for sql in ("from deals", "from matches", "from hands", PAYMENTS, TURNS):
        assert query(folder, sql) == query(runs["guandan"], sql)
    assert query(folder, "select distinct player from seats where seat = 2") == [("P3",)]
    assert analytics.verify(folder).faults == []


@pytest.mark.slow
def test_kscb_rounds_with_numbers_as_floats(imported, runs, deals):
    report, folder = imported(
        lines(json.loads(json.dumps(kscb_round(rows)), parse_int=float) for rows in deals)
    )
    assert report.faults == []
    for sql in (RESULTS, PAYMENTS, TURNS, "select deal_id from deals"):
        assert query(folder, sql) == query(runs["guandan"], sql)
    assert analytics.verify(folder).faults == []


@pytest.mark.slow
def test_one_illegal_kscb_round_costs_only_itself(imported, deals):
    match = kscb_match(deals[:4], 7)
    events = match["rounds"][1]["events"]
    events.remove(next(event for event in events if event["event_id"] == 4))
    report, folder = imported(lines([match]))
    assert [(fault.line, fault.deal, fault.rule[0]) for fault in report.faults] == [(1, "1", "C")]
    assert query(folder, "select deal_id from deals") == [(70000,), (70002,), (70003,)]
    assert analytics.verify(folder).faults == []


def test_a_line_that_is_cut_short_costs_only_itself(imported, deals):
    first, second, third = (json.dumps(kscb_round(rows)) for rows in deals[:3])
    report, _ = imported(f"{first}\n{second[:900]}\n\n{third}\n")
    assert (report.deals, [fault.line for fault in report.faults]) == (2, [2])
