import os
import subprocess
import sys
from collections import Counter
from random import Random

import pytest

import analytics
import simulator
from simulator import InputError, State, explain
from simulator.bots.weights import settings_text, weights_of
from simulator.games import GUANDAN, PAOYAO
from simulator.heuristic.plans import rank_table, sum_over_ranks
from tests.support import assert_same_rows, guandan_is_slow, value

GAMES = ["guandan", "paoyao"]
BOMBS = ("bomb", "straight_flush", "four_jokers", "yao", "jokers")


@pytest.mark.slow
@pytest.mark.parametrize(("game", "bomb_size", "level"), [("guandan", 4, "2"), ("paoyao", 3, None)])
def test_greedy_keeps_its_bombs_whole_and_lets_its_partner_be(game, bomb_size, level, tmp_path):
    run = analytics.open(simulator.simulate(game, deals=300, bots="greedy", level=level, out=tmp_path))
    wild = level and "H2"
    dealt = run.sql("select deal_id, seat, cards from hands").fetchall()
    hands = {(deal, seat): Counter(c[1] for c in cards.split() if c != wild) for deal, seat, cards in dealt}
    turns = run.sql(
        "select deal_id, trick, seat, kind, cards from plays where n_cards > 0 order by deal_id, turn"
    )
    holders = {}
    for deal, trick, seat, kind, cards in turns.fetchall():
        assert holders.get((deal, trick)) != seat ^ 2
        holders[deal, trick], hand = seat, hands[deal, seat]
        played = Counter(card[1] for card in cards.split() if card != wild)
        for rank, copies in played.items():
            assert hand[rank] < bomb_size or (copies == hand[rank] and kind in BOMBS), (deal, cards)
        hand.subtract(played)
    assert len(holders) > 2000


@pytest.mark.slow
def test_greedy_always_snows_and_random_does_not(tmp_path):
    for bot in ("greedy", "random"):
        simulator.simulate("paoyao", deals=2000, bots=bot, out=tmp_path / bot)
    assert value(tmp_path / "greedy", "select list(distinct snow order by snow) from deals") == [
        *("big", "escaped", "none", "small")
    ]
    assert value(tmp_path / "random", "select count(*) from deals where snow = 'declined'") > 0


@pytest.mark.slow
def test_the_heuristic_snows_unless_failing_costs_too_much(tmp_path):
    declined = "select avg((snow = 'declined')::int) from deals where snow != 'none'"
    simulator.simulate("paoyao", deals=3000, out=tmp_path / "free")
    simulator.simulate("paoyao", deals=3000, out=tmp_path / "dear", rules={"failed_snow_score": -50})
    assert value(tmp_path / "free", declined) == 0
    assert 0.1 < value(tmp_path / "dear", declined) < 1


@pytest.mark.parametrize("game", GAMES)
def test_each_built_in_bot_beats_the_one_below_it(game):
    result = analytics.arena(game, ["heuristic", "greedy", "random"], pairs=400)["result"]
    assert (result.query("measure == 'win_rate'")["low"] > 0.55).all()


@pytest.mark.slow
@guandan_is_slow
def test_explain_shows_the_move_that_the_heuristic_plays(game, tmp_path):
    def by_explanation(view):
        table = explain(view)
        assert len(table) == len(view.moves)
        assert table["chosen"].tolist() == [True] + [False] * (len(table) - 1)
        assert table["score"][0] == pytest.approx(table[table["considered"]]["score"].max())
        kind, rank, cards = table.iloc[0, :3]
        return simulator.Play(kind, rank, cards.split()) if isinstance(cards, str) else kind

    by_explanation.__name__ = "heuristic"
    rules = {"max_deals" if game == "guandan" else "deals_per_match": 3}
    simulator.simulate(game, matches=1, rules=rules, bots=by_explanation, out=tmp_path / "explained")
    simulator.simulate(game, matches=1, rules=rules, out=tmp_path / "compiled")
    assert_same_rows(tmp_path / "explained", tmp_path / "compiled")


@pytest.mark.slow  # It compiles the heuristic and the engine.
@pytest.mark.parametrize("game", GAMES)
def test_the_heuristic_plays_alike_on_a_processor_without_wide_vectors(game, tmp_path):
    simulator.simulate(game, matches=100, out=tmp_path / "usual")
    plain = {"NUMBA_CPU_NAME": "generic", "PAIPU_CACHE_DIR": str(tmp_path / "cache")}
    code = f"import simulator; simulator.simulate({game!r}, matches=100, out='plain', workers=1)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | plain, check=True)
    assert_same_rows(tmp_path / "usual", tmp_path / "plain")


def test_a_rank_table_sums_each_rank_once_and_the_jokers_together():
    table = rank_table(lambda height, size: 10 * height - size, lambda small, big: 1000 * small + 3000 * big)
    random = Random(0)
    for _ in range(200):
        sizes = [random.randint(0, 8) for _ in range(13)]
        small, big = random.randint(0, 2), random.randint(0, 2)
        counts = sum(size << (4 * height) for height, size in enumerate([*sizes, small, big]))
        sets = sum(10 * height - size for height, size in enumerate(sizes) if size)
        assert sum_over_ranks(table, counts) == sets + 1000 * small + 3000 * big


def test_the_heuristic_spends_the_suits_that_keep_a_straight_flush():
    hand = "S3 S4 S5 S6 S7 D3 C9 D9 CT DT HT SJ HJ DJ CJ SK HK DK CK SA HA DA CA SB SB HR HR"
    table = explain(State("guandan", hands=[hand, "", "", ""], level=2, leader=0).view)
    assert table.query("kind == 'single' and rank == '3'")["cards"].tolist() == ["D3"]


@pytest.mark.parametrize("game", GAMES)
def test_a_bot_sees_nothing_of_the_hidden_hands(game):
    one = State(game, leader=0, level=None if game == "paoyao" else 2)
    hands = one.hands
    other = State(game, leader=0, level=one.view.level, hands=[hands[0], hands[2], hands[3], hands[1]])
    assert one.view._record.tobytes() == other.view._record.tobytes()


def test_a_weights_file_is_laid_over_its_base(tmp_path):
    shipped, file = weights_of(GUANDAN, "heuristic"), tmp_path / "w.toml"
    file.write_text("[Weights]\r\nPlays-Left = −2\r\n", encoding="utf-16")
    assert weights_of(GUANDAN, file) == shipped | {"plays_left": -2}
    file.write_text('base = "zero"\nplays_left = -2')
    assert weights_of(GUANDAN, file) == dict.fromkeys(shipped, 0) | {"plays_left": -2}
    file.write_text(settings_text(GUANDAN, {"base": "zero", "weights": shipped}, "two\nlines"))
    assert weights_of(GUANDAN, file) == shipped
    with pytest.raises(InputError, match="is for guandan, not paoyao"):
        weights_of(PAOYAO, file)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("play_left = 1", "did you mean plays_left"),
        ("plays_left = nan", "must be a number"),
        ("plays_left = true", "must be a number"),
        ("plays_left = 1,5", "not valid TOML"),
        ("\n", "is empty"),
        ("format = 2", "has format 2"),
        ("plays_left = 1\n[weights]\nplays_left = 2", "twice"),
    ],
)
def test_a_bad_weights_file_is_refused(text, cause, tmp_path):
    (tmp_path / "w.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        weights_of(GUANDAN, tmp_path / "w.toml")
