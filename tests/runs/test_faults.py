"""Real processes are stopped at seeded points, and the result is compared row for row."""

import random
import signal
import sys
import time

import pytest

import analytics
import simulator
from tests.support import assert_same_rows, recorded, sends_ctrl_c, start_paipu, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::analytics.PartialDatasetWarning")]

RUNS = {
    "guandan": ["simulate", "guandan", "--matches", 10_000, "--seed", 3, "--workers", 2, "--out"],
    "paoyao": ["simulate", "paoyao", "--deals", 150_000, "--seed", 3, "--workers", 2, "--out"],
}


@pytest.fixture(scope="module", params=RUNS)
def unbroken(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    assert start_paipu(*RUNS[request.param], folder).wait() == 0
    return RUNS[request.param], folder


def start_and_let_run(command, folder, luck):
    """Return once a new shard is recorded, and a little more."""
    before, process = recorded(folder), start_paipu(*command, folder)
    wait_until(lambda: recorded(folder) > before or process.poll() is not None)
    time.sleep(luck.uniform(0, 0.15))
    return process


def assert_partial_but_sound(folder):
    with analytics.open(folder) as run:
        assert run.partial
        counts = {
            run.sql(f"select count(distinct deal_id) from {t}").fetchall()[0][0] for t in run.tables[:4]
        }
    assert len(counts) == 1


def finish_and_compare(command, folder, whole):
    assert start_paipu(*command, folder).wait() == 0
    assert_same_rows(whole, folder)
    assert len(list(folder.glob("*/*"))) == sum(
        len(s.files) for s in analytics.open(folder).source.manifest.shards
    )


def test_kill_9(unbroken, tmp_path):
    command, whole = unbroken
    luck = random.Random(9)
    for _ in range(3):
        process = start_and_let_run(command, tmp_path, luck)
        process.kill()
        assert process.wait() != 0
        assert_partial_but_sound(tmp_path)
    finish_and_compare(command, tmp_path, whole)


@sends_ctrl_c
def test_ctrl_c(unbroken, tmp_path):
    command, whole = unbroken
    luck = random.Random(2)
    for _ in range(2):
        process = start_and_let_run(command, tmp_path, luck)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
        assert process.returncode == 130
        assert f"Interrupted. {recorded(tmp_path):,} of" in said
        assert "run the same command" in said
        assert_partial_but_sound(tmp_path)
    finish_and_compare(command, tmp_path, whole)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_disk_that_takes_no_more(unbroken, tmp_path):
    import resource

    command, whole = unbroken
    process = start_and_let_run(command, tmp_path, random.Random(4))
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (300_000, 300_000))
    said = process.communicate()[1]
    assert (process.returncode, said.count("\n")) == (2, 1)
    assert "run the same command" in said
    assert_partial_but_sound(tmp_path)
    finish_and_compare(command, tmp_path, whole)


def test_a_second_run_is_refused_while_the_first_lives(tmp_path):
    first = start_and_let_run(
        ["simulate", "paoyao", "--deals", 700_000, "--no-plays", "--out"], tmp_path, random.Random(0)
    )
    try:
        with pytest.raises(simulator.InputError, match="another run is writing"):
            simulator.simulate("paoyao", deals=700_000, plays=False, out=tmp_path)
    finally:
        first.kill()


@sends_ctrl_c
def test_ctrl_c_does_not_wait_for_a_bot_that_hangs(tmp_path):
    source = (
        f"import pathlib, time\ndef bot(view):\n pathlib.Path(r'{tmp_path}/asked').touch(); time.sleep(3600)"
    )
    (tmp_path / "bot.py").write_text(source)
    process = start_paipu("arena", "paoyao", f"{tmp_path}/bot.py:bot", "greedy", "--pairs", 1)
    try:
        wait_until((tmp_path / "asked").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    finally:
        process.kill()
