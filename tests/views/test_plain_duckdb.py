"""`views.sql`, as a colleague without paipu would use it."""

import json
import shutil

import duckdb
import pytest

import analytics
import simulator
from tests.support import ROOT, in_duckdb_1

RECORDS = ROOT / "tests" / "fixtures" / "format-1" / "records"


def summary_query(run):
    """One query that reads every column of every view, and calls every macro."""
    level = ", level" if run.game == "guandan" else ""
    kinds = [*run.source.game.kinds[1:], "ladder"]
    calls = [f"can_play(cards, '{kind}'{level})" for kind in kinds]
    calls += ["rank_count(cards, 10)", "set_count(cards, 2)", "bomb_count(cards)", "card_count(cards)"]
    calls += ["wild_count(cards, level)", "without_wilds(cards, level)"] if level else ["point_count(cards)"]
    sources = {view: view for view in run.views}
    sources["macros"] = f"(select {', '.join(f'{call} as c{n}' for n, call in enumerate(calls))} from hands)"
    return " union all ".join(
        f"select '{name}', count(*), sum(md5_number_upper(r::varchar))::varchar from {rows} as r"
        for name, rows in sources.items()
    )


def in_paipu(folder):
    with analytics.open(folder) as run:
        query = summary_query(run)
        return query, sorted(run.sql(query).fetchall())


def in_plain_duckdb(folder, query, monkeypatch):
    monkeypatch.chdir(folder)
    with duckdb.connect() as connection:
        connection.execute((folder / "views.sql").read_text(encoding="utf-8"))
        return sorted(connection.sql(query).fetchall())


def other_datasets(game, folder):
    simulator.import_records(RECORDS / f"{game}.paipu", folder / "imported")
    simulator.deal(game, 5, folder / "dealt")
    simulator.simulate(game, deals=5, bots="greedy", plays=False, out=folder / "no-plays")
    return [folder / name for name in ("imported", "dealt", "no-plays")]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_it_gives_the_same_views_and_macros(played, game, monkeypatch):
    query, expected = in_paipu(played[game])
    assert in_plain_duckdb(played[game], query, monkeypatch) == expected


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_so_it_does_in_duckdb_1_4_for_every_kind_of_dataset(played, game, tmp_path):
    for folder in [played[game], *other_datasets(game, tmp_path)]:
        query, expected = in_paipu(folder)
        found = in_duckdb_1(folder, (folder / "views.sql").read_text(encoding="utf-8"), query)
        assert sorted(found) == json.loads(json.dumps(expected))


def test_every_column_has_its_description(played, monkeypatch):
    query = """select table_name, column_name, comment from duckdb_columns()
        where not internal and table_name not like 'stored%'"""
    described = {row[:2]: row[2] for row in in_plain_duckdb(played["paoyao"], query, monkeypatch)}
    assert all(described.values())
    assert described["tricks", "leader"] == "The seat that led."


@pytest.mark.slow
def test_paipu_never_runs_it_and_keeps_one_that_was_edited(tmp_path, monkeypatch):
    folder = tmp_path / "run"
    simulator.deal("paoyao", 2, folder)
    edited = f"copy (select 1) to '{tmp_path / 'proof.csv'}';"
    (folder / "views.sql").write_text(edited, encoding="utf-8")
    analytics.open(folder).close()
    simulator.deal("paoyao", 3, folder)
    simulator.deal("paoyao", 4, folder)
    assert not (tmp_path / "proof.csv").exists()
    assert [path.read_text(encoding="utf-8") for path in folder.glob("views-*")] == [edited]
    moved = shutil.move(folder, tmp_path / "牌 [1]")
    assert in_plain_duckdb(moved, "select count(*) from hands", monkeypatch) == [(16,)]
    simulator.deal("paoyao", 5, moved)
    assert len(list(moved.glob("views-*"))) == 1
    query = "select count(*), dataset from hands, datasets group by all"
    assert in_plain_duckdb(moved, query, monkeypatch) == [(20, "牌 [1]")]
