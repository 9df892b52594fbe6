"""Describing the public face as plain data, and finding what a later one has lost.

Each release described itself with these functions (see `pin.py`). Its description is never made again.
"""

import contextlib
import enum
import hashlib
import inspect
import io
import json
import tomllib

import pytest
import typer

import analytics
import simulator
import simulator.compiled
from analytics.cli import app, run
from tests.support import ROOT

RELEASES = {
    "950e733": ROOT / "tests" / "fixtures" / "format-1",
    "9a8e363": ROOT / "tests" / "fixtures" / "release-9a8e363",
    "1.2.0": ROOT / "tests" / "fixtures" / "release-1.2.0",
}
"""The folder of the files that each release made, oldest first."""
FIRST_RELEASE = next(iter(RELEASES))
FIXTURES = RELEASES[FIRST_RELEASE]
GAMES = ("guandan", "paoyao")
REQUIRED = "(required)"


def promised(part, release=FIRST_RELEASE):
    return json.loads((RELEASES[release] / "face" / f"{part}.json").read_text(encoding="utf-8"))


def broken_promises(found, part, *keys):
    """What `found` has lost of each release's description, or of the piece of it that `keys` lead to."""
    losses = []
    pinned = False
    for release in RELEASES:
        old = promised(part, release)
        for key in keys:
            old = old.get(key, {})
        pinned = pinned or bool(old)
        losses += lost(old, found, release)
    assert pinned, f"no release describes {part} {keys}"
    return losses


def lost(old, new, place=""):
    """What `new` breaks of `old`. It may add keys, and parameters that no caller has to give."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [f"{place} was {old!r}, and is {new!r}"]
    found = [f"{place}/{key} is gone" for key in old if key not in new]
    found += [loss for key in old if key in new for loss in lost(old[key], new[key], f"{place}/{key}")]
    if place.endswith("/parameters"):
        added = (key for key in new if key not in old)
        found += [f"{place}/{key} is new and required" for key in added if new[key]["default"] == REQUIRED]
    return found


def commands():
    return {
        name: {"parameters": _command_parameters(command)}
        for name, command in typer.main.get_command(app).commands.items()
    }


def _command_parameters(command):
    found = {}
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for p in command.params:
        facts = {
            "default": REQUIRED if p.required else json.dumps(p.default),
            "many": p.multiple or p.nargs != 1,
            "switch": getattr(p, "is_flag", False),
        }
        if isinstance(p.default, enum.Enum):
            facts["choices"] = {choice.value: True for choice in type(p.default)}
        if p in arguments:
            found[p.metavar or p.name] = facts | {"position": arguments.index(p)}
        else:
            found |= dict.fromkeys([*p.opts, *p.secondary_opts], facts)
    return found


def signature(function):
    found = {}
    for position, p in enumerate(inspect.signature(function).parameters.values()):
        starred = p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        default = p.kind.name if starred else REQUIRED if p.default is p.empty else repr(p.default)
        found[p.name] = {"default": default}
        if p.kind <= p.VAR_POSITIONAL:
            found[p.name]["position"] = position
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY):
            found[p.name]["by_name"] = True
    return {"parameters": found}


def names():
    return {
        module.__name__: {name: _described(getattr(module, name)) for name in module.__all__}
        for module in (simulator, simulator.compiled, analytics)
    }


def _described(thing):
    if not callable(thing):
        return int(thing)
    if not isinstance(thing, type):
        return signature(getattr(thing, "py_func", thing))
    public = {*simulator.__all__, *analytics.__all__}
    bases = (b for b in thing.__mro__[1:-1] if b.__module__ == "builtins" or b.__name__ in public)
    return {"bases": {b.__name__: True for b in bases}} | (
        {} if issubclass(thing, BaseException) else signature(thing)
    )


def members(thing):
    """An object's public attributes and methods, less those that Python gave it."""
    given = {name for base in type(thing).__mro__ if base.__module__ == "builtins" for name in dir(base)}
    public = [name for name in dir(thing) if name[0] != "_" and name not in given]
    found = {name: getattr(thing, name) for name in public if hasattr(thing, name)}
    return {name: signature(value) if inspect.ismethod(value) else "value" for name, value in found.items()}


def views(folder):
    """The columns of each view, with their types."""
    with analytics.open(folder) as dataset:
        return {
            view: {name: kind for name, kind, *_ in dataset.sql(f"describe {view}").fetchall()}
            for view in dataset.views
        }


def broken_record(folder):
    path = folder / "broken.paipu"
    path.write_bytes((FIXTURES / "records" / "paoyao.paipu").read_bytes() + b"no such line\n")
    return path


def objects(folder):
    """The members of the objects that the public functions return."""
    with pytest.raises(simulator.BotError) as raised:
        simulator.simulate("paoyao", deals=1, bots=lambda view: None, out=folder / "failed")
    state = simulator.State("guandan", seed=1, previous_order=[0, 1, 2])
    while not state.view.history:
        state.step(state.legal_moves()[-1])
    report = simulator.import_records(broken_record(folder), folder / "imported")
    with analytics.open(FIXTURES / "paoyao") as dataset:
        found = {
            "BotError": raised.value,
            "Dataset": dataset,
            "Decisions": next(analytics.decisions(dataset)),
            "Fault": report.faults[0],
            "ImportReport": report,
            "Play": state.legal_moves()[0],
            "Review": analytics.review(dataset, deal=0, player="South", samples=2, top=1),
            "ShownDeal": analytics.show(dataset, 1),
            "State": state,
            "Study": analytics.study("bombs", dataset, sample=2),
            "Tribute": state.view.tributes[0],
            "Turn": state.view.history[0],
            "Verdict": simulator.judge("paoyao", "44", "33")[0],
            "Verification": analytics.verify(dataset),
            "View": state.view,
        }
        return {name: members(thing) for name, thing in found.items()}


def play_datasets(game, folder):
    """Make the datasets that `json_commands` read."""
    simulator.simulate(game, matches=60, seed=1, out=folder / "played")
    simulator.simulate(game, matches=60, seed=1, bots="greedy", out=folder / "greedy")
    simulator.simulate(game, matches=10, seed=1, bots="heuristic,greedy", out=folder / "mixed")
    simulator.deal(game, 100, folder / "dealt", seed=1)


def json_commands(game, folder):
    """Command lines by name, which between them print every table of a game."""
    played = folder / "played"
    arena = ("arena", game, "--pairs", 4, "greedy", "random")
    studies = ("bombs", {"guandan": "tribute", "paoyao": "snow"}[game], "hands", "lore", "fairness")
    what_if = ("what-if", played, "--at", "holder is null", "pair", "single", "--sample", 20)
    compare = ("compare", played, folder / "greedy")
    position = RELEASES["9a8e363"] / "records" / f"{game}-position.paipu"
    hand = " ".join(simulator.State(game, seed=1).hands[0])
    return {
        "sql": ("sql", played, "select deal_id, winner as team from deals limit 1"),
        "judge": ("judge", game, "S7 C7"),
        "judge --over": ("judge", game, "S7 C7", "--over", "S8 C8"),
        "odds": ("odds", game),
        "study bombs, unplayed": ("study", "bombs", folder / "dealt"),
        **{f"study {name}": ("study", name, played, "--sample", 60) for name in studies},
        "study luck": ("study", "luck", played, "--sample", 800),
        "study players": ("study", "players", folder / "mixed"),
        "study mistakes": ("study", "mistakes", folder / "greedy"),
        "sweep": ("sweep", game, "--vary", "riffles=none,1", "--matches", 20, "--out", folder / "sweep"),
        "what-if": what_if,
        "what-if --by": (*what_if, "--by", "seat"),
        "compare": compare,
        "compare --query": (
            *compare,
            "--query",
            "select deal_id, winner, turns from deals",
            "--by",
            "winner",
        ),
        "arena": arena,
        "arena of three": (*arena, "heuristic"),
        "arena --matches": (*arena, "--matches"),
        "arena --sequential": (*arena, "--sequential"),
        "tune": ("tune", game, "--budget", 100, "--out", folder / "tuned.toml"),
        "hand": ("hand", game, hand, "--samples", 10),
        "advise": ("advise", position, "--samples", 10),
        "review": (
            "review",
            folder / "greedy",
            "--deal",
            0,
            "--player",
            "South",
            "--samples",
            40,
            "--top",
            1,
        ),
    }


def json_of_faults(folder):
    imported = json_keys("import", broken_record(folder), "--out", folder / "imported", status=1)
    next((folder / "imported" / "hands").iterdir()).unlink()
    return {"import": imported, "verify": json_keys("verify", folder / "imported", status=1)}


def json_of_slow_commands(folder):
    return {
        "bench": json_keys("bench", "--seconds", 0.1),
        "demo": json_keys("demo", "--deals", 1000, "--out", folder / "demo"),
        "train": json_keys("train", "paoyao", "--budget", 128, "--out", folder / "model.npz"),
    }


def json_keys(*arguments, status=0):
    """The keys of a command's rows, by table if it prints several."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert run([*map(str, arguments), "--format", "json"]) == status
    return _keys(json.loads(printed.getvalue()))


def _keys(printed):
    if isinstance(printed, dict):
        return {table: _keys(rows) for table, rows in printed.items()}
    return {key: True for row in printed for key in row}


def digest(folder, where="true", release=FIRST_RELEASE):
    """A hash of every stored row, in the views and columns that `release` had. A later column changes nothing."""
    with analytics.open(folder) as dataset:
        stored = {*dataset.tables, "prices"}.intersection(dataset.views)
        rows = [
            dataset.sql(
                f"select {', '.join(map(json.dumps, columns))} from {view} where {where} order by all"
            ).fetchall()
            for view, columns in promised("views", release)[dataset.game].items()
            if view in stored and (where == "true" or "deal_id" in columns)
        ]
    return hashlib.sha256(repr(rows).encode()).hexdigest()[:12]


def sayings_found(game, folder):
    """For each stored saying, the turns that `study lore` finds in some deals, and what it makes of them."""
    sayings = RELEASES["9a8e363"] / "sayings" / f"{game}.toml"
    names = [saying["name"] for saying in tomllib.loads(sayings.read_text(encoding="utf-8"))["saying"]]
    simulator.simulate(game, deals=12, seed=1, out=folder)
    table = analytics.study("lore", folder, sample=200, sayings=sayings)["scores"].set_index("saying")
    return {name: [int(table["n"][name]), round(table["estimate"][name], 6)] for name in names}
