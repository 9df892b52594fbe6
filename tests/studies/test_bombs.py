"""The bombs and hands studies, against the exact odds and against counting card by card."""

import re
from collections import Counter

import pandas as pd
import pytest
from scipy import stats

import analytics
import simulator

SMALLEST = {"guandan": 4, "paoyao": 3}
LADDER_KINDS = {"bomb", "straight_flush", "four_jokers", "yao", "jokers"}

both_games = pytest.mark.parametrize("game", SMALLEST)


@pytest.fixture(scope="module")
def studied(matches):
    return {game: analytics.study("bombs", folder) for game, folder in matches.items()}


def rows(folder, query):
    with analytics.open(folder) as run:
        return run.sql(query).fetchall()


def ranks(cards):
    return Counter(card[1] for card in cards.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [("guandan", {"level": "any"}), ("guandan", {"rules": {"wilds": False}}), ("paoyao", {})],
)
def test_dealt_frequencies_agree_with_the_exact_odds(tmp_path, game, options):
    simulator.deal(game, deals=50_000, seed=3, out=tmp_path, **options)
    found = analytics.study("bombs", tmp_path)
    checked = 0
    for name, table in found.items():
        for row in table.dropna(subset="exact").itertuples() if "exact" in table else ():
            if getattr(row, "measure", None) == "natural_bombs":
                assert abs(row.estimate - row.exact) < row.high - row.low, (name, row)
            else:
                assert stats.binomtest(round(row.estimate * row.n), row.n, row.exact).pvalue > 1e-4, (
                    name,
                    row,
                )
            checked += 1
    assert checked > 15


@pytest.mark.slow
@pytest.mark.parametrize(("game", "bots"), [("guandan", "greedy"), ("paoyao", "greedy,random")])
def test_the_fates_of_bombs_are_those_found_by_following_each_hand(tmp_path, game, bots):
    """The bots are ones that bring about every fate."""
    folder, smallest = simulator.simulate(game, matches=150, bots=bots, out=tmp_path), SMALLEST[game]
    dealt = {
        (deal, seat): ranks(cards)
        for deal, seat, cards in rows(folder, "select deal_id, seat, cards from hands")
    }
    left = {key: counts.copy() for key, counts in dealt.items()}
    if game == "guandan":
        for deal, payer, receiver, paid, returned in rows(
            folder, "select deal_id, payer, receiver, paid, returned from tributes"
        ):
            for card, giver, taker in ((paid, payer, receiver), (returned, receiver, payer)):
                left[deal, giver][card[1]] -= 1
                left[deal, taker][card[1]] += 1
    bombed = set()
    for deal, seat, kind, rank, cards in rows(
        folder, "select deal_id, seat, kind, play_rank, cards from plays where n_cards > 0"
    ):
        left[deal, seat].subtract(ranks(cards))
        bombed.add((deal, seat, {"bomb": rank, "yao": "4"}.get(kind)))
    fates = Counter(
        "played" if (*key, rank) in bombed else "died in hand" if left[key][rank] >= smallest else "broken up"
        for key, counts in dealt.items()
        for rank, held in counts.items()
        if held >= smallest
    )
    table = analytics.study("bombs", folder)["fates"].query("size == 'all'")
    assert {row.fate: round(row.estimate * row.n) for row in table.itertuples()} == fates


@both_games
def test_a_bomb_is_overbombed_if_anything_follows_it_in_its_trick(matches, studied, pick, game):
    plays = rows(
        matches[game], "select deal_id, trick, kind from plays where n_cards > 0 order by deal_id, turn"
    )
    beaten = [
        play[:2] == following[:2]
        for play, following in zip(plays, [*plays[1:], ()], strict=True)
        if play[2] in LADDER_KINDS
    ]
    found = pick(studied[game]["overbombed"], rung="all")
    assert (found["n"], found["estimate"]) == (len(beaten), pytest.approx(sum(beaten) / len(beaten)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cards", "wilds", "natural", "added"),
    [
        ("H2 S5 H5 C5", 1, 0, 1),
        ("H2 H2 S5 H5 C5 S9 H9 C9", 2, 0, 2),
        ("H2 H2 S5 H5", 2, 0, 1),
        ("H2 S5 H5", 1, 0, 0),
        ("H2 S2 C2 D2", 1, 1, 0),
        ("H2 S2 C2 D2 S5 H5 C5", 1, 1, 0),
    ],
)
def test_a_wild_is_spent_only_once(written, pick, cards, wilds, natural, added):
    hand = {"deal_id": 0, "seat": 0, "cards": cards, "level": "2", "wilds": wilds, "natural_bombs": natural}
    hand |= {
        "longest": max(ranks(cards).values()),
        "max_bombs": 1,
        "straight_flush": False,
        "natural_straight_flush": False,
    }
    found = analytics.study("bombs", written("guandan", hands=[hand | {"seat": seat} for seat in range(4)]))
    assert pick(found["wilds"], wilds="all", measure="bombs_added")["estimate"] == added


@pytest.mark.parametrize(
    ("game", "bombs", "stake"), [("guandan", "max_bombs", "gain"), ("paoyao", "natural_bombs", "score")]
)
def test_the_advantage_is_that_of_whichever_team_has_it(matches, studied, pick, game, bombs, stake):
    held = Counter()
    for deal, seat, count in rows(matches[game], f"select deal_id, seat, {bombs} from hands"):
        held[deal, seat % 2] += count
    scores = [
        score if held[deal, winner] > held[deal, 1 - winner] else -score
        for deal, winner, score in rows(matches[game], f"select deal_id, winner, {stake} from deals")
        if abs(held[deal, 0] - held[deal, 1]) == 2
    ]
    found = pick(studied[game]["advantage"], extra_bombs="2", measure="score")
    assert found["estimate"] == pytest.approx(sum(scores) / len(scores))


@pytest.mark.slow
def test_the_sizes_of_shards_change_nothing(studied, tmp_path):
    for count in range(40, 201, 40):
        simulator.simulate("guandan", matches=count, bots="greedy", seed=5, out=tmp_path)
    assert len(list((tmp_path / "plays").iterdir())) == 5
    found = analytics.study("bombs", tmp_path)
    assert all(found[name].equals(table) for name, table in studied["guandan"].items())


@pytest.mark.parametrize(
    ("table", "keys", "query"),
    [
        ("dealt", {"per": "hand", "measure": "max_bombs"}, "max_bombs from hands"),
        (
            "number_dealt",
            {"per": "team", "natural_bombs": 2},
            "sum(natural_bombs) = 2 from hands group by 1, seat % 2",
        ),
        (
            "by_level",
            {"level": "5", "measure": "straight_flush"},
            "straight_flush from hands where level = '5'",
        ),
        ("played", {"measure": "bombs_played"}, "bombs_played from seats"),
        (
            "timing",
            {"fifth_of_deal": 2},
            "5 * turn // turns = 1 from plays join deals using (deal_id)"
            " where kind in ('bomb', 'straight_flush', 'four_jokers')",
        ),
    ],
)
def test_the_intervals_are_those_of_the_same_question_in_sql(matches, studied, pick, table, keys, query):
    expected = analytics.estimate(matches["guandan"], f"select deal_id, {query}").iloc[0, 1:]
    assert list(pick(studied["guandan"][table], **keys)[expected.index]) == pytest.approx(list(expected))


@pytest.mark.slow
def test_single_known_hands_are_studied_as_such(tmp_path, pick):
    hands = rows(simulator.deal("guandan", 6, tmp_path / "dealt"), "select cards, natural_bombs from hands")[
        ::4
    ]
    deals = (f"[deal {number}]\nSouth holds {cards}\n" for number, (cards, _) in enumerate(hands, 1))
    (tmp_path / "mine.paipu").write_text("[game guandan]\n" + "".join(deals), encoding="utf-8")
    assert simulator.import_records(tmp_path / "mine.paipu", tmp_path / "mine").faults == []
    found = analytics.study("bombs", tmp_path / "mine")
    mean = pick(found["dealt"], measure="natural_bombs")
    assert (mean["per"], mean["n"]) == ("hand", 6)
    assert mean["estimate"] == pytest.approx(sum(bombs for _, bombs in hands) / 6)
    assert "hands that were written down" in found.notes[0]
    assert "has no hands" not in str(found)


@pytest.mark.slow
@both_games
def test_each_table_is_the_estimate_of_the_query_that_it_shows(matches, studied, game):
    found = studied[game]
    assert set(found.queries) == set(found) - {"basis"}
    with analytics.open(matches[game]) as run:
        for name, query in found.queries.items():
            [call] = re.findall(r"^--\s+(analytics\.estimate.*)", query, re.MULTILINE)
            estimates = eval(call, {"analytics": analytics, "run": run, "query": query})
            table = found[name][found[name].iloc[:, 0] != "all"]
            if name == "number_dealt":  # The table has no rows for numbers beyond those that were seen.
                estimates, table = (one[one["estimate"] > 0] for one in (estimates, table))
            assert estimates[["estimate", "n"]].values.tolist() == table[["estimate", "n"]].values.tolist(), (
                name
            )


@pytest.mark.slow
def test_held_cards_are_not_set_against_the_exact_odds(tmp_path, pick):
    jokers_and_aces = "SB SB HR HR SA SA HA HA CA CA DA DA"
    simulator.simulate("guandan", deals=500, bots="greedy", hold={0: jokers_and_aces}, out=tmp_path)
    found = analytics.study("bombs", tmp_path)
    assert not any("exact" in table for table in found.values())
    assert "uniform deals" in found.notes[0]
    [(won,)] = rows(tmp_path, "select avg((winner = 0)::int) from deals")
    seats = analytics.study("hands", tmp_path, sample=4)["seats"]
    assert pick(seats, seat=0, measure="won")["estimate"] == pytest.approx(won)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "level"), [("guandan", "level"), ("paoyao", "null")])
def test_the_lead_in_plays_is_that_of_whichever_team_has_it(tmp_path, pick, game, level):
    simulator.simulate(game, deals=60, bots="greedy", out=tmp_path)
    plays = Counter()
    for deal, seat, cards, rank in rows(tmp_path, f"select deal_id, seat, cards, {level} from hands"):
        plays[deal, seat % 2] += simulator.fewest_plays(game, cards, rank)
    won = [
        plays[deal, winner] < plays[deal, 1 - winner]
        for deal, winner in rows(tmp_path, "select deal_id, winner from deals")
        if plays[deal, 0] != plays[deal, 1]
    ]
    found = pick(analytics.study("hands", tmp_path)["by_team_lead"], plays_fewer="all", measure="won")
    assert (found["n"], found["estimate"]) == (len(won), pytest.approx(sum(won) / len(won)))


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_bombs_have_no_fate_in_a_record_without_turns(game, tmp_path):
    for name, plays in (("full", True), ("bare", False)):
        run = simulator.simulate(game, deals=6, bots="greedy", plays=plays, out=tmp_path / name)
        analytics.export(run, tmp_path / f"{name}.paipu")
    assert simulator.import_records(tmp_path.glob("*.paipu"), tmp_path / "both").deals == 12
    both, full = (analytics.study("bombs", tmp_path / name)["fates"] for name in ("both", "full"))
    pd.testing.assert_frame_equal(both, full)


@pytest.mark.slow
def test_a_held_hand_is_kept_apart_from_the_ordinary_ones(tmp_path, pick):
    held = "S3 S3 H3 H3 C3 C3 D3 D3 S4 S4 H4 H4 C4 C4 D4 D4 S9 S9 H9 H9 C9 C9 D9 D9 SK HK CK"
    simulator.simulate("guandan", deals=50, level=2, bots="greedy", hold={0: held}, out=tmp_path)
    found = analytics.study("hands", tmp_path)
    assert pick(found["arranged"], seat=0)["estimate"] == simulator.fewest_plays("guandan", held, 2)
    assert set(found["fewest_plays"]["n"]) == {150}
    assert found["by_fewest_plays"].query("measure == 'won'")["n"].sum() == 150


@pytest.mark.slow
@both_games
def test_no_interval_runs_past_what_is_possible(tmp_path, game):
    simulator.simulate(game, matches=2, bots="greedy", out=tmp_path)
    found = analytics.study("bombs", tmp_path)
    assert min(found[table]["low"].min() for table in found if table not in ("basis", "advantage")) == 0
    assert found["advantage"]["high"].max() <= 4


@pytest.mark.slow
def test_the_levels_are_ranked_and_quoted_by_the_same_figures(tmp_path):
    simulator.deal("guandan", deals=2000, level="any", out=tmp_path)
    exact = analytics.odds("guandan")["straight_flush"]["with_wilds"]
    finding = analytics.study("bombs", tmp_path).findings["by_level"]
    assert f"{exact.max():.1%}" in finding
    assert f"{exact.min():.1%}" in finding
