"""Dealing to order."""

import json
import re

import pytest

import analytics
import simulator
from analytics.cli import run
from simulator import InputError
from simulator.bots.kinds import seated
from simulator.dataset.folder import Folder
from simulator.games import GUANDAN
from simulator.runs.job import new_job
from simulator.runs.placement import Placement
from simulator.runs.runner import write_dataset
from tests.support import all_rows, assert_same_rows, value

STRONG = "natural_bombs >= 2 and big_jokers = 0"


def rows(folder, query):
    with analytics.open(folder) as dataset:
        return dataset.sql(query).fetchall()


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_deals_are_like_those_of_a_free_run_that_meet_the_conditions(game, tmp_path, caplog):
    simulator.deal(game, 6000, tmp_path / "order", where=[f"0: {STRONG}", "north：longest ＜ 5"])
    simulator.deal(game, 60_000, tmp_path / "free", seed=1)
    meeting = f"""deal_id in (select deal_id from hands where seat = 0 and {STRONG})
        and deal_id in (select deal_id from hands where seat = 2 and longest < 5)"""
    query = (
        f"select deal_id, seat, natural_bombs, longest, small_jokers, big_jokers from hands where {meeting}"
    )
    ordered, free = (analytics.estimate(tmp_path / name, query, by="seat") for name in ("order", "free"))
    assert set(ordered["n"]) == {6000}
    reach = ((ordered["high"] - ordered["low"]) ** 2 + (free["high"] - free["low"]) ** 2) ** 0.5
    assert ((ordered["estimate"] - free["estimate"]).abs() <= reach).all()
    assert value(tmp_path / "order", "select count(distinct cards) from hands") == 24_000
    said = re.search(r"meets the condition: ([\d.]+)%", caplog.text)
    assert float(said[1]) / 100 == pytest.approx(free["n"][0] / 60_000, rel=0.1)


@pytest.mark.slow
def test_a_run_is_extended_and_replayed_with_the_same_rows(tmp_path):
    order = {"where": {1: "longest >= 6"}, "leader": "west", "bots": "random", "seed": 5}
    for count in (7, 1203, 2100):
        simulator.simulate("guandan", deals=count, out=tmp_path / "steps", **order)
    simulator.simulate("guandan", deals=2100, out=tmp_path / "whole", workers=1, **order)
    assert_same_rows(tmp_path / "steps", tmp_path / "whole")
    assert rows(tmp_path / "whole", "select distinct leader from deals") == [(3,)]
    assert value(tmp_path / "whole", "select min(longest) from hands where seat = 1") == 6
    analytics.replay(tmp_path / "whole", plays=True, out=tmp_path / "again").close()
    assert_same_rows(tmp_path / "again", tmp_path / "whole")
    simulator.deal("guandan", 2100, tmp_path / "dealt", where=order["where"], seed=5, level="any")
    assert all_rows(tmp_path / "dealt")["hands"].equals(all_rows(tmp_path / "whole")["hands"])
    with pytest.raises(InputError, match=r"where.1 is \"longest >= 6\""):
        simulator.simulate("guandan", deals=2200, out=tmp_path / "whole", **order | {"where": "1: wilds = 2"})


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["random", lambda view: view.moves[-1]], ids=["compiled", "python"])
def test_a_leader_changes_no_cards_and_no_deal_that_the_seat_led_anyway(bot, tmp_path):
    for name, leader in (("free", None), ("led", 2)):
        simulator.simulate("paoyao", deals=20, bots=bot, leader=leader, out=tmp_path / name)
    assert all_rows(tmp_path / "free")["hands"].equals(all_rows(tmp_path / "led")["hands"])
    free, led = (
        set(rows(tmp_path / name, "select deal_id, leader, turns from deals")) for name in ("free", "led")
    )
    assert {leader for _, leader, _ in led} == {2}
    assert free & led == {deal for deal in free if deal[1] == 2} != set()
    assert analytics.verify(tmp_path / "led").faults == []


@pytest.mark.slow
@pytest.mark.parametrize("leader", [None, 1])
def test_the_halves_of_a_pair_share_their_deal(leader, tmp_path):
    settings = {"seed": 0, "level": None, "rules": None, "hold": {0: "HR"}, "where": "0: wilds = 2"}
    bots = seated(GUANDAN, "greedy,random")
    job = new_job(GUANDAN, "deals", bots, duplicate=True, drawn_tribute=True, leader=leader, **settings)
    for count in (5, 40):
        write_dataset(job, count, Folder(tmp_path), Placement(), False)
    deal = "deal_id // 2, cards, hands.level, previous_order, leader, wilds, big_jokers > 0"
    found = rows(tmp_path, f"select distinct {deal} from hands join deals using (deal_id) where seat = 0")
    assert len(found) == len({row[1] for row in found}) == 20
    assert {row[5:] for row in found} == {(2, True)}
    assert {row[4] for row in found} == ({0, 1, 2, 3} if leader is None else {1})


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--where", "0: natural_bombs >= 9"], "too rare: 0 of"),
        (["--where", "natural_bombs >= 2"], "SEAT: CONDITION"),
        (["--where", "4: longest > 4"], "unknown seat"),
        (["--where", "0:"], "a condition is text"),
        (["--where", "0: wilds = 2"], "the columns are seat, cards"),
        (["--where", "0: deal_id < 5"], "deal_id"),
        (["--where", "0: longest"], "neither true nor false"),
        (["--where", "0: longest >"], "syntax error"),
        (["--where", "0: max(longest) > 4"], "condition for seat 0"),
        (["--where", "0: longest > avg(longest) over ()"], "condition for seat 0"),
        (["--where", "0: true; select 1"], "condition for seat 0"),
        (["--where", "0: random() < 0.5"], "chance"),
        (["--leader", "5"], "unknown seat"),
    ],
)
def test_a_bad_order_is_refused_before_anything_is_written(flags, cause, tmp_path, capsys):
    assert run(["deal", "paoyao", "--deals", "5", "--out", str(tmp_path / "run"), *flags]) == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_the_command_keeps_the_order_in_the_manifest(tmp_path, capsys):
    flags = [
        "--where",
        "东: cards like ‘%HR%’",
        "--where",
        "1: points > 50",
        "--leader",
        "0",
        "--out",
        str(tmp_path),
    ]
    assert run(["simulate", "paoyao", "--matches", "1", *flags]) == 2
    assert "independent deals" in capsys.readouterr().err
    assert run(["simulate", "paoyao", "--deals", "3", "--bots", "greedy", *flags]) == 0
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert (manifest["where"], manifest["leader"]) == ({"1": "(cards like '%HR%') and (points > 50)"}, 0)
