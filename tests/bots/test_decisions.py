"""A dataset's decisions as arrays, against its views and against what bots saw."""

from collections import Counter

import numpy as np
import pytest

import analytics
import simulator
from simulator import InputError
from simulator.bots.kinds import bot_named
from simulator.cards import DECK
from simulator.expert.appraisal import appraise
from simulator.games import game_named
from tests.support import ROOT

GAMES = ["guandan", "paoyao"]


def spelt(counts):
    return tuple(card for card, count in zip(DECK, counts, strict=True) for _ in range(count))


def each(batches):
    """A batch, an index in it, and the slice of that decision's moves."""
    for batch in batches:
        for index in range(len(batch)):
            yield batch, index, slice(*batch.first_move[index : index + 2])


def dense(entries, size):
    inputs = np.zeros(size, int)
    np.add.at(inputs, entries >> 16, entries.astype(np.int16))
    return inputs


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_they_are_what_the_movers_saw_and_did(game, tmp_path):
    seen, known = [], game_named(game)

    def watcher(view):
        move = view.rng.choice(view.moves)
        if view.stage != "snow":
            seen.append((view, move))
        return move

    rules = {"max_deals": 3} if game == "guandan" else {"deals_per_match": 3}
    run = simulator.simulate(game, matches=2, bots=watcher, rules=rules, out=tmp_path)
    model, size = bot_named(known, "expert").loaded_model(known), known.expert.player_inputs.size
    batches = list(analytics.decisions(run, batch_size=50, forced=True))
    assert max(map(len, batches)) == 50
    assert {view.stage for view, _ in seen} == (
        {"play", "tribute", "return"} if game == "guandan" else {"play"}
    )
    for (batch, index, moves), (view, move) in zip(each(batches), seen, strict=True):
        assert (batch.seat[index], batch.turn[index], batch.stage[index]) == (
            view.seat,
            view.turn,
            view.stage,
        )
        assert spelt(batch.hand[index]) == view.hand
        assert view.stage != "play" or spelt(batch.hidden_hands[index].sum(axis=0)) == view.unseen
        assert batch.hidden_hands[index, 0].sum() == view.cards_left[(view.seat + 1) % 4]
        assert len(batch.move_cards[moves]) == len(view.moves)
        assert batch.chosen[index] == view.moves.index(move)
        assert spelt(batch.move_cards[moves][batch.chosen[index]]) == move.cards

        decision, listed = appraise(model, view._record), [word for word, _, _ in view._choices.values()]
        position = dense(decision["position"][: decision["n_position"]], len(batch.input_units))
        assert batch.inputs[index].tolist() == position.tolist()
        for place, word in enumerate(decision["moves"][: decision["n_moves"]]):
            own = dense(decision["move"][place][: decision["n_move"][place]], size)[len(position) :]
            assert batch.move_inputs[moves][listed.index(word)].tolist() == own.tolist()
    assert len(batches[0].move_input_units) == batches[0].move_inputs.shape[1]

    [free] = analytics.decisions(analytics.open(run), move_inputs=False)
    has_choice = [len(view.moves) > 1 for view, _ in seen]
    assert np.array_equal(free.inputs, np.concatenate([batch.inputs for batch in batches])[has_choice])
    assert free.move_inputs.shape == (free.first_move[-1], 0)


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("source", ["arena", "imported"])
def test_the_results_are_those_of_the_views(game, source, tmp_path):
    if source == "arena":
        analytics.arena(game, ["heuristic", "greedy"], pairs=15, out=tmp_path)
    run = tmp_path if source == "arena" else ROOT / f"tests/fixtures/format-1/imported-{game}"
    known = game_named(game)
    wanted = analytics.open(run).sql(
        f"""select deal_id, turn, coalesce(player, ''), won, if(won, 1, -1) * {known.score_column}, kind::text, cards
        from plays join seats using (deal_id, seat) join deals using (deal_id) where winner is not null"""
    )
    found = [
        (
            *(column[index] for column in (b.deal_id, b.turn, b.player, b.won, b.score)),
            known.kinds[b.move_kind[moves][b.chosen[index]]],
            " ".join(spelt(b.move_cards[moves][b.chosen[index]])) or None,
        )
        for b, index, moves in each(analytics.decisions(run, forced=True, seed=np.int64(1)))
        if b.stage[index] == "play"
    ]
    assert Counter(found) == Counter(wanted.fetchall())
    assert len(found) > 50


def test_bad_input_is_refused_at_the_call(tmp_path):
    run = simulator.simulate("paoyao", deals=1, bots="greedy", plays=False, out=tmp_path)
    for given, settings, cause in [
        (run, {}, "need the turns"),
        (run, {"batch_size": 0}, "batch"),
        (3, {}, "folder"),
    ]:
        with pytest.raises(InputError, match=cause):
            analytics.decisions(given, **settings)
