"""The kernel that replays recorded deals, and prices each decision with a model's player and critic."""

from typing import Any

import numba
from numba import types

from simulator.expert.network import OUTPUT_ONE, SCORE, WIN
from simulator.kernels import moves as m
from simulator.kernels.compiler import Entry, kernel, part_of
from simulator.kernels.layouts import OVER, PAYING, PLAYING, RETURNING, SCRATCH, SNOWING, layout
from simulator.kernels.loop import NO_MOVE, Engine
from simulator.kernels.numba_internals import call_bot, copy_position, copy_record
from simulator.kernels.records import Records, StateRecord
from simulator.kernels.replay import Replay
from simulator.kernels.seats import team_of
from simulator.language import Message
from simulator.schema.columns import NULL

JUDGE = layout(
    player=int,  # the addresses of the compiled bot and critic
    critic=int,
    score_unit=float,  # the model's
    largest_score=float,
)
"""How the kernel asks a model, which the scratch spaces hold."""

PRICE = layout(
    deal_id=int,
    turn=int,  # NULL for a return or a choice of snow
    seat=int,
    log_odds=float,  # of winning, for the mover's team before the move
    score=float,
    best=int,  # the model's move, and the masks of its cards
    best_once=int,
    best_twice=int,
    loss=float,
)
"""One decision with its price."""

MOST_OTHER_DECISIONS = 2
"""Beside its turns, a deal has at most two returns or one choice of snow."""


def prices_entry(module: str, engine: Engine, replay: Replay) -> Entry:
    """Make a game's entry point for prices."""
    begin = engine.kernels.begin
    cards_for = engine.kernels.cards_for
    step = engine.kernels.step
    final_score = engine.kernels.score
    recorded_move = replay.recorded_move

    @kernel
    def value(state: StateRecord, judge: Any, scratches: Records) -> tuple[float, float]:
        """Team 0's log odds of winning and its expected score. A deal that is over has its own score, and no odds."""
        view = state.public
        if view.stage == OVER:
            return 0.0, float(final_score(state) if state.winner == 0 else -final_score(state))
        call_bot(judge.critic, state, scratches)
        estimate = scratches[0].estimate
        score = estimate[SCORE] / OUTPUT_ONE * judge.score_unit
        score = min(max(score, -judge.largest_score), judge.largest_score)
        return _sign(view.seat) * estimate[WIN] / OUTPUT_ONE, _sign(view.seat) * score

    @kernel
    def ask_model(state: StateRecord, judge: Any, scratches: Records, row: Any) -> None:
        """Put the seat to move, and the model's move from that seat's view, in the row."""
        view = state.public
        scratch = scratches[view.seat]
        row.seat = view.seat
        row.best = call_bot(judge.player, view, scratch)
        row.best_once, row.best_twice = cards_for(view, row.best, scratch.keep)

    @kernel
    def score_after_best(state: StateRecord, judge: Any, scratches: Records, row: Any) -> float:
        """Make the model's move, and return team 0's expected score.

        A record does not say which winner chose to snow, so the answers of both are one decision.
        """
        step(state, row.best, row.best_once, row.best_twice)
        if row.best == m.DECLINE and state.public.stage == SNOWING:
            asked_first = row.seat
            ask_model(state, judge, scratches, row)
            step(state, row.best, row.best_once, row.best_twice)
            if row.best == m.DECLINE:
                row.seat = asked_first
        return value(state, judge, scratches)[1]

    @kernel
    def price_deal(
        state: StateRecord,
        saved: StateRecord,
        deal: Any,
        turns: Records,
        judge: Any,
        scratches: Records,
        rows: Records,
    ) -> int:
        """Price the deal of the state's setup. Returns the number of rows, or 0 if its record cannot be followed."""
        view = state.public
        n = transfers = 0
        begin(state)
        log_odds, score = value(state, judge, scratches)
        while view.stage != OVER:
            move, once, twice = recorded_move(view, deal, turns, scratches[0].moves)
            if move == NO_MOVE:
                break
            transfers += view.stage in (PAYING, RETURNING)
            if view.stage == PAYING:
                step(state, move, once, twice)
                log_odds, score = value(state, judge, scratches)
                continue

            row = rows[n]
            n += 1
            sign = _sign(view.seat)
            row.deal_id = state.setup.deal_id
            row.turn = view.turn if view.stage == PLAYING else NULL
            row.log_odds = sign * log_odds
            row.score = sign * score
            ask_model(state, judge, scratches, row)
            differs = view.stage == SNOWING or not _is_best(row, move, once, twice)
            best_score = 0.0
            if differs:
                copy_position(saved, state)
                best_score = score_after_best(state, judge, scratches, row)
                copy_position(state, saved)

            step(state, move, once, twice)
            if move == m.DECLINE and view.stage == SNOWING:
                step(state, move, once, twice)
            log_odds, score = value(state, judge, scratches)
            row.loss = sign * (best_score - score) if differs else 0.0
        return n if view.turn == deal.turns and transfers == deal.transfers else 0

    def price_deals(
        state: StateRecord, saved: StateRecord, recorded: Any, judge: Any, scratches: Records, rows: Records
    ) -> int:
        """Price the recorded deals, and return the number of rows. `saved` is room to keep a state in."""
        setups, deals, turns = recorded
        n = 0
        for index in range(len(deals)):
            copy_record(state.setup, setups[index])
            n += price_deal(state, saved, deals[index], turns, judge, scratches, rows[n:])
        return n

    state = numba.from_dtype(engine.layouts.STATE)
    signature = types.int64(
        state,
        state,
        replay.recorded_type,
        numba.from_dtype(JUDGE),
        numba.from_dtype(SCRATCH)[::1],
        numba.from_dtype(PRICE)[::1],
    )
    return Entry(price_deals, signature, module, part_of(engine.game, Message("pricing of stored turns")))


@kernel
def _sign(seat: int) -> int:
    """1 for a seat of team 0, and -1 for the others."""
    return 1 - 2 * team_of(seat)


@kernel
def _is_best(row: Any, move: int, once: int, twice: int) -> bool:
    """Whether a move has the cards and the reading of the row's best."""
    has_same_cards = once == row.best_once and twice == row.best_twice
    return has_same_cards and m.kind(move) == m.kind(row.best) and m.rank(move) == m.rank(row.best)
