import pytest

import analytics
import simulator
from tests.support import ROOT


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """For each game, the folder of some matches in several shards."""
    folders = {game: tmp_path_factory.mktemp(game) for game in ("guandan", "paoyao")}
    for game, folder in folders.items():
        for matches in (6, 13, 20):
            simulator.simulate(game, matches=matches, bots="greedy", seed=4, out=folder)
    return folders


@pytest.fixture(scope="session")
def runs(played):
    """The same datasets, open."""
    with analytics.open(played["guandan"], workers=2) as guandan, analytics.open(played["paoyao"]) as paoyao:
        yield {"guandan": guandan, "paoyao": paoyao}


@pytest.fixture(scope="session")
def stored():
    """The folder of the datasets that the first release made."""
    return ROOT / "tests" / "fixtures" / "format-1"
