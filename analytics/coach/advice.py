"""`advise`: the best moves in a position."""

import os
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from analytics.coach.answers import advice_answer
from analytics.coach.assumptions import assumptions_table
from analytics.coach.reasons import with_reasons
from analytics.coach.unseen import allowing_for_other_players, whereabouts
from analytics.presentation.result import Result
from analytics.viewer.judgements import PricedMove
from simulator.bots.kinds import ADVICE_SAMPLES, MOST_ADVICE_SAMPLES, BotLike, coach_entries
from simulator.bots.view import View
from simulator.coach.prices import Pricer, advice_method
from simulator.coach.stakes import stake_of
from simulator.cores import worker_count
from simulator.errors import InputError, checked_seed, whole_number
from simulator.games import game_named
from simulator.kernels.compiler import compile_together
from simulator.language import Message
from simulator.positions.other_rules import under_rules
from simulator.positions.value import model_named
from simulator.positions.written import position
from simulator.rules.settings import options_of
from simulator.schema.options import RulesLike
from simulator.state import State, view_to_move


def advise(
    record: View | State | str | os.PathLike[str],
    *,
    samples: int = ADVICE_SAMPLES,
    seed: int = 0,
    model: BotLike = "expert",
    game: str | None = None,
    rules: RulesLike = None,
    encoding: str | None = None,
) -> Result:
    """Price the sensible moves where a record stops, best first, from what the seat to move knows.

    Returns the tables `moves`, `unseen` and `assumptions`. A move's `loss` is against the first, and it `is_worse`
    if the interval is clear of 0. `win_chance` is of the deal, and `stake_chance` of the match or of passing A.
    `unseen` has each other seat's chance of holding the wild and each of the four highest unseen ranks.

    record: a view or a `State`, or a path or text as in `simulator.position`, which explains `game`, `rules` and
        `encoding`. With a view, `rules` change those that it has. Of a state, only the mover's view counts.
    samples, seed: how many ways the hidden hands are drawn, and which.
    model: `expert`, or a model's file.

    >>> found = analytics.advise('''[game paoyao]
    ... South holds 444 555 66 77 88 99 TT JJ QQ KK AA 222
    ... West 66''', samples=50)
    >>> found["moves"]["loss"][0].item()
    0.0
    """
    samples = checked_samples(samples)
    seed = checked_seed(seed)
    if isinstance(record, View | State):
        view = _with_settings(view_to_move(record, "advise"), game, rules)
    else:
        view = position(record, game=game, rules=rules, encoding=encoding)
    judge = model_named(view._game, model)
    compile_together(coach_entries(view._game), workers=None)
    pricer = Pricer(judge, advice_method(samples), seed, worker_count(None))
    prices = pricer.prices(view)
    moves = with_reasons(view, prices, pricer.hands)
    stake = stake_of(view)
    tables = {
        "moves": moves_table(moves, samples).assign(
            stake_chance=np.array([price.stake_chance for price in prices], float)
        ),
        "unseen": whereabouts(view, allowing_for_other_players(view, pricer.hands, seed)),
        "assumptions": assumptions_table([stake]),
    }
    return Result("advice", view.game, tables, [], answer=partial(advice_answer, view, moves))


def _with_settings(view: View, game: str | None, rules: RulesLike) -> View:
    """The view under the rules that the user gave, which must be for its game."""
    if game is not None and game_named(game) is not view._game:
        raise InputError(Message("the view is of {actual}, not {given}", actual=view.game, given=game))
    return under_rules(view, view._game.rules.of(view.rules | options_of(view._game, rules)))


def checked_samples(samples: object) -> int:
    return whole_number(Message("the number of samples"), samples, 2, MOST_ADVICE_SAMPLES)


def moves_table(moves: Sequence[PricedMove], samples: int) -> pd.DataFrame:
    """A row for each move. It `is_worse` if its loss is clear of the noise."""
    rows = []
    for move in moves:
        play = move.play.kind, move.play.rank, " ".join(move.play.cards) or None
        loss = move.loss, move.low, move.high, samples
        rows.append((*play, move.win_chance, *loss, move.low > 0, "; ".join(move.reasons)))
    columns = ["kind", "rank", "cards", "win_chance", "loss", "low", "high", "n", "is_worse", "reasons"]
    return pd.DataFrame(rows, columns=columns)
