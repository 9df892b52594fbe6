import gzip

import pytest

from simulator import InputError
from simulator.cards.notation import parse_cards, parse_hold, parse_level
from simulator.files.text import opened, read_lines, read_text


@pytest.mark.parametrize(
    "typed",
    [
        "ST HA SB HR",
        "S10 HA SB HR",
        "s10, ha, sb, hr",
        "10S AH 小王 大王",
        "♠10，♥A，小王，大王",
        "♠️10 ❤️A 小王 大王",
        "黑桃10、红桃A、小王、大王",
        "黑桃 10 红心 A 小王 大王",
        "Ｓ１０\u3000ＨＡ\u3000ＳＢ\u3000ＨＲ",
        "大王♥A♠10小王",
        ["HR", "10s", "SB", "♥a"],
    ],
)
def test_every_spelling_gives_the_same_cards(typed):
    assert parse_cards(typed) == ("ST", "HA", "SB", "HR")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("S1", "unknown card 'S1'.*黑桃"),
        ("S3 X4", "unknown card 'X4'"),
        ("王", "unknown card"),
        ("3S4", "unknown card"),
        ("S3 S3 3S", "S3 is given 3 times"),
        ("444444444", "rank 4 is given 9 times"),
        ("44A", "has no suit"),
    ],
)
def test_what_is_not_a_card_is_refused(typed, message):
    with pytest.raises(InputError, match=message):
        parse_cards(typed)


def test_bare_ranks_get_suits_that_are_free():
    assert parse_cards("S4 S4 444444", bare_ranks=True) == ("S4", "S4", "H4", "H4", "C4", "C4", "D4", "D4")
    assert [card[1] for card in parse_cards("910J", bare_ranks=True)] == ["9", "T", "J"]


@pytest.mark.parametrize("typed", [10, "10", "t", " T ", "１０"])
def test_levels(typed):
    assert parse_level(typed) == "T"


def test_holdings_share_one_pack():
    held = parse_hold({"南": "4444", "West": "4444"}, suits_matter=False)
    assert sorted(held[0] + held[3]) == sorted(["S4", "H4", "C4", "D4"] * 2)
    for typed, message in [
        ({0: "HR HR", 1: "HR"}, "3 times"),
        ({0: "S3", "south": "S4"}, "twice"),
        ({4: "S3"}, "unknown seat"),
        ({0: "44"}, "no suit"),
        ({0: "33333333 44444444 55555555 6666"}, "28 cards"),
    ]:
        with pytest.raises(InputError, match=message):
            parse_hold(typed, suits_matter=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_as_people_save_it(tmp_path, encoding, ending, pack):
    text = "[game 掼蛋]\n\n♠10 大王\n"
    (tmp_path / "file").write_bytes(pack(text.replace("\n", ending).encode(encoding)))
    assert read_text(tmp_path / "file") == text


def test_chinese_that_comes_late_in_a_long_file(tmp_path):
    (tmp_path / "file").write_bytes(b"pass\n" * 300_000 + "不要".encode("gbk"))
    with opened(tmp_path / "file") as file:
        assert list(read_lines(file, "file", 100))[-1] == "不要"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        ("André".encode("cp1252"), "save it as UTF-8"),
        ("大王 小王 黑桃 红桃".encode().replace(b"\xb0", b"\xff"), "damaged"),
        (b"PK\x03\x04\x00\x00", "workbook"),
        (gzip.compress(b"S3 " * 1000)[:-9], "damaged gzip"),
        (b"x" * 1_000_001, "too long"),
    ],
    ids=["missing", "western", "bad byte", "xlsx", "cut gzip", "huge"],
)
def test_files_that_cannot_be_read(tmp_path, content, message):
    if content:
        (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "file")
