import ast
import graphlib
import subprocess
import sys

import pytest

import simulator
from tests.support import ROOT

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("simulator", "analytics")
    for path in (ROOT / package).rglob("*.py")
}


def imports_of(module):
    """The project's modules that it imports as it loads."""
    for node in ast.parse(MODULES[module].read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield from {name if name in MODULES else node.module} & MODULES.keys()
        elif isinstance(node, ast.Import):
            yield from {alias.name for alias in node.names} & MODULES.keys()


def test_no_imports_go_in_a_circle():
    order = graphlib.TopologicalSorter({module: set(imports_of(module)) for module in MODULES}).static_order()
    assert set(order) == set(MODULES)


def test_the_simulator_never_imports_analytics():
    sources = (
        path.read_text(encoding="utf-8") for name, path in MODULES.items() if name.startswith("simulator")
    )
    assert not any("import analytics" in source or "from analytics" in source for source in sources)


def modules_loaded_by(*arguments):
    program = "import sys; from analytics.cli import run; assert run(sys.argv[1:]) == 0; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], capture_output=True, check=True
    )
    return set(done.stdout.decode().split())


def test_help_loads_no_heavy_library():
    assert not modules_loaded_by("--help") & {"numba", "numpy", "duckdb", "pyarrow", "pandas"}


def test_sql_loads_no_compiler(tmp_path):
    simulator.deal("paoyao", 1, tmp_path)
    assert "numba" not in modules_loaded_by("sql", tmp_path, "from hands")


@pytest.mark.parametrize("cards", [["guandan", "S7 C7 H2"], ["paoyao", "44A"]])
def test_the_referees_share_nothing_with_the_engine(cards):
    assert not any(name.startswith("simulator.kernels") for name in modules_loaded_by("judge", *cards))
