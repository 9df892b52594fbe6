"""Pin a release: write the files and the description of its public face that later tests hold paipu to.

Add the release to `face.RELEASES`, let `write_stored_files` make what is new in it, and run
`python -m tests.promises.pin RELEASE` once, with that release's code.
"""

import contextlib
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import analytics
import simulator
from analytics.cli import run
from tests.promises import face
from tests.promises.face import FIXTURES, GAMES, RELEASES
from tests.support import ROOT

RUNS = {
    "priced-guandan": ("simulate", "guandan", "--seed", 3, "--deals"),
    "priced-paoyao": ("simulate", "paoyao", "--seed", 3, "--deals"),
    "riffled": (
        "simulate",
        "paoyao",
        "--seed",
        3,
        "--set",
        "riffles=2",
        "--set",
        "deal_packet=3",
        "--matches",
    ),
    "given-hands": ("simulate", "guandan", "--hands", FIXTURES / "guandan", "--bots", "greedy", "--deals"),
    "sweep": ("sweep", "paoyao", "--seed", 3, "--vary", "failed_snow_score=1,-2", "--deals"),
}
"""The command that makes each, less its count of 1 and `--out`."""
CLUB = """日期,桌号,场次,南,东,北,西,名次,茶
2025-03-07,1,1,王芳,李伟,陈静,赵强,王芳 陈静,绿茶
2025-03-07,1,1,,,,,李伟 王芳 赵强,

日期,胜方,负方,升级
2025-03-14,王芳/李伟,陈静/赵强,2

日期,队伍A,队伍B,级数A,级数B
2025-03-21,青松,白杨,5,A
"""
"""A sheet with tags, a deal without seats, and a whole match."""
RECORD_ENDINGS = ("paipu", "csv", "xlsx")


def paipu(*arguments):
    return run([str(argument) for argument in arguments])


def write_stored_files(scratch):
    """A sample of each thing that no earlier release stored."""
    for name, command in RUNS.items():
        assert paipu(*command, 1, "--out", name) == 0
    for game in GAMES:
        analytics.annotate(f"priced-{game}")
    (scratch / "club.csv").write_text(CLUB, encoding="utf-8")
    assert simulator.import_records(scratch / "club.csv", "club", game="guandan").ok
    for ending in RECORD_ENDINGS:
        analytics.export("club", f"records/club.{ending}")
    # paipu reads none of these.
    for pattern in (".lock", "views.sql", "sweep.png"):
        for file in Path().rglob(pattern):
            file.unlink()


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
    write("views", {game: face.views(f"priced-{game}") for game in GAMES})
    write("digests", {name: face.digest(name, release=release) for name in (*RUNS, "club")})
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
    RELEASES[release].mkdir()
    with contextlib.chdir(RELEASES[release]), tempfile.TemporaryDirectory() as scratch:
        write_stored_files(Path(scratch))
        write_face(release, Path(scratch))
