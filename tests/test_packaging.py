import ast
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import numba
import numpy
import pandas
import pyarrow
import pytest

from tests.language.catalogue import sources
from tests.support import ROOT

# An extra may be absent here, so the names of its modules cannot be looked up.
MODULES_OF_EXTRAS = {
    "distributed": "cluster",
    "gymnasium": "rl",
    "pettingzoo": "rl",
    "pyspiel": "bench",
    "torch": "train",
}


def normalised(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_libraries():
    """The top-level names that the packages import anywhere, less Python's and their own."""
    names = set()
    for tree in (source for source in sources().values() if isinstance(source, ast.AST)):
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"analytics", "simulator"}


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = set(map(normalised, project["dependencies"]))
    installed = packages_distributions()
    libraries = imported_libraries()
    assert {"numba", "llvmlite", "torch"} <= libraries
    assert set(MODULES_OF_EXTRAS.values()) <= project["optional-dependencies"].keys()
    undeclared = [
        library
        for library in libraries - MODULES_OF_EXTRAS.keys()
        if declared.isdisjoint(map(normalised, installed.get(library, [])))
    ]
    assert undeclared == []


@pytest.mark.slow
def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, ROOT]
    subprocess.run(build, check=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path)
    # As in a real installation, the libraries lie beside our packages.
    for library in (numba, numpy, pandas, pyarrow):
        (tmp_path / library.__name__).symlink_to(library.__path__[0])
    program = (
        "import analytics, os; assert analytics.__file__.startswith(os.getcwd());"
        "analytics.demo('demo', deals=1000); analytics.copy_notebooks('copies');"
        "analytics.show('demo/paoyao-matches', 0).html();"
        "analytics.hand('paoyao', 'SA S4 H4', samples=20)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert (tmp_path / "demo" / "guandan.html").exists()
    assert len(list((tmp_path / "copies").glob("*.ipynb"))) == len(list((ROOT / "notebooks").glob("*.ipynb")))
