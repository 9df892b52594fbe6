import os
import shutil

import pytest

import analytics
import simulator
from tests.support import ROOT, value

STORED = ROOT / "tests" / "fixtures" / "format-1" / "paoyao"


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such names")
@pytest.mark.parametrize("name", ["d\\e[1]", "d\\e", "d*\\?", "e[1]"])
def test_a_folder_opens_whatever_its_name(name, tmp_path):
    for lookalike in ("d/e1", "d/e", "e1"):
        shutil.copytree(STORED.with_name("imported-paoyao"), tmp_path / lookalike)
    shutil.copytree(STORED, tmp_path / name)
    query = "select sum(hash(cards)) from hands"
    assert value(tmp_path / name, query) == value(STORED, query)


def test_a_dataset_under_two_names_is_not_counted_twice(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "g")
    if not (tmp_path / "G").exists():  # On Windows it does.
        (tmp_path / "G").symlink_to(folder)
    with pytest.raises(simulator.InputError, match="named twice"):
        analytics.open(folder, tmp_path / "G")
