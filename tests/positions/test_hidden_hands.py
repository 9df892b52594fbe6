"""The sampler against exact enumeration: every way to share out the unseen cards, judged by the referee."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import simulator
from simulator import InputError, State
from simulator.bots.view import View
from simulator.cards import RANKS, from_masks, in_order, to_masks
from simulator.guandan.referee.tribute import Tribute
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.records import copied, new_record
from simulator.positions.hidden import drawn_hands
from simulator.referee.known_hands import KnownHands
from simulator.referee.written import Breach, Move


def ending(game, deal_id, unseen, **setting):
    """The last view of a deal in which at least `unseen` cards are hidden in more than one hand."""
    state = State(game, deal_id=deal_id, **setting)
    engine, public, scratch = state._game.engine, state._state["public"], new_record(SCRATCH)
    # The engine is stepped directly, since listing each turn's moves as cards would take most of the time.
    while not state.over:
        others = [left for seat, left in enumerate(public["left"].tolist()) if seat != state.seat and left]
        if sum(others) >= unseen and len(others) > 1:
            last = copied(public)
        move = engine.random(public, scratch)
        engine.step(state._state, move, *engine.cards_for(public, move, 0))
    return View(state._game, state._rules, last)


def counted(samples):
    """How often each way for the four hands comes among samples of their masks."""
    counts = Counter(map(bytes, samples))
    ways = {way: np.frombuffer(way, np.int64).reshape(4, 2).tolist() for way in counts}
    return Counter({tuple(from_masks(*masks) for masks in ways[way]): n for way, n in counts.items()})


def sharings(view):
    """Every way to give the unseen cards to the others. The two copies of a card count as different."""
    first, second, third = (seat for seat in range(4) if seat != view.seat)
    places = set(range(len(view.unseen)))
    for one in combinations(places, view.cards_left[first]):
        for two in combinations(places - set(one), view.cards_left[second]):
            shares = {first: one, second: two, third: places - set(one) - set(two)}
            hands = {seat: in_order(view.unseen[i] for i in share) for seat, share in shares.items()}
            yield tuple(hands.get(seat, view.hand) for seat in range(4))


def weight(view, hands, order, opening):
    """0 unless the referee, given the dealt hands that these imply, finds the tribute as it was."""
    dealt = [Counter(hand) for hand in hands]
    for turn in view.history:
        dealt[turn.seat].update(turn.play.cards)
    moves, share = [], 1
    for payer, receiver, paid, returned in view.tributes:
        moves += [
            Move("tribute", payer, (paid,), to=receiver),
            Move("return", receiver, (returned,), to=payer),
        ]
        for seat, got, gave in ((receiver, paid, returned), (payer, returned, paid)):
            played = any(got in turn.play.cards for turn in view.history if turn.seat == seat)
            if seat != view.seat and not played and not (seat == receiver and got == gave):
                # One particular copy is known to be there, so a hand with both is not twice as likely.
                share *= hands[seat].count(got) / view.unseen.count(got)
            dealt[seat][gave] += 1
            dealt[seat][got] -= 1
    if any(min(hand.values()) < 0 for hand in dealt):
        return 0
    try:
        known = KnownHands({seat: in_order(hand.elements()) for seat, hand in enumerate(dealt)})
        found = Tribute(order, known, view.level, view._rules)
        found.settle(moves, None, None, has_turns=True, may_stop=False)
    except Breach:
        return 0
    return share * ((found.kind, *found.leaders) == opening)


def assert_drawn_as(view, weights):
    drawn = counted(drawn_hands(view, 3000, 1))
    weights = {hands: weight for hands, weight in weights.items() if weight}
    assert set(drawn) <= set(weights)
    expected = [3000 * weight / sum(weights.values()) for weight in weights.values()]
    assert len(weights) == 1 or stats.chisquare([drawn[hands] for hands in weights], expected).pvalue > 1e-5


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_without_tribute_every_sharing_is_as_likely(game):
    views = [view for view in (ending(game, deal_id, 5) for deal_id in range(12)) if len(view.unseen) <= 8]
    assert len(views) > 2
    for view in views:
        assert_drawn_as(view, Counter(sharings(view)))


@pytest.mark.slow
@pytest.mark.parametrize("rules", [{}, {"tribute": False}, {"return_limit": "none", "resist": "never"}])
def test_the_sampler_agrees_with_what_the_tribute_shows(rules):
    narrowed = 0
    for deal_id, order in enumerate([[0, 2], [1, 0, 3], [2, 1, 3]] * 25):
        view = ending("guandan", deal_id, 5, previous_order=order, rules=rules)
        if len(view.unseen) > 7:
            continue
        owed = ("none", "single", "double", "resisted")[view._record["tribute"]]
        opening = owed, view.history[0].seat
        ways = Counter(sharings(view))
        weights = {hands: n * weight(view, hands, order, opening) for hands, n in ways.items()}
        narrowed += not all(weights.values())
        assert_drawn_as(view, weights)
    assert narrowed or not rules.get("tribute", True)


def opened(hands, order, *moves, **rules):
    state = State("guandan", hands=hands, level="2", previous_order=order, rules=rules)
    for move in moves:
        state.step(move)
    return state


def test_a_resistance_shows_where_the_big_jokers_are():
    view = opened(["", "HR", "", "HR"], [0, 2]).view
    jokers = Counter(tuple(hand.count("HR") for hand in hands) for hands in simulator.sample_hands(view, 500))
    assert set(jokers) == {(0, 2, 0, 0), (0, 1, 0, 1), (0, 0, 0, 2)}


def test_one_who_pays_a_big_joker_has_not_the_other():
    view = opened(["S3", "", "HR", "HR"], [0, 1, 2], "HR").view
    assert {hands[3].count("HR") for hands in simulator.sample_hands(view, 300)} == {0}


def test_a_high_return_shows_that_no_low_card_is_held():
    high = " ".join(suit + rank for rank in "QKA" for suit in "SHCD" for _ in range(2)) + " S2 S2 C2"
    view = opened([high, "HR", "", "HR"], [0, 1, 2], "HR", "SQ").view
    for hands in simulator.sample_hands(view, 200):
        assert "HR" in hands[0] and {card[1] for card in hands[0]} <= set("QKA2BR")


def test_where_no_cards_change_hands_the_lead_shows_the_higher_payer():
    state = opened(["HR HR", "SB", "", ""], [0, 2], tribute=False)
    state.step(state.legal_moves()[0])
    assert state.seat == 2
    for hands in simulator.sample_hands(state.view, 300):
        assert hands[1].count("HR") + hands[3].count("HR") < 2 and "HR" not in hands[3]


def test_more_samples_begin_with_the_same_ones():
    view = opened(["", "HR", "", ""], [0, 2], resist="never").view
    assert simulator.sample_hands(view, 500, seed=3)[:20] == simulator.sample_hands(view, 20, seed=3)
    assert Counter(map(tuple, simulator.sample_hands(view, 20, seed=3))) == counted(drawn_hands(view, 20, 3))
    assert simulator.sample_hands(view, seed=3) != simulator.sample_hands(view, seed=4)
    with pytest.raises(InputError, match="or less"):
        simulator.sample_hands(view, 10**9)


def test_odds_on_counts_weigh_the_hands_as_they_say():
    view = ending("paoyao", 1, 7)
    odds = np.random.default_rng(0).uniform(0.3, 3, (len(RANKS), 3, 9))
    weights = Counter()
    for hands in sharings(view):
        others = [[card[1] for card in hands[(view.seat + ahead) % 4]] for ahead in (1, 2, 3)]
        counts = [[ranks.count(rank) for ranks in others] for rank in RANKS]
        weights[hands] += np.take_along_axis(odds, np.array(counts)[..., None], -1).prod()
    drawn = counted(drawn_hands(view, 20_000, 1, odds))
    expected = np.array(list(weights.values())) * 20_000 / weights.total()
    assert stats.chisquare([drawn[hands] for hands in weights], expected).pvalue > 1e-4


def test_a_paid_card_is_not_counted_twice_beside_odds():
    views = (after_tribute(seed) for seed in range(200))
    view = next(v for v in views if v.unseen.count("HR") == 2 and [t.paid for t in v.tributes] == ["HR"])
    receiver = view.tributes[0].receiver

    def holds_both(odds):
        held_twice = drawn_hands(view, 20_000, 1, odds)[:, receiver, 1]
        return np.mean(held_twice & to_masks(["HR"])[0] != 0)

    # With even odds, the counts are those of a random deal that gives the receiver one or more.
    both, neither = 27 * 26 / (81 * 80), 54 * 53 / (81 * 80)
    assert holds_both(np.ones((len(RANKS), 3, 9))) == pytest.approx(both / (1 - neither), abs=0.01)
    assert holds_both(None) == pytest.approx(26 / 80, abs=0.01)


def after_tribute(seed):
    state = simulator.State("guandan", seed=seed, previous_order=[0, 1, 2])
    while state.stage != "play":
        state.step(simulator.choose("greedy", state.view))
    return state.view
