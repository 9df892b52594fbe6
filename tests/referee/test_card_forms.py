import numpy as np
import pytest

import simulator
from simulator import InputError, Play
from simulator.cards.notation import parse_hold, parse_level, parse_seat, read_play


@pytest.mark.parametrize(
    ("typed", "cards", "kinds"),
    [
        ("黑桃78910J", "S7 S8 S9 ST SJ", ""),
        ("56789方片", "D5 D6 D7 D8 D9", ""),
        ("♠AK♥Q10大王", "SA SK HQ HT HR", ""),
        ("黑桃 7 8 9", "S7 S8 S9", ""),
        ("8910JQ杂花顺", "?8 ?9 ?T ?J ?Q", "straight"),
        ("梅花3 梅花4 红配 梅花6 梅花7", "C3 C4 H2 C6 C7", ""),
        ("99逢人配", "?9 ?9 H2", ""),
        ("0S 0C", "ST CT", ""),
        ("7890", "?7 ?8 ?9 ?T", ""),
        ("对8", "?8 ?8", ""),
        ("一对大王", "HR HR", ""),
        ("对红配", "H2 H2", ""),
        ("对子88", "?8 ?8", "pair"),
        ("三个9", "?9 ?9 ?9", ""),
        ("4张10", "?T ?T ?T ?T", ""),
        ("三张999", "?9 ?9 ?9", "triple"),
        ("三个9带对4", "?9 ?9 ?9 ?4 ?4", ""),
        ("333+44", "?3 ?3 ?3 ?4 ?4", ""),
        ("三带二 33344", "?3 ?3 ?3 ?4 ?4", "full_house"),
        ("三连对334455", "?3 ?3 ?4 ?4 ?5 ?5", "tube double_run"),
        ("BJ BJ RJ RJ", "SB SB HR HR", ""),
        ("xb,xb,xr,xr", "SB SB HR HR", ""),
        ("bjbjrj", "SB SB HR", ""),
        (["RJ"], "HR", ""),
        ("?3 ?3 S4", "?3 ?3 S4", ""),
        ("三张3三张4", "?3 ?3 ?3 ?4 ?4 ?4", ""),
        ("三个9三个10", "?9 ?9 ?9 ?T ?T ?T", ""),
        ("三张3两张4", "?3 ?3 ?3 ?4 ?4", ""),
        ("两个3两个4两个5", "?3 ?3 ?4 ?4 ?5 ?5", ""),
        ("三张333三张444", "?3 ?3 ?3 ?4 ?4 ?4", ""),
        ("四王", "SB SB HR HR", ""),
        ("BJQ", "SB ?J ?Q", ""),
        (np.array([4, 4, 10]), "?4 ?4 ?T", ""),
    ],
)
def test_cards_as_people_write_them(typed, cards, kinds):
    assert read_play(typed, "H2") == (tuple(cards.split()), tuple(kinds.split()))


@pytest.mark.parametrize("typed", ["红配", "对 8 8", "对88", "对王", "334个9", b"44", None, {"S3": 2}, 4.5])
def test_what_is_unclear_is_refused(typed):
    with pytest.raises(InputError):
        read_play(typed)


@pytest.mark.parametrize("typed", ["BJ", "bj bj", "BJBJ", "BJ SJ", "BJ HR", ["S3", "BJ"]])
def test_bj_without_rj_may_be_either_joker(typed):
    with pytest.raises(InputError, match=r"big joker or the black \(small\) joker"):
        read_play(typed)


@pytest.mark.parametrize("typed", ["AA22BJ", "33RJ"])
def test_a_joker_word_that_is_run_together_with_ranks_is_refused(typed):
    with pytest.raises(InputError, match="one joker, or in a joker and a jack"):
        read_play(typed)


def test_cards_that_were_read_once_can_be_held():
    assert len(parse_hold({0: read_play("3 3 4 4 4").cards}, suits_matter=False)[0]) == 5
    with pytest.raises(InputError, match=r"^3 has no suit"):
        parse_hold({0: read_play("3 3 4 4 4").cards}, suits_matter=True)


def test_levels_and_seats_as_score_sheets_write_them():
    assert "".join(map(parse_level, ["打5", "打10", "打A", "A1", "a3", "K级", np.float32(7)])) == "5TAAAK7"
    assert [*map(parse_seat, ["本家", "下家", "对家", "上家", np.uint8(1), 2.0])] == [0, 1, 2, 3, 1, 2]
    with pytest.raises(InputError, match="maps seats to cards"):
        parse_hold("south=HR", suits_matter=True)


@pytest.mark.parametrize(
    ("game", "typed", "right"),
    [
        ("guandan", "黑桃78910J", ["straight_flush 7"]),
        ("guandan", "56789方片", ["straight_flush 5"]),
        ("guandan", "8910JQ杂花顺", ["straight 8"]),
        ("guandan", "同花顺 34567", ["straight_flush 3"]),
        ("guandan", "梅花3 梅花4 红配 梅花6 梅花7", ["straight 3", "straight_flush 3"]),
        ("guandan", "钢板 7788 红配 红配", ["plate 7"]),
        ("guandan", "0S 0C", ["pair T"]),
        ("guandan", "对8", ["pair 8"]),
        ("guandan", "三个9", ["triple 9"]),
        ("guandan", "三张3三张4", ["plate 3"]),
        ("guandan", "333+44", ["full_house 3"]),
        ("guandan", "三带二 33344", ["full_house 3"]),
        ("guandan", "三带二 33345", []),
        ("guandan", "BJ BJ RJ RJ", ["four_jokers R"]),
        ("guandan", "XB XB XR XR", ["four_jokers R"]),
        ("guandan", Play("plate", "7", ("S7", "C7", "S8", "D8", "H2", "H2")), ["plate 7"]),
        ("paoyao", "7890", ["run 7"]),
        ("paoyao", "顺子 789", ["run 7"]),
        ("paoyao", np.array([4, 4, 4]), ["bomb 4"]),
    ],
)
def test_judge_reads_them_all(game, typed, right):
    assert [f"{v.play.kind} {v.play.rank}" for v in simulator.judge(game, typed)] == right


def test_the_wild_is_that_of_the_level():
    (verdict,) = simulator.judge("guandan", "9 红配", over="对8", level=np.int64(5))
    assert (verdict.play.cards[0], verdict.beats) == ("H5", True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("guandan", "22233"), "full house 3 or full house 2"),
        (("guandan", "顺子 黑桃34567"), "are straight flush from 3, not straight$"),
        (("paoyao", "红配"), "needs a level with wilds"),
        (("guandan", None), "unknown card"),
        (("guandan", b"S3"), "not as bytes"),
        (("guandan", [["S3"], None]), "unknown card"),
        (("guandan", "S3", {"S4": 1}), "not as dict"),
        (("guandan", "S3", None, [5]), "unknown level"),
        (("guandan", "S3", None, True), "unknown level"),
        (("guandan", "S3", None, None, 5), "rules are options"),
        ((["guandan"], "S3"), "unknown game"),
    ],
)
def test_judge_refuses_what_is_unclear(arguments, words):
    with pytest.raises(InputError, match=words):
        simulator.judge(*arguments)
