"""Pin a release: write the files and the description of its public face that later tests hold paipu to.

Add the release to `face.RELEASES`, and run `python -m tests.promises.pin RELEASE` once, with that release's code.
"""

import contextlib
import json
import lzma
import os
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

import analytics
import simulator
from analytics.cli import run
from tests.promises import face
from tests.promises.face import FIXTURES, GAMES, RELEASES
from tests.support import ROOT

TRAIN = ("train", "paoyao", "--seed", 3, "--out", "trained.npz")
DATASETS = {
    "expert-guandan": ("simulate", "guandan", "--seed", 3, "--bots", "expert,heuristic"),
    "expert-paoyao": ("simulate", "paoyao", "--seed", 3, "--bots", "expert,trained.npz"),
    "where": ("simulate", "guandan", "--seed", 3, "--leader", "East", "--where", "South: natural_bombs >= 3"),
}
"""The command that makes each, less its `--deals 2` and `--out`."""


def paipu(*arguments):
    return run([str(argument) for argument in arguments])


def write_training_run():
    """A model with its log and checkpoint. Their numbers are coarsened, or they would take tens of megabytes."""
    assert paipu(*TRAIN, "--budget", 128) == 0
    checkpoint = Path("trained.checkpoint")
    with np.load(checkpoint) as file:
        arrays = dict(file)
    for name, array in arrays.items():
        if ".axes" in name:
            arrays[name] = np.eye(len(array), dtype=array.dtype)
        elif re.search(r"\.(mean|square|products)", name):
            arrays[name] = np.zeros_like(array)
        elif "_first" in name:
            arrays[name] = np.round(array * 4) / 4 + 0  # Adding 0 turns -0 into 0.
    with checkpoint.open("wb") as file:
        np.savez(file, **arrays)
    # With no step left to take, this writes the checkpoint's model.
    assert paipu(*TRAIN, "--budget", 128) == 0
    Path("trained.checkpoint.xz").write_bytes(lzma.compress(checkpoint.read_bytes()))
    checkpoint.unlink()


def write_stored_files():
    write_training_run()
    for name, command in DATASETS.items():
        assert paipu(*command, "--deals", 2, "--out", name) == 0
        Path(name, ".lock").unlink(missing_ok=True)
    for game in GAMES:
        analytics.export(FIXTURES / game, f"records/{game}.xlsx")
        hand = " ".join(simulator.State(game, seed=1).hands[0])
        level = " [level 5]" if game == "guandan" else ""
        Path(f"records/{game}-position.paipu").write_text(f"[game {game}]{level}\nSouth holds {hand}\n")


def documented(objects):
    """The members that the manual or a public docstring names. The others are not promised."""
    pages = [ROOT / "README.md", *(page for page in (ROOT / "docs").rglob("*.md"))]
    texts = [page.read_text(encoding="utf-8") for page in pages]
    texts += [
        getattr(package, name).__doc__ or "" for package in (simulator, analytics) for name in package.__all__
    ]
    words = set(re.findall(r"[`.](\w+)", " ".join(texts)))
    return {kind: {name: found[name] for name in found if name in words} for kind, found in objects.items()}


def write_face(release, scratch):
    def write(part, description):
        text = json.dumps(description, ensure_ascii=False, separators=(",", ":"))
        Path("face", f"{part}.json").write_text(text + "\n", encoding="utf-8")

    Path("face").mkdir(exist_ok=True)
    write("commands", face.commands())
    write("names", face.names())
    write("objects", documented(face.objects(scratch)))
    write("views", {game: face.views(FIXTURES / game) for game in GAMES})
    write("digests", {name: face.digest(name, release=release) for name in DATASETS})
    write("sayings", {game: face.sayings_found(game, scratch / f"{game}-lore") for game in GAMES})
    (scratch / "faults").mkdir()
    printed = {"faults": face.json_of_faults(scratch / "faults")}
    for game in GAMES:
        face.play_datasets(game, scratch / game)
        commands = face.json_commands(game, scratch / game)
        printed[game] = {name: face.json_keys(*arguments) for name, arguments in commands.items()}
    write("json", printed)
    write("json-slow", face.json_of_slow_commands(scratch))


if __name__ == "__main__":
    os.environ["PAIPU_LANG"] = "en"
    [release] = sys.argv[1:]
    with contextlib.chdir(RELEASES[release]), tempfile.TemporaryDirectory() as scratch:
        write_stored_files()
        write_face(release, Path(scratch))
