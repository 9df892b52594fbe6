"""Seeded property tests: round trips hold, and damage gives a clear error and never a traceback."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import analytics
import simulator
from simulator import InputError
from simulator.cards import DECK, in_order
from simulator.cards.notation import parse_cards
from simulator.records.formats.values import read_name
from tests.records.helpers import SAMPLES, botzone_log, deals_of, kscb_match, query, sample, tables


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, database=None, deadline=None)


def survives(content):
    """Whatever is imported must pass `verify`, and whatever is not must have a reason."""
    with tempfile.TemporaryDirectory() as scratch:
        file, out = Path(scratch, "file"), Path(scratch, "out")
        file.write_bytes(content)
        try:
            report = simulator.import_records(file, out)
        except InputError as error:
            return str(file) in str(error)
        explained = all(fault.reason and fault.file for fault in report.faults)
        return explained and (analytics.verify(out).ok if report.deals else bool(report.faults))


@seeded(200)
@given(st.data())
def test_any_mix_of_spellings_gives_the_same_cards(data):
    cards = data.draw(st.lists(st.sampled_from(DECK[:52]), unique=True))
    typed = ""
    for suit, rank in cards:
        at = "SHCD".index(suit)
        parts = [
            data.draw(
                st.sampled_from([suit, suit.lower(), "♠♥♣♦"[at], ["黑桃", "红桃", "梅花", "方块"][at]])
            ),
            data.draw(st.sampled_from([rank, rank.lower(), rank.replace("T", "10")])),
        ]
        typed += "".join(data.draw(st.permutations(parts))) + data.draw(st.sampled_from(" ,，、\u3000"))
    assert parse_cards(typed) == in_order(cards)


@pytest.mark.slow
@seeded(6)
@given(
    st.sampled_from(["guandan", "paoyao"]),
    st.integers(0, 10**6),
    st.sampled_from(["paipu", "csv"]),
    st.sampled_from(["random", "greedy"]),
)
def test_any_run_survives_a_round_trip(game, seed, ending, bot):
    with tempfile.TemporaryDirectory() as scratch:
        run, file, out = (Path(scratch, name) for name in ("run", f"file.{ending}", "out"))
        simulator.simulate(game, deals=4, seed=seed, bots=bot, out=run, workers=1)
        analytics.export(run, file)
        simulator.import_records(file, out)
        assert tables(out) == tables(run)


@pytest.mark.slow
@seeded(6)
@given(
    st.lists(
        st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("'\"=,;[]#\\ -"), max_size=12),
        min_size=4,
        max_size=4,
    )
)
@example(["", "", "", "\U00012544"])
def test_any_names_survive_a_round_trip(names):
    tags = "".join(f"[{seat} {json.dumps(name)}]" for seat, name in zip("SENW", names, strict=True))
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "first")
        file.write_text(f"[game guandan] {tags} [finish_order 0 2]")
        for step, name in enumerate(["file.paipu", "file.csv"]):
            simulator.import_records(file, out := Path(scratch, str(step)))
            analytics.export(out, file := Path(scratch, name))
        simulator.import_records(file, out := Path(scratch, "last"))
        assert query(out, "select player from seats") == [(read_name(name),) for name in names]


SCRAPS = [
    *'[]{}",;=/#\n\0 09-',
    "= tube",
    "[tribute resisted]",
    "[deal]",
    "[match]",
    "pass",
    "South",
    "holds",
    "snow",
    "quits",
    "99999999999",
]


@pytest.mark.slow
@seeded(50)
@given(st.sampled_from(sorted(path.name for path in SAMPLES.iterdir())), st.data())
def test_damaged_text_and_csv(name, data):
    content = sample(name).encode()
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        scrap = data.draw(st.sampled_from(SCRAPS).map(str.encode) | st.binary(max_size=3))
        content = content[:start] + scrap + content[start + data.draw(st.integers(0, 30)) :]
    assert survives(content)


@pytest.fixture(scope="module")
def logs(runs):
    deals = deals_of(runs["guandan"])[:2]
    return [json.dumps(botzone_log(deals[1])), json.dumps(kscb_match(deals, 1))]


@pytest.mark.slow
@seeded(20)
@given(st.data())
def test_damaged_json(logs, data):
    holder = top = [json.loads(data.draw(st.sampled_from(logs)))]
    key = 0
    for _ in range(data.draw(st.integers(1, 7))):
        if isinstance(holder[key], dict | list) and holder[key]:
            holder = holder[key]
            key = data.draw(st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder)))))
    holder[key] = data.draw(
        st.sampled_from([None, True, -1, 1e308, float("nan"), 10**30, "", "\ud800", [], {}, [[]]])
    )
    assert survives(json.dumps(top[0]).encode())
