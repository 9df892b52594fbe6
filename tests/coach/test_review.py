import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import analytics
import simulator
from analytics.cli import run
from analytics.coach.players import PlayerTotals, SeatResult
from simulator.language import speaking
from simulator.positions.refereed import decisions
from simulator.positions.written import last_deal
from tests.support import snapshot

BOTS = ["expert", "heuristic", "greedy", "random"]
RECORDS = Path(__file__).with_name("records")


def review(dataset, **settings):
    return analytics.review(dataset, **{"samples": 40, "progress": False} | settings)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """The fewest deals that get the quick review."""
    return simulator.simulate("paoyao", deals=21, bots=BOTS, seed=3, out=tmp_path_factory.mktemp("mixed"))


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    return simulator.simulate("paoyao", deals=4, bots=BOTS, seed=3, out=tmp_path_factory.mktemp("few"))


def test_players_come_in_their_true_order_and_the_score_is_split(mixed):
    found = review(mixed, top=4, samples=12)
    players = found["players"].pivot(index="player", columns="measure", values="estimate").loc[BOTS]
    assert players["loss_per_deal"].is_monotonic_increasing and players["loss_per_deal"].is_unique
    assert (players["cards"] + players["play"]).tolist() == pytest.approx(players["score"].tolist())
    [(score,)] = analytics.open(mixed).sql("select avg(score * (1 - 2 * winner)) from deals").fetchall()
    assert players["score"].tolist() == pytest.approx([score, -score] * 2)
    mistakes = found["mistakes"]
    assert len(mistakes) == 4 and mistakes["loss"].is_monotonic_decreasing and (mistakes["low"] > 0).all()
    plays = (
        analytics.open(mixed)
        .sql("select deal_id, turn, seat, coalesce(cards, 'pass') as played from plays")
        .df()
    )
    assert len(mistakes.merge(plays)) == len(mistakes.query("stage == 'play'")) > 0


def marked_turns(found):
    """The turn and the verdict of each mistake on the review's page."""
    moments = found.replay.scene.moments
    return {moment.turn: c.verdict for moment in moments for c in moment.comments if c.is_marked}


def assert_the_page_agrees_with_the_list(found):
    mistakes = found["mistakes"]
    listed = mistakes[mistakes["deal_id"] == mistakes["deal_id"][0]]
    page = marked_turns(found)
    assert len(page) == len(listed) > 0
    for mistake in listed.query("stage == 'play'").itertuples():
        assert f"costs {mistake.loss:.2f} " in page[mistake.turn]


@pytest.fixture(scope="module")
def evening(tmp_path_factory):
    """One player's review of five deals."""
    folder = tmp_path_factory.mktemp("evening")
    simulator.import_records(RECORDS / "five-deals.paipu", folder)
    return review(folder, player="司马相如", top=50, samples=24)


@pytest.mark.slow
def test_an_evening_gets_the_full_review_and_its_page_list_and_total_agree(evening):
    assert "quick review" not in evening._repr_html_()
    assert_the_page_agrees_with_the_list(evening)
    loss = evening["players"].set_index("measure").loc["loss_per_deal"]
    [totals] = evening["totals"].itertuples()
    assert (totals.deals, totals.loss) == (5, pytest.approx(5 * loss["estimate"]))
    assert totals.listed_loss == pytest.approx(evening["mistakes"]["loss"].sum()) and totals.other_loss >= 0
    assert evening["mistakes"]["reasons"].all()


@pytest.mark.slow
def test_a_review_and_its_page_say_what_they_assumed(evening):
    assumed = evening["assumptions"]
    assert assumed["deals"].sum() == 5 and set(assumed["stake"]) == {"match"}
    assert "At stake, by number of deals: the match in 5." in evening._repr_html_()
    assert "At stake is the match." in str(evening.replay)


@pytest.mark.slow
def test_a_choice_of_snow_that_both_winners_made_is_judged_for_each(tmp_path):
    simulator.import_records(RECORDS / "both-decline.paipu", tmp_path)
    found = review(tmp_path, top=100)
    [choice] = [moment for moment in found.replay.scene.moments if moment.seat is None]
    assert [comment.verdict[:5] for comment in choice.comments] == ["East:", "West:"]
    declined = found["mistakes"].query("played == 'decline'").set_index("player")
    assert declined.loc["Ana", "low"] < 0.26 < declined.loc["Ana", "high"]


def test_a_better_move_is_not_called_stronger_in_chinese(evening):
    with speaking("zh"):
        assert "更好的打法" in evening._repr_html_() and "更强" not in evening._repr_html_()


@pytest.mark.slow
def test_only_a_move_without_an_alternative_is_called_the_only_one(mixed, tmp_path):
    analytics.export(mixed, tmp_path / "deal.paipu", deal=0)
    moments = review(mixed, deal=0, samples=4).replay.scene.moments
    called_only, forced = [], []
    for decision in decisions(last_deal(tmp_path / "deal.paipu")[0]):
        called_only.append(moments[decision.index].comments[0].verdict == "The only move.")
        forced.append(len(decision.view.moves) == 1)
    assert called_only == forced and any(forced)


@pytest.mark.slow
def test_a_quick_reviews_list_has_the_mistakes_of_its_page(few):
    assert_the_page_agrees_with_the_list(review(few, player="greedy", quick=True, top=40, samples=12))


@pytest.mark.slow
def test_a_quick_review_adds_up_the_prices_and_writes_nothing(few, tmp_path):
    before = snapshot(Path(few))
    found = review(few, quick=True, top=1, samples=8)
    assert snapshot(Path(few)) == before
    copy = shutil.copytree(few, tmp_path / "copy")
    analytics.annotate(copy, progress=False)
    query = "select player, sum(loss) from prices join seats using (deal_id, seat) group by all"
    losses = dict(analytics.open(copy).sql(query).fetchall())
    assert found["totals"].set_index("player")["loss"].to_dict() == pytest.approx(losses)
    for table, rows in review(copy, quick=True, top=1, samples=8).items():
        pd.testing.assert_frame_equal(rows, found[table])


@pytest.mark.slow
def test_a_quick_review_prices_in_full_what_has_no_prices(few, tmp_path, caplog):
    analytics.export(few, tmp_path / "all.paipu")
    lines = (tmp_path / "all.paipu").read_text(encoding="utf-8-sig").splitlines()
    hidden = [line for line in lines if "holds" in line and not line.startswith("West")]
    for name, left_out in {"some": hidden[:3], "none": hidden}.items():
        (tmp_path / "own.paipu").write_text(
            "\n".join(line for line in lines if line not in left_out), "utf-8"
        )
        simulator.import_records(tmp_path / "own.paipu", tmp_path / name)
        found = review(tmp_path / name, player="West", quick=True, top=1, samples=4)
        assert found["totals"]["deals"].tolist() == [4]
        assert ("quick review takes" in str(found)) == (name == "some") != ("priced in full" in caplog.text)


@pytest.mark.slow
def test_a_total_below_the_list_is_explained(few, tmp_path):
    """The quick total is against the model's own move, which the full prices may overrule."""
    for deal in (1, 2):
        analytics.export(few, tmp_path / f"{deal}.paipu", deal=deal)
    simulator.import_records([tmp_path / "1.paipu", tmp_path / "2.paipu"], tmp_path / "run")
    found = review(tmp_path / "run", player="expert", quick=True)
    [totals] = found["totals"].itertuples()
    assert totals.loss == 0 < totals.listed_loss
    assert "For expert, the total is below the listed mistakes." in found._repr_html_()


@pytest.mark.slow
def test_mistakes_beyond_the_list_are_counted(mixed):
    found = review(mixed, deal=3, player="random", top=1)
    assert f"{len(marked_turns(found)) - 1} smaller mistakes were found too" in found._repr_html_()


@pytest.mark.slow
def test_the_threads_change_nothing(few):
    one, two = (review(few, player="random", quick=True, samples=8, workers=workers) for workers in (1, 2))
    for table in one:
        pd.testing.assert_frame_equal(one[table], two[table])
    assert set(one["players"]["player"]) == {"random"}


@pytest.mark.slow
def test_a_planted_blunder_is_the_worst_mistake(tmp_path):
    planted = []

    def squanderer(view):
        """Expert, but for a first lead that throws both wilds into a full house."""
        move = simulator.choose("expert", view)
        if view.stage == "play" and view.holder is None and not planted:
            planted.append(view.turn)
            return next(
                move for move in view.moves if move.kind == "full_house" and move.cards.count("H2") == 2
            )
        return move

    hold = {0: "H2 H2 S9 C9 D9 H9 SK CK DK HK"}
    bots = [squanderer, "expert", "expert", "expert"]
    simulator.simulate("guandan", deals=1, bots=bots, hold=hold, level="2", leader=0, out=tmp_path, workers=1)
    worst = review(tmp_path, player="South", samples=100)["mistakes"].iloc[0]
    assert worst["turn"] == planted[0] and "spends a wild" in worst["reasons"]


@pytest.mark.slow
def test_a_players_review_is_the_same_without_the_other_hands(mixed, tmp_path):
    analytics.export(mixed, tmp_path / "all.paipu", deal=2)
    lines = (tmp_path / "all.paipu").read_text(encoding="utf-8-sig").splitlines()
    own = [line for line in lines if "holds" not in line or line.startswith("West")]
    assert len(own) == len(lines) - 3
    (tmp_path / "own.paipu").write_text("\n".join(own), encoding="utf-8")
    simulator.import_records(tmp_path / "own.paipu", tmp_path / "own")
    whole, partial = review(mixed, deal=2, player="West"), review(tmp_path / "own", player="West")
    assert len(whole["mistakes"]) > 0
    pd.testing.assert_frame_equal(*(found["mistakes"].drop(columns="deal_id") for found in (whole, partial)))


@pytest.mark.slow
def test_the_command_writes_the_replay_of_the_worst_deal(few, tmp_path, capsys):
    page = tmp_path / "review.html"
    arguments = [
        "--player",
        "RANDOM",
        "--top",
        "1",
        "--samples",
        "8",
        "--html",
        str(page),
        "--format",
        "json",
    ]
    assert run(["review", str(few), *arguments]) == 0
    (worst,) = json.loads(capsys.readouterr().out)["mistakes"]
    assert f"deal {worst['deal_id']}<" in page.read_text(encoding="utf-8")


@pytest.mark.slow
def test_names_stay_text(mixed, tmp_path):
    analytics.export(mixed, tmp_path / "deals.paipu", deal=0)
    record, name = (tmp_path / "deals.paipu").read_text(encoding="utf-8-sig"), "<b>O'Neil</b>"
    (tmp_path / "deals.paipu").write_text(record.replace("greedy", name), encoding="utf-8")
    simulator.import_records(tmp_path / "deals.paipu", tmp_path / "run")
    found = review(tmp_path / "run", deal=0, player=name, samples=4)
    assert set(found["players"]["player"]) == {name} and "<b>O" not in found._repr_html_()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"player": "nobody"}, "unknown player"), ({"deal": 999}, "no deal 999"), ({"top": 0}, "1 or more")],
)
def test_bad_settings_are_refused(mixed, settings, cause):
    with pytest.raises(simulator.InputError, match=cause):
        review(mixed, **settings)


@pytest.mark.slow
def test_deals_without_turns_are_refused(tmp_path):
    simulator.deal("paoyao", 2, tmp_path / "dealt")
    simulator.simulate("paoyao", deals=2, plays=False, out=tmp_path / "played")
    for name in ("dealt", "played"):
        with pytest.raises(simulator.InputError, match="nothing to review"):
            review(tmp_path / name)


def test_intervals_of_two_deals_stay_within_what_is_possible():
    totals = PlayerTotals(3)
    totals.add([SeatResult("Ann", 0.2, 0.01, 3, 1)])
    totals.add([SeatResult("Ann", 1.9, 0.01, -3, -2)])
    table = totals.table().set_index("measure")
    assert table["low"].tolist() == [0, -3, -3, -6] and table["high"].tolist()[1:] == [3, 3, 6]


def test_the_deal_is_the_sample_however_many_seats_a_name_takes():
    once, twice = PlayerTotals(4), PlayerTotals(4)
    for loss in (0.1, 0.5, 0.9):
        result = SeatResult("bot", loss, 0.01, 1, 0.2)
        once.add([result])
        twice.add([result, result])
    pd.testing.assert_frame_equal(once.table(), twice.table())
    assert once.table().iloc[0, 2:].tolist() == pytest.approx([0.5, 0, 1.4937, 3], abs=1e-4)
