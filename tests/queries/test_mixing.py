"""Queries on several datasets, whose ids repeat: the right number, or a refusal with the words to add."""

import pytest

import analytics
import simulator
from analytics.cli import run as paipu
from simulator import InputError

MATCHES = 3
CELLS = {"w": ("greedy", 2), "x": ("greedy", 3), "y": ("random", 2), "z": ("random", 3)}
DEALS = MATCHES * (2 + 3 + 2 + 3)
BESIDE_X = DEALS  # Every deal has one with its id in x.


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    home = tmp_path_factory.mktemp("cells")
    return [
        simulator.simulate(
            "paoyao", matches=MATCHES, bots=bots, rules={"deals_per_match": deals}, out=home / name, workers=1
        )
        for name, (bots, deals) in CELLS.items()
    ]


@pytest.fixture(scope="module")
def cells(folders):
    with analytics.open(folders, workers=1) as run:
        yield run


def rows(run, query, *params):
    return run.sql(f"select count(*) from ({query})", list(params)).fetchall()[0][0]


@pytest.mark.parametrize(
    ("query", "slip", "words", "count"),
    [
        ("from deals join seats {}", "using (deal_id)", "using (dataset, deal_id)", 4 * DEALS),
        ("from deals join seats {}", "using (DEAL_ID)", "using (dataset, deal_id)", 4 * DEALS),
        ("from seats a join seats b {}", "using (deal_id)", "using (dataset, deal_id)", 16 * DEALS),
        ("from hands join seats {}, seat)", "using (deal_id", "using (dataset, deal_id", 4 * DEALS),
        (
            "from seats a join seats b on a.deal_id = b.deal_id and a.seat < b.seat {}",
            "",
            "and a.dataset = b.dataset",
            6 * DEALS,
        ),
        (
            "with picked as (from deals where deal_no = 2) from deals join picked {}",
            "using (deal_id)",
            "using (dataset, deal_id)",
            6,
        ),
        (
            "select count(*) from deals join seats using (dataset, deal_id) {}",
            "group by deal_id",
            "group by dataset, deal_id",
            DEALS,
        ),
        (
            "select count(*) from (select dataset, deal_id, unnest([1, 2]) from deals) {}",
            "group by deal_id",
            "group by dataset, deal_id",
            DEALS,
        ),
        ("select count(*) from deals {}", "group by match_id", "group by dataset, match_id", 4 * MATCHES),
        (
            "with d as (from seats) from d a join d b {}",
            "using (deal_id)",
            "using (dataset, deal_id)",
            16 * DEALS,
        ),
        (
            "from deals join seats {} where deals.dataset = 'x'",
            "using (deal_id)",
            "using (dataset, deal_id)",
            4 * 9,
        ),
        (
            "from deals join seats {} where deals.dataset in ('x', 'y') and seats.dataset <> 'w'",
            "using (deal_id)",
            "using (dataset, deal_id)",
            4 * 15,
        ),
        ("from matches m join deals d on m.match_id = d.match_id {}", "", "and m.dataset = d.dataset", DEALS),
        ("from deals a, deals b where a.deal_id + 1 = b.deal_id {}", "", "and a.dataset = b.dataset", 18),
        (
            "from deals a join (select dataset, deal_id as id from seats) b on a.deal_id = id {}",
            "",
            "and a.dataset = b.dataset",
            4 * DEALS,
        ),
        (
            "from deals a where exists (from deals b where a.deal_id + 1 = b.deal_id {})",
            "",
            "and a.dataset = b.dataset",
            18,
        ),
        (
            "from deals where {} deals where deal_no = 2)",
            "match_id in (select match_id from",
            "(dataset, match_id) in (select dataset, match_id from",
            18,
        ),
        ("select count(*) from seats {}", "group by deal_id", "group by dataset, deal_id", DEALS),
        ("select deal_id, count(*) from seats {}", "group by all", "group by dataset, deal_id", DEALS),
        (
            "select deal_id, any_value(dataset) from seats {}",
            "group by 1",
            "group by dataset, deal_id",
            DEALS,
        ),
        (
            "select deal_id // 10000 as m from (from seats union all from seats) {}",
            "group by m",
            "group by dataset, deal_id",
            DEALS,
        ),
        (
            "select count(*) from seats join datasets using (dataset) {}",
            "group by bots, deal_id",
            "group by dataset, deal_id",
            DEALS,
        ),
        (
            "from seats qualify row_number() over ({} order by seat) = 1",
            "partition by deal_id",
            "partition by dataset, deal_id",
            DEALS,
        ),
        ("from deals qualify lag(turns) over ({} order by deal_id) is null", "", "partition by dataset", 4),
        ("{} from seats", "select distinct deal_id", "select distinct dataset, deal_id", DEALS),
        ("select {} seat from seats", "distinct on (deal_id)", "distinct on (dataset, deal_id)", DEALS),
        ("{0} from deals intersect {0} from seats", "select deal_id", "select dataset, deal_id", DEALS),
        (
            "select unnest(range(n)) from (select {} as n from seats)",
            "count(distinct deal_id)",
            "count(distinct (dataset, deal_id))",
            DEALS,
        ),
    ],
)
def test_a_slip_is_refused_with_the_words_that_give_the_right_rows(cells, query, slip, words, count):
    with pytest.raises(InputError, match="would mix their rows") as refused:
        cells.sql(query.format(slip))
    assert f"Write: {words}" in str(refused.value)
    assert rows(cells, query.format(words)) == count


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("from deals a join deals b using (deal_id) where a.dataset = 'x' and b.dataset = 'y'", 6),
        ("from deals a join seats b on a.deal_id = b.deal_id and a.dataset = 'x' and 'y' = b.dataset", 24),
        ("from deals a join deals b using (deal_id) where a.dataset = 'x'", BESIDE_X),
        ("select b.dataset from deals a join seats b using (deal_id) where a.dataset in ('x')", 4 * BESIDE_X),
        ("from (from deals where dataset = 'x') join seats using (deal_id)", 4 * BESIDE_X),
        ("from seats where deal_id in (select deal_id from deals where dataset = 'w')", 4 * 24),
        ("from deals a join deals b on a.deal_id = b.deal_id and a.dataset < b.dataset", 6 * 6 + 3),
        ("select max(turns) filter (dataset = 'x') from deals group by deal_id", 9),
        ("from deals qualify row_number() over (partition by deal_id order by dataset) = 1", 9),
        ("select deal_id from seats where dataset = (select min(dataset) from datasets) group by all", 6),
        ("select deal_id from seats join deals using (dataset, deal_id) where dataset = 'x' group by 1", 9),
        ("select deal_id, seat, count(distinct cards) from hands group by all", 4 * 9),
        ("select distinct deal_id, seat, cards from hands", 4 * 9),
        ("select max(turns) - min(turns) from deals group by match_id, deal_id", 9),
        (
            "select max(turns) from (select deal_id, turns from deals join datasets using (dataset)) group by deal_id",
            9,
        ),
        ("from deals qualify count(*) over (partition by deal_id) = 2", 6),
        ("select count(distinct dataset) from seats group by deal_id", 9),
        ("from hands a join hands b using (deal_id, seat) where a.cards <> b.cards", 0),
        ("with d as (from deals) from d a, d b where a.deal_id = b.deal_id", 6 * 16 + 3 * 4),
        ("from hands natural join seats", 4 * DEALS),
        ("select dataset, count(distinct deal_id) from seats group by all", 4),
        (
            "from datasets d where 9 = (select count(distinct deal_id) from seats where dataset = d.dataset)",
            2,
        ),
        ("select min(deal_id), seat from seats group by all", 4),
        ("select deal_id % 2 from deals group by all", 2),
        ("from deals join (values (0), (1)) picked(deal_id) using (deal_id)", 8),
        ("from deals where deal_id = 2 order by deal_id", 2),
    ],
)
def test_what_says_its_datasets_or_needs_none_runs(cells, query, count):
    assert rows(cells, query) == count


def test_options_that_tell_the_datasets_apart_do_as_well_as_their_names(cells):
    steps = "with d as (from seats join datasets using (dataset))"
    assert rows(cells, f"{steps} select count(*) from d group by bots, deals_per_match, deal_id") == DEALS
    paired = f"{steps} from d join (from d where bots = ? and seat = 0) using (deal_id, deals_per_match)"
    assert rows(cells, paired, "greedy") == 4 * DEALS
    with pytest.raises(InputError, match="would mix"):
        rows(cells, paired.replace(", deals_per_match", ""), "greedy")


def test_a_table_that_the_user_made_is_followed(cells):
    cells.sql("create table long as select dataset, deal_id from deals")
    with pytest.raises(InputError, match="would mix"):
        cells.sql("from long join seats using (deal_id)")
    assert rows(cells, "from long join seats using (dataset, deal_id)") == 4 * DEALS


def test_comparing_ranks_does_not_count_as_naming_the_dataset(played, tmp_path):
    other = simulator.simulate("guandan", deals=2, bots="greedy", out=tmp_path)
    query = "from plays a join plays b on a.deal_id = b.deal_id and a.play_rank > b.play_rank"
    with analytics.open(played["guandan"], other) as both, pytest.raises(InputError, match="would mix"):
        both.sql(query)


def test_one_dataset_needs_no_such_care(folders):
    assert rows(analytics.open(folders[1]), "from deals join seats using (deal_id)") == 4 * 9


def test_an_estimate_is_checked_too(cells):
    query = "select deal_id, count(*) as seats from seats group by {}"
    with pytest.raises(InputError, match="group by dataset, deal_id"):
        analytics.estimate(cells, query.format("deal_id"))
    assert analytics.estimate(cells, query.format("dataset, deal_id"))["estimate"].tolist() == [4]


def test_the_command_refuses_in_chinese(folders, capsys):
    assert paipu(["sql", *folders, "from deals join seats using (deal_id)", "--lang", "zh"]) == 2
    assert "请写成：using (dataset, deal_id)" in capsys.readouterr().err
