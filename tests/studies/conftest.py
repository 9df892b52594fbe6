"""Small datasets that the tests of the studies share, and a way to write one by hand."""

import functools
import itertools

import pytest

import analytics
import simulator
from simulator.dataset.arrow import from_rows
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Recipe
from simulator.dataset.shards import ShardWriter
from simulator.dataset.writer import writing
from simulator.games import game_named

EVERY_DEAL = 10_000


@pytest.fixture(scope="session")
def matches(tmp_path_factory):
    """For each game, the folder of some matches of greedy play."""
    folders = {game: tmp_path_factory.mktemp("studies") / game for game in ("guandan", "paoyao")}
    for game, folder in folders.items():
        simulator.simulate(game, matches=200, bots="greedy", seed=5, out=folder)
    return folders


@pytest.fixture(scope="session")
def studied(matches):
    """Gives a study of a game's matches. It is made once, so a test must not change it."""

    @functools.cache
    def study(game, name):
        return analytics.study(name, matches[game], sample=EVERY_DEAL if name == "snow" else 800)

    return study


@pytest.fixture
def printed_again(studied, monkeypatch):
    """Gives the arguments of a command that prints one of those studies without working it out again."""

    def arguments(game, name):
        found = studied(game, name)
        monkeypatch.setattr("analytics.studies.api.study", lambda *_, **options: found)
        return "study", name, "DIR"

    return arguments


@pytest.fixture(scope="session")
def reported(matches, tmp_path_factory):
    """Gives the studies and the path of a report on a game's matches."""

    @functools.cache
    def report(game):
        path = tmp_path_factory.mktemp("report") / "page.html"
        return analytics.report(matches[game], path, sample=400, bots="greedy,random"), path

    return report


@pytest.fixture
def short_careers(monkeypatch):
    """Long careers take most of the time of a small study of snow."""
    monkeypatch.setattr("analytics.studies.careers.DEALS", (100,))


@pytest.fixture
def written(tmp_path):
    """Makes a dataset of the given rows, as an import would."""
    numbers = itertools.count()

    def write(game, *, duplicate=False, **rows):
        known, folder = game_named(game), Folder(tmp_path / f"written-{next(numbers)}")
        recipe = Recipe(game, "imported", known.rules().as_dict(), duplicate=duplicate)
        with writing(folder, recipe, 1) as writer:
            shard = ShardWriter(folder, recipe, 0)
            shard.add({name: from_rows(known.tables[name], table) for name, table in rows.items()})
            writer.record(shard.finish(1))
        return analytics.open(folder.root)

    return write


@pytest.fixture(scope="session")
def pick():
    """Finds the one row of a table that has the given keys."""

    def only_row(table, **keys):
        for column, value in keys.items():
            table = table[table[column] == value]
        assert len(table) == 1, keys
        return table.iloc[0]

    return only_row
