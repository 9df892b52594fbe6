"""Each reason is held against the cards, by the referee and by plain counting."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import analytics
import simulator
from analytics.coach.reasons import Reasons
from simulator import Play
from simulator.cards import PASS, SUITS, from_masks, to_masks
from simulator.cards.notation import SEAT_NAMES
from simulator.kernels.words import counts_of
from simulator.positions.hidden import drawn_hands

HAND = "S2 H2 D3 C3 D4 S5 H5 S6 C6 D6 S7 H8 C8 S9 D9 ST HT CT DT SJ HQ CQ SK DK SA CA SB"
ROWS_OF_FIVE = ["A23456789TJQKA"[start : start + 5] for start in range(10)]


class Facts:
    """What is so of one move in a state, worked out without the coach."""

    def __init__(self, state, move, samples):
        self.view, self.move, self.samples = state.view, move, samples
        self.referee = self.view._game.combinations
        self.rest = list((Counter(self.view.hand) - Counter(move.cards)).elements())
        self.is_bomb = move.kind in self.referee.BOMBS
        self.wilds = move.cards.count(self.view.wild)
        self.goes_out = not self.rest
        self.asked = self._seats_asked(state)

    def _seats_asked(self, state):
        """Those who get a turn in this trick if everybody passes after the move."""
        state, asked = state.copy(), []
        state.step(self.move)
        while state.stage == "play" and state.view.holder is not None:
            asked.append(state.seat)
            state.step(PASS)
        return asked

    def ranks(self, cards):
        return Counter(card[1] for card in cards if card != self.view.wild)

    def value(self, card):
        return self.referee.rank_value(card[1], self.view.level)

    def beats(self, other):
        return self.referee.beats(self.move, other, self.view.level)

    def breaks_a_bomb(self):
        size, left = self.view._game.hand_counter.BOMB_SIZE, self.ranks(self.rest)
        return any(
            left[rank] < size <= held and self.ranks(self.move.cards)[rank] < size
            for rank, held in self.ranks(self.view.hand).items()
            if rank not in "BR"
        )

    def flushes(self, cards):
        naturals = set(cards) - {self.view.wild}
        return {(suit, row) for suit in SUITS for row in ROWS_OF_FIVE if {suit + r for r in row} <= naturals}

    def has_a_yao(self, cards):
        return self.ranks(cards)["4"] >= 2 and self.ranks(cards)["A"] >= 1

    def has_a_bomb_of_jokers(self, cards):
        return self.ranks(cards)["B"] + self.ranks(cards)["R"] >= (4 if self.view.game == "guandan" else 2)

    def a_wild_completes_a_bomb(self):
        naturals = set(self.rest) - {self.view.wild}
        wilds = self.rest.count(self.view.wild)
        gaps = [len({suit + rank for rank in row} - naturals) for suit in SUITS for row in ROWS_OF_FIVE]
        gaps += [4 - held for rank, held in self.ranks(self.rest).items() if rank not in "BR"]
        return wilds > 0 and min(gaps) <= wilds

    def low_singles(self):
        ranks = self.ranks(self.rest)
        rows = ROWS_OF_FIVE if self.view.game == "guandan" else ["456789TJQKA"[i : i + 3] for i in range(9)]
        in_a_row = {rank for row in rows if set(row) <= set(ranks) for rank in row}
        return sum(ranks[rank] == 1 and rank not in in_a_row and self.value("S" + rank) < 7 for rank in ranks)

    def fewest_plays(self):
        return simulator.fewest_plays(self.view.game, self.rest, self.view.level, self.view.rules)

    def share(self, seats, fits):
        to_beat = self.move if self.move.cards else self.view.to_beat

        def has_one(hand):
            return any(map(fits, self.referee.legal_plays(hand, to_beat, self.view.level, self.view._rules)))

        hits = [any(has_one(hands[seat]) for seat in seats if seat in self.asked) for hands in self.samples]
        return sum(hits) / len(hits)

    def share_out(self, seat):
        return self.share([seat], lambda play: play.size == self.view.cards_left[seat])

    def share_following(self, seats):
        return self.share(seats, lambda play: play.kind not in self.referee.BOMBS)


def is_true(reason, made, advised):
    """A reason that is not listed here fails the test."""
    view, move = made.view, made.move
    opponents = [view.seat ^ 1, view.seat ^ 3]
    seat = SEAT_NAMES.index(reason.values["seat"]) if "seat" in reason.values else None
    passes_opponent = move == PASS and view.holder in opponents
    payer = next((tribute.payer for tribute in view.tributes if tribute.receiver == view.seat), None)
    return {
        "misses going out": lambda: advised.goes_out and not made.goes_out,
        "may let {seat} go out": lambda: seat in opponents and made.share_out(seat) > advised.share_out(seat),
        "misses a chance to let the partner go out": lambda: (
            advised.share_out(view.partner) > made.share_out(view.partner) == 0
        ),
        "breaks a bomb": made.breaks_a_bomb,
        "breaks a straight flush": lambda: (
            view.game == "guandan" and made.flushes(view.hand) > made.flushes(made.rest)
        ),
        "breaks a yao": lambda: made.has_a_yao(view.hand) and not made.has_a_yao(made.rest),
        "splits the jokers": lambda: (
            made.has_a_bomb_of_jokers(view.hand) and not made.has_a_bomb_of_jokers(made.rest)
        ),
        "leaves no bomb for a wild to complete": lambda: (
            view.wild in made.rest
            and advised.a_wild_completes_a_bomb()
            and not made.a_wild_completes_a_bomb()
        ),
        "misses a chance to shed cards": lambda: move == PASS and advised.move.cards,
        "leaves it to the partner to answer": lambda: passes_opponent and view.partner in made.asked,
        "leaves {n} points to the opponents": lambda: (
            passes_opponent and view.partner not in made.asked and view.trick_points == reason.values["n"]
        ),
        "lets the opponents keep the lead": lambda: (
            passes_opponent and view.partner not in made.asked and view.cards_left[view.holder]
        ),
        "lets {seat}'s last play stand": lambda: (
            move == PASS and seat == view.holder and not view.cards_left[seat]
        ),
        "beats the partner's play": lambda: (
            move.cards and view.holder == view.partner and advised.move == PASS
        ),
        "spends a bomb": lambda: made.is_bomb and not advised.is_bomb,
        "spends a wild": lambda: made.wilds > advised.wilds,
        "leaves a low single": lambda: made.low_singles() == 1 > advised.low_singles(),
        "leaves {n} low singles": lambda: made.low_singles() == reason.values["n"] > advised.low_singles(),
        "leaves more plays": lambda: made.fewest_plays() > advised.fewest_plays(),
        "spends higher cards than needed": lambda: made.beats(advised.move),
        "is easier to beat": lambda: advised.beats(move) and made.share(opponents, lambda play: True) > 0,
        "spends high cards": lambda: (
            max(map(made.value, move.cards))
            >= made.value("HR") - 4
            > max(map(made.value, advised.move.cards), default=0)
        ),
        "runs into a bomb that {seat} probably holds": lambda: (
            seat in opponents and made.share([seat], lambda play: play.kind in made.referee.BOMBS) > 0.5
        ),
        "is easier for the opponents to follow": lambda: (
            made.share_following(opponents) > advised.share_following(opponents)
        ),
        "is harder for the partner to follow": lambda: (
            made.share_following([view.partner]) < advised.share_following([view.partner])
        ),
        "sheds fewer cards": lambda: move.size < advised.move.size,
        "gives the partner a lower card": lambda: (
            payer == view.partner and made.value(move.cards[0]) < made.value(advised.move.cards[0])
        ),
        "gives an opponent a higher card": lambda: (
            payer in opponents and made.value(move.cards[0]) > made.value(advised.move.cards[0])
        ),
        "the losers escape too often": lambda: move.kind == "snow",
        "gives up the chance of snow": lambda: move.kind == "decline",
    }[reason.template]()


def check_reasons(game, rules, seeds):
    """Compare two random moves at every decision. Returns the count of comparisons, and of each reason."""
    comparisons, counts = 0, Counter()
    for seed in seeds:
        chooser = random.Random(seed)
        opening = {"level": "2579TKA"[seed % 7], "previous_order": [[0, 1, 2], [0, 1, 3]][seed % 2]}
        state = simulator.State(game, seed=seed, rules=rules, **(opening if game == "guandan" else {}))
        while not state.over:
            view = state.view
            if len(view.moves) > 1:
                hands = drawn_hands(view, 3, seed)
                samples = [[from_masks(*masks) for masks in sample] for sample in hands.tolist()]
                pair = [Facts(state, move, samples) for move in chooser.sample(view.moves, 2)]
                reasons = Reasons(view, hands)
                for made, advised in (pair, pair[::-1]):
                    comparisons += 1
                    for reason in reasons.all_against(made.move, advised.move):
                        assert is_true(reason, made, advised), (reason, view, made.move, advised.move)
                        counts[reason.template] += 1
            state.step(simulator.choose("heuristic", view))
    return comparisons, counts


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_every_reason_is_true_of_the_cards(game):
    comparisons, counts = check_reasons(game, None, range(1))
    assert comparisons > 40 and len(counts) > 10


@pytest.mark.slow
def test_every_reason_is_true_over_thousands_of_moves():
    results = [
        check_reasons("guandan", None, range(1, 13)),
        check_reasons("guandan", {"after_out": "partner", "wilds": False}, range(13, 16)),
        check_reasons("paoyao", None, range(1, 9)),
        check_reasons("paoyao", {"pass_locks_out": True, "lead_after_out": "next"}, range(9, 13)),
    ]
    assert sum(comparisons for comparisons, _ in results) > 2000
    assert len(sum((counts for _, counts in results), Counter())) >= 27


def reasons_against(game, hand, played, advised):
    """For South's lead. The rest of the hand is drawn."""
    level = "2" if game == "guandan" else None
    view = simulator.State(game, hands=[hand, "", "", ""], level=level, leader=0).view
    played, advised = (simulator.readings(game, cards, level)[-1] for cards in (played, advised))
    return list(Reasons(view).all_against(played, advised))


@pytest.mark.parametrize(
    ("played", "advised", "reason"),
    [
        ("ST", "SJ", "breaks a bomb"),
        ("ST HT CT DT", "SJ", "spends a bomb"),
        ("H2 SJ", "S9 D9", "spends a wild"),
        ("SB", "SJ", "spends higher cards than needed"),
    ],
)
def test_a_fault_is_named_as_a_player_would(played, advised, reason):
    assert reason in reasons_against("guandan", HAND, played, advised)
    assert reason not in reasons_against("guandan", HAND, advised, played)


@pytest.mark.parametrize(
    ("played", "broken"),
    [
        ("S5", ["breaks a straight flush"]),
        ("S3", []),  # The flush from 4 remains.
        ("S6", []),  # So does the other ♠6.
        ("CK", []),  # Four kings remain.
        ("CK DK", ["breaks a bomb"]),
        ("CQ", []),  # Three queens and a wild are no bomb yet.
        ("D9", []),  # Nor are four diamonds in a row.
    ],
)
def test_only_a_bomb_that_lies_in_the_hand_can_be_broken(played, broken):
    hand = "S3 S4 S5 S6 S6 S7 S8 SK CK CK DK HK CQ HQ HQ D8 D9 DT DJ H2 C3 C4 H5 H7 HA CA SB"
    assert [why for why in reasons_against("guandan", hand, played, "SB") if "breaks" in why] == broken


def test_a_lead_that_the_partner_cannot_go_out_on_and_a_bomb_awaits():
    """East has a pair left, and North a bomb and a straight. West should lead a pair."""
    state = simulator.State("guandan", level="A", leader=3)
    hands = ["DK", "C7 D7", "H8 C8 C8 D8 S9 ST DJ DQ HK", "S2 H2 C3 D3 S4 H4 S6 H6 C6"]
    masks = [to_masks(hand.split()) for hand in hands]
    public = state._state["public"]
    public["left"] = [len(hand.split()) for hand in hands]
    public["once"], public["twice"] = masks[3]
    public["counts"] = counts_of(*masks[3])
    tube, pair = Play("tube", "2", tuple(hands[3].split()[:6])), Play("pair", "6", ("S6", "H6"))
    assert Reasons(state.view, np.array([masks])).against(tube, pair) == [
        "misses a chance to let the partner go out",
        "runs into a bomb that North probably holds",
    ]


def test_a_sure_win_that_does_not_pass_a_is_said_to_pass_less_often():
    moves = analytics.advise(Path(__file__).with_name("records") / "own-A.paipu", samples=300)["moves"]
    assert moves.set_index("cards").loc["HR", "reasons"].startswith("passes A less often")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_no_move_that_is_clearly_worse_lacks_a_reason(game):
    state, worse = simulator.State(game, seed=8), []
    while not state.over:
        if state.view.turn % 9 == 0:
            worse += analytics.advise(state.view, samples=30)["moves"].query("is_worse")["reasons"].tolist()
        state.step(simulator.choose("heuristic", state.view))
    assert worse and all(worse)
