"""The macros against the referee."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analytics
import simulator
from simulator.cards import DECK, PLAIN_RANKS, RANKS, SUITS, in_order
from simulator.games import GUANDAN, PAOYAO

SEEDED = settings(max_examples=3, derandomize=True, deadline=None, database=None, phases=["generate"])


def close_hands(chance, count=250):
    """(cards, level) from a few neighbouring ranks and suits, so that many just hold a play or just lack it."""
    hands = []
    for _ in range(count):
        start = chance.randrange(len(PLAIN_RANKS))
        ranks = (PLAIN_RANKS * 2)[start : start + chance.randint(1, 6)]
        level = chance.choice(ranks + chance.choice(PLAIN_RANKS))
        cards = {suit + rank for suit in chance.sample(SUITS, chance.randint(1, 4)) for rank in ranks}
        cards |= set(chance.choice([[], ["H" + level], ["H" + level, "SB", "HR"], ["SB", "HR"]]))
        pack = sorted(cards) * 2
        hands.append((in_order(chance.sample(pack, chance.randint(0, min(len(pack), 9)))), level))
    return hands


def evaluated(run, expressions, hands):
    rows = "select unnest(?) as cards, unnest(?) as level"
    texts = [" ".join(cards) for cards, _ in hands]
    levels = [level for _, level in hands]
    return run.sql(f"select {', '.join(expressions)} from ({rows})", [texts, levels]).fetchall()


def assert_can_play_agrees(run, game, rules, hands):
    kinds = [kind for kind in game.kinds if kind != "pass"]
    with_level = ", level" if game is GUANDAN else ""
    found = evaluated(run, [f"can_play(cards, '{kind}'{with_level})" for kind in [*kinds, "ladder"]], hands)
    seen = set()
    for (cards, level), row in zip(hands, found, strict=True):
        plays = game.combinations.legal_plays(cards, None, level if game is GUANDAN else None, rules)
        held = {play.kind for play in plays}
        expected = (*(kind in held for kind in kinds), bool(held & set(game.combinations.BOMBS)))
        assert row == expected, (cards, level)
        seen |= held
    assert len(seen) >= len(kinds) - 2


@pytest.mark.slow
@pytest.mark.parametrize("game", [GUANDAN, PAOYAO], ids=lambda game: game.name)
@SEEDED
@given(chance=st.randoms(use_true_random=True))
def test_can_play_agrees_with_the_referee(runs, game, chance):
    assert_can_play_agrees(runs[game.name], game, game.rules(), close_hands(chance))


@pytest.mark.slow
@settings(SEEDED, max_examples=1)
@given(chance=st.randoms(use_true_random=True))
def test_without_the_option_no_card_is_wild(tmp_path_factory, chance):
    folder = simulator.deal("guandan", 1, tmp_path_factory.mktemp("plain"), rules={"wilds": False})
    with analytics.open(folder) as run:
        assert_can_play_agrees(run, GUANDAN, GUANDAN.rules(wilds=False), close_hands(chance))
        assert run.sql("select wild_count('H2 H2', '2')").fetchall() == [(0,)]


@pytest.mark.parametrize(
    ("cards", "kind", "level", "expected"),
    [
        ("S3 S4 S5 S6 S7", "straight", "2", False),
        ("S3 S4 S5 S6 S7 D7", "straight", "2", True),
        ("H2 S3 S4 S5 S6", "straight", "2", True),
        ("S2 H3 S4 S5 SA", "straight", "5", True),
        ("S2 H3 S4 SK SA", "straight", "9", False),
        ("H3 H4 H5 H6 H7", "straight_flush", "5", True),
        ("H9 H9 S4 S4 D4", "full_house", "9", True),
        ("H9 S4 S4 SB SB", "full_house", "9", True),
        ("H9 S4 S4 D4 HR", "full_house", "9", False),
        ("H9 SB", "pair", "9", False),
        ("H9 H9 SB SB", "four_jokers", "9", False),
        ("SB SB HR HR", "four jokers", "9", True),
        ("HT HT S3 D3 S4 D4", "三连对", 10, True),
        ("S3 D3", "PAIR", None, None),
        (None, "tube", "2", None),
    ],
)
def test_close_cases_of_guandan(runs, cards, kind, level, expected):
    query = "select can_play(?::varchar, ?, ?::varchar)"
    assert runs["guandan"].sql(query, [cards, kind, level]).fetchall() == [(expected,)]


@pytest.mark.parametrize("game", [GUANDAN, PAOYAO], ids=lambda game: game.name)
@SEEDED
@given(chance=st.randoms(use_true_random=True))
def test_counts_agree_with_the_referee(runs, game, chance):
    hands = [
        (in_order(chance.sample(DECK * 2, chance.randint(0, 27))), chance.choice(PLAIN_RANKS))
        for _ in range(100)
    ]
    own = "wild_count(cards, level)" if game is GUANDAN else "point_count(cards)"
    expressions = [own, "card_count(cards)", "set_count(cards, 2)", "bomb_count(cards)"]
    expressions += [f"rank_count(cards, '{rank}')" for rank in RANKS]
    for (cards, level), row in zip(hands, evaluated(runs[game.name], expressions, hands), strict=True):
        columns = game.hand_counter.hand_columns(cards, level, game.rules())
        counts = Counter(card[1] for card in cards)
        sets = [counts[rank] for rank in PLAIN_RANKS]
        assert row == (
            columns["wilds" if game is GUANDAN else "points"],
            len(cards),
            sets.count(2),
            sum(size >= game.hand_counter.BOMB_SIZE for size in sets),
            *(counts[rank] for rank in RANKS),
        )


def test_ranks_may_be_typed_loosely_and_wilds_taken_out(runs):
    query = (
        "select rank_count(c, 10), rank_count(c, 'a'), without_wilds(c, 'a') from (values ('ST HT HA')) t(c)"
    )
    assert runs["guandan"].sql(query).fetchall() == [(2, 1, "ST HT")]


@pytest.mark.parametrize(
    ("game", "call", "named"),
    [
        ("guandan", "rank_count(cards, 'ace')", "this is none: ace"),
        ("guandan", "rank_count(cards, 14)", "this is none: 14"),
        ("guandan", "can_play(cards, 'run', level)", "the kinds are single, pair"),
        ("guandan", "can_play(cards, 'tube')", "level"),
        ("paoyao", "can_play(cards, 'tube')", "double_run"),
    ],
)
def test_a_wrong_argument_is_an_error_and_never_a_zero(runs, game, call, named):
    with pytest.raises(simulator.InputError, match=named):
        analytics.estimate(runs[game], f"select deal_id, {call} as x from hands")


@pytest.mark.slow
def test_datasets_that_differ_in_wilds_have_no_common_answer(played, tmp_path):
    simulator.deal("guandan", 1, tmp_path, rules={"wilds": False})
    with analytics.open(played["guandan"], tmp_path) as both, pytest.raises(Exception, match="one at a time"):
        both.sql("select can_play(cards, 'tube', level) from hands").fetchall()


@pytest.mark.slow
def test_what_wilds_make_of_a_hand_agrees_with_the_referee(runs):
    query = "select cards, level, largest_set, bombs_with_wilds from hands where wilds > 0"
    lowest_bomb = simulator.Play("full_house", "A", ("SA",) * 5)

    def most_bombs(cards, level):
        plays = GUANDAN.combinations.legal_plays(cards, lowest_bomb, level, GUANDAN.rules())
        smallest = {play.rank: play for play in reversed(plays) if play.kind == "bomb"}
        rests = (
            [c for c in (Counter(cards) - Counter(play.cards)).elements() if c[1] != rank or c == "H" + level]
            for rank, play in smallest.items()
        )
        return max((1 + most_bombs(rest, level) for rest in rests), default=0)

    for cards, level, largest, bombs in runs["guandan"].sql(query + " limit 40").fetchall():
        plays = GUANDAN.combinations.legal_plays(cards.split(), lowest_bomb, level, GUANDAN.rules())
        assert largest == max(play.size for play in plays if play.kind == "bomb") if bombs else largest < 4
        assert bombs == most_bombs(cards.split(), level), (cards, level)
