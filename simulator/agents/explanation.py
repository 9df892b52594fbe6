"""Why the heuristic, or a learned bot, plays what it plays."""

import numpy as np
import pandas as pd

from simulator.bots.kinds import Bot, BotLike, bot_named, heuristic_bot, prints_diverted
from simulator.bots.own_features import compiled_features
from simulator.bots.view import View, as_play
from simulator.bots.weights import BASES
from simulator.errors import InputError
from simulator.expert.appraisal import appraise, values
from simulator.expert.network import OUTPUT_ONE, PREFERENCE
from simulator.expert.player import PRIOR
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.moves import MOST_MOVES
from simulator.kernels.numba_internals import address_of
from simulator.kernels.records import new_record
from simulator.language import Message
from simulator.schema.options import plain_name
from simulator.state import State, view_to_move


def explain(view: View | State, weights: BotLike = "heuristic") -> pd.DataFrame:
    """A row for each legal move, the chosen one first, with what each feature adds to its `score`.

    `move` is the `Play` itself. One that spends a wild in the place of a card in the hand is not `considered`.
    A model considers only a few moves. For those it gives `win_chance` and `expected_score`, and what its
    `network` adds.

    view: that of a seat with a move to make, or a `State`, for its mover's view.
    weights: `heuristic`, `zero`, a weights file or a mapping; or `expert` or a model's file.

    >>> simulator.explain(simulator.State("paoyao").view)["chosen"].tolist()[:2]
    [True, False]
    """
    view = view_to_move(view, "explain")
    game = view._game
    is_base = isinstance(weights, str) and plain_name(weights) in BASES
    bot = heuristic_bot(game, str(weights)) if is_base else bot_named(game, weights)
    if bot.kind.is_coach:
        raise InputError(Message("coach chooses by playing moves out; analytics.advise gives its reasons"))
    if not (bot.model or bot.kind.has_weights):
        raise InputError(Message("explain takes weights or a model, and {bot} has neither", bot=bot.name))
    with prints_diverted([bot]):
        table = _by_model(view, bot) if bot.model else _by_features(view, bot)
    return table.sort_values(
        ["chosen", "considered", "score"], ascending=False, kind="stable", ignore_index=True
    )


def _by_features(view: View, bot: Bot) -> pd.DataFrame:
    """The table for the heuristic, indexed by the engine's moves."""
    game, record = view._game, view._record
    weights = bot.weights or {}
    scratch = new_record(SCRATCH)
    choose = bot.kind.seat(game, bot, scratch)
    chosen = choose(record, scratch)
    move_count = game.engine.list_moves(record, scratch, np.empty((MOST_MOVES, 2), np.int64))
    moves = scratch["moves"][:move_count].tolist()

    measures = np.zeros((move_count, len(weights)))
    keeps = np.zeros(move_count, np.int64)
    if bot.features:
        scratch["own_features"] = address_of(compiled_features(game, bot.features).measure)
    considered = game.heuristic.measure(record, scratch, measures, keeps)

    plays = [
        as_play(game, move, *game.engine.cards_for(record, move, keep))
        for move, keep in zip(moves, keeps, strict=True)
    ]
    # Adding 0 turns -0.0 into 0.0.
    parts = pd.DataFrame(measures * list(weights.values()) + 0.0, moves, list(weights))
    head = {
        "kind": [play.kind for play in plays],
        "rank": [play.rank for play in plays],
        "cards": [" ".join(play.cards) or None for play in plays],
        "chosen": [move == chosen for move in moves],
        "considered": np.arange(len(moves)) < considered,
        "move": plays,
        "score": parts.sum(axis=1),
    }
    return pd.concat([pd.DataFrame(head, moves), parts], axis=1)


def _by_model(view: View, bot: Bot) -> pd.DataFrame:
    """The table for a model: that of its heuristic, scaled to the network's units, with what the network adds."""
    model = bot.loaded_model(view._game)
    table = _by_features(view, heuristic_bot(view._game, {"base": "zero", **model.weights}))
    weighed = ["score", *model.weights]
    table[weighed] *= PRIOR
    best = table["score"][table["considered"]].max()

    decision = appraise(model, view._record)
    moves = decision["moves"][: decision["n_moves"]]
    outputs = decision["outputs"][: decision["n_moves"]]
    scores = pd.Series(outputs[:, PREFERENCE] / OUTPUT_ONE + best, moves)
    win_chances, expected = values(model, outputs)
    most = view._rules.largest_score()
    at = list(table).index("score")
    table.insert(at + 1, "network", scores - table["score"])
    table.insert(at, "expected_score", pd.Series(expected.clip(-most, most), moves))
    table.insert(at, "win_chance", pd.Series(win_chances, moves))
    return table.assign(
        chosen=table.index == moves[decision["chosen"]], considered=table.index.isin(moves), score=scores
    )
