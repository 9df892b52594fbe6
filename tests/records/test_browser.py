import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
from itertools import pairwise

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

import analytics
import simulator
from simulator.language import speaking
from tests.records.helpers import query, sample
from tests.records.reviews import reviewed_sample
from tests.support import ROOT, free_port, wait_until

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)>"
CRAMPED = """[...moments.keys()].filter((index) => {
    goTo(index + 1);
    const below = (part) => document.querySelector(part)?.getBoundingClientRect().bottom > innerHeight;
    const { scrollWidth, scrollHeight } = document.documentElement;
    const advice = document.getElementById("advice");
    const scrolls = scrollWidth > innerWidth || scrollHeight > innerHeight || advice.scrollWidth > advice.clientWidth;
    return scrolls || ["#table", "#advice h2", "#advice em"].some(below);
})"""
"""The moves at which the table, the verdict or the line of the move played is out of view."""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("no chromium on PATH; install it to test the replay in a browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    page, trouble = browser.new_page(), []
    for event in ("pageerror", "dialog", "request"):
        page.on(event, lambda detail: trouble.append(detail))
    yield page
    page.close()
    assert trouble == []


@pytest.fixture
def guandan(imported):
    _, folder = imported(sample("guandan-evening.paipu").replace("Ana", MARKUP))
    return analytics.show(folder, 10001, advice=True)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_stepping_through_tribute_and_wilds(page, guandan):
    page.set_content(guandan.html())
    expect(page.locator(".hand .card")).to_have_count(108)
    expect(page.locator("#west .player")).to_have_text(MARKUP)
    press(page, "ArrowRight")
    expect(page.locator("#east .hand .received")).to_have_attribute("data-card", "HR")
    expect(page.locator("#east .hand .card")).to_have_count(28)
    press(page, "ArrowDown", "ArrowRight", "ArrowRight")
    expect(page.locator("#east .played .wild .stands-for")).to_have_text("=J")
    expect(page.locator("#advice")).to_contain_text("♥5 ♦J ♠Q ♥Q ♣K ♣K (tube from J)played")
    press(page, "End")
    expect(page.locator("#result")).to_be_visible()
    expect(page.locator("#east .hand .card")).to_have_count(0)
    press(page, "Home", "ArrowLeft")
    expect(page.locator("#slider")).to_have_value("0")


def test_the_slider_and_the_keys_move_one_step_together(page, guandan):
    page.set_content(guandan.html())
    page.locator("#slider").fill("9")
    page.locator("#slider").press("ArrowRight")
    page.get_by_label("Forward").click()
    expect(page.locator("#slider")).to_have_value("11")


def test_paoyao_points_and_snow(page, imported):
    page.set_content(analytics.show(imported(sample("paoyao-deals.paipu"))[1], 1).html())
    page.get_by_role("button", name="choose snow").click()
    expect(page.locator("#points")).to_contain_text("East-West 155")
    press(page, "End")
    expect(page.locator("#result")).to_contain_text("small snow")


def test_a_choice_of_snow_leaves_the_play_to_beat_lying(page, tmp_path):
    simulator.simulate("paoyao", deals=200, bots="greedy", out=tmp_path, workers=1)
    trick = "(select trick from plays p where p.deal_id = d.deal_id and turn = decided_turn + {})".format
    ((deal, turn),) = query(
        tmp_path,
        f"select deal_id, decided_turn from deals d where {trick(0)} = {trick(1)} order by 1 limit 1",
    )
    page.set_content(analytics.show(tmp_path, deal).html())
    page.locator("#slider").fill(str(turn + 1))
    to_beat = page.locator(".played:not(.beaten) .card")
    lying = to_beat.all_inner_texts()
    press(page, "ArrowRight")
    expect(page.locator("#caption")).to_contain_text("choose snow")
    assert to_beat.all_inner_texts() == lying != []
    press(page, "ArrowRight")
    assert page.locator(".played .card").count() >= len(lying)


def test_a_review_jumps_between_mistakes_and_hides_hands(page):
    page.set_content(reviewed_sample([0, 1]).html())
    marks, listed = page.locator("#chart .mark"), page.locator("#log .marked")
    assert marks.count() == listed.count() == 4
    for at in range(4):
        page.get_by_role("button", name="Next mistake").click()
        expect(listed.nth(at)).to_have_attribute("aria-current", "step")
        expect(page.locator("#advice h2")).to_contain_text("costs 0.42")
    expect(page.get_by_role("button", name="Next mistake")).to_be_disabled()
    press(page, "p")
    expect(listed.nth(2)).to_have_attribute("aria-current", "step")
    marks.first.click()
    expect(page.locator("#log [aria-current]")).to_contain_text("South")
    expect(page.locator("#chance")).to_contain_text("South-North's chance of winning, as South saw it")
    expect(page.locator("#south .better").first).to_be_visible()
    page.locator("#viewer").select_option(label="Only what the mover saw")
    assert page.locator(".hand .card").count() == page.locator("#south .hand .card").count() > 0
    press(page, "ArrowRight")
    assert page.locator(".hand .card").count() == page.locator("#east .hand .card").count() > 0


def test_the_page_counts_turns_as_the_command_does(page, guandan):
    """The deal opens with four moves of tribute, which are no turns."""
    page.set_content(guandan.html())
    page.locator("#slider").fill("11")
    expect(page.locator("#position")).to_have_text("turn 6")
    expect(page.locator("#caption")).to_contain_text("Turn 6.")
    expect(page.locator("#log [aria-current] .turn")).to_have_text("6")


def test_one_seats_view_stays_with_that_seat(page, guandan):
    page.set_content(guandan.html())
    page.locator("#viewer").select_option(label="Only what West saw")
    for _ in range(8):
        press(page, "ArrowRight")
        assert page.locator(".hand .card").count() == page.locator("#west .hand .card").count() > 0
        is_wests_move = page.locator("#west.mover").count()
        assert page.locator("#advice h2").count() == is_wests_move


def test_a_phone_shows_whole_names(page, imported):
    page.set_viewport_size({"width": 360, "height": 740})
    _, folder = imported(sample("guandan-evening.paipu").replace("Ana", "欧阳娜娜"))
    page.set_content(analytics.show(folder, 10001).html())
    cut = "names => names.filter((name) => name.scrollWidth > name.clientWidth).length"
    assert page.locator(".seat h2 > span").evaluate_all(cut) == 0


def test_the_dots_of_different_players_never_overlap(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.set_content(reviewed_sample([0, 1, 2, 3]).html())
    lanes = [
        [dot.bounding_box() for dot in lane.locator(".mark").all()] for lane in page.locator(".lane").all()
    ]
    assert [len(lane) for lane in lanes] == [2, 2, 2, 2]
    for upper, lower in pairwise(lanes):
        assert max(dot["y"] + dot["height"] for dot in upper) <= min(dot["y"] for dot in lower)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(("width", "height"), [(390, 720), (700, 560), (1280, 720)])
def test_the_table_and_the_verdict_are_in_view_together(page, language, width, height):
    page.set_viewport_size({"width": width, "height": height})
    with speaking(language):
        shown = reviewed_sample([0, 1, 2, 3])
    page.set_content(shown.html())
    assert page.evaluate(CRAMPED) == []


@pytest.fixture
def jupyter_lab(tmp_path):
    """The address of a notebook whose one cell is a review."""
    cell = nbformat.v4.new_code_cell("from tests.records.reviews import *\nreviewed_sample([0])")
    kernel = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel}), tmp_path / "a.ipynb"
    )
    port, token = free_port(), secrets.token_hex()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(folders, str(tmp_path / ".settings")) | {"PYTHONPATH": str(ROOT)}
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        f"--IdentityProvider.token={token}",
    ]
    # Without these the server would ask the internet for news and extensions.
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")

    def is_listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=environment
    ) as server:
        try:
            wait_until(is_listening)
            yield f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token={token}"
        finally:
            server.terminate()


def test_a_review_inside_jupyterlab(browser, jupyter_lab, tmp_path):
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.goto(jupyter_lab)
        expect(page.get_by_text(re.compile(r"\| Idle"))).to_be_visible(timeout=300_000)
        page.locator(".jp-Cell .cm-content").click()
        press(page, "Control+Enter")
        frame = page.locator(".jp-OutputArea iframe")
        expect(frame).to_be_visible(timeout=300_000)
        frame.evaluate("frame => frame.scrollIntoView({block: 'center'})")
        review = frame.content_frame
        review.get_by_role("button", name="Next mistake").click()
        press(page, "n")
        expect(review.locator("#log .marked").last).to_have_attribute("aria-current", "step")
        page.screenshot(path=tmp_path / "jupyterlab.png")
        for part in ("#curve", "#table", "#advice"):
            expect(review.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_phone_needs_no_sideways_scrolling(page, guandan):
    page.set_viewport_size({"width": 360, "height": 740})
    page.set_content(guandan.html())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_two_replays_inline_in_a_notebook_step_apart(page, guandan):
    page.set_content(guandan._repr_html_() * 2)
    first, second = (page.locator("iframe").nth(at).content_frame for at in (0, 1))
    first.get_by_label("Forward").click()
    expect(first.locator("#slider")).to_have_value("1")
    expect(second.locator("#slider")).to_have_value("0")
