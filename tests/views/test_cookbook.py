"""Every query of the cookbook runs, and the short ones give what plain Python counts."""

import re
from collections import Counter

import pytest

import analytics
import simulator
from simulator.games import GUANDAN
from tests.support import ROOT

PAGE = (ROOT / "docs" / "cookbook.md").read_text(encoding="utf-8")
GAMES = {"Both games": ["guandan", "paoyao"], "Guandan": ["guandan"], "Paoyao": ["paoyao"]}


def recipes(heading):
    """Each question under a heading, with its query."""
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    return dict(re.findall(r"([^\n]+)\n\n```sql\n(.*?)\n```", section, re.DOTALL))


def answer(run, opening):
    [query] = (
        sql for heading in GAMES for asked, sql in recipes(heading).items() if asked.startswith(opening)
    )
    return run.sql(query).fetchall()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("heading", "game"), [(heading, game) for heading in GAMES for game in GAMES[heading]]
)
def test_each_question_is_answered_in_a_few_lines(runs, heading, game):
    assert recipes(heading)
    for question, query in recipes(heading).items():
        assert len(query.splitlines()) <= 5, question
        rows = runs[game].sql(query).fetchall()
        assert rows and None not in rows[0], question


def test_datasets_are_told_apart(played, tmp_path):
    [query] = recipes("Across datasets").values()
    simulator.simulate("paoyao", deals=2, bots="greedy", out=tmp_path)
    with analytics.open(played["paoyao"], tmp_path) as both:
        assert {bots for _, bots, _ in both.sql(query).fetchall()} == {"heuristic,greedy", "greedy"}


@pytest.mark.slow
def test_three_pairs_in_a_row(runs):
    hands = runs["guandan"].sql("select cards, level from hands").fetchall()
    lowest = simulator.Play("tube", "A", ("SA", "HA", "S2", "D2", "S3", "D3"))

    def holds_tube(cards, level):
        rules = GUANDAN.rules()
        low = [card for card in cards.split() if card[1] in "A23" or card == "H" + level]
        plays = GUANDAN.combinations.legal_plays(low, None, level, rules)
        plays += GUANDAN.combinations.legal_plays(cards.split(), lowest, level, rules)
        return any(play.kind == "tube" for play in plays)

    [(share, _)] = answer(runs["guandan"], "How often can a hand play three pairs")
    assert share == pytest.approx(sum(holds_tube(*hand) for hand in hands) / len(hands))


@pytest.mark.slow
def test_bombs_that_the_last_player_still_held(runs):
    run = runs["guandan"]
    expected = Counter()
    for deal_id, order in run.sql("select deal_id, finish_order from deals where gain < 3").fetchall():
        [last] = {0, 1, 2, 3} - set(order)
        query = "select hand from positions where deal_id = ? and seat = ? order by turn desc limit 1"
        [(hand,)] = run.sql(query, [deal_id, last]).fetchall()
        expected[sum(held >= 4 for held in Counter(card[1] for card in hand.split()).values())] += 1
    assert dict(answer(run, "How many bombs did the last player")) == expected


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    folder = tmp_path_factory.mktemp("club") / "club"
    simulator.import_records([ROOT / "examples" / "club.csv"], game="guandan", out=folder)
    return folder


def test_a_clubs_deals_are_counted_by_date_and_player(club):
    [query] = recipes("A club's records").values()
    rows = analytics.open(club).sql(query).fetchall()
    lines = (ROOT / "examples" / "club.csv").read_text(encoding="utf-8-sig").splitlines()[1:]
    counted = Counter()
    for date, _, deals, _ in rows:
        counted[date] += deals / 4
    assert counted == Counter(line.split(",")[0] for line in lines)


def test_a_club_is_not_advised_to_simulate_what_its_sheet_lacks(club):
    with pytest.raises(simulator.InputError, match=r"the dataset has no hands$"):
        analytics.study("mistakes", club)
