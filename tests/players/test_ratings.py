"""`study players` on sheets, records and simulations."""

import json

import numpy as np
import pandas as pd
import pytest

import analytics
import simulator
from analytics.cli import run as paipu
from analytics.ratings import model
from analytics.ratings.evidence import Scale, evidence_of
from analytics.ratings.results import read_results
from analytics.reports.club import who_played
from simulator import InputError
from simulator.language import speaking
from tests.players.seasons import by_number, imported, season, sheet_of, strengths_of

EVENINGS = """date,match,south,east,north,west,finish_order
2025-03-07,1,Ann,Bo,Cy,Di,Ann Cy
2025-03-07,1,,,,,Bo Ann Di
2025-03-07,1,,,,,Ann Bo Di
2025-03-14,2,Ann,Cy,Bo,Di,Bo Ann
"""


def study(run):
    return analytics.study("players", run, workers=1)


def rows(table, *columns):
    return {tuple(row) for row in table[list(columns)].to_numpy().tolist()}


def test_the_plain_record_partnerships_and_form(tmp_path):
    found = study(imported(tmp_path / "club", EVENINGS))
    counts = ["player", "deals", "wins", "double_wins", "first_places", "last_places", "score"]
    assert found["record"][counts].to_numpy().tolist() == [
        ["Ann", 4, 3, 2, 2, 0, 5],
        ["Bo", 4, 2, 1, 2, 0, 1],
        ["Cy", 4, 2, 1, 0, 2, -1],
        ["Di", 4, 1, 0, 0, 0, -5],
    ]
    assert rows(found["partnerships"], "player", "partner", "deals", "wins", "score") == {
        ("Ann", "Cy", 3, 2, 2),
        ("Bo", "Di", 3, 1, -2),
        ("Ann", "Bo", 1, 1, 3),
        ("Cy", "Di", 1, 0, -3),
    }
    assert rows(found["form"].query("player == 'Cy'"), "date", "deals", "score") == {
        ("2025-03-07", 3, 2),
        ("2025-03-14", 1, -3),
    }
    ratings = found["ratings"]
    assert list(ratings["player"][[0, 3]]) == ["Ann", "Di"]
    assert ratings["estimate"].sum() == pytest.approx(0) and ratings["best_chance"].sum() == pytest.approx(1)
    assert (ratings["low"] < 0).all() and (ratings["high"] > 0).all()
    assert str(found).startswith("Who is strongest?\nNobody is clearly the best yet. Ann is the likeliest")
    with speaking("zh"):
        assert "还没有人明显最强" in str(found)


@pytest.mark.slow
def test_the_posterior_is_that_of_the_textbook_formulas():
    from scipy import sparse, stats

    rng = np.random.default_rng(0)
    tables, scores = season(rng, strengths_of(rng, 6, 0.4), 40)
    sides = np.zeros((40, 6))
    np.put_along_axis(sides, tables, [[1, -1, 1, -1]], axis=1)
    covariates = rng.normal(size=(40, 2))
    evidence = model.Evidence(
        sparse.csr_array(sides), covariates, scores, np.ones(40), np.zeros(40, int), 2.4
    )
    found = model.fit(evidence, seed=0)

    noise = 1 / model._weights(evidence, scores - sides @ found.means)
    weights, means, squares = [], [], []
    for spread in np.linspace(0.002, 6, 600):
        shape = spread**2 * sides @ sides.T + 0.3**2 * covariates @ covariates.T + np.diag(noise)
        density = stats.multivariate_t.pdf(scores, shape=2.4**2 * shape, df=4)
        weights.append(density * stats.halfcauchy.pdf(spread, scale=0.2))
        gain = spread**2 * sides.T @ np.linalg.inv(shape)
        variance = (4 * 2.4**2 + scores @ np.linalg.solve(shape, scores)) / (4 + 40 - 2)
        means.append(gain @ scores)
        squares.append(means[-1] ** 2 + variance * spread**2 * (1 - 1 / 6 - np.diag(gain @ sides)))
    mean = np.average(means, axis=0, weights=weights)
    deviation = np.sqrt(np.average(squares, axis=0, weights=weights) - mean**2)
    assert found.means == pytest.approx(mean, abs=0.01)
    assert found.draws.std(axis=1) == pytest.approx(deviation, rel=0.05)


@pytest.mark.slow
def test_fixed_partners_and_groups_that_never_meet_are_said_so(tmp_path):
    sheet = "match,south,east,north,west,winner,gain\n"
    one_table = "".join(f"{match},A,B,C,D,South-North,3\n" for match in range(1, 31))
    found = study(imported(tmp_path / "one", sheet + one_table))
    first, second = found["ratings"][:2].to_dict("records")
    assert (first["always_with"], second["always_with"]) == ("C", "A")
    assert first["estimate"] == second["estimate"] and first["best_chance"] == second["best_chance"] < 0.51
    assert "cannot be told apart, so they have the same rating: A and C; B and D" in found.notes[0]
    assert "one of A and C" in str(found)

    found = study(imported(tmp_path / "two", sheet + one_table + "31,E,F,G,H,East-West,1\n"))
    assert rows(found["ratings"], "player", "group") == {(name, 1 + (name > "D")) for name in "ABCDEFGH"}
    assert "Groups that never meet cannot be compared" in found.notes[1]
    assert "Nobody can be called the best" in str(found)


@pytest.mark.slow
def test_a_far_better_player_is_clearly_best_in_json(tmp_path, capsys):
    rng = np.random.default_rng(0)
    folder = imported(tmp_path / "club", sheet_of(*season(rng, np.array([1.25, *[-0.25] * 5]), 200)))
    assert paipu(["study", "players", str(folder), "--format", "json"]) == 0
    tables = json.loads(capsys.readouterr().out)
    best = tables["ratings"][0]
    assert (best["player"], best["best_rank"], best["worst_rank"]) == ("player 0", 1, 1)
    assert best["low"] < 1.25 < best["high"]
    assert (tables["top_place"][0]["is_clear"], tables["top_place"][0]["estimate"]) == (True, 0)


@pytest.mark.slow
def test_results_without_seats_and_whole_matches_are_rated(tmp_path):
    ladder = "比赛时间,胜者1,胜者2,败者1,败者2\n2024-09-01 12:30,甲,乙,丙,丁\n2024-09-02 12:30,甲,丙,乙,戊\n"
    found = study(imported(tmp_path / "ladder", ladder))
    assert found["ratings"]["player"][0] == "甲"
    assert rows(found["record"][:1], "player", "deals", "wins") == {("甲", 2, 2)}
    assert found["record"]["score"].isna().all() and found["form"]["date"].nunique() == 2

    matches = "队伍A,队伍B,结果A,级数A,结果B,级数B\n青松,白杨,L,5,W,A\n红枫,青松,W,Q,L,J\n"
    found = study(imported(tmp_path / "matches", matches))
    assert list(found["ratings"]["player"]) == ["白杨", "红枫", "青松"]
    assert rows(found["record"], "player", "deals", "matches", "matches_won") == {
        ("白杨", 0, 1, 1),
        ("红枫", 0, 1, 1),
        ("青松", 0, 2, 0),
    }


@pytest.mark.slow
def test_a_drawn_match_stands_above_a_lost_one(tmp_path):
    sheet = "队伍A,队伍B,级数A,级数B\n青松,白杨,A,5\n红枫,翠柳,9,9\n"
    record = study(imported(tmp_path / "matches", sheet))["record"]
    assert record[["matches_won", "matches_drawn"]].to_numpy().tolist() == [[1, 0], [0, 1], [0, 1], [0, 0]]


@pytest.mark.slow
def test_passing_a_in_running_levels_wins_the_match(tmp_path):
    sheet = "副,Ann/Cy,Bo/Di\n1,5,2\n2,8,\n3,J,\n4,A,\n5,过A,\n"
    found = study(imported(tmp_path / "levels", sheet))
    assert rows(found["record"], "player", "deals", "matches", "matches_won") == {
        *((name, 5, 1, 1) for name in ("Ann", "Cy")),
        *((name, 5, 1, 0) for name in ("Bo", "Di")),
    }
    assert "1 partly recorded match; 1 result" in str(found)


def test_a_penalty_counts_only_in_the_record(tmp_path):
    sheet = "场次,南,东,北,西,胜方,升级,进贡,备注\n1,A,B,C,D,南北,3,,东家贡错牌后已出牌 按双下记分\n1,,,,,东西,1,无,\n"
    found = study(imported(tmp_path / "club", sheet))
    assert rows(found["record"][:1], "player", "deals", "score") == {("A", 2, 2)}
    assert rows(found["ratings"][:1], "player", "n") == {("B", 1)}


def test_what_cannot_be_rated_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="name no players"):
        study(imported(tmp_path / "unnamed", "match,winner,gain\n1,South-North,3\n"))
    monkeypatch.setattr(model, "MOST_PLAYERS_IN_A_GROUP", 3)
    with pytest.raises(InputError, match="link 4 players, and at most 3"):
        study(imported(tmp_path / "club", EVENINGS))


def width(found):
    return (found["ratings"]["high"] - found["ratings"]["low"]).mean()


@pytest.mark.slow
@pytest.mark.parametrize(("game", "gap"), [("guandan", 0.574), ("paoyao", 0.373)])
def test_the_critic_narrows_the_bots_ratings_and_prices_add_their_loss(tmp_path, monkeypatch, game, gap):
    simulator.simulate(game, deals=600, bots="expert,heuristic", out=tmp_path, progress=False)
    analytics.annotate(tmp_path, progress=False)
    found = study(tmp_path)
    expert, heuristic = found["ratings"].to_dict("records")
    assert expert["player"] == "expert" and expert["low"] < gap / 4 < expert["high"]
    losses = analytics.study("mistakes", tmp_path, player="heuristic", sample=10)["players"]
    assert [heuristic[name] for name in ("loss", "loss_low")] == pytest.approx(
        losses.loc[0, ["estimate", "low"]].tolist()
    )
    monkeypatch.setattr("analytics.ratings.cards.card_values", lambda run: pd.Series(dtype=float))
    assert width(found) < 0.8 * width(study(tmp_path))


@pytest.mark.slow
def test_duplicate_pairs_agree_with_the_arena_and_datasets_pool(tmp_path, capsys):
    result = analytics.arena(
        "paoyao", ["heuristic", "greedy"], pairs=500, out=tmp_path / "pairs", progress=False
    )
    [arena] = result["result"].query("measure == 'score'").to_dict("records")
    best = study(tmp_path / "pairs")["ratings"].iloc[0]
    assert best["player"] == "heuristic"
    for column in ("estimate", "low", "high"):
        assert 4 * best[column] == pytest.approx(arena[column], abs=0.01)

    simulator.simulate(
        "paoyao", deals=200, bots="greedy,random", seed=9, out=tmp_path / "more", progress=False
    )
    assert (
        paipu(["study", "players", str(tmp_path / "pairs"), str(tmp_path / "more"), "--format", "json"]) == 0
    )
    ratings = json.loads(capsys.readouterr().out)["ratings"]
    assert [(row["player"], row["n"]) for row in ratings] == [
        ("heuristic", 1000),
        ("greedy", 1200),
        ("random", 200),
    ]


@pytest.mark.slow
def test_hands_that_were_picked_for_their_luck_bias_nobody(tmp_path):
    from analytics.ratings.cards import card_values

    simulator.simulate("paoyao", deals=300, bots="greedy", out=tmp_path / "run", progress=False)
    with analytics.open(tmp_path / "run") as run:
        is_lucky = card_values(run) > 0.3
        hands = run.sql(
            "select list(cards order by seat) from hands group by deal_id order by deal_id"
        ).fetchall()
        deals = run.sql("select leader, winner, score from deals order by deal_id").fetchall()

    def record(with_hands):
        lines = ["[game paoyao]"]
        for shown, (cards,), (leader, winner, score) in zip(with_hands, hands, deals, strict=True):
            lines.append("[deal] [South player 0] [East player 1] [North player 0] [West player 1]")
            lines.append(f"[leader {leader}] [winner {winner}] [score {score}]")
            seats = ("South", "East", "North", "West")
            lines += [f"{seat} holds {own}" for seat, own in zip(seats, cards, strict=True) if shown]
            lines.append("")
        return "\n".join(lines)

    picked, none, every = (
        study(imported(tmp_path / name, record(with_hands), "paoyao", ".paipu"))
        for name, with_hands in {"picked": is_lucky, "none": [False] * 300, "every": [True] * 300}.items()
    )
    assert by_number(picked["ratings"]).equals(by_number(none["ratings"]))
    assert any("picked for their luck" in note for note in picked.notes)
    assert width(every) < 0.9 * width(none)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (["12月28日", "12月28号", "1月4日"], ["12-28", "01-04"]),
        (["12/7 19:30", "12/7 20:30", "1/4 19:30"], ["12/7", "1/4"]),
    ],
)
def test_form_by_dates_without_a_year(tmp_path, typed, shown):
    rows = [f"{date},Ann/Bo,Cy/Di,{gain}" for date, gain in zip(typed, (3, 2, 1), strict=True)]
    found = analytics.study("players", imported(tmp_path / "club", "\n".join(["日期,胜方,负方,升级", *rows])))
    form = found["form"].query("player == 'Ann'")
    assert (list(form["date"]), list(form["score"])) == (shown, [5, 1])
    assert who_played(found)[1] == "They played on 2 days."


@pytest.mark.slow
def test_a_copy_of_a_run_narrows_no_interval(tmp_path):
    bots = ["greedy", "random", "greedy", "random"]
    for name, seed in (("run", 0), ("copy", 0), ("other", 1)):
        simulator.simulate("paoyao", deals=200, bots=bots, seed=seed, out=tmp_path / name, workers=1)

    def width(*names):
        with analytics.open(*(tmp_path / name for name in names)) as together:
            ratings = analytics.study("players", together, workers=1)["ratings"]
        return (ratings["high"] - ratings["low"]).mean()

    assert width("run", "copy") == pytest.approx(width("run"), rel=0.05)
    assert width("run", "other") < 0.8 * width("run")


def test_the_standings_say_that_bare_wins_are_not_in_the_net_levels(tmp_path):
    found = analytics.study("players", imported(tmp_path / "club", "Ann/Bo,Cy/Di\n5,2\n8,2\nJ,2\nK,2\nA,2"))
    assert ("Ann", 5, 1, 11) in rows(found["record"], "player", "wins", "unscored_deals", "score")
    assert "no part of the net figure" in str(found)


def test_tribute_is_allowed_for_where_the_gain_before_is_hidden(tmp_path):
    levels = ["5,2", "8,2", "J,2", "K,2", "A,2", "A,4", "A,4"]
    with analytics.open(imported(tmp_path / "club", "\n".join(["Ann/Bo,Cy/Di", *levels]))) as run:
        found = read_results([run], ["club"], "select -1")
    found.results["cards"] = np.nan
    covariates = evidence_of(found, Scale(2.3, 11)).covariates
    # The two bare wins come last.
    assert list(covariates.sum(axis=1)) == [0, 1, 1, 1, 1, 1, -1]
