"""Who a player is: the view `players`, and the analyses that read it."""

import re

import pytest

import analytics
import simulator
from tests.players.seasons import imported

SPELLINGS = """match,south,east,north,west,winner,gain
1,Li Wei,王芳,P1,O'Neil,South-North,3
2,li wei,王　芳,P2,O'Neil,South-North,3
3,ＬｉＷｅｉ,王芳,P1,Lí Wei,South-North,3
4,Li Wei,王 芳,P1,o'neil,South-North,3
5,P1,P2,P3,P4,South-North,3
"""


def counts(run):
    return dict(run.sql("select player, count(*) from players group by player").fetchall())


def test_spellings_are_one_player_and_a_sheets_p1_is_a_person(tmp_path):
    with analytics.open(imported(tmp_path / "club", SPELLINGS)) as run:
        expected = {"Li Wei": 4, "王芳": 4, "O'Neil": 3, "Lí Wei": 1, "P1": 4, "P2": 2, "P3": 1, "P4": 1}
        assert counts(run) == expected
        assert run.sql("select player from seats where seat = 0 order by deal_id").fetchall()[1] == (
            "li wei",
        )
        assert dict(analytics.study("players", run)["ratings"][["player", "n"]].to_numpy()) == expected


@pytest.mark.slow
def test_spellings_are_one_player_across_datasets(tmp_path):
    heading, *lines = SPELLINGS.splitlines()
    folders = [imported(tmp_path / str(number), f"{heading}\n{lines[number]}") for number in (0, 2)]
    with analytics.open(folders) as run:
        found = analytics.study("players", run)
    assert found["ratings"].set_index("player")["n"]["Li Wei"] == 2


@pytest.mark.slow
def test_a_sweeps_folder_pools_its_cells(tmp_path):
    analytics.sweep("paoyao", {"pass_locks_out": [False, True]}, deals=40, bots="greedy,random", out=tmp_path)
    record = analytics.study("players", tmp_path)["record"].set_index("player")
    with analytics.open(tmp_path) as cells:
        opened = analytics.study("players", cells)["record"].set_index("player")
    assert record.equals(opened)
    assert record["wins"].sum() == record["deals"]["greedy"] >= 2 * 40


@pytest.mark.slow
def test_a_platforms_aliases_are_not_pooled_by_any_analysis(tmp_path):
    rules = {"deals_per_match": 1}
    simulator.simulate("paoyao", matches=2, bots="greedy", rules=rules, out=tmp_path / "run", progress=False)
    analytics.export(tmp_path / "run", tmp_path / "bots.paipu")
    text = (tmp_path / "bots.paipu").read_text("utf-8")
    for number, seat in enumerate(("South", "East", "North", "West"), 1):
        text = re.sub(rf"\[{seat} greedy\]", f"[{seat} P{number}]", text)
    folder = imported(tmp_path / "platform", text, "paoyao", ".paipu")

    aliases = {f"P{number}@{match}" for number in (1, 2, 3, 4) for match in (0, 1)}
    with analytics.open(folder) as run:
        assert counts(run) == dict.fromkeys(aliases, 1)
    assert set(analytics.study("players", folder)["ratings"]["player"]) == aliases
    assert set(analytics.study("mistakes", folder)["players"]["player"]) == aliases
    assert set(analytics.study("mistakes", folder, player="ｐ1 @1")["players"]["player"]) == {"P1@1"}
    for quick in (True, False):
        review = analytics.review(folder, player="p2", samples=4, top=1, quick=quick, progress=False)
        assert set(review["totals"]["player"]) == {"P2@0", "P2@1"}
