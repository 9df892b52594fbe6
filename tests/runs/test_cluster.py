import numba
import pytest

import analytics
import simulator
from tests.support import assert_same_rows, free_port, recorded, start_paipu, wait_until

pytestmark = pytest.mark.slow


def test_a_cluster_gives_the_rows_of_a_local_run(cluster, tmp_path, monkeypatch):
    cluster.add_workers(2)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").write_text("def bot(view): return view.rng.choice(view.moves)")
    last = -1
    own_bots = [
        "bot.py:bot",
        lambda view: view.moves[last],
        numba.njit(lambda view, moves: moves[last]),
        "heuristic",
    ]
    figures = {}
    for place, scheduler in {"local": None, "address": cluster.address, "client": cluster.client}.items():
        simulator.deal("paoyao", 60_000, f"{place}/dealt", scheduler=scheduler)
        simulator.simulate("guandan", matches=800, out=f"{place}/played", scheduler=scheduler)
        simulator.simulate("paoyao", deals=20, bots=own_bots, out=f"{place}/own", scheduler=scheduler)
        arena = analytics.arena("guandan", ["heuristic", "greedy"], pairs=500, scheduler=scheduler)
        tuned = analytics.tune("paoyao", out=f"{place}/w.toml", budget=256, scheduler=scheduler)
        figures[place] = arena["result"].to_dict(), tuned["weights"].to_dict()
    for place in ("address", "client"):
        assert figures[place] == figures["local"]
        for name in ("dealt", "played", "own"):
            assert_same_rows(f"local/{name}", f"{place}/{name}")

    with pytest.raises(simulator.BotError, match="ZeroDivisionError") as caught:
        analytics.arena("paoyao", [lambda view: 1 / 0, "greedy"], pairs=1, scheduler=cluster.client)
    assert len(caught.value.view.hand) == 27


def test_the_coach_of_a_file_plays_alike_on_a_cluster(cluster, tmp_path):
    cluster.add_workers(1)
    (tmp_path / "quick.toml").write_text('bot = "Coach"\n[parameters]\nsamples = 4\n')
    for place, scheduler in {"local": None, "cluster": cluster.client}.items():
        bots = [tmp_path / "quick.toml", "greedy"]
        analytics.arena("paoyao", bots, pairs=1, out=tmp_path / place, scheduler=scheduler)
    assert_same_rows(tmp_path / "local", tmp_path / "cluster")


def test_given_hands_play_alike_on_a_cluster(cluster, tmp_path):
    cluster.add_workers(2)
    for game, size in {"guandan": {"matches": 250}, "paoyao": {"deals": 2500}}.items():
        source = simulator.simulate(game, bots="greedy", plays=False, out=tmp_path / game, **size)
        local = simulator.simulate(game, hands=source, bots="random,greedy", out=tmp_path / f"{game}-local")
        out = tmp_path / f"{game}-cluster"
        command = ("simulate", game, "--hands", source, "--bots", "random,greedy", "--out", out)
        # The second run extends the first, so the workers get a script that starts in the middle.
        for more in (("--deals", 300), ()):
            assert start_paipu(*command, *more, "--scheduler", cluster.address).wait() == 0
        assert_same_rows(local, out)


def test_a_worker_that_dies_loses_nothing(cluster, tmp_path):
    cluster.add_workers(2)
    command = ["simulate", "guandan", "--deals", 80_000, "--out"]
    assert start_paipu(*command, tmp_path / "local").wait() == 0
    run = start_paipu(*command, tmp_path / "cluster", "--scheduler", cluster.address)
    wait_until(lambda: recorded(tmp_path / "cluster") >= 15_000 or run.poll() is not None)
    cluster.workers[0].kill()
    assert recorded(tmp_path / "cluster") < 80_000
    assert run.wait(300) == 0, run.stderr.read()
    assert_same_rows(tmp_path / "local", tmp_path / "cluster")


def test_a_worker_with_another_engine_version_is_refused(cluster, tmp_path):
    def age():
        from simulator.games import PAOYAO

        object.__setattr__(PAOYAO, "engine_version", 0)

    cluster.add_workers(1)
    cluster.client.run(age)
    with pytest.raises(simulator.InputError, match="has engine version 0"):
        simulator.deal("paoyao", 10, tmp_path / "run", scheduler=cluster.client)
    assert not (tmp_path / "run").exists()


def test_workers_write_their_own_shards_to_s3(bucket, cluster, tmp_path):
    cluster.add_workers(2)
    simulator.simulate("paoyao", deals=9000, bots="greedy", out=f"{bucket}/run", scheduler=cluster.client)
    simulator.simulate("paoyao", deals=9000, bots="greedy", out=tmp_path)
    assert_same_rows(tmp_path, f"{bucket}/run")


def test_a_scheduler_that_is_not_there(tmp_path):
    with pytest.raises(simulator.InputError, match="no Dask scheduler answers"):
        simulator.deal("paoyao", 10, tmp_path, scheduler=f"tcp://127.0.0.1:{free_port()}")


def test_a_cluster_prices_a_dataset_in_s3_as_threads_do_on_a_disk(bucket, cluster, tmp_path):
    cluster.add_workers(1)
    prices = []
    for folder, scheduler in {tmp_path: None, f"{bucket}/run": cluster.address}.items():
        simulator.simulate("paoyao", deals=50, bots="greedy", out=folder)
        analytics.annotate(folder, scheduler=scheduler)
        with analytics.open(folder) as run:
            prices.append(run.sql("from prices order by all").fetchall())
    assert prices[0] == prices[1] != []
