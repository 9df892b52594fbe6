"""Sharing the compiling among processes, and the wait that people see."""

import time
from functools import partial

import pytest
from numba import types

from simulator.cores import in_background
from simulator.games import GUANDAN, PAOYAO
from simulator.kernels import compiler, waiting
from simulator.kernels.compiler import Entry, compile_together, inlined, kernel
from simulator.language import Message, speaking
from tests.support import wait_until


def small_entries():
    """Two entries with one name and signature, and with a kernel in common."""

    @kernel
    def scaled(x, by=3):
        return x * by

    def adding(step):
        @inlined
        def more(x):
            return scaled(x) + scaled(step, by=100)

        def add(x):
            return more(x)

        return Entry(
            add,
            types.int64(types.int64),
            f"simulator.kernels.{['', 'rng', 'seats'][step]}",
            Message("engine"),
        )

    return adding(1), adding(2), scaled


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIPU_CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.fixture
def built_here(monkeypatch):
    """The signature of each entry that this process compiles, when another process is worth starting for anything."""
    built = []
    build = compiler.build
    monkeypatch.setattr(compiler, "build", lambda *entry: built.append(entry) or build(*entry))
    monkeypatch.setattr(compiler, "_SECONDS_TO_START_A_PROCESS", -0.03)
    monkeypatch.setattr(compiler, "worker_count", lambda workers: workers)
    return built


def test_a_kernel_is_translated_once_for_all_its_callers_and_constants(cache):
    first, second, scaled = small_entries()
    assert (first(2), second(2)) == (106, 206)
    assert len(scaled._numba_type_.translations) == 1
    with pytest.raises(TypeError, match="No matching definition"):
        first("2")


def test_a_damaged_file_in_the_cache_is_made_again(cache, built_here):
    assert small_entries()[0](2) == 106
    [file] = cache.rglob("*.code")
    whole = file.read_bytes()
    for damaged in (whole[:-9], whole[:99] + bytes(9) + whole[108:], None):
        if damaged:
            file.write_bytes(damaged)
        assert small_entries()[0](2) == 106
    assert len(built_here) == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("trouble", "n_built_here"),
    [(None, 1), ("one core", 2), ("no cache", 2), ("no python", 2), ("edited", 2)],
)
def test_what_no_other_process_compiles_is_compiled_here(
    trouble, n_built_here, cache, built_here, monkeypatch
):
    first, second, _ = small_entries()
    if trouble == "no cache":
        (cache / "file").touch()
        monkeypatch.setenv("PAIPU_CACHE_DIR", str(cache / "file"))
    if trouble == "no python":
        monkeypatch.setattr("sys.executable", str(cache / "missing"))
    if trouble == "edited":
        first._digest = second._digest = "of the files as they were"
    compile_together([first, second, first], workers=1 if trouble == "one core" else 2)
    assert (first(2), second(2)) == (106, 206)
    assert len(built_here) == n_built_here


def test_long_entries_go_to_other_processes_and_short_ones_do_not(monkeypatch):
    monkeypatch.setattr(compiler, "_seconds_here", partial(compiler._seconds, is_done=lambda function: False))
    long = [GUANDAN.engine.play, GUANDAN.heuristic.bot, PAOYAO.heuristic.bot]
    short = [GUANDAN.engine.score, GUANDAN.engine.cards_for, PAOYAO.engine.score]
    assert len(compiler._shares(short, 8)) == 1
    with_kernels_in_common = [GUANDAN.replay.list_picks, GUANDAN.replay.play_picks]
    assert len(compiler._shares(with_kernels_in_common, 8)) == 1
    assert [len(compiler._shares(long, processes)) for processes in (1, 2, 3, 64)] == [1, 2, 3, 3]
    shares = compiler._shares(long + short, 2)
    assert sorted(id(entry) for share in shares for entry in share) == sorted(map(id, long + short))


@pytest.mark.slow
def test_ctrl_c_ends_the_process_in_the_background(tmp_path):
    beats = tmp_path / "beats"

    def beat():
        for count in range(6000):
            beats.write_text(str(count))
            time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt), in_background(beat):
        wait_until(beats.exists)
        raise KeyboardInterrupt
    beats.unlink()
    time.sleep(0.2)
    assert not beats.exists()


@pytest.mark.slow
def test_work_in_the_background_gives_its_result_or_none_if_it_fails():
    with in_background(lambda: {"answer": 6 * 7}) as answer, in_background(lambda: 1 / 0) as failure:
        assert (answer(), failure()) == ({"answer": 42}, None)


def test_the_estimate_follows_the_pace_of_the_machine():
    estimate = waiting.Estimate(seconds=20, work=10)
    assert estimate.seconds_left(elapsed=1, work_left=10) == 19
    assert estimate.seconds_left(elapsed=10, work_left=6) == 30  # Half as fast as was guessed.
    assert estimate.seconds_left(elapsed=15, work_left=6) == 25
    assert estimate.seconds_left(elapsed=99, work_left=6) == 1


@pytest.mark.parametrize(
    ("language", "note", "left"),
    [
        ("en", "Compiling engine, critic (once only)…", "Compiling, about 900 s left"),
        ("zh", "正在编译，只需一次（引擎", "正在编译，大约还要 900 秒"),
    ],
)
def test_people_see_what_is_compiled_and_how_long_is_left(language, note, left, monkeypatch, caplog):
    shown = []
    monkeypatch.setattr(waiting.StatusLine, "show", lambda self, done, total, text: shown.append(text))
    monkeypatch.setattr(waiting.Estimate, "seconds_left", lambda self, elapsed, work_left: 900)
    monkeypatch.setattr(waiting, "_SECONDS_BETWEEN_UPDATES", 0.01)
    with (
        speaking(language),
        waiting.countdown([Message("engine"), Message("critic")], True, 900, lambda: 900),
    ):
        wait_until(lambda: shown)
    assert note in caplog.text
    assert shown[0] == left
