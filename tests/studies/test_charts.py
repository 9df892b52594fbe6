"""What charts show: their panels, labels, order and fonts."""

import io
import warnings
from itertools import pairwise

import pandas as pd
import pytest
from matplotlib.text import Text

import analytics
from analytics.presentation import figures


def table(estimates=0.5, **keys):
    rows = pd.DataFrame(keys).assign(estimate=estimates)
    return rows.assign(low=rows["estimate"] - 0.1, high=rows["estimate"] + 0.1)


def drawn(figure):
    with warnings.catch_warnings(action="error"):  # A missing glyph or a collapsed layout is a warning.
        figure.savefig(io.BytesIO(), dpi=50)
    return figure


def test_each_measure_gets_a_panel_with_its_own_scale():
    rows = table([0.4, 90, 0.6, 110], seat=[0, 0, 1, 1], measure=["won", "turns"] * 2)
    for percent in (True, ["won"]):
        won, turns = analytics.plot(rows, "seat", percent=percent).axes
        assert [axes.get_title("right") for axes in (won, turns)] == ["won", "turns"]
        assert won.get_xlim()[1] < 1 < 110 < turns.get_xlim()[1]
        assert [axes.xaxis.get_major_formatter()(0.5) for axes in (won, turns)] == ["50%", "0.5"]
    assert len(analytics.plot(rows, "seat", series="measure").axes) == 1


@pytest.mark.parametrize(
    "words", ["a very long name for a group of deals " * 3, "对家只剩一张牌时出最小的单张" * 3]
)
@pytest.mark.parametrize("curve", [False, True])
def test_long_labels_are_folded_whole_and_leave_room_for_the_axes(words, curve):
    keys = [f"{words}{number}" for number in range(3)]
    figure = drawn(analytics.plot(table(group=keys), "group", title=words, curve=curve))
    [axes] = figure.axes
    assert axes.get_position().width > 0.45
    labels = axes.get_xticklabels() if curve else axes.get_yticklabels()
    assert ["".join(label.get_text().split()) for label in labels] == ["".join(key.split()) for key in keys]
    boxes = [label.get_window_extent() for label in labels]
    assert not any(one.overlaps(other) for one, other in pairwise(boxes))


@pytest.mark.parametrize(
    ("ranks", "estimates", "order"),
    [
        ("2AJKQRT", [1, 3, 2, 5, 4, 1, 2], "2TJQKAR"),
        ("9AKT", [1, 2, 3, 4], "9TKA"),
        ("K2AT", [1, 3, 2, 1], "2TKA"),
        ("K2AT", [4, 3, 2, 1], "K2AT"),
        ("KA23", [1, 3, 2, 1], "KA23"),
    ],
)
def test_ranks_stand_in_order_unless_they_were_sorted_on_purpose(ranks, estimates, order):
    [axes] = analytics.plot(table(estimates, rank=list(ranks)), "rank").axes
    assert "".join(label.get_text() for label in axes.get_yticklabels()) == order


def test_true_and_false_say_what_they_are_about():
    rows = table(has_yao=[False, False, True, True], leads=[False, True] * 2)
    figure = analytics.plot(rows, "has_yao", series="leads")
    assert "has_yao" in [text.get_text() for text in figure.axes[0].texts]
    assert figure.legends[0].get_title().get_text() == "leads"


def test_no_two_of_many_series_look_alike():
    [legend] = analytics.plot(table(seat=[0] * 11, kind=list("abcdefghijk")), "seat", series="kind").legends
    assert len({(mark.get_color(), mark.get_marker()) for mark in legend.legend_handles}) == 11


def test_a_curves_ticks_are_round_numbers():
    rows = table([0.3, 0.8, 0.9], cards=[0, 50, 100])
    [axes] = drawn(analytics.plot(rows, "cards", curve=True)).axes
    assert set(range(0, 101, 20)) <= set(axes.get_xticks())
    assert axes.get_yticks()[1:3].tolist() == [0, 0.2]


@pytest.mark.slow
def test_the_ladders_marks_carry_the_estimate_that_its_sentence_quotes(studied):
    found = studied("guandan", "bombs")
    lowest = found["ladder"].iloc[0]
    estimate = figures.amount(lowest["estimate"], lowest, figures.SHARE)
    assert f"is in {estimate} (" in found.findings["ladder"]
    [axes] = found.plot("ladder").axes
    beside_the_mark, in_the_column = (text.get_text() for text in axes.texts if text.xy[1] == 0)
    assert (beside_the_mark, in_the_column) == (estimate, figures.chance(lowest["exact"]))


def test_only_a_chart_with_chinese_takes_the_chinese_font():
    def families(name):
        texts = drawn(analytics.plot(table(player=[name]), "player")).findobj(Text)
        return {family for text in texts for family in text.get_fontfamily()}

    assert families("谢伟") - families("Ada") == {"Noto Sans CJK SC"}
