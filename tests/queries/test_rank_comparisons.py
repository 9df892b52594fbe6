"""A query that compares or sorts ranks gives the rows of the same query on the numeric twins, or is refused."""

import pytest

import analytics
import simulator
from simulator import InputError
from simulator.cards import PLAIN_RANKS
from simulator.games import game_named
from simulator.schema.views import views_of
from simulator.sql.scopes import view_fields

TURNS = "select deal_id, turn from"
KING = "if(kind in ('straight', 'tube', 'plate', 'straight_flush') or level <> 'K', 13, 15)"
"""The strength of a king in a Guandan play."""

CONDITIONS_ON_DEALS = [
    ("level >= 'T'", "level_no >= 10"),
    ("'T' <= deals.LEVEL", "level_no >= 10"),
    ("level >= '10'", "level_no >= 10"),
    ("level >= 10", "level_no >= 10"),
    ("level > 'q'", "level_no > 12"),
    ("not level > 'A'", "true"),
    ("level between '9' and 'Q'", "level_no between 9 and 12"),
    ("level not between 'J' and 'A'", "level_no < 11"),
    ("'T' between level_before_0 and level_before_1", "10 between level_before_0_no and level_before_1_no"),
    ("level_before_0 > level_before_1", "level_before_0_no > level_before_1_no"),
    ("greatest(level_before_0, level_before_1) = 'A'", "14 in (level_before_0_no, level_before_1_no)"),
    ("least(level, 'J', null) = level", "level_no <= 11"),
    ("if(winner = 0, level_before_0, level_before_1) > 'J'", "[level_before_0_no, level_before_1_no][winner + 1] > 11"),
    ("case winner when 0 then level end > 'J'", "winner = 0 and level_no > 11"),
    ("coalesce(upper(level)::text, '2') > 'J'", "level_no > 11"),
    ("level > (select 'J')", "level_no > 11"),
    ("level = (select max(level) from deals)", "level_no = 14"),
    ("level < (select max(d.level) from deals d where d.deal_id = deals.deal_id - 1)",
     "level_no < (select max(d.level_no) from deals d where d.deal_id = deals.deal_id - 1)"),
    ("[level_before_0, level][2] > 'J'", "level_no > 11"),
    ("len(list_filter([level], lambda x: x > 'J')) = 1", "level_no > 11"),
    ("level = '10'", "level_no = 10"),
    ("level = 10", "level_no = 10"),
    ("level <> 'a'", "level_no <> 14"),
    ("level in ('10', 'T', 'j')", "level_no in (10, 11)"),
    ("level in ('1', 'A')", "level_no = 14"),
    ("level in ['１０']", "level_no = 10"),
    ("coalesce(nullif(level, 'A'), 'top') = 'top'", "level_no = 14"),
]  # fmt: skip

GUANDAN_QUERIES = [
    ("select max(level), min(level), level.max() from deals where level_no > 9", "select 'A', 'T', 'A'"),
    ("select max(l) from (select level as l from deals) where l < 'K'", "select 'Q'"),
    ("with t(a) as (select level from deals) select max(a) from t", "select 'A'"),
    ("select max(x) from (select level_0 as x from matches union all select level_1 from matches)", "select 'A'"),
    ("select max(x) from (select * exclude (level_no) rename (level as x) from deals)", "select 'A'"),
    ("select max(level) from (select * replace (level_no as level) from deals)", "select 14"),
    ("select max(level) from (select columns('^level$') from deals)", "select 'A'"),
    ("select max(level) from hands natural join deals", "select 'A'"),
    ("select max(v) from (unpivot matches on level_0, level_1 into name team value v)", "select 'A'"),
    ("select max(l) from matches, unnest([level_0, level_1]) as t(l)", "select 'A'"),
    ("select arg_max(level_no, level) from deals", "select 14"),
    ("select first(level_no order by level desc) from deals", "select 14"),
    ("select max(level) over () from deals limit 1", "select 'A'"),
    ("select level as l from deals where l > 'K' limit 1", "select 'A'"),
    ("select level from deals order by level desc limit 1", "select 'A'"),
    ("select level_no from deals order by (level, turns) desc limit 1", "select 14"),
    ("select level_no from (from deals order by 8 desc limit 1)", "select 14"),
    ("select level from deals qualify row_number() over (order by level desc) = 1", "select 'A'"),
    ("select level from deals group by level having level > 'K'", "select 'A'"),
    ("select match_id, max(level) as top from deals group by 1 having top > 'K' order by 1",
     "select match_id, 'A' from deals where level_no = 14 group by 1 order by 1"),
    ("set threads = 2; create or replace temp table t as select level as l from deals where level > 'J';"
     " select min(l), max(l) from t", "select 'Q', 'A'"),
    (f"{TURNS} plays where play_rank > 'K' order by all",
     f"{TURNS} plays join deals using (deal_id) where play_rank_no > {KING} order by all"),
    (f"with p as (from deals join plays using (deal_id)) {TURNS} (from p) where play_rank <= 'K' order by all",
     f"{TURNS} plays join deals using (deal_id) where play_rank_no <= {KING} order by all"),
    (f"{TURNS} positions where to_beat_rank > 'K' order by all",
     f"{TURNS} (select *, to_beat_kind as kind from positions) join deals using (deal_id)"
     f" where to_beat_rank_no > {KING} order by all"),
    (f"{TURNS} plays join deals using (deal_id) where kind = 'pair' and play_rank >= level order by all",
     f"{TURNS} plays where kind = 'pair' and play_rank_no >= 15 order by all"),
    ("select count(*) from plays join positions using (deal_id, turn) where play_rank > to_beat_rank",
     "select count(*) from plays join positions using (deal_id, turn) where play_rank_no > to_beat_rank_no"),
    ("select count(*) from plays where kind = 'straight' and play_rank < '3'",
     "select count(*) from plays where kind = 'straight' and play_rank in ('A', '2')"),
    ("select deal_id, max(play_rank) from plays where kind = 'triple' group by 1 order by 1",
     "select deal_id, arg_max(play_rank, play_rank_no) from plays where kind = 'triple' group by 1 order by 1"),
    ("select play_rank from plays where kind = 'pair' and deal_id = 0 order by play_rank",
     "select play_rank from plays where kind = 'pair' and deal_id = 0 order by play_rank_no"),
    ("select play_rank > 'B' as top, count(*) filter (play_rank > 'B') from plays group by all order by all",
     "select play_rank_no > 16, count(*) filter (play_rank_no > 16) from plays group by all order by all"),
    ("select count(*) from tributes where returned[2] > '8' and right(paid, 1) >= 'B'",
     "select count(*) from tributes where returned_no > 8 and paid_no >= 16"),
    ("select count(*), max(rung) from bombs where rung between 'bomb of 5' and 'straight flush'",
     "select count(*), 'straight flush' from bombs where rung_no in (2, 3)"),
    ("select count(*) from dealt_bombs join deals using (deal_id) where bomb_rank >= level",
     "select count(*) from dealt_bombs where bomb_rank_no = 15"),
    ("select count(*) from tributes where paid > returned",
     "select count(*) from tributes where paid_no > returned_no"),
]  # fmt: skip

PAOYAO_QUERIES = [
    ("select count(*) from positions where to_beat_kind in ('对子', 'Double run')",
     "select count(*) from positions where to_beat_kind in ('pair', 'double_run')"),
    ("select count(*) from plays where play_rank > 'A'", "select count(*) from plays where play_rank_no > 14"),
    ("select count(*) from positions where to_beat_rank between '9' and '2'",
     "select count(*) from positions where to_beat_rank_no between 9 and 15"),
    ("select min(r), max(r) from (select distinct play_rank as r from plays where kind = 'pair')", "select '4', '3'"),
    ("select string_agg(r, '' order by r) from (select distinct play_rank as r from plays where kind = 'single')",
     "select '456789TJQKA23BR'"),
]  # fmt: skip


@pytest.mark.parametrize(("condition", "on_twins"), CONDITIONS_ON_DEALS)
def test_a_condition_on_levels_picks_the_right_deals(runs, condition, on_twins):
    found, right = (
        runs["guandan"].sql(f"select deal_id from deals where {text} order by 1").fetchall()
        for text in (condition, on_twins)
    )
    assert found == right != []


@pytest.mark.parametrize(
    ("game", "query", "on_twins"),
    [*(("guandan", *pair) for pair in GUANDAN_QUERIES), *(("paoyao", *pair) for pair in PAOYAO_QUERIES)],
)
def test_a_query_gives_the_right_rows(runs, game, query, on_twins):
    assert runs[game].sql(query).fetchall() == runs[game].connection.sql(on_twins).fetchall() != []


@pytest.mark.parametrize(
    "query",
    [
        "select level, count(*) from deals group by all order by all",
        "select level as l, count(*) from deals group by 1 order by l",
        "select distinct level from deals order by 1",
        "select level, sum(count(*)) over (order by level) as so_far from deals group by level order by so_far",
        "select coalesce(level, '') as level, max(level_before_0) from deals group by all order by level, 2",
        "select unnest(list(distinct level)) as level from deals order by level",
        "select unnest(list(distinct level order by level)) from deals",
        "select unnest(string_split(string_agg(distinct level order by level), ',')) from deals",
        "select unnest(list(distinct play_rank order by play_rank)) from plays where kind = 'triple'",
        "select level from deals union select level from hands order by level",
        "select * from (select distinct level from deals) order by all",
        "select play_rank, count(*) from plays where kind = 'triple' group by all order by all limit 13",
        "select play_rank from plays where kind = 'triple' group by play_rank order by play_rank",
    ],
)
def test_a_listing_has_ranks_in_order(runs, query):
    assert [row[0] for row in runs["guandan"].sql(query).fetchall()] == list(PLAIN_RANKS)


@pytest.mark.parametrize(
    ("query", "twin"),
    [
        ("select median(level) from deals", "level_no"),
        ("select percentile_disc(0.5) within group (order by level) from hands", "hand_level_no"),
        ("select list_max([level_0, level_1]) from matches", "level_0_no"),
        ("select max(columns(*)) from matches", "level_0_no"),
        ("from deals where (level, turns) > ('K', 0)", "level_no"),
        ("from deals where level > all (select level_1 from matches)", "level_no"),
        ("from deals where lower(level) > 'k'", "level_no"),
        ("from deals where level > 'Z'", "level_no"),
        ("from deals where level = 'B'", "level_no"),
        ("from deals where level > turns", "level_no"),
        ("from deals asof join hands using (level)", "level_no"),
        ("pivot deals on tribute using max(level)", "level_no"),
        ("from positions where to_beat_rank = '1'", "to_beat_rank_no"),
        ("from (select play_rank as r from plays) where r > 'K'", "play_rank_no"),
        ("select play_rank from plays group by 1 having play_rank > 'K'", "play_rank_no"),
        ("select distinct play_rank from plays order by play_rank desc limit 1", "play_rank_no"),
        ("from plays qualify play_rank > lag(play_rank) over (order by turn)", "play_rank_no"),
        ("select if(play_rank > 'K', count(*), 0) from plays group by all", "play_rank_no"),
        ("from tributes where paid = 'K'", "paid_no"),
    ],
)
def test_what_cannot_be_put_right_is_refused_with_the_name_of_the_twin(runs, query, twin):
    with pytest.raises(InputError, match=rf"\b{twin}\b"), runs["guandan"].querying():
        runs["guandan"].sql(query).fetchall()


@pytest.mark.parametrize(
    "query",
    [
        "select count(*) from deals where level < '9' and level between '3' and '7' or level = 'A'",
        "select count(*) from plays where play_rank <> '' and play_rank <> 'pass' and kind > 'pair'",
        "select max(level) from (select level_no as level from deals) where level > 9",
        "select count(*) as level from deals having level > 5",
        "with deals as (select 'easy' as level) select max(level) from deals where level > 'a'",
        "select list_transform([1, 20], lambda level: level > 3) from deals limit 1",
        "select count(*) from deals where tribute > 'none' -- level > 'K'",
        "select 'level > ''K'''",
        "select max(level::enum('2', '3')) from deals where level_no < 4",
        "select play_rank, count(*) as n from plays where kind = 'pass' group by all order by n, 1 limit 3",
        "select rank() over (order by count(*), play_rank) from plays group by play_rank order by 1",
        "pivot deals on level using count(*) group by winner order by winner",
        "select column_name from (describe plays)",
        "from plays where deal_id = 0 order by all",
    ],
)
def test_a_query_that_is_right_as_it_stands_gives_what_duckdb_gives(runs, query):
    found, plain = (ask(query) for ask in (runs["guandan"].sql, runs["guandan"].connection.sql))
    assert (found.columns, found.fetchall()) == (plain.columns, plain.fetchall())


def test_columns_keep_their_names(runs):
    query = """
        select max(level), min(level) > 'K', min(level) between '2' and '3', [1], greatest('2', min(level)) as g
        from deals"""
    assert runs["guandan"].sql(query).columns == runs["guandan"].connection.sql(query).columns


@pytest.mark.parametrize(
    ("condition", "parameters"),
    [
        ("level >= ? and turns > ?", ["T", 0]),
        ("level between $low and $high", {"low": 10, "high": "a"}),
        ("level = ? or level > ?", ["10", "T"]),
    ],
)
def test_parameters_are_ranks_too(runs, condition, parameters):
    found = runs["guandan"].sql(f"select count(*) from deals where {condition}", parameters).fetchall()
    assert found == runs["guandan"].sql("select count(*) from deals where level_no >= 10").fetchall()


def test_another_spelling_is_pointed_out(runs, caplog):
    runs["paoyao"].sql("from positions where to_beat_rank = '10'")
    assert caplog.messages == ["'10' is read as the rank 'T'."]


@pytest.mark.parametrize(
    ("game", "query", "words"),
    [
        (
            "guandan",
            "from plays where kind <> 'ladder'",
            "'ladder' matches no row, since the column holds only 'pass',",
        ),
        ("guandan", "from (from deals) where tribute in ('single', 'Double')", "'Double' matches no row"),
        ("guandan", "from dealt_bombs where fate = 'died_in_hand'", "'died in hand'"),
        ("paoyao", "from deals where snow = '大雪'", "'small', 'big'"),
    ],
)
def test_a_word_that_a_column_never_holds_is_pointed_out(runs, caplog, game, query, words):
    runs[game].sql("from plays join seats using (deal_id) where kind = '对子' and player = 'nobody'")
    runs[game].sql(query)
    [note] = caplog.messages
    assert words in note


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_models_move_may_be_no_play(runs, game, caplog):
    prices = views_of(game_named(game))["prices"]
    runs[game].rank_aware.expression(
        "best_kind in ('pass', 'bomb', 'return', 'snow', 'decline', 'quit')", prices
    )
    assert [note.split()[0] for note in caplog.messages] == ["'quit'"]


def test_an_unknown_rung_is_refused_with_a_list_of_them(runs):
    with pytest.raises(InputError, match="holds only 'bomb of 4', 'bomb of 5', 'straight flush'"):
        runs["guandan"].sql("from bombs where rung = 'straight_flush'")


def test_chinese_punctuation_is_refused_outside_quotes(runs):
    with pytest.raises(InputError, match="Chinese sign ，"):
        runs["guandan"].sql("select avg(gain)，tribute from deals group by all")
    assert runs["guandan"].sql("select '甲，乙' as \"丙，丁\" -- 戊，己").fetchall() == [("甲，乙",)]


def test_a_view_that_needs_the_turns_says_so(tmp_path):
    with (
        analytics.open(simulator.deal("paoyao", 2, tmp_path)) as run,
        pytest.raises(InputError, match="needs the turns"),
    ):
        run.sql("from bombs")


def test_a_query_inside_another_statement_is_rewritten(runs, tmp_path):
    runs["guandan"].sql(f"copy (select max(level) as 级 from deals) to '{tmp_path / 'top.csv'}'")
    assert (tmp_path / "top.csv").read_text(encoding="utf-8").split() == ["级", "A"]


@pytest.mark.slow
def test_each_of_several_datasets_has_its_own_levels(played, stored):
    query = "select count(*) from plays where play_rank > 'K'"
    folders = [played["guandan"], stored / "arena"]
    with (
        analytics.open(folders) as both,
        analytics.open(folders[0]) as one,
        analytics.open(folders[1]) as other,
    ):
        counts = [run.sql(query).fetchall()[0][0] for run in (both, one, other)]
    assert counts[0] == counts[1] + counts[2]


def test_a_replay_picks_deals_by_the_strength_of_their_level(runs):
    levels = analytics.replay(runs["guandan"], where="level > 'Q'").sql("select distinct level from deals")
    assert sorted(levels.fetchall()) == [("A",), ("K",)]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_the_rewriter_knows_each_views_columns_in_their_order(played, stored, runs, game):
    views = views_of(game_named(game))
    with analytics.open(played[game], stored / game) as both:
        for run in (runs[game], both):
            for name in run.views:
                known = [field.name for field in view_fields(views[name], several_datasets=run is both)]
                assert run.sql(f"from {name}").columns == known
