"""SQL from a file reads the dataset's views and computes, and does nothing else."""

import pytest

from simulator import InputError
from simulator.sql.allowed import check_allowed

VIEWS = ["deals", "plays", "positions"]


@pytest.mark.parametrize(
    "condition",
    [
        "holder % 2 <> seat % 2 and least(next_left, partner_left) > 0 -- a remark",
        "to_beat_kind in ('pair', 'single') or player like 'A%' or player.lower()[1:2] = 'an'",
        "case when turn between 1 and 3 then true else own_left::double / 2 > 3.5 end",
        "(deal_id, turn) in (select deal_id, turn from PLAYS where kind = 'bomb' order by 1 desc limit 50)",
        "exists (from plays p join deals using (deal_id) qualify row_number() over (order by turn) = 1)",
        "turn = (with a as (from plays), b as (from a union all from a) select max(turn) from b)",
        "turn in (with recursive r(n) as (select 1 union select n + 1 from r where n < 5) from r)",
        "turn in (from range(3)) or seat in (values (1), (2)) or list_sum([x for x in [1, 2] if x > 1]) = 2",
        "player = 'read_text(''a''); from b.csv'",
    ],
)
def test_conditions_on_the_views_pass(condition):
    assert check_allowed(condition, VIEWS, []) is None


@pytest.mark.parametrize(
    ("condition", "named"),
    [
        ("turn = (select content from read_text('private.txt'))::int", "read_text"),
        (
            "exists (from enable_profiling(format = 'json', save_location = 'victim.json'))",
            "enable_profiling",
        ),
        (
            "exists (from plays, lateral (from system.main.\"ENABLE_LOGGING\"(storage_path = 'a')))",
            "enable_logging",
        ),
        ("exists (from query('select 1'))", "query"),
        ("exists (from range((select count(*) from glob('*'))))", "glob"),
        ("exists (from 'private.csv')", "private.csv"),
        ("exists (from private.csv)", "private.csv"),
        ("exists (from deals.csv)", "deals.csv"),
        ("exists (from duckdb_views)", "duckdb_views"),
        ("exists (with duckdb_views as (from duckdb_views) from duckdb_views)", "duckdb_views"),
        ("exists (with a as (from duckdb_views), duckdb_views as (select 1) from a)", "duckdb_views"),
        ("exists (with duckdb_views as (select 1) select 1) and exists (from duckdb_views)", "duckdb_views"),
        ("exists (with recursive r as (from r union select 1) from r)", "'r'"),
        ("exists (select 1 from plays order by (from 'private.csv') limit 1)", "private.csv"),
        ("exists (with gone as (delete from deals returning 1) from gone)", "delete"),
        ("exists (describe deals)", "show"),
        ("current_setting('temp_directory') > ''", "current_setting"),
        ("('select 1').json_serialize_plan() > ''", "json_serialize_plan"),
        ("list_transform([1], lambda x: write_log('a'))[1] is null", "write_log"),
        ("turn = $1", "parameter"),
        ("true) or (true", "syntax error"),
        ("true; select 1", "single SQL expression"),
        ("true from 'private.csv'", "private.csv"),
        ("true, false", "single SQL expression"),
        ("true\0", "not text"),
        ("1" + " + 1" * 600, "too deeply"),
    ],
    ids=lambda value: ascii(value[:40]),
)
def test_all_else_is_refused(condition, named):
    with pytest.raises(InputError, match=named):
        check_allowed(condition, VIEWS, [])
