"""Scoring moves side by side, each in a lane, so that the processor can do several with each instruction.

A loop over all lanes has no branch, and the compiler turns it into vector instructions where those pay.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from numba import types

from simulator.heuristic.contract import Choice, PositionKernels
from simulator.heuristic.plans import Need, Rest
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.layouts import layout
from simulator.kernels.moves import MOST_MOVES, PASS
from simulator.kernels.numba_internals import (
    LANES,
    in_lane,
    lanes_in,
    n_lanes,
    never_inline,
    new_lanes,
    numba_type,
    set_lane,
)
from simulator.kernels.records import Array, Scratch, ViewRecord

_MOST_NUMBERS = 11
"""Those of any game's choice, besides its `at`."""

SCORED = layout(
    scores=(float, MOST_MOVES),
    choices=(int, (MOST_MOVES // LANES, _MOST_NUMBERS * LANES)),  # in lanes, without the `at` that all share
)
"""Each of a scratch space's moves with its score. The lanes that are left over score minus infinity."""

_NEED = numba_type(Need)
_REST = numba_type(Rest)


class Scorer(NamedTuple):
    """A game's kernels that write and read a SCORED record."""

    score_moves: Callable[[ViewRecord, Scratch, Any, Array, int, Any], None]
    choice_at: Callable[[Any, Any, int], Choice]


def scorer(position: PositionKernels, lanes_kernel: Callable[..., Callable[..., None]]) -> Scorer:
    """Make a game's scorer, from `lanes_kernel` of its features."""
    choice_class = get_type_hints(position.choice)["return"]
    lane_type = types.BaseTuple.from_types(numba_type(choice_class).types[1:])
    assert sum(len(kind) if isinstance(kind, types.BaseTuple) else 1 for kind in lane_type) <= _MOST_NUMBERS

    @inlined
    def choice_in(choices: Any, lane: int, at: Any) -> Choice:
        return choice_class(at, *in_lane(choices, lane))

    sum_features = lanes_kernel(choice_in)

    @kernel
    def score_lanes(
        view: ViewRecord, scratch: Scratch, at: Any, weights: Array, first: int, n: int, scored: Any
    ) -> None:
        """Score the moves from `first` on that fit in the lanes. Lanes that are left over get a pass."""
        never_inline()
        moves = new_lanes(types.int64)
        needs = new_lanes(_NEED)
        rests = new_lanes(_REST)
        choices = new_lanes(lane_type)
        sums = new_lanes(types.float64)
        for lane in range(n_lanes()):
            moves[lane] = scratch.moves[np.uint64(first + lane)] if first + lane < n else PASS
            set_lane(needs, lane, position.need(view, scratch, moves[lane]))
            set_lane(rests, lane, Rest(0, 0, 0, 0, 0, 0))
        for lane in range(min(n - first, LANES)):
            set_lane(rests, lane, position.best_plan(scratch, in_lane(needs, lane)))
        for lane in range(n_lanes()):
            choice: Any = position.choice_from(view, at, moves[lane], in_lane(rests, lane))
            set_lane(choices, lane, choice[1:])
        sum_features(view, at, choices, weights, sums)

        kept = lanes_in(scored.choices[first // LANES], lane_type)
        for lane in range(n_lanes()):
            set_lane(kept, lane, in_lane(choices, lane))
        for lane in range(n_lanes()):
            scored.scores[np.uint64(first + lane)] = sums[lane] if first + lane < n else -np.inf

    @inlined
    def score_moves(view: ViewRecord, scratch: Scratch, at: Any, weights: Array, n: int, scored: Any) -> None:
        """Score `scratch.moves[:n]` by the game's own features."""
        for first in range(0, n, LANES):
            score_lanes(view, scratch, at, weights, first, n, scored)

    @inlined
    def choice_at(scored: Any, at: Any, index: int) -> Choice:
        """The choice of one of the moves that were scored."""
        return choice_in(lanes_in(scored.choices[index // LANES], lane_type), index % LANES, at)

    return Scorer(score_moves, choice_at)
