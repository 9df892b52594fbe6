"""A `State` behind PettingZoo's interface for games in which agents take turns."""

import random
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from simulator.agents.actions import action_number, actions_of, moves_by_action
from simulator.agents.choice import choose
from simulator.agents.observations import observation_parts
from simulator.agents.player import Player
from simulator.bots.kinds import as_list, bot_named
from simulator.bots.view import View, as_play
from simulator.cards import SEATS, Play
from simulator.errors import InputError, checked_seed, unknown, whole_number
from simulator.games import Game, game_named
from simulator.kernels.records import Array
from simulator.language import Message
from simulator.referee.standing import INDEPENDENT
from simulator.rules.settings import rules_of_independent_deals
from simulator.schema.options import RulesLike
from simulator.state import State

_SETUP_OPTIONS = ("hands", "leader", "previous_order")


class Environment(AECEnv):
    """What `simulator.env` returns, and explains.

    actions: by its number, each action's `kind`, `rank`, `naturals` (the ranks of its natural cards) and `wilds`.
    parts: by name, the slice of the array `observation` that holds it.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "paipu_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(
        self,
        game: str,
        seed: int,
        bots: object,
        level: object,
        rules: RulesLike,
        drawn_tribute: bool,
        render_mode: str | None,
    ) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown(Message("render mode"), render_mode, self.metadata["render_modes"])
        self.render_mode = render_mode
        self._game = game_named(game)
        self._seed = checked_seed(seed)
        self._level = level
        self._rules = rules_of_independent_deals(self._game, rules).as_dict()
        self._draws_tribute = drawn_tribute and self._game.has_tribute
        self._next_deal_id = 0
        self._players = _players_by_seat(self._game, bots)
        self._seats = {_agent_at(seat): seat for seat in range(SEATS) if seat not in self._players}
        self._deal: State | None = None
        self.possible_agents = list(self._seats)
        self.actions = actions_of(self._game)

        parts = observation_parts(self._dealt({}).view)
        sizes = [len(part.values) for part in parts.values()]
        ends = accumulate(sizes)
        self.parts = {
            name: slice(end - size, end) for name, size, end in zip(parts, sizes, ends, strict=True)
        }
        highest = np.repeat([part.most for part in parts.values()], sizes).astype(np.float32)
        self.action_spaces = {agent: spaces.Discrete(len(self.actions)) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, highest, dtype=np.float32),
                action_mask=spaces.Box(0, 1, (len(self.actions),), np.int8),
            )
            for agent in self._seats
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Begin the next deal, or the first of a `seed`.

        options: `hands`, `leader` and `previous_order`, as in `State`. PettingZoo asks that others be ignored.
        """
        if seed is not None:
            self._seed = checked_seed(seed)
            self._next_deal_id = 0
        self._deal = self._dealt(options or {})
        self._next_deal_id += 1
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._play_to_an_agent()

    def step(self, action: int | None) -> None:
        """Take the selected agent's action. One that the mask forbids is an error, and changes nothing."""
        if self.deal.over:
            self._was_dead_step(action)
            return
        self.deal.step(self._move_for(action))
        self._play_to_an_agent()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        """The agent's view as the array `observation`, and an `action_mask` that is all 0 unless it is to move."""
        view = self.view(agent)
        mask = np.zeros(len(self.actions), np.int8)
        mask[list(moves_by_action(view))] = 1
        values = [part.values for part in observation_parts(view).values()]
        return {"observation": np.concatenate(values, dtype=np.float32), "action_mask": mask}

    @property
    def deal(self) -> State:
        """The deal under way, hidden hands included."""
        if self._deal is None:
            raise InputError(Message("no deal has begun; call reset() first"))
        return self._deal

    def view(self, agent: str) -> View:
        """What an agent may know, as cards. It has no `moves` unless the agent is to move."""
        if agent not in self._seats:
            raise unknown(Message("agent"), agent, self._seats)
        return self.deal._view_of(self._seats[agent])

    def action_of(self, move: Play | str) -> int:
        """The number of the action that a legal move of the selected agent is, such as a bot's."""
        view = self.deal.view
        return action_number(self._game, as_play(self._game, *view._choice(move)), view.wild)

    def render(self) -> str | None:
        """Describe the view of the seat to move."""
        if self.render_mode == "human":
            print(self.deal)
        return repr(self.deal) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def _dealt(self, options: Mapping[str, Any]) -> State:
        """The next deal, before any move."""
        setup = {name: options[name] for name in _SETUP_OPTIONS if name in options}
        # A tribute would decide who leads.
        if self._draws_tribute and "leader" not in setup:
            chance = random.Random(f"{self._seed} {self._next_deal_id}")
            setup.setdefault("previous_order", chance.sample(range(SEATS), SEATS))
        deal = State(
            self._game.name,
            seed=self._seed,
            deal_id=self._next_deal_id,
            level=self._level,
            rules=self._rules,
            **setup,
        )
        deal._standing = INDEPENDENT  # The rewards are the deal's score, so `coach` plays for that too.
        return deal

    def _move_for(self, action: object) -> Play:
        """The move that a legal action stands for. Where it leaves a choice of suits, `heuristic` makes that."""
        view = self.deal.view
        number = whole_number(Message("the action"), action, 0, len(self.actions) - 1)
        moves = moves_by_action(view).get(number)
        if not moves:
            raise InputError(
                Message(
                    "action {number} is not legal for {agent}; take one that its action_mask allows",
                    number=number,
                    agent=self.agent_selection,
                )
            )
        return moves[0] if len(moves) == 1 else choose("heuristic", view, among=moves)

    def _play_to_an_agent(self) -> None:
        """Let the bots move, and then select the agent whose turn it is, or else give out the rewards."""
        deal = self.deal
        while not deal.over and deal.seat in self._players:
            deal.step(as_play(self._game, *self._players[deal.seat].move(deal.view)))
        if deal.score is None:
            self.agent_selection = _agent_at(deal.seat)
            return
        for agent, seat in self._seats.items():
            self.rewards[agent] = deal.score if seat % 2 == deal.winner else -deal.score
            self.terminations[agent] = True
        self._accumulate_rewards()
        self.agent_selection = self.agents[0]


def _agent_at(seat: int) -> str:
    return f"seat_{seat}"


def _players_by_seat(game: Game, bots: object) -> dict[int, Player]:
    """The players of the seats that no agent takes."""
    named = as_list(bots)
    if len(named) == 1:
        named = [None, *named * (SEATS - 1)]
    if len(named) not in (2, SEATS) or all(bot is not None for bot in named):
        raise InputError(
            Message(
                "name one bot for seats 1 to 3, or two for the teams or four for the seats with None for each"
                " agent, as in [None, 'expert']"
            )
        )
    by_seat = enumerate(named * (SEATS // len(named)))
    return {seat: Player(game, bot_named(game, bot)) for seat, bot in by_seat if bot is not None}
