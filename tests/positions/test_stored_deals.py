import pytest

import analytics
import simulator
from simulator import InputError
from simulator.bots.kinds import seated
from simulator.games import game_named
from simulator.kernels import moves
from simulator.positions.seating import Seating
from simulator.positions.stored import StoredDeals
from simulator.runs.replays import as_script


def stored(game, folder, plays="plays"):
    with analytics.open(folder) as run:
        hands = run.source.stored_sql("hands")
        masks = run.sql(f"select held_once, held_twice from {hands} order by deal_id, seat").fetchnumpy()
        setups = as_script(game, run.sql("from deals order by deal_id").fetchnumpy(), masks)
        turns = run.sql(f"from {plays} order by deal_id, turn").to_arrow_table()
        tributes = run.sql("from tributes").to_arrow_table() if game.has_tribute else None
        returns = (
            "union all select deal_id, -1 - receiver, receiver from tributes" if game.has_tribute else ""
        )
        picks = run.sql(f"""
            select deal_id, turn, seat, if(seat % 2 = winner, 1, -1) * {game.score_column} as score
            from (select deal_id, turn, seat from plays {returns}) join deals using (deal_id) order by all""").df()
    state = game.engine.new_state(game.rules(), 3, None, {}, range(0))
    return StoredDeals(game, state, setups, turns, tributes), picks


@pytest.mark.parametrize("bots", ["heuristic", "random,greedy"])
@pytest.mark.parametrize("name", ["guandan", "paoyao"])
def test_from_every_turn_the_played_move_and_the_bots_own_give_the_stored_result(name, bots, tmp_path):
    game = game_named(name)
    deals, picks = stored(game, simulator.simulate(name, matches=6, bots=bots, seed=3, out=tmp_path))
    options = deals.options(picks["deal_id"].to_numpy(), picks["turn"].to_numpy())
    played = options.moves == options.picks["played"][options.pick_of_move]
    seating = Seating(game, seated(game, bots))
    outcomes = deals.play_on(options, [played, played | True], seating)
    assert options.picks["seat"].tolist() == picks["seat"].tolist()
    assert outcomes[:, 0, 1].tolist() == outcomes[:, 1, 1].tolist() == picks["score"].tolist()

    passes = moves.kind(options.moves) == moves.PASS
    both = options.each_has(passes) & options.each_has(~passes)
    part, places = options.part(both)
    scores = deals.play_on(part, [passes[places], ~passes[places]], seating)[:, :, 1]
    did_pass = options.picks["played"][both] == moves.PASS
    assert (scores[did_pass, 0] == picks["score"][both][did_pass]).all() and (
        scores[:, 0] != scores[:, 1]
    ).any()


def test_a_deal_whose_turns_are_not_legal_is_refused(tmp_path):
    simulator.simulate("paoyao", deals=1, seed=3, out=tmp_path)
    deals, _ = stored(game_named("paoyao"), tmp_path, "(from plays where turn > 0)")
    with pytest.raises(InputError, match="deal 0 cannot be played again up to turn 9"):
        deals.options([0], [9])
