import ast
import functools
import graphlib
import subprocess
import sys

import pytest

import simulator
from simulator.files.sources import direct_imports
from tests.support import ROOT

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("simulator", "analytics")
    for path in (ROOT / package).rglob("*.py")
}


NAMES = {path: name for name, path in MODULES.items()}


def imports_of(module):
    """The modules that it imports anywhere, or reaches through a package's public names."""
    path = MODULES[module]
    source = path.read_text(encoding="utf-8")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in ("simulator", "analytics"):
            source += f"\nfrom {node.value.id} import {node.attr}"
    found = {NAMES[imported] for imported in direct_imports(path, ROOT, source)}
    # Importing a module runs the packages around it, which depends on them only if they hold code.
    return {name for name in found if holds_code(name) and not f"{module}.".startswith(f"{name}.")}


@functools.cache
def holds_code(module):
    return "." in module and len(ast.parse(MODULES[module].read_bytes()).body) > 1


def folder_of(module, depth):
    """A module at the top of a package stands for itself."""
    parts = module.split(".")
    is_file_in_folder = MODULES[module].name != "__init__.py" and len(parts) > 2
    return ".".join((parts[:-1] if is_file_in_folder else parts)[:depth])


EDGES = {module: imports_of(module) for module in MODULES}


def test_lazy_imports_are_seen():
    assert "simulator.runs.api" in EDGES["analytics.cli.runs"]
    assert "simulator.guandan.engine.entries" in EDGES["simulator.games.guandan"]


@pytest.mark.parametrize("depth", [2, 3])
def test_no_imports_go_in_a_circle_between_folders(depth):
    order = graphlib.TopologicalSorter()
    for module, imported in EDGES.items():
        folder = folder_of(module, depth)
        order.add(folder, *{folder_of(other, depth) for other in imported} - {folder})
    assert len(list(order.static_order())) > 20


def test_the_simulator_never_imports_analytics():
    edges = [(module, other) for module in MODULES for other in EDGES[module]]
    assert [(a, b) for a, b in edges if a.startswith("simulator") and b.startswith("analytics")] == []


def test_no_module_is_imported_by_a_string():
    sources = {name: path.read_text(encoding="utf-8") for name, path in MODULES.items()}
    assert [name for name, source in sources.items() if "import_module(" in source] == []


def modules_loaded_by(*arguments):
    program = "import sys; from analytics.cli import run; assert run(sys.argv[1:]) == 0; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], capture_output=True, check=True
    )
    return set(done.stdout.decode().split())


def test_help_loads_no_heavy_library():
    assert not modules_loaded_by("--help") & {"numba", "numpy", "duckdb", "pyarrow", "pandas"}


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_simulate_loads_nothing_for_analysis(game, tmp_path):
    loaded = modules_loaded_by("simulate", game, "--deals", 2, "--out", tmp_path)
    assert not loaded & {"pandas", "duckdb", "matplotlib"}


def test_sql_loads_no_heavy_library_but_duckdb(tmp_path):
    simulator.deal("paoyao", 1, tmp_path)
    assert not modules_loaded_by("sql", tmp_path, "from hands") & {"numba", "pandas", "openpyxl", "scipy"}


@pytest.mark.parametrize("cards", [["guandan", "S7 C7 H2"], ["paoyao", "44A"]])
def test_the_referees_share_nothing_with_the_engine(cards):
    assert not any(name.startswith("simulator.kernels") for name in modules_loaded_by("judge", *cards))
