"""The source files that a Python file imports, found without running it."""

import ast
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path


def imported_files(
    path: Path, top: Path, is_wanted: Callable[[Path], bool], source: str | None = None
) -> list[Path]:
    """The wanted files under `top` that `path` imports, directly or through each other, depth first.

    `top` may hold whole libraries too, which are not searched. `source` stands in for the text of `path`.
    """
    found = {path: None}

    def visit(path: Path, source: str | bytes) -> None:
        for imported in direct_imports(path, top, source):
            if imported not in found and is_wanted(imported):
                found[imported] = None
                visit(imported, imported.read_bytes())

    visit(path, path.read_bytes() if source is None else source)
    return list(found)[1:]


def direct_imports(path: Path, top: Path, source: str | bytes) -> Iterator[Path]:
    """The files that the import statements in `source` run, in functions too, each after its packages."""
    for level, parts in _imported_names(source):
        folder = path.parents[level - 1] if 0 < level <= len(path.parents) else top
        for name in parts:
            yield from _modules(folder, [name])
            yield from _lazily_loaded(folder, name)
            folder /= name


def _lazily_loaded(package: Path, name: str) -> Iterator[Path]:
    """The files that a package loads on the first use of a name. Its stub says where each name is from."""
    stub = package / "__init__.pyi"
    if stub.is_file():
        for _, (*module, offered) in _imported_names(stub.read_bytes()):
            if name in (offered, "*"):
                yield from _modules(package, module)


def _modules(folder: Path, parts: list[str]) -> Iterator[Path]:
    """The files of a dotted name, from the outermost package in."""
    for name in parts:
        yield from filter(Path.is_file, (folder / f"{name}.py", folder / name / "__init__.py"))
        folder /= name


@lru_cache(maxsize=1024)
def _imported_names(source: str | bytes) -> list[tuple[int, list[str]]]:
    """Each dotted name that `source` imports and that may be a module, as its leading dots and its parts."""
    try:
        nodes: list[ast.AST] = [ast.parse(source)]
    except (SyntaxError, ValueError):
        return []  # Importing it will say so.
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [(0, alias.name.split(".")) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            names += [(node.level, [*package, alias.name]) for alias in node.names]
        # Breadth first, as `ast.walk` goes. No expression holds a statement.
        nodes += [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
    return names
