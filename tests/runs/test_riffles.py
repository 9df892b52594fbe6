"""The options `riffles` and `deal_packet`."""

import random
from collections import Counter

import numpy as np
import pytest

import analytics
import simulator
from analytics.exact import counting
from simulator import InputError
from tests.support import all_rows, assert_same_rows, guandan_is_slow

BOMB_SIZES = {"guandan": 4, "paoyao": 3}
LAZY = {"riffles": 1, "deal_packet": 3}


def played(game, out, matches, rules, **options):
    options = {"bots": "greedy", "progress": False} | options
    return simulator.simulate(game, matches=matches, rules=rules, out=out, **options)


def piles_and_hands(location):
    """For each deal but a match's first, the pile that the deal before left, and the four hands that it was dealt."""
    with analytics.open(location) as run:

        def cards_by_deal(view, order):
            query = (
                f"select deal_id, list(cards order by {order}) from {view} where cards is not null group by 1"
            )
            return {deal: [each.split() for each in cards] for deal, cards in run.sql(query).fetchall()}

        dealt = cards_by_deal("hands", "seat")
        opening = cards_by_deal("opening_hands", "seat")
        plays = cards_by_deal("plays", "turn")
        movers = dict(
            run.sql(
                "select deal_id, list(seat order by turn) from plays where n_cards > 0 group by 1"
            ).fetchall()
        )
    for deal in sorted(dealt):
        if deal + 1 in dealt:
            pile = []
            for seat, cards in zip(movers[deal], plays[deal], strict=True):
                pile += cards
                for card in cards:
                    opening[deal][seat].remove(card)
            yield [*pile, *(card for hand in opening[deal] for card in hand)], dealt[deal + 1]


def riffled(pack, rng):
    """Part the pack at a binomial place, and drop from each half in proportion to what is left of it."""
    place = sum(rng.random() < 0.5 for _ in pack)
    left, right, merged = pack[:place], pack[place:], []
    while left or right:
        half = left if rng.random() < len(left) / (len(left) + len(right)) else right
        merged.append(half.pop(0))
    return merged


def drawn(pack, cut, packet):
    pack = pack[cut:] + pack[:cut]
    packets = [pack[start : start + packet] for start in range(0, len(pack), packet)]
    return [[card for cards in packets[seat::4] for card in cards] for seat in range(4)]


def measures(game, pile, hands):
    """A deal's bombs, its ranks that a hand lacks, and how often neighbours in the pile can be in one hand."""
    counts = [
        count
        for hand in hands
        for rank, count in Counter(card[1] for card in hand).items()
        if rank not in "BR"
    ]
    sets = [set(hand) for hand in hands]
    together = [
        sum({*pair} <= hand for pair in zip(pile, pile[gap:], strict=False) for hand in sets)
        for gap in (1, 2, 4)
    ]
    return [sum(count >= BOMB_SIZES[game] for count in counts), 52 - len(counts), *together]


@guandan_is_slow
@pytest.mark.parametrize("packet", [1, 3, 9, 27])
def test_without_a_riffle_the_hands_are_a_cut_of_the_last_deals_pile(game, packet, tmp_path):
    cuts = set()
    for pile, hands in piles_and_hands(played(game, tmp_path, 1, {"riffles": 0, "deal_packet": packet})):
        wanted = [sorted(hand) for hand in hands]
        fitting = [cut for cut in range(108) if [sorted(hand) for hand in drawn(pile, cut, packet)] == wanted]
        assert fitting
        cuts.add(fitting[0])
    assert len(cuts) > 1


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
@pytest.mark.parametrize(("riffles", "packet"), [(1, 1), (1, 3), (2, 9), (3, 27)])
def test_few_riffles_agree_with_a_plain_shuffle(game, riffles, packet, tmp_path):
    rng = random.Random(1)
    differences = []
    for pile, hands in piles_and_hands(
        played(game, tmp_path, 150, {"riffles": riffles, "deal_packet": packet})
    ):
        pack = pile
        for _ in range(riffles):
            pack = riffled(pack, rng)
        plain = drawn(pack, rng.randrange(108), packet)
        differences.append(np.subtract(measures(game, pile, hands), measures(game, pile, plain)))
    errors = np.std(differences, axis=0) / np.sqrt(len(differences))
    assert np.all(np.abs(np.mean(differences, axis=0)) < 3.5 * errors)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
@pytest.mark.parametrize("packet", [1, 27])
def test_twenty_riffles_agree_with_the_exact_odds(game, packet, tmp_path):
    run = played(game, tmp_path, 4000, {"riffles": 20, "deal_packet": packet}, plays=False)
    chances = counting.number_of_bombs(BOMB_SIZES[game])
    exact = {f"natural_bombs = {bombs}": chances[bombs] for bombs in range(7) if chances[bombs] > 0.005}
    exact |= {
        "natural_bombs": counting.mean_ranks_held(BOMB_SIZES[game]),
        "big_jokers = 2": 27 * 26 / (108 * 107),
    }
    exact |= {f"if(seat = {seat}, big_jokers + small_jokers, null)": 1 for seat in range(4)}
    found = analytics.estimate(
        run, f"select deal_id, {', '.join(exact)} from hands where deal_id % 10000 > 0"
    )
    errors = (found["high"] - found["low"]) / 3.92
    assert np.all(np.abs(found["estimate"] - [*map(float, exact.values())]) < 3.5 * errors)


def test_a_first_deal_and_a_perfect_shuffle_keep_the_seeds_cards(tmp_path):
    usual = played("paoyao", tmp_path / "usual", 2, None)
    assert_same_rows(usual, played("paoyao", tmp_path / "threes", 2, {"deal_packet": 3}))
    usual_hands = all_rows(usual)["hands"].to_pylist()
    lazy_hands = all_rows(played("paoyao", tmp_path / "lazy", 2, LAZY))["hands"].to_pylist()
    assert {row["deal_id"] for row in lazy_hands if row in usual_hands} == {0, 10_000}


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_rows_depend_on_neither_workers_nor_resuming_nor_who_steps_the_engine(game, tmp_path):
    whole = played(game, tmp_path / "whole", 5, LAZY, workers=1)
    played(game, tmp_path / "parts", 2, LAZY, workers=2)
    assert_same_rows(whole, played(game, tmp_path / "parts", 5, LAZY, workers=2))
    stepped = played(game, tmp_path / "stepped", 1, LAZY, bots=lambda view: simulator.choose("greedy", view))
    hands = all_rows(stepped)["hands"]
    ranks = ["deal_id", "seat", "rank_counts"]
    assert hands.select(ranks).equals(all_rows(whole)["hands"].select(ranks)[: hands.num_rows])


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_stored_deals_are_verified_replayed_and_exported(game, tmp_path):
    run = played(game, tmp_path / "run", 60, LAZY)
    assert analytics.verify(run).faults == []
    assert analytics.verify(played(game, tmp_path / "bare", 60, LAZY, plays=False)).faults == []
    first = all_rows(run)
    analytics.replay(run, plays=True, out=tmp_path / "again")
    assert all_rows(tmp_path / "again")["plays"].equals(first["plays"])
    with analytics.open(run) as opened:
        hands = opened.sql("select cards from opening_hands where deal_id = 2 order by seat").fetchall()
        assert [(" ".join(hand),) for hand in opened.state(2, 0).hands] == hands

    analytics.export(run, tmp_path / "run.paipu")
    simulator.import_records([tmp_path / "run.paipu"], out=tmp_path / "imported")
    assert all_rows(tmp_path / "imported")["hands"].equals(first["hands"])
    for location in (run, tmp_path / "imported"):
        study = analytics.study("bombs", location)
        assert [name for name, table in study.items() if "exact" in table] == []
        assert any("riffled by hand" in note for note in study.notes)


def test_riffles_are_refused_where_they_cannot_apply(tmp_path):
    out = tmp_path / "out"
    run = played("paoyao", tmp_path / "run", 1, LAZY)
    for call, message in [
        (lambda: simulator.deal("guandan", 5, out, rules=LAZY), "an independent deal has none"),
        (
            lambda: simulator.simulate("paoyao", deals=5, out=out, rules={"riffles": 0}),
            "an independent deal has none",
        ),
        (lambda: simulator.env("paoyao", rules=LAZY), "an independent deal has none"),
        (
            lambda: analytics.train("paoyao", out=tmp_path / "model.npz", rules=LAZY),
            "an independent deal has none",
        ),
        (lambda: played("paoyao", out, 1, LAZY, hold={0: "SA"}), "leave out hold or riffles"),
        (
            lambda: analytics.arena("paoyao", ["greedy", "random"], pairs=2, matches=True, rules=LAZY),
            "both sides",
        ),
        (lambda: analytics.replay(run, rules={"riffles": 7}), "already dealt"),
        (lambda: played("paoyao", out, 1, {"riffles": -1}), "from 0 to 100"),
        (lambda: played("paoyao", out, 1, {"deal_packet": 2}), "deal_packet"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    assert not out.exists()
