"""Records that give one hand, or stop in mid-deal, against the engine that played them."""

import random

import pytest

import simulator
from simulator import InputError, State
from simulator.cards.notation import SEAT_NAMES
from simulator.guandan.referee.tribute import FINISH_ORDERS
from simulator.positions.refereed import decisions
from simulator.positions.written import last_deal
from tests.referee.scripts import hands

SEEN = ("seat", "stage", "turn", "hand", "moves", "history", "tributes", "cards_left", "points", "to_beat")
LOW = "S3 H3 C3 D3 S4 H4 C4 D4 S5 H5 C5 D5 S6 H6 C6 D6 S7 H7 C7 D7 S8 H8 C8 D8 S9 H9 SK"
OPTIONS = [{}, {"resist": "never"}, {"tribute_lead": "payers_partner"}, {"return_limit": "none"}]


def seen(view):
    return {name: getattr(view, name) for name in SEEN}


class Written:
    """A deal that the engine plays, as the lines of a record, with the view before each."""

    def __init__(self, game, seed, **opening):
        state, chance = State(game, seed=seed, **opening), random.Random(seed)
        self.hands, self.views, self.lines = state.hands, [], []
        tags = [f"[game {game}]", *(f"[rules {k}={v}]" for k, v in opening.get("rules", {}).items())]
        if game == "guandan":
            tags.append(f"[level {state.view.level}]")
        if order := opening.get("previous_order"):
            tags.append(f"[previous_order {' '.join(map(str, order))}]")
            tags += [] if state.stage == "tribute" else ["[tribute resisted]"]
        self.tags = " ".join(tags)
        while not state.over:
            view = state.view
            move = chance.choice(view.moves) if view.stage == "snow" else simulator.choose("greedy", view)
            self.views.append(view)
            verb = {"tribute": "pays", "return": "returns"}.get(view.stage, "")
            reading = f" = {move.kind} {move.rank}" if move.cards and not verb else ""
            self.lines.append(f"{SEAT_NAMES[view.seat]} {verb} {' '.join(move.cards) or move.kind}{reading}")
            state.step(move)

    def text(self, seats, stop=None):
        held = [f"{SEAT_NAMES[seat]} holds {' '.join(self.hands[seat])}" for seat in seats]
        return "\n".join([self.tags, *held, *self.lines[:stop]])

    def check_stop(self, stop):
        view = self.views[stop]
        found = simulator.position(self.text([view.seat], stop))
        assert seen(found) == seen(view)
        assert simulator.choose("greedy", found) == simulator.choose("greedy", view)
        assert len(simulator.sample_hands(found, 2)) == 2


def test_one_hand_gives_the_engines_view_around_every_kind_of_tribute():
    stages = set()
    for seed in range(40):
        order, rules = FINISH_ORDERS[seed % len(FINISH_ORDERS)], OPTIONS[seed % len(OPTIONS)]
        deal = Written("guandan", seed, previous_order=order, rules=rules)
        for stop in (*range(6), 30, len(deal.views) - 1):
            deal.check_stop(stop)
        stages.add(tuple(view.stage for view in deal.views[:2]))
    assert stages == {("play", "play"), ("tribute", "return"), ("tribute", "tribute")}


@pytest.mark.slow
def test_one_hand_gives_the_engines_view_at_snow():
    choosers = set()
    for seed in range(40):
        deal = Written("paoyao", seed)
        offers = [at for at, view in enumerate(deal.views) if view.stage == "snow"]
        for stop in (0, 9, *offers, len(deal.views) - 1):
            deal.check_stop(stop)
        choosers |= {deal.views[at].seat // 2 for at in offers}
    assert choosers == {0, 1}


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
@pytest.mark.parametrize("given", [[0], [1, 2, 3], [0, 1, 2, 3]])
def test_the_decisions_of_a_whole_deal(game, given):
    for seed in range(8):
        opening = {"previous_order": FINISH_ORDERS[2 * seed]} if game == "guandan" else {}
        deal = Written(game, seed, **opening)
        referee, _ = last_deal(deal.text(given))
        sure = {*given, *referee.out}
        sure = set(range(4)) if len(sure) >= 3 else sure
        found = list(decisions(referee))
        assert [seen(one.view) for one in found] == [seen(v) for v in deal.views if v.seat in sure]
        assert all(one.move == referee.steps[one.index].play for one in found)
        assert {one.state is not None for one in found} == {len(sure) == 4}
        assert found[0].state is None or found[0].state.hands == deal.hands


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("West SA / South SK", r"line 3, turn 1: South's SK does not beat SA.*\(G3\)"),
        ("West SA / South HR", "without holding it"),
        ("West S3 S3", "West cannot hold S3"),
        ("West SA / South pass", "East is to move, and the record does not give that hand"),
        ("[finish_order 0 2] West SA", "stops before the deal is over"),
        ("[previous_order 0 1 2] West pays SQ\nSouth returns S3\nWest SA", "held nothing higher"),
        ("[previous_order 0 1 2] West pays SQ\nSouth returns SK", "must return a 2 to 10"),
        ("[previous_order 1 0 3] [tribute resisted]\nEast HR", "payers held both big jokers"),
        ("[previous_order 1 2 3] South pays H9", "owes the highest rank held, K"),
        ("[previous_order 1 0 3] North S9 / West SA", "give the cards that were paid and returned"),
        ("West Z9", "line 3: unknown card"),
    ],
)
def test_what_one_hand_shows_to_be_wrong_is_refused(rest, reason):
    with pytest.raises(InputError, match=reason):
        simulator.position(f"[game guandan] [level 2]\nSouth holds {LOW}\n{rest}")


def test_the_deals_before_give_the_level_and_the_tribute(tmp_path):
    file = tmp_path / "昨晚.paipu"
    text = f"[match 1]\n[deal 1] [finish_order 0 1 2]\n[deal 2]\n南 手牌 {LOW}\n西 进贡 大王\n"
    file.write_bytes(f"[game 掼蛋]\n{text}".encode("gbk"))
    view = simulator.position(file, encoding="gbk")
    assert (view.stage, view.level, view.team_levels, view.hand[-1]) == ("return", "4", ("4", "2"), "HR")
    assert seen(simulator.position(text, game="guandan")) == seen(view)
    assert len(simulator.play_out(view, view.moves[:2], samples=3, bots="greedy", workers=1)) == 6


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (7, "path of a record"),
        ("missing.paipu", "cannot read"),
        ("[game guandan]", "holds no deal"),
        ("[game guandan] [finish_order 0 2]", "the deal is over"),
        (f"[game guandan]\n{hands()}", "say who leads"),
    ],
)
def test_what_is_no_position_is_refused(record, reason):
    with pytest.raises(InputError, match=reason):
        simulator.position(record)
