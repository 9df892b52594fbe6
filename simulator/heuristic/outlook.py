"""The kernel that sizes up any cards as the heuristic does its own hand."""

import numba
from numba import types

from simulator.heuristic.contract import PositionKernels
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import Entry, part_of
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.loop import Engine
from simulator.kernels.records import Scratch, ViewRecord
from simulator.language import Message


def outlook_entry(module: str, engine: Engine, position: PositionKernels) -> Entry:
    """Make a game's entry point for the outlook of a hand."""

    def outlook(view: ViewRecord, scratch: Scratch, once: int, twice: int) -> tuple[int, int, int, int]:
        """Give the view these cards, and return their worth in hundredths, their bombs, other plays and singles."""
        view.once, view.twice, view.counts = once, twice, w.counts_of(once, twice)
        hand = position.choice(view, scratch, position.situation(view, scratch), m.PASS).after
        return round(100 * hand.worth), hand.bombs, hand.plays, hand.singles

    word = types.int64
    view = numba.from_dtype(engine.layouts.VIEW)
    signature = types.UniTuple(word, 4)(view, numba.from_dtype(SCRATCH), word, word)
    return Entry(outlook, signature, module, part_of(engine.game, Message("outlook of a hand")))
