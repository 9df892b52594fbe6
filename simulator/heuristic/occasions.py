"""The occasions on which a feature counts."""

from typing import NamedTuple

from simulator.kernels import moves as m
from simulator.kernels.compiler import inlined
from simulator.kernels.layouts import PLAYING, RETURNING, SNOWING
from simulator.kernels.records import ViewRecord
from simulator.kernels.seats import partner_of


class Occasions(NamedTuple):
    """Which occasions a move is. docs/own-ideas.md says what each one means."""

    always: bool
    plays: bool
    leads: bool
    passes_opponent: bool
    answers_opponent: bool
    bombs_opponent: bool
    overtakes_partner: bool
    returns: bool
    snows: bool


@inlined
def is_play(view: ViewRecord, move: int) -> bool:
    """Whether the move puts cards down in a trick."""
    return (view.stage == PLAYING) & (move != m.PASS)


@inlined
def occasions_of(view: ViewRecord, move: int) -> Occasions:
    """The occasions of a move. `&` stands for `and`, since a branch would keep the scoring out of vectors."""
    plays = is_play(view, move)
    on_lead = view.to_beat == m.PASS
    on_partner = view.holder == partner_of(view.seat)
    on_opponent = (view.stage == PLAYING) & (not (on_lead | on_partner))
    return Occasions(
        always=True,
        plays=plays,
        leads=plays & on_lead,
        passes_opponent=on_opponent & (not plays),
        answers_opponent=on_opponent & plays & (not m.is_bomb(move)),
        bombs_opponent=on_opponent & m.is_bomb(move),
        overtakes_partner=on_partner & plays,
        returns=view.stage == RETURNING,
        snows=(view.stage == SNOWING) & (move == m.SNOW),
    )


_SOME_BOMB = m.make_move(kind=m.SINGLE, height=0, rung=1, base=0, width=0, length=0)
SAMPLE_MOVES = (m.PASS, m.SINGLE, _SOME_BOMB, m.SNOW)
"""One move of each sort. If none of them has an occasion in some position, no legal move there has it."""
