"""`run.state` gives the position that the views, the referee and the bots of the run all saw."""

import pickle
from collections import Counter
from contextlib import ExitStack

import numpy as np
import pytest

import analytics
import simulator
from analytics.records.stored import opened
from simulator import InputError, Play
from simulator.language import speaking
from simulator.referee.match import deal_referee
from tests.support import ROOT

GAMES = ("guandan", "paoyao")
RULES = {"guandan": {"max_deals": 6}, "paoyao": {"deals_per_match": 3}}
FIXTURES = ROOT / "tests/fixtures/format-1"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Open datasets, by game and by how they were made."""
    folder = tmp_path_factory.mktemp("states")
    made = {}
    for game in GAMES:
        bots = "heuristic,random,greedy,heuristic"
        matches = simulator.simulate(game, matches=2, bots=bots, rules=RULES[game], seed=5, out=folder / game)
        made[game, "matches"] = matches
        made[game, "replayed"] = folder / f"{game}-replayed"
        analytics.replay(matches, bots="greedy", plays=True, out=made[game, "replayed"]).close()
        analytics.export(matches, folder / f"{game}.paipu")
        made[game, "imported"] = folder / f"{game}-imported"
        simulator.import_records([folder / f"{game}.paipu"], made[game, "imported"])
        made[game, "released"] = FIXTURES / game
    with ExitStack() as exits:
        yield {key: exits.enter_context(analytics.open(location)) for key, location in made.items()}


def rows(run, query):
    return run.sql(query).to_arrow_table().to_pylist()


def as_play(row):
    return Play(row["kind"], row["play_rank"], tuple((row["cards"] or "").split()))


def assert_fits_the_views(run, deal, turn):
    """Hands, history, tribute and levels are worked out here from the rows alone."""
    where = f"where deal_id = {deal['deal_id']}"
    hands = [Counter(row["cards"].split()) for row in rows(run, f"from hands {where} order by seat")]
    tributes = rows(run, f"from tributes {where}") if run.game == "guandan" else []
    for debt in tributes:
        hands[debt["payer"]].update({debt["paid"]: -1})
        hands[debt["receiver"]].update({debt["paid"]: 1})
        hands[debt["receiver"]].update({debt["returned"]: -1})
        hands[debt["payer"]].update({debt["returned"]: 1})
    plays = rows(run, f"from plays {where} order by turn")
    for row in plays[:turn]:
        hands[row["seat"]].subtract(as_play(row).cards)

    state = run.state(deal["deal_id"], turn)
    view = state.view
    assert (state.stage, state.seat, view.turn) == ("play", plays[turn]["seat"], turn)
    assert [Counter(hand) for hand in state.hands] == hands
    assert view.history == [(row["seat"], as_play(row), row["trick"]) for row in plays[:turn]]
    assert sorted(view.tributes) == sorted(
        (t["payer"], t["receiver"], t["paid"], t["returned"]) for t in tributes
    )
    if run.game == "guandan":
        assert view.level == deal["level"]
        assert view.team_levels == tuple(deal[f"level_before_{team}"] or deal["level"] for team in (0, 1))
    return state, plays[turn:]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["matches", "replayed", "imported", "released"])
@pytest.mark.parametrize("game", GAMES)
def test_a_state_fits_the_views_and_its_later_turns_give_the_stored_result(runs, game, kind):
    run = runs[game, kind]
    deals = rows(run, "from deals order by deal_id")
    chance = np.random.default_rng(0)
    assert_fits_the_views(run, deals[-1], 0)
    assert_fits_the_views(run, deals[-1], deals[-1]["turns"] - 1)
    for deal in deals[:: max(len(deals) // 3, 1)]:
        state, later = assert_fits_the_views(run, deal, chance.integers(deal["turns"]))
        for row in later:
            if state.stage == "snow":
                state.step("snow")
            state.step(as_play(row))
        while state.stage == "snow":
            state.step("decline" if deal["snow"] == "declined" else "snow")
        assert (state.winner, state.score) == (deal["winner"], deal[run.source.game.score_column])


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_a_state_has_the_referees_hands_and_legal_moves(runs, game):
    run = runs[game, "matches"]
    with opened(run) as stored:
        deal = stored.one_deal(10_001)
        for turn in range(1, deal.deal["turns"], 9):
            record = stored.record(deal, None)
            record.moves = [move for move in record.moves if move.turn is None or move.turn < turn]
            record.facts = {
                name: deal.deal[name] for name in ("level", "previous_order") if name in deal.deal
            }
            record.may_be_partial = True
            referee = deal_referee(record, stored.rules)
            referee.run()
            state = run.state(deal.deal_id, turn)
            view = state.view
            assert [Counter(hand) for hand in state.hands] == [+referee.hands.held[seat] for seat in range(4)]
            legal = stored.game.combinations.legal_plays(view.hand, view.to_beat, view.level, stored.rules)
            assert {(play.kind, play.rank) for play in view.moves if play.cards} == {
                (play.kind, play.rank) for play in legal if play.cards
            }


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_a_state_shows_just_what_the_bot_was_shown_its_random_numbers_too(game, tmp_path):
    shown = {}

    def bot(view):
        if view.stage == "play":
            shown[view.turn] = view  # The match's last deal overwrites the others.
        return view.rng.choice(view.moves)

    with analytics.open(
        simulator.simulate(game, matches=1, bots=bot, rules=RULES[game], seed=2, out=tmp_path)
    ) as run:
        [deal] = rows(run, "from deals order by deal_id desc limit 1")
        for turn in range(0, deal["turns"], 17):
            view, seen = run.state(deal["deal_id"], turn).view, shown[turn]
            assert (view.moves, view.unseen, view.points) == (seen.moves, seen.unseen, seen.points)
            assert view._record["luck"] == seen._record["luck"]


@pytest.mark.parametrize("game", GAMES)
def test_a_state_leads_on_to_explain_play_out_and_advice_in_its_match(runs, game):
    run = runs[game, "matches"]
    [deal] = rows(run, "from deals where match_id = 1 order by deal_id desc limit 1")
    [row] = rows(
        run, f"from plays where deal_id = {deal['deal_id']} and seat = 0 and cards is not null limit 1"
    )
    state = pickle.loads(pickle.dumps(run.state(deal["deal_id"], row["turn"])))
    assert [earlier["deal_no"] for earlier in state.view._standing.earlier] == list(range(deal["deal_no"]))
    [chosen] = simulator.explain(state.view).query("chosen").to_dict("records")
    assert chosen["cards"] == row["cards"]
    assert len(simulator.play_out(state, as_play(row), samples=3)) == 3
    advised = analytics.advise(state.view, samples=8)["moves"]
    assert set(advised["kind"]) <= {move.kind for move in state.legal_moves()} and len(advised) > 0


def imported(tmp_path, text):
    (tmp_path / "deal.paipu").write_text(text, encoding="utf-8")
    simulator.import_records([tmp_path / "deal.paipu"], tmp_path / "run")
    return analytics.open(tmp_path / "run")


def written(state, turns):
    """A record of a deal that gives its hands, its tribute and some turns, but not the deal before."""
    seats = ["South", "East", "North", "West"]
    lines = ["[game guandan]", f"[level {state.view.level}]"]
    lines += [f"{seat} holds {' '.join(hand)}" for seat, hand in zip(seats, state.hands, strict=True)]
    while state.view.turn < turns:
        move = simulator.choose("greedy", state.view)
        verb = {"tribute": "pays ", "return": "returns "}.get(state.stage, "")
        lines.append(f"{seats[state.seat]} {verb}{' '.join(move.cards) or 'pass'}")
        state.step(move)
    return "\n".join(lines)


@pytest.mark.slow
@pytest.mark.parametrize("previous_order", [[1, 0, 2], [1, 0, 3], [1, 3]])
def test_a_tribute_is_staged_though_the_unfinished_record_gives_no_finish_order(previous_order, tmp_path):
    def start():
        return simulator.State(
            "guandan", level="5", hands=["", "HR HR", "", ""], previous_order=previous_order
        )

    expected = start()
    written(expected, 5)
    with imported(tmp_path, written(start(), 6)) as run:
        [deal] = rows(run, "from deals")
        state, _ = assert_fits_the_views(run, deal, 5)
    assert state.view.tributes and (state.hands, state.view.tributes) == (
        expected.hands,
        expected.view.tributes,
    )


def test_unknown_hands_are_named_in_both_languages(tmp_path):
    text = "[game paoyao]\nSouth holds 444 555 66 77 88 99 TT JJ QQ KK AA 222\nWest 66\nSouth 77"
    with imported(tmp_path, text) as run:
        with pytest.raises(InputError, match=r"needs all four hands.* lacks those of East, North, West"):
            run.state(0, 1)
        with speaking("zh"), pytest.raises(InputError, match="缺少东家"):
            run.state(0, 1)


@pytest.mark.parametrize(
    ("deal_id", "turn", "cause"),
    [
        (7_000, 0, "has no deal 7000"),
        (0, 1000, r"deal 0 has no turn 1000; its turns are 0 to \d+"),
        (0, -1, "the turn must be 0 or more"),
        ("0 or true", 0, "the id of the deal must be a whole number"),
        (0, None, "the turn must be a whole number"),
    ],
)
def test_a_turn_that_is_not_stored_is_refused(runs, deal_id, turn, cause):
    with pytest.raises(InputError, match=cause):
        runs["paoyao", "matches"].state(deal_id, turn)


def test_datasets_without_turns_and_several_together_are_refused(runs, tmp_path):
    with (
        analytics.open(simulator.simulate("paoyao", deals=1, plays=False, out=tmp_path)) as run,
        pytest.raises(InputError, match="keeps no turns"),
    ):
        run.state(0, 0)
    both = [runs["paoyao", kind].source.location for kind in ("matches", "replayed")]
    with analytics.open(both) as run, pytest.raises(InputError, match="one at a time"):
        run.state(0, 0)
