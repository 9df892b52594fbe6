"""What-if and the view `positions`, against the same questions answered one step at a time with `State`."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import analytics
import simulator
from analytics import batches
from analytics.what_ifs.choices import Choice
from analytics.what_ifs.turns import pick_turns
from simulator import InputError
from simulator.cards.names import kind_name
from simulator.games import game_named
from simulator.language import said, speaking
from tests.support import ROOT, value

GAMES = ["guandan", "paoyao"]
LADDER = {"bomb", "straight_flush", "four_jokers", "yao", "jokers"}


def held(view, move):
    """For each rank of the move, how many it uses and how many the hand has."""
    hand = Counter(card[1] for card in view.hand)
    return [(used, hand[rank]) for rank, used in Counter(card[1] for card in move.cards).items()]


def is_whole(view, move):
    return view.wild not in move.cards and all(used == has for used, has in held(view, move))


def is_plain(view, move):
    bomb = 4 if view.game == "guandan" else 3
    return view.wild not in move.cards and all(used == has or has < bomb for used, has in held(view, move))


CHOICES = {
    "ladder": lambda view, move: move.kind in LADDER,
    "not:ladder": lambda view, move: move.kind not in LADDER,
    "pass": lambda view, move: move.kind == "pass",
    "whole:single, Pair": lambda view, move: move.kind in ("single", "pair") and is_whole(view, move),
    "not:plain:any": lambda view, move: not is_plain(view, move),
    "points:any": lambda view, move: any(card[1] in "5TK" for card in move.cards),
}


def move_of(state, among=None):
    return simulator.choose("heuristic", state.view, among=among)


def walk(game, deal_id):
    state = simulator.State(game, seed=2, deal_id=deal_id)
    while not state.over:
        if state.stage == "play":
            yield state
        state.step(move_of(state))


def score_after(state, moves):
    state, team = state.copy(), state.seat % 2
    state.step(move_of(state, moves))
    while not state.over:
        state.step(move_of(state))
    return state.score if state.winner == team else -state.score


@pytest.fixture(scope="module")
def single(tmp_path_factory):
    return {
        game: simulator.simulate(game, deals=6, seed=2, out=tmp_path_factory.mktemp(game)) for game in GAMES
    }


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_positions_are_what_the_mover_saw(single, game):
    seen = []
    for deal_id in range(6):
        for state in walk(game, deal_id):
            view, to_beat = state.view, state.view.to_beat
            left = [view.cards_left[(view.seat + step) % 4] for step in range(4)]
            top = (to_beat.kind, to_beat.rank, view.holder) if to_beat else (None,) * 3
            points = [] if view.trick_points is None else [view.trick_points]
            seen.append(
                (
                    deal_id,
                    view.turn,
                    view.seat,
                    *top,
                    *left,
                    to_beat and view.cards_left[view.holder],
                    *points,
                )
            )
    with analytics.open(single[game]) as run:
        assert (
            run.sql(
                "select * exclude (trick, hand, to_beat_rank_no) from positions order by deal_id, turn"
            ).fetchall()
            == seen
        )
        assert run.sql("from positions join plays using (deal_id, turn, trick, seat)").shape[0] == len(seen)


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_what_if_sees_the_same_positions_as_the_view(played, game):
    with analytics.open(played[game]) as run:
        view = run.sql("from positions order by deal_id, turn").df()
        [batch] = batches.batches_of(run, None)
        turns, _ = pick_turns(batch, ["true"], {f"key_{name}": name for name in view}, of_returns=False)
        assert turns.iloc[:, 2:].set_axis(list(view), axis=1).equals(view)


@pytest.mark.slow
def test_datasets_opened_together_keep_their_own_positions(single, played):
    with analytics.open(single["paoyao"], played["paoyao"]) as both:
        query = "select dataset, count(*), sum(own_left) from {} group by all order by all"
        before = "(select *, cards_left + n_cards as own_left from plays)"
        assert both.sql(query.format("positions")).fetchall() == both.sql(query.format(before)).fetchall()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "first", "second"),
    [
        pytest.param("guandan", "ladder", "not:ladder", marks=pytest.mark.slow),
        ("guandan", "whole:single, Pair", "not:plain:any"),
        ("paoyao", "ladder", "pass"),
        pytest.param("paoyao", "points:any", "not:plain:any", marks=pytest.mark.slow),
    ],
)
def test_the_answer_is_that_of_playing_each_turn_on_by_hand(single, game, first, second):
    differences = []
    for deal_id in range(6):
        for state in walk(game, deal_id):
            view = state.view
            if view.turn % 4 == 1:
                choices = [
                    [move for move in view.moves if CHOICES[name](view, move)] for name in (first, second)
                ]
                if all(choices):
                    differences.append((deal_id, *(score_after(state, moves) for moves in choices)))
    rows = pd.DataFrame(differences, columns=["deal_id", "a", "b"])
    found = analytics.what_if(single[game], "turn % 4 = 1", first, second)["difference"].set_index("measure")
    assert found["n"].tolist() == [len(rows)] * 2 and len(rows) > 10
    assert found["estimate"]["score"] == pytest.approx((rows["a"] - rows["b"]).mean())
    assert found["estimate"]["won"] == pytest.approx((rows["a"] > 0).mean() - (rows["b"] > 0).mean())


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_the_played_move_gives_the_stored_result_with_an_interval_by_matches(played, runs, game, monkeypatch):
    monkeypatch.setattr(batches, "DEALS_IN_A_BATCH", 40)
    tables = analytics.what_if(runs[game], "true", "played", "any", by=["deal_id", "seat"])
    assert tables["difference"]["estimate"].eq(0).all()
    assert tables["overall"]["n"].tolist() == [value(played[game], "select count(*) from plays")] * 2
    score = f"if(seat % 2 = winner, 1, -1) * {'gain' if game == 'guandan' else 'score'}"
    stored = analytics.estimate(
        runs[game], f"select deal_id, {score} as outcome from plays join deals using (deal_id)"
    )
    own = tables["choices"].query("choice == 'played' and measure == 'score'")
    assert own.iloc[0, 2:].tolist() == pytest.approx(stored.iloc[0, 1:].tolist())


@pytest.mark.slow
def test_the_halves_of_an_arenas_pairs_are_played_by_the_right_bots(tmp_path):
    analytics.arena("guandan", ["heuristic", "random"], pairs=10, out=tmp_path, progress=False)
    tables = analytics.what_if(tmp_path, "turn < 30", "played", "played", by="player")
    assert tables["difference"]["player"].tolist() == ["heuristic"] * 2 + ["random"] * 2
    stored = analytics.estimate(
        tmp_path,
        "select deal_id, (seat % 2 = winner)::int as won from plays join deals using (deal_id) where turn < 30",
    )
    assert tables["choices"]["estimate"][0] == pytest.approx(stored["estimate"][0])


@pytest.mark.slow
def test_swapping_the_choices_turns_the_sign_and_groups_add_up(runs):
    forth = analytics.what_if(runs["paoyao"], "turn < 9", "ladder", "not:ladder", by="to_beat_kind")
    back = analytics.what_if(runs["paoyao"], "turn < 9", "not:ladder", ["ladder"])["difference"]
    assert (-forth["overall"][["estimate", "high", "low"]]).to_numpy() == pytest.approx(
        back.iloc[:, 1:4].to_numpy()
    )
    groups = forth["difference"].query("measure == 'score'")
    assert groups["to_beat_kind"].isna().sum() == 1
    assert (groups["estimate"] * groups["n"]).sum() == pytest.approx(-back["estimate"][1] * back["n"][1]) != 0


@pytest.mark.slow
def test_a_sample_depends_on_the_seed_and_not_on_shards_or_threads(played, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "DEALS_IN_A_BATCH", 32)
    for matches in (3, 12):
        simulator.simulate("paoyao", matches=matches, seed=4, out=tmp_path)

    def ask(run, **options):
        return analytics.what_if(run, "holder is null", "pair", "single", sample=np.int64(500), **options)[
            "difference"
        ]

    assert ask(tmp_path, workers=3).equals(ask(played["paoyao"], workers=1))
    assert ask(tmp_path)["n"].tolist() == [500, 500]
    assert not ask(tmp_path).equals(ask(tmp_path, seed=1))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "at", "on_twins"),
    [
        ("guandan", "to_beat_rank > 'K' and level = '2'", "to_beat_rank_no > 13 and level_no = 2"),
        ("guandan", "level >= 'T' and to_beat_rank = '10'", "level_no >= 10 and to_beat_rank = 'T'"),
        (
            "paoyao",
            "to_beat_rank > 'K' and to_beat_kind = '对子'",
            "to_beat_rank_no > 13 and to_beat_kind = 'pair'",
        ),
    ],
)
def test_a_condition_compares_ranks_by_strength(played, runs, game, at, on_twins):
    tables = analytics.what_if(runs[game], f"{at} and trick < 4", "pass", "pass")
    right = f"select count(*) from positions join deals using (deal_id) where {on_twins} and trick < 4"
    assert tables["difference"]["n"][0] == value(played[game], right)


@pytest.mark.parametrize(
    ("by", "group"),
    [
        ("'a'::blob", "a"),
        ("interval 1 day", "1 day"),
        ("'inf'::double", np.inf),
        ("2::hugeint", 2),
        ("null", None),
    ],
)
def test_a_single_value_of_any_type_makes_a_group(runs, by, group):
    result = analytics.what_if(runs["paoyao"], "deal_id = 0 and turn = 0", "any", "any", by=by)
    found = result["difference"][by][0]
    assert pd.isna(found) if group is None else found == group
    assert by in str(result)


@pytest.mark.slow
def test_a_condition_may_name_both_teams_levels(played, runs):
    at = "turn = 0 and level_before_0 > level_before_1"
    right = value(played["guandan"], "select count(*) from deals where level_before_0_no > level_before_1_no")
    assert analytics.what_if(runs["guandan"], at, "any", "any")["difference"]["n"][0] == right


def test_groups_of_ranks_come_in_order(runs):
    at = "to_beat_kind = 'single' and trick < 6"
    found = analytics.what_if(runs["paoyao"], at, "pass", "pass", by=["to_beat_rank > 'A'", "to_beat_rank"])
    groups = found["difference"].query("measure == 'won'")
    assert "".join(groups["to_beat_rank"]) == "456789TJQKA23BR"
    assert groups["to_beat_rank > 'A'"].tolist() == [False] * 11 + [True] * 4


@pytest.mark.parametrize("game", GAMES)
def test_a_choice_takes_the_chinese_names_that_paipu_prints(game):
    known = game_named(game)
    with speaking("zh"):
        names = [said(kind_name(kind)) for kind in known.kinds]
    assert Choice.of(known, "，".join(names)).names == tuple(known.kinds)
    assert str(Choice.of(known, "不：最小：任意炸弹、不要")) == "not:lowest:ladder,pass"


def test_returns_are_picked_by_naming_them(played, runs):
    tables = analytics.what_if(runs["guandan"], "payer % 2 <> seat % 2", "lowest:return", "return")
    query = "select count(*) from tributes where payer % 2 <> receiver % 2"
    assert tables["difference"]["n"][0] == value(played["guandan"], query)
    lowest = tables["choices"].query("measure == 'played'")["estimate"].tolist()
    assert 0 < lowest[0] < lowest[1] == 1


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_imported_games_give_the_answer_of_their_source(game, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(batches, "DEALS_IN_A_BATCH", 20)
    source = simulator.simulate(game, matches=3, seed=4, out=tmp_path / "source")
    analytics.export(source, tmp_path / "deals.paipu")
    simulator.import_records(tmp_path / "deals.paipu", tmp_path / "imported")
    own, imported = (
        analytics.what_if(run, "trick = 2", "ladder", "not:ladder")["difference"]
        for run in (source, tmp_path / "imported")
    )
    pd.testing.assert_frame_equal(own, imported)
    assert "heuristic finishes the deals" in caplog.text
    assert (
        analytics.what_if(tmp_path / "imported", "true", "any", "pass", sample=99)["difference"]["n"][0] == 99
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["guandan-evening.paipu", "guandan-turns.csv", "paoyao-deals.paipu"])
def test_every_turn_of_the_sample_records_can_be_played_on(name, tmp_path):
    simulator.import_records(ROOT / "data/records" / name, tmp_path / "run")
    dealt = "deal_id in (select deal_id from hands group by all having count(*) = 4)"
    turns = value(tmp_path / "run", f"select count(*) from plays where {dealt}")
    assert analytics.what_if(tmp_path / "run", "true", "played", "any")["difference"]["n"][0] == turns


@pytest.mark.slow
def test_deals_whose_records_lack_a_hand_are_left_out_and_counted(single, tmp_path, caplog):
    analytics.export(single["paoyao"], tmp_path / "deals.paipu")
    text = (tmp_path / "deals.paipu").read_text(encoding="utf-8")
    lines = text.splitlines()
    hands = [line for line in lines if len(line.split()) > 27]
    (tmp_path / "some.paipu").write_text("\n".join(line for line in lines if line not in hands[:2]), "utf-8")
    simulator.import_records(tmp_path / "some.paipu", tmp_path / "run")
    assert analytics.what_if(tmp_path / "run", "turn = 0", "pair", "any")["difference"]["n"][0] == 5
    assert "lack hands or turns: 1" in caplog.text
    assert analytics.study("lore", tmp_path / "run")["sayings"]["n"].min() > 0


@pytest.mark.parametrize("at", ["false", "holder is null"])
def test_no_turn_gives_empty_tables(runs, at):
    tables = analytics.what_if(runs["paoyao"], at, "pass", "any", by="seat")
    assert list(tables["difference"]) == ["seat", "measure", "estimate", "low", "high", "n"]
    assert tables["difference"].empty and tables["choices"].empty
    assert tables["arises"]["estimate"].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"at": "winner = 0"}, r"winner.*the columns are deal_id, turn"),
        ({"at": "turn >"}, "syntax error"),
        ({"at": "true) or (true"}, "syntax error"),
        ({"at": "to_beat_kind"}, "convert"),
        ({"at": None}, "a condition is text"),
        ({"first": "straight"}, "unknown choice 'straight'"),
        ({"first": "return"}, "unknown choice"),
        ({"first": "no:pair"}, "did you mean not"),
        ({"first": ""}, "unknown choice"),
        ({"second": 3}, "a choice is text"),
        ({"by": "colour"}, "colour"),
        ({"by": ["seat", "seat"]}, "two columns"),
        ({"by": "[seat]"}, "split by"),
        ({"sample": 0}, "1 or more"),
        ({"bots": lambda view: view.moves[0]}, "compiled bots"),
        ({"run": 3}, "dataset"),
    ],
)
def test_bad_input_is_named(runs, wrong, cause):
    with pytest.raises(InputError, match=cause):
        analytics.what_if(**{"run": runs["paoyao"], "at": "true", "first": "pair", "second": "any"} | wrong)


def test_a_dataset_without_turns_is_refused(tmp_path):
    simulator.deal("paoyao", 1, tmp_path)
    with pytest.raises(InputError, match="needs the turns"):
        analytics.what_if(tmp_path, "true", "any", "any")
