"""Answers for people: first, short, with units, and in either language."""

import io
import math
import re
import warnings

import matplotlib
import pandas as pd
import pytest
from matplotlib.text import Text
from rich.cells import cell_len

import analytics
import simulator
from analytics.cli import run as paipu
from analytics.presentation import figures
from simulator.language import speaking
from tests.promises import face

STUDIES = [
    *(("guandan", name) for name in ("bombs", "tribute", "hands")),
    *(("paoyao", name) for name in ("bombs", "snow")),
    pytest.param("paoyao", "luck", marks=pytest.mark.slow),
]
TYPED = r"guandan|paoyao|greedy|heuristic|expert|\w+=\w+|--\w+|\[\w+\]"
"""What stays as users type it."""


@pytest.fixture
def printed(capsys):
    def command(*arguments):
        assert paipu(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    return command


@pytest.mark.parametrize(
    ("estimate", "low", "high", "unit", "text"),
    [
        (0.21071, 0.20992, 0.21153, figures.SHARE, "21.1% (21.0 to 21.2)"),
        (0, 0, 0.00044, figures.SHARE, "0% (0 to 0.04)"),
        (1.5122e-5, 1.1e-5, 2e-5, figures.SHARE, "0.00151% (0.00110 to 0.00200)"),
        (0.0732, 0.0709, 0.0755, figures.POINTS, "+7.32 percentage points (+7.09 to +7.55)"),
        (-1.043, -1.098, -0.988, figures.SIGNED, "−1.04 (−1.10 to −0.99)"),
        (0.2, -0.0004, 0.4, figures.SIGNED, "+0.20 (−0.00 to +0.40)"),
        (1200, 950, 1600, figures.WHOLE, "1,200 (950 to 1,600)"),
        (4, math.nan, math.nan, figures.NUMBER, "4.00 (too few for an interval)"),
    ],
)
def test_a_figure_has_its_unit_and_the_digits_of_its_interval(estimate, low, high, unit, text):
    assert figures.figure({"estimate": estimate, "low": low, "high": high}, unit) == text


def test_only_a_certainty_is_100_percent_and_only_nothing_is_0():
    shares = (1, 0.999981, 0.596, 5.2e-8, 0)
    assert list(map(figures.chance, shares)) == ["100%", "99.9981%", "59.6%", "0.0000052%", "0%"]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "name"), STUDIES)
def test_the_answer_fits_a_screen_and_all_the_rest_is_in_chinese_too(printed, printed_again, game, name):
    command = printed_again(game, name)
    answer = printed(*command).splitlines()
    assert re.search(r"\d.* \(.* to .*\)", " ".join(answer[:2]))
    assert len(answer) <= 32
    everything = printed(*command, "--all", "--lang", "zh")
    assert len(everything.splitlines()) > 2 * len(answer)
    assert not re.findall(r"[a-z]{2,}|\de-\d", re.sub(TYPED, "", everything))


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_odds_line_up_in_chinese(printed, game):
    lines = printed("odds", game, "--all", "--lang", "zh_CN").splitlines()
    assert not re.findall(r"[a-z]|BB|RR", "".join(lines))
    ladder = lines[6 : lines.index("", 6)]
    assert len({cell_len(line[: line.index("%")]) for line in ladder}) == 1 < len(ladder)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["json", "csv"])
def test_the_language_leaves_data_alone(printed, matches, short_careers, form):
    command = ("study", "snow", matches["paoyao"], "--sample", 50, "--format", form)
    assert printed(*command, "--lang", "zh") == printed(*command)


def test_every_command_takes_a_language_and_errors_are_said_in_it(capsys, matches):
    assert all("--lang" in command["parameters"] for command in face.commands().values())
    for language, start in (("zh", "错误：guandan 没有 snow"), ("fr", "error: unknown language")):
        assert paipu(["study", "snow", str(matches["guandan"]), "--lang", language]) == 2
        assert capsys.readouterr().err.startswith(start)


@pytest.mark.slow
def test_a_held_hand_has_a_named_seat_and_runs_from_the_top_down(printed, tmp_path):
    simulator.deal("guandan", 40, tmp_path, hold={1: "S3 HR SA"})
    assert "East holds big joker SA S3" in printed("study", "bombs", tmp_path)


@pytest.mark.slow
def test_charts_draw_chinese_in_either_language_and_keep_the_users_font(studied):
    names = pd.DataFrame({"player": ["谢伟", "陆梅"], "estimate": 1.0, "low": 0.0, "high": 2.0})
    with matplotlib.rc_context({"font.family": "DejaVu Serif"}):
        charts = [analytics.plot(names, "player", title="掼蛋")]
        with speaking("zh"):
            charts.append(studied("guandan", "bombs").plot("dealt"))
    for chart in charts:
        with warnings.catch_warnings(action="error"):  # A missing glyph is a warning.
            chart.savefig(io.BytesIO())
        texts = [text for text in chart.findobj(Text) if text.get_text()]
        assert {text.get_fontfamily()[0] for text in texts} == {"DejaVu Serif"}
        assert any(re.search("[一-鿿]", text.get_text()) for text in texts)
