"""The figures of a sweep, against counts in plain Python and textbook tests."""

from collections import Counter, defaultdict
from statistics import mean

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import analytics
import simulator
from analytics.stats import observations
from analytics.stats.holm import holm
from analytics.stats.observations import ARM, observe_arms
from analytics.stats.questions import measures_of
from analytics.studies.measures import are_clear, standard_questions
from simulator.games import game_named

LEVELS = "23456789TJQKA"
VARIED = {
    "guandan": {"tribute": [True, False], "wilds": [True, False]},
    "paoyao": {"failed_snow_score": [1, -3], "deals_per_match": [8, 5]},
}
RULES = {"guandan": {"max_deals": 8, "seconds_per_turn": 5}, "paoyao": {}}


@pytest.fixture(scope="module", params=["paoyao", pytest.param("guandan", marks=pytest.mark.slow)])
def swept(request, tmp_path_factory):
    """A sweep in which the better bot is East and West, and its folder."""
    game = request.param
    out = tmp_path_factory.mktemp(game)
    more = {"bots": "greedy,heuristic", "rules": RULES[game], "workers": 1}
    return analytics.sweep(game, VARIED[game], matches=60, out=out, **more), out


def rows_of(run, view):
    found = run.sql(f"from {view}")
    return [dict(zip(found.columns, row, strict=True)) for row in found.fetchall()]


def counted(folder):
    """Each measure's cases in a dataset, as (match, value)."""
    with analytics.open(folder, workers=1) as run:
        deals = rows_of(run, "deals")
        matches = rows_of(run, "matches")
        hands = run.sql("select deal_id, cards from hands").fetchall()
        kinds = run.sql("select deal_id, kind from plays").fetchall()
        paid = {row["deal_id"] for row in rows_of(run, "tributes")} if run.game == "guandan" else set()
    is_guandan = run.game == "guandan"
    ladder = ("bomb", "straight_flush", "four_jokers", "yao", "jokers")
    turns = Counter(deal for deal, _ in kinds)
    bombs = Counter(deal for deal, kind in kinds if kind in ladder)
    cases = defaultdict(list)

    def note(match, **values):
        for measure, value in values.items():
            cases[measure].append((match, value))

    for deal, cards in hands:
        sizes = Counter(card[1] for card in cards.split() if card[1] not in "BR").values()
        note(deal // 10_000, natural_bombs=sum(size >= (4 if is_guandan else 3) for size in sizes))
    for match in matches:
        number = match["match_id"]
        own = sorted((deal for deal in deals if deal["match_id"] == number), key=lambda deal: deal["deal_no"])
        leads = [0]  # Of team 0, at the start and after each deal.
        levels = [0, 0]
        for previous, deal in zip([None, *own], own, strict=False):
            winner = deal["winner"]
            order = deal["finish_order"]
            note(
                number,
                turns=turns[deal["deal_id"]],
                bombs_in_deal=bombs[deal["deal_id"]],
                first_and_second=order[:2] in ([0, 2], [2, 0], [1, 3], [3, 1]),
                leaders_win=deal["leader"] % 2 == winner,
                team_0_wins=winner == 0,
                reference_team_wins=winner == 0,
            )
            if is_guandan:
                is_passed = deal is own[-1] and match["ended_by"] == "passed_a"
                levels[winner] = (
                    len(LEVELS) if is_passed else min(levels[winner] + deal["gain"], len(LEVELS) - 1)
                )
                leads.append(levels[0] - levels[1])
                note(number, gain=deal["gain"])
                if previous:
                    note(
                        number,
                        previous_winners_win=previous["winner"] == winner,
                        tribute_paid=deal["deal_id"] in paid,
                        tribute_resisted=deal["tribute"] == "resisted",
                    )
                continue
            snow = deal["snow"]
            leads.append(leads[-1] + 2 * deal["score"] * (-1 if winner else 1))
            note(
                number, score=deal["score"], won_by_flag=deal["win_by"] == "flag", snow_offered=snow != "none"
            )
            note(number, small_snow=snow == "small", big_snow=snow == "big")
            if snow != "none":
                note(number, snow_taken=snow != "declined")
            if snow not in ("none", "declined"):
                note(number, snow_won=snow != "escaped")
        seconds = sum(turns[deal["deal_id"]] for deal in own) * (5 if is_guandan else 4) + 60 * (len(own) - 1)
        note(number, deals_a_match=len(own), minutes_a_match=seconds / 60)
        note(number, match_drawn=leads[-1] == 0, winning_margin=abs(leads[-1]))
        if leads[-1]:
            deficit = max(leads) if leads[-1] < 0 else -min(leads)
            note(
                number,
                largest_deficit=deficit,
                comeback=deficit >= 4,
                reference_team_wins_match=leads[-1] > 0,
            )
    return cases


@pytest.fixture(scope="module")
def counts(swept):
    found, out = swept
    return [counted(out / name) for name in found["cells"]["dataset"]]


def of_cell(found, table, place):
    options = found["cells"].drop(columns="dataset").iloc[[place]]
    return found[table].merge(options).set_index("measure")


def test_every_measure_agrees_with_a_plain_count(swept, counts):
    found, _ = swept
    for place, cases in enumerate(counts):
        results = of_cell(found, "results", place).drop("max_bombs", errors="ignore")
        assert results["n"].to_dict() == {measure: len(values) for measure, values in cases.items()}
        means = {measure: mean(value for _, value in values) for measure, values in cases.items()}
        assert results["estimate"].to_dict() == pytest.approx(means)


def test_a_measure_of_matches_has_the_paired_t_interval(swept, counts):
    found, _ = swept
    minutes = [[value for _, value in sorted(cases["minutes_a_match"])] for cases in counts]
    for place in (1, 2, 3):
        row = of_cell(found, "differences", place).loc["minutes_a_match"]
        paired = stats.ttest_rel(minutes[place], minutes[0])
        assert (row.low, row.high) == pytest.approx(paired.confidence_interval())
    first_option = found["effects"].query("measure == 'minutes_a_match'").iloc[0]
    paired = stats.ttest_rel(np.mean(minutes[2:], axis=0), np.mean(minutes[:2], axis=0))
    assert (first_option.low, first_option.high) == pytest.approx(paired.confidence_interval())
    assert (first_option.before, first_option.after) == pytest.approx(
        (np.mean(minutes[:2]), np.mean(minutes[2:]))
    )


def test_a_measure_of_deals_takes_the_match_as_its_unit(swept, counts):
    found, _ = swept

    def difference_without(left_out):
        first, last = (
            mean(turns for match, turns in counts[at]["turns"] if match != left_out) for at in (0, 3)
        )
        return last - first

    jackknife = np.std([difference_without(match) for match in range(60)]) * np.sqrt(59)
    row = of_cell(found, "differences", 3).loc["turns"]
    assert row.estimate == pytest.approx(difference_without(None))
    assert row.high - row.estimate == pytest.approx(stats.t.ppf(0.975, 59) * jackknife, rel=0.02)


@pytest.mark.slow
def test_compare_gives_the_same_measures_and_figures(swept):
    found, out = swept
    first, *_, last = (out / name for name in found["cells"]["dataset"])
    compared = analytics.side_by_side(last, first)["difference"].set_index("measure")
    columns = ["estimate", "low", "high", "n"]
    pd.testing.assert_frame_equal(compared[columns], of_cell(found, "differences", 3)[columns])


@pytest.mark.slow
def test_a_query_sees_each_cell_as_it_opens_alone(tmp_path):
    query = """
        select deal_id, (select a_failures from datasets) as option, play_rank_no, wild_count(cards, level) as wild
        from plays join deals using (deal_id) where kind = 'single'"""
    vary = {"wilds": [True, False], "a_failures": [0, 1]}
    found = analytics.sweep("guandan", vary, matches=5, bots="greedy", out=tmp_path, query=query)
    for place, name in enumerate(found["cells"]["dataset"]):
        alone = analytics.estimate(tmp_path / name, query)
        assert of_cell(found, "results", place)["estimate"].tolist() == alone["estimate"].tolist()


@pytest.mark.slow
def test_the_reference_team_is_followed_when_the_teams_swap_seats(tmp_path):
    tables = analytics.arena("paoyao", ["greedy", "heuristic"], pairs=100, out=tmp_path, progress=False)
    sides = (
        analytics.side_by_side(tmp_path, tmp_path)["sides"].drop_duplicates("measure").set_index("measure")
    )
    greedy_wins = tables["result"].set_index("measure")["estimate"]["win_rate"]
    assert sides["estimate"]["reference_team_wins"] == pytest.approx(greedy_wins)


@pytest.mark.slow
def test_compare_follows_one_team_when_the_datasets_seat_it_differently(tmp_path):
    one, other = (
        simulator.simulate("paoyao", deals=60, bots=bots, out=tmp_path / bots)
        for bots in ("random,greedy", "greedy,random")
    )
    found = analytics.side_by_side(one, other)
    shares = found["difference"].set_index("measure")
    query = "select avg(won::integer) from seats where player = 'random'"
    for side, folder in (("first", one), ("second", other)):
        [(share,)] = analytics.open(folder).sql(query).fetchall()
        assert shares[side]["reference_team_wins"] == pytest.approx(share)
    assert "The reference team is random," in str(found)


def test_contrasts_are_the_same_when_the_units_come_in_parts(tmp_path, monkeypatch):
    arms = {
        bots: analytics.open(simulator.simulate("paoyao", matches=20, bots=bots, out=tmp_path / bots))
        for bots in ("greedy", "random")
    }
    with observe_arms(arms, "select deal_id, leader, turns from deals") as seen:
        whole = seen.contrast({"greedy": 1, "random": -1}, ["turns"], ["leader"])
        monkeypatch.setattr(observations, "_SUMS_AT_ONCE", 20)
        pd.testing.assert_frame_equal(
            seen.contrast({"greedy": 1, "random": -1}, ["turns"], ["leader"]), whole
        )


def test_holms_method():
    assert holm([0.04, 0.01, np.nan, 0.03, 0.005]) == pytest.approx([0.09, 0.04, 1, 0.09, 0.025])


def alarms(game, folder, trials, matches, **more):
    """How many small sweeps call anything clear, and how many have an interval that misses 0.

    So many riffles are a perfect shuffle, however the cards are drawn: the cells differ by chance alone.
    """
    vary = {"riffles": [20, 21], "deal_packet": [1, 3]}
    found = analytics.sweep(game, vary, matches=trials * matches, out=folder, plays=False, **more)
    a, b, c, d = names = found["cells"]["dataset"].tolist()
    weights = [{name: 1, a: -1} for name in (b, c, d)]
    weights += [{c: 0.5, d: 0.5, a: -0.5, b: -0.5}, {b: 0.5, d: 0.5, a: -0.5, c: -0.5}]
    arms = {name: analytics.open(folder / name) for name in names}
    tables = []
    for question in standard_questions(game_named(game), ["hands", "deals", "matches"]):
        match = "match_id" if "match_id" in arms[a].sql(question).columns else "deal_id // 10000"
        with observe_arms(arms, f"select *, ({match}) % {trials} as trial from ({question})") as seen:
            tables.append(seen.contrasts(weights, measures_of(seen, ["trial", ARM]), ["trial"]))
    by_trial = [rows for _, rows in pd.concat(tables).groupby("trial")]
    assert len(by_trial) == trials
    return sum(are_clear(rows).any() for rows in by_trial), sum(
        (rows.low * rows.high > 0).any() for rows in by_trial
    )


@pytest.mark.slow
@pytest.mark.parametrize("game", VARIED)
def test_cells_that_differ_by_chance_are_seldom_called_different(game, tmp_path):
    clear, without_allowance = alarms(game, tmp_path, trials=200, matches=40, bots="greedy")
    assert stats.binomtest(clear, 200, 0.05, "greater").pvalue > 0.05
    assert without_allowance > 100
