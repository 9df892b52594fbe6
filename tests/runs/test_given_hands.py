"""`simulate` on the hands of another dataset."""

import shutil

import pytest

import analytics
import simulator
from analytics.cli import run as paipu
from simulator import InputError
from tests.support import ROOT, all_rows, assert_same_rows, guandan_is_slow, value

HANDS = "select deal_id, seat, cards from hands order by all"


def rows(location, query):
    with analytics.open(location) as run:
        return run.sql(query).fetchall()


def played(game, out, **options):
    return simulator.simulate(game, out=out, **{"bots": "greedy", "progress": False} | options)


@guandan_is_slow
@pytest.mark.parametrize("unit", ["deals", "matches"])
def test_the_same_bots_and_seed_play_the_same_deals(game, unit, tmp_path):
    first = played(game, tmp_path / "first", **{unit: 3}, bots="random", seed=4)
    again = played(game, tmp_path / "again", hands=first, bots="random", seed=4)
    first, again = all_rows(first), all_rows(again)
    assert [table for table in first if not first[table].equals(again[table])] == ["matches"] * (
        unit == "matches"
    )


@pytest.mark.slow
@pytest.mark.parametrize(("game", "level"), [("guandan", "7"), ("paoyao", None)])
@pytest.mark.parametrize("leader", [None, 2])
def test_hands_that_were_only_dealt_play_as_if_dealt_and_played_at_once(game, level, leader, tmp_path):
    dealt = simulator.deal(game, 2100, tmp_path / "dealt", seed=5, level=level, leader=leader)
    in_two_steps = played(game, tmp_path / "two", hands=dealt, seed=5, plays=False)
    at_once = played(game, tmp_path / "one", deals=2100, seed=5, level=level, leader=leader, plays=False)
    assert_same_rows(in_two_steps, at_once)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ({}, "count_if(tribute <> 'none') = count(*) - 3"),
        ({"level": "9"}, "bool_and(level = '9') and count_if(tribute <> 'none') = count(*) - 3"),
        ({"level": "any"}, "count(distinct level) filter (deal_no = 0) > 1"),
        ({"leader": 1}, "bool_and(leader = 1 and tribute = 'none')"),
        ({"rules": {"tribute": False}}, "(select count(*) from tributes) = 0"),
    ],
)
def test_level_leader_and_tribute_are_kept_unless_given(options, holds, tmp_path):
    source = played("guandan", tmp_path / "source", matches=3)
    again = played("guandan", tmp_path / "again", hands=source, bots="random", **options)
    assert rows(again, HANDS) == rows(source, HANDS)
    assert value(again, f"select {holds} from deals")
    assert analytics.verify(again).faults == []
    analytics.export(again, tmp_path / "again.paipu")
    simulator.import_records([tmp_path / "again.paipu"], out=tmp_path / "imported")
    assert value(tmp_path / "imported", "select sum(turns) from deals") == value(
        again, "select count(*) from plays"
    )


def test_a_run_resumes_until_its_source_changes(tmp_path):
    source = played("paoyao", tmp_path / "source", deals=6)
    played("paoyao", tmp_path / "parts", hands=source, deals=2, bots="random")
    assert rows(tmp_path / "parts", "select deal_id from deals order by 1") == [(0,), (1,)]
    played("paoyao", tmp_path / "parts", hands=source, bots="random")
    assert_same_rows(tmp_path / "parts", played("paoyao", tmp_path / "whole", hands=source, bots="random"))

    shutil.rmtree(source)
    played("paoyao", source, deals=6, seed=1)
    with pytest.raises(InputError, match="source has changed since"):
        played("paoyao", tmp_path / "parts", hands=source, bots="random")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_a_run_needs_its_source_no_more_and_shows_no_exact_odds(game, tmp_path):
    source = played(game, tmp_path / "source", matches=60, seed=3)
    again = played(game, tmp_path / "again", hands=source)
    shutil.rmtree(source)
    assert analytics.verify(again).faults == []
    with analytics.open(again) as run:
        assert len(run.state(1, 5).view.history) == 5
        assert not run.source.recipe.is_perfectly_shuffled
    assert all_rows(again)["deals"].equals(
        analytics.replay(again).sql("from deals order by all").to_arrow_table()
    )
    study = analytics.study("bombs", again)
    assert [name for name, table in study.items() if "exact" in table] == []
    assert any("taken from source" in note for note in study.notes)
    fair = played(game, tmp_path / "fair", deals=50, seed=8)
    assert not analytics.side_by_side(again, fair)["difference"]["paired"].any()


@guandan_is_slow
def test_of_records_only_deals_with_four_hands_are_played(game, tmp_path, caplog):
    dealt = simulator.deal(game, 3, tmp_path / "dealt", progress=False)
    analytics.export(dealt, tmp_path / "all.paipu")
    lines = (tmp_path / "all.paipu").read_text(encoding="utf-8").splitlines()
    last_hand = max(index for index, line in enumerate(lines) if len(line.split()) > 27)
    (tmp_path / "some.paipu").write_text("\n".join(lines[: last_hand - 1]), encoding="utf-8")
    simulator.import_records([tmp_path / "some.paipu"], out=tmp_path / "records")
    again = played(game, tmp_path / "again", hands=tmp_path / "records")
    assert rows(again, HANDS) == rows(tmp_path / "records", HANDS)[:8]
    assert "are left out: 1" in caplog.text
    assert "leader is not known draw one: 2" in caplog.text


def test_what_cannot_be_played_is_refused_and_nothing_is_written(tmp_path):
    source = played("paoyao", tmp_path / "source", deals=3)
    simulator.import_records([ROOT / "data/records/paoyao-score-sheet.paipu"], out=tmp_path / "scores")
    for game, options, message in [
        ("guandan", {}, "is for paoyao, not guandan"),
        ("paoyao", {"matches": 1}, "leave out the number of matches"),
        ("paoyao", {"deals": 4}, "too few deals with all four hands: 3, not 4"),
        ("paoyao", {"hold": {0: "SA"}}, "leave out hold and where"),
        ("paoyao", {"rules": {"riffles": 2}}, "already dealt"),
        ("paoyao", {"hands": tmp_path / "scores"}, "no deal of .* has all four hands"),
        ("paoyao", {"hands": tmp_path / "nowhere"}, "is no dataset"),
        ("paoyao", {"hands": ["SA", "", "", ""]}, "a path or a URL"),
    ]:
        with pytest.raises(InputError, match=message):
            played(game, tmp_path / "out", **{"hands": source} | options)
    assert not (tmp_path / "out").exists()
    with pytest.raises(InputError, match=r"the hands come from .*source; name a new folder"):
        played("paoyao", source, hands=source)


@pytest.mark.slow
def test_the_study_of_fairness_says_that_the_dealer_never_saw_these_results(tmp_path):
    source = played("paoyao", tmp_path / "source", matches=5)
    again = played("paoyao", tmp_path / "again", hands=source)
    assert any("study source itself" in note for note in analytics.study("fairness", again).notes)


def test_the_command_says_how_many_deals_it_played(tmp_path, capsys):
    source = played("paoyao", tmp_path / "source", deals=3)
    assert (
        paipu(["simulate", "paoyao", "--hands", source, "--bots", "greedy", "--out", str(tmp_path / "out")])
        == 0
    )
    assert "holds 3 deals" in capsys.readouterr().err


@pytest.mark.slow
def test_guandan_hands_with_made_up_suits_are_not_played(tmp_path):
    state = simulator.State("guandan")
    seats = ("South", "East", "North", "West")
    lines = [
        f"{seat} holds {''.join(card[1] for card in hand)}"
        for seat, hand in zip(seats, state.hands, strict=True)
    ]
    (tmp_path / "bare.paipu").write_text("\n".join(["[game guandan]", "[deal 1]", *lines]), encoding="utf-8")
    assert simulator.import_records(tmp_path / "bare.paipu", tmp_path / "bare").ok
    assert value(tmp_path / "bare", "select count(*) from hands") == 4
    with pytest.raises(InputError, match="all four hands with their suits"):
        played("guandan", tmp_path / "out", hands=tmp_path / "bare")
