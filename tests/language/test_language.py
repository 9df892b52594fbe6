import ast
import copy
import pickle
import re
from collections import defaultdict

import duckdb
import pytest

from simulator import language as module
from simulator.cards.names import SEAT, with_semicolons
from simulator.errors import InputError, cause_of
from simulator.language import Message, language, said, say, say_count, speaking
from simulator.sql.causes import sql_cause
from tests.language import catalogue
from tests.language.plain_text import Search


def test_no_sentence_lacks_its_chinese():
    assert catalogue.missing() == {}


@pytest.mark.parametrize(
    ("parts", "english", "chinese"), [(SEAT[:2], "South; East", "南家；东家"), ([], "", "")]
)
def test_clauses_are_joined_by_each_languages_semicolon(parts, english, chinese):
    clauses = with_semicolons(parts)
    with speaking("zh"):
        assert (clauses, said(clauses)) == (english, chinese)


def test_no_english_bypasses_the_catalogues():
    assert catalogue.plain_strings() == []


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        ('raise InputError("it broke")', True),
        ('raise InputError(f"{one}: {other}")', True),
        ("raise InputError(str(error))", True),
        ('raise InputError(Message("it broke"))', False),
        ('raise InputError(Message(f"{what} broke"))', True),
        ('class Breach(InputError): ...\nclass Foul(Breach): ...\nraise Foul("it broke")', True),
        (
            'class Foul(InputError):\n def __init__(self, n, why): super().__init__(why)\nFoul(1, "it broke")',
            True,
        ),
        ('raise unknown("seat", typed, names)', True),
        ('whole_number("the budget", n)', True),
        ('raise unknown(Message("seat"), typed, names)', False),
        ('def check(what): whole_number(what, 1)\ncheck(what="the budget")', True),
        ('def why(): return "it broke"\nraise InputError(why())', True),
        ('kind = "a pair" if n == 2 else Message("a triple")\nsay("not {kind}", kind=kind)', True),
        ('Message("{names}", names=" and ".join(names))', True),
        ('Message("{names}", names=", ".join(names))', False),
        ('Message("{cause}", **{"cause": "it broke"})', True),
        ('Message("{cause}", cause=error.strerror)', True),
        ('Message("{option} or {column}", option="--no-plays", column="seat")', False),
        ('log.warning("going on from %s", path)', True),
        ('warnings.warn(Message("it is partial"))', True),
        ('error.add_note(say("run it again"))', False),
    ],
)
def test_plain_english_is_found_wherever_it_enters(source, is_found):
    assert bool(Search({"module.py": ast.parse(source)}, {"seat"}).findings) == is_found


@pytest.mark.parametrize(
    "query",
    [
        "select x from t",
        "select x",
        "select t.x from t",
        "select u.a from t",
        "select a from t, t u",
        "select a, count(*) from t",
        "select sum(b) from t",
        "from nope",
        "select f(1)",
        "select '{0}'::int",
        "selec 1",
        "select 'open",
    ],
)
def test_duckdbs_common_errors_are_said_in_chinese_and_keep_their_english(query):
    with duckdb.connect() as connection, pytest.raises(duckdb.Error) as raised:
        connection.execute("create table t (a int, b text)").execute(query)
    cause = sql_cause(raised.value)
    assert " ".join(str(raised.value).split()).startswith(cause)
    with speaking("zh"):
        assert not re.search("Error|Candidate|Did you", said(cause))


def test_no_entry_is_left_over():
    assert catalogue.unused() == []


def test_the_chinese_has_the_blanks_of_the_english():
    def differ(english, chinese):
        return catalogue.blanks(english) - {"n"} != catalogue.blanks(chinese) - {"n"}

    assert [english for _, english, chinese in catalogue.entries() if differ(english, chinese)] == []


def test_a_sentence_has_one_translation():
    found = defaultdict(set)
    for _, english, chinese in catalogue.entries():
        found[english].add(chinese)
    assert {english: chinese for english, chinese in found.items() if len(chinese) > 1} == {}


@pytest.mark.parametrize(
    ("variables", "windows", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "C", "zh"),
        ({"LANG": "zh_CN.UTF-8", "PAIPU_LANG": "en"}, "C", "en"),
        ({"LANG": "en_GB.UTF-8", "PAIPU_LANG": "ZH"}, "C", "zh"),
        ({}, "Chinese (Simplified)_China.936", "zh"),
        ({}, "English_United States.1252", "en"),
    ],
)
def test_the_environment_chooses_the_language(monkeypatch, variables, windows, expected):
    for name in ("PAIPU_LANG", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    monkeypatch.setattr(module.locale, "setlocale", lambda category: windows)
    assert language() == expected
    with speaking("en"):
        assert language() == "en"


def test_a_message_is_english_as_data_and_chinese_when_said(monkeypatch):
    words = {"{seat} holds {text}": "{seat}持有{text}", "South": "南家", "{n} deal": "{n} 副"}
    monkeypatch.setattr(module, "_chinese", lambda: words)
    with speaking("zh"):
        error = InputError(Message("{seat} holds {text}", seat=Message("South"), text="{South}"))
        for copied in (error, pickle.loads(pickle.dumps(error)), copy.deepcopy(error)):
            assert (cause_of(copied), str(copied)) == ("South holds {South}", "南家持有{South}")
        wrapped = Message("({error})", error=error)
        assert (wrapped, said(wrapped)) == ("(South holds {South})", "(南家持有{South})")
        assert (say("South"), say_count("{n} deal", "{n} deals", 3)) == ("南家", "3 副")
    with speaking("en"):
        assert [say_count("{n} deal", "{n} deals", n) for n in (1, 2)] == ["1 deal", "2 deals"]
