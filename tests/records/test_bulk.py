"""Large files and datasets go before the engine, which must decide exactly as the referee does."""

import random
import re
from functools import cache
from pathlib import Path

import pytest

import analytics
import simulator
from tests.records.helpers import tables

GAMES = ["guandan", "paoyao"]


def both_ways(imported, monkeypatch, text):
    """The report and the rows, by the referee alone and with the engine, and how many deals the engine took."""
    from simulator.records import batches

    by_referee, folder = imported(text)
    refereed, run = [], batches._GroupReferee._referee
    with monkeypatch.context() as patch:
        patch.setattr("simulator.records.importer.DEALS_PER_BATCH", 7)
        patch.setattr(batches._GroupReferee, "_referee", lambda *all: refereed.append(all) or run(*all))
        by_engine, other = imported(text)

    def plain(report):
        return re.sub(r"import\d+", "", repr(report))

    assert plain(by_engine) == plain(by_referee)
    assert tables(other) == tables(folder)
    return by_engine, by_engine.deals + by_engine.fault_count - len(refereed)


@cache
def exported(folder, ending="paipu"):
    analytics.export(folder, out := Path(f"{folder}.{ending}"))
    return out.read_text(encoding="utf-8-sig")


@pytest.fixture(scope="module", params=GAMES)
def lone_deals(request, tmp_path_factory):
    out, bots = tmp_path_factory.mktemp("lone"), ["greedy", "random"]
    return simulator.simulate(request.param, deals=60, bots=bots, seed=2, out=out, workers=1)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["paipu", "csv"])
@pytest.mark.parametrize("game", GAMES)
def test_the_engine_takes_every_deal_of_an_export(imported, monkeypatch, runs, game, ending):
    report, taken = both_ways(imported, monkeypatch, exported(runs[game], ending))
    assert (report.faults, report.matches, taken) == ([], 3, report.deals)


def spoilt(text, chance):
    """Some lines lose a word, have one changed, are lost or are there twice."""
    words, lines = sorted({*text.split()}), []
    for line in text.split("\n"):
        parts, draw = line.split(" "), chance.random() * 150
        at = chance.randrange(len(parts))
        alike = [word for word in words if len(word) == len(parts[at]) and word[-1:] == parts[at][-1:]]
        if draw < 1 or (draw < 20 and re.match(r"\[[^dgpm]|.* (pays|returns|=) ", line)):
            parts[at] = chance.choice([*alike, ""])
        lines += [" ".join(parts)] * (0 if 30 < draw < 31 else 2 if 40 < draw < 40.5 else 1)
    return "\n".join(lines)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_spoilt_deals(imported, monkeypatch, lone_deals, seed):
    head, _, rest = exported(lone_deals).partition("[deal 0]")
    report, taken = both_ways(imported, monkeypatch, f"{head}[deal 0]{spoilt(rest, random.Random(seed))}")
    assert min(report.fault_count, taken) > 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r" = \w+ \w+", ""),
        (r"= straight_flush", "= straight"),
        (r"(pays \w+ to) \w+", r"\1 South"),
        (r"(returns) \w+", r"\1 HR"),
        (r"(.* pays .*\n)(.* returns .*\n)", r"\2\1"),
        (r" / \w+ ", " / "),
        (r"\[gain 2\]", "[gain 3]"),
        (r"\[match 1\]", "[match 1] [ended_by time]"),
        (r"\[deal 10002\](.+\n)+", ""),
        (r"\[deal_no \d\]|\[level[^]]*\]|\[previous_order[^]]*\]", ""),
        (r"West  holds .*", ""),
    ],
)
def test_edited_matches(imported, monkeypatch, runs, pattern, replacement):
    text = exported(runs["guandan"]).replace("]\n[", "] [")
    first, cut, rest = text.partition("[match 1]")
    edited, count = re.subn(pattern, replacement, cut + rest)
    assert count
    assert both_ways(imported, monkeypatch, first + edited)[1] > 0


@pytest.fixture(scope="module")
def snow_and_no_snow(tmp_path_factory):
    """A record of some deals of Paoyao, and of the same with snow always declined."""
    folder = tmp_path_factory.mktemp("snow")
    run = simulator.simulate("paoyao", deals=20, bots=["greedy", "random"], out=folder / "run", workers=1)
    analytics.replay(run, snow="never", plays=True, out=folder / "never", workers=1).close()
    return exported(run) + exported(folder / "never")


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        ("\nsnow\n", "\n"),
        ("\nsnow\n", "\ndecline\n"),
        ("\ndecline\n", "\nsnow\n"),
        (r"\n( +5\.)", r"\nsnow\n\1"),
    ],
)
def test_edited_choices_of_snow(imported, monkeypatch, snow_and_no_snow, pattern, replacement):
    edited, count = re.subn(pattern, replacement, snow_and_no_snow)
    assert count
    both_ways(imported, monkeypatch, edited)


@pytest.mark.slow
def test_five_cards_of_one_suit_are_no_plain_straight(imported, monkeypatch, tmp_path):
    def flush_lead(view):
        wanted = [move for move in view.moves if move.kind == "straight_flush" and "H2" not in move.cards]
        return (wanted or view.moves)[0]

    settings = {"hold": {0: "S3 S4 S5 S6 S7 D7"}, "level": 2, "leader": 0}
    run = simulator.simulate("guandan", deals=8, bots=flush_lead, out=tmp_path / "run", **settings)
    text = re.sub(r"(0\. South S3 S4 S5 S6 S7)", r"\1 = straight 3", exported(run), count=2)
    assert [fault.rule for fault in both_ways(imported, monkeypatch, text)[0].faults] == ["G3", "G3"]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["paipu", "csv"])
def test_several_processes_give_the_same(runs, tmp_path, monkeypatch, ending):
    alone = exported(runs["guandan"], ending)
    monkeypatch.setattr("simulator.cores.SECONDS_BEFORE_PROCESSES", 0)
    monkeypatch.setattr("simulator.records.importer.DEALS_PER_BATCH", 5)
    monkeypatch.setattr("analytics.records.exporter.DEALS_PER_PART", 5)
    analytics.export(runs["guandan"], out := tmp_path / f"shared.{ending}", workers=2)
    assert out.read_text(encoding="utf-8-sig") == alone
    assert simulator.import_records(out, tmp_path / "again", workers=2).faults == []
    assert tables(tmp_path / "again") == tables(runs["guandan"])
