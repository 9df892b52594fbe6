import json
import math
import os
import shutil

import pandas as pd
import pytest

import analytics
import simulator
from simulator import InputError
from simulator.dataset.folder import Folder
from simulator.dataset.lock import locked
from simulator.runs import plan as planning
from tests.support import ROOT, all_rows, assert_same_rows, snapshot, value

RUN = {"game": "guandan", "matches": 12, "bots": "greedy", "seed": 5}


@pytest.fixture(scope="module", autouse=True)
def small_shards():
    """A short run of matches has four shards, as a long one does."""

    def shard_units(job, count):
        return math.ceil(count / 4) if count <= 20 else planning.shard_units(job, count)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("simulator.runs.runner.shard_units", shard_units)
        yield


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    simulator.simulate(**RUN, out=folder, workers=1)
    assert len(list(folder.glob("plays/*"))) == 4
    return folder


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "copy")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_rows_depend_on_neither_workers_nor_shards(whole, tmp_path):
    for matches in (1, 7, 12):
        simulator.simulate(**RUN | {"matches": matches}, out=tmp_path, workers=3)
    assert_same_rows(whole, tmp_path)


@pytest.mark.slow
def test_cards_depend_on_the_seed_but_not_on_bots_rules_or_play(tmp_path):
    simulator.deal("guandan", 50, tmp_path / "dealt", seed=1)
    simulator.deal("guandan", 50, tmp_path / "other", seed=2)
    simulator.simulate(
        "guandan", deals=50, seed=1, bots="random", rules={"wilds": False}, out=tmp_path / "played"
    )
    dealt, other, played = (
        all_rows(tmp_path / name)["hands"]["cards"] for name in ("dealt", "other", "played")
    )
    assert dealt == played
    assert not set(dealt.to_pylist()) & set(other.to_pylist())


def test_a_finished_run_does_nothing(copy):
    before = snapshot(copy)
    simulator.simulate(**RUN, out=copy)
    assert snapshot(copy) == before


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 6}, "seed is 5, not 6"),
        ({"bots": "greedy,random"}, 'bots.1.name is "greedy", not "random"'),
        ({"rules": {"resist": "never"}}, 'rules.resist is "always", not "never"'),
        ({"hold": {0: "HR"}}, "hold.0"),
        ({"plays": False}, "plays is true"),
        ({"game": "paoyao"}, "game"),
        ({"matches": 10}, "more than was asked"),
    ],
)
def test_another_run_is_refused_by_name(copy, change, named):
    before = snapshot(copy)
    with pytest.raises(InputError, match=named):
        simulator.simulate(**RUN | change, out=copy)
    assert snapshot(copy) == before


def test_another_engine_version_is_read_but_not_extended(copy):
    edit_manifest(copy, lambda manifest: manifest.update(engine_version=0))
    assert value(copy, "select count(*) from matches") == 12
    with pytest.raises(InputError, match="engine_version is 0"):
        simulator.simulate(**RUN | {"matches": 13}, out=copy)


@pytest.mark.slow
@pytest.mark.parametrize(
    "forget",
    [
        lambda manifest: manifest.pop("forced_snow"),
        lambda manifest: manifest.pop("drawn_tribute"),
        lambda manifest: manifest["rules"].pop("resist"),
        lambda manifest: manifest["rules"].clear(),
    ],
)
def test_a_run_from_before_a_field_or_an_option_existed_opens_and_resumes(whole, copy, forget):
    edit_manifest(copy, forget)
    assert value(copy, "select count(*) from matches") == 12
    with pytest.raises(InputError, match='resist is "always", not "never"'):
        simulator.simulate(**RUN, rules={"resist": "never"}, out=copy)
    edit_manifest(copy, lambda manifest: manifest["shards"].pop())
    simulator.simulate(**RUN, out=copy)
    assert_same_rows(whole, copy)


def test_a_newer_format_is_refused(copy):
    edit_manifest(copy, lambda manifest: manifest.update(paipu_format=2))
    for use in (lambda: analytics.open(copy), lambda: simulator.simulate(**RUN, out=copy)):
        with pytest.raises(InputError, match=r"has format 2.*upgrade"):
            use()


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage", [lambda f: f.unlink(), lambda f: f.write_bytes(f.read_bytes()[:-9]), flip_a_bit]
)
def test_a_damaged_shard_is_named_and_then_repaired(whole, copy, damage):
    file = sorted(copy.glob("hands/*"))[1]
    damage(file)
    with pytest.raises(InputError, match=f"hands/{file.name}"):
        analytics.open(copy)
    simulator.simulate(**RUN, out=copy)
    assert_same_rows(whole, copy)


@pytest.mark.slow
def test_a_repair_keeps_a_file_that_was_edited(whole, copy):
    file = min(copy.glob("seats/*"))
    pd.read_parquet(file).assign(player="Ana").to_parquet(file)
    edited = file.read_bytes()
    simulator.simulate(**RUN, out=copy)
    assert_same_rows(whole, copy)
    assert (copy / f"seats-{file.name}.kept-1").read_bytes() == edited


@pytest.mark.slow
def test_an_unfinished_dataset_shows_only_recorded_shards_and_says_so(whole, copy):
    edit_manifest(copy, lambda manifest: manifest["shards"].pop(1))
    (copy / "plays" / ".cut.parquet.1.unfinished").write_text("PAR1")
    with pytest.warns(analytics.PartialDatasetWarning, match="9 of 12 matches"):
        run = analytics.open(copy)
    assert run.partial
    assert {
        run.sql(f"select count(distinct deal_id // 10000) from {t}").fetchall()[0][0]
        for t in ("hands", "plays")
    } == {9}
    simulator.simulate(**RUN, out=copy)
    assert_same_rows(whole, copy)
    assert not list(copy.glob("plays/.*"))


def test_two_runs_cannot_write_one_folder(copy):
    with locked(Folder(copy)), pytest.raises(InputError, match="another run is writing"):
        simulator.simulate(**RUN | {"matches": 13}, out=copy)


NAMES = ["a b", "it's", "r[1]", "seat=9/level=Q", "牌谱", "100%20{x}"]
NAMES_THAT_WINDOWS_FORBIDS = ['"so"', "r*", "a::b", "r?"]


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES if os.name == "nt" else NAMES + NAMES_THAT_WINDOWS_FORBIDS)
def test_a_dataset_may_live_under_any_path(name, tmp_path):
    simulator.deal("guandan", 3, tmp_path / "r1", seed=1)
    simulator.deal("guandan", 3, tmp_path / "plain")
    simulator.deal("guandan", 2, tmp_path / name / "made")
    moved = (tmp_path / name / "made").rename(tmp_path / name / "moved")
    shutil.copytree(tmp_path / "r1", tmp_path / "r1" / "moved")
    simulator.deal("guandan", 3, moved)
    assert_same_rows(tmp_path / "plain", moved)


@pytest.mark.slow
def test_datasets_opened_together_gain_a_column(tmp_path):
    simulator.deal("paoyao", 2, tmp_path / "o'ne")
    simulator.simulate("paoyao", deals=3, bots="greedy", out=tmp_path / "two")
    run = analytics.open(tmp_path / "o'ne", tmp_path / "two")
    assert run.sql("select dataset, count(*) from hands group by all order by all").fetchall() == [
        ("o'ne", 8),
        ("two", 12),
    ]
    with pytest.raises(InputError, match="twice"):
        analytics.open(tmp_path / "two", tmp_path / "two")


def test_pandas_reads_the_files_by_itself(whole):
    plays, deals = pd.read_parquet(whole / "plays"), pd.read_parquet(whole / "deals")
    assert len(plays) == deals["turns"].sum()
    assert plays["cards"].dropna().str.fullmatch(r"[SHCD]\w( [SHCD]\w)*").all()
    assert set(deals["tribute"]) == {"none", "single", "double", "resisted"}


def test_arithmetic_on_the_views_does_not_overflow(whole):
    assert value(whole, "select min(seat - 3 - cards_left * 1000000) from plays") == -27_000_003


@pytest.mark.slow
def test_held_cards_are_dealt_and_the_rest_are_uniform(tmp_path):
    simulator.deal("guandan", 40_000, tmp_path, hold={"south": "HR SA SA", 2: "SB " + "S3 H3 C3 D3 " * 2})
    assert value(tmp_path, "select bool_and(cards like '%SA SA%HR') from hands where seat = 0")
    shares = value(
        tmp_path,
        "select list(share order by seat) from (select seat, avg(big_jokers) share from hands group by 1)",
    )
    assert shares == pytest.approx([1 + 24 / 96, 27 / 96, 18 / 96, 27 / 96], abs=0.008)


def test_a_run_that_cannot_fit_says_so_before_it_starts(tmp_path):
    with pytest.raises(InputError, match="needs at least"):
        simulator.simulate("guandan", deals=10**13, out=tmp_path / "new")
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_the_estimate_of_space_is_a_lower_bound(tmp_path):
    simulator.simulate(**RUN | {"matches": 225}, out=tmp_path)
    deals = value(tmp_path, "select count(*) from deals")
    for table, least in planning._LEAST_BYTES_PER_DEAL.items():
        assert 0.5 < least * deals / sum(file.stat().st_size for file in tmp_path.glob(f"{table}/*")) < 1


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_format_1_opens_whole(game):
    """These files are never made again: every later release must read them as they are."""
    folder = ROOT / "tests" / "fixtures" / "format-1"
    expected = json.loads((folder / f"{game}.json").read_text())
    for table, rows in all_rows(folder / game).items():
        assert rows.select(list(expected[table])).to_pydict() == expected.pop(table)
    assert expected == {}
    assert analytics.verify(folder / game).faults == []


@pytest.mark.slow
def test_a_numba_bot_gets_the_same_suits_whoever_sits_with_it(tmp_path):
    own = f"{ROOT}/examples/%s_bot.py:shedder"
    for name, others in (("compiled", "numba"), ("mixed", "python")):
        simulator.simulate("guandan", deals=30, bots=[own % "numba", own % others], out=tmp_path / name)
    assert all_rows(tmp_path / "compiled")["plays"].equals(all_rows(tmp_path / "mixed")["plays"])


@pytest.mark.slow
def test_the_cards_of_turns_survive_batches_that_end_in_mid_match(tmp_path):
    """Each batch has its own dictionary of texts, and reuses the buffers of the one before."""
    simulator.simulate("guandan", matches=300, bots="random", out=tmp_path / "whole")
    for matches in range(100, 301, 100):
        simulator.simulate("guandan", matches=matches, bots="random", out=tmp_path / "steps")
    assert value(tmp_path / "whole", "select count(*) from deals") > 3000
    assert_same_rows(tmp_path / "whole", tmp_path / "steps")
    assert (
        value(tmp_path / "whole", "select count(*) from plays where (cards is null) <> (kind = 'pass')") == 0
    )
