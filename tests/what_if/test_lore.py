"""The lore study, and what both commands print."""

import json
import math
import re

import pytest

import analytics
import simulator
from analytics import batches
from analytics.cli import run as paipu
from analytics.studies import api
from analytics.what_ifs import lore
from analytics.what_ifs.sayings import Saying, own_sayings
from simulator import InputError
from simulator.games import game_named
from simulator.language import language

MINE = {"name": "不压对家", "at": "holder % 2 = seat % 2", "do": "pass", "instead": "not:ladder"}
MINE_AS_TYPED = "[[saying]]\r\n" + "".join(f"{key} = “{value}”\r\n" for key, value in MINE.items())


@pytest.mark.parametrize(
    ("low", "high", "n", "verdict"),
    [
        (0.002, 0.012, 30_000, "true"),
        (-0.2, -0.1, 100, "false"),
        (0.001, 0.009, 30_000, "no real difference"),
        (-0.008, 0.002, 30_000, "no real difference"),
        (-0.002, 0.03, 3_000, "too few"),
        (0, 0, 200, "too few"),
        (0.1, 0.9, 8, "too few"),
        (math.nan, math.nan, 0, "too few"),
    ],
)
def test_verdicts(low, high, n, verdict):
    assert lore.verdict(low, high, n) == verdict


@pytest.mark.slow
@pytest.mark.parametrize(("game", "count"), [("guandan", 10), ("paoyao", 8)])
def test_every_saying_arises_and_is_the_what_if_of_its_reading(runs, game, count):
    found = analytics.study("lore", runs[game], sayings=[MINE])
    sayings = found["sayings"].set_index("saying")
    assert len(sayings) == count + 1 and (sayings["n"] > 10).all()
    # In these, no move belongs to both choices.
    for name, at, do, _ in found["readings"].query("instead == 'any' or saying == '不压对家'").to_numpy():
        other = "not:ladder,pass" if name == MINE["name"] else f"not:{do}"
        alone = analytics.what_if(runs[game], at, do, other)["difference"].iloc[0, 1:]
        assert sayings.loc[name, alone.index].tolist() == pytest.approx(alone.tolist())


@pytest.mark.slow
def test_a_saying_is_played_on_until_its_effect_is_known(runs, monkeypatch):
    monkeypatch.setattr(batches, "DEALS_IN_A_BATCH", 16)
    monkeypatch.setattr(lore, "PRECISION", 0.1)
    monkeypatch.setitem(lore.SAYINGS, "paoyao", ())
    sayings = [{"name": "any lead", "at": "holder is null", "do": "single"}]
    own = analytics.study("lore", runs["paoyao"], sayings=sayings)["sayings"].iloc[0]
    assert own["high"] - own["low"] <= 0.2
    assert (
        100
        <= own["n"]
        < analytics.what_if(runs["paoyao"], "holder is null", "single", "not:single")["difference"]["n"][0]
    )


@pytest.mark.slow
def test_other_bots_can_play_on_and_deals_without_tribute_have_no_returns(tmp_path):
    simulator.simulate("guandan", deals=40, bots="greedy", out=tmp_path)
    own, other = (analytics.study("lore", tmp_path, bots=bots) for bots in (None, "heuristic"))
    assert own["sayings"]["n"].equals(other["sayings"]["n"]) and not own["scores"].equals(other["scores"])
    assert "played on by greedy" in own["basis"]["value"].iloc[-1]
    assert own["sayings"].set_index("saying").loc["还单张", ["n", "verdict"]].tolist() == [0, "too few"]
    assert "--matches" in own.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_file_of_sayings_is_read_as_people_save_it(tmp_path, encoding):
    (tmp_path / "mine.toml").write_bytes(MINE_AS_TYPED.encode(encoding))
    assert own_sayings(game_named("paoyao"), tmp_path / "mine.toml") == [Saying(read_as="不压对家", **MINE)]


@pytest.mark.slow
def test_a_user_adds_a_saying_in_a_file(played, tmp_path, capsys):
    (tmp_path / "mine.toml").write_bytes(MINE_AS_TYPED.encode("gbk"))
    flags = ["--sayings", str(tmp_path / "mine.toml"), "--sample", "10", "--format", "json"]
    assert paipu(["study", "lore", played["paoyao"], *flags]) == 0
    sayings = json.loads(capsys.readouterr().out)["sayings"]
    first = sayings[0]
    assert (first["saying"], first["read_as"], first["n"]) == ("不压对家", "不压对家", 30)
    assert max(row["n"] for row in sayings) == 30


@pytest.mark.parametrize(
    ("sayings", "cause"),
    [
        (3, "list of dicts"),
        ([{"name": "x"}], "saying 1 lacks at and do"),
        ([MINE | {"insted": "any"}], "did you mean instead"),
        ([MINE | {"do": 3}], "must be text"),
        ([MINE | {"do": "tube"}], "in the saying 不压对家: unknown choice"),
        ([MINE | {"at": "colour = 1"}], "colour"),
        ([MINE, MINE], "two sayings"),
    ],
    ids=str,
)
def test_a_bad_saying_is_named(runs, sayings, cause):
    with pytest.raises(InputError, match=cause):
        analytics.study("lore", runs["paoyao"], sayings=sayings)


@pytest.mark.parametrize(
    "at",
    [
        "turn = (select content from read_text('private.txt'))::int",
        "turn = (select count(*) from enable_profiling(format='json', save_location='private.txt'))",
        "level > (select content from ｒｅａｄ＿ｔｅｘｔ('private.txt'))",
    ],
)
def test_a_saying_neither_reads_nor_writes_a_file(played, tmp_path, monkeypatch, capsys, at):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.txt").write_text("a secret")
    (tmp_path / "sent.toml").write_text(f'[[saying]]\nname = "x"\nat = "{at}"\ndo = "pass"', "utf-8")
    assert paipu(["study", "lore", played["guandan"], "--sayings", "sent.toml"]) == 2
    error = capsys.readouterr().err
    assert "in the saying x: a condition may not call" in error and "secret" not in error
    assert (tmp_path / "private.txt").read_text() == "a secret"


@pytest.mark.slow
def test_a_saying_may_read_the_views_and_compares_ranks_by_strength(runs):
    high = "to_beat_rank > 'A' and deal_id in (select deal_id from deals where turns > 100)"
    sayings = [{"name": "high", "at": high, "do": "ladder"}]
    found = analytics.study("lore", runs["paoyao"], sayings=sayings, sample=300)["sayings"]["n"][0]
    on_twin = high.replace("to_beat_rank > 'A'", "to_beat_rank_no > 14")
    assert found == analytics.what_if(runs["paoyao"], on_twin, "ladder", "not:ladder")["difference"]["n"][0]


@pytest.fixture
def printed(capsys):
    def command(*arguments):
        assert paipu(list(arguments)) == 0
        return capsys.readouterr().out

    return command


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_lore_opens_with_sentences_and_one_table_in_either_language(printed, played, game, monkeypatch):
    study = api.study
    by_language = {}

    def once_a_language(*arguments, **options):
        if language() not in by_language:
            by_language[language()] = study(*arguments, **options)
        return by_language[language()]

    monkeypatch.setattr(api, "study", once_a_language)
    command = ("study", "lore", played[game], "--sample", "100")
    english, chinese = printed(*command), printed(*command, "--lang", "zh")
    assert english.startswith("Sayings that prove true") and len(english.splitlines()) <= 30
    assert not re.findall("[a-z]{2,}", re.sub("heuristic|--all", "", chinese))
    assert "[readings]" in printed(*command, "--all")
    assert printed(*command, "--format", "json") == printed(*command, "--format", "json", "--lang", "zh")


@pytest.mark.slow
def test_what_if_says_what_its_tables_hold(printed, played):
    command = ("what-if", played["paoyao"], "--at", "holder is not null", "any", "pass")
    won = json.loads(printed(*command, "--format", "json"))["difference"][0]
    assert won["low"] > 0
    answer = printed(*command)
    assert answer.startswith("At these turns, any wins more deals than pass.")
    assert f"{100 * won['estimate']:+.1f} percentage points" in answer
    assert "wins fewer" in printed(*command[:4], "pass", "any")
    chinese = printed(*command, "--by", "to_beat_kind", "--by", "seat", "--lang", "zh", "--all")
    assert not re.findall("[a-z]{2,}", re.sub("heuristic|to_beat_kind|seat", "", chinese))


@pytest.mark.parametrize(
    ("at", "words"),
    [("false", "No turn meets"), ("turn = 0", "At none of them"), ("turn = 1 and deal_id = 0", "too few")],
)
def test_what_if_says_when_it_has_nothing_to_go_on(printed, played, at, words):
    assert words in printed("what-if", played["paoyao"], "--at", at, "any", "pass")
