"""The views that are worked out from the stored ones, against the referee."""

from collections import Counter
from itertools import accumulate, groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analytics
import simulator
from analytics.records.stored import opened
from simulator.cards import PLAIN_RANKS, in_order
from simulator.referee.match import deal_referee
from tests.support import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "format-1"
OPTIONS = {
    "guandan": {
        "wilds": st.booleans(),
        "tribute": st.sampled_from([True, True, False]),
        "after_out": st.sampled_from(["everyone", "partner"]),
        "a_failures": st.sampled_from([0, 1]),
        "max_deals": st.just(6),
    },
    "paoyao": {
        "pass_locks_out": st.booleans(),
        "lead_after_out": st.sampled_from(["partner", "next"]),
        "failed_snow_score": st.sampled_from([1, -2]),
    },
}


def text(cards):
    return " ".join(in_order(cards.elements()))


def rung_of(play):
    names = {"bomb": f"bomb of {play.size}", "yao": "4" * (play.size - 1) + "A", "jokers": play.rank}
    return names.get(play.kind, play.kind.replace("_", " "))


def expected_rows(referee):
    """Each view's rows for a refereed deal, less the deal's id. Hands are worked back from the end."""
    game = referee.record.game
    held = [cards.copy() for cards in referee.hands.held]
    positions = []
    for step in reversed(referee.turns):
        held[step.seat].update(step.play.cards)
        positions.insert(0, (step.turn, text(held[step.seat])))

    tricks, bombs = [], []
    for number, steps in groupby(referee.turns, lambda step: step.trick):
        steps = list(steps)
        plays = [step for step in steps if step.play.cards]
        ladder = [step for step in plays if step.play.kind in game.combinations.BOMBS]
        lead = steps[0]
        ends = (lead.seat, plays[-1].seat, len(steps), len(ladder), lead.turn, lead.play.kind, lead.play.rank)
        points = [sum(referee.play_columns(step)["points"] for step in steps)] if game.has_snow else []
        tricks.append((number, *ends, *points))
        for step in ladder:
            play = step.play
            beaten = any(game.combinations.beats(later.play, play, referee.level) for later in ladder)
            bombs.append(
                (step.turn, number, step.seat, play.kind, play.rank, play.size, rung_of(play), beaten)
            )

    return {
        "opening_hands": [(seat, text(cards)) for seat, cards in enumerate(held)],
        "positions": positions,
        "tricks": tricks,
        "bombs": bombs,
        "dealt_bombs": sorted(dealt_bombs(referee)),
    }


def dealt_bombs(referee):
    least = referee.record.game.hand_counter.BOMB_SIZE
    for seat, cards in referee.known_hands.items():
        plays = [step.play for step in referee.turns if step.seat == seat]
        spent = {play.rank for play in plays if play.kind == "bomb"}
        spent |= {"4" for play in plays if play.kind == "yao"}
        left = Counter(card[1] for card in referee.hands.held[seat].elements())
        for rank, size in Counter(card[1] for card in cards).items():
            if size >= least and rank in PLAIN_RANKS:
                unplayed = "died in hand" if left[rank] >= least else "broken up"
                yield seat, rank, size, "played" if rank in spent else unplayed


def assert_views_agree_with_the_referee(folder):
    with opened(folder) as stored:
        points = ", points" if stored.game.has_snow else ""
        columns = {
            "opening_hands": "seat, cards",
            "positions": "turn, hand",
            "tricks": f"trick, leader, winner, turns, bombs, first_turn, lead_kind, lead_rank{points}",
            "bombs": "turn, trick, seat, kind, play_rank, n_cards, rung, beaten",
            "dealt_bombs": "seat, bomb_rank, size, fate",
        }
        expected = {view: [] for view in columns}
        for deal in stored.all_deals():
            referee = deal_referee(stored.record(deal, stored.match_of(deal)), stored.rules)
            referee.run()
            for view, rows in expected_rows(referee).items():
                expected[view] += [(deal.deal_id, *row) for row in rows]
        for view, names in columns.items():
            assert expected[view]
            found = stored.dataset.sql(f"select deal_id, {names} from {view}").fetchall()
            assert sorted(found) == expected[view], view


@pytest.mark.slow
@pytest.mark.parametrize("game", OPTIONS)
@settings(max_examples=3, derandomize=True, deadline=None, database=None, phases=["generate"])
@given(data=st.data())
def test_views_agree_with_the_referee(tmp_path_factory, game, data):
    folder = simulator.simulate(
        game,
        matches=2,
        seed=data.draw(st.integers(0, 10**6)),
        bots=data.draw(st.sampled_from(["heuristic,random", "greedy", "heuristic"])),
        rules=data.draw(st.fixed_dictionaries(OPTIONS[game])),
        out=tmp_path_factory.mktemp(game),
    )
    assert_views_agree_with_the_referee(folder)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["guandan", "paoyao", "arena"])
def test_a_dataset_of_an_earlier_release_has_them_too(name):
    assert_views_agree_with_the_referee(FIXTURES / name)


@pytest.mark.slow
@pytest.mark.parametrize("game", OPTIONS)
def test_imported_deals_have_them_too(game, tmp_path):
    simulator.import_records(FIXTURES / "records" / f"{game}.paipu", tmp_path)
    assert_views_agree_with_the_referee(tmp_path)


def leads_of_team_0(run, match_id):
    if run.game == "guandan":
        query = "select level_before_0, level_before_1 from deals where match_id = ?"
        return [PLAIN_RANKS.index(a) - PLAIN_RANKS.index(b) for a, b in run.sql(query, [match_id]).fetchall()]
    query = "select winner, score from deals where match_id = ? order by deal_no"
    totals = accumulate(
        -score if winner else score for winner, score in run.sql(query, [match_id]).fetchall()
    )
    return [0, *(total - -total for total in totals)]


@pytest.mark.slow
@pytest.mark.parametrize("game", OPTIONS)
def test_a_match_gives_the_largest_deficit_that_its_winner_overcame(game, tmp_path):
    with analytics.open(simulator.simulate(game, matches=25, bots="greedy", out=tmp_path)) as run:
        matches = run.sql("select match_id, winner, largest_deficit from matches").fetchall()
        assert [match_id for match_id, _, _ in matches] == list(range(25))
        for match_id, winner, deficit in matches:
            leads = leads_of_team_0(run, match_id)
            assert deficit == {0: -min(leads), 1: max(leads), None: None}[winner]
    assert len({deficit for _, _, deficit in matches}) > 3


@pytest.mark.slow
def test_hands_that_were_only_dealt_have_bombs_without_fates(tmp_path):
    with analytics.open(simulator.deal("guandan", 40, tmp_path, level="7")) as run:
        assert set(run.views) == {"hands", "opening_hands", "dealt_bombs", "datasets", "tags", "sides"}
        [(bombs,)] = run.sql("select sum(natural_bombs) from hands").fetchall()
        assert run.sql("select count(*), count(fate) from dealt_bombs").fetchall() == [(bombs, 0)]
        strongest = "select distinct bomb_rank, bomb_rank_no from dealt_bombs order by 2 desc limit 2"
        assert run.sql(strongest).fetchall() == [("7", 15), ("A", 14)]
        assert run.sql("from opening_hands except select deal_id, seat, cards from hands").fetchall() == []


@pytest.mark.slow
def test_datasets_that_are_open_together_stay_apart(played, runs, tmp_path):
    other = tmp_path / "it's"
    simulator.simulate("guandan", matches=1, bots="greedy", rules={"a_failures": 3}, out=other)
    with analytics.open(played["guandan"], other) as both:
        assert both.sql("select dataset, seed, bots, a_failures, max_deals from datasets").fetchall() == [
            (played["guandan"].name, 7, "heuristic,greedy", 0, None),
            ("it's", 0, "greedy", 3, None),
        ]
        for view in ("matches", "opening_hands", "positions", "tricks", "bombs", "dealt_bombs"):
            query = f"select * exclude (dataset) from {view} where dataset <> 'it''s' order by all"
            assert both.sql(query).fetchall() == runs["guandan"].sql(f"from {view} order by all").fetchall()


@pytest.mark.parametrize("game", OPTIONS)
def test_a_query_that_asks_for_no_hand_reads_none(runs, game):
    def files_read(total):
        plan = runs[game].connection.sql(f"explain (format json) select {total} from positions").fetchall()
        return plan[0][1].count('"Function"')

    assert files_read("max(own_left + holder)") == 1 < files_read("max(hand)")
