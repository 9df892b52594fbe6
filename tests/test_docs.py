import re
import runpy

import pytest
from typer.testing import CliRunner

import analytics
import simulator
from analytics.cli import app
from tests.support import ROOT

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
GUIDES = [ROOT / "CONTRIBUTING.md"]
ALIASES = {"Study": "Result"}
GENERATED = runpy.run_path(str(ROOT / "scripts" / "generate.py"))["PAGES"]


@pytest.mark.parametrize("page", GENERATED)
def test_generated_pages_are_up_to_date(page):
    assert (ROOT / "docs" / "reference" / page).read_text(encoding="utf-8") == GENERATED[page](), (
        "run python scripts/generate.py"
    )


@pytest.mark.parametrize("page", [*PAGES, *GUIDES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_name_and_command_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    for package in (simulator, analytics):
        for name in package.__all__:
            assert getattr(package, name).__name__ == ALIASES.get(name, name)
            assert f"{package.__name__}.{name}" in manual
    groups = [group.typer_instance for group in app.registered_groups]
    commands = [c.name or c.callback.__name__ for group in groups for c in group.registered_commands]
    assert [command for command in commands if f"paipu {command}" not in manual] == []


@pytest.mark.slow
def test_the_python_examples_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("run", "matches", "demo/guandan-matches"):
        simulator.simulate("guandan", matches=30, out=f"data/{folder}")
    simulator.simulate("paoyao", matches=300, out="data/demo/paoyao-matches")
    evening = ROOT / "data" / "records" / "guandan-evening.paipu"
    assert CliRunner().invoke(app, ["import", str(evening), "--out", "data/club"]).exit_code == 0

    names = {}
    for page in PAGES:
        for example in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
            # A feature is an excerpt of a source file, not a program.
            if not example.startswith("@when"):
                exec(compile(example, page.name, "exec"), names)
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["by_tribute.png", "gain.png"]
