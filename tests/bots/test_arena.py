import numpy as np
import pandas as pd
import pytest

import analytics
from analytics.cli import run
from simulator import InputError
from tests.support import value


def measures(tables, name="result"):
    return tables[name].drop_duplicates("measure").set_index("measure")


@pytest.mark.slow
@pytest.mark.parametrize(("game", "score"), [("guandan", "gain"), ("paoyao", "score")])
@pytest.mark.parametrize("matches", [False, True])
def test_the_figures_are_those_of_the_games_that_it_saves(game, score, matches, tmp_path):
    tables = analytics.arena(game, ["heuristic", "greedy"], pairs=60, matches=matches, out=tmp_path)
    mine = "from seats join deals using (deal_id) where player = 'heuristic'"
    expected = {
        "win_rate": f"select avg(won::int) {mine}",
        "score": f"select avg(if(won, {score}, -{score})) {mine}",
        "bombs_per_deal": f"select 2 * avg(bombs_played) {mine}",
        "double_out_rate": f"select avg((len(finish_order) >= 2 and finish_order[1] % 2 = team and finish_order[2] % 2 = team)::int) {mine}",  # noqa: E501
        "pass_rate": "select avg((kind = 'pass')::int) from plays join seats using (deal_id, seat) where player = 'heuristic'",  # noqa: E501
    }
    if matches:
        expected["match_win_rate"] = "select avg(coalesce((winner = match_id % 2)::int, 0.5)) from matches"
    found = pd.concat([measures(tables), measures(tables, "behaviour")])
    assert found["estimate"].to_dict() == pytest.approx({m: value(tmp_path, q) for m, q in expected.items()})
    assert (found["n"] == 60).all()
    unsaved = analytics.arena(game, ["heuristic", "greedy"], pairs=60, matches=matches, workers=1)
    assert unsaved["result"].equals(tables["result"])


@pytest.mark.slow
def test_a_pair_is_the_same_deal_with_the_teams_swapped(tmp_path):
    analytics.arena("guandan", ["greedy", "random"], pairs=300, out=tmp_path, hold={0: "SA SA"})
    both = (
        "from hands join seats using (deal_id, seat) join deals using (deal_id) group by deal_id // 2, seat"
    )
    varieties = "count(distinct (cards, hands.level, previous_order)), count(distinct player)"
    assert value(tmp_path, f"select list(distinct v) from (select [{varieties}] v {both})") == [[1, 2]]
    assert value(tmp_path, "select count(distinct previous_order) from deals") == 20
    assert value(tmp_path, "select count(*) from hands where seat = 0 and cards like '%SA SA%'") == 600


def test_tribute_can_be_left_out(tmp_path):
    analytics.arena("guandan", ["greedy", "random"], pairs=20, out=tmp_path, tribute=False)
    assert value(tmp_path, "select list(distinct tribute) from deals") == ["none"]


@pytest.mark.parametrize("bot", ["random", "heuristic"])
def test_a_bot_against_itself_scores_exactly_nothing(bot):
    tables = analytics.arena("guandan", [bot, bot], pairs=100)
    assert measures(tables)["estimate"].to_dict() == {"win_rate": 0.5, "score": 0}
    assert tables["verdict"].iloc[0].tolist()[:3] == [bot, f"{bot} #2", "undecided"]


def test_a_saved_arena_is_extended_and_counts_its_earlier_pairs(tmp_path):
    bots = ["greedy", "random"]
    analytics.arena("paoyao", bots, pairs=50, out=tmp_path)
    assert analytics.arena("paoyao", bots, pairs=120, out=tmp_path)["result"].equals(
        analytics.arena("paoyao", bots, pairs=120)["result"]
    )


@pytest.mark.slow
def test_a_sequential_arena_stops_early_with_wider_intervals_and_a_whole_dataset(tmp_path):
    bots = ["heuristic", "greedy"]
    for _ in range(2):
        early = analytics.arena("guandan", bots, pairs=10**9, sequential=True, out=tmp_path)
        assert early["verdict"].iloc[0].tolist()[2:] == ["better", 200, "sequential"]
    fixed = analytics.arena("guandan", bots, pairs=200)
    assert measures(early)["estimate"].equals(measures(fixed)["estimate"])
    assert (measures(early)["low"] < measures(fixed)["low"]).all()
    assert not analytics.open(tmp_path).partial


def test_three_bots_give_a_cross_table(tmp_path):
    tables = analytics.arena("paoyao", ["random", "greedy", {"passing": 50}], pairs=40, out=tmp_path)
    scores = tables["cross_table"].iloc[:, 1:].fillna(0).to_numpy()
    assert (scores == -scores.T).all()
    assert scores[0, 1] == tables["result"].query("measure == 'score'")["estimate"].iloc[0] < 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1-against-2", "1-against-3", "2-against-3"]


@pytest.mark.parametrize(("bots", "pairs"), [(["greedy"], 5), ("greedy", 5), (["greedy", "random"], 0)])
def test_bad_input(bots, pairs):
    with pytest.raises(InputError):
        analytics.arena("guandan", bots, pairs=pairs)


def test_numpy_scalars_are_numbers():
    plain = analytics.arena("guandan", ["greedy", "random"], pairs=200, seed=255, margin=0.5, level=5)
    numpy = {"pairs": np.uint8(200), "seed": np.uint8(255), "margin": np.float32(0.5), "level": np.int8(5)}
    flags = {"matches": np.False_, "sequential": np.False_, "tribute": np.True_}
    assert analytics.arena("guandan", np.array(["greedy", "random"]), **numpy, **flags)["result"].equals(
        plain["result"]
    )


@pytest.mark.parametrize(
    "wrong",
    [
        *(
            {name: 1.5}
            for name in ("bots", "pairs", "seed", "level", "rules", "hold", "out", "workers", "scheduler")
        ),
        *({name: "x"} for name in ("pairs", "margin", "seed", "hold", "time_limit")),
        *({name: None} for name in ("bots", "pairs", "margin", "seed")),
        {"bots": ["greedy", None]},
        {"bots": {"passing": 1, "bombing": 1}},
    ],
    ids=str,
)
def test_a_wrong_type_is_bad_input(wrong):
    with pytest.raises(InputError):
        analytics.arena("guandan", **{"bots": ["greedy", "random"], "pairs": 1} | wrong)


@pytest.mark.slow
def test_deals_to_order_are_played_from_both_sides(tmp_path):
    command = ["arena", "paoyao", "heuristic", "random", "--pairs", "10", "--out", str(tmp_path)]
    assert run([*command, "--where", "1: big_jokers = 2", "--leader", "3"]) == 0
    holders = """select player, count(*), min(big_jokers), min(leader), max(leader)
        from seats join hands using (deal_id, seat) join deals using (deal_id) where seat = 1 group by 1 order by 1"""
    found = analytics.open(tmp_path).sql(holders).fetchall()
    assert found == [("heuristic", 10, 2, 3, 3), ("random", 10, 2, 3, 3)]
