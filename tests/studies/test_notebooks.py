"""The notebooks run from top to bottom in an empty folder, as they are and under the changes that they invite."""

import re
import sys

import nbformat
import pytest
from nbclient import NotebookClient

import analytics
from simulator import InputError
from simulator.runs.progress import Progress

NAMES = ["bombs", "lore", "snow", "tour", "tribute", "tuning"]

CLAIMS = {
    "tour": """
assert run.sql("select distinct level, tribute from deals").fetchall() == [("2", "none")]
[(held,)] = run.sql("select distinct cards from hands where seat = 0").fetchall()
assert sorted(held.split()) == sorted(HAND.split())
assert abs(won.estimate - 0.43) < 0.035 and abs(wilds.estimate[0] - 0.104) < 0.04
chances = odds.set_index("rung").probability
assert chances["straight flush"] > chances["bomb of 5"]
assert run.sql(f"select winner from deals where deal_id = {deal}").fetchall() == [(1,)]
assert lead.n[0] == by_leader.n[0] and list(lead.measure) == ["won", "score"]
assert set(review["mistakes"].seat) <= {0}
""",
    "bombs": """
for study in (guandan, paoyao):
    assert dict(study["basis"].to_numpy())["players"] == "heuristic"
    won = study["advantage"].query("measure == 'won'").set_index("extra_bombs")
    assert won.high["3"] > won.estimate["all"] > 0.5
    assert study["ladder"].commoner_than.notna().any()
assert guandan["face_value"].commoner_than.notna().any()
assert [study["fates"]["size"][3] for study in (guandan, paoyao)] == ["4", "3"]
""",
    "tribute": """
effects = tribute["effects"].query("owed == 'all' and measure == 'won'").set_index("effect").estimate
arms = tribute["arms"].query("owed == 'all' and measure == 'won'").set_index("arm")
assert len(arms) == 4 and arms.n.nunique() == 1
assert effects["cards"] > 0 > effects["lead"]
assert abs(effects["whole rule"] - (arms.estimate["both"] - arms.estimate["neither"])) < 1e-9
assert abs(effects[["cards", "lead", "interaction"]].sum() - effects["whole rule"]) < 1e-9
""",
    "snow": """
deals = analytics.open(DATA / "paoyao").sql("from deals where snow <> 'none'").df()
assert set(deals.win_by) == {"flag", "points"}
assert set(zip(deals.snow, deals.score)) == {("big", 4), ("small", 2), ("escaped", 1)}
assert snow["reading_changes"].reading.str.partition("=")[0].nunique() == 1 + 3
assert gain.low > 0
""",
}
"""What each notebook's words say of its numbers, checked after its last cell."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copied") / "notebooks"
    assert [path.stem for path in analytics.copy_notebooks(folder)] == NAMES
    return folder


def read(folder, name):
    return nbformat.read(folder / f"{name}.ipynb", as_version=4)


def execute(folder, cells, monkeypatch, deals):
    """Run the cells in one kernel. They must leave nothing that a saved copy could not show."""
    monkeypatch.setenv("PAIPU_DEALS", str(deals))
    monkeypatch.setenv("PAIPU_DATA", str(folder / "data"))
    notebook = nbformat.v4.new_notebook()
    notebook.cells = cells
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    assert "widget" not in str([notebook.metadata, *(cell.get("outputs") for cell in cells)])


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_makes_its_data_and_bears_out_its_words(folder, monkeypatch, name):
    cells = read(folder, name).cells
    execute(folder, [*cells, nbformat.v4.new_code_cell(CLAIMS.get(name, ""))], monkeypatch, 2000)
    assert "**" in cells[-1].outputs[0].data["text/markdown"]


def setting(name, value):
    return rf"^{name} = .*", f"{name} = {value}"


NO_STRAIGHT = '"HR HR SB SB SA SA HA HA CA CA DA DA SK SK HK HK CK CK DK DK SQ SQ HQ HQ CQ CQ DQ"'

TRIES = {
    "tour": [
        (
            [
                ("leader, winner = 0 as won", "leader, winner = 0 as won, gain = 3 as double_out"),
                setting("WANTED", '"winner = 0 and gain = 3"'),
                setting("FIRST", '"straight"'),
            ],
            "Leading with `straight` rather than `single` is worth",
        ),
        (
            [setting("HAND", '"S3 S3 H3 D3 H10"'), setting("LEVEL", '"10"'), setting("FIRST", '"ladder"')],
            "at level 10 .* Leading with `ladder` rather",
        ),
        (
            [setting("HAND", NO_STRAIGHT), setting("WANTED", '"false"'), setting("FIRST", '"straight"')],
            "never had a first lead with both `straight` and",
        ),
    ],
    "lore": [
        ([setting("BOTS", '"greedy"')], "when `greedy` finishes"),
        ([setting("BOTS", '"expert"')], "when `expert` finishes"),
    ],
}
"""For each run of a notebook, the changes to its code and what its answer must then say."""


@pytest.mark.parametrize("name", NAMES)
def test_whatever_a_notebook_invites_is_tried(folder, name):
    tried = " ".join(new for changes, _ in TRIES.get(name, []) for _, new in changes)
    words = "\n".join(cell.source for cell in read(folder, name).cells if cell.cell_type == "markdown")
    invited = [code for line in re.findall(r"\*\*Try\*\*.*", words) for code in re.findall("`(.*?)`", line)]
    assert bool(invited) == (name in TRIES)
    assert [code for code in invited if code not in tried] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", TRIES)
def test_a_notebooks_words_follow_the_changes_that_it_invites(folder, monkeypatch, name):
    runs = []
    for changes, _ in TRIES[name]:
        cells = [cell.source for cell in read(folder, name).cells if cell.cell_type == "code"]
        for old, new in changes:
            before, cells = cells, [re.sub(old, new, cell, flags=re.MULTILINE) for cell in cells]
            assert cells != before, old
        runs.append(list(map(nbformat.v4.new_code_cell, cells)))
    execute(folder, [cell for cells in runs for cell in cells], monkeypatch, 100)
    for cells, (_, answer) in zip(runs, TRIES[name], strict=True):
        assert re.search(answer, cells[-1].outputs[0].data["text/markdown"])


def test_progress_in_a_notebook_is_a_plain_output_that_ends_empty(monkeypatch):
    shown = []
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    monkeypatch.setattr("IPython.display.DisplayHandle.display", lambda _, data, raw: shown.append(data))
    monkeypatch.setattr("IPython.display.DisplayHandle.update", lambda _, data, raw: shown.append(data))
    progress = Progress(10, "deals", done=4)
    progress._began -= 2  # A short run shows nothing.
    progress.refresh()
    progress.close()
    assert '<progress value="4" max="10">' in shown[-2]["text/html"]
    assert shown[-1] == {"text/plain": ""}


def test_a_changed_notebook_is_never_replaced(tmp_path):
    first, *_ = analytics.copy_notebooks(tmp_path)
    analytics.copy_notebooks(tmp_path)
    first.write_text("my work")
    with pytest.raises(InputError, match="differs"):
        analytics.copy_notebooks(tmp_path)
    assert first.read_text() == "my work"
