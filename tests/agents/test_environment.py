import hashlib
import random
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import analytics
import simulator
from simulator import InputError, State
from simulator.agents.actions import action_number, moves_by_action
from simulator.cards import DECK
from simulator.games import game_named

both_games = pytest.mark.parametrize("game", ["guandan", "paoyao"])


def play(env, bot):
    """Finish the deal with a bot's moves, and return what each agent is given in all."""
    rewards = dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        _, reward, is_over, _, _ = env.last(observe=False)
        rewards[agent] += reward
        env.step(None if is_over else env.action_of(simulator.choose(bot, env.view(agent))))
    return rewards


@both_games
@pytest.mark.parametrize("bots", [None, "random"])
@pytest.mark.filterwarnings(
    "ignore::UserWarning"
)  # It advises against the dicts that its own card games use.
def test_pettingzoos_own_checks(game, bots):
    def make():
        return simulator.env(game, seed=1, bots=bots, drawn_tribute=True, render_mode="ansi")

    api_test(make(), num_cycles=150)
    seed_test(make, num_cycles=30)


@both_games
def test_the_numbering_is_fixed(game):
    actions = simulator.env(game).actions
    digest = hashlib.sha256(repr([tuple(action) for action in actions]).encode()).hexdigest()[:8]
    assert len(set(actions)) == len(actions)
    assert (len(actions), digest) == {"guandan": (1776, "e1d5a8d1"), "paoyao": (212, "0eb7edaa")}[game]


@pytest.mark.slow
@both_games
def test_the_mask_has_the_referees_plays_and_each_action_makes_its_own(game):
    known = game_named(game)
    env = simulator.env(game, seed=4, level="7" if known.first_level else None)
    chance = random.Random(0)
    env.reset(options={"hands": ["H7 H7 S8 S9 ST SJ SQ C8 C9 CT CJ CQ", "", "", ""], "leader": 0})
    while not env.deal.over:
        view = env.deal.view
        legal = np.flatnonzero(env.last()[0]["action_mask"]).tolist()
        action = chance.choice(legal)
        env.step(action)
        if view.stage == "play":
            plays = known.combinations.legal_plays(view.hand, view.to_beat, view.level, known.rules())
            numbers = {action_number(known, play, view.wild) for play in plays}
            assert set(legal) == numbers | ({0} if view.to_beat else set())
            made = env.deal.view.history[-1].play
            kind, rank, naturals, wilds = env.actions[action]
            assert (made.kind, made.rank, made.cards.count(view.wild)) == (kind, rank, wilds)
            assert "".join(card[1] for card in made.cards if card != view.wild) == naturals


def test_a_wild_can_be_returned_apart_from_its_rank():
    env = simulator.env("guandan", level="7", rules={"return_limit": "none"})
    env.reset(options={"hands": ["H7 S7 HR", "", "", ""], "previous_order": [0, 1, 2]})
    env.step(*moves_by_action(env.deal.view))
    assert env.action_of("H7") != env.action_of("S7")
    env.step(env.action_of("H7"))
    assert env.deal.view.tributes[0].returned == "H7"
    received = env.observe("seat_3")["observation"][env.parts["received"]].reshape(4, -1)
    assert received[0].tolist() == [card == "H7" for card in DECK]


@both_games
def test_hidden_cards_change_no_observation(game):
    env = simulator.env(game, seed=5)
    for seat in range(4):
        env.reset()
        moves = []
        for _ in range(10 + 9 * seat):
            moves.append((env.deal.seat, simulator.choose("greedy", env.deal)))
            env.deal.step(moves[-1][1])
        agent = f"seat_{seat}"
        view = env.view(agent)
        [hands] = simulator.sample_hands(view)
        assert hands != env.deal.hands
        dealt = [[*hand] for hand in hands]
        for mover, move in moves:
            dealt[mover] += move.cards
        twin = simulator.env(game, seed=6, level=view.level)
        twin.reset(options={"hands": dealt, "leader": moves[0][0]})
        for _, move in moves:
            twin.deal.step(move)
        seen, twins = env.observe(agent), twin.observe(agent)
        assert all(np.array_equal(seen[key], twins[key]) for key in seen)
        assert seen["action_mask"].any() == (seat == env.deal.seat)
        assert seen["observation"][env.parts["hand"]].tolist() == [hands[seat].count(card) for card in DECK]


@pytest.mark.slow
def test_episodes_and_rewards_are_those_of_a_simulation(tmp_path):
    simulator.simulate("paoyao", deals=12, seed=7, bots="greedy,random", out=tmp_path)
    with analytics.open(tmp_path) as run:
        deals = run.sql("select if(winner = 0, score, -score), snow from deals order by deal_id").fetchall()
    env = simulator.env("paoyao", seed=7, bots=[None, "random"])
    for score, _ in deals:
        env.reset()
        assert play(env, "greedy") == {"seat_0": score, "seat_2": score}
    assert {abs(score) for score, _ in deals} > {1}, "an agent has snowed"


@both_games
def test_rewards_sum_to_nothing_and_a_seed_starts_over(game):
    env = simulator.env(game, seed=1)
    env.reset()
    rewards = play(env, "greedy")
    won = env.deal.score if env.deal.winner == 0 else -env.deal.score
    assert list(rewards.values()) == [won, -won, won, -won]
    env.reset(seed=9)
    assert env.deal.hands == State(game, seed=9).hands


@pytest.mark.slow
def test_any_bots_fill_the_other_seats():
    bots = [{"bot": "coach", "samples": 2}, None, lambda view: view.moves[0], "expert"]
    env = simulator.env("paoyao", bots=bots)
    env.reset()
    assert list(play(env, "greedy")) == ["seat_1"]
    assert env.deal.over


def test_an_illegal_action_changes_nothing():
    env = simulator.env("paoyao")
    with pytest.raises(InputError, match="reset"):
        env.step(1)
    env.reset()
    for action, cause in (0, "action 0 is not legal"), (9999, "211 or less"), (None, "whole number"):
        with pytest.raises(InputError, match=cause):
            env.step(action)
    assert env.deal.view.turn == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bots": "greedy,random"}, "None for each agent"),
        ({"bots": [None, None, "greedy"]}, "None for each agent"),
        ({"render_mode": "video"}, "render mode"),
        ({"level": "5"}, "level"),
        ({"rules": {"wilds": False}}, "wilds"),
    ],
)
def test_bad_arguments_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        simulator.env("paoyao", **options)


def test_without_pettingzoo_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(InputError, match=r"\[rl\]"):
        simulator.env("paoyao")
