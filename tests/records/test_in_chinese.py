import json

from tests.records.helpers import sample

SHEET = "周赛\n副,名次,饮料\n1,南 北,茶\n2,南 南,\n合计,,\n"


def test_import_says_its_faults_and_notes_in_chinese(paipu, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "表").write_text(SHEET, encoding="utf-8")
    status, out, notes = paipu("import", "表", "--game", "掼蛋", "--out", "库", "--lang", "zh")
    assert (status, out.splitlines()[-1]) == (1, "已把 1 副牌导入 库；另有 1 处有问题，没有导入")
    assert "第 4 行" in out
    assert "应填互不相同的座位" in out
    assert "提示：表，第 5 行：这是合计行，不算一副牌" in notes
    assert "这几列只存为标签（tags）：饮料" in notes


def test_json_keeps_the_english(paipu, tmp_path):
    (tmp_path / "a").write_text(sample("guandan-evening.paipu").replace("West D3 /", "West X3 /"), "utf-8")
    command = ["import", tmp_path / "a", "--lang", "zh", "--out"]
    assert "无法识别 'X3' 这张牌；请写花色" in paipu(*command, tmp_path / "b")[1]
    assert json.loads(paipu(*command, tmp_path / "c", "--format", "json")[1])[0]["reason"].startswith(
        "unknown card"
    )


def test_a_file_that_cannot_be_read(paipu, tmp_path):
    (tmp_path / "a").write_text("[deal 1] [finish_order 0 2]")
    status, _, notes = paipu("import", tmp_path / "a", "--lang", "zh", "--out", tmp_path / "b")
    assert (status, "第 1 行：第一副牌之前没有写明是哪种游戏" in notes) == (2, True)
