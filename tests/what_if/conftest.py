import pytest

import analytics
import simulator


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A small dataset of matches for each game."""
    return {
        game: simulator.simulate(game, matches=12, seed=4, out=tmp_path_factory.mktemp(game))
        for game in ("guandan", "paoyao")
    }


@pytest.fixture(scope="session")
def runs(played):
    """The same datasets, open."""
    with analytics.open(played["guandan"]) as guandan, analytics.open(played["paoyao"]) as paoyao:
        yield {"guandan": guandan, "paoyao": paoyao}
