import numpy as np
import pytest

import analytics
import simulator
from analytics.stored_deals import read_deals
from simulator import InputError
from simulator.bots.kinds import seated
from simulator.games import game_named
from simulator.kernels import moves
from simulator.positions.seating import Seating
from simulator.positions.stored import StoredDeals
from simulator.records.replay import read_stored


def stored(game, folder):
    with analytics.open(folder) as run:
        recorded = read_deals(run.source, run.connection, "true")
        returns = (
            "union all select deal_id, -1 - receiver, receiver from tributes" if game.has_tribute else ""
        )
        picks = run.sql(f"""
            select deal_id, turn, seat, if(seat % 2 = winner, 1, -1) * {game.score_column} as score
            from (select deal_id, turn, seat from plays {returns}) join deals using (deal_id) order by all""").df()
    state = game.engine.new_state(game.rules(), 3, None, {}, range(0))
    return StoredDeals(game, state, recorded), picks


@pytest.mark.slow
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
    deals, _ = stored(game_named("paoyao"), tmp_path)
    deals.recorded.deals["first_turn"] += 1
    deals.recorded.deals["turns"] -= 1
    with pytest.raises(InputError, match="deal 0 cannot be played again up to turn 9"):
        deals.options([0], [9])


def test_rows_are_read_alike_in_any_order(tmp_path):
    game = game_named("guandan")
    with analytics.open(simulator.simulate("guandan", matches=1, seed=3, out=tmp_path)) as run:
        rows = {name: run.sql(f"from {run.source.stored_sql(name)}").to_arrow_table() for name in run.tables}
    shuffle = np.random.default_rng(0).permutation
    shuffled = {name: table.take(shuffle(table.num_rows)) for name, table in rows.items()}
    for one, other in zip(read_stored(game, rows), read_stored(game, shuffled), strict=True):
        assert len(one) > 3 and np.array_equal(one, other)
