"""Measures the coach, for the figures in docs/performance.md: python scripts/coach_trials.py TRIAL GAME DEALS"""

import sys
import tempfile
from collections.abc import Iterator

import numpy as np
import pandas as pd

import analytics
import simulator
from analytics.coach.unseen import allowing_for_other_players, whereabouts
from analytics.stats.intervals import Interval, Sums, proportion_interval, ratio_interval
from simulator.cards import to_masks
from simulator.coach.prices import Method, Price, Pricer
from simulator.expert.appraisal import appraise
from simulator.games import Game, game_named
from simulator.kernels.layouts import MOST_TURNS
from simulator.positions.belief_sampling import Sampling, likely_hands
from simulator.positions.model_play_outs import ModelPlayOuts
from simulator.positions.value import model_named, value_by
from simulator.referee.standing import INDEPENDENT
from simulator.state import State

SEED = 20_260_101
_PREVIOUS_ORDERS = (None, [0, 1, 2], [1, 3], [2, 1, 3], [3, 0, 1], [0, 2], [1, 2, 0])


def dealt(game: Game, deals: int) -> Iterator[tuple[int, State]]:
    """Yield the trials' deals with their ids. In Guandan most follow an earlier result, and so have tribute."""
    for deal_id in range(deals):
        order = _PREVIOUS_ORDERS[deal_id % len(_PREVIOUS_ORDERS)] if game.has_tribute else None
        state = State(game.name, seed=SEED, deal_id=deal_id, previous_order=order)
        state._standing = INDEPENDENT
        yield deal_id, state


def calibration(game: Game, deals: int) -> pd.DataFrame:
    """At every 29th turn: the chances given, and by how much they exceed what then happened, in each tenth."""
    model = MODELS[game.name]
    pricer = Pricer(model, Method(samples=24, most_moves=1), 0)
    rows = []
    for deal_id, state in dealt(game, deals):
        given = []
        while not state.over:
            if state.stage == "play" and (state.view.turn + deal_id) % 29 == 0:
                chances = {
                    "view": value_by(model, state.view).win_chance,
                    "four hands": value_by(model, state).win_chance,
                    "advice": pricer.prices(state.view)[0].win_chance,
                }
                given += [(by, state.seat % 2, chance) for by, chance in chances.items()]
            state.step(simulator.choose("expert", state))
        for by, team, chance in given:
            rows.append((by, _tenth(chance), deal_id, chance - (team == state.winner)))
    return _by_deal(pd.DataFrame(rows, columns=["by", "tenth", "deal_id", "y"]))


def _share(events: np.ndarray) -> Interval:
    return proportion_interval(Sums.of_independent(events))


def _tenth(chance: float) -> int:
    return min(int(10 * chance), 9)


def _unseen_chances(game: Game, deals: int, bot: str) -> Iterator[tuple[int, float, float]]:
    """At every 29th turn of a bot's deals: the deal, each chance of holding a top unseen card, and the truth."""
    play_outs = ModelPlayOuts(MODELS[game.name])
    for deal_id, state in dealt(game, deals):
        while not state.over:
            view = state.view
            if view.stage == "play" and (view.turn + deal_id) % 29 == 0:
                decision = appraise(play_outs.model, view._record)
                read = likely_hands(play_outs, view, decision, 200, view.turn, Method(0).sampling)
                given = whereabouts(view, allowing_for_other_players(view, read, deal_id))
                held = whereabouts(view, np.array([[to_masks(hand) for hand in state.hands]]))
                for chance, truth in zip(given["estimate"], held["estimate"], strict=True):
                    yield deal_id, chance, truth
            state.step(simulator.choose(bot, view))


def unseen(game: Game, deals: int) -> pd.DataFrame:
    """By how much the chances of holding the top unseen cards exceed the truth, in each tenth."""
    rows = [
        ("holds", _tenth(chance), deal_id, chance - truth)
        for deal_id, chance, truth in _unseen_chances(game, deals, "expert")
    ]
    return _by_deal(pd.DataFrame(rows, columns=["by", "tenth", "deal_id", "y"]))


def near_certain_for(game: Game, deals: int, bot: str) -> pd.DataFrame:
    """For each chance under 5% or over 95%: whether it was wrong, and how often it claimed to be."""
    rows = []
    for deal_id, chance, truth in _unseen_chances(game, deals, bot):
        if abs(chance - 0.5) > 0.45:
            rows.append((bot, "wrong", deal_id, abs(round(chance) - truth)))
            rows.append((bot, "claimed", deal_id, abs(round(chance) - chance)))
    return pd.DataFrame(rows, columns=["bot", "measure", "deal_id", "y"])


def near_certain(game: Game, deals: int) -> pd.DataFrame:
    """How often near-certain chances are wrong, when each of three bots plays all four seats."""
    return _by_deal(
        pd.concat(near_certain_for(game, deals, bot) for bot in ("expert", "heuristic", "greedy"))
    )


def results(game: Game, matches: int) -> pd.DataFrame:
    """How often each result comes in expert's matches, for the match equity tables.

    In Guandan it is the signed gain of the last deal's winners, by the option `tribute` and their last gain.
    """
    query = "select '' as after, score as result from deals"
    if game.has_tribute:
        query = """
            select lag(gain) over (partition by match_id order by deal_no) as after,
                   if(winner = level_team, gain, -gain) as result
            from deals qualify deal_no > 0"""
    rows = {}
    for rules in [{}, {"tribute": False}] if game.has_tribute else [{}]:
        with tempfile.TemporaryDirectory() as folder:
            simulator.simulate(
                game.name, matches=matches, bots="expert", rules=rules, seed=1, plays=False, out=folder
            )
            deals = analytics.open(folder).sql(query).df()
        for after, some in deals.groupby("after"):
            for result in sorted(deals["result"].unique()):
                rows[str(rules), after, result] = (*_share(some["result"].to_numpy() == result), len(some))
    return pd.DataFrame(rows, ["estimate", "low", "high", "n"]).T


def readings(game: Game, deals: int) -> pd.DataFrame:
    """How each way of drawing hands errs in the critic's score, against the real hands, at every 7th turn."""
    ways = {
        "uniform": Sampling(uses_beliefs=False),
        "beliefs": Sampling(),
        "and the last turns": Sampling(turns=8, candidates=6),
        "and the view's value": Method(0).sampling,
    }
    play_outs = ModelPlayOuts(MODELS[game.name])
    rows = []
    for deal_id, state in dealt(game, deals):
        while not state.over:
            view = state.view
            if (view.turn + deal_id) % 7 == 0:
                real = np.array([[to_masks(hand) for hand in state.hands]])
                truth = play_outs.estimates(view, real).scores.item()
                decision = appraise(play_outs.model, view._record)
                for way, sampling in ways.items():
                    hands = likely_hands(
                        play_outs, view, decision, 12, deal_id * MOST_TURNS + view.turn, sampling
                    )
                    errors = play_outs.estimates(view, hands).scores[:, 0] - truth
                    # Less the part that more samples would remove.
                    square = errors.mean() ** 2 - errors.var(ddof=1) / len(errors)
                    rows += [("bias", way, deal_id, errors.mean()), ("mean square", way, deal_id, square)]
            state.step(simulator.choose("expert", state))
    return _by_deal(pd.DataFrame(rows, columns=["error", "hands", "deal_id", "y"]))


def blunders(game: Game, deals: int) -> pd.DataFrame:
    """In a deal of the heuristic's, South leads one card out of a bomb. Is that among the review's top three?"""
    pricer = Pricer(MODELS[game.name], Method(samples=100), 0)
    is_listed = []
    for _, state in dealt(game, deals):
        played: list[Price] = []
        blunder = None
        has_blundered = False
        while not state.over:
            view = state.view
            move = simulator.choose("heuristic", view)
            if view.seat == 0:
                planted = None if has_blundered else _lead_out_of_a_bomb(view)
                move = planted or move
                prices = pricer.prices(view, view._choice(move), if_in_doubt=True)
                price = next((price for price in prices if price.was_played), None)
                if price:
                    played.append(price)
                if planted:
                    has_blundered = True
                    blunder = price
            state.step(move)
        if has_blundered:
            mistakes = sorted((price for price in played if price.is_mistake), key=lambda price: -price.loss)
            is_listed.append(any(price is blunder for price in mistakes[:3]))
    row = (*_share(np.array(is_listed)), len(is_listed))
    return pd.DataFrame([row], columns=["estimate", "low", "high", "n"])


def _lead_out_of_a_bomb(view: simulator.View) -> simulator.Play | None:
    """A single from four of a rank, if the seat leads and holds such a bomb."""
    if view.stage == "play" and view.holder is None:
        ranks = [card[1] for card in view.hand]
        for card in view.hand:
            if ranks.count(card[1]) == 4 and card != view.wild:
                return simulator.Play("single", card[1], (card,))
    return None


def _by_deal(rows: pd.DataFrame) -> pd.DataFrame:
    """The mean of `y` for each value of the first two columns, with the deal as the sample."""
    found = {}
    for key, some in rows.groupby(list(rows.columns[:2])):
        y, n = some.groupby("deal_id")["y"].agg(["sum", "size"]).to_numpy().T
        found[key] = (*ratio_interval(Sums(len(y), y.sum(), n.sum(), y @ y, y @ n, n @ n)), len(some))
    return pd.DataFrame(found, ["estimate", "low", "high", "n"]).T


MODELS = {name: model_named(game_named(name), "expert") for name in ("guandan", "paoyao")}
TRIALS = {trial.__name__: trial for trial in (calibration, unseen, near_certain, readings, blunders, results)}

if __name__ == "__main__":
    trial_name, game_name, count = sys.argv[1:]
    print(TRIALS[trial_name](game_named(game_name), int(count)).round(3).to_string())
