"""Each column of ranks has a twin that holds its strength as a number. The referees say what is stronger."""

from itertools import combinations

import pytest

import analytics
from simulator.cards import PLAIN_RANKS, Play
from simulator.games import game_named


def test_levels_are_2_to_14(runs):
    twins = {
        "hands": {"level": "hand_level_no"},
        "deals": {name: f"{name}_no" for name in ("level", "level_before_0", "level_before_1")},
        "matches": {name: f"{name}_no" for name in ("level_0", "level_1")},
    }
    for view, names in twins.items():
        for name, twin in names.items():
            pairs = runs["guandan"].sql(f"select distinct {name}, {twin} from {view}").fetchall()
            assert len(pairs) > 2
            assert pairs == [(level, PLAIN_RANKS.index(level) + 2) for level, _ in pairs]


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_of_two_like_plays_the_one_with_the_higher_twin_beats(runs, game):
    level = "level" if game == "guandan" else "null"
    groups = runs[game].sql(f"""
        select {level} as at_level, kind, n_cards, list(distinct (play_rank, play_rank_no))
        from plays join deals using (deal_id) where kind <> 'pass' group by all""")
    beats = game_named(game).combinations.beats
    compared = 0
    for level, kind, size, ranks in groups.fetchall():
        for (one, one_no), (other, other_no) in combinations(ranks, 2):
            plays = [Play(kind, rank, ("S2",) * size) for rank in (one, other)]
            assert one_no != other_no
            assert beats(*plays, level) == (one_no > other_no), (level, plays)
            compared += 1
    assert compared > 400


@pytest.mark.slow
def test_the_numbers_of_the_level_rank_the_low_ace_and_the_jokers(runs):
    def numbers(condition):
        query = f"select distinct play_rank_no from plays join deals using (deal_id) where {condition}"
        return [number for (number,) in runs["guandan"].sql(query).fetchall()]

    assert numbers("kind = 'pair' and play_rank = level") == [15]
    assert numbers("kind = 'straight' and play_rank = level and level = '5'") == [5]
    assert numbers("kind = 'straight' and play_rank = 'A'") == [1]
    assert numbers("kind = 'single' and play_rank = 'A' and level <> 'A'") == [14]
    assert numbers("play_rank = 'B'") + numbers("play_rank = 'R'") == [16, 17]
    assert numbers("kind = 'pass'") == [None]


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_play_to_beat_has_the_number_of_the_last_play(runs, game):
    query = """
        select count(*), count(*) filter (to_beat_rank_no is distinct from play_rank_no)
        from positions asof join (from plays where kind <> 'pass') as last
            on positions.deal_id = last.deal_id and positions.turn > last.turn
        where holder is not null"""
    [(answers, wrong)] = runs[game].sql(query).fetchall()
    assert answers > 1000 and wrong == 0


def test_a_card_of_tribute_has_the_strength_of_a_single(runs):
    query = "select level, paid, paid_no, returned, returned_no from tributes join deals using (deal_id)"
    rows = runs["guandan"].sql(query).fetchall()
    assert len(rows) > 100
    for level, paid, paid_no, returned, returned_no in rows:
        numbers = {rank: number for number, rank in enumerate(PLAIN_RANKS, 2)} | {level: 15, "B": 16, "R": 17}
        assert (paid_no, returned_no) == (numbers[paid[1]], numbers[returned[1]])


@pytest.mark.slow
def test_stored_datasets_have_the_twins_alone_and_together(played, stored):
    folders = [stored / "guandan", stored / "imported-guandan", stored / "arena", played["guandan"]]
    query = """
        select count(*), count(*) filter ((play_rank_no = 15) is distinct from (play_rank = level))
        from plays join deals using ({keys}) where kind = 'single'"""
    singles = 0
    for folder in folders:
        with analytics.open(folder) as run:
            [(count, wrong)] = run.sql(query.format(keys="deal_id")).fetchall()
        assert count > 0 and wrong == 0
        singles += count
    with analytics.open(folders) as run:
        assert run.sql(query.format(keys="dataset, deal_id")).fetchall() == [(singles, 0)]


def test_a_join_of_hands_and_deals_finds_one_level_no(runs):
    query = "select bool_and(level_no = hand_level_no) from hands join deals using (deal_id)"
    assert runs["guandan"].sql(query).fetchall() == [(True,)]


def test_turns_keep_their_order_and_only_a_twin_looks_up_levels(runs):
    def plan(query):
        return str(runs["guandan"].sql(f"explain (format json) {query}").fetchall())

    turns = [row[:2] for row in runs["guandan"].sql("from plays").fetchall()]
    assert turns == sorted(turns)
    assert "deal_level" in plan("select count(*) from plays where play_rank_no > 13")
    assert "deal_level" not in plan("select play_rank, count(*) from plays group by all order by all")
