"""The commands as a user meets them, on every sort of dataset."""

import json
import shutil
from html.parser import HTMLParser
from importlib.resources import files

import pytest

import analytics
import simulator
from analytics.cli import run as paipu
from simulator.language import speaking

HOSTILE = "<script>alert(1)</script> $x^2$ {{ 7*7 }}"


def command(capsys, *arguments):
    status = paipu(list(map(str, arguments)))
    return status, *capsys.readouterr()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_odds_are_named_tables_of_unrounded_numbers(capsys):
    status, out, _ = command(capsys, "odds", "guandan", "--level", "10", "--format", "json")
    assert status == 0
    assert json.loads(out)["resistance"][0] == {"tribute": "single", "probability": 27 * 26 / (108 * 107)}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "game"), [("bombs", "paoyao"), ("tribute", "guandan"), ("snow", "paoyao")])
def test_every_estimate_has_its_interval_and_n(capsys, printed_again, name, game):
    status, out, _ = command(capsys, *printed_again(game, name), "--format", "json")
    tables = json.loads(out)
    assert status == 0
    assert {"item": "players", "value": "greedy"} in tables.pop("basis")
    for row in (row for rows in tables.values() for row in rows):
        assert row["n"] > 0
        assert row["low"] is None or row["low"] <= row["estimate"] <= row["high"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["snow", "guandan"], "paipu simulate paoyao"),
        (["tribute", "paoyao"], "paipu simulate guandan"),
        (["bomb", "paoyao"], "did you mean bombs"),
        (["snow", "paoyao", "--sample", 0], "1 or more"),
        (["snow", "paoyao", "--bots", "nobody"], "nobody"),
    ],
)
def test_bad_input_gets_one_line(capsys, matches, arguments, cause):
    status, out, err = command(capsys, "study", *(matches.get(word, word) for word in arguments))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_datasets_opened_together_are_refused(matches, tmp_path):
    shutil.copytree(matches["paoyao"], tmp_path / "copy")
    with pytest.raises(simulator.InputError, match="one at a time"):
        analytics.study("bombs", analytics.open(matches["paoyao"], tmp_path / "copy"))


@pytest.mark.slow
def test_without_the_turns_the_rest_is_answered(capsys, tmp_path):
    simulator.simulate("paoyao", deals=50, bots="greedy", plays=False, out=tmp_path)
    status, out, err = command(capsys, "study", "bombs", tmp_path, "--format", "json")
    assert status == 0
    assert "advantage" in json.loads(out)
    assert "their fates" in err
    assert "paipu simulate paoyao" in err


@pytest.mark.slow
def test_a_study_leaves_the_dataset_as_it_found_it(matches):
    state = "select current_setting('threads'), current_setting('memory_limit'), count(*) from duckdb_tables"
    with analytics.open(matches["paoyao"]) as run:
        before = run.sql(state).fetchall()
        analytics.study("bombs", run, workers=1)
        assert run.sql(state).fetchall() == before


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_each_question_runs_as_it_is(matches, game):
    folder = files("analytics.studies") / "sql"
    questions = [
        file for file in (*folder.iterdir(), *(folder / game).iterdir()) if file.name.endswith(".sql")
    ]
    with analytics.open(matches[game]) as run:
        assert all(run.sql(file.read_text("utf-8")).fetchall() for file in questions)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_a_single_match_makes_a_report(tmp_path, game):
    simulator.simulate(game, matches=1, bots="greedy", out=tmp_path / "one")
    studies = analytics.report(tmp_path / "one", tmp_path / "new" / "page.html", sample=10)
    page = Page(tmp_path / "new" / "page.html")
    assert len(studies) >= 4
    answered = [
        text for found in studies.values() for text in found.findings.values() if "too few" not in text
    ]
    assert sum(tag == "img" for tag, _ in page.tags) == len(answered) < 6
    assert "Too few deals to answer" in page.text
    assert "nan" not in page.text.lower().split()


@pytest.mark.slow
def test_a_report_opens_with_findings_that_link_to_their_sections(reported):
    studies, path = reported("guandan")
    page = Page(path)
    links = [attributes["href"][1:] for tag, attributes in page.tags if tag == "a"]
    assert "tribute-effects" in links
    assert set(links) <= {attributes.get("id") for _, attributes in page.tags}
    effect, naive = (studies["tribute"].findings[table][:60] for table in ("effects", "naive"))
    assert page.text.index(effect) < page.text.index("Do more bombs win?") < page.text.index(naive)


@pytest.mark.slow
def test_a_report_is_self_contained_and_keeps_names_as_text(written, tmp_path):
    seats = [{"deal_id": 0, "seat": seat, "player": HOSTILE, "won": seat % 2 == 0} for seat in range(4)]
    run = written("paoyao", deals=[{"deal_id": 0, "winner": 0, "score": 1}], seats=seats)
    folder = shutil.copytree(run.source.folder.root, tmp_path / "<b>run")
    analytics.report(folder, tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    assert HOSTILE in page.text
    assert "<b>run" in page.text
    assert not {"script", "b", "link"} & {tag for tag, _ in page.tags}
    links = [
        attributes[name] for _, attributes in page.tags for name in ("src", "href") if name in attributes
    ]
    assert all(link.startswith(("data:", "#")) for link in links)


@pytest.mark.slow
def test_a_report_replaces_only_a_report(capsys, tmp_path):
    simulator.deal("paoyao", deals=20, out=tmp_path / "hands")
    page, notes = tmp_path / "page.html", tmp_path / "notes.html"
    notes.write_text("mine")
    statuses = [command(capsys, "report", tmp_path / "hands", "--out", out)[0] for out in (page, page, notes)]
    assert statuses == [0, 0, 2]
    assert notes.read_text() == "mine"
    assert "cannot study snow" in Page(page).text


@pytest.mark.slow
def test_the_demo_prints_and_plots_first_answers(capsys, tmp_path):
    status, out, _ = command(capsys, "demo", "--out", tmp_path, "--deals", 1000)
    assert status == 0
    assert all(word in out for word in ("bombs", "tribute", "snow"))
    assert len(out.splitlines()) <= 30
    assert (tmp_path / "plots" / "guandan-tribute-effects.png").stat().st_size > 10_000
    for game in ("guandan", "paoyao"):
        with analytics.open(tmp_path / f"{game}-matches") as run:
            assert run.sql("select count(*) from deals").fetchall()[0][0] >= 1000


@pytest.mark.slow
@pytest.mark.parametrize(("game", "language"), [("guandan", "zh"), ("paoyao", "en")])
def test_the_report_fits_a_phone_and_shows_every_estimate(matches, tmp_path, game, language):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    with speaking(language):
        analytics.report(matches[game], tmp_path / "page.html", sample=500)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 360, "height": 740}
        )
        page.goto((tmp_path / "page.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(table => table.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        right_edges = page.evaluate(
            """[...document.querySelectorAll('table')].map(
                table => table.querySelector('td small').parentNode.getBoundingClientRect().right)"""
        )
        assert len(right_edges) > 20
        assert max(right_edges) <= 360 - 16
        assert page.evaluate(
            "[...document.images].every(image => image.naturalWidth > 0 && image.width > 300)"
        )
