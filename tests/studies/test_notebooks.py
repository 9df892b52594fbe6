"""The notebooks run from top to bottom in an empty folder, as they are and under the changes that they invite."""

import re
from importlib import import_module
from itertools import takewhile
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient

import analytics
from simulator import InputError
from simulator.runs.progress import Progress

NAMES = ["bombs", "lore", "prices", "rules", "snow", "tour", "tribute", "tuning"]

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
assert by_held.query("measure == 'bombs_played'").estimate.is_monotonic_increasing
assert 0 < late.n.sum() < guandan["overbombed"].n.max() / 2
""",
    "tribute": """
effects = tribute["effects"].query("owed == 'all' and measure == 'won'").set_index("effect").estimate
arms = tribute["arms"].query("owed == 'all' and measure == 'won'").set_index("arm")
assert len(arms) == 4 and arms.n.nunique() == 1
assert effects["cards"] > 0 > effects["lead"]
assert abs(effects["whole rule"] - (arms.estimate["both"] - arms.estimate["neither"])) < 1e-9
assert abs(effects[["cards", "lead", "interaction"]].sum() - effects["whole rule"]) < 1e-9
assert run.sql("select count(*) from tributes").fetchall() == [(n,) for n in set(changes.n)]
assert routs.n.sum() == arms.n["both"]
""",
    "snow": """
deals = analytics.open(DATA / "paoyao").sql("from deals where snow <> 'none'").df()
assert set(deals.win_by) == {"flag", "points"}
assert set(zip(deals.snow, deals.score)) == {("big", 4), ("small", 2), ("escaped", 1)}
assert snow["reading_changes"].reading.str.partition("=")[0].nunique() == 1 + 3
assert gain.low > 0
assert (abs(by_win.groupby("win_by").estimate.sum() - 1) < 1e-9).all()
""",
    "rules": """
with analytics.open(DATA / "snow-rules") as cells:
    offers = cells.sql("from deals join datasets using (dataset) where snow <> 'none'").df()
# The penalty changes only the answer to an offer, so the cell without one shows what any snow would bring.
alike = offers.groupby(["deal_id", "cards_in_hand", "snow_offer_max"])
assert set(alike.size()) == {5} and set(alike.decided_turn.nunique()) == {1}
assert set(offers.query("snow != 'declined'").groupby(alike.keys).snow.nunique()) == {1}
assert default.taken == 1 and default.estimate == 0
assert set(real.cards_in_hand) == {"unscored"} and real.failed_snow_score.max() < 1
assert set(misjudged.cards_in_hand) == {"holder"} and set(misjudged.measure) == {"over_never"}
change = effects.estimate
assert change["max_deals", "minutes_a_match"] < 0 < change["tribute", "minutes_a_match"]
assert change["tribute", "winning_margin"] < 0 < effects.high["max_deals", "winning_margin"]
assert together.high["minutes_a_match"] < 0 and together.high["winning_margin"] < 0
assert together.high["comeback"] < 0 < together.low["match_drawn"]
""",
    "prices": """
means = hindsight.pivot(index="game", columns="measure", values="estimate")
assert (means.picked_by_hindsight > 1.5 * means.loss).all() and (means.loss > 0).all()
assert held.query("measure == 'won' and game == 'guandan'").n.sum() > 0.95 * 4 * (DEALS // 10)
worth = spent.groupby("who").estimate.mean()
assert worth["only the bot bombs"] < 0 < worth["only the model bombs"]
for _, rows in clock.groupby(["game", "measure"]):
    assert rows.cards_played.iloc[0] == 0 and rows.estimate.iloc[0] < rows.estimate.iloc[-1]
""",
    "tuning": """
losses = beating.set_index("holder_left").estimate
assert losses[4] > losses.drop(4).mean()
assert set(tuned["weights"].query("start != tuned").feature) == set(NEW)
assert (written == "start") == (score.estimate == 0)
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


def says(pattern):
    return f"import re; assert re.search({pattern!r}, _.data), _.data"


BIG_JOKERS = "rank_count(opening.cards, 'R') - rank_count(dealt.cards, 'R') as big_jokers"
NO_STRAIGHT = '"HR HR SB SB SA SA HA HA CA CA DA DA SK SK HK HK CK CK DK DK SQ SQ HQ HQ CQ CQ DQ"'

TRIES = {
    "tour": [
        (
            [
                ("leader, winner = 0 as won", "leader, winner = 0 as won, gain = 3 as double_out"),
                setting("WANTED", '"winner = 0 and gain = 3"'),
                setting("FIRST", '"straight"'),
            ],
            says("Leading with `straight` rather than `single` is worth"),
        ),
        (
            [setting("HAND", '"S3 S3 H3 D3 H10"'), setting("LEVEL", '"10"'), setting("FIRST", '"ladder"')],
            says("at level 10 .* Leading with `ladder` rather"),
        ),
        (
            [setting("HAND", NO_STRAIGHT), setting("WANTED", '"false"'), setting("FIRST", '"straight"')],
            says("never had a first lead with both `straight` and"),
        ),
    ],
    "lore": [
        ([setting("BOTS", '"greedy"')], says("when `greedy` finishes")),
        ([setting("BOTS", '"expert"')], says("when `expert` finishes")),
    ],
    "bombs": [
        ([setting("HELD", "\"rank_count(cards, 'A')\"")], "assert by_held.held.max() >= 3"),
        ([setting("HELD", '"wild_count(cards, level)"')], "assert {0, 1} <= set(by_held.held) <= {0, 1, 2}"),
    ],
    "tribute": [
        (
            [("as lone_cards", f"as lone_cards, {BIG_JOKERS}")],
            "payer, receiver = changes.estimate[changes.measure == 'big_jokers']; assert -payer == receiver > 0",
        )
    ],
    "snow": [
        ([setting("KNOWN", "\"can_play(hand, 'yao')\"")], "assert False in set(by_known.known)"),
        ([setting("KNOWN", '"loser_points_at_win"')], "assert {0} <= set(by_known.known) <= {0, 5, 10, 15}"),
    ],
    "prices": [
        ([setting("WHEN", f'"{when}"')], f"assert spent.turns.str.endswith('if {when}').any()")
        for when in ("bomb_count(hand) = 1", "own_left <= 10")
    ],
}
"""For each run of a notebook, the changes to its code and a check of what it then finds."""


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
    sources = []
    for changes, check in TRIES[name]:
        # A study does not depend on the reader's own question before it.
        asked = takewhile(lambda cell: not cell.source.startswith("## The study"), read(folder, name).cells)
        cells = [cell.source for cell in asked if cell.cell_type == "code"]
        for old, new in changes:
            before, cells = cells, [re.sub(old, new, cell, flags=re.MULTILINE) for cell in cells]
            assert cells != before, old
        sources += [*cells, check]
    deals = 1000 if name in ("prices", "snow") else 100  # These ask about a small part of them.
    execute(folder, list(map(nbformat.v4.new_code_cell, sources)), monkeypatch, deals)


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_is_saved_whole_and_without_traces_of_its_machine(folder, name):
    notebook = read(folder, name)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert [output for output in outputs if "ename" in output or output.get("name") == "stderr"] == []
    for output in outputs:
        output.get("data", {}).pop("image/png", None)
    assert not re.search(r"widget|/(tmp|home|work|root|Users)/", str(notebook))


def test_progress_in_a_notebook_is_a_plain_output_that_ends_empty(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.get_ipython", lambda: SimpleNamespace(kernel=object()))
    monkeypatch.setattr("IPython.display.DisplayHandle.display", lambda _, data, raw: shown.append(data))
    monkeypatch.setattr("IPython.display.DisplayHandle.update", lambda _, data, raw: shown.append(data))
    progress = Progress(10, "deals", done=4)
    progress._status._began -= 2  # A short run shows nothing.
    progress.refresh()
    progress.close()
    assert '<progress value="4" max="10">' in shown[-2]["text/html"]
    assert shown[-1] == {"text/plain": ""}


@pytest.mark.slow
def test_a_script_that_imports_jupyter_prints_no_progress_among_its_results(capsys):
    import_module("ipykernel")
    progress = Progress(10, "deals", done=4)
    progress._status._began -= 2
    progress.refresh()
    progress.close()
    assert capsys.readouterr().out == ""


def test_a_changed_notebook_is_never_replaced(tmp_path):
    first, *_ = analytics.copy_notebooks(tmp_path)
    analytics.copy_notebooks(tmp_path)
    first.write_text("my work")
    with pytest.raises(InputError, match="differs"):
        analytics.copy_notebooks(tmp_path)
    assert first.read_text() == "my work"
