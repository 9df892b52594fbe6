"""`paipu sweep` as a designer uses it: values, refusals, the folder, the words and the charts."""

import json
import re
import shutil

import openpyxl
import pandas as pd
import pytest

import analytics
import simulator
from analytics.cli import run as paipu
from simulator import InputError
from simulator.language import speaking

VARY = {"deals_per_match": [2, 4], "deal_packet": [1, 3]}
TURNS = "select deal_id, turns from deals"


def sweep(out, vary=VARY, game="paoyao", **more):
    settings = {"bots": None if "bots" in vary else "greedy", "workers": 1, "progress": False}
    settings |= {} if "deals" in more else {"matches": 40}
    return analytics.sweep(game, vary, out=out, **settings | more)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("sweep") / "rules"


@pytest.fixture(scope="module")
def found(home):
    return sweep(home)


@pytest.fixture
def copy(found, home, tmp_path):
    return shutil.copytree(home, tmp_path / "copy")


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.parquet")}


def test_the_tables_have_a_column_for_each_option(found):
    lengths = found["results"].query("measure == 'deals_a_match'")
    assert lengths[[*VARY, "estimate"]].to_numpy().tolist() == [[2, 1, 2], [2, 3, 2], [4, 1, 4], [4, 3, 4]]
    changes = found["differences"].query("measure == 'deals_a_match'")
    assert changes[[*VARY, "estimate", "clear"]].to_numpy().tolist() == [
        [2, 3, 0, 0],
        [4, 1, 2, 1],
        [4, 3, 2, 1],
    ]


def test_a_cell_is_the_dataset_that_simulate_makes(found, home, tmp_path):
    rules = {"deals_per_match": 4, "deal_packet": 3}
    plain = simulator.simulate("paoyao", matches=40, bots="greedy", rules=rules, out=tmp_path)
    cell = home / "deal_packet-3+deals_per_match-4"
    plays = [analytics.open(run).sql("from plays order by all").fetchall() for run in (cell, plain)]
    assert plays[0] == plays[1]


def test_the_folder_opens_as_all_its_cells(found, home, capsys):
    query = """
        select deals_per_match, deal_packet, count(*) from deals join datasets using (dataset)
        group by all order by all"""
    assert paipu(["sql", str(home), query, "--format", "csv"]) == 0
    assert capsys.readouterr().out.split()[1:] == ["2,1,80", "2,3,80", "4,1,160", "4,3,160"]


def test_a_column_of_two_views_is_explained_in_chinese(found, home, capsys):
    assert paipu(["sql", str(home), "select dataset from deals, datasets", "--lang", "zh"]) == 2
    error = capsys.readouterr().err
    assert "deals.dataset" in error and " or " not in error


def test_an_interruption_says_how_many_cells_are_finished(found, copy, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    shutil.rmtree(copy / found["cells"]["dataset"][1])
    monkeypatch.setattr("analytics.sweeps.playing.fill", interrupt)
    with pytest.raises(KeyboardInterrupt) as interruption:
        sweep(copy)
    assert "Finished cells: 3 of 4." in interruption.value.__notes__


def test_a_join_in_one_cell_gets_no_warning(found, home, caplog):
    analytics.open(home / found["cells"]["dataset"][0]).sql("from hands join seats using (deal_id, seat)")
    assert caplog.text == ""


@pytest.mark.parametrize("command", [["verify"], ["study", "bombs"]])
def test_a_command_for_one_dataset_names_a_cell(found, home, capsys, command):
    assert paipu([*command, str(home)]) == 2
    assert f"such as {home / found['cells']['dataset'][0]}" in capsys.readouterr().err


def test_the_sentences_name_what_matters_and_what_does_not(found):
    text = str(found)
    assert "deals_per_match has the largest effect" in text
    assert "Deals in a match: 2.00 with deals_per_match=2 and 4.00 with deals_per_match=4" in text
    assert "natural bombs in a hand" in str(found.answer(everything=True))
    assert re.search("deal_packet (has no clear effect|changed none)", text)
    assert "Minutes assume 4 seconds for every turn and 60 between deals" in text
    with speaking("zh"):
        assert set(re.findall("[a-z_]{2,}", str(found))) == set(VARY)


@pytest.mark.parametrize(
    ("vary", "more", "cause"),
    [
        ({"tribut": "true,false"}, {}, "did you mean tribute"),
        ({"tribute": "true,false", "resist": "always,often"}, {}, "unknown value of resist 'often'"),
        ({"a_failures": [0, -1]}, {}, "from 0 to 1000"),
        ({"tribute": "true,YES"}, {}, "tribute=true is given twice"),
        ({"max_minutes": [None, 90, "90.0"]}, {}, "max_minutes=90 is given twice"),
        ({"bots": ["greedy", "greedy+greedy"]}, {}, "bots=greedy is given twice"),
        ({"bots": "greedy,gready"}, {}, "unknown bot"),
        ({"bots": "greedy,random"}, {"bots": "greedy"}, "both set and varied"),
        ({"tribute": True}, {}, "two or more values"),
        ({"tribute": "true,false", "Tribute": "true,false"}, {}, "varied twice"),
        ({}, {}, "what to vary"),
        ({"tribute": "true,false"}, {"deals": 10}, "tribute does nothing in independent deals"),
        ({"riffles": "none,1"}, {"deals": 10}, "riffles does nothing in independent deals"),
        ({"riffles": "none,1"}, {"hold": {0: "HR"}}, "riffles"),
        ({"a_failures": range(10**12)}, {}, "more than 256 cells"),
        ({"a_failures": range(20), "max_deals": range(1, 21)}, {}, "more than 256 cells"),
        ({"wilds": "true,false"}, {"matches": 10**13}, "GB free"),
        ({"wilds": "true,false"}, {"matches": None}, "either a number"),
        ({"wilds": "true,false"}, {"query": "select deal_id, turn_count from deals"}, "turn_count"),
        ({"wilds": "true,false"}, {"query": "select turns from deals"}, "must select deal_id"),
        ({"wilds": "true,false"}, {"query": "select deal_id, level from deals"}, "level is not a number"),
        ({"wilds": "true,false"}, {"query": "select deal_id, turns as arm from deals"}, "column arm"),
        ({"wilds": "true,false"}, {"query": "select deal_id, turn from plays", "plays": False}, "plays"),
        ({"tribute": "true,false"}, {"query": "from deals", "by": "tribute"}, "column tribute"),
        ({"wilds": "true,false"}, {"by": "level"}, "give a query too"),
        ({"wilds": "true,false"}, {"chart": "turn"}, "did you mean turns"),
        ({"wilds": "true,false"}, {"chart": ["gain"], "query": TURNS}, "unknown measure 'gain'"),
    ],
)
def test_bad_input_is_refused_before_anything_is_played(tmp_path, vary, more, cause):
    with pytest.raises(InputError, match=cause):
        sweep(tmp_path / "out", vary, "guandan", **more)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("vary", "more", "cause"),
    [
        (VARY, {"seed": 1}, "seed is 0, not 1"),
        (VARY, {"matches": 10}, "more than was asked for"),
        ({"deals_per_match": [2, 4]}, {}, "a sweep with other cells"),
    ],
)
def test_the_folder_of_another_sweep_is_left_alone(found, home, vary, more, cause):
    before = stamps(home), (home / "sweep.json").read_bytes()
    with pytest.raises(InputError, match=cause):
        sweep(home, vary, **more)
    assert (stamps(home), (home / "sweep.json").read_bytes()) == before


def test_a_folder_that_is_no_sweeps_is_refused(found, home, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="holds something else"):
        sweep(tmp_path)
    with pytest.raises(InputError, match="already holds a dataset"):
        sweep(home / found["cells"]["dataset"][0])


def test_an_index_of_this_format_opens_and_others_are_named(copy):
    cells = '["deal_packet-1+deals_per_match-2", "deal_packet-1+deals_per_match-4"]'
    (copy / "sweep.json").write_text(f'{{"paipu_sweep_format": 1, "count": 40, "cells": {cells}}}')
    assert len(analytics.open(copy).sources) == 2
    for text, cause in [('{"paipu_sweep_format": 2}', "upgrade"), ('{"paipu_sweep_format": 1}', "damaged")]:
        (copy / "sweep.json").write_text(text)
        with pytest.raises(InputError, match=cause):
            analytics.open(copy)


@pytest.mark.slow
def test_it_resumes_and_plays_only_what_is_missing(found, copy):
    shutil.rmtree(copy / found["cells"]["dataset"][3])
    with pytest.warns(analytics.PartialDatasetWarning, match="3 of 4"):
        assert len(analytics.open(copy).sources) == 3
    before = stamps(copy)
    again = sweep(copy)
    assert before.items() < stamps(copy).items()
    for name, table in found.items():
        pd.testing.assert_frame_equal(again[name], table, check_exact=True)


@pytest.mark.slow
def test_more_values_and_matches_extend_it_in_any_order(copy, tmp_path):
    vary = {"deal_packet": [3, 1, 9], "deals_per_match": [2, 4]}
    before = stamps(copy)
    extended = sweep(copy, vary, matches=50)
    assert before.items() < stamps(copy).items()
    pd.testing.assert_frame_equal(
        extended["differences"], sweep(tmp_path / "new", vary, matches=50)["differences"]
    )


@pytest.mark.slow
def test_a_cluster_and_an_object_store_give_the_same_tables(found, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        pd.testing.assert_frame_equal(sweep(tmp_path, scheduler=client)["results"], found["results"])
    url = f"memory://{tmp_path.name}"
    pd.testing.assert_frame_equal(sweep(url)["results"], found["results"])
    assert analytics.open(url).sql("select count(*) from matches").fetchall() == [(160,)]


@pytest.mark.slow
def test_the_command_takes_values_as_people_type_them(tmp_path, capsys):
    words = [
        "sweep",
        "paoyao",
        "--vary",
        "Riffles = none，1, 3,",
        "--matches",
        "30",
        "--out",
        str(tmp_path / "a"),
    ]
    assert paipu([*words, "--bots", "greedy", "--format", "json", "--save", str(tmp_path / "a.xlsx")]) == 0
    printed = capsys.readouterr()
    assert "first deal is still shuffled perfectly" in printed.err
    tables = json.loads(printed.out)
    assert [row["riffles"] for row in tables["results"] if row["measure"] == "turns"] == [None, 1, 3]
    assert (tmp_path / "a" / "sweep.png").read_bytes().startswith(b"\x89PNG")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames == list(tables)
    assert paipu([*words, "--set", "riffles=2"]) == 2
    assert "both set and varied" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(
    "bots", ["greedy,greedy+random", "greedy; greedy,random", ["greedy", ("greedy", "random")]]
)
def test_bots_are_varied_as_the_view_datasets_names_them(tmp_path, bots):
    results = sweep(tmp_path, {"bots": bots}, deals=40)["results"]
    stored = analytics.open(tmp_path).sql("select bots from datasets").df()["bots"]
    assert results["bots"].unique().tolist() == stored.tolist() == ["greedy", "greedy,random"]
    assert results.query("measure == 'reference_team_wins'")["bots"].tolist() == ["greedy,random"]


@pytest.mark.slow
def test_the_chart_of_bots_names_them_down_the_side(tmp_path):
    [marks] = sweep(tmp_path, {"bots": "greedy,greedy+random"}, deals=40, chart="team_0_wins").plot().axes
    assert [name.get_text() for name in marks.get_yticklabels()] == ["greedy", "greedy,random"]
    assert marks.get_xlabel() == "won by South and North"


@pytest.mark.slow
def test_the_reference_team_is_named_and_is_not_picked_by_its_results(tmp_path):
    found = sweep(tmp_path, {"pass_locks_out": [False, True]}, bots="random,greedy", deals=60)
    shares = found["results"].query("not pass_locks_out").set_index("measure")["estimate"]
    assert shares["team_0_wins"] == shares["reference_team_wins"] < 0.5
    assert "deals won by random" in str(found) and "The reference team is random," in str(found)


@pytest.mark.slow
def test_a_reversal_between_cells_shows_in_the_reference_teams_wins(tmp_path):
    seatings = "greedy+random,heuristic+greedy,heuristic+random"
    found = sweep(tmp_path, {"bots": seatings}, deals=300)
    shares = found["results"].pivot(index="bots", columns="measure", values="estimate")
    followed = shares["reference_team_wins"]
    assert followed["greedy,random"] == shares["team_0_wins"]["greedy,random"] > 0.5
    assert followed["heuristic,greedy"] == pytest.approx(1 - shares["team_0_wins"]["heuristic,greedy"])
    assert pd.isna(followed["heuristic,random"])
    change = found["differences"].query("measure == 'reference_team_wins'").iloc[0]
    assert followed["heuristic,greedy"] < 0.5 and change["clear"] and change["high"] < 0
    assert found.plot(measures="reference_team_wins").axes[0].get_xlabel() == "deals won by greedy"


@pytest.mark.slow
def test_the_reference_team_is_the_one_that_all_cells_share(tmp_path):
    found = sweep(tmp_path, {"bots": "random+greedy,heuristic+greedy"}, deals=40)
    shares = found["results"].pivot(index="bots", columns="measure", values="estimate")
    assert shares["reference_team_wins"].tolist() == pytest.approx((1 - shares["team_0_wins"]).tolist())
    with speaking("zh"):
        assert "greedy 的单副胜率" in str(found)


@pytest.mark.slow
def test_a_line_ends_with_the_perfect_shuffle(tmp_path):
    [line] = sweep(tmp_path, {"riffles": "none,10,1"}, matches=30, chart="natural_bombs").plot().axes
    assert [name.get_text() for name in line.get_xticklabels()] == ["1", "10", "none (no limit)"]


@pytest.mark.slow
def test_a_line_ends_with_the_number_that_sets_no_limit(tmp_path):
    [line] = sweep(tmp_path, {"a_failures": "0,3,1"}, "guandan", chart="deals_a_match").plot().axes
    assert [name.get_text() for name in line.get_xticklabels()] == ["1", "3", "0 (no limit)"]


@pytest.mark.slow
def test_an_effect_that_changes_its_sign_is_not_left_as_an_average(tmp_path, found):
    vary = {"riffles": "none,0", "deal_packet": "1,3"}
    query = "select deal_id, natural_bombs from hands"
    text = sweep(tmp_path, vary, "guandan", query=query).findings["effects"]
    both_ways = r"riffles=0 goes both ways: natural_bombs rises [^=]+packet=3, but falls [^=]+packet=1\."
    assert re.search(both_ways, text) and text.count("both ways") == 1
    assert "both ways" not in found.findings["effects"]


@pytest.mark.slow
def test_a_users_own_measure_is_not_taken_for_the_standard_one_of_that_name(found, home):
    query = "select deal_id, turns from tricks"
    cells = [home / name for name in found["cells"]["dataset"][:2]]
    for answer in sweep(home, query=query), analytics.side_by_side(*cells, query):
        assert "turns" in str(answer) and "in a deal" not in str(answer)


@pytest.mark.slow
def test_two_bots_of_one_name_get_a_cell_each(tmp_path):
    bots = [lambda view: view.moves[0], lambda view: view.moves[-1]]
    cells = sweep(tmp_path, {"bots": bots}, deals=2, query=TURNS)["cells"]
    assert cells["bots"].tolist() == ["<lambda>", "<lambda> #2"]
    assert all(re.fullmatch(r"[\w-]+", name) for name in cells["dataset"])


@pytest.mark.slow
def test_an_option_that_never_comes_into_play_is_said_to_change_nothing(tmp_path):
    text = str(sweep(tmp_path, {"drop_to": "2,5,10", "seconds_per_turn": "4,8,9"}, "guandan"))
    assert "drop_to changed none of these measures here" in text
    assert "Minutes assume 4 or 8 or 9 seconds" in text


@pytest.mark.slow
def test_a_query_may_have_groups(found, home):
    query = "select deal_id, leader, turns, winner = 0 as won from deals"
    grouped = sweep(home, query=query, by="leader")
    assert len(grouped["results"]) == 4 * 4 * 2
    assert set(grouped["differences"].query("is_share")["measure"]) == {"won"}
    assert "turns, leader=0" in str(grouped)
    assert grouped.notes == []


@pytest.mark.slow
def test_the_chart_suits_the_number_of_options(found, tmp_path):
    [heat_map, _] = found.plot(measures="deals_a_match").axes
    assert heat_map.images[0].get_array().tolist() == [[2, 2], [4, 4]]
    assert (heat_map.get_ylabel(), heat_map.get_xlabel()) == tuple(VARY)

    [line] = sweep(tmp_path / "one", {"deals_per_match": [3, 1, 8]}).plot(measures="deals_a_match").axes
    assert line.lines[0].get_xydata().tolist() == [[1, 1], [3, 3], [8, 8]]

    three = sweep(tmp_path / "three", VARY | {"pass_locks_out": [False, True]})
    [effects] = three.plot(measures="deals_a_match").axes
    assert effects.lines[-1].get_xdata().tolist() == [2, 0, 0]
    with pytest.raises(InputError, match="did you mean turns"):
        found.plot(measures="turn")
