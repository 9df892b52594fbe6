import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import analytics
from tests.records.helpers import sample

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)>"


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
    expect(page.locator("#advice")).to_contain_text("for North")
    press(page, "End")
    expect(page.locator("#result")).to_be_visible()
    expect(page.locator("#east .hand .card")).to_have_count(0)
    press(page, "Home", "ArrowLeft")
    expect(page.locator("#position")).to_have_text(re.compile("^0 /"))


def test_the_slider_and_the_keys_move_one_step_together(page, guandan):
    page.set_content(guandan.html())
    page.locator("#slider").fill("9")
    page.locator("#slider").press("ArrowRight")
    page.get_by_label("Forward").click()
    expect(page.locator("#position")).to_have_text(re.compile("^11 /"))


def test_paoyao_points_and_snow(page, imported):
    page.set_content(analytics.show(imported(sample("paoyao-deals.paipu"))[1], 1).html())
    page.get_by_role("button", name="choose snow").click()
    expect(page.locator("#points")).to_contain_text("East-West 155")
    press(page, "End")
    expect(page.locator("#result")).to_contain_text("small snow")


def test_a_phone_needs_no_sideways_scrolling(page, guandan):
    page.set_viewport_size({"width": 360, "height": 740})
    page.set_content(guandan.html())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_two_replays_inline_in_a_notebook_step_apart(page, guandan):
    page.set_content(guandan._repr_html_() * 2)
    first, second = (page.locator("iframe").nth(at).content_frame for at in (0, 1))
    first.get_by_label("Forward").click()
    expect(first.locator("#position")).to_have_text(re.compile("^1 /"))
    expect(second.locator("#position")).to_have_text(re.compile("^0 /"))
