"""Whatever a kernel was built from must name its cache, however it was reached, and nothing else may."""

import pytest

from simulator.kernels import code_cache

FILES = {
    "__init__.py": "",
    "__init__.pyi": "from .deep.lazy import LAZY as LAZY\nfrom .unused import UNUSED as UNUSED",
    "deep/__init__.py": "from .exported import EXPORTED",
    "deep/exported.py": "EXPORTED = 1",
    "deep/lazy.py": "LAZY = 1",
    "deep/plain.py": "from ..further import FURTHER",
    "further.py": "FURTHER = 1",
    "reader.py": 'WORTH = read(FOLDER / "worth.txt")',
    "unused.py": "UNUSED = 1",
    "tables/worth.txt": "1",
}


def package_with(source, tmp_path, monkeypatch):
    package = tmp_path / "simulator"
    for name, text in (FILES | {"entry.py": source}).items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(text)
    monkeypatch.setenv("PAIPU_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(code_cache, "_PACKAGE", package)
    return package


def digest_in_a_new_process():
    code_cache._package_files.cache_clear()
    code_cache._digest_of_file.cache_clear()
    return code_cache.source_digest.__wrapped__("simulator.entry")


@pytest.mark.parametrize(
    ("source", "edited", "matters"),
    [
        ("import simulator.deep.plain", "deep/plain.py", True),
        ("import simulator.deep.plain as plain", "further.py", True),
        ("from . import further", "further.py", True),
        ("from .deep.plain import *", "further.py", True),
        ("from simulator.deep import EXPORTED", "deep/exported.py", True),
        ("from simulator import LAZY", "deep/lazy.py", True),
        ("def late():\n    from simulator import further", "further.py", True),
        ("WORTH = read('tables/worth.txt')", "tables/worth.txt", True),
        ("from . import reader", "tables/worth.txt", True),
        ("from simulator import LAZY", "unused.py", False),
    ],
)
def test_an_edit_changes_the_key(source, edited, matters, tmp_path, monkeypatch):
    package = package_with(source, tmp_path, monkeypatch)
    before = digest_in_a_new_process()
    (package / edited).write_text(FILES[edited] + "\n# changed")
    assert (digest_in_a_new_process() != before) == matters


def test_a_process_that_outlives_an_upgrade_keeps_its_old_code_apart(tmp_path, monkeypatch):
    package = package_with("from . import further", tmp_path, monkeypatch)
    code_cache.source_digest.__wrapped__("simulator.further")
    (package / "further.py").write_text("FURTHER = 2")
    with_old_further = code_cache.source_digest.__wrapped__("simulator.entry")
    assert with_old_further != digest_in_a_new_process()


def test_stray_files_leave_the_key_alone(tmp_path, monkeypatch):
    package = package_with("from . import reader", tmp_path, monkeypatch)
    before = digest_in_a_new_process()
    left_by_systems = [".DS_Store", "._worth.txt", "._entry.py", "Thumbs.db", "desktop.ini", "Icon"]
    left_by_editors = ["entry.py~", "entry.py.orig", ".entry.py.swp", "worth.txt.bak", "#worth.txt#", "4913"]
    left_by_people = ["notes.txt", "worth copy.txt", "worth - 副本.txt", "entry (1).py"]
    for name in (*left_by_systems, *left_by_editors, *left_by_people):
        (package / name).write_bytes(b"\0\1")
        (package / "tables" / name).write_bytes(b"\0\1")
    assert digest_in_a_new_process() == before


def test_libraries_installed_beside_the_package_are_not_searched(tmp_path, monkeypatch):
    files = {
        "simulator/entry.py": "import library.part",
        "library/__init__.py": "",
        "library/__init__.pyi": "from .part import part",
        "library/part/__init__.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("PAIPU_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(code_cache, "_PACKAGE", tmp_path / "simulator")
    before = digest_in_a_new_process()
    (tmp_path / "library/part/__init__.py").write_text("# changed")
    assert digest_in_a_new_process() == before
