"""The snow study: known answers, the meaning of the break-even penalty, and careers."""

from collections import Counter
from importlib.resources import files
from itertools import accumulate, product
from math import prod

import numpy as np
import pandas as pd
import pytest

import analytics
import simulator
from analytics.studies.careers import _scenario, chances_of_reaching


@pytest.fixture(scope="module")
def run(matches):
    with analytics.open(matches["paoyao"]) as opened:
        yield opened


@pytest.fixture(scope="module")
def snow(studied):
    return studied("paoyao", "snow")


def test_offers_after_play_is_over_are_counted_apart_and_a_quit_is_not_counted(written, pick):
    won = {"winner": 0, "win_by": "flag", "decided_turn": 49, "turns": 50, "score": 1}
    deals = [
        won | {"snow": "big", "finish_order": [0, 2], "score": 4},
        won | {"snow": "declined", "finish_order": [0]},
        won | {"snow": "escaped", "finish_order": [0, 2], "turns": 70},
        won | {"snow": "none", "finish_order": [0], "win_by": "points"},
        {"quitter": 3, "finish_order": [], "snow": "none"},
    ]
    found = analytics.study(
        "snow", written("paoyao", deals=[d | {"deal_id": i} for i, d in enumerate(deals)])
    )
    assert list(found["offers"]["estimate"]) == [3 / 4, 2 / 4, 1 / 4]
    assert pick(found["outcomes"], play="over", outcome="big")["estimate"] == 1
    assert pick(found["outcomes"], play="live", outcome="declined")["estimate"] == 1 / 2
    assert pick(found["wins"], win_by="flag")["estimate"] == 3 / 4


@pytest.mark.slow
def test_the_gain_is_always_snowing_less_never_snowing(run, snow, pick):
    always, never = (analytics.replay(run, snow=choice) for choice in ("always", "never"))
    expected = analytics.compare(always, never, "select deal_id, score from deals where snow <> 'none'").iloc[
        0
    ]
    found = pick(snow["gain"], play="all", measure="gain")
    assert (found["estimate"], found["n"]) == (pytest.approx(expected["estimate"]), expected["n"])


@pytest.mark.slow
def test_snowing_stops_paying_at_the_break_even_penalty(run, snow, pick):
    penalty = pick(snow["break_even"], factor="all")["estimate"]

    def gain(loss):
        again = analytics.replay(run, snow="always", rules={"failed_snow_score": -loss})
        query = "select sum(score - 1) from deals where snow <> 'none' and turns > decided_turn + 1"
        return again.sql(query).fetchall()[0][0]

    below, above = gain(0), gain(10)
    assert penalty == pytest.approx(10 * below / (below - above))


@pytest.mark.slow
def test_the_position_at_the_offer_is_that_found_by_following_each_hand(run):
    question = (files("analytics.studies") / "sql/paoyao/snow_positions.sql").read_text("utf-8")
    found = run.sql(f"select deal_id, unplayed_points, chooser_bombs from ({question})").fetchall()
    hands = {
        (d, seat): Counter(cards[1::3])
        for d, seat, cards in run.sql("select deal_id, seat, cards from hands").fetchall()
    }
    early = "select deal_id, seat, cards from plays join deals using (deal_id) where turn <= decided_turn"
    for deal, seat, cards in run.sql(early).fetchall():
        hands[deal, seat] -= Counter((cards or "")[1::3])
    winners = dict(run.sql("select deal_id, winner from deals").fetchall())
    assert len(found) > 50
    for deal, unplayed, bombs in found:
        left = sum((hands[deal, seat] for seat in range(4)), Counter())
        least, _, most = unplayed.replace("+", "-200").partition("-")
        assert int(least) <= 5 * left["5"] + 10 * (left["T"] + left["K"]) <= int(most or 0)
        chooser = max(hands[deal, winners[deal]], hands[deal, winners[deal] + 2], key=Counter.total)
        assert int(bombs[0]) == min(sum(held >= 3 for held in chooser.values()), 2)


def test_each_reading_moves_the_answer_the_way_it_must(snow, pick):
    def change(reading, measure):
        return list(
            pick(snow["reading_changes"], reading=reading, measure=measure)[["estimate", "low", "high"]]
        )

    assert change("cards_in_hand=holder", "offered") == [0, 0, 0]
    assert change("snow_offer_max=20", "big") == [0, 0, 0]
    assert change("snow_offer_max=20", "offered")[1] > 0
    assert change("cards_in_hand=holder", "big")[2] < 0


def test_the_chance_of_a_title_is_that_of_all_the_walks_that_touch_it():
    steps, targets = {4: 0.2, 1: 0.35, -2: 0.4, -10: 0.05}, np.array([1, 5, 12, 25])
    expected = [
        sum(
            prod(map(steps.get, walk)) for walk in product(steps, repeat=6) if max(accumulate(walk)) >= target
        )
        for target in targets
    ]
    assert list(chances_of_reaching(steps, (6,), targets)[0]) == pytest.approx(expected)


def test_skill_helps_a_career_and_quitting_hurts_it(snow):
    chances = (
        snow["careers"]
        .query("deals == 500 and career_score == 40")
        .pivot_table("estimate", "edge", "quit_rate")
    )
    assert (np.diff(chances, axis=0) > 0).all()
    assert (np.diff(chances, axis=1) < 0).all()


@pytest.mark.slow
def test_a_careers_interval_covers_the_chance_at_the_true_scores(short_careers):
    rng, shares = np.random.default_rng(6), np.array([0.8, 0.15, 0.05])

    def chance_of_25(counts):
        patterns = pd.DataFrame(np.eye(3), index=counts, columns=[1, 2, 4])
        return next(row[5:8] for row in _scenario(patterns, 0.02, 0.01) if row[4] == 25)

    truth = chance_of_25(shares * 1e6)[0]
    covered = [low < truth < high for _, low, high in map(chance_of_25, rng.multinomial(1000, shares, 400))]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def sheet_study(tmp_path, sheet):
    (tmp_path / "sheet.csv").write_text(sheet)
    assert simulator.import_records(tmp_path / "sheet.csv", tmp_path / "out", game="paoyao").ok
    return analytics.study("snow", tmp_path / "out")


@pytest.mark.slow
@pytest.mark.parametrize("rows", ["0,1,\n1,2,\n0,4,\n", "0,1,\n1,2,small\n0,4,big\n"])
def test_a_sheet_that_shows_only_some_snows_gives_no_share_of_them(tmp_path, short_careers, rows):
    found = sheet_study(tmp_path, "winner,score,snow\n" + rows * 70)
    assert list(found) == ["basis", "careers"]
    assert [note.partition(":")[0] for note in found.notes[:2]] == [
        "Left out (wins)",
        "Left out (offers, outcomes)",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("decided_turn", ["", "40"])
def test_a_sheet_that_shows_every_snow_does_not_say_if_play_was_live(tmp_path, decided_turn):
    found = sheet_study(
        tmp_path, f"winner,win_by,snow,decided_turn\n0,flag,big,{decided_turn}\n1,points,none,"
    )
    assert found["offers"][["measure", "estimate", "n"]].to_numpy().tolist() == [["offered", 0.5, 2]]
    assert set(found["outcomes"]["play"]) == {"all"}


@pytest.mark.slow
def test_a_finish_order_that_only_some_deals_have_gives_no_share_of_first_places(written):
    deals = [{"deal_id": i, "winner": 0, "score": 1, "finish_order": o} for i, o in enumerate([[0], None])]
    seats = [{"deal_id": i, "seat": 0, "won": True, "place": place} for i, place in enumerate([1, None])]
    found = analytics.study("hands", written("paoyao", deals=deals, seats=seats))
    assert list(found["seats"]["measure"]) == ["won", "score"]
