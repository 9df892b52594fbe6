"""`annotate`: the prices are the model's, and the view never holds a part of them, or another's."""

import json
import shutil
import tracemalloc

import duckdb
import numpy as np
import pytest

import analytics
import simulator
from analytics.cli import run as paipu
from analytics.pricing import annotation
from simulator.dataset import prices as price_files
from simulator.expert.model import new_model, read_model
from simulator.games import PAOYAO
from tests.support import ROOT, guandan_is_slow, snapshot, start_paipu, value, wait_until

FIXTURES = ROOT / "tests" / "fixtures" / "format-1"


def annotate(run, **settings):
    [facts] = analytics.annotate(run, progress=False, **settings)["annotated"].to_dict("records")
    return facts


def simulate(folder, deals=12, **settings):
    simulator.simulate("paoyao", deals=deals, out=folder, **{"bots": "greedy"} | settings)
    return folder


def all_prices(folder):
    with analytics.open(folder) as run:
        return run.sql("from prices order by all").fetchall()


def other_model(path, **header):
    """The shipped model of Paoyao, with changes to its header."""
    shipped = read_model(PAOYAO.expert, PAOYAO.model_file)
    new_model(PAOYAO.expert, shipped.arrays, shipped.header | header).save(path)
    return path


def worth(state, seat):
    """The expected score of a seat's team."""
    if state.over:
        return state.score * sign(state.winner, seat)
    return simulator.value(state).score * sign(state.seat, seat)


def sign(one, other):
    return 1 if one % 2 == other % 2 else -1


@guandan_is_slow
def test_each_price_is_what_the_public_functions_give(game, tmp_path):
    run = analytics.open(simulator.simulate(game, matches=1, bots="heuristic,greedy", seed=4, out=tmp_path))
    annotate(run)
    assert run.sql("from plays anti join prices using (deal_id, turn, seat)").fetchall() == []
    rows = run.sql("from prices join plays using (deal_id, turn, seat) where deal_id = 1 order by turn").df()
    state = run.state(1, 0)
    for row in rows.replace({np.nan: None}).itertuples():
        if state.stage == "snow":
            state.step("snow")
        assert (row.win_chance, row.expected_score) == pytest.approx(simulator.value(state), abs=1e-4)
        best = simulator.choose("expert", state.view)
        assert (row.best_kind, row.best_rank, row.best_cards or "") == (
            best.kind,
            best.rank,
            " ".join(best.cards),
        )
        after_best = state.copy()
        after_best.step(best)
        state.step(simulator.Play(row.kind, row.play_rank, (row.cards or "").split()))
        assert row.loss == pytest.approx(worth(after_best, row.seat) - worth(state, row.seat), abs=1e-4)
    assert (rows["loss"] != 0).sum() > 5


@pytest.mark.slow
@guandan_is_slow
def test_the_model_loses_nothing_and_each_return_or_offer_of_snow_has_one_row(game, tmp_path):
    run = analytics.open(simulator.simulate(game, matches=6, bots="expert", seed=2, out=tmp_path))
    annotate(run)
    assert run.sql("from prices where loss <> 0").fetchall() == []
    choices = {
        "guandan": "select deal_id, 'return', returned from tributes",
        "paoyao": "select deal_id, if(snow = 'declined', 'decline', 'snow'), null from deals where snow <> 'none'",
    }
    priced = run.sql("select deal_id, best_kind, best_cards from prices where turn is null").fetchall()
    assert sorted(priced) == sorted(run.sql(choices[game]).fetchall()) != []


@pytest.mark.slow
def test_declining_a_snow_that_the_model_takes_costs_what_the_snow_promised(tmp_path):
    played = analytics.open(simulate(tmp_path, deals=60, bots="expert"))
    run = analytics.replay(played, snow="never", plays=True)
    annotate(run)
    rows = run.sql(
        "select best_kind, loss, seat % 2 = winner from prices join deals using (deal_id) where turn is null"
    )
    kinds, losses, are_winners = zip(*rows.fetchall(), strict=True)
    assert all(are_winners) and sum(losses) > 0
    assert [kind == "snow" for kind in kinds] == [loss != 0 for loss in losses]


@pytest.mark.slow
def test_the_command_alters_no_stored_file_and_a_second_run_nothing_at_all(tmp_path, capsys):
    simulate(tmp_path)
    before = snapshot(tmp_path)
    assert paipu(["annotate", str(tmp_path), "--format", "json"]) == 0
    [facts] = json.loads(capsys.readouterr().out)["annotated"]
    assert (facts["model"], facts["deals"], facts["left_out"]) == ("expert", 12, 0)
    after = snapshot(tmp_path)
    assert {path.name for path in before if before[path] != after[path]} <= {"views.sql", ".lock"}
    assert annotate(tmp_path) == facts and snapshot(tmp_path) == after
    assert not analytics.verify(tmp_path).faults


def plain_count(folder, monkeypatch):
    monkeypatch.chdir(folder)
    with duckdb.connect() as connection:
        connection.execute((folder / "views.sql").read_text(encoding="utf-8"))
        return connection.sql(
            "select count(distinct deal_id), count(best_rank_no) > 0 from prices"
        ).fetchall()[0]


@pytest.mark.slow
def test_an_extended_dataset_has_no_view_until_the_new_deals_are_priced(tmp_path, monkeypatch):
    folder = tmp_path / "run"
    simulate(folder)
    with pytest.raises(simulator.InputError, match="has no prices; run paipu annotate"):
        all_prices(folder)
    annotate(folder)
    old_files = snapshot(folder / "prices")
    assert plain_count(folder, monkeypatch) == (12, True)
    simulate(folder, deals=20)
    with pytest.raises(simulator.InputError, match="lacks the prices of 8 of its 20 deals"):
        all_prices(folder)
    with pytest.raises(duckdb.CatalogException):
        plain_count(folder, monkeypatch)
    annotate(folder)
    assert old_files.items() < snapshot(folder / "prices").items()
    assert plain_count(folder, monkeypatch) == (20, True) and not list(folder.glob("views-kept*"))
    annotate(simulate(tmp_path / "at once", deals=20))
    assert all_prices(folder) == all_prices(tmp_path / "at once")


@pytest.mark.slow
def test_an_interrupted_run_keeps_its_pieces_and_goes_on(tmp_path, monkeypatch):
    annotate(simulate(tmp_path / "whole"))
    expected = all_prices(tmp_path / "whole")
    monkeypatch.setattr(price_files, "DEALS_IN_A_PIECE", 5)
    price_piece = annotation.price_piece
    priced = []

    def fails_once(*arguments):
        priced.append(arguments[-1].first)
        if priced == [0, 5, 10]:
            raise KeyboardInterrupt
        return price_piece(*arguments)

    monkeypatch.setattr(annotation, "price_piece", fails_once)
    folder = simulate(tmp_path / "run")
    with pytest.raises(KeyboardInterrupt):
        annotate(folder, workers=1)
    with pytest.raises(simulator.InputError, match="lacks the prices of 2 of its 12 deals"):
        all_prices(folder)
    annotate(folder)
    assert priced == [0, 5, 10, 10] and all_prices(folder) == expected


@pytest.mark.slow
def test_a_killed_run_goes_on(tmp_path):
    simulate(tmp_path, deals=6500)
    running = start_paipu("annotate", tmp_path, "--workers", 1)
    wait_until(lambda: list(tmp_path.glob("prices/*.parquet")) or running.poll() is not None)
    running.kill()
    running.communicate()
    with pytest.raises(simulator.InputError, match="lacks the prices"):
        all_prices(tmp_path)
    assert annotate(tmp_path)["deals"] == 6500
    assert value(tmp_path, "select count(turn) from prices") == value(tmp_path, "select count(*) from plays")


@pytest.mark.slow
def test_prices_do_not_outlive_their_rows_or_their_files(tmp_path):
    annotate(simulate(tmp_path / "one"))
    expected = all_prices(tmp_path / "one")
    simulate(tmp_path / "other", seed=1)
    shutil.copytree(tmp_path / "one" / "prices", tmp_path / "other" / "prices")
    shutil.copy(tmp_path / "one" / "prices.json", tmp_path / "other")
    [file] = (tmp_path / "one" / "prices").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    for name in ("one", "other"):
        with pytest.raises(simulator.InputError, match="lacks the prices of 12 of its 12 deals"):
            all_prices(tmp_path / name)
        annotate(tmp_path / name)
        assert len(list((tmp_path / name / "prices").iterdir())) == 1
    assert all_prices(tmp_path / "one") == expected != all_prices(tmp_path / "other")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "cause"), [("[1]", "damaged or foreign"), ('{"paipu_prices_format": 2}', "upgrade")]
)
def test_an_index_that_is_not_ours_is_left_alone(tmp_path, text, cause):
    simulate(tmp_path)
    (tmp_path / "prices.json").write_text(text)
    for use in (annotate, all_prices):
        with pytest.raises(simulator.InputError, match=cause):
            use(tmp_path)
    assert (tmp_path / "prices.json").read_text() == text and value(
        tmp_path, "select count(*) from deals"
    ) == 12


@pytest.mark.slow
def test_the_prices_of_two_models_never_mix(tmp_path):
    one, other = simulate(tmp_path / "one"), simulate(tmp_path / "other")
    both = "select dataset, sum(abs(expected_score)) from prices group by all order by all"
    annotate(one)
    with pytest.raises(simulator.InputError, match="other has no prices"):
        analytics.open(one, other).sql(both)
    halved = other_model(
        tmp_path / "halved.npz", score_unit=read_model(PAOYAO.expert, PAOYAO.model_file).score_unit / 2
    )
    annotate(other, model=halved)
    with pytest.raises(simulator.InputError, match="different models"):
        analytics.open(one, other).sql(both)
    by_expert = value(one, "select sum(abs(expected_score)) from prices")
    assert annotate(one, model=halved)["model"].startswith("halved")
    half = pytest.approx(by_expert / 2, rel=0.02)
    assert analytics.open(one, other).sql(both).fetchall() == [("one", half), ("other", half)]
    assert len(list((tmp_path / "one" / "prices").iterdir())) == 1


@pytest.mark.slow
def test_other_rules_need_a_model_of_their_own(tmp_path):
    folder = simulate(tmp_path / "run", rules={"pass_locks_out": True, "deals_per_match": 3})
    before = snapshot(tmp_path)
    with pytest.raises(
        simulator.InputError, match=r"\(pass_locks_out\).* train paoyao .*--set pass_locks_out=true"
    ):
        annotate(folder)
    assert snapshot(tmp_path) == before
    assert (
        annotate(folder, model=other_model(tmp_path / "own.npz", rules={"pass_locks_out": True}))["deals"]
        == 12
    )


@pytest.mark.slow
def test_what_cannot_be_priced_is_refused(tmp_path):
    for folder in (
        simulator.deal("paoyao", 2, tmp_path / "dealt"),
        simulate(tmp_path / "short", plays=False),
    ):
        with pytest.raises(simulator.InputError, match="need the turns"):
            annotate(folder)
    with pytest.raises(simulator.InputError, match="is no model"):
        annotate(simulate(tmp_path / "run"), model="greedy")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_imported_deals_get_the_same_prices_unless_a_hand_is_unknown(game, tmp_path):
    played = simulator.simulate(game, matches=1, bots="greedy", out=tmp_path / "played")
    deals = annotate(played)["deals"]
    analytics.export(played, tmp_path / "all.paipu")
    lines = (tmp_path / "all.paipu").read_text(encoding="utf-8-sig").splitlines()
    first_hands = [line for line in lines if " holds " in line][:3]
    (tmp_path / "all.paipu").write_text("\n".join(line for line in lines if line not in first_hands), "utf-8")
    simulator.import_records(tmp_path / "all.paipu", tmp_path / "imported")
    facts = annotate(tmp_path / "imported")
    assert (facts["deals"], facts["left_out"]) == (deals - 1, 1)
    assert all_prices(tmp_path / "imported") == [row for row in all_prices(played) if row[0] > 0]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["guandan", "paoyao", "imported-guandan", "imported-paoyao", "arena"])
def test_a_released_dataset_can_be_priced(name, tmp_path):
    folder = shutil.copytree(FIXTURES / name, tmp_path / name)
    assert annotate(folder)["deals"] > 0


@pytest.mark.slow
def test_a_saying_may_read_the_prices(tmp_path):
    annotate(simulate(tmp_path / "run"))
    at = "(deal_id, turn) in (select deal_id, turn from prices where best_kind = 'pair')"
    (tmp_path / "own.toml").write_text(f'[[saying]]\nname = "own"\nat = "{at}"\ndo = "pair"\ninstead = "any"')
    found = analytics.study("lore", tmp_path / "run", sayings=tmp_path / "own.toml", sample=200)
    pairs = value(tmp_path / "run", "select count(*) from prices where best_kind = 'pair'")
    assert found["sayings"].set_index("saying").loc["own", "n"] == pairs


@pytest.mark.slow
def test_memory_does_not_grow_with_the_deals(tmp_path, monkeypatch):
    monkeypatch.setattr(price_files, "DEALS_IN_A_PIECE", 200)
    peaks = []
    for deals in (200, 600, 2400):  # The first loads the engine.
        folder = simulate(tmp_path / str(deals), deals)
        tracemalloc.start()
        annotate(folder, workers=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]
