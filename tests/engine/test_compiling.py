"""These compile from nothing in other processes."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow


def run(program, cwd, **environment):
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), "Compiling" in done.stderr


def test_the_cache_is_used_until_a_callee_in_another_file_changes(tmp_path):
    shutil.copytree(ROOT / "simulator", tmp_path / "simulator")
    program = "import simulator; print(simulator.fewest_plays('paoyao', '456'))"
    cache = {"PAIPU_CACHE_DIR": str(tmp_path / "cache")}
    assert run(program, tmp_path, **cache) == ("1", True)
    assert run(program, tmp_path, **cache) == ("1", False)
    words = tmp_path / "simulator" / "kernels" / "words.py"
    words.write_text(words.read_text().replace("(ALL_RANKS << 4)) == 0", "(ALL_RANKS << 4)) == 1"))
    assert run(program, tmp_path, **cache) == ("3", True)


def test_a_second_process_compiles_nothing_to_play(tmp_path):
    program = (
        "import simulator, tempfile; simulator.simulate('paoyao', deals=5, out=tempfile.mkdtemp(dir='.'))"
    )
    run(program, tmp_path)
    assert run(program, tmp_path) == ("", False)


def test_cached_code_loads_without_numbas_compiler(tmp_path):
    program = "import simulator, sys; simulator.fewest_plays('paoyao', '456'); print('numba.np.linalg' in sys.modules)"
    cache = {"PAIPU_CACHE_DIR": str(tmp_path / "cache")}
    assert run(program, tmp_path, **cache) == ("True", True)
    assert run(program, tmp_path, **cache) == ("False", False)


def test_a_script_without_a_main_guard_runs_once_and_two_may_start_together(tmp_path):
    (tmp_path / "script.py").write_text(
        """
import simulator
from simulator.games import PAOYAO
from simulator.kernels import compiler
print("begun")
compiler._SECONDS_TO_START_A_PROCESS = -1
compiler.compile_together([PAOYAO.fewest_plays, PAOYAO.greedy], workers=2)
print(simulator.fewest_plays("paoyao", "456"))
"""
    )
    environment = os.environ | {"PAIPU_CACHE_DIR": str(tmp_path / "cache")}
    options = {"cwd": tmp_path, "env": environment, "stdout": subprocess.PIPE, "text": True}
    scripts = [subprocess.Popen([sys.executable, "script.py"], **options) for _ in range(2)]
    assert [script.communicate()[0].split() for script in scripts] == [["begun", "1"]] * 2
    assert len(list((tmp_path / "cache").rglob("*.code"))) == 2


def test_it_runs_without_a_folder_to_cache_in(tmp_path):
    (tmp_path / "file").touch()
    program = "import simulator, numba; print(simulator.fewest_plays('paoyao', '456'), repr(numba.config.CACHE_DIR))"
    assert run(program, tmp_path, PAIPU_CACHE_DIR=str(tmp_path / "file")) == ("1 ''", True)


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_no_kernel_reaches_out_of_bounds(game, tmp_path):
    program = f"""
import analytics, simulator
crowded = {{0: "H2 H2 S4 S4 C4 C4 S5 S5 C5 S6 S6 C6 S7 S7 C7 S8 S8 C8 S9 S9 C9 ST ST CT SJ SJ SA"}}
for index, hold in enumerate([None, crowded]):
    simulator.simulate("{game}", matches=400, bots="heuristic,random,greedy,random", hold=hold, out=str(index))
    hands = analytics.open(str(index)).sql("select cards from hands limit 40").fetchall()
    print(max(simulator.fewest_plays("{game}", cards) for cards, in hands) > 3)
"""
    assert run(program, tmp_path, NUMBA_BOUNDSCHECK="1")[0].split() == ["True", "True"]
