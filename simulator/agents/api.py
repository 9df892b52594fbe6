"""`env`, which loads PettingZoo only when it is called."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from simulator.bots.kinds import BotLike
from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.options import RulesLike

if TYPE_CHECKING:
    from simulator.agents.environment import Environment


def env(
    game: str,
    *,
    seed: int = 0,
    bots: BotLike | Sequence[BotLike | None] | None = None,
    level: object = None,
    rules: RulesLike = None,
    drawn_tribute: bool = False,
    render_mode: str | None = None,
) -> "Environment":
    """A PettingZoo AEC environment in which an episode is one deal. It needs the extra `rl`.

    The agents are `seat_0` to `seat_3`, less the bots' seats. When the deal ends each is rewarded with its team's
    score, which is negative for the losers.

    seed: the episodes are the deals of `simulate(game, deals=..., seed=seed)`, in order. `reset(seed=...)` starts over.
    bots: one for seats 1 to 3; or two for the teams or four for the seats, with None where an agent plays.
    level, rules: as in `simulate`.
    drawn_tribute: whether a deal of Guandan opens with the tribute of a drawn result, as in the arena.
    render_mode: `ansi` or `human`, for a line of text.

    >>> env = simulator.env("paoyao", seed=1, bots="greedy")
    >>> env.reset()
    >>> for agent in env.agent_iter():
    ...     observation, reward, is_over, _, _ = env.last()
    ...     env.step(None if is_over else observation["action_mask"].argmax())
    >>> agent, reward < 0
    ('seat_0', True)
    """
    if find_spec("pettingzoo") is None:
        raise InputError(
            Message(
                'the environment needs PettingZoo: install paipu with its extra, as in pip install ".[rl]"'
            )
        )
    from simulator.agents.environment import Environment

    return Environment(game, seed, bots, level, rules, drawn_tribute, render_mode)
