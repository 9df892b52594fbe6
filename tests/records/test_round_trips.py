import pytest

import analytics
import simulator
from tests.records.helpers import SAMPLES, query, tables


def imported_again(folder, tmp_path, endings=("paipu", "csv"), **which):
    """Export a dataset in each format and import that. All must give the same rows; gives one of the folders."""
    outs = [tmp_path / f"again-{ending}" for ending in endings]
    with analytics.open(folder) as dataset:
        for ending, out in zip(endings, outs, strict=True):
            count = analytics.export(dataset, file := tmp_path / "new" / f"records.{ending}", **which)
            report = simulator.import_records(file, out)
            assert (report.deals, report.faults, report.renumbered, report.undeclared) == (count, [], 0, 0)
            assert tables(out) == tables(outs[0])
    assert analytics.verify(outs[0]).faults == []
    return outs[0]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_matches(runs, tmp_path, game):
    assert tables(imported_again(runs[game], tmp_path, ["paipu", "csv.gz"])) == tables(runs[game])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("guandan", {"deals": 15}),
        ("guandan", {"matches": 1, "plays": False}),
        ("guandan", {"matches": 1, "rules": {"tribute": False, "max_minutes": 22.5, "wilds": False}}),
        ("paoyao", {"deals": 20, "rules": {"failed_snow_score": -1, "cards_in_hand": "holder"}}),
        ("paoyao", {"matches": 3, "plays": False}),
    ],
    ids=str,
)
def test_other_runs(tmp_path, game, settings):
    run = simulator.simulate(game, bots="greedy", out=tmp_path / "run", workers=1, **settings)
    assert tables(imported_again(run, tmp_path)) == tables(run)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "level"), [("guandan", "any"), ("paoyao", None)])
def test_hands_alone(tmp_path, game, level):
    run = simulator.deal(game, 5, tmp_path / "run", level=level, workers=1)
    assert tables(imported_again(run, tmp_path)) == tables(run)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_one_deal_of_a_match_stands_alone(runs, tmp_path, game):
    found = tables(imported_again(runs[game], tmp_path, deal=10002))
    wanted = {view: [row for row in rows if row[0] == 10002] for view, rows in tables(runs[game]).items()}
    assert found == {view: rows for view, rows in wanted.items() if rows}


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_samples(tmp_path, game):
    report = simulator.import_records(sorted(SAMPLES.glob(f"{game}-*")), tmp_path / "samples")
    assert (report.faults, report.renumbered, report.open_matches, report.repeats) == ([], 0, 0, 0)
    assert tables(imported_again(tmp_path / "samples", tmp_path)) == tables(tmp_path / "samples")


@pytest.mark.slow
def test_unnamed_players_and_independent_deals_after_named_ones_in_a_match(imported, tmp_path):
    text = "[game guandan] [match] [South Ann] [finish_order 0 2] [match none] [South] [finish_order 1 3]"
    _, folder = imported(text)
    assert query(folder, "select player from seats where seat = 0") == [("Ann",), (None,)]
    assert tables(imported_again(folder, tmp_path)) == tables(folder)


@pytest.mark.slow
def test_a_dataset_in_several_shards(runs, tmp_path, monkeypatch):
    monkeypatch.setattr("simulator.records.store.DEALS_PER_SHARD", 4)
    monkeypatch.setattr("simulator.records.importer.DEALS_PER_BATCH", 2)
    monkeypatch.setattr("analytics.records.exporter.DEALS_PER_PART", 3)
    monkeypatch.setattr("analytics.records.stored.DEALS_PER_QUERY", 7)
    out = imported_again(runs["paoyao"], tmp_path, ["paipu"])
    assert len(list((out / "deals").iterdir())) == 3
    assert tables(out) == tables(runs["paoyao"])


@pytest.mark.slow
@pytest.mark.parametrize("plays", [True, False])
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_replayed_deals_verify_singly_and_go_out_as_independent_deals(runs, tmp_path, game, plays):
    out = tmp_path / "replayed"
    analytics.replay(runs[game], bots="random", sample=9, plays=plays, out=out, workers=1).close()
    found = analytics.verify(out)
    assert (found.faults, found.deals, "replayed singly" in found.notes[-1]) == ([], 9, True)
    before, after = tables(out), tables(imported_again(out, tmp_path, ["paipu"]))
    assert before | {"deals": None} == after | {"deals": None}


def test_export_writes_through_a_link_and_spares_a_datasets_own_files(runs, tmp_path):
    link, target = tmp_path / "link", tmp_path / "target"
    link.symlink_to(target)
    analytics.export(runs["paoyao"], link, deal=0)
    assert link.is_symlink()
    assert target.read_text(encoding="utf-8").startswith("[paipu 1]")
    for out in (tmp_path, tmp_path / "manifest.json"):
        with pytest.raises(simulator.InputError, match="name"):
            analytics.export(runs["paoyao"], out)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["deal.paipu", "deal.csv", "deal.paipu.gz", "deal.html"])
def test_a_file_is_replaced_only_by_its_own_kind(runs, paipu, tmp_path, name):
    command, flag = ("show", "--html") if name.endswith("html") else ("export", "--out")
    out = tmp_path / name
    assert [paipu(command, runs["paoyao"], "--deal", deal, flag, out)[0] for deal in (0, 1)] == [0, 0]
    out.write_text("[paipu 1]\n[game paoyao]\n[quitter West]")
    status, _, notes = paipu(command, runs["paoyao"], "--deal", 0, flag, out)
    assert (status, "holds something other" in notes) == (2, True)
    assert out.read_text().endswith("[quitter West]")


@pytest.mark.slow
def test_export_says_that_held_cards_go_unmarked(paipu, tmp_path):
    run = simulator.deal("paoyao", 2, tmp_path / "run", hold={0: "44A"}, workers=1)
    assert "held or chosen cards" in paipu("export", run, "--out", tmp_path / "held.paipu")[2]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["deal.paipu", "deal.csv"])
def test_an_edited_export_is_not_replaced(runs, tmp_path, name):
    analytics.export(runs["paoyao"], out := tmp_path / name, deal=0)
    edited = out.read_bytes() + b"\n"
    out.write_bytes(edited)
    with pytest.raises(simulator.InputError, match="exactly as paipu wrote it"):
        analytics.export(runs["paoyao"], out, deal=1)
    assert out.read_bytes() == edited


@pytest.mark.slow
def test_export_counts_its_progress_in_deals(tmp_path, monkeypatch):
    run = simulator.deal("paoyao", 5, tmp_path / "run")
    steps = []
    monkeypatch.setattr("analytics.records.exporter.DEALS_PER_PART", 3)
    monkeypatch.setattr("simulator.runs.progress.Progress.advance", lambda self, deals: steps.append(deals))
    analytics.export(run, tmp_path / "run.paipu")
    assert steps[-2:] == [3, 2]
