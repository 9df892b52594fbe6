import errno
import io
import json
import os
import shlex
import shutil
import stat
from contextlib import redirect_stdout

import pandas as pd
import pytest

import simulator
from analytics.cli import run
from tests.support import snapshot, start_paipu


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    return simulator.simulate("guandan", deals=3, bots="greedy", out=tmp_path_factory.mktemp("played"))


@pytest.fixture
def here(played, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(played, "run")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("precious")
    (tmp_path / "foreign").mkdir()
    (tmp_path / "foreign" / "manifest.json").write_text('{"name": "an app"}')
    return tmp_path


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("deal poker --deals 1 --out new", "guandan, paoyao"),
        ("deal guandan --deals 0 --out new", "1 or more"),
        ("deal guandan --deals many --out new", "--deals"),
        ("deal guandan --deals 1 --out new --level 1", "level"),
        ("deal paoyao --deals 1 --out new --level 2", "no levels"),
        ("deal guandan --deals 1 --out new --seed -1", "seed"),
        ("deal guandan --deals 1 --out new --workers 0", "workers"),
        ("deal guandan --deals 1 --out new --hold 0=X9", "X9"),
        ("deal guandan --deals 1 --out new --hold 0=HR --hold '1=HR HR'", "HR"),
        ("deal guandan --deals 1 --out new --hold 4=HR", "seat"),
        ("deal guandan --deals 1 --out new --hold HR", "SEAT=CARDS"),
        ("deal guandan --deals 1 --out mine", "holds something else"),
        ("deal guandan --deals 1 --out foreign", "foreign"),
        ("deal guandan --deals 1 --out mine/notes.txt", "is a file"),
        ("deal guandan --deals 1 --out mine/notes.txt/sub", "notes.txt"),
        ("deal guandan --deals 1 --out run", "another run"),
        ("deal guandan --deals 1 --out nowhere://x", "nowhere"),
        ("simulate guandan --out new", "either"),
        ("simulate guandan --deals 1 --matches 1 --out new", "either"),
        ("simulate guandan --matches -5 --out new", "1 or more"),
        ("simulate guandan --matches 1 --level 5 --out new", "starts at level 2"),
        ("simulate guandan --deals 1 --out new --bots gredy", "did you mean greedy"),
        ("simulate guandan --deals 1 --out new --bots greedy,greedy,greedy", "not 3"),
        ("simulate guandan --deals 1 --out new --bots lost.toml", "lost.toml"),
        ("simulate guandan --deals 1 --out new --bots lost.py:bot", "lost.py"),
        ("simulate paoyao --deals 1 --out new --bots remote", "unknown bot"),
        ("simulate guandan --deals 1 --out new --set tribut=false", "did you mean tribute"),
        ("simulate guandan --deals 1 --out new --set resist=maybe", "always, double_only, never"),
        ("simulate guandan --deals 1 --out new --set max_deals=0", "max_deals"),
        ("simulate paoyao --deals 1 --out new --set snow_offer_max=17", "15, 20"),
        ("simulate guandan --deals 1 --out new --rules mine/notes.txt", "not valid TOML"),
        ("sql run 'selec 1'", "syntax error"),
        ("sql run 'from dealz'", "the views are hands"),
        ("sql run 'select cards::int from hands'", "convert"),
        ("sql run ''", "query"),
        ("sql run 'from deals' --out mine/notes.txt", ".parquet, .csv"),
        ("sql run 'from deals' --format xml", "json"),
        ("sql mine 'select 1'", "no dataset"),
        ("sql absent 'select 1'", "no dataset"),
        ("arena guandan greedy --pairs 1", "two or more"),
        ("tune guandan --out w.txt", ".toml"),
        ("simulte", "simulate"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(line, cause, here, capsys):
    before = snapshot(here)
    capsys.readouterr()
    assert run(shlex.split(line)) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert snapshot(here) == before


def test_set_is_laid_over_a_rules_file_and_both_reach_the_manifest(here):
    (here / "rules.toml").write_text('resist = "never"\nmax_deals = 9')
    assert (
        run(
            shlex.split("simulate 掼蛋 --matches 2 --out a/b --rules rules.toml --set Max-Deals=2 --no-plays")
        )
        == 0
    )
    manifest = json.loads((here / "a/b/manifest.json").read_text())
    assert (manifest["rules"]["resist"], manifest["rules"]["max_deals"]) == ("never", 2)
    assert manifest["bots"][3]["weights"]["hand_worth"] > 0
    assert not (here / "a/b/plays").exists()


@pytest.mark.slow
def test_sql_prints_and_saves(here, capsys):
    query = "select 1 a, 2 a, 1 / 3 b, 'nan'::double c, '=1+1' d, [1] e, -2 f, chr(27) g"
    capsys.readouterr()
    assert run(["sql", "run", query, "--format", "json"]) == 0
    [row] = json.loads(capsys.readouterr().out)
    assert list(row.values()) == [1, 2, 1 / 3, None, "=1+1", [1], -2, "\x1b"]
    assert run(["sql", "run", query, "--format", "csv"]) == 0
    assert ",'=1+1,[1],-2," in capsys.readouterr().out
    assert run(["sql", "run", query]) == 0
    assert "\\x1b" in capsys.readouterr().out
    for file, read in (("out/h.csv", pd.read_csv), ("out/h.parquet", pd.read_parquet)):
        assert run(["sql", "run", "from hands", "--out", file]) == 0
        assert read(file)["cards"].str.split().map(len).tolist() == [27] * 12
        assert run(["sql", "run", "from deals", "--out", file]) == 2


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL], ids=["Unix", "Windows"])
@pytest.mark.parametrize("query", ["select 1", "from plays"])
def test_a_closed_pipe_is_no_error(here, capsys, code, query):
    class ClosedPipe(io.FileIO):
        def write(self, content):
            if stat.S_ISREG(os.fstat(self.fileno()).st_mode):  # Until paipu points it at the null device.
                raise OSError(code, "closed")
            return len(content)

    capsys.readouterr()
    with io.TextIOWrapper(io.BufferedWriter(ClosedPipe("out", "w"))) as stream, redirect_stdout(stream):
        assert run(["sql", "run", query, "--format", "csv"]) == 0
    assert capsys.readouterr().err == ""


def test_arena_prints_named_tables(capsys):
    assert run(shlex.split("arena paoyao greedy random --pairs 1 --format json")) == 0
    result = json.loads(capsys.readouterr().out)["result"]
    assert [(row["measure"], row["low"], row["n"]) for row in result] == [
        ("win_rate", None, 1),
        ("score", None, 1),
    ]


@pytest.mark.slow
def test_bench_gives_ratios_with_intervals():
    # In a process of its own, where nothing that earlier tests left running can print or be timed.
    command = start_paipu("bench", "--seconds", 0.05, "--format", "json")
    printed, notes = command.communicate()
    assert command.returncode == 0, notes
    tables = json.loads(printed)
    assert {"guandan deal", "paoyao deal"} <= {row["work"] for row in tables["ratios"]}
    assert all(0 < row["low"] < row["estimate"] < row["high"] for row in tables["ratios"] + tables["rates"])
    assert {"guandan expert", "paoyao expert"} <= {row["work"] for row in tables["ratios"]}
    assert [row["target"] for row in tables["costs"]] == [1, 3, 11, 1, 11, 10, 3, 2.5, 3, 1.2, 1.2]
    assert {"import", "export", "remote"} <= {row["work"] for row in tables["rates"]}
