import pytest

import simulator
from analytics.cli import run

MIXED_BOTS = ["greedy", "random", "random", "greedy"]


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A few matches of each game, by its name. Tests must not change them."""
    folder = tmp_path_factory.mktemp("runs")
    options = {"guandan": {"max_deals": 8}, "paoyao": {"deals_per_match": 4}}
    return {
        game: simulator.simulate(
            game, matches=3, bots=MIXED_BOTS, rules=rules, seed=4, out=folder / game, workers=1
        )
        for game, rules in options.items()
    }


@pytest.fixture
def paipu(capsys):
    """Runs a command line, and gives its exit status, output and notes."""

    def command(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def imported(tmp_path):
    """Imports texts or bytes, each as a file, and gives the report and the dataset's folder."""
    made = []

    def import_them(*contents, **options):
        folder = tmp_path / f"import{len(made)}"
        folder.mkdir()
        made.append(folder)
        files = [folder / f"file{index}" for index in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return simulator.import_records(files, folder / "out", **options), folder / "out"

    return import_them
