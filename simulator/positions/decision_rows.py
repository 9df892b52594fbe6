"""Replaying stored deals to list every choice, with its legal moves and `expert`'s inputs for them."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from simulator.bots.weights import weights_of
from simulator.cards import CARD_BITS, DECK, SEATS
from simulator.expert.layouts import work_in
from simulator.expert.player import prior
from simulator.expert.sparse import VALUE_BITS
from simulator.games import Game
from simulator.kernels import moves as m
from simulator.kernels.compiler import Entry, inlined, kernel, part_of
from simulator.kernels.layouts import SCRATCH, SNOWING, layout
from simulator.kernels.loop import NO_MOVE
from simulator.kernels.numba_internals import copy_record, lowest_bit
from simulator.kernels.records import Array, Records, Scratch, StateRecord, ViewRecord, copied, new_record
from simulator.kernels.seats import seat_after
from simulator.language import Message
from simulator.positions.stored import StoredDeals

_MOVES_A_DECISION = 16
"""A batch has room for so many moves a decision. With more, it has fewer decisions."""
_MOST_TRANSFERS = 4
_BATCH_IS_FULL, _ALL_LISTED, _ILLEGAL_TURN = range(3)

_CURSOR = layout(
    forced=bool,  # whether to list the decisions with a single legal move
    deal=int,  # the index of the deal under way
    has_begun=bool,
    decisions=int,  # listed in this batch
    moves=int,
)
"""How far the listing has come. With the state, it carries over from one batch to the next."""

_PLACE_OF_BIT = np.zeros(64, np.int64)
_PLACE_OF_BIT[list(CARD_BITS.values())] = range(len(DECK))


class DecisionRows(NamedTuple):
    """A batch of decisions, the legal moves of each in turn, and a row of inputs for each move."""

    decisions: Records
    moves: Records
    move_inputs: Array


def _decision_layout(game: Game) -> np.dtype[Any]:
    return layout(
        deal=int,  # an index into the stored deals
        turn=int,
        seat=int,
        stage=int,
        n_moves=int,
        chosen=int,  # among its own moves
        hands=(np.int8, (SEATS, len(DECK))),  # from the mover's on
        inputs=(np.int8, game.expert.position_inputs.size),
    )


_MOVE = layout(kind=np.int8, rank=np.int8, cards=(np.int8, len(DECK)))


def decision_rows(stored: StoredDeals, size: int, forced: bool, move_inputs: bool) -> Iterator[DecisionRows]:
    """List the decisions of the stored deals, at most `size` at a time.

    forced: keep the decisions with a single legal move.
    move_inputs: without them, that array has no columns.
    """
    game = stored.game
    n_inputs = game.expert.player_inputs.size - game.expert.position_inputs.size if move_inputs else 0
    weights = list(weights_of(game, "heuristic").values())
    scratches = np.zeros(SEATS, SCRATCH)
    scratches["weights"][:, : len(weights)] = weights
    state = copied(stored.start)
    cursor = new_record(_CURSOR)
    cursor["forced"] = forced
    deals = stored.recorded.deals
    size = min(size, int(deals["turns"].sum()) + _MOST_TRANSFERS * len(deals))

    status = _BATCH_IS_FULL
    while status == _BATCH_IS_FULL:
        decisions = np.zeros(size, _decision_layout(game))
        moves = np.zeros(size * _MOVES_A_DECISION + m.MOST_MOVES, _MOVE)
        inputs = np.zeros((len(moves), n_inputs), np.int8)
        status = _lister(game)(state, tuple(stored.recorded), scratches, cursor, decisions, moves, inputs)
        if status == _ILLEGAL_TURN:
            raise stored.unreachable(cursor["deal"], state["public"]["turn"] + 1)
        if cursor["decisions"]:
            yield DecisionRows(
                decisions[: cursor["decisions"]], moves[: cursor["moves"]], inputs[: cursor["moves"]]
            )


@kernel
def _count_cards(counts: Array, once: int, twice: int) -> None:
    """Write how many copies the masks hold of each card, in the order of DECK. `counts` starts as zeros."""
    while once:
        bit = lowest_bit(once)
        counts[_PLACE_OF_BIT[bit]] = 1 + ((twice >> bit) & 1)
        once &= once - 1


@inlined
def _make_dense(inputs: Array, entries: Array, n: int, first_input: int) -> None:
    """Add `entries[:n]` into a row that starts at the input `first_input`."""
    for index in range(n):
        entry = entries[index]
        inputs[(entry >> VALUE_BITS) - first_input] += np.int8(entry)


@cache
def _lister(game: Game) -> Entry:
    begin = game.engine.kernels.begin
    legal_moves = game.engine.kernels.legal_moves
    cards_for = game.engine.kernels.cards_for
    step = game.engine.kernels.step
    recorded_move = game.replay.recorded_move
    position = game.heuristic.position
    score = game.heuristic.features.score_kernel()
    list_position = game.expert.list_position
    list_move = game.expert.list_move
    first_move_input = game.expert.position_inputs.size

    @kernel
    def write_decision(state: StateRecord, scratch: Scratch, row: Any, moves: Records, played: Any) -> None:
        """Fill in a decision's row and those of its moves, which the scratch space lists."""
        view = state.public
        work = work_in(scratch.workspace)
        row.turn = view.turn
        row.seat = view.seat
        row.stage = view.stage
        for ahead in range(SEATS):
            seat = seat_after(view.seat, ahead)
            _count_cards(row.hands[ahead], state.once[seat], state.twice[seat])
        _make_dense(row.inputs, work.decision.position, list_position(view, work), 0)
        for index in range(row.n_moves):
            move = scratch.moves[index]
            once, twice = cards_for(view, move, 0)
            if move == played[0]:
                row.chosen = index
                _, once, twice = played
            moves[index].kind = m.kind(move)
            moves[index].rank = m.rank(move)
            _count_cards(moves[index].cards, once, twice)

    @kernel
    def write_move_inputs(view: ViewRecord, scratch: Scratch, n: int, inputs: Array) -> None:
        """Fill in a row of `inputs` for each of `scratch.moves[:n]`, after `write_decision`."""
        work = work_in(scratch.workspace)
        at = position.situation(view, scratch)
        candidates = scratch.allowed  # It is free, since no bot is asked.
        best_score = -1e30
        for index in range(position.candidates(view, candidates)):
            choice = position.choice(view, scratch, at, candidates[index])
            best_score = max(best_score, score(view, choice, scratch.weights))
        for index in range(n):
            choice = position.choice(view, scratch, at, scratch.moves[index])
            work.decision.priors[0] = prior(score(view, choice, scratch.weights) - best_score)
            n_entries = list_move(view, choice, work, 0)
            _make_dense(inputs[index], work.decision.move[0], n_entries, first_move_input)

    def list_decisions(
        state: StateRecord,
        recorded: Any,
        scratches: Records,
        cursor: Any,
        decisions: Records,
        moves: Records,
        inputs: Array,
    ) -> int:
        """Replay from the cursor on, and fill the three arrays from their starts. Returns why it stopped."""
        setups, deals, turns = recorded
        view = state.public
        cursor.decisions = cursor.moves = 0
        while cursor.deal < len(deals):
            if not cursor.has_begun:
                copy_record(state.setup, setups[cursor.deal])
                begin(state)
                cursor.has_begun = True
            if view.turn == deals[cursor.deal].turns:
                cursor.deal += 1
                cursor.has_begun = False
                continue
            if cursor.decisions == len(decisions) or cursor.moves + m.MOST_MOVES > len(moves):
                return _BATCH_IS_FULL
            scratch = scratches[view.seat]
            played = recorded_move(view, deals[cursor.deal], turns, scratch.moves)
            if played[0] == NO_MOVE:
                return _ILLEGAL_TURN
            n = legal_moves(view, scratch.moves)
            if view.stage != SNOWING and (cursor.forced or n > 1):
                row = decisions[cursor.decisions]
                row.deal = cursor.deal
                row.n_moves = n
                write_decision(state, scratch, row, moves[cursor.moves :], played)
                if inputs.shape[1]:
                    write_move_inputs(view, scratch, n, inputs[cursor.moves :])
                cursor.decisions += 1
                cursor.moves += n
            step(state, played[0], played[1], played[2])
        return _ALL_LISTED

    signature = types.int64(
        numba.from_dtype(game.engine.layouts.STATE),
        game.replay.recorded_type,
        numba.from_dtype(SCRATCH)[::1],
        numba.from_dtype(_CURSOR),
        numba.from_dtype(_decision_layout(game))[::1],
        numba.from_dtype(_MOVE)[::1],
        types.int8[:, ::1],
    )
    return Entry(list_decisions, signature, __name__, part_of(game.engine.game, Message("list of decisions")))
