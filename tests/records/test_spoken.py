"""Turns as people type them in a chat, and ranks as they say them."""

import pytest

import simulator
from simulator.cards.notation import parse_level
from tests.records.helpers import stored

HAND = "南 手牌 S2 H2 S3 C3 D4 S5 H5 S6 C6 D6 S7 H8 C8 S9 D9 ST HT CT DT SJ HQ CQ SK DK SA CA SB"


@pytest.mark.parametrize(
    "line",
    [
        "东 对4，北 对7，西 要不起",
        "东 对4，北出对7，西不出。",
        "东家出了一对四；北家跟对七；西家过",
        "东 对4 北 对7 西 过",
        "东：对4，北：对7，过",
        "李伟出对4，陈静 对7，赵强：不要",
        "East plays 4 4, North 7,7, West passes",
    ],
)
def test_turns_in_a_chat(imported, line):
    report, folder = imported(f"[game guandan] [East 李伟] [North 陈静] [West 赵强]\n{HAND}\n{line}")
    assert (report.faults, stored(folder, "plays", "seat", "reading")) == (
        [],
        [(1, "pair 4"), (2, "pair 7"), (3, "pass")],
    )


@pytest.mark.parametrize(
    ("game", "spoken", "kind", "rank"),
    [
        ("guandan", "对勾", "pair", "J"),
        ("guandan", "一张尖", "single", "A"),
        ("guandan", "三个圈", "triple", "Q"),
        ("guandan", "三张五带对四", "full_house", "5"),
        ("guandan", "三张三带对四", "full_house", "3"),
        ("guandan", "红方5 黑桃5", "pair", "5"),
        ("guandan", "对三对四对五", "tube", "3"),
        ("guandan", "四个老K", "bomb", "K"),
        ("guandan", "黑桃十 红桃勾 梅花圈 方块凯 黑桃尖", "straight", "T"),
        ("guandan", "四大天王", "four_jokers", "R"),
        ("paoyao", "对尖儿", "pair", "A"),
        ("paoyao", "四五六七", "run", "4"),
    ],
)
def test_spoken_ranks(game, spoken, kind, rank):
    (play,) = simulator.readings(game, spoken, **({"level": 8} if game == "guandan" else {}))
    assert (play.kind, play.rank) == (kind, rank)


@pytest.mark.parametrize(
    ("name", "line", "reading"),
    [
        ("小王", "东 对4，小王出对勾，西 过", "pair J"),
        ("小王", "东 对4 小王 对勾 西 过", "pair J"),
        ("小王", "东 对4\n小王对勾\n西 过", "pair J"),
        ("小王", "东 对4，小王不要，西 过", "pass"),
        ("小王", "东 4，小王出小王，西 过", "single B"),
        ("小王", "东 4，小王 出 小王 西 过", "single B"),
        ("小王", "东 4 / 小王 / 过", "single B"),
        ("小王", "东 4，北 小王 西 过", "single B"),
        ("小王", "东 小王 小王 过 西 过", "pass"),
        ("大王", "东 对4，大王：大王 大王，西 过", "pair R"),
        ("老K", "东 对4，老K出对老K，西 过", "pair K"),
        ("尖", "东 对4，尖跟对尖，西 过", "pair A"),
        ("AK", "East 4 4, AK plays A A, West passes", "pair A"),
    ],
)
def test_a_name_that_is_also_a_card(imported, name, line, reading):
    report, folder = imported(f"[game guandan] [North {name}]\n{HAND}\n{line}")
    assert (report.faults, stored(folder, "plays", "seat", "reading")[1:]) == (
        [],
        [(2, reading), (3, "pass")],
    )


def test_a_full_house_with_jokers_is_not_split_at_their_name(imported):
    report, folder = imported(f"[game guandan] [North 大王]\n{HAND}\n东 大王 大王 JJJ")
    assert (report.faults, stored(folder, "plays", "seat", "reading")) == ([], [(1, "full_house J")])


def test_a_joker_after_its_own_name_is_in_doubt(imported):
    report, _ = imported(f"[game guandan] [North 大王]\n{HAND}\n东 4 / 大王 大王")
    assert "may be the player or the card" in report.faults[0].reason


def test_spoken_levels():
    assert [parse_level(word) for word in ("打勾", "打尖", "打五", "十")] == ["J", "A", "5", "T"]
