import copy
import pickle
from collections import defaultdict

import pytest

from simulator import language as module
from simulator.errors import InputError, cause_of
from simulator.language import Message, language, said, say, say_count, speaking
from tests.language import catalogue


def test_no_sentence_lacks_its_chinese():
    assert catalogue.missing() == {}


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
