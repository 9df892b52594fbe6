"""The bot: the heuristic's best moves, ranked again by a network that sees only the seat's view."""

import math
from collections.abc import Callable
from typing import Any

from simulator.cards import SEATS
from simulator.expert import inputs
from simulator.expert.layouts import MOST_FEATURES, SHORTLIST, work_in
from simulator.expert.network import OUTPUT_ONE, PREFERENCE, add_rows, model_at, run_later_layers
from simulator.expert.sparse import Inputs, append, entry, in_steps
from simulator.heuristic.scoring import Heuristic, first_best
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import kernel
from simulator.kernels.layouts import SNOWING
from simulator.kernels.narrowing import narrow
from simulator.kernels.numba_internals import lowest_bit
from simulator.kernels.records import Array, Scratch, ViewRecord, Words
from simulator.kernels.rng import below

PRIOR = 0.7
"""A move's preference is the network's output, plus this share of its heuristic score."""
_REACH = 8.0
"""A move that the heuristic scores this much below its best is left off the shortlist, unless it is the pass."""
_TAKEN = -1e30
"""Replaces the score of a move that is on the shortlist."""
_DRAW_STEPS = 4096


def position_inputs(own: inputs.GameInputs) -> Inputs:
    """The player network's inputs that are the same for every move."""
    return Inputs([*inputs.TABLE, *own.TABLE, *inputs.MEMORY, *own.MEMORY])


def player_inputs(heuristic: Heuristic, own: inputs.GameInputs) -> Inputs:
    """All its inputs: those of the position, those of a move, and the heuristic's features of that move."""
    blocks = Inputs([*position_inputs(own), *inputs.MOVE, *own.MOVE])
    for name in heuristic.features.names:
        blocks.amounts(f"feature_{name}")
    return blocks


def position_lister(own: inputs.GameInputs) -> Callable[[ViewRecord, Any], int]:
    """Make a game's `list_position`."""
    own_table_start = inputs.TABLE.size
    memory_start = own_table_start + own.TABLE.size
    own_memory_start = memory_start + inputs.MEMORY.size

    @kernel
    def list_position(view: ViewRecord, work: Any) -> int:
        """List the position's entries in the work's decision, and return their number."""
        entries = work.decision.position
        unseen = own.heights(view, w.WHOLE_PACK - view.played - view.counts)
        inputs.sum_up_history(view, work.histories)
        for seat in range(SEATS):
            work.histories[seat].played = own.heights(view, work.histories[seat].played)
        n = inputs.table(view, entries, 0, 0)
        n = own.table(view, entries, n, own_table_start)
        n = inputs.memory(view, unseen, work.histories, entries, n, memory_start)
        return own.memory(view, entries, n, own_memory_start)

    return list_position


def move_lister(heuristic: Heuristic, own: inputs.GameInputs) -> Callable[[ViewRecord, Any, Any, int], int]:
    """Make a game's `list_move`."""
    measure = heuristic.features.measure_kernel()
    assert len(heuristic.features) < MOST_FEATURES
    move_start = position_inputs(own).size
    own_move_start = move_start + inputs.MOVE.size
    features_start = own_move_start + own.MOVE.size

    @kernel
    def list_move(view: ViewRecord, choice: Any, work: Any, place: int) -> int:
        """List a move's entries at its place in the work's decision, and return their number.

        The position must have been listed, and the move's prior set.
        """
        entries = work.decision.move[place]
        shortfall = -work.decision.priors[place] / (PRIOR * OUTPUT_ONE)
        hand = own.heights(view, view.counts)
        wilds_spent = m.wilds(choice.move) * w.counts_of(view.wild, 0)
        spent = own.heights(view, m.naturals(choice.move) + wilds_spent)
        n = inputs.move(view, choice, hand, spent, shortfall, work.histories, entries, move_start)
        n = own.move(view, choice, entries, n, own_move_start)

        for feature in range(MOST_FEATURES):
            work.features[feature] = 0
        measure(view, choice, work.features)
        non_zero = 0  # Most features are 0, and vector instructions find the others.
        for feature in range(MOST_FEATURES):
            value = in_steps(work.features[feature] / 2)
            work.feature_entries[feature] = entry(features_start + feature, value)
            non_zero |= (value != 0) << feature
        while non_zero:
            n = append(entries, n, work.feature_entries[lowest_bit(non_zero)])
            non_zero &= non_zero - 1
        return n

    return list_move


@kernel
def prior(score_less_best: float) -> int:
    """The heuristic's part of a move's preference, in the network's fixed point."""
    return int(PRIOR * OUTPUT_ONE * max(score_less_best, -2 * _REACH))


@kernel
def _shortlist(moves: Words, n: int, work: Any) -> None:
    """Put the best scored of `moves[:n]` in the decision, best first, and the pass too. It spoils their scores."""
    decision = work.decision
    scores = work.scored.scores
    decision.n_moves = 0
    best_score = 0.0
    for place in range(min(n, SHORTLIST)):
        top = first_best(scores, n)
        if place == 0:
            best_score = scores[top]
        is_out_of_reach = scores[top] < best_score - _REACH
        if is_out_of_reach or place == SHORTLIST - 1:
            if moves[0] == m.PASS and scores[0] > _TAKEN:
                top = 0
            elif is_out_of_reach:
                break
        work.listed[place] = top
        decision.moves[place] = moves[top]
        decision.priors[place] = prior(scores[top] - best_score)
        decision.n_moves += 1
        scores[top] = _TAKEN


@kernel
def _preferred(decision: Any) -> int:
    """The first place on the shortlist that has the highest preference."""
    best = 0
    for place in range(1, decision.n_moves):
        best = place if decision.outputs[place, PREFERENCE] > decision.outputs[best, PREFERENCE] else best
    return best


@kernel
def _drawn(decision: Any, random_word: int, running_odds: Array) -> int:
    """A place drawn by the softmax of the preferences. Only training draws, so it may use floats."""
    top = decision.outputs[_preferred(decision), PREFERENCE]
    total = 0.0
    for place in range(decision.n_moves):
        total += math.exp((decision.outputs[place, PREFERENCE] - top) / OUTPUT_ONE)
        running_odds[place] = total
    point = (below(random_word, _DRAW_STEPS) + 0.5) / _DRAW_STEPS * total
    place = 0
    while running_odds[place] < point:
        place += 1
    return place


def player(heuristic: Heuristic, own: inputs.GameInputs) -> Callable[[ViewRecord, Scratch], int]:
    """Make a game's bot."""
    position = heuristic.position
    score_moves, choice_at = heuristic.scorer
    list_position = position_lister(own)
    list_move = move_lister(heuristic, own)

    def choose(view: ViewRecord, scratch: Scratch) -> int:
        """Choose a move, and leave the DECISION in the workspace."""
        model = model_at(scratch.model)
        network = model.player
        work = work_in(scratch.workspace)
        decision = work.decision
        decision.seat = view.seat
        decision.n_moves = decision.chosen = scratch.keep = 0

        n = narrow(scratch, position.candidates(view, scratch.moves))
        if n == 1 and not (work.appraises or position.suits_matter(view, scratch.moves[0])):
            return scratch.moves[0]
        at = position.situation(view, scratch)
        score_moves(view, scratch, at, model.weights, n, work.scored)
        _shortlist(scratch.moves, n, work)

        asks_network = decision.n_moves > 1 or work.appraises
        if asks_network:
            decision.n_position = list_position(view, work)
            add_rows(
                work.position_sums, network.first_bias, network.first, decision.position, decision.n_position
            )
        for place in range(decision.n_moves):
            choice = choice_at(work.scored, at, work.listed[place])
            decision.keeps[place] = choice.keep
            if not asks_network:
                decision.n_moves = 0
                break
            decision.n_move[place] = list_move(view, choice, work, place)
            sums = decision.first_layer[place]
            add_rows(sums, work.position_sums, network.first, decision.move[place], decision.n_move[place])
            run_later_layers(network, sums, work.hidden, decision.outputs[place])
            # The network knows only the stakes that it was trained at, while the heuristic works out any.
            if view.stage == SNOWING and own.snow_stakes(view) != model.snow_stakes:
                decision.outputs[place, PREFERENCE] = 0
            decision.outputs[place, PREFERENCE] += decision.priors[place]

        if decision.n_moves > 1:
            decision.chosen = (
                _drawn(decision, view.luck, work.scored.scores) if work.explores else _preferred(decision)
            )
        scratch.keep = decision.keeps[decision.chosen]
        return decision.moves[decision.chosen]

    return choose
