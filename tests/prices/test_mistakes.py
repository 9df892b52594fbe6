"""`study mistakes`: its figures against real play, and the weaknesses that it must and must not find."""

import json
import shlex

import pytest

import analytics
import simulator
from analytics.cli import run as paipu
from analytics.pricing.commands import check_command
from analytics.pricing.situations import DECISIONS_SQL, Situation, all_of, circumstances_of, slips_of
from simulator.games import GUANDAN
from simulator.language import speaking
from tests.support import guandan_is_slow, snapshot, value

BOMBS = ("bomb", "straight_flush", "four_jokers", "yao", "jokers")
NAME = 'O\'Neil "$HOME" <b>'
both_games = pytest.mark.parametrize("game", ["guandan", "paoyao"])


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    """Annotated deals of `greedy` against `expert`, and their study."""
    folder = tmp_path_factory.mktemp("priced deals")
    simulator.simulate("paoyao", deals=300, bots="greedy,expert", seed=5, out=folder)
    analytics.annotate(folder, progress=False)
    return folder, analytics.study("mistakes", folder)


def real_loss(capsys, situation, seats):
    """What a situation costs a seat a deal, by the play-outs of its own command."""
    assert paipu([*shlex.split(situation.command)[1:], "--format", "json"]) == 0
    [score] = (row for row in json.loads(capsys.readouterr().out)["difference"] if row["measure"] == "score")
    return score["estimate"] * score["n"] / seats


def test_only_the_weaker_bot_has_situations_and_the_worst_comes_first(studied):
    _, found = studied
    players, situations = found["players"].set_index("player"), found["situations"]
    assert players.loc["expert", "high"] == 0 < players.loc["greedy", "low"] and set(players["n"]) == {600}
    assert set(situations["player"]) == {"greedy"} and set(situations["n"]) == {300}
    assert situations["estimate"].is_monotonic_decreasing and (situations["low"] > 0).all()


@pytest.mark.slow
def test_a_situations_condition_gives_its_figure_on_the_other_half_and_holds_at_its_example(studied):
    folder, found = studied
    with analytics.open(folder) as run:
        for row in found["situations"].itertuples():
            own = f"from {DECISIONS_SQL} where player = 'greedy' and {row.condition}"
            [figures] = run.sql(
                f"select sum(loss) / 300, count(*) / 300 {own} and deal_id % 2 = 0"
            ).fetchall()
            assert figures == pytest.approx((row.estimate, row.times_a_deal))
            assert run.sql(
                f"select loss > 0 {own} and deal_id = {row.deal_id} and turn = {row.turn}"
            ).fetchall() == [(True,)]


@pytest.mark.slow
def test_the_tables_show_their_queries(studied):
    folder, found = studied
    for table, keys in {"players": ["player"], "situations": ["player", "situation"]}.items():
        again = analytics.estimate(folder, found.queries[table], by=keys).query("measure == 'loss'")
        shown = found[table].astype(dict.fromkeys(keys, str))
        assert len(shown.merge(again, on=[*keys, "estimate", "low", "high", "n"])) == len(shown)


@pytest.mark.slow
def test_the_answer_has_a_command_on_one_line_in_both_languages(studied, capsys):
    folder, found = studied
    assert paipu(["study", "mistakes", str(folder), "--player", "GREEDY"]) == 0
    out = capsys.readouterr().out
    assert f"  {found['situations']['command'][0]}" in out.splitlines() and "expert  " not in out
    with speaking("zh"):
        assert "损失最大的情形是 greedy" in str(found) and "better" not in str(found)
    with pytest.raises(simulator.InputError, match="unknown player"):
        analytics.study("mistakes", folder, player="nobody")


@pytest.mark.slow
@both_games
def test_every_decision_that_costs_anything_shows_exactly_one_slip(game, tmp_path):
    run = analytics.open(simulator.simulate(game, matches=2, bots="random,heuristic", out=tmp_path))
    analytics.annotate(run, progress=False)
    slips = [f"if({all_of(slip.occasion, slip.better)}, 1, 0)" for slip in slips_of(run.source.game)]
    query = f"select distinct {' + '.join(slips)} from {DECISIONS_SQL} where loss <> 0"
    assert run.sql(query).fetchall() == [(1,)]
    for circumstance in circumstances_of(run.source.game):
        assert run.sql(f"from positions where {circumstance.sql} limit 1").fetchall(), circumstance.sql


@pytest.mark.slow
@guandan_is_slow
def test_nothing_is_listed_for_the_model_and_nothing_is_written(game, tmp_path, capsys):
    simulator.simulate(game, deals=60, bots="expert", out=tmp_path)
    before = snapshot(tmp_path)
    assert paipu(["study", "mistakes", str(tmp_path), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["situations"] == [] and snapshot(tmp_path) == before


@pytest.mark.slow
def test_a_name_stays_text_in_the_command(tmp_path, capsys):
    played = simulator.simulate("paoyao", deals=80, bots="random,expert", out=tmp_path / "played")
    analytics.export(played, tmp_path / "deals.paipu")
    record = (tmp_path / "deals.paipu").read_text(encoding="utf-8-sig")
    (tmp_path / "deals.paipu").write_text(record.replace("random", NAME), encoding="utf-8")
    simulator.import_records(tmp_path / "deals.paipu", tmp_path / "run")
    found = analytics.study("mistakes", tmp_path / "run", player=NAME)
    assert "<b>" not in found._repr_html_()
    commands = found["situations"]["command"][0].splitlines()
    assert [command.split()[1] for command in commands] == ["annotate", "what-if"]
    assert "&&" not in str(found) and f"\n  {commands[0]}\n  {commands[1]}\n" in str(found)
    for command in commands:
        assert paipu(shlex.split(command)[1:]) == 0


@pytest.mark.slow
@both_games
@pytest.mark.parametrize("bot", ["heuristic", "greedy"])
def test_prices_add_up_to_the_arenas_gap_and_agree_with_real_play_outs(game, bot, tmp_path, capsys):
    analytics.arena(game, [bot, "expert"], pairs=750, seed=11, out=tmp_path, progress=False)
    analytics.annotate(tmp_path, progress=False)
    found = analytics.study("mistakes", tmp_path, player=bot)
    [seat] = found["players"].itertuples()
    arena = analytics.arena(game, [bot, "expert"], pairs=1500, seed=12, progress=False)["result"]
    [gap] = arena.query("measure == 'score'").itertuples()
    # At this size the intervals are wider than the 0.05 that large runs show.
    assert 2 * seat.low < -gap.low and 2 * seat.high > -gap.high
    for situation in found["situations"][:3].itertuples():
        reach = situation.high - situation.estimate
        assert real_loss(capsys, situation, seat.n) == pytest.approx(situation.estimate, abs=0.04 + reach)


def never_bombs(view):
    move = simulator.choose("heuristic", view)
    if move.kind not in BOMBS:
        return move
    return simulator.choose("heuristic", view, [one for one in view.moves if one.kind not in BOMBS])


def leads_highest_single(view):
    if view.stage != "play" or view.holder is not None:
        return simulator.choose("heuristic", view)
    ranks = f"23456789TJQKA{view.level}BR" if view.level else "456789TJQKA23BR"
    return max(
        (move for move in view.moves if move.kind == "single"), key=lambda move: ranks.rindex(move.rank)
    )


@pytest.mark.slow
@both_games
@pytest.mark.parametrize(
    ("bot", "words"),
    [(never_bombs, "passes where a bomb is better"), (leads_highest_single, "leads .*single")],
)
def test_a_planted_weakness_comes_first(game, bot, words, tmp_path):
    simulator.simulate(game, deals=250, bots=[bot, "expert"], seed=13, out=tmp_path)
    assert analytics.study("mistakes", tmp_path)["situations"]["situation"].str.match(words)[0]


@pytest.mark.slow
def test_the_what_if_of_poor_returns_plays_each_return(tmp_path, capsys):
    simulator.simulate("guandan", matches=40, bots="random", out=tmp_path)
    [slip] = (slip for slip in slips_of(GUANDAN) if slip.is_return)
    command = check_command(str(tmp_path), Situation(slip), "player = 'random'", "expert")
    assert paipu([*shlex.split(command)[1:], "--format", "json"]) == 0
    [_, score] = json.loads(capsys.readouterr().out)["difference"]
    assert score["n"] == value(tmp_path, "select count(*) from tributes") and score["estimate"] > 0
