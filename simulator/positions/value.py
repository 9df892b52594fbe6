"""What a position is worth, by a model alone."""

from typing import NamedTuple

import numpy as np

from simulator.bots.kinds import BotLike, bot_named
from simulator.bots.view import View
from simulator.errors import InputError
from simulator.expert.appraisal import appraise, judge, values
from simulator.expert.model import Model
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.schema.options import Rules
from simulator.state import State, view_to_move


class Value(NamedTuple):
    """What a position is worth to the team of the seat to move. The score is a gain in Guandan, and has its sign."""

    win_chance: float
    score: float


def value(position: View | State, model: BotLike = "expert") -> Value:
    """Estimate the chance of winning and the expected score, if the model plays on at all four seats.

    position: a view, which is judged by what its seat knows, or a `State`, which is judged by all four hands.
    model: `expert`, or a model's file. The score is that under the rules that it was trained on.

    >>> state = simulator.State("guandan", level="2", leader=0, hands=["HR HR SB SB H2 H2 SA SA HA HA", "", "", ""])
    >>> simulator.value(state.view).win_chance > 0.6, simulator.value(state).score > 0
    (True, True)
    """
    view = view_to_move(position, "value")
    return value_by(model_named(view._game, model), position)


def value_by(model: Model, position: View | State) -> Value:
    """`value` with a loaded model: its critic judges a state, and its player a view."""
    view = position.view if isinstance(position, State) else position
    if isinstance(position, State):
        outputs = judge(model, position._state)
    else:
        decision = appraise(model, view._record)
        outputs = decision["outputs"][decision["chosen"]]
    win_chance, score = values(model, outputs)
    most = view._rules.largest_score()
    return Value(float(win_chance), float(np.clip(score, -most, most)))


def unknown_options(model: Model, rules: Rules) -> list[str]:
    """The options by which a deal goes on or is scored otherwise than under the rules of the model's training."""
    game = game_named(model.expert.game)
    trained = game.rules().as_dict() | model.header["rules"]
    return [option for option in game.equity.PLAY_OPTIONS if getattr(rules, option) != trained[option]]


def model_named(game: Game, given: BotLike) -> Model:
    """Load the model that a user named, and refuse any other kind of bot."""
    bot = bot_named(game, given)
    if bot.model is None:
        raise InputError(
            Message("{bot} is no model; name expert, or a file that `paipu train` wrote", bot=bot.name)
        )
    return bot.loaded_model(game)
