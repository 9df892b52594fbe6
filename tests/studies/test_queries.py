"""Each table of a study shows its query, and the lines of Python above the query give the table's figures."""

import ast
import html
import pickle

import numpy as np
import pandas as pd
import pytest

import analytics
import simulator

STUDIES = [("guandan", "tribute"), ("paoyao", "snow")]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "name"), STUDIES)
def test_every_table_has_a_query_that_runs_as_it_stands(studied, matches, game, name):
    found = studied(game, name)
    assert type(found.queries) is dict
    assert set(found.queries) == set(found) - {"basis"}
    with analytics.open(matches[game]) as run:
        assert all(run.sql(query).limit(1).fetchall() for query in found.queries.values())


@pytest.mark.slow
def test_the_queries_of_a_score_sheet_run_too(tmp_path):
    (tmp_path / "sheet.csv").write_text("match,winner,gain\n1,0,1\n1,1,3\n1,1,3\n1,0,2\n1,0,2")
    simulator.import_records(tmp_path / "sheet.csv", tmp_path / "out", game="guandan")
    found = analytics.study("tribute", tmp_path / "out")
    assert analytics.estimate(tmp_path / "out", found.queries["owed"])["estimate"].tolist() == [
        0.25,
        0.25,
        0.5,
    ]


@pytest.mark.slow
def test_the_queries_of_a_dataset_without_turns_run_too(tmp_path, short_careers):
    simulator.simulate("paoyao", deals=100, bots="greedy", plays=False, out=tmp_path)
    queries = analytics.study("snow", tmp_path).queries
    assert "The dataset has no turns" in queries["chances"].replace("\n--", "")
    with analytics.open(tmp_path) as run:
        assert all(run.sql(query).limit(1).fetchall() for query in queries.values())


def follow_the_comment(run, query):
    """The estimates that the lines of Python in a query's opening comment give, one above the other."""
    lines = [line[7:] for line in query.splitlines() if line.startswith("--     ")]
    names = {"analytics": analytics, "simulator": simulator, "run": run, "query": query}
    results = []
    for line in lines:
        if isinstance(ast.parse(line).body[0], ast.Expr):
            results.append(eval(line, names))
        else:
            exec(line, names)
    return pd.concat(results)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "name", "tables"),
    [
        ("guandan", "tribute", ["owed", "resisted", "as_played", "matches_as_played", "resisting"]),
        ("paoyao", "snow", ["wins", "offers", "outcomes", "gain", "reading_changes"]),
        pytest.param(
            "guandan",
            "tribute",
            ["arms", "effects", "by_card", "matches", "streaks", "levels", "level_lead"],
            marks=pytest.mark.slow,
        ),
        pytest.param("paoyao", "snow", ["chances", "readings"], marks=pytest.mark.slow),
    ],
)
def test_the_comment_leads_to_the_tables_figures(studied, matches, monkeypatch, tmp_path, game, name, tables):
    monkeypatch.chdir(tmp_path)
    found = studied(game, name)
    with analytics.open(matches[game]) as run:
        for table in tables:
            followed = follow_the_comment(run, found.queries[table])[["estimate", "n"]].to_numpy(float)
            shown = found[table][["estimate", "n"]].to_numpy(float)
            assert len(followed) > 1
            assert all(np.isclose(shown, row).all(axis=1).any() for row in followed), table


def test_a_table_of_replays_says_that_the_dataset_does_not_give_it(studied):
    queries = studied("guandan", "tribute").queries
    assert {table for table, query in queries.items() if "not in the dataset" not in query} == {
        *("owed", "resisted", "as_played", "naive", "matches_as_played")
    }


@pytest.mark.slow
def test_the_report_folds_each_query_away(reported):
    studies, path = reported("guandan")
    page = html.unescape(path.read_text("utf-8"))
    assert all(query in page for query in studies["tribute"].queries.values())
    assert page.count("<summary>The query</summary>") == sum(len(found.queries) for found in studies.values())


def test_a_result_is_a_dict_that_pickles_and_shows_its_answer(studied):
    arena = analytics.arena("paoyao", ["greedy", "random"], pairs=20)
    for found in (arena, studied("paoyao", "snow")):
        copy = pickle.loads(pickle.dumps(found))
        assert type(copy) is analytics.Result is analytics.Study
        assert isinstance(copy, dict) and list(copy) == list(found)
        assert str(copy).startswith(found.answer()[0].sentences[0])
        assert "<table>" in copy._repr_html_()
        assert copy.replay is None
