"""Stored deals, played again to list every choice with `expert`'s inputs for it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types

from simulator.bots.weights import weights_of
from simulator.cards import CARD_BITS, DECK, SEATS
from simulator.errors import InputError
from simulator.expert.layouts import work_in
from simulator.expert.player import prior
from simulator.games import Game
from simulator.kernels import moves as m
from simulator.kernels.compiler import Entry, inlined, kernel
from simulator.kernels.intrinsics import copy_record, lowest_bit
from simulator.kernels.layouts import OVER, SCRATCH, SNOWING, layout
from simulator.kernels.loop import NO_MOVE
from simulator.kernels.play_outs import STORED_DEAL, STORED_TURN
from simulator.kernels.records import Array, Records, Scratch, StateRecord, ViewRecord
from simulator.language import Message
from simulator.positions.stored import StoredDeals

_MOVES_A_DECISION = 16
"""Room for so many; with more, a stretch has fewer decisions."""
_FULL, _DONE, _UNRESTORABLE = range(3)
_CURSOR = layout(forced=bool, deal=int, has_begun=bool, decisions=int, moves=int)
_PLACE_OF_BIT = np.zeros(64, np.int64)
_PLACE_OF_BIT[list(CARD_BITS.values())] = range(len(DECK))


def layouts_of(game: Game) -> tuple[np.dtype[Any], np.dtype[Any]]:
    """Of a decision, and of a move. Hands count on from the mover's, and `deal` is an index."""
    position = game.expert.position_inputs.size
    numbers = dict.fromkeys(("deal", "turn", "seat", "stage", "n_moves", "chosen"), int)
    return (
        layout(**numbers, hands=(np.int8, (SEATS, len(DECK))), inputs=(np.int8, position)),
        layout(kind=np.int8, rank=np.int8, cards=(np.int8, len(DECK))),
    )


def stretches(
    game: Game, state: StateRecord, stored: StoredDeals, size: int, forced: bool, move_inputs: bool
) -> Iterator[tuple[Records, Records, Array]]:
    """At most `size` decisions at a time, their moves, and those moves' inputs, which may have no columns.

    `forced` keeps the decisions with a single legal move.
    """
    columns = game.expert.player_inputs.size - game.expert.position_inputs.size if move_inputs else 0
    scratches, cursor, status = np.zeros(SEATS, SCRATCH), np.zeros(1, _CURSOR)[0], _FULL
    weights, (decision, move) = list(weights_of(game, "heuristic").values()), layouts_of(game)
    scratches["weights"][:, : len(weights)] = weights
    cursor["forced"] = forced
    size = min(size, int(stored.records[1]["turns"].sum()) + 4 * len(stored.records[0]))
    while status == _FULL:
        decisions, moves = np.zeros(size, decision), np.zeros(size * _MOVES_A_DECISION + m.MOST_MOVES, move)
        inputs = np.zeros((len(moves), columns), np.int8)
        status = _lister(game)(state, stored.records, scratches, cursor, decisions, moves, inputs)
        if status == _UNRESTORABLE:
            deal, turn = stored.records[0]["deal_id"][cursor["deal"]], state["public"]["turn"]
            raise InputError(
                Message(
                    "deal {deal} cannot be played again up to turn {turn}; paipu verify may say why",
                    deal=deal,
                    turn=turn + 1,
                )
            )
        if cursor["decisions"]:
            yield decisions[: cursor["decisions"]], moves[: cursor["moves"]], inputs[: cursor["moves"]]


@kernel
def _count_cards(counts: Array, once: int, twice: int) -> None:
    while once:
        bit = lowest_bit(once)
        counts[_PLACE_OF_BIT[bit]] = 1 + (twice >> bit & 1)
        once &= once - 1


@inlined
def _spread(inputs: Array, entries: Array, n: int, first: int) -> None:
    for index in range(n):
        inputs[(entries[index] >> 16) - first] += np.int8(entries[index])


@cache
def _lister(game: Game) -> Entry:
    kernels, stored_move, position = game.engine.kernels, game.play_outs.stored_move, game.heuristic.position
    begin, legal_moves, cards_for, step = kernels.begin, kernels.legal_moves, kernels.cards_for, kernels.step
    list_position, list_move = game.expert.list_position, game.expert.list_move
    score, first_of_move = game.heuristic.features.kernels()[0], game.expert.position_inputs.size

    @kernel
    def list_moves_inputs(view: ViewRecord, scratch: Scratch, n: int, inputs: Array) -> None:
        work, at, best = work_in(scratch.workspace), position.situation(view, scratch), -1e30
        for index in range(position.candidates(view, scratch.allowed)):
            choice = position.choice(view, scratch, at, scratch.allowed[index])
            best = max(best, score(view, choice, scratch.weights))
        for index in range(n):
            choice = position.choice(view, scratch, at, scratch.moves[index])
            work.decision.priors[0] = prior(score(view, choice, scratch.weights) - best)
            _spread(inputs[index], work.decision.move[0], list_move(view, choice, work, 0), first_of_move)

    @kernel
    def describe(view: ViewRecord, scratch: Scratch, row: Any, moves: Records, played: Any) -> None:
        """The legal moves are listed in the scratch space."""
        work = work_in(scratch.workspace)
        _spread(row.inputs, work.decision.position, list_position(view, work), 0)
        for index in range(row.n_moves):
            word, move = scratch.moves[index], moves[index]
            move.kind, move.rank = m.kind(word), m.rank(word)
            once, twice = cards_for(view, word, 0)
            if word == played[0]:
                row.chosen, once, twice = index, played[1], played[2]
            _count_cards(move.cards, once, twice)

    def list_decisions(
        state: StateRecord,
        stored: Any,
        scratches: Records,
        cursor: Any,
        decisions: Records,
        moves: Records,
        inputs: Array,
    ) -> int:
        (setups, deals, turns), view = stored, state.public
        cursor.decisions = cursor.moves = 0
        while cursor.deal < len(deals):
            if not cursor.has_begun:
                copy_record(state.setup, setups[cursor.deal])
                begin(state)
                cursor.has_begun = True
            if view.turn == deals[cursor.deal].turns:
                cursor.deal, cursor.has_begun = cursor.deal + 1, False
                continue
            if cursor.decisions == len(decisions) or cursor.moves + m.MOST_MOVES > len(moves):
                return _FULL
            scratch = scratches[view.seat]
            played = stored_move(view, deals[cursor.deal], turns, scratch)
            if played[0] == NO_MOVE or view.stage == OVER:
                return _UNRESTORABLE
            n = legal_moves(view, scratch.moves)
            if view.stage != SNOWING and (cursor.forced or n > 1):
                row = decisions[cursor.decisions]
                row.deal, row.turn, row.seat, row.stage = cursor.deal, view.turn, view.seat, view.stage
                row.n_moves, row.chosen = n, -1
                for ahead in range(SEATS):
                    seat = (view.seat + ahead) & 3
                    _count_cards(row.hands[ahead], state.once[seat], state.twice[seat])
                describe(view, scratch, row, moves[cursor.moves :], played)
                if inputs.shape[1]:
                    list_moves_inputs(view, scratch, n, inputs[cursor.moves :])
                if row.chosen < 0:
                    return _UNRESTORABLE
                cursor.decisions, cursor.moves = cursor.decisions + 1, cursor.moves + n
            step(state, played[0], played[1], played[2])
        return _DONE

    layouts = game.engine.layouts
    stored = types.Tuple([numba.from_dtype(t)[::1] for t in (layouts.SETUP, STORED_DEAL, STORED_TURN)])
    state, scratch, cursor = map(numba.from_dtype, (layouts.STATE, SCRATCH, _CURSOR))
    rows = (numba.from_dtype(t)[::1] for t in layouts_of(game))
    signature = types.int64(state, stored, scratch[::1], cursor, *rows, types.int8[:, ::1])
    return Entry(list_decisions, signature, __name__, f"{game.engine.game}'s list of decisions")
