"""`paipu compare`: paired where two datasets share their cards, and only there."""

import json

import numpy as np
import pytest
from scipy import stats

import analytics
import simulator
from analytics.cli import run as paipu
from simulator import InputError

TURNS = "select deal_id, turns from deals"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sides")
    options = {"usual": {}, "house": {"rules": {"pass_locks_out": True}}, "other": {"seed": 9}}
    return {
        name: simulator.simulate("paoyao", deals=300, bots="greedy", out=folder / name, **more)
        for name, more in options.items()
    }


def turns(run):
    return analytics.open(run).sql(f"{TURNS} order by deal_id").df()["turns"].to_numpy()


def test_the_same_cards_give_the_paired_t_interval(runs):
    [found] = analytics.side_by_side(runs["house"], runs["usual"], TURNS)["difference"].itertuples()
    house, usual = turns(runs["house"]), turns(runs["usual"])
    assert (found.paired, found.first, found.second) == (True, house.mean(), usual.mean())
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(house, usual).confidence_interval())


@pytest.mark.slow
def test_other_cards_under_the_same_ids_are_not_paired(runs):
    [found] = analytics.side_by_side(runs["other"], runs["usual"], TURNS)["difference"].itertuples()
    welch = stats.ttest_ind(turns(runs["other"]), turns(runs["usual"]), equal_var=False)
    assert not found.paired
    assert (found.low, found.high) == pytest.approx(welch.confidence_interval(), abs=0.02)


@pytest.mark.slow
def test_cards_pair_deals_whatever_their_ids(runs, tmp_path):
    with analytics.open(runs["usual"]) as usual:
        for deal in range(4):
            analytics.export(usual, tmp_path / f"{3 - deal}.paipu", deal=deal + 100)
    for path in tmp_path.glob("*.paipu"):
        lines = path.read_text("utf-8").splitlines()
        path.write_text("\n".join(line for line in lines if not line.startswith("deal_id")), "utf-8")
    simulator.import_records(sorted(tmp_path.glob("*.paipu")), tmp_path / "club")
    assert "4 deals" in analytics.side_by_side(runs["usual"], tmp_path / "club")["notes"]["note"][0]


@pytest.mark.slow
def test_a_dataset_differs_from_itself_by_nothing(runs):
    difference = analytics.side_by_side(runs["usual"], runs["usual"])["difference"]
    assert len(difference) > 8
    assert np.abs(difference[["estimate", "low", "high"]].to_numpy()).max() < 1e-12


@pytest.mark.slow
def test_people_get_the_clearest_difference_first(runs, capsys):
    query = "select deal_id, turns, winner = 0 as won from deals"
    assert paipu(["compare", str(runs["house"]), str(runs["usual"]), "--query", query]) == 0
    out = capsys.readouterr().out
    assert out.splitlines()[1].startswith(f"turns: {turns(runs['house']).mean():.1f} in the first")
    assert "pass_locks_out=true" in out


@pytest.mark.slow
def test_the_command_takes_a_query_and_groups(runs, capsys):
    query = "select deal_id, leader, turns from deals"
    arguments = [runs["house"], runs["usual"], "--query", query, "--by", "leader", "--format", "json"]
    assert paipu(["compare", *map(str, arguments)]) == 0
    assert [row["leader"] for row in json.loads(capsys.readouterr().out)["difference"]] == [0, 1, 2, 3]


@pytest.mark.parametrize("function", [analytics.compare, analytics.side_by_side])
def test_two_games_are_refused(matches, function):
    with pytest.raises(InputError, match="one game"):
        function(matches["guandan"], matches["paoyao"], TURNS)


@pytest.mark.slow
def test_notes_say_where_tribute_or_levels_differ_under_the_same_rules(tmp_path):
    def played(name, **options):
        return simulator.simulate("guandan", bots="greedy", out=tmp_path / name, **options)

    def differing(first, second):
        notes = " ".join(analytics.side_by_side(first, second, "select deal_id, turns from deals").notes)
        return "tribute and the lead differ" in notes, "levels differ" in notes

    lone = played("lone", deals=20)
    assert differing(played("matches", matches=2), lone) == (True, False)
    assert differing(played("at-2", deals=20, level="2"), lone) == (False, True)
    assert differing(played("other", deals=20, seed=2), lone) == (False, False)
