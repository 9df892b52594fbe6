"""One folder uses what numba does not promise to keep, so that a new numba has one place to break."""

import ast

import pytest

from tests.support import ROOT

HOME = "simulator/kernels/numba_internals/"
PUBLIC_NAMES = {
    "numba.types",
    "numba.njit",
    "numba.from_dtype",
    "numba.int64",
    "numba.config",
    "numba.__version__",
    "numba.extending.register_jitable",
    "numba.extending.is_jitted",
}
PRIVATE_MEMBERS = {"_cache", "_compiler", "targetoptions", "overloads", "_nrt"}


def internals_in(source):
    """The names of numba and llvmlite in the source that are not public, and a jitted function's private members."""
    names = set()
    members = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names} - {"numba"}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "numba":
            names.add(f"numba.{node.attr}")
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) != "self":
            members.add(node.attr)
        elif isinstance(node, ast.Constant):
            members.add(node.value)
    of_numba = {name for name in names if name.partition(".")[0] in ("numba", "llvmlite")}
    return (of_numba - PUBLIC_NAMES) | (members & PRIVATE_MEMBERS)


@pytest.mark.parametrize(
    "source",
    [
        "from numba.core import cgutils",
        "import llvmlite.ir",
        "from numba.extending import intrinsic",
        "import numba; numba.core.caching",
        "function._cache = None",
        "options = {'_nrt': False}",
    ],
)
def test_a_use_of_the_internals_is_seen(source):
    assert internals_in(source)


def test_one_folder_uses_the_internals_and_the_architecture_page_names_it():
    files = [path for folder in ("simulator", "analytics") for path in (ROOT / folder).rglob("*.py")]
    sources = {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in files}
    suspects = {name: source for name, source in sources.items() if "numba" in source or "llvmlite" in source}
    folders = {name.rpartition("/")[0] + "/" for name, source in suspects.items() if internals_in(source)}
    assert folders == {HOME}
    assert f"`{HOME.removeprefix('simulator/')}`" in (ROOT / "docs/architecture.md").read_text(
        encoding="utf-8"
    )
