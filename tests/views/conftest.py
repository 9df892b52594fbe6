import pytest

import analytics
import simulator


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """For each game, the folder of a few matches in two shards."""
    folders = {game: tmp_path_factory.mktemp(game) for game in ("guandan", "paoyao")}
    for game, folder in folders.items():
        for matches in (2, 5):
            simulator.simulate(game, matches=matches, bots="heuristic,greedy", seed=7, out=folder)
    return folders


@pytest.fixture(scope="session")
def runs(played):
    """The same datasets, open."""
    with analytics.open(played["guandan"]) as guandan, analytics.open(played["paoyao"]) as paoyao:
        yield {"guandan": guandan, "paoyao": paoyao}
