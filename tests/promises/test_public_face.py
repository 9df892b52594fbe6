"""The commands, views and names of every release stay. More may be added."""

import shutil

import pytest
from numba import njit

import analytics
import simulator
from simulator import compiled as c
from tests.promises import face
from tests.promises.face import FIXTURES, GAMES, RELEASES, broken_promises, json_keys, lost, promised

SLOW_COMMANDS = (
    *("study tribute", "study snow", "study luck", "study lore", "study fairness", "study players"),
    *("study mistakes", "sweep", "compare", "tune", "review"),
)
JSON_COMMANDS = sorted(
    {(game, name) for release in RELEASES for game in GAMES for name in promised("json", release)[game]}
)


def test_commands_keep_their_arguments():
    assert broken_promises(face.commands(), "commands") == []


def test_names_keep_their_signatures_and_values():
    assert broken_promises(face.names(), "names") == []


@pytest.mark.slow
def test_objects_keep_their_attributes_and_methods(tmp_path):
    assert broken_promises(face.objects(tmp_path), "objects") == []


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """For each game, the folder of its datasets."""
    found = {game: tmp_path_factory.mktemp(game) for game in GAMES}
    for game, folder in found.items():
        face.play_datasets(game, folder)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_views_keep_their_columns_and_types(game, folders, tmp_path):
    for dataset in (folders[game] / "played", FIXTURES / game):
        priced = shutil.copytree(dataset, tmp_path / dataset.name)
        analytics.annotate(priced)
        assert broken_promises(face.views(priced), "views", game) == []


@pytest.mark.parametrize(
    ("game", "name"),
    [
        pytest.param(game, name, marks=[pytest.mark.slow] if name in SLOW_COMMANDS else [])
        for game, name in JSON_COMMANDS
    ],
)
def test_json_keeps_its_tables_and_keys(game, name, folders):
    printed = json_keys(*face.json_commands(game, folders[game])[name])
    assert broken_promises(printed, "json", game, name) == []


@pytest.mark.slow
def test_json_faults_keep_their_keys(tmp_path):
    assert broken_promises(face.json_of_faults(tmp_path), "json", "faults") == []


@pytest.mark.slow
def test_json_of_bench_demo_and_train_keeps_its_tables_and_keys(tmp_path):
    assert broken_promises(face.json_of_slow_commands(tmp_path), "json-slow") == []


@njit
def mixed_choice(view, moves, own):
    """A move that hangs on every documented member of the view, and on every reader of moves."""
    facts = [own, view.stage, view.seat, view.turn, view.holder, c.below(view.luck, 1000)]
    facts += [view.left[seat] for seat in range(4)]
    facts += [c.count(counts, rank) for counts in (view.counts, view.played) for rank in range(15)]
    seen = [view.to_beat, moves[-1]]
    if view.turn:
        facts.append(view.history[view.turn - 1].seat)
        seen.append(view.history[view.turn - 1].move)
    for move in seen:
        facts += [c.kind(move), c.size(move), c.wilds(move), c.height(move), c.count(c.naturals(move), 5)]
        facts.append(c.strength(move) if c.is_bomb(move) else -1)
    mixed = 0
    for fact in facts:
        mixed = (31 * mixed + fact) % 1_000_003
    return moves[mixed % len(moves)]


@njit
def guandan_reader(view, moves):
    return mixed_choice(view, moves, view.level)


@njit
def paoyao_reader(view, moves):
    return mixed_choice(view, moves, 7 * view.points[0] + 3 * view.points[1] + view.pot)


def played_by_reader(game, folder):
    if game == "paoyao":
        return face.digest(simulator.simulate(game, matches=2, bots=paoyao_reader, seed=1, out=folder))
    # The release picked suits that could break a straight flush, so only deals without one are comparable.
    simulator.simulate(game, deals=1000, bots=guandan_reader, seed=1, out=folder)
    return face.digest(folder, "deal_id not in (select deal_id from hands where straight_flush)")


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_a_numba_bot_reads_the_same_view(game, tmp_path):
    assert played_by_reader(game, tmp_path) == promised("digests")[f"numba-{game}"]


@pytest.mark.parametrize(
    ("later", "breaks"),
    [
        (lambda a, b=1, *, c=2, more=3: None, False),
        (lambda a, b=1, more=3, c=2: None, False),
        (lambda a, b=1: None, True),
        (lambda renamed, b=1, *, c=2: None, True),
        (lambda a, more=3, b=1, *, c=2: None, True),
        (lambda a, b=0, *, c=2: None, True),
        (lambda a, *, b=1, c=2: None, True),
        (lambda a, /, b=1, *, c=2: None, True),
        (lambda a, b=1, *, c=2, more: None, True),
    ],
)
def test_only_additions_count_as_compatible(later, breaks):
    assert bool(lost(face.signature(lambda a, b=1, *, c=2: None), face.signature(later))) == breaks
