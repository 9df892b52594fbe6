"""Plain sheets of hands."""

import random

import pytest

import analytics
from simulator import InputError
from simulator.cards import DECK, to_masks
from tests.records.helpers import stored, tables, tags_of


def dealt(seed):
    pack = random.Random(seed).sample(DECK * 2, 108)
    return [" ".join(pack[seat::4]) for seat in range(4)]


def ranks(hand):
    return "".join(
        {"SB": "小王", "HR": "大王"}.get(card, card[1].replace("T", "10")) for card in hand.split()
    )


DEALS = [dealt(1), dealt(2)]
MASKS = [to_masks(hand.split()) for hands in DEALS for hand in hands]


def rows(form):
    each = ((deal, seat, hand) for deal, hands in enumerate(DEALS, 1) for seat, hand in enumerate(hands))
    return "\n".join(
        form.format(deal=deal, seat=seat, where="南东北西"[seat], hand=hand) for deal, seat, hand in each
    )


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
@pytest.mark.parametrize(
    "sheet",
    [
        "deal,seat,cards\n" + rows("{deal},{seat},{hand}"),
        "场次,副,座位,手牌\n" + rows("1,{deal},{where},{hand}"),
        "seat,cards\n" + rows("{where},{hand}"),
        "deal,South,East,North,West\n"
        + "\n".join(f"{no},{','.join(hands)}" for no, hands in enumerate(DEALS)),
        "手牌,,,\n南,东,北,西\n" + "\n".join(map(",".join, DEALS)),
    ],
    ids=range(5),
)
def test_four_hands_a_deal(imported, game, sheet):
    report, folder = imported(sheet, game=game)
    assert (report.faults, report.deals, list(tables(folder))) == ([], 2, ["hands"])
    assert stored(folder, "hands", "held_once", "held_twice") == MASKS
    assert stored(folder, "hands", "seat") == [0, 1, 2, 3] * 2


def test_one_players_hands_with_levels_and_the_name(imported):
    sheet = f"deal,seat,player,level,cards\n1,东,王芳,5,{DEALS[0][0]}\n2,北,王芳,J,{DEALS[1][0]}"
    _, folder = imported(sheet, game="guandan")
    assert stored(folder, "hands", "seat", "level") == [(1, "5"), (2, "J")]
    assert [row for row in stored(folder, "seats", "deal_id", "seat", "player") if row[2]] == [
        (1, 1, "王芳"),
        (2, 2, "王芳"),
    ]


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_bare_ranks_and_missing_seats_are_tagged(imported, game):
    _, folder = imported(f"cards\n{ranks(DEALS[0][0])}\n{DEALS[1][0]}", game=game)
    assert tags_of(folder) == [{"seats": "unknown", "suits": "unknown"}, {"seats": "unknown"}]


def test_a_short_hand_and_seats_counted_from_one_are_faults(imported):
    report, _ = imported(f"deal,seat,cards\n1,0,{DEALS[0][0]}\n2,0,{DEALS[1][0][3:]}", game="guandan")
    assert "dealt 26 cards" in report.faults[0].reason
    report, _ = imported(f"deal,seat,cards\n1,1,{DEALS[0][0]}\n2,4,{DEALS[1][0]}", game="guandan")
    assert (report.deals, "may count from 1" in report.faults[0].reason) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["paipu", "csv", "xlsx"])
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_they_verify_and_come_back_from_an_export(imported, tmp_path, game, ending):
    first, second, *_ = DEALS[0]
    sheet = f"deal,seat,player,cards\n1,南,王芳,{ranks(first)}\n1,东,李伟,{second}\n2,西,王芳,{DEALS[1][0]}"
    _, folder = imported(sheet, game=game)
    assert analytics.verify(folder).faults == []
    analytics.export(folder, out := tmp_path / f"out.{ending}")
    _, again = imported(out.read_bytes())
    assert (tables(again), tags_of(again)) == (tables(folder), [{"suits": "unknown"}])


@pytest.mark.parametrize("game", ["guandan", "paoyao"])
@pytest.mark.parametrize(
    ("sheet", "teams"),
    [
        ("手牌,结果\n{},胜\n{},负", ["0", "1"]),
        ("座位,手牌,输赢,升级\n东,{},赢,2\n北,{},赢,1", ["1", "0"]),
        ("场次,座位,手牌,胜方\n1,东,{},南北\n1,东,{},东西", ["0", "1"]),
        ("手牌,胜方\n{},南北\n{},东西", [None, None]),
    ],
)
def test_who_won_is_a_tag_beside_hands_without_a_score(imported, game, sheet, teams):
    report, folder = imported(sheet.format(DEALS[0][0], DEALS[1][0]), game=game)
    assert (report.faults, [tags.get("winning_team") for tags in tags_of(folder) or [{}, {}]]) == ([], teams)


FOUR_HANDS = DEALS[0]
"""Each stands for a deal of one player's."""


@pytest.mark.parametrize(
    ("headings", "cells", "order"),
    [
        ("deal", ["4", "3", "2", "1"], [3, 2, 1, 0]),
        ("deal", ["2", "7", "1", "5"], [2, 0, 3, 1]),
        ("date", ["2025/3/9", "2025/3/8", "2025/3/8", "2025/3/7"], [3, 2, 1, 0]),
        ("date", ["2025/3/8", "2025/3/8", "2025/3/7", "2025/3/10"], [2, 0, 1, 3]),
        ("deal,time", [f"{no},2025-03-07 2{4 - no}:00" for no in (1, 2, 3, 4)], [3, 2, 1, 0]),
        ("deal,date", ["2,2025/3/8", "1,2025/3/8", "2,2025/3/7", "1,2025/3/7"], [3, 2, 1, 0]),
        ("deal", ["1", "2", "1", "2"], [0, 1, 2, 3]),
        ("deal,date", ["1,2025/3/8", "2,2025/3/8", "1,2025/3/7", "2,2025/3/7"], [2, 3, 0, 1]),
        ("deal,date", ["2,2025/3/7", "2,2025/3/8", "1,2025/3/7", "1,2025/3/8"], [2, 0, 3, 1]),
        ("deal,date", ["1,2025/3/7", "2,2025/3/7", "1,2025/3/7", "2,2025/3/7"], [0, 1, 2, 3]),
        ("日期", ["3月9日", "3月8日", "3月8日", "3月7日"], [3, 2, 1, 0]),
        ("日期", ["12月30日", "12月31日", "1月1日", "1月2日"], [0, 1, 2, 3]),
        ("时间", ["21:30", "21:20", "21:10", "21:00"], [3, 2, 1, 0]),
        ("时间", ["23:40", "23:50", "0:05", "0:15"], [0, 1, 2, 3]),
        ("场次,局", ["2,2", "2,1", "1,2", "1,1"], [3, 2, 1, 0]),
        ("序号", ["3", "1", "4", "2"], [1, 3, 0, 2]),
    ],
)
def test_hands_are_stored_in_the_order_in_which_they_were_dealt(imported, headings, cells, order):
    lines = [f"{cell},{hand}" for cell, hand in zip(cells, FOUR_HANDS, strict=True)]
    report, folder = imported("\n".join([f"{headings},cards", *lines]), game="paoyao")
    assert stored(folder, "hands", "held_once", "held_twice") == [MASKS[row] for row in order]
    assert any("put in the order" in note for note in report.notes) == (order != [0, 1, 2, 3])


def test_a_sheet_that_is_sorted_by_result_for_good_is_refused(imported):
    sheet = "cards,result\n" + "\n".join(f"{dealt(seed)[0]},{'WL'[seed // 10]}" for seed in range(20))
    with pytest.raises(InputError, match="sorted by result"):
        imported(sheet, game="paoyao")
    assert imported(sheet, game="paoyao", columns="result=tag")[0].deals == 20


@pytest.mark.parametrize(("heading", "cell"), [("结果", "双下"), ("名次", "头游")])
def test_a_lone_hand_is_kept_whatever_is_said_of_its_result(imported, heading, cell):
    report, folder = imported(f"手牌,{heading}\n{FOUR_HANDS[0]},{cell}", game="guandan")
    assert (report.faults, tags_of(folder)[0][heading]) == ([], cell)


@pytest.mark.parametrize(
    ("heading", "won", "lost"),
    [
        ("won", "yes", "no"),
        ("结果", "赢了", "输了"),
        ("胜负", "√", "×"),
        ("own_result", "1", "0"),
        ("输赢", "+30", "-20"),
    ],
)
def test_words_for_a_players_own_result(imported, heading, won, lost):
    _, folder = imported(f"cards,{heading}\n{FOUR_HANDS[0]},{won}\n{FOUR_HANDS[1]},{lost}", game="guandan")
    assert [tags["winning_team"] for tags in tags_of(folder)] == ["0", "1"]


def test_a_column_that_is_said_to_be_the_result_is_not_passed_over(imported):
    report, _ = imported(f"cards,mood\n{FOUR_HANDS[0]},glad", game="guandan", columns="mood=own_result")
    assert "W, L or D" in report.faults[0].reason


def test_the_fourth_hand_is_never_dropped(imported):
    hands = ",".join(FOUR_HANDS)
    _, folder = imported(f"我,下家,对家,上家\n{hands}", game="guandan")
    assert stored(folder, "hands", "held_once", "held_twice") == MASKS[:4]
    with pytest.raises(InputError, match="'老王' holds hands, but whose"):
        imported(f"老王,下家,对家,上家\n{hands}", game="guandan")
