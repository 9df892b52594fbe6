"""The report of a club's records."""

import re
import shutil
from html import unescape

import pytest

import analytics
from analytics.cli import run as paipu
from analytics.reports.club import who_played
from simulator.language import speaking
from tests.players.seasons import imported
from tests.support import ROOT

pytestmark = pytest.mark.slow

SAMPLE = (ROOT / "examples" / "club.csv").read_text("utf-8-sig")
OPENINGS = {
    "en": ["There were 8 players", "60 deals in 12 matches", "plain counts", "Nobody is clearly the best"],
    "zh": ["共有 8 位玩家", "60 副", "原始计数", "还没有人明显最强"],
}


def report(folder, language):
    page = folder.with_suffix(".html")
    assert paipu(["report", str(folder), "--out", str(page), "--lang", language]) == 0
    return page


def text_of(page):
    return unescape(re.sub(r"<[^>]*>", " ", page.read_text("utf-8").partition("<body>")[2]))


@pytest.mark.parametrize("language", OPENINGS)
def test_it_opens_with_the_players_and_says_only_what_a_club_can_use(tmp_path, capsys, language):
    text = text_of(report(imported(tmp_path / "club", SAMPLE), language))
    places = [text.index(words) for words in OPENINGS[language]]
    assert places == sorted(places)
    *notes, _where_it_is = capsys.readouterr().err.splitlines()
    assert not re.findall(r"simulate|--\w|\w_\w|[Tt]oo few|太少|select|[Tt]he table", text + "".join(notes))


def test_a_sheet_without_names_still_gets_its_counts(tmp_path):
    text = text_of(report(imported(tmp_path / "club", "match,winner,gain\n1,South-North,3\n"), "en"))
    assert "There are no standings" in text and "1 deal in 1 unfinished match" in text


@pytest.mark.parametrize("language", OPENINGS)
def test_its_tables_fit_a_phone(tmp_path, language):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    path = report(imported(tmp_path / "club", SAMPLE), language)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 375, "height": 740})
        page.goto(path.as_uri())
        edges = page.evaluate(
            "[...document.querySelectorAll('#players table')].map(table => table.getBoundingClientRect().right)"
        )
    assert len(edges) == 4 and max(edges) <= 375 - 16


def test_the_standings_say_that_unfinished_matches_are_not_counted(tmp_path):
    passes_a = "1,A1,B1,A2,B2,South North\n" * 5
    sheet = f"match,south,east,north,west,finish_order\n{passes_a}2,A1,A2,B1,B2,East West\n"
    text = text_of(report(imported(tmp_path / "club", sheet), "en"))
    assert "was not finished is left out" in text and "matches won of finished" in text


def test_chinese_lists_names_with_its_own_comma(tmp_path):
    found = analytics.study("players", imported(tmp_path / "club", "胜方,负方,升级\n丁一/丙二,乙三/甲四,3"))
    with speaking("zh"):
        assert "丁一、丙二、乙三、甲四" in who_played(found)[0]
