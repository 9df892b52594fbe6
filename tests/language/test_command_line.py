"""The command's help and its usage errors, in both languages."""

import os
import re

import pytest
import typer
from rich.cells import cell_len

import analytics
import simulator
from analytics.cli import app, run
from analytics.cli.help import paragraphs_of
from simulator.language import speaking

GROUP = typer.main.get_command(app)
CHINESE = re.compile("[\u4e00-\u9fff]")
ENGLISH_PHRASE = re.compile(
    r"\b[A-Za-z][a-z]* [a-z]+ [a-z]+\b|Usage|Options|Arguments|Commands|efault|equired"
)


@pytest.mark.parametrize("name", [None, *GROUP.commands])
def test_help_is_whole_in_both_languages_and_fits_the_terminal(name, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    command = GROUP.commands.get(name, GROUP)
    pages = {}
    for language in ("en", "zh"):
        assert run([*filter(None, [name]), "--help", "--lang", language]) == 0
        page = pages[language] = capsys.readouterr().out
        assert max(map(cell_len, page.splitlines())) < 80
        for parameter in command.params:
            assert (parameter.opts[0] if parameter.opts[0].startswith("-") else parameter.metavar) in page
    for text in (*paragraphs_of(command), *(parameter.help for parameter in command.params)):
        assert "".join(text.split()) in "".join(pages["en"].split())
        assert "".join(text.split()) not in "".join(pages["zh"].split())
    assert not ENGLISH_PHRASE.findall(pages["zh"])


@pytest.mark.parametrize(
    ("line", "variables"),
    [
        ("--lang zh deal --help", {}),
        ("deal --lang zh --help", {}),
        ("deal guandan --help --lang=zh_CN", {}),
        ("--help --lang zh", {}),
        ("--lang zh", {}),
        ("deal --help", {"PAIPU_LANG": "zh"}),
        ("", {"PAIPU_LANG": "", "LC_ALL": "zh_CN.UTF-8"}),
    ],
)
def test_the_language_is_named_anywhere_on_the_line_or_by_the_environment(
    line, variables, capsys, monkeypatch
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert run(line.split()) == 0
    assert capsys.readouterr().out.startswith("用法：paipu")


@pytest.mark.parametrize(
    ("line", "english", "chinese"),
    [
        ("dael", "unknown command 'dael' (did you mean deal?)", "是想写 deal 吗"),
        ("--verison", "did you mean --version?", "是想写 --version 吗"),
        ("deal", "GAME is missing", "缺少 GAME"),
        ("deal guandan --out run", "--deals is missing", "缺少 --deals"),
        ("deal guandan --dels 3", "did you mean --deals?", "是想写 --deals 吗"),
        ("deal guandan -d 3", "unknown command option '-d'", "没有 '-d' 这个命令选项"),
        ("deal guandan --deals", "--deals needs a value", "--deals 后面缺少取值"),
        ("deal guandan --out run --deals many", "--deals takes a whole number", "要跟一个整数"),
        ("verify run --sample 1.5", "--sample takes a whole number", "要跟一个整数"),
        ("bench --seconds soon", "--seconds takes a number", "要跟一个数"),
        ("odds guandan --format xml", "must be one of table, csv, json", "只能是其中之一"),
        ("odds guandan --all=yes", "--all takes no value", "不带取值"),
        ("odds guandan 5", "too many arguments: 5", "参数太多：5"),
    ],
)
def test_a_usage_error_is_one_line_in_either_language(line, english, chinese, capsys):
    for language, expected in (("en", english), ("zh", chinese)):
        assert run(["--lang", language, *line.split()]) == 2
        [said] = capsys.readouterr().err.splitlines()
        assert expected in said
    assert not ENGLISH_PHRASE.findall(said)


def test_an_error_of_the_operating_system_is_translated_and_names_its_file(tmp_path, capsys):
    (tmp_path / "file").touch()
    folder = tmp_path / "file" / "notebooks"
    assert run(["notebooks", "--out", str(folder), "--lang", "zh"]) == 2
    said = capsys.readouterr().err
    # Windows names the file that is in the way.
    named = str(folder.parent if os.name == "nt" else folder)
    assert named in said
    assert not re.search("[a-z]", said.replace(named, ""))


def test_an_error_raised_in_python_speaks_the_current_language():
    with pytest.raises(simulator.InputError) as raised:
        simulator.judge("guandan", "S7", rules={"snwo": True})
    assert not CHINESE.search(str(raised.value))
    with speaking("zh"):
        assert "没有 'snwo' 这个" in str(raised.value)


def test_the_version_is_printed(capsys):
    assert run(["--version"]) == 0
    assert capsys.readouterr().out == f"paipu {analytics.__version__}\n"
    assert re.fullmatch(r"\d+\.\d+\.\d+", analytics.__version__)
