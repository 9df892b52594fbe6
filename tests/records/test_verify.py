import json
import re
import shutil
import zlib
from dataclasses import replace
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

import analytics
import simulator
from tests.records.helpers import query


@pytest.fixture(autouse=True)
def engine_first(monkeypatch):
    """As in a large dataset, the referee sees only the deals that the engine doubts, and one more."""
    monkeypatch.setattr("analytics.records.verifier.FEW_DEALS", 0)
    monkeypatch.setattr("analytics.records.verifier._LEAST_REFEREED", 1)
    monkeypatch.setattr("analytics.records.screening._DEALS_AT_ONCE", 5)


@pytest.fixture
def copy_of(runs, tmp_path):
    return lambda game: Path(shutil.copytree(runs[game], tmp_path / game))


def tamper(folder, table, statement, *, cover_up=True):
    """Change a table's file with SQL on `t`. Covering up gives the manifest the new size, rows and checksum."""
    (file,) = (folder / table).iterdir()
    with duckdb.connect() as db:
        db.execute("create table t as from read_parquet(?)", [str(file)])
        assert db.execute(statement).fetchone()[0] > 0
        db.sql("from t order by 1, 2").to_parquet(str(file))
    if cover_up:
        manifest, content = json.loads((folder / "manifest.json").read_text()), file.read_bytes()
        facts = {"size": len(content), "crc32": zlib.crc32(content), "rows": pq.read_metadata(file).num_rows}
        manifest["shards"][0]["files"][table].update(facts)
        (folder / "manifest.json").write_text(json.dumps(manifest))


DEAL = "deal_id = 10001"
LEAD = f"{DEAL} and turn = 0"
TAMPERINGS = [
    ("guandan", "plays", f"update t set cards = 'HR HR HR' where {LEAD}", "C1", 0),
    ("guandan", "plays", f"update t set cards = 'XX' where {LEAD}", "C1", 0),
    ("guandan", "plays", f"update t set cards = null, reading = 'pass' where {LEAD}", "C2", 0),
    ("guandan", "plays", f"update t set reading = 'four_jokers R' where {LEAD}", "G3", 0),
    ("guandan", "plays", f"update t set reading = split_part(reading, ' ', 1) where {LEAD}", "C2", 0),
    ("guandan", "plays", f"update t set seat = (seat + 1) % 4 where {LEAD}", "G1[23]", 0),
    ("guandan", "plays", f"update t set seat = (seat + 1) % 4 where {DEAL} and turn = 1", "C2", 1),
    ("guandan", "plays", f"update t set trick = 9 where {DEAL} and turn = 2", "C2", 2),
    ("guandan", "plays", f"update t set cards_left = 28 where {DEAL} and turn = 3", "C2", 3),
    ("guandan", "plays", f"update t set wilds = 3 where {DEAL} and turn = 4", "G2", 4),
    ("guandan", "plays", f"delete from t where {DEAL} and turn = 5", "C2", 5),
    ("guandan", "plays", f"delete from t where {DEAL} and turn >= 20", "G7", 20),
    ("guandan", "plays", f"delete from t where {DEAL}", "C2", None),
    ("guandan", "plays", f"insert into t from t where {DEAL} and turn = 6", "C2", 7),
    ("guandan", "hands", f"update t set held_twice = 0 where {DEAL}", "C1", None),
    ("guandan", "hands", f"update t set max_bombs = max_bombs + 1 where {DEAL} and seat = 2", "C1", None),
    ("guandan", "hands", f"delete from t where {DEAL}", "C1", None),
    ("guandan", "deals", f"update t set winner = 1 - winner where {DEAL}", "G7", None),
    ("guandan", "deals", f"update t set gain = gain % 3 + 1 where {DEAL}", "G7", None),
    ("guandan", "deals", f"update t set gain = null where {DEAL}", "G7", None),
    ("guandan", "deals", f"update t set level = 'K' where {DEAL}", "G7", None),
    ("guandan", "deals", f"update t set tribute = 'none' where {DEAL}", "G(9|13)", None),
    ("guandan", "deals", f"update t set turns = turns + 1 where {DEAL}", "C2", None),
    ("guandan", "deals", f"delete from t where {DEAL}", "C2", None),
    ("guandan", "seats", f"update t set won = not won where {DEAL}", "G7", None),
    ("guandan", "seats", f"update t set player = 'somebody' where {DEAL}", "C1", None),
    ("guandan", "seats", f"delete from t where {DEAL} and seat = 3", "C2", None),
    ("paoyao", "plays", f"update t set points = points + 5 where {LEAD}", "P5", 0),
    ("paoyao", "deals", f"update t set points_0 = points_0 + 5 where {DEAL}", "P5", None),
    ("paoyao", "deals", f"update t set score = 3 where {DEAL}", "P9", None),
    ("paoyao", "deals", f"update t set decided_turn = 1 where {DEAL}", "P6", None),
    ("paoyao", "deals", f"update t set quitter = 1 where {DEAL}", "P[69]", None),
    ("paoyao", "deals", f"update t set leader = (leader + 1) % 4 where {DEAL}", "P10", None),
]


def mostly_slow(cases, every):
    """Each case opens and verifies a dataset, so the everyday tests take only one in `every`."""
    return [
        pytest.param(*case, marks=[pytest.mark.slow] if index % every else [])
        for index, case in enumerate(cases)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "table", "statement", "rule", "turn"), mostly_slow(TAMPERINGS, 4))
def test_a_fault_names_the_deal_turn_and_rule(copy_of, game, table, statement, rule, turn):
    folder = copy_of(game)
    tamper(folder, table, statement)
    found = analytics.verify(folder)
    fault = found.faults[0]
    assert found.refereed < found.deals
    assert (fault.deal, fault.turn) == (10001, turn)
    assert re.fullmatch(rule, fault.rule)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "table", "statement", "words"),
    mostly_slow(
        [
            ("guandan", "tributes", "update t set paid = returned", "(G9)"),
            ("guandan", "tributes", "update t set returned = paid", "(G11)"),
            ("guandan", "tributes", "delete from t where deal_id > 10000", "tribute is missing"),
            ("guandan", "matches", "update t set level_points_0 = 0 where match_id = 1", "level_points_0"),
            ("guandan", "matches", "update t set minutes = minutes + 0.01", "minutes"),
            ("guandan", "matches", "delete from t where match_id = 1", "manifest says 3"),
            (
                "guandan",
                "matches",
                "insert into t select * replace (7 as match_id) from t limit 1",
                "no deals",
            ),
            ("guandan", "plays", "insert into t select * replace (99 as deal_id) from t limit 1", "deal 99"),
            ("paoyao", "matches", "update t set score_0 = score_0 + 1", "(P10)"),
        ],
        5,
    ),
)
def test_other_tampering(copy_of, game, table, statement, words):
    folder = copy_of(game)
    tamper(folder, table, statement)
    faults = analytics.verify(folder, referee=True).faults
    assert words in "\n".join(map(str, faults))
    assert analytics.verify(folder).faults[: len(faults)] == faults


@pytest.mark.slow
def test_a_changed_rule_in_the_manifest(copy_of):
    manifest = copy_of("guandan") / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"max_deals": 8', '"max_deals": 3'))
    assert "the match was over" in analytics.verify(manifest.parent).faults[0].reason


@pytest.mark.slow
def test_an_altered_file_is_named_and_still_replayed(copy_of, paipu):
    folder = copy_of("guandan")
    tamper(folder, "plays", f"update t set reading = 'four_jokers R' where {LEAD}", cover_up=False)
    status, out, _ = paipu("verify", folder, "--format", "json")
    file_fault, deal_fault = json.loads(out)
    assert (status, file_fault["file"][:6]) == (1, "plays/")
    assert (deal_fault["deal"], deal_fault["turn"], deal_fault["rule"]) == (10001, 0, "G3")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (Path.unlink, "is missing"),
        (lambda file: file.write_bytes(file.read_bytes()[:-100]), "bytes, not"),
        (lambda file: file.write_bytes(file.read_bytes()[::-1]), "checksum"),
        (lambda file: shutil.copy(file, file.with_name("more.parquet")), "does not list"),
    ],
)
def test_damaged_files(copy_of, paipu, harm, words):
    folder = copy_of("paoyao")
    harm(next((folder / "seats").iterdir()))
    status, out, _ = paipu("verify", folder)
    assert (status, words in out) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("guandan", {"matches": 2, "rules": "njupt"}),
        ("guandan", {"matches": 2, "plays": False}),
        ("guandan", {"deals": 30, "level": 7, "hold": {1: "HR HR"}, "leader": 3}),
        ("paoyao", {"matches": 9, "rules": {"pass_locks_out": True, "cards_in_hand": "holder"}}),
    ],
    ids=str,
)
def test_the_engine_vouches_for_a_sound_run_and_the_referee_agrees(tmp_path, game, settings):
    simulator.simulate(game, bots=["greedy", "random"], out=tmp_path, workers=1, **settings)
    quick, slow = analytics.verify(tmp_path), analytics.verify(tmp_path, referee=True)
    assert (quick.faults, quick.refereed, slow.refereed) == ([], 1, slow.deals)
    assert replace(quick, refereed=0) == replace(slow, refereed=0)


@pytest.mark.slow
def test_the_engine_vouches_for_dealt_replayed_and_imported_deals(runs, tmp_path):
    simulator.deal("guandan", 9, tmp_path / "dealt", level="any", workers=1)
    analytics.replay(runs["guandan"], bots="random", plays=True, out=tmp_path / "replayed", workers=1).close()
    analytics.export(runs["guandan"], tmp_path / "all.paipu")
    simulator.import_records(tmp_path / "all.paipu", tmp_path / "imported")
    for name in ("dealt", "replayed", "imported"):
        found = analytics.verify(tmp_path / name)
        assert (found.faults, found.refereed) == ([], 1)
        tamper(tmp_path / name, "hands", "update t set longest = 9 where deal_id = 4 and seat = 1")
        assert [fault.deal for fault in analytics.verify(tmp_path / name).faults] == [4]


def test_the_referees_sample_catches_what_the_engine_lets_pass(copy_of, monkeypatch):
    tamper(folder := copy_of("paoyao"), "deals", "update t set score = 3")
    monkeypatch.setattr("analytics.records.screening.doubtful_deals", lambda *arguments: [])
    assert [fault.rule for fault in analytics.verify(folder).faults] == ["P9"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"level": "9"}, "not at level 9"),
        ({"hold": {"0": "HR HR"}}, "lacks cards"),
        ({"leader": 1}, "not led by"),
    ],
)
def test_legal_deals_that_the_run_did_not_ask_for(tmp_path, change, words):
    simulator.simulate("guandan", deals=12, bots="greedy", out=tmp_path, workers=1)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    faults = analytics.verify(tmp_path).faults
    assert (words in faults[0].reason, faults) == (True, analytics.verify(tmp_path, referee=True).faults)


@pytest.mark.slow
def test_export_refuses_an_illegal_deal(copy_of, tmp_path):
    tamper(folder := copy_of("guandan"), "plays", f"update t set cards = 'HR HR HR' where {LEAD}")
    with pytest.raises(simulator.InputError, match="deal 10001, turn 0"):
        analytics.export(folder, tmp_path / "out.paipu")


@pytest.mark.slow
def test_a_sample_takes_single_deals_and_follows_its_seed(runs, tmp_path):
    found = analytics.verify(runs["paoyao"], sample=1)
    assert (found.ok, found.deals, found.matches) == (True, 1, 0)
    simulator.simulate("paoyao", deals=50, bots="greedy", out=tmp_path, workers=1)
    first, again, other = (analytics.verify(tmp_path, sample=5, seed=seed) for seed in (1, 1, 2))
    assert first.deals == 5
    assert first.turns == again.turns != other.turns


@pytest.mark.slow
def test_a_run_without_turns_is_checked_as_far_as_it_goes(tmp_path):
    simulator.simulate("guandan", matches=1, bots="greedy", plays=False, out=tmp_path, workers=1)
    found = analytics.verify(tmp_path)
    assert (found.ok, [(found.deals,)]) == (True, query(tmp_path, "select count(*) from deals"))
    assert "no turns were kept" in found.notes[0]
    tamper(tmp_path, "tributes", "update t set paid = returned")
    assert analytics.verify(tmp_path).faults[0].rule == "G9"


@pytest.mark.slow
def test_exit_status(runs, paipu, tmp_path):
    assert paipu("verify", runs["guandan"])[0] == 0
    assert paipu("verify", runs["guandan"], "--sample", 0)[0] == 2
    status, _, notes = paipu("verify", tmp_path)
    assert (status, "is no dataset" in notes) == (2, True)
