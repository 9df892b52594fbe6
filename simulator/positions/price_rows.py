"""Pricing every decision of stored deals, as the rows of the view `prices`."""

import numpy as np
import pyarrow as pa

from simulator.cards import SEATS, from_masks
from simulator.dataset.arrow import arrow_schema
from simulator.expert.model import Model
from simulator.expert.pricing import JUDGE, MOST_OTHER_DECISIONS, PRICE
from simulator.games import Game
from simulator.kernels import moves as m
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.numba_internals import address_of
from simulator.kernels.records import Array, Records, copied, new_record
from simulator.positions.stored import StoredDeals
from simulator.schema.columns import NULL
from simulator.schema.options import Rules
from simulator.schema.prices import prices_table

_DECIMALS = 4
"""More digits would only make the files larger."""
_OTHER_CHOICES = {m.RETURN: "return", m.SNOW: "snow", m.DECLINE: "decline"}


def price_rows(stored: StoredDeals, model: Model, rules: Rules) -> pa.Table:
    """The stored columns of `prices`, in order of play. A deal whose record cannot be followed has no rows."""
    game = stored.game
    scratches = np.zeros(SEATS, SCRATCH)
    for scratch in scratches:
        model.seat(scratch)
    judge = new_record(JUDGE)
    judge["player"] = address_of(model.expert.bot.compiled())
    judge["critic"] = address_of(model.expert.critic.compiled())
    judge["score_unit"] = model.score_unit
    judge["largest_score"] = rules.largest_score()
    recorded = stored.recorded
    rows = np.zeros(len(recorded.turns) + MOST_OTHER_DECISIONS * len(recorded.deals), PRICE)
    count = game.prices(copied(stored.start), copied(stored.start), tuple(recorded), judge, scratches, rows)
    rows = rows[:count]

    columns = {
        "deal_id": rows["deal_id"],
        "turn": pa.array(rows["turn"], mask=rows["turn"] == NULL),
        "seat": rows["seat"],
        "win_chance": _rounded(1 / (1 + np.exp(-rows["log_odds"]))),
        "expected_score": _rounded(rows["score"]),
        "best_reading": _readings(game, rows),
        "best_cards": _cards(rows),
        "loss": _rounded(rows["loss"]),
    }
    return pa.table(columns).cast(arrow_schema(prices_table(game.tables["plays"])))


def _rounded(values: Array) -> Array:
    return values.round(_DECIMALS) + 0.0  # The sum turns -0.0 into 0.0.


def _readings(game: Game, rows: Records) -> pa.Array:
    """The reading of each best move, such as `pair 7`."""

    def reading(move: int) -> str:
        if move == m.PASS:
            return "pass"
        return (
            _OTHER_CHOICES.get(m.kind(move)) or f"{game.kinds[m.kind(move)]} {game.play_ranks[m.rank(move)]}"
        )

    moves = pa.array(rows["best"]).dictionary_encode()
    readings = pa.array(map(reading, moves.dictionary.to_pylist()), pa.string())
    return readings.dictionary_encode().take(moves.indices)


def _cards(rows: Records) -> pa.Array:
    """The cards of each best move as text. Each set of cards is spelt once."""
    masks = np.column_stack([rows["best_once"], rows["best_twice"]])
    sets = pa.array(masks.view("S16").ravel(), pa.binary(16)).dictionary_encode()
    distinct = np.frombuffer(b"".join(sets.dictionary.to_pylist()), np.int64).reshape(-1, 2)
    texts = pa.array([" ".join(from_masks(*pair)) or None for pair in distinct.tolist()], pa.string())
    return texts.dictionary_encode().take(sets.indices)
