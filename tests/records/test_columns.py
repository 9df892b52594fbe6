"""`--columns`, and what is said of a sheet that is not understood."""

import re

import pytest

from simulator import InputError
from tests.records.helpers import stored, tags_of, workbook

SHEET = "第几盘牌,谁赢了,涨了,打到\n1,南北,3,2\n2,东西,1,5"


@pytest.mark.parametrize(
    "columns",
    [
        "谁赢了=winner,涨了=gain,打到=level",
        "谁赢了＝胜方， 涨了 = Gain；打到=级牌",
        {"谁赢了": "winner", "涨了": "gain", "打到": "level"},
    ],
)
def test_headings_of_ones_own(imported, columns):
    _, folder = imported(SHEET, game="guandan", columns=columns)
    assert stored(folder, "deals", "winner", "gain", "level") == [(0, 3, "2"), (1, 1, "5")]


def test_the_users_word_comes_before_paipus(imported):
    _, folder = imported("胜方,级数,升级,名次\n南北,3,9,7", game="guandan", columns="级数=gain,名次=tag")
    assert (stored(folder, "deals", "gain", "level"), tags_of(folder)) == (
        [(3, None)],
        [{"升级": "9", "名次": "7"}],
    )


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ("谁赢了=winer", "did you mean winner"),
        ("谁赢了", "HEADING=name"),
        ({"谁赢了": 3}, "HEADING=name"),
        ("谁赢了=winner,谁赢了=gain", "two names"),
        ("谁赢了=winner,涨了=gain,打倒=level", "'打倒', which no sheet has"),
        ("谁赢了=winner,涨了=gain,打到=gain", "gain is there twice"),
    ],
)
def test_bad_columns_leave_no_dataset(imported, tmp_path, columns, words):
    with pytest.raises(InputError, match=words):
        imported(SHEET, game="guandan", columns=columns)
    assert not [*tmp_path.rglob("manifest.json")]


@pytest.mark.parametrize(
    ("game", "sheet", "lack", "columns"),
    [
        ("guandan", SHEET, "the result", "谁赢了=winner,涨了=gain"),
        ("guandan", "三月,,\n场次,胜方,涨了\n1,南北,双上\n1,东西,1", "the gain or score", "涨了=gain"),
        (
            "guandan",
            "Game no;Out\n1;South North\n1;East South West",
            "the result",
            "Game no=match,Out=finish_order",
        ),
        (
            "guandan",
            "P1,P2,P3,P4,名次\n王芳,李伟,陈静,赵强,王芳 陈静\n王芳,李伟,陈静,赵强,李伟 赵强",
            "the players",
            "P1=south,P2=east,P3=north,P4=west",
        ),
        (
            "guandan",
            "我们,他们,谁赢,升级\n王芳/陈静,李伟/赵强,王芳/陈静,3\n王芳/陈静,李伟/赵强,李伟/赵强,1",
            "the winner",
            "我们=team_a,他们=team_b,谁赢=winner",
        ),
        (
            "guandan",
            "副,王芳,李伟,陈静,赵强\n1,1,3,2,4\n2,1,2,3,4",
            "the result",
            "王芳=south,李伟=east,陈静=north,赵强=west",
        ),
        (
            "guandan",
            "左,打到,右,打至\n青松,5,白杨,A\n红枫,Q,翠柳,9",
            "the result",
            "左=team_a,打到=level_a,右=team_b,打至=level_b",
        ),
        (
            "paoyao",
            "赢的甲,赢的乙,输的甲,输的乙\n阿甲,阿乙,阿丙,阿丁\n阿甲,阿丙,阿乙,阿戊",
            "the result",
            "赢的甲=winner,赢的乙=winner,输的甲=loser,输的乙=loser",
        ),
        ("paoyao", "谁赢了,几分\n南北,2\n东西,1", "the result", "谁赢了=winner,几分=score"),
    ],
)
@pytest.mark.parametrize("is_workbook", [False, True])
def test_the_message_gives_columns_that_would_do(imported, game, sheet, lack, columns, is_workbook):
    rows = [re.split("[,;]", line) for line in sheet.splitlines()]
    content = workbook(a=rows) if is_workbook else sheet
    with pytest.raises(InputError) as raised:
        imported(content, game=game)
    assert f"headings are {', '.join(rows[-3])}, and no column is known to give {lack}" in str(raised.value)
    assert str(raised.value).endswith(f'--columns "{columns}"')
    report, _ = imported(content, game=game, columns=columns)
    assert (report.faults, report.deals + report.results) == ([], 2)


def test_a_word_that_is_like_a_heading_is_no_misspelling(imported):
    _, folder = imported("month,scorer,finish_order\nMay,Ann,0 2", game="guandan")
    assert tags_of(folder) == [{"month": "May", "scorer": "Ann"}]


def test_the_command_takes_columns(paipu, tmp_path):
    (tmp_path / "a.csv").write_text(SHEET, encoding="utf-8")
    command = ["import", tmp_path / "a.csv", "--game", "guandan", "--out", tmp_path / "out"]
    assert paipu(*command)[0] == 2
    assert paipu(*command, "--columns", "谁赢了=winner", "--columns", "涨了=gain")[0] == 0
